#pragma once

#include <cstdint>

#include <Eigen/Core>

/// The widest vector of floats that this build of the library has.
namespace gw::kernels {

using Index = std::int64_t;
using Packet = Eigen::internal::packet_traits<float>::type;

inline constexpr Index kLanes = Eigen::internal::packet_traits<float>::size;

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wignored-attributes"
using Square = Eigen::internal::PacketBlock<Packet, kLanes>;
using SmallSquare = Eigen::internal::PacketBlock<Eigen::internal::Packet4f, 4>;
#pragma GCC diagnostic pop

}  // namespace gw::kernels

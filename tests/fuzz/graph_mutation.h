#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace gw::testing {

/// Changes a few fields of a binary ONNX model to values that tend to break things. The protobuf stays well
/// formed, which changed bytes rarely manage.
std::string mutateGraph(std::string_view model, std::uint64_t seed);

}  // namespace gw::testing

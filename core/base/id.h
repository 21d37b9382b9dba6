#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <functional>

namespace gw {

/// An index that cannot be mixed up with an index into another table. The default refers to nothing.
template <class Tag>
struct Id {
  std::int32_t index = -1;

  static Id at(std::size_t position) { return {static_cast<std::int32_t>(position)}; }

  explicit operator bool() const { return index >= 0; }
  auto operator<=>(const Id&) const = default;
};

}  // namespace gw

template <class Tag>
struct std::hash<gw::Id<Tag>> {
  std::size_t operator()(gw::Id<Tag> id) const noexcept { return static_cast<std::size_t>(id.index); }
};

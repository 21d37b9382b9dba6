#include "core/reduce/rule.h"

#include <array>

#include "core/base/text.h"

namespace gw {

std::string_view nameOf(Level level) {
  constexpr std::array<std::string_view, 3> kNames = {"essential", "normal", "expensive"};
  return kNames.at(static_cast<std::size_t>(level));
}

std::optional<Level> levelNamed(std::string_view name) {
  for (const Level level : {Level::Essential, Level::Normal, Level::Expensive}) {
    if (nameOf(level) == lowerCase(name)) return level;
  }
  return std::nullopt;
}

}  // namespace gw

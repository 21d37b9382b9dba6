#pragma once

#include <string_view>

namespace gw {

/// One sentence on what a standard operator does; empty for any other name.
std::string_view descriptionOf(std::string_view opType);

}  // namespace gw

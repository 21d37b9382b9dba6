#pragma once

#include <string>
#include <string_view>

namespace gw {

/// Capitals, digits and single underscores between them.
std::string macroWords(std::string_view text);

/// With x for ×.
std::string withPlainTimes(std::string_view text);

/// In quotes. It is safe inside a comment too: neither its end nor a trigraph can form.
std::string cString(std::string_view text);

}  // namespace gw

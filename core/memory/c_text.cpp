#include "core/memory/c_text.h"

#include <fmt/format.h>

#include "core/base/text.h"

namespace gw {

std::string macroWords(std::string_view text) {
  constexpr std::size_t kLongest = 200;
  std::string words;
  for (const char c : lowerCase(text.substr(0, kLongest))) {
    if (c >= 'a' && c <= 'z') {
      words += static_cast<char>(c - 'a' + 'A');
    } else if (c >= '0' && c <= '9') {
      words += c;
    } else if (!words.empty() && words.back() != '_') {
      words += '_';
    }
  }
  if (words.ends_with('_')) words.pop_back();
  return words;
}

std::string withPlainTimes(std::string_view text) {
  constexpr std::string_view kTimes = "×";
  std::string plain;
  for (std::size_t at = 0; (at = text.find(kTimes)) != std::string_view::npos;
       text.remove_prefix(at + kTimes.size()))
    plain.append(text.substr(0, at)).push_back('x');
  return plain.append(text);
}

std::string cString(std::string_view text) {
  std::string quoted = "\"";
  for (const unsigned char c : text) {
    const bool isPlain = c >= ' ' && c < 0x7F &&
                         std::string_view("\"\\?*").find(static_cast<char>(c)) == std::string_view::npos;
    quoted += isPlain ? std::string(1, static_cast<char>(c)) : fmt::format("\\{:03o}", c);
  }
  return quoted + '"';
}

}  // namespace gw

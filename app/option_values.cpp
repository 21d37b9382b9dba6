#include "app/option_values.h"

#include <cmath>

#include "core/base/error.h"
#include "core/base/text.h"

namespace gw {

std::optional<double> numberOption(const std::string& text, std::string_view option) {
  const std::optional<double> number = parseNumber(text);
  if (!text.empty() && (!number || !std::isfinite(*number)))
    failUsage("{} takes a number, not '{}'", option, text);
  return number;
}

void setNumbers(std::vector<double>& numbers, const std::string& text, std::string_view option) {
  if (!text.empty()) numbers.clear();
  for (const std::string_view part : splitText(text, ','))
    numbers.push_back(*numberOption(std::string(part), option));
}

std::filesystem::path dataOption(const std::string& text) {
  return text == "built-in" && !std::filesystem::exists(text) ? "" : text;
}

}  // namespace gw

#include "core/ops/attribute_schema.h"

#include <algorithm>

#include "core/base/text.h"

namespace gw {
namespace {

void readDefault(std::string_view text, AttributeSpec& spec) {
  if (text.starts_with('\'')) {
    spec = {.type = "string", .fallback = std::string(text.substr(1, text.size() - 2))};
  } else if (text.starts_with('[')) {
    Ints numbers;
    for (const std::string_view word : splitText(text.substr(1, text.size() - 2), ';'))
      numbers.push_back(parseInteger(word).value());
    spec = {.type = "ints", .fallback = numbers};
  } else if (const std::optional<std::int64_t> integer =
                 text.find_first_of(".e") == std::string_view::npos ? parseInteger(text) : std::nullopt) {
    spec = {.type = "int", .fallback = *integer};
  } else {
    spec = {.type = "float", .fallback = static_cast<float>(parseNumber(text).value())};
  }
}

}  // namespace

AttributeSchema::AttributeSchema(const char* text) {
  for (const std::string_view entry : splitText(text, ',')) {
    const std::size_t mark = entry.find_first_of(":=");
    const std::vector<std::string_view> words = splitText(entry.substr(mark + 1), ' ');
    AttributeSpec spec{.type = words.at(0).substr(0, words[0].find('?')),
                       .isRequired = !words[0].ends_with('?')};
    if (entry.at(mark) == '=') readDefault(words[0], spec);
    for (std::size_t at = 1; at < words.size(); at += 2)
      (words[at] == "since" ? spec.since : spec.before) = parseInteger(words.at(at + 1)).value();
    for (const std::string_view name : splitText(entry.substr(0, mark), ' '))
      entries_.emplace_back(spec).name = name;
  }
}

const AttributeSpec* AttributeSchema::find(std::string_view name, std::int64_t opset) const {
  const AttributeSpec* found = nullptr;
  for (const AttributeSpec& spec : entries_) {
    if (spec.name == name && (!found || spec.existsAt(opset))) found = &spec;
  }
  return found;
}

}  // namespace gw

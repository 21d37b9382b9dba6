#include "core/layout/size_aliases.h"

#include <cctype>

#include "core/base/text.h"
#include "core/graph/bindings.h"

namespace gw {

namespace {

/// Not that of a size without a name of its own, nor one that reads as a digit or as the sign between sizes.
bool isTelling(const std::string& name, char initial) {
  return std::string_view("ABCDEFGHJKLMNPQRSTUVWYZ").find(initial) != std::string_view::npos &&
         !name.ends_with(']') && !name.starts_with("unk__");
}

}  // namespace

SizeAliases::SizeAliases(const Model& model) {
  std::vector<TensorType> types = inputTypes(model);
  const std::vector<std::string> ofInputs = namedDims(types);
  std::ranges::transform(model.graph().outputs, std::back_inserter(types), &Port::declared);
  std::vector<std::string> names = namedDims(types);
  std::set<std::string> taken(names.begin(), names.end());
  std::erase_if(names, [&](const std::string& name) {
    constexpr std::size_t kLongestKept = 4;
    // An exporter makes these up for an output whose size it does not know.
    if ((name.find("_dim_") != std::string::npos || name.starts_with("unk__")) &&
        std::ranges::count(ofInputs, name) == 0) {
      madeUp_.insert(name);
      return true;
    }
    return name.size() <= kLongestKept && Dim::named(name).toString() == name;
  });
  const auto initialOf = [](const std::string& name) {
    return static_cast<char>(std::toupper(static_cast<unsigned char>(name.front())));
  };
  std::map<char, int> initials;
  for (const std::string& name : names) ++initials[initialOf(name)];
  int number = 0;
  for (const std::string& name : names) {
    const char initial = initialOf(name);
    std::string alias(1, initial);
    for (bool isClear = isTelling(name, initial) && initials[initial] == 1;
         !isClear || !taken.insert(alias).second; isClear = true)
      alias = 'd' + std::to_string(number++);
    aliases_[name] = Dim::named(alias);
  }
}

std::string SizeAliases::aliasOf(const std::string& name) const {
  return aliases_.contains(name) ? aliases_.at(name).toString() : std::string();
}

std::string SizeAliases::format(const TensorType& type) const {
  const std::string element = type.element == ElementType::Undefined ? "" : nameOf(type.element);
  return type.shape ? element + (element.empty() ? "" : " ") + format(*type.shape) : element;
}

std::string SizeAliases::format(const Dims& shape) const {
  constexpr std::size_t kLongestFormula = 16;
  if (shape.empty()) return formatDims(shape);
  return join(shape, "×", [&](const Dim& size) -> std::string {
    if (madeUp_.contains(size.name().value_or(""))) return "?";
    std::string text = size.with(aliases_).toString();
    if (size.number() || size.name() || !size.isKnown()) return text;
    return text.size() > kLongestFormula ? "…" : (shape.size() > 1 ? '(' + text + ')' : text);
  });
}

}  // namespace gw

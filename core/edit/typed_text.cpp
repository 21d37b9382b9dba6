#include "core/edit/typed_text.h"

#include <array>
#include <cmath>

#include "core/base/mapped_file.h"
#include "core/base/overloaded.h"
#include "core/base/text.h"
#include "core/graph/bindings.h"
#include "core/tensor/convert.h"
#include "core/tensor/npz.h"
#include "core/tensor/strided.h"

namespace gw {
namespace {

std::vector<std::string> wordsOf(std::string_view text) {
  std::string plain(text);
  for (std::size_t at = plain.find("×"); at != std::string::npos; at = plain.find("×"))
    plain.replace(at, std::string_view("×").size(), " ");
  std::ranges::replace_if(
      plain, [](char c) { return std::string_view(",;[]()\t\r\n").find(c) != std::string_view::npos; }, ' ');
  const std::vector<std::string_view> words = splitText(plain, ' ');
  return {words.begin(), words.end()};
}

Ints parseIntegers(std::string_view text) {
  Ints numbers;
  for (const std::string& word : wordsOf(lowerCase(text))) {
    const std::optional<std::int64_t> number =
        word == "true" || word == "false" ? std::int64_t{word == "true"} : parseInteger(word);
    if (!number) failUsage("'{}' is not a whole number", word.substr(0, 60));
    numbers.push_back(*number);
  }
  return numbers;
}

Tensor asType(const Tensor& given, ElementType type) {
  if (given.type() == type) return given;
  if (!isNumeric(given.type()) || !isNumeric(type))
    failUsage("values of {} cannot stand for {}", nameOf(given.type()), nameOf(type));
  Tensor converted = convert(given, type);
  const auto isInfinite = [](double number) { return std::isinf(number); };
  const bool fits = isFloating(type) ? std::ranges::count_if(toVector<double>(given), isInfinite) ==
                                           std::ranges::count_if(toVector<double>(converted), isInfinite)
                                     : toVector<double>(given) == toVector<double>(converted);
  if (!fits) failUsage("not all of the values fit into {}", nameOf(type));
  return converted;
}

/// "1x3x224" or "batchx3x224", but not "max".
std::vector<std::string> splitAtTimes(const std::string& word) {
  std::vector<std::string> parts(1);
  const auto isDigitAt = [&](std::size_t at) {
    return at < word.size() && word[at] >= '0' && word[at] <= '9';
  };
  for (std::size_t at = 0; at < word.size(); ++at) {
    const bool divides = (word[at] == 'x' || word[at] == 'X') && !parts.back().empty() &&
                         (isDigitAt(at + 1) || parseInteger(parts.back()));
    divides ? static_cast<void>(parts.emplace_back()) : parts.back().push_back(word[at]);
  }
  return parts;
}

}  // namespace

Dims parseDims(std::string_view text) {
  constexpr std::size_t kMostAxes = 32;
  std::vector<std::string> words = wordsOf(text);
  if (words.size() == 1 && lowerCase(words[0]) == "scalar") return {};
  if (words.size() == 1) words = splitAtTimes(std::string(words[0]));
  std::erase(words, "x");
  Dims shape;
  for (const std::string& word : words) {
    const std::optional<std::int64_t> size = parseInteger(word);
    const bool isOpen = word == "?" || size == -1 || lowerCase(word) == "none";
    if (word.empty() || (!isOpen && parseNumber(word) && (!size || *size < 0 || *size > INT32_MAX)))
      failUsage("'{}' is not a size", word);
    shape.push_back(isOpen ? Dim() : (size ? Dim(*size) : Dim::named(word)));
  }
  if (shape.empty() || shape.size() > kMostAxes)
    failUsage("'{}' is not a shape such as batch,3,320,320", text.substr(0, 60));
  return shape;
}

std::vector<double> parseNumbers(std::string_view text) {
  std::vector<double> numbers;
  for (const std::string& word : wordsOf(text)) {
    const std::optional<double> number = parseNumber(word);
    if (!number) failUsage("'{}' is not a number", word.substr(0, 60));
    numbers.push_back(*number);
  }
  return numbers;
}

Tensor parseTensor(const std::string& text, const TensorType& like) {
  if (lowerCase(text).ends_with(".npy"))
    return asType(explainFailure([&] { return text; }, [&] { return parseNpy(MappedFile(text).bytes()); }),
                  like.element);
  if (like.element == ElementType::String)
    return Tensor::of(Shape(like.shape.value_or(Dims()).size(), 1), std::vector{text});
  Tensor given =
      asType(isFloating(like.element) ? Tensor::list(parseNumbers(text)) : Tensor::list(parseIntegers(text)),
             like.element);
  if (!like.shape)
    return given.count() == 1 && text.find('[') == std::string::npos ? given.reshaped({}) : given;
  // The first open size takes what is left over, and the others are 1.
  Shape shape;
  for (const Dim& size : *like.shape) shape.push_back(size.number().value_or(1));
  const std::int64_t count = elementCount(shape);
  const auto open = std::ranges::find_if(*like.shape, [](const Dim& size) { return !size.number(); });
  if (open != like.shape->end() && count > 0 && given.count() % count == 0)
    shape[open - like.shape->begin()] = given.count() / count;
  if (elementCount(shape) == given.count()) return given.reshaped(shape);
  if (given.count() != 1 && shape.size() > 1)
    failUsage("{} do not fill the shape {}", formatCount(given.count(), "number"), formatDims(*like.shape));
  if (given.count() != 1) return given;
  Tensor filled = Tensor::allocate(like.element, shape);
  fillWith(given, filled);
  return filled;
}

Attribute::Content parseAttribute(std::string_view text, std::string_view type) {
  if (type == "string") return std::string(text);
  if (type == "strings") return wordsOf(text);
  if (type == "ints") return parseIntegers(text);
  if (type == "floats") return toVector<float>(Tensor::list(parseNumbers(text)));
  if (type != "int" && type != "float") failUsage("an attribute that holds a {} cannot be typed", type);
  if (const std::optional<ElementType> element =
          type == "int" ? elementTypeNamed(trimmed(text)) : std::nullopt)
    return static_cast<std::int64_t>(*element);
  if (wordsOf(text).size() != 1) failUsage("'{}' is not one number", text.substr(0, 60));
  if (type == "int") return parseIntegers(text).front();
  return static_cast<float>(parseNumbers(text).front());
}

std::optional<std::string> formatAttribute(const Attribute::Content& content) {
  using Text = std::optional<std::string>;
  const auto number = [](auto one) { return fmt::format("{}", one); };
  return std::visit(Overloaded{[&](std::int64_t one) -> Text { return number(one); },
                               [&](float one) -> Text { return number(one); },
                               [](const std::string& text) -> Text { return text; },
                               [&](const Ints& all) -> Text { return join(all, ", ", number); },
                               [&](const std::vector<float>& all) -> Text { return join(all, ", ", number); },
                               [](const std::vector<std::string>& all) -> Text { return join(all, ", "); },
                               [](const auto&) { return Text(); }},
                    content);
}

std::string_view attributeTypeOf(const Attribute::Content& content) {
  constexpr std::array<std::string_view, std::variant_size_v<Attribute::Content>> kNames{
      "type", "int", "float", "string", "ints", "floats", "strings", "tensor", "tensors", "graph", "graphs"};
  return kNames.at(content.index());
}

}  // namespace gw

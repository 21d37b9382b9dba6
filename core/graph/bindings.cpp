#include "core/graph/bindings.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/base/text.h"

namespace gw {
namespace {

TensorType declaredWithNames(const std::string& inputName, TensorType type) {
  for (std::size_t axis = 0; type.shape && axis < type.shape->size(); ++axis) {
    Dim& size = (*type.shape)[axis];
    if (!size.isKnown()) size = Dim::named(fmt::format("{}[{}]", inputName, axis));
  }
  return type;
}

void bindShape(const std::string& name, const Shape& shape, TensorType& type,
               std::map<std::string, std::int64_t>& dims) {
  const Dims declared = type.shape.value_or(toDims(shape));
  const auto contradicts = [](const Dim& size, std::int64_t bound) { return size.differsFrom(bound); };
  if (declared.size() != shape.size() || !std::ranges::equal(declared, shape, std::not_fn(contradicts))) {
    failUsage("the input '{}' is declared as {}, so it cannot be {}", name, formatDims(declared),
              formatShape(shape));
  }
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const std::optional<std::string> dim = declared[axis].name();
    if (dim) dims.try_emplace(*dim, shape[axis]);
  }
  type.shape = toDims(shape);
}

}  // namespace

std::vector<TensorType> inputTypes(const Model& model, const Bindings& bindings) {
  std::vector<std::string> names;
  std::vector<TensorType> types;
  for (const Port& input : model.graph().inputs)
    types.push_back(declaredWithNames(names.emplace_back(model.value(input.value).name), input.declared));
  const std::vector<std::string> known = namedDims(types);
  std::map<std::string, std::int64_t> dims = bindings.dims;
  for (const auto& [name, size] : dims) {
    if (std::ranges::count(known, name) == 0)
      failUsage("no input has a dimension '{}'; there are: {}", name,
                known.empty() ? "none" : join(known, ", "));
    if (size < 0) failUsage("the size of {} cannot be negative", name);
  }
  for (const auto& [name, shape] : bindings.inputs) {
    const auto input = std::ranges::find(names, name);
    if (input == names.end())
      failUsage("the model has no input '{}'; there are: {}", name, join(names, ", "));
    bindShape(name, shape, types[input - names.begin()], dims);
  }
  for (TensorType& type : types) {
    for (std::size_t axis = 0; type.shape && axis < type.shape->size(); ++axis) {
      const auto bound = dims.find((*type.shape)[axis].name().value_or(""));
      if (bound != dims.end()) (*type.shape)[axis] = bound->second;
    }
  }
  return types;
}

Dims firstInputShape(const Model& model, const Bindings& bindings) {
  const std::vector<TensorType> types = inputTypes(model, bindings);
  for (std::size_t index = 0; index < types.size(); ++index) {
    if (!model.value(model.graph().inputs[index].value).weight) return types[index].shape.value_or(Dims());
  }
  return {};
}

std::vector<std::string> namedDims(const std::vector<TensorType>& types) {
  std::vector<std::string> names;
  for (const TensorType& type : types) {
    for (const Dim& size : type.shape.value_or(Dims())) {
      if (size.name() && std::ranges::count(names, *size.name()) == 0) names.push_back(*size.name());
    }
  }
  return names;
}

Shape parseShape(std::string_view text) {
  constexpr std::string_view kSeparators = "xX×*,; \t[]()";
  Shape shape;
  if (lowerCase(trimmed(text)) == "scalar") return shape;
  for (std::size_t start = text.find_first_not_of(kSeparators); start != std::string_view::npos;) {
    const std::size_t end = text.find_first_of(kSeparators, start);
    const std::optional<std::int64_t> size = parseInteger(text.substr(start, end - start));
    if (!size || *size < 0) failUsage("'{}' is not a shape such as 1x3x224x224", text);
    shape.push_back(*size);
    start = text.find_first_not_of(kSeparators, end);
  }
  if (shape.empty()) failUsage("'{}' is not a shape such as 1x3x224x224", text);
  return shape;
}

std::string formatBindings(const Bindings& bindings) {
  std::vector<std::string> parts;
  parts.reserve(bindings.dims.size() + bindings.inputs.size());
  for (const auto& [name, size] : bindings.dims) parts.push_back(fmt::format("{} = {}", name, size));
  for (const auto& [name, shape] : bindings.inputs)
    parts.push_back(fmt::format("{} = {}", name, formatShape(shape)));
  return join(parts, ", ");
}

}  // namespace gw

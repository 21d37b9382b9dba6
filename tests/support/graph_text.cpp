#include "tests/support/graph_text.h"

#include <cmath>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/onnx/model_file.h"
#include "tests/support/models.h"
#include "tests/support/random_graphs.h"

namespace gw::testing {
namespace {

std::string commaSeparated(const Ints& values) {
  return join(values, ",", [](std::int64_t value) { return std::to_string(value); });
}

std::string typeText(const char* element, const Shape& shape) {
  const auto size = [](std::int64_t number) { return number < 0 ? "?" : std::to_string(number); };
  return shape.empty() ? element : fmt::format("{}[{}]", element, join(shape, ",", size));
}

}  // namespace

std::string listText(const Ints& values) {
  return '[' + commaSeparated(values) + ']';
}

std::vector<std::string> GraphText::addNode(const std::string& head, const std::vector<std::string>& inputs,
                                            int outputs) {
  std::vector<std::string> names(outputs);
  for (std::string& name : names) name = fmt::format("t{}", names_++);
  nodes_ += fmt::format("{} = {} ({})\n", join(names, ", "), head, join(inputs, ", "));
  return names;
}

std::vector<std::string> GraphText::addWithList(const std::string& opType, std::string attributes,
                                                const std::string& input, const std::string& listName,
                                                const Ints& list, int inputSince, int outputs) {
  std::vector<std::string> inputs{input};
  if (opset >= inputSince) {
    inputs.push_back(integers(list));
  } else {
    attributes += fmt::format("{}{} = {}", attributes.empty() ? "" : ", ", listName, listText(list));
  }
  return addNode(attributes.empty() ? opType : fmt::format("{} <{}>", opType, attributes), inputs, outputs);
}

std::string GraphText::constant(const std::string& type, const std::string& elements) {
  if (random.chance(0.3)) return add(fmt::format("Constant <value = {} {{{}}}>", type, elements), {});
  weights_.push_back(fmt::format("{} w{} = {{{}}}", type, names_, elements));
  return fmt::format("w{}", names_++);
}

std::string GraphText::integers(const Ints& values) {
  return constant(typeText("int64", {std::ssize(values)}), commaSeparated(values));
}

std::string GraphText::integer(std::int64_t value) {
  return constant("int64", std::to_string(value));
}

std::string GraphText::number(double value) {
  return constant("float", formatNumber(value));
}

std::string GraphText::floats(const Shape& shape, double low, double high) {
  std::vector<double> values(elementCount(shape));
  for (double& value : values) value = random.uniform(low, high);
  return constant(typeText("float", shape),
                  join(values, ",", [](double value) { return fmt::format("{:.3f}", value); }));
}

GraphText::Known GraphText::measure(const std::string& name) const {
  const Model sofar = modelWith(name);
  Known known{name};
  for (const std::int64_t n : {5, 1, 7}) {
    const Tensor result = run(sofar, {randomFloats(n, {n, 4, 6})})[0];
    const bool isModest =
        std::ranges::all_of(result.values<float>(), [](float value) { return std::abs(value) < 100; });
    if (!isModest || result.count() == 0 || result.count() > 1500 || result.rank() == 0 || result.rank() > 5)
      fail("it is unwieldy");
    if (known.shape.empty()) known.shape = result.shape();
    if (known.rank() != result.rank()) fail("its rank varies");
    for (std::int64_t axis = 0; axis < known.rank(); ++axis) {
      if (known.shape[axis] != result.shape()[axis]) known.shape[axis] = -1;
    }
  }
  return known;
}

Model GraphText::model(const std::vector<Known>& outputs) const {
  return modelWith(join(outputs, ", ", [](const Known& output) {
    return typeText("float", Shape(output.rank(), -1)) + ' ' + output.name;
  }));
}

Model GraphText::modelWith(const std::string& outputs) const {
  const std::string weights = weights_.empty() ? "" : '<' + join(weights_, ", ") + '>';
  return parseModel(
      fmt::format("<ir_version: 8, opset_import: [\"\": {}]> random (float[n,4,6] x) => ({}) {} {{\n{}}}",
                  opset, outputs, weights, nodes_));
}

}  // namespace gw::testing

#include "core/train/network/weight_roles.h"

#include <cmath>
#include <unordered_set>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/graph/editor.h"
#include "core/graph/traversal.h"
#include "core/ops/attributes.h"
#include "core/ops/registry.h"
#include "core/tensor/convert.h"

namespace gw {
namespace {

using Role = Trainable::Role;

struct Reading {
  NodeId reader;
  Role role;
  std::int64_t fanIn = 1;
};

bool isFloatArray(const Value& value) {
  return value.weight && isFloating(value.weight->tensor.type()) && value.weight->tensor.rank() > 0 &&
         value.weight->tensor.count() > 0;
}

std::optional<Reading> readingByLayer(const Model& model, Use use, const Shape& shape) {
  const Node& node = model.node(use.node);
  const auto weight = [&](std::int64_t fanIn) { return Reading{use.node, Role::Weight, fanIn}; };
  if (node.is("MatMul") || node.is("Gemm")) {
    if (use.inputIndex == 2) return Reading{use.node, Role::Bias};
    if (shape.size() < 2 && use.inputIndex == 0) return std::nullopt;
    const bool sumsRows =
        (use.inputIndex == 1) != Attributes(model, node).flag(use.inputIndex == 0 ? "transA" : "transB");
    return weight(sumsRows && shape.size() > 1 ? shape[shape.size() - 2] : shape.back());
  }
  if (operatorOf(model, node).isA(classes::kRecurrent)) {
    // Initial states are no parameters.
    if (use.inputIndex == 5 || use.inputIndex == 6) return std::nullopt;
    return use.inputIndex < 3 ? weight(shape.back()) : Reading{use.node, Role::Bias};
  }
  if (shape.size() == 1) return Reading{use.node, Role::Bias};
  return weight(elementCount(shape) / shape.front());
}

/// Arithmetic on the model's input itself only normalizes it, and a single number is part of a formula.
std::optional<Reading> readingByArithmetic(const Model& model, const Node& node, Use use,
                                           const Shape& shape) {
  const Value& other = model.value(node.input(1 - use.inputIndex));
  if (!other.producer) return std::nullopt;
  const bool followsLayer = operatorOf(model, model.node(other.producer)).isA(classes::kLayer);
  const std::int64_t count = elementCount(shape);
  if (node.is("Mul")) return count > 1 ? std::optional(Reading{use.node, Role::Scale}) : std::nullopt;
  if (count == 1 && !followsLayer) return std::nullopt;
  return Reading{use.node, std::ranges::max(shape) == count ? Role::Bias : Role::Token};
}

std::optional<Reading> readingOf(const Model& model, ValueId value, const Shape& shape, int depth = 0);

std::optional<Reading> readingAt(const Model& model, Use use, Shape shape, int depth) {
  const Node& node = model.node(use.node);
  const BoundOperator op = operatorOf(model, node);
  if (!op.definition || node.is("Attention") || node.is("RotaryEmbedding")) return std::nullopt;
  if (op.isA(classes::kLayer)) return readingByLayer(model, use, shape);
  if (op.isA(classes::kNormalization) && use.inputIndex > 0 && use.inputIndex < 5)
    return Reading{use.node, std::array{Role::Scale, Role::Bias, Role::RunningMean, Role::RunningVariance}.at(
                                 use.inputIndex - 1)};
  if ((node.is("Add") || node.is("Mul")) && use.inputIndex < 2)
    return readingByArithmetic(model, node, use, shape);
  if (node.is("PRelu")) return Reading{use.node, Role::Slope};
  if (node.is("Gather") && use.inputIndex == 0 && shape.size() > 1) return Reading{use.node, Role::Embedding};
  if (node.is("Concat") && shape.size() > 2) return Reading{use.node, Role::Token};
  if (node.is("Transpose")) std::ranges::reverse(shape);
  const bool passesItOn = (op.isA(classes::kDataMovement) || op.isA(classes::kConversion)) &&
                          (use.inputIndex == 0 || node.is("Concat"));
  for (const ValueId output : node.outputs) {
    if (const auto reading = passesItOn && output ? readingOf(model, output, shape, depth + 1) : std::nullopt)
      return reading;
  }
  return std::nullopt;
}

std::optional<Reading> readingOf(const Model& model, ValueId value, const Shape& shape, int depth) {
  constexpr int kMostSteps = 6;
  for (const Use use : model.value(value).uses) {
    if (const auto reading = depth < kMostSteps ? readingAt(model, use, shape, depth) : std::nullopt)
      return reading;
  }
  return std::nullopt;
}

/// Attention masks and rotary tables are used as weights are, but must stay as they are.
bool isFixedTable(const Value& value, Role role) {
  const std::string name = lowerCase(value.name.substr(value.name.find_last_of("./") + 1));
  const auto isNamed = [&](std::string_view word) { return name.starts_with(word) || name.ends_with(word); };
  if (name != "mask_token" &&
      std::ranges::any_of(
          std::array{"mask", "inv_freq", "cos_cached", "sin_cached", "cos_cache", "sin_cache"}, isNamed))
    return true;
  if (role != Role::Token && role != Role::Bias) return false;
  return std::ranges::any_of(value.weight->tensor.values<float>(),
                             [](float number) { return number <= -1e4F; });
}

std::string layerOf(const Model& model, const std::string& weight, NodeId reader) {
  const std::size_t dot = weight.rfind('.');
  if (dot != std::string::npos && dot > 0 && !parseInteger(weight.substr(dot + 1)))
    return weight.substr(0, dot);
  std::string scope = model.node(reader).name;
  const std::size_t slash = scope.rfind('/');
  if (slash == std::string::npos || slash == 0) return weight;
  scope = scope.substr(0, slash).substr(scope.starts_with('/') ? 1 : 0);
  std::ranges::replace(scope, '/', '.');
  return scope;
}

bool isUniform(const Tensor& tensor) {
  const std::string_view bytes = tensor.bytes();
  const std::size_t width = bytes.size() / tensor.count();
  return bytes.substr(width) == bytes.substr(0, bytes.size() - width);
}

}  // namespace

std::int64_t storeConstantWeights(Model& model) {
  std::vector<std::pair<NodeId, StoredTensorPtr>> weights;
  std::int64_t lead = 0;
  bool hasLayer = false;
  for (const ValueId id : model.graph().values) {
    const Value& value = model.value(id);
    const bool isNode = value.producer && model.node(value.producer).is("Constant");
    const StoredTensorPtr* held =
        isNode ? model.node(value.producer).attribute<StoredTensorPtr>("value") : &value.weight;
    if (!held || !*held || !isFloating((*held)->tensor.type()) || (*held)->tensor.rank() == 0 ||
        (*held)->tensor.count() == 0)
      continue;
    const std::optional<Reading> reading = readingOf(model, id, (*held)->tensor.shape());
    if (reading && isNode) weights.emplace_back(value.producer, *held);
    if (!reading || reading->role != Role::Weight) continue;
    lead += isNode ? 1 : -1;
    hasLayer = hasLayer || isNode;
  }
  if (!hasLayer || lead < 0) return 0;
  Editor editor(model);
  for (const auto& [id, weight] : weights) {
    const ValueId value = model.node(id).output(0);
    editor.remove(id);
    editor.setWeight(value, weight);
  }
  return std::ssize(weights);
}

std::int64_t untieEqualWeights(Model& model) {
  std::int64_t copies = 0;
  Editor editor(model);
  for (const NodeId id : sortedNodes(model)) {
    const Node& node = model.node(id);
    for (std::int32_t index = 0; index < std::ssize(node.inputs); ++index) {
      if (!node.inputs[index]) continue;
      const Value& shared = model.value(node.inputs[index]);
      if (!isFloatArray(shared) || shared.uses.size() < 2) continue;
      // PyTorch leaves an Identity that has the lost parameter's name.
      if (node.is("Identity") && node.output(0)) {
        editor.remove(id);
        editor.setWeight(node.output(0), store(shared.weight->tensor));
        ++copies;
      } else if (const auto reading = readingAt(model, {id, index}, shared.weight->tensor.shape(), 0);
                 reading && (reading->role >= Role::RunningMean || isUniform(shared.weight->tensor)) &&
                 std::ranges::count_if(shared.uses,
                                       [&](Use use) { return !model.node(use.node).is("Identity"); }) > 1) {
        editor.setInput({id, index}, editor.addWeight(Model::kMainGraph, shared.name, shared.weight->tensor));
        ++copies;
      }
    }
  }
  return copies;
}

std::vector<Trainable> findTrainables(const Model& forward, const Model& stored,
                                      const std::set<ValueId>& constants, std::vector<std::string>& notes) {
  std::vector<Trainable> found;
  std::vector<std::string> fixed;
  std::unordered_set<ValueId> seen;
  for (const NodeId id : sortedNodes(forward)) {
    for (const ValueId input : dependencies(forward, forward.node(id))) {
      if (!stored.has(input) || !isFloatArray(stored.value(input)) || !seen.insert(input).second) continue;
      const Value& value = forward.value(input);
      const std::optional<Reading> reading = readingOf(forward, input, value.weight->tensor.shape());
      if (reading && !constants.contains(input) && !isFixedTable(value, reading->role)) {
        found.push_back({value.name, layerOf(forward, value.name, reading->reader), input, reading->role,
                         reading->fanIn, value.weight->tensor.count()});
      } else if (value.weight->tensor.count() > 1) {
        fixed.push_back(value.name);
      }
    }
  }
  constexpr std::size_t kMostNamed = 5;
  if (!fixed.empty()) {
    notes.push_back(fmt::format("Taken for constants, and not trained: {}.", joinFirst(fixed, kMostNamed)));
  }
  return found;
}

bool isFinite(const Tensor& tensor) {
  if (!isFloating(tensor.type())) return true;
  const Tensor floats = convert(tensor, ElementType::Float32);
  return std::ranges::all_of(floats.values<float>(), [](float number) { return std::isfinite(number); });
}

}  // namespace gw

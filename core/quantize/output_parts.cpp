#include "core/quantize/output_parts.h"

#include <numeric>

#include "core/data/data_use.h"
#include "core/ops/attributes.h"
#include "core/ops/call.h"
#include "core/tensor/strided.h"
#include "core/train/task/targets.h"

namespace gw {
namespace {

/// Follows an output back through the nodes that only move its elements.
class PartTracer {
 public:
  struct Source {
    ValueId value;
    std::int64_t first;
  };

  PartTracer(const Model& model, const FactTable& facts) : model_(model), facts_(facts) {}

  std::optional<Shape> shapeOf(ValueId id) const {
    return facts_.of(id).shape ? toNumbers(*facts_.of(id).shape) : std::nullopt;
  }

  /// For each element, its number among those of all the sources. The shape must be known.
  Tensor trace(ValueId id, int depth = 0) {
    constexpr int kDeepest = 32;
    const Shape shape = *shapeOf(id);
    const NodeId producer = model_.value(id).producer;
    const auto isKnown = [this](ValueId input) { return shapeOf(input).has_value(); };
    if (producer && depth < kDeepest && isKnown(model_.node(producer).input(0))) {
      const Node& node = model_.node(producer);
      if (operatorOf(model_, node).isA(classes::kReshaping))
        return trace(node.input(0), depth + 1).reshaped(shape);
      if (const auto* order = node.is("Transpose") ? node.attribute<Ints>("perm") : nullptr)
        return transposed(trace(node.input(0), depth + 1), *order);
      if (node.is("Concat") && sources.size() + node.inputs.size() <= kMostParts &&
          std::ranges::all_of(node.inputs, isKnown))
        return joined(node, shape, depth);
    }
    Ints numbers(elementCount(shape));
    std::iota(numbers.begin(), numbers.end(), count_);
    sources.push_back({id, std::exchange(count_, count_ + std::ssize(numbers))});
    return Tensor::of(shape, numbers);
  }

  std::vector<Source> sources;

 private:
  static constexpr std::size_t kMostParts = 32;

  Tensor joined(const Node& concat, const Shape& shape, int depth) {
    std::vector<Tensor> pieces;
    pieces.reserve(concat.inputs.size());
    for (const ValueId input : concat.inputs) pieces.push_back(trace(input, depth + 1));
    return joinedAlong(normalizeAxis(Attributes(model_, concat).integer("axis"), std::ssize(shape)), pieces,
                       shape);
  }

  const Model& model_;
  const FactTable& facts_;
  std::int64_t count_ = 0;
};

/// Whether the model or the data says that the model classifies; nothing if neither says.
std::optional<bool> isKnownToClassify(const Model& model, const Dataset* data) {
  if (const std::string loss = dataUseOf(model).loss; !loss.empty())
    return lossNamed(loss) == Loss::CrossEntropy;
  if (!namesIn(model, kClassesKey).empty()) return true;
  return data && data->targets.count() > 0 ? std::optional(data->classCount() > 1) : std::nullopt;
}

void findClasses(OutputPart& part, const Model& model, ValueId source, const Shape& shape, bool isAlone,
                 std::optional<bool> classifies) {
  if (!model.value(source).producer || shape.empty()) return;
  const Node& last = model.node(model.value(source).producer);
  const Shape sample = squeezed({shape.begin() + (shape.size() > 1 ? 1 : 0), shape.end()});
  if (last.is("Softmax") || last.is("LogSoftmax")) {
    const bool isLastAxis =
        normalizeAxis(Attributes(model, last).integer("axis"), std::ssize(shape)) == std::ssize(shape) - 1;
    part.classes = sample.size() == 1 ? sample.front() : (isLastAxis ? shape.back() : 0);
    part.isOnlyRanked = sample.size() == 1;
  } else if (sample.size() == 1 && classifies != false && (isAlone || last.is("Sigmoid"))) {
    part.classes = sample.front();
    part.isOnlyRanked = isAlone && classifies == true;
  }
}

}  // namespace

std::vector<OutputPart> outputPartsOf(const Model& model, const FactTable& facts, const Dataset* data) {
  const std::vector<Port>& outputs = model.graph().outputs;
  const std::optional<bool> classifies = isKnownToClassify(model, data);
  std::vector<OutputPart> parts;
  for (std::size_t index = 0; index < outputs.size(); ++index) {
    const ValueId output = outputs[index].value;
    PartTracer tracer(model, facts);
    if (!tracer.shapeOf(output) || !isFloating(facts.of(output).type)) {
      parts.push_back({model.value(output).name, index});
      continue;
    }
    const Tensor numbers = tracer.trace(output);
    Ints positions(numbers.count());
    for (std::int64_t at = 0; const std::int64_t number : numbers.values<std::int64_t>())
      positions[number] = at++;
    for (const auto& [source, first] : tracer.sources) {
      const Shape shape = *tracer.shapeOf(source);
      if (elementCount(shape) == 0) continue;
      const bool isWhole = tracer.sources.size() == 1;
      OutputPart& part = parts.emplace_back(
          OutputPart{model.value(output).name + (isWhole ? "" : ": " + model.value(source).name),
                     index,
                     {positions.begin() + first, positions.begin() + first + elementCount(shape)}});
      findClasses(part, model, source, shape, isWhole && outputs.size() == 1, classifies);
    }
  }
  return parts;
}

}  // namespace gw

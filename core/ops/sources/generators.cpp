#include <algorithm>
#include <cmath>

#include "core/base/overloaded.h"
#include "core/ops/families.h"
#include "core/ops/inference.h"
#include "core/ops/parameters.h"
#include "core/ops/support/numeric.h"

namespace gw {
namespace {

using namespace classes;

void inferConstant(Inference& op) {
  const StoredTensorPtr stored = tensorOf(op.node());
  if (stored && stored->isReadable()) op.set(0, Facts::of(stored->tensor));
}

Step constant(const Preparation& node) {
  const StoredTensorPtr stored = tensorOf(node.node());
  if (!stored) failUnsupported("sparse tensors are not supported");
  return [=](Execution& op) { op.setOutput(0, stored->tensor); };
}

Tensor fillValueOf(const Node& node) {
  const auto* given = node.attribute<StoredTensorPtr>("value");
  return given ? (*given)->tensor : Tensor::scalar(0.0F);
}

void inferConstantOfShape(Inference& op) {
  op.setType(0, fillValueOf(op.node()).type());
  if (std::optional<Dims> shape = op.elements(0)) op.setShape(0, std::move(*shape));
}

Step constantOfShape(const Preparation& node) {
  return [value = fillValueOf(node.node())](Execution& op) { fillWith(value, op.output()); };
}

Dim realRangeLength(const Call& op) {
  if (!op.constant(0) || !op.constant(1) || !op.constant(2)) return {};
  double distance = toScalar(*op.constant(1)) - toScalar(*op.constant(0));
  if (op.type(0) == ElementType::Float32) distance = static_cast<float>(distance);
  const double length = std::ceil(distance / toScalar(*op.constant(2)));
  if (!std::isfinite(length) || length > 1e18) fail("the range never ends");
  return static_cast<std::int64_t>(std::max(length, 0.0));
}

void inferRange(Inference& op) {
  if (isFloating(op.type(0))) return op.setShape(0, {realRangeLength(op)});
  const auto scalar = [&](int input) {
    const std::optional<Dims> elements = op.elements(input);
    return elements && elements->size() == 1 ? elements->front() : Dim();
  };
  const Dim step = scalar(2);
  if (step.is(0)) fail("the step is zero");
  const Dim direction = step.isAtLeast(1) ? 1 : (step.number() ? -1 : Dim());
  op.setShape(0, {ceilDiv(maxOf((scalar(1) - scalar(0)) * direction, 0), step * direction)});
}

void range(Execution& op) {
  visitComputeType(op.type(0), [&]<class T>(T) {
    const Tensor& y = op.output();
    const Widened<T> start(op.input(0));
    const Widened<T> step(op.input(2));
    fillAs<T>(y, [&](T* out) {
      for (std::int64_t n = 0; n < y.count(); ++n)
        out[n] = kPlus(start[0], kTimes(static_cast<T>(n), step[0]));
    });
  });
}

Dims sizesReadBy(const Call& op) {
  const Dims& input = *op.shape(0);
  const std::int64_t rank = std::ssize(input);
  const auto position = [&](const char* name, std::int64_t fallback) {
    const std::int64_t given = op.valueOr(name, fallback);
    return std::clamp<std::int64_t>(given < 0 ? given + rank : given, 0, rank);
  };
  const std::int64_t start = position("start", 0);
  return {input.begin() + start, input.begin() + std::max(start, position("end", rank))};
}

void inferShape(Inference& op) {
  if (!op.shape(0)) return op.setShape(0, Dims(1));
  Dims sizes = sizesReadBy(op);
  op.setShape(0, {std::ssize(sizes)});
  op.setElements(std::move(sizes));
}

Step shapeOfInput(const Preparation& node) {
  return [sizes = Tensor::list(*toNumbers(sizesReadBy(node)))](Execution& op) { op.setOutput(0, sizes); };
}

void inferSize(Inference& op) {
  op.setShape(0, Dims());
  if (op.shape(0)) op.setElements({product(*op.shape(0))});
}

}  // namespace

StoredTensorPtr fixedTensorOf(const Model& model, ValueId id) {
  if (!id) return nullptr;
  const Value& value = model.value(id);
  if (value.isConstant()) return value.weight;
  const Node* producer = value.producer ? &model.node(value.producer) : nullptr;
  const bool holdsOne = producer && producer->is("Constant") && producer->attributes.size() == 1 &&
                        producer->attributes[0].refersTo.empty();
  return holdsOne ? tensorOf(*producer) : nullptr;
}

StoredTensorPtr tensorOf(const Node& constant) {
  if (constant.attributes.size() != 1) fail("a Constant needs exactly one attribute");
  return std::visit(
      Overloaded{[](const StoredTensorPtr& tensor) { return tensor; },
                 [](float number) { return store(Tensor::scalar(number)); },
                 [](std::int64_t number) { return store(Tensor::scalar(number)); },
                 [](const std::string& text) { return store(Tensor::scalar(text)); },
                 [](const std::vector<float>& numbers) { return store(Tensor::list(numbers)); },
                 [](const Ints& numbers) { return store(Tensor::list(numbers)); },
                 [](const std::vector<std::string>& texts) { return store(Tensor::list(texts)); },
                 [](const auto&) { return StoredTensorPtr(); }},
      constant.attributes.front().content);
}

void addGenerators(OperatorRegistry& ops) {
  const Family generators{ops, {.bases = {&kGenerator}}};
  generators.add(
      "Constant", {1, 9, 11, 12, 13, 19, 21, 23, 24, 25},
      {.attributes =
           "value: tensor before 11, value: tensor? since 11, sparse_value: sparse_tensor? since 11, "
           "value_float: float? since 12, value_floats: floats? since 12, value_int: int? since 12, "
           "value_ints: ints? since 12, value_string: string? since 12, value_strings: strings? since 12",
       .shapeRule = inferConstant,
       .kernel = constant});
  generators.add("ConstantOfShape", {9, 20, 21, 23, 24, 25},
                 {.inputs = "shape",
                  .attributes = "value: tensor?",
                  .shapeRule = inferConstantOfShape,
                  .kernel = constantOfShape});
  generators.add("Range", {11}, {.inputs = "start limit step", .shapeRule = inferRange, .kernel = range});

  const Family queries{ops, {.bases = {&kShapeQuery}, .inputs = "x"}};
  queries.add("Shape", {1, 13, 15, 19, 21, 23, 24, 25},
              {.attributes = "start = 0 since 15, end: int? since 15",
               .shapeRule = withType(ElementType::Int64, inferShape),
               .kernel = shapeOfInput});
  queries.add("Size", {1, 13, 19, 21, 23, 24, 25},
              {.shapeRule = withType(ElementType::Int64, inferSize),
               .kernel = [](Execution& op) { op.setOutput(0, Tensor::scalar(op.input(0).count())); }});
}

}  // namespace gw

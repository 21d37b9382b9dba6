#include "core/ops/gradients/rules.h"
#include "core/tensor/strided.h"

namespace gw {
namespace {

/// How a norm sees its input: the rows that it standardizes, and the shapes in which scale and shift apply.
struct NormLayout {
  std::int64_t rows;
  Shape scaled;
  Shape scale;
  Shape shift;
};

std::vector<Attribute> standardizingOf(const Backward& b) {
  return {{"centers",
           std::int64_t{!b.node().is("RMSNormalization") && !b.node().is("SimplifiedLayerNormalization")}},
          {"epsilon", b.call.real("epsilon")}};
}

ValueId normGradient(const Backward& b, ValueId x, ValueId dy, const NormLayout& layout) {
  Tape& tape = b.tape;
  dy = tape.reshape(dy, layout.scaled);
  if (b.input == 2) return tape.reshape(tape.sumTo(dy, layout.shift), b.wantedShape());
  const Shape rows{layout.rows, elementCount(layout.scaled) / layout.rows};
  const ValueId beforeScale = b("Mul", {dy, tape.reshape(b.x(1), layout.scale)});
  const std::vector<ValueId> results = tape.addWithOutputs(
      2, tape.draft("StandardizeGrad", {tape.reshape(beforeScale, rows), tape.reshape(x, rows)},
                    standardizingOf(b)));
  if (b.input == 0) return tape.reshape(results[0], tape.shapeOf(x));
  return tape.reshape(tape.sumTo(b("Mul", {dy, tape.reshape(results[1], layout.scaled)}), layout.scale),
                      b.wantedShape());
}

ValueId runningBatchNormGradient(const Backward& b, const AxisSplit& split) {
  Tape& tape = b.tape;
  const Shape whole{split.outer, split.size, split.inner};
  const Shape channels{split.size, 1};
  const auto perChannel = [&](int input) { return tape.reshape(b.x(input), channels); };
  const ValueId dy = tape.reshape(b.dy(), whole);
  if (b.input == 2) return tape.reshape(tape.sumTo(dy, channels), b.wantedShape());
  const ValueId deviation = b("Sqrt", {b("Add", {perChannel(4), tape.real(b.call.real("epsilon"))})});
  if (b.input == 0)
    return tape.reshape(b("Mul", {dy, b("Div", {perChannel(1), deviation})}), b.wantedShape());
  const ValueId centered = b("Sub", {tape.reshape(b.x(), whole), perChannel(3)});
  return tape.reshape(b("Div", {tape.sumTo(b("Mul", {dy, centered}), channels), deviation}), b.wantedShape());
}

/// Sums over the axes of a softmax, and keeps them.
ValueId sumOverClasses(const Backward& b, ValueId x) {
  Shape shape = b.shapeOf(0);
  const auto axis = shape.begin() + b.call.axis(std::ssize(shape));
  std::fill(axis, b.call.opset() < 13 ? shape.end() : axis + 1, 1);
  return b.tape.sumTo(x, shape);
}

}  // namespace

ValueId gradients::layerNorm(const Backward& b) {
  const Shape shape = b.shapeOf(0);
  const std::int64_t axis = b.call.axis(std::ssize(shape));
  const Shape row(shape.begin() + axis, shape.end());
  const Shape rows{splitAt(shape, axis).outer, elementCount(row)};
  if (b.shapeOf(1) != row || (b.input == 2 && b.wantedShape() != row))
    return normGradient(b, b.x(), b.dy(), {rows[0], shape, b.shapeOf(1), b.wantedShape()});
  Tape& tape = b.tape;
  const std::vector inputs{tape.reshape(b.dy(), rows), tape.reshape(b.x(), rows),
                           tape.reshape(b.x(1), {rows[1]})};
  return tape.reshape(
      tape.addWithOutputs(3, tape.draft("LayerNormGrad", inputs, standardizingOf(b)))[b.input],
      b.wantedShape());
}

ValueId gradients::groupNorm(const Backward& b) {
  const Shape shape = b.shapeOf(0);
  // Until opset 21, GroupNormalization's scale and shift were per group.
  const std::int64_t parts = elementCount(b.shapeOf(1));
  return normGradient(b, b.x(), b.dy(),
                      {shape[0] * b.call.valueOr("num_groups", shape[1]),
                       {shape[0], parts, elementCount(shape) / shape[0] / parts},
                       {parts, 1},
                       {parts, 1}});
}

ValueId gradients::batchNorm(const Backward& b) {
  Tape& tape = b.tape;
  const Shape shape = b.shapeOf(0);
  const AxisSplit split = shape.size() > 1 ? splitAt(shape, 1) : AxisSplit{shape.at(0), 1, 1};
  if (!b.call.flag("training_mode")) return runningBatchNormGradient(b, split);
  const Shape planes = shape.size() > 1 ? shape : Shape{shape.at(0), 1};
  const ValueId gradient = tape.addWithOutputs(
      3, tape.draft("BatchNormGrad", {tape.reshape(b.dy(), planes), tape.reshape(b.x(), planes), b.x(1)},
                    {{"epsilon", b.call.real("epsilon")}}))[b.input];
  return tape.reshape(gradient, b.wantedShape());
}

ValueId gradients::softmax(const Backward& b) {
  if (const auto rank = std::ssize(b.shapeOf(0)); b.call.axis(rank) == rank - 1)
    return b("SoftmaxGrad", {b.dy(), b.y()});
  return b("Mul", {b.y(), b("Sub", {b.dy(), sumOverClasses(b, b("Mul", {b.dy(), b.y()}))})});
}

ValueId gradients::logSoftmax(const Backward& b) {
  return b("Sub", {b.dy(), b("Mul", {b("Exp", {b.y()}), sumOverClasses(b, b.dy())})});
}

}  // namespace gw

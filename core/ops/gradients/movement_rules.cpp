#include "core/ops/execution.h"
#include "core/ops/gradients/rules.h"
#include "core/ops/parameters.h"
#include "core/tensor/strided.h"

namespace gw {
namespace {

/// How much each output position of one axis takes from each input position, as outputs × inputs. It is
/// measured by resizing planes that are one at a single position of that axis.
Tensor resizingMatrixOf(const Backward& b, std::int64_t axis) {
  const Shape shape = b.wantedShape();
  const AxisSplit in = splitAt(shape, axis);
  const AxisSplit out = splitAt(b.tape.shapeOf(b.y()), axis);
  const std::int64_t planes = shape[0] * shape[1];
  Tensor matrix = Tensor::allocate(ElementType::Float32, {out.size, in.size});
  for (std::int64_t first = 0; first < in.size; first += planes) {
    const Facts probe = Facts::of(zeros(ElementType::Float32, shape));
    const std::int64_t count = std::min(planes, in.size - first);
    for (std::int64_t outer = 0; outer < count * (in.outer / planes); ++outer) {
      const std::int64_t position = first + outer / (in.outer / planes);
      std::ranges::fill(
          probe.constant->writable<float>().subspan((outer * in.size + position) * in.inner, in.inner), 1.0F);
    }
    std::vector<const Facts*> inputs = b.tape.facts().inputsOf(b.node());
    inputs.front() = &probe;
    const Tensor resized = evaluate(Call(b.node(), b.call.boundOperator(), inputs).forRunning()).front();
    for (std::int64_t plane = 0; plane < count; ++plane) {
      for (std::int64_t position = 0; position < out.size; ++position) {
        matrix.writable<float>()[position * in.size + first + plane] =
            resized.values<float>()[(plane * (out.outer / planes) * out.size + position) * out.inner];
      }
    }
  }
  return matrix;
}

}  // namespace

ValueId gradients::transpose(const Backward& b) {
  const Ints order = *permutationOf(b.node(), std::ssize(b.shapeOf(0)));
  Ints inverse(order.size());
  for (std::int64_t axis = 0; axis < std::ssize(order); ++axis) inverse[order[axis]] = axis;
  return b.tape.transpose(b.dy(), inverse);
}

ValueId gradients::concat(const Backward& b) {
  const std::int64_t axis = b.call.axis(std::ssize(b.shapeOf(0)));
  std::int64_t start = 0;
  for (int earlier = 0; earlier < b.input; ++earlier) start += b.shapeOf(earlier)[axis];
  return b.tape.slice(b.dy(), axis, start, start + b.wantedShape()[axis]);
}

ValueId gradients::split(const Backward& b) {
  std::vector<ValueId> parts = b.outputGradients;
  for (std::size_t index = 0; index < parts.size(); ++index) {
    if (!b.node().outputs[index]) failUnsupported("an output that is left out is not supported");
    if (!parts[index]) parts[index] = b.tape.zerosShaped(b.tape.shapeOf(b.node().outputs[index]));
  }
  return b("Concat", std::move(parts), {{"axis", b.call.axis(std::ssize(b.shapeOf(0)))}});
}

/// For any operator that only copies elements or fills in constants: the same node moves the elements'
/// numbers, with zero for everything else, and that shows where each gradient belongs.
ValueId gradients::followElements(const Backward& b) {
  if (b.call.valueOr<std::string>("reduction", "none") != "none")
    failUnsupported("a reduction is not supported");
  std::vector<ValueId> inputs = b.node().inputs;
  for (int index = 0; index < std::ssize(inputs); ++index) {
    if (index == b.input) {
      inputs[index] = b("NumberElements", {}, {{"shape", b.wantedShape()}});
    } else if (b.call.has(index) && isFloating(b.call.type(index))) {
      inputs[index] = b.tape.expand(b.tape.constant(Tensor::scalar(0.0)), b.shapeOf(index));
    }
  }
  std::vector<Attribute> attributes = b.node().attributes;
  std::erase_if(attributes, [](const Attribute& attribute) { return attribute.name == "value"; });
  return b("SumByNumber", {b.dy(), b(b.node().opType, std::move(inputs), std::move(attributes))},
           {{"shape", b.wantedShape()}});
}

ValueId gradients::resize(const Backward& b) {
  const Shape shape = b.wantedShape();
  const Shape resized = b.tape.shapeOf(b.y());
  bool isPlain = shape.size() > 2 && shape[0] == resized[0] && shape[1] == resized[1] &&
                 b.call.text("coordinate_transformation_mode") != "tf_crop_and_resize";
  for (int input = 1; input < b.call.inputCount(); ++input)
    isPlain = isPlain && (!b.call.has(input) || b.call.constant(input));
  if (!isPlain) failUnsupported("only the axes after the first two may be resized, by constant amounts");
  ValueId gradient = b.dy();
  for (std::int64_t axis = std::ssize(shape) - 1; axis >= 2; --axis) {
    Shape current = b.tape.shapeOf(gradient);
    const auto [outer, size, inner] = splitAt(current, axis);
    const Tensor matrix = resizingMatrixOf(b, axis);
    gradient = inner == 1 ? b("MatMul", {b.tape.reshape(gradient, {outer, size}), b.tape.constant(matrix)})
                          : b("MatMul", {b.tape.constant(transposed(matrix, {1, 0})),
                                         b.tape.reshape(gradient, {outer, size, inner})});
    current[axis] = shape[axis];
    gradient = b.tape.reshape(gradient, current);
  }
  return gradient;
}

ValueId gradients::gather(const Backward& b) {
  return b("GatherGrad", {b.dy(), b.x(1)}, {{"axis", b.call.integer("axis")}, {"shape", b.wantedShape()}});
}

}  // namespace gw

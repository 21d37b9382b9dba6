#include <cmath>

#include "core/ops/gradients/rules.h"
#include "core/tensor/convert.h"

namespace gw {
namespace {

/// Of a Clip with constant bounds that follows a layer or a norm. Like PyTorch's ReLU6, it passes nothing
/// back from a result that lies on a bound, so its input need not be kept.
std::optional<std::vector<Attribute>> boundsOfActivation(const Backward& b) {
  const Model& model = b.tape.model();
  const NodeId producer = model.value(b.x()).producer;
  if (b.input > 0 || b.call.opset() < 11 || !producer ||
      !(model.node(producer).is("BatchNormalization") ||
        operatorOf(model, model.node(producer)).isA(classes::kLayer)))
    return std::nullopt;
  std::vector<Attribute> bounds{{"min", -INFINITY}, {"max", INFINITY}};
  for (const int input : {1, 2}) {
    if (!b.x(input)) continue;
    const std::optional<Tensor>& given = b.tape.facts().of(b.x(input)).constant;
    if (!given) return std::nullopt;
    bounds[input - 1] = {input == 1 ? "min" : "max", static_cast<float>(toScalar(*given))};
  }
  return bounds;
}

}  // namespace

ValueId gradients::quotient(const Backward& b) {
  const ValueId ofDividend = b("Div", {b.dy(), b.x(1)});
  return b.input == 0 ? ofDividend : b("Neg", {b("Mul", {ofDividend, b.y()})});
}

ValueId gradients::power(const Backward& b) {
  if (b.input == 1) return b("Mul", {b("Mul", {b.dy(), b.y()}), b("Log", {b.x()})});
  const ValueId exponent = b("Cast", {b.x(1)}, {{"to", static_cast<std::int64_t>(ElementType::Float32)}});
  const ValueId lowered = b("Pow", {b.x(), b("Sub", {exponent, b.tape.real(1)})});
  return b("Mul", {b.dy(), b("Mul", {lowered, exponent})});
}

/// Inputs that tie share the gradient.
ValueId gradients::extreme(const Backward& b) {
  const auto wins = [&](ValueId input) {
    return b.tape.onlyWhere(b("Equal", {input, b.y()}), b.tape.real(1));
  };
  std::vector<ValueId> winners = b.node().inputs;
  std::ranges::transform(winners, winners.begin(), wins);
  return b("Mul", {b.dy(), b("Div", {winners[b.input], b("Sum", winners)})});
}

ValueId gradients::choice(const Backward& b) {
  const ValueId zero = b.tape.real(0);
  return b("Where", {b.x(0), b.input == 1 ? b.dy() : zero, b.input == 1 ? zero : b.dy()});
}

ValueId gradients::parametricRelu(const Backward& b) {
  const ValueId isNegative = b("Less", {b.x(), b.tape.real(0)});
  if (b.input == 1) return b.tape.onlyWhere(isNegative, b("Mul", {b.dy(), b.x()}));
  return b("Where", {isNegative, b("Mul", {b.dy(), b.x(1)}), b.dy()});
}

ValueId gradients::unchanged(const Backward& b) {
  return b.dy();
}

ValueId gradients::zero(const Backward& /*b*/) {
  return {};
}

ValueId gradients::slopeAtInput(const Backward& b) {
  return b(b.node().opType + "Grad", {b.dy(), b.x()}, b.node().attributes);
}

ValueId gradients::slopeAtResult(const Backward& b) {
  return b(b.node().opType + "Grad", {b.dy(), b.y()}, b.node().attributes);
}

ValueId gradients::difference(const Backward& b) {
  return b.input == 0 ? b.dy() : b("Neg", {b.tape.sumTo(b.dy(), b.shapeOf(1))});
}

ValueId gradients::mean(const Backward& b) {
  return b.tape.times(b.dy(), 1.0 / b.call.inputCount());
}

/// A bound gets the gradient where it took the input's place.
ValueId gradients::clip(const Backward& b) {
  if (const std::optional<std::vector<Attribute>> bounds = boundsOfActivation(b))
    return b("ClipGrad", {b.dy(), b.y()}, *bounds);
  const ValueId isKept = b("Equal", {b.x(), b.y()});
  if (b.input == 0) return b.tape.onlyWhere(isKept, b.dy());
  return b.tape.onlyWhere(b("And", {b("Not", {isKept}), b("Equal", {b.x(b.input), b.y()})}), b.dy());
}

ValueId gradients::shrink(const Backward& b) {
  return b.tape.onlyWhere(b("Greater", {b("Abs", {b.x()}), b.tape.real(b.call.real("lambd"))}), b.dy());
}

ValueId gradients::remainder(const Backward& b) {
  return b.input == 0 ? b.dy() : b.times(b("Div", {b("Sub", {b.y(), b.x()}), b.x(1)}));
}

ValueId gradients::biasedGelu(const Backward& b) {
  return b("GeluGrad", {b.dy(), b.x(1) ? b("Add", {b.x(), b.x(1)}) : b.x()},
           {{"approximate", std::string(b.node().opType == "FastGelu" ? "tanh" : "none")}});
}

ValueId gradients::quickGelu(const Backward& b) {
  return b("SwishGrad", {b.dy(), b.x()}, {{"alpha", b.call.real("alpha")}});
}

ValueId gradients::affine(const Backward& b) {
  return b.tape.times(b.dy(), b.call.real("alpha"));
}

}  // namespace gw

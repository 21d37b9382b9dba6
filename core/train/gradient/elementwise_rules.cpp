#include "core/train/gradient/gradient_rule.h"

namespace gw {
namespace {

ValueId quotient(const Backward& b) {
  const ValueId ofDividend = b("Div", {b.dy(), b.x(1)});
  return b.input == 0 ? ofDividend : b("Neg", {b("Mul", {ofDividend, b.y()})});
}

ValueId power(const Backward& b) {
  if (b.input == 1) return b("Mul", {b("Mul", {b.dy(), b.y()}), b("Log", {b.x()})});
  const ValueId exponent = b("Cast", {b.x(1)}, {{"to", static_cast<std::int64_t>(ElementType::Float32)}});
  const ValueId lowered = b("Pow", {b.x(), b("Sub", {exponent, b.tape.real(1)})});
  return b("Mul", {b.dy(), b("Mul", {lowered, exponent})});
}

/// Inputs that tie share the gradient.
ValueId extreme(const Backward& b) {
  const auto wins = [&](ValueId input) {
    return b.tape.onlyWhere(b("Equal", {input, b.y()}), b.tape.real(1));
  };
  std::vector<ValueId> winners = b.node().inputs;
  std::ranges::transform(winners, winners.begin(), wins);
  return b("Mul", {b.dy(), b("Div", {winners[b.input], b("Sum", winners)})});
}

ValueId choice(const Backward& b) {
  const ValueId zero = b.tape.real(0);
  return b("Where", {b.x(0), b.input == 1 ? b.dy() : zero, b.input == 1 ? zero : b.dy()});
}

ValueId parametricRelu(const Backward& b) {
  const ValueId isNegative = b("Less", {b.x(), b.tape.real(0)});
  if (b.input == 1) return b.tape.onlyWhere(isNegative, b("Mul", {b.dy(), b.x()}));
  return b("Where", {isNegative, b("Mul", {b.dy(), b.x(1)}), b.dy()});
}

void addArithmeticRules(GradientRules& rules) {
  constexpr int kAll = GradientRule::kAllInputs;
  rules["Add"] = rules["Sum"] = {kAll, [](const Backward& b) { return b.dy(); }};
  rules["Mean"] = {kAll, [](const Backward& b) { return b.tape.times(b.dy(), 1.0 / b.call.inputCount()); }};
  rules["Sub"] = {2, [](const Backward& b) {
                    return b.input == 0 ? b.dy() : b("Neg", {b.tape.sumTo(b.dy(), b.shapeOf(1))});
                  }};
  rules["Mul"] = {2, [](const Backward& b) { return b("Mul", {b.dy(), b.x(1 - b.input)}); }};
  rules["Div"] = {2, quotient};
  rules["Pow"] = {2, power};
  rules["Max"] = rules["Min"] = {kAll, extreme};
  rules["Where"] = {3, choice};
  rules["Neg"] = {1, [](const Backward& b) { return b("Neg", {b.dy()}); }};
  rules["Abs"] = {1, [](const Backward& b) { return b("Mul", {b.dy(), b("Sign", {b.x()})}); }};
  rules["Exp"] = {1, [](const Backward& b) { return b("Mul", {b.dy(), b.y()}); }};
  rules["Log"] = {1, [](const Backward& b) { return b("Div", {b.dy(), b.x()}); }};
  rules["Sqrt"] = {1, [](const Backward& b) { return b("Div", {b.dy(), b.tape.times(b.y(), 2)}); }};
  rules["Reciprocal"] = {
      1, [](const Backward& b) { return b("Neg", {b("Mul", {b.dy(), b("Mul", {b.y(), b.y()})})}); }};
  rules["Sin"] = {1, [](const Backward& b) { return b("Mul", {b.dy(), b("Cos", {b.x()})}); }};
  rules["Cos"] = {1, [](const Backward& b) { return b("Neg", {b("Mul", {b.dy(), b("Sin", {b.x()})})}); }};
  for (const char* name : {"Ceil", "Floor", "Round", "Sign", "RandomNormalLike", "RandomUniformLike"})
    rules[name] = {1, [](const Backward&) { return ValueId(); }};
}

void addActivationRules(GradientRules& rules) {
  for (const char* name : {"HardSigmoid", "Relu", "Sigmoid", "Tanh"}) {
    rules[name] = {1, [](const Backward& b) {
                     return b(b.node().opType + "Grad", {b.dy(), b.y()}, b.node().attributes);
                   }};
  }
  for (const char* name : {"Celu", "Elu", "Erf", "Gelu", "HardSwish", "LeakyRelu", "Mish", "Selu", "Softplus",
                           "Softsign", "Swish", "ThresholdedRelu"}) {
    rules[name] = {1, [](const Backward& b) {
                     return b(b.node().opType + "Grad", {b.dy(), b.x()}, b.node().attributes);
                   }};
  }
  rules["PRelu"] = {2, parametricRelu};
  rules["Clip"] = {1, [](const Backward& b) { return b.tape.onlyWhere(b("Equal", {b.x(), b.y()}), b.dy()); }};
  rules["KeyedDropout"] = {
      1, [](const Backward& b) { return b("KeyedDropout", {b.dy(), b.x(1)}, b.node().attributes); }};
}

}  // namespace

void addElementwiseRules(GradientRules& rules) {
  addArithmeticRules(rules);
  addActivationRules(rules);
  // Every float of a training graph is a float32.
  rules["Cast"] =
      rules["CastLike"] = {2, [](const Backward& b) { return b.input == 0 ? b.dy() : ValueId(); }};
}

}  // namespace gw

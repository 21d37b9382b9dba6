#include <algorithm>
#include <set>

#include "core/tflite/translation.h"

namespace gw::tflite {
namespace {

using Formula = std::function<ValueId(Translation&, ValueId)>;

/// Of the first operand, which must be floats or stand for them.
std::function<void(Translation&)> unary(Formula formula) {
  return [formula = std::move(formula)](Translation& op) {
    Translation::require(op.entry(0).type == ElementType::Float32 || !op.entry(0).scales.empty());
    op.finish(op.quantized(formula(op, op.real(0))));
  };
}

void binary(Translation& op, const std::string& opType, std::int8_t activation = 0) {
  Translation::require(op.entry(0).type == op.entry(1).type &&
                       op.entry(0).scales.empty() == op.entry(1).scales.empty());
  const ValueId left = op.real(0);
  op.finish(op.quantized(op.node(opType, {left, op.real(1)}), activation));
}

template <class Options>
std::function<void(Translation&)> withActivation(const char* opType) {
  return [opType](Translation& op) {
    binary(op, opType, op.optionsIfAny<Options>() ? op.options<Options>().activation() : std::int8_t{0});
  };
}

void reduceAxes(Translation& op, const std::string& opType) {
  const bool keepsRank = op.optionsIfAny<flat::Reduce>() && op.options<flat::Reduce>().keeps_rank();
  std::set<std::int64_t> axes;
  for (const std::int64_t axis : op.storedIntegers(1)) axes.insert(axis < 0 ? axis + op.rank() : axis);
  Translation::require(!axes.empty());
  // As a pool it stays in the layout of the layers around it.
  if (opType == "ReduceMean" && op.rank() == 4 && axes == std::set<std::int64_t>{1, 2}) {
    const ValueId means = op.quantized(op.node("GlobalAveragePool", {op.real(0, kToChannelsFirst)}));
    return keepsRank ? op.finish(means, kToChannelsLast) : op.finish(op.node("Flatten", {means}));
  }
  op.finish(op.quantized(op.node(opType, {op.real(0), op.integers("axes", {axes.begin(), axes.end()})},
                                 {{"keepdims", std::int64_t{keepsRank}}})));
}

void findExtreme(Translation& op, const char* opType) {
  Translation::require(op.storedIntegers(1).size() == 1);
  const ValueId index =
      op.node(opType, {op.real(0)}, {{"axis", op.storedIntegers(1).front()}, {"keepdims", std::int64_t{0}}});
  op.finish(op.node("Cast", {index}, {{"to", static_cast<std::int64_t>(op.result().type)}}));
}

void addActivations(Translators& translators) {
  for (const auto& [name, opType] : std::map<std::string, std::string>{{"ABS", "Abs"},
                                                                       {"CEIL", "Ceil"},
                                                                       {"COS", "Cos"},
                                                                       {"ELU", "Elu"},
                                                                       {"EXP", "Exp"},
                                                                       {"FLOOR", "Floor"},
                                                                       {"HARD_SWISH", "HardSwish"},
                                                                       {"LOG", "Log"},
                                                                       {"LOGISTIC", "Sigmoid"},
                                                                       {"LOG_SOFTMAX", "LogSoftmax"},
                                                                       {"NEG", "Neg"},
                                                                       {"RELU", "Relu"},
                                                                       {"ROUND", "Round"},
                                                                       {"SIN", "Sin"},
                                                                       {"SQRT", "Sqrt"},
                                                                       {"TANH", "Tanh"}})
    translators[name] = unary([opType = opType](Translation& op, ValueId x) { return op.node(opType, {x}); });
  const auto clip = [](float low, float high) {
    return unary(
        [=](Translation& op, ValueId x) { return op.node("Clip", {x, op.number(low), op.number(high)}); });
  };
  translators["RELU6"] = clip(0, 6);
  translators["RELU_N1_TO_1"] = clip(-1, 1);
  translators["RELU_0_TO_1"] = clip(0, 1);
  translators["RSQRT"] =
      unary([](Translation& op, ValueId x) { return op.node("Reciprocal", {op.node("Sqrt", {x})}); });
  translators["SQUARE"] = unary([](Translation& op, ValueId x) { return op.node("Mul", {x, x}); });
  translators["LEAKY_RELU"] = unary([](Translation& op, ValueId x) {
    return op.node("LeakyRelu", {x}, {{"alpha", op.options<flat::LeakyRelu>().alpha()}});
  });
  translators["GELU"] = unary([](Translation& op, ValueId x) {
    const bool approximates = op.optionsIfAny<flat::Gelu>() && op.options<flat::Gelu>().approximates();
    return op.node("Gelu", {x}, {{"approximate", std::string(approximates ? "tanh" : "none")}});
  });
  translators["SOFTMAX"] = unary([](Translation& op, ValueId x) {
    const float beta = op.options<flat::Softmax>().beta();
    return op.node("Softmax", {beta == 1 ? x : op.node("Mul", {x, op.number(beta)})});
  });
  translators["L2_NORMALIZATION"] = unary([](Translation& op, ValueId x) {
    return op.node(
        "Div", {x, op.node("Max", {op.node("ReduceL2", {x, op.integers("axes", {-1})}), op.number(1e-6F)})});
  });
}

}  // namespace

void addArithmetic(Translators& translators) {
  addActivations(translators);
  translators["ADD"] = withActivation<flat::Add>("Add");
  translators["SUB"] = withActivation<flat::Sub>("Sub");
  translators["MUL"] = withActivation<flat::Mul>("Mul");
  translators["DIV"] = withActivation<flat::Div>("Div");
  for (const auto& [name, opType] : std::map<std::string, std::string>{
           {"MAXIMUM", "Max"}, {"MINIMUM", "Min"}, {"POW", "Pow"}, {"PRELU", "PRelu"}})
    translators[name] = [opType = opType](Translation& op) { binary(op, opType); };
  translators["SQUARED_DIFFERENCE"] = unary([](Translation& op, ValueId x) {
    const ValueId gap = op.node("Sub", {x, op.real(1)});
    return op.node("Mul", {gap, gap});
  });
  for (const auto& [name, opType] : std::map<std::string, std::string>{{"MEAN", "ReduceMean"},
                                                                       {"SUM", "ReduceSum"},
                                                                       {"REDUCE_MAX", "ReduceMax"},
                                                                       {"REDUCE_MIN", "ReduceMin"},
                                                                       {"REDUCE_PROD", "ReduceProd"}})
    translators[name] = [opType = opType](Translation& op) { reduceAxes(op, opType); };
  translators["ARG_MAX"] = [](Translation& op) { findExtreme(op, "ArgMax"); };
  translators["ARG_MIN"] = [](Translation& op) { findExtreme(op, "ArgMin"); };

  const auto cast = [](Translation& op) {
    Translation::require(isNumeric(op.result().type));
    op.finish(op.node("Cast", {op.raw(0)}, {{"to", static_cast<std::int64_t>(op.result().type)}}));
  };
  translators["CAST"] = cast;
  translators["QUANTIZE"] = unary([](Translation& /*op*/, ValueId x) { return x; });
  translators["DEQUANTIZE"] = [cast](Translation& op) {
    op.entry(0).scales.empty() ? cast(op) : op.finish(op.real(0));
  };
}

}  // namespace gw::tflite

#include <numeric>

#include "core/ops/families.h"
#include "core/ops/gradients/rules.h"
#include "core/ops/inference.h"
#include "core/ops/runtime/runtime_family.h"
#include "core/ops/support/compose.h"
#include "core/ops/support/numeric.h"
#include "core/ops/windows/window.h"

namespace gw {
namespace {

/// A standard operator that follows a fused layer, if one is named.
Tensor activated(const Compose& compose, const Tensor& x, const std::string& name,
                 const std::vector<float>& parameters) {
  if (name.empty()) return x;
  if (name == "Clip" && parameters.size() == 2)
    return compose(name, {x, scalarLike(x, parameters[0]), scalarLike(x, parameters[1])});
  std::vector<Attribute> attributes;
  if (!parameters.empty()) attributes.push_back({"alpha", parameters[0]});
  if (parameters.size() > 1) attributes.push_back({name == "Selu" ? "gamma" : "beta", parameters[1]});
  return compose(name, {x}, attributes);
}

ShapeRule likeProductOf(const char* opType) {
  return [opType](Inference& op) {
    op.set(0, inferAs(opType, {op.facts(0), op.facts(1)}, op.node().attributes));
  };
}

Step fusedConv(const Preparation& node) {
  return [attributes = node.node().attributes, activation = node.text("activation"),
          parameters = node.valueOr("activation_params", std::vector<float>())](Execution& op) {
    const Compose compose(op);
    const Tensor sums = compose("Conv", {compose.input(0), compose.input(1), compose.input(2)}, attributes);
    compose.finish(0, activated(compose, compose.plus(sums, compose.input(3)), activation, parameters));
  };
}

Step fusedGemm(const Preparation& node) {
  std::vector<Attribute> ofActivation;
  for (const char* name : {"alpha", "beta", "gamma"}) {
    if (const auto* given = node.find<float>(std::string("activation_") + name))
      ofActivation.push_back({name, *given});
  }
  return [=, attributes = node.node().attributes, activation = node.text("activation")](Execution& op) {
    const Compose compose(op);
    const Tensor sums = compose("Gemm", {compose.input(0), compose.input(1), compose.input(2)}, attributes);
    compose.finish(0, activation.empty() ? sums : compose(activation, {sums}, ofActivation));
  };
}

/// How FusedMatMul reads its operand "A" or "B".
Ints operandOrder(const Attributes& node, const std::string& operand, std::size_t rank) {
  Ints order(rank);
  std::iota(order.begin(), order.end(), 0);
  if (rank < 2) return order;
  if (node.flag("transBatch" + operand)) std::rotate(order.begin(), order.begin() + 1, order.end() - 1);
  if (node.flag("trans" + operand)) std::swap(order[rank - 2], order[rank - 1]);
  return order;
}

Facts orderedOperand(const Call& op, int input) {
  const Dims* shape = op.shape(input);
  if (!shape) return {op.type(input)};
  return {op.type(input), permuted(*shape, operandOrder(op, input == 0 ? "A" : "B", shape->size()))};
}

Step fusedMatMul(const Preparation& node) {
  return [a = operandOrder(node, "A", node.rank(0)), b = operandOrder(node, "B", node.rank(1)),
          alpha = node.real("alpha")](Execution& op) {
    const Compose compose(op);
    const Tensor product =
        compose("MatMul", {transposed(compose.input(0), a), transposed(compose.input(1), b)});
    compose.finish(0, compose("Mul", {product, scalarLike(product, alpha)}));
  };
}

double fusedMatMulFlops(const Workload& work) {
  const Facts a = orderedOperand(work.call, 0);
  const std::optional<std::int64_t> depth =
      a.shape && !a.shape->empty() ? a.shape->back().number() : std::nullopt;
  return depth ? 2 * work.resultCount() * static_cast<double>(*depth) : std::nan("");
}

Step biasedGelu(const char* approximation) {
  return [=](Execution& op) {
    const Compose compose(op);
    compose.finish(0, compose("Gelu", {compose.plus(compose.input(0), compose.input(1))},
                              {{"approximate", std::string(approximation)}}));
  };
}

Step quickGelu(const Preparation& node) {
  return [alpha = node.real("alpha")](Execution& op) {
    const Compose compose(op);
    compose.finish(0, compose("Swish", {compose.input(0)}, {{"alpha", alpha}}));
  };
}

void inferSplitGelu(Inference& op) {
  if (!op.shapeOfRank(0, 1)) return;
  Dims shape = *op.shape(0);
  shape.back() = floorDiv(shape.back(), 2);
  op.setShape(0, std::move(shape));
}

void splitGelu(Execution& op) {
  const Compose compose(op);
  const std::vector<Tensor> halves = compose.withOutputs(
      2, "Split", {compose.plus(compose.input(0), compose.input(1))}, {{"axis", std::int64_t{-1}}});
  compose.finish(0, compose("Mul", {halves[0], compose("Gelu", {halves[1]})}));
}

void gemmFastGelu(Execution& op) {
  const Compose compose(op);
  const Tensor sums = compose.plus(compose("MatMul", {compose.input(0), compose.input(1)}), compose.input(2));
  compose.finish(0, compose("Gelu", {sums}, {{"approximate", std::string("tanh")}}));
}

void biasAdd(Execution& op) {
  const Compose compose(op);
  compose.finish(0, compose("Sum", {compose.input(0), compose.input(1), compose.input(2)}));
}

}  // namespace

void addFusedLayers(OperatorRegistry& ops) {
  runtimeFamily(ops, classes::kConvolution, kConvolutionAttributes)
      .add("FusedConv", {1},
           {.inputs = "x weight bias? addend?",
            .attributes = "activation: string?, activation_params: floats?",
            .shapeRule = likeProductOf("Conv"),
            .flops = flops::convolution<1>,
            .kernel = fusedConv});

  const Family products = runtimeFamily(ops, classes::kMatrixProduct);
  products.add("FusedGemm", {1},
               {.inputs = "a b c?",
                .attributes = "alpha beta = 1.0, transA transB = 0, activation: string?, activation_alpha "
                              "activation_beta activation_gamma: float?",
                .shapeRule = likeProductOf("Gemm"),
                .flops = [](const Workload& work) { return 2 * work.count() * work.resultSize(1); },
                .kernel = fusedGemm});
  for (const char* name : {"FusedMatMul", "TransposeMatMul"}) {
    products.add(name, {1},
                 {.inputs = "a b",
                  .attributes = "alpha = 1.0, transA transB transBatchA transBatchB = 0",
                  .shapeRule =
                      [](Inference& op) {
                        op.set(0, inferAs("MatMul", {orderedOperand(op, 0), orderedOperand(op, 1)}));
                      },
                  .flops = fusedMatMulFlops,
                  .kernel = fusedMatMul});
  }
  products.add("GemmFastGelu", {1},
               {.inputs = "a b bias?",
                .shapeRule = likeProductOf("MatMul"),
                .flops = flops::matrixProduct,
                .kernel = gemmFastGelu});

  Family activations = runtimeFamily(ops, classes::kActivation);
  activations.shared.shapeRule = sameShapeAsInput;
  const GradientRule ofGelu{gradients::biasedGelu, 2};
  activations.add("Gelu", {1}, {.inputs = "x", .kernel = biasedGelu("none"), .gradient = ofGelu});
  activations.add("BiasGelu", {1}, {.inputs = "x bias", .kernel = biasedGelu("none"), .gradient = ofGelu});
  activations.add("FastGelu", {1}, {.inputs = "x bias?", .kernel = biasedGelu("tanh"), .gradient = ofGelu});
  activations.add("QuickGelu", {1},
                  {.inputs = "x",
                   .attributes = "alpha = 1.702",
                   .kernel = quickGelu,
                   .gradient = {gradients::quickGelu}});
  activations.add("BiasSplitGelu", {1},
                  {.inputs = "x bias", .shapeRule = inferSplitGelu, .kernel = splitGelu});
  activations.add("BiasAdd", {1},
                  {.bases = {&classes::kArithmetic},
                   .inputs = "x bias skip",
                   .kernel = biasAdd,
                   .gradient = {gradients::unchanged, 3}});
}

}  // namespace gw

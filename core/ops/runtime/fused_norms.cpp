#include "core/ops/families.h"
#include "core/ops/inference.h"
#include "core/ops/runtime/runtime_family.h"
#include "core/ops/support/compose.h"
#include "core/ops/support/numeric.h"

namespace gw {
namespace {

void inferSkipNorm(Inference& op) {
  sameShapeAsInput(op);
  op.setShape(3, op.shape(0));
}

Step skipNorm(const Preparation& node, bool centers) {
  return [=, epsilon = node.real("epsilon")](Execution& op) {
    const Compose compose(op);
    const Tensor sum =
        compose.plus(compose("Add", {compose.input(0), compose.input(1)}), compose.input(centers ? 4 : 3));
    compose.finish(0, centers ? compose("LayerNormalization", {sum, compose.input(2), compose.input(3)},
                                        {{"epsilon", epsilon}})
                              : compose("RMSNormalization", {sum, compose.input(2)}, {{"epsilon", epsilon}}));
    compose.finish(3, sum);
  };
}

void inferEmbedNorm(Inference& op, bool isQuantized) {
  op.shapeOfRank(0, 2, 2);
  const Facts result{isQuantized ? ElementType::Float32 : op.type(2),
                     Dims{op.size(0, 0), op.size(0, 1), op.size(2, 1)}};
  op.set(0, result);
  op.set(1, {ElementType::Int32, Dims{op.size(0, 0)}});
  op.set(2, result);
}

Step embedNorm(const Preparation& node, bool isQuantized) {
  return [=, epsilon = node.real("epsilon")](Execution& op) {
    const Compose compose(op);
    // The five tables have their scales and then their zero points after the mask, in the same order.
    const auto table = [&](int input) {
      return isQuantized ? dequantizedInput(op, input, input + 6, input + 11) : compose.input(input);
    };
    const Tensor positions =
        !isQuantized && op.has(8) ? op.input(8) : compose.countingTo(0, op.input(0).shape()[1]);
    Tensor sum = compose(
        "Add", {compose("Gather", {table(2), op.input(0)}), compose("Gather", {table(3), positions})});
    if (op.has(1) && op.has(4)) sum = compose("Add", {sum, compose("Gather", {table(4), op.input(1)})});
    compose.finish(0, compose("LayerNormalization", {sum, table(5), table(6)}, {{"epsilon", epsilon}}));
    compose.finish(2, sum);
    const Tensor mask = op.has(7) ? op.input(7) : zeros(ElementType::Int32, op.input(0).shape());
    const Tensor isToken = convert(compose("Equal", {mask, scalarLike(mask, 1)}), ElementType::Int32);
    compose.finish(1, compose("ReduceSum", {isToken, Tensor::list(Ints{1})}));
  };
}

}  // namespace

void addFusedNorms(OperatorRegistry& ops) {
  const Family norms = runtimeFamily(ops, classes::kNormalization, "epsilon = 1.0e-12");
  norms.add("SkipLayerNormalization", {1},
            {.inputs = "x skip scale shift? bias?",
             .shapeRule = inferSkipNorm,
             .kernel = [](const Preparation& node) { return skipNorm(node, true); }});
  norms.add("SkipSimplifiedLayerNormalization", {1},
            {.inputs = "x skip scale bias?",
             .shapeRule = inferSkipNorm,
             .kernel = [](const Preparation& node) { return skipNorm(node, false); }});
  norms.add("EmbedLayerNormalization", {1},
            {.inputs = "ids segments? words positions segment_table? scale shift mask? position_ids?",
             .attributes = "mask_index_type: int?",
             .shapeRule = [](Inference& op) { inferEmbedNorm(op, false); },
             .kernel = [](const Preparation& node) { return embedNorm(node, false); }});
  norms.add("QEmbedLayerNormalization", {1},
            {.inputs = "ids segments? words positions segment_table? scale shift mask?",
             .shapeRule = [](Inference& op) { inferEmbedNorm(op, true); },
             .kernel = [](const Preparation& node) { return embedNorm(node, true); }});
}

}  // namespace gw

#include <cmath>

#include "core/ops/families.h"
#include "core/ops/gradients/rules.h"
#include "core/ops/inference.h"
#include "core/ops/support/compose.h"
#include "core/ops/support/numeric.h"
#include "core/ops/upgrades/steps.h"

namespace gw {
namespace {

/// batch × heads × sequence × width, also for an input that has its heads folded into the last axis.
Dims headShape(const Call& op, int input, const char* headsAttribute) {
  const Dims* shape = op.shapeOfRank(input, 3, 4);
  if (!shape || shape->size() == 4) return shape ? *shape : Dims(4);
  const Dim heads = op.integer(headsAttribute);
  if (!heads.isAtLeast(1)) fail("{} is {}", headsAttribute, heads.toString());
  return {(*shape)[0], heads, (*shape)[1], floorDiv((*shape)[2], heads)};
}

Tensor byHead(Execution& op, int input, const Dims& heads) {
  Tensor x = Compose(op).input(input);
  return x.rank() == 4 ? x : transposed(x.reshaped(permuted(*toNumbers(heads), {0, 2, 1, 3})), {0, 2, 1, 3});
}

void finishByHead(Execution& op, const Tensor& y) {
  Compose(op).finish(0, op.input(0).rank() == 4 ? y : transposed(y, {0, 2, 1, 3}));
}

void inferAttention(Inference& op) {
  const Dims q = headShape(op, 0, "q_num_heads");
  Dims k = headShape(op, 1, "kv_num_heads");
  Dims v = headShape(op, 2, "kv_num_heads");
  if (op.has(4)) k[2] = v[2] = k[2] + (op.shapeOfRank(4, 4, 4) ? (*op.shape(4))[2] : Dim());
  if (op.shape(0))
    op.setShape(0, op.shape(0)->size() == 4 ? Dims{q[0], q[1], q[2], v[3]} : Dims{q[0], q[2], q[1] * v[3]});
  op.set(1, {op.type(1), k});
  op.set(2, {op.type(2), v});
  op.setShape(3, {q[0], q[1], q[2], k[2]});
}

Tensor masked(Execution& op, Tensor scores, bool isCausal, std::int64_t opset) {
  const Compose compose(op);
  const std::int64_t pastLength = op.has(4) ? op.input(4).shape()[2] : 0;
  const std::int64_t keys = scores.shape()[3];
  const Tensor never = scalarLike(scores, -HUGE_VAL);
  const auto allowOnly = [&](const Tensor& allowed) { scores = compose("Where", {allowed, scores, never}); };
  if (op.has(3)) {
    Tensor bias = compose.input(3);
    bias = bias.type() == ElementType::Bool ? compose("Where", {bias, scalarLike(scores, 0), never})
                                            : convert(bias, scores.type());
    // A mask that is too short hides the remaining keys.
    if (bias.rank() > 0 && bias.shape().back() < keys && (opset >= 24 || bias.shape().back() != 1)) {
      bias = compose(
          "Pad", {bias, Tensor::list(Ints{0, keys - bias.shape().back()}), never, Tensor::list(Ints{-1})});
    }
    scores = compose("Add", {scores, bias});
  }
  if (isCausal) {
    allowOnly(compose("LessOrEqual",
                      {compose.countingTo(0, keys),
                       alongAxis(compose.countingTo(pastLength, pastLength + scores.shape()[2]), 2, 4)}));
  }
  if (op.has(6)) allowOnly(compose("Less", {compose.countingTo(0, keys), alongAxis(op.input(6), 0, 4)}));
  return scores;
}

Step attention(const Preparation& node) {
  const std::array shapes{headShape(node, 0, "q_num_heads"), headShape(node, 1, "kv_num_heads"),
                          headShape(node, 2, "kv_num_heads")};
  const double scale = node.valueOr("scale", static_cast<float>(1 / std::sqrt(*shapes[0][3].number())));
  const std::int64_t shownStage = node.integer("qk_matmul_output_mode");
  const std::int64_t opset = node.opset();
  const bool isCausal = node.flag("is_causal");
  const float cap = node.real("softcap");
  if (cap > 0 && (node.has(3) || isCausal)) node.noteDispute("whether softcap comes before the mask");
  return [=](Execution& op) {
    const Compose compose(op);
    const Tensor q = byHead(op, 0, shapes[0]);
    Tensor k = byHead(op, 1, shapes[1]);
    Tensor v = byHead(op, 2, shapes[2]);
    if (op.has(4)) k = compose.concat({compose.input(4), k}, 2);
    if (op.has(5)) v = compose.concat({compose.input(5), v}, 2);
    compose.finish(1, k);
    compose.finish(2, v);

    const std::int64_t heads = q.shape()[1];
    if (k.shape()[1] == 0 || heads % k.shape()[1] != 0)
      fail("{} query heads cannot share {} key heads", heads, k.shape()[1]);
    const Tensor sharedHead =
        compose("Div", {compose.countingTo(0, heads), Tensor::scalar(heads / k.shape()[1])});
    const auto forEachQueryHead = [&](const Tensor& x) {
      return x.shape()[1] == heads ? x : compose("Gather", {x, sharedHead}, {{"axis", std::int64_t{1}}});
    };

    Tensor scores = compose(
        "MatMul", {compose("Mul", {q, scalarLike(q, scale)}), transposed(forEachQueryHead(k), {0, 1, 3, 2})});
    if (shownStage == 0) compose.finish(3, scores);
    scores = masked(op, scores, isCausal, opset);
    if (shownStage == 1) compose.finish(3, scores);
    if (cap > 0) {
      scores = compose("Mul",
                       {compose("Tanh", {compose("Div", {scores, scalarLike(q, cap)})}), scalarLike(q, cap)});
    }
    if (shownStage == 2) compose.finish(3, scores);
    scores = compose("Softmax", {scores});
    if (shownStage == 3) compose.finish(3, scores);
    finishByHead(op, compose("MatMul", {scores, convert(forEachQueryHead(v), scores.type())}));
  };
}

Step rotaryEmbedding(const Preparation& node) {
  const Dims heads = headShape(node, 0, "num_heads");
  const std::int64_t given = node.integer("rotary_embedding_dim");
  const std::int64_t pairAxis = node.flag("interleaved") ? 4 : 3;
  return [=](Execution& op) {
    const Compose compose(op);
    const Tensor x = byHead(op, 0, heads);
    const Shape& shape = x.shape();
    const std::int64_t half = (given == 0 ? shape[3] : given) / 2;
    const auto table = [&](int input) {
      const Tensor rows =
          op.has(3) ? compose("Gather", {compose.input(input), op.input(3)}) : compose.input(input);
      return compose("Unsqueeze", {compose.slice(rows, -1, 0, half), Tensor::list(Ints{1})});
    };
    const Tensor cosines = table(1);
    const Tensor sines = table(2);
    const Tensor pairs =
        compose.slice(x, 3, 0, 2 * half)
            .reshaped({shape[0], shape[1], shape[2], pairAxis == 4 ? half : 2, pairAxis == 4 ? 2 : half});
    const Tensor real = compose.at(pairs, pairAxis, 0);
    const Tensor imaginary = compose.at(pairs, pairAxis, 1);
    const Tensor turned =
        compose.stack({compose("Sub", {compose("Mul", {real, cosines}), compose("Mul", {imaginary, sines})}),
                       compose("Add", {compose("Mul", {real, sines}), compose("Mul", {imaginary, cosines})})},
                      pairAxis);
    finishByHead(op, compose.concat({turned.reshaped({shape[0], shape[1], shape[2], 2 * half}),
                                     compose.slice(x, 3, 2 * half, shape[3])},
                                    3));
  };
}

}  // namespace

void addAttention(OperatorRegistry& ops) {
  const Family layers{ops, {.bases = {&classes::kLayer}}};
  layers.add("Attention", {23, 24},
             {.inputs = "Q K V mask? past_K? past_V? lengths?",
              .attributes = "is_causal qk_matmul_output_mode = 0, softcap = 0.0, scale: float?, "
                            "kv_num_heads q_num_heads softmax_precision: int?",
              .shapeRule = inferAttention,
              .flops =
                  [](const Workload& work) {
                    return work.call.has(4) ? std::nan("")
                                            : 2 * (work.count() + work.resultCount()) * work.size(1, -2);
                  },
              .kernel = attention,
              .gradient = {gradients::attention, 4},
              .upgrade = upgrades::attention});
  layers.add("RotaryEmbedding", {23},
             {.inputs = "x cosines sines positions?",
              .attributes = "interleaved rotary_embedding_dim = 0, num_heads: int?",
              .shapeRule = sameShapeAsInput,
              .kernel = rotaryEmbedding,
              .gradient = {gradients::rotary}});
}

}  // namespace gw

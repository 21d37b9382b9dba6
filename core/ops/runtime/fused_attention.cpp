#include "core/ops/families.h"
#include "core/ops/inference.h"
#include "core/ops/runtime/runtime_family.h"
#include "core/ops/size_demands.h"
#include "core/ops/support/compose.h"
#include "core/ops/support/numeric.h"

namespace gw {
namespace {

std::int64_t headCountOf(const Attributes& node, const char* name = "num_heads") {
  if (node.integer(name) < 1) fail("{} is {}", name, node.integer(name));
  return node.integer(name);
}

/// From batch × sequence × (heads · width) to batch × heads × sequence × width, unless it has that form.
Tensor splitHeads(const Tensor& x, std::int64_t heads) {
  if (x.rank() == 4) return x;
  if (x.rank() != 3) failUnsupported("packed inputs of {} dimensions are not supported", x.rank());
  return transposed(x.reshaped({x.shape()[0], x.shape()[1], heads, x.shape()[2] / heads}), {0, 2, 1, 3});
}

/// What Attention and MultiHeadAttention share, once the heads are apart and the past is joined on.
struct Attending {
  explicit Attending(const Attributes& node)
      : heads(headCountOf(node)),
        scale(node.valueOr("scale", 0.0F)),
        hidden(node.valueOr("mask_filter_value", -10000.0F)),
        isCausal(node.flag("unidirectional")) {
    if (node.flag("do_rotary") || node.flag("past_present_share_buffer"))
      failUnsupported("rotation and a shared past buffer are not supported");
  }

  /// A mask is a 0 or 1 for each key, or else each sequence's length, which its start may follow.
  Tensor biasOfMask(const Compose& compose, const Tensor& mask, std::int64_t batch, std::int64_t keys) const {
    if (mask.rank() > 3 || (mask.rank() == 1 && mask.count() > 2 * batch))
      failUnsupported("a mask of the shape {} is not supported", formatShape(mask.shape()));
    Tensor isSeen = compose("Greater", {mask, scalarLike(mask, 0)});
    if (mask.rank() == 1) {
      const auto bound = [&](std::int64_t first) {
        return convert(compose.slice(mask, 0, first, first + batch), ElementType::Int64).reshaped({batch, 1});
      };
      isSeen = compose("Less", {compose.countingTo(0, keys), bound(0)});
      if (mask.count() > batch)
        isSeen =
            compose("And", {isSeen, compose("GreaterOrEqual", {compose.countingTo(0, keys), bound(batch)})});
    }
    return compose("Where", {isSeen, Tensor::scalar(0.0F), Tensor::scalar(hidden)})
        .reshaped({isSeen.shape().at(0), 1, mask.rank() == 3 ? mask.shape()[1] : 1, isSeen.shape().back()});
  }

  void finish(const Compose& compose, const Tensor& q, const Tensor& k, const Tensor& v, const Tensor& mask,
              const Tensor& bias) const {
    const std::int64_t queries = q.shape()[2];
    const std::int64_t keys = k.shape()[2];
    Tensor added = compose.plus(zeros(ElementType::Float32, {queries, keys}), bias);
    if (isPresent(mask)) added = compose("Add", {added, biasOfMask(compose, mask, q.shape()[0], keys)});
    if (isCausal) {
      const Tensor isPast =
          compose("LessOrEqual",
                  {compose.countingTo(0, keys), alongAxis(compose.countingTo(keys - queries, keys), 0, 2)});
      added = compose("Where", {isPast, added, Tensor::scalar(-HUGE_VALF)});
    }
    const Tensor y =
        compose("Attention", {q, k, v, added},
                scale == 0 ? std::vector<Attribute>() : std::vector<Attribute>{{"scale", scale}});
    compose.finish(0, transposed(y, {0, 2, 1, 3}));
  }

  std::int64_t heads;
  float scale;
  float hidden;
  bool isCausal;
};

Dims projectedWidths(const Call& op) {
  const Ints given = op.list("qkv_hidden_sizes");
  if (!given.empty() && given.size() != 3) fail("qkv_hidden_sizes has {} entries, but needs 3", given.size());
  return given.empty() ? Dims(3, floorDiv(op.size(1, 1), 3)) : toDims(given);
}

void inferProjectingAttention(Inference& op, bool isQuantized) {
  const int past = isQuantized ? 8 : 4;
  const ElementType type = op.type(isQuantized ? 2 : 0);
  const Dims widths = projectedWidths(op);
  op.shapeOfRank(0, 3, 3);
  op.set(0, {type, Dims{op.size(0, 0), op.size(0, 1), widths[2]}});
  op.set(1,
         {type, Dims{2, op.size(0, 0), headCountOf(op), op.size(0, 1) + (op.has(past) ? op.size(past, 3) : 0),
                     floorDiv(widths[1], headCountOf(op))}});
}

Step projectingAttention(const Preparation& node, bool isQuantized) {
  return [=, attending = Attending(node),
          widths = Tensor::list(*toNumbers(projectedWidths(node)))](Execution& op) {
    const Compose compose(op);
    const Tensor x = isQuantized ? dequantizedInput(op, 0, 3, 6) : compose.input(0);
    const Tensor weight = isQuantized ? dequantizedInput(op, 1, 4, 7) : compose.input(1);
    std::vector<Tensor> qkv = compose.withOutputs(
        3, "Split", {compose.plus(compose("MatMul", {x, weight}), compose.input(2)), widths},
        {{"axis", std::int64_t{2}}});
    for (Tensor& part : qkv) part = splitHeads(part, attending.heads);
    if (const Tensor past = compose.input(isQuantized ? 8 : 4); isPresent(past)) {
      for (const int part : {1, 2}) qkv[part] = compose.concat({compose.at(past, 0, part - 1), qkv[part]}, 2);
    }
    if (op.wants(1)) compose.finish(1, compose.stack({qkv[1], qkv[2]}, 0));
    attending.finish(compose, qkv[0], qkv[1], qkv[2], compose.input(isQuantized ? 5 : 3),
                     isQuantized ? Tensor() : compose.input(5));
  };
}

void inferMultiHeadAttention(Inference& op) {
  if (!op.has(1) || !op.has(2) || op.has(8))
    failUnsupported("packed inputs and a shared past buffer are not supported");
  if (!op.shapeOfRank(0, 3, 3) || !op.shapeOfRank(1, 3, 4) || !op.shapeOfRank(2, 3, 4)) return;
  const Dim heads = headCountOf(op);
  const auto widthOf = [&](int input) {
    return op.shape(input)->size() == 4 ? op.size(input, 3) : floorDiv(op.size(input, 2), heads);
  };
  op.setShape(0, {op.size(0, 0), op.size(0, 1), heads * widthOf(2)});
  for (const int part : {1, 2})
    op.setShape(part,
                {op.size(0, 0), heads, op.size(part, -2) + (op.has(6) ? op.size(6, 2) : 0), widthOf(part)});
}

Step multiHeadAttention(const Preparation& node) {
  return [attending = Attending(node)](Execution& op) {
    const Compose compose(op);
    const std::int64_t width = op.input(0).shape()[2];
    std::array<Tensor, 3> qkv;
    for (const int part : {0, 1, 2}) {
      Tensor x = compose.input(part);
      // Keys and values that come with their heads apart have had their bias.
      if (op.has(3) && x.rank() == 3)
        x = compose("Add",
                    {x, compose.slice(compose.input(3), 0, part * width, part * width + x.shape()[2])});
      x = splitHeads(x, attending.heads);
      qkv.at(part) = part > 0 && op.has(5 + part) ? compose.concat({compose.input(5 + part), x}, 2) : x;
      if (part > 0) compose.finish(part, qkv.at(part));
    }
    attending.finish(compose, qkv[0], qkv[1], qkv[2], compose.input(4), compose.input(5));
  };
}

/// The standard operator on heads that are apart, with tables as wide as half of what turns.
Tensor rotated(const Compose& compose, const Tensor& x, const Tensor& cosines, const Tensor& sines,
               const Tensor& positions, bool isInterleaved, std::int64_t turning = 0) {
  if (cosines.rank() != 2) fail("its table of cosines has the shape {}", formatShape(cosines.shape()));
  return compose("RotaryEmbedding", {x, cosines, sines, positions},
                 {{"interleaved", std::int64_t{isInterleaved ? 1 : 0}},
                  {"rotary_embedding_dim", turning > 0 ? turning : 2 * cosines.shape()[1]}});
}

Step runtimeRotaryEmbedding(const Preparation& node) {
  if (node.flag("is_packed_batching") || node.valueOr("scale", 1.0F) != 1)
    failUnsupported("packed batches and a scale are not supported");
  node.shapeOfRank(0, 3, 4);
  node.shapeOfRank(2, 2, 2);
  const auto turning = node.valueOr<std::int64_t>("rotary_embedding_dim", 0);
  const std::int64_t heads =
      turning > 0 && node.rank() == 3
          ? headCountOf(node)
          : std::max<std::int64_t>(node.sizes(0).back() / std::max<std::int64_t>(2 * node.sizes(2)[1], 1), 1);
  return [=, isInterleaved = node.flag("interleaved")](Execution& op) {
    const Compose compose(op);
    const Tensor x = splitHeads(compose.input(0), heads);
    // A single position is that of the first token.
    const Tensor positions =
        op.input(1).count() == 1
            ? compose("Add", {op.input(1).reshaped({1, 1}), compose.countingTo(0, x.shape()[2])})
            : op.input(1);
    const Tensor y =
        rotated(compose, x, compose.input(2), compose.input(3), positions, isInterleaved, turning);
    compose.finish(0, op.input(0).rank() == 4 ? y : transposed(y, {0, 2, 1, 3}));
  };
}

void inferGroupQueryAttention(Inference& op) {
  op.shapeOfRank(0, 3, 3);
  const Dim heads = headCountOf(op);
  const Dim shared = headCountOf(op, "kv_num_heads");
  const Dim width = floorDiv(op.size(0, 2), op.has(1) ? heads : heads + shared * 2);
  const Dim past = op.has(3) ? op.size(3, 2) : 0;
  SizeDemands::note(SizeDemands::Kind::Usual, op.soleElement(6), past + op.size(0, 1));
  op.setShape(0, {op.size(0, 0), op.size(0, 1), heads * width});
  for (const int part : {1, 2})
    op.setShape(part, {op.size(0, 0), shared, maxOf(op.soleElement(6), past), width});
}

/// Each sequence of the batch has a past of its own length, at the start of a buffer that may be longer.
class GroupQueryAttention {
 public:
  explicit GroupQueryAttention(const Preparation& node)
      : heads_(headCountOf(node)),
        sharedHeads_(headCountOf(node, "kv_num_heads")),
        window_(node.integer("local_window_size")),
        scale_(node.valueOr("scale", 0.0F)),
        cap_(node.valueOr("softcap", 0.0F)),
        rotates_(node.flag("do_rotary")),
        isInterleaved_(node.flag("rotary_interleaved")),
        isSmooth_(node.integer("smooth_softmax") == 1) {
    if (heads_ % sharedHeads_ != 0) fail("{} query heads cannot share {} key heads", heads_, sharedHeads_);
  }

  void operator()(Execution& op) const {
    const Compose compose(op);
    std::vector qkv{compose.input(0), compose.input(1), compose.input(2)};
    if (!op.has(1)) {
      qkv = compose.withOutputs(3, "Split",
                                {splitHeads(qkv[0], heads_ + 2 * sharedHeads_),
                                 Tensor::list(Ints{heads_, sharedHeads_, sharedHeads_})},
                                {{"axis", std::int64_t{1}}});
    }
    for (const int part : {0, 1, 2}) qkv[part] = splitHeads(qkv[part], part == 0 ? heads_ : sharedHeads_);
    const Ints lastPositions = toVector<std::int64_t>(op.input(5).reshaped({qkv[0].shape()[0]}));
    std::array<std::vector<Tensor>, 3> results;
    for (std::int64_t row = 0; row < std::ssize(lastPositions); ++row) {
      std::vector<Tensor> own = qkv;
      for (Tensor& part : own) part = compose.slice(part, 0, row, row + 1);
      attendInRow(op, own, row, lastPositions[row] + 1);
      for (const int part : {0, 1, 2}) results.at(part).push_back(own[part]);
    }
    compose.finish(0, transposed(compose.concat(results[0], 0), {0, 2, 1, 3}));
    for (const int part : {1, 2}) compose.finish(part, compose.concat(results.at(part), 0));
  }

 private:
  /// Turns the row's query, key and value into its result and its two buffers.
  void attendInRow(Execution& op, std::vector<Tensor>& qkv, std::int64_t row, std::int64_t total) const {
    const Compose compose(op);
    const std::int64_t queries = qkv[0].shape()[2];
    const auto longest = static_cast<std::int64_t>(toScalar(op.input(6)));
    const bool isPrompt = queries == longest;
    const std::int64_t past = isPrompt ? 0 : total - queries;
    const std::int64_t room = op.has(3) ? op.input(3).shape()[2] : 0;
    if (past < 0 || past > room || total > longest || total < 1)
      fail("a sequence of {} does not fit {} new tokens after a past of {}", total, queries, room);
    const auto rowOf = [&](int input) {
      return compose.slice(compose.input(input), 0, op.input(input).shape().at(0) > 1 ? row : 0, row + 1);
    };
    const Tensor places = compose.countingTo(past, past + queries);
    const Tensor positions = op.has(9) && !isPrompt ? rowOf(9) : places.reshaped({1, queries});
    for (const int part : {0, 1}) {
      if (rotates_)
        qkv[part] =
            rotated(compose, qkv[part], compose.input(7), compose.input(8), positions, isInterleaved_);
    }
    for (const int part : {1, 2}) {
      if (past > 0) qkv[part] = compose.concat({compose.slice(rowOf(2 + part), 2, 0, past), qkv[part]}, 2);
    }

    const Tensor groups =
        compose("Div", {compose.countingTo(0, heads_), Tensor::scalar(heads_ / sharedHeads_)});
    const auto forEachHead = [&](const Tensor& x) {
      return compose("Gather", {compose.slice(x, 2, 0, total), groups}, {{"axis", std::int64_t{1}}});
    };
    Tensor scores = compose("MatMul", {qkv[0], transposed(forEachHead(qkv[1]), {0, 1, 3, 2})});
    scores =
        compose("Mul", {scores, scalarLike(scores, scale_ != 0 ? scale_ : 1 / std::sqrt(qkv[0].shape()[3]))});
    if (cap_ > 0)
      scores = compose("Mul", {compose("Tanh", {compose("Div", {scores, scalarLike(scores, cap_)})}),
                               scalarLike(scores, cap_)});
    if (op.has(10)) scores = compose("Add", {scores, compose.slice(rowOf(10), 3, 0, total)});
    const Tensor distance = compose("Sub", {alongAxis(places, 0, 2), compose.countingTo(0, total)});
    Tensor isSeen = compose("GreaterOrEqual", {distance, scalarLike(distance, 0)});
    if (window_ > 0) isSeen = compose("And", {isSeen, compose("Less", {distance, Tensor::scalar(window_)})});
    scores = compose("Where", {isSeen, scores, scalarLike(scores, -HUGE_VAL)});
    // A sink takes its share of the softmax, and has no value.
    if (op.has(11) || isSmooth_) {
      const Tensor none = zeros(scores.type(), {1, heads_, queries, 1});
      scores = compose.concat(
          {scores, op.has(11) ? compose("Add", {none, alongAxis(compose.input(11), 1, 4)}) : none}, 3);
    }
    qkv[0] =
        compose("MatMul", {compose.slice(compose("Softmax", {scores}), 3, 0, total), forEachHead(qkv[2])});
    for (const int part : {1, 2})
      qkv[part] = compose("Pad", {qkv[part],
                                  Tensor::list(Ints{0, std::max(longest, room) - past - queries}),
                                  {},
                                  Tensor::list(Ints{2})});
  }

  std::int64_t heads_;
  std::int64_t sharedHeads_;
  std::int64_t window_;
  float scale_;
  float cap_;
  bool rotates_;
  bool isInterleaved_;
  bool isSmooth_;
};

double projectingFlops(const Workload& work) {
  return 2 * work.count() * work.size(1, 1) + 4 * work.resultCount() * work.size(0, 1);
}

}  // namespace

void addFusedAttention(OperatorRegistry& ops) {
  const Family masked = runtimeFamily(ops, classes::kLayer,
                                      "num_heads: int, unidirectional = 0, scale mask_filter_value: float?");
  masked.add(
      "Attention", {1},
      {.inputs = "x weight bias? mask? past? attention_bias? past_length?",
       .attributes =
           "qkv_hidden_sizes: ints?, do_rotary past_present_share_buffer rotary_embedding_dim: int?",
       .shapeRule = [](Inference& op) { inferProjectingAttention(op, false); },
       .flops = [](const Workload& work) { return work.call.has(4) ? std::nan("") : projectingFlops(work); },
       .kernel = [](const Preparation& node) { return projectingAttention(node, false); }});
  masked.add(
      "QAttention", {1},
      {.inputs = "x weight bias x_scale weight_scale mask? x_zero? weight_zero? past?",
       .attributes = "do_rotary past_present_share_buffer: int?",
       .shapeRule = [](Inference& op) { inferProjectingAttention(op, true); },
       .flops = [](const Workload& work) { return work.call.has(8) ? std::nan("") : projectingFlops(work); },
       .kernel = [](const Preparation& node) { return projectingAttention(node, true); }});
  masked.add("MultiHeadAttention", {1},
             {.inputs = "Q K? V? bias? mask? attention_bias? past_K? past_V? past_length? indirection?",
              .shapeRule = inferMultiHeadAttention,
              .flops =
                  [](const Workload& work) {
                    return 2 * (work.count() + work.resultCount()) *
                           (work.size(1, -2) + (work.call.has(6) ? work.size(6, 2) : 0));
                  },
              .kernel = multiHeadAttention});

  const Family layers = runtimeFamily(ops, classes::kLayer);
  layers.add("GroupQueryAttention", {1},
             {.inputs = "Q K? V? past_K? past_V? last_positions total_length cosines? sines? positions? "
                        "attention_bias? sink?",
              .attributes = "num_heads kv_num_heads: int, local_window_size smooth_softmax = -1, qk_output = "
                            "0, do_rotary rotary_interleaved: int?, scale softcap: float?",
              .shapeRule = inferGroupQueryAttention,
              .flops =
                  [](const Workload& work) {
                    return 4 * work.resultCount() *
                           (work.size(0, 1) + (work.call.has(3) ? work.size(3, 2) : 0));
                  },
              .kernel = [](const Preparation& node) -> Step { return GroupQueryAttention(node); }});
  layers.add(
      "RotaryEmbedding", {1},
      {.inputs = "x positions cosines sines",
       .attributes = "interleaved num_heads rotary_embedding_dim is_packed_batching: int?, scale: float?",
       .shapeRule = sameShapeAsInput,
       .flops = flops::perResult<3>,
       .kernel = runtimeRotaryEmbedding});
}

}  // namespace gw

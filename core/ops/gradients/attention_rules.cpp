#include <cmath>

#include "core/ops/gradients/rules.h"

namespace gw {
namespace {

/// Sees each operand as batch × key heads × the query heads that share one × sequence × width.
class HeadGroups {
 public:
  explicit HeadGroups(const Backward& b)
      : tape_(b.tape),
        areFolded_(b.shapeOf(0).size() == 3),
        queryHeads_(areFolded_ ? b.call.integer("q_num_heads") : b.shapeOf(0)[1]),
        keyHeads_(areFolded_ ? b.call.integer("kv_num_heads") : b.shapeOf(1)[1]) {}

  ValueId ofQueries(ValueId x) const { return grouped(byHead(x, queryHeads_)); }
  ValueId ofKeys(ValueId x) const { return grouped(byHead(x, keyHeads_)); }

  /// From batch × heads × sequence × width.
  ValueId grouped(ValueId x) const {
    const Shape shape = tape_.shapeOf(x);
    return tape_.reshape(x, {shape[0], keyHeads_, shape[1] / keyHeads_, shape[2], shape[3]});
  }

  /// Back to an operand's own shape, summed over the heads that shared it.
  ValueId like(ValueId gradient, ValueId operand, const Shape& own) const {
    const Shape shape = tape_.shapeOf(operand);
    const ValueId summed =
        tape_.reshape(tape_.sumTo(gradient, shape), {shape[0], shape[1] * shape[2], shape[3], shape[4]});
    return tape_.reshape(areFolded_ ? tape_.transpose(summed, {0, 2, 1, 3}) : summed, own);
  }

 private:
  ValueId byHead(ValueId x, std::int64_t heads) const {
    const Shape shape = tape_.shapeOf(x);
    return areFolded_ ? tape_.transpose(tape_.reshape(x, {shape[0], shape[1], heads, shape[2] / heads}),
                                        {0, 2, 1, 3})
                      : x;
  }

  Tape& tape_;
  bool areFolded_;
  std::int64_t queryHeads_;
  std::int64_t keyHeads_;
};

}  // namespace

/// The same node gives the weights after masking and softmax, so no kind of mask needs a rule.
ValueId gradients::attention(const Backward& b) {
  if (b.call.has(4) || b.call.has(5) || b.call.real("softcap") > 0)
    failUnsupported("a cache or a soft cap is not supported");
  Tape& tape = b.tape;
  std::vector<Attribute> attributes = b.node().attributes;
  std::erase_if(attributes,
                [](const Attribute& attribute) { return attribute.name == "qk_matmul_output_mode"; });
  attributes.push_back({"qk_matmul_output_mode", std::int64_t{3}});
  const ValueId weightsByHead =
      tape.addWithOutputs(4, tape.draft("Attention", b.node().inputs, std::move(attributes))).back();
  const HeadGroups heads(b);
  const ValueId weights = heads.grouped(weightsByHead);
  const ValueId dy = heads.ofQueries(b.dy());
  const ValueId values = heads.ofKeys(b.x(2));
  const auto turned = [&](ValueId x) { return tape.transpose(x, {0, 1, 2, 4, 3}); };
  if (b.input == 2) return heads.like(b("MatMul", {turned(weights), dy}), values, b.wantedShape());
  const ValueId ofScores = b("SoftmaxGrad", {b("MatMul", {dy, turned(values)}), weights});
  if (b.input == 3) return tape.reshape(ofScores, tape.shapeOf(weightsByHead));
  const ValueId queries = heads.ofQueries(b.x(0));
  const ValueId keys = heads.ofKeys(b.x(1));
  const ValueId scaled = tape.times(
      ofScores, b.call.valueOr("scale", static_cast<float>(1 / std::sqrt(tape.shapeOf(queries).back()))));
  return b.input == 0 ? heads.like(b("MatMul", {scaled, keys}), queries, b.wantedShape())
                      : heads.like(b("MatMul", {turned(scaled), queries}), keys, b.wantedShape());
}

/// Rotates back.
ValueId gradients::rotary(const Backward& b) {
  std::vector<ValueId> inputs = b.node().inputs;
  inputs[0] = b.dy();
  inputs[2] = b("Neg", {inputs[2]});
  return b("RotaryEmbedding", std::move(inputs), b.node().attributes);
}

}  // namespace gw

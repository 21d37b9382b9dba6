#include "core/ops/families.h"
#include "core/ops/inference.h"
#include "core/ops/runtime/runtime_family.h"
#include "core/ops/support/compose.h"
#include "core/ops/support/numeric.h"

namespace gw {
namespace {

/// Bytes that each hold several numbers, lowest bits first, as float32 along a longer last axis.
Tensor unpacked(const Tensor& bytes, std::int64_t bits) {
  if (bytes.type() != ElementType::UInt8 || bits == 8 || bytes.rank() == 0)
    return convert(bytes, ElementType::Float32);
  if (bits != 2 && bits != 4) failUnsupported("weights of {} bits are not supported", bits);
  Shape shape = bytes.shape();
  shape.back() *= 8 / bits;
  return convert(Tensor(bits == 4 ? ElementType::UInt4 : ElementType::UInt2, shape, nullptr, bytes.bytes()),
                 ElementType::Float32);
}

std::int64_t positiveAttribute(const Attributes& node, const char* name) {
  if (node.integer(name) < 1) fail("{} is {}", name, node.integer(name));
  return node.integer(name);
}

Step productOfFewBits(const Preparation& node) {
  return [depth = positiveAttribute(node, "K"), columns = positiveAttribute(node, "N"),
          bits = positiveAttribute(node, "bits"),
          block = positiveAttribute(node, "block_size")](Execution& op) {
    const Compose compose(op);
    const auto byColumn = [&](const Tensor& x) { return x.reshaped({columns, x.count() / columns}); };
    const Tensor blocks = op.has(4) ? compose.slice(op.input(4), 0, 0, depth)
                                    : compose("Div", {compose.countingTo(0, depth), Tensor::scalar(block)});
    const auto spread = [&](const Tensor& x) {
      return compose("Gather", {x, blocks}, {{"axis", std::int64_t{1}}});
    };
    const Tensor values = compose.slice(unpacked(byColumn(op.input(1)), bits), 1, 0, depth);
    const Tensor zero =
        op.has(3) ? spread(unpacked(byColumn(op.input(3)), bits)) : scalarLike(values, std::exp2(bits - 1));
    const Tensor weight =
        compose("Mul", {compose("Sub", {values, zero}), spread(byColumn(compose.input(2)))});
    compose.finish(
        0, compose.plus(compose("MatMul", {compose.input(0), transposed(weight, {1, 0})}), compose.input(5)));
  };
}

void inferBlockGather(Inference& op) {
  Facts table{op.type(2), op.facts(0).shape};
  if (op.shapeOfRank(0, 1) && op.type(0) == ElementType::UInt8)
    table.shape->back() = table.shape->back() * (8 / positiveAttribute(op, "bits"));
  op.set(0, inferAs("Gather", {table, op.facts(1)}, {{"axis", op.integer("gather_axis")}}));
}

Step blockGather(const Preparation& node) {
  return [bits = positiveAttribute(node, "bits"), block = positiveAttribute(node, "block_size"),
          along = node.integer("gather_axis"),
          axis = normalizeAxis(node.integer("quantize_axis"), node.rank())](Execution& op) {
    const Compose compose(op);
    const Tensor values = unpacked(op.input(0), bits);
    const Tensor blocks =
        compose("Div", {compose.countingTo(0, values.shape()[axis]), Tensor::scalar(block)});
    const auto spread = [&](const Tensor& x) { return compose("Gather", {x, blocks}, {{"axis", axis}}); };
    const Tensor zero = op.has(3)
                            ? spread(unpacked(op.input(3), bits))
                            : scalarLike(values, op.type(0) == ElementType::UInt8 ? std::exp2(bits - 1) : 0);
    const Tensor table = compose("Mul", {compose("Sub", {values, zero}), spread(compose.input(2))});
    compose.finish(0, compose("Gather", {table, op.input(1)}, {{"axis", along}}));
  };
}

}  // namespace

void addBlockQuantized(OperatorRegistry& ops) {
  const Family family = runtimeFamily(ops, classes::kQuantization, "bits = 4");
  family.add("MatMulNBits", {1},
             {.inputs = "a b scales zeros? blocks? bias?",
              .attributes = "K N block_size: int, accuracy_level = 0",
              .shapeRule =
                  [](Inference& op) {
                    op.set(0, inferAs("MatMul",
                                      {op.facts(0), {op.type(0), Dims{op.integer("K"), op.integer("N")}}}));
                  },
              .flops = flops::matrixProduct,
              .kernel = productOfFewBits});
  family.add("GatherBlockQuantized", {1},
             {.inputs = "table indices scales zeros?",
              .attributes = "block_size = 128, gather_axis = 0, quantize_axis = 1",
              .shapeRule = inferBlockGather,
              .kernel = blockGather});
}

}  // namespace gw

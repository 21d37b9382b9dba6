// Products of two batches of matrices, as in attention, which read and write through the Transposes around
// them.
#include "core/base/parallel.h"
#include "core/fused/layer_parts.h"
#include "core/fused/rules.h"
#include "core/ops/parameters.h"
#include "core/tensor/strided.h"

namespace gw::fused {
namespace {

/// A batch of matrices somewhere in a value. Each has its rows or its columns in one piece.
struct Matrices {
  bool isUsable() const { return strides.back() == 1 || strides[strides.size() - 2] == 1; }
  bool isTransposed() const { return strides.back() != 1; }
  std::int64_t lineStride() const { return strides[strides.size() - (isTransposed() ? 1 : 2)]; }

  std::int64_t startOf(std::int64_t index, const Shape& batch) const {
    std::int64_t start = 0;
    for (std::size_t axis = batch.size(); axis-- > 0; index /= batch[axis])
      start += index % batch[axis] * strides[axis];
    return start;
  }

  ValueId value;
  Ints strides;
};

Matrices operandOf(const Lowering& lowering, ValueId id) {
  const Shape shape = lowering.shapeOf(id);
  if (const Node* transpose = lowering.pending(id, "Transpose")) {
    const ValueId source = transpose->input(0);
    Matrices through{
        source, permuted(stridesOf(lowering.shapeOf(source)), *permutationOf(*transpose, std::ssize(shape)))};
    if (through.isUsable()) return through;
  }
  return {id, stridesOf(shape)};
}

/// With the shape of the value that holds them.
std::pair<Matrices, Shape> resultOf(Lowering& lowering, ValueId id) {
  const Shape shape = lowering.resultShape();
  const NodeId reader = lowering.soleReader(id, "Transpose");
  if (const std::optional<Ints> order =
          reader ? permutationOf(lowering.model.node(reader), std::ssize(shape)) : std::nullopt) {
    const Ints strides = stridesOf(permuted(shape, *order));
    Matrices through{lowering.model.node(reader).output(0), strides};
    for (std::size_t axis = 0; axis < strides.size(); ++axis) through.strides[(*order)[axis]] = strides[axis];
    if (through.isUsable()) {
      lowering.absorb(reader);
      return {through, permuted(shape, *order)};
    }
  }
  return {{id, stridesOf(shape)}, shape};
}

}  // namespace

bool batchedProduct(Lowering& lowering, const Call& call) {
  const Node& node = call.node();
  const Shape shape = lowering.resultShape();
  const std::size_t rank = shape.size();
  if (rank < 3 || !node.output(0)) return false;
  const Shape batch(shape.begin(), shape.end() - 2);
  const auto hasWholeBatch = [&](ValueId id) {
    return lowering.isFloats(id, rank, rank) &&
           std::equal(batch.begin(), batch.end(), lowering.shapeOf(id).begin());
  };
  if (elementCount(batch) < 2 || !std::ranges::all_of(node.inputs, hasWholeBatch)) return false;
  const std::int64_t depth = lowering.shapeOf(node.input(0)).back();
  const std::array operands{operandOf(lowering, node.input(0)), operandOf(lowering, node.input(1))};
  const std::array reads{lowering.slotOf(operands[0].value), lowering.slotOf(operands[1].value)};
  const std::pair<Matrices, Shape> result = resultOf(lowering, node.output(0));
  const Slot y = lowering.addResult(result.first.value, result.second, ChannelOrder::Plain);
  const auto run = [=, c = result.first,
                    threads = lowering.threadsFor(elementCount(shape) * depth)](const Frame& frame) {
    parallelFor(elementCount(batch), threads, [&](std::int64_t first, std::int64_t end) {
      // A transposed result is the product of the transposed operands, in the other order.
      const std::size_t left = c.isTransposed() ? 1 : 0;
      for (std::int64_t index = first; index < end; ++index) {
        const auto operandAt = [&](std::size_t side) {
          const Matrices& own = operands.at(side);
          return kernels::Operand<float>{frame.data(reads.at(side)) + own.startOf(index, batch),
                                         own.lineStride(), own.isTransposed() != c.isTransposed()};
        };
        const kernels::Product<float> product{shape[rank - 2 + left],
                                              shape[rank - 1 - left],
                                              depth,
                                              operandAt(left),
                                              operandAt(1 - left),
                                              frame.data(y) + c.startOf(index, batch),
                                              c.lineStride(),
                                              true};
        kernels::gwAddProduct(&product);
      }
    });
  };
  lowering.append({{reads[0], reads[1]}, {y}, run});
  return true;
}

}  // namespace gw::fused

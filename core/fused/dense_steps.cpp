#include "core/base/parallel.h"
#include "core/fused/layer_parts.h"
#include "core/fused/rules.h"

namespace gw::fused {
namespace {

/// A matrix as it is stored, before any Transpose that can be spared.
std::pair<ValueId, bool> storedMatrix(const Lowering& lowering, ValueId id, bool isTransposed) {
  const Node* transpose = lowering.pending(id, "Transpose");
  if (!transpose || lowering.attributesOf(*transpose).list("perm") == Ints{0, 1}) return {id, isTransposed};
  return {transpose->input(0), !isTransposed};
}

/// The gradient of a dense layer's weight, which sums over many rows.
void addDeepProduct(Lowering& lowering, ValueId result, Slot a, Slot b, std::int64_t depth) {
  TransposedProduct product{lowering.resultShape()[0], lowering.resultShape()[1]};
  // Its transpose is the product the other way round.
  if (const NodeId turn = lowering.soleReader(result, "Transpose");
      turn && lowering.attributesOf(lowering.model.node(turn)).list("perm") != Ints{0, 1}) {
    lowering.absorb(turn);
    result = lowering.model.node(turn).output(0);
    std::swap(a, b);
    std::swap(product.aWidth, product.bWidth);
  }
  const Slot y = lowering.addResult(result, {product.aWidth, product.bWidth}, ChannelOrder::Plain);
  const int threads = lowering.threadsFor(TransposedProduct::kMostRows * product.aWidth * product.bWidth);
  const auto run = [=](const Frame& frame) {
    for (std::int64_t first = 0; first < depth; first += TransposedProduct::kMostRows)
      product.add(frame.data(a) + first * product.aWidth, frame.data(b) + first * product.bWidth,
                  std::min(TransposedProduct::kMostRows, depth - first), first == 0, frame.data(y),
                  reinterpret_cast<float*>(frame.scratch), threads);
  };
  lowering.append({{a, b}, {y}, run, 4 * product.scratchCount()});
}

struct LstmDirection {
  std::int64_t steps;
  std::int64_t batch;
  std::int64_t size;
  std::int64_t directions;
  std::int64_t index;
  bool isReversed;

  /// `gates` holds the inputs' part for every step, in ONNX's order: input, output, forget and cell.
  void run(const Frame& frame, float* gates, const float* packed, std::span<const kernels::DepthRun> runs,
           float* hidden, float* memory, float* sequence, int threads) const {
    using kernels::Unary;
    for (std::int64_t step = 0; step < steps; ++step) {
      frame.progress.throwIfCancelled();
      const std::int64_t time = isReversed ? steps - 1 - step : step;
      float* rows = gates + time * batch * 4 * size;
      addRecurrence(
          {hidden, nullptr, size, batch, runs, packed, 0, 4 * size, rows, 4 * size, {.residual = rows}},
          step % 2 == 1, threads);
      for (std::int64_t row = 0; row < batch; ++row, rows += 4 * size) {
        float* cell = memory + row * size;
        float* state = hidden + row * size;
        kernels::gwMapUnary(Unary::Sigmoid, rows, rows, 3 * size);
        kernels::gwMapUnary(Unary::Tanh, rows + 3 * size, rows + 3 * size, size);
        const kernels::Finish none;
        kernels::gwCombineByChannel({cell, rows + 2 * size}, {rows + 3 * size, rows}, &none, 1, size, cell);
        kernels::gwMapUnary(Unary::Tanh, cell, state, size);
        kernels::gwMapBinary(kernels::Binary::Multiply, state, 1, rows + size, 1, state, size);
      }
      if (sequence) std::copy_n(hidden, batch * size, sequence + (time * directions + index) * batch * size);
    }
  }

  /// Every other step goes backwards through the weights, and so starts with those that the cache still
  /// holds.
  static void addRecurrence(kernels::LayerProduct product, bool goesBackwards, int threads) {
    constexpr std::int64_t kColumns = 128;
    const std::int64_t width = product.endColumn;
    const auto addParts = [&product, width, goesBackwards](std::int64_t first, std::int64_t end) {
      kernels::LayerProduct part = product;
      for (std::int64_t at = first; at < end; ++at) {
        part.firstColumn = (goesBackwards ? first + end - 1 - at : at) * kColumns;
        part.endColumn = std::min(part.firstColumn + kColumns, width);
        kernels::gwMultiplyLayer(&part);
      }
    };
    parallelFor((width + kColumns - 1) / kColumns, threads, std::cref(addParts));
  }
};

}  // namespace

bool denseLayer(Lowering& lowering, const Call& call) {
  const Node& node = call.node();
  if (!lowering.isFloats(node.input(0), 1, 8) || !lowering.isFloats(node.input(1), 2, 2)) return false;
  const Shape shape = lowering.resultShape();
  const std::int64_t columns = shape.back();
  const std::int64_t rows = elementCount(shape) / columns;
  const std::int64_t depth = elementCount(lowering.shapeOf(node.input(1))) / columns;
  const bool hasPlainBias =
      lowering.isFloats(node.input(2), 1, 2) && lowering.shapeOf(node.input(2)).back() == columns &&
      elementCount(lowering.shapeOf(node.input(2))) == columns && call.real("beta") == 1;
  if (call.valueOr("alpha", 1.0F) != 1 || (call.has(2) && !hasPlainBias)) return false;
  const auto [matrix, isTransposed] = storedMatrix(lowering, node.input(1), call.flag("transB"));
  const Slot weights = lowering.slotOf(matrix);
  // Packing in every run pays only over many rows.
  if (columns < 4 || (!lowering.program.isConstant(weights) && rows < 48)) return false;

  const Slot given = lowering.slotOf(node.input(0));
  if (call.flag("transA") && !isTransposed && !call.has(2) && depth > TransposedProduct::kMostRows) {
    addDeepProduct(lowering, node.output(0), given, weights, depth);
    return true;
  }
  const Slot x = call.flag("transA") ? transposedMatrix(lowering, given, depth) : given;
  const Tail tail(lowering, node.output(0), ChannelOrder::Plain, lowering.slotOf(node.input(2)), false);
  const Slot packed = packedWeights(lowering, weights, 1, columns, 1, isTransposed);
  const Slot y = lowering.addResult(tail.result, shape, ChannelOrder::Plain);
  lowering.append({{x, packed, tail.bias, tail.residual},
                   {y},
                   [=, runs = plainRuns(depth),
                    threads = lowering.threadsFor(std::max<std::int64_t>(rows, 4) * columns * depth)](
                       const Frame& frame) {
                     multiply({frame.data(x), nullptr, depth, rows, runs, frame.data(packed), 0, columns,
                               frame.data(y), columns, tail.finishAt(frame)},
                              threads);
                   }});
  return true;
}

bool lstm(Lowering& lowering, const Call& call) {
  const Node& node = call.node();
  if (call.has(4) || call.has(7) || call.flag("layout") || call.flag("input_forget") ||
      node.findAttribute("clip") || node.findAttribute("activations") ||
      !lowering.isFloats(node.input(0), 3, 3) || !lowering.isFloats(node.input(2), 3, 3))
    return false;
  const Shape shape = lowering.shapeOf(node.input(0));
  const std::int64_t size = lowering.shapeOf(node.input(2)).back();
  const std::int64_t directions = call.text("direction") == "bidirectional" ? 2 : 1;
  const Shape state{directions, shape[1], size};
  const auto fits = [&](int input, const Shape& wanted) {
    return !call.has(input) ||
           (lowering.isFloats(node.input(input), 2, 3) && lowering.shapeOf(node.input(input)) == wanted);
  };
  if (!fits(1, {directions, 4 * size, shape[2]}) || !fits(2, {directions, 4 * size, size}) ||
      !fits(3, {directions, 8 * size}) || !fits(5, state) || !fits(6, state))
    return false;

  const Slot x = lowering.slotOf(node.input(0));
  const Slot ofInputs = packedWeights(lowering, lowering.slotOf(node.input(1)), directions, 4 * size, 1);
  const Slot ofState = packedWeights(lowering, lowering.slotOf(node.input(2)), directions, 4 * size, 1);
  const Slot biases = lowering.slotOf(node.input(3));
  const std::array initial{lowering.slotOf(node.input(5)), lowering.slotOf(node.input(6))};
  const Slot sequence = node.output(0)
                            ? lowering.addResult(node.output(0), lowering.resultShape(), ChannelOrder::Plain)
                            : Slot();
  const std::array last{lowering.addResult(node.output(1), state, ChannelOrder::Plain),
                        lowering.addResult(node.output(2), state, ChannelOrder::Plain)};
  const std::int64_t rows = shape[0] * shape[1];
  const auto run = [=, inputRuns = plainRuns(shape[2]), stateRuns = plainRuns(size),
                    isReversed = call.text("direction") == "reverse",
                    threads = lowering.threadsFor(16 * std::max<std::int64_t>(shape[1] / 4, 1) * size *
                                                  size)](const Frame& frame) {
    for (const std::size_t side : {0, 1}) {
      initial.at(side)
          ? std::copy_n(frame.data(initial.at(side)), elementCount(state), frame.data(last.at(side)))
          : std::fill_n(frame.data(last.at(side)), elementCount(state), 0.0F);
    }
    auto* bias = reinterpret_cast<float*>(frame.scratch);
    float* gates = bias + 4 * size;
    for (std::int64_t index = 0; index < directions; ++index) {
      if (biases)
        kernels::gwMapBinary(kernels::Binary::Add, frame.data(biases) + index * 8 * size, 1,
                             frame.data(biases) + index * 8 * size + 4 * size, 1, bias, 4 * size);
      multiply({frame.data(x),
                nullptr,
                shape[2],
                rows,
                inputRuns,
                frame.data(ofInputs) + index * packedCount(shape[2], 4 * size),
                0,
                4 * size,
                gates,
                4 * size,
                {biases ? bias : nullptr}},
               threads);
      LstmDirection{shape[0], shape[1], size, directions, index, isReversed || index == 1}.run(
          frame, gates, frame.data(ofState) + index * packedCount(size, 4 * size), stateRuns,
          frame.data(last[0]) + index * shape[1] * size, frame.data(last[1]) + index * shape[1] * size,
          frame.data(sequence), threads);
    }
  };
  lowering.append({{x, ofInputs, ofState, biases, initial[0], initial[1]},
                   {sequence, last[0], last[1]},
                   run,
                   16 * size * (rows + 1)});
  return true;
}

}  // namespace gw::fused

#include "core/base/text.h"
#include "core/kernels/kernels.h"
#include "core/ops/execution.h"
#include "core/ops/families.h"
#include "core/ops/inference.h"
#include "core/ops/training_domain.h"
#include "core/tensor/convert.h"

// The steps of an RNN, a GRU or an LSTM, forwards and back. The trace between the two is directions × steps ×
// batch × parts × hidden size. Its parts are the gates in ONNX's order, the hidden state before the step, and
//   for an LSTM, the memory before the step and its activation after it;
//   for a GRU, the candidate's recurrent term if the reset comes after that, or else the state as it was
//   reset.
namespace gw {
namespace {

std::int64_t gateCountOf(const Attributes& node) {
  const std::string cell = node.text("cell");
  return cell == "LSTM" ? 4 : (cell == "GRU" ? 3 : 1);
}

std::int64_t tracePartsOf(std::int64_t gates) {
  return gates == 1 ? 2 : 2 * gates - 1;
}

void requireSizes(const Call& op, int input, const Dims& expected) {
  const auto rank = static_cast<int>(expected.size());
  const Dims* given = op.has(input) ? op.shapeOfRank(input, rank, rank) : nullptr;
  for (int axis = 0; given && axis < rank; ++axis)
    unify((*given)[axis], expected[axis], "the sizes of the inputs");
}

void inferRecurrence(Inference& op) {
  if (!op.shapeOfRank(0, 4, 4) || !op.shapeOfRank(1, 3, 3)) return;
  const Dims& x = *op.shape(0);
  const Dim hidden = op.shape(1)->back();
  const Dims state{x[2], x[1], hidden};
  unify(x[3], hidden * gateCountOf(op), "the sizes of the gates");
  requireSizes(op, 1, {x[2], x[3], hidden});
  requireSizes(op, 2, {x[2], x[3]});
  requireSizes(op, 3, {x[1]});
  op.setShape(0, Dims{x[0], x[2], x[1], hidden});
  for (const int index : {1, 2}) {
    requireSizes(op, 3 + index, state);
    op.setShape(index, state);
  }
  op.setShape(3, Dims{x[2], x[0], x[1], tracePartsOf(gateCountOf(op)), hidden});
}

void inferRecurrenceGradient(Inference& op) {
  if (!op.shapeOfRank(0, 5, 5)) return;
  const Dims& trace = *op.shape(0);
  const Dim gates = trace[4] * gateCountOf(op);
  const Dims state{trace[0], trace[2], trace[4]};
  unify(trace[3], tracePartsOf(gateCountOf(op)), "the parts of the trace");
  requireSizes(op, 1, {trace[0], gates, trace[4]});
  requireSizes(op, 2, {trace[2]});
  requireSizes(op, 3, {trace[1], trace[0], trace[2], trace[4]});
  op.setShape(0, Dims{trace[1], trace[2], trace[0], gates});
  op.setShape(1, Dims{trace[0], gates, trace[4]});
  op.setShape(2, Dims{trace[0], gates * 2});
  for (const int index : {3, 4}) {
    requireSizes(op, 1 + index, state);
    op.setShape(index, state);
  }
}

struct RecurrenceSettings {
  RecurrenceSettings(const Preparation& node, const Shape& trace)
      : directions(trace[0]),
        steps(trace[1]),
        batch(trace[2]),
        hidden(trace[4]),
        gates(gateCountOf(node)),
        isReversed(node.text("direction") == "reverse"),
        resetsAfter(node.flag("linear_before_reset")) {
    using enum kernels::Unary;
    const auto names = node.valueOr<std::vector<std::string>>("activations", {});
    const std::int64_t each = std::max<std::int64_t>(gates - 1, 1);
    for (std::int64_t index = 0; index < directions * each; ++index) {
      const char* usual = gates > 1 && index % each == 0 ? "sigmoid" : "tanh";
      const std::string name = index < std::ssize(names) ? lowerCase(names[index]) : usual;
      if (name != "sigmoid" && name != "tanh" && name != "relu")
        failUnsupported("a recurrent layer with the activation {} has no gradient", names[index]);
      activations.push_back(name == "sigmoid" ? Sigmoid : (name == "tanh" ? Tanh : Relu));
    }
  }

  std::int64_t directions;
  std::int64_t steps;
  std::int64_t batch;
  std::int64_t hidden;
  std::int64_t gates;
  bool isReversed;
  bool resetsAfter;
  std::vector<kernels::Unary> activations;
};

/// What going forwards and back in one direction share.
class Pass {
 protected:
  Pass(const RecurrenceSettings& settings, std::int64_t along, Execution& execution, int lengthsInput)
      : layer(settings),
        op(execution),
        direction(along),
        size(settings.hidden),
        width(settings.gates * size),
        stride(tracePartsOf(settings.gates) * size),
        weights(in(1) + along * width * size),
        lengths(execution.has(lengthsInput) ? toVector<std::int64_t>(execution.input(lengthsInput))
                                            : Ints(settings.batch, settings.steps)) {}

  const float* in(int input) const { return op.input(input).values<float>().data(); }
  /// This direction's part of an output.
  float* out(int output, std::int64_t count) const {
    return op.output(output).writable<float>().data() + direction * count;
  }
  /// A state that starts as an input, or at zero.
  float* stateFrom(int input, int output) const {
    const std::int64_t count = layer.batch * size;
    float* state = out(output, count);
    op.has(input) ? std::copy_n(in(input) + direction * count, count, state) : std::fill_n(state, count, 0);
    return state;
  }
  std::int64_t timeAt(std::int64_t step) const {
    return direction == 1 || layer.isReversed ? layer.steps - 1 - step : step;
  }
  kernels::Unary activation(std::int64_t index) const {
    return layer.activations[direction * std::max<std::int64_t>(layer.gates - 1, 1) + index];
  }
  /// In a tensor of steps × directions × batch × hidden size.
  std::int64_t placeInSequence(std::int64_t time, std::int64_t row) const {
    return ((time * layer.directions + direction) * layer.batch + row) * size;
  }
  static void addProduct(const kernels::Product<float>& product) { kernels::gwAddProduct(&product); }
  static void add(const float* a, const float* b, float* sum, std::int64_t count) {
    kernels::gwMapBinary(kernels::Binary::Add, a, 1, b, 1, sum, count);
  }
  void multiply(const float* a, const float* b, float* product) const {
    kernels::gwMapBinary(kernels::Binary::Multiply, a, 1, b, 1, product, size);
  }

  const RecurrenceSettings& layer;
  Execution& op;
  std::int64_t direction;
  std::int64_t size;
  /// Of a sample's gates, and of all its parts in the trace.
  std::int64_t width;
  std::int64_t stride;
  const float* weights;
  Ints lengths;
};

class ForwardPass : Pass {
 public:
  ForwardPass(const RecurrenceSettings& settings, std::int64_t along, Execution& execution)
      : Pass(settings, along, execution, 3), transposed_(width * size) {
    kernels::gwTranspose(weights, size, width, size, transposed_.data(), width);
  }

  void run() {
    float* hidden = stateFrom(4, 1);
    float* memory = stateFrom(5, 2);
    float* trace = out(3, layer.steps * layer.batch * stride);
    float* sequence = op.wants(0) ? op.output(0).writable<float>().data() : nullptr;
    for (std::int64_t step = 0; step < layer.steps; ++step) {
      op.runtime().progress.throwIfCancelled();
      const std::int64_t time = timeAt(step);
      float* rows = trace + time * layer.batch * stride;
      sumGates(time, hidden, rows);
      for (std::int64_t row = 0; row < layer.batch; ++row) {
        float* state = hidden + row * size;
        const bool isActive = time < lengths[row];
        if (isActive) advance(rows + row * stride, state, memory + row * size);
        if (!isActive) std::fill_n(rows + row * stride, stride, 0);
        if (!sequence) continue;
        float* result = sequence + placeInSequence(time, row);
        isActive ? std::copy_n(state, size, result) : std::fill_n(result, size, 0);
      }
    }
  }

 private:
  void activate(std::int64_t index, float* x, std::int64_t parts = 1) const {
    kernels::gwMapUnary(activation(index), x, x, parts * size);
  }

  /// A GRU's update and reset gates come out activated, since its candidate needs them.
  void sumGates(std::int64_t time, const float* hidden, float* rows) const {
    const bool isGru = layer.gates == 3;
    const bool resetsAfter = isGru && layer.resetsAfter;
    const float* bias = in(2) + direction * width;
    const float* projected = in(0) + (time * layer.batch * layer.directions + direction) * width;
    for (std::int64_t row = 0; row < layer.batch; ++row, projected += layer.directions * width) {
      float* gates = rows + row * stride;
      add(projected, bias, gates, width);
      std::copy_n(hidden + row * size, size, gates + width);
      if (!resetsAfter) continue;
      std::copy_n(projected + 2 * size, size, gates + 2 * size);
      std::copy_n(bias + 2 * size, size, gates + 4 * size);
    }
    addProduct({layer.batch,
                isGru ? 2 * size : width,
                size,
                {hidden, size},
                {transposed_.data(), width},
                rows,
                stride});
    if (!isGru) return;
    const kernels::Operand<float> ofCandidate{transposed_.data() + 2 * size, width};
    if (resetsAfter)
      addProduct({layer.batch, size, size, {hidden, size}, ofCandidate, rows + 4 * size, stride});
    for (float* gates = rows; gates < rows + layer.batch * stride; gates += stride) {
      activate(0, gates, 2);
      if (!resetsAfter) multiply(gates + size, gates + 3 * size, gates + 4 * size);
      for (std::int64_t at = 0; resetsAfter && at < size; ++at)
        gates[2 * size + at] += gates[size + at] * gates[4 * size + at];
    }
    if (!resetsAfter)
      addProduct({layer.batch, size, size, {rows + 4 * size, stride}, ofCandidate, rows + 2 * size, stride});
  }

  void advance(float* gates, float* hidden, float* memory) const {
    const std::int64_t n = size;
    if (layer.gates == 1) {
      activate(0, gates);
      std::copy_n(gates, n, hidden);
    } else if (layer.gates == 3) {
      activate(1, gates + 2 * n);
      for (std::int64_t at = 0; at < n; ++at)
        hidden[at] = (1 - gates[at]) * gates[2 * n + at] + gates[at] * hidden[at];
    } else {
      activate(0, gates, 3);
      activate(1, gates + 3 * n);
      std::copy_n(memory, n, gates + 5 * n);
      for (std::int64_t at = 0; at < n; ++at)
        memory[at] = gates[2 * n + at] * memory[at] + gates[at] * gates[3 * n + at];
      kernels::gwMapUnary(activation(2), memory, gates + 6 * n, n);
      multiply(gates + n, gates + 6 * n, hidden);
    }
  }

  std::vector<float> transposed_;
};

class BackwardPass : Pass {
 public:
  /// `ofGates` is steps × batch × directions × gates.
  BackwardPass(const RecurrenceSettings& settings, std::int64_t along, Execution& execution, float* ofGates)
      : Pass(settings, along, execution, 2),
        trace_(in(0) + along * settings.steps * settings.batch * stride),
        ofGates_(ofGates + along * width),
        gap_(settings.directions * width),
        ofTerms_(settings.gates == 3 ? settings.steps * settings.batch * size : size) {}

  void run() {
    float* ofHidden = stateFrom(4, 3);
    float* ofMemory = stateFrom(5, 4);
    const float* ofSequence = op.has(3) ? in(3) : nullptr;
    for (std::int64_t step = layer.steps - 1; step >= 0; --step) {
      op.runtime().progress.throwIfCancelled();
      const std::int64_t time = timeAt(step);
      const std::int64_t first = time * layer.batch;
      for (std::int64_t row = 0; row < layer.batch; ++row) {
        float* dGates = ofGates_ + (first + row) * gap_;
        float* dHidden = ofHidden + row * size;
        if (time >= lengths[row]) {
          std::fill_n(dGates, width, 0);
          continue;
        }
        if (ofSequence) add(dHidden, ofSequence + placeInSequence(time, row), dHidden, size);
        stepBack(trace_ + (first + row) * stride, dGates, dHidden, ofMemory + row * size);
      }
      if (layer.gates == 3) passThroughReset(first, ofHidden);
      addProduct({layer.batch,
                  size,
                  plainWidth(),
                  {ofGates_ + first * gap_, gap_},
                  {weights, size},
                  ofHidden,
                  size});
    }
    sumOverSteps();
  }

 private:
  /// Of the gates that take the hidden state as it is.
  std::int64_t plainWidth() const { return layer.gates == 3 ? 2 * size : width; }

  /// Carries a gradient from an activation's result to its argument.
  void passBack(std::int64_t index, const float* y, float* gradient, std::int64_t parts = 1) const {
    const std::int64_t count = parts * size;
    if (activation(index) == kernels::Unary::Relu)
      return kernels::gwPassWhereBetween(gradient, y, 0, INFINITY, gradient, count);
    const float lowest = activation(index) == kernels::Unary::Tanh ? -1 : 0;
    for (std::int64_t at = 0; at < count; ++at) gradient[at] *= (1 - y[at]) * (y[at] - lowest);
  }

  /// Leaves in `dHidden` only what does not pass through the gates.
  void stepBack(const float* gates, float* dGates, float* dHidden, float* dMemory) {
    const std::int64_t n = size;
    if (layer.gates == 3) {
      for (std::int64_t at = 0; at < n; ++at)
        dGates[at] = dHidden[at] * (gates[3 * n + at] - gates[2 * n + at]);
      for (std::int64_t at = 0; at < n; ++at) dGates[2 * n + at] = dHidden[at] * (1 - gates[at]);
      passBack(0, gates, dGates);
      passBack(1, gates + 2 * n, dGates + 2 * n);
      return multiply(dHidden, gates, dHidden);
    }
    if (layer.gates == 1) {
      std::copy_n(dHidden, n, dGates);
      passBack(0, gates, dGates);
    } else {
      multiply(dHidden, gates + 6 * n, dGates + n);
      multiply(dHidden, gates + n, dHidden);
      passBack(2, gates + 6 * n, dHidden);
      add(dMemory, dHidden, dMemory, n);
      multiply(dMemory, gates + 3 * n, dGates);
      multiply(dMemory, gates + 5 * n, dGates + 2 * n);
      multiply(dMemory, gates, dGates + 3 * n);
      multiply(dMemory, gates + 2 * n, dMemory);
      passBack(0, gates, dGates, 3);
      passBack(1, gates + 3 * n, dGates + 3 * n);
    }
    std::fill_n(dHidden, n, 0);
  }

  /// From a GRU's candidate to its reset gate and to the hidden state.
  void passThroughReset(std::int64_t first, float* ofHidden) {
    const kernels::Operand<float> ofCandidate{weights + 2 * size * size, size};
    float* terms = ofTerms_.data() + first * size;
    if (!layer.resetsAfter)
      addProduct(
          {layer.batch, size, size, {ofGates_ + first * gap_ + 2 * size, gap_}, ofCandidate, terms, size});
    for (std::int64_t row = 0; row < layer.batch; ++row) {
      const float* gates = trace_ + (first + row) * stride;
      float* dGates = ofGates_ + (first + row) * gap_;
      float* term = terms + row * size;
      const float* source = layer.resetsAfter ? dGates + 2 * size : term;
      multiply(source, gates + (layer.resetsAfter ? 4 : 3) * size, dGates + size);
      passBack(0, gates + size, dGates + size);
      multiply(source, gates + size, term);
    }
    if (layer.resetsAfter)
      return addProduct({layer.batch, size, size, {terms, size}, ofCandidate, ofHidden, size});
    add(ofHidden, terms, ofHidden, layer.batch * size);
  }

  /// The gradients of the recurrent weights, and of both biases.
  void sumOverSteps() {
    const std::int64_t rows = layer.steps * layer.batch;
    const bool resetsAfter = layer.gates == 3 && layer.resetsAfter;
    if (op.wants(1)) {
      float* sums = out(1, width * size);
      std::fill_n(sums, width * size, 0);
      addProduct({plainWidth(), size, rows, {ofGates_, gap_, true}, {trace_ + width, stride}, sums, size});
      float* last = sums + plainWidth() * size;
      if (resetsAfter) {
        addProduct({size, size, rows, {ofTerms_.data(), size, true}, {trace_ + width, stride}, last, size});
      } else if (layer.gates == 3) {
        addProduct(
            {size, size, rows, {ofGates_ + 2 * size, gap_, true}, {trace_ + 4 * size, stride}, last, size});
      }
    }
    float* biases = out(2, 2 * width);
    std::fill_n(biases, 2 * width, 0);
    for (std::int64_t row = 0; row < rows; ++row) {
      add(biases, ofGates_ + row * gap_, biases, width);
      if (resetsAfter) add(biases + 5 * size, ofTerms_.data() + row * size, biases + 5 * size, size);
    }
    std::copy_n(biases, resetsAfter ? 2 * size : width, biases + width);
  }

  const float* trace_;
  float* ofGates_;
  /// Between two samples there.
  std::int64_t gap_;
  /// For a GRU, the gradient of the last part of its trace.
  std::vector<float> ofTerms_;
};

Step recurrenceStep(const Preparation& node) {
  const Shape x = node.sizes(0);
  const RecurrenceSettings settings(node, {x[2], x[0], x[1], 0, node.sizes(1).back()});
  return [=](Execution& op) {
    for (std::int64_t direction = 0; direction < settings.directions; ++direction)
      ForwardPass(settings, direction, op).run();
  };
}

Step recurrenceGradientStep(const Preparation& node) {
  const RecurrenceSettings settings(node, node.sizes(0));
  return [=](Execution& op) {
    float* ofGates = op.output(0).writable<float>().data();
    for (std::int64_t direction = 0; direction < settings.directions; ++direction)
      BackwardPass(settings, direction, op, ofGates).run();
  };
}

}  // namespace

void addRecurrence(OperatorRegistry& ops) {
  const Family family{
      ops,
      {.bases = {&classes::kRecurrent},
       .attributes = "cell = 'RNN', direction = 'forward', linear_before_reset = 0, activations: strings?"},
      kTrainingDomain};
  family.add(
      "Recurrence", {kTrainingOpset},
      {.inputs = "projected R bias lengths? h? c?", .shapeRule = inferRecurrence, .kernel = recurrenceStep});
  family.add("RecurrenceGrad", {kTrainingOpset},
             {.inputs = "trace R lengths? sequence? h? c?",
              .shapeRule = inferRecurrenceGradient,
              .kernel = recurrenceGradientStep});
}

}  // namespace gw

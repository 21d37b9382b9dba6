#include <algorithm>

#include "core/base/text.h"
#include "core/ops/families.h"
#include "core/ops/gradients/rules.h"
#include "core/ops/inference.h"
#include "core/ops/support/compose.h"
#include "core/ops/support/numeric.h"

namespace gw {
namespace {

struct Activation {
  std::string opType;
  std::vector<Attribute> attributes;
};

std::int64_t directionsOf(const Attributes& node) {
  return node.text("direction") == "bidirectional" ? 2 : 1;
}

/// One list for all directions. Each function takes the next alpha and beta, if it has any.
std::vector<Activation> activationsOf(const Attributes& node, const std::vector<std::string>& defaults) {
  std::vector<std::string> names = defaults;
  if (directionsOf(node) == 2) names.insert(names.end(), defaults.begin(), defaults.end());
  const std::size_t needed = names.size();
  names = node.valueOr("activations", names);
  if (names.size() < needed) fail("has {} activations, but needs {}", names.size(), needed);
  auto alphas = node.valueOr<std::vector<float>>("activation_alpha", {});
  auto betas = node.valueOr<std::vector<float>>("activation_beta", {});
  const std::vector<std::pair<std::string, int>> known{
      {"Relu", 0},       {"Tanh", 0},      {"Sigmoid", 0},         {"Softsign", 0},
      {"Softplus", 0},   {"LeakyRelu", 1}, {"ThresholdedRelu", 1}, {"Elu", 1},
      {"HardSigmoid", 2}};
  std::vector<Activation> activations;
  for (const std::string& name : names) {
    const auto found =
        std::ranges::find(known, lowerCase(name), [](const auto& entry) { return lowerCase(entry.first); });
    if (found == known.end()) failUnsupported("the activation {} is not supported", name);
    Activation& activation = activations.emplace_back(Activation{found->first});
    for (int parameter = 0; parameter < found->second; ++parameter) {
      std::vector<float>& values = parameter == 0 ? alphas : betas;
      if (values.empty()) continue;
      activation.attributes.push_back({parameter == 0 ? "alpha" : "beta", values.front()});
      values.erase(values.begin());
    }
  }
  return activations;
}

void inferRecurrent(Inference& op) {
  const Dims x = op.shapeOfRank(0, 3, 3) ? *op.shape(0) : Dims(3);
  const Dim hidden = op.shapeOfRank(2, 3, 3) ? op.shape(2)->back() : Dim();
  const Dim directions = directionsOf(op);
  const bool batchFirst = op.flag("layout");
  op.setShape(0, batchFirst ? Dims{x[0], x[1], directions, hidden} : Dims{x[0], directions, x[1], hidden});
  for (const int initial : {5, 6}) {
    if (op.has(initial) && op.shapeOfRank(initial, 3, 3))
      unify(op.size(initial, batchFirst ? 0 : 1), x[batchFirst ? 0 : 1],
            "the batch sizes of the input and the initial state");
  }
  for (const int state : {1, 2})
    op.setShape(state, batchFirst ? Dims{x[0], directions, hidden} : Dims{directions, x[1], hidden});
}

struct CellSettings {
  explicit CellSettings(const Attributes& node)
      : opType(node.node().opType),
        isBatchFirst(node.flag("layout")),
        resetsAfter(node.flag("linear_before_reset")),
        couplesGates(node.flag("input_forget")) {
    if (const auto* given = node.find<float>("clip")) limit = *given;
  }

  std::string opType;
  bool isBatchFirst;
  bool resetsAfter;
  bool couplesGates;
  std::optional<float> limit;
};

/// One direction of an RNN, a GRU or an LSTM, which differ only in their step.
class Cell {
 public:
  Cell(Execution& op, const CellSettings& settings, std::int64_t direction,
       std::span<const Activation> activations, const Tensor& x)
      : compose_(op),
        settings_(settings),
        direction_(direction),
        activations_(activations),
        recurrence_(own(2)),
        size_(recurrence_.shape()[1]) {
    const std::int64_t rows = recurrence_.shape()[0];
    const Tensor bias = op.has(3) ? own(3) : zeros(x.type(), {2 * rows});
    recurrenceBias_ = compose_.slice(bias, 0, rows, 2 * rows);
    projected_ = compose_(
        "Add", {compose_("MatMul", {x, compose_("Transpose", {own(1)})}), compose_.slice(bias, 0, 0, rows)});
    const auto initial = [&](int input) {
      return op.has(input) ? compose_.at(compose_.input(input), settings.isBatchFirst ? 1 : 0, direction)
                           : zeros(x.type(), {x.shape()[1], size_});
    };
    hidden = initial(5);
    memory = initial(6);
    if (op.has(7)) peepholes_ = own(7);
  }

  /// Rows where `isActive` is false keep their state.
  void advance(std::int64_t time, const Tensor& isActive) {
    const Tensor x = compose_.at(projected_, 0, time);
    const Tensor oldMemory = memory;
    Tensor next = settings_.opType == "LSTM"
                      ? stepLstm(x)
                      : (settings_.opType == "GRU" ? stepGru(x) : activate(0, add(x, recur(hidden))));
    if (isPresent(isActive)) {
      next = compose_("Where", {isActive, next, hidden});
      memory = compose_("Where", {isActive, memory, oldMemory});
    }
    hidden = next;
  }

  Tensor hidden;
  Tensor memory;

 private:
  Tensor own(int input) const { return compose_.at(compose_.input(input), 0, direction_); }
  Tensor add(const Tensor& a, const Tensor& b) const { return compose_("Add", {a, b}); }
  Tensor times(const Tensor& a, const Tensor& b) const { return compose_("Mul", {a, b}); }
  Tensor complement(const Tensor& x) const { return compose_("Sub", {scalarLike(x, 1), x}); }
  Tensor gate(const Tensor& all, std::int64_t index) const {
    return compose_.slice(all, -1, index * size_, (index + 1) * size_);
  }
  Tensor recur(const Tensor& state) const {
    return compose_("Gemm", {state, recurrence_, recurrenceBias_}, {{"transB", std::int64_t{1}}});
  }

  Tensor activate(std::size_t index, Tensor x, bool clips = true) const {
    if (const std::optional<float>& limit = settings_.limit; limit && clips)
      x = compose_("Clip", {x, scalarLike(x, -*limit), scalarLike(x, *limit)});
    return compose_(activations_[index].opType, {x}, activations_[index].attributes);
  }

  Tensor stepGru(const Tensor& x) const {
    const Tensor recurred = recur(hidden);
    const Tensor update = activate(0, add(gate(x, 0), gate(recurred, 0)));
    const Tensor reset = activate(0, add(gate(x, 1), gate(recurred, 1)));
    const Tensor past =
        settings_.resetsAfter ? times(reset, gate(recurred, 2)) : gate(recur(times(reset, hidden)), 2);
    return add(times(complement(update), activate(1, add(gate(x, 2), past))), times(update, hidden));
  }

  Tensor stepLstm(const Tensor& x) {
    const Tensor all = add(x, recur(hidden));
    const auto opened = [&](std::int64_t index) {
      return activate(0, isPresent(peepholes_) ? add(gate(all, index), times(gate(peepholes_, index), memory))
                                               : gate(all, index));
    };
    const Tensor input = opened(0);
    const Tensor forget = settings_.couplesGates ? complement(input) : opened(2);
    memory = add(times(forget, memory), times(input, activate(1, gate(all, 3))));
    return times(opened(1), activate(2, memory, false));
  }

  Compose compose_;
  const CellSettings& settings_;
  std::int64_t direction_;
  std::span<const Activation> activations_;
  Tensor recurrence_;
  std::int64_t size_;
  Tensor recurrenceBias_;
  Tensor projected_;
  Tensor peepholes_;
};

Step recurrent(const Preparation& node, const std::vector<std::string>& defaultActivations) {
  const CellSettings settings(node);
  const bool batchFirst = settings.isBatchFirst;
  const std::vector<Activation> activations = activationsOf(node, defaultActivations);
  const std::int64_t directions = directionsOf(node);
  const bool isReversed = node.text("direction") == "reverse";
  return [=](Execution& op) {
    const Compose compose(op);
    const Tensor x = batchFirst ? transposed(compose.input(0), {1, 0, 2}) : compose.input(0);
    const Tensor lengths =
        op.has(4) ? convert(op.input(4), ElementType::Int64).reshaped({x.shape()[1], 1}) : Tensor();
    const std::int64_t steps = x.shape()[0];
    std::vector<Tensor> sequences;
    std::vector<Tensor> hiddens;
    std::vector<Tensor> memories;
    for (std::int64_t direction = 0; direction < directions; ++direction) {
      const bool backwards = direction == 1 || isReversed;
      Cell cell(op, settings, direction,
                std::span(activations).subspan(direction * defaultActivations.size()), x);
      std::vector<Tensor> outputs(steps);
      for (std::int64_t step = 0; step < steps; ++step) {
        op.runtime().progress.throwIfCancelled();
        const std::int64_t time = backwards ? steps - 1 - step : step;
        const Tensor isActive = op.has(4) ? compose("Less", {Tensor::scalar(time), lengths}) : Tensor();
        cell.advance(time, isActive);
        outputs[time] = op.has(4) ? compose("Where", {isActive, cell.hidden, scalarLike(x, 0)}) : cell.hidden;
      }
      sequences.push_back(compose.stack(std::move(outputs), batchFirst ? 1 : 0));
      hiddens.push_back(cell.hidden);
      memories.push_back(cell.memory);
    }
    compose.finish(0, compose.stack(sequences, batchFirst ? 2 : 1));
    compose.finish(1, compose.stack(hiddens, batchFirst ? 1 : 0));
    compose.finish(2, compose.stack(memories, batchFirst ? 1 : 0));
  };
}

}  // namespace

void addRecurrent(OperatorRegistry& ops) {
  const Family family{
      ops,
      {.bases = {&classes::kRecurrent},
       .inputs = "x W R bias? lengths? h? c? peephole?",
       .attributes = "direction = 'forward', hidden_size: int?, clip: float?, activations: strings?, "
                     "activation_alpha activation_beta: floats?, layout = 0 since 14",
       .shapeRule = inferRecurrent,
       .flops = [](const Workload& work) {
         return 2 * work.count() / work.size(0, -1) * (work.count(1) + work.count(2));
       }}};
  const auto add = [&](std::string_view name, const char* attributes,
                       const std::vector<std::string>& activations) {
    family.add(name, {7, 14, 22},
               {.attributes = attributes,
                .kernel = [activations](const Preparation& node) { return recurrent(node, activations); },
                .gradient = {gradients::recurrent, 7, true}});
  };
  add("RNN", "", {"Tanh"});
  add("GRU", "linear_before_reset = 0", {"Sigmoid", "Tanh"});
  add("LSTM", "input_forget = 0", {"Sigmoid", "Tanh", "Tanh"});
}

}  // namespace gw

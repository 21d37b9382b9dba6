#include "core/run/verification.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/base/text.h"
#include "core/graph/traversal.h"
#include "core/ops/parameters.h"
#include "core/run/difference.h"
#include "core/run/executor.h"
#include "core/run/trial_inputs.h"
#include "core/tensor/convert.h"

namespace gw {
namespace {

std::set<std::string> namesOf(const Model& model, const std::vector<Port>& ports, bool withDefaults) {
  std::set<std::string> names;
  for (const Port& port : ports) {
    if (withDefaults || !model.value(port.value).weight) names.insert(model.value(port.value).name);
  }
  return names;
}

void requireSameNames(const char* what, const std::set<std::string>& a, const std::set<std::string>& b) {
  if (a != b) fail("the models have different {}: {} against {}", what, join(a, ", "), join(b, ", "));
}

double defaultTolerance(const Model& model) {
  double tolerance = 1e-4;
  const auto note = [&](ElementType type) {
    if (type == ElementType::Float16) tolerance = std::max(tolerance, 1e-2);
    if (type == ElementType::BFloat16) tolerance = 5e-2;
  };
  for (const Port& port : model.graph().outputs) note(port.declared.element);
  for (const ValueId id : model.graph().values) {
    if (model.value(id).weight) note(model.value(id).weight->tensor.type());
  }
  return tolerance;
}

bool drawsRandomValues(const Model& model, const Node& node) {
  if (node.is("Dropout")) {
    if (!node.input(2)) return false;
    const Value& mode = model.value(node.input(2));
    const StoredTensorPtr fixed =
        mode.isConstant()
            ? mode.weight
            : (mode.producer && model.node(mode.producer).is("Constant") ? tensorOf(model.node(mode.producer))
                                                                         : nullptr);
    return !fixed || std::ranges::any_of(fixed->tensor.bytes(), [](char byte) { return byte != 0; });
  }
  std::vector<GraphId> inner = node.subgraphs();
  if (const Function* function = model.calledFunction(node)) inner.push_back(function->body);
  bool draws = operatorOf(model, node).isA(classes::kRandom);
  for (const GraphId graph : inner) {
    for (const NodeId id : sortedNodes(model, graph))
      draws = draws || drawsRandomValues(model, model.node(id));
  }
  return draws;
}

/// The names of the main graph's values that depend on a random draw.
std::set<std::string> randomValuesOf(const Model& model) {
  std::set<std::string> names;
  for (const NodeId id : sortedNodes(model)) {
    const Node& node = model.node(id);
    const auto isRandom = [&](ValueId input) { return names.contains(model.value(input).name); };
    if (!drawsRandomValues(model, node) &&
        (names.empty() || std::ranges::none_of(dependencies(model, node), isRandom)))
      continue;
    for (const ValueId output : node.outputs) {
      if (output) names.insert(model.value(output).name);
    }
  }
  return names;
}

/// Whether the values that an output took could have told two models apart.
class Evidence {
 public:
  void add(const Tensor& value) {
    const std::vector<double> numbers =
        isNumeric(value.type()) ? toVector<double>(value) : std::vector<double>(value.count());
    const bool isFinite = std::ranges::any_of(numbers, [](double number) { return std::isfinite(number); });
    hasElements_ = hasElements_ || value.count() > 0;
    if (!isFinite) return;
    varies_ = varies_ || (last_ && *last_ != value);
    isUniform_ = numbers.size() > 1 && isNumeric(value.type()) &&
                 std::ranges::count(numbers, numbers[0]) == std::ssize(numbers);
    last_ = value;
    ++finiteRuns_;
  }

  /// Empty if they could.
  std::string weakness(bool modelHasInputs) const {
    if (!hasElements_) return "empty";
    if (finiteRuns_ == 0) return "NaN or infinite";
    const bool isConstant = !modelHasInputs || (finiteRuns_ > 1 ? !varies_ : isUniform_);
    return isConstant ? "constant" : "";
  }

 private:
  std::optional<Tensor> last_;
  int finiteRuns_ = 0;
  bool hasElements_ = false;
  bool varies_ = false;
  bool isUniform_ = false;
};

class Verifier {
 public:
  Verifier(const Model& expected, const Model& actual, const VerifyOptions& options, const Progress& progress)
      : expected_(expected),
        actual_(actual),
        options_(options),
        progress_(progress),
        tolerance_(
            options.tolerance.value_or(std::max(defaultTolerance(expected), defaultTolerance(actual)))) {
    requireSameNames("inputs", namesOf(expected, expected.graph().inputs, false),
                     namesOf(actual, actual.graph().inputs, false));
    requireSameNames("outputs", namesOf(expected, expected.graph().outputs, true),
                     namesOf(actual, actual.graph().outputs, true));
    inputTypes(expected, options.bindings);
  }

  Verification verify() {
    const std::optional<NamedTensors> given =
        options_.inputs ? std::optional(fitToInputs(expected_, *options_.inputs)) : std::nullopt;
    try {
      first_.emplace(expected_);
      second_.emplace(actual_);
      random_ = randomValuesOf(expected_);
      given ? runBoth(*given) : runTrials();
      if (result_.verdict != Verdict::Differs) weighEvidence();
    } catch (const Error& error) {
      result_ = {.reason = error.what(), .isUnsupported = error.kind() == ErrorKind::Unsupported};
    } catch (const std::bad_alloc&) {
      result_ = {.reason = "there is not enough memory to run the model"};
    }
    if (result_.verdict == Verdict::Differs) result_.firstDifferingTensor = findFirstDifferingTensor();
    return result_;
  }

  /// Whether a model gives other outputs than the expected one on the inputs that showed the difference.
  bool differs(const Model& model) {
    Executor executor(model);
    return !complaintAbout(executor).empty();
  }

 private:
  RunOptions runOptions() const {
    constexpr double kShare = 1.0 / 8;
    const double done = std::min(kShare * modelRuns_, 1 - kShare);
    return {.threads = options_.threads,
            .progress = progress_.slice(done, done + kShare),
            .maxSubgraphRuns = RunOptions::kTrialSubgraphRuns};
  }

  void runTrials() {
    std::optional<Error> firstFailure;
    const std::vector<Bindings> candidates = sizeCandidates(expected_, options_.bindings);
    const std::uint64_t seeds = candidates.size() == 1 ? 4 : 2;
    for (const Bindings& sizes : candidates) {
      const int runsBefore = result_.runs;
      for (std::uint64_t seed = 0; seed < seeds && result_.verdict != Verdict::Differs; ++seed) {
        try {
          runBoth(withChangedDefaults(trialInputs(expected_, sizes, 2 * result_.sizes.size() + seed),
                                      seed % 2 == 1));
        } catch (const Error& error) {
          if (error.kind() == ErrorKind::Unsupported) throw;
          if (!firstFailure)
            firstFailure =
                error.within(sizes.dims.empty() ? "with made-up inputs" : "with " + formatBindings(sizes));
        }
      }
      if (result_.runs > runsBefore) result_.sizes.push_back(sizes);
      if (result_.verdict == Verdict::Differs || (!result_.sizes.empty() && dimsAtOneSize().empty())) return;
    }
    if (result_.runs == 0) fail("the model does not run {}", firstFailure->what());
    result_.notes.push_back(
        fmt::format("The model ran at only one size of {}.", join(dimsAtOneSize(), ", ")));
  }

  /// A default that was wrongly treated as a constant shows only when it is replaced.
  NamedTensors withChangedDefaults(NamedTensors inputs, bool changes) const {
    const std::set<std::string> accepted = namesOf(actual_, actual_.graph().inputs, true);
    for (const Port& port : expected_.graph().inputs) {
      const Value& input = expected_.value(port.value);
      if (!changes || !input.weight || !isFloating(input.weight->tensor.type()) ||
          !accepted.contains(input.name))
        continue;
      const Tensor& usual = input.weight->tensor;
      std::vector<double> values = toVector<double>(usual);
      for (double& value : values) value *= 1.03125;
      inputs[input.name] = convert(Tensor::of(usual.shape(), values), usual.type());
    }
    return inputs;
  }

  std::vector<std::string> dimsAtOneSize() const {
    std::vector<std::string> names;
    for (const auto& entry : result_.sizes.front().dims) {
      const auto isSame = [&](const Bindings& other) { return other.dims.at(entry.first) == entry.second; };
      if (!options_.bindings.dims.contains(entry.first) && std::ranges::all_of(result_.sizes, isSame))
        names.push_back(entry.first);
    }
    return names;
  }

  void runBoth(const NamedTensors& inputs) {
    wanted_ = first_->run(inputs, runOptions());
    inputs_ = inputs;
    ++modelRuns_;
    result_.reason = complaintAbout(*second_);
    ++modelRuns_;
    ++result_.runs;
    if (!result_.reason.empty()) result_.verdict = Verdict::Differs;
    for (const auto& [name, value] : wanted_) evidence_[name].add(value);
  }

  std::string complaintAbout(Executor& executor) {
    NamedTensors got;
    try {
      got = executor.run(inputs_, runOptions());
    } catch (const Error& error) {
      if (error.kind() == ErrorKind::Unsupported) throw;
      return fmt::format("the second model fails where the first runs: {}", error.what());
    }
    for (const auto& [name, value] : wanted_) {
      const bool isRandom = random_.contains(name);
      if (isRandom && value.shape() == got.at(name).shape()) continue;
      const Difference difference = differenceOf(value, got.at(name), tolerance_);
      if (!difference.complaint.empty()) return fmt::format("the output '{}' {}", name, difference.complaint);
      result_.largestDifference = std::max(result_.largestDifference, difference.largest);
    }
    return {};
  }

  void weighEvidence() {
    std::vector<std::string> weaknesses;
    for (const auto& [name, evidence] : evidence_) {
      const std::string weakness =
          random_.contains(name) ? "random" : evidence.weakness(!expected_.graph().inputs.empty());
      if (!weakness.empty()) weaknesses.push_back(fmt::format("'{}' is {}", name, weakness));
    }
    if (weaknesses.size() == evidence_.size()) {
      result_.reason = evidence_.empty()
                           ? "the model has no outputs"
                           : fmt::format("the output {}, which proves nothing", join(weaknesses, " and "));
      return;
    }
    result_.verdict = Verdict::Verified;
    for (const std::string& weakness : weaknesses)
      result_.notes.push_back(fmt::format("The output {}, which proves nothing.", weakness));
  }

  std::string findFirstDifferingTensor() {
    NamedTensors inner;
    std::string found;
    const auto runShowing = [&](const Model& model, Executor& executor,
                                const std::function<void(const std::string&, const Tensor&)>& see) {
      RunOptions options = runOptions();
      options.afterNode = [&](NodeId id, const std::vector<Tensor>& results, double) {
        const std::vector<ValueId>& outputs = model.node(id).outputs;
        for (std::size_t index = 0; index < outputs.size(); ++index) {
          if (outputs[index] && isNumeric(results[index].type()))
            see(model.value(outputs[index]).name, results[index]);
        }
      };
      executor.run(inputs_, options);
    };
    const auto check = [&](const std::string& name, const Tensor& value) {
      const auto wanted = inner.find(name);
      if (!found.empty() || wanted == inner.end() || random_.contains(name)) return;
      if (!differenceOf(wanted->second, value, tolerance_).complaint.empty()) found = name;
    };
    try {
      runShowing(expected_, *first_,
                 [&](const std::string& name, const Tensor& value) { inner[name] = value; });
      for (const ValueId id : actual_.graph().values) {
        if (actual_.value(id).isConstant()) check(actual_.value(id).name, actual_.value(id).weight->tensor);
      }
      runShowing(actual_, *second_, check);
    } catch (const Error&) {
      return found;  // The second model fails, as the verdict says; what came before the failure still
                     // counts.
    }
    return found;
  }

  const Model& expected_;
  const Model& actual_;
  const VerifyOptions& options_;
  const Progress& progress_;
  double tolerance_;
  std::optional<Executor> first_;
  std::optional<Executor> second_;
  std::set<std::string> random_;
  std::map<std::string, Evidence> evidence_;
  /// The latest run of the expected model.
  NamedTensors inputs_;
  NamedTensors wanted_;
  int modelRuns_ = 0;
  Verification result_;
};

}  // namespace

std::string Verification::summary() const {
  if (verdict == Verdict::NotVerified) return "not verified: " + reason;
  if (verdict == Verdict::Verified) {
    return fmt::format("verified, largest difference {} in {}",
                       formatNumber(roundToDigits(largestDifference, 1)), formatCount(runs, "run"));
  }
  return firstDifferingTensor.empty()
             ? "differs: " + reason
             : fmt::format("differs: {}; the first tensor to differ is '{}'", reason, firstDifferingTensor);
}

Verification compareModels(const Model& expected, const Model& actual, const VerifyOptions& options,
                           const Progress& progress) {
  return Verifier(expected, actual, options, progress).verify();
}

Verification verifyReduction(const Model& original, const Derivation& reduction, const VerifyOptions& options,
                             const Progress& progress) {
  Verifier verifier(original, reduction.model, options, progress);
  Verification result = verifier.verify();
  if (result.verdict != Verdict::Differs || reduction.journal.empty()) return result;
  std::size_t agreeing = 0;
  for (std::size_t differing = reduction.journal.size(); differing - agreeing > 1;) {
    const std::size_t middle = (agreeing + differing) / 2;
    (verifier.differs(modelAfter(middle, reduction.journal, reduction.model)) ? differing : agreeing) =
        middle;
  }
  result.culprit = agreeing;
  return result;
}

}  // namespace gw

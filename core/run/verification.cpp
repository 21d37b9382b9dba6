#include "core/run/verification.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/base/text.h"
#include "core/graph/traversal.h"
#include "core/run/coverage.h"
#include "core/run/difference.h"
#include "core/run/evidence.h"
#include "core/run/executor.h"
#include "core/run/first_difference.h"
#include "core/run/trial_inputs.h"
#include "core/tensor/convert.h"
#include "core/tensor/strided.h"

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

bool roundsToIntegers(const Model& model) {
  bool rounds = false;
  forEachNode(model, Model::kMainGraph,
              [&](NodeId id) { rounds = rounds || model.node(id).opType.ends_with("QuantizeLinear"); });
  return rounds;
}

class Verifier {
 public:
  Verifier(const Model& expected, const Model& actual, const VerifyOptions& options, const Progress& progress)
      : expected_(expected),
        actual_(actual),
        options_(options),
        progress_(progress),
        tolerance_(options.tolerance.value_or(defaultTolerance(expected, actual))) {
    inputTypes(expected, options.bindings);
    if (options.runSecond) return;
    requireSameNames("inputs", namesOf(expected, expected.graph().inputs, false),
                     namesOf(actual, actual.graph().inputs, false));
    requireSameNames("outputs", namesOf(expected, expected.graph().outputs, true),
                     namesOf(actual, actual.graph().outputs, true));
  }

  Verification verify() {
    const std::optional<NamedTensors> given =
        options_.inputs ? std::optional(fitToInputs(expected_, *options_.inputs)) : std::nullopt;
    try {
      first_.emplace(expected_);
      second_.emplace(actual_);
      random_ = randomValuesOf(expected_);
      for (const Model* model : {&expected_, &actual_}) coverage_.emplace_back(*model);
      given ? runBoth(*given, {}) : runTrials();
      if (!given) runAtUnequalSizes();
      reachForMissedParts(given.has_value());
      if (!hasDiffered()) weighEvidence();
    } catch (const Error& error) {
      if (!hasDiffered())
        result_ = {.reason = error.what(), .isUnsupported = error.kind() == ErrorKind::Unsupported};
    } catch (const std::bad_alloc&) {
      if (!hasDiffered()) result_ = {.reason = "there is not enough memory to run the model"};
    }
    if (hasDiffered() && !options_.runSecond) {
      first_.reset();
      second_.reset();
      const auto isOff = [this](const std::string& name, const Tensor& wanted, const Tensor& got) {
        return !random_.contains(name) && !differenceOf(wanted, got, tolerance_).complaint.empty();
      };
      result_.firstDifferingTensor = firstDifferingTensor({expected_, actual_, inputs_, runOptions(), isOff});
    }
    return result_;
  }

  /// Whether a model gives other outputs than the expected one on the inputs that showed the difference.
  bool differs(const Model& model) {
    Executor executor(model);
    return !complaintAbout(executor).empty();
  }

 private:
  bool hasDiffered() const { return result_.verdict == Verdict::Differs; }

  RunOptions runOptions() const {
    constexpr double kShare = 1.0 / 8;
    const double done = std::min(kShare * modelRuns_, 1 - kShare);
    return {.threads = options_.threads,
            .progress = progress_.slice(done, done + kShare),
            .sumsInDouble = sumsInDouble_,
            .maxSubgraphRuns = RunOptions::kTrialSubgraphRuns};
  }

  /// False if the expected model does not accept the inputs.
  bool attempt(const Trial& trial) {
    try {
      NamedTensors inputs =
          withChangedDefaults(trialInputs(expected_, trial.sizes, trial.seed), trial.seed % 2 == 1);
      for (const auto& [name, number] : trial.fills) {
        if (!inputs.contains(name) || !isNumeric(inputs[name].type())) return false;
        inputs[name] = Tensor::allocate(inputs[name].type(), Shape(inputs[name].shape()));
        fillWith(convert(Tensor::scalar(number), inputs[name].type()), inputs[name]);
      }
      runBoth(inputs, trial);
      return true;
    } catch (const Error& error) {
      if (error.kind() == ErrorKind::Unsupported) throw;
      if (!firstFailure_)
        firstFailure_ = error.within(trial.sizes.dims.empty() ? "with made-up inputs"
                                                              : "with " + formatBindings(trial.sizes));
      return false;
    }
  }

  void runTrials() {
    const std::vector<Bindings> candidates = sizeCandidates(expected_, options_.bindings);
    const std::uint64_t seeds = candidates.size() == 1 ? 4 : 2;
    for (const Bindings& sizes : candidates) {
      const int runsBefore = result_.runs;
      for (std::uint64_t seed = 0; seed < seeds && !hasDiffered(); ++seed)
        attempt({sizes, 2 * result_.sizes.size() + seed});
      if (result_.runs > runsBefore) result_.sizes.push_back(sizes);
      if (hasDiffered() || (!result_.sizes.empty() && dimsAtOneSize().empty())) return;
      // What several sizes have left alone is fixed by the graph.
      if (result_.sizes.size() == 3) break;
    }
    if (result_.runs == 0) fail("the model does not run {}", firstFailure_->what());
    result_.notes.push_back(
        fmt::format("The model ran at only one size of {}.", join(dimsAtOneSize(), ", ")));
  }

  void runAtUnequalSizes() {
    constexpr int kMostAttempts = 12;
    std::set<std::string> names;
    int attempts = 0;
    for (const UnequalSizes& unequal :
         hasDiffered() ? std::vector<UnequalSizes>()
                       : unequalSizes(expected_, options_.bindings, result_.sizes.front())) {
      if (!hasDiffered() && attempts++ < kMostAttempts && attempt({unequal.sizes}))
        names.insert(unequal.name);
    }
    for (const std::string& name : names)
      result_.notes.push_back(fmt::format(
          "The inputs use the name '{}' for sizes that need not be equal, so unequal ones were tried too.",
          name));
  }

  void reachForMissedParts(bool hasUsedGivenInputs) {
    const auto isComplete = [this] { return coverage_[0].missed().empty() && coverage_[1].missed().empty(); };
    if (hasDiffered() || isComplete()) return;
    // The user's sizes may be what keeps a part from running, but the saved model is not held to them.
    std::vector<Bindings> otherSizes;
    try {
      otherSizes = sizeCandidates(expected_, {});
    } catch (const Error&) {
      otherSizes = result_.sizes;
    }
    otherSizes.resize(std::min<std::size_t>(otherSizes.size(), 3));
    for (const Bindings& sizes : otherSizes) {
      if (!hasDiffered() && !isComplete() &&
          (hasUsedGivenInputs || std::ranges::count(result_.sizes, sizes) == 0))
        attempt({sizes});
    }
    for (Coverage& coverage : coverage_) {
      std::set<GraphId> sought;
      for (std::size_t before = SIZE_MAX; std::exchange(before, sought.size()) != sought.size();) {
        for (const GraphId graph : coverage.missed()) {
          if (sought.insert(graph).second) reachFor(graph, coverage, otherSizes);
        }
      }
    }
  }

  void reachFor(GraphId graph, const Coverage& coverage, const std::vector<Bindings>& otherSizes) {
    constexpr int kMostForOne = 48;
    const int end = std::max(steeringLeft_ - kMostForOne, 0);
    const auto goesOn = [&] {
      if (hasDiffered() || std::ranges::count(coverage.missed(), graph) == 0 || steeringLeft_ <= end)
        return false;
      --steeringLeft_;
      return true;
    };
    for (Trial trial : coverage.trialsTowards(graph)) {
      // A branch may need other sizes than the one beside it.
      bool hasRun = !goesOn() || attempt(trial);
      for (auto sizes = otherSizes.begin(); !hasRun && !trial.fills.empty() && sizes != otherSizes.end();
           ++sizes) {
        trial.sizes = *sizes;
        hasRun = !goesOn() || attempt(trial);
      }
    }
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

  void runBoth(const NamedTensors& inputs, const Trial& trial) {
    wanted_ = first_->run(inputs, runOptions());
    inputs_ = inputs;
    ++modelRuns_;
    result_.reason = complaintAbout(*second_);
    // A sum in another order, as that of a tile, may fall on the other side of an integer's boundary.
    if (!result_.reason.empty() && !sumsInDouble_ && roundsToIntegers(expected_)) {
      sumsInDouble_ = true;
      wanted_ = first_->run(inputs, runOptions());
      result_.reason = complaintAbout(*second_);
    }
    ++modelRuns_;
    ++result_.runs;
    if (!result_.reason.empty()) result_.verdict = Verdict::Differs;
    coverage_[0].noteRun(first_->graphsRun(), trial);
    coverage_[1].noteRun(second_->graphsRun(), trial);
    for (const auto& [name, value] : wanted_) evidence_[name].add(value);
  }

  std::string complaintAbout(Executor& executor) {
    NamedTensors got;
    try {
      const ModelRun run = [&](const NamedTensors& inputs) { return executor.run(inputs, runOptions()); };
      got = options_.runSecond ? options_.runSecond(run, inputs_, wanted_) : run(inputs_);
      std::erase_if(wanted_, [&](const auto& output) { return !got.contains(output.first); });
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
    std::vector<std::string> unproven = coverage_[0].missedAndChangedFrom(coverage_[1]);
    if (unproven.empty()) unproven = coverage_[1].missedAndChangedFrom(coverage_[0]);
    if (!unproven.empty()) {
      result_.reason =
          fmt::format("{} changed{}, but no input that was tried runs {}", unproven.front(),
                      unproven.size() > 1 ? fmt::format(", like {} more", unproven.size() - 1) : "",
                      unproven.size() > 1 ? "them" : "it");
      return;
    }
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

  const Model& expected_;
  const Model& actual_;
  const VerifyOptions& options_;
  const Progress& progress_;
  double tolerance_;
  bool sumsInDouble_ = false;
  std::optional<Executor> first_;
  std::optional<Executor> second_;
  /// The expected model's, then the other's.
  std::vector<Coverage> coverage_;
  int steeringLeft_ = 200;
  std::optional<Error> firstFailure_;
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
  if (verdict == Verdict::Measured)
    return fmt::format("measured on {}: {}", formatCount(measured->samples, "sample"), measured->summary());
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
  try {
    std::size_t agreeing = 0;
    for (std::size_t differing = reduction.journal.size(); differing - agreeing > 1;) {
      const std::size_t middle = (agreeing + differing) / 2;
      (verifier.differs(modelAfter(middle, reduction.journal, reduction.model)) ? differing : agreeing) =
          middle;
    }
    result.culprit = agreeing;
  } catch (const std::bad_alloc&) {
    result.notes.emplace_back("There was not enough memory to find the rewrite behind it.");
  }
  return result;
}

}  // namespace gw

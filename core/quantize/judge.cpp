#include "core/quantize/judge.h"

#include <algorithm>
#include <cmath>

#include "core/base/checked_math.h"
#include "core/base/error.h"
#include "core/ops/integer_ports.h"
#include "core/run/engine.h"
#include "core/tensor/convert.h"
#include "core/train/judge/scores.h"

namespace gw {
namespace {

/// A part of both models' outputs, over all batches.
struct PartValues {
  std::vector<float> expected;
  std::vector<float> actual;
  bool hasOtherSizes = false;

  void add(const OutputPart& part, const Tensor& wanted, const Tensor& got) {
    hasOtherSizes = hasOtherSizes || wanted.shape() != got.shape();
    if (hasOtherSizes) return;
    if (wanted.type() == ElementType::String) {
      for (std::int64_t at = 0; at < wanted.count(); ++at) {
        expected.push_back(1);
        actual.push_back(wanted.values<std::string>()[at] == got.values<std::string>()[at] ? 1 : 0);
      }
      return;
    }
    for (const auto& [list, tensor] : {std::pair(&expected, &wanted), {&actual, &got}}) {
      const std::vector<float> all = toVector<float>(*tensor);
      if (part.positions.empty()) list->insert(list->end(), all.begin(), all.end());
      for (const std::int64_t at : part.positions) list->push_back(all.at(at));
    }
  }
};

PartFidelity closenessOf(const PartValues& values) {
  double signal = 0;
  double noise = values.hasOtherSizes ? HUGE_VAL : 0;
  double low = HUGE_VAL;
  double high = -HUGE_VAL;
  for (std::size_t at = 0; at < values.expected.size(); ++at) {
    const double wanted = values.expected[at];
    if (!std::isfinite(wanted)) continue;
    signal += wanted * wanted;
    noise += std::isfinite(values.actual[at]) ? std::pow(values.actual[at] - wanted, 2) : HUGE_VAL;
    low = std::min(low, wanted);
    high = std::max(high, wanted);
  }
  if (noise == 0 || std::isinf(noise)) return {.noise = noise, .error = noise};
  // An output that never varies has no scale but its own size, or else one.
  const auto count = static_cast<double>(values.expected.size());
  const double range = high > low ? high - low : (high != 0 ? std::abs(high) : 1);
  return {.noise = noise / (signal > 0 ? signal : count), .error = std::sqrt(noise / count) / range};
}

/// What both models answer in one row of scores.
struct Answer {
  std::int64_t expected;
  std::int64_t actual;
  /// By how much the original's answer leads, and by how much that lead moved.
  double lead;
  double shift;
};

std::vector<Answer> answersIn(const PartValues& values, std::int64_t classes) {
  std::vector<Answer> answers;
  for (std::size_t first = 0; first < values.expected.size(); first += classes) {
    const std::span wanted = std::span(values.expected).subspan(first, classes);
    const std::span got = std::span(values.actual).subspan(first, classes);
    const std::int64_t best = std::ranges::max_element(wanted) - wanted.begin();
    std::int64_t second = best == 0 ? 1 : 0;
    for (std::int64_t other = 0; other < classes; ++other) {
      if (other != best && wanted[other] > wanted[second]) second = other;
    }
    const double lead = wanted[best] - wanted[second];
    if (std::isnan(lead)) continue;
    answers.push_back(
        {best, std::ranges::max_element(got) - got.begin(), lead, std::abs(got[best] - got[second] - lead)});
  }
  return answers;
}

/// Among a hundred samples, the few answers that change are mostly chance. So this takes the closest calls to
/// be spread evenly, and asks how many of them shifts of the observed size would overturn.
double expectedDisagreement(std::vector<Answer> answers) {
  constexpr double kCloseShare = 0.2;
  constexpr double kSafety = 1.3;
  std::ranges::sort(answers, {}, &Answer::lead);
  const auto close = static_cast<std::size_t>(kCloseShare * static_cast<double>(answers.size()));
  if (close < 2 || !(answers[close].lead > 0)) return 0;
  double overturned = 0;
  for (const Answer& answer : std::span(answers).first(close))
    overturned += std::fmin(answer.shift / answers[close].lead, 1.0) / 2;
  return kSafety * overturned / static_cast<double>(answers.size());
}

/// One sample alone never decides.
double shareBeyondChance(std::int64_t count, std::size_t among) {
  return count > 1 ? static_cast<double>(count) / static_cast<double>(among) : 0;
}

}  // namespace

Judge::Judge(const Model& original, const SampleSet& samples, const ImageSettings& images, int threads,
             const Progress& progress)
    : original_(original), samples_(samples), images_(images), threads_(threads) {
  constexpr std::int64_t kMostKeptBytes = std::int64_t{256} << 20U;
  FactTable facts(original, samples.unseenSizes);
  facts.inferAll(progress.slice(0, 0));
  parts_ = outputPartsOf(original, facts, samples.data.get());
  std::int64_t bytes = 1;
  for (const Port& port : original.graph().outputs) bytes += facts.of(port.value).byteSize().value_or(0);
  expected_ = outputsOf(original, std::clamp<std::size_t>(kMostKeptBytes / bytes, 1, samples.unseen.size()),
                        progress.slice(0, 0.5));

  // Scores are for an output that has one meaning.
  if (!samples.data || samples.data->targets.count() == 0 || parts_.size() != 1) return;
  Ints all;
  for (std::size_t batch = 0; batch < expected_.size(); ++batch)
    all.insert(all.end(), samples.unseen[batch].begin(), samples.unseen[batch].end());
  const Predictions predictions =
      predict(original, samples.data, all, threads, progress.slice(0.5, 1), images);
  if (!predictions.hasTruths()) return;
  scored_ = std::move(all);
  score_ = Scores(predictions).summary();
  if (!predictions.classNames.empty()) trueClasses_ = predictions.truths;
}

Model Judge::withPortsOfOriginal(const Model& other) const {
  std::set<std::string> floats;
  for (const PortSide side : {PortSide::Input, PortSide::Output}) {
    for (const Port& port : original_.graph().ports(side)) {
      if (port.declared.element == ElementType::Float32) floats.insert(original_.value(port.value).name);
    }
  }
  return withFloatPorts(other, floats);
}

std::vector<Judge::Outputs> Judge::outputsOf(const Model& model, std::size_t batches,
                                             const Progress& progress) const {
  Engine engine(model);
  std::vector<Outputs> all(batches);
  for (std::size_t batch = 0; batch < batches; ++batch) {
    const double done = static_cast<double>(batch) / static_cast<double>(batches);
    progress.report(done);
    const NamedTensors outputs = engine.run(fitToInputs(model, samples_.inputsOf(samples_.unseen[batch])),
                                            {.threads = threads_,
                                             .progress = progress.slice(done, done),
                                             .maxSubgraphRuns = RunOptions::kTrialSubgraphRuns});
    for (const Port& port : original_.graph().outputs) {
      const std::string& name = original_.value(port.value).name;
      if (!outputs.contains(name)) fail("the second model has no output '{}'", name);
      all[batch].push_back(outputs.at(name));
    }
  }
  return all;
}

Fidelity Judge::measure(const Model& other, std::int64_t samples, const Progress& progress) const {
  const std::int64_t perBatch = std::ssize(samples_.unseen.front());
  const std::vector<Outputs> actual =
      outputsOf(withPortsOfOriginal(other),
                std::min<std::size_t>(ceilDivide(samples, perBatch), expected_.size()), progress);
  Fidelity fidelity{.samples = perBatch * std::ssize(actual)};
  Damage& damage = fidelity.damage;
  for (const OutputPart& part : parts_) {
    PartValues values;
    for (std::size_t batch = 0; batch < actual.size(); ++batch)
      values.add(part, expected_[batch][part.output], actual[batch][part.output]);
    PartFidelity& own = fidelity.parts.emplace_back(closenessOf(values));
    own.name = part.name;
    const bool areLabels = !isFloating(expected_.front()[part.output].type());
    std::vector<Answer> answers = part.classes > 1 ? answersIn(values, part.classes) : std::vector<Answer>();
    for (std::size_t at = 0; areLabels && at < values.expected.size(); ++at)
      answers.push_back({0, values.expected[at] == values.actual[at] ? 0 : 1});
    if ((!part.isOnlyRanked && !areLabels) || std::isinf(own.error))
      damage.error = std::max(damage.error, own.error);
    if (answers.empty()) continue;

    const std::int64_t changed =
        std::ranges::count_if(answers, [](const Answer& answer) { return answer.expected != answer.actual; });
    own.agreement = 1 - static_cast<double>(changed) / static_cast<double>(answers.size());
    damage.disagreement = std::max(
        {damage.disagreement, shareBeyondChance(changed, answers.size()), expectedDisagreement(answers)});
    if (areLabels || trueClasses_.size() * actual.size() != answers.size() * expected_.size()) continue;
    std::int64_t lost = 0;
    for (std::size_t at = 0; at < answers.size(); ++at) {
      const auto isRight = [&](std::int64_t answer) {
        return static_cast<double>(answer) == trueClasses_[at] ? 1 : 0;
      };
      lost += isRight(answers[at].expected) - isRight(answers[at].actual);
    }
    damage.loss = shareBeyondChance(lost, answers.size());
  }
  return fidelity;
}

Fidelity Judge::measureAndScore(const Model& other, const Progress& progress) const {
  Fidelity fidelity = measure(other, INT64_MAX, progress.slice(0, 0.5));
  if (scored_.empty()) return fidelity;
  fidelity.scoreBefore = score_;
  fidelity.scoreAfter = Scores(predict(withPortsOfOriginal(other), samples_.data, scored_, threads_,
                                       progress.slice(0.5, 1), images_))
                            .summary();
  return fidelity;
}

}  // namespace gw

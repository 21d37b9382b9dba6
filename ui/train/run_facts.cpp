#include "ui/train/run_facts.h"

#include "core/base/text.h"
#include "core/train/loop/updater.h"

namespace gw {
namespace {

std::string peakOf(const Schedule& schedule, const TrainingRun& run) {
  constexpr std::int64_t kLooks = 500;
  double peak = 0;
  for (std::int64_t look = 0; look < kLooks; ++look)
    peak = std::max(peak, run.valueOf(schedule, run.steps * look / kLooks));
  return formatNumber(roundToDigits(peak, 2));
}

void addSchedules(RunFacts& facts, const ScheduleSet& set, const TrainingRun& run, const StepRates& usual) {
  for (const auto& [role, name, value] : {std::tuple(ScheduleRole::LearningRate, "lr", usual.rate),
                                          {ScheduleRole::Momentum, "momentum", usual.momentum},
                                          {ScheduleRole::WeightDecay, "weight_decay", usual.decay}}) {
    const auto entry = std::ranges::find(set.entries, role, &NamedSchedule::role);
    facts[name] = entry == set.entries.end() ? formatNumber(value) : peakOf(entry->schedule, run);
    if (role == ScheduleRole::LearningRate && entry != set.entries.end())
      facts["schedule"] = entry->schedule.kind().title;
  }
}

RunFacts networkFacts(const std::string& model, const DataSource& data, const TrainingSettings& settings) {
  const auto yesOrNo = [](bool flag) { return flag ? "yes" : "no"; };
  const auto count = [](auto number) { return std::to_string(number); };
  return {{"model", model},
          {"data", data.path.filename()},
          {"source", data.path},
          {"optimizer", std::string(updaterNamed(settings.updater).title)},
          {"batch_size", count(settings.batch)},
          {"epochs", count(settings.epochs)},
          {"seed", count(settings.seed)},
          {"shuffle", yesOrNo(settings.shuffles)},
          {"validation", settings.validation ? formatNumber(*settings.validation) : "usual"},
          {"workers", count(settings.workers)},
          {"sharing", std::string(kUpdateSharingNames.at(static_cast<std::size_t>(settings.sharing)))},
          {"l1", formatNumber(settings.l1)},
          {"l2", formatNumber(settings.l2)},
          {"clip_grad_norm", formatNumber(settings.clipNorm)},
          {"clip_grad_value", formatNumber(settings.clipValue)},
          {"frozen", count(settings.frozen.size())},
          {"reinitialize", yesOrNo(settings.reinitializes)},
          {"standardize", yesOrNo(settings.standardizes)},
          {"patience", count(settings.patience)},
          {"plateau", settings.plateau.patience
                          ? fmt::format("{} ×{}", *settings.plateau.patience, settings.plateau.factor)
                          : "no"},
          {"flip", yesOrNo(settings.images.flips)},
          {"crop", count(settings.images.cropPadding)},
          {"mean", settings.images.mean.empty() ? "usual" : join(settings.images.mean, " ", formatNumber)},
          {"std",
           settings.images.deviation.empty() ? "usual" : join(settings.images.deviation, " ", formatNumber)}};
}

}  // namespace

RunFacts factsOf(const RunStart& start) {
  RunFacts facts;
  if (const TrainingTask* task = start.network.get()) {
    facts = networkFacts(start.options.modelName, task->data->source, task->settings);
    facts["data"] = task->data->title;
    facts["target"] = task->data->targetName;
    facts["features"] = std::to_string(elementCount(task->feeds.front().sampleShape));
    facts["weights"] = formatCount(task->trainedCount());
    facts["loss"] = kLossNames.at(static_cast<std::size_t>(task->targets.loss));
    addSchedules(facts, start.schedules, start.run(), updaterNamed(task->settings.updater).defaults);
    return facts;
  }
  const EmbeddingSettings& words = start.words->settings();
  facts = {{"model", "Word vectors"},
           {"data", start.options.modelName},
           {"loss", fmt::format("{}, {}{}", kEmbeddingMethodNames.at(static_cast<std::size_t>(words.method)),
                                formatCount(words.negatives, "negative"), words.usesTree ? ", tree" : "")},
           {"width", std::to_string(words.width)},
           {"window", std::to_string(words.window)},
           {"subsampling", formatNumber(words.subsampling)},
           {"epochs", std::to_string(words.epochs)},
           {"seed", std::to_string(words.seed)}};
  addSchedules(facts, start.schedules, start.run(), {EmbeddingSettings::kDefaultRate});
  return facts;
}

RunFacts factsOf(const Checkpoint& checkpoint) {
  RunFacts facts = networkFacts(checkpoint.modelName, checkpoint.data, checkpoint.settings);
  if (checkpoint.data.path.empty()) facts.erase("data");
  addSchedules(facts, checkpoint.schedules, checkpoint.schedules.run,
               updaterNamed(checkpoint.settings.updater).defaults);
  return facts;
}

std::string factOf(const RunFacts& facts, const std::string& name) {
  return facts.contains(name) ? facts.at(name) : std::string();
}

bool areComparable(const RunFacts& a, const RunFacts& b) {
  return std::ranges::all_of(std::array{"data", "source", "target", "loss"}, [&](const char* name) {
    return !a.contains(name) || !b.contains(name) || a.at(name) == b.at(name);
  });
}

std::string differencesOf(const RunFacts& own, const std::vector<const RunFacts*>& all) {
  std::vector<std::string> parts;
  for (const auto& fact : own) {
    const std::string& name = fact.first;
    const auto differs = [&](const RunFacts* other) {
      return factOf(*other, "data") == factOf(own, "data") && other->contains(name) &&
             other->at(name) != fact.second;
    };
    if (name != "model" && std::ranges::any_of(all, differs)) parts.push_back(name + ' ' + fact.second);
  }
  return join(parts, ", ");
}

}  // namespace gw

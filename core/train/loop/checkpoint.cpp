#include "core/train/loop/checkpoint.h"

#include "core/base/mapped_file.h"
#include "core/base/zip_archive.h"
#include "core/data/source_fields.h"
#include "core/graph/statistics.h"
#include "core/onnx/model_file.h"
#include "core/schedule/json_document.h"
#include "core/schedule/set_json.h"
#include "core/train/settings_fields.h"

namespace gw {
namespace {

constexpr std::string_view kCheckpointFormat = "graphwright-checkpoint";

constexpr std::string_view kBestPrefix = "best/";

void describe(JsonFields& fields, Plateau& plateau) {
  fields.value("best", plateau.best);
  fields.value("bad_epochs", plateau.badEpochs);
  fields.value("cooldown", plateau.cooldownLeft);
  fields.objects("cuts", plateau.cuts, INT32_MAX, [](JsonFields& inner, Plateau::Cut& cut) {
    inner.value("step", cut.firstStep);
    inner.value("scale", cut.scale);
  });
  if (plateau.badEpochs > INT32_MAX || plateau.cooldownLeft < 0 ||
      !std::ranges::is_sorted(plateau.cuts, {}, &Plateau::Cut::firstStep))
    fail("it is damaged");
}

void takeBestWeights(Checkpoint& checkpoint) {
  NamedTensors best;
  std::erase_if(checkpoint.arrays, [&](const auto& entry) {
    return entry.first.starts_with(kBestPrefix) &&
           best.emplace(entry.first.substr(kBestPrefix.size()), entry.second).second;
  });
  if (best.empty() == checkpoint.history.best.has_value()) fail("its best epoch is damaged");
  if (!best.empty()) checkpoint.bestWeights = std::make_shared<const NamedTensors>(std::move(best));
}

void describe(JsonFields& root, Checkpoint& checkpoint, Ints& steeredAt) {
  std::string format(kCheckpointFormat);
  std::int64_t version = Checkpoint::kVersion;
  root.value("format", format);
  root.value("version", version);
  root.value("model", checkpoint.modelName);
  root.object("data", [&](JsonFields& fields) {
    fields.value("path", checkpoint.data.path);
    describeReading(fields, checkpoint.data);
    fields.value("fingerprint", checkpoint.dataFingerprint);
  });
  root.object("settings", [&](JsonFields& fields) { describe(fields, checkpoint.settings); });
  root.value("steps", checkpoint.steps);
  root.value("steered_at", steeredAt);
  root.value("run", checkpoint.runId);
  bool followsVersion1 = version == 1 || checkpoint.settings.followsVersion1;
  root.value("follows_version_1", followsVersion1);
  checkpoint.settings.followsVersion1 = checkpoint.data.followsVersion1 = followsVersion1;
  describeBest(root, checkpoint.history.best);
  root.object("plateau", [&](JsonFields& fields) { describe(fields, checkpoint.plateau); });
}

Checkpoint parseCheckpoint(std::string_view content) {
  const ZipArchive archive(content, "a checkpoint");
  std::map<std::string, ZipArchive::Entry> entries;
  for (const ZipArchive::Entry& entry : archive.entries()) entries.emplace(entry.name, entry);
  // Each entry is read at most once, and all but the arrays share one allowance.
  std::uint64_t allowed = INT32_MAX;
  const auto take = [&](const std::string& name, std::uint64_t most) -> std::optional<std::string> {
    const auto entry = entries.extract(name);
    if (!entry) return std::nullopt;
    if (entry.mapped().size > std::min(most, allowed)) fail("its '{}' is too large", name);
    allowed -= entry.mapped().size;
    return archive.read(entry.mapped());
  };
  const Json root = parseJson(take("checkpoint.json", kMaxJsonBytes).value_or("{}"));
  requireFormat(root, kCheckpointFormat, Checkpoint::kVersion, "checkpoint");
  Checkpoint checkpoint{.steps = -1};
  Ints steeredAt;
  JsonFields::read(root, [&](JsonFields& fields) { describe(fields, checkpoint, steeredAt); });
  if (checkpoint.steps < 0) fail("it is damaged");
  checkpoint.settings.requireValid();
  if (!checkpoint.schedules.run.knowsEpochs()) fail("it is damaged");
  checkpoint.arrays = parseNpz(content);
  takeBestWeights(checkpoint);
  if (const std::optional<std::string> model = take("model.onnx", allowed))
    checkpoint.model = std::make_shared<const Model>(parseModel(*model));
  if (const std::optional<std::string> text = take("schedules.json", kMaxJsonBytes))
    checkpoint.schedules = readScheduleSet(parseJson(*text));
  for (const std::int64_t step : steeredAt) {
    const std::string text = take(fmt::format("past/{}.json", step), kMaxJsonBytes).value_or("{}");
    checkpoint.pastSchedules.push_back({step, readScheduleSet(parseJson(text)).entries.front().schedule});
  }
  for (const auto& [key, curve] : RunHistory::kCurves) {
    if (const auto stored = checkpoint.arrays.extract(fmt::format("history/{}", key)))
      checkpoint.history.*curve = BoundedSeries::fromFlattened(stored.mapped().values<double>());
  }
  return checkpoint;
}

}  // namespace

void Checkpoint::requireData(const Dataset& given, std::uint64_t fingerprint) const {
  if (dataFingerprint != 0 && fingerprint != dataFingerprint)
    fail("the checkpoint was made with other data than {}", given.title);
}

void saveCheckpoint(const Checkpoint& checkpoint, const std::filesystem::path& path) {
  constexpr std::int64_t kLargestEmbeddedModel = std::int64_t{1} << 30U;
  ZipArchive archive;
  const auto put = [&](const std::string& name, std::string content) {
    archive.put(name, std::move(content), ZipArchive::Method::Store);
  };
  Ints steeredAt;
  for (const auto& [step, schedule] : checkpoint.pastSchedules) {
    steeredAt.push_back(step);
    put(fmt::format("past/{}.json", step),
        formatScheduleSet({checkpoint.schedules.run, {{"Learning rate", schedule}}}));
  }
  Checkpoint described = checkpoint;
  put("checkpoint.json", JsonFields::write([&](JsonFields& root) { describe(root, described, steeredAt); }));
  if (!checkpoint.schedules.entries.empty()) put("schedules.json", formatScheduleSet(checkpoint.schedules));
  if (checkpoint.model && statisticsOf(*checkpoint.model).weightBytes <= kLargestEmbeddedModel)
    put("model.onnx", serializeModel(*checkpoint.model));
  for (const auto& [key, curve] : RunHistory::kCurves) {
    const BoundedSeries& series = checkpoint.history.*curve;
    put(fmt::format("history/{}.npy", key),
        formatNpy(Tensor::of({std::ssize(series.points()), 3}, series.flattened())));
  }
  for (const auto& [key, array] : checkpoint.arrays) put(key + ".npy", formatNpy(array));
  for (const auto& [name, weight] : checkpoint.bestWeights ? *checkpoint.bestWeights : NamedTensors())
    put(fmt::format("{}{}.npy", kBestPrefix, name), formatNpy(weight));
  std::move(archive).saveAs(path);
}

Checkpoint loadCheckpoint(const std::filesystem::path& path) {
  try {
    return parseCheckpoint(MappedFile(path).bytes());
  } catch (const Error& error) {
    fail("{}: {}", path.string(), error.what());
  }
}

}  // namespace gw

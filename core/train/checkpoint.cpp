#include "core/train/checkpoint.h"

#include <nlohmann/json.hpp>

#include "core/base/mapped_file.h"
#include "core/base/zip_archive.h"
#include "core/graph/statistics.h"
#include "core/onnx/model_file.h"
#include "core/schedule/schedule_file.h"
#include "core/schedule/set_json.h"

namespace gw {
namespace {

using Document = nlohmann::json;

constexpr std::string_view kCheckpointFormat = "graphwright-checkpoint";

/// Calls `visit(key, field)` for each setting that is stored as it is.
template <class Settings, class Visit>
void forEachPlainSetting(Settings& settings, const Visit& visit) {
  visit("updater", settings.updater);
  visit("batch", settings.batch);
  visit("epochs", settings.epochs);
  visit("seed", settings.seed);
  visit("shuffle", settings.shuffles);
  visit("threads", settings.threads);
  visit("workers", settings.workers);
  visit("l1", settings.l1);
  visit("l2", settings.l2);
  visit("clip_norm", settings.clipNorm);
  visit("clip_value", settings.clipValue);
  visit("frozen", settings.frozen);
  visit("reinitialize", settings.reinitializes);
  visit("standardize", settings.standardizes);
}

constexpr std::array<std::pair<const char*, BoundedSeries RunHistory::*>, 6> kCurves{
    {{"history/loss", &RunHistory::loss},
     {"history/accuracy", &RunHistory::accuracy},
     {"history/rate", &RunHistory::rate},
     {"history/throughput", &RunHistory::throughput},
     {"history/validation_loss", &RunHistory::validationLoss},
     {"history/validation_accuracy", &RunHistory::validationAccuracy}}};

Document documentOf(const TrainingSettings& settings) {
  Document document{{"sharing", kUpdateSharingNames.at(static_cast<std::size_t>(settings.sharing))}};
  forEachPlainSetting(settings, [&](const char* key, const auto& field) { document[key] = field; });
  if (settings.loss) document["loss"] = kLossNames.at(static_cast<std::size_t>(*settings.loss));
  if (settings.validation) document["validation"] = *settings.validation;
  return document;
}

TrainingSettings settingsIn(const Document& document) {
  TrainingSettings settings{.sharing = updateSharingNamed(document.at("sharing").get<std::string>())};
  forEachPlainSetting(settings, [&](const char* key, auto& field) { document.at(key).get_to(field); });
  if (document.contains("loss")) settings.loss = lossNamed(document.at("loss").get<std::string>());
  if (document.contains("validation")) settings.validation = document.at("validation").get<double>();
  settings.requireValid();
  return settings;
}

Tensor arrayOf(const BoundedSeries& series) {
  std::vector<double> numbers;
  for (const BoundedSeries::Point& point : series.points())
    numbers.insert(numbers.end(), {point.x, point.y, point.count});
  return Tensor::of({std::ssize(series.points()), 3}, numbers);
}

BoundedSeries seriesIn(const Tensor& array) {
  std::vector<BoundedSeries::Point> points;
  const std::span<const double> numbers = array.values<double>();
  for (std::size_t at = 0; at + 2 < numbers.size(); at += 3)
    points.push_back({numbers[at], numbers[at + 1], numbers[at + 2]});
  return BoundedSeries(std::move(points));
}

Checkpoint parseCheckpoint(std::string_view content) {
  const ZipArchive archive(content, "a checkpoint");
  const std::vector<ZipArchive::Entry> entries = archive.entries();
  const auto read = [&](const std::string& name) -> std::optional<std::string> {
    const auto found = std::ranges::find(entries, name, &ZipArchive::Entry::name);
    if (found != entries.end() && found->size > INT32_MAX) fail("its '{}' is too large", name);
    return found == entries.end() ? std::nullopt : std::optional(archive.read(*found));
  };
  const Document root = Document::parse(read("checkpoint.json").value_or("{}"));
  if (root.value("format", "") != kCheckpointFormat) fail("it is not a checkpoint");
  if (root.at("version") != Checkpoint::kVersion)
    fail("it is of version {}, which needs a newer Graphwright", root.at("version").dump());
  Checkpoint checkpoint{.modelName = root.at("model"),
                        .data = {root.at("data").at("path").get<std::string>(), root.at("data").at("target")},
                        .dataFingerprint = root.at("data").at("fingerprint"),
                        .settings = settingsIn(root.at("settings")),
                        .steps = root.at("steps"),
                        .arrays = parseNpz(content)};
  if (checkpoint.steps < 0) fail("it is damaged");
  if (const std::optional<std::string> model = read("model.onnx"))
    checkpoint.model = std::make_shared<const Model>(parseModel(*model));
  if (const std::optional<std::string> text = read("schedules.json"))
    checkpoint.schedules = parseSchedules(*text).set;
  for (const std::int64_t step : root.at("steered_at").get<Ints>())
    checkpoint.pastSchedules.push_back(
        {step,
         parseSchedules(read(fmt::format("past/{}.json", step)).value_or("")).set.entries.at(0).schedule});
  for (const auto& [key, curve] : kCurves) {
    if (auto stored = checkpoint.arrays.extract(key)) checkpoint.history.*curve = seriesIn(stored.mapped());
  }
  return checkpoint;
}

}  // namespace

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
  const Document root{{"format", kCheckpointFormat},
                      {"version", Checkpoint::kVersion},
                      {"model", checkpoint.modelName},
                      {"data",
                       {{"path", checkpoint.data.path.string()},
                        {"target", checkpoint.data.target},
                        {"fingerprint", checkpoint.dataFingerprint}}},
                      {"settings", documentOf(checkpoint.settings)},
                      {"steps", checkpoint.steps},
                      {"steered_at", steeredAt}};
  put("checkpoint.json", root.dump(2, ' ', false, Document::error_handler_t::replace));
  if (!checkpoint.schedules.entries.empty()) put("schedules.json", formatScheduleSet(checkpoint.schedules));
  if (checkpoint.model && statisticsOf(*checkpoint.model).weightBytes <= kLargestEmbeddedModel)
    put("model.onnx", serializeModel(*checkpoint.model));
  for (const auto& [key, curve] : kCurves)
    put(fmt::format("{}.npy", key), formatNpy(arrayOf(checkpoint.history.*curve)));
  for (const auto& [key, array] : checkpoint.arrays) put(key + ".npy", formatNpy(array));
  std::move(archive).saveAs(path);
}

Checkpoint loadCheckpoint(const std::filesystem::path& path) {
  const MappedFile file = explainFailure([&] { return path.string(); }, [&] { return MappedFile(path); });
  try {
    return parseCheckpoint(file.bytes());
  } catch (const Error& error) {
    fail("{}: {}", path.string(), error.what());
  } catch (const Document::exception& error) {
    fail("{}: it is damaged ({})", path.string(), error.what());
  }
}

}  // namespace gw

#include "core/schedule/schedule_file.h"

#include <algorithm>

#include "core/base/atomic_file.h"
#include "core/base/mapped_file.h"
#include "core/base/text.h"
#include "core/base/zip_archive.h"
#include "core/schedule/code_export.h"
#include "core/schedule/constructor_call.h"
#include "core/schedule/editing.h"
#include "core/schedule/json_document.h"
#include "core/schedule/nd4j_json.h"
#include "core/schedule/point_table.h"
#include "core/schedule/set_json.h"

namespace gw {
namespace {

using Format = ScheduleFile::Format;

constexpr const char* kConfiguration = "configuration.json";

bool isZip(std::string_view content) {
  return content.starts_with("PK\x03\x04");
}

void requireWithinLimit(std::uint64_t bytes) {
  if (bytes > kMaxJsonBytes) fail("is larger than {}, the limit for a schedule", formatBytes(kMaxJsonBytes));
}

std::string configurationIn(const ZipArchive& archive) {
  const std::vector<ZipArchive::Entry> entries = archive.entries();
  const auto entry = std::ranges::find(entries, kConfiguration, &ZipArchive::Entry::name);
  if (entry == entries.end()) fail("is no DL4J model, since it holds no {}", kConfiguration);
  requireWithinLimit(entry->size);
  return archive.read(*entry);
}

ScheduleFile fromConfiguration(std::string_view json) {
  ScheduleFile file{Format::Dl4j};
  file.network = parseDl4jNetwork(json, file.notes);
  std::vector<NamedSchedule>& entries = file.set.entries;
  for (const Dl4jSlot& slot : file.network.places) {
    if (slot.isConstant) continue;
    if (!slot.schedule) {
      file.notes.push_back(
          fmt::format("The {} of {} is left out: {}.", slot.purpose, slot.layer, slot.problem));
      continue;
    }
    // Every layer has its own copy, and drawing them all would show nothing more.
    const bool isShown = slot.role == ScheduleRole::LearningRate &&
                         std::ranges::count(entries, *slot.schedule, &NamedSchedule::schedule) == 0;
    entries.push_back({fmt::format("{}: {}", slot.layer, slot.purpose),
                       *slot.schedule,
                       slot.role,
                       isShown,
                       {slot.pointer}});
  }
  return file;
}

ScheduleFile fromJson(std::string_view json, const std::string& name) {
  const JsonDocument document(json);
  const Json& root = document.root;
  if (lowerCase(textOf(propertyOf(root, "format"))) == kScheduleSetFormat)
    return {Format::Own, readScheduleSet(root)};
  if (propertyOf(root, "confs") || propertyOf(root, "vertices") ||
      (propertyOf(root, "@class") && !document.candidates.empty()))
    return fromConfiguration(json);
  if (!propertyOf(root, "@class") && !propertyOf(root, "class"))
    fail(
        R"(is not a schedule: it has no "@class" as ND4J's have, no "class" as PyTorch's have, and no DL4J layers)");
  ScheduleFile file{propertyOf(root, "@class") ? Format::Nd4j : Format::PyTorch};
  file.set.entries.push_back({name, file.format == Format::Nd4j ? readNd4jSchedule(root, file.notes)
                                                                : readPyTorchSchedule(root, file.notes)});
  return file;
}

ScheduleFile fromContent(std::string_view content, const std::string& name) {
  if (isZip(content)) return fromConfiguration(configurationIn(ZipArchive(content)));
  requireWithinLimit(content.size());
  const std::string_view text = trimmed(withoutByteOrderMark(content));
  // Also after a comment or other text, so that the message is about JSON and not about a table.
  const std::size_t brace = text.find('{');
  const bool hasObject =
      brace != std::string_view::npos && (brace == 0 || trimmed(text.substr(brace + 1)).starts_with('"'));
  if (text.empty() || hasObject || text.starts_with("[[") || text.starts_with("[{"))
    return fromJson(content, name);
  ScheduleFile file{Format::Table};
  PointTable table;
  try {
    table = parsePointTable(content, file.notes);
  } catch (const Error&) {
    // Only now, since a table's title may name a scheduler.
    if (!mentionsConstructor(text)) throw;
    file = {Format::PyTorch};
    file.set.entries.push_back({name, parseConstructorCall(content, file.notes)});
    return file;
  }
  file.set.entries.push_back(
      {name, Schedule::map(table.unit.value_or(ScheduleUnit::Iteration), std::move(table.points))});
  return file;
}

}  // namespace

ScheduleFile parseSchedules(std::string_view content, const std::string& name) {
  ScheduleFile file = fromContent(content, name);
  if (file.format != Format::Own) file.set.run = runToShow(file.set.entries);
  return file;
}

TrainingRun runToShow(const std::vector<NamedSchedule>& entries) {
  std::int64_t steps = 0;
  for (const NamedSchedule& entry : entries) {
    if (entry.schedule.kind().name != "FixedSchedule") steps = std::max(steps, naturalLength(entry.schedule));
  }
  return {.steps = steps > 0 ? steps : TrainingRun().steps, .datasetSize = 0};
}

ScheduleFile loadSchedules(const std::filesystem::path& path) {
  return explainFailure([&] { return path.string(); },
                        [&] { return parseSchedules(MappedFile(path).bytes(), path.stem().string()); });
}

bool isZipFile(const std::filesystem::path& path) {
  try {
    return isZip(MappedFile(path).bytes());
  } catch (const Error&) {
    return false;  // Whoever opens it will say why it cannot be read.
  }
}

void writeValues(const Schedule& schedule, const TrainingRun& run,
                 const std::function<void(std::string_view)>& write, const Progress& progress) {
  std::string piece = run.knowsEpochs()
                          ? "iteration,epoch,value\n"
                          : (schedule.unit() == ScheduleUnit::Epoch ? "epoch,value\n" : "iteration,value\n");
  for (std::int64_t iteration = 0; iteration < run.steps; ++iteration) {
    if (run.knowsEpochs()) piece += fmt::format("{},", iteration);
    piece += fmt::format("{},{}\n", iteration / run.iterationsPerEpoch(), run.valueOf(schedule, iteration));
    if (piece.size() < 1U << 16U) continue;
    progress.report(static_cast<double>(iteration) / static_cast<double>(run.steps));
    write(std::exchange(piece, {}));
  }
  write(piece);
}

void writeSchedule(const NamedSchedule& entry, const TrainingRun& run, ScheduleExport format,
                   const std::function<void(std::string_view)>& write, const Progress& progress) {
  if (format == ScheduleExport::Csv) return writeValues(entry.schedule, run, write, progress);
  run.requireValid();
  if (format == ScheduleExport::Own) return write(formatScheduleSet({run, {entry}}));
  if (format == ScheduleExport::PyTorch) return write(formatPyTorchModule(entry, run, progress));
  write(
      (format == ScheduleExport::Java ? formatJavaCode : formatNd4jSchedule)(entry.schedule, run, progress));
}

void exportSchedule(const NamedSchedule& entry, const TrainingRun& run, ScheduleExport format,
                    const std::filesystem::path& path, const Progress& progress) {
  AtomicFile file(path);
  writeSchedule(entry, run, format, [&](std::string_view piece) { file.write(piece); }, progress);
  file.commit();
}

std::string noteOnExport(const NamedSchedule& entry, const TrainingRun& run, ScheduleExport format) {
  const std::string length =
      formatCount(run.steps, run.knowsEpochs() || entry.schedule.followsIterations() ? "iteration" : "epoch");
  if (format == ScheduleExport::PyTorch) {
    Notes notes;
    if (!hasPythonCode(entry))
      notes.push_back(fmt::format("'{}' has no formula in one counter, so it is written as a map over {}.",
                                  entry.name, length));
    if (dropsMomentumInPython(entry))
      notes.emplace_back("The code sets only the rate, and does not cycle the momentum.");
    return join(notes, " ");
  }
  const bool becomesMap = format == ScheduleExport::Java
                              ? !hasJavaCode(entry.schedule)
                              : format == ScheduleExport::Nd4j && !hasNd4jJson(entry.schedule);
  if (!becomesMap) return {};
  return fmt::format("ND4J cannot hold '{}' as it is, so it is written as a map over {}.", entry.name,
                     length);
}

void saveDl4jCopy(const std::filesystem::path& original, const ScheduleSet& set,
                  const std::filesystem::path& copy, const Progress& progress) {
  explainFailure([&] { return original.string(); },
                 [&] {
                   const MappedFile file(original);
                   if (!isZip(file.bytes())) {
                     requireWithinLimit(file.bytes().size());
                     return writeFileAtomically(copy, withSchedulesReplaced(file.bytes(), set, progress));
                   }
                   ZipArchive archive(file.bytes());
                   archive.put(kConfiguration, withSchedulesReplaced(configurationIn(archive), set, progress),
                               ZipArchive::Method::Deflate);
                   std::move(archive).saveAs(copy);
                 });
}

ScheduleExport exportFormatOf(const std::filesystem::path& path, ScheduleExport forJson) {
  const std::string ending = lowerCase(path.extension().string());
  if (ending == ".json") return forJson;
  if (ending == ".py") return ScheduleExport::PyTorch;
  if (ending == ".java") return ScheduleExport::Java;
  if (ending != ".csv") failUsage("{} must end in .json, .py, .java or .csv", path.string());
  return ScheduleExport::Csv;
}

}  // namespace gw

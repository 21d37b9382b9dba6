#include "ui/schedule/schedule_files.h"

#include <QFileInfo>

#include "core/base/atomic_file.h"
#include "core/base/text.h"
#include "core/schedule/nd4j_json.h"
#include "core/schedule/presets.h"
#include "core/schedule/set_json.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/common/workspace.h"

namespace gw {
namespace {

using Format = ScheduleFile::Format;

bool isAllFromDl4j(const ScheduleSet& set) {
  return std::ranges::none_of(set.entries, [](const NamedSchedule& entry) { return entry.pointer.empty(); });
}

ScheduleExport exportFormatOf(const QString& path) {
  using enum ScheduleExport;
  const std::map<QString, ScheduleExport> formats{
      {"json", Nd4j}, {"py", PyTorch}, {"java", Java}, {"csv", Csv}};
  const auto found = formats.find(QFileInfo(path).suffix().toLower());
  if (found == formats.end()) failUsage("{} must end in .json, .py, .java or .csv", path.toStdString());
  return found->second;
}

}  // namespace

ScheduleFiles::ScheduleFiles(ScheduleDocument& document, Workspace& workspace)
    : document_(document), workspace_(workspace) {
  for (const Job* job : jobs()) connect(job, &Job::failed, &workspace, &Workspace::failed);
}

QString ScheduleFiles::suggestedPath(const QString& suffix) const {
  const QFileInfo file(path_);
  return (path_.isEmpty() ? QString("schedule") : file.path() + '/' + file.baseName()) + suffix;
}

void ScheduleFiles::declareReads(FileGate& gate) const {
  gate.reads(toPath(path_), format_ == Format::Dl4j ? FileRole::Dl4jNetwork : FileRole::Schedule);
  gate.reads(toPath(dl4jOriginal_), FileRole::Dl4jNetwork);
}

void ScheduleFiles::startNew() {
  settleEdits([this] { restore(std::nullopt); });
}

std::optional<ScheduleSet> ScheduleFiles::stored() const {
  return document_.set() == starterSet() ? std::nullopt : std::optional(document_.set());
}

void ScheduleFiles::restore(const std::optional<ScheduleSet>& set) {
  reading_.cancel();
  path_.clear();
  dl4jOriginal_.clear();
  format_ = Format::Own;
  document_.replace(set.value_or(starterSet()));
}

void ScheduleFiles::noteStored(const std::optional<ScheduleSet>& set) {
  if (path_.isEmpty() && set == stored()) document_.history().setClean();
  emit workspace_.summaryChanged();
}

void ScheduleFiles::read(const QString& path, const std::function<void(const ScheduleFile&)>& use) {
  reading_.start(tr("Opening %1").arg(QFileInfo(path).fileName()), [path, use](const Progress&) {
    ScheduleFile file = loadSchedules(toPath(path));
    if (file.set.entries.empty())
      fail("{} holds no schedule that can be read. {}", path.toStdString(), join(file.notes, " "));
    constexpr std::size_t kMostNotes = 4;
    file.notes.resize(std::min(file.notes.size(), kMostNotes));
    return [use, file] { use(file); };
  });
}

void ScheduleFiles::open(const QString& path) {
  read(path, [this, path](const ScheduleFile& file) {
    settleEdits([this, path, file] {
      path_ = path;
      format_ = file.format;
      dl4jOriginal_ = file.format == Format::Dl4j ? path : QString();
      document_.replace(file.set);
      emit workspace_.fileOpened(path);
      if (!file.notes.empty()) emit workspace_.warned(qt(join(file.notes, "\n")));
    });
  });
}

void ScheduleFiles::askToAdd() {
  askToOpen(&workspace_, tr("Add From File"), tr("Schedules (*.json *.csv *.tsv *.zip *.bin);;All files (*)"),
            [this](const QString& path) {
              read(path, [this](const ScheduleFile& file) {
                document_.history().beginMacro(tr("Add From File"));
                for (const NamedSchedule& entry : file.set.entries) document_.addSchedule(entry);
                document_.history().endMacro();
                if (!file.notes.empty()) emit workspace_.warned(qt(join(file.notes, "\n")));
              });
            });
}

void ScheduleFiles::save(const std::function<void()>& then) {
  const ScheduleSet& set = document_.set();
  if (format_ == Format::Dl4j && isAllFromDl4j(set))
    return path_ == dl4jOriginal_ ? askToSaveDl4jCopy(then) : write(path_, format_, then);
  const bool staysNd4j =
      format_ == Format::Nd4j && set.entries.size() == 1 && hasNd4jJson(document_.schedule());
  staysNd4j || (format_ == Format::Own && !path_.isEmpty()) ? write(path_, format_, then) : askToSaveAs(then);
}

void ScheduleFiles::askToSaveAs(const std::function<void()>& then) {
  askToSave(&workspace_, tr("Save Schedules"), tr("Graphwright schedules (*.json)"),
            suggestedPath(".schedules.json"), FileRole::Schedule,
            [this, then](const QString& path) { write(path, Format::Own, then); });
}

void ScheduleFiles::askToSaveDl4jCopy(const std::function<void()>& then) {
  // Graphwright's own file keeps each schedule's place in the network, but not where the network is.
  if (dl4jOriginal_.isEmpty()) {
    return askToOpen(&workspace_, tr("Choose the Network to Copy"),
                     tr("DL4J networks (*.json *.zip *.bin);;All files (*)"),
                     [this, then](const QString& path) {
                       dl4jOriginal_ = path;
                       askToSaveDl4jCopy(then);
                     });
  }
  const QString ending = QFileInfo(dl4jOriginal_).suffix();
  askToSave(&workspace_, tr("Save DL4J Copy"), tr("DL4J networks (*.%1)").arg(ending),
            suggestedPath(".edited." + ending), FileRole::Dl4jNetwork,
            [this, then](const QString& path) { write(path, Format::Dl4j, then); });
}

void ScheduleFiles::write(const QString& path, Format format, const std::function<void()>& then) {
  writing_.start(tr("Saving"), [this, path, format, then, set = document_.set(),
                                original = dl4jOriginal_](const Progress& progress) {
    if (format == Format::Dl4j) saveDl4jCopy(toPath(original), set, toPath(path), progress);
    if (format == Format::Nd4j)
      exportSchedule(set.entries.front(), set.run, ScheduleExport::Nd4j, toPath(path), progress);
    if (format == Format::Own) writeFileAtomically(toPath(path), formatScheduleSet(set));
    return [this, path, format, then, set] {
      // Edits made meanwhile are still unsaved, and so is whatever a network has no place for.
      const bool isWhole = set == document_.set() &&
                           (format != Format::Dl4j || (format_ == Format::Dl4j && isAllFromDl4j(set)));
      if (isWhole) {
        path_ = path;
        format_ = format;
        document_.history().setClean();
      }
      emit workspace_.summaryChanged();
      emit workspace_.fileSaved(path);
      const auto becameMap = std::ranges::find_if(set.entries, [](const NamedSchedule& entry) {
        return !entry.pointer.empty() && !hasNd4jJson(entry.schedule);
      });
      if (format == Format::Dl4j && becameMap != set.entries.end())
        emit workspace_.warned(qt(noteOnExport(*becameMap, set.run, ScheduleExport::Nd4j)));
      if (then && isWhole) then();
    };
  });
}

void ScheduleFiles::askToExport() {
  askToSave(&workspace_, tr("Export Schedule"),
            tr("ND4J JSON (*.json);;PyTorch module (*.py);;Java code (*.java);;Values (*.csv)"),
            suggestedPath(".nd4j.json"), FileRole::Export, [this](const QString& path) {
              writing_.start(tr("Exporting"), [this, path, entry = document_.entry(),
                                               run = document_.run()](const Progress& progress) {
                exportSchedule(entry, run, exportFormatOf(path), toPath(path), progress);
                return [this, path, note = qt(noteOnExport(entry, run, exportFormatOf(path)))] {
                  emit workspace_.exported(path);
                  if (!note.isEmpty()) emit workspace_.warned(note);
                };
              });
            });
}

void ScheduleFiles::settleEdits(const std::function<void()>& proceed) {
  if (!document_.hasUnsavedEdits()) return proceed();
  askAboutEdits(
      &workspace_, tr("Unsaved Schedules"), tr("Save the changes to “%1”?").arg(workspace_.documentName()),
      [this, proceed] { save(proceed); }, proceed);
}

}  // namespace gw

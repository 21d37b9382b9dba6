#include "ui/schedule/schedule_files.h"

#include <QCheckBox>
#include <QFileInfo>
#include <QMessageBox>

#include "core/base/atomic_file.h"
#include "core/base/text.h"
#include "core/schedule/dl4j_plan.h"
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
  return std::ranges::none_of(set.entries, [](const NamedSchedule& entry) { return entry.pointers.empty(); });
}

/// Long enough to show where the network stands.
std::int64_t runToResume(const ScheduleFile& file) {
  const std::int64_t count = file.network.countIn(file.set.entries.front().schedule.unit());
  return std::min<std::int64_t>(count < file.set.run.steps ? file.set.run.steps : count + file.set.run.steps,
                                INT32_MAX);
}

QString textOfPlan(const Dl4jPlan& plan) {
  static constexpr std::size_t kMostLines = 12;
  const auto lines = [](const Notes& notes) {
    return qt(join(std::span(notes).first(std::min(notes.size(), kMostLines)), "\n",
                   [](const std::string& note) { return note.substr(0, 300); })) +
           (notes.size() > kMostLines ? ScheduleFiles::tr("\nand %1 more").arg(notes.size() - kMostLines)
                                      : QString());
  };
  return ((plan.changes.empty() ? ScheduleFiles::tr("Nothing in the network would change.")
                                : ScheduleFiles::tr("The copy will differ in:\n") + lines(plan.changes)) +
          "\n\n" + lines(plan.cautions))
      .trimmed();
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
  return document_.isStarter() ? std::nullopt : std::optional(document_.set());
}

void ScheduleFiles::restore(const std::optional<ScheduleSet>& set) {
  reading_.cancel();
  path_.clear();
  dl4jOriginal_.clear();
  format_ = Format::Own;
  document_.setNetwork({});
  document_.replace(set.value_or(starterSet()), !set);
}

void ScheduleFiles::noteStored(const std::optional<ScheduleSet>& set) {
  if (path_.isEmpty() && set == stored()) document_.history().setClean();
  emit workspace_.summaryChanged();
}

void ScheduleFiles::read(const QString& path, const std::function<void(const ScheduleFile&)>& use) {
  reading_.start(tr("Opening %1").arg(QFileInfo(path).fileName()), [path, use](const Progress&) {
    ScheduleFile file = loadSchedules(toPath(path));
    if (file.format == Format::Dl4j) file.set.entries = entriesOf(file.network);
    if (file.set.entries.empty())
      fail("{} holds no schedule that can be read. {}", path.toStdString(), join(file.notes, " "));
    if (file.format == Format::Dl4j) file.set.run.steps = runToResume(file);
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
      document_.setNetwork(file.format == Format::Dl4j ? std::optional(file.network) : std::nullopt);
      document_.replace(file.set, file.format != Format::Own);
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
  // Work that a network has no place for must be kept elsewhere before it may be closed.
  if (format_ == Format::Dl4j && (!then || isAllFromDl4j(set))) return askToSaveDl4jCopy(then);
  const bool staysNd4j =
      format_ == Format::Nd4j && set.entries.size() == 1 && hasNd4jJson(document_.schedule());
  staysNd4j || (format_ == Format::Own && !path_.isEmpty()) ? write(path_, format_, then) : askToSaveAs(then);
}

void ScheduleFiles::askToSaveAs(const std::function<void()>& then) {
  askToSave(&workspace_, tr("Save Schedules"), tr("Graphwright schedules (*.json)"),
            suggestedPath(".schedules.json"), FileRole::Schedule,
            [this, then](const QString& path) { write(path, Format::Own, then); });
}

void ScheduleFiles::askForNetwork(const std::function<void()>& then) {
  askToOpen(
      &workspace_, tr("Choose a DL4J Network"), tr("DL4J networks (*.json *.zip *.bin);;All files (*)"),
      [this, then](const QString& path) {
        reading_.start(tr("Opening %1").arg(QFileInfo(path).fileName()), [this, path, then](const Progress&) {
          const ScheduleFile file = loadSchedules(toPath(path));
          if (file.format != Format::Dl4j) fail("{} is no DL4J configuration or model", path.toStdString());
          return [this, path, then, network = file.network] {
            dl4jOriginal_ = path;
            document_.setNetwork(network);
            document_.edit(tr("Choose Layers"), [&](ScheduleSet& set) {
              for (NamedSchedule& entry : set.entries)
                std::erase_if(entry.pointers,
                              [&](const std::string& pointer) { return !network.slotAt(pointer); });
            });
            if (std::ranges::all_of(document_.set().entries,
                                    [](const NamedSchedule& entry) { return entry.pointers.empty(); }))
              document_.copyToSameRole();
            if (then) then();
          };
        });
      });
}

void ScheduleFiles::askToSaveDl4jCopy(const std::function<void()>& then) {
  // Graphwright's own file keeps each schedule's place in the network, but not where the network is.
  if (!document_.network()) return askForNetwork([this, then] { askToSaveDl4jCopy(then); });
  const Dl4jPlan plan(document_.set(), *document_.network());
  auto* box = new QMessageBox(plan.cautions.empty() ? QMessageBox::NoIcon : QMessageBox::Warning,
                              tr("Save DL4J Copy"), {}, QMessageBox::Save | QMessageBox::Cancel, &workspace_);
  box->setAttribute(Qt::WA_DeleteOnClose);
  box->setTextFormat(Qt::PlainText);
  box->setText(textOfPlan(plan));
  if (!plan.late.empty()) box->setCheckBox(new QCheckBox(tr("Start the curves where the model resumes")));
  connect(box, &QMessageBox::finished, this, [this, box, then, late = plan.late](int answer) {
    const auto moveStarts = [&](ScheduleSet& set) {
      for (const std::size_t entry : late) startWhereItResumes(set, entry, *document_.network());
    };
    if (answer != QMessageBox::Save) return;
    if (late.empty() || !box->checkBox()->isChecked() || document_.edit(tr("Move the Start"), moveStarts))
      chooseDl4jCopy(then);
  });
  box->open();
}

void ScheduleFiles::chooseDl4jCopy(const std::function<void()>& then) {
  const QFileInfo original(dl4jOriginal_);
  const QString ending = original.suffix();
  askToSave(&workspace_, tr("Save DL4J Copy"), tr("DL4J networks (*.%1)").arg(ending),
            original.path() + '/' + original.baseName() + ".edited." + ending, FileRole::Dl4jNetwork,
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
      if (format == Format::Dl4j && document_.network()) {
        if (const Notes cautions = Dl4jPlan(set, *document_.network()).cautions; !cautions.empty())
          emit workspace_.warned(qt(join(cautions, " ")).left(600));
      }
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
                const ScheduleExport format = exportFormatOf(toPath(path), ScheduleExport::Nd4j);
                exportSchedule(entry, run, format, toPath(path), progress);
                return [this, path, note = qt(noteOnExport(entry, run, format))] {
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

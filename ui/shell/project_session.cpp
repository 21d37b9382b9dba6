#include "ui/shell/project_session.h"

#include <QDateTime>
#include <QFileInfo>
#include <QLocale>

#include "core/base/text.h"
#include "ui/common/banner.h"
#include "ui/common/text.h"
#include "ui/graph/document/graph_document.h"
#include "ui/schedule/schedule_workspace.h"
#include "ui/train/train_workspace.h"

namespace gw {

ProjectSession::ProjectSession(GraphDocument& graph, ScheduleWorkspace& schedules, TrainWorkspace& train,
                               Banner& offers)
    : graph_(graph),
      schedules_(schedules),
      train_(train),
      offers_(offers),
      blank_(snapshot()),
      saved_(blank_) {
  graph.files().setGuard([this](const ModelSource& next, const auto& proceed) { guardModel(next, proceed); });
  connect(&graph, &GraphDocument::modelChanged, this, &ProjectSession::leaveProjectOfOtherModel);
  connect(&graph, &GraphDocument::recipeChanged, this, &ProjectSession::noteEdit);
  connect(&schedules.document(), &ScheduleDocument::changed, this, &ProjectSession::noteEdit);
  connect(&schedules.history(), &QUndoStack::cleanChanged, this, &ProjectSession::noteEdit);
  connect(&train.setup(), &TrainSetup::changed, this, &ProjectSession::noteEdit);
  connect(&train.schedule(), &TrainSchedule::changed, this, &ProjectSession::noteEdit);
  connect(&train.runs(), &RunControl::listChanged, this, &ProjectSession::noteEdit);
  settling_.setSingleShot(true);
  settling_.setInterval(300);
  connect(&settling_, &QTimer::timeout, this, [this] {
    keepRecoveryCopy();
    announce();
  });
  for (const Job* job : jobs()) connect(job, &Job::failed, this, &ProjectSession::failed);
  connect(&recovery_.job(), &Job::failed, this, [this](const QString& message) {
    emit warned(tr("Your edits would not survive a crash: %1").arg(message));
  });
  offerRecovery();
}

ProjectSession::~ProjectSession() {
  graph_.files().setGuard({});
}

QString ProjectSession::name() const {
  return QFileInfo(path_).completeBaseName();
}

Project ProjectSession::snapshot() const {
  return {graph_.files().choices(), schedules_.files().stored(), train_.stored()};
}

bool ProjectSession::hasUnsavedEdits() const {
  Project now = snapshot();
  if (path_.isEmpty()) {
    now.schedules = saved_.schedules;
    // Opening a model to look at it is no edit.
    if (now.model.isPlain()) now.model.source = saved_.model.source;
    // Neither is leaving a tour.
    if (now.model.recipe == Recipe()) now.model = saved_.model;
  }
  return now != saved_;
}

void ProjectSession::noteEdit() {
  if (!settling_.isActive()) settling_.start();
}

void ProjectSession::announce() {
  isEdited_ = hasUnsavedEdits();
  emit changed();
}

void ProjectSession::keepRecoveryCopy() {
  if (hasEnded_) return;
  if (recovery_.job().isRunning()) return noteEdit();
  if (!hasUnsavedEdits() && !schedules_.hasUnsavedEdits()) {
    recovered_.reset();
    return recovery_.drop();
  }
  Project now = snapshot();
  now.recovers = toPath(path_);
  if (std::exchange(recovered_, now) != now) recovery_.keep(std::move(now));
}

void ProjectSession::end() {
  hasEnded_ = true;
  recovery_.drop();
}

void ProjectSession::offerRecovery() {
  offers_.hide();
  abandoned_ = RecoveryCopy::findAbandoned();
  if (!abandoned_) return;
  const auto discard = [this] {
    offers_.hide();
    abandoned_->drop();
    connect(&abandoned_->job(), &Job::ended, this, &ProjectSession::offerRecovery, Qt::QueuedConnection);
  };
  const auto restore = [this, discard] {
    read(abandoned_->path(), [this, discard](const Project& project) {
      apply(project, qt(project.recovers.string()));
      saved_ = blank_;
      if (project.schedules) schedules_.history().resetClean();
      keepRecoveryCopy();
      offers_.hide();
      // The old copy goes only once the new one is there.
      if (!recovery_.job().isRunning()) return discard();
      const auto wait = [discard](bool hasWorked) {
        if (hasWorked) discard();
      };
      connect(&recovery_.job(), &Job::ended, this, wait, Qt::SingleShotConnection);
    });
  };
  const QString name = abandoned_->name();
  offers_.offer(
      tr("Graphwright ended with unsaved edits to %1, from %2.")
          .arg(name.isEmpty() ? tr("an untitled project") : name,
               QLocale().toString(QFileInfo(abandoned_->path()).lastModified(), QLocale::ShortFormat)),
      {{"restoreEdits", tr("Rest&ore"), restore}, {"discardEdits", tr("&Discard"), discard}});
}

void ProjectSession::startNew(const ModelChoices& model) {
  Project project = blank_;
  project.model = model;
  settleEdits([this, project] { apply(project, {}); });
}

void ProjectSession::open(const QString& path) {
  read(path, [this, path](const Project& project) {
    apply(project, path);
    emit fileOpened(path);
  });
}

void ProjectSession::read(const QString& path, const std::function<void(const Project&)>& use) {
  // A file that is refused costs no question. It is read again after it, since the answer may save over it.
  reading_.start(tr("Opening %1").arg(QFileInfo(path).fileName()), [this, path, use](const Progress&) {
    loadProject(toPath(path));
    return [this, path, use] { settleEdits([this, path, use] { readWhole(path, use); }); };
  });
}

void ProjectSession::readWhole(const QString& path, const std::function<void(const Project&)>& use) {
  reading_.start(tr("Opening %1").arg(QFileInfo(path).fileName()),
                 [this, path, use](const Progress& progress) {
                   ProjectFile file = loadProject(toPath(path));
                   loadResults(file, progress);
                   return [this, use, file] {
                     use(file.project);
                     if (!file.notes.empty()) emit warned(qt(join(file.notes, "\n")));
                   };
                 });
}

void ProjectSession::apply(const Project& project, const QString& path) {
  path_ = path;
  leavesWith_.reset();
  graph_.files().replace(project.model);
  schedules_.files().restore(project.schedules);
  train_.restore(project.training);
  saved_ = snapshot();
  noteEdit();
  announce();
}

void ProjectSession::save(const std::function<void()>& then) {
  path_.isEmpty() ? askToSaveAs(then) : write(path_, then);
}

void ProjectSession::askToSaveAs(const std::function<void()>& then) {
  QString suggestion = path_;
  if (suggestion.isEmpty())
    suggestion = graph_.opened() ? graph_.files().suggestedPath(Project::kExtension)
                                 : tr("untitled") + Project::kExtension;
  askToSave(offers_.window(), tr("Save Project"), tr("Graphwright projects (*%1)").arg(Project::kExtension),
            suggestion, FileRole::Project, [this, then](const QString& path) {
              // Only the ending tells a project from a schedule, and it guards a model against a slip.
              if (isProjectFile(toPath(path))) return write(path, then);
              if (!QFileInfo::exists(path + Project::kExtension))
                return write(path + Project::kExtension, then);
              emit failed(tr("Nothing was saved: a project's name must end in %1.").arg(Project::kExtension));
            });
}

void ProjectSession::write(const QString& path, const std::function<void()>& then) {
  writing_.start(tr("Saving the project"),
                 [this, path, then, project = snapshot()](const Progress& progress) {
                   saveProject(project, toPath(path), progress);
                   return [this, path, then, project] {
                     path_ = path;
                     saved_ = project;
                     schedules_.files().noteStored(project.schedules);
                     noteEdit();
                     announce();
                     emit fileSaved(path);
                     if (then) then();
                   };
                 });
}

void ProjectSession::ask(const std::function<void()>& afterSaving,
                         const std::function<void()>& afterDiscarding) {
  askAboutEdits(offers_.window(), tr("Unsaved Project"),
                path_.isEmpty() ? tr("Save your choices and runs as a project?")
                                : tr("Save the changes to “%1”?").arg(name()),
                afterSaving, afterDiscarding);
}

void ProjectSession::settleEdits(const std::function<void()>& proceed) {
  const auto settleSchedules = [this, proceed] {
    if (schedules_.hasUnsavedEdits()) emit schedulesRequested();
    schedules_.files().settleEdits(proceed);
  };
  if (!hasUnsavedEdits()) return settleSchedules();
  ask([this, settleSchedules] { train_.runs().stopThen([=, this] { save(settleSchedules); }); }, proceed);
}

/// A model that was made here takes the old one's place in the project. Any other leaves the project behind,
/// so that saving cannot overwrite it by accident; schedules and runs stay in the window.
void ProjectSession::guardModel(const ModelSource& next, const std::function<void()>& proceed) {
  // The answer to the question may be the project's first save.
  const auto leaves = [this, next] { return !path_.isEmpty() && !next.made; };
  const ModelChoices choices = graph_.files().choices();
  const auto go = [this, next, leaves, proceed] {
    leavesWith_ = leaves() ? std::optional(next) : std::nullopt;
    proceed();
  };
  const bool losesChoices = !choices.isPlain() && choices != saved_.model;
  if (!losesChoices && !(leaves() && hasUnsavedEdits())) return go();
  ask([this, go] { save(go); }, go);
}

void ProjectSession::leaveProjectOfOtherModel() {
  if (std::exchange(leavesWith_, std::nullopt) != graph_.files().choices().source) return;
  path_.clear();
  saved_ = snapshot();
  announce();
}

}  // namespace gw

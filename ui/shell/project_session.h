#pragma once

#include <QTimer>

#include "core/project/model_choices.h"
#include "core/project/project_file.h"
#include "ui/shell/recovery.h"

namespace gw {

class Banner;
class GraphDocument;
class ScheduleWorkspace;
class TrainWorkspace;

/// Everything in the window as one project: its file, whether it has unsaved edits, and their copy against a
/// crash. Whatever would lose edits asks here first.
class ProjectSession : public QObject {
  Q_OBJECT

 public:
  /// It offers what a crash left behind in `offers`, whose window its dialogs belong to.
  ProjectSession(GraphDocument& graph, ScheduleWorkspace& schedules, TrainWorkspace& train, Banner& offers);
  ~ProjectSession() override;

  /// Empty until it is saved.
  QString name() const;
  const QString& path() const { return path_; }
  /// Without a project file, the Schedules workspace answers for its own edits.
  bool hasUnsavedEdits() const;
  /// The same as of a moment ago, and cheap enough to ask at any time.
  bool isKnownToBeEdited() const { return isEdited_; }

  void startNew(const ModelChoices& model = {});
  void open(const QString& path);
  void save(const std::function<void()>& then = {});
  void askToSaveAs(const std::function<void()>& then = {});
  /// Calls `proceed` once all edits have been saved or given up, and never if the user cancels.
  void settleEdits(const std::function<void()>& proceed);
  /// For a window that closes: from now on no copy is kept.
  void end();

  QList<Job*> jobs() { return {&reading_, &writing_}; }
  Job& recoveryJob() { return recovery_.job(); }

 signals:
  /// Its name, or whether it has unsaved edits.
  void changed();
  void fileOpened(const QString& path);
  void fileSaved(const QString& path);
  void schedulesRequested();
  void failed(const QString& message);
  void warned(const QString& message);

 private:
  Project snapshot() const;
  void noteEdit();
  void announce();
  void keepRecoveryCopy();
  void offerRecovery();
  void read(const QString& path, const std::function<void(const Project&)>& use);
  void readWhole(const QString& path, const std::function<void(const Project&)>& use);
  void apply(const Project& project, const QString& path);
  void write(const QString& path, const std::function<void()>& then);
  void ask(const std::function<void()>& afterSaving, const std::function<void()>& afterDiscarding);
  void guardModel(const ModelSource& next, const std::function<void()>& proceed);
  void leaveProjectOfOtherModel();

  GraphDocument& graph_;
  ScheduleWorkspace& schedules_;
  TrainWorkspace& train_;
  Banner& offers_;
  QString path_;
  Project blank_;
  /// As it was last opened or saved.
  Project saved_;
  /// Once this is open in the place of the project's model, the window no longer shows that project.
  std::optional<ModelSource> leavesWith_;
  QTimer settling_;
  bool isEdited_ = false;
  bool hasEnded_ = false;
  RecoveryCopy recovery_;
  std::optional<Project> recovered_;
  std::unique_ptr<RecoveryCopy> abandoned_;
  Job reading_;
  Job writing_{Job::Kind::Writing};
};

}  // namespace gw

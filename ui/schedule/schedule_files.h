#pragma once

#include <QWidget>

#include "core/base/file_gate.h"
#include "ui/common/job.h"
#include "ui/schedule/schedule_document.h"

namespace gw {

class Workspace;

/// How the schedules come from files and go to them. It reports through the workspace's signals.
class ScheduleFiles : public QObject {
  Q_OBJECT

 public:
  ScheduleFiles(ScheduleDocument& document, Workspace& workspace);

  /// Empty for schedules that were never saved.
  const QString& path() const { return path_; }
  QString suggestedPath(const QString& suffix) const;

  void startNew();
  void open(const QString& path);
  /// Lays another file's schedules over the open ones.
  void askToAdd();
  /// In the format that they came from if that loses no schedule, and otherwise in Graphwright's own.
  void save(const std::function<void()>& then = {});
  void askToSaveAs(const std::function<void()>& then = {});
  /// It first shows what will change.
  void askToSaveDl4jCopy(const std::function<void()>& then = {});
  void askToExport();
  /// For the schedules that are open. If none has a place in it, the current one gets all that suit it.
  void askForNetwork(const std::function<void()>& then = {});
  /// Calls `proceed` once unsaved edits have been saved or given up, and never if the user cancels.
  void settleEdits(const std::function<void()>& proceed);

  /// What a project keeps: nothing for the schedules that a new window starts with.
  std::optional<ScheduleSet> stored() const;
  void restore(const std::optional<ScheduleSet>& set);
  /// Schedules without a file of their own count as saved once a project has them.
  void noteStored(const std::optional<ScheduleSet>& set);

  void declareReads(FileGate& gate) const;
  QList<Job*> jobs() { return {&reading_, &writing_}; }

 private:
  void chooseDl4jCopy(const std::function<void()>& then);
  void read(const QString& path, const std::function<void(const ScheduleFile&)>& use);
  void write(const QString& path, ScheduleFile::Format format, const std::function<void()>& then);

  ScheduleDocument& document_;
  Workspace& workspace_;
  QString path_;
  ScheduleFile::Format format_ = ScheduleFile::Format::Own;
  QString dl4jOriginal_;
  Job reading_;
  Job writing_{Job::Kind::Writing};
};

}  // namespace gw

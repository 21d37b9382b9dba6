#pragma once

#include <memory>

#include <QLockFile>

#include "core/project/project.h"
#include "ui/common/job.h"

namespace gw {

/// A copy of a window's unsaved edits, which only a crash leaves behind. A lock tells the copies of windows
/// that are still open from those.
class RecoveryCopy : public QObject {
  Q_OBJECT

 public:
  /// A place for a new copy.
  RecoveryCopy();
  /// The latest copy that no window holds; null if there is none.
  static std::unique_ptr<RecoveryCopy> findAbandoned();

  const QString& path() const { return path_; }
  /// Of its project, or else of its model or its schedules. Empty if it has none, or cannot be read.
  QString name() const;
  /// These work in the background, in the order in which they are called.
  void keep(Project project);
  void drop();

  Job& job() { return writing_; }

 private:
  explicit RecoveryCopy(QString path);

  QString path_;
  QLockFile lock_;
  bool mayExist_ = false;
  Job writing_{Job::Kind::Writing};
};

}  // namespace gw

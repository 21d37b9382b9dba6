#include "ui/shell/recovery.h"

#include <QDir>
#include <QStandardPaths>
#include <QUuid>

#include "core/base/error.h"
#include "core/project/project_file.h"
#include "ui/common/text.h"

namespace gw {
namespace {

QDir recoveryFolder() {
  return {QStandardPaths::writableLocation(QStandardPaths::AppLocalDataLocation) + "/recovery"};
}

}  // namespace

RecoveryCopy::RecoveryCopy()
    : RecoveryCopy(
          recoveryFolder().filePath(QUuid::createUuid().toString(QUuid::Id128) + Project::kExtension)) {}

RecoveryCopy::RecoveryCopy(QString path) : path_(std::move(path)), lock_(path_ + ".lock") {
  lock_.setStaleLockTime(0);  // Only the death of its process frees it, however long that runs.
}

std::unique_ptr<RecoveryCopy> RecoveryCopy::findAbandoned() {
  for (const QFileInfo& file :
       recoveryFolder().entryInfoList({QString("*") + Project::kExtension}, QDir::Files, QDir::Time)) {
    std::unique_ptr<RecoveryCopy> copy(new RecoveryCopy(file.filePath()));
    copy->mayExist_ = true;
    if (copy->lock_.tryLock()) return copy;
  }
  return nullptr;
}

QString RecoveryCopy::name() const {
  try {
    const Project project = loadProject(toPath(path_)).project;
    if (!project.recovers.empty()) return qt(project.recovers.filename().string());
    if (project.model.hasModel()) return qt(project.model.source.displayName());
    const bool hasSchedule = project.schedules && !project.schedules->entries.empty();
    return hasSchedule ? qt(project.schedules->entries.front().name) : QString();
  } catch (const Error&) {
    return {};  // Restoring it says why.
  }
}

void RecoveryCopy::keep(Project project) {
  recoveryFolder().mkpath(".");
  if (!lock_.isLocked()) lock_.tryLock();
  mayExist_ = true;
  writing_.start({}, [project = std::move(project), path = toPath(path_)](const Progress& progress) {
    saveProject(project, path, progress);
    return [] {};
  });
}

void RecoveryCopy::drop() {
  if (!std::exchange(mayExist_, false)) return;
  writing_.start({}, [path = toPath(path_)](const Progress&) {
    std::filesystem::remove(path);
    std::filesystem::remove_all(weightsFolderOf(path));
    return [] {};
  });
}

}  // namespace gw

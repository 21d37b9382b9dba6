#include "ui/train/last_checkpoint.h"

#include <QDir>
#include <QStandardPaths>
#include <QUuid>

#include "core/train/loop/checkpoint.h"

namespace gw {
namespace {

QDir checkpointFolder() {
  return {QStandardPaths::writableLocation(QStandardPaths::AppLocalDataLocation)};
}

/// The newest first.
QStringList checkpointsOfClosedWindows() {
  QStringList paths;
  for (const QFileInfo& file : checkpointFolder().entryInfoList({QString("last*") + Checkpoint::kExtension},
                                                                QDir::Files, QDir::Time)) {
    QLockFile lock(file.filePath() + ".lock");
    lock.setStaleLockTime(0);
    if (lock.tryLock()) paths << file.filePath();
  }
  return paths;
}

}  // namespace

LastCheckpoint::LastCheckpoint()
    : path_(checkpointFolder().filePath("last-" + QUuid::createUuid().toString(QUuid::Id128) +
                                        Checkpoint::kExtension)),
      lock_(path_ + ".lock") {
  lock_.setStaleLockTime(0);
}

const QString& LastCheckpoint::claim() {
  constexpr qsizetype kMostKept = 4;
  checkpointFolder().mkpath(".");
  if (!lock_.isLocked()) lock_.tryLock();
  for (const QString& old : checkpointsOfClosedWindows().mid(kMostKept)) {
    // Only those that a window named.
    if (QFileInfo(old).fileName().size() == QFileInfo(path_).fileName().size()) QFile::remove(old);
  }
  return path_;
}

QString LastCheckpoint::latest() const {
  return QFile::exists(path_) ? path_ : checkpointsOfClosedWindows().value(0);
}

}  // namespace gw

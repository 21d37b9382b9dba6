#pragma once

#include <QLockFile>
#include <QString>

namespace gw {

/// Where a window keeps the checkpoint of its latest run, so that quitting or a crash loses nothing. Each
/// window has a file of its own, which a lock keeps from the others while it is open.
class LastCheckpoint {
 public:
  LastCheckpoint();

  /// For a run that begins. It also clears away all but the newest few files of closed windows.
  const QString& claim();
  /// This window's, or else the newest of a closed one. Empty if there is none.
  QString latest() const;

 private:
  QString path_;
  QLockFile lock_;
};

}  // namespace gw

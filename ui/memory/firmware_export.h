#pragma once

#include "ui/common/workspace.h"
#include "ui/memory/memory_document.h"

namespace gw {

/// Writes the model as C, in the arena that the map shows.
class FirmwareExport : public QObject {
  Q_OBJECT

 public:
  FirmwareExport(MemoryDocument& document, Workspace& workspace);

  /// Makes the map show the firmware's plan, and asks for a name. It writes once that plan and the verdict
  /// are there.
  void ask(bool hasSelfTest);

  Job* job() { return &writing_; }

 private:
  bool mayWriteCompanionsOf(const QString& source, bool hasSelfTest);
  void writeIfReady();

  MemoryDocument& document_;
  Workspace& workspace_;
  QString path_;
  bool hasSelfTest_ = false;
  Job writing_{Job::Kind::Writing};
};

}  // namespace gw

#pragma once

#include <QCoreApplication>
#include <QDir>
#include <QProcess>

#include "tests/support/models.h"

namespace gw::testing {

struct Finished {
  int code;
  QString out;
  QString err;
};

/// The program, started in a folder with no display and an empty environment. `launcher` comes before it.
class Program : public QProcess {
 public:
  Program(const Scratch& folder, const QString& arguments, const QString& launcher = {}) {
    setWorkingDirectory(QString::fromStdString(folder.path("").string()));
    const QString program = QDir(QCoreApplication::applicationDirPath()).filePath("graphwright");
    start("/usr/bin/env",
          QStringList("-i") + splitCommand(launcher) + QStringList(program) + splitCommand(arguments));
  }

  /// The code is -1 if it crashed or did not end.
  Finished finish() {
    waitForFinished(120'000);
    return {state() == NotRunning && exitStatus() == NormalExit ? exitCode() : -1, readAllStandardOutput(),
            readAllStandardError()};
  }
};

}  // namespace gw::testing

#include "ui/shell/file_kinds.h"

#include <QDir>

#include "core/base/table.h"
#include "core/base/zip_archive.h"
#include "core/data/readers.h"
#include "core/memory/buffer_list.h"
#include "core/schedule/point_table.h"
#include "ui/common/text.h"
#include "ui/graph/graph_workspace.h"
#include "ui/memory/memory_workspace.h"
#include "ui/schedule/schedule_workspace.h"
#include "ui/shell/main_window.h"
#include "ui/shell/project_session.h"
#include "ui/train/train_workspace.h"

namespace gw {
namespace {

using Path = std::filesystem::path;

/// It claims a file that has its signature, or else, if it has none, a file that matches its patterns.
struct FileKind {
  const char* patterns;
  bool (*hasSignature)(const Path&, MainWindow&);
  void (*open)(const QString&, MainWindow&);
};

/// A .txt file may also be a model in ONNX text.
bool isSurelyTable(const Path& file) {
  return isTableFile(file) && !qt(file.string()).endsWith(".txt", Qt::CaseInsensitive);
}

bool isJsonWith(const Path& file, const char* mark) {
  constexpr qint64 kLookedAt = 1 << 20;
  QFile json(file);
  return json.fileName().endsWith(".json", Qt::CaseInsensitive) && QFileInfo(file).isFile() &&
         json.open(QFile::ReadOnly) && json.read(kLookedAt).contains(mark);
}

void openAsData(const QString& path, MainWindow& window) {
  window.showing(window.trainWorkspace()).files().useData(path);
}

void openAsSchedule(const QString& path, MainWindow& window) {
  window.showing(window.scheduleWorkspace()).files().open(path);
}

constexpr std::array<FileKind, 12> kFileKinds{{
    {"*.gwproject", nullptr, [](const QString& path, MainWindow& window) { window.project().open(path); }},
    {"*.csv", [](const Path& file, MainWindow&) { return QFileInfo(file).isFile() && isMetricsFile(file); },
     [](const QString& path, MainWindow& window) {
       window.showing(window.trainWorkspace()).runs().follow(path);
     }},
    {"*.gwcheckpoint", nullptr,
     [](const QString& path, MainWindow& window) {
       window.showing(window.trainWorkspace()).files().readCheckpoint(path);
     }},
    {"*.npz", nullptr, openAsData},
    {"",
     [](const Path& file, MainWindow&) {
       return QFileInfo(file).isDir() || (QFileInfo(file).isFile() && isIdxFile(file));
     },
     openAsData},
    {"*.csv", [](const Path& file, MainWindow&) { return isTableFile(file) && holdsBufferList(file); },
     [](const QString& path, MainWindow& window) {
       window.showing(window.memoryWorkspace()).document().openList(path);
     }},
    // Any other table belongs to Train or Schedules if one of them is showing, and otherwise to the one that
    // can read it.
    {"*.csv *.tsv",
     [](const Path& file, MainWindow& window) {
       const Workspace* shown = &window.currentWorkspace();
       return isSurelyTable(file) && shown != &window.scheduleWorkspace() &&
              (shown == &window.trainWorkspace() || !startsAsPointTable(file));
     },
     openAsData},
    {"*.zip *.bin", [](const Path& file, MainWindow&) { return isSurelyTable(file) || isZipFile(file); },
     openAsSchedule},
    {"*.json", [](const Path& file, MainWindow&) { return isJsonWith(file, "\"graphwright-edits\""); },
     [](const QString& path, MainWindow& window) {
       window.showing(window.graphWorkspace()).replayEdits(path);
     }},
    {"*.json", [](const Path& file, MainWindow&) { return isJsonWith(file, "_kernel_time\""); },
     [](const QString& path, MainWindow& window) {
       window.showing(window.graphWorkspace()).showProfile(path);
     }},
    {"*.json", nullptr, openAsSchedule},
    {"*.onnx *.tflite *.onnxtxt *.onnxtext *.pbtxt *.textproto",
     [](const Path&, MainWindow&) { return true; },
     [](const QString& path, MainWindow& window) { window.openModel({.path = toPath(path)}); }},
}};

}  // namespace

void openByKind(MainWindow& window, const QString& path) {
  std::ranges::find_if(kFileKinds, [&](const FileKind& kind) {
    return kind.hasSignature ? kind.hasSignature(toPath(path), window)
                             : QDir::match(kind.patterns, QFileInfo(path).fileName());
  })->open(path, window);
}

QString patternsOfKnownFiles() {
  QStringList patterns;
  for (const FileKind& kind : kFileKinds) patterns << QString(kind.patterns).split(' ', Qt::SkipEmptyParts);
  patterns.removeDuplicates();
  return patterns.join(' ');
}

}  // namespace gw

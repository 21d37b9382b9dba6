#pragma once

#include <QCoreApplication>

#include "ui/common/workspace.h"

namespace gw {

class ScheduleDocument;
class ScheduleFiles;
class SchedulePlot;

/// The Schedules workspace's menus, and those of their actions that it also shows elsewhere.
class ScheduleActions : public ActionSet {
  Q_DECLARE_TR_FUNCTIONS(ScheduleActions)

 public:
  ScheduleActions(Workspace& workspace, ScheduleDocument& document, ScheduleFiles& files, SchedulePlot& plot);

  QAction* addPreset = nullptr;
  QAction* addFromFile = nullptr;
  QAction* exportPicture = nullptr;
  QAction* copyPoints = nullptr;
  QAction* pastePoints = nullptr;
  QAction* addPoint = nullptr;
  QAction* deletePoints = nullptr;
  QAction* duplicate = nullptr;
  QAction* remove = nullptr;
  QAction* copyToSameRole = nullptr;
  QAction* turnIntoMap = nullptr;
  QAction* saveDl4jCopy = nullptr;
  QAction* copyAsCode = nullptr;
  QAction* sketch = nullptr;
  QAction* fitKind = nullptr;
  QAction* fitLog = nullptr;
  QAction* fit = nullptr;
  QAction* logAxis = nullptr;
  QAction* snap = nullptr;

 private:
  void createFileMenu(Workspace& workspace, ScheduleFiles& files, SchedulePlot& plot);
  void createEditMenu(Workspace& workspace, ScheduleDocument& document);
  void createViewMenu(SchedulePlot& plot);
};

}  // namespace gw

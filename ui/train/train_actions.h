#pragma once

#include <QCoreApplication>

#include "ui/common/action_set.h"

namespace gw {

class GraphDocument;
class TrainWorkspace;

/// The Train workspace's menus, and those of their actions that it also shows or carries out itself.
class TrainActions : public ActionSet {
  Q_DECLARE_TR_FUNCTIONS(TrainActions)

 public:
  TrainActions(TrainWorkspace& workspace, GraphDocument& graph);

  QAction* chooseData = nullptr;
  QAction* chooseFolder = nullptr;
  QAction* chooseText = nullptr;
  QAction* newMlp = nullptr;
  QAction* saveTrained = nullptr;
  QAction* saveCheckpoint = nullptr;
  QAction* exportAsRun = nullptr;
  QAction* exportChart = nullptr;
  QAction* predictFile = nullptr;
  QAction* newHead = nullptr;
  QAction* keepBest = nullptr;
  QAction* byEpoch = nullptr;
  QAction* addRatePoint = nullptr;
  QAction* deleteRatePoint = nullptr;
  QAction* removeRun = nullptr;
  QAction* logLoss = nullptr;
  QAction* fitRates = nullptr;
  QAction* openResult = nullptr;
  QAction* startTraining = nullptr;
  QAction* stepTraining = nullptr;
  QAction* stopTraining = nullptr;
  QAction* findRate = nullptr;
  QAction* goBack = nullptr;
  QAction* resumeLast = nullptr;
  QAction* trainSample = nullptr;

 private:
  void createFileMenu(TrainWorkspace& train);
  void createEditAndViewMenus(TrainWorkspace& train, GraphDocument& graph);
  void createRunMenu(TrainWorkspace& train);
};

}  // namespace gw

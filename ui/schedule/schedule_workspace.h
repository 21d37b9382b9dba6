#pragma once

#include "ui/common/workspace.h"
#include "ui/schedule/schedule_actions.h"
#include "ui/schedule/schedule_files.h"

class QFrame;
class QLabel;
class QLineEdit;
class QStackedLayout;

namespace gw {

class FitPanel;
class LossMenu;
class SchedulePlot;

/// The schedules and their run on the left, the plot in the middle, the current one's form on the right.
class ScheduleWorkspace : public Workspace {
  Q_OBJECT

 public:
  ScheduleWorkspace();
  ~ScheduleWorkspace() override;

  ScheduleDocument& document() { return document_; }
  ScheduleFiles& files() { return files_; }
  LossMenu& lossMenu() { return *loss_; }

  QUndoStack& history() override { return document_.history(); }
  MenuActions menuActions() const override { return actions_; }
  void declareReads(FileGate& gate) const override { files_.declareReads(gate); }
  QList<Job*> jobs() override;
  QString documentName() const override;
  QString summary() const override;
  bool hasUnsavedEdits() const override { return document_.hasUnsavedEdits(); }

 protected:
  void showEvent(QShowEvent* event) override;

 private:
  QWidget* createListPane();
  QWidget* createPlotPane();
  QWidget* createFormPane();
  void updateActions();
  void showWarnings();
  void turnIntoMap();
  void copyAsCode();
  void connectFitting();

  ScheduleDocument document_;
  ScheduleFiles files_;
  Job converting_;
  SchedulePlot* plot_;
  ScheduleActions actions_;
  FitPanel* fits_;
  LossMenu* loss_;
  QLabel* warnings_;
  QFrame* footer_ = nullptr;
  QStackedLayout* remarks_ = nullptr;
  QLineEdit* tolerance_;
  QWidget* page_ = nullptr;
};

}  // namespace gw

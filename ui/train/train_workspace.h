#pragma once

#include "ui/common/workspace.h"
#include "ui/train/results/run_results.h"
#include "ui/train/train_actions.h"
#include "ui/train/train_commands.h"

class QCheckBox;
class QLabel;
class QToolButton;

namespace gw {

class ChartsView;
class GraphDocument;
class SetupPanel;

/// The choices on the left, the charts and the runs in the middle, and the details on the right.
class TrainWorkspace : public Workspace {
  Q_OBJECT

 public:
  /// It trains the graph document's model. Both documents must outlive it.
  TrainWorkspace(GraphDocument& graph, const ScheduleDocument& drawn);
  ~TrainWorkspace() override;

  TrainSetup& setup() { return setup_; }
  TrainSchedule& schedule() { return schedule_; }
  RunControl& runs() { return runs_; }

  TrainFiles& files() { return files_; }
  TrainCommands& commands() { return commands_; }
  RunResults& results() { return results_; }

  Training stored() const;
  void restore(const Training& training);

  /// Of the choices or of the schedule, whichever was edited last.
  QUndoStack& history() override { return *history_; }
  MenuActions menuActions() const override { return actions_; }
  void declareReads(FileGate& gate) const override { files_.declareReads(gate); }
  QList<Job*> jobs() override {
    return files_.jobs() << results_.jobs() << &setup_.job() << &commands_.job();
  }
  QString documentName() const override;
  QString summary() const override;

 protected:
  void showEvent(QShowEvent* event) override;
  void hideEvent(QHideEvent* event) override;

 private:
  QWidget* createChartsPane();
  QWidget* createDetailsPane();
  QWidget* createFooter();
  void connectParts();
  void askToExportChart();

  void followModel();

  void showState();
  void showProgress();
  QString advice() const;

  GraphDocument& graph_;
  TrainSetup setup_;
  TrainSchedule schedule_;
  RunControl runs_;
  TrainFiles files_;
  TrainCommands commands_;
  RunResults results_;
  TrainActions actions_;
  QUndoStack* history_;
  SetupPanel* panel_ = nullptr;
  ChartsView* charts_ = nullptr;
  QLabel* progress_ = nullptr;
  QLabel* advice_ = nullptr;
  QList<QToolButton*> offers_;
  QCheckBox* keepsBest_ = nullptr;
  QWidget* page_ = nullptr;
};

}  // namespace gw

#pragma once

#include <functional>

#include "ui/common/job.h"
#include "ui/common/workspace.h"
#include "ui/schedule/schedule_document.h"

class QComboBox;
class QTableView;

namespace gw {

class SchedulePlot;

/// A map schedule's plot beside the table of its points.
class ScheduleWorkspace : public Workspace {
  Q_OBJECT

 public:
  ScheduleWorkspace();
  ~ScheduleWorkspace() override;

  ScheduleDocument& document() { return document_; }
  void open(const QString& path);

  /// Calls `proceed` once unsaved edits have been saved or given up, and never if the user cancels.
  void settleEdits(const std::function<void()>& proceed);

  QUndoStack& history() override { return document_.history(); }
  Actions menuActions() const override { return actions_; }
  QList<Job*> jobs() override { return {&opening_}; }
  QString documentName() const override;
  QString summary() const override;
  bool hasUnsavedEdits() const override { return document_.hasUnsavedEdits(); }

 private:
  void createActions();
  QWidget* createPlotPane();
  QWidget* createTablePane();
  void showDocument();
  void save(bool askWhere, const std::function<void()>& then = {});

  ScheduleDocument document_;
  Job opening_;
  SchedulePlot* plot_;
  QTableView* table_;
  QComboBox* unit_;
  QWidget* page_ = nullptr;
  Actions actions_;
  QAction* add_ = nullptr;
  QAction* remove_ = nullptr;
};

}  // namespace gw

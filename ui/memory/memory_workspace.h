#pragma once

#include "ui/common/workspace.h"
#include "ui/memory/firmware_export.h"
#include "ui/memory/memory_document.h"

class QStackedLayout;

namespace gw {

class MapsView;
class PlannerPanel;
class SizesTable;
class TilingPlotPanel;

/// The planner's choices on the left, the maps in the middle, figures and tensors on the right.
class MemoryWorkspace : public Workspace {
  Q_OBJECT

 public:
  /// The graph's document must outlive it.
  explicit MemoryWorkspace(GraphDocument& graph);
  ~MemoryWorkspace() override;

  MemoryDocument& document() { return document_; }

  QUndoStack& history() override { return document_.graph().history(); }
  MenuActions menuActions() const override { return actions_; }
  void declareReads(FileGate& gate) const override { gate.reads(document_.listPath(), FileRole::BufferList); }
  QList<Job*> jobs() override { return document_.jobs() << &exporting_ << firmware_.job(); }
  QString documentName() const override;
  QString summary() const override;
  /// "Arena 24 KiB"; empty unless the open model has a current plan.
  QString modelSummary() const;
  void editBudget();

 signals:
  void graphRequested();

 protected:
  void showEvent(QShowEvent* event) override;
  void hideEvent(QHideEvent* event) override;

 private:
  void createActions();
  QWidget* createPage();
  bool isOpen() const { return document_.list() || document_.graph().opened(); }
  QWidget* createFooter();
  void refresh();
  void askToExport(const QString& title, const QString& filters, const QString& suffix, FileRole role);
  void exportTo(const QString& path);
  void copyName();

  MemoryDocument document_;
  QStackedLayout* pages_;
  PlannerPanel* planner_;
  SizesTable* sizes_;
  QWidget* sizesPane_ = nullptr;
  QWidget* plotPane_ = nullptr;
  QWidget* alternatives_ = nullptr;
  /// The status bar asks for it at every step of every job.
  QString modelSummary_;
  MapsView* maps_;
  TilingPlotPanel* tilingPane_ = nullptr;
  FirmwareExport firmware_{document_, *this};
  Job exporting_{Job::Kind::Writing};
  ActionSet actions_{*this, [this] { return isOpen(); }};
  QAction* showInGraph_ = nullptr;
  QAction* save_ = nullptr;
  QAction* exportFirmware_ = nullptr;
};

}  // namespace gw

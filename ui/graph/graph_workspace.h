#pragma once

#include "ui/common/workspace.h"
#include "ui/graph/document/graph_document.h"
#include "ui/graph/file_actions.h"

class QStackedLayout;

namespace gw {

class ComparisonView;
class CostPanel;
class DetailsTabs;
class EditActions;
class FindBar;
class Inspector;
class QuantizeActions;
class RewritesPanel;
class TimelineBar;
class VerificationPanel;
class ViewActions;
class ValueActions;

/// Edits and rewrites on the left, before and after in the middle, the inspector on the right.
class GraphWorkspace : public Workspace {
  Q_OBJECT

 public:
  /// Takes over `welcome`, which shows while no model is open.
  explicit GraphWorkspace(QWidget* welcome);
  ~GraphWorkspace() override;

  GraphDocument& document() { return document_; }
  /// What Train reads, which is offered for calibrating.
  void setTrainingData(std::function<DataSource()> source);

  /// These files are about the open model. Without one, a message says so.
  void replayEdits(const QString& path);
  void showProfile(const QString& path);

  QUndoStack& history() override { return document_.history(); }
  MenuActions menuActions() const override;
  void declareReads(FileGate& gate) const override { document_.files().declareReads(gate); }
  QList<Job*> jobs() override;
  QString documentName() const override;
  QString summary() const override;

 signals:
  /// The Memory workspace sets it.
  void budgetRequested();

 private:
  void createActions();
  QAction* createPanelSwitch(const char* name, const QString& text, const QKeySequence& keys);
  void showContextMenu(QWidget& canvas, const QList<QAction*>& usual, QPoint at);
  QWidget* createPage();
  void connectDocument();
  void updateActions();

  void showContradiction();
  void showDifference();
  void showEditObstacle();
  void exportPicture(const QString& path);
  void copyName();
  void copyPicture();

  GraphDocument document_;
  QStackedLayout* pages_;
  ComparisonView* comparison_ = nullptr;
  RewritesPanel* rewrites_;
  FindBar* findBar_;
  TimelineBar* timeline_;
  ValueActions* values_;
  QuantizeActions* quantizing_;
  Inspector* inspector_;
  DetailsTabs* details_;
  VerificationPanel* verification_;
  CostPanel* costs_;
  ViewActions* viewActions_ = nullptr;
  EditActions* editActions_ = nullptr;
  Job exporting_{Job::Kind::Writing};
  ActionSet actions_{*this, [this] { return document_.opened() != nullptr; }};
  FileActions files_{document_, *this};
  QAction* pin_ = nullptr;
  QAction* leftPanel_ = nullptr;
  QAction* rightPanel_ = nullptr;
  /// So that each is announced once, however often the shapes are inferred again.
  QString shownContradiction_;
};

}  // namespace gw

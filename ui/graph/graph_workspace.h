#pragma once

#include "ui/common/workspace.h"
#include "ui/graph/graph_document.h"

class QStackedLayout;

namespace gw {

class ComparisonView;
class CostPanel;
class FindBar;
class Inspector;
class RewritesPanel;
class TimelineBar;
class VerificationPanel;

/// Rules and rewrites on the left, before and after in the middle, the inspector on the right.
class GraphWorkspace : public Workspace {
  Q_OBJECT

 public:
  /// Takes over `welcome`, which shows while no model is open.
  explicit GraphWorkspace(QWidget* welcome);
  ~GraphWorkspace() override;

  GraphDocument& document() { return document_; }

  QUndoStack& history() override { return document_.history(); }
  Actions menuActions() const override { return actions_; }
  QList<Job*> jobs() override { return document_.jobs(); }
  QString documentName() const override;
  QString summary() const override;

 private:
  void createActions();
  QWidget* createPage();
  void connectDocument();
  void updateActions();

  void showContradiction();
  void showDifference();
  void askWhereToSave(const QString& title, const QString& suffix,
                      void (GraphDocument::*write)(const QString&));

  GraphDocument document_;
  QStackedLayout* pages_;
  ComparisonView* comparison_ = nullptr;
  RewritesPanel* rewrites_;
  FindBar* findBar_;
  TimelineBar* timeline_;
  Inspector* inspector_;
  VerificationPanel* verification_;
  CostPanel* costs_;
  Actions actions_;
  QAction* save_ = nullptr;
  QAction* extract_ = nullptr;
  QAction* veto_ = nullptr;
  QAction* pin_ = nullptr;
  /// So that each is announced once, however often the shapes are inferred again.
  QString shownContradiction_;
};

}  // namespace gw

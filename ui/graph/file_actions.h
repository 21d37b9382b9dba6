#pragma once

#include <QCoreApplication>

#include "ui/common/action_set.h"
#include "ui/graph/document/graph_document.h"

namespace gw {

/// Saving the models and the edits of a document, comparing it with another file, and closing it.
class FileActions {
  Q_DECLARE_TR_FUNCTIONS(FileActions)

 public:
  FileActions(GraphDocument& document, QWidget& owner);

  void update();

  /// With `exports` after its own ways of saving.
  MenuActions forMenus(const QList<QAction*>& exports) const;
  QAction* save() const { return save_; }
  QAction* extract() const { return extract_; }
  QAction* stopComparing() const { return stopComparing_; }
  /// One for each stage that a second file can be compared with.
  const QList<QAction*>& comparedStages() const { return stages_; }

 private:
  void createEditActions();
  QList<QAction*> createStageActions();
  void askForModelName(const QString& title, const QString& suffix, FileRole role,
                       void (ModelFiles::*write)(const QString&));
  void askToSaveShownModel();
  void dropComparison();

  GraphDocument& document_;
  QWidget& owner_;
  ActionSet actions_;
  QList<QAction*> opening_;
  QAction* save_ = nullptr;
  QAction* extract_ = nullptr;
  QAction* stopComparing_ = nullptr;
  QList<QAction*> stages_;
};

}  // namespace gw

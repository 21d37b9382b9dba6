#pragma once

#include <QTreeView>

#include "ui/graph/document/graph_document.h"

class QLabel;

namespace gw {

class StoryModel;

/// The rules that applied, each opening to its rewrites. Its current row is the document's selection.
class RewritesPanel : public QTreeView {
  Q_OBJECT

 public:
  explicit RewritesPanel(GraphDocument& document);

  /// Selects the next (+1) or previous (-1) listed rewrite.
  void step(int direction);

 private:
  void choose(const QModelIndex& index);
  void showStory();
  void showSelection();

  GraphDocument& document_;
  QLabel* empty_;
  StoryModel* model_;
  bool isSyncing_ = false;
};

}  // namespace gw

#pragma once

#include <QWidget>

#include "ui/graph/document/graph_document.h"

class QComboBox;
class QLabel;
class QListView;

namespace gw {

class RewriteListModel;

/// The list of rewrites. Its current row is the document's selection.
class RewritesPanel : public QWidget {
  Q_OBJECT

 public:
  explicit RewritesPanel(GraphDocument& document);

  /// Selects the next (+1) or previous (-1) listed rewrite.
  void step(int direction);

 private:
  void showReduction();
  void showRows();
  void showSelection();

  GraphDocument& document_;
  QComboBox* filter_;
  QListView* list_;
  QLabel* empty_;
  RewriteListModel* model_;
  bool isSyncing_ = false;
};

}  // namespace gw

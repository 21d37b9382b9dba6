#pragma once

#include <QWidget>

#include "ui/graph/document/graph_document.h"

class QComboBox;
class QLabel;
class QTableView;

namespace gw {

class CostTableModel;

/// The sortable table of costs, under the totals before and after.
class CostPanel : public QWidget {
  Q_OBJECT

 public:
  explicit CostPanel(GraphDocument& document);

 private:
  void showCosts();
  void showSelection();

  GraphDocument& document_;
  QComboBox* side_;
  QLabel* totals_;
  QTableView* table_;
  CostTableModel* model_;
  bool isSyncing_ = false;
};

}  // namespace gw

#pragma once

#include <QWidget>

#include "ui/graph/document/graph_document.h"

class QTableView;

namespace gw {

class ChoicePlot;
class TextTableModel;

/// The layers by what each costs, beside the series of models that keep more and more of them in float.
class SensitivityPanel : public QWidget {
  Q_OBJECT

 public:
  explicit SensitivityPanel(GraphDocument& document);

 private:
  void showRanking();
  void showSeries();
  void showSelection();

  GraphDocument& document_;
  QTableView* table_;
  TextTableModel* rows_;
  ChoicePlot* plot_;
  /// By row.
  std::vector<NodeId> layers_;
  bool isSyncing_ = false;
};

}  // namespace gw

#pragma once

#include <QWidget>

#include "ui/graph/document/graph_document.h"

class QLabel;
class QPushButton;

namespace gw {

/// The stages after the edits. Each can be shown, and the later ones added or removed.
class StageList : public QWidget {
  Q_OBJECT

 public:
  StageList(GraphDocument& document, QAction* quantize, QAction* fit);

 private:
  struct Row {
    StageId stage;
    QPushButton* title;
    QLabel* figure;
    QPushButton* toggle;
  };

  void addRow(StageId stage, QAction* start);
  bool isOn(StageId stage) const;
  void remove(StageId stage);
  void refresh();

  GraphDocument& document_;
  std::vector<Row> rows_;
};

}  // namespace gw

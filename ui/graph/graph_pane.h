#pragma once

#include <QWidget>

#include "ui/graph/graph_document.h"
#include "ui/graph/graph_painter.h"

class QLabel;

namespace gw {

class GraphCanvas;

/// One side of the comparison: a header with its counts above a canvas that follows the document.
class GraphPane : public QWidget {
  Q_OBJECT

 public:
  GraphPane(GraphDocument& document, Side side);

  GraphCanvas& canvas() { return *canvas_; }
  void showDocument();

 private:
  Scene buildScene() const;
  void showCounts();
  QString toolTipOf(int box) const;

  GraphDocument& document_;
  Side side_;
  GraphCanvas* canvas_;
  QLabel* total_;
  QLabel* marked_;
};

}  // namespace gw

#pragma once

#include <QWidget>

#include "ui/graph/canvas/graph_canvas.h"
#include "ui/graph/document/graph_document.h"

class QLabel;

namespace gw {

/// One side of the comparison: a header with its counts above a canvas that follows the document.
class GraphPane : public QWidget {
  Q_OBJECT

 public:
  GraphPane(GraphDocument& document, Side side);

  GraphCanvas& canvas() { return *canvas_; }
  void showDocument(GraphCanvas::Transition transition);

 private:
  void showPlaceholder();
  void showFacts();
  void showHeat();
  void showHeader();
  QString toolTipOf(int box) const;

  GraphDocument& document_;
  Side side_;
  GraphCanvas* canvas_;
  QLabel* title_;
  QLabel* total_;
  QLabel* removed_;
  QLabel* added_;
};

}  // namespace gw

#pragma once

#include <QObject>

#include "ui/graph/document/graph_document.h"

class QAction;

namespace gw {

class ComparisonView;

/// The commands that change how the model is shown, and that leave the model alone.
class ViewActions : public QObject {
  Q_OBJECT

 public:
  ViewActions(GraphDocument& document, ComparisonView& view);

  QList<QAction*> forMenu() const { return menu_; }
  QList<QAction*> forBar() const { return bar_; }
  QList<QAction*> forCanvas() const { return canvas_; }

 private:
  void update();

  GraphDocument& document_;
  QList<QAction*> menu_;
  QList<QAction*> bar_;
  QList<QAction*> canvas_;
  QAction* open_;
  QAction* focus_;
  QAction* overlay_;
  QAction* overview_;
};

}  // namespace gw

#pragma once

#include <QObject>

#include "ui/common/action_set.h"
#include "ui/graph/document/graph_document.h"

class QAction;

namespace gw {

class ComparisonView;

/// The commands that change how the model is shown, and that leave the model alone.
class ViewActions : public QObject {
  Q_OBJECT

 public:
  ViewActions(GraphDocument& document, ComparisonView& view);

  QAction* open() const { return open_; }
  QAction* focus() const { return focus_; }
  QList<QAction*> forMenu() const { return actions_.view; }
  QList<QAction*> forBar() const { return bar_; }
  QList<QAction*> forCanvas() const { return canvas_; }

 private:
  void update();

  GraphDocument& document_;
  ActionSet actions_;
  QList<QAction*> bar_;
  QList<QAction*> canvas_;
  QAction* open_;
  QAction* focus_;
  QAction* overlay_;
};

}  // namespace gw

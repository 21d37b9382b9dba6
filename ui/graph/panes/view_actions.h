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
  void addMode(const char* name, const QString& text, const QString& label, Qt::Key key,
               std::optional<Side> side);
  void setOverlay(bool isOverlay);
  void update();

  GraphDocument& document_;
  ComparisonView& view_;
  ActionSet actions_;
  /// Before, After, both and the overlay.
  QList<QAction*> modes_;
  QList<QAction*> bar_;
  QList<QAction*> canvas_;
  QAction* open_;
  QAction* focus_;
  QAction* folding_;
};

}  // namespace gw

#pragma once

#include "ui/common/action_set.h"
#include "ui/graph/document/graph_document.h"

class QMenu;

namespace gw {

class GraphCanvas;

/// An action for each kind of edit. It takes what it can from the selection, and asks for the rest.
class EditActions : public QObject {
  Q_OBJECT

 public:
  EditActions(GraphDocument& document, QWidget& owner);

  /// With all of them.
  QMenu* menu() const { return menu_; }
  QList<QAction*> forSelection() const;
  /// Their keys work while it has the focus, and an edge that is dragged in it is connected.
  void serve(GraphCanvas& canvas);

 private:
  void begin(const EditKind& kind);
  void connectEdgeTo(const Box& box);
  void update();

  GraphDocument& document_;
  QWidget& owner_;
  QMenu* menu_;
  /// By the name of their kind.
  std::vector<std::pair<std::string_view, QAction*>> actions_;
  QAction* freeBatch_;
};

}  // namespace gw

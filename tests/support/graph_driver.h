#pragma once

#include "tests/support/window_driver.h"
#include "ui/graph/canvas/graph_canvas.h"

namespace gw::testing {

/// Knows its way around the Graph workspace.
class GraphDriver : public WindowDriver {
 public:
  GraphCanvas& before() { return find<GraphCanvas>("beforeCanvas"); }
  GraphCanvas& after() { return find<GraphCanvas>("afterCanvas"); }
  QString inspector();

  /// Clicks the inspector's link with that text.
  void follow(const QString& text);
  /// From the context menu at that place.
  void chooseAt(GraphCanvas& canvas, QPoint at, const QString& action);
};

int boxTitled(const GraphCanvas& canvas, const std::string& title);
QPoint centerOf(const GraphCanvas& canvas, const std::string& title);
/// On the first edge that enters the box.
QPoint edgeInto(const GraphCanvas& canvas, const std::string& title);
void clickBox(GraphCanvas& canvas, const std::string& title, Qt::KeyboardModifiers modifiers = {});

/// The titles of all boxes or of the selected ones, joined by spaces.
QString boxesIn(const GraphCanvas& canvas);
QString selectedIn(const GraphCanvas& canvas);

}  // namespace gw::testing

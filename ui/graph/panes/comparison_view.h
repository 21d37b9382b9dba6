#pragma once

#include <optional>

#include <QWidget>

#include "ui/graph/canvas/graph_canvas.h"
#include "ui/graph/document/graph_document.h"

namespace gw {

class GraphPane;

/// Before and after side by side, with one zoom, linked panning and one selection.
class ComparisonView : public QWidget {
  Q_OBJECT

 public:
  explicit ComparisonView(GraphDocument& document);

  GraphCanvas& canvas(Side side) const;

  /// The pane that was used last, if it has a drawing.
  Side activeSide() const;

  void fit();
  void zoomBy(double factor);
  void setLinked(bool linked);
  /// Nothing for both.
  std::optional<Side> soleSide() const { return sole_; }
  void setSoleSide(std::optional<Side> side);

  /// Selects the next (+1) or previous (-1) box of the active pane in which something changed.
  void selectChange(int direction);

 private:
  void showPanes();
  void showPictures();
  void pick(Side side, Selection selection);
  void extendSelection(Side side, const std::vector<int>& boxes);
  void revealSelection();

  /// Where the other pane belongs when `leader` looks through `camera`.
  Camera counterpartOf(Side leader, const Camera& camera) const;
  void follow(Side leader, const Camera& leaderWasAt);

  GraphDocument& document_;
  GraphPane* before_;
  GraphPane* after_;
  Side active_ = Side::Before;
  /// Nothing until a newly opened model has been shown.
  std::optional<View> shownView_;
  /// Set while a pick in that pane is being announced.
  std::optional<Side> picking_;
  bool linked_ = true;
  std::optional<Side> sole_;
};

}  // namespace gw

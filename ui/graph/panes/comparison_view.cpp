#include "ui/graph/panes/comparison_view.h"

#include <cmath>

#include <QHBoxLayout>
#include <QSplitter>

#include "ui/common/widgets.h"
#include "ui/graph/document/selected.h"
#include "ui/graph/panes/graph_pane.h"
#include "ui/graph/panes/view_moves.h"

namespace gw {
namespace {

constexpr double kLeastReadableScale = 0.5;

Side otherThan(Side side) {
  return side == Side::Before ? Side::After : Side::Before;
}

/// All the selected boxes if they fit in view together, otherwise the first.
QRectF selectedArea(const GraphCanvas& canvas) {
  const std::vector<int>& boxes = canvas.scene().selected;
  QRectF all;
  for (const int box : boxes) all |= canvas.boxRect(box);
  const QSizeF view = QSizeF(canvas.size()) * (0.9 / canvas.camera().scale);
  return all.width() <= view.width() && all.height() <= view.height() ? all : canvas.boxRect(boxes.front());
}

void bringIntoView(GraphCanvas& canvas, const QRectF& area) {
  if (!canvas.isInView(area))
    canvas.setCamera(canvas.withoutBlankEnds({area.center(), canvas.camera().scale}));
}

}  // namespace

ComparisonView::ComparisonView(GraphDocument& document)
    : document_(document),
      before_(new GraphPane(document, Side::Before)),
      after_(new GraphPane(document, Side::After)) {
  auto* layout = new QHBoxLayout(this);
  layout->setContentsMargins(0, 0, 0, 0);
  QSplitter* panes = splitter("panes", Qt::Horizontal, {before_, after_});
  panes->setSizes({1000, 1000});
  layout->addWidget(panes);
  setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);

  for (const Side side : {Side::Before, Side::After}) {
    connect(&canvas(side), &GraphCanvas::movedByUser, this, [this, side](const Camera& from) {
      active_ = side;
      if (linked_) follow(side, from);
    });
    connect(&canvas(side), &GraphCanvas::boxPicked, this, [this, side](int box) {
      pick(side, box >= 0 ? Selection::of(canvas(side).scene().drawing->boxes[box]) : Selection());
    });
    connect(&canvas(side), &GraphCanvas::boxesAdded, this,
            [this, side](const std::vector<int>& boxes) { extendSelection(side, boxes); });
    connect(&canvas(side), &GraphCanvas::openRequested, this, [this] { openSelection(document_); });
    connect(&canvas(side), &GraphCanvas::frameClicked, this, [this, side](const std::string& path) {
      active_ = side;
      setGroupOpen(document_, path, false);
    });
    connect(&canvas(side), &GraphCanvas::edgePicked, this, [this, side](const Cargo& cargo, int reader) {
      pick(side, {.edge = PickedEdge{
                      cargo.value, reader >= 0 ? canvas(side).scene().drawing->boxes[reader].node : NodeId(),
                      cargo.presence == Presence::After ? Side::After : side}});
    });
  }
  connect(&document, &GraphDocument::modelChanged, this, [this] {
    active_ = Side::Before;
    shownView_.reset();
  });
  connect(&document, &GraphDocument::picturesChanged, this, &ComparisonView::showPictures);
  connect(&document, &GraphDocument::selectionChanged, this, &ComparisonView::revealSelection);
}

GraphCanvas& ComparisonView::canvas(Side side) const {
  return (side == Side::Before ? before_ : after_)->canvas();
}

Side ComparisonView::activeSide() const {
  const Side wanted = sole_.value_or(active_);
  return canvas(wanted).scene().drawing ? wanted : otherThan(wanted);
}

void ComparisonView::fit() {
  const double common =
      std::min(canvas(Side::Before).fittingCamera().scale, canvas(Side::After).fittingCamera().scale);
  for (const Side side : {Side::Before, Side::After}) {
    const Camera own = canvas(side).fittingCamera();
    canvas(side).setCamera({own.center, linked_ && !sole_ ? common : own.scale});
  }
}

void ComparisonView::zoomBy(double factor) {
  GraphCanvas& active = canvas(activeSide());
  active.zoomBy(factor, QRectF(active.rect()).center());
}

void ComparisonView::setLinked(bool linked) {
  linked_ = linked;
  const Side leader = activeSide();
  if (linked) canvas(otherThan(leader)).setCamera(counterpartOf(leader, canvas(leader).camera()));
}

void ComparisonView::setSoleSide(std::optional<Side> side) {
  sole_ = side;
  active_ = side.value_or(active_);
  showPanes();
}

void ComparisonView::showPanes() {
  const std::optional<Side> sole = document_.pictures().view.isOverlay ? Side::Before : sole_;
  const bool losesFocus = sole && canvas(otherThan(*sole)).hasFocus();
  before_->setVisible(sole != Side::After);
  after_->setVisible(sole != Side::Before);
  if (losesFocus) canvas(*sole).setFocus();
}

void ComparisonView::showPictures() {
  const View& view = document_.pictures().view;
  const bool isSamePlace = shownView_ && shownView_->path == view.path && shownView_->focus == view.focus;
  const Side leader = isSamePlace && canvas(active_).scene().drawing && document_.picture(active_).drawing
                          ? active_
                          : Side::Before;
  const bool followerKeepsPlace = isSamePlace && !linked_ && canvas(otherThan(leader)).scene().drawing;
  shownView_ = view;
  showPanes();
  for (GraphPane* pane : {before_, after_})
    pane->showDocument(isSamePlace ? GraphCanvas::Transition::Glide : GraphCanvas::Transition::Cut);

  GraphCanvas& first = canvas(leader);
  GraphCanvas& second = canvas(otherThan(leader));
  if (!isSamePlace) {
    first.setCamera(first.startingCamera());
    if (!first.scene().selected.empty()) bringIntoView(first, selectedArea(first));
  }
  if (!followerKeepsPlace) second.setCamera(second.withBoxesInView(counterpartOf(leader, first.camera())));
}

void ComparisonView::selectChange(int direction) {
  const Side side = activeSide();
  const Scene& scene = canvas(side).scene();
  if (!scene.drawing) return;
  const Layout& layout = scene.drawing->layout;
  std::vector<int> order;
  for (const Row& row : layout.rows) std::ranges::copy(row.boxes, std::back_inserter(order));
  if (direction < 0) std::ranges::reverse(order);
  // On from the selection if there is one, and otherwise from the edge of the view.
  const QRectF visible = canvas(side).visibleRect();
  const std::set<int> selected(scene.selected.begin(), scene.selected.end());
  const auto isStart = [&](int box) {
    if (!selected.empty()) return selected.contains(box);
    return direction > 0 ? layout.boxes[box].y >= visible.top()
                         : layout.boxes[box].bottom() <= visible.bottom();
  };
  std::ranges::rotate(order, std::ranges::find_if(order, isStart));
  const auto found =
      std::ranges::find_if(order, [&](int box) { return scene.showsChange(box) && !selected.contains(box); });
  if (found != order.end()) pick(side, Selection::of(scene.drawing->boxes[*found]));
}

void ComparisonView::pick(Side side, Selection selection) {
  active_ = side;
  picking_ = side;
  selection.side = side;
  document_.pick(std::move(selection));
  picking_.reset();
}

/// A single box that is selected already is taken out again.
void ComparisonView::extendSelection(Side side, const std::vector<int>& boxes) {
  const Scene& scene = canvas(side).scene();
  std::set<int> all(scene.selected.begin(), scene.selected.end());
  if (boxes.size() != 1 || all.erase(boxes.front()) == 0) all.insert(boxes.begin(), boxes.end());
  std::vector<NodeId> nodes;
  for (const int box : all)
    std::ranges::copy(Selection::of(scene.drawing->boxes[box]).nodes(), std::back_inserter(nodes));
  pick(side, Selection::of(nodes));
}

void ComparisonView::revealSelection() {
  for (const Side side : {Side::Before, Side::After}) {
    canvas(side).clearPickedEdge();
    canvas(side).setSelected(selectedBoxes(document_, side));
  }
  const Side leader =
      picking_.value_or(canvas(Side::Before).scene().selected.empty() ||
                                (sole_ == Side::After && !canvas(Side::After).scene().selected.empty())
                            ? Side::After
                            : Side::Before);
  GraphCanvas& first = canvas(leader);
  GraphCanvas& second = canvas(otherThan(leader));
  if (first.scene().selected.empty()) return;

  if (!picking_ && first.camera().scale < kLeastReadableScale) {
    first.setCamera(first.withoutBlankEnds(
        {first.boxRect(first.scene().selected[0]).center(), GraphCanvas::kReadableScale}));
  }
  if (!picking_ || first.scene().selected.size() == 1) bringIntoView(first, selectedArea(first));
  if (linked_) second.setCamera(counterpartOf(leader, first.camera()));
  if (!second.scene().selected.empty()) bringIntoView(second, selectedArea(second));
}

Camera ComparisonView::counterpartOf(Side leader, const Camera& camera) const {
  const Point center{camera.center.x(), camera.center.y()};
  const Correspondence& link = document_.pictures().beforeToAfter;
  const Point mapped = leader == Side::Before ? link.map(center) : link.reversed().map(center);
  // The follower leaves its drawing's sides only as far as the leader has left its own.
  const double overshoot = camera.center.x() - canvas(leader).withoutBlankEnds(camera).center.x();
  Camera counterpart =
      canvas(otherThan(leader)).withoutBlankEnds({{mapped.x - overshoot, mapped.y}, camera.scale});
  counterpart.center.rx() += overshoot;
  return counterpart;
}

/// A pane may sit off its place, after showing a selection. It returns gradually instead of jumping.
void ComparisonView::follow(Side leader, const Camera& leaderWasAt) {
  GraphCanvas& follower = canvas(otherThan(leader));
  const Camera& now = canvas(leader).camera();
  const QPointF offset = follower.camera().center - counterpartOf(leader, leaderWasAt).center;
  constexpr double kFadePixels = 400;
  const double effort = std::abs(now.center.y() - leaderWasAt.center.y()) * now.scale / kFadePixels +
                        2 * std::abs(std::log(now.scale / leaderWasAt.scale));
  follower.setCamera(
      follower.withBoxesInView({counterpartOf(leader, now).center + offset * std::exp(-effort), now.scale}));
}

}  // namespace gw

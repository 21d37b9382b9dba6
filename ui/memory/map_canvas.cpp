#include "ui/memory/map_canvas.h"

#include <algorithm>
#include <cmath>

#include <QApplication>
#include <QMouseEvent>
#include <QPainter>
#include <QToolTip>

#include "ui/common/text.h"
#include "ui/common/theme.h"
#include "ui/common/undoable.h"
#include "ui/memory/memory_text.h"

namespace gw {
namespace {

constexpr double kReach = 4;
constexpr double kFewestSteps = 4;
constexpr double kFewestBytes = 16;

}  // namespace

MapCanvas::MapCanvas() {
  setAccessibleName(tr("Memory map"));
  setFocusPolicy(Qt::StrongFocus);
  setMouseTracking(true);
  setMinimumSize(240, 160);
  setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
  connect(&ThemeSwitch::instance(), &ThemeSwitch::changed, this, qOverload<>(&QWidget::update));
}

void MapCanvas::setScene(MapScene scene) {
  if (scene.planned == scene_.planned) scene.hovered = scene_.hovered;
  scene_ = std::move(scene);
  if (!scene_.planned) drag_.reset();
  update();
}

void MapCanvas::setTop(double bytes) {
  top_ = bytes;
  update();
}

MapFrame MapCanvas::frame() const {
  const MapArea whole = scene_.planned ? scene_.wholeArea() : MapArea();
  return {rect(),
          {whole.left + zoom_.left * whole.width(), whole.left + zoom_.right * whole.width(),
           zoom_.bottom * top_, zoom_.top * top_}};
}

void MapCanvas::setZoom(MapArea zoom) {
  const auto keepInside = [](double& low, double& high) {
    const double length = std::min(high - low, 1.0);
    low = std::clamp(low, 0.0, 1 - length);
    high = low + length;
  };
  if (zoom == zoom_) return;
  keepInside(zoom.left, zoom.right);
  keepInside(zoom.bottom, zoom.top);
  zoom_ = zoom;
  update();
  emit zoomChanged();
}

void MapCanvas::zoomBy(double stepFactor, double byteFactor, QPointF pivot) {
  const MapFrame shown = frame();
  const auto narrow = [](double& low, double& high, double share, double factor, double mostFactor) {
    const double length = (high - low) / std::min(factor, std::max(mostFactor, 1.0));
    low += (high - low - length) * std::clamp(share, 0.0, 1.0);
    high = low + length;
  };
  MapArea zoom = zoom_;
  narrow(zoom.left, zoom.right, (pivot.x() - shown.plot.left()) / shown.plot.width(), stepFactor,
         shown.view.width() / kFewestSteps);
  narrow(zoom.bottom, zoom.top, (shown.plot.bottom() - pivot.y()) / shown.plot.height(), byteFactor,
         shown.view.height() / std::max(kFewestBytes, top_ * 1e-9));
  setZoom(zoom);
}

void MapCanvas::panBy(QPointF pixels) {
  const QRectF plot = frame().plot;
  const double x = -pixels.x() / plot.width() * zoom_.width();
  const double y = pixels.y() / plot.height() * zoom_.height();
  setZoom({zoom_.left + x, zoom_.right + x, zoom_.bottom + y, zoom_.top + y});
}

void MapCanvas::reveal(std::int64_t step) {
  const MapFrame shown = frame();
  const double x = shown.xOf(static_cast<double>(step) + 0.5);
  if (x < shown.plot.left() || x > shown.plot.right()) panBy({shown.plot.center().x() - x, 0});
}

void MapCanvas::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.fillRect(rect(), theme().canvas);
  paintMap(painter, scene_, frame());
  if (!scene_.planned)
    writeLine(painter, tr("The map appears here once there is a plan."), rect(), Qt::AlignHCenter,
              theme().mutedText);
}

std::optional<std::size_t> MapCanvas::tensorAt(QPointF position) const {
  const MapFrame shown = frame();
  if (!scene_.planned || !shown.plot.contains(position)) return std::nullopt;
  return scene_.planned->map.tensorAt(shown.stepAt(position.x()), shown.bytesAt(position.y()),
                                      kReach * shown.view.width() / shown.plot.width(),
                                      kReach * shown.view.height() / shown.plot.height());
}

std::int64_t MapCanvas::stepAt(QPointF position) const {
  const MemoryMap& map = scene_.planned->map;
  return std::clamp<std::int64_t>(std::llround(std::floor(frame().stepAt(position.x()))), map.firstStep(),
                                  map.endStep() - 1);
}

/// A round number near the pointer, or the arena's size or the bound if one of them is near.
std::int64_t MapCanvas::budgetAt(QPointF position) const {
  const MapFrame shown = frame();
  const Packing& packing = scene_.planned->plan().packing;
  for (const std::int64_t bytes : {packing.height, packing.lowerBound}) {
    if (std::abs(shown.yOf(static_cast<double>(bytes)) - position.y()) <= 2) return bytes;
  }
  const double grain =
      std::exp2(std::ceil(std::log2(std::max(shown.view.height() / shown.plot.height(), 1.0))));
  return std::llround(std::max(std::round(shown.bytesAt(std::max(position.y(), 0.0)) / grain), 0.0) * grain);
}

MapCanvas::Drag::Kind MapCanvas::dragKindAt(QPointF position) const {
  const MapFrame shown = frame();
  const bool isOnLine =
      scene_.budget && std::abs(shown.yOf(static_cast<double>(*scene_.budget)) - position.y()) <= kReach;
  if (isOnLine || ((scene_.budget || scene_.offersBudget) && budgetTagOf(scene_, shown).contains(position)))
    return Drag::Kind::Budget;
  if (!scene_.cursor) return Drag::Kind::Pan;
  const bool isOnCursor =
      std::abs(shown.xOf(static_cast<double>(*scene_.cursor) + 0.5) - position.x()) <= kReach;
  return isOnCursor || position.y() > shown.plot.bottom() ? Drag::Kind::Cursor : Drag::Kind::Pan;
}

bool MapCanvas::event(QEvent* event) {
  if (event->type() == QEvent::ToolTip) {
    const auto* help = static_cast<QHelpEvent*>(event);
    const std::optional<std::size_t> tensor = tensorAt(help->pos());
    QToolTip::showText(help->globalPos(),
                       tensor ? plainToolTip(describeTensor(*scene_.planned, *tensor)) : QString(), this);
    return true;
  }
  if (event->type() == QEvent::NativeGesture) {
    const auto* gesture = static_cast<QNativeGestureEvent*>(event);
    if (gesture->gestureType() == Qt::ZoomNativeGesture) zoomBy(1 + gesture->value(), 1, gesture->position());
    return true;
  }
  return QWidget::event(event);
}

void MapCanvas::mousePressEvent(QMouseEvent* event) {
  if (!scene_.planned) return;
  const QPointF position = event->position();
  if (event->button() == Qt::RightButton) {
    if (tensorAt(position)) emit tensorPicked(tensorAt(position));
    return;
  }
  drag_ = {event->button() == Qt::LeftButton ? dragKindAt(position) : Drag::Kind::Pan, position, position,
           newGesture()};
}

void MapCanvas::mouseMoveEvent(QMouseEvent* event) {
  if (!scene_.planned) return;
  const QPointF position = event->position();
  const Drag::Kind kind = drag_ ? drag_->kind : dragKindAt(position);
  if (drag_ && (position - drag_->pressed).manhattanLength() >= QApplication::startDragDistance() / 2.0)
    drag_->hasMoved = true;
  const bool isMoving = drag_ && drag_->hasMoved;
  const Qt::CursorShape panning = isMoving ? Qt::ClosedHandCursor : Qt::ArrowCursor;
  setCursor(kind == Drag::Kind::Pan ? panning
                                    : (kind == Drag::Kind::Budget ? Qt::SizeVerCursor : Qt::SizeHorCursor));
  if (!isMoving) return hover(tensorAt(position));
  const QPointF from = std::exchange(drag_->last, position);
  if (kind == Drag::Kind::Pan) panBy(position - from);
  if (kind == Drag::Kind::Cursor) emit stepPicked(stepAt(position));
  if (kind == Drag::Kind::Budget) emit budgetDragged(budgetAt(position), drag_->gesture);
}

void MapCanvas::mouseReleaseEvent(QMouseEvent* event) {
  const std::optional<Drag> drag = std::exchange(drag_, std::nullopt);
  unsetCursor();
  if (!drag || event->button() != Qt::LeftButton) return;
  if (drag->kind == Drag::Kind::Budget) emit budgetReleased();
  if (drag->hasMoved) return;
  if (scene_.cursor) emit stepPicked(stepAt(event->position()));
  if (frame().plot.contains(event->position())) emit tensorPicked(tensorAt(event->position()));
}

void MapCanvas::mouseDoubleClickEvent(QMouseEvent* event) {
  if (event->button() == Qt::LeftButton && tensorAt(event->position())) return emit openRequested();
  mousePressEvent(event);
}

void MapCanvas::leaveEvent(QEvent* /*event*/) {
  hover(std::nullopt);
}

void MapCanvas::hover(std::optional<std::size_t> tensor) {
  if (std::exchange(scene_.hovered, tensor) != tensor) update();
}

void MapCanvas::wheelEvent(QWheelEvent* event) {
  if (event->modifiers() & Qt::ShiftModifier)
    return panBy(QPointF(event->angleDelta().x() + event->angleDelta().y(), 0));
  panBy(QPointF(event->angleDelta().x(), 0));
  const double factor = std::pow(1.25, event->angleDelta().y() / 120.0);
  const bool zoomsBytes =
      event->modifiers() & Qt::ControlModifier || event->position().x() < frame().plot.left();
  zoomBy(zoomsBytes ? 1 : factor, zoomsBytes ? factor : 1, event->position());
}

void MapCanvas::keyPressEvent(QKeyEvent* event) {
  if (!scene_.planned || !scene_.cursor) return QWidget::keyPressEvent(event);
  const MemoryMap& map = scene_.planned->map;
  const std::int64_t page = std::max<std::int64_t>(std::llround(frame().view.width() / 10), 1);
  const std::map<int, std::int64_t> steps{
      {Qt::Key_Left, *scene_.cursor - 1},      {Qt::Key_Right, *scene_.cursor + 1},
      {Qt::Key_PageUp, *scene_.cursor - page}, {Qt::Key_PageDown, *scene_.cursor + page},
      {Qt::Key_Home, map.firstStep()},         {Qt::Key_End, map.endStep() - 1}};
  if (steps.contains(event->key())) {
    const std::int64_t step = std::clamp(steps.at(event->key()), map.firstStep(), map.endStep() - 1);
    reveal(step);
    return emit stepPicked(step);
  }
  if (event->key() == Qt::Key_Up || event->key() == Qt::Key_Down)
    return pickNeighbour(event->key() == Qt::Key_Up);
  if (event->key() == Qt::Key_Escape) return emit tensorPicked(std::nullopt);
  QWidget::keyPressEvent(event);
}

/// The next block above or below the selected one, at the cursor.
void MapCanvas::pickNeighbour(bool isUpwards) {
  const Plan& plan = scene_.planned->plan();
  std::vector<std::size_t> alive = scene_.planned->map.aliveAt(*scene_.cursor);
  std::ranges::sort(alive, {}, [&](std::size_t tensor) {
    return (isUpwards ? 1 : -1) * plan.offsetOf(plan.tensors[tensor]);
  });
  const auto selected = std::ranges::find_if(
      alive, [&](std::size_t tensor) { return std::ranges::binary_search(scene_.selected, tensor); });
  const auto next = selected == alive.end() ? alive.begin() : selected + 1;
  if (next != alive.end()) emit tensorPicked(*next);
}

}  // namespace gw

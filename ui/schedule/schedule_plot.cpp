

#include "ui/schedule/schedule_plot.h"

#include <algorithm>
#include <cmath>

#include <QMouseEvent>
#include <QPainter>

#include "core/base/text.h"
#include "ui/common/painting.h"
#include "ui/common/theme.h"
#include "ui/schedule/schedule_overlay.h"

namespace gw {
namespace {

constexpr double kGrabDistance = 10;
/// A coordinate that is moved less than this stays exact.
constexpr double kDeadZone = 3;
constexpr double kSnapPixels = 3;
constexpr double kFreePixels = 0.5;
constexpr double kNudgePixels = 6;

}  // namespace

SchedulePlot::SchedulePlot(ScheduleDocument& document) : ScheduleChart(document), document_(document) {
  setFocusPolicy(Qt::StrongFocus);
  setMouseTracking(true);
  fit();
}

void SchedulePlot::showSchedules() {
  hovered_.reset();
  ScheduleChart::showSchedules();
}

QStringList SchedulePlot::readout() const {
  return pointer_ ? ScheduleOverlay(*this).readoutAt(*pointer_) : QStringList();
}

void SchedulePlot::paintOverlay(QPainter& painter) const {
  const ScheduleOverlay overlay(*this);
  overlay.paintMarks(painter, isSavingPicture());
  if (isSavingPicture()) return;
  if (sketches_) {
    QPolygonF line;
    for (const auto& [x, y] : stroke_) line << QPointF(x, y);
    painter.setPen(QPen(theme().changed, 2.5));
    return painter.drawPolyline(line);
  }
  if (!drag_) overlay.paintWarnings(painter);
  overlay.paintHandles(painter, hovered_);
  if (drag_ && drag_->isBand && pointer_) paintBand(painter, drag_->pressed, *pointer_);

  std::optional<Handle> described = hovered_;
  if (drag_ && drag_->grip)
    described = handleOf(document_.schedule(), drag_->grip->leader.id, document_.length());
  if (!described && !drag_ && !readout().isEmpty()) return overlay.paintCrosshair(painter, *pointer_);
  if (!described && document_.selection().size() == 1)
    described = handleOf(document_.schedule(), *document_.selection().begin(), document_.length());
  if (described) overlay.paintDescription(painter, *described);
}

std::optional<Handle> SchedulePlot::handleAt(QPointF pixel) const {
  std::optional<Handle> nearest;
  double least = kGrabDistance;
  for (const Handle& handle : visibleHandles()) {
    const double distance = QLineF(pixelOf(handle), pixel).length();
    if (distance >= least) continue;
    least = distance;
    nearest = handle;
  }
  return nearest;
}

SchedulePlot::Grip SchedulePlot::gripOn(const Handle& leader) const {
  Grip grip{document_.schedule(), {}, leader};
  for (const HandleId& id : document_.selection()) {
    const std::optional<Handle> handle = handleOf(grip.schedule, id, document_.length());
    if (handle && std::isfinite(handle->value)) grip.handles.push_back(*handle);
  }
  return grip;
}

/// With snapping, the end of the run and of an epoch come before a round number.
Aim SchedulePlot::positionAim(double x, double slackPixels) const {
  const double perPixel = positionsPerPixel();
  const double wanted = std::clamp(toValue({x, 0}).x() / iterationsPerPosition(), 0.0, kLastPosition);
  const double perEpoch = static_cast<double>(document_.run().iterationsPerEpoch()) / iterationsPerPosition();
  if (slackPixels >= kSnapPixels) {
    for (const double mark : {document_.length(), std::round(wanted / perEpoch) * perEpoch}) {
      if (std::abs(mark - wanted) <= slackPixels * perPixel &&
          (mark == document_.length() || perEpoch > 8 * kSnapPixels * perPixel))
        return {mark};
    }
  }
  return {wanted, slackPixels * perPixel};
}

Aim SchedulePlot::valueAim(double y, double slackPixels) const {
  // The foot of a linear axis stops the pointer, so that a slip makes nothing negative.
  const bool stops = !isLogarithmic() || isOnRight();
  const double wanted = toValue({0, stops ? std::min(y, plotArea().bottom()) : y}, isOnRight()).y();
  const double above =
      toValue({0, (stops ? std::min(y, plotArea().bottom()) : y) - slackPixels}, isOnRight()).y();
  return {wanted, above - wanted};
}

void SchedulePlot::moveBy(const Grip& grip, QPointF pixels, double slackPixels, int gesture) {
  const Aim lead = positionAim(pixelOf(grip.leader).x() + pixels.x(), slackPixels);
  const double shift = std::round(lead.roundest() - grip.leader.position);
  const bool isAlone = grip.handles.size() == 1;
  const bool onRight = isOnRight();
  std::vector<HandleMove> moves;
  for (const Handle& handle : grip.handles) {
    HandleMove& move = moves.emplace_back(HandleMove{handle.id});
    if (std::abs(pixels.x()) >= kDeadZone && handle.movesAcross)
      move.position = isAlone ? lead : Aim{handle.position + shift};
    if (std::abs(pixels.y()) >= kDeadZone && handle.movesUpright)
      move.value =
          valueAim(toPixel({0, handle.value}, onRight).y() + pixels.y(), isAlone ? slackPixels : kFreePixels);
  }
  document_.editEntry(
      tr("Move Handle"),
      [&](NamedSchedule& entry) {
        entry.schedule = withHandlesMoved(grip.schedule, moves, document_.length());
      },
      gesture);
}

void SchedulePlot::selectInBand(const QRectF& band) {
  std::set<HandleId> selection = document_.selection();
  const double highest = toValue(band.topLeft(), isOnRight()).y();
  const double lowest =
      band.bottom() >= plotArea().bottom() ? -HUGE_VAL : toValue(band.bottomLeft(), isOnRight()).y();
  for (const Handle& handle : handlesOf(document_.schedule(), document_.length(),
                                        toValue(band.topLeft()).x() / iterationsPerPosition(),
                                        toValue(band.topRight()).x() / iterationsPerPosition())) {
    if (handle.value >= lowest && handle.value <= highest) selection.insert(handle.id);
  }
  document_.select(std::move(selection));
}

void SchedulePlot::selectNeighbour(int direction) {
  const std::vector<Handle> handles = handlesOf(document_.schedule(), document_.length(), 0);
  if (handles.empty()) return;
  const auto selected = std::ranges::find_if(
      handles, [this](const Handle& handle) { return document_.selection().contains(handle.id); });
  const std::ptrdiff_t next =
      selected == handles.end()
          ? 0
          : std::clamp<std::ptrdiff_t>(selected - handles.begin() + direction, 0, std::ssize(handles) - 1);
  document_.select({handles[next].id});
  reveal(handles[next].position);
}

void SchedulePlot::setSketching(bool sketches) {
  sketches_ = sketches;
  stroke_.clear();
  setCursor(sketches ? Qt::CrossCursor : Qt::ArrowCursor);
  updateOverlay();
}

void SchedulePlot::extendStroke(QPointF pixel) {
  const QRectF area = plotArea();
  const QPointF to(std::clamp(pixel.x(), area.left(), area.right()),
                   std::clamp(pixel.y(), area.top(), area.bottom()));
  const QPointF from = stroke_.empty() ? to : *pointer_;
  const int columns = std::max(qRound(std::abs(to.x() - from.x())), 1);
  for (int column = 1; column <= columns; ++column) {
    const QPointF between = from + (to - from) * column / columns;
    stroke_[qRound(between.x())] = between.y();
  }
  pointer_ = to;
  updateOverlay();
}

void SchedulePlot::endStroke() {
  constexpr std::int64_t kMostPoints = 2000;
  // A hand seldom hits the ends of the run, and what it leaves there would spoil the fit.
  constexpr int kReach = 24;
  const std::map<int, double> stroke = std::exchange(stroke_, {});
  updateOverlay();
  if (static_cast<double>(stroke.size()) < kGrabDistance) return;
  const std::int64_t length = document_.run().lengthIn(document_.schedule().unit());
  const auto columnOf = [this](std::int64_t position) {
    return qRound(
        std::clamp(toPixel({static_cast<double>(position) * iterationsPerPosition(), 0}).x(), -1e6, 1e6));
  };
  const int first = stroke.begin()->first - (stroke.begin()->first - columnOf(0) < kReach ? kReach : 0);
  const int last = stroke.rbegin()->first + (columnOf(length) - stroke.rbegin()->first < kReach ? kReach : 0);
  std::vector<SchedulePoint> points;
  for (std::int64_t position = 0; position < length; position += ceilDivide(length, kMostPoints)) {
    const int x = columnOf(position);
    const double y = stroke.lower_bound(std::min(x, stroke.rbegin()->first))->second;
    const double value =
        x < first || x > last
            ? document_.run().valueOf(document_.schedule(), position * std::llround(iterationsPerPosition()))
            : roundToDigits(toValue({0, y}, isOnRight()).y(), 3);
    if (std::isfinite(value)) points.push_back({static_cast<std::int32_t>(position), value});
  }
  if (!points.empty()) emit sketched(points);
}

bool SchedulePlot::event(QEvent* event) {
  if (event->type() != QEvent::NativeGesture) return Plot::event(event);
  const auto* gesture = static_cast<QNativeGestureEvent*>(event);
  if (gesture->gestureType() == Qt::ZoomNativeGesture) zoomBy(1 + gesture->value(), gesture->position().x());
  return true;
}

void SchedulePlot::mousePressEvent(QMouseEvent* event) {
  if (sketches_ && event->button() == Qt::LeftButton) return extendStroke(event->position());
  const std::optional<Handle> handle = handleAt(event->position());
  const bool extends = event->modifiers() & (Qt::ControlModifier | Qt::ShiftModifier);
  std::set<HandleId> selection = document_.selection();
  if (handle && extends) {
    if (!selection.insert(handle->id).second) selection.erase(handle->id);
    return document_.select(std::move(selection));
  }
  if (handle && !selection.contains(handle->id)) document_.select({handle->id});
  if (event->button() == Qt::RightButton) return;
  drag_ =
      Drag{event->position(), iterations(), handle ? std::optional(gripOn(*handle)) : std::nullopt, extends};
  setHeld(true);
}

void SchedulePlot::mouseMoveEvent(QMouseEvent* event) {
  if (!stroke_.empty()) return extendStroke(event->position());
  if (sketches_ && !drag_) return;
  pointer_ = event->position();
  updateOverlay();
  if (!drag_) {
    hovered_ = handleAt(event->position());
    const Qt::CursorShape oneWay = hovered_ && hovered_->movesAcross ? Qt::SizeHorCursor : Qt::SizeVerCursor;
    return setCursor(!hovered_
                         ? Qt::ArrowCursor
                         : (hovered_->movesAcross && hovered_->movesUpright ? Qt::SizeAllCursor : oneWay));
  }
  const QPointF pixels = event->position() - drag_->pressed;
  drag_->hasMoved = drag_->hasMoved || pixels.manhattanLength() >= kDeadZone;
  if (!drag_->hasMoved || drag_->isBand) return;
  if (drag_->grip)
    return moveBy(*drag_->grip, pixels,
                  snaps_ && !(event->modifiers() & Qt::ControlModifier) ? kSnapPixels : kFreePixels,
                  drag_->gesture);
  const double share = -pixels.x() / plotArea().width();
  showIterations({drag_->iterations.valueAt(share), drag_->iterations.valueAt(1 + share)});
}

void SchedulePlot::mouseReleaseEvent(QMouseEvent* event) {
  if (!stroke_.empty()) return endStroke();
  const std::optional<Drag> drag = std::exchange(drag_, std::nullopt);
  if (!drag) return;
  if (drag->isBand) selectInBand(QRectF(drag->pressed, event->position()).normalized());
  if (!drag->isBand && !drag->hasMoved)
    document_.select(drag->grip ? std::set{drag->grip->leader.id} : std::set<HandleId>());
  setHeld(false);
}

void SchedulePlot::mouseDoubleClickEvent(QMouseEvent* event) {
  const QPointF pixel = event->position();
  if (sketches_ || handleAt(pixel) || !document_.hasPoints()) return mousePressEvent(event);
  if (event->button() != Qt::LeftButton || !plotArea().contains(pixel)) return;
  const auto roundest = [](const Aim& aim) { return aim.roundest(); };
  const double slack = snaps_ ? kSnapPixels : kFreePixels;
  const double start = spanOf(document_.schedule(), document_.partPath(), document_.length()).first;
  const double position = std::round(roundest(positionAim(pixel.x(), slack))) - start;
  if (position >= 0 && position <= kLastPosition)
    document_.addPoint({toPosition(position), roundest(valueAim(pixel.y(), slack))});
}

void SchedulePlot::leaveEvent(QEvent* /*event*/) {
  pointer_.reset();
  hovered_.reset();
  updateOverlay();
}

void SchedulePlot::wheelEvent(QWheelEvent* event) {
  if (drag_) return;
  const double factor = std::pow(1.2, event->angleDelta().y() / 120.0);
  if (!(event->modifiers() & Qt::ControlModifier)) return zoomBy(factor, event->position().x());
  zoomValuesBy(factor, event->position().y());
}

void SchedulePlot::keyPressEvent(QKeyEvent* event) {
  if (event->key() == Qt::Key_Escape) return document_.select({});
  const int across = (event->key() == Qt::Key_Right ? 1 : 0) - (event->key() == Qt::Key_Left ? 1 : 0);
  const int down = (event->key() == Qt::Key_Down ? 1 : 0) - (event->key() == Qt::Key_Up ? 1 : 0);
  if ((across == 0 && down == 0) || drag_) return Plot::keyPressEvent(event);
  if (document_.selection().empty() || (across != 0 && !(event->modifiers() & Qt::ShiftModifier)))
    return selectNeighbour(across);
  const std::optional<Handle> leader =
      handleOf(document_.schedule(), *document_.selection().begin(), document_.length());
  if (!leader) return;
  const double onePosition = 1 / positionsPerPixel();
  moveBy(gripOn(*leader), {across * std::max(kNudgePixels, onePosition), down * kNudgePixels},
         kNudgePixels / 3, -1);
}

}  // namespace gw

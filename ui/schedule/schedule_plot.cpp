#include "ui/schedule/schedule_plot.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include <QMouseEvent>
#include <QPainter>

#include "core/base/text.h"
#include "ui/common/text.h"
#include "ui/common/theme.h"

namespace gw {
namespace {

constexpr double kGrabDistance = 10;
constexpr double kDeadZone = 3;
constexpr double kLastPosition = std::numeric_limits<std::int32_t>::max();
constexpr double kLargestPlotted = 1e30;

bool isPlottable(const SchedulePoint& point) {
  return std::abs(point.value) <= kLargestPlotted;
}

}  // namespace

SchedulePlot::SchedulePlot(ScheduleDocument& document) : document_(document) {
  setFocusPolicy(Qt::StrongFocus);
  setMouseTracking(true);
  setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
  setAccessibleName(tr("Schedule plot"));
  connect(&document, &ScheduleDocument::changed, this, &SchedulePlot::showSchedule);
  connect(&document, &ScheduleDocument::replaced, this, &SchedulePlot::fit);
  connect(&document, &ScheduleDocument::selectionChanged, this, &SchedulePlot::updateOverlay);
  showSchedule();
  fit();
}

void SchedulePlot::fit() {
  isFitted_ = true;
  setRange(fittingRange());
}

QPointF SchedulePlot::handlePixel(std::size_t index) const {
  const SchedulePoint& point = document_.schedule().points().at(index);
  return toPixel({static_cast<double>(point.position), point.value});
}

void SchedulePlot::showSchedule() {
  const std::vector<SchedulePoint>& points = document_.schedule().points();
  hovered_.reset();
  if (drag_ && drag_->index >= points.size()) drag_.reset();
  QList<QPointF> steps;
  for (std::size_t index = 0; index < points.size(); ++index) {
    if (!isPlottable(points[index])) continue;
    steps.append({static_cast<double>(points[index].position), points[index].value});
    steps.append(
        {index + 1 < points.size() ? points[index + 1].position : 2 * kLastPosition, points[index].value});
  }
  setAxisTitles(document_.schedule().unit() == ScheduleUnit::Epoch ? tr("Epoch") : tr("Iteration"),
                tr("Value"));
  setCurve(std::move(steps));
  // The axes hold still under the pointer, and move only when the curve has left them or become flat in them.
  const QRectF fitting = fittingRange();
  const bool outgrown = fitting.bottom() > range().bottom() * 1.1 || fitting.top() < range().top() ||
                        fitting.right() > range().right() * 1.1;
  if (isFitted_ && !drag_ &&
      (outgrown || fitting.height() < range().height() / 3 || fitting.width() < range().width() / 3))
    fit();
}

QRectF SchedulePlot::fittingRange() const {
  const std::vector<SchedulePoint>& points = document_.schedule().points();
  double lowest = 0;
  double highest = 0;
  for (const SchedulePoint& point : points) {
    if (!isPlottable(point)) continue;
    lowest = std::min(lowest, point.value);
    highest = std::max(highest, point.value);
  }
  // Qt Charts takes a range below 1e-12 for empty.
  const double height = highest > lowest ? std::max(highest - lowest, 1e-10) : 0.1;
  const double first = points.front().position;
  return {first, lowest, std::max((points.back().position - first) * 1.2, 10.0), height * 1.2};
}

std::optional<std::size_t> SchedulePlot::handleAt(QPointF pixel) const {
  std::optional<std::size_t> nearest;
  double least = kGrabDistance;
  for (std::size_t index = 0; index < document_.schedule().points().size(); ++index) {
    const double distance = QLineF(handlePixel(index), pixel).length();
    if (distance <= least) {
      least = distance;
      nearest = index;
    }
  }
  return nearest;
}

void SchedulePlot::paintOverlay(QPainter& painter) const {
  const QRectF area = plotArea().adjusted(-1, -1, 1, 1);
  const std::vector<SchedulePoint>& points = document_.schedule().points();
  const auto paintHandle = [&](std::size_t index, double radius, const QColor& fill) {
    painter.setPen(QPen(theme().accent, 2));
    painter.setBrush(fill);
    painter.drawEllipse(handlePixel(index), radius, radius);
  };
  QPointF last(-kGrabDistance, 0);
  for (std::size_t index = 0; index < points.size(); ++index) {
    // Handles that would sit on top of each other appear when zoomed in.
    const QPointF pixel = handlePixel(index);
    if (!isPlottable(points[index]) || !area.contains(pixel) ||
        (points.size() > 200 && pixel.x() - last.x() < kGrabDistance))
      continue;
    paintHandle(index, index == hovered_ ? 6 : 4.5, theme().canvas);
    last = pixel;
  }
  const std::optional<std::size_t> selected = document_.selected();
  if (selected && isPlottable(points[*selected]) && (drag_ || area.contains(handlePixel(*selected))))
    paintHandle(*selected, 6, theme().accent);
  const std::optional<std::size_t> described = hovered_ ? hovered_ : selected;
  if (described && isPlottable(points[*described]) && (drag_ || area.contains(handlePixel(*described))))
    paintReadout(painter, *described);
}

void SchedulePlot::paintReadout(QPainter& painter, std::size_t index) const {
  const SchedulePoint& point = document_.schedule().points()[index];
  const QString text = tr("%1 from %2").arg(qt(formatNumber(point.value)), qt(formatCount(point.position)));
  QRectF box(QPointF(), QSizeF(fontMetrics().size(Qt::TextSingleLine, text)) + QSizeF(14, 8));
  box.moveBottomLeft(handlePixel(index) + QPointF(10, -10));
  box.moveTo(std::min(box.left(), width() - box.width() - 2), std::max(box.top(), 2.0));
  painter.setPen(theme().border);
  painter.setBrush(theme().panel);
  painter.drawRoundedRect(box, 4, 4);
  painter.setPen(theme().text);
  painter.setFont(font());
  painter.drawText(box, Qt::AlignCenter, text);
}

SchedulePoint SchedulePlot::roundedPointAt(QPointF pixel) const {
  const double xStep = std::max(1.0, roundStep(range().width() / plotArea().width()));
  const double yStep = roundStep(range().height() / plotArea().height());
  const QPointF exact = toValue(pixel);
  const double position = std::clamp(std::round(exact.x() / xStep) * xStep, range().left(), kLastPosition);
  const double value = roundToDigits(std::round(exact.y() / yStep) * yStep, 10);
  return {static_cast<std::int32_t>(position), std::max(range().top(), value)};
}

void SchedulePlot::move(std::size_t index, SchedulePoint start, QPointF pixels, int gesture) {
  if (!isPlottable(start)) return;
  SchedulePoint point = roundedPointAt(toPixel({static_cast<double>(start.position), start.value}) + pixels);
  point.position = document_.schedule().reachablePosition(
      index, std::abs(pixels.x()) < kDeadZone ? start.position : point.position);
  if (std::abs(pixels.y()) < kDeadZone) point.value = start.value;
  document_.changePoint(index, point, gesture);
}

void SchedulePlot::showPositions(double first, double width) {
  isFitted_ = false;
  const QRectF whole = fittingRange();
  width = std::clamp(width, 5.0, kLastPosition);
  setRange({std::clamp(first, whole.left(), kLastPosition), range().top(), width, range().height()});
}

void SchedulePlot::zoomBy(double factor, double fixedX) {
  const double fixed = toValue({fixedX, 0}).x();
  if (range().width() / factor >= 5)
    showPositions(fixed - (fixed - range().left()) / factor, range().width() / factor);
}

bool SchedulePlot::event(QEvent* event) {
  if (event->type() != QEvent::NativeGesture) return Plot::event(event);
  const auto* gesture = static_cast<QNativeGestureEvent*>(event);
  if (gesture->gestureType() == Qt::ZoomNativeGesture) zoomBy(1 + gesture->value(), gesture->position().x());
  return true;
}

void SchedulePlot::mousePressEvent(QMouseEvent* event) {
  const std::optional<std::size_t> index = handleAt(event->position());
  document_.select(index);
  if (event->button() == Qt::RightButton) return;
  drag_ = {event->position(), range(), index, index ? document_.schedule().points()[*index] : SchedulePoint(),
           document_.newGesture()};
}

void SchedulePlot::mouseMoveEvent(QMouseEvent* event) {
  if (!drag_) {
    hovered_ = handleAt(event->position());
    setCursor(hovered_ ? Qt::SizeAllCursor : Qt::ArrowCursor);
    return updateOverlay();
  }
  const QPointF pixels = event->position() - drag_->pressed;
  if (drag_->index) return move(*drag_->index, drag_->start, pixels, drag_->gesture);
  if (std::abs(pixels.x()) >= kDeadZone) {
    showPositions(drag_->range.left() - pixels.x() / plotArea().width() * range().width(), range().width());
  }
}

void SchedulePlot::mouseReleaseEvent(QMouseEvent* /*event*/) {
  drag_.reset();
  showSchedule();
}

void SchedulePlot::mouseDoubleClickEvent(QMouseEvent* event) {
  if (event->button() != Qt::LeftButton || handleAt(event->position()) ||
      !plotArea().contains(event->position()))
    return;
  document_.addPoint(roundedPointAt(event->position()));
}

void SchedulePlot::wheelEvent(QWheelEvent* event) {
  if (!drag_) zoomBy(std::pow(1.2, event->angleDelta().y() / 120.0), event->position().x());
}

void SchedulePlot::keyPressEvent(QKeyEvent* event) {
  const int across = (event->key() == Qt::Key_Right ? 1 : 0) - (event->key() == Qt::Key_Left ? 1 : 0);
  const int down = (event->key() == Qt::Key_Down ? 1 : 0) - (event->key() == Qt::Key_Up ? 1 : 0);
  if (across == 0 && down == 0) return Plot::keyPressEvent(event);
  const std::vector<SchedulePoint>& points = document_.schedule().points();
  const std::optional<std::size_t> index = document_.selected();
  if (!index) return document_.select(0);
  if (across != 0 && !(event->modifiers() & Qt::ShiftModifier)) {
    return document_.select(
        std::clamp<std::ptrdiff_t>(static_cast<std::ptrdiff_t>(*index) + across, 0, std::ssize(points) - 1));
  }
  constexpr double kNudge = 6;
  move(*index, points[*index],
       {across * std::max(kNudge, plotArea().width() / range().width()), down * kNudge}, -1);
}

}  // namespace gw

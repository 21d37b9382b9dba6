

#include "ui/graph/canvas/graph_canvas.h"

#include <algorithm>
#include <cmath>

#include <QApplication>
#include <QMouseEvent>
#include <QPainter>
#include <QPainterPath>
#include <QToolTip>

#include "core/layout/navigation.h"
#include "ui/common/painting.h"
#include "ui/common/text.h"
#include "ui/common/theme.h"

namespace gw {

bool GraphCanvas::event(QEvent* event) {
  if (event->type() == QEvent::ToolTip) {
    const auto* help = static_cast<QHelpEvent*>(event);
    const int box = boxAt(help->pos());
    const int frame = frameTitleAt(help->pos());
    QString text = box >= 0 && toolTipOf_ ? toolTipOf_(box) : QString();
    if (frame >= 0) text = tr("%1\nClick to collapse").arg(qt(scene().drawing->open[frame].path));
    QToolTip::showText(help->globalPos(), text.isEmpty() ? text : plainToolTip(text), this);
    return true;
  }
  if (event->type() == QEvent::NativeGesture) {
    const auto* gesture = static_cast<QNativeGestureEvent*>(event);
    if (gesture->gestureType() == Qt::ZoomNativeGesture) zoomBy(1 + gesture->value(), gesture->position());
    return true;
  }
  return QWidget::event(event);
}

void GraphCanvas::paintEvent(QPaintEvent* event) {
  SceneView::paintEvent(event);
  QPainter painter(this);
  if (hasPickedEdge()) paintPickedEdge(painter);
  if (drag_ && drag_->isBand) paintBand(painter, drag_->pressed, drag_->last);
}

void GraphCanvas::paintPickedEdge(QPainter& painter) const {
  const Layout& layout = scene().drawing->layout;
  const auto pixelOf = [this](Point point) { return toPixel({point.x, point.y}); };
  QPainterPath path;
  for (int index = pickedLink_; index >= 0; index = layout.links[index].previous) {
    const Link& link = layout.links[index];
    const Bend bend = layout.bendOf(link);
    path.moveTo(pixelOf(link.from));
    path.lineTo(pixelOf(bend.from));
    path.cubicTo(pixelOf(bend.firstControl()), pixelOf(bend.secondControl()), pixelOf(bend.to));
    path.lineTo(pixelOf(link.to));
  }
  painter.setRenderHint(QPainter::Antialiasing);
  painter.strokePath(path, QPen(theme().accent, 3));
  if (!drag_ || !drag_->holdsEdge || !drag_->hasMoved) return;
  painter.setPen(QPen(theme().accent, 2, Qt::DashLine));
  painter.drawLine(drag_->last, pixelOf(layout.links[pickedLink_].to));
  if (const int box = boxAt(drag_->last); box >= 0)
    painter.drawRoundedRect(
        QRectF(toPixel(boxRect(box).topLeft()), toPixel(boxRect(box).bottomRight())).adjusted(-3, -3, 3, 3),
        6, 6);
}

int GraphCanvas::frameTitleAt(QPointF pixel) const {
  if (!scene().drawing) return -1;
  const int crumb = trail().frameAt(pixel);
  return crumb >= 0 || edgeAt(pixel) >= 0 ? crumb : frameHeaderAt(*scene().drawing, toDrawing(pixel));
}

int GraphCanvas::edgeAt(QPointF pixel) const {
  constexpr double kReach = 5;
  if (!scene().drawing || boxAt(pixel) >= 0) return -1;
  const QPointF point = toDrawing(pixel);
  const int link = linkAt(scene().drawing->layout, {point.x(), point.y()}, kReach / camera().scale);
  if (link < 0) return -1;
  const Cargo& cargo = scene().drawing->cargo[scene().drawing->layout.links[link].net];
  return cargo.tensors == 1 ? link : -1;
}

void GraphCanvas::pickAt(QPointF pixel) {
  const int link = edgeAt(pixel);
  if (link < 0) return emit boxPicked(boxAt(pixel));
  const Drawing& drawing = *scene().drawing;
  const std::vector<int> readers = readersBeyond(drawing.layout, link);
  emit edgePicked(drawing.cargo[drawing.layout.links[link].net], readers.size() == 1 ? readers.front() : -1);
  pickedLink_ = link;
  pickedIn_ = scene().drawing;
  update();
}

void GraphCanvas::clearPickedEdge() {
  pickedLink_ = -1;
  update();
}

void GraphCanvas::mousePressEvent(QMouseEvent* event) {
  if (event->button() != Qt::RightButton) {
    drag_ = {event->position(), event->position(), false, event->modifiers().testFlag(Qt::ShiftModifier)};
    // Any other edge pans, or the view could hardly be grabbed.
    drag_->holdsEdge = hasPickedEdge() && !drag_->isBand && edgeAt(event->position()) == pickedLink_;
  } else if (const int box = boxAt(event->position());
             box >= 0 ? std::ranges::count(scene().selected, box) == 0 : edgeAt(event->position()) >= 0) {
    pickAt(event->position());
  }
}

void GraphCanvas::mouseMoveEvent(QMouseEvent* event) {
  if (!drag_) return;
  if ((event->position() - drag_->pressed).manhattanLength() >= QApplication::startDragDistance() / 2.0)
    drag_->hasMoved = true;
  if (!drag_->hasMoved) return;
  const QPointF from = std::exchange(drag_->last, event->position());
  if (drag_->isBand || drag_->holdsEdge) return update();
  setCursor(Qt::ClosedHandCursor);
  panBy(event->position() - from);
}

void GraphCanvas::mouseReleaseEvent(QMouseEvent* event) {
  const std::optional<Drag> drag = std::exchange(drag_, std::nullopt);
  unsetCursor();
  update();
  if (!drag || event->button() != Qt::LeftButton || !scene().drawing) return;
  const int box = boxAt(event->position());
  if (drag->hasMoved) {
    const QRectF band = QRectF(toDrawing(drag->pressed), toDrawing(drag->last)).normalized();
    if (drag->holdsEdge && box >= 0) emit edgeDropped(box);
    if (drag->isBand)
      emit boxesAdded(
          boxesWithin(scene().drawing->layout, {band.x(), band.y(), band.width(), band.height()}));
  } else if (const int frame = frameTitleAt(event->position()); frame >= 0) {
    closeOnto(frame, trail().frameAt(event->position()) >= 0 ? toDrawing({width() / 2.0, 30}) + QPointF(0, 60)
                                                             : toDrawing(event->position()));
    emit frameClicked(scene().drawing->open[frame].path);
  } else if (!(event->modifiers() & (Qt::ControlModifier | Qt::ShiftModifier))) {
    pickAt(event->position());
  } else if (box >= 0) {
    emit boxesAdded({box});
  }
}

void GraphCanvas::mouseDoubleClickEvent(QMouseEvent* event) {
  const int box = boxAt(event->position());
  if (box < 0 || event->button() != Qt::LeftButton || event->modifiers()) return mousePressEvent(event);
  emit boxPicked(box);
  emit openRequested();
}

void GraphCanvas::wheelEvent(QWheelEvent* event) {
  if (event->modifiers() & Qt::ShiftModifier) return panBy(event->angleDelta());
  if (event->angleDelta().x() != 0) panBy(QPointF(event->angleDelta().x(), 0));
  zoomBy(std::pow(1.2, event->angleDelta().y() / 120.0), event->position());
}

void GraphCanvas::keyPressEvent(QKeyEvent* event) {
  if (!scene().drawing) return QWidget::keyPressEvent(event);
  switch (event->key()) {
    case Qt::Key_Up:
    case Qt::Key_Down:
    case Qt::Key_Left:
    case Qt::Key_Right:
      return walk(event->key(), event->modifiers().testFlag(Qt::ShiftModifier));
    case Qt::Key_PageUp:
      return scrollTo(camera().center.y() - visibleRect().height() * 0.8);
    case Qt::Key_PageDown:
      return scrollTo(camera().center.y() + visibleRect().height() * 0.8);
    case Qt::Key_Home:
      return goToInput();
    case Qt::Key_End:
      return scrollTo(drawingSize().height());
    case Qt::Key_Escape:
      return emit boxPicked(-1);
    default:
      QWidget::keyPressEvent(event);
  }
}

void GraphCanvas::walk(int key, bool extends) {
  const Drawing& drawing = *scene().drawing;
  if (scene().selected.empty())
    return emit boxPicked(nearestBox(drawing.layout, {camera().center.x(), camera().center.y()}));
  const Direction vertical = key == Qt::Key_Up ? Direction::Up : Direction::Down;
  const Direction horizontal = key == Qt::Key_Left ? Direction::Left : Direction::Right;
  const int end = key == Qt::Key_Down ? scene().selected.back() : scene().selected.front();
  const int from = extends && std::ranges::count(scene().selected, walkedTo_) > 0 ? walkedTo_ : end;
  const int next =
      neighbourOf(drawing, from, key == Qt::Key_Up || key == Qt::Key_Down ? vertical : horizontal);
  if (next < 0) return;
  walkedTo_ = next;
  if (!extends) return emit boxPicked(next);
  if (std::ranges::count(scene().selected, next) == 0) emit boxesAdded({next});
}

}  // namespace gw

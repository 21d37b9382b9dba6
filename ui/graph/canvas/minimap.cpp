#include "ui/graph/canvas/minimap.h"

#include <QMouseEvent>
#include <QPainter>

#include "ui/common/theme.h"
#include "ui/graph/canvas/graph_painter.h"

namespace gw {

Minimap::Minimap(const Scene& scene, QWidget* parent) : QWidget(parent), scene_(scene) {
  setObjectName("minimap");
  setAccessibleName(tr("Minimap"));
  setCursor(Qt::PointingHandCursor);
  setAttribute(Qt::WA_OpaquePaintEvent);
  connect(&ThemeSwitch::instance(), &ThemeSwitch::changed, this, &Minimap::redraw);
}

void Minimap::redraw() {
  image_ = {};
  update();
}

void Minimap::setVisibleArea(const QRectF& area) {
  area_ = area;
  update();
}

QTransform Minimap::fromDrawing() const {
  constexpr double kMargin = 4;
  const Size size = scene_.drawing->layout.size;
  const double across = std::min((width() - 2 * kMargin) / size.width, 0.08);
  return {across,
          0,
          0,
          std::min((height() - 2 * kMargin) / size.height, 0.3),
          (width() + 1 - across * size.width) / 2,
          kMargin};
}

/// Hundreds of boxes can share a pixel, which then gets their mean colour.
QImage Minimap::squeezed() const {
  struct Sum {
    int red = 0;
    int green = 0;
    int blue = 0;
    int boxes = 0;
  };
  QImage image(size() * devicePixelRatioF(), QImage::Format_RGB32);
  std::vector<Sum> sums(static_cast<std::size_t>(image.width()) * image.height());
  const QTransform toPixels = fromDrawing() * QTransform::fromScale(devicePixelRatioF(), devicePixelRatioF());
  for (int box = 0; box < std::ssize(scene_.drawing->boxes); ++box) {
    const QRectF exact = toPixels.mapRect(toQRect(scene_.drawing->layout.boxes[box]));
    const QRect pixels =
        QRect(exact.topLeft().toPoint(), exact.size().toSize().expandedTo({2, 1})) & image.rect();
    const QRgb color = scene_.markOf(box).rgb();
    for (int y = pixels.top(); y <= pixels.bottom(); ++y) {
      for (int x = pixels.left(); x <= pixels.right(); ++x) {
        Sum& sum = sums[y * image.width() + x];
        sum = {sum.red + qRed(color), sum.green + qGreen(color), sum.blue + qBlue(color), sum.boxes + 1};
      }
    }
  }
  image.fill(theme().window);
  for (int index = 0; index < std::ssize(sums); ++index) {
    const Sum& sum = sums[index];
    if (sum.boxes > 0)
      image.setPixel(index % image.width(), index / image.width(),
                     qRgb(sum.red / sum.boxes, sum.green / sum.boxes, sum.blue / sum.boxes));
  }
  image.setDevicePixelRatio(devicePixelRatioF());
  return image;
}

void Minimap::paintEvent(QPaintEvent* /*event*/) {
  if (!scene_.drawing) return;
  if (image_.size() != size() * devicePixelRatioF()) image_ = squeezed();
  QPainter painter(this);
  painter.drawImage(0, 0, image_);
  painter.fillRect(0, 0, 1, height(), theme().border);
  const QTransform toPixels = fromDrawing();
  for (const int box : scene_.selected)
    painter.fillRect(
        QRectF(1, toPixels.map(toQRect(scene_.drawing->layout.boxes[box]).center()).y() - 1, 5, 2),
        theme().accent);

  constexpr double kLeastSide = 6;
  QRectF frame = toPixels.mapRect(area_);
  const QPointF center = frame.center();
  frame.setSize(frame.size().expandedTo({kLeastSide, kLeastSide}));
  frame.moveCenter(center);
  QColor tint = theme().accent;
  tint.setAlpha(36);
  painter.setPen(theme().accent);
  painter.setBrush(tint);
  painter.drawRect(frame.toRect() & rect().adjusted(1, 0, -1, -1));
}

void Minimap::mousePressEvent(QMouseEvent* event) {
  mouseMoveEvent(event);
}

void Minimap::mouseMoveEvent(QMouseEvent* event) {
  if (event->buttons() & Qt::LeftButton) emit pointedAt(fromDrawing().inverted().map(event->position()));
}

// Accepted, or the canvas below would take it for the end of a click.
void Minimap::mouseReleaseEvent(QMouseEvent* event) {
  event->accept();
}

}  // namespace gw

#include "ui/graph/canvas/frames.h"

#include <QPainter>

#include "ui/common/text.h"
#include "ui/common/theme.h"
#include "ui/graph/canvas/box_painter.h"
#include "ui/graph/canvas/graph_painter.h"

namespace gw {
namespace {

constexpr double kTrailHeight = 20;
constexpr double kTitleIndent = 18;

void paintFrameTitle(QPainter& painter, const std::string& title, const QRectF& rect) {
  const QPointF sign(rect.left() + 10, rect.center().y());
  painter.setPen(QPen(theme().mutedText, 1.4, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
  painter.drawPolyline(
      QPolygonF({sign + QPointF(-3, -1.5), sign + QPointF(0, 1.5), sign + QPointF(3, -1.5)}));
  writeLine(painter, qt(title), rect.adjusted(kTitleIndent, 0, 0, 0), Qt::AlignLeft, theme().text);
}

}  // namespace

void paintFrames(QPainter& painter, const Drawing& drawing, const QRectF& visible, double scale) {
  constexpr double kSmallestPixels = 8;
  const QColor shaded = theme().isDark ? theme().canvas.lighter(122) : theme().canvas.darker(103);
  for (std::size_t index = 0; index < drawing.layout.frames.size(); ++index) {
    const QRectF rect = toQRect(drawing.layout.frames[index]);
    if (rect.top() > visible.bottom() || rect.height() * scale < kSmallestPixels || !rect.intersects(visible))
      continue;
    // A frame may be miles long, and rounded corners that far out of view are slow.
    const QRectF shown = rect & visible.adjusted(-20, -20, 20, 20);
    painter.setPen(QPen(theme().tinted(theme().edge, 0.55), std::max(1.0, 0.8 / scale)));
    painter.setBrush(drawing.open[index].depth % 2 == 0 ? shaded : theme().canvas);
    painter.drawRoundedRect(shown, 6, 6);
  }
}

void paintFrameTitles(QPainter& painter, const Drawing& drawing, const QRectF& visible) {
  painter.setFont(boxLineFont());
  const QFontMetricsF metrics(boxLineFont());
  for (std::size_t index = 0; index < drawing.layout.frames.size(); ++index) {
    const Rect& frame = drawing.layout.frames[index];
    if (!visible.intersects({frame.x, frame.y, frame.width, Cluster::kHeaderHeight})) continue;
    const std::string& title = drawing.open[index].title;
    const double width =
        kTitleIndent + std::min(metrics.horizontalAdvance(qt(title)), BoxMetrics::kWidestFrameTitle) + 4;
    // It slides along the header to stay in view, and may then cover lines.
    const QRectF rect(std::max(frame.x, std::min(visible.left() + 14, frame.right() - width)), frame.y + 3,
                      width, Cluster::kHeaderHeight - 7);
    painter.setPen(Qt::NoPen);
    painter.setBrush(theme().window);
    if (rect.left() > frame.x) painter.drawRoundedRect(rect, 3, 3);
    paintFrameTitle(painter, title, rect);
  }
}

int frameHeaderAt(const Drawing& drawing, QPointF point) {
  for (int index = static_cast<int>(drawing.layout.frames.size()) - 1; index >= 0; --index) {
    const Rect& frame = drawing.layout.frames[index];
    if (QRectF(frame.x, frame.y, frame.width, Cluster::kHeaderHeight).contains(point)) return index;
  }
  return -1;
}

FrameTrail::FrameTrail(const Drawing& drawing, const QRectF& visible, double scale)
    : drawing_(drawing), width_(visible.width() * scale) {
  const QFontMetricsF metrics(boxLineFont());
  const QPointF probe(visible.center().x(), visible.top() + 2 * kTrailHeight / scale);
  double left = 0;
  for (int index = 0; index < std::ssize(drawing.layout.frames); ++index) {
    const Rect& frame = drawing.layout.frames[index];
    if (frame.y >= visible.top() || !toQRect(frame).contains(probe)) continue;
    const double width =
        std::min(metrics.horizontalAdvance(qt(drawing.open[index].title)), BoxMetrics::kWidestFrameTitle) +
        kTitleIndent + 4;
    crumbs_.push_back({index, {left, 0, width, kTrailHeight}});
    left += width;
  }
}

int FrameTrail::frameAt(QPointF pixel) const {
  const auto found =
      std::ranges::find_if(crumbs_, [&](const Crumb& crumb) { return crumb.rect.contains(pixel); });
  return found == crumbs_.end() ? -1 : found->frame;
}

void FrameTrail::paint(QPainter& painter) const {
  if (crumbs_.empty()) return;
  painter.fillRect(QRectF(0, 0, width_, kTrailHeight), theme().window);
  painter.fillRect(QRectF(0, kTrailHeight, width_, 1), theme().border);
  painter.setFont(boxLineFont());
  painter.setRenderHint(QPainter::Antialiasing);
  for (const Crumb& crumb : crumbs_) paintFrameTitle(painter, drawing_.open[crumb.frame].title, crumb.rect);
}

}  // namespace gw

#include "ui/graph/canvas/section_gutter.h"

#include <QPainter>

#include "ui/common/text.h"
#include "ui/common/theme.h"
#include "ui/graph/canvas/box_painter.h"

namespace gw {
namespace {

constexpr double kLaneWidth = 16;
constexpr int kMostLanes = 4;
constexpr double kShortestStrip = 28;

}  // namespace

SectionGutter::SectionGutter(const Drawing& drawing, const QRectF& visible, double scale) {
  for (const Section& section : drawing.sections) {
    const double top = std::max(section.top, visible.top());
    const double bottom = std::min(section.bottom, visible.bottom());
    if (section.group.depth < kMostLanes && (bottom - top) * scale >= kShortestStrip)
      strips_.push_back({&section,
                         {2 + section.group.depth * kLaneWidth, (top - visible.top()) * scale + 2,
                          kLaneWidth - 2, (bottom - top) * scale - 4}});
  }
}

const Section* SectionGutter::sectionAt(QPointF pixel) const {
  const auto found =
      std::ranges::find_if(strips_, [&](const Strip& strip) { return strip.rect.contains(pixel); });
  return found == strips_.end() ? nullptr : found->section;
}

void SectionGutter::paint(QPainter& painter) const {
  constexpr double kSignLength = 16;
  painter.setFont(boxLineFont());
  painter.setRenderHint(QPainter::Antialiasing);
  for (const auto& [section, rect] : strips_) {
    painter.setPen(Qt::NoPen);
    painter.setBrush(theme().groupFill());
    painter.drawRoundedRect(rect, 3, 3);
    const QPointF sign(rect.center().x(), rect.top() + kSignLength / 2);
    painter.setPen(QPen(theme().mutedText, 1.4, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
    painter.drawPolyline(
        QPolygonF({sign + QPointF(-3, -1.5), sign + QPointF(0, 1.5), sign + QPointF(3, -1.5)}));
    painter.save();
    painter.translate(rect.right(), rect.top() + kSignLength);
    painter.rotate(90);
    writeLine(painter, qt(section->group.title), {0, 0, rect.height() - kSignLength - 3, rect.width()},
              Qt::AlignLeft, theme().text);
    painter.restore();
  }
}

}  // namespace gw

#include "ui/graph/canvas/graph_painter.h"

#include <algorithm>
#include <array>
#include <map>

#include <QPainter>
#include <QPainterPath>

#include "core/layout/edge_labels.h"
#include "ui/common/text.h"
#include "ui/common/theme.h"
#include "ui/graph/canvas/box_painter.h"
#include "ui/graph/canvas/frames.h"

namespace gw {
namespace {

constexpr double kLabelsFromScale = 0.6;

std::function<double(const std::string&)> measurer(const QFont& font) {
  const QFontMetricsF metrics(font);
  std::array<double, 256> widths{};
  for (char16_t code = ' '; code < 0x7F; ++code) widths.at(code) = metrics.horizontalAdvance(QChar(code));
  // Beyond ASCII, a character's first byte stands for all of it.
  std::fill(widths.begin() + 0xC0, widths.end(), metrics.horizontalAdvance('M'));
  return [widths](const std::string& text) {
    double width = 0;
    for (const unsigned char byte : text) width += widths.at(byte);
    return width;
  };
}

QPointF toQPoint(Point point) {
  return {point.x, point.y};
}

class ScenePainter {
 public:
  ScenePainter(QPainter& painter, const Scene& scene, const QRectF& visible, double scale, const Glide& glide)
      : painter_(painter),
        scene_(scene),
        drawing_(*scene.drawing),
        layout_(drawing_.layout),
        visible_(visible.adjusted(-12, -12, 12, 12)),
        scale_(scale),
        glide_(glide),
        selected_(scene.selected.begin(), scene.selected.end()),
        boxes_(painter, scene, scale) {}

  void paint() {
    if (layout_.rows.empty()) return;
    const int first = layout_.rowAt(visible_.top());
    const int last = layout_.rowAt(visible_.bottom());
    // Rows thinner than two pixels are sampled, so that the cost follows the screen and not the model.
    const int stride = std::max(1, static_cast<int>(2 * (last - first) / (visible_.height() * scale_)));
    painter_.setRenderHint(QPainter::Antialiasing, scale_ >= kShapesFromScale);
    painter_.setOpacity(glide_.progress * glide_.progress);
    paintFrames(painter_, drawing_, visible_, scale_);
    for (int row = first; row <= last; row += stride) paintLinks(layout_.rows[row]);
    if (scale_ >= kTextFromScale) paintFrameTitles(painter_, drawing_, visible_);
    for (int row = first; row <= last && scale_ >= kLabelsFromScale; ++row) paintLabels(layout_.rows[row]);
    for (int row = first; row <= last; row += stride) {
      for (const int box : layout_.rows[row].boxes) {
        if (visible_.intersects(toQRect(layout_.boxes[box]))) boxes_.paint(box, prepareFor(box));
      }
    }
    painter_.setRenderHint(QPainter::Antialiasing);
    for (const int box : scene_.selected) {
      if (visible_.intersects(toQRect(layout_.boxes[box]))) boxes_.paintSelection(prepareFor(box));
    }
    painter_.setOpacity(1);
  }

 private:
  /// Sets the box's opacity, and gives its place at this moment.
  QRectF prepareFor(int box) {
    const QRectF rect = toQRect(layout_.boxes[box]);
    const std::optional<QPointF> start = glide_.progress < 1 ? glide_.startOf(box) : rect.center();
    painter_.setOpacity(start ? 1 : glide_.progress);
    return start ? rect.translated((*start - rect.center()) * (1 - glide_.progress)) : rect;
  }

  void paintLinks(const Row& row) {
    for (int index = row.firstLink; index < row.endLink; ++index) {
      const Link& link = layout_.links[index];
      if (std::max(link.from.x, link.to.x) < visible_.left() ||
          std::min(link.from.x, link.to.x) > visible_.right())
        continue;
      // A branch that leaves a trunk shares its straight part, which would come out darker if drawn twice.
      const bool leavesTrunk = link.reader >= 0 && index > row.firstLink &&
                               layout_.links[index - 1].from.x == link.from.x && !isLit(link);
      paintLink(link, penOf(link), leavesTrunk);
    }
  }

  bool isLit(const Link& link) const {
    const Net& net = drawing_.nets[link.net];
    const int reader = link.reader < 0 && net.readers.size() == 1 ? net.readers[0] : link.reader;
    return selected_.contains(reader) || selected_.contains(net.source);
  }

  QPen penOf(const Link& link) const {
    const bool lit = isLit(link);
    const Presence presence = drawing_.cargo[link.net].presence;
    QColor color = lit ? theme().accent : theme().edge;
    if (presence != Presence::Both)
      color = theme().tinted(presence == Presence::Before ? theme().removed : theme().added, lit ? 1 : 0.75);
    if (scale_ < kShapesFromScale) return {color, 0};
    QPen pen(color, std::max(lit ? 1.8 : 1.1, 0.8 / scale_), Qt::SolidLine, Qt::FlatCap);
    if (presence == Presence::Before) pen.setDashPattern({4, 2.5});
    return pen;
  }

  void paintLink(const Link& link, const QPen& pen, bool startsAtBend) {
    const Bend bend = layout_.bendOf(link);
    const QPointF from = toQPoint(startsAtBend ? bend.from : link.from);
    const QPointF to = toQPoint(link.to);
    painter_.setPen(pen);
    if (scale_ < kShapesFromScale) return painter_.drawLine(from, to);
    const QPointF end = to - QPointF(0, link.reader < 0 ? 0 : Link::kArrowLength);
    if (from.x() == to.x()) {
      painter_.drawLine(from, end);
    } else {
      QPainterPath path(from);
      path.lineTo(toQPoint(bend.from));
      path.cubicTo(toQPoint(bend.firstControl()), toQPoint(bend.secondControl()), toQPoint(bend.to));
      path.lineTo(end);
      painter_.strokePath(path, pen);
    }
    if (link.reader < 0) return;
    if (drawing_.cargo[link.net].quantizedTo != ElementType::Undefined) paintQuantizationMark(end);
    painter_.setPen(Qt::NoPen);
    painter_.setBrush(pen.color());
    painter_.drawConvexPolygon(QPolygonF({to, end + QPointF(-3, 0), end + QPointF(3, 0)}));
  }

  void paintQuantizationMark(QPointF foot) {
    painter_.setPen(QPen(theme().canvas, 1));
    painter_.setBrush(theme().accent);
    painter_.drawConvexPolygon(
        QPolygonF({foot, foot + QPointF(-4.5, -4.5), foot + QPointF(0, -9), foot + QPointF(4.5, -4.5)}));
  }

  void paintLabels(const Row& row) {
    constexpr double kWidest = 400;
    painter_.setFont(labelFont_);
    const QFontMetricsF metrics(labelFont_);
    std::map<int, QString> texts;
    const auto widthOf = [&](int net) { return metrics.horizontalAdvance(texts[net] = scene_.labelOf(net)); };
    for (const EdgeLabel& label :
         placeLabels(layout_, row, visible_.left() - kWidest, visible_.right() + kWidest, widthOf)) {
      const QRectF rect = toQRect(label.rect);
      const auto passes = [&](const Link& link) {
        return link.from.x > rect.left() && link.from.x < rect.right();
      };
      if (std::any_of(&layout_.links[row.firstLink], &layout_.links[row.endLink - 1] + 1, passes)) {
        painter_.setPen(Qt::NoPen);
        painter_.setBrush(theme().canvas);
        painter_.drawRoundedRect(rect.adjusted(-2, 0, 2, 0), 3, 3);
      }
      painter_.setPen(theme().mutedText);
      painter_.drawText(rect, Qt::AlignCenter | Qt::TextDontClip | Qt::TextSingleLine, texts[label.net]);
    }
  }

  QPainter& painter_;
  const Scene& scene_;
  const Drawing& drawing_;
  const Layout& layout_;
  QRectF visible_;
  double scale_;
  const Glide& glide_;
  std::unordered_set<int> selected_;
  BoxPainter boxes_;
  QFont labelFont_ = edgeLabelFont();
};

}  // namespace

BoxMetrics canvasMetrics() {
  return {measurer(boxTitleFont()), measurer(boxLineFont())};
}

QRectF toQRect(const Rect& rect) {
  return {rect.x, rect.y, rect.width, rect.height};
}

void paintScene(QPainter& painter, const Scene& scene, const QRectF& visible, double scale,
                const Glide& glide) {
  ScenePainter(painter, scene, visible, scale, glide).paint();
}

}  // namespace gw

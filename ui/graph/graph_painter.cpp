#include "ui/graph/graph_painter.h"

#include <algorithm>
#include <array>
#include <map>

#include <QGuiApplication>
#include <QPainter>
#include <QPainterPath>

#include "ui/common/text.h"
#include "ui/common/theme.h"

namespace gw {
namespace {

constexpr double kLabelsFromScale = 0.6;
constexpr double kTextFromScale = 0.4;
constexpr double kShapesFromScale = 0.2;
constexpr double kRadius = 5;

QFont canvasFont(int pixels, QFont::Weight weight) {
  QFont font = QGuiApplication::font();
  font.setPixelSize(pixels);
  font.setWeight(weight);
  font.setHintingPreference(QFont::PreferNoHinting);  // Hinted widths do not scale with the boxes.
  return font;
}

QFont titleFont() {
  return canvasFont(12, QFont::DemiBold);
}

QFont lineFont() {
  return canvasFont(10, QFont::Normal);
}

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

QColor colorOf(Change change) {
  if (change == Change::Removed) return theme().removed;
  return change == Change::Added ? theme().added : theme().changed;
}

class ScenePainter {
 public:
  ScenePainter(QPainter& painter, const Scene& scene, const QRectF& visible, double scale)
      : painter_(painter),
        scene_(scene),
        drawing_(*scene.drawing),
        layout_(drawing_.layout),
        visible_(visible.adjusted(-12, -12, 12, 12)),
        scale_(scale),
        selected_(scene.selected.begin(), scene.selected.end()) {}

  void paint() {
    if (layout_.rows.empty()) return;
    const int first = layout_.rowAt(visible_.top());
    const int last = layout_.rowAt(visible_.bottom());
    // Rows thinner than a pixel are sampled, so that the cost follows the screen and not the model.
    const int stride = std::max(1, static_cast<int>((last - first) / (visible_.height() * scale_)));
    painter_.setRenderHint(QPainter::Antialiasing, scale_ >= kShapesFromScale);
    for (int row = first; row <= last; row += stride) paintLinks(layout_.rows[row]);
    for (int row = first; row <= last && scale_ >= kLabelsFromScale; ++row) paintLabels(layout_.rows[row]);
    for (int row = first; row <= last; row += stride) {
      for (const int box : layout_.rows[row].boxes) {
        if (visible_.intersects(toQRect(layout_.boxes[box]))) paintBox(box);
      }
    }
    painter_.setRenderHint(QPainter::Antialiasing);
    for (const int box : scene_.selected) paintSelection(toQRect(layout_.boxes[box]));
  }

 private:
  void paintLinks(const Row& row) {
    for (int index = row.firstLink; index < row.endLink; ++index) {
      const Link& link = layout_.links[index];
      if (std::max(link.from.x, link.to.x) < visible_.left() ||
          std::min(link.from.x, link.to.x) > visible_.right())
        continue;
      const Net& net = drawing_.nets[link.net];
      const bool leadsToSelection = link.reader >= 0
                                        ? selected_.contains(link.reader)
                                        : net.readers.size() == 1 && selected_.contains(net.readers[0]);
      const bool isLit = leadsToSelection || selected_.contains(net.source);
      paintLink(link, row.bottom, isLit ? theme().accent : theme().edge, isLit ? 1.8 : 1.1);
    }
  }

  void paintLink(const Link& link, double bendsFrom, const QColor& color, double width) {
    const QPointF from(link.from.x, link.from.y);
    const QPointF to(link.to.x, link.to.y);
    if (scale_ < kShapesFromScale) {
      painter_.setPen(QPen(color, 0));
      painter_.drawLine(from, to);
      return;
    }
    const double arrow = link.reader >= 0 ? 6 : 0;
    const QPointF end = to - QPointF(0, arrow);
    const double middle = (bendsFrom + end.y()) / 2;
    QPainterPath path(from);
    path.lineTo(from.x(), bendsFrom);
    path.cubicTo({from.x(), middle}, {end.x(), middle}, end);
    painter_.strokePath(path, QPen(color, std::max(width, 0.8 / scale_), Qt::SolidLine, Qt::FlatCap));
    if (arrow == 0) return;
    painter_.setPen(Qt::NoPen);
    painter_.setBrush(color);
    painter_.drawConvexPolygon(QPolygonF({to, end + QPointF(-3, 0), end + QPointF(3, 0)}));
  }

  /// Each box's first result is labelled below its row, in the room that is left before the next box's label.
  void paintLabels(const Row& row) {
    std::map<double, int> nets;
    for (int index = row.firstLink; index < row.endLink; ++index) {
      if (layout_.links[index].previous < 0)
        nets.emplace(layout_.links[index].from.x, layout_.links[index].net);
    }
    painter_.setFont(labelFont_);
    const QFontMetricsF metrics(labelFont_);
    constexpr double kWidest = 260;
    for (auto entry = nets.lower_bound(visible_.left() - kWidest);
         entry != nets.end() && entry->first < visible_.right(); ++entry) {
      const QString text = scene_.labelOf(entry->second);
      const Box& source = drawing_.boxes[drawing_.nets[entry->second].source];
      if (source.port && !source.lines.empty() && qt(source.lines[0].text) == text) continue;
      const double room = std::next(entry) == nets.end()
                              ? kWidest
                              : std::min(std::next(entry)->first - entry->first - 12, kWidest);
      const QRectF rect(entry->first + 6, row.bottom + 3, std::min(metrics.horizontalAdvance(text), room),
                        metrics.height());
      QColor backing = theme().canvas;
      backing.setAlpha(215);
      painter_.fillRect(rect, backing);
      write(text, rect, Qt::AlignLeft, theme().mutedText);
    }
  }

  void paintBox(int index) {
    const Box& box = drawing_.boxes[index];
    const QRectF rect = toQRect(layout_.boxes[index]);
    const Change change = scene_.changes.empty() ? Change::None : scene_.changes[index];
    const QColor fill = box.node ? theme().fillOf(*box.operatorClass) : theme().window;
    if (scale_ < kShapesFromScale) {
      const bool standsOut = change == Change::Removed || change == Change::Added;
      painter_.fillRect(QRectF(rect.topLeft(), rect.size().expandedTo({1.5 / scale_, 1 / scale_})),
                        standsOut ? colorOf(change) : theme().edge);
      return;
    }
    const double radius = box.node ? kRadius : BoxMetrics::kTitleHeight / 2;
    painter_.setPen(Qt::NoPen);
    painter_.setBrush(fill);
    painter_.drawRoundedRect(rect, radius, radius);
    if (box.node && !box.lines.empty()) {
      const QRectF body = rect.adjusted(0, BoxMetrics::kTitleHeight, 0, 0);
      painter_.setBrush(theme().panel);
      painter_.drawRoundedRect(body, radius, radius);
      painter_.drawRect(QRectF(body.topLeft(), QSizeF(body.width(), radius)));
    }
    QPen outline(theme().tinted(theme().edge, 0.8), 1);
    if (change == Change::Removed || change == Change::Added)
      outline = QPen(colorOf(change), std::max(1.6, 1.2 / scale_));
    if (change == Change::Removed && scale_ >= kTextFromScale) outline.setDashPattern({3, 1.8});
    painter_.setPen(outline);
    painter_.setBrush(Qt::NoBrush);
    painter_.drawRoundedRect(rect, radius, radius);
    if (scale_ >= kTextFromScale) paintText(box, rect);
    if (scene_.facts && scene_.facts->contradictions().contains(box.node)) paintWarning(rect.topLeft());
    if (scene_.pinned.contains(box.node)) paintPin(rect.topLeft());
    if (change != Change::None) paintBadge(change, rect.topRight() + QPointF(-1, 1));
  }

  void paintText(const Box& box, const QRectF& rect) {
    QRectF line(rect.left() + BoxMetrics::kSidePadding, rect.top(),
                rect.width() - 2 * BoxMetrics::kSidePadding, BoxMetrics::kTitleHeight);
    painter_.setFont(titleFont_);
    write(qt(box.title), line, Qt::AlignHCenter, theme().text);
    line.moveTop(line.bottom() + (box.node ? BoxMetrics::kLinesPadding : -1));
    line.setHeight(BoxMetrics::kLineHeight);
    painter_.setFont(lineFont_);
    for (const BoxLine& entry : box.lines) {
      const QString label = qt(entry.label);
      const double labelWidth = label.isEmpty() ? 0 : QFontMetricsF(lineFont_).horizontalAdvance(label) + 4;
      write(label, line, Qt::AlignLeft, theme().mutedText);
      write(qt(entry.text), line.adjusted(labelWidth, 0, 0, 0),
            label.isEmpty() ? Qt::AlignHCenter : Qt::AlignRight,
            label.isEmpty() ? theme().mutedText : theme().text);
      if (scene_.removedConstants.contains(entry.constant)) {
        painter_.fillRect(QRectF(rect.left() + 2.5, line.center().y() - 0.5, 4, 1.5), theme().removed);
      }
      line.translate(0, BoxMetrics::kLineHeight);
    }
  }

  void write(const QString& text, const QRectF& rect, Qt::Alignment alignment, const QColor& color) {
    painter_.setPen(color);
    painter_.drawText(rect,
                      static_cast<int>(alignment | Qt::AlignVCenter) | Qt::TextSingleLine | Qt::TextDontClip,
                      QFontMetricsF(painter_.font()).elidedText(text, Qt::ElideMiddle, rect.width() + 1));
  }

  /// A minus, a plus or a tilde, so that colour is never the only difference.
  void paintBadge(Change change, QPointF center) {
    painter_.setPen(QPen(theme().canvas, 1));
    painter_.setBrush(colorOf(change));
    painter_.drawEllipse(center, 7, 7);
    QPainterPath sign(center - QPointF(3.4, 0));
    if (change == Change::Changed) {
      sign.cubicTo(center + QPointF(-1, -5), center + QPointF(1, 5), center + QPointF(3.4, 0));
    } else {
      sign.lineTo(center + QPointF(3.4, 0));
    }
    if (change == Change::Added) {
      sign.moveTo(center - QPointF(0, 3.4));
      sign.lineTo(center + QPointF(0, 3.4));
    }
    painter_.strokePath(sign, QPen(theme().canvas, 1.6, Qt::SolidLine, Qt::RoundCap));
  }

  void paintPin(QPointF corner) {
    painter_.setPen(QPen(theme().text, 1.5, Qt::SolidLine, Qt::RoundCap));
    painter_.drawLine(corner, corner + QPointF(7, 7));
    painter_.setPen(QPen(theme().canvas, 1));
    painter_.setBrush(theme().accent);
    painter_.drawEllipse(corner - QPointF(1, 1), 5, 5);
  }

  void paintWarning(QPointF center) {
    painter_.setPen(QPen(theme().canvas, 1));
    painter_.setBrush(theme().removed);
    painter_.drawConvexPolygon(
        QPolygonF({center + QPointF(0, -10), center + QPointF(10, 7), center + QPointF(-10, 7)}));
    painter_.fillRect(QRectF(center + QPointF(-0.9, -4), QSizeF(1.8, 5.5)), theme().canvas);
    painter_.fillRect(QRectF(center + QPointF(-0.9, 3), QSizeF(1.8, 1.8)), theme().canvas);
  }

  void paintSelection(const QRectF& rect) {
    if (!visible_.intersects(rect)) return;
    const double gap = std::max(4.0, 3 / scale_);
    QColor glow = theme().accent;
    glow.setAlpha(26);
    painter_.setPen(QPen(theme().accent, std::max(2.0, 1.5 / scale_)));
    painter_.setBrush(glow);
    painter_.drawRoundedRect(rect.adjusted(-gap, -gap, gap, gap), kRadius + gap, kRadius + gap);
  }

  QPainter& painter_;
  const Scene& scene_;
  const Drawing& drawing_;
  const Layout& layout_;
  QRectF visible_;
  double scale_;
  std::unordered_set<int> selected_;
  QFont titleFont_ = titleFont();
  QFont lineFont_ = lineFont();
  QFont labelFont_ = canvasFont(9, QFont::Normal);
};

}  // namespace

QString Scene::labelOf(int net) const {
  if (!facts) return {};
  const std::optional<Dims>& shape = facts->of(drawing->netValues[net]).shape;
  if (!shape) return "?";
  return qt(shape->size() == 1 ? "⟨" + formatDims(*shape) + "⟩" : formatDims(*shape));
}

BoxMetrics canvasMetrics() {
  return {measurer(titleFont()), measurer(lineFont())};
}

QRectF toQRect(const Rect& rect) {
  return {rect.x, rect.y, rect.width, rect.height};
}

void paintScene(QPainter& painter, const Scene& scene, const QRectF& visible, double scale) {
  ScenePainter(painter, scene, visible, scale).paint();
}

}  // namespace gw

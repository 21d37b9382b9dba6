#include "ui/memory/map_painter.h"

#include <algorithm>
#include <cmath>

#include <QPainter>

#include "core/base/text.h"
#include "ui/common/scale.h"
#include "ui/common/short_names.h"
#include "ui/common/text.h"
#include "ui/common/theme.h"
#include "ui/memory/memory_text.h"

namespace gw {
namespace {

QColor foldedFill() {
  return theme().tinted(theme().edge, 0.6);
}

QColor scratchFill() {
  return theme().tinted(theme().changed, 0.3);
}

QColor blockingFill() {
  return theme().tinted(theme().removed, 0.42);
}

/// In a narrow pane only the verdict's mark fits; the figures say the rest.
QString budgetTextOf(const MapScene& scene, const MapFrame& frame) {
  if (!scene.budget) return QObject::tr("↕ Drag to set a budget");
  const QString budget = QObject::tr("Budget %1").arg(qt(formatBytes(*scene.budget)));
  const QString verdict = verdictOn(scene.planned->plan(), *scene.budget, scene.mostScratch);
  const QString whole = budget + "  " + verdict;
  return tagSizeOf(whole).width() <= frame.plot.width() ? whole : budget + "  " + verdict.front();
}

class MapPainter {
 public:
  MapPainter(QPainter& painter, const MapScene& scene, const MapFrame& frame)
      : painter_(painter), scene_(scene), map_(scene.planned->map), frame_(frame), plot_(frame.plot) {}

  void paint() {
    painter_.setFont(smallFont());
    paintByteAxis();
    paintStepAxis();
    paintBlocks();
    paintScratch();
    paintLiveBytes();
    paintSelection();
    paintCursor();
    if (scene_.budget || scene_.offersBudget) taken_.push_back(budgetTagOf(scene_, frame_));
    paintBound();
    paintBudgetLine();
    // Text comes last, so that no line runs through it.
    paintBlockLabels();
    for (const auto& [text, rect, color] : tags_) paintTag(painter_, text, rect, theme().canvas, color);
    paintBudgetTag();
  }

 private:
  void paintByteAxis() {
    const double step =
        std::exp2(std::ceil(std::log2(std::max(frame_.view.height() * 36 / plot_.height(), 1.0))));
    const auto labelOf = [&](std::int64_t bytes) {
      // Zoomed far in, rounded sizes would all read the same.
      if (frame_.view.top / step > 64) return QString::number(bytes);
      const double unit = std::exp2(10 * std::floor(std::log2(4 * step) / 10));
      return bytes == 0 ? QString("0")
                        : QString::number(static_cast<double>(bytes) / unit) + ' ' + unitNameOf(unit);
    };
    for (auto tick = std::llround(std::ceil(frame_.view.bottom / step));
         static_cast<double>(tick) * step <= frame_.view.top; ++tick) {
      const std::int64_t bytes = tick * std::llround(step);
      const double y = std::round(frame_.yOf(static_cast<double>(bytes)));
      painter_.fillRect(QRectF(plot_.left(), y, plot_.width(), 1),
                        bytes == 0 ? theme().edge : theme().tinted(theme().border, 0.5));
      writeLine(painter_, labelOf(bytes), {plot_.left() - 62, y - 8, 56, 16}, Qt::AlignRight,
                theme().mutedText);
    }
  }

  void paintStepAxis() {
    const double step = std::max(1.0, roundStep(frame_.view.width() * 72 / plot_.width()));
    for (auto tick = std::llround(std::ceil((frame_.view.left - 0.5) / step));
         static_cast<double>(tick) * step + 0.5 <= frame_.view.right; ++tick) {
      const double x = std::round(frame_.xOf(static_cast<double>(tick) * step + 0.5));
      const QString label = qt(formatCount(tick * std::llround(step)));
      painter_.fillRect(QRectF(x, plot_.bottom(), 1, 4), theme().edge);
      const QRectF rect = centredBelow(x, tagSizeOf(label));
      if (!scene_.cursor || !rect.intersects(cursorTag()))
        writeLine(painter_, label, rect, Qt::AlignHCenter, theme().mutedText);
    }
    writeLine(painter_, QObject::tr("Step"), {plot_.left() - 62, plot_.bottom() + 8, 40, 16}, Qt::AlignRight,
              theme().mutedText);
  }

  QRectF centredBelow(double x, QSizeF size) const {
    return {{std::min(x - size.width() / 2, plot_.right() + 14 - size.width()), plot_.bottom() + 7}, size};
  }

  void paintBlocks() {
    const MapDrawList list =
        map_.drawList(frame_.view, qRound(plot_.width()), qRound(plot_.height()), scene_.isInTheWay);
    for (const MapArea& area : list.folded) painter_.fillRect(frame_.rectOf(area), foldedFill());
    for (const MapArea& area : list.foldedMarks)
      painter_.fillRect(frame_.rectOf(area), theme().tinted(theme().removed, 0.7));
    std::map<const OperatorClass*, QColor> fills{{nullptr, theme().groupFill()}};
    for (const std::size_t index : list.blocks) {
      const auto& [area, tensor] = map_.blocks()[index];
      const OperatorClass* writer = scene_.planned->classes[tensor];
      if (!fills.contains(writer)) fills[writer] = theme().fillOf(*writer);
      const bool isInTheWay = !scene_.isInTheWay.empty() && scene_.isInTheWay[tensor];
      paintBlock(frame_.rectOf(area), isInTheWay ? blockingFill() : fills[writer],
                 (isInTheWay ? "✗ " : "") + qt(map_.plan().tensors[tensor].name),
                 map_.plan().tensors[tensor].bytes);
    }
  }

  void paintBlock(const QRectF& rect, const QColor& fill, const QString& name, std::int64_t bytes) {
    const QRect whole(QPoint(qRound(rect.left()), qRound(rect.top())),
                      QPoint(qRound(rect.right()) - 1, qRound(rect.bottom()) - 1));
    painter_.fillRect(whole, theme().isDark ? fill.lighter(135) : fill.darker(125));
    if (whole.height() > 2) painter_.fillRect(whole.adjusted(0, 1, -1, 0), fill);
    if (rect.width() >= 54 && rect.height() >= 15) labelled_.push_back({rect, fill, name, bytes});
  }

  void paintBlockLabels() {
    constexpr std::size_t kBlocksAround = 4;
    const QFontMetrics metrics = painter_.fontMetrics();
    for (std::size_t index = 0; index < labelled_.size(); ++index) {
      const auto& [rect, fill, name, bytes] = labelled_[index];
      QStringList neighbours;
      for (std::size_t other = index - std::min(index, kBlocksAround);
           other < std::min(index + kBlocksAround + 1, labelled_.size()); ++other)
        neighbours << labelled_[other].name;
      QStringList lines{shortenedAmong(name, neighbours, metrics, static_cast<int>(rect.width()) - 8)};
      if (rect.height() >= 32) lines << qt(formatBytes(bytes));
      QRectF area(0, 0, 0, 14.0 * static_cast<double>(lines.size()));
      for (const QString& line : lines)
        area.setWidth(std::max<double>(area.width(), metrics.horizontalAdvance(line) + 4));
      area.moveCenter(rect.center());
      if (std::ranges::any_of(taken_, [&](const QRectF& tag) { return tag.intersects(area); })) continue;
      painter_.fillRect(area.toRect() & rect.toRect().adjusted(1, 1, -2, 0), fill);
      for (qsizetype line = 0; line < lines.size(); ++line)
        writeLine(painter_, lines[line],
                  {area.left(), area.top() + 14.0 * static_cast<double>(line), area.width(), 14},
                  Qt::AlignHCenter, theme().text);
    }
  }

  void paintScratch() {
    const auto arena = static_cast<double>(scene_.planned->plan().arenaBytes());
    const std::int64_t end =
        std::min<std::int64_t>(std::ssize(scene_.scratch), std::llround(frame_.view.right + 1));
    for (auto step = static_cast<std::int64_t>(std::max(frame_.view.left, 0.0)); step < end; ++step) {
      const MapArea area{static_cast<double>(step), static_cast<double>(step + 1), arena,
                         arena + static_cast<double>(scene_.scratch[step])};
      if (frame_.yOf(area.bottom) - frame_.yOf(area.top) >= 1)
        painter_.fillRect(frame_.rectOf(area), scratchFill());
    }
  }

  /// Where steps are narrower than a pixel, the highest of each column.
  void paintLiveBytes() {
    const std::vector<LiveLevel>& levels = map_.levels();
    const auto timeOf = [](const LiveLevel& level) { return static_cast<double>(level.time); };
    auto next = std::ranges::upper_bound(levels, frame_.view.left, {}, timeOf);
    std::int64_t bytes = next == levels.begin() ? 0 : std::prev(next)->bytes;
    QPolygonF curve;
    for (int column = 0; column < qRound(plot_.width()); ++column) {
      const double x = plot_.left() + column;
      std::int64_t highest = -1;
      for (; next != levels.end() && timeOf(*next) < frame_.stepAt(x + 1); ++next) {
        bytes = next->bytes;
        highest = std::max(highest, bytes);
      }
      const double y = std::clamp(frame_.yOf(static_cast<double>(highest < 0 ? bytes : highest)), plot_.top(),
                                  plot_.bottom());
      if (!curve.isEmpty() && curve.last().y() == y) continue;
      if (!curve.isEmpty()) curve << QPointF(x, curve.last().y());
      curve << QPointF(x, y);
    }
    if (curve.isEmpty()) return;
    curve << QPointF(plot_.right(), curve.last().y());
    // A jagged line would hide the blocks behind it.
    const bool isJagged = static_cast<double>(curve.size()) > plot_.width() / 4;
    const QColor color = theme().tinted(theme().accent, isJagged ? 0.7 : 1);
    const double half = isJagged ? 0.5 : 1;
    // As opaque rectangles, since stroking or blending a jagged line is slow.
    for (qsizetype index = 1; index < curve.size(); ++index)
      painter_.fillRect(
          QRectF(curve[index - 1], curve[index]).normalized().adjusted(-half, -half, half, half).toRect(),
          color);
  }

  void paintSelection() {
    if (scene_.selected.empty() && !scene_.hovered) return;
    constexpr int kMostOutlined = 500;
    int outlined = 0;
    painter_.setBrush(Qt::NoBrush);
    for (const auto& [area, tensor] : map_.blocks()) {
      const bool isSelected = std::ranges::binary_search(scene_.selected, tensor);
      if (!isSelected && tensor != scene_.hovered) continue;
      const QRectF rect = frame_.rectOf(area);
      if (rect.width() <= 0 || rect.height() <= 0 || ++outlined > kMostOutlined) continue;
      const double growX = std::max(0.0, 2.5 - rect.width() / 2);
      const double growY = std::max(0.0, 2.5 - rect.height() / 2);
      painter_.setPen(QPen(theme().text, isSelected ? 2 : 1, Qt::SolidLine, Qt::FlatCap, Qt::MiterJoin));
      painter_.drawRect(rect.adjusted(-growX, -growY, growX, growY));
    }
  }

  QRectF cursorTag() const {
    const double x = frame_.xOf(static_cast<double>(*scene_.cursor) + 0.5);
    return x < plot_.left() || x > plot_.right()
               ? QRectF()
               : centredBelow(x, tagSizeOf(qt(formatCount(*scene_.cursor))));
  }

  void paintCursor() {
    if (!scene_.cursor || cursorTag().isEmpty()) return;
    const double x = std::round(frame_.xOf(static_cast<double>(*scene_.cursor) + 0.5));
    painter_.fillRect(QRectF(x, plot_.top(), 1, plot_.height() + 7), theme().mutedText);
    paintTag(painter_, qt(formatCount(*scene_.cursor)), cursorTag(), theme().mutedText, theme().canvas);
  }

  std::optional<double> paintLevel(std::int64_t bytes, const QPen& pen) {
    const double y = std::round(frame_.yOf(static_cast<double>(bytes)));
    if (y < plot_.top() || y > plot_.bottom()) return std::nullopt;
    painter_.setPen(pen);
    painter_.drawLine(QPointF(plot_.left(), y), QPointF(plot_.right(), y));
    return y;
  }

  /// Near a point above a line, or else wherever along the line there is room.
  void paintLabel(const QString& text, QPointF foot, const QColor& color) {
    const QSizeF size = tagSizeOf(text).boundedTo(plot_.size());
    for (const double top : {foot.y() - size.height() - 3, foot.y() + 12}) {
      for (const double left : {foot.x() - size.width() / 2, plot_.left(), plot_.right()}) {
        const QRectF rect({std::clamp(left, plot_.left(), plot_.right() - size.width()), top}, size);
        if (top < plot_.top() - 8 ||
            std::ranges::any_of(taken_, [&](const QRectF& other) { return other.intersects(rect); }))
          continue;
        taken_.push_back(rect);
        tags_.emplace_back(text, rect, color);
        return;
      }
    }
  }

  void paintBound() {
    const Packing& packing = map_.plan().packing;
    const QPointF peak(frame_.xOf(static_cast<double>(map_.peak().time) + 0.5),
                       frame_.yOf(static_cast<double>(map_.peak().bytes)));
    const bool showsPeak = plot_.contains(peak) && map_.peak().bytes == packing.lowerBound;
    if (const std::optional<double> y =
            paintLevel(packing.lowerBound, QPen(theme().accent, 1, Qt::DashLine))) {
      const QString size = qt(formatBytes(packing.lowerBound));
      paintLabel(showsPeak ? QObject::tr("Peak and lower bound %1").arg(size)
                           : QObject::tr("Lower bound %1").arg(size),
                 showsPeak ? peak - QPointF(0, 7) : QPointF(plot_.left(), *y), theme().accent);
    }
    if (plot_.contains(peak)) {
      painter_.setRenderHint(QPainter::Antialiasing);
      painter_.setPen(Qt::NoPen);
      painter_.setBrush(theme().accent);
      painter_.drawPolygon(QPolygonF({peak - QPointF(0, 1), peak + QPointF(-5, -9), peak + QPointF(5, -9)}));
      painter_.setRenderHint(QPainter::Antialiasing, false);
    }
    if (packing.height == packing.lowerBound) return;
    if (const std::optional<double> y = paintLevel(packing.height, QPen(theme().mutedText, 1, Qt::DotLine)))
      paintLabel(QObject::tr("Arena %1").arg(qt(formatBytes(packing.height))), {plot_.center().x(), *y},
                 theme().text);
  }

  QColor budgetColor() const {
    const Fit fit = fitOf(map_.plan(), *scene_.budget);
    return fit == Fit::Fits ? theme().added : (fit == Fit::Unknown ? theme().changed : theme().removed);
  }

  void paintBudgetLine() {
    if (scene_.budget) paintLevel(*scene_.budget, QPen(budgetColor(), 2, Qt::SolidLine, Qt::FlatCap));
  }

  void paintBudgetTag() {
    if (scene_.budget)
      return paintTag(painter_, budgetTextOf(scene_, frame_), taken_.front(), budgetColor(),
                      theme().onAccent);
    if (scene_.offersBudget)
      paintTag(painter_, budgetTextOf(scene_, frame_), taken_.front(), theme().tinted(theme().edge, 0.25),
               theme().text);
  }

  struct LabelledBlock {
    QRectF rect;
    QColor fill;
    QString name;
    std::int64_t bytes;
  };

  QPainter& painter_;
  const MapScene& scene_;
  const MemoryMap& map_;
  const MapFrame& frame_;
  QRectF plot_;
  /// The labels so far, starting with the budget's.
  std::vector<QRectF> taken_;
  std::vector<std::tuple<QString, QRectF, QColor>> tags_;
  std::vector<LabelledBlock> labelled_;
};

}  // namespace

void paintMap(QPainter& painter, const MapScene& scene, const MapFrame& frame) {
  if (!scene.planned || frame.plot.width() < 20 || frame.plot.height() < 20) return;
  painter.save();
  MapPainter(painter, scene, frame).paint();
  painter.restore();
}

QRectF budgetTagOf(const MapScene& scene, const MapFrame& frame) {
  const QSizeF size = tagSizeOf(budgetTextOf(scene, frame)).boundedTo(frame.plot.size());
  const double y = scene.budget ? frame.yOf(static_cast<double>(*scene.budget)) : frame.plot.top();
  return {{frame.plot.right() - size.width(),
           std::min(std::max(y, frame.plot.top()), frame.plot.bottom()) - size.height() / 2},
          size};
}

std::vector<LegendEntry> legendOf(const std::vector<MapScene>& scenes) {
  std::vector<LegendEntry> entries{{QObject::tr("Live bytes"), theme().accent}};
  std::set<const OperatorClass*> shown;
  for (const MapScene& scene : scenes)
    shown.insert(scene.planned->classes.begin(), scene.planned->classes.end());
  if (std::ranges::any_of(scenes, [](const MapScene& scene) { return !scene.isInTheWay.empty(); }))
    entries.push_back({QObject::tr("In the way"), blockingFill()});
  if (!scenes.empty() && scenes.front().mostScratch > 0)
    entries.push_back({QObject::tr("Scratch"), scratchFill()});
  if (shown.erase(nullptr) > 0)
    entries.push_back({scenes.front().planned->subject.list ? QObject::tr("Buffer") : QObject::tr("Input"),
                       theme().groupFill()});
  for (const auto& [label, color] : theme().legendOf(shown)) entries.push_back({label, color});
  entries.push_back({QObject::tr("Too small to tell apart"), foldedFill()});
  return entries;
}

}  // namespace gw

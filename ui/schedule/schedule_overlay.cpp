

#include "ui/schedule/schedule_overlay.h"

#include <algorithm>
#include <cmath>

#include <QPainter>

#include "core/base/text.h"
#include "ui/common/text.h"
#include "ui/common/theme.h"

namespace gw {
namespace {

std::int64_t iterationAt(QPointF value) {
  return static_cast<std::int64_t>(std::clamp(value.x() + 1e-6, 0.0, kLastPosition));
}

QString shortNumber(double value) {
  return qt(formatNumber(roundToDigits(value, 6)));
}

}  // namespace

QStringList ScheduleOverlay::readoutAt(QPointF pixel) const {
  if (!chart_.plotArea().contains(pixel)) return {};
  constexpr std::size_t kMostLines = 8;
  const std::int64_t iteration = iterationAt(chart_.toValue(pixel));
  QStringList lines{chart_.counterName() + ' ' + qt(formatCount(iteration))};
  if (document_.run().knowsEpochs())
    lines.first() += tr(", epoch %1").arg(qt(formatCount(iteration / document_.run().iterationsPerEpoch())));
  std::vector<std::size_t> entries = chart_.shownEntries();
  entries.resize(std::min(entries.size(), kMostLines));
  for (const std::size_t index : entries) {
    const NamedSchedule& entry = document_.set().entries[index];
    lines << qt(entry.name).left(40) + ": " + shortNumber(document_.run().valueOf(entry.schedule, iteration));
  }
  if (const std::optional<double> loss = chart_.lossAt(static_cast<double>(iteration)))
    lines << tr("Loss: %1").arg(qt(formatNumber(roundToDigits(*loss, 4))));
  return lines;
}

void ScheduleOverlay::paintCrosshair(QPainter& painter, QPointF pixel) const {
  QColor hair = theme().edge;
  hair.setAlpha(110);
  painter.fillRect(QRectF(std::round(pixel.x()), chart_.plotArea().top(), 1, chart_.plotArea().height()),
                   hair);
  const std::int64_t iteration = iterationAt(chart_.toValue(pixel));
  const double y =
      chart_.toPixel({0, document_.run().valueOf(document_.schedule(), iteration)}, chart_.isOnRight()).y();
  if (y >= chart_.plotArea().top() && y <= chart_.plotArea().bottom())
    painter.fillRect(QRectF(chart_.plotArea().left(), std::round(y), chart_.plotArea().width(), 1), hair);
  paintReadout(painter, readoutAt(pixel), pixel);
}

void ScheduleOverlay::paintDescription(QPainter& painter, const Handle& handle) const {
  if (!std::isfinite(handle.value) || !chart_.rect().contains(chart_.pixelOf(handle).toPoint())) return;
  const QString place =
      document_.schedule().unit() == ScheduleUnit::Epoch ? tr("%1 at epoch %2") : tr("%1 at iteration %2");
  paintReadout(painter,
               {qt(handle.label),
                place.arg(shortNumber(handle.value), qt(formatCount(std::llround(handle.position))))},
               chart_.pixelOf(handle));
}

void ScheduleOverlay::paintMarks(QPainter& painter, bool needsLegend) const {
  const QRectF area = chart_.plotArea();
  painter.setFont(smallFont());
  if (const double end = chart_.toPixel({static_cast<double>(document_.run().steps), 0}).x();
      end < area.right()) {
    QColor shade = theme().edge;
    shade.setAlpha(40);
    painter.fillRect(QRectF(QPointF(std::max(end, area.left()), area.top()), area.bottomRight()), shade);
    if (end > area.left() + 80)
      writeLine(painter, tr("End of run"), {end - 84, area.top() + 2, 80, 16}, Qt::AlignRight,
                theme().mutedText);
  }
  paintResume(painter);
  if (const std::vector<std::size_t> entries = chart_.shownEntries();
      entries.size() > 1 || needsLegend || !chart_.loss().points.isEmpty()) {
    std::vector<LegendEntry> legend;
    legend.reserve(entries.size());
    for (const std::size_t entry : entries)
      legend.push_back({qt(document_.set().entries[entry].name).left(40), scheduleColor(entry)});
    if (const QList<QPointF>& loss = chart_.loss().points; !loss.isEmpty()) {
      const auto [lowest, highest] = std::ranges::minmax(loss, {}, &QPointF::y);
      legend.push_back({tr("Loss of %1, %2 to %3")
                            .arg(chart_.loss().name.left(30), qt(formatNumber(roundToDigits(lowest.y(), 3))),
                                 qt(formatNumber(roundToDigits(highest.y(), 3)))),
                        theme().edge});
    }
    paintLegend(painter, legend, {area.left() + 10, area.top() + 2, area.width() - 110, 16});
  }
}

void ScheduleOverlay::paintResume(QPainter& painter) const {
  const QRectF area = chart_.plotArea();
  const double x =
      chart_.toPixel({static_cast<double>(document_.resumePosition()) * chart_.iterationsPerPosition(), 0})
          .x();
  if (document_.resumePosition() == 0 || x < area.left()) return;
  QColor shade = theme().edge;
  shade.setAlpha(40);
  painter.fillRect(QRectF(area.topLeft(), QPointF(std::min(x, area.right()), area.bottom())), shade);
  if (x > area.right()) return;
  painter.setPen(QPen(theme().text, 1, Qt::DashLine));
  painter.drawLine(QPointF(x, area.top() + 20), QPointF(x, area.bottom()));
  const QString text = tr("The model resumes at %1").arg(qt(formatCount(document_.resumePosition())));
  const QSizeF size = tagSizeOf(text);
  paintTag(painter, text,
           {{x < area.center().x() ? x + 4 : x - 4 - size.width(), area.bottom() - size.height() - 4}, size},
           theme().panel, theme().text);
}

void ScheduleOverlay::paintWarnings(QPainter& painter) const {
  const QRectF area = chart_.plotArea();
  for (const ScheduleWarning& warning : chart_.warnings()) {
    const double x = chart_.toPixel({warning.position.value_or(-1) * chart_.iterationsPerPosition(), 0}).x();
    if (!warning.position || x < area.left() || x > area.right()) continue;
    painter.setPen(QPen(theme().changed, 1, Qt::DotLine));
    painter.drawLine(QPointF(x, area.top() + 40), QPointF(x, area.bottom()));
    paintTag(painter, "!", {x - 8, area.top() + 22, 16, 16}, theme().changed, theme().canvas);
  }
}

void ScheduleOverlay::paintHandles(QPainter& painter, const std::optional<Handle>& hovered) const {
  const QColor color = scheduleColor(document_.current());
  std::vector<Handle> handles = chart_.visibleHandles();
  if (document_.selection().size() == 1) {
    const std::optional<Handle> selected =
        handleOf(document_.schedule(), *document_.selection().begin(), document_.length());
    if (selected && std::isfinite(selected->value) &&
        chart_.plotArea().adjusted(-1, -1, 1, 1).contains(chart_.pixelOf(*selected)))
      handles.push_back(*selected);
  }
  painter.setPen(QPen(color, 2));
  for (const Handle& handle : handles) {
    const bool isSelected = document_.selection().contains(handle.id);
    const double radius = isSelected || (hovered && hovered->id == handle.id) ? 6 : 4.5;
    const QPointF center = chart_.pixelOf(handle);
    painter.setBrush(isSelected ? color : theme().canvas);
    // One that only moves sideways is an upright bar.
    handle.movesUpright
        ? painter.drawEllipse(center, radius, radius)
        : painter.drawRoundedRect(QRectF(center - QPointF(3, radius + 3), QSizeF(6, 2 * radius + 6)), 2, 2);
  }
}

void ScheduleOverlay::paintReadout(QPainter& painter, const QStringList& lines, QPointF at) const {
  constexpr double kLineHeight = 16;
  double textWidth = 0;
  for (const QString& line : lines) textWidth = std::max(textWidth, tagSizeOf(line).width());
  QRectF box(0, 0, textWidth + 4, kLineHeight * static_cast<double>(lines.size()) + 8);
  box.moveBottomLeft(at + QPointF(12, -12));
  if (box.right() > chart_.width() - 2) box.moveRight(at.x() - 12);
  box.moveTop(std::max(box.top(), 2.0));
  painter.setPen(theme().border);
  painter.setBrush(theme().panel);
  painter.drawRoundedRect(box, 4, 4);
  painter.setFont(smallFont());
  QRectF row(box.left() + 7, box.top() + 4, textWidth, kLineHeight);
  for (const QString& line : lines) {
    writeLine(painter, line, row, Qt::AlignLeft, &line == &lines.first() ? theme().mutedText : theme().text);
    row.translate(0, kLineHeight);
  }
}

}  // namespace gw

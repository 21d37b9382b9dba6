// What the plot paints over its curves.

#include <algorithm>
#include <cmath>

#include <QPainter>

#include "core/base/text.h"
#include "ui/common/text.h"
#include "ui/common/theme.h"
#include "ui/schedule/schedule_plot.h"

namespace gw {
namespace {

std::int64_t iterationAt(QPointF value) {
  return static_cast<std::int64_t>(std::clamp(value.x() + 1e-6, 0.0, kLastPosition));
}

QString shortNumber(double value) {
  return qt(formatNumber(roundToDigits(value, 6)));
}

}  // namespace

/// Points that would sit on top of each other appear when zoomed in.
std::vector<Handle> SchedulePlot::visibleHandles() const {
  const double perPixel = (iterations_.high - iterations_.low) / plotArea().width() / iterationsPerPosition();
  std::vector<Handle> handles =
      handlesOf(document_.schedule(), document_.length(), iterations_.low / iterationsPerPosition(),
                iterations_.high / iterationsPerPosition(),
                document_.part().points().size() > 100 ? 14 * perPixel : perPixel / 2);
  std::erase_if(handles, [this](const Handle& handle) {
    return !std::isfinite(handle.value) || !plotArea().adjusted(-1, -1, 1, 1).contains(pixelOf(handle));
  });
  return handles;
}

QStringList SchedulePlot::readout() const {
  if (!pointer_ || !plotArea().contains(*pointer_)) return {};
  constexpr std::size_t kMostLines = 8;
  const std::int64_t iteration = iterationAt(toValue(*pointer_));
  QStringList lines{tr("Iteration %1, epoch %2")
                        .arg(qt(formatCount(iteration)),
                             qt(formatCount(iteration / document_.run().iterationsPerEpoch())))};
  std::vector<std::size_t> entries = shownEntries();
  entries.resize(std::min(entries.size(), kMostLines));
  for (const std::size_t index : entries) {
    const NamedSchedule& entry = document_.set().entries[index];
    lines << qt(entry.name).left(40) + ": " + shortNumber(document_.run().valueOf(entry.schedule, iteration));
  }
  return lines;
}

void SchedulePlot::paintOverlay(QPainter& painter) const {
  paintMarks(painter);
  if (isSavingPicture()) return;
  paintHandles(painter);
  if (drag_ && drag_->isBand && pointer_) {
    painter.setPen(QPen(theme().accent, 1, Qt::DashLine));
    painter.setBrush(Qt::NoBrush);
    painter.drawRect(QRectF(drag_->pressed, *pointer_).normalized());
  }

  std::optional<Handle> described = hovered_;
  if (drag_ && drag_->grip)
    described = handleOf(document_.schedule(), drag_->grip->leader.id, document_.length());
  if (!described && !drag_ && !readout().isEmpty()) {
    QColor hair = theme().edge;
    hair.setAlpha(110);
    painter.fillRect(QRectF(std::round(pointer_->x()), plotArea().top(), 1, plotArea().height()), hair);
    const std::int64_t iteration = iterationAt(toValue(*pointer_));
    const double y = toPixel({0, document_.run().valueOf(document_.schedule(), iteration)}, isOnRight()).y();
    if (y >= plotArea().top() && y <= plotArea().bottom())
      painter.fillRect(QRectF(plotArea().left(), std::round(y), plotArea().width(), 1), hair);
    return paintReadout(painter, readout(), *pointer_);
  }
  if (!described && document_.selection().size() == 1)
    described = handleOf(document_.schedule(), *document_.selection().begin(), document_.length());
  if (!described || !std::isfinite(described->value) || !rect().contains(pixelOf(*described).toPoint()))
    return;
  const QString place =
      document_.schedule().unit() == ScheduleUnit::Epoch ? tr("%1 at epoch %2") : tr("%1 at iteration %2");
  paintReadout(painter,
               {qt(described->label),
                place.arg(shortNumber(described->value), qt(formatCount(std::llround(described->position))))},
               pixelOf(*described));
}

void SchedulePlot::paintMarks(QPainter& painter) const {
  const QRectF area = plotArea();
  painter.setFont(smallFont());
  if (const double end = toPixel({static_cast<double>(document_.run().steps), 0}).x(); end < area.right()) {
    QColor shade = theme().edge;
    shade.setAlpha(40);
    painter.fillRect(QRectF(QPointF(std::max(end, area.left()), area.top()), area.bottomRight()), shade);
    if (end > area.left() + 80)
      writeLine(painter, tr("End of run"), {end - 84, area.top() + 2, 80, 16}, Qt::AlignRight,
                theme().mutedText);
  }
  if (const std::vector<std::size_t> entries = shownEntries(); entries.size() > 1 || isSavingPicture()) {
    std::vector<LegendEntry> legend;
    legend.reserve(entries.size());
    for (const std::size_t entry : entries)
      legend.push_back({qt(document_.set().entries[entry].name).left(40), scheduleColor(entry)});
    paintLegend(painter, legend, {area.left() + 10, area.top() + 2, area.width() - 110, 16});
  }
  for (const ScheduleWarning& warning : warnings_) {
    const double x = toPixel({warning.position.value_or(-1) * iterationsPerPosition(), 0}).x();
    if (isSavingPicture() || drag_ || !warning.position || x < area.left() || x > area.right()) continue;
    painter.setPen(QPen(theme().changed, 1, Qt::DotLine));
    painter.drawLine(QPointF(x, area.top() + 40), QPointF(x, area.bottom()));
    paintTag(painter, "!", {x - 8, area.top() + 22, 16, 16}, theme().changed, theme().canvas);
  }
}

void SchedulePlot::paintHandles(QPainter& painter) const {
  const QColor color = scheduleColor(document_.current());
  std::vector<Handle> handles = visibleHandles();
  if (document_.selection().size() == 1) {
    const std::optional<Handle> selected =
        handleOf(document_.schedule(), *document_.selection().begin(), document_.length());
    if (selected && std::isfinite(selected->value) &&
        plotArea().adjusted(-1, -1, 1, 1).contains(pixelOf(*selected)))
      handles.push_back(*selected);
  }
  painter.setPen(QPen(color, 2));
  for (const Handle& handle : handles) {
    const bool isSelected = document_.selection().contains(handle.id);
    const double radius = isSelected || (hovered_ && hovered_->id == handle.id) ? 6 : 4.5;
    const QPointF center = pixelOf(handle);
    painter.setBrush(isSelected ? color : theme().canvas);
    // One that only moves sideways is an upright bar.
    handle.movesUpright
        ? painter.drawEllipse(center, radius, radius)
        : painter.drawRoundedRect(QRectF(center - QPointF(3, radius + 3), QSizeF(6, 2 * radius + 6)), 2, 2);
  }
}

void SchedulePlot::paintReadout(QPainter& painter, const QStringList& lines, QPointF at) const {
  constexpr double kLineHeight = 16;
  double textWidth = 0;
  for (const QString& line : lines) textWidth = std::max(textWidth, tagSizeOf(line).width());
  QRectF box(0, 0, textWidth + 4, kLineHeight * static_cast<double>(lines.size()) + 8);
  box.moveBottomLeft(at + QPointF(12, -12));
  if (box.right() > width() - 2) box.moveRight(at.x() - 12);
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

#include "ui/train/run_plots.h"

#include <cmath>

#include <QPainter>

#include "core/base/text.h"
#include "ui/common/text.h"
#include "ui/common/theme.h"

namespace gw {
namespace {

QList<QPointF> pointsOf(const std::vector<BoundedSeries::Point>& points) {
  QList<QPointF> result;
  for (const BoundedSeries::Point& point : points) result.emplace_back(point.x, point.y);
  return result;
}

}  // namespace

RangePlot::RangePlot() {
  setMinimumSize(260, 130);
  setAccessibleName(tr("Range test"));
  showTest({});
  connect(&ThemeSwitch::instance(), &ThemeSwitch::changed, this, [this] { showTest(test_); });
}

void RangePlot::showTest(RangeTest test) {
  test_ = std::move(test);
  const double start = test_.losses.empty() ? 1 : test_.losses.front().y;
  setContent({.bottom = {{1e-6, 10, true}, tr("Learning rate")},
              .left = {{0, std::max(1.6 * start, 1e-30)}, tr("Loss")}},
             {{pointsOf(test_.losses), theme().accent}});
}

void RangePlot::paintOverlay(QPainter& painter) const {
  const QRectF area = plotArea();
  if (test_.losses.empty())
    return paintHint(painter, area, tr("Find Rate tries ever larger rates, and proposes a schedule."));
  if (!test_.suggestedRate) return;
  const double x = toPixel({*test_.suggestedRate, 0}).x();
  painter.setPen(QPen(theme().added, 1, Qt::DashLine));
  painter.drawLine(QPointF(x, area.top()), QPointF(x, area.bottom()));
  const QString text = tr("Proposed %1").arg(qt(formatNumber(*test_.suggestedRate)));
  paintTag(painter, text, {{x - tagSizeOf(text).width() / 2, area.top()}, tagSizeOf(text)}, theme().added,
           theme().canvas);
}

LiveSchedulePlot::LiveSchedulePlot(ScheduleDocument& document, const RunControl& runs)
    : SchedulePlot(document), runs_(runs) {
  setMinimumSize(260, 130);
  connect(&runs, &RunControl::listChanged, this, [this] { updateOverlay(); });
  connect(&runs, &RunControl::readingsChanged, this, [this] { updateOverlay(); });
}

QPolygonF LiveSchedulePlot::aheadOf(const RunRecord& run) const {
  constexpr std::int64_t kPieces = 120;
  const ScheduleSet set = run.readings.schedules->inForce();
  const std::int64_t first = run.readings.latest.step;
  QPolygonF line;
  for (std::int64_t piece = 0; piece <= kPieces; ++piece) {
    const std::int64_t step = first + (set.run.steps - first) * piece / kPieces;
    line << toPixel({static_cast<double>(step), set.run.valueOf(set.entries.front().schedule, step) *
                                                    run.readings.schedules->plateau().scaleAt(step)});
  }
  return line;
}

void LiveSchedulePlot::paintOverlay(QPainter& painter) const {
  const RunRecord* run = runs_.active() ? runs_.active() : runs_.selected();
  const Plateau* plateau = run && run->readings.schedules ? &run->readings.schedules->plateau() : nullptr;
  const bool wasCut = plateau && !plateau->cuts.empty();
  if (run && (run->isActive() || wasCut)) {
    const QRectF area = plotArea();
    const double x = std::min(toPixel({static_cast<double>(run->readings.latest.step), 0}).x(), area.right());
    painter.save();
    painter.setClipRect(area);
    QColor veil = theme().canvas;
    veil.setAlpha(170);
    if (x > area.left()) painter.fillRect(QRectF(area.topLeft(), QPointF(x, area.bottom())), veil);
    QPolygonF past;
    for (const BoundedSeries::Point& point : run->readings.history.rate.points())
      past << toPixel({point.x - 1, point.y});
    painter.setPen(QPen(theme().text, 1));
    painter.drawPolyline(past);
    painter.setPen(QPen(theme().text, 1, Qt::DashLine));
    if (wasCut && run->isActive()) painter.drawPolyline(aheadOf(*run));
    painter.setPen(QPen(theme().changed, 1.5));
    painter.drawLine(QPointF(x, area.top()), QPointF(x, area.bottom()));
    painter.restore();
  }
  SchedulePlot::paintOverlay(painter);
}

}  // namespace gw

#include "ui/train/run_plots.h"

#include <cmath>

#include <QPainter>

#include "core/base/text.h"
#include "ui/common/text.h"
#include "ui/common/theme.h"
#include "ui/train/run_text.h"

namespace gw {
namespace {

QList<QPointF> pointsOf(const std::vector<BoundedSeries::Point>& points, double factor = 1) {
  QList<QPointF> result;
  for (const BoundedSeries::Point& point : points) result.emplace_back(point.x, point.y * factor);
  return result;
}

void paintHint(QPainter& painter, const QRectF& area, const QString& text) {
  painter.setPen(theme().mutedText);
  painter.setFont(smallFont());
  const QRectF room = area.adjusted(16, 0, -16, 0);
  painter.fillRect(
      painter.boundingRect(room, Qt::AlignCenter | Qt::TextWordWrap, text).adjusted(-6, -3, 6, 3),
      theme().canvas);
  painter.drawText(room, Qt::AlignCenter | Qt::TextWordWrap, text);
}

}  // namespace

CurvePlot::CurvePlot(const RunControl& runs, Measure measure, const char* name)
    : runs_(runs), measure_(measure) {
  setObjectName(name);
  setMinimumSize(260, 170);
  setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
  connect(&runs, &RunControl::listChanged, this, &CurvePlot::showRuns);
  connect(&runs, &RunControl::readingsChanged, this, &CurvePlot::showRuns);
  connect(&ThemeSwitch::instance(), &ThemeSwitch::changed, this, &CurvePlot::showRuns);
}

void CurvePlot::setSmoothing(double smoothing) {
  smoothing_ = smoothing;
  showRuns();
}

void CurvePlot::setLogarithmic(bool isLog) {
  isLog_ = isLog;
  showRuns();
}

void CurvePlot::showEvent(QShowEvent* /*event*/) {
  showRuns();
}

/// In round numbers, so that the axis seldom has to be laid out again.
Scale CurvePlot::valuesOf(const QList<Curve>& curves) const {
  if (measure_ == Measure::Accuracy) return {0, 112};
  double highest = 0;
  double leastPositive = HUGE_VAL;
  for (const Curve& curve : curves) {
    for (const QPointF& point : curve.points) {
      highest = std::max(highest, point.y());
      if (point.y() > 0) leastPositive = std::min(leastPositive, point.y());
    }
  }
  if (highest < 1e-100) return {0, 1};
  highest = std::min(highest, 1e100);
  if (isLog_)
    return {std::pow(10, std::floor(std::log10(std::max(leastPositive, highest * 1e-12)))),
            roundStep(2 * highest), true};
  const double step = roundStep(highest / 8);
  return {0, std::ceil(1.12 * highest / step) * step};
}

void CurvePlot::showRuns() {
  if (!isVisible()) return;
  using Series = BoundedSeries RunHistory::*;
  const auto measure = static_cast<std::size_t>(measure_);
  const Series trained =
      std::array{&RunHistory::loss, &RunHistory::accuracy, &RunHistory::rate, &RunHistory::throughput}.at(
          measure);
  const Series validated =
      std::array<Series, 4>{&RunHistory::validationLoss, &RunHistory::validationAccuracy}.at(measure);
  const double factor = std::array{1.0, 100.0, 1.0, 1e-3}.at(measure);
  shown_.clear();
  legend_.clear();
  marked_.clear();
  double steps = 0;
  for (const RunRecord& run : runs_.runs()) {
    const RunHistory& history = run.readings.history;
    if (!run.isShown) continue;
    // The axis grows in round steps, so that the start of a long run can be seen.
    const auto done = static_cast<double>(run.readings.latest.step);
    steps = std::max(
        {steps, done,
         std::min(roundStep(std::max(1.05 * done, 10.0)), static_cast<double>(run.readings.totalSteps))});
    if ((history.*trained).points().empty()) continue;
    const bool hasValidation = validated && !(history.*validated).points().empty();
    legend_.push_back({run.name.left(24), colorOf(run)});
    shown_ << Curve{pointsOf(smoothed(history.*trained, measure_ == Measure::Rate ? 0 : smoothing_), factor),
                    hasValidation ? theme().tinted(colorOf(run), 0.6) : colorOf(run), 1};
    if (!hasValidation) continue;
    marked_.push_back(shown_.size());
    shown_ << Curve{pointsOf((history.*validated).points(), factor), colorOf(run), 2};
  }
  const QString title =
      std::array{tr("Loss"), tr("Accuracy, %"), tr("Learning rate"), tr("1,000 samples a second")}.at(
          measure);
  setAccessibleName(title);
  setContent({.bottom = {{0, steps > 0 ? std::max(1.02 * steps, 5.0) : 1000}, tr("Step")},
              .left = {valuesOf(shown_), title}},
             shown_);
}

void CurvePlot::paintOverlay(QPainter& painter) const {
  constexpr qsizetype kMostMarks = 60;
  const QRectF area = plotArea();
  if (shown_.isEmpty()) {
    const bool lacksClasses = std::ranges::any_of(
        runs_.runs(), [](const RunRecord& run) { return run.isShown && run.readings.latest.step > 0; });
    return paintHint(
        painter, area,
        lacksClasses ? tr("These runs have no classes to guess.") : tr("Press Start to see this curve."));
  }
  painter.setPen(Qt::NoPen);
  for (const qsizetype index : marked_) {
    painter.setBrush(shown_[index].color);
    for (const QPointF& point :
         shown_[index].points.size() <= kMostMarks ? shown_[index].points : QList<QPointF>())
      painter.drawEllipse(toPixel(point), 3, 3);
  }
  painter.setFont(smallFont());
  const QString key = marked_.empty() ? QString() : tr("● validation");
  const double keyWidth = painter.fontMetrics().horizontalAdvance(key) + 8;
  paintLegend(painter, legend_, {area.left() + 8, area.top(), area.width() - 12 - keyWidth, 16});
  writeLine(painter, key, {area.right() - keyWidth, area.top(), keyWidth, 16}, Qt::AlignLeft,
            theme().mutedText);
}

RangePlot::RangePlot() {
  setMinimumSize(260, 170);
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
  setMinimumSize(260, 200);
  connect(&runs, &RunControl::listChanged, this, [this] { updateOverlay(); });
  connect(&runs, &RunControl::readingsChanged, this, [this] { updateOverlay(); });
}

void LiveSchedulePlot::paintOverlay(QPainter& painter) const {
  if (const RunRecord* run = runs_.active()) {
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
    painter.setPen(QPen(theme().changed, 1.5));
    painter.drawLine(QPointF(x, area.top()), QPointF(x, area.bottom()));
    painter.restore();
  }
  SchedulePlot::paintOverlay(painter);
}

}  // namespace gw

#include "ui/train/curve_plot.h"

#include <cmath>

#include <QPainter>
#include <QWheelEvent>

#include "core/base/atomic_file.h"
#include "core/base/table.h"
#include "core/base/text.h"
#include "ui/common/text.h"
#include "ui/common/theme.h"
#include "ui/train/run_text.h"

namespace gw {

CurvePlot::CurvePlot(const RunControl& runs, Measure measure, const char* name)
    : runs_(runs), measure_(measure) {
  setObjectName(name);
  setMinimumSize(260, 130);
  setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
  setMouseTracking(true);
  setFocusPolicy(Qt::StrongFocus);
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

void CurvePlot::setByEpoch(bool isByEpoch) {
  isByEpoch_ = isByEpoch;
  fit();
}

void CurvePlot::fit() {
  zoomed_.reset();
  showRuns();
}

void CurvePlot::showEvent(QShowEvent* /*event*/) {
  showRuns();
}

bool CurvePlot::showsR2() const {
  const auto anyHas = [this](BoundedSeries RunHistory::* curve) {
    return std::ranges::any_of(runs_.runs(), [&](const RunRecord& run) {
      return run.isShown && !(run.readings.history.*curve).points().empty();
    });
  };
  return measure_ == Measure::Score && anyHas(&RunHistory::validationR2) && !anyHas(&RunHistory::accuracy);
}

bool CurvePlot::countsEpochs() const {
  const auto isUnknown = [](const RunRecord& run) { return run.isShown && run.stepsPerEpoch == 0; };
  const auto isLong = [](const RunRecord& run) {
    return run.isShown && run.readings.totalSteps / 2 >= run.stepsPerEpoch;
  };
  return isByEpoch_ && std::ranges::none_of(runs_.runs(), isUnknown) &&
         std::ranges::any_of(runs_.runs(), isLong);
}

std::array<const BoundedSeries*, 2> CurvePlot::seriesOf(const RunRecord& run) const {
  const RunHistory& history = run.readings.history;
  std::array<const BoundedSeries*, 2> series{&history.loss, &history.validationLoss};
  if (measure_ == Measure::Score)
    series = {&history.accuracy, showsR2() ? &history.validationR2 : &history.validationAccuracy};
  if (measure_ == Measure::Rate) series = {&history.rate, nullptr};
  std::ranges::replace_if(
      series, [](const BoundedSeries* one) { return one && one->points().empty(); }, nullptr);
  return series;
}

/// In round numbers, so that the axis seldom has to be laid out again.
Scale CurvePlot::valuesWithin(const Scale& across) const {
  double low = HUGE_VAL;
  double high = -HUGE_VAL;
  for (const Curve& curve : shown_) {
    for (const QPointF& point : curve.points) {
      if (point.x() < across.low || point.x() > across.high || (isLog_ && point.y() <= 0)) continue;
      low = std::min(low, point.y());
      high = std::max(high, std::min(point.y(), 1e100));
    }
  }
  // An untrained network's R² lies far below what is of interest.
  if (showsR2() && high > 0) low = std::max(low, 0.0);
  if (isLog_ && low <= high)
    return {std::pow(10, std::floor(std::log10(std::max(low, high * 1e-12)))), roundStep(2 * high), true};
  // The legend takes the top.
  return roundScale(low, high + 0.14 * (high - low));
}

void CurvePlot::addRun(const RunRecord& run, double stepsPerUnit) {
  const auto [trained, validated] = seriesOf(run);
  const auto add = [&](const std::vector<BoundedSeries::Point>& points, const QColor& color, double width,
                       const QString& label) {
    Curve& curve = shown_.emplace_back(Curve{{}, color, width});
    const double factor = unitFactor();
    for (const BoundedSeries::Point& point : points)
      curve.points.emplace_back(point.x / stepsPerUnit, point.y * factor);
    labels_ << label;
  };
  const QString name = run.name.left(24);
  if (trained || validated) legend_.push_back({name, colorOf(run)});
  if (trained)
    add(smoothed(*trained, measure_ == Measure::Rate ? 0 : smoothing_),
        validated ? theme().tinted(colorOf(run), 0.6) : colorOf(run), 1, name);
  if (!validated) return;
  marked_.push_back(shown_.size());
  add(validated->points(), colorOf(run), 2, tr("%1, validation").arg(name));
  const std::optional<BestEpoch>& best = run.readings.history.best;
  if (!best) return;
  const std::optional<double> value =
      measure_ == Measure::Loss ? best->score.loss : (showsR2() ? best->score.r2 : best->score.accuracy);
  if (value) best_.emplace_back(static_cast<double>(best->step) / stepsPerUnit, *value * unitFactor());
}

void CurvePlot::showRuns() {
  if (!isVisible()) return;
  shown_.clear();
  labels_.clear();
  legend_.clear();
  marked_.clear();
  best_.clear();
  const bool areEpochs = countsEpochs();
  double end = 0;
  for (const RunRecord& run : runs_.runs()) {
    if (!run.isShown) continue;
    const double unit = areEpochs ? static_cast<double>(run.stepsPerEpoch) : 1;
    const double done = static_cast<double>(run.readings.latest.step) / unit;
    // The axis grows in round steps, so that the start of a long run can be seen.
    const double ahead = std::min(roundStep(std::max(1.05 * done, areEpochs ? 1.0 : 10.0)),
                                  static_cast<double>(run.readings.totalSteps) / unit);
    end = std::max({end, done, run.isActive() || run.state == RunState::Followed ? ahead : 0});
    addRun(run, unit);
  }
  whole_ = {0, end > 0 ? std::max(1.02 * end, areEpochs ? 1.0 : 5.0) : 1000};
  const QString unit = areEpochs ? tr("Epoch") : tr("Step");
  if (unit != axes().bottom.title || shown_.isEmpty()) zoomed_.reset();
  const Scale across = zoomed_.value_or(whole_);
  const QString title =
      std::array{tr("Loss"), showsR2() ? tr("R²") : tr("Accuracy, %"), tr("Learning rate")}.at(
          static_cast<std::size_t>(measure_));
  setAccessibleName(title);
  setContent({.bottom = {across, unit, across.high - across.low > 3}, .left = {valuesWithin(across), title}},
             shown_);
}

void CurvePlot::zoomTo(const Scale& wanted) {
  const double span = std::clamp(wanted.high - wanted.low, 1e-3 * whole_.high, whole_.high);
  const double low = std::clamp(wanted.low, 0.0, whole_.high - span);
  zoomed_ = span < whole_.high ? std::optional(Scale{low, low + span}) : std::nullopt;
  showRuns();
}

void CurvePlot::wheelEvent(QWheelEvent* event) {
  const Scale& across = axes().bottom.scale;
  zoomTo(across.zoomed(std::pow(1.3, event->angleDelta().y() / 120.0),
                       across.fractionOf(toValue(event->position()).x())));
}

void CurvePlot::mousePressEvent(QMouseEvent* event) {
  pointer_ = event->position();
}

void CurvePlot::mouseMoveEvent(QMouseEvent* event) {
  const std::optional<QPointF> before = std::exchange(pointer_, event->position());
  if (!before || !zoomed_ || !event->buttons().testFlag(Qt::LeftButton)) return updateOverlay();
  const double shift = toValue(*before).x() - toValue(*pointer_).x();
  zoomTo({zoomed_->low + shift, zoomed_->high + shift});
}

void CurvePlot::mouseDoubleClickEvent(QMouseEvent* /*event*/) {
  fit();
}

void CurvePlot::leaveEvent(QEvent* /*event*/) {
  pointer_.reset();
  updateOverlay();
}

std::optional<QPointF> CurvePlot::pointAtPointer(const Curve& curve) const {
  if (!pointer_ || !plotArea().contains(*pointer_) || pointer_->x() > toPixel(curve.points.last()).x() + 20)
    return std::nullopt;
  return std::ranges::min(curve.points, {}, [x = toValue(*pointer_).x()](const QPointF& point) {
    return std::abs(point.x() - x);
  });
}

QStringList CurvePlot::readout() const {
  QStringList lines;
  for (qsizetype index = 0; index < shown_.size(); ++index) {
    if (const std::optional<QPointF> point = pointAtPointer(shown_[index]))
      lines << labels_[index] + ": " + qt(formatNumber(roundToDigits(point->y(), 4)));
  }
  if (lines.isEmpty()) return lines;
  const double x = toValue(*pointer_).x();
  lines.prepend(axes().bottom.title + ' ' +
                (countsEpochs() ? QString::number(x, 'f', 1) : qt(formatCount(std::llround(x)))));
  return lines;
}

void CurvePlot::paintReadout(QPainter& painter) const {
  const QStringList lines = readout();
  if (lines.isEmpty() || isSavingPicture()) return;
  const QRectF area = plotArea();
  painter.setPen(QPen(theme().edge, 1));
  painter.drawLine(QPointF(pointer_->x(), area.top()), QPointF(pointer_->x(), area.bottom()));
  for (const Curve& curve : shown_) {
    painter.setPen(QPen(theme().canvas, 1));
    painter.setBrush(curve.color);
    if (const auto point = pointAtPointer(curve); point && area.contains(toPixel(*point)))
      painter.drawEllipse(toPixel(*point), 4, 4);
  }
  const QString text = lines.join('\n');
  QRectF box = painter.boundingRect(area, Qt::AlignLeft, text).adjusted(-6, -4, 6, 4);
  box.moveTopLeft(
      {std::max(pointer_->x() < area.center().x() ? pointer_->x() + 10 : pointer_->x() - 10 - box.width(),
                0.0),
       area.top() + 20});
  box.moveRight(std::min<double>(box.right(), width() - 1));
  painter.setPen(theme().border);
  painter.setBrush(theme().canvas);
  painter.drawRoundedRect(box, 4, 4);
  painter.setPen(theme().text);
  painter.drawText(box.adjusted(6, 4, 0, 0), Qt::AlignLeft, text);
}

void CurvePlot::paintOverlay(QPainter& painter) const {
  constexpr qsizetype kMostMarks = 60;
  const QRectF area = plotArea();
  if (shown_.isEmpty()) {
    const bool hasRun = std::ranges::any_of(
        runs_.runs(), [](const RunRecord& run) { return run.isShown && run.readings.latest.step > 0; });
    return paintHint(
        painter, area,
        hasRun ? tr("These runs have no accuracy or R² yet.") : tr("A run draws this curve as it goes."));
  }
  const auto mark = [&](const QPointF& point, double radius) {
    if (area.adjusted(-1, -1, 1, 1).contains(toPixel(point)))
      painter.drawEllipse(toPixel(point), radius, radius);
  };
  painter.setPen(Qt::NoPen);
  for (const qsizetype index : marked_) {
    painter.setBrush(shown_[index].color);
    for (const QPointF& point :
         shown_[index].points.size() <= kMostMarks ? shown_[index].points : QList<QPointF>())
      mark(point, 2.5);
  }
  painter.setPen(QPen(theme().text, 1.5));
  painter.setBrush(Qt::NoBrush);
  for (const QPointF& point : best_) mark(point, 6);
  painter.setFont(smallFont());
  const QString key =
      marked_.empty() ? QString() : (best_.isEmpty() ? tr("● validation") : tr("● validation  ○ best"));
  const double keyWidth = painter.fontMetrics().horizontalAdvance(key) + 8;
  paintLegend(painter, legend_, {area.left() + 8, area.top(), area.width() - 12 - keyWidth, 16});
  writeLine(painter, key, {area.right() - keyWidth, area.top(), keyWidth, 16}, Qt::AlignLeft,
            theme().mutedText);
  paintReadout(painter);
}

void CurvePlot::exportTo(const std::filesystem::path& path) {
  if (lowerCase(path.extension().string()) != ".csv") return saveAsPicture(path);
  std::string text = "run,curve,step,epoch,value\n";
  for (const RunRecord& run : runs_.runs()) {
    const std::array<const BoundedSeries*, 2> series = seriesOf(run);
    for (std::size_t side = 0; side < series.size() && run.isShown; ++side) {
      for (const BoundedSeries::Point& point :
           series.at(side) ? series.at(side)->points() : std::vector<BoundedSeries::Point>())
        text += fmt::format("{},{},{},{},{}\n", formatCell(run.name.toStdString()),
                            side == 0 ? "training" : "validation", point.x,
                            run.stepsPerEpoch > 0
                                ? fmt::format("{:.6g}", point.x / static_cast<double>(run.stepsPerEpoch))
                                : "",
                            point.y);
    }
  }
  writeFileAtomically(path, text);
}

}  // namespace gw

#include "ui/schedule/schedule_chart.h"

#include <algorithm>
#include <cmath>

#include "ui/common/theme.h"

namespace gw {
namespace {

/// Beyond these, the axis's own arithmetic would overflow.
constexpr double kLargestPlotted = 1e100;
constexpr double kMostDecades = 10;

QString titleOf(ScheduleRole role) {
  return std::array{
      ScheduleChart::tr("Learning rate"), ScheduleChart::tr("Momentum"), ScheduleChart::tr("Weight decay"),
      ScheduleChart::tr("Value"),         ScheduleChart::tr("L2"),       ScheduleChart::tr("L1"),
      ScheduleChart::tr("Weight decay")}
      .at(static_cast<std::size_t>(role));
}

}  // namespace

QColor scheduleColor(std::size_t index) {
  const std::array colors{theme().accent, theme().changed, theme().added, theme().removed, theme().mutedText};
  return colors.at(index % colors.size());
}

ScheduleChart::ScheduleChart(const ScheduleDocument& document) : document_(document) {
  setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
  setAccessibleName(tr("Schedule plot"));
  connect(&document, &ScheduleDocument::changed, this, &ScheduleChart::showSchedules);
  connect(&document, &ScheduleDocument::selectionChanged, this, &ScheduleChart::showSchedules);
  connect(&document, &ScheduleDocument::replaced, this, &ScheduleChart::fit);
  connect(&ThemeSwitch::instance(), &ThemeSwitch::changed, this, &ScheduleChart::showSchedules);
}

void ScheduleChart::fit() {
  isFitted_ = true;
  values_ = {};
  iterations_ = wholeRun();
  showSchedules();
}

void ScheduleChart::setLogarithmic(bool isLog) {
  isLog_ = isLog;
  values_ = {};
  showSchedules();
}

void ScheduleChart::setLoss(LossCurve loss) {
  loss_ = std::move(loss);
  showSchedules();
}

std::optional<double> ScheduleChart::lossAt(double iteration) const {
  const double position = iteration / static_cast<double>(document_.run().iterationsPer(loss_.unit));
  const auto next = std::ranges::lower_bound(loss_.points, position, {}, &QPointF::x);
  return next == loss_.points.end() ? std::nullopt : std::optional(next->y());
}

void ScheduleChart::setOriginal(const std::vector<SchedulePoint>& points) {
  original_.clear();
  for (const SchedulePoint& point : points) original_.emplace_back(point.position, point.value);
  showSchedules();
}

QString ScheduleChart::counterName() const {
  return document_.run().knowsEpochs() || document_.schedule().followsIterations() ? tr("Iteration")
                                                                                   : tr("Epoch");
}

QList<Plot::Curve> ScheduleChart::curvesBehind(const Axes& shown) const {
  QList<Curve> curves;
  if (!loss_.points.isEmpty()) {
    const auto [lowest, highest] = std::ranges::minmax(loss_.points, {}, &QPointF::y);
    const Scale own{lowest.y(), highest.y() > lowest.y() ? highest.y() : lowest.y() + 1};
    Curve& curve = curves.emplace_back(Curve{{}, theme().edge, 1});
    for (const QPointF& point : loss_.points)
      curve.points.emplace_back(point.x() * static_cast<double>(document_.run().iterationsPer(loss_.unit)),
                                shown.left.scale.valueAt(0.04 + 0.84 * own.fractionOf(point.y())));
  }
  if (!original_.isEmpty()) {
    Curve& curve =
        curves.emplace_back(Curve{original_, theme().tinted(theme().changed, 0.6), 3, isOnRight()});
    for (QPointF& point : curve.points) point.rx() *= iterationsPerPosition();
  }
  return curves;
}

std::vector<std::size_t> ScheduleChart::shownEntries() const {
  std::vector<std::size_t> shown;
  for (std::size_t index = 0; index < document_.set().entries.size(); ++index) {
    if (document_.set().entries[index].isShown || index == document_.current()) shown.push_back(index);
  }
  return shown;
}

/// Learning rates have the left axis to themselves, if there are any.
bool ScheduleChart::usesRightAxis(std::size_t entry) const {
  const auto isRate = [this](std::size_t index) {
    return document_.set().entries[index].role == ScheduleRole::LearningRate;
  };
  return !isRate(entry) && std::ranges::any_of(shownEntries(), isRate);
}

double ScheduleChart::iterationsPerPosition() const {
  return static_cast<double>(document_.run().iterationsPer(document_.schedule().unit()));
}

QPointF ScheduleChart::pixelOf(const Handle& handle) const {
  return toPixel({handle.position * iterationsPerPosition(), handle.value}, isOnRight());
}

const QList<QPointF>& ScheduleChart::traceOf(std::size_t entry) {
  constexpr int kColumns = 1500;
  const Schedule& schedule = document_.set().entries[entry].schedule;
  const auto known = traces_.find(entry);
  if (known != traces_.end() && known->second.iterations == iterations_ &&
      known->second.run == document_.run() && known->second.schedule == schedule)
    return known->second.points;
  QList<QPointF> points;
  for (const auto [iteration, value] :
       trace(schedule, document_.run(), iterations_.low, iterations_.high, kColumns))
    points.emplace_back(iteration, value);
  return traces_.insert_or_assign(entry, Traced{schedule, document_.run(), iterations_, std::move(points)})
      .first->second.points;
}

Scale ScheduleChart::wholeRun() const {
  const Schedule& schedule = document_.schedule();
  double last = schedule.points().empty() ? 0 : schedule.points().back().position;
  for (const Handle& handle : handlesOf(schedule, document_.length(), 0, HUGE_VAL, HUGE_VAL))
    last = std::max(last, handle.position);
  last = std::max(last, static_cast<double>(document_.resumePosition()));
  // A point far beyond the run would squeeze the run out of sight.
  const auto steps = static_cast<double>(document_.run().steps);
  return {0, std::max(std::clamp(last * iterationsPerPosition(), steps, 10 * steps) * 1.04, 5.0)};
}

Scale ScheduleChart::fittingValues(bool onRight) {
  double lowest = 0;
  double highest = 0;
  double leastPositive = HUGE_VAL;
  for (const std::size_t entry : shownEntries()) {
    if (usesRightAxis(entry) != onRight) continue;
    for (const QPointF& point : traceOf(entry)) {
      if (!std::isfinite(point.y()) || std::abs(point.y()) > kLargestPlotted) continue;
      lowest = std::min(lowest, point.y());
      highest = std::max(highest, point.y());
      if (point.y() > 1 / kLargestPlotted) leastPositive = std::min(leastPositive, point.y());
    }
  }
  if (!isLog_ || onRight)
    return {lowest,
            highest - lowest > 1 / kLargestPlotted ? lowest + (highest - lowest) * 1.2 : kExamplePeak};
  if (leastPositive == HUGE_VAL) return {1e-5, 1, true};
  const double low = std::max(leastPositive, highest / std::pow(10.0, kMostDecades)) / 2;
  return {low, highest * std::pow(highest / low, 0.2), true};
}

// The axes hold still under the pointer, and move only when a curve has left them or become flat in them.
void ScheduleChart::showSchedules() {
  if (!isHeld_ && isFitted_) iterations_ = wholeRun();
  Axes shown{.bottom = {iterations_, counterName()}};
  const auto perEpoch = static_cast<double>(document_.run().iterationsPerEpoch());
  if (document_.run().knowsEpochs())
    shown.top = {{iterations_.low / perEpoch, iterations_.high / perEpoch}, tr("Epoch")};

  std::array<QStringList, 2> titles;
  QList<Curve> curves;
  for (const std::size_t entry : shownEntries()) {
    curves << Curve{traceOf(entry), scheduleColor(entry), entry == document_.current() ? 2.0 : 1.25,
                    usesRightAxis(entry)};
    titles.at(usesRightAxis(entry) ? 1 : 0) << titleOf(document_.set().entries[entry].role);
  }
  for (const std::size_t side : {0, 1}) {
    std::optional<Scale>& values = values_.at(side);
    titles.at(side).removeDuplicates();
    if (titles.at(side).isEmpty()) {
      values.reset();
      continue;
    }
    if (!values || (!isHeld_ && isFitted_)) {
      const Scale fitting = fittingValues(side == 1);
      const double bottom = values ? values->fractionOf(fitting.low) : -1;
      const double top = values ? values->fractionOf(fitting.high) : 0;
      if (bottom < 0 || top > 1.1 || top - bottom < 0.4) values = fitting;
    }
    const Axis axis{*values, titles.at(side).join(", ")};
    if (side == 0) shown.left = axis;
    if (side == 1) shown.right = axis;
  }
  setContent(shown, curvesBehind(shown) << curves);
  if (isHeld_) return;
  warnings_ = warningsOf(document_.schedule(), document_.run());
  const auto countsOtherwise = [this](std::size_t entry) {
    const Schedule& other = document_.set().entries[entry].schedule;
    return other.unit() != document_.schedule().unit() && other.kind().name != "FixedSchedule";
  };
  if (!document_.run().knowsEpochs() &&
      (std::ranges::any_of(shownEntries(), countsOtherwise) ||
       (!loss_.points.isEmpty() && loss_.unit != document_.schedule().unit())))
    warnings_.push_back(
        {"Some curves count iterations and others epochs. Give the size of the data set to line them up."});
  emit warningsChanged();
}

/// Points that would sit on top of each other appear when zoomed in.
std::vector<Handle> ScheduleChart::visibleHandles() const {
  const double perPixel = positionsPerPixel();
  std::vector<Handle> handles =
      handlesOf(document_.schedule(), document_.length(), iterations_.low / iterationsPerPosition(),
                iterations_.high / iterationsPerPosition(),
                document_.part().points().size() > 100 ? 14 * perPixel : perPixel / 2);
  std::erase_if(handles, [this](const Handle& handle) {
    return !std::isfinite(handle.value) || !plotArea().adjusted(-1, -1, 1, 1).contains(pixelOf(handle));
  });
  return handles;
}

void ScheduleChart::setHeld(bool isHeld) {
  isHeld_ = isHeld;
  if (!isHeld) showSchedules();
}

void ScheduleChart::zoomValuesBy(double factor, double fixedY) {
  std::optional<Scale>& values = values_.at(isOnRight() ? 1 : 0);
  const Scale zoomed = values->zoomed(
      factor, values->isLog ? std::clamp((plotArea().bottom() - fixedY) / plotArea().height(), 0.0, 1.0) : 0);
  if (zoomed.high > kLargestPlotted ||
      zoomed.high - zoomed.low < std::max(1 / kLargestPlotted, std::abs(zoomed.high) * 1e-9) ||
      (zoomed.isLog && zoomed.low < 1 / kLargestPlotted))
    return;
  values = zoomed;
  showIterations(iterations_);
}

void ScheduleChart::showIterations(Scale iterations) {
  isFitted_ = false;
  const double width = std::clamp(iterations.high - iterations.low, 5.0, kLastPosition);
  const double first = std::clamp(iterations.low, 0.0, kLastPosition - width);
  iterations_ = {first, first + width};
  showSchedules();
}

void ScheduleChart::zoomBy(double factor, double fixedX) {
  const double fraction = std::clamp((fixedX - plotArea().left()) / plotArea().width(), 0.0, 1.0);
  showIterations(iterations_.zoomed(std::min(factor, (iterations_.high - iterations_.low) / 5), fraction));
}

void ScheduleChart::reveal(double position) {
  const double iteration = position * iterationsPerPosition();
  const double half = (iterations_.high - iterations_.low) / 2;
  if (iteration < iterations_.low || iteration > iterations_.high)
    showIterations({iteration - half, iteration + half});
}

}  // namespace gw

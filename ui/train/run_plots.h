#pragma once

#include "core/train/loop/rate_range.h"
#include "ui/common/painting.h"
#include "ui/schedule/schedule_plot.h"
#include "ui/train/run_control.h"

namespace gw {

/// One measure of the shown runs over their steps.
class CurvePlot : public Plot {
  Q_OBJECT

 public:
  enum class Measure : std::uint8_t { Loss, Accuracy, Rate, Throughput };

  CurvePlot(const RunControl& runs, Measure measure, const char* name);

  void setSmoothing(double smoothing);
  void setLogarithmic(bool isLog);
  const std::vector<LegendEntry>& legend() const { return legend_; }
  const QList<Curve>& shownCurves() const { return shown_; }

 protected:
  void paintOverlay(QPainter& painter) const override;
  void showEvent(QShowEvent* event) override;

 private:
  void showRuns();
  Scale valuesOf(const QList<Curve>& curves) const;

  const RunControl& runs_;
  Measure measure_;
  double smoothing_ = 0.8;
  bool isLog_ = false;
  QList<Curve> shown_;
  std::vector<LegendEntry> legend_;
  /// The curves that are validations, whose points are marked.
  std::vector<qsizetype> marked_;
};

/// The loss over the rate, with the rate that is proposed.
class RangePlot : public Plot {
  Q_OBJECT

 public:
  RangePlot();
  void showTest(RangeTest test);

 protected:
  void paintOverlay(QPainter& painter) const override;

 private:
  RangeTest test_;
};

/// The schedule with the active run's cursor on it, and behind the cursor the rate as it really was.
class LiveSchedulePlot : public SchedulePlot {
  Q_OBJECT

 public:
  LiveSchedulePlot(ScheduleDocument& document, const RunControl& runs);

 protected:
  void paintOverlay(QPainter& painter) const override;

 private:
  const RunControl& runs_;
};

}  // namespace gw

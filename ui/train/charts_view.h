#pragma once

#include <QWidget>

#include "ui/train/curve_plot.h"
#include "ui/train/run_plots.h"

class QTabBar;

namespace gw {

/// The loss and the task's own metric, above the schedule and the list of runs.
class ChartsView : public QWidget {
  Q_OBJECT

 public:
  ChartsView(ScheduleDocument& schedule, const RunControl& runs, QWidget* runList);

  /// Also brings that chart to the front.
  void showRangeTest(const RangeTest& test);
  void setSmoothing(double smoothing);
  void setLogarithmic(bool isLog);
  void setByEpoch(bool isByEpoch);
  void fit();
  LiveSchedulePlot& schedulePlot() { return *schedule_; }
  const std::array<CurvePlot*, 3>& curvePlots() const { return curves_; }
  /// The one that has the focus, or else that of the loss.
  CurvePlot& currentPlot() const;

 private:
  std::array<CurvePlot*, 3> curves_;
  LiveSchedulePlot* schedule_;
  RangePlot* range_;
  QTabBar* tabs_;
};

}  // namespace gw

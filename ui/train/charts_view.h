#pragma once

#include <QWidget>

#include "ui/train/run_plots.h"

class QTabBar;

namespace gw {

/// Loss and accuracy above; the schedule and a choice of further charts below.
class ChartsView : public QWidget {
  Q_OBJECT

 public:
  ChartsView(ScheduleDocument& schedule, const RunControl& runs);

  /// Also brings that chart to the front.
  void showRangeTest(const RangeTest& test);
  void setSmoothing(double smoothing);
  void setLogarithmic(bool isLog);
  LiveSchedulePlot& schedulePlot() { return *schedule_; }

 private:
  CurvePlot* loss_;
  CurvePlot* accuracy_;
  CurvePlot* throughput_;
  LiveSchedulePlot* schedule_;
  RangePlot* range_;
  QTabBar* tabs_;
};

}  // namespace gw

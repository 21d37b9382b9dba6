#pragma once

#include "core/train/loop/rate_range.h"
#include "ui/common/painting.h"
#include "ui/schedule/schedule_plot.h"
#include "ui/train/run_control.h"

namespace gw {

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

/// The schedule with the active run's cursor on it, and behind the cursor the rate as it really was. That
/// stays after a run whose rate a plateau lowered.
class LiveSchedulePlot : public SchedulePlot {
  Q_OBJECT

 public:
  LiveSchedulePlot(ScheduleDocument& document, const RunControl& runs);

 protected:
  void paintOverlay(QPainter& painter) const override;

 private:
  /// The rate that is to come, as plateaus have lowered it.
  QPolygonF aheadOf(const RunRecord& run) const;

  const RunControl& runs_;
};

}  // namespace gw

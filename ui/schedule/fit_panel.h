#pragma once

#include <QWidget>

#include "core/schedule/fitting.h"
#include "ui/common/job.h"

namespace gw {

class CheckList;
class ScheduleChart;
class ScheduleDocument;

/// Lists the maps and the standard kinds that come closest to some points. Choosing one puts it in the
/// current schedule's place. It goes away with any other edit.
class FitPanel : public QWidget {
  Q_OBJECT

 public:
  FitPanel(ScheduleDocument& document, ScheduleChart& chart);

  void fitCurrent();
  /// The points first become the current schedule, as keyframes.
  void fitSketch(const std::vector<SchedulePoint>& points);
  /// Its rates become a new schedule.
  void fitLog(const QString& path);

  Job& job() { return job_; }

 private:
  void start(std::vector<SchedulePoint> points, int gesture);
  void showFits(std::vector<ScheduleFit> fits);
  void choose(int row);
  void dismiss();

  ScheduleDocument& document_;
  ScheduleChart& chart_;
  CheckList* list_;
  std::vector<ScheduleFit> fits_;
  /// What the document's schedule is as long as the fits are of it.
  std::optional<Schedule> expected_;
  int gesture_ = -1;
  Job job_;
};

}  // namespace gw

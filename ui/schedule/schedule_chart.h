#pragma once

#include <map>

#include "core/schedule/trace.h"
#include "ui/common/plot.h"
#include "ui/schedule/schedule_document.h"

namespace gw {

/// The colour of the schedule with that index, in the plot and in the list.
QColor scheduleColor(std::size_t index);

/// A run's loss over its iterations, to be laid behind the schedules.
struct LossCurve {
  QString name;
  QList<QPointF> points;
  /// Of its positions.
  ScheduleUnit unit = ScheduleUnit::Iteration;
};

/// The shown schedules over the iterations of the run, and where the handles of the current one lie.
class ScheduleChart : public Plot {
  Q_OBJECT

 public:
  explicit ScheduleChart(const ScheduleDocument& document);

  void fit();
  void setLogarithmic(bool isLog);
  /// Without points for none. It is drawn from its lowest to its highest, whatever the axis.
  void setLoss(LossCurve loss);
  const LossCurve& loss() const { return loss_; }
  /// Nothing outside it.
  std::optional<double> lossAt(double iteration) const;
  /// The points that the current schedule was fitted to, in its positions.
  void setOriginal(const std::vector<SchedulePoint>& points);
  /// "Iteration", or "Epoch" if only those are known.
  QString counterName() const;

  void zoomBy(double factor, double fixedX);
  /// Pans until a position of the current schedule is in view.
  void reveal(double position);

  QPointF pixelOf(const Handle& handle) const;
  std::vector<Handle> visibleHandles() const;
  std::vector<std::size_t> shownEntries() const;
  bool isOnRight() const { return usesRightAxis(document_.current()); }
  double iterationsPerPosition() const;
  const ScheduleDocument& document() const { return document_; }
  const std::vector<ScheduleWarning>& warnings() const { return warnings_; }

 signals:
  void warningsChanged();

 protected:
  const Scale& iterations() const { return iterations_; }
  double positionsPerPixel() const {
    return (iterations_.high - iterations_.low) / plotArea().width() / iterationsPerPosition();
  }
  bool isLogarithmic() const { return isLog_; }
  void showIterations(Scale iterations);
  void zoomValuesBy(double factor, double fixedY);
  /// During a drag the axes and the warnings stay as they are.
  void setHeld(bool isHeld);
  virtual void showSchedules();

 private:
  struct Traced {
    Schedule schedule;
    TrainingRun run;
    Scale iterations;
    QList<QPointF> points;
  };

  bool usesRightAxis(std::size_t entry) const;
  const QList<QPointF>& traceOf(std::size_t entry);
  Scale wholeRun() const;
  QList<Curve> curvesBehind(const Axes& shown) const;
  Scale fittingValues(bool onRight);

  const ScheduleDocument& document_;
  bool isLog_ = false;
  bool isHeld_ = false;
  /// Until the user zooms or pans, the axes follow the schedules.
  bool isFitted_ = true;
  Scale iterations_;
  /// Left and right.
  std::array<std::optional<Scale>, 2> values_;
  std::map<std::size_t, Traced> traces_;
  std::vector<ScheduleWarning> warnings_;
  LossCurve loss_;
  QList<QPointF> original_;
};

}  // namespace gw

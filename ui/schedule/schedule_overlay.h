#pragma once

#include <QCoreApplication>

#include "ui/schedule/schedule_chart.h"

namespace gw {

/// Paints over a chart's curves.
class ScheduleOverlay {
  Q_DECLARE_TR_FUNCTIONS(ScheduleOverlay)

 public:
  explicit ScheduleOverlay(const ScheduleChart& chart) : chart_(chart), document_(chart.document()) {}

  /// None outside the plot.
  QStringList readoutAt(QPointF pixel) const;
  /// Where a network resumes, the end of the run, and a legend if there are several curves or it is asked
  /// for.
  void paintMarks(QPainter& painter, bool needsLegend) const;
  void paintWarnings(QPainter& painter) const;
  void paintHandles(QPainter& painter, const std::optional<Handle>& hovered) const;
  void paintCrosshair(QPainter& painter, QPointF pixel) const;
  void paintDescription(QPainter& painter, const Handle& handle) const;

 private:
  void paintResume(QPainter& painter) const;
  void paintReadout(QPainter& painter, const QStringList& lines, QPointF at) const;

  const ScheduleChart& chart_;
  const ScheduleDocument& document_;
};

}  // namespace gw

#pragma once

#include "core/train/judge/predictions.h"
#include "ui/common/plot.h"

namespace gw {

/// Predicted against actual. Right ones lie on the diagonal.
class RegressionPlot : public Plot {
  Q_OBJECT

 public:
  RegressionPlot();
  void showPredictions(const Predictions& predictions);
  const QList<QPointF>& points() const { return points_; }

 protected:
  void paintOverlay(QPainter& painter) const override;

 private:
  QList<QPointF> points_;
};

}  // namespace gw

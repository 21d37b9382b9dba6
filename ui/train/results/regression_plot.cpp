#include "ui/train/results/regression_plot.h"

#include <cmath>

#include <QPainter>

#include "ui/common/theme.h"

namespace gw {

RegressionPlot::RegressionPlot() {
  setAccessibleName(tr("Predicted against actual"));
  setMinimumWidth(200);
  setMinimumHeight(200);
  setMaximumHeight(280);
  setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Expanding);
}

void RegressionPlot::showPredictions(const Predictions& predictions) {
  constexpr std::size_t kMostPoints = 3000;
  points_.clear();
  double low = HUGE_VAL;
  double high = -HUGE_VAL;
  for (std::size_t at = 0; at < predictions.truths.size();
       at += 1 + predictions.truths.size() / kMostPoints) {
    const QPointF point(predictions.truths[at], predictions.guesses[at]);
    if (!std::isfinite(point.x() + point.y())) continue;
    points_ << point;
    low = std::min({low, point.x(), point.y()});
    high = std::max({high, point.x(), point.y()});
  }
  const Scale both = roundScale(low, high);
  setContent({.bottom = {both, tr("Actual"), false}, .left = {both, tr("Predicted")}}, {});
}

void RegressionPlot::paintOverlay(QPainter& painter) const {
  painter.setPen(QPen(theme().edge, 1, Qt::DashLine));
  painter.drawLine(plotArea().bottomLeft(), plotArea().topRight());
  QColor dot = theme().accent;
  dot.setAlpha(points_.size() > 300 ? 90 : 180);
  painter.setPen(Qt::NoPen);
  painter.setBrush(dot);
  for (const QPointF& point : points_) painter.drawEllipse(toPixel(point), 2.2, 2.2);
}

}  // namespace gw

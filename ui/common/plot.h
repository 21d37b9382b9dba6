#pragma once

#include <QList>
#include <QWidget>

#include "ui/common/painting.h"

class QChart;
class QChartView;
class QLineSeries;
class QValueAxis;

namespace gw {

/// A curve between two labelled axes. The only class that sees Qt Charts; subclasses add marks and gestures.
class Plot : public QWidget {
  Q_OBJECT

 public:
  Plot();

  void setAxisTitles(const QString& x, const QString& y);

  /// In values, with y growing upwards from top() to bottom().
  const QRectF& range() const { return range_; }
  void setRange(const QRectF& range);

  /// By ascending x. Thinned to what the pixels can show.
  void setCurve(QList<QPointF> points);

  QRectF plotArea() const;
  QPointF toPixel(QPointF value) const;
  QPointF toValue(QPointF pixel) const;

 protected:
  virtual void paintOverlay(QPainter& painter) const = 0;
  void updateOverlay();
  void resizeEvent(QResizeEvent* event) override;

 private:
  class View;

  void applyTheme();
  void refresh();

  QChart* chart_;
  QChartView* view_;
  QLineSeries* series_;
  QValueAxis* xAxis_;
  QValueAxis* yAxis_;
  QRectF range_{0, 0, 1, 1};
  QList<QPointF> curve_;
};

}  // namespace gw

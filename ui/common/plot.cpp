#include "ui/common/plot.h"

#include <algorithm>
#include <cmath>

#include <QChartView>
#include <QGraphicsLayout>
#include <QLineSeries>
#include <QValueAxis>

#include "ui/common/theme.h"

namespace gw {
namespace {

/// Keeps the first, lowest, highest and last point of each pixel column in view, and one point beyond each
/// side.
QList<QPointF> thinned(const QList<QPointF>& curve, const QRectF& range, double columns) {
  auto first = std::ranges::lower_bound(curve, range.left(), {}, &QPointF::x);
  auto end = std::ranges::upper_bound(curve, range.right(), {}, &QPointF::x);
  if (first != curve.begin()) --first;
  if (end != curve.end()) ++end;
  const auto columnOf = [&](QPointF point) {
    return std::floor((point.x() - range.left()) / range.width() * columns);
  };
  QList<QPointF> kept;
  while (first != end) {
    const auto next =
        std::find_if(first, end, [&](QPointF point) { return columnOf(point) != columnOf(*first); });
    const auto [lowest, highest] = std::ranges::minmax_element(first, next, {}, &QPointF::y);
    for (const auto point : {first, std::min(lowest, highest), std::max(lowest, highest), next - 1}) {
      if (kept.isEmpty() || point->x() != kept.last().x() || point->y() != kept.last().y())
        kept.append(*point);
    }
    first = next;
  }
  // Far outside the view, pixel coordinates would overflow.
  for (QPointF& point : kept)
    point.setX(std::clamp(point.x(), range.left() - range.width(), range.right() + range.width()));
  return kept;
}

}  // namespace

class Plot::View : public QChartView {
 public:
  View(QChart* chart, Plot* plot) : QChartView(chart, plot), plot_(plot) {
    setRenderHint(QPainter::Antialiasing);
    setFrameShape(QFrame::NoFrame);
    setFocusPolicy(Qt::NoFocus);
    setAttribute(Qt::WA_TransparentForMouseEvents);
    setViewportUpdateMode(FullViewportUpdate);
    setAcceptDrops(false);
  }

 protected:
  void drawForeground(QPainter* painter, const QRectF& /*rect*/) override {
    painter->save();
    painter->resetTransform();
    plot_->paintOverlay(*painter);
    painter->restore();
  }

 private:
  Plot* plot_;
};

Plot::Plot()
    : chart_(new QChart),
      view_(new View(chart_, this)),
      series_(new QLineSeries),
      xAxis_(new QValueAxis),
      yAxis_(new QValueAxis) {
  chart_->legend()->hide();
  chart_->setBackgroundRoundness(0);
  chart_->layout()->setContentsMargins(0, 0, 0, 0);
  chart_->setMargins({12, 24, 28, 8});
  chart_->addSeries(series_);
  chart_->addAxis(xAxis_, Qt::AlignBottom);
  chart_->addAxis(yAxis_, Qt::AlignLeft);
  for (QValueAxis* axis : {xAxis_, yAxis_}) {
    series_->attachAxis(axis);
    axis->setTruncateLabels(false);
  }
  xAxis_->setLabelFormat("%.0f");
  yAxis_->setLabelFormat("%.6g");
  setMinimumSize(320, 220);
  applyTheme();
  connect(&ThemeSwitch::instance(), &ThemeSwitch::changed, this, &Plot::applyTheme);
}

void Plot::setAxisTitles(const QString& x, const QString& y) {
  xAxis_->setTitleText(x.toHtmlEscaped());
  yAxis_->setTitleText(y.toHtmlEscaped());
}

void Plot::setRange(const QRectF& range) {
  range_ = range;
  refresh();
}

void Plot::setCurve(QList<QPointF> points) {
  curve_ = std::move(points);
  refresh();
}

QRectF Plot::plotArea() const {
  return chart_->plotArea();
}

QPointF Plot::toPixel(QPointF value) const {
  const QRectF area = plotArea();
  return {area.left() + (value.x() - range_.left()) / range_.width() * area.width(),
          area.bottom() - (value.y() - range_.top()) / range_.height() * area.height()};
}

QPointF Plot::toValue(QPointF pixel) const {
  const QRectF area = plotArea();
  return {range_.left() + (pixel.x() - area.left()) / area.width() * range_.width(),
          range_.top() + (area.bottom() - pixel.y()) / area.height() * range_.height()};
}

void Plot::updateOverlay() {
  view_->viewport()->update();
}

void Plot::resizeEvent(QResizeEvent* /*event*/) {
  view_->setGeometry(rect());
  refresh();
}

void Plot::applyTheme() {
  chart_->setBackgroundBrush(theme().canvas);
  series_->setPen(QPen(theme().accent, 2));
  for (QValueAxis* axis : {xAxis_, yAxis_}) {
    axis->setLabelsBrush(theme().mutedText);
    axis->setTitleBrush(theme().mutedText);
    axis->setTitleFont(font());
    axis->setLinePenColor(theme().edge);
    axis->setGridLineColor(theme().tinted(theme().border, 0.6));
  }
}

void Plot::refresh() {
  const auto span = [](QValueAxis* axis, double low, double high, double step) {
    // A new range under the old interval could mean millions of ticks, however briefly.
    axis->setTickType(QValueAxis::TicksFixed);
    axis->setRange(low, high);
    axis->setTickAnchor(0);
    axis->setTickInterval(step);
    axis->setTickType(QValueAxis::TicksDynamic);
  };
  span(xAxis_, range_.left(), range_.right(), std::max(1.0, roundStep(range_.width() * 110 / width())));
  span(yAxis_, range_.top(), range_.bottom(), roundStep(range_.height() * 60 / height()));
  series_->replace(thinned(curve_, range_, width()));
  chart_->layout()->activate();
  updateOverlay();
}

}  // namespace gw

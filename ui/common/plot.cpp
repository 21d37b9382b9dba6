#include "ui/common/plot.h"

#include <algorithm>
#include <cmath>

#include <QCategoryAxis>
#include <QChart>
#include <QChartView>
#include <QGraphicsLayout>
#include <QLineSeries>
#include <QScopedValueRollback>

#include "core/base/text.h"
#include "ui/common/picture_file.h"
#include "ui/common/text.h"
#include "ui/common/theme.h"

namespace gw {
namespace {

constexpr std::array kSides{Qt::AlignBottom, Qt::AlignLeft, Qt::AlignRight, Qt::AlignTop};

/// Keeps the first, lowest, highest and last point of each pixel column, as fractions of the axes.
QList<QPointF> thinned(const QList<QPointF>& curve, const Scale& across, const Scale& upright, int columns) {
  QList<QPointF> kept;
  const auto isFinite = [](QPointF point) { return std::isfinite(point.y()); };
  for (auto first = std::ranges::find_if(curve, isFinite); first != curve.end();) {
    const double column =
        std::clamp(std::floor(across.fractionOf(first->x()) * columns), -1.0, 1.0 * columns);
    const double end = column < columns ? across.valueAt((column + 1) / columns) : HUGE_VAL;
    auto lowest = first;
    auto highest = first;
    auto next = first + 1;
    for (; next != curve.end() && next->x() < end && isFinite(*next); ++next) {
      if (next->y() < lowest->y()) lowest = next;
      if (next->y() > highest->y()) highest = next;
    }
    for (const auto point : {first, std::min(lowest, highest), std::max(lowest, highest), next - 1}) {
      // Cut to the axes, since SVG output cannot be clipped.
      const QPointF inside(std::clamp(across.fractionOf(point->x()), 0.0, 1.0),
                           std::clamp(upright.fractionOf(point->y()), 0.0, 1.0));
      const bool isFlat =
          kept.size() > 1 && kept.last().y() == inside.y() && kept[kept.size() - 2].y() == inside.y();
      if (isFlat) kept.removeLast();
      if (kept.isEmpty() || inside != kept.last()) kept.append(inside);
    }
    first = std::find_if(next, curve.end(), isFinite);
  }
  return kept;
}

/// Antialiasing a wide pen along noise takes tens of milliseconds.
bool isNoisy(const QList<QPointF>& fractions) {
  constexpr double kMostHeights = 12;
  double travelled = 0;
  for (qsizetype index = 1; index < fractions.size(); ++index)
    travelled += std::abs(fractions[index].y() - fractions[index - 1].y());
  return travelled > kMostHeights;
}

}  // namespace

class Plot::View : public QChartView {
 public:
  View(QChart* chart, Plot* plot) : QChartView(chart, plot), plot_(plot) {
    setFrameShape(QFrame::NoFrame);
    setFocusPolicy(Qt::NoFocus);
    setAttribute(Qt::WA_TransparentForMouseEvents);
    setViewportUpdateMode(FullViewportUpdate);
    setAcceptDrops(false);
  }

 protected:
  void drawForeground(QPainter* painter, const QRectF& /*rect*/) override {
    painter->save();
    painter->setRenderHint(QPainter::Antialiasing);
    plot_->paintOverlay(*painter);
    painter->restore();
  }

 private:
  Plot* plot_;
};

Plot::Plot() : chart_(new QChart), view_(new View(chart_, this)) {
  chart_->legend()->hide();
  chart_->setBackgroundRoundness(0);
  chart_->layout()->setContentsMargins(0, 0, 0, 0);
  chart_->setMargins({8, 12, 20, 4});
  for (std::size_t side = 0; side < kSides.size(); ++side) {
    QCategoryAxis* axis = chartAxes_.at(side) = new QCategoryAxis;
    axis->setLabelsPosition(QCategoryAxis::AxisLabelsPositionOnValue);
    axis->setTruncateLabels(false);
    axis->setGridLineVisible(side < 2);
    chart_->addAxis(axis, kSides.at(side));
    axis->setRange(0, 1);
  }
  setMinimumSize(320, 220);
  applyTheme();
  connect(&ThemeSwitch::instance(), &ThemeSwitch::changed, this, &Plot::applyTheme);
}

void Plot::setContent(const Axes& axes, QList<Curve> curves) {
  curves_ = std::move(curves);
  if (std::exchange(axes_, axes) != axes) showAxes();
  showCurves();
}

QRectF Plot::plotArea() const {
  return chart_->plotArea();
}

QPointF Plot::toPixel(QPointF value, bool usesRightAxis) const {
  const QRectF area = plotArea();
  return {area.left() + axes_.bottom.scale.fractionOf(value.x()) * area.width(),
          area.bottom() - uprightScale(usesRightAxis).fractionOf(value.y()) * area.height()};
}

QPointF Plot::toValue(QPointF pixel, bool usesRightAxis) const {
  const QRectF area = plotArea();
  return {axes_.bottom.scale.valueAt((pixel.x() - area.left()) / area.width()),
          uprightScale(usesRightAxis).valueAt((area.bottom() - pixel.y()) / area.height())};
}

void Plot::saveAsPicture(const std::filesystem::path& path) {
  const QScopedValueRollback saving(isSavingPicture_, true);
  savePicture(path, "Plot", rect(), [this](QPainter& painter, const QRectF& area, double) {
    painter.setRenderHint(QPainter::Antialiasing);
    view_->render(&painter, area);
  });
}

void Plot::updateOverlay() {
  view_->viewport()->update();
}

void Plot::resizeEvent(QResizeEvent* /*event*/) {
  view_->setGeometry(rect());
  showAxes();
  showCurves();
}

void Plot::applyTheme() {
  chart_->setBackgroundBrush(theme().canvas);
  for (QCategoryAxis* axis : chartAxes_) {
    axis->setLabelsBrush(theme().mutedText);
    axis->setLabelsFont(smallFont());
    axis->setTitleBrush(theme().mutedText);
    axis->setTitleFont(smallFont());
    axis->setLinePenColor(theme().edge);
    axis->setGridLineColor(theme().tinted(theme().border, 0.6));
  }
}

void Plot::showAxes() {
  // In less room, Qt Charts would shorten the titles of both to dots.
  const bool hasRoomForTop = height() >= 14 * fontMetrics().height();
  const std::array<std::optional<Axis>, 4> sides{axes_.bottom, axes_.left, axes_.right,
                                                 hasRoomForTop ? axes_.top : std::nullopt};
  for (std::size_t side = 0; side < sides.size(); ++side) {
    QCategoryAxis* shown = chartAxes_.at(side);
    const std::optional<Axis>& axis = sides.at(side);
    shown->setVisible(axis.has_value());
    for (const QString& label : shown->categoriesLabels()) shown->remove(label);
    if (!axis) continue;
    shown->setTitleText(axis->title.toHtmlEscaped());
    shown->setStartValue(-1);
    const bool isAcross = side == 0 || side == 3;
    const bool isCount = isAcross && axis->isCount && !axis->scale.isLog;
    for (const double tick : axis->scale.ticks(isAcross ? width() / 90.0 : height() / 50.0, isCount)) {
      shown->append(qt(isCount ? formatCount(std::llround(tick)) : formatNumber(tick)),
                    std::clamp(axis->scale.fractionOf(tick), 0.0, 1.0));
    }
  }
  chart_->layout()->invalidate();
  chart_->layout()->activate();
}

void Plot::showCurves() {
  // The first series stays even without a curve, since the axes get their range through it.
  while (series_.size() < std::max<qsizetype>(curves_.size(), 1)) {
    QLineSeries* series = series_.emplace_back(new QLineSeries);
    chart_->addSeries(series);
    for (QCategoryAxis* axis : chartAxes_) series->attachAxis(axis);
  }
  bool isSmooth = true;
  for (qsizetype index = 0; index < series_.size(); ++index) {
    const Curve curve = curves_.value(index);
    const QList<QPointF> points =
        thinned(curve.points, axes_.bottom.scale, uprightScale(curve.usesRightAxis), width());
    const bool isPlain = isNoisy(points);
    isSmooth = isSmooth && !isPlain;
    series_[index]->setPen(QPen(curve.color, isPlain ? 1 : curve.width,
                                curve.usesRightAxis && !isPlain ? Qt::DashLine : Qt::SolidLine));
    series_[index]->replace(points);
  }
  view_->setRenderHint(QPainter::Antialiasing, isSmooth);
  chart_->layout()->activate();
  updateOverlay();
}

}  // namespace gw

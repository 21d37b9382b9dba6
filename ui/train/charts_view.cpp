#include "ui/train/charts_view.h"

#include <QHBoxLayout>
#include <QSplitter>
#include <QStackedWidget>
#include <QTabBar>

#include "ui/common/text.h"
#include "ui/common/widgets.h"

namespace gw {

ChartsView::ChartsView(ScheduleDocument& schedule, const RunControl& runs, QWidget* runList)
    : curves_{new CurvePlot(runs, CurvePlot::Measure::Loss, "lossPlot"),
              new CurvePlot(runs, CurvePlot::Measure::Score, "scorePlot"),
              new CurvePlot(runs, CurvePlot::Measure::Rate, "ratePlot")},
      schedule_(new LiveSchedulePlot(schedule, runs)),
      range_(new RangePlot),
      tabs_(tabBar("chartTabs", {tr("Schedule"), tr("Rates as they ran"), tr("Range test")})) {
  auto* further = new QStackedWidget;
  for (QWidget* plot : std::initializer_list<QWidget*>{schedule_, curves_[2], range_})
    further->addWidget(plot);
  connect(tabs_, &QTabBar::currentChanged, further, &QStackedWidget::setCurrentIndex);
  tabs_->setTabToolTip(0, tr("Drag it, even while it runs."));
  QSplitter* upper = splitter("trainUpper", Qt::Horizontal, {curves_[0], curves_[1]});
  QSplitter* rows = splitter("trainCharts", Qt::Vertical, {upper, column({tabs_, further}), runList});
  upper->setSizes({1000, 1000});
  rows->setSizes({3000, 2350, 1050});
  auto* layout = new QHBoxLayout(this);
  layout->setContentsMargins(0, 0, 0, 0);
  layout->addWidget(rows);
  setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
}

void ChartsView::showRangeTest(const RangeTest& test) {
  range_->showTest(test);
  tabs_->setCurrentIndex(2);
}

void ChartsView::setSmoothing(double smoothing) {
  for (CurvePlot* plot : curves_) plot->setSmoothing(smoothing);
}

void ChartsView::setLogarithmic(bool isLog) {
  curves_.front()->setLogarithmic(isLog);
}

void ChartsView::setByEpoch(bool isByEpoch) {
  for (CurvePlot* plot : curves_) plot->setByEpoch(isByEpoch);
}

void ChartsView::fit() {
  for (CurvePlot* plot : curves_) plot->fit();
  schedule_->fit();
}

CurvePlot& ChartsView::currentPlot() const {
  const auto* focused = std::ranges::find(curves_, focusWidget());
  return **(focused == curves_.end() ? curves_.begin() : focused);
}

}  // namespace gw

#include "ui/train/charts_view.h"

#include <QHBoxLayout>
#include <QSplitter>
#include <QStackedWidget>
#include <QTabBar>

#include "ui/common/text.h"
#include "ui/common/widgets.h"

namespace gw {

ChartsView::ChartsView(ScheduleDocument& schedule, const RunControl& runs)
    : loss_(new CurvePlot(runs, CurvePlot::Measure::Loss, "lossPlot")),
      accuracy_(new CurvePlot(runs, CurvePlot::Measure::Accuracy, "accuracyPlot")),
      throughput_(new CurvePlot(runs, CurvePlot::Measure::Throughput, "throughputPlot")),
      schedule_(new LiveSchedulePlot(schedule, runs)),
      range_(new RangePlot),
      tabs_(tabBar("chartTabs", {tr("Throughput"), tr("Rate"), tr("Range test")})) {
  auto* further = new QStackedWidget;
  for (QWidget* plot : std::initializer_list<QWidget*>{
           throughput_, new CurvePlot(runs, CurvePlot::Measure::Rate, "ratePlot"), range_})
    further->addWidget(plot);
  connect(tabs_, &QTabBar::currentChanged, further, &QStackedWidget::setCurrentIndex);
  QHBoxLayout* header = nullptr;
  QWidget* bar = headerBar(tr("Schedule"), &header);
  auto* hint = new ElidedLabel("muted");
  hint->setText(tr("Drag it, even while it runs."));
  header->addWidget(hint, 1);
  tabs_->setFixedHeight(bar->height());
  QSplitter* upper = splitter("trainUpper", Qt::Horizontal, {loss_, accuracy_});
  QSplitter* lower =
      splitter("trainLower", Qt::Horizontal, {column({bar, schedule_}), column({tabs_, further})});
  QSplitter* rows = splitter("trainRows", Qt::Vertical, {upper, lower});
  for (QSplitter* parts : {upper, lower, rows}) parts->setSizes({1000, 1000});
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
  for (CurvePlot* plot : {loss_, accuracy_, throughput_}) plot->setSmoothing(smoothing);
}

void ChartsView::setLogarithmic(bool isLog) {
  loss_->setLogarithmic(isLog);
}

}  // namespace gw

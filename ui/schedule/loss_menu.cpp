#include "ui/schedule/loss_menu.h"

#include <QFileInfo>

#include "core/schedule/point_table.h"
#include "core/train/loop/metrics.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"

namespace gw {

LossMenu::LossMenu(ScheduleChart& chart, QWidget& owner)
    : QMenu(tr("L&oss Behind the Curve"), &owner), chart_(chart) {
  setObjectName("lossMenu");
  menuAction()->setObjectName("lossBehind");
  menuAction()->setIconText(tr("Loss"));
  connect(this, &QMenu::aboutToShow, this, &LossMenu::listChoices);
  listChoices();
}

void LossMenu::listChoices() {
  clear();
  const auto offer = [this](const char* name, QString title, bool isChosen,
                            const std::function<void()>& take) {
    QAction* action = addAction(title.replace('&', "&&"), this, take);
    action->setObjectName(name);
    action->setCheckable(true);
    action->setChecked(isChosen);
  };
  const bool hasLoss = !chart_.loss().points.isEmpty();
  offer("noLoss", tr("None"), !hasLoss, [this] { choose({}, {}); });
  for (const auto& run : runs_())
    offer("lossOfRun", run.second.name, chosen_ == run.first, [this, run] { choose(run.first, run.second); });
  offer("lossOfFile", tr("From a Metrics File…"), hasLoss && !chosen_, [this] {
    askToOpen(parentWidget(), tr("Choose a Metrics File"), tr("Tables (*.csv *.tsv);;All files (*)"),
              [this](const QString& path) { read(path); });
  });
}

void LossMenu::choose(std::optional<std::uint64_t> run, LossCurve curve) {
  chosen_ = run;
  chart_.setLoss(std::move(curve));
}

void LossMenu::refresh() {
  if (!chart_.isVisible()) return;
  if (!isVisible()) listChoices();
  if (!chosen_) return;
  const Runs runs = runs_();
  const auto run = std::ranges::find(runs, *chosen_, &Runs::value_type::first);
  run == runs.end() ? choose({}, {}) : choose(chosen_, run->second);
}

void LossMenu::read(const QString& path) {
  job_.start(tr("Opening %1").arg(QFileInfo(path).fileName()), [this, path](const Progress&) {
    const PointTable log = loadLog(toPath(path), Logged::Loss);
    BoundedSeries series;
    for (const SchedulePoint& point : log.points) series.add(point.position, point.value);
    LossCurve curve{QFileInfo(path).fileName(), {}, log.unit.value_or(ScheduleUnit::Iteration)};
    for (const BoundedSeries::Point& point : series.points()) curve.points.emplace_back(point.x, point.y);
    return [this, curve] { choose({}, curve); };
  });
}

}  // namespace gw

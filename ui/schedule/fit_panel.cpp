#include "ui/schedule/fit_panel.h"

#include <QFileInfo>
#include <QHBoxLayout>
#include <QToolButton>

#include "core/base/text.h"
#include "core/schedule/editing.h"
#include "core/schedule/point_table.h"
#include "ui/common/check_list.h"
#include "ui/common/icons.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/schedule/schedule_chart.h"

namespace gw {
namespace {

std::vector<ScheduleFit> fitsTo(const std::vector<SchedulePoint>& points, ScheduleUnit unit,
                                ScheduleKind::Family preferred, const Progress& progress) {
  constexpr std::ptrdiff_t kMostKinds = 4;
  std::vector<ScheduleFit> fits = closestKinds(points, unit, preferred, progress);
  fits.erase(fits.begin() + std::min(kMostKinds, std::ssize(fits)), fits.end());
  fits.emplace_back(keyframesThrough(points, unit, 0.01), points);
  for (const double tolerance : {0.05, 0.01}) fits.emplace_back(mapThrough(points, unit, tolerance), points);
  return fits;
}

QString titleOfFit(const Schedule& schedule) {
  const ScheduleKind& kind = schedule.kind();
  if (kind.hasPointValues())
    return qt(fmt::format("{} of {}", kind.title, formatCount(std::ssize(schedule.points()), "point")));
  return qt(kind.family == ScheduleKind::Family::Transformers ? kind.title : kind.name);
}

QString errorCell(double share) {
  if (share < 1e-12) return FitPanel::tr("none");
  return share < 1e-4 ? "< 0.01%" : qt(formatNumber(roundToDigits(100 * share, 2))) + '%';
}

}  // namespace

FitPanel::FitPanel(ScheduleDocument& document, ScheduleChart& chart)
    : document_(document),
      chart_(chart),
      list_(new CheckList("fits", {tr("Error"), tr("Typical"), tr("Largest")}, tr("Fitting…"))) {
  list_->headerItem()->setText(0, QString());
  list_->setItemDelegateForColumn(0, nullptr);
  list_->setToolTip(tr("Errors are shares of the peak"));
  setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Fixed);
  list_->setFixedHeight(9 * (fontMetrics().height() + 6));
  QHBoxLayout* header = nullptr;
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins(0, 0, 0, 0);
  layout->addWidget(column({headerBar(tr("Closest, by their error"), &header), list_}));
  QAction* close = makeAction(this, "closeFits", tr("Keep This One"), {}, [this] { dismiss(); });
  close->setIcon(icon("close"));
  header->addStretch();
  header->addWidget(toolButton(close));

  connect(list_, &QTreeWidget::currentItemChanged, this,
          [this](QTreeWidgetItem* item) { choose(list_->indexOfTopLevelItem(item)); });
  for (const auto signal : {&ScheduleDocument::changed, &ScheduleDocument::selectionChanged}) {
    connect(&document, signal, this, [this] {
      if (expected_ && *expected_ != document_.schedule()) dismiss();
    });
  }
  connect(&job_, &Job::failed, this, &FitPanel::dismiss);
  connect(&job_, &Job::cancelled, this, &FitPanel::dismiss);
  hide();
}

void FitPanel::dismiss() {
  expected_.reset();
  fits_.clear();
  job_.discard();
  chart_.setOriginal({});
  hide();
}

void FitPanel::fitCurrent() {
  start(pointsToFit(document_.schedule(), document_.run()), newGesture());
}

void FitPanel::fitSketch(const std::vector<SchedulePoint>& points) {
  const int gesture = newGesture();
  document_.showPart({});
  document_.editEntry(
      tr("Sketch"),
      [&](NamedSchedule& entry) { entry.schedule = keyframesThrough(points, entry.schedule.unit(), 0.01); },
      gesture);
  start(points, gesture);
}

void FitPanel::fitLog(const QString& path) {
  dismiss();
  job_.start(tr("Opening %1").arg(QFileInfo(path).fileName()), [this, path](const Progress&) {
    const PointTable log = loadLog(toPath(path), Logged::Rate);
    const NamedSchedule entry{
        toPath(path).stem().string(),
        keyframesThrough(log.points, log.unit.value_or(ScheduleUnit::Iteration), 0.001)};
    return [this, log, entry] {
      const TrainingRun run{log.points.back().position + std::int64_t{1}, 0};
      document_.isStarter() ? document_.replace({run, {entry}}) : document_.addSchedule(entry);
      start(log.points, newGesture());
    };
  });
}

void FitPanel::start(std::vector<SchedulePoint> points, int gesture) {
  gesture_ = gesture;
  expected_ = document_.schedule();
  fits_.clear();
  list_->setRowCount(0);
  chart_.setOriginal(points);
  show();
  job_.start(tr("Fitting"),
             [this, points = std::move(points), unit = expected_->unit(),
              family = document_.network() ? ScheduleKind::Family::Nd4j
                                           : ScheduleKind::Family::PyTorch](const Progress& progress) {
               return [this, fits = fitsTo(points, unit, family, progress)] { showFits(fits); };
             });
}

void FitPanel::showFits(std::vector<ScheduleFit> fits) {
  // A kind that misses by more is not what was meant.
  constexpr double kCloseEnough = 0.05;
  list_->setRowCount(fits.size());
  for (int row = 0; row < std::ssize(fits); ++row) {
    list_->setCells(row, {titleOfFit(fits[row].schedule), errorCell(fits[row].typicalError),
                          errorCell(fits[row].largestError)});
    list_->topLevelItem(row)->setToolTip(0, qt(fits[row].schedule.kind().name));
  }
  list_->setCurrentItem(nullptr);
  fits_ = std::move(fits);
  if (fits_.front().typicalError < kCloseEnough) list_->setCurrentItem(list_->topLevelItem(0));
}

void FitPanel::choose(int row) {
  if (row < 0 || row >= std::ssize(fits_)) return;
  const Schedule chosen = fits_[row].schedule;
  expected_ = chosen;
  document_.editEntry(tr("Fit"), [&](NamedSchedule& entry) { entry.schedule = chosen; }, gesture_);
  document_.showPart({});
}

}  // namespace gw

#include "ui/train/results/results_pane.h"

#include <numeric>

#include <QLabel>
#include <QToolButton>
#include <QVBoxLayout>

#include "core/base/text.h"
#include "ui/common/check_list.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/train/results/confusion_view.h"
#include "ui/train/results/regression_plot.h"
#include "ui/train/sample_views.h"

namespace gw {
namespace {

/// For a regression the largest error first, and otherwise as they come.
std::vector<std::size_t> placesByError(const Predictions& predictions) {
  std::vector<std::size_t> places(predictions.guesses.size());
  std::iota(places.begin(), places.end(), 0);
  std::ranges::stable_sort(places, {}, [&](std::size_t at) {
    const double error = std::abs(predictions.guesses[at] - predictions.truths[at]);
    return std::isnan(error) ? 0 : -error;
  });
  return places;
}

}  // namespace

ResultsPane::ResultsPane(RunResults& results, const RunControl& runs, QAction* predict)
    : results_(results),
      runs_(runs),
      summary_(plainLabel()),
      confusion_(new ConfusionView),
      regression_(new RegressionPlot),
      classes_(new CheckList("classScores", {tr("Class"), tr("Precision"), tr("Recall"), tr("F1")}, {})),
      samples_(new CheckList("judgedSamples", {tr("Sample"), tr("Predicted"), QString()}, {})) {
  summary_->setObjectName("resultSummary");
  summary_->setWordWrap(true);
  summary_->setMargin(8);
  summary_->setTextInteractionFlags(Qt::TextSelectableByMouse);
  samples_->setIconSize({32, 32});
  samples_->setItemDelegateForColumn(0, nullptr);
  QToolButton* button = toolButton(predict);
  button->setAutoRaise(false);
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins(0, 0, 0, 6);
  layout->setSpacing(0);
  for (QWidget* part : std::initializer_list<QWidget*>{summary_, confusion_}) layout->addWidget(part);
  layout->addWidget(regression_, 2);
  layout->addWidget(classes_, 1);
  layout->addWidget(samples_, 1);
  layout->addSpacing(6);
  layout->addWidget(button, 0, Qt::AlignHCenter);
  connect(&results, &RunResults::changed, this, &ResultsPane::showResults);
  connect(&runs, &RunControl::readingsChanged, this, &ResultsPane::showResults);
  connect(confusion_, &ConfusionView::chosenChanged, this, &ResultsPane::showLists);
  showResults();
  showLists();
}

void ResultsPane::showEvent(QShowEvent* /*event*/) {
  results_.setAwake(true);
}

void ResultsPane::hideEvent(QHideEvent* /*event*/) {
  results_.setAwake(false);
}

void ResultsPane::showResults() {
  const JudgedPredictions* judged = results_.shown();
  const RunRecord* run = runs_.selected();
  std::vector<std::int64_t> counts;
  if (judged) {
    const bool isScored = judged->scores.count > 0;
    summary_->setText(qt(judged->subject + (isScored ? ": " + judged->scores.summary() : "") + ". " +
                         join(judged->predictions->notes, " "))
                          .trimmed()
                          .left(600));
    if (isScored) counts = judged->scores.confusion;
    confusion_->setCounts(judged->predictions->classNames, counts);
  } else {
    const QString waiting =
        results_.isWorking() ? tr("Judging…") : tr("The scores come when a run has paused or ended.");
    summary_->setText(results_.problem().isEmpty()
                          ? waiting
                          : tr("Nothing to judge: %1.").arg(results_.problem().left(400)));
    if (run && run->readings.validation && !run->classNames.empty())
      counts = run->readings.validation->confusion;
    confusion_->setCounts(run ? run->classNames : std::vector<std::string>(), counts);
  }
  confusion_->setVisible(!counts.empty());
  regression_->setVisible(judged && judged->scores.meanAbsoluteError);
  const std::shared_ptr<const Predictions> predictions = judged ? judged->predictions : nullptr;
  if (std::exchange(listed_, predictions) == predictions) return;
  if (!regression_->isHidden()) regression_->showPredictions(*predictions);
  showLists();
}

void ResultsPane::showLists() {
  const JudgedPredictions* judged = results_.shown();
  const auto cell = confusion_->chosen();
  const bool listsSamples = judged && (cell || !judged->scores.accuracy);
  classes_->setVisible(!listsSamples);
  samples_->setVisible(listsSamples);
  samples_->setHint(cell ? tr("No sample is in this cell.") : QString());
  classes_->setRowCount(judged ? judged->scores.classes.size() : 0);
  for (int row = 0; row < classes_->topLevelItemCount(); ++row) {
    const ClassScore& score = judged->scores.classes[row];
    classes_->setCells(row, {qt(score.name), qt(formatScore(score.precision())),
                             qt(formatScore(score.recall())), qt(formatScore(score.f1()))});
    classes_->topLevelItem(row)->setToolTip(
        0, plainToolTip(qt(score.name + ": " + formatCount(score.samples, "sample"))));
  }
  if (!listsSamples) return;
  const Predictions& predictions = *judged->predictions;
  showSamples(predictions,
              cell ? predictions.worstFirst(cell->first, cell->second) : placesByError(predictions));
}

void ResultsPane::showSamples(const Predictions& predictions, std::vector<std::size_t> places) {
  constexpr std::size_t kMostListed = 100;
  const bool areClasses = !predictions.classNames.empty();
  const QString order = predictions.hasTruths() ? tr("Worst first") : tr("Sample");
  samples_->setHeaderLabels(
      {places.size() > kMostListed
           ? tr("%1, %2 of %3").arg(order).arg(kMostListed).arg(qt(formatCount(std::ssize(places))))
           : order,
       tr("Predicted"), areClasses ? tr("Sure") : tr("Actual")});
  places.resize(std::min(places.size(), kMostListed));
  samples_->setRowCount(0);
  samples_->setRowCount(places.size());
  const auto shortText = [&](double number) {
    return qt(areClasses || std::isnan(number) ? predictions.textOf(number)
                                               : formatNumber(roundToDigits(number, 4)))
        .left(24);
  };
  for (int row = 0; row < std::ssize(places); ++row) {
    const std::size_t at = places[row];
    const std::int64_t sample = predictions.samples[at / predictions.perSample];
    const double sure = areClasses ? predictions.probabilities[at] : NAN;
    samples_->setCells(row, {qt(predictions.data->nameOf(sample)), shortText(predictions.guesses[at]),
                             areClasses ? (std::isnan(sure) ? "–" : QString::number(100 * sure, 'f', 0) + '%')
                                        : shortText(predictions.truths[at])});
    if (predictions.data->holdsImages())
      samples_->topLevelItem(row)->setIcon(0, thumbnailOf(*predictions.data, sample));
    samples_->topLevelItem(row)->setToolTip(0, plainToolTip(describeSample(*predictions.data, sample)));
  }
}

}  // namespace gw

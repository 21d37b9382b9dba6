#include "ui/schedule/run_form.h"

#include <cmath>

#include <QCheckBox>
#include <QFormLayout>
#include <QLineEdit>

#include "core/base/text.h"
#include "core/schedule/editing.h"
#include "ui/common/text.h"
#include "ui/common/typed_numbers.h"

namespace gw {

RunForm::RunForm(ScheduleDocument& document)
    : document_(document),
      form_(new QFormLayout(this)),
      steps_(addField("runSteps", tr("Iterations"),
                      [](TrainingRun& run, const QString& text) { run.steps = typedCount(text); })),
      epochs_(addField("runEpochs", tr("Epochs"),
                       [](TrainingRun& run, const QString& text) {
                         run.steps = std::llround(
                             std::clamp(typedNumber(text) * static_cast<double>(run.iterationsPerEpoch()),
                                        0.0, 2 * kLastPosition));
                       })),
      datasetSize_(addField("datasetSize", tr("Data set"),
                            [this](TrainingRun& run, const QString& text) {
                              // A run that was known only by its epochs keeps them.
                              const ScheduleUnit unit = run.knowsEpochs() && !text.trimmed().isEmpty()
                                                            ? ScheduleUnit::Iteration
                                                            : document_.schedule().unit();
                              const std::int64_t length = run.lengthIn(unit);
                              run.datasetSize = text.trimmed().isEmpty() ? 0 : typedCount(text);
                              run.steps = length * run.iterationsPer(unit);
                            })),
      batchSize_(addField("batchSize", tr("Batch"),
                          [](TrainingRun& run, const QString& text) { run.batchSize = typedCount(text); })),
      perEpoch_(plainLabel({}, "muted")),
      stretches_(new QCheckBox(tr("Stretch schedules to fit"))),
      follows_(new QCheckBox(tr("As in Train"))) {
  form_->setContentsMargins(10, 10, 10, 10);
  datasetSize_->setToolTip(tr("How many examples one epoch has"));
  stretches_->setObjectName("stretches");
  stretches_->setToolTip(tr("When the run gets longer or shorter, every schedule keeps its shape over it."));
  form_->addRow(perEpoch_);
  form_->addRow(stretches_);
  form_->insertRow(0, follows_);
  follows_->setObjectName("followsTrain");
  follows_->setToolTip(tr("Take the run's length from the data and the settings in Train"));
  for (QLineEdit* line : {steps_, epochs_, datasetSize_, batchSize_}) line->setPlaceholderText(tr("unknown"));
  connect(follows_, &QCheckBox::clicked, &document, &ScheduleDocument::setFollowsTraining);
  connect(&document, &ScheduleDocument::selectionChanged, this, &RunForm::showRun);
  connect(&document, &ScheduleDocument::changed, this, &RunForm::showRun);
  showRun();
}

QLineEdit* RunForm::addField(const char* name, const QString& label,
                             const std::function<void(TrainingRun&, const QString&)>& apply) {
  auto* line = new QLineEdit;
  line->setObjectName(name);
  form_->addRow(label, line);
  connect(line, &QLineEdit::editingFinished, this, [this, line, apply] {
    if (!line->isModified()) return;
    line->setModified(false);
    document_.edit(stretches_->isChecked() ? tr("Stretch") : tr("Change Run"), [&](ScheduleSet& set) {
      const TrainingRun before = set.run;
      apply(set.run, line->text());
      set.run.requireValid();
      // Nothing is longer or shorter for being measured in another unit.
      if (before.knowsEpochs() != set.run.knowsEpochs()) return;
      for (NamedSchedule& entry : set.entries) {
        const ScheduleUnit unit = entry.schedule.unit();
        const double factor =
            static_cast<double>(set.run.lengthIn(unit)) / static_cast<double>(before.lengthIn(unit));
        if (stretches_->isChecked() && factor != 1) entry.schedule = stretched(entry.schedule, factor);
      }
    });
    showRun();
  });
  return line;
}

void RunForm::showRun() {
  const TrainingRun& run = document_.run();
  const bool countsEpochs = document_.schedule().unit() == ScheduleUnit::Epoch;
  const auto showIf = [](QLineEdit& line, bool isKnown, const QString& text) {
    line.setEnabled(isKnown);
    line.setText(isKnown ? text : QString());
  };
  const double epochs = static_cast<double>(run.steps) / static_cast<double>(run.iterationsPerEpoch());
  showIf(*steps_, run.knowsEpochs() || !countsEpochs, qt(formatCount(run.steps)));
  showIf(*epochs_, run.knowsEpochs() || countsEpochs, QString::number(epochs, 'g', 8));
  datasetSize_->setText(run.knowsEpochs() ? qt(formatCount(run.datasetSize)) : QString());
  showIf(*batchSize_, run.knowsEpochs(), qt(formatCount(run.batchSize)));
  perEpoch_->setText(run.knowsEpochs()
                         ? tr("%1 an epoch").arg(qt(formatCount(run.iterationsPerEpoch(), "iteration")))
                         : tr("The data set gives epochs."));
  follows_->setEnabled(document_.trainingRun().has_value());
  follows_->setChecked(document_.followsTraining());
}

}  // namespace gw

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
      datasetSize_(
          addField("datasetSize", tr("Data set"),
                   [](TrainingRun& run, const QString& text) { run.datasetSize = typedCount(text); })),
      batchSize_(addField("batchSize", tr("Batch"),
                          [](TrainingRun& run, const QString& text) { run.batchSize = typedCount(text); })),
      perEpoch_(plainLabel({}, "muted")),
      stretches_(new QCheckBox(tr("Stretch schedules to fit"))) {
  form_->setContentsMargins(10, 10, 10, 10);
  datasetSize_->setToolTip(tr("How many examples one epoch has"));
  stretches_->setObjectName("stretches");
  stretches_->setToolTip(tr("When the run gets longer or shorter, every schedule keeps its shape over it."));
  form_->addRow(perEpoch_);
  form_->addRow(stretches_);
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
  steps_->setText(qt(formatCount(run.steps)));
  epochs_->setText(QString::number(
      static_cast<double>(run.steps) / static_cast<double>(run.iterationsPerEpoch()), 'g', 8));
  datasetSize_->setText(qt(formatCount(run.datasetSize)));
  batchSize_->setText(qt(formatCount(run.batchSize)));
  perEpoch_->setText(tr("%1 an epoch").arg(qt(formatCount(run.iterationsPerEpoch(), "iteration"))));
}

}  // namespace gw

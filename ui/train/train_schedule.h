#pragma once

#include "core/project/project.h"
#include "ui/schedule/schedule_document.h"

namespace gw {

/// The schedule that the Train workspace trains with: one of a few shapes fitted to the run, or a copy of
/// what the Schedules workspace holds, which follows it.
class TrainSchedule : public QObject {
  Q_OBJECT

 public:
  using Form = RateForm;

  explicit TrainSchedule(const ScheduleDocument& drawn);

  ScheduleDocument& document() { return document_; }
  Form form() const { return form_; }
  /// The highest rate of the run.
  double peak() const;

  /// Each of these is one undo step.
  void choose(Form form, double peak);
  void setPeak(double peak);

  /// Stretches it to another run. While it is unedited, it also takes the form and the peak that suit the
  /// task.
  void fitTo(const TrainingRun& run, Form usualForm, double usualPeak);
  /// Those of a checkpoint.
  void adopt(const ScheduleSet& set);
  /// Networks and word vectors each have their own.
  void setTask(bool trainsWords);

  void store(Training& training) const;
  void restore(const Training& training);

 signals:
  void changed();

 private:
  /// Nothing while it is the usual one for the task.
  std::optional<ScheduleSet> edited() const;
  void show(bool isForWords, Form form, const std::optional<ScheduleSet>& set);
  /// Of several with one role, the one that is being edited in Schedules counts.
  std::vector<NamedSchedule> drawnEntries() const;
  std::vector<NamedSchedule> entriesFor(Form form, double peak, const TrainingRun& run) const;

  const ScheduleDocument& drawn_;
  ScheduleDocument document_;
  Form form_ = Form::WarmUpAndCosine;
  std::pair<Form, double> usual_{Form::WarmUpAndCosine, 1e-3};
  bool wasEdited_ = false;
  bool isForWords_ = false;
  Form parkedForm_ = Form::WarmUpAndCosine;
  std::optional<ScheduleSet> parked_;
};

}  // namespace gw

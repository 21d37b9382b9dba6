#include "ui/train/train_schedule.h"

#include "core/base/text.h"
#include "core/schedule/editing.h"
#include "core/schedule/trace.h"
#include "core/train/loop/rate_range.h"
#include "core/train/words/embedding_task.h"

namespace gw {

TrainSchedule::TrainSchedule(const ScheduleDocument& drawn) : drawn_(drawn) {
  document_.replace({{}, entriesFor(form_, usual_.second, {})});
  connect(&document_, &ScheduleDocument::changed, this, &TrainSchedule::changed);
  const auto follow = [this] {
    if (form_ == Form::Drawn) choose(Form::Drawn, usual_.second);
  };
  connect(&drawn, &ScheduleDocument::changed, this, follow);
  connect(&drawn, &ScheduleDocument::selectionChanged, this, follow);
}

double TrainSchedule::peak() const {
  const Schedule& schedule = document_.set().entries.front().schedule;
  double highest = 0;
  for (const TracePoint& point :
       trace(schedule, document_.run(), 0, static_cast<double>(document_.run().steps), 200))
    highest = std::max(highest, point.value);
  for (const SchedulePoint& point : schedule.points()) highest = std::max(highest, point.value);
  return roundToDigits(highest, 3);
}

std::vector<NamedSchedule> TrainSchedule::entriesFor(Form form, double peak, const TrainingRun& run) const {
  const auto rate = [](const Schedule& schedule) {
    return std::vector<NamedSchedule>{{"Learning rate", schedule}};
  };
  if (form == Form::WarmUpAndCosine) return rate(warmUpAndCosine(peak, run));
  if (form == Form::Linear) return rate(linearDecay(peak, run));
  if (form != Form::Drawn) {
    // A constant has the same three points, so that there is something to drag ahead of the cursor.
    const double factor = form == Form::Drops ? 0.1 : 1;
    const auto third = static_cast<std::int32_t>(std::max<std::int64_t>(run.steps / 3, 1));
    return rate(
        Schedule::map(ScheduleUnit::Iteration, {{0, peak},
                                                {third, roundToDigits(peak * factor, 6)},
                                                {2 * third, roundToDigits(peak * factor * factor, 6)}}));
  }
  return drawnEntries();
}

std::vector<NamedSchedule> TrainSchedule::drawnEntries() const {
  std::vector<NamedSchedule> entries;
  const std::vector<NamedSchedule>& all = drawn_.set().entries;
  for (const ScheduleRole role : kTrainedRoles) {
    const auto first = std::ranges::find_if(all, [&](const NamedSchedule& entry) {
      // A DL4J network's other schedules start hidden only to keep the plot clear.
      return entry.role == role &&
             (entry.isShown || (role != ScheduleRole::LearningRate && !entry.pointers.empty()));
    });
    if (drawn_.entry().role == role || first != all.end())
      entries.push_back(drawn_.entry().role == role ? drawn_.entry() : *first);
    if (entries.empty()) break;
  }
  return entries;
}

void TrainSchedule::choose(Form form, double peak) {
  if (form == Form::Drawn && drawnEntries().empty()) {
    if (form_ == Form::Drawn) choose(usual_.first, usual_.second);
    emit changed();
    return emit document_.refused(
        tr("No learning rate is drawn in Schedules, so Train uses a form of its own."));
  }
  form_ = form;
  wasEdited_ = true;
  document_.edit(tr("Choose Schedule"),
                 [&](ScheduleSet& set) { set.entries = entriesFor(form, peak, set.run); });
  emit changed();
}

void TrainSchedule::setPeak(double peak) {
  choose(form_ == Form::Drawn ? usual_.first : form_, peak);
}

void TrainSchedule::fitTo(const TrainingRun& run, Form usualForm, double usualPeak) {
  wasEdited_ = wasEdited_ || document_.history().index() > 0;
  const bool isOtherTask = std::exchange(usual_, {usualForm, usualPeak}) != std::pair(usualForm, usualPeak);
  if (run == document_.run() && (wasEdited_ || !isOtherTask)) return;
  ScheduleSet fitted{run, document_.set().entries};
  if (!wasEdited_) {
    form_ = usualForm;
    fitted.entries = entriesFor(usualForm, usualPeak, run);
  } else if (form_ != Form::Drawn) {
    for (NamedSchedule& entry : fitted.entries) {
      const ScheduleUnit unit = entry.schedule.unit();
      entry.schedule = stretched(entry.schedule, static_cast<double>(run.lengthIn(unit)) /
                                                     static_cast<double>(document_.run().lengthIn(unit)));
    }
  }
  document_.replace(std::move(fitted));
}

std::optional<ScheduleSet> TrainSchedule::edited() const {
  return wasEdited_ || document_.hasUnsavedEdits() ? std::optional(document_.set()) : std::nullopt;
}

void TrainSchedule::setTask(bool trainsWords) {
  if (trainsWords != isForWords_)
    show(trainsWords, std::exchange(parkedForm_, form_), std::exchange(parked_, edited()));
}

void TrainSchedule::store(Training& training) const {
  training.schedule = edited();
  if (training.schedule) training.form = form_;
  training.parkedSchedule = parked_;
  if (parked_) training.parkedForm = parkedForm_;
}

void TrainSchedule::restore(const Training& training) {
  parkedForm_ = training.parkedForm;
  parked_ = training.parkedSchedule;
  show(training.choices.trainsWords, training.form, training.schedule);
}

void TrainSchedule::show(bool isForWords, Form form, const std::optional<ScheduleSet>& set) {
  if (std::exchange(isForWords_, isForWords) != isForWords)
    usual_ = isForWords ? std::pair(Form::Linear, EmbeddingSettings::kDefaultRate)
                        : std::pair(Form::WarmUpAndCosine, 1e-3);
  wasEdited_ = set.has_value();
  form_ = set ? form : usual_.first;
  document_.replace(
      set.value_or(ScheduleSet{document_.run(), entriesFor(form_, usual_.second, document_.run())}));
}

void TrainSchedule::adopt(const ScheduleSet& set) {
  wasEdited_ = true;
  if (form_ == Form::Drawn) form_ = usual_.first;
  document_.replace(set);
}

}  // namespace gw

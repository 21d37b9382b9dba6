#include <algorithm>

#include "core/base/text.h"
#include "core/schedule/json_document.h"

namespace gw {
namespace {

std::vector<SchedulePoint> milestonesIn(const Json& arguments) {
  const Json* list = propertyOf(arguments, "milestones");
  if (!list || !list->is_array()) fail("\"milestones\" must be a list of positions");
  std::vector<SchedulePoint> points;
  for (const Json& entry : *list) points.push_back({toPosition(numberOf(entry, "a milestone"))});
  return points;
}

/// Where a library takes one setting in two ways, this turns the other way into the one that the kind
/// declares.
void translateAlternatives(std::string_view kind, Json& arguments) {
  const auto take = [&](const char* name) {
    const double number = arguments.contains(name) ? numberOf(arguments[name], name) : kUnset;
    arguments.erase(name);
    return number;
  };
  const auto peek = [&](const char* name) {
    return arguments.contains(name) ? numberOf(arguments[name], name) : kUnset;
  };
  const auto offer = [&](const char* name, double number) {
    if (!std::isnan(number) && !arguments.contains(name)) arguments[name] = number;
  };
  if (kind == "OneCycleLR") offer("total_steps", take("epochs") * take("steps_per_epoch"));
  if (kind == "get_wsd_schedule")
    offer("num_stable_steps",
          take("num_training_steps") - peek("num_warmup_steps") - peek("num_decay_steps"));
  if (kind == "get_cosine_with_min_lr_schedule_with_warmup")
    offer("min_lr_rate", take("min_lr") / peek("base_lr"));
  if (take("last_epoch") >= 0)
    fail("a scheduler that resumes at last_epoch cannot be read; leave that argument out");
  arguments.erase("verbose");
}

/// Schedulers are made one after the other, and each finds the optimizer as those before it left it.
struct OptimizerState {
  /// That of the first scheduler, until a OneCycleLR replaces it.
  std::optional<double> initialRate;
  /// It keeps its rates in the optimizer, where any earlier one then reads them too.
  std::optional<Schedule> lastOneCycle;
};

Schedule withParts(const Schedule& schedule, const std::function<Schedule(const Schedule&)>& change) {
  std::vector<Schedule> parts = schedule.parts();
  for (Schedule& part : parts) part = withParts(part, change);
  return change({schedule.kind(), schedule.numbers(), schedule.points(), std::move(parts)});
}

Schedule withRatesOf(const Schedule& oneCycle, Schedule part) {
  if (&part.kind() != &oneCycle.kind()) return part;
  for (const char* name : {"max_lr", "div_factor", "final_div_factor", "base_momentum", "max_momentum"}) {
    if (oneCycle.number("cycle_momentum") != 0 || !std::string_view(name).ends_with("momentum"))
      part = part.withNumber(*part.kind().indexOf(name), oneCycle.number(name));
  }
  return part;
}

/// SequentialLR starts its first part again from the initial rate, which most take for their base.
Schedule restartedFrom(double rate, const Schedule& first) {
  const ScheduleKind& kind = first.kind();
  const bool keepsOwnBase = kind.family != ScheduleKind::Family::PyTorch || !kind.indexOf("base_lr") ||
                            kind.name == "CyclicLR" || kind.name == "CosineAnnealingWarmRestarts";
  return keepsOwnBase ? first : first.withNumber(0, rate);
}

/// With total_iters=0, PyTorch takes the factor at the start and never takes it back.
Schedule asItStarts(const Schedule& first, Notes& notes) {
  if (first.kind().parts != ScheduleKind::Parts::None) {
    Schedule whole = first;
    const std::size_t starting =
        first.kind().parts == ScheduleKind::Parts::Several ? first.parts().size() : 1;
    for (std::size_t index = 0; index < starting; ++index)
      whole = whole.withPart({index}, asItStarts(first.parts()[index], notes));
    return whole;
  }
  if (first.kind().name != "ConstantLR" || first.number("total_iters") != 0) return first;
  notes.emplace_back(
      "With total_iters=0, PyTorch's ConstantLR keeps its factor for ever, so it is read as a constant.");
  return {kindNamed("LinearLR"),
          {first.numbers()[0], std::max(first.numbers()[1], 1e-300), first.numbers()[1], 1}};
}

Schedule readScheduler(const Json& object, const Json* baseRate, OptimizerState& optimizer) {
  const std::string className = textOf(propertyOf(object, "class"));
  const std::string name = className.substr(className.rfind('.') + 1);
  const Json* ownRate = propertyOf(object, "base_lr");
  if (ownRate) baseRate = ownRate;
  const Json* given = propertyOf(object, "args");
  if (given && !given->is_object()) fail("\"args\" must map names to values");
  Json arguments = Json::object();
  const Json all = given ? *given : Json::object();
  for (const auto& entry : all.items()) {
    if (!entry.value().is_null()) arguments[lowerCase(trimmed(entry.key()))] = entry.value();
  }

  if (const bool isChain = lowerCase(name) == "chainedscheduler";
      isChain || lowerCase(name) == "sequentiallr") {
    const Json* schedulers = propertyOf(arguments, "schedulers");
    if (!schedulers || !schedulers->is_array() || schedulers->empty())
      fail("{} needs a list of \"schedulers\"", name);
    const Json* last = propertyOf(arguments, "last_epoch");
    if (last && numberOf(*last, "last_epoch") >= 0)
      fail("a scheduler that resumes at last_epoch cannot be read; leave that argument out");
    std::vector<Schedule> parts;
    for (const Json& part : *schedulers) parts.push_back(readScheduler(part, baseRate, optimizer));
    if (isChain) {
      if (std::ranges::any_of(parts, [](const Schedule& part) { return !part.parts().empty(); }))
        fail("a ChainedScheduler of other compositions cannot be read");
      return {kindNamed(name), {}, {}, std::move(parts)};
    }
    if (optimizer.lastOneCycle && !propertyOf(schedulers->front(), "base_lr"))
      parts.front() = restartedFrom(*optimizer.initialRate, parts.front());
    std::vector<SchedulePoint> milestones = milestonesIn(arguments);
    if (!std::ranges::is_sorted(milestones, {}, &SchedulePoint::position))
      fail("SequentialLR's milestones must ascend");
    return {kindNamed("Sequence"), {}, std::move(milestones), std::move(parts)};
  }
  const Json leftByOthers = optimizer.initialRate.value_or(0);
  if (optimizer.initialRate && !ownRate && lowerCase(name) != "cycliclr") baseRate = &leftByOthers;
  if (lowerCase(name) == "get_constant_schedule" && baseRate)
    return {kindNamed("FixedSchedule"), {numberOf(*baseRate, "base_lr")}};
  if (lowerCase(name) == "reducelronplateau")
    fail("ReduceLROnPlateau depends on more than the step; it is a setting of Train, and 'train --plateau'");
  const ScheduleKind* kind = findKind(name);
  if (!kind || kind->family < ScheduleKind::Family::PyTorch)
    fail("the scheduler class '{}' is not known, or depends on more than the step", className);
  if (baseRate && kind->indexOf("base_lr") && !arguments.contains("base_lr"))
    arguments["base_lr"] = *baseRate;
  translateAlternatives(kind->name, arguments);

  std::vector<double> numbers;
  for (const Parameter& parameter : kind->parameters) {
    const Json* value = propertyOf(arguments, parameter.name);
    if (!value && !parameter.fallback) fail("{} needs \"{}\"", kind->name, parameter.name);
    // One entry for each parameter group; the schedule is that of a single group.
    if (value && value->is_array() && value->size() == 1) value = &value->front();
    numbers.push_back(value ? argumentOf(parameter, *value) : *parameter.fallback);
    arguments.erase(lowerCase(parameter.name));
  }
  const bool hasMilestones = kind->points == ScheduleKind::Points::Milestones;
  std::vector<SchedulePoint> points = hasMilestones ? milestonesIn(arguments) : std::vector<SchedulePoint>();
  if (hasMilestones) arguments.erase("milestones");
  if (!arguments.empty())
    fail("{} has no argument \"{}\" that can be read", kind->name, arguments.begin().key());
  Schedule schedule(*kind, std::move(numbers), std::move(points));
  if (kind->name == "OneCycleLR")
    optimizer = {schedule.number("max_lr") / schedule.number("div_factor"), schedule};
  // One that states a base of its own says nothing about the optimizer's.
  if (!optimizer.initialRate && kind->name == "CyclicLR") optimizer.initialRate = schedule.number("base_lr");
  if (!optimizer.initialRate && baseRate && !ownRate) optimizer.initialRate = numberOf(*baseRate, "base_lr");
  return schedule;
}

}  // namespace

Schedule readPyTorchSchedule(const Json& object, Notes& notes) {
  const std::string interval = lowerCase(textOf(propertyOf(object, "interval")));
  if (!interval.empty() && interval != "step" && interval != "epoch")
    fail(R"("interval" must be "step" or "epoch")");
  OptimizerState optimizer;
  Schedule schedule = readScheduler(object, nullptr, optimizer);
  if (optimizer.lastOneCycle)
    schedule =
        withParts(schedule, [&](const Schedule& part) { return withRatesOf(*optimizer.lastOneCycle, part); });
  return asItStarts(schedule, notes)
      .withUnit(interval == "epoch" ? ScheduleUnit::Epoch : ScheduleUnit::Iteration);
}

}  // namespace gw

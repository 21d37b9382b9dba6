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

Schedule readScheduler(const Json& object, const Json* baseRate) {
  const std::string className = textOf(propertyOf(object, "class"));
  const std::string name = className.substr(className.rfind('.') + 1);
  if (const Json* own = propertyOf(object, "base_lr")) baseRate = own;
  const Json* given = propertyOf(object, "args");
  if (given && !given->is_object()) fail("\"args\" must map names to values");
  Json arguments = Json::object();
  const Json all = given ? *given : Json::object();
  for (const auto& entry : all.items()) {
    if (!entry.value().is_null()) arguments[lowerCase(trimmed(entry.key()))] = entry.value();
  }

  if (lowerCase(name) == "sequentiallr") {
    const Json* schedulers = propertyOf(arguments, "schedulers");
    if (!schedulers || !schedulers->is_array()) fail("SequentialLR needs a list of \"schedulers\"");
    std::vector<Schedule> parts;
    for (const Json& part : *schedulers) parts.push_back(readScheduler(part, baseRate));
    std::vector<SchedulePoint> milestones = milestonesIn(arguments);
    if (!std::ranges::is_sorted(milestones, {}, &SchedulePoint::position))
      fail("SequentialLR's milestones must ascend");
    return {kindNamed("Sequence"), {}, std::move(milestones), std::move(parts)};
  }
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
  return {*kind, std::move(numbers), std::move(points)};
}

}  // namespace

Schedule readPyTorchSchedule(const Json& object) {
  const std::string interval = lowerCase(textOf(propertyOf(object, "interval")));
  if (!interval.empty() && interval != "step" && interval != "epoch")
    fail(R"("interval" must be "step" or "epoch")");
  return readScheduler(object, nullptr)
      .withUnit(interval == "epoch" ? ScheduleUnit::Epoch : ScheduleUnit::Iteration);
}

}  // namespace gw

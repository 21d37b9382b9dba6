#include "core/schedule/code_export.h"

#include <cmath>

#include "core/base/text.h"
#include "core/schedule/editing.h"
#include "core/schedule/json_document.h"
#include "core/schedule/nd4j_json.h"

namespace gw {
namespace {

std::string pythonNumber(double number) {
  if (std::isnan(number)) return "math.nan";
  return std::isinf(number) ? (number > 0 ? "math.inf" : "-math.inf") : Json(number).dump();
}

std::string pythonArgument(const Parameter& parameter, double number) {
  if (std::isnan(number) && parameter.isOptional()) return "None";
  if (parameter.type == Parameter::Type::Flag) return number != 0 ? "True" : "False";
  return parameter.isWhole() ? jsonOf(parameter, number).dump() : pythonNumber(number);
}

std::string pythonPoints(const Schedule& schedule) {
  const ScheduleKind& kind = schedule.kind();
  if (!kind.hasPointValues())
    return fmt::format("[{}]", join(schedule.points(), ", ", [](const SchedulePoint& point) {
                         return std::to_string(point.position);
                       }));
  return fmt::format(
      "[\n{}]", join(schedule.points(), "", [&](const SchedulePoint& point) {
        const bool isEased = kind.points == ScheduleKind::Points::Keyframes;
        return fmt::format(
            "    ({}, {}{}),\n", point.position, pythonNumber(point.value),
            isEased ? fmt::format(", \"{}\"", kEasingNames.at(static_cast<std::size_t>(point.easing))) : "");
      }));
}

/// Its parts come first. Settings are default arguments, so that they can be read and changed in one place.
std::string pythonFunctions(const Schedule& schedule, const std::string& name) {
  const ScheduleKind& kind = schedule.kind();
  std::string text;
  std::vector<std::string> partNames;
  for (const Schedule& part : schedule.parts())
    text +=
        pythonFunctions(part, partNames.emplace_back(fmt::format("{}_part{}", name, partNames.size() + 1)));
  std::vector<std::string> arguments{"t"};
  for (std::size_t index = 0; index < kind.parameters.size(); ++index)
    arguments.push_back(fmt::format("{}={}", kind.parameters[index].name,
                                    pythonArgument(kind.parameters[index], schedule.numbers()[index])));
  if (kind.points != ScheduleKind::Points::None) {
    text += fmt::format("{}_points = {}\n\n\n", name, pythonPoints(schedule));
    arguments.push_back(fmt::format("points={}_points", name));
  }
  if (kind.parts == ScheduleKind::Parts::One) arguments.push_back(fmt::format("part={}", partNames.front()));
  if (kind.parts == ScheduleKind::Parts::BetweenMilestones)
    arguments.push_back(fmt::format("parts=({},)", join(partNames, ", ")));
  const bool isLong = join(arguments, ", ").size() > 80;
  text += fmt::format("def {}({}{}):\n    \"\"\"{}\"\"\"\n    ", name, isLong ? "\n    " : "",
                      join(arguments, isLong ? ",\n    " : ", "), kind.name);
  for (const char c : kind.python) text += c == '\n' ? std::string("\n    ") : std::string(1, c);
  return text + "\n\n\n";
}

std::string nativeScheduler(const Schedule& schedule) {
  const ScheduleKind& kind = schedule.kind();
  std::string setup;
  std::string arguments = "        optimizer,\n";
  if (kind.points != ScheduleKind::Points::None)
    arguments += fmt::format("        milestones={},\n", pythonPoints(schedule));
  for (std::size_t index = 0; index < kind.parameters.size(); ++index) {
    const Parameter& parameter = kind.parameters[index];
    const std::string value = pythonArgument(parameter, schedule.numbers()[index]);
    if (parameter.name == "base_lr" && kind.name != "CyclicLR") {
      setup = fmt::format(
          "    first = optimizer.param_groups[0][\"lr\"]\n    for group in optimizer.param_groups:\n        "
          "group[\"lr\"] = {} * (group[\"lr\"] / first)\n",
          value);
    } else {
      arguments += fmt::format("        {}={},\n", parameter.name, value);
    }
  }
  return fmt::format(
      "from torch.optim.lr_scheduler import {0}\n\n\ndef make_scheduler(optimizer):\n{1}    return {0}(\n{2} "
      "   )\n",
      kind.name, setup, arguments);
}

constexpr std::string_view kRateScheduler = R"(def make_scheduler(optimizer):
    # The first parameter group follows the schedule, and the others keep their ratio to it.
    first = optimizer.param_groups[0]["lr"]
    return LambdaLR(optimizer, lambda t: schedule(t) / first)
)";

constexpr std::string_view kSettingScheduler = R"(class SettingScheduler:
    def __init__(self, optimizer):
        self.optimizer, self.t = optimizer, -1
        self.step()

    def step(self):
        self.t += 1
        for group in self.optimizer.param_groups:
            {}


def make_scheduler(optimizer):
    return SettingScheduler(optimizer)
)";

std::string javaNumber(double number) {
  if (std::isnan(number)) return "Double.NaN";
  return std::isinf(number) ? (number > 0 ? "Double.POSITIVE_INFINITY" : "Double.NEGATIVE_INFINITY")
                            : Json(number).dump();
}

/// Nothing for a map, which takes a builder, and for what ND4J has no constructor for.
std::optional<std::string> javaExpression(const Schedule& schedule) {
  const ScheduleKind& kind = schedule.kind();
  const std::string type =
      schedule.unit() == ScheduleUnit::Epoch ? "ScheduleType.EPOCH" : "ScheduleType.ITERATION";
  if (kind.points == ScheduleKind::Points::Steps) return std::nullopt;
  std::vector<std::string> arguments;
  if (kind.name == "RampSchedule") {
    const std::optional<std::string> base = javaExpression(schedule.parts()[0].withUnit(schedule.unit()));
    if (!base) return std::nullopt;
    arguments.push_back(*base);
  } else if (!hasNd4jJson(schedule)) {
    return std::nullopt;
  }
  if (takesScheduleType(kind)) arguments.push_back(type);
  for (std::size_t index = 0; index < kind.parameters.size(); ++index) {
    const Parameter& parameter = kind.parameters[index];
    const double number = schedule.numbers()[index];
    if (parameter.isOptional() && !std::isnan(number)) return std::nullopt;
    if (!parameter.isOptional())
      arguments.push_back(
          fmt::format("/* {} */ {}", parameter.name,
                      parameter.isWhole() ? jsonOf(parameter, number).dump() : javaNumber(number)));
  }
  return fmt::format("new {}({})", kind.name, join(arguments, ", "));
}

}  // namespace

std::string formatPyTorchModule(const NamedSchedule& entry, const TrainingRun& run,
                                const Progress& progress) {
  if (entry.role == ScheduleRole::Other || entry.role > ScheduleRole::L2)
    fail("PyTorch code needs a schedule of the learning rate, the momentum or the weight decay");
  const bool needsBothCounters =
      entry.schedule.unit() == ScheduleUnit::Epoch && entry.schedule.followsIterations();
  const Schedule schedule =
      needsBothCounters ? toMapSchedule(entry.schedule, run, 0, progress) : entry.schedule;
  const std::string head =
      fmt::format("\"\"\"Written by Graphwright. Call the scheduler's step() after every {}.\"\"\"\n\n",
                  schedule.unit() == ScheduleUnit::Epoch ? "epoch" : "optimizer step");
  const bool isRate = entry.role == ScheduleRole::LearningRate;
  if (isRate && schedule.kind().family == ScheduleKind::Family::PyTorch)
    return head + nativeScheduler(schedule);

  const std::string functions = pythonFunctions(schedule, "schedule");
  std::string imports;
  for (const char* module : {"bisect", "math"}) {
    if (functions.find(fmt::format("{}.", module)) != std::string::npos)
      imports += fmt::format("import {}\n", module);
  }
  if (isRate)
    return fmt::format("{}{}from torch.optim.lr_scheduler import LambdaLR\n\n\n{}{}", head, imports,
                       functions, kRateScheduler);
  const char* setting =
      entry.role != ScheduleRole::Momentum
          ? R"(group["weight_decay"] = schedule(self.t))"
          : "if \"betas\" in group:\n                group[\"betas\"] = (schedule(self.t), "
            "group[\"betas\"][1])\n            else:\n                group[\"momentum\"] = schedule(self.t)";
  return fmt::format("{}{}\n\n{}{}", head, imports, functions,
                     fmt::format(fmt::runtime(kSettingScheduler), setting));
}

bool hasJavaCode(const Schedule& schedule) {
  return schedule.kind().points == ScheduleKind::Points::Steps || javaExpression(schedule);
}

std::string formatJavaCode(const Schedule& schedule, const TrainingRun& run, const Progress& progress) {
  constexpr std::string_view kImport = "// import org.nd4j.linalg.schedule.*;\n";
  if (const std::optional<std::string> expression = javaExpression(schedule))
    return fmt::format("{}ISchedule schedule = {};\n", kImport, *expression);
  if (!hasJavaCode(schedule)) return formatJavaCode(toMapSchedule(schedule, run, 0, progress), run);
  // A Java method holds at most 64 KiB of code.
  constexpr std::int64_t kMostPoints = 4000;
  if (std::ssize(schedule.points()) > kMostPoints) {
    fail(
        "Java cannot compile a builder with {}; turn it into a map with a larger tolerance, or export ND4J "
        "JSON",
        formatCount(std::ssize(schedule.points()), "point"));
  }
  return fmt::format(
      "{}MapSchedule.Builder builder = new MapSchedule.Builder(ScheduleType.{});\n{}ISchedule schedule = "
      "builder.build();\n",
      kImport, schedule.unit() == ScheduleUnit::Epoch ? "EPOCH" : "ITERATION",
      join(schedule.points(), "", [](const SchedulePoint& point) {
        return fmt::format("builder.add({}, {});\n", point.position, javaNumber(point.value));
      }));
}

}  // namespace gw

#include "core/schedule/code_export.h"

#include <cmath>
#include <set>

#include "core/base/text.h"
#include "core/schedule/constructor_call.h"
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

std::string_view classOf(const Schedule& schedule) {
  return schedule.kind().name == "Sequence" ? "SequentialLR" : schedule.kind().name;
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

/// `name` stands for the outermost class.
std::string pythonCall(const Schedule& schedule, std::string_view name, const std::string& indent) {
  const ScheduleKind& kind = schedule.kind();
  const std::string inner = indent + "    ";
  std::vector<std::string> arguments;
  if (kind.parts != ScheduleKind::Parts::Several) arguments.emplace_back("optimizer");
  if (!schedule.parts().empty()) {
    arguments.push_back(fmt::format(
        "schedulers=[\n{}{}]",
        join(schedule.parts(), "",
             [&](const Schedule& part) {
               return fmt::format("{}    {},\n", inner, pythonCall(part, classOf(part), inner + "    "));
             }),
        inner));
  }
  if (kind.points != ScheduleKind::Points::None) arguments.push_back("milestones=" + pythonPoints(schedule));
  for (std::size_t index = 0; index < kind.parameters.size(); ++index) {
    const Parameter& parameter = kind.parameters[index];
    const double number = schedule.numbers()[index];
    const bool isUsual = parameter.fallback == number || (std::isnan(number) && parameter.isOptional());
    if (!isUsual && (parameter.name != "base_lr" || kind.name == "CyclicLR"))
      arguments.push_back(fmt::format("{}={}", parameter.name, pythonArgument(parameter, number)));
  }
  const std::string line = join(arguments, ", ");
  if (line.size() < 70 && schedule.parts().empty()) return fmt::format("{}({})", name, line);
  return fmt::format("{}(\n{}{},\n{})", name, inner, join(arguments, ",\n" + inner), indent);
}

/// What the optimizer's rate must be; nothing if the schedulers set it themselves.
std::optional<double> baseRateOf(const Schedule& schedule) {
  if (!schedule.parts().empty()) return baseRateOf(schedule.parts().front());
  return schedule.kind().indexOf("base_lr") && schedule.kind().name != "CyclicLR"
             ? std::optional(schedule.number("base_lr"))
             : std::nullopt;
}

/// Nothing unless that call gives this very schedule, as parts with different base rates would not.
std::optional<std::string> pythonConstructor(const Schedule& schedule) {
  if (schedule.has([](const Schedule& part) {
        return part.kind().family < ScheduleKind::Family::PyTorch && part.kind().name != "Sequence";
      }))
    return std::nullopt;
  const std::optional<double> rate = baseRateOf(schedule);
  const std::string text = fmt::format("{}  # {}every {}\n", pythonCall(schedule, classOf(schedule), ""),
                                       rate ? fmt::format("lr={}, ", formatNumber(*rate)) : "",
                                       schedule.unit() == ScheduleUnit::Epoch ? "epoch" : "step");
  try {
    Notes notes;
    return parseConstructorCall(text, notes) == schedule ? std::optional(text) : std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

bool defeatsItsLibrary(const Schedule& schedule) {
  return schedule.has(
      [](const Schedule& part) { return part.kind().defeatsLibrary && part.kind().defeatsLibrary(part); });
}

bool hasNativeModule(const NamedSchedule& entry) {
  const Schedule& schedule = entry.schedule;
  return entry.role == ScheduleRole::LearningRate && !defeatsItsLibrary(schedule) &&
         !schedule.has(
             [](const Schedule& part) { return part.kind().family != ScheduleKind::Family::PyTorch; }) &&
         (schedule.parts().empty() || pythonConstructor(schedule));
}

/// Making a scheduler sets the optimizer back to the first step, so one that resumes must undo that.
std::string resumingClass(std::string_view base, bool setsMomentum) {
  return fmt::format(R"(class Scheduler({}):
    def load_state_dict(self, state_dict):
        """Also restores the optimizer's rates, so either state may be loaded first."""
        super().load_state_dict(state_dict)
{}


)",
                     base,
                     setsMomentum ? "        self.last_epoch -= 1\n        self.step()"
                                  : "        for group, rate in zip(self.optimizer.param_groups, "
                                    "self.get_last_lr()):\n            group[\"lr\"] = rate");
}

constexpr std::string_view kMakeScheduler = R"(def make_scheduler(optimizer):
    # The first parameter group follows the schedule, and the others keep their ratio to it.
    rates = [group.get("initial_lr", group["lr"]) for group in optimizer.param_groups]
)";

std::string nativeScheduler(const Schedule& schedule) {
  std::set<std::string_view> classes{schedule.kind().name};
  for (const Schedule& part : schedule.parts()) classes.insert(part.kind().name);
  std::string setup = "def make_scheduler(optimizer):\n";
  if (const std::optional<double> rate = baseRateOf(schedule)) {
    setup = fmt::format(R"({}    for group, rate in zip(optimizer.param_groups, rates):
        group["lr"] = group["initial_lr"] = {} * (rate / rates[0])
)",
                        kMakeScheduler, pythonNumber(*rate));
  }
  return fmt::format("from torch.optim.lr_scheduler import {}\n\n\n{}{}    return {}\n", join(classes, ", "),
                     resumingClass(schedule.kind().name, schedule.kind().momentum != nullptr), setup,
                     pythonCall(schedule, "Scheduler", "    "));
}

constexpr std::string_view kSettingScheduler = R"(class SettingScheduler:
    def __init__(self, optimizer):
        self.optimizer, self.t = optimizer, -1
        self.step()

    def step(self):
        self.t += 1
        for group in self.optimizer.param_groups:
            {}

    def state_dict(self):
        return dict(t=self.t)

    def load_state_dict(self, state_dict):
        self.t = state_dict["t"] - 1
        self.step()


def make_scheduler(optimizer):
    return SettingScheduler(optimizer)
)";

std::string javaNumber(double number) {
  if (std::isnan(number)) return "Double.NaN";
  return std::isinf(number) ? (number > 0 ? "Double.POSITIVE_INFINITY" : "Double.NEGATIVE_INFINITY")
                            : Json(number).dump();
}

void requireCompilable(const Schedule& map) {
  // A Java method holds at most 64 KiB of code.
  constexpr std::int64_t kMostPoints = 4000;
  if (std::ssize(map.points()) > kMostPoints)
    fail(
        "Java cannot compile a builder with {}; turn it into a map with a larger tolerance, or export ND4J "
        "JSON",
        formatCount(std::ssize(map.points()), "point"));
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
  const Schedule schedule =
      hasPythonCode(entry) ? entry.schedule : toMapSchedule(entry.schedule, run, 0, progress);
  const std::string head =
      fmt::format("\"\"\"Written by Graphwright. Call the scheduler's step() after every {}.\"\"\"\n\n",
                  schedule.unit() == ScheduleUnit::Epoch ? "epoch" : "optimizer step");
  const bool isRate = entry.role == ScheduleRole::LearningRate;
  if (hasNativeModule(entry)) return head + nativeScheduler(schedule);

  const std::string functions = pythonFunctions(schedule, "schedule");
  std::string imports;
  for (const char* module : {"bisect", "math"}) {
    if (functions.find(fmt::format("{}.", module)) != std::string::npos)
      imports += fmt::format("import {}\n", module);
  }
  if (isRate)
    return fmt::format(
        "{}{}from torch.optim.lr_scheduler import LambdaLR\n\n\n{}{}{}    return Scheduler(optimizer, lambda "
        "t: schedule(t) / rates[0])\n",
        head, imports, functions, resumingClass("LambdaLR", false), kMakeScheduler);
  const char* setting =
      entry.role != ScheduleRole::Momentum
          ? R"(group["weight_decay"] = schedule(self.t))"
          : "if \"betas\" in group:\n                group[\"betas\"] = (schedule(self.t), "
            "group[\"betas\"][1])\n            else:\n                group[\"momentum\"] = schedule(self.t)";
  return fmt::format("{}{}\n\n{}{}", head, imports, functions,
                     fmt::format(fmt::runtime(kSettingScheduler), setting));
}

bool hasPythonCode(const NamedSchedule& entry) {
  const Schedule& schedule = entry.schedule;
  if (schedule.unit() == ScheduleUnit::Epoch && schedule.followsIterations()) return false;
  return hasNativeModule(entry) ||
         !schedule.has([](const Schedule& part) { return part.kind().python.empty(); });
}

bool dropsMomentumInPython(const NamedSchedule& entry) {
  return entry.role == ScheduleRole::LearningRate && !hasNativeModule(entry) &&
         entry.schedule.has([](const Schedule& part) { return part.momentumAt(0).has_value(); });
}

bool hasJavaCode(const Schedule& schedule) {
  return schedule.kind().points == ScheduleKind::Points::Steps || javaExpression(schedule);
}

std::string formatJavaCode(const Schedule& schedule, const TrainingRun& run, const Progress& progress) {
  constexpr std::string_view kImport = "// import org.nd4j.linalg.schedule.*;\n";
  if (const std::optional<std::string> expression = javaExpression(schedule))
    return fmt::format("{}ISchedule schedule = {};\n", kImport, *expression);
  if (!hasJavaCode(schedule)) return formatJavaCode(toMapSchedule(schedule, run, 0, progress), run);
  requireCompilable(schedule);
  return fmt::format(
      "{}MapSchedule.Builder builder = new MapSchedule.Builder(ScheduleType.{});\n{}ISchedule schedule = "
      "builder.build();\n",
      kImport, schedule.unit() == ScheduleUnit::Epoch ? "EPOCH" : "ITERATION",
      join(schedule.points(), "", [](const SchedulePoint& point) {
        return fmt::format("builder.add({}, {});\n", point.position, javaNumber(point.value));
      }));
}

std::string formatConstructorCall(const Schedule& schedule, const TrainingRun& run, Notes& notes,
                                  const Progress& progress) {
  if (const auto call = defeatsItsLibrary(schedule) ? std::nullopt : pythonConstructor(schedule))
    return *call;
  if (const std::optional<std::string> call = javaExpression(schedule)) return *call + '\n';
  if (!hasJavaCode(schedule)) {
    notes.push_back(
        fmt::format("No constructor gives this curve, so it is copied as ND4J's map over {}. Export Schedule "
                    "writes a module for PyTorch.",
                    formatCount(run.lengthIn(schedule.unit()),
                                schedule.unit() == ScheduleUnit::Epoch ? "epoch" : "iteration")));
  }
  const Schedule map = hasJavaCode(schedule) ? schedule : toMapSchedule(schedule, run, 0, progress);
  requireCompilable(map);
  return fmt::format("new MapSchedule.Builder(ScheduleType.{})\n{}    .build()\n",
                     map.unit() == ScheduleUnit::Epoch ? "EPOCH" : "ITERATION",
                     join(map.points(), "", [](const SchedulePoint& point) {
                       return fmt::format("    .add({}, {})\n", point.position, javaNumber(point.value));
                     }));
}

}  // namespace gw

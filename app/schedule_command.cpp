#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "app/command.h"
#include "core/base/text.h"
#include "core/schedule/dl4j_plan.h"
#include "core/schedule/editing.h"
#include "core/schedule/fitting.h"
#include "core/schedule/point_table.h"
#include "core/schedule/schedule_file.h"

namespace gw {
namespace {

struct ScheduleArguments {
  std::string file;
  std::int64_t steps = kNotGiven;
  std::int64_t iterationsPerEpoch = kNotGiven;
  std::vector<std::string> at;
  bool list = false;
  bool fits = false;
  bool startsAtResume = false;
  std::string pick;
  std::string format;
  std::string output;
  std::string tolerance;
  std::string into;
  std::vector<std::string> replace;
};

std::pair<std::int64_t, std::int64_t> parseCounters(const std::string& text) {
  const auto counter = [&](std::string_view part) {
    const std::optional<std::int64_t> number = parseInteger(part);
    if (!number || *number < -INT32_MAX || *number > INT32_MAX)
      failUsage("--at takes ITERATION:EPOCH, not '{}'", text);
    return *number;
  };
  const std::size_t colon = text.find(':');
  return {counter(text.substr(0, colon)), counter(colon == std::string::npos ? "" : text.substr(colon + 1))};
}

ScheduleExport formatNamed(const std::string& name) {
  using enum ScheduleExport;
  const std::map<std::string, ScheduleExport> formats{{"", Csv},      {"csv", Csv},         {"json", Own},
                                                      {"nd4j", Nd4j}, {"pytorch", PyTorch}, {"java", Java}};
  if (!formats.contains(lowerCase(name)))
    failUsage("--to is nd4j, pytorch, java, csv or json, not '{}'", name);
  return formats.at(lowerCase(name));
}

/// Graphwright's own file states a run. For the others an export covers the whole schedule, and a listing 100
/// steps.
TrainingRun runOf(const ScheduleArguments& arguments, const ScheduleFile& file, const Schedule& schedule) {
  const bool isOwn = file.format == ScheduleFile::Format::Own;
  TrainingRun run = isOwn ? file.set.run : TrainingRun{100, 1, 1};
  if (arguments.iterationsPerEpoch != kNotGiven) {
    if (arguments.iterationsPerEpoch < 1 || arguments.iterationsPerEpoch > INT32_MAX)
      failUsage("--iterations-per-epoch must be between 1 and {}", INT32_MAX);
    run = {run.steps, arguments.iterationsPerEpoch, 1};
  }
  const bool converts = !arguments.format.empty() || !arguments.into.empty() || !arguments.tolerance.empty();
  if (!isOwn && converts)
    run.steps =
        std::min<std::int64_t>(naturalLength(schedule) * run.iterationsPer(schedule.unit()), INT32_MAX);
  if (arguments.steps != kNotGiven) run.steps = arguments.steps;
  if (run.steps < (converts ? 1 : 0) || run.steps > INT32_MAX)
    failUsage("--steps must be between 1 and {}", INT32_MAX);
  return run;
}

void printList(const ScheduleFile& file) {
  for (const Dl4jSlot& slot : file.network.places) {
    const std::string kind = slot.schedule ? std::string(slot.schedule->kind().name) : slot.problem;
    fmt::print("{}\t{}\t{}\t{}\n", slot.pointer, slot.layer, slot.purpose,
               slot.isConstant ? "constant " + formatNumber(slot.schedule->valueAt(0)) : kind);
  }
  if (file.format == ScheduleFile::Format::Dl4j) return;
  for (const NamedSchedule& entry : file.set.entries)
    fmt::print("{}\t{}\n", entry.name, entry.schedule.kind().name);
}

NamedSchedule picked(const ScheduleArguments& arguments, const ScheduleFile& file) {
  const std::vector<NamedSchedule>& entries = file.set.entries;
  const std::vector<Dl4jSlot>& places = file.network.places;
  const auto slot = std::ranges::find_if(places, [&](const Dl4jSlot& one) {
    return one.pointer == arguments.pick || (arguments.pick.empty() && entries.empty() && !one.isConstant);
  });
  if (slot != places.end() && !slot->schedule)
    fail("{}: {}: {}", arguments.file, slot->pointer, slot->problem);
  if (slot != places.end() && slot->isConstant) return {slot->purpose, *slot->schedule, slot->role};
  if (entries.empty()) fail("{} holds no schedule", arguments.file);
  const auto isPicked = [&](const NamedSchedule& entry) {
    return std::ranges::count(entry.pointers, arguments.pick) > 0 || entry.name == arguments.pick;
  };
  if (!arguments.pick.empty()) {
    const auto found = std::ranges::find_if(entries, isPicked);
    if (found == entries.end())
      failUsage("{} has no schedule '{}'; --list shows those it has", arguments.file, arguments.pick);
    return *found;
  }
  if (std::ranges::count(entries, entries.front().schedule, &NamedSchedule::schedule) < std::ssize(entries))
    failUsage("{} holds {}; --list shows them, and --pick chooses one", arguments.file,
              formatCount(std::ssize(entries), "schedule"));
  return entries.front();
}

ScheduleFile fittedToLog(const ScheduleArguments& arguments) {
  const PointTable log = loadLog(arguments.file, Logged::Rate);
  const bool isForNd4j = !arguments.into.empty() || lowerCase(arguments.format) == "nd4j" ||
                         lowerCase(arguments.format) == "java";
  const ScheduleFit fit = closestKinds(log.points, log.unit.value_or(ScheduleUnit::Iteration),
                                       isForNd4j ? ScheduleKind::Family::Nd4j : ScheduleKind::Family::PyTorch)
                              .at(0);
  return {.set = {{log.points.back().position + std::int64_t{1}, 1, 1}, {{"Fitted", fit.schedule}}},
          .notes = {fmt::format("The closest kind is {}: {}.", fit.schedule.kind().name, fit.errorText())}};
}

void writeInto(const ScheduleArguments& arguments, ScheduleSet set) {
  const Dl4jNetwork network = loadSchedules(arguments.into).network;
  NamedSchedule& entry = set.entries.front();
  entry.pointers.clear();
  if (arguments.replace.empty() && entry.role == ScheduleRole::Other)
    failUsage("--replace must say where '{}' goes", entry.name);
  entry.pointers = arguments.replace.empty() ? pointersSuiting(entry, network) : arguments.replace;
  if (entry.pointers.empty())
    fail("{} has no place for '{}'; --list shows those it has", arguments.into, entry.name);
  if (arguments.startsAtResume && !Dl4jPlan(set, network).late.empty()) startWhereItResumes(set, 0, network);
  set.run.requireValid();
  saveDl4jCopy(arguments.into, set, arguments.output);
  const Dl4jPlan plan(set, network);
  for (const Notes* notes : {&plan.changes, &plan.cautions}) std::ranges::for_each(*notes, printNote);
  if (!plan.late.empty()) printNote("--start-at-resume lets the curve begin there.");
}

void run(const ScheduleArguments& arguments, FileGate& gate) {
  const ScheduleExport format = formatNamed(arguments.format);
  std::vector<std::pair<std::int64_t, std::int64_t>> chosen;
  std::ranges::transform(arguments.at, std::back_inserter(chosen), parseCounters);
  if (!chosen.empty() && !(arguments.format + arguments.output + arguments.into).empty())
    failUsage("--at only prints values");
  if (arguments.into.empty() ? !arguments.replace.empty() || arguments.startsAtResume
                             : arguments.output.empty() || !arguments.format.empty())
    failUsage("--into goes with -o and without --to, and --replace and --start-at-resume go with --into");
  const std::optional<double> tolerance = parseNumber(arguments.tolerance);
  if (!arguments.tolerance.empty() && !(tolerance >= 0.0 && tolerance < 1.0))
    failUsage("--tolerance must be a number from 0 to below 1");

  gate.writes(arguments.output, arguments.into.empty() ? FileRole::Export : FileRole::Dl4jNetwork);
  gate.reads(arguments.into, FileRole::Dl4jNetwork);
  const ScheduleFile file = arguments.fits ? fittedToLog(arguments) : loadSchedules(arguments.file);
  gate.reads(arguments.file,
             file.format == ScheduleFile::Format::Dl4j ? FileRole::Dl4jNetwork : FileRole::Schedule);
  for (const std::string& remark : file.notes) printNote(remark);
  if (arguments.list) return printList(file);
  NamedSchedule entry = picked(arguments, file);
  const TrainingRun training = runOf(arguments, file, entry.schedule);
  if (tolerance) entry.schedule = toMapSchedule(entry.schedule, training, *tolerance);

  if (!arguments.into.empty()) return writeInto(arguments, {training, {entry}});
  printNote(noteOnExport(entry, training, format));
  if (!arguments.output.empty()) return exportSchedule(entry, training, format, arguments.output);
  if (chosen.empty())
    return writeSchedule(entry, training, format, [](std::string_view piece) { fmt::print("{}", piece); });
  fmt::print("iteration,epoch,value\n");
  for (const auto& [iteration, epoch] : chosen)
    fmt::print("{},{},{}\n", iteration, epoch, entry.schedule.valueAt(iteration, epoch));
}

}  // namespace

Command scheduleCommand() {
  const auto arguments = std::make_shared<ScheduleArguments>();
  return {"schedule",
          "Print a schedule's values as CSV, or convert it",
          {{"FILE", &arguments->file, "",
            "A Graphwright or ND4J schedule, a DL4J configuration or model, a PyTorch scheduler's "
            "description, a constructor's call, or a table",
            true},
           {"--steps", &arguments->steps, "N", "How many iterations to print or to cover"},
           {"--iterations-per-epoch", &arguments->iterationsPerEpoch, "K",
            "How the epoch follows the iteration (1)"},
           {"--at", &arguments->at, "ITERATION:EPOCH", "Print this position instead; may be repeated"},
           {"--list", &arguments->list, "", "List the file's schedules"},
           {"--pick", &arguments->pick, "POINTER", "Choose one of them, by its JSON pointer or its name"},
           {"--tolerance", &arguments->tolerance, "FRACTION",
            "Turn it into a map schedule that stays this close to each value"},
           {"--to", &arguments->format, "FORMAT", "nd4j, pytorch, java, csv or json"},
           {"--into", &arguments->into, "MODEL", "Write it into a copy of this DL4J configuration or model"},
           {"--replace", &arguments->replace, "POINTER",
            "Where in MODEL it goes; may be repeated (every updater's rate)"},
           {"--start-at-resume", &arguments->startsAtResume, "",
            "Let the curve begin at MODEL's iterationCount or epochCount"},
           {"--fit", &arguments->fits, "",
            "Take FILE as a log, and use the standard kind that is closest to its rates"},
           {"-o,--output", &arguments->output, "OUT", "Where to write, instead of standard output"}},
          [arguments](FileGate& gate) { run(*arguments, gate); }};
}

}  // namespace gw

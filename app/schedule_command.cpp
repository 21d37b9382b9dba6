#include <algorithm>
#include <limits>
#include <memory>

#include "app/command.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/schedule/nd4j_json.h"

namespace gw {
namespace {

constexpr std::int64_t kLargestCounter = std::numeric_limits<std::int32_t>::max();

struct Arguments {
  std::string file;
  std::int64_t steps = 100;
  std::int64_t iterationsPerEpoch = 1;
  std::vector<std::string> at;
};

std::pair<std::int32_t, std::int32_t> parseCounters(const std::string& text) {
  const auto counter = [&](std::string_view part) {
    const std::optional<std::int64_t> number = parseInteger(part);
    if (!number || *number < -kLargestCounter || *number > kLargestCounter)
      failUsage("--at takes ITERATION:EPOCH, not '{}'", text);
    return static_cast<std::int32_t>(*number);
  };
  const std::size_t colon = text.find(':');
  return {counter(text.substr(0, colon)), counter(colon == std::string::npos ? "" : text.substr(colon + 1))};
}

void run(const Arguments& arguments) {
  if (arguments.steps < 0 || arguments.steps > kLargestCounter)
    failUsage("--steps must be between 0 and {}", kLargestCounter);
  if (arguments.iterationsPerEpoch < 1) failUsage("--iterations-per-epoch must be at least 1");
  std::vector<std::pair<std::int32_t, std::int32_t>> chosen;
  std::ranges::transform(arguments.at, std::back_inserter(chosen), parseCounters);

  const MapSchedule schedule = loadSchedule(arguments.file);
  const auto print = [&](std::int32_t iteration, std::int32_t epoch) {
    fmt::print("{},{},{}\n", iteration, epoch, schedule.valueAt(iteration, epoch));
  };
  fmt::print("iteration,epoch,value\n");
  for (const auto& [iteration, epoch] : chosen) print(iteration, epoch);
  for (std::int32_t step = 0; chosen.empty() && step < arguments.steps; ++step) {
    print(step, static_cast<std::int32_t>(step / arguments.iterationsPerEpoch));
  }
}

}  // namespace

Command scheduleCommand() {
  const auto arguments = std::make_shared<Arguments>();
  return {"schedule",
          "Print a schedule's values as CSV",
          {{"FILE", &arguments->file, "", "A MapSchedule in ND4J's JSON", true},
           {"--steps", &arguments->steps, "N", "How many iterations to print (100)"},
           {"--iterations-per-epoch", &arguments->iterationsPerEpoch, "K",
            "How the epoch follows the iteration (1)"},
           {"--at", &arguments->at, "ITERATION:EPOCH", "Print this position instead; may be repeated"}},
          [arguments] { run(*arguments); }};
}

}  // namespace gw

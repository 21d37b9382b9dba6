#include "core/base/error.h"
#include "core/schedule/kinds/kinds.h"

namespace gw::kinds {
namespace {

Parameter initialValue() {
  return level("initialValue", "Initial value");
}

ScheduleKind fixed() {
  return {"FixedSchedule",
          "Fixed",
          Family::Nd4j,
          {level("value", "Value")},
          [](const Schedule& s, double) { return s.numbers()[0]; },
          "return value",
          {{"Value", "", "value", atStart}}};
}

ScheduleKind step() {
  return {"StepSchedule",
          "Step",
          Family::Nd4j,
          {initialValue(),
           number("decayRate", "Decay rate", 0.5),
           {"step", "Step", Type::RealLength, 250, 1, kLastPosition}},
          [](const Schedule& s, double t) {
            const auto [initial, decay, size] = s.first<3>();
            return initial * std::pow(decay, std::floor(t / size));
          },
          "return initialValue * decayRate ** math.floor(t / step)",
          {{"Start", "", "initialValue", atStart}, {"First drop", "step", "decayRate", at<2>}}};
}

ScheduleKind exponential() {
  return {"ExponentialSchedule",
          "Exponential",
          Family::Nd4j,
          {initialValue(), {"gamma", "Gamma", Type::Decay, 0.997, 0}},
          [](const Schedule& s, double t) { return s.numbers()[0] * std::pow(s.numbers()[1], t); },
          "return initialValue * gamma ** t",
          {{"Start", "", "initialValue", atStart}, {"Decay", "", "gamma", atHalfRun}}};
}

ScheduleKind inverse() {
  return {"InverseSchedule",
          "Inverse",
          Family::Nd4j,
          {initialValue(), {"gamma", "Gamma", Type::Slope, 0.005, 0}, number("power", "Power", 1)},
          [](const Schedule& s, double t) {
            const auto [initial, gamma, power] = s.first<3>();
            return initial / std::pow(1 + gamma * t, power);
          },
          "return initialValue / (1 + gamma * t) ** power",
          {{"Start", "", "initialValue", atStart},
           {"Early decay", "", "gamma", [](const Schedule&, double run) { return std::ceil(run / 4); }},
           {"Late decay", "", "power", [](const Schedule&, double run) { return run - 1; }}}};
}

ScheduleKind poly() {
  return {.name = "PolySchedule",
          .title = "Poly",
          .family = Family::Nd4j,
          .parameters = {initialValue(), number("power", "Power", -2, -HUGE_VAL),
                         length("maxIter", "Length", 1000)},
          .value =
              [](const Schedule& s, double t) {
                const auto [initial, power, end] = s.first<3>();
                return t >= end ? 0 : initial * std::pow(1 + t / end, power);
              },
          .python = "return 0.0 if t >= maxIter else initialValue * (1 + t / maxIter) ** power",
          .handles = {{"Start", "", "initialValue", atStart},
                      HandleRule{"End", "maxIter", "power",
                                 [](const Schedule& s, double) { return s.numbers()[2] - 1; }}
                          .asEnd()},
          .warning = [](const Schedule& s, double) -> Warning {
            if (s.numbers()[1] <= 0) return std::nullopt;
            return ScheduleWarning{
                "ND4J's Poly rises with a positive power, and then drops to 0. A negative power decays.",
                s.numbers()[2] - 1};
          }};
}

ScheduleKind sigmoid() {
  return {.name = "SigmoidSchedule",
          .title = "Sigmoid",
          .family = Family::Nd4j,
          .parameters = {level("initialValue", "Height"),
                         {"gamma", "Gamma", Type::Slope, -0.012},
                         length("stepSize", "Midpoint", 500, 0)},
          .value =
              [](const Schedule& s, double t) {
                const auto [height, gamma, middle] = s.first<3>();
                return height / (1 + std::exp(-gamma * (t - middle)));
              },
          .python = "return initialValue / (1 + math.exp(min(-gamma * (t - stepSize), 709)))",
          .handles = {{"Midpoint", "stepSize", "initialValue", at<2>},
                      {"Steepness", "", "gamma",
                       [](const Schedule& s, double run) { return s.numbers()[2] + std::ceil(run / 10); }}},
          .warning = [](const Schedule& s, double) -> Warning {
            if (s.numbers()[1] <= 0) return std::nullopt;
            return ScheduleWarning{"ND4J's Sigmoid rises with a positive gamma. A negative one decays.",
                                   s.numbers()[2]};
          }};
}

/// How long it climbs. A file may state that itself, and then ND4J believes the file.
double climbOf(const Schedule& cycle, double /*run*/ = 0) {
  const std::vector<double>& numbers = cycle.numbers();
  return std::isnan(numbers[5]) ? std::trunc((numbers[2] - numbers[3]) / 2) : numbers[5];
}

double cycleValue(const Schedule& cycle, double t) {
  const auto [low, high, period, annealing, decay, givenClimb, givenIncrement] = cycle.first<7>();
  if (period == 0) fail("a CycleSchedule whose cycleLength is 0 has no values");
  const double climb = climbOf(cycle);
  const double increment =
      std::isnan(givenIncrement) ? (high - low) / std::trunc((period - annealing) / 2) : givenIncrement;
  const double within = std::fmod(t, period);
  if (within < climb) return low + increment * within;
  if (within < 2 * climb) return high - increment * (within - climb);
  return low * std::pow(decay, annealing - (period - within));
}

Warning cycleWarning(const Schedule& cycle, double /*run*/) {
  const auto [low, high, period, annealing, decay, givenClimb, givenIncrement] = cycle.first<7>();
  if (!std::isnan(givenClimb) || !std::isnan(givenIncrement))
    return ScheduleWarning{
        "The file states its own stepSize or increment, which ND4J prefers to the other settings. Clear them "
        "to drag freely.",
        climbOf(cycle)};
  if (std::fmod(period - annealing, 2) == 0 || decay == 1) return std::nullopt;
  return ScheduleWarning{
      "ND4J's Cycle spikes for one step when the cycle's length less the annealing is odd.",
      2 * climbOf(cycle)};
}

ScheduleKind cycle() {
  return {.name = "CycleSchedule",
          .title = "Cycle",
          .family = Family::Nd4j,
          .parameters = {level("initialLearningRate", "Initial value", 0.01),
                         level("maxLearningRate", "Peak"),
                         length("cycleLength", "Cycle length", 500),
                         length("annealingLength", "Annealing length", 100, 0),
                         {"annealingDecay", "Annealing decay", Type::Decay, 0.97, 0},
                         length("stepSize", "Stated step size", kUnset, 0).orElse(kUnset),
                         number("increment", "Stated increment", kUnset).orElse(kUnset)},
          .value = cycleValue,
          .python = R"(derived = int((cycleLength - annealingLength) / 2)
climb = derived if stepSize is None else stepSize
within = t % cycleLength
if within >= 2 * climb:
    return initialLearningRate * annealingDecay ** (annealingLength - (cycleLength - within))
if increment is None:
    increment = (maxLearningRate - initialLearningRate) / derived
if within < climb:
    return initialLearningRate + increment * within
return maxLearningRate - increment * (within - climb))",
          .handles = {{"Start", "", "initialLearningRate", atStart},
                      {"Peak", "", "maxLearningRate", climbOf, valueOf<1>},
                      {"Annealing", "annealingLength", "",
                       [](const Schedule& s, double) { return s.numbers()[2] - s.numbers()[3]; }},
                      {"Period", "cycleLength", "", at<2>}},
          .warning = cycleWarning,
          .period = valueOf<2>};
}

double rampFactor(const Schedule& ramp, double iteration) {
  const double steps = ramp.numbers()[0];
  return iteration < steps - 1 ? (iteration + 1) / steps : 1;
}

ScheduleKind ramp() {
  return {
      .name = "RampSchedule",
      .title = "Ramp over…",
      .family = Family::Nd4j,
      .parameters = {length("numIter", "Ramp iterations", 100)},
      .value = [](const Schedule& s, double t) { return rampFactor(s, t) * s.parts()[0].valueAt(t); },
      .python = "return part(t) * min((t + 1) / numIter, 1)",
      .handles = {{"End of ramp", "numIter", "",
                   [](const Schedule& s, double) {
                     return s.unit() == ScheduleUnit::Epoch ? kUnset : s.numbers()[0] - 1;
                   }}},
      .parts = ScheduleKind::Parts::One,
      .warning = [](const Schedule&, double) -> Warning {
        return ScheduleWarning{"ND4J cannot save a RampSchedule, so its JSON is written as a map."};
      },
      .spanOfPart = [](const Schedule&, std::size_t) { return std::pair(0.0, HUGE_VAL); },
      .valueByEpoch = [](const Schedule& s, double iteration,
                         double epoch) { return rampFactor(s, iteration) * s.parts()[0].valueAt(epoch); }};
}

ScheduleKind cosineWarmup() {
  return {"CosineWarmupSchedule",
          "Cosine with warm-up",
          Family::Nd4j,
          {level("maxLR", "Peak"), level("minLR", "Floor", 0.005),
           length("warmupSteps", "Warm-up length", 100, 0), length("totalSteps", "Total length", 1000)},
          [](const Schedule& s, double t) {
            const auto [high, low, warmup, total] = s.first<4>();
            if (t < warmup) return high * t / warmup;
            return t >= total ? low : low + (high - low) * halfCosine((t - warmup) / (total - warmup));
          },
          R"(if t < warmupSteps:
    return maxLR * t / warmupSteps
if t >= totalSteps:
    return minLR
return minLR + (maxLR - minLR) / 2 * (1 + math.cos(math.pi * (t - warmupSteps) / (totalSteps - warmupSteps))))",
          {{"End of warm-up", "warmupSteps", "maxLR", at<2>, valueOf<0>},
           HandleRule{"Floor", "totalSteps", "minLR", at<3>, valueOf<1>}.asEnd()}};
}

}  // namespace

std::vector<ScheduleKind> nd4j() {
  return {fixed(), step(), exponential(), inverse(), poly(), sigmoid(), cycle(), ramp(), cosineWarmup()};
}

}  // namespace gw::kinds

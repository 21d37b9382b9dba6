#include "core/schedule/kinds/kinds.h"

namespace gw::kinds {
namespace {

/// The optimizer's own rate, which most schedulers multiply.
Parameter baseRate() {
  return level("base_lr", "Base rate");
}

constexpr HandleRule kStart{"Start", "", "base_lr", atStart};

ScheduleKind stepLr() {
  return {"StepLR",
          "StepLR",
          Family::PyTorch,
          {baseRate(), length("step_size", "Step size", 250), number("gamma", "Gamma", 0.5).orElse(0.1)},
          [](const Schedule& s, double t) {
            const auto [base, size, gamma] = s.first<3>();
            return base * std::pow(gamma, std::floor(t / size));
          },
          "return base_lr * gamma ** (t // step_size)",
          {kStart, {"First drop", "step_size", "gamma", at<1>}}};
}

ScheduleKind multiStepLr() {
  return {
      .name = "MultiStepLR",
      .title = "MultiStepLR",
      .family = Family::PyTorch,
      .parameters = {baseRate(), number("gamma", "Gamma", 0.3).orElse(0.1)},
      .value =
          [](const Schedule& s, double t) {
            return s.numbers()[0] * std::pow(s.numbers()[1], static_cast<double>(s.pointsUpTo(t)));
          },
      .python = "return base_lr * gamma ** bisect.bisect_right(points, t)",
      .handles = {kStart, {"Last level", "", "gamma", [](const Schedule&, double run) { return run - 1; }}},
      .points = ScheduleKind::Points::Milestones};
}

ScheduleKind constantLr() {
  return {.name = "ConstantLR",
          .title = "ConstantLR",
          .family = Family::PyTorch,
          .parameters = {baseRate(), number("factor", "Factor", 0.3, 0, 1).orElse(1.0 / 3),
                         length("total_iters", "Length", 200, 0).orElse(5)},
          .value = [](const Schedule& s,
                      double t) { return s.numbers()[0] * (t < s.numbers()[2] ? s.numbers()[1] : 1); },
          .python = "return base_lr * (factor if t < total_iters else 1)",
          .handles = {{"Start", "", "factor", atStart}, {"Full rate", "total_iters", "base_lr", at<2>}},
          .defeatsLibrary = [](const Schedule& s) { return s.numbers()[1] == 0 || s.numbers()[2] == 0; }};
}

ScheduleKind linearLr() {
  return {"LinearLR",
          "LinearLR",
          Family::PyTorch,
          {baseRate(), number("start_factor", "Start factor", 1, 1e-300, 1).orElse(1.0 / 3),
           number("end_factor", "End factor", 0.1, 0, 1).orElse(1),
           length("total_iters", "Length", 800).orElse(5)},
          [](const Schedule& s, double t) {
            const auto [base, start, end, total] = s.first<4>();
            return base * (start + (end - start) * std::min(t, total) / total);
          },
          "return base_lr * (start_factor + (end_factor - start_factor) * min(t, total_iters) / total_iters)",
          {{"Start", "", "start_factor", atStart},
           HandleRule{"End", "total_iters", "end_factor", at<3>}.asEnd()}};
}

ScheduleKind exponentialLr() {
  return {"ExponentialLR",
          "ExponentialLR",
          Family::PyTorch,
          {baseRate(), {"gamma", "Gamma", Type::Decay, 0.997, 0}},
          [](const Schedule& s, double t) { return s.numbers()[0] * std::pow(s.numbers()[1], t); },
          "return base_lr * gamma ** t",
          {kStart, {"Decay", "", "gamma", atHalfRun}}};
}

ScheduleKind polynomialLr() {
  return {
      "PolynomialLR",
      "PolynomialLR",
      Family::PyTorch,
      {baseRate(), length("total_iters", "Length", 1000).orElse(5), number("power", "Power", 2).orElse(1)},
      [](const Schedule& s, double t) {
        const auto [base, total, power] = s.first<3>();
        return base * std::pow(1 - std::min(t, total) / total, power);
      },
      "return base_lr * (1 - min(t, total_iters) / total_iters) ** power",
      {kStart,
       {"Bend", "", "power", [](const Schedule& s, double) { return std::floor(s.numbers()[1] / 2); }},
       HandleRule{"End", "total_iters", "", at<1>}.asEnd()}};
}

ScheduleKind cosineAnnealingLr() {
  return {
      .name = "CosineAnnealingLR",
      .title = "CosineAnnealingLR",
      .family = Family::PyTorch,
      .parameters = {baseRate(), length("T_max", "Length", 1000), level("eta_min", "Floor", 0.005).orElse(0)},
      .value =
          [](const Schedule& s, double t) {
            const auto [base, total, floor] = s.first<3>();
            return floor + (base - floor) * halfCosine(t / total);
          },
      .python = "return eta_min + (base_lr - eta_min) * (1 + math.cos(math.pi * t / T_max)) / 2",
      .handles = {kStart, HandleRule{"Floor", "T_max", "eta_min", at<1>}.asEnd()},
      .warning = [](const Schedule& s, double run) -> Warning {
        if (run <= s.numbers()[1] + 1) return std::nullopt;
        return ScheduleWarning{
            "CosineAnnealingLR rises again after T_max, which comes before the end of the run.",
            s.numbers()[1]};
      }};
}

double warmRestartsValue(const Schedule& schedule, double t) {
  auto [base, period, growth, floor] = schedule.first<4>();
  if (growth == 1) t = std::fmod(t, period);
  for (; t >= period; period *= growth) t -= period;
  return floor + (base - floor) * halfCosine(t / period);
}

ScheduleKind warmRestarts() {
  return {"CosineAnnealingWarmRestarts",
          "CosineAnnealingWarmRestarts",
          Family::PyTorch,
          {baseRate(),
           length("T_0", "First period", 250),
           {"T_mult", "Period factor", Type::Count, 1, 1, kLastPosition, 1},
           level("eta_min", "Floor", 0.005).orElse(0)},
          warmRestartsValue,
          R"(period = T_0
if T_mult == 1:
    t %= period
while t >= period:
    t -= period
    period *= T_mult
return eta_min + (base_lr - eta_min) * (1 + math.cos(math.pi * t / period)) / 2)",
          {kStart, {"Period", "T_0", "eta_min", at<1>, valueOf<3>}}};
}

double oneCyclePeak(const Schedule& schedule, double /*run*/ = 0) {
  return schedule.numbers()[2] * schedule.numbers()[1] - 1;
}

double oneCycleThrough(const Schedule& schedule, double t, double initial, double peak, double last) {
  const double total = schedule.numbers()[1];
  const double top = oneCyclePeak(schedule);
  const auto between = [&, linear = schedule.numbers()[3] != 0](double start, double end, double from,
                                                                double to) {
    const double done = end == start ? 1 : (t - start) / (end - start);
    return linear ? from + (to - from) * done : to + (from - to) * halfCosine(done);
  };
  t = std::min(t, total);  // PyTorch has no value after that.
  if (t <= top) return between(0, top, initial, peak);
  if (schedule.numbers()[6] == 0) return between(top, total - 1, peak, last);
  return t <= 2 * top ? between(top, 2 * top, peak, initial) : between(2 * top, total - 1, initial, last);
}

double oneCycleValue(const Schedule& schedule, double t) {
  const double initial = schedule.numbers()[0] / schedule.numbers()[4];
  return oneCycleThrough(schedule, t, initial, schedule.numbers()[0], initial / schedule.numbers()[5]);
}

double oneCycleMomentum(const Schedule& schedule, double t) {
  const double most = schedule.number("max_momentum");
  return oneCycleThrough(schedule, t, most, schedule.number("base_momentum"), most);
}

std::vector<Parameter> withMomentum(std::vector<Parameter> own, double low, double high) {
  own.insert(own.end(), {flag("cycle_momentum", "Cycle momentum", true),
                         number("base_momentum", "Least momentum", low).orElse(low),
                         number("max_momentum", "Most momentum", high).orElse(high)});
  return own;
}

ScheduleKind oneCycleLr() {
  return {.name = "OneCycleLR",
          .title = "OneCycleLR",
          .family = Family::PyTorch,
          .parameters = withMomentum({level("max_lr", "Peak"), length("total_steps", "Total length", 1000),
                                      number("pct_start", "Share rising", 0.3, 0, 1).orElse(0.3),
                                      choice("anneal_strategy", "Shape", {"cos", "linear"}),
                                      number("div_factor", "Start divisor", 25, 1e-300).orElse(25),
                                      number("final_div_factor", "End divisor", 1e4, 1e-300).orElse(1e4),
                                      flag("three_phase", "Three phases", false)},
                                     0.85, 0.95),
          .value = oneCycleValue,
          .python = R"(initial = max_lr / div_factor
top = pct_start * total_steps - 1
corners = [(0, initial), (top, max_lr)] + [(2 * top, initial)] * three_phase
corners.append((total_steps - 1, initial / final_div_factor))
t = min(t, total_steps)
for (start, low), (end, high) in zip(corners, corners[1:]):
    if t <= end:
        break
share = (t - start) / (end - start) if end != start else 1
if anneal_strategy == "cos":
    return high + (low - high) * (1 + math.cos(math.pi * share)) / 2
return low + (high - low) * share)",
          .handles = {{"Start", "", "div_factor", atStart},
                      {"Peak", "pct_start", "max_lr", oneCyclePeak, valueOf<0>},
                      HandleRule{"End", "total_steps", "final_div_factor",
                                 [](const Schedule& s, double) { return s.numbers()[1] - 1; }}
                          .asEnd()},
          .warning = [](const Schedule& s, double run) -> Warning {
            if (run <= s.numbers()[1]) return std::nullopt;
            return ScheduleWarning{
                "OneCycleLR raises an error after total_steps, which comes before the end of the run.",
                s.numbers()[1]};
          },
          .momentum = oneCycleMomentum,
          .defeatsLibrary =
              [](const Schedule& s) {
                const double top = oneCyclePeak(s);
                return top == 0 || top * (1 + s.number("three_phase")) == s.number("total_steps") - 1;
              }};
}

double cyclicPeriod(const Schedule& schedule) {
  const std::vector<double>& numbers = schedule.numbers();
  return numbers[2] + (std::isnan(numbers[3]) ? numbers[2] : numbers[3]);
}

double cyclicBetween(const Schedule& schedule, double t, double base, double peak) {
  const double up = schedule.numbers()[2];
  const double mode = schedule.numbers()[4];
  const double gamma = schedule.numbers()[5];
  const double period = cyclicPeriod(schedule);
  const double round = std::floor(t / period);
  const double within = t - round * period;
  const double height = within <= up ? within / up : (period - within) / (period - up);
  return base + (peak - base) * height * (mode == 2 ? std::pow(gamma, t) : std::exp2(-round * mode));
}

ScheduleKind cyclicLr() {
  return {.name = "CyclicLR",
          .title = "CyclicLR",
          .family = Family::PyTorch,
          .parameters = withMomentum({level("base_lr", "Base rate", 0.01),
                                      level("max_lr", "Peak"),
                                      length("step_size_up", "Rising length", 125).orElse(2000),
                                      length("step_size_down", "Falling length", 125).orElse(kUnset),
                                      choice("mode", "Mode", {"triangular", "triangular2", "exp_range"}),
                                      {"gamma", "Gamma", Type::Decay, 1, 0, HUGE_VAL, 1}},
                                     0.8, 0.9),
          .value = [](const Schedule& s,
                      double t) { return cyclicBetween(s, t, s.numbers()[0], s.numbers()[1]); },
          .python = R"(down = step_size_down or step_size_up
cycle, within = divmod(t, step_size_up + down)
height = within / step_size_up if within <= step_size_up else 1 - (within - step_size_up) / down
scale = {"triangular": 1, "triangular2": 0.5 ** cycle, "exp_range": gamma ** t}[mode]
return base_lr + (max_lr - base_lr) * height * scale)",
          .handles = {kStart,
                      {"Peak", "step_size_up", "max_lr", at<2>},
                      {"Period", "step_size_down", "",
                       [](const Schedule& s, double) { return cyclicPeriod(s); }}},
          .period = cyclicPeriod,
          .momentum =
              [](const Schedule& s, double t) {
                return cyclicBetween(s, t, s.number("max_momentum"), s.number("base_momentum"));
              }};
}

}  // namespace

std::vector<ScheduleKind> pytorch() {
  return {stepLr(),       multiStepLr(),       constantLr(),   linearLr(),   exponentialLr(),
          polynomialLr(), cosineAnnealingLr(), warmRestarts(), oneCycleLr(), cyclicLr()};
}

}  // namespace gw::kinds

#include "core/schedule/kinds/kinds.h"

namespace gw::kinds {
namespace {

/// They all start with the peak and the length of the warm-up.
std::vector<Parameter> afterWarmup(std::vector<Parameter> own) {
  own.insert(own.begin(), {level("base_lr", "Peak"), length("num_warmup_steps", "Warm-up length", 100, 0)});
  return own;
}

Parameter totalLength() {
  return length("num_training_steps", "Total length", 1000);
}

constexpr HandleRule kPeak{"End of warm-up", "num_warmup_steps", "base_lr", at<1>, valueOf<0>};
constexpr HandleRule kEnd = HandleRule{"End", "num_training_steps", "", at<2>}.asEnd();

/// `Factor` gives the share of the peak once the linear warm-up is over.
template <double (*Factor)(const Schedule&, double)>
double warmedUp(const Schedule& schedule, double t) {
  const auto [peak, warmup] = schedule.first<2>();
  return peak * (t < warmup ? t / std::max(warmup, 1.0) : Factor(schedule, t));
}

std::string pythonAfterWarmup(const std::string& rest) {
  return "if t < num_warmup_steps:\n    return base_lr * t / num_warmup_steps\n" + rest;
}

std::string pythonOfProgress(const std::string& rest) {
  return pythonAfterWarmup(
      "progress = (t - num_warmup_steps) / max(1, num_training_steps - num_warmup_steps)\n" + rest);
}

double progressOf(const Schedule& schedule, double t) {
  const auto [peak, warmup, total] = schedule.first<3>();
  return (t - warmup) / std::max(total - warmup, 1.0);
}

double constantFactor(const Schedule& /*schedule*/, double /*t*/) {
  return 1;
}

double linearFactor(const Schedule& schedule, double t) {
  const auto [peak, warmup, total] = schedule.first<3>();
  return std::max(0.0, (total - t) / std::max(total - warmup, 1.0));
}

double cosineFactor(const Schedule& schedule, double t) {
  return halfCosine(2 * schedule.numbers()[3] * progressOf(schedule, t));
}

double flooredCosineFactor(const Schedule& schedule, double t) {
  const double floor = schedule.numbers()[4];
  return cosineFactor(schedule, t) * (1 - floor) + floor;
}

double restartsFactor(const Schedule& schedule, double t) {
  const double progress = progressOf(schedule, t);
  return progress >= 1 ? 0 : halfCosine(std::fmod(schedule.numbers()[3] * progress, 1));
}

double polynomialFactor(const Schedule& schedule, double t) {
  const auto [peak, warmup, total, end, power] = schedule.first<5>();
  return ((peak - end) * (t > total ? 0 : std::pow(1 - progressOf(schedule, t), power)) + end) / peak;
}

double inverseRootFactor(const Schedule& schedule, double t) {
  const auto [peak, warmup, given] = schedule.first<3>();
  const double timescale = std::isnan(given) ? (warmup > 0 ? warmup : 10'000) : given;
  return 1 / std::sqrt((t + timescale - warmup) / timescale);
}

double startOfDecay(const Schedule& schedule, double /*run*/ = 0) {
  return schedule.numbers()[1] + schedule.numbers()[2];
}

double stableDecayValue(const Schedule& schedule, double t) {
  const auto [peak, warmup, stable, decay, warmupShape, decayShape, floor, cycles] = schedule.first<8>();
  double factor = t < warmup + stable ? 1 : 0;
  if (t < warmup) {
    const double done = t / std::max(warmup, 1.0);
    factor = std::array{done, 1 - halfCosine(done), 1 - std::sqrt(1 - done)}.at(
        static_cast<std::size_t>(warmupShape));
  } else if (t >= warmup + stable && t < warmup + stable + decay) {
    const double done = (t - warmup - stable) / decay;
    factor = std::array{halfCosine(2 * cycles * done), 1 - done, 1 - std::sqrt(done)}.at(
        static_cast<std::size_t>(decayShape));
  }
  return peak * (factor * (1 - floor) + floor);
}

ScheduleKind stableDecay() {
  return {"get_wsd_schedule",
          "Warm-up, stable, decay",
          Family::Transformers,
          afterWarmup({length("num_stable_steps", "Stable length", 650, 0),
                       length("num_decay_steps", "Decay length", 250, 0),
                       choice("warmup_type", "Warm-up shape", {"linear", "cosine", "1-sqrt"}),
                       choice("decay_type", "Decay shape", {"cosine", "linear", "1-sqrt"}),
                       number("min_lr_ratio", "Floor's share", 0.05, 0, 1).orElse(0),
                       number("num_cycles", "Cycles", 0.5).orElse(0.5)}),
          stableDecayValue,
          R"(decayed = t - num_warmup_steps - num_stable_steps
factor = 1 if decayed < 0 else 0
if t < num_warmup_steps:
    done = t / num_warmup_steps
    factor = {"linear": done, "cosine": (1 - math.cos(math.pi * done)) / 2, "1-sqrt": 1 - math.sqrt(1 - done)}[warmup_type]
elif 0 <= decayed < num_decay_steps:
    done = decayed / num_decay_steps
    wave = (1 + math.cos(2 * math.pi * num_cycles * done)) / 2
    factor = {"linear": 1 - done, "cosine": wave, "1-sqrt": 1 - math.sqrt(done)}[decay_type]
return base_lr * (factor * (1 - min_lr_ratio) + min_lr_ratio))",
          {kPeak,
           {"Start of decay", "num_stable_steps", "", startOfDecay},
           HandleRule{"Floor", "num_decay_steps", "min_lr_ratio",
                      [](const Schedule& s, double) { return startOfDecay(s) + s.numbers()[3]; }}
               .asEnd()}};
}

}  // namespace

std::vector<ScheduleKind> transformers() {
  const Parameter cycles = number("num_cycles", "Cycles", 0.5).orElse(0.5);
  return {{"get_constant_schedule_with_warmup",
           "Warm-up, constant",
           Family::Transformers,
           afterWarmup({}),
           warmedUp<constantFactor>,
           pythonAfterWarmup("return base_lr"),
           {kPeak}},
          {"get_linear_schedule_with_warmup",
           "Warm-up, linear",
           Family::Transformers,
           afterWarmup({totalLength()}),
           warmedUp<linearFactor>,
           pythonAfterWarmup("return base_lr * max(0, (num_training_steps - t) / max(1, num_training_steps - "
                             "num_warmup_steps))"),
           {kPeak, kEnd}},
          {"get_cosine_schedule_with_warmup",
           "Warm-up, cosine",
           Family::Transformers,
           afterWarmup({totalLength(), cycles}),
           warmedUp<cosineFactor>,
           pythonOfProgress("return base_lr * (1 + math.cos(2 * math.pi * num_cycles * progress)) / 2"),
           {kPeak, kEnd}},
          {"get_cosine_with_min_lr_schedule_with_warmup",
           "Warm-up, cosine to a floor",
           Family::Transformers,
           afterWarmup({totalLength(), cycles, number("min_lr_rate", "Floor's share", 0.1, 0, 1)}),
           warmedUp<flooredCosineFactor>,
           pythonOfProgress("wave = (1 + math.cos(2 * math.pi * num_cycles * progress)) / 2\nreturn base_lr "
                            "* (wave * (1 - min_lr_rate) + min_lr_rate)"),
           {kPeak, HandleRule{"Floor", "num_training_steps", "min_lr_rate", at<2>}.asEnd()}},
          {"get_cosine_with_hard_restarts_schedule_with_warmup",
           "Warm-up, cosine with restarts",
           Family::Transformers,
           afterWarmup({totalLength(), number("num_cycles", "Cycles", 3).orElse(1)}),
           warmedUp<restartsFactor>,
           pythonOfProgress("return 0.0 if progress >= 1 else base_lr * (1 + math.cos(math.pi * (num_cycles "
                            "* progress % 1))) / 2"),
           {kPeak, kEnd}},
          {"get_polynomial_decay_schedule_with_warmup",
           "Warm-up, polynomial",
           Family::Transformers,
           afterWarmup({totalLength(), level("lr_end", "Floor", 0.005).orElse(1e-7),
                        number("power", "Power", 2).orElse(1)}),
           warmedUp<polynomialFactor>,
           pythonOfProgress("return lr_end if t > num_training_steps else (base_lr - lr_end) * (1 - "
                            "progress) ** power + lr_end"),
           {kPeak,
            {"Bend", "", "power",
             [](const Schedule& s, double) { return std::floor((s.numbers()[1] + s.numbers()[2]) / 2); }},
            HandleRule{"Floor", "num_training_steps", "lr_end", at<2>, valueOf<3>}.asEnd()}},
          {"get_inverse_sqrt_schedule",
           "Warm-up, inverse square root",
           Family::Transformers,
           afterWarmup({length("timescale", "Timescale", 100).orElse(kUnset)}),
           warmedUp<inverseRootFactor>,
           pythonAfterWarmup("scale = timescale or num_warmup_steps or 10000\nreturn base_lr / math.sqrt((t "
                             "+ scale - num_warmup_steps) / scale)"),
           {kPeak,
            {"Decay", "", "timescale",
             [](const Schedule& s, double run) { return std::floor((s.numbers()[1] + run) / 2); }}}},
          stableDecay()};
}

}  // namespace gw::kinds

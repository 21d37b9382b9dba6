// PyTorch's ChainedScheduler: at every step each part in turn changes the rate that the one before it left.
#include "core/schedule/kinds/kinds.h"

namespace gw::kinds {
namespace {

bool isCosineAnnealing(const Schedule& part) {
  return part.kind().name == "CosineAnnealingLR";
}

/// Any other part sets the rate, whatever it was.
bool buildsOnRate(const Schedule& part) {
  return isCosineAnnealing(part) ||
         std::ranges::count(std::array<std::string_view, 6>{"StepLR", "MultiStepLR", "ConstantLR", "LinearLR",
                                                            "ExponentialLR", "PolynomialLR"},
                            part.kind().name) > 0;
}

double quotientOrOne(double dividend, double divisor) {
  return divisor == 0 ? 1 : dividend / divisor;
}

double rateAfter(const Schedule& part, double t, double rate) {
  if (!buildsOnRate(part)) return part.valueAt(t);
  const double base = part.numbers()[0];
  if (t < 1 || !isCosineAnnealing(part))
    return rate * quotientOrOne(part.valueAt(t), t < 1 ? base : part.valueAt(t - 1));
  const double total = part.numbers()[1];
  const double floor = part.numbers()[2];
  if (std::fmod(t - 1 - total, 2 * total) == 0) return rate + (base - floor) * (1 - halfCosine(1 / total));
  return floor + (rate - floor) * halfCosine(t / total) / halfCosine((t - 1) / total);
}

double rateAfterAll(const Schedule& chain, double t, double rate) {
  // A CyclicLR takes its first step from the optimizer's initial rate, and only the others from its own.
  double initial = kUnset;
  for (const Schedule& part : chain.parts()) {
    const ScheduleKind& kind = part.kind();
    if (t < 1 && kind.name == "OneCycleLR") initial = part.valueAt(0);
    if (t < 1 && std::isnan(initial) && kind.indexOf("base_lr")) initial = part.number("base_lr");
    rate = t < 1 && kind.name == "CyclicLR" ? initial : rateAfter(part, t, rate);
  }
  return rate;
}

/// A cosine's floor leaves no formula, so the steps are taken one by one. Marks along the way are kept for
/// the next call.
double steppedValue(const Schedule& chain, double t) {
  constexpr double kMostSteps = 1e7;
  constexpr std::int64_t kStride = 16;
  if (t > kMostSteps) return kUnset;
  thread_local std::optional<Schedule> known;
  thread_local std::vector<double> marks;
  if (known != chain) {
    known = chain;
    marks = {rateAfterAll(chain, 0, chain.parts().front().numbers()[0])};
  }
  const auto last = static_cast<std::int64_t>(std::max(t, 0.0));
  const std::int64_t mark = std::min(last / kStride, std::ssize(marks) - 1);
  double rate = marks[mark];
  for (std::int64_t step = mark * kStride + 1; step <= last; ++step) {
    rate = rateAfterAll(chain, static_cast<double>(step), rate);
    if (step % kStride == 0) marks.push_back(rate);
  }
  return rate;
}

double chainedValue(const Schedule& chain, double t) {
  const std::vector<Schedule>& parts = chain.parts();
  if (!std::ranges::all_of(parts, buildsOnRate)) return rateAfterAll(chain, t, 0);
  const auto needsSteps = [t](const Schedule& part) {
    return isCosineAnnealing(part) && (part.numbers()[2] != 0 || t > part.numbers()[1]);
  };
  if (std::ranges::any_of(parts, needsSteps)) return steppedValue(chain, t);
  double rate = parts.front().numbers()[0];
  for (const Schedule& part : parts) rate *= quotientOrOne(part.valueAt(t), part.numbers()[0]);
  return rate;
}

Warning chainWarning(const Schedule& chain, double /*run*/) {
  const auto setter = std::ranges::find_if_not(std::span(chain.parts()).subspan(1), buildsOnRate);
  if (std::to_address(setter) == std::to_address(chain.parts().end())) return std::nullopt;
  return ScheduleWarning{std::string(setter->kind().name) +
                         " sets the rate afresh, so the parts before it have no effect."};
}

}  // namespace

std::vector<ScheduleKind> chained() {
  return {{.name = "ChainedScheduler",
           .title = "ChainedScheduler",
           .family = Family::PyTorch,
           .value = chainedValue,
           .parts = ScheduleKind::Parts::Several,
           .warning = chainWarning,
           .spanOfPart = [](const Schedule&, std::size_t) { return std::pair(0.0, HUGE_VAL); }}};
}

}  // namespace gw::kinds

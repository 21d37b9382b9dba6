#include "core/train/loop/updater.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/base/error.h"
#include "core/base/table.h"
#include "core/base/text.h"

namespace gw {
namespace {

using Rule = kernels::UpdateRule;
using enum Updater::Correction;

constexpr StepRates kAdamRates{1e-3, 0.9};

// The first three follow PyTorch, and the others ND4J.
constexpr std::array<Updater, 13> kUpdaters{{
    {"sgd", "SGD", Rule::Momentum, 1, {1e-3}},
    {"adam", "Adam", Rule::Adam, 2, kAdamRates, 0.999, 1e-8, BothAndEpsilon},
    {"adamw", "AdamW", Rule::Adam, 2, {1e-3, 0.9, 0.01}, 0.999, 1e-8, BothAndEpsilon},
    {"nd4j-adam", "Adam as in ND4J", Rule::Adam, 2, kAdamRates, 0.999, 1e-8, Both},
    {"nesterovs", "Nesterovs", Rule::Nesterov, 1, {0.1, 0.9}},
    {"adamax", "AdaMax", Rule::AdaMax, 2, kAdamRates, 0.999, 1e-8, First},
    {"nadam", "Nadam", Rule::Nadam, 2, kAdamRates, 0.999, 1e-8, First},
    {"amsgrad", "AMSGrad", Rule::AmsGrad, 3, kAdamRates, 0.999, 1e-8, Both},
    {"adabelief", "AdaBelief", Rule::AdaBelief, 2, kAdamRates, 0.999, 1e-14, Both},
    {"adagrad", "AdaGrad", Rule::AdaGrad, 1, {0.1}, 0, 1e-6, None, 1e-6},
    {"rmsprop", "RmsProp", Rule::RmsProp, 1, {0.1}, 0.95, 1e-8, None, 1e-8},
    {"adadelta", "AdaDelta", Rule::AdaDelta, 2, {1}, 0.95, 1e-6, None, 0, false},
    {"noop", "NoOp", Rule::Plain, 0, {1}, 0, 0, None, 0, false},
}};

}  // namespace

kernels::UpdateFactors Updater::factorsAt(std::int64_t step, const StepRates& rates,
                                          const TrainingSettings& settings, double gradientNorm) const {
  const auto steps = static_cast<double>(step + 1);
  const double rate = usesRate ? rates.rate : 1;
  const double first = correction >= First ? 1 - std::pow(rates.momentum, steps) : 1;
  const double second = correction >= Both ? std::sqrt(1 - std::pow(secondDecay, steps)) : 1;
  const double scale = settings.clipNorm > 0 ? std::min(settings.clipNorm / (gradientNorm + 1e-6), 1.0) : 1;
  const auto narrow = [](double number) { return static_cast<float>(number); };
  return {.rule = rule,
          .rate = narrow(rate * second / first),
          .firstDecay = narrow(rates.momentum),
          .secondDecay = narrow(secondDecay),
          .epsilon = narrow(correction == BothAndEpsilon ? epsilon * second : epsilon),
          .gradientScale = narrow(scale),
          .gradientLimit =
              settings.clipValue > 0 ? narrow(settings.clipValue) : std::numeric_limits<float>::max(),
          .l1 = narrow(settings.l1 + rates.l1),
          .l2 = narrow(settings.l2 + rates.l2),
          .shrinkage = narrow(rate * rates.decay + rates.unscaledDecay)};
}

std::span<const Updater> updaters() {
  return kUpdaters;
}

const Updater& updaterNamed(std::string_view name) {
  const auto* found =
      std::ranges::find(kUpdaters, columnKey(name), [](const Updater& one) { return columnKey(one.name); });
  if (found == kUpdaters.end()) {
    failUsage("there is no updater '{}'; choose one of {}", name,
              join(kUpdaters, ", ", [](const Updater& one) { return std::string(one.name); }));
  }
  return *found;
}

}  // namespace gw

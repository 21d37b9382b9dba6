#include "core/train/loop/updater.h"

#include <cmath>

#include <QTest>

#include "tests/support/suite.h"
#include "tests/support/training.h"

using namespace gw;
using namespace gw::testing;

namespace {

/// One weight under the formulas of PyTorch and ND4J, as they document them.
struct ReferenceUpdater {
  std::string_view name;
  double m = 0;
  double v = 0;
  double most = 0;

  double updateFor(double g, double t, double rate) {
    const double firstBias = 1 - std::pow(0.9, t);
    const double secondBias = 1 - std::pow(0.999, t);
    if (name == "noop") return g;
    if (name == "sgd") return rate * (m = 0.9 * m + g);
    if (name == "nesterovs") {
      const double before = std::exchange(m, 0.9 * m - rate * g);
      return 0.9 * before - 1.9 * m;
    }
    if (name == "adagrad") return rate * g / (std::sqrt(1e-6 + (v += g * g)) + 1e-6);
    if (name == "rmsprop")
      return rate * g / (std::sqrt(v = 0.95 * (t == 1 ? 1e-8 : v) + 0.05 * g * g) + 1e-8);
    if (name == "adadelta") {
      v = 0.95 * v + 0.05 * g * g;
      const double step = g * std::sqrt(m + 1e-6) / std::sqrt(v + 1e-6);
      m = 0.95 * m + 0.05 * step * step;
      return step;
    }
    m = 0.9 * m + 0.1 * g;
    if (name == "adamax") return rate / firstBias * m / (v = std::max(0.999 * v, std::abs(g)));
    const double corrected = rate * std::sqrt(secondBias) / firstBias;
    if (name == "adabelief")
      return corrected * m / (std::sqrt(v = 0.999 * v + 0.001 * (g - m) * (g - m) + 1e-14) + 1e-14);
    v = 0.999 * v + 0.001 * g * g;
    if (name == "nadam") return rate * (0.9 * m + 0.1 * g) / firstBias / (std::sqrt(v) + 1e-8);
    if (name == "amsgrad") return corrected * m / (std::sqrt(most = std::max(most, v)) + 1e-8);
    if (name == "nd4j-adam") return corrected * m / (std::sqrt(v) + 1e-8);
    return rate * (m / firstBias) / (std::sqrt(v / secondBias) + 1e-8);
  }
};

/// A weight is repeated often enough to pass through both the vector loop and its remainder.
struct OneWeight {
  static constexpr std::int64_t kCopies = 19;

  OneWeight(const Updater& chosen, float start)
      : updater(chosen),
        weights(kCopies, start),
        moments(3 * kCopies, static_cast<float>(chosen.firstMoment)) {}

  void step(float gradient, const StepRates& rates, const TrainingSettings& settings = {}) {
    const std::vector<float> gradients(kCopies, gradient);
    const kernels::UpdateFactors factors = updater.factorsAt(steps++, rates, settings, std::abs(gradient));
    const kernels::UpdateArrays arrays{gradients.data(),
                                       weights.data(),
                                       {moments.data(), &moments[kCopies], &moments[2 * kCopies]},
                                       weights.data(),
                                       kCopies};
    kernels::gwUpdate(&factors, &arrays);
  }

  const Updater& updater;
  std::vector<float> weights;
  std::vector<float> moments;
  std::int64_t steps = 0;
};

}  // namespace

class UpdaterTest : public QObject {
  Q_OBJECT

 private slots:
  void eachFollowsItsFormula() {
    for (const Updater& updater : updaters()) {
      // Tiny gradients show where epsilon sits.
      for (const double scale : {1.0, 1e-7}) {
        Random random(4);
        OneWeight ours(updater, 0);
        ReferenceUpdater reference{updater.name};
        double expected = 0;
        double travelled = 0;
        for (int step = 1; step <= 30; ++step) {
          const auto gradient = static_cast<float>(scale * random.normal() / step);
          const double update = reference.updateFor(gradient, step, 0.01);
          expected -= update;
          travelled += std::abs(update);
          ours.step(gradient, {0.01, 0.9});
        }
        for (const float found : {ours.weights.front(), ours.weights.back()})
          QVERIFY2(std::abs(found - expected) < 1e-4 * travelled,
                   fmt::format("{} at {}: {}, not {}", updater.name, scale, found, expected).c_str());
      }
    }
  }

  void aGradientOfZeroMovesNothing() {
    for (const Updater& updater : updaters()) {
      OneWeight ours(updater, 2);
      ours.step(0, {0.1, 0.9});
      QCOMPARE(ours.weights, std::vector<float>(OneWeight::kCopies, 2));
    }
  }

  void clipsBeforePenaltiesAndDecaysAfterTheRule() {
    const auto after = [](const TrainingSettings& settings, double decay = 0) {
      OneWeight ours(updaterNamed("SGD"), -2);
      ours.step(10, {0.1, 0, decay}, settings);
      return ours.weights.front();
    };
    QCOMPARE(after({}), -3.0F);
    QCOMPARE(after({.clipNorm = 5}), -2.5F);
    QCOMPARE(after({.clipValue = 1}), -2.1F);
    QCOMPARE(after({.l1 = 3, .clipValue = 1}), -1.8F);
    QCOMPARE(after({.l2 = 0.5}), -2.9F);
    OneWeight decayed(updaterNamed("AdamW"), 2);
    decayed.step(0, {0.1, 0.9, 0.5});
    QCOMPARE(decayed.weights.front(), 1.9F);
  }
};

TEST_SUITE(UpdaterTest)
#include "updater_test.moc"

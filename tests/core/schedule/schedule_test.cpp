#include <cmath>

#include <QTest>

#include "core/base/random.h"
#include "core/base/text.h"
#include "core/schedule/editing.h"
#include "core/schedule/handles.h"
#include "core/schedule/trace.h"
#include "tests/support/models.h"
#include "tests/support/schedules.h"
#include "tests/support/suite.h"

using namespace gw;
using namespace gw::testing;

namespace {

QString valuesOf(const Schedule& schedule, const std::vector<int>& positions) {
  return QString::fromStdString(join(positions, " ", [&](int position) {
    return formatNumber(roundToDigits(schedule.valueAt(position), 4));
  }));
}

QString warningsIn(const Schedule& schedule, std::int64_t steps) {
  return QString::fromStdString(
      join(warningsOf(schedule, {steps}), " | ", [](const ScheduleWarning& warning) {
        return formatNumber(warning.position.value_or(-1)) + ": " + warning.text;
      }));
}

Schedule make(std::string_view kind, std::vector<double> numbers, std::vector<SchedulePoint> points = {},
              std::vector<Schedule> parts = {}) {
  return {kindNamed(kind), std::move(numbers), std::move(points), std::move(parts)};
}

}  // namespace

class ScheduleTest : public QObject {
  Q_OBJECT

 private slots:
  void aMapHoldsEachValueUntilTheNextPoint() {
    const Schedule map = Schedule::map(ScheduleUnit::Iteration, {{0, 0.5}, {1000, 1e-4}, {200, 0.25}});
    QCOMPARE(map.valueAt(199, 5000), 0.5);
    QCOMPARE(map.valueAt(200, 0), 0.25);
    QCOMPARE(map.valueAt(INT32_MAX, 0), 1e-4);
    QCOMPARE(map.withUnit(ScheduleUnit::Epoch).valueAt(5000, 200), 0.25);
    VERIFY_CONTAINS(errorOf([&] { map.valueAt(-1, 0); }), "no value at position -1");
  }

  void nd4jsKindsKeepTheirQuirks() {
    QCOMPARE(valuesOf(make("StepSchedule", {1, 0.5, 2.5}), {2, 3, 5}), "1 0.5 0.25");
    QCOMPARE(valuesOf(make("ExponentialSchedule", {2, 0.5}), {0, 3}), "2 0.25");
    QCOMPARE(valuesOf(make("InverseSchedule", {1, 0.5, 2}), {0, 2}), "1 0.25");
    QCOMPARE(valuesOf(make("PolySchedule", {1, 2, 100}), {0, 99, 100}), "1 3.96 0");
    QCOMPARE(valuesOf(make("SigmoidSchedule", {1, 0.5, 10}), {10, 12}), "0.5 0.7311");
    QCOMPARE(valuesOf(make("CycleSchedule", {1, 5, 12, 3, 0.5, kUnset, kUnset}), {0, 4, 7, 8, 9, 11, 12}),
             "1 5 2 2 1 0.25 1");
    QCOMPARE(valuesOf(make("CosineWarmupSchedule", {1, 0.2, 10, 30}), {5, 20, 40}), "0.5 0.6 0.2");
    const Schedule ramp =
        make("RampSchedule", {10}, {}, {make("StepSchedule", {1, 0.5, 1})}).withUnit(ScheduleUnit::Epoch);
    QCOMPARE(ramp.valueAt(4, 1), 0.25);
  }

  void pyTorchsAndTransformersKindsFollowTheirLibraries() {
    const auto valuesBy = [](const char* name, const char* arguments, const std::vector<int>& positions) {
      return valuesOf(scheduleIn(torchJson(name, arguments)), positions);
    };
    QCOMPARE(valuesBy("StepLR", R"("step_size": 10)", {9, 10}), "0.1 0.01");
    QCOMPARE(valuesBy("MultiStepLR", R"("milestones": [3, 3, 0], "gamma": 0.5)", {0, 3}), "0.05 0.0125");
    QCOMPARE(valuesBy("ConstantLR", R"("factor": 0.5)", {4, 5}), "0.05 0.1");
    QCOMPARE(valuesBy("LinearLR", R"("start_factor": 0.5, "total_iters": 4)", {2, 9}), "0.075 0.1");
    QCOMPARE(valuesBy("PolynomialLR", R"("total_iters": 4, "power": 2)", {2, 9}), "0.025 0");
    QCOMPARE(valuesBy("CosineAnnealingLR", R"("T_max": 10)", {5, 10, 20}), "0.05 0 0.1");
    QCOMPARE(valuesBy("CosineAnnealingWarmRestarts", R"("T_0": 4, "T_mult": 2)", {2, 4, 8, 12}),
             "0.05 0.1 0.05 0.1");
    QCOMPARE(valuesBy("OneCycleLR", R"("max_lr": 1, "epochs": 10, "steps_per_epoch": 10)", {0, 29, 64, 99}),
             "0.04 1 0.5 4e-6");
    QCOMPARE(valuesBy("CyclicLR", R"("max_lr": 0.5, "step_size_up": 4, "mode": "triangular2")", {2, 4, 12}),
             "0.3 0.5 0.3");
    const char* lengths = R"("num_warmup_steps": 10, "num_training_steps": 30)";
    QCOMPARE(valuesBy("get_linear_schedule_with_warmup", lengths, {5, 15, 40}), "0.05 0.075 0");
    QCOMPARE(valuesBy("get_cosine_schedule_with_warmup", lengths, {10, 20}), "0.1 0.05");
    QCOMPARE(valuesBy("get_inverse_sqrt_schedule", R"("num_warmup_steps": 10)", {40}), "0.05");
    QCOMPARE(
        valuesBy("get_wsd_schedule",
                 R"("num_warmup_steps": 10, "num_decay_steps": 10, "num_training_steps": 30)", {19, 25, 30}),
        "0.1 0.05 0");
  }

  void keyframesAreJoinedInFourWays() {
    const Schedule keyframes = make("Keyframes", {},
                                    {{0, 1, Easing::Step},
                                     {4, 2, Easing::Linear},
                                     {8, 4, Easing::Exponential},
                                     {12, 16, Easing::Cosine},
                                     {15, 0}});
    QCOMPARE(valuesOf(keyframes, {3, 6, 10, 13, 99}), "1 3 8 12 0");
  }

  void compositionsShiftTheirParts() {
    const Schedule halving = make("ExponentialLR", {1, 0.5});
    QCOMPARE(valuesOf(make("WarmUp", {4, 0.2}, {}, {halving}), {0, 2, 4, 5}), "0.2 0.6 1 0.5");
    QCOMPARE(valuesOf(make("Sequence", {}, {{3}}, {make("FixedSchedule", {7}), halving}), {2, 3, 4}),
             "7 1 0.5");
    QCOMPARE(valuesOf(make("Repeat", {3, 0.1}, {}, {halving}), {2, 3, 7}), "0.25 0.1 0.005");
  }

  void everyHandleOfEveryKindGoesWhereItIsAimed() {
    for (const ScheduleKind& kind : scheduleKinds()) {
      const Schedule example = exampleOf(kind, 2000, 0.1);
      QVERIFY(!handlesOf(example, 2000).empty());
      for (const Handle& handle : handlesOf(example, 2000)) {
        const std::string name = std::string(kind.name) + ": " + std::string(handle.label);
        const double value = handle.value > 0.02 ? handle.value * 0.8 : handle.value + 0.004;
        const Schedule moved =
            withHandlesMoved(example,
                             {{handle.id, Aim{handle.position - 40, 1},
                               handle.movesUpright ? std::optional(Aim{value, 1e-4}) : std::nullopt}},
                             2000);
        const Handle after = *handleOf(moved, handle.id, 2000);
        QVERIFY2(std::abs(after.position - handle.position + (handle.movesAcross ? 40 : 0)) <= 1.01,
                 name.c_str());
        QVERIFY2(!handle.movesUpright || std::abs(after.value - value) <= 2e-4, name.c_str());
      }
    }
  }

  void aDraggedNumberIsRound() {
    QCOMPARE(roundestBetween(0.0431, 0.0462), 0.045);
    QCOMPARE(roundestBetween(880, 1100), 1000);
    QCOMPARE(roundestBetween(-1, 3), 0);
    const Schedule decay = withHandlesMoved(make("ExponentialLR", {1, 0.9}),
                                            {{{{}, false, 1}, std::nullopt, Aim{0.37, 0.01}}}, 2000);
    QCOMPARE(decay.number("gamma"), 0.999);
  }

  void pointsCannotPassEachOtherOrLeaveZero() {
    const Schedule map = Schedule::map(ScheduleUnit::Epoch, {{0, 1}, {10, 2}, {20, 3}});
    const auto positionAfter = [&](std::size_t index, double wish) {
      return withHandlesMoved(map, {{{{}, true, index}, Aim{wish}}}, 30).points()[index].position;
    };
    QCOMPARE(positionAfter(0, 5), 0);
    QCOMPARE(positionAfter(1, -5), 1);
    QCOMPARE(positionAfter(1, 25), 19);
    QCOMPARE(positionAfter(2, 1e30), INT32_MAX);
    QCOMPARE(
        withHandlesMoved(map, {{{{}, true, 1}, Aim{25}}, {{{}, true, 2}, Aim{35}}}, 30).points()[1].position,
        25);
    QCOMPARE(withoutPoints(map, {0, 1}).points().size(), 2U);
  }

  void stretchingKeepsEveryKindsShape() {
    for (const ScheduleKind& kind : scheduleKinds()) {
      const Schedule example = exampleOf(kind, 2000, 0.1);
      for (const double position : {0, 130, 777, 1500})
        QVERIFY2(std::abs(stretched(example, 3).valueAt(3 * position) - example.valueAt(position)) < 1e-3,
                 kind.name.data());
    }
    QCOMPARE(valuesOf(stretched(Schedule::map({}, {{0, 1}, {1, 2}, {2, 3}, {300, 4}}), 0.01), {0, 1, 3}),
             "1 3 4");
  }

  void aMapStaysWithinItsTolerance() {
    Random random(3);
    for (const ScheduleKind& kind : scheduleKinds()) {
      const TrainingRun run{600, 70, 10};
      const Schedule example =
          exampleOf(kind, 90, 0.1)
              .withUnit(random.chance(0.5) ? ScheduleUnit::Epoch : ScheduleUnit::Iteration);
      for (const double tolerance : {0.0, random.uniform(0.001, 0.2)}) {
        const Schedule map = toMapSchedule(example, run, tolerance);
        for (std::int64_t step = 0; step < run.steps; ++step)
          QVERIFY2(std::abs(run.valueOf(map, step) - run.valueOf(example, step)) <=
                       tolerance * 1.000001 * std::abs(run.valueOf(example, step)),
                   kind.name.data());
      }
    }
    QCOMPARE(toMapSchedule(make("StepLR", {1, 100, 0.5}), {300}).points().size(), 3U);
    QCOMPARE(toMapSchedule(make("ExponentialLR", {1, 0.999}), {2000}, 0.1).points().size(), 10U);
  }

  void aLongTraceIsShortAndStillShowsOneStepSpikes() {
    const Schedule cycle = make("CycleSchedule", {1, 2, 1'000'001, 100, 0.1, kUnset, kUnset});
    const std::vector<TracePoint> line = trace(cycle, {10'000'000}, 0, 1e7, 1000);
    QVERIFY(line.size() < 5000);
    QCOMPARE(std::ranges::count_if(line, [](const TracePoint& point) { return point.value > 9; }), 10);

    std::vector<SchedulePoint> points(100'000);
    for (std::int32_t index = 0; index < std::ssize(points); ++index)
      points[index] = {index, index == 54'321 ? 9.0 : 1.0};
    const std::vector<TracePoint> dense = trace(Schedule::map({}, points), {100'000}, 0, 1e5, 1000);
    QVERIFY(dense.size() < 20'000 && std::ranges::max(dense, {}, &TracePoint::value).iteration == 54'321);
  }

  void warnsOfWhatSurprises() {
    VERIFY_CONTAINS(warningsIn(make("PolySchedule", {1, 2, 100}), 100), "99: ND4J's Poly rises");
    VERIFY_CONTAINS(warningsIn(make("CycleSchedule", {1, 5, 12, 3, 0.5, kUnset, kUnset}), 100),
                    "8: ND4J's Cycle spikes");
    VERIFY_CONTAINS(warningsIn(Schedule::map({}, {{0, 1}, {70'001, -1}, {70'002, 1}}), 900'000),
                    "70001: The value is negative");
    VERIFY_CONTAINS(warningsIn(make("InverseSchedule", {1, -0.1, 0.5}), 100),
                    "10: The value is not a finite number");
    VERIFY_CONTAINS(warningsIn(Schedule::map({}, {{0, 1}, {150, 2}, {160, 3}}), 100),
                    "150: 2 points are beyond the end of the run");
    VERIFY_CONTAINS(warningsIn(make("WarmUp", {10, 0}, {}, {make("CosineAnnealingLR", {1, 50, 0})}), 100),
                    "60: CosineAnnealingLR rises again");
    QCOMPARE(warningsIn(make("PolySchedule", {1, -2, 100}), 100), "");
  }
};

TEST_SUITE(ScheduleTest)
#include "schedule_test.moc"

#include <QTest>

#include "core/base/random.h"
#include "core/base/text.h"
#include "core/schedule/code_export.h"
#include "core/schedule/constructor_call.h"
#include "core/schedule/dl4j_plan.h"
#include "core/schedule/editing.h"
#include "core/schedule/fitting.h"
#include "core/schedule/point_table.h"
#include "core/schedule/recounting.h"
#include "tests/support/schedules.h"
#include "tests/support/suite.h"

using namespace gw;
using namespace gw::testing;

class ScheduleConversionsTest : public QObject {
  Q_OBJECT

  static Schedule called(const std::string& call) { return scheduleIn(call + "  # lr=0.1"); }

  static std::string ratesAt(const Schedule& schedule, const std::vector<int>& positions) {
    return join(positions, " ",
                [&](int position) { return formatNumber(roundToDigits(schedule.valueAt(position), 4)); });
  }

  static std::string codeOf(const Schedule& schedule) {
    Notes notes;
    return formatConstructorCall(schedule, {100}, notes);
  }

 private slots:
  // The expected rates in these three are PyTorch 2.10's.
  void aChainChangesTheRatePartByPart() {
    const std::string warmUp = "ChainedScheduler([LinearLR(opt, 0.1, total_iters=5), ";
    QCOMPARE(ratesAt(called(warmUp + "ExponentialLR(opt, 0.9)])"), {0, 3, 9}), "0.01 0.04666 0.03874");
    QCOMPARE(ratesAt(called(warmUp + "CosineAnnealingLR(opt, 20, 0.005)])"), {19, 3, 24}),
             "0.005587 0.06086 0.01407");
    QCOMPARE(
        ratesAt(called("ChainedScheduler([CosineAnnealingWarmRestarts(opt, 4), StepLR(opt, 3)])"), {2, 3, 5}),
        "0.05 0.001464 0.08536");
    QCOMPARE(ratesAt(called(warmUp + "CyclicLR(opt, 0.01, 0.3, 2)])"), {0, 1}), "0.1 0.155");
  }

  void aCycleInASequenceChangesTheOthersBase() {
    QCOMPARE(ratesAt(called("SequentialLR(opt, [OneCycleLR(opt, 0.5, 10), ExponentialLR(opt, 0.9)], [10])"),
                     {0, 10}),
             "0.02 0.02");
    QCOMPARE(
        ratesAt(called("SequentialLR(opt, [LinearLR(opt, 0.5), OneCycleLR(opt, 0.5, 10)], [5])"), {0, 5}),
        "0.01 0.02");
    QCOMPARE(ratesAt(called("SequentialLR(opt, [CyclicLR(opt, 0.01, 0.5, 2), StepLR(opt, 9)], [4])"), {2, 4}),
             "0.5 0.01");
  }

  void aConstantOfNoLengthKeepsItsFactor() {
    QCOMPARE(ratesAt(called("ConstantLR(opt, 0.5, 0)"), {0, 9}), "0.05 0.05");
    QCOMPARE(ratesAt(called("SequentialLR(opt, [StepLR(opt, 9), ConstantLR(opt, 0.5, 0)], [2])"), {2, 9}),
             "0.1 0.1");
  }

  void whatPyTorchDividesByZeroIsExportedAsAFormula() {
    const Schedule early = called("OneCycleLR(opt, 0.5, 10, pct_start=0.1)");
    QCOMPARE(early.valueAt(0), 0.5);
    for (const Schedule& schedule : {early, called("ConstantLR(opt, 0, 3)")})
      QVERIFY(formatPyTorchModule({"", schedule}, {}).find("class Scheduler(LambdaLR)") != std::string::npos);
  }

  void readsCallsAsPeopleWriteThem() {
    QCOMPARE(
        codeOf(scheduleIn("self.scheduler = torch.optim.lr_scheduler.OneCycleLR(\r\n "
                          "optimizer=self.opt, max_lr=1e-1,  # peak\r\n epochs=10, "
                          "steps_per_epoch=1_00, anneal_strategy='linear',\r\n)")),
        "OneCycleLR(optimizer, max_lr=0.1, total_steps=1000, anneal_strategy=\"linear\")  # every step\n");
    QCOMPARE(scheduleIn("ISchedule s = new StepSchedule(ScheduleType.EPOCH, .1d, 0.5f, 10);").valueAt(0, 10),
             0.05);
    QCOMPARE(ratesAt(scheduleIn("new CycleSchedule(ITERATION, 1.0, 100)"), {0, 45}), "0.1 1");
    QCOMPARE(
        ratesAt(scheduleIn("new MapSchedule.Builder(ScheduleType.ITERATION).add(0, 1).add(5, 2e-3).build()"),
                {4, 5}),
        "1 0.002");
  }

  void refusesAnythingButLiteralsWithItsPlace() {
    const std::vector<std::pair<std::string, QString>> cases{
        {"OneCycleLR(opt, max_lr=args.lr, total_steps=9)", "line 1, column 24: 'args.lr' is not a literal"},
        {"OneCycleLR(opt, 0.1,\n  10 * 5)", "line 2, column 6: only literals"},
        {"OneCycleLR(opt, 0.1, len(loader))", "column 22: 'len' is not a literal"},
        {"OneCycleLR(opt, 0.1, 9); exit()", "column 26: only one call"},
        {"OneCycleLR(opt, max_lr=0.1", "the call ends too soon"},
        {"OneCycleLR(opt, 0.1, max_lr=0.2)", "max_lr is given twice"},
        {"StepLR(opt, step_size=3)", "such as # lr=0.1"},
        {"new StepSchedule(ScheduleType.EPOCH, 0.1)", "takes the numbers initialValue, decayRate, step"},
        {"StepLR(" + std::string(500, '['), "nests too deeply"}};
    for (const auto& entry : cases)
      VERIFY_CONTAINS(errorOf([&] { parseSchedules(entry.first); }), entry.second);
  }

  void everyKindComesBackFromItsCode() {
    for (const ScheduleKind& kind : scheduleKinds()) {
      for (const ScheduleUnit unit : {ScheduleUnit::Iteration, ScheduleUnit::Epoch}) {
        const Schedule example = exampleOf(kind, 80, 0.3).withUnit(unit);
        const TrainingRun run{400, 4, 1};
        Notes notes;
        const Schedule read = scheduleIn(formatConstructorCall(example, run, notes));
        QVERIFY2(read == example || !notes.empty() || kind.name == "FixedSchedule", kind.name.data());
        for (std::int64_t step = 0; step < run.steps; ++step)
          QVERIFY2(run.valueOf(read, step) == run.valueOf(example, step), kind.name.data());
      }
    }
  }

  void aDamagedCallIsReadOrRefused() {
    Random random(5);
    int refused = 0;
    for (int trial = 0; trial < 2000; ++trial) {
      std::string code =
          codeOf(exampleOf(*(scheduleKinds().data() + trial % scheduleKinds().size()), 9, 0.1));
      code[random.bits() % code.size()] = random.pick(std::string("()[],.=-e\"#/*\n\xFF 7x"));
      try {
        Notes notes;
        parseConstructorCall(code, notes);
      } catch (const Error& error) {
        QVERIFY2(std::string_view(error.what()).starts_with("line "), error.what());
        ++refused;
      }
    }
    QVERIFY(refused > 500);
  }

  void anotherCounterKeepsTheCurve() {
    const TrainingRun run{2000, 100, 1};
    Notes notes;
    const Schedule steps = Schedule::map(ScheduleUnit::Iteration, {{0, 1}, {600, 0.5}});
    const Schedule byEpoch = countedIn(ScheduleUnit::Epoch, steps, run, notes);
    QVERIFY(byEpoch == Schedule::map(ScheduleUnit::Epoch, {{0, 1}, {6, 0.5}}));
    QVERIFY(countedIn(ScheduleUnit::Iteration, byEpoch, run, notes) == steps && notes.empty());
    countedIn(ScheduleUnit::Epoch, called("StepLR(opt, 660)"), run, notes);
    QCOMPARE(notes.at(0), "Rounded to whole epochs of 100 iterations: step_size 660 to epoch 7.");
    VERIFY_CONTAINS(errorOf([&] { countedIn(ScheduleUnit::Epoch, steps, {2000, 0}, notes); }),
                    "how long an epoch is");
  }

  void aConstantRateTakesASchedule() {
    const std::string original = trainedDl4jConfiguration();
    const Dl4jNetwork network = parseSchedules(original).network;
    ScheduleSet set{{1000}, entriesOf(network)};
    QCOMPARE(join(set.entries, "|", [](const NamedSchedule& entry) { return entry.name; }), "learning rate");
    QCOMPARE(withSchedulesReplaced(original, set), original);

    set.entries[0].schedule = Schedule(kindNamed("CosineWarmupSchedule"), {0.1, 0, 100, 1000});
    const Dl4jPlan plan(set, network);
    QCOMPARE(plan.changes, Notes{"hidden, out: learning rate 0.005 → CosineWarmupSchedule"});
    QCOMPARE(plan.cautions.size(), 2);
    startWhereItResumes(set, plan.late.at(0), network);
    const std::vector<NamedSchedule> written =
        parseSchedules(withSchedulesReplaced(original, set)).set.entries;
    QCOMPARE(written.size(), 2);
    for (const NamedSchedule& entry : written) {
      QCOMPARE(entry.schedule.kind().name, "MapSchedule");
      QCOMPARE(ratesAt(entry.schedule, {5000, 5050, 5550}), "0 0.05 0.05");
    }
  }

  void aLogOfAnyKindIsFittedExactly_data() {
    QTest::addColumn<QString>("name");
    for (const ScheduleKind& kind : scheduleKinds()) {
      if (kind.family >= ScheduleKind::Family::Nd4j && kind.parts == ScheduleKind::Parts::None)
        QTest::newRow(std::string(kind.name).c_str()) << QString::fromStdString(std::string(kind.name));
    }
  }

  void aLogOfAnyKindIsFittedExactly() {
    QFETCH(const QString, name);
    // Shorter than its run, so that the fit cannot start from the answer.
    const Schedule truth = exampleOf(kindNamed(name.toStdString()), 640, 0.02);
    const ScheduleFit fit =
        closestKinds(pointsToFit(truth, {name == "OneCycleLR" ? 640 : 730}), ScheduleUnit::Iteration).at(0);
    QVERIFY2(fit.largestError < 1e-4, (codeOf(fit.schedule) + fit.errorText()).c_str());
  }

  void aSparseLogGivesItsParametersBack() {
    const Schedule truth = scheduleIn("get_cosine_schedule_with_warmup(opt, 130, 2000)  # lr=3e-4");
    std::string log = "Run 7\nstep;train_loss;lr-AdamW\n";
    for (int step = 20; step <= 2000; step += 20)
      log += fmt::format("{0};0.5;\n{0};;{1}\n", step, truth.valueAt(step));
    QCOMPARE(codeOf(closestKinds(parseLog(log, Logged::Rate).points, ScheduleUnit::Iteration).at(0).schedule),
             codeOf(truth));
    QCOMPARE(parseLog(log, Logged::Loss).points.size(), 100);
  }

  void mapsAndKeyframesStayWithinTheirTolerance() {
    Random random(2);
    for (int trial = 0; trial < 50; ++trial) {
      std::vector<SchedulePoint> walk{{trial, 1}};
      while (walk.size() < 200)
        walk.push_back({walk.back().position + 3, walk.back().value + 0.02 * random.normal()});
      for (const auto through : {mapThrough, keyframesThrough}) {
        const ScheduleFit fit(through(walk, ScheduleUnit::Epoch, 0.05), walk);
        QVERIFY(fit.largestError <= 0.05 + 1e-12 && fit.schedule.points().size() < 70);
      }
    }
  }
};

TEST_SUITE(ScheduleConversionsTest)
#include "conversions_test.moc"

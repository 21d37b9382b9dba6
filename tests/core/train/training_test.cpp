#include "tests/support/training.h"

#include <numbers>

#include <QTest>

#include "core/base/zip_archive.h"
#include "core/graph/editor.h"
#include "core/memory/planner.h"
#include "core/onnx/model_file.h"
#include "core/run/arena_run.h"
#include "core/samples/samples.h"
#include "core/tensor/convert.h"
#include "core/train/loop/rate_range.h"
#include "core/train/network/training_graph.h"
#include "core/train/session/task_assembly.h"
#include "tests/support/suite.h"

using namespace gw;
using namespace gw::testing;

namespace {

/// From images of 1×4×4 to three scores. `middle` takes c, of two channels, to m.
Model smallCnn(const std::string& batch = "n", const std::string& middle = "m = Relu(c)",
               const std::string& ending = "Identity") {
  return modelOf(fmt::format(
      "g (float[{0},1,4,4] x) => (float[{0},3] y) <{1}, {2}, {3}, {4}, {5}, {6}, {7}, int64[2] flat = {{{8}, "
      "32}}, float ratio = {{0.3}}> {{"
      " c = Conv <pads = [1,1,1,1]> (x, conv_w) {9} f = Reshape(m, flat) s = Gemm(f, head_w, head_b) y = "
      "{10}(s) }}",
      batch, weightText("conv_w", {2, 1, 3, 3}), weightText("head_w", {32, 3}), weightText("head_b", {3}),
      weightText("scale", {2}, 0.5, 1), weightText("shift", {2}), weightText("mean", {2}),
      weightText("variance", {2}, 0.5, 1), batch == "n" ? "-1" : batch, middle, ending));
}

const std::string kNormAndDropout =
    "b = BatchNormalization(c, scale, shift, mean, variance) r = Relu(b) m = Dropout(r, ratio)";

Dataset smallImages() {
  return randomData(70, {1, 4, 4}, 3);
}

Model linearModel(const std::string& ending = "Identity") {
  return modelOf(fmt::format(
      "g (float[n,2] x) => (float[n,2] y) <float[2,2] w = {{1, 0, 0, 1}}> {{ s = MatMul(x, w) y = {}(s) }}",
      ending));
}

}  // namespace

Model modelOfRun(TrainingLoop& loop) {
  loop.keepCheckpoint();
  return trainedModel(loop.task(), *loop.lastGood());
}

class TrainingTest : public QObject {
  Q_OBJECT

  const TrainingSettings settings_{.batch = 32, .epochs = 3, .validation = 0};

  TrainingSettings with(const std::function<void(TrainingSettings&)>& change) const {
    TrainingSettings changed = settings_;
    change(changed);
    return changed;
  }

 private slots:
  void lossesAndTheirGradientsAreBatchMeans_data() {
    QTest::addColumn<QString>("name");
    QTest::addColumn<QString>("ending");
    QTest::addColumn<double>("loss");
    QTest::addColumn<double>("gradient");
    // The scores are (2, 0) and (0, 0), the targets (0, 1) and (1, 0). The gradient is of the first weight.
    const double p = 1 / (1 + std::exp(-2));
    QTest::newRow("mse") << "mse" << "Identity" << 6.0 / 4 << 2.0 * 2 * 2 / 4;
    QTest::newRow("mae") << "mae" << "Identity" << 4.0 / 4 << 2.0 / 4;
    for (const char* ending : {"Identity", "Softmax", "LogSoftmax"})
      QTest::addRow("cross-entropy after %s", ending)
          << "cross-entropy" << ending << (std::numbers::ln2 - std::log(1 - p)) / 2 << 2 * p / 2;
    for (const char* ending : {"Identity", "Sigmoid"})
      QTest::addRow("binary after %s", ending)
          << "binary-cross-entropy" << ending << (3 * std::numbers::ln2 - std::log(1 - p)) / 4 << 2 * p / 4;
  }

  void lossesAndTheirGradientsAreBatchMeans() {
    QFETCH(QString, name);
    QFETCH(QString, ending);
    QFETCH(double, loss);
    QFETCH(double, gradient);
    const Dataset data{.inputs = {{"x", Tensor::of<float>({2, 2}, {2, 0, 0, 0})}},
                       .targets = Tensor::of<float>({2, 2}, {0, 1, 1, 0})};
    Trainer trainer(taskOf(linearModel(ending.toStdString()), data,
                           {.loss = lossNamed(name.toStdString()), .updater = "sgd", .validation = 0}));
    QCOMPARE(static_cast<float>(trainer.step({1}).loss), static_cast<float>(loss));
    QVERIFY(std::abs(1 - weightOf(trainer.trainedModel(), "w").values<float>()[0] - gradient) < 1e-6);
  }

  void ignoredClassesCountForNothing() {
    const Dataset data{.inputs = {{"x", Tensor::of<float>({2, 2}, {9, 0, 0, 0})}},
                       .targets = Tensor::list(Ints{-100, 1})};
    QCOMPARE(static_cast<float>(Trainer(taskOf(linearModel(), data, settings_)).step({1}).loss),
             std::log(2.0F));
  }

  void findsTheClassesOfSequencesAndOfImages() {
    Random random(1);
    const Model model = modelOf(fmt::format(
        "g (float[] x) => (float[] y) <{}> {{ r = Relu(x) y = Mul(r, w) }}", weightText("w", {3}, 1, 1)));
    const auto accuracyOf = [&](const Shape& x, const Shape& y, std::int64_t axis) {
      const Tensor scores = randomFloats(x, random, 0, 1);
      const Model best =
          modelOf(fmt::format("g (float[] x) => (int64[] y) {{ y = ArgMax <axis = {}> (x) }}", axis));
      return Trainer(taskOf(model,
                            {.inputs = {{"x", scores}}, .targets = run(best, {scores}).front().reshaped(y)},
                            settings_))
          .step({0})
          .accuracy;
    };
    QCOMPARE(accuracyOf({4, 3, 3}, {4, 3}, 2), 1.0);
    QCOMPARE(accuracyOf({4, 3, 3, 3}, {4, 3, 3}, 1), 1.0);
  }

  void aModelExportedAtBatchOneWithASoftmaxTrainsLikeAnyOther() {
    const NamedTensors expected = weightsAfter(smallCnn("n", kNormAndDropout), smallImages(), settings_);
    QVERIFY(largestGap(weightsAfter(smallCnn("1", kNormAndDropout, "Softmax"), smallImages(), settings_),
                       expected) < 1e-4);
    QVERIFY(largestGap(expected.at("mean"), weightOf(smallCnn(), "mean")) > 0.01);
  }

  void aModelBoundToItsBatchSizeSumsSuchParts() {
    // Cutting the batch to three leaves no way to take more.
    const std::string cut =
        "s0 = Constant <value = int64[1] {0}> () s3 = Constant <value = int64[1] {3}> () r = Relu(c) m = "
        "Slice(r, s0, s3)";
    QCOMPARE(taskOf(smallCnn("3", cut), smallImages(), settings_)->batching.onlySize, 3);
    const NamedTensors found =
        weightsAfter(smallCnn("3", cut), smallImages(), with([](auto& s) { s.threads = 2; }));
    QVERIFY(largestGap(found, weightsAfter(smallCnn(), smallImages(), settings_)) < 1e-4);
  }

  void aModelThatMixesItsSamplesIsNeverDividedAmongThreads() {
    const TrainingSettings twoThreads = with([](auto& s) { s.threads = 2; });
    QCOMPARE(taskOf(smallCnn(), smallImages(), twoThreads)->lanes, 2);
    QCOMPARE(taskOf(smallCnn("n", "m = Softmax <axis = 0> (c)"), smallImages(), twoThreads)->lanes, 1);
  }

  void threadsAndWorkersMatchOneWithinRounding() {
    const Model model = smallCnn("n", "r = Tanh(c) m = Dropout(r, ratio)");
    const Dataset data = randomData(65, {1, 4, 4}, 3);  // The last batch leaves workers without a sample.
    const NamedTensors expected = weightsAfter(model, data, settings_);
    QVERIFY(largestGap(weightsAfter(model, data, with([](auto& s) { s.threads = 3; })), expected) < 1e-5);
    QVERIFY(largestGap(weightsAfter(model, data, with([](auto& s) { s.workers = 3; })), expected) < 1e-5);
  }

  void aSeedReproducesARun() {
    const Model model = smallCnn("n", kNormAndDropout);
    QVERIFY(weightsAfter(model, smallImages(), settings_) == weightsAfter(model, smallImages(), settings_));
    QVERIFY(weightsAfter(model, smallImages(), settings_) !=
            weightsAfter(model, smallImages(), with([](auto& s) { s.seed = 1; })));
  }

  void aResumedRunEndsBitForBitLikeAnUnbrokenOne() {
    const Scratch scratch;
    for (const TrainingSettings& settings :
         {settings_, TrainingSettings{.updater = "amsgrad",
                                      .batch = 16,
                                      .epochs = 3,
                                      .workers = 2,
                                      .sharing = UpdateSharing::Threshold}}) {
      const auto task = taskOf(smallCnn("n", kNormAndDropout), smallImages(), settings);
      TrainingLoop unbroken(task, atRate(0.01),
                            {.checkpointFile = scratch.path("run"), .checkpointEvery = 5});
      for (int step = 0; step < 7; ++step) unbroken.advance();
      const Checkpoint checkpoint = loadCheckpoint(scratch.path("run"));
      QCOMPARE(checkpoint.steps, 5);
      QVERIFY(checkpoint.settings == settings);
      TrainingLoop resumed(taskOf(*checkpoint.model, smallImages(), checkpoint.settings),
                           checkpoint.schedules, {}, &checkpoint);
      finish(unbroken);
      finish(resumed);
      QVERIFY(resumed.lastGood()->arrays == unbroken.lastGood()->arrays);
      QCOMPARE(resumed.history().loss.points().size(), unbroken.history().loss.points().size());
    }
  }

  void refusesCheckpointsThatDoNotFit() {
    const Scratch scratch;
    TrainingLoop loop(taskOf(smallCnn(), smallImages(), settings_), {},
                      {.checkpointFile = scratch.path("run")});
    loop.keepCheckpoint();
    const auto errorResuming = [&](const Model& model, const Dataset& data,
                                   const TrainingSettings& settings) {
      return errorOf([&] { TrainingLoop(taskOf(model, data, settings), {}, {}, loop.lastGood().get()); });
    };
    VERIFY_CONTAINS(errorResuming(smallCnn(), randomData(71, {1, 4, 4}, 3), settings_), "other data");
    VERIFY_CONTAINS(errorResuming(smallCnn("n", kNormAndDropout), smallImages(), settings_), "another model");
    VERIFY_CONTAINS(errorResuming(smallCnn(), smallImages(), with([](auto& s) { s.batch = 8; })),
                    "batch size");
    const std::string whole = scratch.read("run");
    VERIFY_CONTAINS(errorOf([&] { loadCheckpoint(scratch.write("cut", whole.substr(0, whole.size() / 2))); }),
                    "cut: ");
    ZipArchive newer(whole);
    newer.put("checkpoint.json", R"({"format": "graphwright-checkpoint", "version": 3})",
              ZipArchive::Method::Store);
    std::move(newer).saveAs(scratch.path("newer"));
    VERIFY_CONTAINS(errorOf([&] { loadCheckpoint(scratch.path("newer")); }), "needs a newer Graphwright");
  }

  void savesTheSameGraphWithNewWeightsExceptTheFrozenOnes() {
    const Model model = smallCnn("1", kNormAndDropout, "Softmax");
    TrainingLoop loop(taskOf(model, smallImages(), with([](auto& s) { s.frozen = {"conv*", "mean"}; })),
                      atRate(0.01));
    finish(loop);
    const Model saved = parseModel(serializeModel(modelOfRun(loop)));
    QCOMPARE(listing(saved), listing(model));
    for (const char* name : {"conv_w", "mean", "variance", "ratio"})
      QVERIFY(weightOf(saved, name) == weightOf(model, name));
    for (const char* name : {"scale", "head_w"}) QVERIFY(weightOf(saved, name) != weightOf(model, name));
    VERIFY_CONTAINS(errorOf([&] { taskOf(model, smallImages(), {.frozen = {"cnov"}}); }),
                    "no layer or weight 'cnov'");
  }

  void reinitializesWhatIsNotFrozen() {
    const Model model = smallCnn("n", kNormAndDropout);
    const NamedTensors weights =
        taskOf(model, smallImages(), {.frozen = {"conv_w"}, .reinitializes = true})->initialWeights();
    QVERIFY(weights.at("conv_w") == weightOf(model, "conv_w"));
    QCOMPARE(describe(weights.at("variance")), "float32 2 [1, 1]");
    QCOMPARE(describe(weights.at("head_b")), "float32 3 [0, 0, 0]");
    const float largest = std::ranges::max(weights.at("head_w").values<float>());
    QVERIFY(largest > 0.2 && largest < std::sqrt(3.0 / 32));
  }

  void anOldExportsGeluIsDifferentiatedAsOneNodeAndSavedAsItWas() {
    const Model model = modelOf(fmt::format(R"(g (float[n,4] x) => (float[n,3] y)
        <{}, float root = {{1.4142135}}, float one = {{1}}, float half = {{0.5}}> {{
        s = MatMul(x, w) d = Div(s, root) e = Erf(d) a = Add(e, one) m = Mul(s, a) y = Mul(m, half) }})",
                                            weightText("w", {4, 3})),
                                11);
    TrainingLoop loop(taskOf(model, randomData(40, {4}, 3), settings_), atRate(0.01));
    QVERIFY(listing(buildTrainingGraph(loop.task(), 8, true).model).contains("GeluGrad"));
    finish(loop);
    QCOMPARE(listing(modelOfRun(loop)), listing(model));
  }

  void aMissingGradientIsNamedBeforeTheRunAndFreezingGetsAroundIt() {
    VERIFY_CONTAINS(errorOf([&] { taskOf(smallCnn("n", "m = Hardmax(c)"), smallImages(), {}); }),
                    "no gradient for Hardmax");
    QCOMPARE(taskOf(smallCnn("n", "m = Hardmax(c)"), smallImages(), {.frozen = {"conv_w"}})->trained.size(),
             2);
  }

  void weightsThatAnExporterMergedAreTrainedApartAndConstantsNotAtAll() {
    const Model model = modelOf(
        fmt::format("g (float[n,3] x) => (float[n,3] y) <{}, float[3] zeros = {{0, 0, 0}}, float half = "
                    "{{0.5}}, float[3] offset = {{1, 2, 3}}, float[3] causal_mask = {{1, 1, 0}}> {{"
                    " second = Identity(zeros) u = Add(x, offset) a = Gemm(u, tied, zeros) h = Mul(a, half) "
                    "k = Mul(h, causal_mask) b = Gemm(k, tied, second) y = Add(b, zeros) }}",
                    weightText("tied", {3, 3})));
    const NamedTensors weights = weightsAfter(model, randomData(20, {3}, 3), settings_);
    QCOMPARE(join(weights, " ", [](const auto& entry) { return entry.first; }), "second tied zeros zeros_1");
    QVERIFY(weights.at("zeros") != weights.at("zeros_1"));
  }

  void aHalfPrecisionModelTrainsInFloat32AndIsSavedInHalves() {
    Model model = modelOf(
        "g (float16[n,2] x) => (float[n,2] y) <float[2,2] w = {1, 0, 0, 1}> { s = MatMul(x, w) y = Cast <to "
        "= 1> (s) }");
    Editor(model).setWeight(valueNamed(model, "w"),
                            store(convert(weightOf(model, "w"), ElementType::Float16)));
    TrainingLoop loop(taskOf(model, randomData(20, {2}, 2), settings_), atRate(0.1));
    finish(loop);
    const Tensor saved = weightOf(parseModel(serializeModel(modelOfRun(loop))), "w");
    QCOMPARE(saved.type(), ElementType::Float16);
    QVERIFY(toVector<float>(saved).front() > 1.2);
  }

  void aNewMlpLearnsATableAndTakesRawFeaturesOnceSaved() {
    const Dataset data = parseTableDataset(flowerTable());
    TrainingLoop loop(taskOf(makeMlp(data, {16}), data, {.batch = 16, .epochs = 12}), atRate(0.02));
    const StepMetrics last = finish(loop);
    QCOMPARE(last.validation->accuracy, 1.0);
    QCOMPARE(last.validation->confusion[0] + last.validation->confusion[4] + last.validation->confusion[8],
             15);
    const Model saved = parseModel(serializeModel(modelOfRun(loop)));
    QCOMPARE(join(namesIn(saved, kClassesKey), " "), "iris rose tulip");
    QVERIFY(run(saved, {Tensor::of<float>({1, 2}, {700, 0.5})}).front().values<float>()[2] > 0.8);
    // Training it further, a table of tulips alone keeps their number.
    QCOMPARE(taskOf(saved, parseTableDataset("length,width,kind\n700,1,Tulip\n710,0,Tulip"), settings_)
                 ->targets.classAt(0, 0),
             2);
    QCOMPARE(
        join(parseTableDataset("width,length,kind\n1,700,rose", {}, dataNeedsOf(saved)).featureNames(), " "),
        "length width");
  }

  void standardizingIsKeptWithTheSavedModelOnce() {
    const Dataset data = parseTableDataset("a,b,label\n10,5,1\n30,5,2");
    const TrainingSettings settings = with([](auto& s) { s.standardizes = true; });
    const Model once = Trainer(taskOf(linearModel(), data, settings)).trainedModel();
    const Model twice = parseModel(serializeModel(Trainer(taskOf(once, data, settings)).trainedModel()));
    QCOMPARE(describe(run(twice, {Tensor::of<float>({1, 2}, {40, 7})}).front()), "float32 1×2 [2, 2]");
    QCOMPARE(join(namesIn(twice, kClassesKey), " "), "1 2");
  }

  void mismatchesShowBothSides() {
    VERIFY_CONTAINS(errorOf([&] { taskOf(smallCnn(), randomData(9, {5, 4}, 3), {}); }),
                    "takes float32 n×1×4×4, but the data is 9×5×4");
    VERIFY_CONTAINS(errorOf([&] { taskOf(smallCnn(), randomData(40, {16}, 4), {}); }),
                    "is 3, but must be a class from 0 to 2");
    VERIFY_CONTAINS(errorOf([&] { taskOf(smallCnn(), smallImages(), {.loss = Loss::MeanSquaredError}); }),
                    "the model gives 3, but the target is one number");
  }

  void aNanStopsTheRunAndNamesItsTensor() {
    const Model model = modelOf(
        "g (float[n,2] x) => (float[n,2] y) <float[2,2] w = {1, 1, 1, 1}> { s = MatMul(x, w) root = Sqrt(s) "
        "y = Neg(root) }");
    const Dataset data{.inputs = {{"x", Tensor::of<float>({1, 2}, {1, 1})}},
                       .targets = Tensor::of<float>({1, 2}, {5, 5})};
    TrainingLoop loop(taskOf(model, data, {.updater = "sgd", .workers = 2}), atRate(10),
                      {.checkpointEvery = 1});
    VERIFY_CONTAINS(errorOf([&] { finish(loop); }),
                    "diverged at step 2; the first tensor that is not finite is 'root', from Sqrt");
    QCOMPARE(loop.lastGood()->steps, 0);
    data.inputs[0].values.writable<float>()[1] = NAN;
    VERIFY_CONTAINS(errorOf([&] { weightsAfter(model, data, settings_); }), "the input 'x', in sample 1");
  }

  void steeringTakesEffectOnTheNextStepAndIsRemembered() {
    TrainingLoop loop(taskOf(smallCnn(), smallImages(), settings_), atRate(0.5));
    loop.advance();
    loop.schedules().steer({.entries = {{"Rate", Schedule::map(ScheduleUnit::Epoch, {{0, 0.25}, {1, 0.125}})},
                                        {"Beta", constantSchedule(0.5), ScheduleRole::Momentum},
                                        {"Decay", constantSchedule(0.1), ScheduleRole::WeightDecay}}});
    const StepRates rates = loop.advance().rates;
    QCOMPARE((std::array{rates.rate, rates.momentum, rates.decay}), (std::array{0.25, 0.5, 0.1}));
    finish(loop);
    QVERIFY(loop.schedules().asRun(loop.stepsDone()).schedule ==
            Schedule::map(ScheduleUnit::Iteration, {{0, 0.5}, {1, 0.25}, {3, 0.125}}));
    VERIFY_CONTAINS(errorOf([&] { weightsAfter(smallCnn(), smallImages(), settings_, -1); }),
                    "the learning rate is -1 at step 0");
  }

  void theRangeTestProposesARateThatLearns() {
    const Dataset data = builtInDataset({});
    const auto task = taskOf(makeMlp(data, {32, 32}), data, {.epochs = 8});
    const RangeTest test = runRangeTest(task);
    QVERIFY(test.suggestedRate > 1e-4 && test.suggestedRate < 0.1);
    TrainingLoop loop(task, {.entries = {{"Rate", warmUpAndCosine(*test.suggestedRate, task->run())}}});
    QVERIFY(finish(loop).validation->accuracy > 0.7);
  }

  void everySampleTrainsOnTheBuiltInDataInAnArenaThatChangesNoBit() {
    for (const char* name : {"residual_cnn", "transformer_block", "channels_last_cnn"}) {
      const Model model = sampleNamed(name).build();
      const auto task = taskOf(model, builtInDataset(dataNeedsOf(model)), {.batch = 8});
      Trainer trainer(task);
      const auto batch = std::span(task->trainingSamples).first(8);
      double first = 0;
      double last = 0;
      for (int step = 0; step < 80; ++step) (step < 40 ? first : last) += trainer.step({0.003, 0.9}).loss;
      QVERIFY2(last < 0.95 * first && std::isfinite(trainer.evaluate(batch).loss), name);
      const Model graph = parseModel(serializeModel(buildTrainingGraph(*task, 2, true).model));
      FactTable facts(graph);
      facts.inferAll();
      const Plan plan = planMemory(graph, facts);
      QVERIFY(plan.unplanned.empty());
      QCOMPARE(runInArena(graph, plan, {}).summary(), "identical to a run on separate buffers");
    }
  }

  void curvesStayWithinTheirMemoryAndKeepTheirMean() {
    BoundedSeries series;
    for (int step = 0; step < 100'000; ++step) series.add(step, step % 2);
    QVERIFY(series.points().size() <= BoundedSeries::kMostPoints && series.points().size() > 500);
    for (const BoundedSeries::Point& point : series.points()) QVERIFY(std::abs(point.y - 0.5) < 1e-9);
  }

  void aMetricsFileCanBeFollowedWhileItGrowsAndIsRewritten() {
    const Scratch scratch;
    const auto task = taskOf(smallCnn(), smallImages(), {.batch = 32, .epochs = 3, .workers = 2});
    const LoopOptions options{.metricsFile = scratch.path("m.csv")};
    MetricsFollower follower(options.metricsFile);
    TrainingLoop loop(task, atRate(0.01), options);
    loop.advance();
    loop.keepCheckpoint();
    const std::shared_ptr<const Checkpoint> early = loop.lastGood();
    QVERIFY(follower.readMore());
    QVERIFY(!follower.readMore());
    const StepMetrics last = finish(loop);
    QVERIFY(follower.readMore());
    QCOMPARE(follower.latest().step, follower.totalSteps());
    QCOMPARE(follower.latest().workers.at(1).bytesSent, last.workers[1].bytesSent);
    QCOMPARE(static_cast<float>(follower.validation()->loss), static_cast<float>(last.validation->loss));
    TrainingLoop again(task, atRate(0.02), options, early.get());
    again.advance();
    again.keepCheckpoint();
    QVERIFY(follower.readMore());
    QCOMPARE(follower.history().rate.points().size(), 2);
    QCOMPARE(follower.latest().rates.rate, 0.02);
  }
};

TEST_SUITE(TrainingTest)
#include "training_test.moc"

#include <QTest>

#include "core/samples/samples.h"
#include "core/schedule/schedule_file.h"
#include "core/tensor/convert.h"
#include "core/tensor/strided.h"
#include "core/train/judge/scores.h"
#include "core/train/loop/updater.h"
#include "core/train/session/task_assembly.h"
#include "core/train/words/word_vectors.h"
#include "tests/support/suite.h"
#include "tests/support/training.h"

using namespace gw;
using namespace gw::testing;

namespace {

std::string cyclicLr(const std::string& more = "") {
  return fmt::format(R"({{"class": "CyclicLR", "args":
      {{"base_lr": 0.1, "max_lr": 1, "step_size_up": 2, "mode": "triangular2"{}}}}})",
                     more);
}

std::string dl4jRegularizedBy(const std::string& property, const std::string& more = "") {
  return fmt::format(R"({{"confs": [{{"layer": {{"iUpdater": {{"learningRateSchedule": {0}}},
      "regularization": [{{"{1}": {0}{2}}}]}}}}]}})",
                     R"({"@class": "org.nd4j.linalg.schedule.FixedSchedule", "value": 0.25})", property,
                     more);
}

}  // namespace

class FinishingTest : public QObject {
  Q_OBJECT

  /// So few and so noisy that a network soon learns them by heart.
  static Dataset noisyData() {
    Random random(1);
    const Tensor x = randomFloats({60, 20}, random);
    std::vector<float> y(60);
    for (std::size_t row = 0; row < y.size(); ++row)
      y[row] = x.values<float>()[20 * row] + static_cast<float>(random.normal());
    return {.inputs = {{"x", x}}, .targets = Tensor::list(y)};
  }

  static QString trainablesOf(const std::string& graph) {
    return QString::fromStdString(
        join(TrainableModel(modelOf(graph)).trainables, " ", [](const Trainable& one) { return one.name; }));
  }

  static std::vector<StepRates> ratesUnder(const std::string& file, std::int64_t steps) {
    SteeredSchedules schedules(parseSchedules(file).set, {steps}, {});
    schedules.letMomentumCycle();
    std::vector<StepRates> rates(steps);
    for (std::int64_t step = 0; step < steps; ++step) rates[step] = schedules.take(step);
    return rates;
  }

  static Predictions predictionsFor(const std::string& graph, const std::string& table) {
    const Model model = modelOf(graph);
    DataNeeds needs = dataNeedsOf(model);
    needs.isForPrediction = true;
    return predict(model, std::make_shared<const Dataset>(parseTableDataset(table, {}, needs)));
  }

 private slots:
  void itStopsEarlyAndKeepsTheBestEpochAcrossAResume() {
    const Scratch scratch;
    const auto task =
        taskOf(makeMlp(noisyData(), {32}), noisyData(),
               {.batch = 10, .epochs = 200, .validation = 0.5, .patience = 6, .plateau = {1, 0.5}});
    TrainingLoop whole(task, atRate(0.01));
    const StepMetrics last = finish(whole);
    const BestEpoch best = *whole.history().best;
    QCOMPARE(last.epoch, best.epoch + 6);
    const Scores scores(predict(trainedModel(*task, *whole.lastGood(), KeptEpoch::Best), task->data,
                                task->validationSamples));
    QVERIFY(std::abs(*scores.r2 - *best.score.r2) < 1e-4 && *scores.r2 > *last.validation->r2);

    TrainingLoop first(task, atRate(0.01), {.checkpointFile = scratch.path("run")});
    while (first.stepsDone() < last.step - 4) first.advance();
    first.keepCheckpoint();
    const Checkpoint checkpoint = loadCheckpoint(scratch.path("run"));
    QVERIFY(!checkpoint.plateau.cuts.empty());
    TrainingLoop second(task, checkpoint.schedules, {}, &checkpoint);
    QCOMPARE(finish(second).step, last.step);
    QVERIFY(second.lastGood()->arrays == whole.lastGood()->arrays);
    QVERIFY(*second.lastGood()->bestWeights == *whole.lastGood()->bestWeights);
    QCOMPARE(second.schedules().asRun(last.step).schedule.points().back().value, last.rates.rate);
  }

  void aPlateauLowersTheRateWhenPyTorchDoes() {
    Plateau plateau;
    std::vector<double> rates;
    for (const double loss : {5.0, 4.0, 4.0, 3.9999, 4.2, 4.1, 4.1, 4.1, 3.0, 3.0, 3.0, 3.0, 3.0, 3.0}) {
      plateau.noteEpoch(loss, std::ssize(rates), 1,
                        {.patience = 1, .factor = 0.5, .cooldown = 1, .leastRate = 0.2});
      rates.push_back(plateau.scaleAt(std::ssize(rates)));
    }
    QCOMPARE(rates,
             (std::vector<double>{1, 1, 1, 0.5, 0.5, 0.5, 0.25, 0.25, 0.25, 0.25, 0.2, 0.2, 0.2, 0.2}));
  }

  void cyclingSchedulesMoveTheMomentumTheOtherWay() {
    const auto one = ratesUnder(R"({"class": "OneCycleLR", "args": {"max_lr": 0.1, "total_steps": 10}})", 10);
    QCOMPARE(one[0].momentum, 0.95);
    QCOMPARE(one[2].momentum, 0.85);
    QCOMPARE(one[9].momentum, 0.95);

    QCOMPARE(ratesUnder(cyclicLr(), 7)[2].momentum, 0.8);
    QCOMPARE(ratesUnder(cyclicLr(), 7)[6].momentum, 0.85);
    QCOMPARE(ratesUnder(cyclicLr(", \"cycle_momentum\": false"), 7)[2].momentum, 0.0);
  }

  void aDl4jNetworksRegularizersActWhereDl4jAppliesThem() {
    const Dataset data = randomData(20, {3}, 3);
    const auto after = [&](const std::string& text) {
      TrainingLoop loop(taskOf(makeMlp(data, {}), data, {}), parseSchedules(text).set);
      finish(loop);
      return weightsIn(loop.lastGood()->arrays);
    };
    QVERIFY(after(dl4jRegularizedBy("l2")) == weightsAfter(makeMlp(data, {}), data, {.l2 = 0.25}, 0.25));
    QCOMPARE(ratesUnder(dl4jRegularizedBy("coeff", R"(, "applyLR": true)"), 1)[0].decay, 0.25);
    const StepRates unscaled = ratesUnder(dl4jRegularizedBy("coeff", R"(, "applyLR": false)"), 1)[0];
    QCOMPARE(updaterNamed("sgd").factorsAt(0, unscaled, {}, 1).shrinkage, 0.25F);
  }

  void frequenciesOfPositionsAreNoParameters() {
    const std::string weights = fmt::format("<{}, {}, {}>", weightText("words", {9, 4}),
                                            weightText("rates", {1, 4}), weightText("places", {9, 4}));
    const std::string head =
        "g (int64[n,1] ids, int64[n,1] at) => (float[n,1,4] y) " + weights + "{ e = Gather(words, ids) ";
    QCOMPARE(trainablesOf(head + "t = Cast <to = 1> (at) a = MatMul(t, rates) c = Cos(a) s = Sin(a) u = "
                                 "Mul(e, c) y = Add(u, s) }"),
             "words");
    QCOMPARE(trainablesOf(head + "p = Gather(places, at) y = Add(e, p) }"), "words places");
    QCOMPARE(trainablesOf(head + "a = Mul(e, rates) y = Sin(a) }"), "words rates");
  }

  void tablesOfCosinesAndSinesAreNone() {
    QCOMPARE(trainablesOf(fmt::format("g (float[n,8] x) => (float[n,8] y) <{}, float[8] a = {{1, 1, 0.6, "
                                      "0.8, 0, 0, 0.6, 1}}, float[8] b = {{0, 0, 0.8, -0.6, 1, 1, 0.8, 0}}>"
                                      "{{ h = MatMul(x, w) u = Mul(h, a) v = Mul(h, b) y = Add(u, v) }}",
                                      weightText("w", {8, 8}))),
             "w");
  }

  void constantNodesTrainWhereTheyHoldTheWeights() {
    const std::string constants =
        "w = Constant <value = float[2,2] {1, 2, 3, 4}> () b = Constant <value = float[2] {1, 2}> () h = "
        "MatMul(x, w) k = Add(h, b) ";
    QCOMPARE(trainablesOf("g (float[n,2] x) => (float[n,2] k) { " + constants + "}"), "w b");
    QCOMPARE(trainablesOf(fmt::format(
                 "g (float[n,2] x) => (float[n,2] y) <{}, {}> {{ {} m = MatMul(k, u) y = MatMul(m, v) }}",
                 weightText("u", {2, 2}), weightText("v", {2, 2}), constants)),
             "u v");
  }

  void aRecurrentClassifierLearns() {
    const Model model =
        modelOf(fmt::format("g (float[n,3,1] x) => (float[n,3] y) <{}, {}, {}, {}> {{ t = Transpose <perm = "
                            "[1,0,2]> (x) s, h = GRU <hidden_size = 8> (t, w, r, b)"
                            " f = Flatten <axis = 2> (h) y = MatMul(f, head) }}",
                            weightText("w", {1, 24, 1}), weightText("r", {1, 24, 8}),
                            weightText("b", {1, 48}), weightText("head", {8, 3})));
    TrainingLoop loop(taskOf(model, randomData(400, {3, 1}, 3), {.batch = 32, .epochs = 15}), atRate(0.03));
    QVERIFY(finish(loop).validation->accuracy > 0.85);
  }

  void imagesAreResizedNormalizedAndDrawnBySeed() {
    const Tensor pair = Tensor::of<float>({1, 1, 1, 2}, {1, 3});
    const Ints one{0};
    QCOMPARE(toVector<float>(ImageSteps({1, 1, 2}, {3, 1, 2, true}, {{0, 1, 2}, {2}}).apply(pair, one, {})),
             (std::vector<float>{0.5, 0, -0.5, 1.5, 1, 0.5}));
    QCOMPARE(toVector<float>(ImageSteps({1, 1, 2}, {1, 1, 4}, {}).apply(pair, one, {})),
             (std::vector<float>{1, 1.5, 2.5, 3}));
    const ImageSteps moving({1, 1, 2}, {1, 1, 2}, {.flips = true, .cropPadding = 1});
    std::set<std::string> seen;
    for (std::uint64_t seed = 0; seed < 200; ++seed) {
      seen.insert(formatElements(moving.apply(pair, one, seed), 2));
      QVERIFY(moving.apply(pair, one, seed) == moving.apply(pair, one, seed));
    }
    QCOMPARE(join(seen, " "), "[0, 0] [0, 1] [0, 3] [1, 0] [1, 3] [3, 0] [3, 1]");
    QCOMPARE(formatElements(moving.apply(pair, one, {}), 2), "[1, 3]");
  }

  void greyPicturesFitAModelOfColourOnes() {
    const Dataset data{.inputs = {{"x", zeros(ElementType::UInt8, {4, 28, 28}), 255}},
                       .targets = Tensor::list(Ints{0, 1, 2, 3})};
    VERIFY_CONTAINS(
        QString::fromStdString(join(taskOf(sampleNamed("residual_cnn").build(), data, {})->notes, " ")),
        "brought from 28×28 to the model's 3×32×32");
  }

  void classesAreScoredOneByOne() {
    const Predictions guessed = predictionsFor("g (float[n,2] x) => (float[n,2] y) { y = Softmax(x) }",
                                               "a,b,label\n3,0,0\n1,0,1\n2,0,1\n0,1,1\n0,1,\n");
    const Scores scores(guessed);
    QCOMPARE(scores.summary(), "accuracy 50.0%, macro F1 0.500");
    QCOMPARE(scores.classes[0].precision(), 1.0 / 3);
    QCOMPARE(scores.classes[1].recall(), 1.0 / 3);
    QCOMPARE(guessed.worstFirst(1, 0), (std::vector<std::size_t>{2, 1}));
    QCOMPARE(guessed.guesses.size(), 5);
  }

  void aRegressionIsScoredByR2AndMeanError() {
    const std::string same = "g (float[2,1] x) => (float[2,1] y) { y = Identity(x) }";
    QCOMPARE(Scores(predictionsFor(same, "a,target\n1,1\n2,3\n6,5\n")).summary(), "R² 0.750, MAE 0.6667");
    QCOMPARE(Scores(predictionsFor(same, "a,target\n1,3\n2,3\n")).summary(), "R² –, MAE 1.5");
    QVERIFY(!predictionsFor(same, "a\n1\n2\n").hasTruths());
  }

  void wordsAnswerAnalogiesAndLieOnAMap() {
    const WordVectors words{{"man", "woman", "king", "queen", "tree"},
                            Tensor::of<float>({5, 3}, {1, 0, 0, -1, 0, 0, 1, 1, 0, -1, 1, 0, 0, 0, 1})};
    for (const char* query : {"king - man + woman", "Man : King :: woman"})
      QCOMPARE(words.nearestTo(query, 1)->front().word, "queen");
    QVERIFY(!words.nearestTo("king - dog", 1));
    const auto map = words.mapOf({0, 1, 2, 3});
    QVERIFY(std::abs(std::abs(map[0][0] - map[1][0]) - 2) < 1e-4);
    QVERIFY(std::abs(std::abs(map[0][1] - map[2][1]) - std::sqrt(0.5)) < 1e-4);
  }
};

TEST_SUITE(FinishingTest)
#include "finishing_test.moc"

#include <QTest>

#include "core/base/mapped_file.h"
#include "core/onnx/model_file.h"
#include "core/project/project_file.h"
#include "core/schedule/schedule_file.h"
#include "core/train/judge/predictions.h"
#include "core/train/loop/metrics_file.h"
#include "core/train/words/embedding_loop.h"
#include "tests/support/stored_samples.h"
#include "tests/support/suite.h"
#include "tests/support/training.h"

using namespace gw;
using namespace gw::testing;

/// What users stored with a release must open, whole, in every later one.
class StoredFormatsTest : public QObject {
  Q_OBJECT

 private slots:
  void aProjectOfVersion1() {
    ProjectFile file = loadProject(storedSample("study.gwproject"));
    loadResults(file);
    const Project& project = file.project;
    const Recipe recipe = project.model.recipeFor(openModel(project.model.source)->model, file.notes);
    QCOMPARE(join(file.notes, " "), "");
    QCOMPARE(recipe.bindings.dims.at("batch"), 4);
    QCOMPARE(recipe.reduce.vetoes.size(), 1);
    QCOMPARE(recipe.pins.size(), 1);
    QCOMPARE(recipe.memory.budget, 4096);
    QCOMPARE(project.schedules->entries.size(), 2);
    QCOMPARE(project.training.choices.data.path, storedSample("points.csv"));
    const StoredRun& run = project.training.runs.at(0);
    QCOMPARE(run.checkpoint->steps, run.steps);
    QCOMPARE(run.classNames, (std::vector<std::string>{"east", "west"}));
  }

  void aProjectOfVersion3KeepsItsCalibration() {
    const ProjectFile file = loadProject(storedSample("quantized.gwproject", 3));
    QCOMPARE(join(file.notes, " "), "");
    const Recipe& recipe = file.project.model.recipe;
    QVERIFY(recipe.quantize.isOn && recipe.quantize.settings.hasIntegerPorts);
    QCOMPARE(recipe.quantize.bar.mostError, 0.02);
    QCOMPARE(recipe.capacity, 4096);
    QCOMPARE(recipe.memory.options.runtime, RuntimeKind::Firmware);
    const StagedModelPtr fitted = runStages(openModel(file.project.model.source), recipe);
    QCOMPARE(fitted->at(StageId::Quantized)->study, recipe.quantize.stored);
    QCOMPARE(fitted->model.graph().inputs.front().declared.element, ElementType::Int8);
  }

  void schedulesOfVersion1() {
    const ScheduleSet set = loadSchedules(storedSample("schedules.json")).set;
    QCOMPARE(set.run.steps, 2000);
    QCOMPARE(set.entries.at(0).schedule.valueAt(50), 0.05);
    QCOMPARE(set.entries.at(1).role, ScheduleRole::Momentum);
  }

  void aCheckpointOfVersion1Resumes() {
    Checkpoint checkpoint = loadCheckpoint(storedSample("network.gwcheckpoint"));
    QCOMPARE(checkpoint.steps, 4);
    checkpoint.settings.epochs = 3;
    TrainingLoop loop(
        taskOf(*checkpoint.model, loadDataset({storedSample("points.csv")}), checkpoint.settings),
        checkpoint.schedules, {}, &checkpoint);
    QCOMPARE(finish(loop).step, 6);
  }

  void schedulesOfVersion2() {
    const ScheduleSet set = loadSchedules(storedSample("schedules.json", 2)).set;
    QVERIFY(!set.run.knowsEpochs() && set.entries.at(0).pointers.size() == 2);
    QCOMPARE(set.entries.at(0).schedule.valueAt(1), 0.025);
    QCOMPARE(set.entries.at(1).role, ScheduleRole::L2);
  }

  void aCheckpointOfVersion2Resumes() {
    Checkpoint checkpoint = loadCheckpoint(storedSample("plans.gwcheckpoint", 2));
    QVERIFY(checkpoint.bestWeights && checkpoint.history.best->epoch == 1);
    checkpoint.settings.epochs = 5;
    TrainingLoop loop(
        taskOf(*checkpoint.model, loadDataset({storedSample("plans.csv", 2)}), checkpoint.settings),
        checkpoint.schedules, {}, &checkpoint);
    QCOMPARE(finish(loop).rates.rate, 1e-4);
  }

  void aTrainedModelStillSaysHowItTakesATable() {
    const Model model = loadModel(storedSample("plans.onnx", 2));
    const Predictions guessed = predict(model, loadForPrediction(model, {storedSample("plans.csv", 2)}, {}));
    QCOMPARE(guessed.textOf(guessed.guesses.at(6)), "stays");
    QCOMPARE(roundToDigits(guessed.probabilities.at(6), 3), 0.659);
  }

  void aWordCheckpointOfVersion1Resumes() {
    const auto corpus =
        std::make_shared<const Corpus>(loadCorpus(storedSample("words.txt"), {.leastCount = 1}));
    EmbeddingLoop loop(
        std::make_shared<const EmbeddingTask>(corpus, EmbeddingSettings{.width = 4, .epochs = 2}), {});
    loop.resumeFrom(storedSample("words.npz"));
    QCOMPARE(loop.stepsDone(), 2);
  }

  void metricsOfVersion1() {
    MetricsFollower file(storedSample("metrics.csv"));
    QVERIFY(file.readMore());
    QCOMPARE(file.latest().step, 4);
    QCOMPARE(file.totalSteps(), 4);
    QVERIFY(file.validation());
  }
};

TEST_SUITE(StoredFormatsTest)
#include "stored_formats_test.moc"

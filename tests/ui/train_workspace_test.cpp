#include "ui/train/train_workspace.h"

#include <QCheckBox>
#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QListWidget>
#include <QSlider>
#include <QTabBar>
#include <QTableWidget>
#include <QTest>
#include <QToolButton>
#include <QTreeWidget>

#include "core/onnx/model_file.h"
#include "core/schedule/schedule_file.h"
#include "tests/support/suite.h"
#include "tests/support/training.h"
#include "tests/support/window_driver.h"
#include "ui/graph/graph_workspace.h"
#include "ui/memory/memory_workspace.h"
#include "ui/schedule/schedule_workspace.h"
#include "ui/train/confusion_view.h"
#include "ui/train/run_plots.h"

using namespace gw;
using namespace gw::testing;

class TrainWorkspaceTest : public QObject {
  Q_OBJECT

  TrainWorkspace& workspace() { return user_->window().trainWorkspace(); }
  const RunRecord& run() { return workspace().runs().runs().at(workspace().runs().selectedIndex()); }
  const StepMetrics& latest() { return run().readings.latest; }
  QString advice() { return user_->find<QLabel>("trainAdvice").text(); }
  const Schedule& schedule() { return workspace().schedule().document().schedule(); }

  bool reaches(RunState state) {
    return QTest::qWaitFor([&] { return workspace().runs().selected() && run().state == state; }, kPatience);
  }

  void clickButtonOf(const QString& action) {
    for (QToolButton* button : workspace().findChildren<QToolButton*>()) {
      if (button->isVisible() && button->defaultAction() && button->defaultAction()->objectName() == action)
        return QTest::mouseClick(button, Qt::LeftButton);
    }
    QFAIL(qPrintable("there is no button for " + action));
  }

  void typeInto(const QString& field, const QString& text) {
    user_->typeInto(field, text);
    workspace().setFocus();
    user_->waitUntilIdle();
  }

  void choose(const QString& list, const QString& item) {
    auto& box = user_->find<QComboBox>(list);
    box.setFocus();
    QTest::keyClicks(&box, item.section(' ', 0, 0));
    workspace().setFocus();
    user_->waitUntilIdle();
  }

  void showTab(const QString& bar, int index) {
    auto& tabs = user_->find<QTabBar>(bar);
    QTest::mouseClick(&tabs, Qt::LeftButton, {}, tabs.tabRect(index).center());
  }

  void toggleRow(QTreeWidget& list, int row) {
    WindowDriver::clickRow(list, list.model()->index(row, 0));

    user_->waitUntilIdle();
  }

  void makeFlowerMlp() {
    user_->press(Qt::Key_D, Qt::ControlModifier);
    user_->chooseFile(QString::fromStdString(user_->scratch().write("flowers.csv", flowerTable()).string()));
    user_->waitUntilIdle();
    typeInto("hiddenWidths", "16");
    clickButtonOf("newMlp");
    user_->waitUntilIdle();
    typeInto("trainBatch", "16");
  }

  void takeStep() {
    user_->press(Qt::Key_F10);
    QVERIFY(reaches(RunState::Paused));
  }

  std::unique_ptr<WindowDriver> user_;

 private slots:
  void init() {
    user_ = std::make_unique<WindowDriver>();
    user_->press(Qt::Key_4, Qt::ControlModifier);
    user_->waitUntilIdle();
  }

  void cleanup() { user_.reset(); }

  void oneClickTrainsASampleAfterTheFirstLaunch() {
    VERIFY_CONTAINS(advice(), "Open a model");
    clickButtonOf("trainSample");
    EVENTUALLY(workspace().runs().selected() && run().readings.validation);
    user_->press(Qt::Key_F5, Qt::ShiftModifier);
    EVENTUALLY(!workspace().runs().active());
    QVERIFY(run().readings.validation->accuracy > 0.15);
    QCOMPARE(user_->find<QListWidget>("dataImages").count(), 60);
    QVERIFY(user_->window().size() == QSize(1280, 720));
  }

  void aTableGetsAnMlpThatIsTrainedAndSaved() {
    makeFlowerMlp();
    QCOMPARE(user_->find<QTableWidget>("dataRows").item(1, 0)->text(), "rose");
    VERIFY_CONTAINS(advice(), "99 weights on 135 samples, with 15 for validation");
    typeInto("peakRate", "0,05");
    clickButtonOf("startTraining");
    QVERIFY(reaches(RunState::Finished));
    VERIFY_CONTAINS(user_->summary(), "Validation accuracy 100.0%");
    showTab("trainDetails", 2);
    auto& confusion = user_->find<ConfusionView>();
    VERIFY_CONTAINS(confusion.describeCellAt(confusion.cellRect(0, 1).center()),
                    "samples of iris taken for rose");
    QVERIFY(user_->find<QTreeWidget>("layers").topLevelItem(0)->text(2).toDouble() > 0);
    user_->press(Qt::Key_S, Qt::ControlModifier);
    user_->chooseFile(user_->pathOf("trained.onnx"));
    user_->waitUntilIdle();
    QVERIFY(testing::run(loadModel(user_->scratch().path("trained.onnx")),
                         {Tensor::of<float>({1, 2}, {500, 0.5})})
                .front()
                .values<float>()[0] > 0.8);
  }

  void draggingTheScheduleMidRunChangesTheRate() {
    makeFlowerMlp();
    typeInto("trainEpochs", "1000000");
    choose("scheduleForm", "Constant");
    user_->press(Qt::Key_F5);
    EVENTUALLY(latest().step > 0);
    QCOMPARE(latest().rates.rate, 1e-3);
    VERIFY_CONTAINS(user_->find<QLabel>("trainProgress").text(), "left");
    auto& plot = user_->find<LiveSchedulePlot>();
    WindowDriver::drag(plot, plot.toPixel({0, 1e-3}).toPoint(), plot.toPixel({0, 4e-4}).toPoint());
    QCOMPARE(schedule().valueAt(0), 4e-4);
    EVENTUALLY_EQUAL(latest().rates.rate, 4e-4);
    QCOMPARE(run().state, RunState::Running);
    QVERIFY(!user_->find<QLineEdit>("trainBatch").isEnabled());

    user_->press(Qt::Key_F5);
    QVERIFY(reaches(RunState::Paused));
    const std::int64_t paused = latest().step;
    user_->press(Qt::Key_Z, Qt::ControlModifier);
    takeStep();
    QCOMPARE(latest().step, paused + 1);
    QCOMPARE(latest().rates.rate, 1e-3);

    user_->press(Qt::Key_E, Qt::ControlModifier);
    user_->chooseFile(user_->pathOf("ran.json"));
    user_->waitUntilIdle();
    const Schedule ran = loadSchedules(user_->scratch().path("ran.json")).set.entries.front().schedule;
    QCOMPARE((std::array{ran.valueAt(0, 0), ran.valueAt(paused - 1, 0), ran.valueAt(paused, 0)}),
             (std::array{1e-3, 4e-4, 1e-3}));
    clickButtonOf("stopTraining");
    QCOMPARE(run().state, RunState::Stopped);
  }

  void followsWhatIsDrawnInTheSchedulesWorkspace() {
    makeFlowerMlp();
    choose("scheduleForm", "As drawn in Schedules");
    takeStep();
    ScheduleDocument& drawn = user_->window().scheduleWorkspace().document();
    QCOMPARE(latest().rates.rate, drawn.schedule().valueAt(0));
    drawn.replace({.entries = {{"Rate", constantSchedule(0.25)},
                               {"Beta", constantSchedule(0.5), ScheduleRole::Momentum}}});
    takeStep();
    QCOMPARE(latest().rates.rate, 0.25);
    QCOMPARE(latest().rates.momentum, 0.5);
  }

  void choicesAreCheckedAndCanBeUndone() {
    makeFlowerMlp();
    typeInto("trainBatch", "0");
    VERIFY_CONTAINS(user_->banner(), "batch size");
    QCOMPARE(user_->find<QLineEdit>("trainBatch").text(), "16");
    typeInto("validation", "20%");
    VERIFY_CONTAINS(advice(), "with 30 for validation");
    choose("target", "width");
    VERIFY_CONTAINS(advice(),
                    "Cannot train: the input 'features' takes float32 batch×2, but the data is 150×1");
    user_->press(Qt::Key_Z, Qt::ControlModifier);
    user_->waitUntilIdle();
    QCOMPARE(user_->find<QComboBox>("target").currentText(), "kind");
    choose("updater", "Nesterovs");
    QCOMPARE(user_->find<QLineEdit>("peakRate").text(), "0.1");
    typeInto("momentum", "0.5");
    typeInto("clipNorm", "2");
    showTab("trainDetails", 1);
    toggleRow(user_->find<QTreeWidget>("layers"), 0);
    VERIFY_CONTAINS(advice(), "51 weights");
    takeStep();
    QCOMPARE(latest().rates.momentum, 0.5);
    QCOMPARE(run().task->settings.clipNorm, 2);
  }

  void aBadCellIsNamedInPlace() {
    user_->open(QString::fromStdString(user_->scratch().write("bad.csv", "a,b\n1,2\n?,3\n4,5").string()));
    VERIFY_CONTAINS(advice(), "bad.csv: row 3, column 'a': '?'");
  }

  void namedRunsAreOverlaid() {
    makeFlowerMlp();
    for (const char* seed : {"1", "2"}) {
      typeInto("trainSeed", seed);
      user_->press(Qt::Key_F5);
      QVERIFY(reaches(RunState::Finished));
    }
    auto& list = user_->find<QTreeWidget>("runs");
    auto& loss = user_->find<CurvePlot>("lossPlot");
    list.setFocus();
    user_->press(Qt::Key_F2);
    QTest::keyClicks(QApplication::focusWidget(), "<b>second");
    user_->press(Qt::Key_Return);
    EVENTUALLY_EQUAL(loss.legend().at(1).label, "<b>second");
    QCOMPARE(loss.shownCurves().size(), 4);
    const QList<QPointF> smooth = loss.shownCurves().front().points;
    QTest::keyClick(&user_->find<QSlider>("smoothing"), Qt::Key_Home);
    QVERIFY(loss.shownCurves().front().points != smooth);
    user_->press(Qt::Key_L, Qt::ControlModifier);
    QVERIFY(loss.axes().left.scale.isLog);
    toggleRow(list, 0);
    QCOMPARE(loss.legend().size(), 1);
    QTest::keyClick(&list, Qt::Key_Up);
    clickButtonOf("removeRun");
    QCOMPARE(run().name, "<b>second");
  }

  void theRangeTestProposesASchedule() {
    makeFlowerMlp();
    clickButtonOf("findRate");
    user_->waitUntilIdle();
    QVERIFY(user_->find<RangePlot>().isVisible());
    QVERIFY(workspace().schedule().peak() > 1e-3);
  }

  void aModelThatNoBuiltInDataSuitsAsksForData() {
    user_->openText(R"(g (float[n,2] a, float[n,2] b) => (float[n,2] y) <float[2,2] w = {1, 2, 3, 4}> {
        s = Add(a, b)  y = MatMul(s, w) })");
    user_->press(Qt::Key_4, Qt::ControlModifier);
    VERIFY_CONTAINS(advice(), "choose your own under Data");
  }

  void aRunGoesOnWithItsModelWhenAnotherIsOpened() {
    makeFlowerMlp();
    takeStep();
    user_->window().openSample("residual_cnn");
    user_->waitUntilIdle();
    VERIFY_CONTAINS(advice(), "goes on training flowers MLP");
    takeStep();
    QCOMPARE(latest().step, 2);
  }

  void aNanOffersTheLastGoodCheckpoint() {
    makeFlowerMlp();
    choose("updater", "SGD");
    typeInto("peakRate", "1e30");
    user_->press(Qt::Key_F5);
    QVERIFY(reaches(RunState::Diverged));
    VERIFY_CONTAINS(user_->banner(), "the first tensor that is not finite is");
    VERIFY_CONTAINS(advice(), "last good checkpoint is of step 0");
    clickButtonOf("goBack");
    user_->waitUntilIdle();
    typeInto("peakRate", "0.1");
    user_->press(Qt::Key_F5);
    QVERIFY(reaches(RunState::Finished));
  }

  void aRunSurvivesQuitting() {
    makeFlowerMlp();
    takeStep();
    takeStep();
    user_->press(Qt::Key_S, Qt::ControlModifier | Qt::ShiftModifier);
    user_->chooseFile(user_->pathOf("two.gwcheckpoint"));
    user_->waitUntilIdle();
    takeStep();
    user_->restart();
    user_->press(Qt::Key_4, Qt::ControlModifier);
    clickButtonOf("resumeLast");
    user_->waitUntilIdle();
    QCOMPARE(latest().step, 3);
    user_->press(Qt::Key_F5);
    QVERIFY(reaches(RunState::Finished));
    const NamedTensors first = run().readings.checkpoint->arrays;
    user_->open(user_->pathOf("two.gwcheckpoint"));
    QCOMPARE(latest().step, 2);
    user_->press(Qt::Key_F5);
    QVERIFY(reaches(RunState::Finished));
    QVERIFY(run().readings.checkpoint->arrays == first);
  }

  void theTrainingGraphOpensInGraphAndMemory() {
    makeFlowerMlp();
    user_->press(Qt::Key_G, Qt::ControlModifier);
    user_->waitUntilIdle();
    QCOMPARE(&user_->window().currentWorkspace(), &user_->window().graphWorkspace());
    VERIFY_CONTAINS(listing(user_->window().graphWorkspace().document().opened()->model), "ReluGrad");
    VERIFY_CONTAINS(user_->summary(), "Verified");
    VERIFY_CONTAINS(user_->window().memoryWorkspace().modelSummary(), "Arena");
    user_->press(Qt::Key_4, Qt::ControlModifier);
    takeStep();
    user_->press(Qt::Key_G, Qt::ControlModifier | Qt::ShiftModifier);
    user_->waitUntilIdle();
    QCOMPARE(user_->window().graphWorkspace().documentName(), "flowers MLP");
  }

  void showingTheTrainingGraphKeepsTheModelsHistory() {
    makeFlowerMlp();
    GraphDocument& graph = user_->window().graphWorkspace().document();
    graph.setRecipe({.reduce = {.skippedRules = {"identity"}}}, "Switch Off");
    user_->press(Qt::Key_G, Qt::ControlModifier);
    QVERIFY(graph.isShowingAside() && !graph.history().canUndo());
    user_->press(Qt::Key_W, Qt::ControlModifier);
    QCOMPARE(graph.recipe().reduce.skippedRules.size(), 1);
    user_->press(Qt::Key_Z, Qt::ControlModifier);
    QCOMPARE(graph.recipe().reduce.skippedRules.size(), 0);
  }

  void showsWhatEachWorkerDoes() {
    makeFlowerMlp();
    typeInto("workers", "2");
    choose("sharing", "Threshold");
    takeStep();
    showTab("trainDetails", 4);
    QCOMPARE(run().task->settings.sharing, UpdateSharing::Threshold);
    QVERIFY(user_->find<QTreeWidget>("workerLoads").topLevelItem(1)->text(2).endsWith(" B"));
  }

  void followsARunOfAnotherProcess() {
    const Dataset data = builtInDataset({});
    TrainingLoop elsewhere(taskOf(makeMlp(data, {4}), data, {.epochs = 1, .workers = 2}), {},
                           {.metricsFile = user_->scratch().path("ranks.csv")});
    elsewhere.advance();
    elsewhere.keepCheckpoint();
    user_->press(Qt::Key_1, Qt::ControlModifier);
    user_->open(user_->pathOf("ranks.csv"));
    EVENTUALLY_EQUAL(latest().step, 1);
    QCOMPARE(run().state, RunState::Followed);
    finish(elsewhere);
    QVERIFY(reaches(RunState::Finished));
    QCOMPARE(user_->find<CurvePlot>("lossPlot").shownCurves().front().points.size(), 43);
    QCOMPARE(user_->find<QTreeWidget>("workerLoads").topLevelItemCount(), 2);
  }

  void trainsWordVectorsAndLooksUpNeighbours() {
    showTab("trainTasks", 1);
    clickButtonOf("chooseText");
    user_->chooseFile(QString::fromStdString(user_->scratch().write("text.txt", plantedText(600)).string()));
    user_->waitUntilIdle();
    typeInto("subsampling", "0");
    typeInto("shards", "2");
    choose("method", "CBOW");
    user_->press(Qt::Key_F5);
    QVERIFY2(reaches(RunState::Finished), qPrintable(user_->banner() + advice() + user_->summary()));
    const QList<QPointF> loss = user_->find<CurvePlot>("lossPlot").shownCurves().front().points;
    QVERIFY(loss.last().y() < 0.7 * loss.first().y());
    typeInto("lookUp", "B3");
    QVERIFY(user_->find<QTreeWidget>("nearestWords").topLevelItem(0)->text(0).startsWith('b'));
    clickButtonOf("saveTrained");
    user_->chooseFile(user_->pathOf("vectors.txt"));
    user_->waitUntilIdle();
    QVERIFY(user_->scratch().read("vectors.txt").starts_with("32 100\n"));
    user_->press(Qt::Key_M, Qt::ControlModifier);
    user_->waitUntilIdle();
    QCOMPARE(listing(user_->window().graphWorkspace().document().opened()->model),
             "vectors = Gather(table, indices)");
  }
};

TEST_SUITE(TrainWorkspaceTest)
#include "train_workspace_test.moc"

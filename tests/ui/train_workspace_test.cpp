#include "ui/train/train_workspace.h"

#include <QCheckBox>
#include <QComboBox>
#include <QFileDialog>
#include <QLabel>
#include <QLineEdit>
#include <QListWidget>
#include <QSlider>
#include <QTabBar>
#include <QTableWidget>
#include <QTest>
#include <QToolButton>
#include <QTreeWidget>

#include "core/data/data_use.h"
#include "core/onnx/model_file.h"
#include "core/project/project_json.h"
#include "core/schedule/schedule_file.h"
#include "tests/support/suite.h"
#include "tests/support/training.h"
#include "tests/support/window_driver.h"
#include "ui/graph/graph_workspace.h"
#include "ui/memory/memory_workspace.h"
#include "ui/schedule/schedule_workspace.h"
#include "ui/train/curve_plot.h"
#include "ui/train/results/confusion_view.h"
#include "ui/train/results/regression_plot.h"
#include "ui/train/results/words_pane.h"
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
    if (!user_->find<QLineEdit>(field).isVisible()) user_->click("moreSettings");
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
    chooseData("flowers.csv", flowerTable());
    typeInto("hiddenWidths", "16");
    clickButtonOf("newMlp");
    user_->waitUntilIdle();
    typeInto("trainBatch", "16");
  }

  void chooseData(const std::string& name, const std::string& table) {
    user_->press(Qt::Key_D, Qt::ControlModifier);
    user_->chooseFile(QString::fromStdString(user_->scratch().write(name, table).string()));
    user_->waitUntilIdle();
  }

  void clickCell(const QString& name, int row, int column) {
    auto& list = user_->find<QTreeWidget>(name);
    QTest::mouseClick(list.viewport(), Qt::LeftButton, {},
                      list.visualRect(list.model()->index(row, column)).center());
  }

  QString rowOf(const QString& list, int row) {
    const QTreeWidgetItem* item = user_->find<QTreeWidget>(list).topLevelItem(row);
    QStringList cells;
    for (int column = 0; item && column < item->columnCount(); ++column) cells << item->text(column);
    return cells.join('|');
  }

  void trainToEnd() {
    user_->press(Qt::Key_F5);
    QVERIFY2(reaches(RunState::Finished), qPrintable(user_->banner() + advice()));
    user_->waitUntilIdle();
  }

  Model saveTrained() {
    clickButtonOf("saveTrained");
    user_->chooseFile(user_->pathOf("trained.onnx"));
    user_->waitUntilIdle();
    return loadModel(user_->scratch().path("trained.onnx"));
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

  void anUntidyTableBecomesASavedModelAndPredictions() {
    chooseData("customers.csv", customerTable() + "301,Pro,1,2,\n");
    QCOMPARE(rowOf("columns", 0), "Customer ID|Ignored ▾|Identifier|0");
    QCOMPARE(rowOf("columns", 3), "Age|Feature ▾|Numbers|30");
    QCOMPARE(rowOf("columns", 4), "Outcome|Target ▾|Categories|1");
    clickButtonOf("newMlp");
    user_->waitUntilIdle();
    VERIFY_CONTAINS(advice(), "Left out for having no target: 1 row");
    clickCell("columns", 3, 1);
    user_->chooseInMenu("asIgnored");
    // Picking the same file again keeps what was chosen for its columns.
    auto& sources = user_->find<QComboBox>("dataSource");
    QTest::mouseClick(&sources, Qt::LeftButton);
    QTest::keyClick(sources.view(), Qt::Key_Return);
    user_->window().activateWindow();
    user_->waitUntilIdle();
    VERIFY_CONTAINS(advice(), "other choices need a new model");
    clickButtonOf("newMlp");
    user_->waitUntilIdle();
    QCOMPARE(user_->find<QLabel>("trainedModel").text(), "customers MLP");
    typeInto("peakRate", "0.02");
    typeInto("trainEpochs", "30");
    trainToEnd();
    QCOMPARE(join(namesIn(saveTrained(), kFeaturesKey), " "), "Spend Plan=Basic Plan=Plus Plan=Pro");

    user_->press(Qt::Key_F7);
    user_->chooseFile(
        QString::fromStdString(user_->scratch().write("new.csv", "Plan,Spend\nPro,90\nGold,1\n").string()));
    EVENTUALLY(workspace().results().shown() &&
               workspace().results().shown()->predictions->samples.size() == 2);
    user_->chooseFile(user_->pathOf("predicted.csv"));
    user_->waitUntilIdle();
    VERIFY_CONTAINS(user_->scratch().read("predicted.csv"), "\n3,leaves,");
    VERIFY_CONTAINS(rowOf("judgedSamples", 0), "row 2|stays|");
  }

  void aModelOfTenClassesIsFineTunedToThree() {
    for (int index = 0; index < 60; ++index) {
      QImage image(20 + index, 30, QImage::Format_RGB32);
      image.fill(std::array{Qt::red, Qt::green, Qt::blue}.at(index % 3));
      const std::filesystem::path path = user_->scratch().path(
          fmt::format("pictures/{}/{}.png", std::array{"red", "green", "blue"}.at(index % 3), index));
      create_directories(path.parent_path());
      image.save(path.c_str());
    }
    user_->window().openSample("residual_cnn");
    user_->waitUntilIdle();
    user_->press(Qt::Key_4, Qt::ControlModifier);
    user_->press(Qt::Key_D, Qt::ControlModifier | Qt::ShiftModifier);
    user_->chooseFile(user_->pathOf("pictures"));
    user_->waitUntilIdle();
    clickButtonOf("newHead");
    user_->waitUntilIdle();
    showTab("trainDetails", 1);
    clickCell("layers", user_->find<QTreeWidget>("layers").topLevelItemCount() - 2, 3);
    user_->click("imageNet");
    WindowDriver::drag(user_->find<QCheckBox>("flips"), {8, 8}, {8, 8});
    typeInto("cropPadding", "2");
    typeInto("trainBatch", "8");
    typeInto("validation", "0.3");
    typeInto("peakRate", "0.05");
    trainToEnd();
    QCOMPARE(run().task->trained.size(), 2);
    QVERIFY(run().task->settings.images.flips);

    user_->clickTab("trainDetails", 2);
    VERIFY_CONTAINS(user_->find<QLabel>("resultSummary").text(), "on 18 validation samples: accuracy 100.0%");
    QCOMPARE(rowOf("classScores", 0), "blue|1.000|1.000|1.000");
    auto& confusion = user_->find<ConfusionView>();
    QTest::mouseClick(&confusion, Qt::LeftButton, {}, confusion.cellRect(1, 1).center().toPoint());
    QVERIFY(rowOf("judgedSamples", 0).startsWith("green/"));
    QTest::keyClick(&confusion, Qt::Key_Right);
    QCOMPARE(rowOf("judgedSamples", 0), "");
    const Model saved = saveTrained();
    QCOMPARE(join(namesIn(saved, kClassesKey), " "), "blue green red");
    QCOMPARE(dataNeedsOf(saved).output, Shape{3});
    QCOMPARE(dataUseOf(saved).mean.at(0), 0.485);
  }

  void aRegressionStopsEarlyAndSavesItsBestEpoch() {
    Random random(2);
    std::string table = "a,b,c,d,price\n";
    for (int row = 0; row < 40; ++row) {
      const double a = random.normal();
      table += fmt::format("{},{},{},{},{}\n", a, random.normal(), random.normal(), random.normal(),
                           a + random.normal());
    }
    chooseData("prices.csv", table);
    clickButtonOf("newMlp");
    user_->waitUntilIdle();
    choose("scheduleForm", "Constant");
    typeInto("trainEpochs", "500");
    typeInto("validation", "0.5");
    typeInto("patience", "12");
    WindowDriver::drag(user_->find<QCheckBox>("plateau"), {8, 8}, {8, 8});
    typeInto("plateauPatience", "8");
    trainToEnd();
    VERIFY_CONTAINS(rowOf("runs", 0), "Stopped early");
    QCOMPARE(latest().rates.rate, 1e-4);
    const BestEpoch best = *run().readings.history.best;
    QCOMPARE(user_->find<CurvePlot>("lossPlot").bestPoints(),
             (QList<QPointF>{{static_cast<double>(best.epoch), best.score.loss}}));
    QCOMPARE(user_->find<CurvePlot>("scorePlot").axes().left.title, "R²");
    user_->clickTab("trainDetails", 2);
    VERIFY_CONTAINS(user_->find<QLabel>("resultSummary").text(),
                    "R² " + QString::number(*best.score.r2, 'f', 3));
    QCOMPARE(user_->find<RegressionPlot>().points().size(), 20);
    QVERIFY(weightOf(saveTrained(), "output.weight") ==
            run().readings.checkpoint->bestWeights->at("output.weight"));
    WindowDriver::drag(user_->find<QCheckBox>("keepsBest"), {8, 8}, {8, 8});
    user_->waitUntilIdle();
    VERIFY_CONTAINS(user_->find<QLabel>("resultSummary").text(), "The last weights");
  }

  void aChartIsReadZoomedAndExported() {
    makeFlowerMlp();
    trainToEnd();
    auto& loss = user_->find<CurvePlot>("lossPlot");
    QCOMPARE(loss.axes().bottom.title, "Epoch");
    const QPointF fifth = loss.shownCurves().at(1).points.at(4);
    const QPoint pixel = loss.toPixel(fifth).toPoint();
    QTest::mouseClick(&loss, Qt::LeftButton, {}, pixel);
    QCOMPARE(loss.readout().last().toStdString(),
             "Run 1, validation: " + formatNumber(roundToDigits(fifth.y(), 4)));
    const Plot::Axes whole = loss.axes();
    WindowDriver::turnWheel(loss, pixel, 6);
    QVERIFY(loss.axes().bottom.scale.low > 3 && loss.axes().left.scale.high < whole.left.scale.high);
    const double low = loss.axes().bottom.scale.low;
    WindowDriver::drag(loss, pixel, pixel + QPoint(40, 0));
    QVERIFY(loss.axes().bottom.scale.low < low);
    user_->press(Qt::Key_F);
    QVERIFY(loss.axes() == whole);
    user_->press(Qt::Key_E, Qt::ControlModifier | Qt::ShiftModifier);
    QCOMPARE(loss.axes().bottom.title, "Step");
    for (const char* name : {"loss.csv", "loss.svg"}) {
      user_->press(Qt::Key_P, Qt::ControlModifier);
      user_->chooseFile(user_->pathOf(name));
    }
    VERIFY_CONTAINS(user_->scratch().read("loss.csv"), "\nRun 1,validation,45,5,");
    VERIFY_CONTAINS(user_->scratch().read("loss.svg"), "<svg");
  }

  void onlyRunsOnTheSameDataOverlayAndEachIsSavedByItsOwnName() {
    makeFlowerMlp();
    trainToEnd();
    chooseData("customers.csv", customerTable());
    clickButtonOf("newMlp");
    user_->waitUntilIdle();
    VERIFY_CONTAINS(advice(), "Run 1 is of an earlier model, flowers MLP");
    clickButtonOf("saveTrained");
    auto& dialog = user_->find<QFileDialog>();
    VERIFY_CONTAINS(dialog.selectedFiles().value(0), "flowers MLP.trained.onnx");
    QTest::keyClick(&dialog, Qt::Key_Escape);
    user_->activate();
    trainToEnd();
    QVERIFY(rowOf("runs", 1).startsWith("Run 2|customers MLP|customers.csv||"));
    QCOMPARE(user_->find<CurvePlot>("lossPlot").legend().size(), 1);
  }

  void networksAndWordVectorsKeepTheirOwnRates() {
    makeFlowerMlp();
    typeInto("peakRate", "0.3");
    showTab("trainTasks", 1);
    QCOMPARE(user_->find<QLineEdit>("peakRate").text(), "0.025");
    typeInto("peakRate", "0.07");
    showTab("trainTasks", 0);
    user_->waitUntilIdle();
    QCOMPARE(user_->find<QLineEdit>("peakRate").text(), "0.3");
    Notes notes;
    const Training stored =
        parseProject(formatProject({.training = workspace().stored()}, {}), {}, notes).training;
    QCOMPARE(stored.parkedSchedule->entries.front().schedule.valueAt(0), 0.07);
  }

  void aScheduleThatIsNotDrawnIsNotPretended() {
    makeFlowerMlp();
    user_->window().scheduleWorkspace().document().replace(
        {.entries = {{"Beta", constantSchedule(0.5), ScheduleRole::Momentum}}});
    choose("scheduleForm", "As drawn in Schedules");
    VERIFY_CONTAINS(user_->banner(), "No learning rate is drawn");
    QCOMPARE(user_->find<QComboBox>("scheduleForm").currentText(), "Warm-up and cosine");
  }

  void aWindowResumesItsOwnLastRunAsTheSameRun() {
    makeFlowerMlp();
    takeStep();
    const std::vector<StoredRun> recovered = workspace().stored().runs;
    takeStep();
    QVERIFY(LastCheckpoint().latest().isEmpty());
    user_->crash();
    user_->press(Qt::Key_4, Qt::ControlModifier);
    workspace().runs().restore(recovered);
    user_->press(Qt::Key_R, Qt::ControlModifier);
    EVENTUALLY_EQUAL(latest().step, 2);
    QCOMPARE(workspace().runs().runs().size(), 1);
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
    VERIFY_CONTAINS(advice(), "the model takes the column 'width' as a feature");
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
    user_->open(QString::fromStdString(user_->scratch().write("bad.csv", "a,b\n1,2\nl,3\n4,5").string()));
    VERIFY_CONTAINS(advice(), "bad.csv: row 3, column 'a': 'l'");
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
    QCOMPARE(list.topLevelItem(1)->text(3), "seed 2");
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

  void theMomentumCanStillBeTypedAfterGoingBack() {
    makeFlowerMlp();
    choose("updater", "Nesterovs");
    typeInto("momentum", "0.5");
    typeInto("peakRate", "1e30");
    user_->press(Qt::Key_F5);
    QVERIFY(reaches(RunState::Diverged));
    clickButtonOf("goBack");
    user_->waitUntilIdle();
    user_->press(Qt::Key_F5, Qt::ShiftModifier);
    QVERIFY(reaches(RunState::Stopped));
    typeInto("peakRate", "0.01");
    typeInto("momentum", "0.25");
    user_->press(Qt::Key_F5);
    QVERIFY(reaches(RunState::Finished));
    QCOMPARE(latest().rates.momentum, 0.25);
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
    typeInto("lookUp", "a1 - a2 + c3");
    QVERIFY(user_->find<QTreeWidget>("nearestWords").topLevelItem(0)->text(0).startsWith('c'));
    auto& map = user_->find<WordMap>();
    QCOMPARE(map.marks().size(), 32);
    QTest::mouseClick(&map, Qt::LeftButton, {}, map.pixelOf(map.marks().front()).toPoint());
    QVERIFY(user_->find<QLineEdit>("lookUp").text().startsWith('a'));
    QCOMPARE(user_->find<QLineEdit>("lookUp").text().size(), 2);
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

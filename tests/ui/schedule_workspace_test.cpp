#include "ui/schedule/schedule_workspace.h"

#include <QAbstractItemModelTester>
#include <QCheckBox>
#include <QClipboard>
#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QListWidget>
#include <QMenu>
#include <QTableView>
#include <QTest>
#include <QTreeWidget>

#include "core/base/text.h"
#include "core/schedule/nd4j_json.h"
#include "tests/support/schedules.h"
#include "tests/support/suite.h"
#include "tests/support/window_driver.h"
#include "ui/schedule/schedule_plot.h"
#include "ui/train/train_workspace.h"

using namespace gw;
using namespace gw::testing;

class ScheduleWorkspaceTest : public QObject {
  Q_OBJECT

  ScheduleDocument& document() { return user_->window().scheduleWorkspace().document(); }
  const Schedule& schedule() { return document().schedule(); }
  const SchedulePoint& point(std::size_t index) { return schedule().points().at(index); }
  SchedulePlot& plot() { return *user_->window().scheduleWorkspace().findChild<SchedulePlot*>(); }
  QTableView& table() { return user_->find<QTableView>("points"); }
  QString warnings() { return user_->find<QLabel>("scheduleWarnings").text(); }
  Schedule saved(const std::string& name) { return scheduleIn(user_->scratch().read(name)); }

  QPoint pixelOf(const HandleId& id) {
    return plot().pixelOf(handleOf(schedule(), id, document().length()).value()).toPoint();
  }
  QPoint pixelOfPoint(std::size_t index) { return pixelOf({{}, true, index}); }
  void dragPoint(std::size_t index, QPointF to) {
    WindowDriver::drag(plot(), pixelOfPoint(index), plot().toPixel(to).toPoint());
  }

  void typeInto(int row, int column, const QString& text) {
    WindowDriver::clickRow(table(), table().model()->index(row, column));
    table().setFocus();
    user_->press(Qt::Key_F2);
    QTest::keyClicks(QApplication::focusWidget(), text);
    user_->press(Qt::Key_Return);
  }

  void typeInto(const QString& field, const QString& text) {
    user_->typeInto(field, text);
    plot().setFocus();
  }

  void chooseKind(std::string_view name) {
    auto& box = user_->find<QComboBox>("scheduleKind");
    QTest::keyClick(&box, Qt::Key_F4);
    box.view()->setCurrentIndex(
        box.model()->index(box.findData(QString::fromStdString(std::string(name))), 0));
    QTest::keyClick(box.view(), Qt::Key_Return);
    user_->window().activateWindow();
    user_->waitUntilIdle();
    QCOMPARE(document().part().kind().name, name);
  }

  void openContent(const std::string& name, const std::string& content) {
    user_->scratch().write(name, content);
    user_->open(user_->pathOf(name));
    plot().setFocus();
  }

  QTreeWidget& tree(const QString& name) { return user_->find<QTreeWidget>(name); }
  QString question() { return user_->find<QMessageBox>().text(); }

  void addPreset(int index) {
    auto& presets = user_->find<QMenu>("presets");
    presets.popup({});
    QTest::mouseClick(&presets, Qt::LeftButton, {},
                      presets.actionGeometry(presets.actions().at(index)).center());
    user_->activate();
  }

  void paste(const QString& text) {
    QGuiApplication::clipboard()->setText(text);
    user_->press(Qt::Key_V, Qt::ControlModifier);
  }

  const Schedule original_ = Schedule::map(ScheduleUnit::Iteration, {{0, 0.1}, {400, 0.05}, {1000, 0.01}});
  std::unique_ptr<WindowDriver> user_;

 private slots:
  void init() {
    user_ = std::make_unique<WindowDriver>();
    openContent("rates.json", formatNd4jSchedule(original_, {}));
    QVERIFY(schedule() == original_);
  }

  void cleanup() {
    user_.reset();
    QLocale::setDefault(QLocale::c());
  }

  void aDragMovesAPointToRoundNumbersAndIsOneUndoStep() {
    dragPoint(1, {601, 0.0802});
    QVERIFY((point(1) == SchedulePoint{600, 0.08}));
    QCOMPARE(table().model()->index(1, 0).data(), "600");
    QCOMPARE(table().currentIndex().row(), 1);
    QVERIFY(user_->window().isWindowModified());
    user_->press(Qt::Key_Z, Qt::ControlModifier);
    QVERIFY(schedule() == original_);
    QVERIFY(!user_->window().isWindowModified());

    user_->press(Qt::Key_G, Qt::ControlModifier);
    dragPoint(1, {604, 0.05});
    QVERIFY(point(1).position > 600 && point(1).position < 608);
  }

  void eachKindsHandlesFollowThePointerAndShowInTheForm() {
    for (const ScheduleKind& kind : scheduleKinds()) {
      chooseKind(kind.name);
      user_->press(Qt::Key_F);
      for (const Handle& handle : handlesOf(schedule(), document().length())) {
        const std::string name = std::string(kind.name) + ": " + std::string(handle.label);
        const QPoint from = pixelOf(handle.id);
        const auto isHidden = [&](const Handle& other) {
          return other.id != handle.id && (pixelOf(other.id) - from).manhattanLength() < 2;
        };
        if (std::ranges::any_of(handlesOf(schedule(), document().length()), isHidden)) continue;
        const QPointF aim =
            plot().toValue(from + QPoint(handle.movesAcross ? -14 : 0,
                                         handle.movesUpright ? (handle.value > 0.02 ? 14 : -14) : 0));
        const QPointF slack = plot().toValue({4, 0}) - plot().toValue({0, 4});
        WindowDriver::drag(plot(), from, plot().toPixel(aim).toPoint());
        const Handle moved = handleOf(schedule(), handle.id, document().length()).value();
        QVERIFY2(std::abs(moved.position - aim.x()) <= slack.x(), name.c_str());
        QVERIFY2(!handle.movesUpright || std::abs(moved.value - aim.y()) <= slack.y(), name.c_str());
        QVERIFY2(!handle.movesUpright || handle.id.isPoint || !handle.id.part.empty() ||
                     kind.handles[handle.id.index].level || moved.value == schedule().valueAt(moved.position),
                 name.c_str());
        if (!handle.id.isPoint && handle.movesUpright) {
          const std::string field(document().part().kind().handles[handle.id.index].upright);
          QCOMPARE(parseNumber(user_->find<QLineEdit>(field.c_str()).text().remove(',').toStdString()),
                   document().part().number(field));
        }
        user_->press(Qt::Key_Z, Qt::ControlModifier);
      }
      document().showPart({});
      if (schedule() != original_) user_->press(Qt::Key_Z, Qt::ControlModifier);
    }
  }

  void theFormMovesTheHandleAndRefusesNonsense() {
    chooseKind("get_linear_schedule_with_warmup");
    typeInto("num_warmup_steps", "300");
    typeInto("base_lr", "0,05");
    QCOMPARE(schedule().valueAt(150), 0.025);
    QVERIFY((document().selection() == std::set<HandleId>{{{}, false, 0}}));
    typeInto("num_training_steps", "0");
    VERIFY_CONTAINS(user_->banner(), "num_training_steps cannot be as low as 0");
    QVERIFY(user_->find<QLineEdit>("num_training_steps").text() != "0");
  }

  void aCompositionKeepsTheScheduleAsItsPart() {
    chooseKind("WarmUp");
    typeInto("steps", "100");
    QCOMPARE(schedule().valueAt(500), 0.05);
    QTest::keyClick(&user_->find<QComboBox>("schedulePart"), Qt::Key_Down);
    typeInto(1, 1, "0.07");
    QCOMPARE(schedule().valueAt(500), 0.07);
    chooseKind("FixedSchedule");
    QCOMPARE(schedule().valueAt(50), 0.05);
  }

  void pointsStopAtTheirNeighboursAndTheFirstStaysAtZero() {
    dragPoint(1, {1150, 0.05});
    QVERIFY((point(1) == SchedulePoint{999, 0.05}));
    dragPoint(0, {200, -0.005});
    QVERIFY((point(0) == SchedulePoint{0, 0}));
    user_->press(Qt::Key_Delete);
    QCOMPARE(schedule().points().size(), 3U);
    QVERIFY(!(table().model()->index(0, 0).flags() & Qt::ItemIsEditable));
  }

  void addsAndDeletesPoints() {
    const QAbstractItemModelTester tester(table().model());
    QTest::mouseDClick(&plot(), Qt::LeftButton, {}, plot().toPixel({700, 0.03}).toPoint());
    QVERIFY((point(2) == SchedulePoint{700, 0.03}));
    user_->press(Qt::Key_Delete);
    QVERIFY(schedule() == original_);
    user_->press(Qt::Key_Left);
    user_->press(Qt::Key_Right);
    user_->press(Qt::Key_Insert);
    QVERIFY((point(2) == SchedulePoint{700, 0.05}));
  }

  void severalPointsMoveTogether() {
    const QPoint corner = plot().toPixel({300, 0.07}).toPoint();
    QTest::mousePress(&plot(), Qt::LeftButton, Qt::ShiftModifier, corner);
    QTest::mouseRelease(&plot(), Qt::LeftButton, Qt::ShiftModifier, plot().toPixel({1100, 0.001}).toPoint());
    QCOMPARE(table().selectionModel()->selectedRows().size(), 2);
    dragPoint(1, {500, 0.05});
    QVERIFY(point(1).position == 500 && (point(2) == SchedulePoint{1100, 0.01}));
    QTest::mouseClick(&plot(), Qt::LeftButton, Qt::ControlModifier, pixelOfPoint(1));
    user_->press(Qt::Key_Delete);
    QCOMPARE(schedule().points().back().position, 500);
  }

  void keysSelectAndNudge() {
    user_->press(Qt::Key_Right);
    user_->press(Qt::Key_Right);
    user_->press(Qt::Key_Up);
    QVERIFY(point(1).value > 0.05 && point(1).position == 400);
    user_->press(Qt::Key_Left, Qt::ShiftModifier);
    QVERIFY(point(1).position < 400);
  }

  void theTableTakesNumbersAsPeopleTypeThem() {
    typeInto(1, 1, "0,025");
    typeInto(1, 0, "2,000");
    QVERIFY((point(2) == SchedulePoint{2000, 0.025}));
    QCOMPARE(table().currentIndex().row(), 2);
    QVERIFY(plot().plotArea().contains(pixelOfPoint(2)));
    VERIFY_CONTAINS(warnings(), "Iteration 2,000: 1 point is beyond the end of the run");
  }

  void aWarningMovesNothing() {
    const QSize before = plot().size();
    typeInto(1, 0, "2000");
    QVERIFY(user_->find<QLabel>("scheduleWarnings").isVisible());
    QCOMPARE(plot().size(), before);
  }

  void theTableRefusesWhatItCannotTrust() {
    typeInto(1, 1, "1,500");
    VERIFY_CONTAINS(user_->banner(), "is not a clear number");
    typeInto(1, 0, "2.5");
    VERIFY_CONTAINS(user_->banner(), "is not a whole number");
    typeInto(1, 0, "1000");
    VERIFY_CONTAINS(user_->banner(), "two points at position 1000");
    QVERIFY(schedule() == original_);
  }

  void aKeyframesSegmentIsChosenInTheTable() {
    chooseKind("Keyframes");
    QCOMPARE(schedule().valueAt(200), 0.075);
    typeInto(0, 2, "s");
    QCOMPARE(schedule().valueAt(200), 0.1);
  }

  void pastesFromASpreadsheetUnderAGermanLocale() {
    QLocale::setDefault(QLocale(QLocale::German));
    QGuiApplication::clipboard()->setText("400\t0,04\r\n700\t0,02\r\n");
    user_->press(Qt::Key_V, Qt::ControlModifier);
    user_->press(Qt::Key_C, Qt::ControlModifier);
    QCOMPARE(QGuiApplication::clipboard()->text(), "0\t0.1\n400\t0.04\n700\t0.02\n1000\t0.01\n");
    user_->press(Qt::Key_Z, Qt::ControlModifier);
    openContent("raten.csv", "\xEF\xBB\xBFLernrate\r\n\r\nStep;Value\r\n0;0,1\r\n400;0,05\r\n1.000;0,01\r\n");
    QVERIFY(schedule() == original_ && user_->window().windowTitle().startsWith("raten.csv"));
  }

  void zoomsPansAndFits() {
    const Scale whole = plot().axes().bottom.scale;
    WindowDriver::turnWheel(plot(), plot().toPixel({600, 0.05}).toPoint(), 4);
    const Scale zoomed = plot().axes().bottom.scale;
    QVERIFY(zoomed.low > 0 && zoomed.high - zoomed.low < whole.high / 2);
    WindowDriver::drag(plot(), {500, 90}, {400, 90});
    QVERIFY(plot().axes().bottom.scale.low > zoomed.low);
    user_->press(Qt::Key_F);
    QVERIFY(plot().axes().bottom.scale == whole);
  }

  void aZeroDoesNotBlankTheLogAxis() {
    chooseKind("get_linear_schedule_with_warmup");
    plot().setFocus();
    user_->press(Qt::Key_L, Qt::ControlModifier);
    QVERIFY(plot().axes().left.scale.isLog && schedule().valueAt(0) == 0);
    const QPoint onCurve = plot().toPixel({600, schedule().valueAt(600)}).toPoint();
    const QImage image = plot().grab().toImage();
    QVERIFY(image.pixelColor(onCurve).blue() - image.pixelColor(onCurve).red() > 40);
  }

  void overlaysShareAReadOutAndMomentumHasItsOwnAxis() {
    addPreset(8);
    QCOMPARE(plot().axes().right->title, "Momentum");
    typeInto("datasetSize", "6,400");
    QCOMPARE(plot().axes().top->scale.high * 50, plot().axes().bottom.scale.high);
    QMouseEvent move(QEvent::MouseMove, plot().toPixel({500, 0.02}), {}, Qt::NoButton, Qt::NoButton, {});
    QCoreApplication::sendEvent(&plot(), &move);
    VERIFY_CONTAINS(plot().readout().join('|'),
                    "Iteration 500, epoch 10|rates: 0.05|One-cycle momentum: 0.85");

    auto& list = user_->find<QListWidget>("scheduleList");
    WindowDriver::clickRow(list, list.model()->index(0, 0));
    QVERIFY(!document().set().entries[0].isShown);
    user_->press(Qt::Key_Delete, Qt::ShiftModifier);
    QCOMPARE(list.count(), 1);
  }

  void stretchesToANewRunLength() {
    typeInto("datasetSize", "12800");
    typeInto("runSteps", "2000");
    QVERIFY(schedule() == original_);
    QTest::keyClick(&user_->find<QCheckBox>("stretches"), Qt::Key_Space);
    typeInto("runEpochs", "60");
    QVERIFY(document().run().steps == 6000 && point(1).position == 1200);
  }

  void turnsACurveIntoAMap() {
    chooseKind("PolySchedule");
    typeInto("power", "2");
    VERIFY_CONTAINS(warnings(), "ND4J's Poly rises");
    const Schedule curve = schedule();
    typeInto("mapTolerance", "5");
    user_->click("mapButton");
    QVERIFY(schedule().points().size() > 5 && schedule().points().size() < 20 && warnings().isEmpty());
    QVERIFY(std::abs(schedule().valueAt(700) / curve.valueAt(700) - 1) <= 0.05);
  }

  void savesNd4jJsonInPlaceUntilItCannotHoldTheSchedule() {
    typeInto("datasetSize", "12800");
    QTest::keyClick(&user_->find<QComboBox>("scheduleUnit"), Qt::Key_Down);
    QCOMPARE(table().model()->headerData(0, Qt::Horizontal), "Epoch");
    user_->press(Qt::Key_S, Qt::ControlModifier);
    QVERIFY(saved("rates.json") == Schedule::map(ScheduleUnit::Epoch, {{0, 0.1}, {4, 0.05}, {10, 0.01}}));
    QVERIFY(!user_->window().isWindowModified());
    user_->press(Qt::Key_D, Qt::ControlModifier);
    user_->press(Qt::Key_S, Qt::ControlModifier);
    user_->chooseFile(user_->pathOf("both"));
    QVERIFY(loadSchedules(user_->scratch().path("both.json")).set == document().set());
  }

  void editsANetworksSchedulesIntoACopy() {
    openContent("net.json", dl4jConfiguration());
    QCOMPARE(user_->find<QListWidget>("scheduleList").item(1)->text(), "bias L2");
    dragPoint(1, {300, 0.02});
    user_->press(Qt::Key_S, Qt::ControlModifier);
    user_->answer(QMessageBox::Save);
    user_->chooseFile(user_->pathOf("copy.json"));
    const std::vector<NamedSchedule> entries = loadSchedules(user_->scratch().path("copy.json")).set.entries;
    QVERIFY(entries[1].schedule.valueAt(300) == 0.02 && entries[2].schedule.valueAt(0) == 5e-4);
    QCOMPARE(user_->scratch().read("net.json"), dl4jConfiguration());
    QVERIFY(!user_->window().isWindowModified());
  }

  void aSavedSetCanStillBeWrittenIntoItsNetwork() {
    openContent("net.json", dl4jConfiguration());
    dragPoint(1, {300, 0.02});
    user_->press(Qt::Key_S, Qt::ControlModifier | Qt::ShiftModifier);
    user_->chooseFile(user_->pathOf("kept.json"));
    user_->open(user_->pathOf("kept.json"));
    user_->find<QAction>("saveDl4jCopy").trigger();
    user_->chooseFile(user_->pathOf("net.json"));
    user_->answer(QMessageBox::Save);
    user_->chooseFile(user_->pathOf("copy.json"));
    QCOMPARE(saved("copy.json").valueAt(300), 0.02);
    QVERIFY(user_->window().windowTitle().startsWith("kept.json"));
  }

  void aNetworkWithAConstantRateGetsAScheduleLayerByLayer() {
    openContent("net.json", trainedDl4jConfiguration());
    QCOMPARE(tree("networkPlaces").topLevelItem(1)->text(1), "Adam");
    addPreset(3);
    user_->press(Qt::Key_S, Qt::ControlModifier);
    VERIFY_CONTAINS(question(), "Nothing in the network would change.\n\n'Warm-up and cosine' goes nowhere");
    user_->answer(QMessageBox::Cancel);

    WindowDriver::clickRow(tree("networkPlaces"), tree("networkPlaces").model()->index(1, 0));
    QCOMPARE(tree("networkPlaces").topLevelItem(1)->text(4), "Warm-up and cosine");
    QCOMPARE(tree("networkPlaces").topLevelItem(0)->text(4), "no change");
    user_->press(Qt::Key_R, Qt::ControlModifier);
    QCOMPARE(document().set().entries.size(), 1);
    user_->press(Qt::Key_S, Qt::ControlModifier);
    VERIFY_CONTAINS(question(), "hidden, out: learning rate 0.005 →");
    user_->answer(QMessageBox::Save);
    user_->chooseFile(user_->pathOf("copy.json"));
    QCOMPARE(saved("copy.json").valueAt(700), schedule().valueAt(700));
  }

  void aCurveStartsWhereTheNetworkResumes() {
    paste("new CosineWarmupSchedule(0.1, 0.0, 100, 1000)");
    user_->chooseFromMenuBar("chooseNetwork");
    user_->scratch().write("net.json", trainedDl4jConfiguration());
    user_->chooseFile(user_->pathOf("net.json"));
    QVERIFY(plot().plotArea().contains(plot().toPixel({5000, 0.05})));
    user_->click("startsAtResume");
    QCOMPARE(schedule().valueAt(5050), 0.05);
    user_->click("startsAtResume");
    QCOMPARE(schedule().valueAt(50), 0.05);

    user_->chooseFromMenuBar("saveDl4jCopy");
    VERIFY_CONTAINS(question(), "Released DL4J has no CosineWarmupSchedule");
    VERIFY_CONTAINS(question(), "DL4J resumes at iteration 5,000");
    QTest::keyClick(user_->find<QMessageBox>().checkBox(), Qt::Key_Space);
    user_->answer(QMessageBox::Save);
    user_->chooseFile(user_->pathOf("copy.json"));
    QCOMPARE(saved("copy.json").valueAt(5050), 0.05);
  }

  void epochsAreNotInventedAndSwitchingToThemKeepsTheCurve() {
    QVERIFY(!plot().axes().top && user_->find<QLineEdit>("runEpochs").text().isEmpty());
    QTest::keyClick(&user_->find<QComboBox>("scheduleUnit"), Qt::Key_Down);
    VERIFY_CONTAINS(user_->banner(), "how long an epoch is");
    typeInto("datasetSize", "38400");
    QTest::keyClick(&user_->find<QComboBox>("scheduleUnit"), Qt::Key_Down);
    VERIFY_CONTAINS(user_->banner(), "iteration 400 to epoch 1, iteration 1,000 to epoch 3");
    QCOMPARE(point(2).position, 3);
  }

  void theRunFollowsTrainAndItsLossLiesBehind() {
    user_->press(Qt::Key_4, Qt::ControlModifier);
    user_->chooseFromMenuBar("trainSample");
    RunControl& runs = user_->window().trainWorkspace().runs();
    EVENTUALLY(runs.selected() && runs.selected()->readings.latest.step > 2);
    user_->press(Qt::Key_F5, Qt::ShiftModifier);
    EVENTUALLY(!runs.active());
    user_->press(Qt::Key_3, Qt::ControlModifier);
    QCOMPARE(document().run().steps, runs.selected()->readings.totalSteps);
    QVERIFY(!document().hasUnsavedEdits() && plot().axes().top);
    user_->chooseFromMenuBar("lossOfRun");
    QCOMPARE(plot().loss().name, "Run 1");
    QVERIFY(plot().lossAt(1) > 0.0);
    typeInto("runSteps", "77");
    QVERIFY(document().run().steps == 77 && !user_->find<QCheckBox>("followsTrain").isChecked());
  }

  void aMetricsFilesLossShowsInTheReadOut() {
    user_->scratch().write("metrics.csv", "step,loss\n0,2.5\n500,0.75\n900,0.5\n");
    user_->chooseFromMenuBar("lossOfFile");
    user_->chooseFile(user_->pathOf("metrics.csv"));
    QMouseEvent move(QEvent::MouseMove, plot().toPixel({499, 0.02}), {}, Qt::NoButton, Qt::NoButton, {});
    QCoreApplication::sendEvent(&plot(), &move);
    QCOMPARE(plot().readout().last(), "Loss: 0.75");
  }

  void aPresetArrivesAsHighAsWhatIsShown() {
    addPreset(3);
    QCOMPARE(schedule().number("base_lr"), 0.1);
  }

  void aSketchBecomesTheClosestKindOrAMap() {
    const auto end = static_cast<double>(document().run().steps);
    user_->press(Qt::Key_S);
    WindowDriver::drag(plot(), plot().toPixel({0, 0.1}).toPoint(), plot().toPixel({end, 0.02}).toPoint());
    user_->waitUntilIdle();
    QVERIFY(!schedule().kind().hasPointValues() && std::abs(schedule().valueAt(end / 2) - 0.06) < 1e-3);
    WindowDriver::clickRow(tree("fits"), tree("fits").model()->index(5, 0));
    QVERIFY(schedule().kind().name == "MapSchedule" && schedule().points().size() <= 9);
    QVERIFY(tree("fits").currentItem()->text(2).endsWith('%'));
    user_->press(Qt::Key_Z, Qt::ControlModifier);
    QVERIFY(schedule() == original_ && !tree("fits").isVisible());
  }

  void aLoggedRateBecomesParameters() {
    std::string log = "step,lr\n";
    for (int step = 1; step <= 100; ++step)
      log += fmt::format("{},{}\n", step, 0.2 * std::pow(0.5, (step - 1) / 30));
    user_->scratch().write("log.csv", log);
    user_->press(Qt::Key_K, Qt::ControlModifier | Qt::ShiftModifier);
    user_->chooseFile(user_->pathOf("log.csv"));
    QCOMPARE(tree("fits").currentItem()->text(2), "none");
    user_->press(Qt::Key_C, Qt::ControlModifier | Qt::ShiftModifier);
    QCOMPARE(QGuiApplication::clipboard()->text(),
             "StepLR(optimizer, step_size=30, gamma=0.5)  # lr=0.2, every step\n");
  }

  void aPastedCallTakesTheSchedulesPlace() {
    paste("OneCycleLR(opt, max_lr=peak, total_steps=1000)");
    VERIFY_CONTAINS(user_->banner(), "line 1, column 24: 'peak' is not a literal");
    paste("CosineAnnealingLR(opt, T_max=500)");
    VERIFY_CONTAINS(user_->banner(), "base_lr is 0.1");
    QCOMPARE(schedule().valueAt(250), 0.05);
  }

  void fieldsCarryTheirLibrarysNamesAndLetShortcutsThrough() {
    chooseKind("get_cosine_with_min_lr_schedule_with_warmup");
    auto& field = user_->find<QLineEdit>("min_lr_rate");
    const auto namesIt = [](const QLabel* label) {
      return label->isVisible() && label->text().contains("min_lr_rate");
    };
    QVERIFY(std::ranges::any_of(user_->window().findChildren<QLabel*>(), namesIt));
    field.setFocus();
    field.selectAll();
    QTest::keyClicks(&field, "0.25");
    user_->press(Qt::Key_E, Qt::ControlModifier);
    user_->chooseFile(user_->pathOf("rate.py"));
    QVERIFY(user_->scratch().read("rate.py").find("min_lr_rate=0.25") != std::string::npos);
  }

  void exportsEveryFormat() {
    document().editEntry("Rename", [](NamedSchedule& entry) { entry.name = "<b>&"; });
    for (const auto& [name, part] : {std::pair("s.json", "MapSchedule"),
                                     {"s.py", "def make_scheduler"},
                                     {"s.java", "builder.add(400, 0.05);"},
                                     {"s.csv", "\n400,0.05\n"},
                                     {"s.svg", "&lt;b&gt;&amp;"},
                                     {"s.png", "PNG"}}) {
      user_->press(QString(name).endsWith('g') ? Qt::Key_P : Qt::Key_E, Qt::ControlModifier);
      user_->chooseFile(user_->pathOf(name));
      QVERIFY2(user_->scratch().read(name).find(part) != std::string::npos, name);
    }
    user_->press(Qt::Key_O, Qt::ControlModifier | Qt::ShiftModifier);
    user_->chooseFile(user_->pathOf("s.csv"));
    QCOMPARE(document().set().entries.at(1).schedule.valueAt(400), 0.05);
  }

  void unsavedEditsAreNeverLostSilently() {
    dragPoint(1, {600, 0.08});
    const Schedule edited = schedule();
    user_->press(Qt::Key_N, Qt::ControlModifier);
    user_->answer(QMessageBox::Cancel);
    QVERIFY(schedule() == edited);
    user_->press(Qt::Key_Q, Qt::ControlModifier);
    user_->answer(QMessageBox::Save);
    QVERIFY(saved("rates.json") == edited);
    EVENTUALLY(!user_->window().isVisible());
  }

  void aBadFileLeavesTheScheduleAlone() {
    openContent("bad.json", nd4jJson("Map", R"("scheduleType": "EPOCH", "values": {"3": 1})"));
    VERIFY_CONTAINS(user_->banner(), "bad.json: the schedule needs a point at position 0");
    QVERIFY(schedule() == original_);
  }
};

TEST_SUITE(ScheduleWorkspaceTest)
#include "schedule_workspace_test.moc"

#include <QComboBox>
#include <QLabel>
#include <QPushButton>
#include <QTableView>
#include <QTest>

#include "core/onnx/model_file.h"
#include "core/quantize/quantizer.h"
#include "tests/support/graph_driver.h"
#include "tests/support/networks.h"
#include "tests/support/suite.h"
#include "tests/support/tflite_files.h"
#include "ui/common/choice_plot.h"
#include "ui/graph/graph_workspace.h"
#include "ui/memory/map_canvas.h"
#include "ui/memory/memory_workspace.h"

using namespace gw;
using namespace gw::testing;

class DeploymentTest : public QObject {
  Q_OBJECT

  GraphDocument& graph() { return user_->window().graphWorkspace().document(); }
  MemoryDocument& memory() { return user_->window().memoryWorkspace().document(); }
  QString label(const QString& name) { return user_->find<QLabel>(name).text(); }
  std::int64_t arena() { return memory().planned()->plan().arenaBytes(); }

  void openSample(const char* name) {
    user_->window().openModel({.sample = name});
    user_->waitUntilIdle();
  }

  void click(const QString& button) {
    user_->click(button);
    user_->waitUntilIdle();
  }

  void saveAs(const QString& button, const std::string& file) {
    user_->click(button);
    user_->chooseFile(user_->pathOf(file));
    user_->waitUntilIdle();
  }

  void stepDown(const QString& box) {
    QTest::keyClick(&user_->find<QComboBox>(box), Qt::Key_Down);
    user_->waitUntilIdle();
  }

  void quantizeOnBuiltInData() {
    click("toggleQuantized");
    user_->click("quantizeData");
    user_->chooseInMenu("calibrateOnTrainingData");
    user_->waitUntilIdle();
  }

  void setBudget(std::int64_t bytes) {
    click("toggleFitted");
    user_->typeInto("budget", QString::number(bytes));
    user_->waitUntilIdle();
  }

  std::unique_ptr<GraphDriver> user_;

 private slots:
  void init() { user_ = std::make_unique<GraphDriver>(); }
  void cleanup() { user_.reset(); }

  void aSampleBecomesASavedInt8ModelWithOneLayerKeptByHand() {
    openSample("residual_cnn");
    click("toggleQuantized");
    VERIFY_CONTAINS(graph().obstacle(), "int8 needs data");
    QVERIFY(!user_->find<QPushButton>("saveButton").isEnabled());
    user_->click("quantizeData");
    user_->chooseInMenu("calibrateOnTrainingData");
    user_->waitUntilIdle();
    QCOMPARE(graph().coloring(), Coloring::Sensitivity);
    VERIFY_CONTAINS(user_->summary(), "Measured: ");
    const QuantizationStudy* study = graph().study();

    auto& ranking = user_->find<QTableView>("sensitivity");
    int row = 0;
    while (ranking.model()->index(row, 2).data() != "int8" ||
           !ranking.model()->index(row, 0).data().toString().endsWith("Conv"))
      ++row;
    const std::string layer = ranking.model()->index(row, 0).data().toString().toStdString();
    WindowDriver::clickRow(ranking, ranking.model()->index(row, 0));
    user_->waitUntilIdle();
    VERIFY_CONTAINS(user_->inspector(), "Converted alone: ");
    VERIFY_CONTAINS(user_->inspector(), "Result, held from ");
    user_->press(Qt::Key_K);
    user_->waitUntilIdle();
    QCOMPARE(ranking.model()->index(row, 2).data(), "float32");
    QCOMPARE(graph().study(), study);
    EVENTUALLY(user_->inspector().contains("Because you keep it in float"));

    QCOMPARE(user_->find<QPushButton>("saveButton").text(), "Save Quantized Model…");
    saveAs("saveButton", "small.onnx");
    const Model saved = loadModel(user_->scratch().path("small.onnx"));
    for (const NodeId id : saved.graph().nodes) {
      if (saved.node(id).is("Conv") && saved.node(id).name == layer)
        QVERIFY(saved.value(saved.node(id).input(1)).weight);
    }
    QVERIFY(statisticsOf(saved).weightBytes < graph().before()->statistics.weightBytes * 3 / 4);
  }

  void thePlotAndTheBarChooseLayersWithoutCalibratingAgain() {
    openSample("channels_last_cnn");
    quantizeOnBuiltInData();
    const QuantizationStudy* study = graph().study();
    auto& plot = user_->find<ChoicePlot>("quantizationSeries");
    QTest::mouseClick(&plot, Qt::LeftButton, {}, plot.toPixel(plot.choices().back().value).toPoint());
    user_->waitUntilIdle();
    QVERIFY(graph().reduced()->journal.empty());
    user_->typeInto("leastAgreement", "0");
    user_->typeInto("mostLoss", "100 %");
    user_->waitUntilIdle();
    QVERIFY(graph().reduced()->nearMisses.empty());
    QCOMPARE(label("verdict"), "✓ Within the bar");
    user_->typeInto("mostError", "200");
    VERIFY_CONTAINS(user_->banner(), "stays as it was");

    click("showReduced");
    QCOMPARE(label("verdict"), "✓ Verified");
    click("showQuantized");
    QCOMPARE(graph().study(), study);
  }

  void aVetoKeepsALayerInFloat32() {
    openSample("channels_last_cnn");
    click("toggleQuantized");
    stepDown("precision");
    VERIFY_CONTAINS(user_->banner(), "made-up inputs");
    const std::size_t converted = graph().reduced()->journal.size();
    user_->press(Qt::Key_F8);
    user_->press(Qt::Key_V);
    user_->waitUntilIdle();
    QVERIFY(graph().reduced()->journal.size() < converted);
    user_->press(Qt::Key_Z, Qt::ControlModifier);
    user_->waitUntilIdle();
    QCOMPARE(graph().reduced()->journal.size(), converted);
  }

  void aReopenedProjectIsNotCalibratedAgain() {
    openSample("channels_last_cnn");
    quantizeOnBuiltInData();
    user_->press(Qt::Key_S, Qt::ControlModifier | Qt::AltModifier);
    user_->chooseFile(user_->pathOf("small.gwproject"));
    user_->waitUntilIdle();
    user_->restart();
    user_->open(user_->pathOf("small.gwproject"));
    QVERIFY(graph().study() && graph().study() == graph().recipe().quantize.stored.get());
  }

  void anotherToolsQuantizedModelIsMeasured() {
    saveModel(randomNetwork(1), user_->scratch().path("net.onnx"));
    saveModel(inInt8(randomNetwork(1), true), user_->scratch().path("theirs.onnx"));
    randomCalibration(randomNetwork(1), user_->scratch());
    user_->open(user_->pathOf("net.onnx"));
    user_->press(Qt::Key_D, Qt::ControlModifier);
    user_->chooseFile(user_->pathOf("theirs.onnx"));
    user_->waitUntilIdle();
    VERIFY_CONTAINS(label("verdictDetails"), "made-up inputs");
    user_->click("comparisonData");
    user_->chooseInMenu("calibrateOnFile");
    user_->chooseFile(user_->pathOf("samples.npz"));
    user_->waitUntilIdle();
    VERIFY_CONTAINS(label("verdictDetails"), "dB on 20 unseen samples");
  }

  void draggingTheBudgetOffersTilesAndTheSavedModelFits() {
    openSample("channels_last_cnn");
    click("toggleFitted");
    const std::int64_t before = arena();
    auto& map = user_->find<MapCanvas>("memoryMap");
    const auto pixelAt = [&](double bytes) {
      return QPointF(map.frame().xOf(2.5), map.frame().yOf(bytes)).toPoint();
    };
    user_->typeInto("budget", QString::number(before));
    user_->waitUntilIdle();
    QVERIFY(!memory().isFitting());
    WindowDriver::drag(map, pixelAt(static_cast<double>(before)), pixelAt(0.6 * static_cast<double>(before)));
    user_->waitUntilIdle();
    const std::int64_t budget = *memory().recipe().budget;
    QVERIFY(std::abs(budget - before * 6 / 10) < before / 30);
    VERIFY_CONTAINS(user_->find<QPushButton>("offerInt8").text(), "Quantize to int8: ");

    click("offerTiling");
    QVERIFY(arena() <= budget);
    QCOMPARE(memory().beside()->plan().arenaBytes(), before);
    QCOMPARE(graph().analysis().verification()->verdict, Verdict::Verified);
    saveAs("saveOrderedModelButton", "fitted.onnx");
    const auto saved = std::make_shared<const Model>(loadModel(user_->scratch().path("fitted.onnx")));
    QVERIFY(planFor({.model = saved}, {}).arenaBytes() <= budget);
    QCOMPARE(compareModels(graph().opened()->model, *saved).verdict, Verdict::Verified);

    auto& plot = user_->find<ChoicePlot>("tilingPlot");
    QTest::mouseClick(&plot, Qt::LeftButton, {}, plot.toPixel(plot.choices().back().value).toPoint());
    user_->waitUntilIdle();
    QVERIFY(arena() <= memory().offers()->series.back().arenaBytes);
  }

  void theOtherOffersEditOrLeadToTheirData() {
    openSample("residual_cnn");
    setBudget(3000);
    VERIFY_CONTAINS(label("offersNote"), "No tiling reaches it. The least is");
    user_->typeInto("budget", "128 KiB");
    user_->waitUntilIdle();
    click("offerSmallerInput");
    QVERIFY(arena() <= 128 << 10 && graph().recipe().edits.size() == 1);
    user_->press(Qt::Key_Z, Qt::ControlModifier);
    user_->waitUntilIdle();
    click("offerInt8");
    QVERIFY(user_->find<QPushButton>("quantizeData").isVisible());
  }

  void aFloatInputThatSetsTheArenaIsNamedAndOfferedInInt8() {
    const Model model = modelOf("g (float[1,4,32,32] x) => (float[1,2,16,16] y) <" +
                                weightText("w", {2, 4, 2, 2}) + "> { y = Conv<strides=[2,2]>(x, w) }");
    saveModel(model, user_->scratch().path("net.onnx"));
    randomCalibration(model, user_->scratch());
    user_->open(user_->pathOf("net.onnx"));
    click("toggleQuantized");
    user_->chooseFromMenuBar("calibrateOnFile");
    user_->chooseFile(user_->pathOf("samples.npz"));
    setBudget(8 << 10);
    VERIFY_CONTAINS(label("offersNote"), "'x' (16 KiB)");
    click("offerIntegerPorts");
    QCOMPARE(arena(), 4096 + 512);
  }

  void tfliteMicrosArenaStandsBesideOursAndFirmwareBeatsBoth() {
    user_->open(QString::fromStdString(user_->scratch().write("small.tflite", smallInt8Tflite())));
    click("toggleFitted");
    stepDown("runtime");
    QCOMPARE(arena(), 1536);
    VERIFY_CONTAINS(label("bookkeepingBytes"), "About ");
    QVERIFY(memory().beside()->subject.model);

    user_->scratch().write("own.h", "int mine;");
    saveAs("exportFirmwareButton", "own.c");
    VERIFY_CONTAINS(user_->banner(), "own.h, which is not from an earlier export");
    QCOMPARE(user_->scratch().read("own.h"), "int mine;");
    QCOMPARE(arena(), 1536);

    saveAs("exportFirmwareButton", "net.c");
    QVERIFY(arena() < 1200);
    QCOMPARE(label("arenaRun"), "✓ Compiled, and agrees with the engine");
    VERIFY_CONTAINS(user_->summary(), "flash ");
    VERIFY_CONTAINS(user_->scratch().read("net.h"), fmt::format("#define NET_ARENA_BYTES {}\n", arena()));
    user_->chooseFromMenuBar("exportSelfTest");
    user_->chooseFile(user_->pathOf("tested.c"));
    user_->waitUntilIdle();
    VERIFY_CONTAINS(user_->scratch().read("tested_test.c"), "int32_t tested_self_test(void* arena)");
  }
};

TEST_SUITE(DeploymentTest)
#include "deployment_test.moc"

#include <QAbstractItemModelTester>
#include <QAction>
#include <QClipboard>
#include <QComboBox>
#include <QLabel>
#include <QScrollBar>
#include <QTableView>
#include <QTest>
#include <QTreeView>

#include "core/onnx/model_file.h"
#include "tests/support/deep_model.h"
#include "tests/support/graph_driver.h"
#include "tests/support/suite.h"

using namespace gw;
using namespace gw::testing;

class GraphViewTest : public QObject {
  Q_OBJECT

  static constexpr const char* kLoop = R"(g (int64 n, float[2] x) => (float[2] y) {
    s = Sin(x)
    y = Loop(n, , x) <body = b (int64 k, bool c, float[2] v) => (bool c, float[2] w) { i = Identity(v) w = Add(i, s) }> })";

  std::unique_ptr<GraphDriver> user_;

  void openDeepModel(int layers = 30) {
    saveModel(deepModel(layers), user_->scratch().path("deep.onnx"));
    user_->open(user_->pathOf("deep.onnx"));
  }

  void doubleClick(GraphCanvas& canvas, const std::string& title) {
    QTest::mouseDClick(&canvas, Qt::LeftButton, {}, centerOf(canvas, title));
    user_->waitUntilIdle();
  }

  void search(const QString& query) {
    user_->press(Qt::Key_F, Qt::ControlModifier);
    QTest::keyClicks(QApplication::focusWidget(), query);
    user_->waitUntilIdle();
  }

  /// In pixels.
  static QRectF frameOf(const GraphCanvas& canvas, const std::string& title) {
    const Drawing& drawing = *canvas.scene().drawing;
    const QRectF frame = toQRect(drawing.layout.frames.at(
        std::ranges::find(drawing.open, title, &Group::title) - drawing.open.begin()));
    return {canvas.toPixel(frame.topLeft()), canvas.toPixel(frame.bottomRight())};
  }

  QTableView& numbers() { return *user_->find<QWidget>("firstTensor").findChild<QTableView*>(); }
  QString label(const char* name) { return user_->find<QLabel>(name).text(); }
  static bool selectionIsInView(const GraphCanvas& canvas) {
    return canvas.isInView(canvas.boxRect(canvas.scene().selected.at(0)));
  }

 private slots:
  void init() { user_ = std::make_unique<GraphDriver>(); }
  void cleanup() { user_.reset(); }

  void aLargeModelOpensAtAReadableOverviewThatCountsChanges() {
    openDeepModel();
    VERIFY_CONTAINS(boxesIn(user_->before()), "x mask layer.0 layer.1");
    QVERIFY(user_->before().camera().scale >= 0.7);
    QCOMPARE(user_->before().scene().tallies.at(boxTitled(user_->before(), "layer.1")).removed, 1);
    clickBox(user_->before(), "layer.1");
    QCOMPARE(selectedIn(user_->after()), "layer.1");
    VERIFY_CONTAINS(user_->inspector(), "20 nodes\nencoder/layer.1/");
  }

  void aGroupOpensInPlaceOnBothSidesAndClosesAgain() {
    openDeepModel();
    GraphCanvas& canvas = user_->before();
    const QPoint wasAt = centerOf(canvas, "layer.1");
    doubleClick(canvas, "layer.1");
    VERIFY_CONTAINS(boxesIn(user_->after()), "layer.0 attention mlp layer.2");
    QVERIFY(frameOf(canvas, "layer.1").contains(wasAt));
    QVERIFY(frameOf(canvas, "layer.1").contains(centerOf(canvas, "mlp")));

    const QPoint mlpWasAt = centerOf(canvas, "mlp");
    clickBox(canvas, "mlp");
    user_->press(Qt::Key_Return);
    QVERIFY(frameOf(canvas, "mlp").contains(mlpWasAt));
    VERIFY_CONTAINS(boxesIn(canvas), "attention LayerNormalization Identity");
    clickBox(canvas, "Identity");
    user_->press(Qt::Key_Backspace);
    VERIFY_CONTAINS(boxesIn(canvas), "attention mlp");
    const QPoint title = frameOf(canvas, "layer.1").topLeft().toPoint() + QPoint(20, 8);
    QTest::mouseClick(&canvas, Qt::LeftButton, {}, title);
    user_->waitUntilIdle();
    VERIFY_CONTAINS(boxesIn(canvas), "layer.0 layer.1 layer.2");
    QCOMPARE(centerOf(canvas, "layer.1"), title);

    user_->press(Qt::Key_E);
    QCOMPARE(canvas.scene().drawing->boxes.size(), 603U);
    user_->press(Qt::Key_E, Qt::ShiftModifier);
    QCOMPARE(canvas.scene().drawing->boxes.size(), 33U);
  }

  void theTitlesOfFramesThatScrolledAwayStayAtTheTopAndCloseThem() {
    openDeepModel();
    search("layer.20/attention/Softmax");
    user_->press(Qt::Key_Escape);
    GraphCanvas& canvas = user_->before();
    WindowDriver::turnWheel(canvas, centerOf(canvas, "Softmax"), 6);
    const FrameTrail::Crumb innermost = canvas.trail().crumbs().at(1);
    QCOMPARE(canvas.scene().drawing->open[innermost.frame].title, "attention");
    QTest::mouseClick(&canvas, Qt::LeftButton, {}, innermost.rect.center().toPoint());
    user_->waitUntilIdle();
    QVERIFY(canvas.rect().contains(centerOf(canvas, "attention")));
  }

  void thePanelsFoldAwayAndOneStageTakesTheRoom() {
    openDeepModel();
    user_->press(Qt::Key_F9);
    user_->press(Qt::Key_F9, Qt::ShiftModifier);
    user_->press(Qt::Key_2);
    QVERIFY(!user_->before().isVisible() && user_->after().hasFocus());
    QVERIFY(user_->after().width() > user_->window().width() * 9 / 10);
    user_->press(Qt::Key_O);
    QVERIFY(user_->before().isVisible() && !user_->after().isVisible());
    user_->chooseFromMenuBar("showBoth");
    QVERIFY(user_->before().isVisible() && user_->after().isVisible());
    user_->press(Qt::Key_B, Qt::ControlModifier);
    QVERIFY(user_->find<QTreeView>("sizes").isVisible());
  }

  void theInspectorStartsWithThePortsAndHomeGoesToTheInput() {
    openDeepModel();
    VERIFY_CONTAINS(user_->inspector(), "deep.onnx\nopset 18\nInputs\nx\nfloat32");
    user_->press(Qt::Key_End);
    QVERIFY(!user_->before().isInView(user_->before().boxRect(0)));
    user_->press(Qt::Key_Home);
    QVERIFY(user_->before().isInView(user_->before().boxRect(0)));
  }

  void quantizationFoldsIntoEdgesUntilItIsSwitchedOff() {
    user_->openText(R"(g (float[2] x) => (float[2] y) <float s = {0.1}, int8 z = {0}> {
        a = Sin(x)  q = QuantizeLinear(a, s, z)  d = DequantizeLinear(q, s, z)  y = Cos(d) })");
    QCOMPARE(boxesIn(user_->before()), "x Sin Cos y");
    QCOMPARE(user_->before().scene().labelOf(1), "int8 ⟨2⟩");
    user_->press(Qt::Key_Q);
    QCOMPARE(boxesIn(user_->after()), "x Sin QuantizeLinear DequantizeLinear Cos y");
  }

  void theSameRewriteInEveryLayerIsOneRowThatOpens() {
    openDeepModel();
    auto& list = user_->find<QTreeView>("rewrites");
    const QModelIndex rule = list.model()->index(0, 0);
    QCOMPARE(rule.data(Qt::AccessibleDescriptionRole), "30 times, 30 nodes fewer");
    WindowDriver::clickRow(list, rule);
    const QModelIndex alike = list.model()->index(0, 0, rule);
    WindowDriver::clickRow(list, alike);
    WindowDriver::clickRow(list, list.model()->index(29, 0, alike));
    user_->waitUntilIdle();
    VERIFY_CONTAINS(user_->inspector(), "/encoder/layer.29/");
    QVERIFY(selectionIsInView(user_->before()));
  }

  void everyNodeOfAPatternSaysWhyItStayed() {
    user_->openText(
        R"(g (float[n] x) => (float[n] y) <float root = {1.4142135}, float one = {1}, float half = {0.5}> {
        d = Div(x, root)  e = Erf(d)  s = Add(e, one)  p = Mul(x, s)  y = Mul(p, half) })");
    for (const char* box : {"Div", "Erf", "Add"}) {
      clickBox(user_->after(), box);
      VERIFY_CONTAINS(user_->inspector(), "Why it stayed");
    }
    QCOMPARE(user_->find<QTreeView>("rewrites").model()->index(0, 0).data(Qt::AccessibleDescriptionRole),
             "1 stayed");
  }

  void findingAHiddenNodeOpensItsGroupsForTheTimeBeing() {
    openDeepModel();
    search("layer.20/mlp/sigm");
    QCOMPARE(selectedIn(user_->before()), "Sigmoid");
    QVERIFY(selectionIsInView(user_->before()) && selectionIsInView(user_->after()));
    search("tokens x tokens");
    QCOMPARE(label("findPosition"), "1 of 90");
    VERIFY_CONTAINS(boxesIn(user_->before()), "layer.19 layer.20");
  }

  void theMinimapMovesBothPanes() {
    openDeepModel();
    auto& minimap = *user_->before().findChild<QWidget*>("minimap");
    WindowDriver::drag(minimap, {15, 10}, {15, minimap.height() - 2});
    for (const GraphCanvas* canvas : {&user_->before(), &user_->after()})
      QVERIFY(canvas->isInView(canvas->boxRect(boxTitled(*canvas, "y"))));
  }

  void nextAndPreviousChangeSkipWhatIsUnchanged() {
    user_->openText(
        "g (float x) => (float y) { a = Identity(x) b = Sin(a) c = Cos(b) d = Dropout(c) y = Tan(d) }");
    QStringList visited;
    for (int step = 0; step < 3; ++step) {
      user_->press(Qt::Key_N);
      visited << selectedIn(user_->before());
    }
    user_->press(Qt::Key_N, Qt::ShiftModifier);
    QCOMPARE(visited << selectedIn(user_->before()), (QStringList{"Identity", "Sin", "Dropout", "Sin"}));
  }

  void focusShowsOnlyTheNeighbours() {
    openDeepModel();
    search("layer.3/attention/Softmax");
    user_->press(Qt::Key_Escape);
    user_->press(Qt::Key_Z);
    QCOMPARE(label("place"), "Neighbours");
    QCOMPARE(boxesIn(user_->after()), "mask Tanh Tanh MatMul Sub Softmax MatMul Max LayerNormalization Max");
    user_->click("crumb0");
    QVERIFY(boxesIn(user_->before()).contains("layer.4") && selectionIsInView(user_->before()));
  }

  void stepsIntoALoopAndBackOut() {
    user_->openText(kLoop);
    doubleClick(user_->before(), "Loop");
    QCOMPARE(label("place"), "Loop body");
    QCOMPARE(boxesIn(user_->before()), "k c v s Identity Add c w");
    QCOMPARE(boxesIn(user_->after()), "k c v s Add c w");
    clickBox(user_->after(), "s");
    VERIFY_CONTAINS(user_->inspector(), "Produced by\nSin");
    user_->press(Qt::Key_Backspace);
    QCOMPARE(label("place"), "Main graph");
    user_->press(Qt::Key_F8);
    QCOMPARE(selectedIn(user_->before()), "Identity");
  }

  void stepsIntoAFunctionThatWasInlined() {
    user_->openText(
        R"(g (float x) => (float y) { y = local.Twice(x) } <domain: "local", opset_import: ["": 18]> Twice (p) => (r) { q = Sin(p) r = Cos(q) })");
    clickBox(user_->before(), "Twice");
    user_->follow("Step in");
    QCOMPARE(label("place"), "Twice");
    QCOMPARE(boxesIn(user_->before()), "p Sin Cos r");
    QCOMPARE(boxesIn(user_->after()), "x Sin Cos y");
  }

  void theOverlayShowsBothModelsInOnePane() {
    user_->openText(
        "g (float x) => (float y) <float j = {2}, float k = {3}> { a = Div(x, j) b = Div(a, k) y = Sin(b) }");
    user_->press(Qt::Key_O);
    QVERIFY(!user_->after().isVisible());
    QCOMPARE(boxesIn(user_->before()), "x Mul Div Div Sin y");
    user_->press(Qt::Key_F8);
    QCOMPARE(user_->before().scene().selected.size(), 3U);
    user_->press(Qt::Key_V);
    QCOMPARE(boxesIn(user_->before()), "x Div Div Sin y");
    user_->press(Qt::Key_O);
    QCOMPARE(boxesIn(user_->after()), "x Div Div Sin y");
  }

  void coloursFollowTheCostAndUnknownStaysUnknown() {
    user_->openText("g (float[8,8] x) => (y) { m = MatMul(x, x) s = Sin(m) y = local.Mystery(s) }");
    QCOMPARE(user_->find<QWidget>("legend").accessibleDescription(), "Layer, Elementwise, Other");
    QTest::keyClick(&user_->find<QComboBox>("coloring"), Qt::Key_Down);
    const std::vector<std::optional<double>>& heat = user_->after().scene().heat;
    QVERIFY(heat.at(1) == 1.0 && heat.at(2) > 0.0 && heat.at(2) < 1.0 && !heat.at(3));
    VERIFY_CONTAINS(user_->find<QWidget>("legend").accessibleDescription(),
                    "1.0 k FLOPs, logarithmic, Unknown");
  }

  void theInspectorExplainsTheOperatorAndOpensItsWeight() {
    user_->openText(
        "g (float[n,2] x) => (float[n,3] y) <float[2,3] kernel = {0,1,2,3,4,8}> { y = MatMul(x, kernel) }");
    VERIFY_CONTAINS(user_->inspector(), "Metadata\ngraph\ng");
    clickBox(user_->before(), "MatMul");
    VERIFY_CONTAINS(user_->inspector(), "Multiplies matrices");
    user_->follow("kernel");
    QCOMPARE(user_->find<QWidget>("firstTensor").findChild<QLabel*>("tensorStatistics")->text(),
             "6 values, 1 zero\nFrom 0 to 8\nMean 3, deviation 2.58");
    QAbstractItemModel& values = *numbers().model();
    const QAbstractItemModelTester tester(&values);
    QCOMPARE(values.index(1, 2).data(), "8");
  }

  void aLongWeightIsListedAsItIsScrolled() {
    std::filesystem::resize_file(user_->scratch().write("w.bin", ""), 4'000'000);
    user_->openText(
        R"(g (int64 i) => (float y) <float[1000000] table = ["location": "w.bin"]> { y = Gather(table, i) })");
    clickBox(user_->before(), "Gather");
    user_->follow("table");
    auto& table = numbers();
    const int rows = table.model()->rowCount();
    QTest::keyClick(table.verticalScrollBar(), Qt::Key_End);
    QVERIFY(rows < 5000);
    EVENTUALLY(table.model()->rowCount() > rows);
  }

  void anotherFileIsComparedAndVerified() {
    const auto compareWith = [&](const std::string& name, const std::string& nodes) {
      user_->scratch().write(name, withHeader("g (float[3] x) => (float[3] y) {" + nodes + '}'));
      user_->press(Qt::Key_D, Qt::ControlModifier);
      user_->chooseFile(user_->pathOf(name));
    };
    user_->openText("g (float[3] x) => (float[3] y) { a = Add(x, x) b = Identity(a) y = Sin(b) }");
    compareWith("same.onnx", "p = Sum(x, x) y = Sin(p)");
    QCOMPARE(label("afterTitle"), "same.onnx");
    VERIFY_CONTAINS(user_->summary(), "Verified");
    QCOMPARE(user_->find<QTreeView>("rewrites").model()->index(0, 0).data(), "Add + Identity → Sum");
    QVERIFY(!user_->find<QAction>("saveModel").isEnabled());
    compareWith("broken.onnx", "nonsense");
    QCOMPARE(label("afterTitle"), "same.onnx");
    compareWith("other.onnx", "p = Mul(x, x) y = Sin(p)");
    VERIFY_CONTAINS(user_->summary(), "Outputs differ");
    user_->follow("Back to the reduction");
    QCOMPARE(boxesIn(user_->after()), "x Add Sin y");
  }

  void thePictureIsExportedAndCopied() {
    user_->openText(R"(g (float "<b>&x") => (float y) { y = Sin("<b>&x") })");
    for (const char* name : {"g.svg", "g.png", "g.pdf"}) {
      user_->press(Qt::Key_P, Qt::ControlModifier);
      user_->chooseFile(user_->pathOf(name));
    }
    QVERIFY(user_->scratch().read("g.svg").find("&lt;b&gt;&amp;x") != std::string::npos);
    QVERIFY(user_->scratch().read("g.pdf").starts_with("%PDF"));
    QVERIFY(QImage(user_->pathOf("g.png")).height() > 200);
    user_->press(Qt::Key_C, Qt::ControlModifier | Qt::ShiftModifier);
    QCOMPARE(QGuiApplication::clipboard()->image().size(), user_->before().size() * 2);
  }
};

TEST_SUITE(GraphViewTest)
#include "graph_view_test.moc"

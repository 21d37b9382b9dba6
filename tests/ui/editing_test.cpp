#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QListWidget>
#include <QPushButton>
#include <QTest>

#include "tests/support/edits.h"
#include "tests/support/graph_driver.h"
#include "tests/support/suite.h"
#include "tests/support/training.h"
#include "ui/train/train_workspace.h"

using namespace gw;
using namespace gw::testing;

class EditingTest : public QObject {
  Q_OBJECT

  /// Like a detector of 2019: its weights are inputs too, its batch is written in, and it ends in
  /// post-processing.
  static constexpr const char* kDetector =
      R"(g (float[1,1,2] x, float[1,1,1] w, float[1] one) => (float[1,2] scores)
      <float[1,1,1] w = {2}, float[1] one = {1}, int64[2] flat = {1, 2}> {
    c = Conv(x, w)  n = BatchNormalization(c, one, one, one, one)  r = Reshape(n, flat)  scores = Softmax(r) })";
  static constexpr const char* kChain = R"(g (float[n,2] x) => (float[n,2] y) <float[2] w = {2, 3}> {
    a = Mul(x, w)  b = Elu(a)  y = Sin(b) })";

  QListWidget& list() { return user_->find<QListWidget>("edits"); }
  QString statusOf(int row) { return list().item(row)->data(Qt::AccessibleDescriptionRole).toString(); }
  bool canSave() { return user_->find<QPushButton>("saveButton").isEnabled(); }

  void apply() {
    user_->click("applyEdit");
    QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
    user_->activate();
  }

  void fillIn(const QString& field, const QString& text) {
    auto& line = user_->find<QLineEdit>("field:" + field);
    line.clear();
    QTest::keyClicks(&line, text);
    if (QWidget* completions = QApplication::activePopupWidget()) completions->close();
  }

  void pickFromList(const QString& field, const QString& text) {
    auto& choices = user_->find<QComboBox>("list:" + field);
    QTest::mouseClick(&choices, Qt::LeftButton, {}, {choices.width() - 8, choices.height() / 2});
    const QPoint row = choices.view()->visualRect(choices.model()->index(choices.findText(text), 0)).center();
    // A list ignores a click that comes without a move right after it has opened.
    QTest::mouseMove(choices.view()->window()->windowHandle(), row);
    QTest::mouseClick(choices.view()->viewport(), Qt::LeftButton, {}, row);
    QCOMPARE(choices.currentText(), text);
  }

  void editWithKey(const std::string& box, Qt::Key key, const QString& field, const QString& text) {
    clickBox(user_->before(), box);
    user_->press(key);
    fillIn(field, text);
    apply();
  }

  Model savedBy(const QString& action) {
    user_->chooseFromMenuBar(action);
    user_->chooseFile(user_->pathOf(action.toStdString() + ".onnx"));
    return loadModel(user_->scratch().path(action.toStdString() + ".onnx"));
  }

  std::unique_ptr<GraphDriver> user_;

 private slots:
  void init() { user_ = std::make_unique<GraphDriver>(); }
  void cleanup() { user_.reset(); }

  void aDetectorIsMadeReadyWithTheMouseAlone() {
    user_->openText(kDetector);
    user_->click("offerConstantWeights");
    QCOMPARE(boxesIn(user_->after()), "x Conv Reshape Softmax scores");
    GraphCanvas& canvas = user_->before();
    user_->chooseAt(canvas, edgeInto(canvas, "Softmax"), "edit:cut-after");
    user_->chooseAt(canvas, centerOf(canvas, "r"), "edit:rename");
    pickFromList("to", "logits");
    apply();
    user_->chooseAt(canvas, centerOf(canvas, "x"), "freeBatch");
    QCOMPARE(list().count(), 4);
    for (int row = 0; row < 4; ++row) VERIFY_CONTAINS(statusOf(row), "✓ Verified");

    user_->click("saveButton");
    user_->chooseFile(user_->pathOf("out.onnx"));
    const Model saved = loadModel(user_->scratch().path("out.onnx"));
    QCOMPARE(portsOf(saved), "x float32 batch×1×2 → logits float32 batch×2");
    QCOMPARE(run(saved, {Tensor::of<float>({2, 1, 2}, {1, 2, 3, 4})}).at(0).shape(), (Shape{2, 2}));

    user_->chooseFromMenuBar("saveProject");
    user_->chooseFile(user_->pathOf("detector.gwproject"));
    user_->restart();
    user_->open(user_->pathOf("detector.gwproject"));
    QCOMPARE(list().count(), 4);
    QCOMPARE(portsOf(savedBy("saveModel")), portsOf(saved));
  }

  void anEditIsUndoneSwitchedOffOrRemoved() {
    user_->openText(kChain);
    clickBox(user_->before(), "Elu");
    user_->press(Qt::Key_Delete);
    QCOMPARE(boxesIn(user_->before()), "x Mul Sin y");
    VERIFY_CONTAINS(statusOf(0), "≠ 'y' moves by up to");
    user_->press(Qt::Key_Z, Qt::ControlModifier);
    QCOMPARE(boxesIn(user_->after()), "x Mul Elu Sin y");
    user_->press(Qt::Key_Y, Qt::ControlModifier);
    QCOMPARE(boxesIn(user_->after()), "x Mul Sin y");

    WindowDriver::clickRow(list(), list().model()->index(0, 0));
    user_->waitUntilIdle();
    QCOMPARE(statusOf(0), "Switched off");
    QCOMPARE(boxesIn(user_->after()), "x Mul Elu Sin y");
    list().setFocus();
    user_->press(Qt::Key_Home);
    user_->press(Qt::Key_Delete);
    QCOMPARE(list().count(), 0);
  }

  void theFormOfAttributesComesFromTheOperator() {
    user_->openText(kChain);
    clickBox(user_->before(), "Elu");
    user_->follow("Change Attributes");
    QCOMPARE(user_->find<QLineEdit>("field:alpha").placeholderText(), "1 by default");
    fillIn("alpha", "0.5");
    apply();
    QCOMPARE(list().item(0)->text(), "Set alpha of b to 0.5");
    const Model saved = savedBy("saveEdited");
    QCOMPARE(*saved.node(nodeNamed(saved, "b")).attribute<float>("alpha"), 0.5F);
  }

  void anEdgeTakesAnOperatorOrIsDraggedToAnotherSource() {
    user_->openText(kChain);
    GraphCanvas& canvas = user_->before();
    QTest::mouseClick(&canvas, Qt::LeftButton, {}, edgeInto(canvas, "Elu"));
    user_->press(Qt::Key_I);
    fillIn("operator", "Abs");
    apply();
    QCOMPARE(boxesIn(user_->after()), "x Mul Abs Elu Sin y");
    QTest::mouseClick(&canvas, Qt::LeftButton, {}, edgeInto(canvas, "Sin"));
    WindowDriver::drag(canvas, edgeInto(canvas, "Sin"), centerOf(canvas, "Mul"));
    user_->waitUntilIdle();
    QCOMPARE(boxesIn(user_->after()), "x Mul Sin y");
  }

  void aContradictionIsMarkedAndBlocksSavingUntilItIsResolved() {
    user_->openText(kChain);
    editWithKey("x", Qt::Key_S, "shape", "4, 3");
    QCOMPARE(selectedIn(user_->before()), "Mul");
    QVERIFY(!user_->before().scene().facts->contradictions().empty());
    QVERIFY(!canSave());
    clickBox(user_->before(), "Mul");
    user_->press(Qt::Key_Delete);
    QCOMPARE(portsOf(savedBy("saveModel")), "x float32 4×3 → y float32 4×3");
  }

  void aListOfEditsOpensLikeAnyFile() {
    user_->scratch().write("edits.json", R"({"format": "graphwright-edits", "version": 1,
        "edits": [{"edit": "rename", "tensor": "z", "to": "wave"}]})");
    user_->open(user_->pathOf("edits.json"));
    VERIFY_CONTAINS(user_->banner(), "is a list of edits. Open its model first.");
    user_->openText("g (float x) => (float z) { z = Sin(x) }");
    user_->open(user_->pathOf("edits.json"));
    QCOMPARE(boxesIn(user_->after()), "x Sin wave");
  }

  void anEditThatNoLongerAppliesIsMarked() {
    user_->openText(kChain);
    editWithKey("y", Qt::Key_F2, "to", "wave");
    user_->chooseFromMenuBar("exportEdits");
    user_->chooseFile(user_->pathOf("edits.json"));
    user_->press(Qt::Key_Z, Qt::ControlModifier);
    user_->openText("g (float x) => (float z) { z = Sin(x) }");
    user_->chooseFromMenuBar("replayEdits");
    user_->chooseFile(user_->pathOf("edits.json"));
    VERIFY_CONTAINS(statusOf(0), "✗ Not applied");
    QVERIFY(!canSave());

    list().setCurrentRow(0);
    list().setFocus();
    user_->press(Qt::Key_F2);
    fillIn("tensor", "z");
    apply();
    QCOMPARE(boxesIn(user_->after()), "x Sin wave");
    QVERIFY(canSave());
  }

  void aWaitingRuleOffersItsOpset() {
    user_->openText(
        R"(g (float[n] x) => (float[n] y) <float root = {1.4142135}, float one = {1}, float half = {0.5}> {
        d = Div(x, root)  e = Erf(d)  s = Add(e, one)  p = Mul(x, s)  y = Mul(p, half) })");
    QCOMPARE(user_->find<QPushButton>("offerOpset20").text(), "Convert to opset 20: 4 nodes fewer");
    user_->click("offerOpset20");
    QCOMPARE(boxesIn(user_->after()), "x Gelu y");
  }

  void theOpenedModelIsComparedWithTheEditedOne() {
    user_->openText(kChain);
    editWithKey("Mul", Qt::Key_W, "values", "1");
    user_->chooseFromMenuBar("compareOpened");
    QCOMPARE(user_->before().scene().drawing->boxes[1].lines.at(0).text, "⟨2⟩");
    user_->press(Qt::Key_F8);
    VERIFY_CONTAINS(user_->inspector(), "Replace w with 1");
    VERIFY_CONTAINS(user_->inspector(), "Edit 1 of 1");
  }

  void memoryAndTrainWorkOnTheEditedModel() {
    user_->openText("g (float[n,2] x) => (float[n,7] y) <" + weightText("w", {2, 7}) +
                    "> { y = MatMul(x, w) }");
    user_->click("addEdit");
    user_->chooseInMenu("edit:classes");
    fillIn("count", "3");
    apply();
    editWithKey("x", Qt::Key_S, "shape", "1024, 2");
    user_->press(Qt::Key_2, Qt::ControlModifier);
    VERIFY_CONTAINS(user_->summary(), "Arena 20 KiB");

    user_->press(Qt::Key_4, Qt::ControlModifier);
    user_->press(Qt::Key_D, Qt::ControlModifier);
    user_->chooseFile(QString::fromStdString(user_->scratch().write("flowers.csv", flowerTable()).string()));
    user_->press(Qt::Key_F5);
    const RunControl& runs = user_->window().trainWorkspace().runs();
    QVERIFY2(runs.selected(), qPrintable(user_->banner()));
    EVENTUALLY(!runs.active());
    user_->press(Qt::Key_S, Qt::ControlModifier);
    user_->chooseFile(user_->pathOf("trained.onnx"));
    VERIFY_CONTAINS(portsOf(loadModel(user_->scratch().path("trained.onnx"))), "y float32 1024×3");
  }
};

TEST_SUITE(EditingTest)
#include "editing_test.moc"

#include <QLabel>
#include <QSlider>
#include <QTest>

#include "core/onnx/model_file.h"
#include "tests/support/graph_driver.h"
#include "tests/support/suite.h"

using namespace gw;
using namespace gw::testing;

class RewriteControlTest : public QObject {
  Q_OBJECT

  static constexpr const char* kThreeRewrites =
      R"(g (float[1,1,n] x) => (float[1,1,n] y) <float[1,1,1] w = {2}, float k = {3}> {
    a = Identity(x)  c = Conv(a, w)  m = Mul(c, k)  d = Dropout(m)  y = Sin(d) })";

  std::unique_ptr<GraphDriver> user_;

  QString position() { return user_->find<QLabel>("timelinePosition").text(); }

 private slots:
  void init() {
    user_ = std::make_unique<GraphDriver>();
    user_->openText(kThreeRewrites);
  }

  void cleanup() { user_.reset(); }

  void theTimelineStepsByRewriteAndByPass() {
    QCOMPARE(position(), "After 3 steps");
    user_->press(Qt::Key_BracketLeft);
    QCOMPARE(position(), "Step 2 of 3, pass 1");
    QCOMPARE(boxesIn(user_->after()), "x Conv Dropout Sin y");
    QCOMPARE(selectedIn(user_->before()), "Conv Mul");
    QCOMPARE(selectedIn(user_->after()), "Conv");
    user_->press(Qt::Key_BracketLeft, Qt::ControlModifier);
    QCOMPARE(boxesIn(user_->after()), boxesIn(user_->before()));
    user_->press(Qt::Key_BracketRight, Qt::ControlModifier);
    QCOMPARE(boxesIn(user_->after()), "x Conv Sin y");
  }

  void draggingTheTimelineShowsThatMomentButSavesTheResult() {
    auto& slider = user_->find<QSlider>("timeline");
    WindowDriver::drag(slider, slider.rect().topRight(), {slider.width() / 3, 5});
    user_->waitUntilIdle();
    QCOMPARE(boxesIn(user_->after()), "x Conv Mul Dropout Sin y");
    user_->press(Qt::Key_S, Qt::ControlModifier);
    user_->chooseFile(user_->pathOf("out.onnx"));
    user_->waitUntilIdle();
    QCOMPARE(outline(loadModel(user_->scratch().path("out.onnx"))), "Conv [6]; Sin");
  }

  void aVetoKeepsOneRewriteFromHappening() {
    clickBox(user_->before(), "Mul");
    user_->press(Qt::Key_V);
    QCOMPARE(boxesIn(user_->after()), "x Conv Mul Sin y");
    VERIFY_CONTAINS(user_->inspector(), "Because the rewrite is vetoed.");
    user_->press(Qt::Key_Z, Qt::ControlModifier);
    QCOMPARE(boxesIn(user_->after()), "x Conv Sin y");
    user_->press(Qt::Key_Y, Qt::ControlModifier);
    user_->press(Qt::Key_Escape);
    user_->follow("Allow");
    QCOMPARE(boxesIn(user_->after()), "x Conv Sin y");
  }

  void aPinnedNodeStaysAndSaysWhy() {
    clickBox(user_->before(), "Conv");
    user_->follow("Pin");
    QCOMPARE(boxesIn(user_->after()), "x Conv Mul Sin y");
    clickBox(user_->after(), "Mul");
    VERIFY_CONTAINS(user_->inspector(), "Because Conv 'c' is pinned.");
    clickBox(user_->after(), "Conv");
    user_->press(Qt::Key_P);
    QCOMPARE(boxesIn(user_->after()), "x Conv Sin y");
  }

  void oneSwitchTurnsOffTheRulesThatAlterRounding() {
    user_->clickTab("changesTabs", 1);
    user_->click("allowRounding");
    user_->waitUntilIdle();
    QCOMPARE(boxesIn(user_->after()), "x Conv Mul Sin y");
  }

  void theHistogramCountsOperatorsOnBothSides() {
    VERIFY_CONTAINS(user_->inspector().simplified(), "Conv 1 1");
    VERIFY_CONTAINS(user_->inspector().simplified(), "Dropout 1 0");
  }

  void severalNodesAreSelectedByClicksByABandOrByArrows() {
    GraphCanvas& canvas = user_->before();
    clickBox(canvas, "Conv");
    clickBox(canvas, "Dropout", Qt::ControlModifier);
    QCOMPARE(selectedIn(canvas), "Conv Dropout");
    clickBox(canvas, "Conv", Qt::ControlModifier);
    QCOMPARE(selectedIn(canvas), "Dropout");
    user_->press(Qt::Key_Up, Qt::ShiftModifier);
    user_->press(Qt::Key_Up, Qt::ShiftModifier);
    QCOMPARE(selectedIn(canvas), "Conv Mul Dropout");
    user_->press(Qt::Key_Escape);
    QTest::mousePress(&canvas, Qt::LeftButton, Qt::ShiftModifier,
                      centerOf(canvas, "Identity") - QPoint(90, 0));
    QTest::mouseMove(&canvas, centerOf(canvas, "Mul"));
    QTest::mouseRelease(&canvas, Qt::LeftButton, Qt::ShiftModifier, centerOf(canvas, "Mul"));
    QCOMPARE(selectedIn(canvas), "Identity Conv Mul");
  }

  void theSelectionIsExtractedFromThePaneThatItWasMadeIn() {
    const auto extract = [&](GraphCanvas& canvas, const std::string& name) {
      clickBox(canvas, "Conv");
      clickBox(canvas, "Sin", Qt::ControlModifier);
      user_->press(Qt::Key_E, Qt::ControlModifier);
      user_->chooseFile(user_->pathOf(name));
      user_->waitUntilIdle();
      return outline(loadModel(user_->scratch().path(name)));
    };
    QCOMPARE(extract(user_->before(), "a.onnx"), "Conv [2]; Mul 3; Dropout; Sin");
    QCOMPARE(extract(user_->after(), "b.onnx"), "Conv [6]; Sin");
  }
};

TEST_SUITE(RewriteControlTest)
#include "rewrite_control_test.moc"

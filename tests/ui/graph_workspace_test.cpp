#include "ui/graph/graph_workspace.h"

#include <QAbstractItemModelTester>
#include <QClipboard>
#include <QComboBox>
#include <QFileDialog>
#include <QLabel>
#include <QLineEdit>
#include <QTest>
#include <QTextBrowser>
#include <QTreeWidget>

#include "core/onnx/model_file.h"
#include "tests/support/graph_driver.h"
#include "tests/support/suite.h"
#include "ui/graph/canvas/graph_canvas.h"

using namespace gw;
using namespace gw::testing;

class GraphWorkspaceTest : public QObject {
  Q_OBJECT

  static constexpr const char* kConvNorm =
      R"(g (float[1,1,n] x) => (float[1,1,n] y) <float[1,1,1] w = {2}, float[1] k = {1}> {
    [copy] a = Identity(x)
    [conv] c = Conv(a, w)
    ["<b>norm</b>"] b = BatchNormalization(c, k, k, k, k)
    [act] y = Sin(b) })";

  void toggleRule(const QString& title) {
    user_->clickTab("changesTabs", 1);
    auto& rules = user_->find<QTreeWidget>("rules");
    WindowDriver::clickRow(rules, rules.indexFromItem(rules.findItems(title, Qt::MatchRecursive).at(0)));
    user_->waitUntilIdle();
  }

  std::unique_ptr<GraphDriver> user_;

 private slots:
  void init() {
    user_ = std::make_unique<GraphDriver>();
    user_->openText(kConvNorm);
  }

  void cleanup() { user_.reset(); }

  void marksWhatWasRemovedAndAdded() {
    using enum Fate;
    QCOMPARE(user_->before().scene().changes, (std::vector{None, Removed, Removed, Removed, None, None}));
    QCOMPARE(user_->after().scene().changes, (std::vector{None, Added, None, None}));
    VERIFY_CONTAINS(user_->summary(), "4 → 2 nodes");
  }

  void aClickedNodeShowsWhereItWent() {
    clickBox(user_->before(), "BatchNormalization");
    QCOMPARE(selectedIn(user_->after()), "Conv");
    VERIFY_CONTAINS(user_->inspector(), "Removed by\nFold BatchNorm");
    QCOMPARE(user_->find<QTreeView>("rewrites").currentIndex().parent().data(), "Fold BatchNorm");

    clickBox(user_->after(), "Conv");
    QCOMPARE(selectedIn(user_->before()), "Conv BatchNormalization");
    user_->press(Qt::Key_Escape);
    QCOMPARE(selectedIn(user_->before()), "");
  }

  void namesFromTheFileStayText() {
    clickBox(user_->before(), "BatchNormalization");
    VERIFY_CONTAINS(user_->inspector(), "<b>norm</b>");
    user_->press(Qt::Key_C, Qt::ControlModifier);
    QCOMPARE(QGuiApplication::clipboard()->text(), "<b>norm</b>");
  }

  void aClickedRewriteShowsInBothPanes() {
    auto& list = user_->find<QTreeView>("rewrites");
    const QAbstractItemModelTester tester(list.model());
    const QModelIndex rule = list.model()->index(1, 0);
    WindowDriver::clickRow(list, rule);
    QVERIFY(list.isExpanded(rule));
    WindowDriver::clickRow(list, list.model()->index(0, 0, rule));
    QCOMPARE(selectedIn(user_->before()), "Conv BatchNormalization");
    QCOMPARE(selectedIn(user_->after()), "Conv");
    VERIFY_CONTAINS(user_->inspector(), "Rewrite 2 of 2");

    user_->press(Qt::Key_F8, Qt::ShiftModifier);
    QCOMPARE(selectedIn(user_->before()), "Identity");
  }

  void inspectorLinksSelect() {
    clickBox(user_->before(), "Identity");
    auto& page = user_->find<QTextBrowser>("inspector");
    QTextCursor link = page.document()->find("Remove Identity");
    link.setPosition(link.selectionStart() + 3);
    QTest::mouseClick(page.viewport(), Qt::LeftButton, {}, page.cursorRect(link).center());
    VERIFY_CONTAINS(user_->inspector(), "Rewrite 1 of 2");
  }

  void theInspectorSaysWhyANodeStayed() {
    user_->openText("g (float x) => (float y) { y = Identity(x) }");
    clickBox(user_->after(), "Identity");
    VERIFY_CONTAINS(user_->inspector(), "Because its result is an output");
    clickBox(user_->after(), "x");
    VERIFY_CONTAINS(user_->inspector(), "Model input");
    QCOMPARE(selectedIn(user_->before()), "x");
  }

  void aRuleCheckboxReducesAgainAndCanBeUndone() {
    toggleRule("Fold BatchNorm");
    VERIFY_CONTAINS(user_->summary(), "4 → 3 nodes");
    toggleRule("Identities");
    VERIFY_CONTAINS(user_->summary(), "4 → 4 nodes");
    user_->press(Qt::Key_Z, Qt::ControlModifier);
    user_->press(Qt::Key_Z, Qt::ControlModifier);
    VERIFY_CONTAINS(user_->summary(), "4 → 2 nodes");
    user_->press(Qt::Key_Z, Qt::ControlModifier | Qt::ShiftModifier);
    VERIFY_CONTAINS(user_->summary(), "4 → 3 nodes");
  }

  void theLevelChoosesRules() {
    QTest::keyClick(&user_->find<QComboBox>("level"), Qt::Key_Up);
    user_->waitUntilIdle();
    VERIFY_CONTAINS(user_->summary(), "4 → 3 nodes");
  }

  void savesWhatIsShown() {
    toggleRule("Fold BatchNorm");
    user_->click("saveButton");
    user_->chooseFile(user_->pathOf("out"));
    QCOMPARE(listing(loadModel(user_->scratch().path("out.onnx"))),
             "c = Conv(x, w); b = BatchNormalization(c, k, k, k, k); y = Sin(b)");
    user_->press(Qt::Key_S, Qt::ControlModifier);
    user_->chooseFile(user_->pathOf("absent/out.onnx"));
    VERIFY_CONTAINS(user_->banner(), "cannot write");
  }

  void noExportReplacesAFileThatIsOpen() {
    const std::string before = user_->scratch().read("model.onnxtxt");
    user_->press(Qt::Key_P, Qt::ControlModifier);
    create_symlink(user_->scratch().path("model.onnxtxt"), user_->scratch().path("link.svg"));
    // The dialog's own question would come before it closes.
    user_->find<QFileDialog>().setOption(QFileDialog::DontConfirmOverwrite);
    user_->chooseFile(user_->pathOf("link.svg"));
    VERIFY_CONTAINS(user_->banner(), "that would replace the model");
    QCOMPARE(user_->scratch().read("model.onnxtxt"), before);
  }

  void zoomKeepsThePointUnderThePointerAndIsLinked() {
    const QPoint pointer = user_->before().rect().center() + QPoint(20, -40);
    const QPointF under = user_->before().toDrawing(pointer);
    const double scale = user_->before().camera().scale;
    WindowDriver::turnWheel(user_->before(), pointer, 2);
    QVERIFY(user_->before().camera().scale > scale);
    QVERIFY((user_->before().toDrawing(pointer) - under).manhattanLength() < 0.01);
    QCOMPARE(user_->after().camera().scale, user_->before().camera().scale);

    user_->press(Qt::Key_L, Qt::ControlModifier);
    user_->press(Qt::Key_Minus, Qt::ControlModifier);
    QVERIFY(user_->after().camera().scale > user_->before().camera().scale);
  }

  void panningKeepsTheSamePartOfTheModelInBothPanes() {
    std::string nodes;
    for (int index = 0; index < 60; ++index) {
      nodes += QString("c%1 = Identity(v%1) v%2 = %3(c%1) ")
                   .arg(index)
                   .arg(index + 1)
                   .arg(index == 40 ? "Cos" : "Sin")
                   .toStdString();
    }
    user_->openText("g (float v0) => (float v60) {" + nodes + "}");
    const auto showsCos = [](const GraphCanvas& canvas) {
      return canvas.isInView(canvas.boxRect(boxTitled(canvas, "Cos")));
    };
    QVERIFY(!showsCos(user_->after()));
    for (int drags = 0; drags < 40 && !showsCos(user_->before()); ++drags)
      WindowDriver::drag(user_->before(), {20, 400}, {20, 200});
    QVERIFY(showsCos(user_->before()) && showsCos(user_->after()));
    QCOMPARE(selectedIn(user_->before()), "");

    user_->press(Qt::Key_Home);
    QVERIFY(user_->after().isInView(user_->after().boxRect(0)));
    user_->press(Qt::Key_F);
    QVERIFY(user_->before().isInView(user_->before().boxRect(0)) && showsCos(user_->before()) &&
            showsCos(user_->after()));
  }

  void arrowsWalkAlongEdges() {
    clickBox(user_->before(), "x");
    user_->press(Qt::Key_Down);
    user_->press(Qt::Key_Down);
    QCOMPARE(selectedIn(user_->before()), "Conv");
    user_->press(Qt::Key_Up);
    QCOMPARE(selectedIn(user_->before()), "Identity");
  }

  void findsByNameOrOperator() {
    user_->press(Qt::Key_F, Qt::ControlModifier);
    QTest::keyClicks(QApplication::focusWidget(), "CO");
    QCOMPARE(selectedIn(user_->before()), "Identity");
    user_->press(Qt::Key_Return);
    QCOMPARE(selectedIn(user_->before()), "Conv");
    QCOMPARE(user_->find<QLabel>("findPosition").text(), "2 of 2");
    user_->press(Qt::Key_Escape);
    QVERIFY(user_->before().hasFocus());
  }
};

TEST_SUITE(GraphWorkspaceTest)
#include "graph_workspace_test.moc"

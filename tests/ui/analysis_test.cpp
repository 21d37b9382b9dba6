#include <QAbstractItemModelTester>
#include <QComboBox>
#include <QHeaderView>
#include <QLabel>
#include <QPushButton>
#include <QTableView>
#include <QTest>
#include <QTextBrowser>
#include <QTreeWidget>

#include "tests/support/suite.h"
#include "tests/support/window_driver.h"
#include "tests/support/wrong_rules.h"
#include "ui/graph/canvas/graph_canvas.h"
#include "ui/graph/graph_workspace.h"

using namespace gw;
using namespace gw::testing;

class AnalysisTest : public QObject {
  Q_OBJECT

  static constexpr const char* kLayers =
      R"(g (float[n,2] x, float[m,3] z) => (y) <float[2,3] w = {1,2,3,4,5,6}> {
    [copy] a = Identity(x)  [dense] d = MatMul(a, w)  [join] y = Add(d, z) })";

  QString inspector() { return user_->find<QTextBrowser>("inspector").toPlainText(); }
  QString details() { return user_->find<QLabel>("verdictDetails").text(); }

  QString edgeLabels() {
    const Scene& scene = user_->find<GraphCanvas>("afterCanvas").scene();
    QStringList labels;
    for (int net = 0; net < std::ssize(scene.drawing->nets); ++net) labels << scene.labelOf(net);
    return labels.join(' ').simplified();
  }

  void bind(const QString& name, const QString& text) {
    user_->clickTab("detailsTabs", 1);
    auto& sizes = user_->find<QTreeWidget>("sizes");
    WindowDriver::clickRow(sizes, sizes.indexFromItem(sizes.findItems(name, Qt::MatchExactly).at(0), 1));
    QTest::keyClicks(QApplication::focusWidget(), text);
    user_->press(Qt::Key_Return);
  }

  std::unique_ptr<WindowDriver> user_;

 private slots:
  void init() {
    user_ = std::make_unique<WindowDriver>();
    user_->openText(kLayers);
  }

  void cleanup() { user_.reset(); }

  void aShapeThatIsOnlyDeclaredSaysSo() {
    user_->openText("g (float[3] x) => (y) <float[2] odd> { [custom] odd = local.Odd(x) y = Relu(odd) }");
    user_->press(Qt::Key_F, Qt::ControlModifier);
    QTest::keyClicks(QApplication::focusWidget(), "custom");
    user_->press(Qt::Key_Return);
    VERIFY_CONTAINS(inspector(), "float32 2 (declared)");
  }

  void allowingAFolderOpensTheModelThatLinksThere() {
    const Scratch& files = user_->scratch();
    files.write("model/m.onnx", withHeader(R"(g () => (w) <uint8[2] w = ["location": "w.bin"]> {})"));
    create_symlink(files.write("store/1", "ab"), files.path("model/w.bin"));
    user_->open(user_->pathOf("model/m.onnx"));
    VERIFY_CONTAINS(user_->banner(), "Allow Data Folder");
    user_->press(Qt::Key_O, Qt::ControlModifier | Qt::AltModifier);
    user_->chooseFile(user_->pathOf("store"));
    QCOMPARE(user_->window().graphWorkspace().documentName(), "m.onnx");
  }

  void theVerdictFollowsTheReduction() {
    VERIFY_CONTAINS(user_->summary(), "Verified, largest difference 0");
    user_->openText("g (float[2] x) => (y) { y = local.Odd(x) }");
    VERIFY_CONTAINS(user_->summary(), "Not verified");
    QCOMPARE(details(), "The engine does not support local.Odd.");
    QVERIFY(user_->find<QPushButton>("saveButton").isEnabled());
  }

  void boundSizesShowOnTheEdgesAndCanBeUndone() {
    QCOMPARE(edgeLabels(), "n×3 ?×3");
    bind("n", "5");
    bind("z", "1x3");
    QCOMPARE(edgeLabels(), "5×2 1×3 5×3 5×3");
    user_->press(Qt::Key_Z, Qt::ControlModifier);
    QCOMPARE(edgeLabels(), "5×2 5×3 5×3");
  }

  void aContradictionNamesAndShowsTheNode() {
    user_->press(Qt::Key_B, Qt::ControlModifier);
    QTest::keyClicks(QApplication::focusWidget(), "5");
    user_->press(Qt::Key_Return);
    bind("m", "4");
    VERIFY_CONTAINS(user_->banner(), "Add 'join': 5×3 with 4×3");
    VERIFY_CONTAINS(inspector(), "Contradiction");
    VERIFY_CONTAINS(user_->summary(), "Not verified");
    bind("m", "5");
    QCOMPARE(user_->banner(), "");
  }

  void aBindingThatCannotHoldIsRefused() {
    bind("x", "5x7");
    VERIFY_CONTAINS(user_->banner(), "declared as n×2, so it cannot be 5×7");
    QCOMPARE(edgeLabels(), "n×3 ?×3");
  }

  void verifiesWithTheUsersInputs() {
    saveNpz({{"x", Tensor::of<float>({1, 2}, {1, 2})}, {"z", Tensor::of<float>({1, 3}, {1, 2, 3})}},
            user_->scratch().path("mine.npz"));
    user_->click("inputsButton");
    user_->chooseFile(user_->pathOf("mine.npz"));
    VERIFY_CONTAINS(details(), "in 1 run is 0");
    user_->click("inputsButton");
    VERIFY_CONTAINS(details(), "runs is 0");
  }

  void aDifferenceJumpsToTheRewriteAndBlocksSaving() {
    user_->window().graphWorkspace().document().setRuleSets(setsWithAWrongRule());
    user_->openText(kGraphWithASine);
    VERIFY_CONTAINS(user_->summary(), "Outputs differ");
    VERIFY_CONTAINS(user_->banner(),
                    "the first tensor to differ is 's'. The cause is rewrite 2, the rule sin-is-cos");
    VERIFY_CONTAINS(inspector(), "Rewrite 2 of 3");
    QVERIFY(!user_->find<QPushButton>("saveButton").isEnabled());
  }

  void theCostTableSortsAndSharesTheSelection() {
    bind("n", "5");
    user_->press(Qt::Key_T, Qt::ControlModifier);
    auto& table = user_->find<QTableView>("costs");
    const QAbstractItemModelTester tester(table.model());
    QVERIFY(table.isVisible());
    VERIFY_CONTAINS(user_->find<QLabel>("costTotals").text(), "6 → 6 parameters    75 → 75 FLOPs");

    QHeaderView& header = *table.horizontalHeader();
    QTest::mouseClick(header.viewport(), Qt::LeftButton, {}, {header.sectionViewportPosition(3) + 20, 8});
    QCOMPARE(table.model()->index(0, 0).data(), "join");
    WindowDriver::clickRow(table, table.model()->index(1, 0));
    VERIFY_CONTAINS(inspector(), "FLOPs\n60");
    VERIFY_CONTAINS(inspector(), "float32 5×3");

    QTest::keyClick(&user_->find<QComboBox>("costSide"), Qt::Key_Up);
    QCOMPARE(table.model()->rowCount(), 3);
    QCOMPARE(table.model()->index(table.currentIndex().row(), 0).data(), "dense");
  }
};

TEST_SUITE(AnalysisTest)
#include "analysis_test.moc"

#include "ui/memory/memory_workspace.h"

#include <QAbstractItemModelTester>
#include <QCheckBox>
#include <QClipboard>
#include <QComboBox>
#include <QHelpEvent>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QTableView>
#include <QTest>
#include <QToolTip>
#include <QTreeWidget>
#include <QXmlStreamReader>

#include "core/onnx/model_file.h"
#include "tests/support/buffers.h"
#include "tests/support/graph_driver.h"
#include "tests/support/suite.h"
#include "ui/graph/graph_workspace.h"
#include "ui/memory/map_canvas.h"
#include "ui/memory/size_plot.h"

using namespace gw;
using namespace gw::testing;

class MemoryWorkspaceTest : public QObject {
  Q_OBJECT

  static constexpr const char* kBranches = R"(g (float[n,256] x) => (y) {
    i = Identity(x)  a = Concat<axis=1>(i, i, i, i)  b = Concat<axis=1>(x, x, x)  r = Relu(a)
    c = ReduceSum(r)  d = ReduceMax(b)  y = Add(c, d) })";

  MemoryDocument& document() { return user_->window().memoryWorkspace().document(); }
  const Plan& plan() { return document().planned()->plan(); }
  MapCanvas& map() { return user_->find<MapCanvas>("memoryMap"); }
  QString label(const QString& name) { return user_->find<QLabel>(name).text(); }

  QString rowsOf(const QString& table) {
    const QAbstractItemModel& model = *user_->find<QTableView>(table).model();
    QStringList rows;
    for (int row = 0; row < model.rowCount(); ++row)
      rows << model.index(row, 0).data().toString() + ' ' + model.index(row, 1).data().toString();
    return rows.join(", ");
  }

  QPoint pixelAt(double step, double bytes) {
    return QPointF(map().frame().xOf(step), map().frame().yOf(bytes)).toPoint();
  }

  QPoint centerOfBlock(const std::string& name) {
    for (const auto& [area, tensor] : document().planned()->map.blocks()) {
      if (plan().tensors[tensor].name == name)
        return pixelAt(area.left + area.width() / 3, area.bottom + area.height() / 2);
    }
    throw std::runtime_error("there is no block " + name);
  }

  QString selectedBlocks(const QString& canvas = "memoryMap") {
    const MapScene& scene = user_->find<MapCanvas>(canvas).scene();
    QStringList names;
    for (const std::size_t tensor : scene.selected)
      names << QString::fromStdString(scene.planned->plan().tensors[tensor].name);
    return names.join(' ');
  }

  void toggle(const QString& name) {
    QTest::keyClick(&user_->find<QCheckBox>(name), Qt::Key_Space);
    user_->waitUntilIdle();
  }

  void chooseNext(const QString& name) {
    QTest::keyClick(&user_->find<QComboBox>(name), Qt::Key_Down);
    user_->waitUntilIdle();
  }

  void typeAfter(Qt::Key shortcut, const QString& text) {
    user_->press(shortcut, Qt::ControlModifier);
    QTest::keyClicks(QApplication::focusWidget(), text);
    user_->press(Qt::Key_Return);
  }

  void compareWith(int row) {
    auto& table = user_->find<QTableView>("alternatives");
    WindowDriver::clickRow(table, table.model()->index(row, 0));
    user_->waitUntilIdle();
  }

  std::unique_ptr<GraphDriver> user_;

 private slots:
  void init() {
    user_ = std::make_unique<GraphDriver>();
    user_->openText(kBranches);
    user_->press(Qt::Key_2, Qt::ControlModifier);
    QCOMPARE(label("planNotice"), "Bind n to plan 4 tensors.");
    QCOMPARE(label("arenaBytes"), "unknown");
    VERIFY_CONTAINS(rowsOf("tensors"), "x bind n, a bind n");
    user_->click("useSuggestedSizes");
    map().setFocus();
  }

  void cleanup() { user_.reset(); }

  void aPlanSaysWhenItsModelIsBeingReplaced() {
    GraphDocument& graph = user_->window().graphWorkspace().document();
    Recipe recipe = graph.recipe();
    recipe.reduce.keepsRounding = true;
    graph.setRecipe(recipe, "Keep Rounding");
    VERIFY_CONTAINS(label("planFigures"), "Waiting for the new model");
    user_->waitUntilIdle();
    QVERIFY(!label("planFigures").contains("Waiting"));
  }

  void showsThePlanAndWhatLiesOutsideIt() {
    QCOMPARE(label("arenaBytes"), "5.1 KiB (5,184 bytes)");
    QCOMPARE(label("lowerBound"), "5.1 KiB, reached");
    QCOMPARE(label("weightBytes"), "0 B");
    VERIFY_CONTAINS(label("scratchBytes"), " B");
    QCOMPARE(label("arenaRun"), "✓ Same bits in the arena");
    user_->press(Qt::Key_1, Qt::ControlModifier);
    VERIFY_CONTAINS(user_->summary(), "Arena 5.1 KiB");
  }

  void aQuantizedModelIsPlannedAsIntegersUnlessThatIsSwitchedOff() {
    user_->openText(kQuantizedResidual);
    user_->press(Qt::Key_2, Qt::ControlModifier);
    QCOMPARE(plan().tensors.size(), 3);
    QCOMPARE(label("scratchBytes"), "unknown");
    toggle("runsIntegers");
    QCOMPARE(plan().tensors.size(), 9);
  }

  void aBudgetThatLeavesNoRoomForScratchSaysSo() {
    user_->openText("g (float[1,2,8,8] x, float[4,2,3,3] w) => (y) { y = Conv(x, w) }");
    user_->press(Qt::Key_2, Qt::ControlModifier);
    typeAfter(Qt::Key_L, "2 kb");
    VERIFY_CONTAINS(label("budgetVerdict"), "to spare, but not with 1.3 KiB of scratch");
    QCOMPARE(map().scene().scratch, Ints{1344});
  }

  void ingredientsAndStrategiesPlanAgainAndCanBeUndone() {
    toggle("reorders");
    QCOMPARE(plan().arenaBytes(), 8192);
    toggle("inPlace");
    QCOMPARE(plan().arenaBytes(), 11264);
    QCOMPARE(user_->find<QComboBox>("strategy").currentIndex(), -1);
    user_->press(Qt::Key_Z, Qt::ControlModifier);
    user_->press(Qt::Key_Z, Qt::ControlModifier);
    QCOMPARE(plan().arenaBytes(), 5184);
    chooseNext("strategy");
    QVERIFY(!user_->find<QCheckBox>("views").isChecked() && plan().arenaBytes() == 11264);
    chooseNext("alignment");
    QCOMPARE(plan().options.alignment, 128);
    chooseNext("plannedModel");
    QCOMPARE(plan().order.size(), 7U);
  }

  void theCursorListsWhatIsAlive() {
    const QAbstractItemModelTester tester(user_->find<QTableView>("tensors").model());
    VERIFY_CONTAINS(label("tensorsCaption"), "the peak");
    user_->press(Qt::Key_Home);
    QCOMPARE(rowsOf("tensors"), "a 4.0 KiB, x 1.0 KiB");
    user_->press(Qt::Key_Right);
    VERIFY_CONTAINS(label("tensorsCaption"), "Step 1: Relu 'r'");
    WindowDriver::drag(map(), pixelAt(1.5, 0) + QPoint(0, 12), pixelAt(5.5, 0));
    QCOMPARE(rowsOf("tensors"), "d 4 B, y 4 B");
    user_->press(Qt::Key_P);
    QCOMPARE(document().cursor(), 2);
  }

  void theSelectionIsSharedWithTheGraph() {
    QTest::mouseClick(&map(), Qt::LeftButton, {}, centerOfBlock("r"));
    QCOMPARE(selectedBlocks(), "r");
    user_->press(Qt::Key_C, Qt::ControlModifier);
    QCOMPARE(QGuiApplication::clipboard()->text(), "r");
    user_->press(Qt::Key_G);
    QVERIFY(user_->after().isVisible());
    QCOMPARE(selectedIn(user_->after()), "Relu");
    clickBox(user_->before(), "ReduceMax");
    user_->press(Qt::Key_2, Qt::ControlModifier);
    QCOMPARE(selectedBlocks(), "d");

    user_->press(Qt::Key_Home);
    user_->press(Qt::Key_Up);
    QCOMPARE(selectedBlocks(), "a");
    auto& tensors = user_->find<QTableView>("tensors");
    WindowDriver::clickRow(tensors, tensors.model()->index(1, 0));
    QCOMPARE(selectedBlocks(), "x");
  }

  void hoveringDescribesATensor() {
    QHelpEvent help(QEvent::ToolTip, centerOfBlock("r"), {});
    QCoreApplication::sendEvent(&map(), &help);
    VERIFY_CONTAINS(
        QToolTip::text(),
        "float32 1×1024, written by Relu\n4,096 bytes at offset 0\nSteps 1 to 2\nWritten over its input");
  }

  void zoomsPansAndFits() {
    const MapArea whole = map().frame().view;
    WindowDriver::turnWheel(map(), pixelAt(3, 2000), 2);
    const MapArea zoomed = map().frame().view;
    QVERIFY(zoomed.width() < whole.width() && zoomed.height() == whole.height());
    WindowDriver::drag(map(), pixelAt(4, 1000), pixelAt(3.5, 1000));
    QVERIFY(map().frame().view.left > zoomed.left);
    user_->press(Qt::Key_Up, Qt::ControlModifier);
    QCOMPARE(map().frame().view.height(), whole.height() / 2);
    user_->press(Qt::Key_F);
    QVERIFY(map().frame().view == whole);
  }

  void draggingTheBudgetSaysWhatIsInTheWayAndIsOneUndoStep() {
    const QPoint tag = budgetTagOf(map().scene(), map().frame()).center().toPoint();
    WindowDriver::drag(map(), tag, {tag.x(), pixelAt(0, 4600).y()});
    QVERIFY(std::abs(*document().recipe().budget - 4600) < 64);
    VERIFY_CONTAINS(label("budgetVerdict"), "over. No packing of these tensors fits.");
    QCOMPARE(rowsOf("tensors"), "a 4.0 KiB, r 4.0 KiB, x 1.0 KiB, c 4 B");
    WindowDriver::drag(map(), pixelAt(0.2, 4600), pixelAt(0.2, 5184));
    QCOMPARE(label("budgetVerdict"), "✓ Fits, 0 B to spare");
    user_->press(Qt::Key_Z, Qt::ControlModifier);
    user_->press(Qt::Key_Z, Qt::ControlModifier);
    QVERIFY(!document().recipe().budget);

    typeAfter(Qt::Key_L, "6 kb");
    QCOMPARE(document().recipe().budget, 6144);
    typeAfter(Qt::Key_L, "plenty");
    VERIFY_CONTAINS(user_->banner(), "'plenty' is not a size");
  }

  void showsAnAlternativeBesideThePlan() {
    VERIFY_CONTAINS(rowsOf("alternatives"),
                    "Before reduction 5.1 KiB, Greedy by size 11 KiB, Append-only 12 KiB");
    auto& beside = user_->find<MapCanvas>("besideMap");
    compareWith(0);
    QCOMPARE(beside.scene().planned->plan().order.size(), 7U);
    QTest::mouseClick(&map(), Qt::LeftButton, {}, centerOfBlock("r"));
    QCOMPARE(selectedBlocks("besideMap"), "r");
    compareWith(1);
    QCOMPARE(beside.scene().planned->plan().arenaBytes(), 11264);
    QCOMPARE(beside.frame().view.top, map().frame().view.top);
    compareWith(1);
    QVERIFY(!beside.isVisible());
  }

  void anotherSizePlansAgainAndThePlotBindsOne() {
    typeAfter(Qt::Key_B, "2");
    QCOMPARE(plan().arenaBytes(), 10304);
    auto& plot = user_->find<ChoicePlot>("sizePlot");
    QVERIFY(plot.isVisible());
    QTest::mouseClick(&plot, Qt::LeftButton, {}, plot.toPixel({10, 50}).toPoint());
    user_->waitUntilIdle();
    QCOMPARE(plan().arenaBytes(), 51264);
    QCOMPARE(user_->find<QTreeWidget>("sizes").topLevelItem(0)->text(1), "10");
  }

  void aModelOfFixedSizesLeavesTheMapTheRoom() {
    const int height = map().height();
    user_->openText("g (float[8] x) => (y) { y = Sin(x) }");
    user_->press(Qt::Key_2, Qt::ControlModifier);
    QVERIFY(!user_->find<ChoicePlot>("sizePlot").isVisible() &&
            !user_->find<QTreeWidget>("memorySizes").isVisible());
    QVERIFY(map().height() > height + 100);
  }

  void aLongSearchShowsItsBestPlanSoFar() {
    std::string list = "id,lower,upper,size\n";
    int id = 0;
    for (const Buffer& buffer : tiling(3, 200, 300, 100'000))
      list += QString("b%1,%2,%3,%4\n")
                  .arg(++id)
                  .arg(buffer.lower)
                  .arg(buffer.upper)
                  .arg(buffer.size)
                  .toStdString();
    user_->scratch().write("hard.csv", list);
    std::vector<std::int64_t> shown;
    const QObject watcher;
    connect(&document(), &MemoryDocument::plansChanged, &watcher, [&] {
      if (document().isInterim()) shown.push_back(map().scene().planned->plan().arenaBytes());
    });
    user_->open(user_->pathOf("hard.csv"));
    QVERIFY(!shown.empty() && document().isCurrent());
    QVERIFY(shown.front() > plan().arenaBytes());
  }

  void exportsEveryFormat() {
    for (const char* name : {"p.json", "p.h", "p.csv"}) {
      user_->press(Qt::Key_E, Qt::ControlModifier);
      user_->chooseFile(user_->pathOf(name));
    }
    VERIFY_CONTAINS(QString::fromStdString(user_->scratch().read("p.json")), "\"arena_bytes\": 5184");
    VERIFY_CONTAINS(QString::fromStdString(user_->scratch().read("p.h")), "#define P_ARENA_BYTES 5184");
    user_->press(Qt::Key_S, Qt::ControlModifier);
    user_->chooseFile(user_->pathOf("ordered.onnx"));
    VERIFY_CONTAINS(listing(loadModel(user_->scratch().path("ordered.onnx"))),
                    "c = ReduceSum(r); b = Concat");
    for (const char* name : {"map.svg", "map.png"}) {
      user_->press(Qt::Key_P, Qt::ControlModifier);
      user_->chooseFile(user_->pathOf(name));
    }
    VERIFY_CONTAINS(QString::fromStdString(user_->scratch().read("map.svg")), "Peak and lower bound 5.1 KiB");
    QCOMPARE(QImage(user_->pathOf("map.png")).width(), 2400);
    user_->open(user_->pathOf("p.csv"));
    QVERIFY(document().list() && plan().arenaBytes() == 5184);
  }

  void aBufferListOpensAndClosesOverTheModel() {
    user_->scratch().write("list.csv", kBeatsGreedy);
    user_->open(user_->pathOf("list.csv"));
    QCOMPARE(plan().arenaBytes(), 5);
    QTest::mouseClick(&map(), Qt::LeftButton, {}, centerOfBlock("d"));
    QCOMPARE(selectedBlocks(), "d");
    chooseNext("strategy");
    typeAfter(Qt::Key_L, "6");
    VERIFY_CONTAINS(label("budgetVerdict"), "A tighter packing may exist");
    user_->click("searchHarder");
    VERIFY_CONTAINS(label("budgetVerdict"), "Fits");

    user_->scratch().write("bad.csv", "id,lower,upper,size\na,0,1,big");
    user_->open(user_->pathOf("bad.csv"));
    VERIFY_CONTAINS(user_->banner(), "bad.csv: row 2: the size 'big' is not a number");
    QCOMPARE(plan().tensors.size(), 4U);
    user_->press(Qt::Key_W, Qt::ControlModifier);
    QCOMPARE(plan().order.size(), 6U);
  }

  void aSampleIsPlannedAtOnce() {
    user_->window().openSample("residual_cnn");
    user_->answer(QMessageBox::Discard);
    QVERIFY(map().isVisible() && plan().unplanned.empty());
    QCOMPARE(document().planned()->subject.sizes.dims.at("batch"), 1);
  }
};

TEST_SUITE(MemoryWorkspaceTest)
#include "memory_workspace_test.moc"

#include "ui/schedule/schedule_workspace.h"

#include <QAbstractItemModelTester>
#include <QComboBox>
#include <QLineEdit>
#include <QTableView>
#include <QTest>

#include "core/schedule/nd4j_json.h"
#include "tests/support/window_driver.h"
#include "ui/schedule/schedule_plot.h"

using namespace gw;
using namespace gw::testing;

class ScheduleWorkspaceTest : public QObject {
  Q_OBJECT

  const MapSchedule& schedule() { return user_->window().scheduleWorkspace().document().schedule(); }
  const SchedulePoint& point(std::size_t index) { return schedule().points().at(index); }
  SchedulePlot& plot() { return user_->find<SchedulePlot>(); }
  QTableView& table() { return user_->find<QTableView>("points"); }

  void dragPoint(std::size_t index, QPointF to) {
    WindowDriver::drag(plot(), plot().handlePixel(index).toPoint(), plot().toPixel(to).toPoint());
  }

  void typeInto(int row, int column, const QString& text) {
    WindowDriver::clickRow(table(), table().model()->index(row, column));
    table().setFocus();
    user_->press(Qt::Key_F2);
    QTest::keyClicks(QApplication::focusWidget(), text);
    user_->press(Qt::Key_Return);
  }

  const MapSchedule original_{ScheduleUnit::Iteration, {{0, 0.1}, {400, 0.05}, {1000, 0.01}}};
  std::unique_ptr<WindowDriver> user_;

 private slots:
  void init() {
    user_ = std::make_unique<WindowDriver>();
    saveSchedule(original_, user_->scratch().path("rates.json"));
    user_->open(user_->pathOf("rates.json"));
    QVERIFY(schedule() == original_);
    plot().setFocus();
  }

  void cleanup() { user_.reset(); }

  void aDragMovesAPointAndIsOneUndoStep() {
    dragPoint(1, {600, 0.08});
    QVERIFY(std::abs(point(1).position - 600) <= 4 && std::abs(point(1).value - 0.08) <= 1e-3);
    QCOMPARE(table().model()->index(1, 0).data(), QString::number(point(1).position));
    QCOMPARE(table().currentIndex().row(), 1);
    QVERIFY(user_->window().isWindowModified());

    user_->press(Qt::Key_Z, Qt::ControlModifier);
    QVERIFY(schedule() == original_);
    QVERIFY(!user_->window().isWindowModified());
  }

  void aSidewaysDragKeepsTheValueAndStopsAtTheNeighbour() {
    dragPoint(1, {1150, 0.05});
    QVERIFY((point(1) == SchedulePoint{999, 0.05}));
  }

  void theFirstPointStaysAtZeroAndCannotBeDeleted() {
    dragPoint(0, {200, -0.005});
    QVERIFY((point(0) == SchedulePoint{0, 0}));
    user_->press(Qt::Key_Delete);
    QCOMPARE(schedule().points().size(), 3U);
    QVERIFY(!(table().model()->index(0, 0).flags() & Qt::ItemIsEditable));
  }

  void addsAndDeletesPoints() {
    const QAbstractItemModelTester tester(table().model());
    QTest::mouseDClick(&plot(), Qt::LeftButton, {}, plot().toPixel({700, 0.03}).toPoint());
    QVERIFY(std::abs(point(2).position - 700) <= 4 && std::abs(point(2).value - 0.03) <= 1e-3);
    user_->press(Qt::Key_Delete);
    QVERIFY(schedule() == original_);
    user_->press(Qt::Key_Insert);
    QVERIFY((point(2) == SchedulePoint{700, 0.05}));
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
    QVERIFY(plot().plotArea().contains(plot().handlePixel(2)));
  }

  void theTableRefusesWhatItCannotTrust() {
    typeInto(1, 1, "1,500");
    VERIFY_CONTAINS(user_->banner(), "is not a clear number");
    typeInto(1, 0, "2.5");
    VERIFY_CONTAINS(user_->banner(), "is not a position");
    typeInto(1, 0, "1000");
    VERIFY_CONTAINS(user_->banner(), "two points at position 1000");
    QVERIFY(schedule() == original_);
  }

  void zoomsPansAndFits() {
    const QRectF whole = plot().range();
    WindowDriver::turnWheel(plot(), plot().toPixel({600, 0.05}).toPoint(), 4);
    const double left = plot().range().left();
    QVERIFY(left > 0 && plot().range().width() < whole.width() / 2);
    WindowDriver::drag(plot(), {500, 60}, {400, 60});
    QVERIFY(plot().range().left() > left);
    user_->press(Qt::Key_F);
    QCOMPARE(plot().range(), whole);
  }

  void savesNd4jJsonByEpoch() {
    QTest::keyClick(&user_->find<QComboBox>("scheduleUnit"), Qt::Key_Down);
    QCOMPARE(table().model()->headerData(0, Qt::Horizontal), "From epoch");
    user_->press(Qt::Key_S, Qt::ControlModifier);
    QVERIFY(loadSchedule(user_->scratch().path("rates.json")) == original_.withUnit(ScheduleUnit::Epoch));
    QVERIFY(!user_->window().isWindowModified());

    user_->press(Qt::Key_S, Qt::ControlModifier | Qt::ShiftModifier);
    user_->chooseFile(user_->pathOf("copy"));
    QVERIFY(loadSchedule(user_->scratch().path("copy.json")) == schedule());
  }

  void unsavedEditsAreNeverLostSilently() {
    dragPoint(1, {600, 0.08});
    const MapSchedule edited = schedule();
    user_->press(Qt::Key_N, Qt::ControlModifier);
    user_->answer(QMessageBox::Cancel);
    QVERIFY(schedule() == edited);

    user_->press(Qt::Key_Q, Qt::ControlModifier);
    user_->answer(QMessageBox::Save);
    QVERIFY(loadSchedule(user_->scratch().path("rates.json")) == edited);
    QVERIFY(!user_->window().isVisible());
  }

  void aBadFileLeavesTheScheduleAlone() {
    user_->scratch().write(
        "bad.json",
        R"({"@class": "org.nd4j.linalg.schedule.MapSchedule", "scheduleType": "EPOCH", "values": {"3": 1}})");
    user_->open(user_->pathOf("bad.json"));
    VERIFY_CONTAINS(user_->banner(), "bad.json: a map schedule needs a point at position 0");
    QVERIFY(schedule() == original_);
  }
};

QTEST_MAIN(ScheduleWorkspaceTest)
#include "schedule_workspace_test.moc"

#include <QDir>
#include <QFile>
#include <QLabel>
#include <QLineEdit>
#include <QSemaphore>
#include <QTest>

#include "core/onnx/model_file.h"
#include "core/project/project_file.h"
#include "tests/support/graph_driver.h"
#include "tests/support/suite.h"
#include "tests/support/training.h"
#include "ui/common/banner.h"
#include "ui/graph/graph_workspace.h"
#include "ui/schedule/schedule_workspace.h"
#include "ui/train/train_workspace.h"

using namespace gw;
using namespace gw::testing;

class ProjectTest : public QObject {
  Q_OBJECT

  static std::string graphEndingIn(const std::string& last) {
    return R"(g (float[1,1,n] x) => (float[1,1,n] y) <float[1,1,1] w = {2}, float k = {3}> {
        a = Identity(x)  c = Conv(a, w)  m = Mul(c, k)  y = )" +
           last + "(m) }";
  }

  void openAndVeto() {
    user_->openText(graphEndingIn("Sin"));
    clickBox(user_->before(), "Mul");
    user_->press(Qt::Key_V);
  }

  void saveProject() { user_->press(Qt::Key_S, Qt::ControlModifier | Qt::AltModifier); }

  void saveAsStudy() {
    saveProject();
    user_->chooseFile(user_->pathOf("study.gwproject"));
    user_->waitUntilIdle();
  }

  void reopenStudy() {
    user_->restart();
    user_->open(user_->pathOf("study.gwproject"));
    user_->waitUntilIdle();
  }

  void trainFlowers() {
    user_->press(Qt::Key_4, Qt::ControlModifier);
    user_->press(Qt::Key_D, Qt::ControlModifier);
    user_->chooseFile(QString::fromStdString(user_->scratch().write("flowers.csv", flowerTable()).string()));
    user_->typeInto("hiddenWidths", "8");
    user_->press(Qt::Key_N, Qt::ControlModifier);
    user_->typeInto("peakRate", "0.05");
    user_->press(Qt::Key_F5);
    EVENTUALLY(runs().selected() && !runs().active());
  }

  /// It may first have to remove its recovery copy.
  bool quitsWithoutAsking() {
    user_->window().close();
    return QTest::qWaitFor([this] { return !user_->window().isVisible(); }, kPatience);
  }

  RunControl& runs() { return user_->window().trainWorkspace().runs(); }
  QString offer(const char* name) { return user_->find<Banner>(name).message(); }
  QStringList recoveryCopies() {
    return QDir(user_->pathOf("data/Graphwright/" + QCoreApplication::applicationName().toStdString() +
                              "/recovery"))
        .entryList({"*.gwproject"});
  }

  std::unique_ptr<GraphDriver> user_;

 private slots:
  void init() { user_ = std::make_unique<GraphDriver>(); }
  void cleanup() { user_.reset(); }

  void vetoesAndSchedulesComeBack() {
    openAndVeto();
    user_->press(Qt::Key_3, Qt::ControlModifier);
    user_->press(Qt::Key_Insert);
    const ScheduleSet drawn = user_->window().scheduleWorkspace().document().set();
    saveAsStudy();
    QVERIFY(!user_->window().isWindowModified());
    reopenStudy();
    QCOMPARE(boxesIn(user_->after()), "x Conv Mul Sin y");
    QVERIFY(user_->window().scheduleWorkspace().document().set() == drawn);
    VERIFY_CONTAINS(user_->window().windowTitle(), "model.onnxtxt – study");
    QVERIFY(quitsWithoutAsking());
  }

  void aRunComesBackWithItsModelAndItsWeights() {
    trainFlowers();
    const QString score = user_->summary();
    saveAsStudy();
    reopenStudy();
    user_->press(Qt::Key_4, Qt::ControlModifier);
    QCOMPARE(user_->summary(), score);
    QCOMPARE(user_->find<QLineEdit>("peakRate").text(), "0.05");
    user_->press(Qt::Key_S, Qt::ControlModifier);
    user_->chooseFile(user_->pathOf("trained.onnx"));
    const Model trained = loadModel(user_->scratch().path("trained.onnx"));
    QVERIFY(testing::run(trained, {Tensor::of<float>({1, 2}, {500, 0.5})}).front().values<float>()[0] > 0.6);
    QVERIFY(quitsWithoutAsking());
  }

  void aRunThatIsSavedWhileItGoesShowsWhatItsWeightsReached() {
    user_->press(Qt::Key_4, Qt::ControlModifier);
    user_->press(Qt::Key_N, Qt::ControlModifier);
    user_->typeInto("trainEpochs", "100000");
    user_->press(Qt::Key_F5);
    EVENTUALLY(runs().active() && runs().active()->readings.latest.step > 0);
    saveAsStudy();
    user_->crash();
    user_->open(user_->pathOf("study.gwproject"));
    QCOMPARE(runs().selected()->readings.latest.step, runs().selected()->readings.checkpoint->steps);
  }

  void aStoredRunIsNotSavedWithOtherData() {
    trainFlowers();
    saveAsStudy();
    user_->scratch().write("flowers.csv", flowerTable(90));
    reopenStudy();
    user_->press(Qt::Key_4, Qt::ControlModifier);
    user_->press(Qt::Key_S, Qt::ControlModifier);
    user_->chooseFile(user_->pathOf("trained.onnx"));
    VERIFY_CONTAINS(user_->banner(), "made with other data");
    QVERIFY(!QFile::exists(user_->pathOf("trained.onnx")));
  }

  void lookingAtAModelIsNoEdit() {
    user_->openText(graphEndingIn("Sin"));
    QVERIFY(quitsWithoutAsking());
  }

  void closingWithUnsavedEditsAsksFirst() {
    openAndVeto();
    EVENTUALLY(user_->window().isWindowModified());
    user_->press(Qt::Key_Q, Qt::ControlModifier);
    user_->answer(QMessageBox::Cancel);
    QVERIFY(user_->window().isVisible());
    user_->press(Qt::Key_Q, Qt::ControlModifier);
    user_->answer(QMessageBox::Save);
    user_->chooseFile(user_->pathOf("study"));
    EVENTUALLY(!user_->window().isVisible());
    QCOMPARE(loadProject(user_->scratch().path("study.gwproject")).project.model.recipe.reduce.vetoes.size(),
             1);
    QCOMPARE(recoveryCopies(), QStringList());
  }

  void anotherModelLeavesTheProjectAsItWas() {
    openAndVeto();
    user_->scratch().write("other.onnx", withHeader(graphEndingIn("Cos")));
    user_->open(user_->pathOf("other.onnx"));
    user_->answer(QMessageBox::Save);
    user_->chooseFile(user_->pathOf("study.gwproject"));
    QCOMPARE(boxesIn(user_->after()), "x Conv Cos y");
    QVERIFY(!user_->window().windowTitle().contains("study"));
    reopenStudy();
    QCOMPARE(boxesIn(user_->after()), "x Conv Mul Sin y");
  }

  void aNewProjectStartsEmpty() {
    trainFlowers();
    user_->press(Qt::Key_N, Qt::ControlModifier | Qt::AltModifier);
    user_->answer(QMessageBox::Discard);
    QVERIFY(runs().runs().empty());
    QVERIFY(!user_->window().graphWorkspace().document().opened());
    QVERIFY(quitsWithoutAsking());
  }

  void editsSurviveACrash() {
    openAndVeto();
    EVENTUALLY_EQUAL(recoveryCopies().size(), 1);
    const QStringList first = recoveryCopies();
    QVERIFY(MainWindow().findChild<Banner*>("recoveryOffer")->message().isEmpty());
    user_->crash();
    VERIFY_CONTAINS(offer("recoveryOffer"), "unsaved edits to model.onnxtxt");
    user_->click("restoreEdits");
    QCOMPARE(boxesIn(user_->after()), "x Conv Mul Sin y");
    EVENTUALLY(user_->window().isWindowModified());
    EVENTUALLY(recoveryCopies().size() == 1 && recoveryCopies() != first);
    user_->crash();
    user_->click("discardEdits");
    EVENTUALLY_EQUAL(recoveryCopies(), QStringList());
  }

  void aChangedModelIsOfferedForReloading() {
    openAndVeto();
    user_->scratch().write("model.onnxtxt", withHeader(graphEndingIn("Tanh")));
    EVENTUALLY(offer("modelOffer").contains("has changed on disk"));
    user_->click("reloadModel");
    QCOMPARE(boxesIn(user_->after()), "x Conv Mul Tanh y");
    QCOMPARE(offer("modelOffer"), "");
  }

  void aChangeIsNoticedWhileAnotherGraphIsShown() {
    openAndVeto();
    GraphDocument& graph = user_->window().graphWorkspace().document();
    graph.files().openAside({.sample = "channels_last_cnn"});
    user_->waitUntilIdle();
    QVERIFY(graph.isShowingAside());
    user_->scratch().write("model.onnxtxt", withHeader(graphEndingIn("Tanh")));
    user_->press(Qt::Key_W, Qt::ControlModifier);
    EVENTUALLY(offer("modelOffer").contains("has changed on disk"));
  }

  void aMissingModelCanBeLocated() {
    openAndVeto();
    saveAsStudy();
    QVERIFY(QFile::rename(user_->pathOf("model.onnxtxt"), user_->pathOf("moved.onnxtxt")));
    reopenStudy();
    VERIFY_CONTAINS(offer("modelOffer"), "model.onnxtxt: cannot be read");
    saveProject();
    user_->click("locateModel");
    user_->chooseFile(user_->pathOf("moved.onnxtxt"));
    QCOMPARE(boxesIn(user_->after()), "x Conv Mul Sin y");
    saveProject();
    VERIFY_CONTAINS(QString::fromStdString(user_->scratch().read("study.gwproject")), R"("moved.onnxtxt")");
  }

  void aNewerProjectIsRefusedAndWhatWasOpenStays() {
    openAndVeto();
    user_->scratch().write("new.gwproject", R"({"format": "graphwright-project", "version": 999})");
    user_->open(user_->pathOf("new.gwproject"));
    VERIFY_CONTAINS(user_->banner(), "newer");
    QCOMPARE(boxesIn(user_->after()), "x Conv Mul Sin y");
  }

  void theTrainingGraphSetsTheChoicesAside() {
    user_->click("channels_last_cnn");
    GraphDocument& graph = user_->window().graphWorkspace().document();
    graph.setRecipe({.reduce = {.keepsRounding = true}}, "Keep Rounding");
    for (const Qt::KeyboardModifiers keys :
         {Qt::KeyboardModifiers(), Qt::KeyboardModifiers(Qt::ShiftModifier)}) {
      user_->press(Qt::Key_4, Qt::ControlModifier);
      user_->press(Qt::Key_G, Qt::ControlModifier | keys);
      QCOMPARE(graph.isShowingAside(), !keys);
      QVERIFY(graph.files().choices().recipe.reduce.keepsRounding);
    }
  }

  void quittingWaitsForEveryFileThatIsBeingWritten() {
    Job& writing = *user_->window().scheduleWorkspace().jobs().at(1);
    QSemaphore mayFinish;
    int written = 0;
    for (int file = 0; file < 2; ++file) {
      writing.start("Saving", [&](const Progress&) {
        mayFinish.acquire();
        return [&] { ++written; };
      });
    }
    const bool hasClosedAtOnce = user_->window().close();
    mayFinish.release(2);
    QVERIFY(!hasClosedAtOnce);
    EVENTUALLY(!user_->window().isVisible());
    QCOMPARE(written, 2);
  }
};

TEST_SUITE(ProjectTest)
#include "project_test.moc"

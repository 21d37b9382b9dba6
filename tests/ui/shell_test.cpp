#include <latch>

#include <QAction>
#include <QApplication>
#include <QMimeData>
#include <QPushButton>
#include <QSettings>
#include <QSignalSpy>
#include <QSplitter>
#include <QTest>
#include <QTreeWidget>

#include "core/base/error.h"
#include "core/schedule/nd4j_json.h"
#include "tests/support/stored_samples.h"
#include "tests/support/suite.h"
#include "tests/support/window_driver.h"
#include "ui/common/banner.h"
#include "ui/common/desktop_color_scheme.h"
#include "ui/common/theme.h"
#include "ui/graph/graph_workspace.h"
#include "ui/memory/memory_document.h"
#include "ui/memory/memory_workspace.h"
#include "ui/shell/job_indicator.h"
#include "ui/shell/welcome_page.h"
#include "ui/train/train_workspace.h"

using namespace gw;
using namespace gw::testing;

class ShellTest : public QObject {
  Q_OBJECT

  static constexpr const char* kGraph = "g (float[2] x) => (float[2] y) { a = Identity(x) y = Sin(a) }";

 private slots:
  void oneClickOnASampleShowsItReduced() {
    WindowDriver user;
    QVERIFY(user.find<WelcomePage>().isVisible());
    user.click("residual_cnn");
    QVERIFY(!user.find<WelcomePage>().isVisible());
    VERIFY_CONTAINS(user.summary(), "→ 22 nodes");
    VERIFY_CONTAINS(user.window().windowTitle(), "Residual CNN");
  }

  void eachTourShowsItsStageAndCanBeLeftWithoutAQuestion() {
    WindowDriver user;
    const GraphDocument& graph = user.window().graphWorkspace().document();
    const MemoryDocument& memory = user.window().memoryWorkspace().document();
    user.click("editTour");
    QCOMPARE(graph.reduced()->model.graph().inputs.front().declared.toString(), "uint8 1×64×64×3");
    QVERIFY(graph.files().canSave());
    user.click("quantizeTour");
    QCOMPARE(graph.coloring(), Coloring::Sensitivity);
    VERIFY_CONTAINS(user.summary(), "Measured: ");
    user.press(Qt::Key_W, Qt::ControlModifier);
    user.click("fitTour");
    QVERIFY(!graph.reduced()->journal.empty() && memory.planned()->plan().arenaBytes() <= 12 << 10);
    user.click("firmwareTour");
    QVERIFY(memory.planned()->plan().arenaBytes() <= 40 << 10);
    QCOMPARE(user.find<QLabel>("arenaRun").text(), "✓ Compiled, and agrees with the engine");
    user.openText(kGraph);
    QVERIFY(graph.recipe() == Recipe());
  }

  void thePaletteFindsCommandsOfEveryWorkspace() {
    WindowDriver user;
    const auto search = [&](const QString& words) -> QTreeWidget& {
      user.activate();
      user.press(Qt::Key_P, Qt::ControlModifier | Qt::ShiftModifier);
      QTest::keyClicks(QApplication::activePopupWidget()->focusWidget(), words);
      return *QApplication::activePopupWidget()->findChild<QTreeWidget*>();
    };
    const auto pressInPalette = [&](Qt::Key key) {
      QTest::keyClick(QApplication::activePopupWidget()->focusWidget(), key);
      user.waitUntilIdle();
    };
    QVERIFY(search("export firmware").topLevelItem(0)->isDisabled());
    pressInPalette(Qt::Key_Return);
    pressInPalette(Qt::Key_Escape);
    QVERIFY(!QApplication::activePopupWidget());

    QCOMPARE(search("CNN sample").topLevelItemCount(), 2);
    for (const Qt::Key key : {Qt::Key_Down, Qt::Key_Down, Qt::Key_Return}) pressInPalette(key);
    VERIFY_CONTAINS(user.window().windowTitle(), "Channels-last CNN");

    QTreeWidget& matches = search("peak");
    QCOMPARE(matches.topLevelItem(0)->text(1), "Memory");
    WindowDriver::clickRow(matches, matches.currentIndex());
    QCOMPARE(&user.window().currentWorkspace(), &user.window().memoryWorkspace());
  }

  void opensFromTheWelcomePageAndRemembersTheFile() {
    WindowDriver user;
    user.scratch().write("a&b.onnx", withHeader(kGraph));
    user.click("openButton");
    user.chooseFile(user.pathOf("a&b.onnx"));
    VERIFY_CONTAINS(user.summary(), "2 → 1 node");
    user.press(Qt::Key_W, Qt::ControlModifier);
    QVERIFY(user.find<WelcomePage>().isVisible());

    user.restart();
    user.click("recentFile");
    VERIFY_CONTAINS(user.window().windowTitle(), "a&b.onnx");
  }

  void droppedFilesGoToTheirWorkspaces() {
    WindowDriver user;
    user.scratch().write("m.onnx", withHeader(kGraph));
    user.scratch().write("s.JSON",
                         formatNd4jSchedule(Schedule::map(ScheduleUnit::Epoch, {{0, 1}, {7, 2}}), {}));
    QMimeData files;
    files.setUrls({QUrl::fromLocalFile(user.pathOf("m.onnx")),
                   QUrl::fromLocalFile(user.pathOf("m.onnx.data")),
                   QUrl::fromLocalFile(user.pathOf("s.JSON"))});
    QDragEnterEvent enter({300, 300}, Qt::CopyAction, &files, Qt::LeftButton, {});
    QDropEvent drop({300, 300}, Qt::CopyAction, &files, Qt::LeftButton, {});
    QCoreApplication::sendEvent(&user.window(), &enter);
    QCoreApplication::sendEvent(&user.window(), &drop);
    user.waitUntilIdle();
    VERIFY_CONTAINS(user.summary(), "Starts at 1, ends at 2");
    user.press(Qt::Key_1, Qt::ControlModifier);
    VERIFY_CONTAINS(user.summary(), "2 → 1 node");
  }

  void aTableGoesToTheWorkspaceThatCanReadIt() {
    WindowDriver user;
    user.scratch().write("flowers.csv", "length,width,kind\n1.5,2,rose\n3,4.5,iris\n1,2,rose\n3,5,iris\n");
    user.scratch().write("rates.csv", "step,lr\n0,0.1\n50,0.01\n");
    user.open(user.pathOf("flowers.csv"));
    QCOMPARE(&user.window().currentWorkspace(), &user.window().trainWorkspace());
    user.press(Qt::Key_1, Qt::ControlModifier);
    user.open(user.pathOf("rates.csv"));
    VERIFY_CONTAINS(user.summary(), "Starts at 0.1, ends at 0.01");
  }

  void aBadFileIsExplainedAndWhatWasOpenStays() {
    WindowDriver user;
    user.openText(kGraph);
    user.scratch().write("big.onnx", "version https://git-lfs.github.com/spec/v1\n");
    const auto placeOfPage = [&] {
      return QRect(user.window().currentWorkspace().mapToGlobal(QPoint()),
                   user.window().currentWorkspace().size());
    };
    const QRect before = placeOfPage();
    user.open(user.pathOf("big.onnx"));
    QCOMPARE(placeOfPage(), before);
    QVERIFY(before.contains(user.find<Banner>().mapToGlobal(QPoint())) && user.find<Banner>().height() > 20);
    VERIFY_CONTAINS(user.banner(), "big.onnx: is a Git LFS pointer");
    VERIFY_CONTAINS(user.summary(), "2 → 1 node");
    user.openText(kGraph);
    QCOMPARE(user.banner(), "");
  }

  void theThemeFollowsTheDesktopUntilOneIsChosen() {
    WindowDriver user;
    DesktopColorScheme desktop;
    desktop.noteSetting("org.freedesktop.appearance", "color-scheme", QDBusVariant(1U));
    QVERIFY(theme().isDark);
    QVERIFY(user.window().grab().toImage().pixelColor(600, 60).lightness() < 80);

    user.press(Qt::Key_V, Qt::AltModifier);
    for (const Qt::Key key : {Qt::Key_T, Qt::Key_L}) QTest::keyClick(QApplication::activePopupWidget(), key);
    QVERIFY(!theme().isDark);
    user.restart();
    QVERIFY(!theme().isDark);
    ThemeSwitch::instance().setSystemIsDark(false);
  }

  void settingsOfVersion1AreRead() {
    WindowDriver user;
    user.window().close();
    QSettings settings;
    const QSettings stored(QString::fromStdString(storedSample("Graphwright.conf")), QSettings::IniFormat);
    for (const QString& key : stored.allKeys()) settings.setValue(key, stored.value(key));
    user.crash();
    QVERIFY(theme().isDark);
    QCOMPARE(user.find<QPushButton>("recentFile").text(), "/srv/study/study.gwproject");
    user.window().resize(1280, 720);
    user.openText("g (float[2] x) => (float[2] y) { y = Relu(x) }");
    QCOMPARE(user.find<QSplitter>("graphColumns").sizes().front(), 304);
    ThemeSwitch::instance().setMode(ThemeMode::System);
  }

  void remembersItsSize() {
    WindowDriver user;
    user.window().resize(790, 560);
    user.restart();
    QCOMPARE(user.window().height(), 560);
  }

  void theNewestRunOfAJobWins() {
    Job job;
    std::latch mayFinish(1);
    QString results;
    auto slowResult = std::make_shared<QString>("slow");
    const std::weak_ptr<QString> heldByTheSlowRun = slowResult;
    job.start("slow", [&, result = std::move(slowResult)](const Progress&) {
      mayFinish.wait();
      return [&, result] { results += *result; };
    });
    job.start("quick", [&](const Progress&) { return [&] { results += "quick"; }; });
    mayFinish.count_down();
    EVENTUALLY(!job.isRunning() && heldByTheSlowRun.expired());
    QCOMPARE(results, "quick");
  }

  void aDerivedResultFollowsItsKey() {
    struct Halving {
      int number;
      static QString title() { return "Halving"; }
      int derive(const Progress& /*progress*/) const {
        if (number % 2 != 0) fail("{} is odd", number);
        return number / 2;
      }
      bool operator==(const Halving&) const = default;
    };
    int settled = 0;
    Derived<Halving, int> half([&] { ++settled; });
    QVERIFY(half.follow(Halving{2}));
    QVERIFY(half.follow(Halving{8}));
    EVENTUALLY(half.get());
    QVERIFY(!half.follow(Halving{8}));
    QCOMPARE(*half.get(), 4);

    half.follow(Halving{3}, false);
    QVERIFY(!half.get() && !half.isRunning());
    half.follow(Halving{3});
    EVENTUALLY(half.failure() == "3 is odd");
    half.follow(Halving{3});
    QVERIFY(!half.isRunning());
    QCOMPARE(settled, 2);
  }

  void cancellingASaveSaysHowItEnded() {
    WindowDriver user;
    user.openText(kGraph);
    Job& saving = *user.window().graphWorkspace().document().files().jobs().back();
    saving.start("Saving", [](const Progress& progress) -> Job::Finish {
      for (;; QTest::qSleep(1)) progress.report(0.5);
    });
    user.press(Qt::Key_Period, Qt::ControlModifier);
    QCOMPARE(user.banner(), "Saving was cancelled, so the file was not written.");

    std::latch mayFinish(1);
    bool wasAnnounced = false;
    saving.start("Past stopping", [&](const Progress&) {
      mayFinish.wait();
      return [&] { wasAnnounced = true; };
    });
    QTest::keyClick(user.window().windowHandle(), Qt::Key_Period, Qt::ControlModifier);
    mayFinish.count_down();
    EVENTUALLY(wasAnnounced);
  }

  void longWorkShowsProgressAndCanBeCancelled() {
    WindowDriver user;
    user.openText(kGraph);
    Job& reducing = *user.window().graphWorkspace().jobs().at(2);
    const QSignalSpy failures(&reducing, &Job::failed);
    reducing.start("Endless", [](const Progress& progress) -> Job::Finish {
      for (;; QTest::qSleep(1)) progress.report(0.5);
    });
    EVENTUALLY(user.find<JobIndicator>().isVisible());
    QVERIFY(!user.find<QAction>("saveModel").isEnabled());

    user.press(Qt::Key_Period, Qt::ControlModifier);
    QVERIFY(!user.find<JobIndicator>().isVisible());
    QVERIFY(!user.find<QAction>("saveModel").isEnabled());
    user.press(Qt::Key_F5);
    QVERIFY(user.find<QAction>("saveModel").isEnabled());
    QVERIFY(failures.isEmpty());
  }

  void helpOpens() {
    WindowDriver user;
    user.press(Qt::Key_F1);
    VERIFY_CONTAINS(user.find<QMessageBox>().text(), "Zoom about the pointer");
    user.answer(QMessageBox::Close);
  }
};

TEST_SUITE(ShellTest)
#include "shell_test.moc"

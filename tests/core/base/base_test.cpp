#include <thread>
#include <unistd.h>

#include <QTest>

#include "core/base/atomic_file.h"
#include "core/base/text.h"
#include "core/base/watched_value.h"
#include "tests/support/models.h"
#include "tests/support/suite.h"

using namespace gw;
using namespace gw::testing;
namespace fs = std::filesystem;

class BaseTest : public QObject {
  Q_OBJECT

 private slots:
  void aThreadSleepsWhenTheOneItWaitsForHasItsCore() {
    WatchedValue<int> turn(0);
    const auto onThisCore = [core = sched_getcpu()](const std::function<void()>& work) {
      return std::jthread([=] {
        cpu_set_t only{};
        CPU_SET(core, &only);
        sched_setaffinity(0, sizeof only, &only);
        work();
      });
    };
    onThisCore([&] { turn.set(1); }).join();
    std::atomic<pid_t> waiting = 0;
    const std::jthread waiter = onThisCore([&] {
      turn.awaitOtherThan(0);
      waiting = gettid();
      turn.awaitOtherThan(1, std::chrono::hours(1));
    });
    const auto release = qScopeGuard([&] { turn.set(2); });
    const auto isAsleep = [&] {
      QFile status(QString("/proc/self/task/%1/status").arg(waiting.load()));
      return status.open(QFile::ReadOnly) && status.readAll().contains("S (sleeping)");
    };
    QTRY_VERIFY(isAsleep());
  }

  void formatsNumbersForPeople() {
    QCOMPARE(formatCount(1234567), "1,234,567");
    QCOMPARE(formatCount(-100), "-100");
    QCOMPARE(formatCount(1, "node"), "1 node");
    QCOMPARE(formatBytes(1023), "1023 B");
    QCOMPARE(formatBytes(1468006), "1.4 MiB");
    QCOMPARE(formatBytes(1048575), "1.0 MiB");
    QCOMPARE(formatAmount(3.64e9), "3.6 G");
    QCOMPARE(formatSeconds(0.012), "12 ms");
    QCOMPARE(formatNumber(0.0003), "3e-4");
    QCOMPARE(formatNumber(0.05), "0.05");
  }

  void parsesOnlyWholeTexts() {
    QCOMPARE(parseNumber(" +1.0E-4 "), 1e-4);
    QVERIFY(!parseNumber("1.5x"));
    QVERIFY(!parseInteger("1.5"));
    QVERIFY(!parseInteger(""));
  }

  void readsSizesWithUnits() {
    QCOMPARE(parseBytes("4096"), 4096);
    QCOMPARE(parseBytes(" 64 KiB"), 65536);
    QCOMPARE(parseBytes("1.5m"), 1572864);
    for (const char* text : {"", "-1", "1.5", "k", "3 kilos", "1,024", "1e30G"})
      QVERIFY2(!parseBytes(text), text);
  }

  void anUncommittedWriteLeavesTheOldFile() {
    const Scratch scratch;
    AtomicFile(scratch.write("file", "old")).write("new");
    QCOMPARE(scratch.read("file"), "old");
    QCOMPARE(scratch.contents(), "file");
  }

  void writingKeepsLinksAndPermissions() {
    const Scratch scratch;
    const fs::perms ownerOnly = fs::perms::owner_read | fs::perms::owner_write;
    fs::permissions(scratch.write("file", "old"), ownerOnly);
    fs::create_symlink("file", scratch.path("link"));
    writeFileAtomically(scratch.path("link"), "new");
    QCOMPARE(scratch.read("file"), "new");
    QVERIFY(fs::is_symlink(scratch.path("link")));
    QCOMPARE(fs::status(scratch.path("file")).permissions(), ownerOnly);
  }

  void anUnwritablePathIsNamed() {
    const Scratch scratch;
    VERIFY_CONTAINS(errorOf([&] { writeFileAtomically(scratch.path("absent/out.onnx"), ""); }),
                    "absent/out.onnx: No such file");
  }
};

TEST_SUITE(BaseTest)
#include "base_test.moc"

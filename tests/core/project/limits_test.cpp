#include <csignal>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <QTest>

#include "core/base/json.h"
#include "core/base/table.h"
#include "core/onnx/model_file.h"
#include "core/project/project_file.h"
#include "core/samples/samples.h"
#include "core/schedule/presets.h"
#include "core/schedule/schedule_file.h"
#include "tests/support/models.h"
#include "tests/support/stored_samples.h"
#include "tests/support/suite.h"
#include "tests/support/training.h"

using namespace gw;
using namespace gw::testing;

/// Input that is too large, and saving that cannot finish.
class LimitsTest : public QObject {
  Q_OBJECT

  using Save = void (*)(const std::filesystem::path&);

  /// In a child process whose files cannot grow past 100 bytes. Gives its wait status.
  static int saveWithoutRoom(Save save, const std::filesystem::path& path, void (*onFullDisk)(int)) {
    const pid_t child = fork();
    if (child == 0) {
      const rlimit room{100, 100};
      setrlimit(RLIMIT_FSIZE, &room);
      std::signal(SIGXFSZ, onFullDisk);
      _exit(errorOf([&] { save(path); }).contains(QString("cannot write %1").arg(path.c_str())) ? 0 : 1);
    }
    int status = 0;
    waitpid(child, &status, 0);
    return status;
  }

 private slots:
  void anUnfinishedSaveLeavesTheOldFileWhole_data() {
    QTest::addColumn<Save>("save");
    using Path = std::filesystem::path;
    QTest::newRow("model") << +[](const Path& path) { saveModel(samples().front().build(), path); };
    QTest::newRow("project") << +[](const Path& path) { saveProject({}, path); };
    QTest::newRow("checkpoint") << +[](const Path& path) {
      saveCheckpoint(loadCheckpoint(storedSample("network.gwcheckpoint")), path);
    };
    QTest::newRow("arrays") << +[](const Path& path) { saveNpz({{"x", Tensor::scalar(1.0F)}}, path); };
    QTest::newRow("schedule") << +[](const Path& path) {
      exportSchedule(starterSet().entries.front(), {}, ScheduleExport::Own, path);
    };
  }

  void anUnfinishedSaveLeavesTheOldFileWhole() {
    QFETCH(const Save, save);
    const Scratch scratch;
    const std::filesystem::path path = scratch.write("file", "the old one");
    QCOMPARE(saveWithoutRoom(save, path, SIG_IGN), 0);
    QCOMPARE(scratch.contents(), "file");
    QVERIFY(WIFSIGNALED(saveWithoutRoom(save, path, [](int) { raise(SIGKILL); })));
    QCOMPARE(scratch.read("file"), "the old one");
  }

  void aFullDiskIsBlamedOnTheDataFileAndNotOnItsStandIn() {
    const Scratch scratch;
    scratch.write("w.bin", std::string(400, 'w'));
    scratch.write("in.onnx",
                  withHeader(R"(g () => (y) <float[100] w = ["location": "w.bin"]> { y = Neg(w) })"));
    scratch.write("out.onnx.data", "the old one");
    const Save save = [](const std::filesystem::path& path) {
      saveModel(loadModel(path.parent_path() / "in.onnx"), path);
    };
    QCOMPARE(saveWithoutRoom(save, scratch.path("out.onnx"), SIG_IGN), 0);
    QCOMPARE(scratch.read("out.onnx.data"), "the old one");
  }

  void jsonHasLimitsOnNestingAndCount() {
    VERIFY_CONTAINS(errorOf([] { parseSchedules(R"({"a":)" + std::string(100'000, '[')); }), "100");
    VERIFY_CONTAINS(errorOf([] { parseSchedules("{" + std::string(kMaxJsonBytes, ' ')); }), "64 MiB");
  }

  void aTableHasALimitOnRows() {
    VERIFY_CONTAINS(errorOf([] { return Table(std::string(Table::kMostRows + 1, '\n')); }),
                    "more than 10,000,000 rows");
  }

  void paddingIsRefusedBeforeItsTablesAreMade() {
    for (const char* graph :
         {"g (float[1,1,9,9] x) => (y) { y = AveragePool<kernel_shape=[3,3], pads=[0,0,0,2000000000]>(x) }",
          "g (float[1,1,9,9] x) => (y) <int64[8] p = {0,0,0,0,0,0,0,2000000000}> { y = Pad(x, p) }"})
      VERIFY_CONTAINS(
          errorOf([&] { run(modelOf(graph), {Tensor::of({1, 1, 9, 9}, std::vector<float>(81))}); }),
          "the limit");
  }

  void aTensorHasALimitOnElements() {
    VERIFY_CONTAINS(errorOf([] { Tensor::allocate(ElementType::Float32, {1 << 20, 1 << 20}); }), "the limit");
    VERIFY_CONTAINS(errorOf([] { Tensor::allocate(ElementType::String, {1 << 30}); }), "the limit");
  }
};

TEST_SUITE(LimitsTest)
#include "limits_test.moc"

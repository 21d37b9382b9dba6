#include <csignal>

#include <QImage>
#include <QStandardPaths>
#include <QTest>

#include "core/onnx/model_file.h"
#include "tests/support/program.h"
#include "tests/support/suite.h"
#include "tests/support/training.h"

using namespace gw;
using namespace gw::testing;

class TrainingCommandsTest : public QObject {
  Q_OBJECT

  static constexpr const char* kLongRun =
      "train mlp:32 --data flowers.csv --batch 8 --epochs 400 --threads 1 ";

  static QString twoRanks() {
    // Open MPI leaks from plug-ins that it has unloaded by then, so no suppression could name them.
    return "PATH=/usr/bin:/bin HOME=. ASAN_OPTIONS=detect_leaks=0"
           " mpirun --allow-run-as-root --oversubscribe --bind-to none -n 2"
           " --mca pml ob1 --mca btl self,tcp --mca btl_tcp_if_include lo --mca oob_tcp_if_include lo";
  }

  static bool hasMpi() {
    return !QStandardPaths::findExecutable("mpirun").isEmpty() &&
           QFile::exists(QCoreApplication::applicationDirPath() +
                         "/../lib/graphwright/libgraphwright_mpi.so");
  }

  Finished graphwright(const QString& arguments, const QString& launcher = {}) {
    return Program(*scratch_, arguments, launcher).finish();
  }
  Tensor firstLayerOf(const std::string& file) {
    return weightOf(loadModel(scratch_->path(file)), "hidden1.weight");
  }

  bool awaitCheckpoint() {
    return QTest::qWaitFor(
        [&] { return exists(scratch_->path("run")) && loadCheckpoint(scratch_->path("run")).steps > 0; },
        60'000);
  }

  static std::vector<pid_t> childrenOf(const QProcess& process) {
    std::ifstream list(fmt::format("/proc/{0}/task/{0}/children", process.processId()));
    return {std::istream_iterator<pid_t>(list), std::istream_iterator<pid_t>()};
  }

  std::unique_ptr<Scratch> scratch_;

 private slots:
  void init() {
    scratch_ = std::make_unique<Scratch>();
    scratch_->write("flowers.csv", flowerTable());
  }

  void trainsANewMlpUnderAScheduleFile() {
    scratch_->write("steps.json",
                    R"({"class": "StepLR", "base_lr": 0.02, "args": {"step_size": 20, "gamma": 0.5}})");
    const Finished done = graphwright(
        "train mlp:16 --data flowers.csv --schedule steps.json --updater AdamW --batch 16 --metrics m.csv "
        "--graph g.onnx -o out.onnx");
    QCOMPARE(done.code, 0);
    QCOMPARE(done.out, "");
    VERIFY_CONTAINS(done.err, "accuracy 100.00%");
    MetricsFollower metrics(scratch_->path("m.csv"));
    metrics.readMore();
    QCOMPARE(metrics.latest().step, 90);
    QCOMPARE(metrics.history().rate.points().back().y, 0.02 / 16);
    VERIFY_CONTAINS(graphwright("memory g.onnx").out, "identical to a run on separate buffers");
    QCOMPARE(graphwright("train out.onnx --data flowers.csv --find-lr --reinitialize -o again.onnx").code, 0);
  }

  void trainsOnAFolderOfImagesOfAnySize() {
    for (int index = 0; index < 20; ++index) {
      QImage image(20 + index, 30, QImage::Format_RGB32);
      image.fill(index % 2 == 0 ? Qt::red : Qt::blue);
      const std::filesystem::path path =
          scratch_->path(fmt::format("pictures/{}/{}.png", index % 2 == 0 ? "red" : "blue", index));
      create_directories(path.parent_path());
      image.save(path.c_str());
    }
    VERIFY_CONTAINS(graphwright("train mlp:8 --data pictures --validation 0.25 --epochs 30 -o out.onnx").err,
                    "accuracy 100.00%");
    QCOMPARE(join(namesIn(loadModel(scratch_->path("out.onnx")), kClassesKey), " "), "blue red");
    QCOMPARE(graphwright("train mlp:8 --data pictures --image-size 4x6 --mean 0.5 --std 0.1,0.2,0.3 --flip "
                         "--crop 1 --epochs 30 -o small.onnx")
                 .code,
             0);
    QCOMPARE(graphwright("predict small.onnx --data pictures/red -o red.csv").code, 0);
    QCOMPARE(QString::fromStdString(scratch_->read("red.csv")).count(".png,red,"), 10);
    scratch_->write("pictures/red/broken.jpg", "no picture");
    VERIFY_CONTAINS(graphwright("train mlp:8 --data pictures -o out.onnx").err,
                    "red/broken.jpg: it cannot be read as an image");
  }

  void predictsANewTableAsItComes() {
    scratch_->write("old.csv", customerTable());
    QCOMPARE(graphwright("train mlp:16 --data old.csv --epochs 60 --lr 0.02 --keep best --drop Age -o m.onnx")
                 .code,
             0);
    scratch_->write("new.csv",
                    "spend;Region;PLAN;Customer ID\n99,5;north;Pro;=7\n1;south;basic;8\n;east;Gold;9\n");
    const Finished done = graphwright("predict m.onnx --data new.csv -o out.csv");
    VERIFY_CONTAINS(done.err, "'Gold' is new to the model");
    QCOMPARE(done.out, "");
    VERIFY_CONTAINS(scratch_->read("out.csv"),
                    "row,Customer ID,prediction,probability\n2,'=7,stays,1.0000\n3,8,leaves,1.0000\n4,9,");
    scratch_->write("later.csv", customerTable(200, 5001));
    VERIFY_CONTAINS(graphwright("predict m.onnx --data later.csv -o out.csv").out, "accuracy 9");
    QCOMPARE(graphwright("predict m.onnx --data later.csv -o later.csv").code, 2);
  }

  void aSignalLeavesACheckpointThatResumesAsIfUnbroken() {
    const QString run = "train mlp:32 --data flowers.csv --batch 8 --epochs 1500 --threads 1 ";
    QCOMPARE(graphwright(run + "-o whole.onnx").code, 0);
    for (const int number : {SIGINT, SIGTERM}) {
      const QString command = run + QString("--metrics %1.csv -o %1.onnx").arg(number);
      Program interrupted(*scratch_, command);
      QVERIFY(QTest::qWaitFor([&] { return exists(scratch_->path(fmt::format("{}.csv", number))); }, 60'000));
      kill(static_cast<pid_t>(interrupted.processId()), number);
      const QString resuming = QString("--resume %1.gwcheckpoint").arg(number);
      VERIFY_CONTAINS(interrupted.finish().err, "repeat the command with " + resuming.toStdString());
      QCOMPARE(graphwright(command + ' ' + resuming).code, 0);
      QVERIFY(firstLayerOf(fmt::format("{}.onnx", number)) == firstLayerOf("whole.onnx"));
    }
  }

  void eachKindOfFailureHasItsExitCodeAndWritesNothing() {
    scratch_->write("odd.onnxtxt",
                    withHeader(fmt::format(
                        "g (float[n,2] x) => (float[n,3] y) <{}> {{ s = MatMul(x, w) y = Hardmax(s) }}",
                        weightText("w", {2, 3}))));
    QCOMPARE(graphwright("train mlp: --data none.csv -o out.onnx").code, 1);
    QCOMPARE(graphwright("train mlp: --data flowers.csv -o none/out.onnx").code, 1);
    for (const char* wrong :
         {"--batch 0", "--lr fast", "--lr -1", "--updater adamm", "--validation 1", "--target size",
          "--loss mse", "--metrics ./flowers.csv", "--updater adagrad --momentum 0.5"})
      QVERIFY2(graphwright(QString("train mlp: --data flowers.csv -o out.onnx ") + wrong).code == 2, wrong);
    QCOMPARE(graphwright("train odd.onnxtxt --data flowers.csv -o out.onnx").code, 3);
    const Finished diverged =
        graphwright("train mlp:8,8 --data flowers.csv --updater sgd --lr 1e30 --checkpoint run -o out.onnx");
    QCOMPARE(diverged.code, 4);
    VERIFY_CONTAINS(diverged.err, "run holds step 0");
    QCOMPARE(scratch_->contents(), "flowers.csv odd.onnxtxt run");
    QCOMPARE(graphwright("train mlp:8,8 --data flowers.csv --lr 0.1 --resume run -o out.onnx").code, 0);
  }

  void aKilledRunResumesBitForBit() {
    QCOMPARE(graphwright(kLongRun + QString("-o whole.onnx")).code, 0);
    Program killed(*scratch_,
                   kLongRun + QString("--checkpoint run --checkpoint-every 7 --metrics m.csv -o never.onnx"));
    QVERIFY(awaitCheckpoint());
    killed.kill();
    QCOMPARE(killed.finish().code, -1);
    QCOMPARE(graphwright("train mlp:32 --data flowers.csv --resume run --metrics m.csv -o resumed.onnx").code,
             0);
    QVERIFY(scratch_->read("resumed.onnx") == scratch_->read("whole.onnx"));
    QCOMPARE(std::ranges::count(scratch_->read("m.csv"), '\n'), 1 + 400 * 17);
  }

  void embedsWords() {
    scratch_->write("text.txt", plantedText(200));
    QCOMPARE(
        graphwright("embed text.txt --method CBOW --width 8 --hierarchical-softmax --shards 2 -o v.txt").code,
        0);
    QVERIFY(scratch_->read("v.txt").starts_with("32 8\n"));
    QCOMPARE(graphwright("embed text.txt --width 8 --shards 9 -o v.txt").code, 2);
    QCOMPARE(graphwright("embed text.txt -o text.txt").code, 2);
    QCOMPARE(graphwright("embed flowers.csv -o v.txt").code, 1);
  }

  void twoRanksMatchOneWorker() {
    if (!hasMpi()) QSKIP("MPI is not installed");
    const QString training = "train mlp:32 --data flowers.csv --batch 16 --threads 1 ";
    QCOMPARE(graphwright(training + "-o one.onnx").code, 0);
    const Finished ranks = graphwright(training + "-o two.onnx", twoRanks());
    QVERIFY2(ranks.code == 0, qPrintable(ranks.err));
    QVERIFY(largestGap(firstLayerOf("two.onnx"), firstLayerOf("one.onnx")) < 1e-5);

    scratch_->write("text.txt", plantedText(100));
    QCOMPARE(graphwright("embed text.txt --subsampling 0 --epochs 1 -o one.onnx").code, 0);
    QCOMPARE(graphwright("embed text.txt --subsampling 0 --epochs 1 -o two.onnx", twoRanks()).code, 0);
    QVERIFY(largestGap(weightOf(loadModel(scratch_->path("one.onnx")), "table"),
                       weightOf(loadModel(scratch_->path("two.onnx")), "table")) < 1e-5);
  }

  void aKilledRankEndsTheRunWhichThenResumes() {
    if (!hasMpi()) QSKIP("MPI is not installed");
    const QString training = kLongRun + QString("--sharing threshold ");
    QCOMPARE(graphwright(training + "--workers 2 -o whole.onnx").code, 0);
    Program ranks(*scratch_, training + "--checkpoint run --checkpoint-every 7 -o never.onnx", twoRanks());
    QVERIFY(awaitCheckpoint());
    kill(childrenOf(ranks).at(1), SIGKILL);
    const Finished ended = ranks.finish();
    QVERIFY(ended.code > 0 && !exists(scratch_->path("never.onnx")));
    QVERIFY2(ended.err.contains("exited on signal 9") || ended.err.contains("lost contact"),
             qPrintable(ended.err));
    QCOMPARE(graphwright(training + "--resume run -o resumed.onnx", twoRanks()).code, 0);
    QVERIFY(scratch_->read("resumed.onnx") == scratch_->read("whole.onnx"));
  }

  void aRankThatFallsSilentEndsTheRunToo() {
    if (!hasMpi()) QSKIP("MPI is not installed");
    Program ranks(
        *scratch_,
        kLongRun + QString("--checkpoint run --checkpoint-every 7 --worker-timeout 3 -o never.onnx"),
        twoRanks());
    QVERIFY(awaitCheckpoint());
    kill(childrenOf(ranks).at(1), SIGSTOP);
    const Finished ended = ranks.finish();
    QVERIFY(ended.code > 0);
    VERIFY_CONTAINS(ended.err, "lost contact with the others");
  }
};

TEST_SUITE(TrainingCommandsTest)
#include "training_commands_test.moc"

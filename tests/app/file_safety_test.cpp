#include <QtTest>

#include "core/tensor/npz.h"
#include "tests/support/program.h"
#include "tests/support/suite.h"

using namespace gw;
using namespace gw::testing;

/// No command writes over what it reads, unless that is a newer version of the same thing.
class FileSafetyTest : public QObject {
  Q_OBJECT

  Finished graphwright(QString arguments) const {
    return Program(*scratch_, arguments.replace("TRAIN", "train m.onnx --data flowers.csv --epochs 1"))
        .finish();
  }

  std::map<std::string, std::string> everyFile() const {
    std::map<std::string, std::string> files;
    for (const QString& name : scratch_->contents().split(' '))
      files[name.toStdString()] = scratch_->read(name.toStdString());
    return files;
  }

  std::unique_ptr<Scratch> scratch_;

 private slots:
  void init() {
    scratch_ = std::make_unique<Scratch>();
    scratch_->write("w.bin", std::string(Tensor::list(std::vector<float>(12, 0.5F)).bytes()));
    scratch_->write(
        "m.onnx",
        withHeader(
            R"(g (float[n, 4] x) => (float[n, 3] y) <float[4, 3] w = ["location": "w.bin"]> { y = MatMul(x, w) })"));
    scratch_->write("flowers.csv", "a,b,c,d,label\n1,2,3,4,0\n2,3,4,1,1\n3,4,1,2,2\n4,1,2,3,0\n");
    scratch_->write("s.csv", "iteration,value\n0,0.1\n5,0.01\n");
    saveNpz({{"x", Tensor::of<float>({1, 4}, {1, 2, 3, 4})}}, scratch_->path("in.npz"));
    std::filesystem::create_symlink("m.onnx", scratch_->path("soft.json"));
    create_hard_link(scratch_->path("m.onnx"), scratch_->path("hard.svg"));
  }

  void aCollisionIsRefused_data() {
    QTest::addColumn<int>("code");
    for (const char* command :
         {"TRAIN -o o.onnx --graph m.onnx", "TRAIN -o o.onnx --graph o.onnx", "TRAIN -o flowers.csv",
          "TRAIN -o o.onnx --schedule s.csv --metrics s.csv", "TRAIN -o o.onnx --checkpoint o.onnx.data",
          "run m.onnx --inputs in.npz -o m.onnx", "run m.onnx --inputs in.npz -o ./in.npz",
          "reduce m.onnx --inputs in.npz -o in.npz", "reduce m.onnx -o o.onnx --report soft.json",
          "reduce m.onnx -o o.onnx --report ./o.onnx", "render m.onnx -o hard.svg",
          "memory m.onnx --dim n=1 -o soft.json", "schedule s.csv --to pytorch -o s.csv",
          "embed flowers.csv -o flowers.csv"})
      QTest::newRow(command) << 2;
    for (const char* command : {"reduce m.onnx -o w.bin", "reduce m.onnx -o o.onnx --report w.bin",
                                "TRAIN -o o.onnx --checkpoint w.bin", "run m.onnx --inputs in.npz -o w.bin"})
      QTest::newRow(command) << 1;
  }

  void aCollisionIsRefused() {
    QFETCH(const int, code);
    const auto before = everyFile();
    const Finished done = graphwright(QTest::currentDataTag());
    VERIFY_CONTAINS(done.err, "that would replace");
    QCOMPARE(done.code, code);
    QVERIFY(everyFile() == before);
  }

  void aModelMayGiveWayToItsNewerSelf() {
    for (const char* command :
         {"reduce m.onnx -o m.onnx", "TRAIN -o ./m.onnx", "memory m.onnx --dim n=1 -o m.onnx"})
      QVERIFY2(graphwright(command).code == 0, command);
  }

  void anUnwritableOutputIsFoundBeforeTheWork() {
    for (const char* command :
         {"TRAIN -o o.onnx --graph absent/g.onnx", "reduce m.onnx -o o.onnx --report absent/r.json",
          "memory m.onnx --dim n=1 -o p.json -o absent/p.h"}) {
      const auto before = everyFile();
      const Finished done = graphwright(command);
      QVERIFY2(done.err.startsWith("graphwright: cannot write absent/") && done.out.isEmpty(),
               qPrintable(done.err));
      QVERIFY(everyFile() == before);
    }
  }

  void repeatingACommandKeepsTheEarlierCheckpoint() {
    QCOMPARE(graphwright("TRAIN -o o.onnx --checkpoint run.gwcheckpoint").code, 0);
    const std::string first = scratch_->read("run.gwcheckpoint");
    VERIFY_CONTAINS(graphwright("TRAIN -o o.onnx --checkpoint run.gwcheckpoint --lr 0.5").err,
                    "kept as run.1.gwcheckpoint");
    QCOMPARE(graphwright("TRAIN -o o.onnx --checkpoint run.gwcheckpoint --resume run.gwcheckpoint").code, 0);
    QVERIFY(scratch_->read("run.1.gwcheckpoint") == first);
    QVERIFY(!exists(scratch_->path("run.2.gwcheckpoint")));
  }
};

TEST_SUITE(FileSafetyTest)
#include "file_safety_test.moc"

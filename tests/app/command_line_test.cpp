#include <QDir>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QProcess>
#include <QTest>
#include <QXmlStreamReader>

#include "core/onnx/model_file.h"
#include "core/schedule/nd4j_json.h"
#include "core/tensor/npz.h"
#include "tests/support/models.h"
#include "tests/support/program.h"
#include "tests/support/schedules.h"
#include "tests/support/suite.h"

using namespace gw;
using namespace gw::testing;

class CommandLineTest : public QObject {
  Q_OBJECT

  Finished graphwright(const QString& arguments) const { return Program(*scratch_, arguments).finish(); }

  std::unique_ptr<Scratch> scratch_;

 private slots:
  void init() {
    scratch_ = std::make_unique<Scratch>();
    scratch_->write("in.onnxtxt",
                    withHeader("g (float[2] x) => (float[2] y) { a = Identity(x) d = Neg(x) y = Sin(a) }"));
  }

  void rendersGeometryAndPicturesWithoutADisplay() {
    QCOMPARE(graphwright("render in.onnxtxt -o g.json").code, 0);
    const QJsonObject geometry = QJsonDocument::fromJson(scratch_->read("g.json").c_str()).object();
    QCOMPARE(geometry["boxes"].toArray().size(), 5);
    QCOMPARE(geometry["boxes"][3]["node"], 2);
    QCOMPARE(geometry["edges"].toArray().size(), 4);

    scratch_->write("odd.onnxtxt",
                    withHeader("g (float \"\x01<x\") => (float y) { y = Identity(\"\x01<x\") }"));
    QCOMPARE(graphwright("render odd.onnxtxt --against in.onnxtxt -o g.SVG").code, 0);
    QXmlStreamReader svg(QByteArray::fromStdString(scratch_->read("g.SVG")));
    while (!svg.atEnd()) svg.readNext();
    QVERIFY2(!svg.hasError(), qPrintable(svg.errorString()));
    QCOMPARE(graphwright("render in.onnxtxt -o g.gif").code, 2);
    QCOMPARE(graphwright("render in.onnxtxt -o g.png --view sideways").code, 2);
  }

  void theReportSaysWhyARuleDeclined() {
    scratch_->write("copy.onnxtxt", withHeader("g (float x) => (float y) { y = Identity(x) }"));
    QCOMPARE(graphwright("reduce copy.onnxtxt -o out.onnx --keep-rounding --report report.json").code, 0);
    const QJsonValue miss = QJsonDocument::fromJson(scratch_->read("report.json").c_str())["near_misses"][0];
    QCOMPARE(miss["rule"], "identity");
    VERIFY_CONTAINS(miss["reason"].toString(), "its result is an output");
  }

  void reducesAndReports() {
    const Finished done = graphwright("reduce in.onnxtxt -o out.onnx --report report.json");
    QCOMPARE(done.code, 0);
    VERIFY_CONTAINS(done.err, "3 -> 1 node");
    VERIFY_CONTAINS(done.err, "\nverified, largest difference 0");
    QCOMPARE(listing(loadModel(scratch_->path("out.onnx"))), "y = Sin(x)");
    const QJsonDocument report =
        QJsonDocument::fromJson(QByteArray::fromStdString(scratch_->read("report.json")));
    QCOMPARE(report["version"], 1);
    QCOMPARE(report["after"]["operators"]["Sin"], 1);
    QCOMPARE(report["rewrites"][0]["removed"][0]["operator"], "Identity");
  }

  void aModelThatCannotRunIsStillReduced() {
    scratch_->write("odd.onnx", withHeader("g (float[2] x) => (y) { y = local.Odd(x) }"));
    const Finished done = graphwright("reduce odd.onnx -o out.onnx");
    QCOMPARE(done.code, 0);
    VERIFY_CONTAINS(done.err, "not verified: the engine does not support local.Odd");
    QCOMPARE(graphwright("run odd.onnx -o out.npz").code, 3);
    QCOMPARE(graphwright("compare odd.onnx out.onnx").code, 3);
  }

  void aReductionThatDiffersWritesNothing() {
    graphwright("sample residual_cnn -o cnn.onnx");
    const Finished done = graphwright("reduce cnn.onnx -o out.onnx --tolerance 0 --dim batch=1");
    QCOMPARE(done.code, 4);
    VERIFY_CONTAINS(done.err, "the rule conv-batchnorm");
    QCOMPARE(scratch_->contents(), "cnn.onnx in.onnxtxt");
  }

  void comparesTwoModels() {
    scratch_->write("cos.onnx", withHeader("g (float[2] x) => (float[2] y) { y = Cos(x) }"));
    QCOMPARE(graphwright("compare in.onnxtxt in.onnxtxt --shape x=2").code, 0);
    QCOMPARE(graphwright("compare in.onnxtxt in.onnxtxt --shape x=3").code, 2);
    const Finished done = graphwright("compare in.onnxtxt cos.onnx");
    QCOMPARE(done.code, 4);
    VERIFY_CONTAINS(done.out, "differs: the output 'y'");
  }

  void runsAModel() {
    saveNpz({{"x", Tensor::list<double>({0, 1})}}, scratch_->path("in.npz"));
    QCOMPARE(graphwright("run in.onnxtxt --inputs in.npz -o out.npz").code, 0);
    QCOMPARE(describe(loadNpz(scratch_->path("out.npz")).at("y")), "float32 2 [0, 0.8415]");
  }

  void skipsRules() {
    QCOMPARE(
        graphwright("reduce --skip identity --skip no-ops in.onnxtxt -o out.onnx --level Essential").code, 0);
    QCOMPARE(listing(loadModel(scratch_->path("out.onnx"))), "a = Identity(x); y = Sin(a)");
  }

  void wrongUsageExitsWithTwoAndWritesNothing() {
    for (const char* arguments :
         {"reduce in.onnxtxt", "reduce in.onnxtxt -o o --skip nonsense",
          "reduce in.onnxtxt -o o --level high", "reduce in.onnxtxt -o o --report ./in.onnxtxt",
          "sample nonsense -o o", "--nonsense", ""}) {
      const Finished done = graphwright(arguments);
      QCOMPARE(done.code, 2);
      QVERIFY(!done.err.isEmpty());
    }
    QCOMPARE(scratch_->contents(), "in.onnxtxt");
  }

  void aBadFileExitsWithOneAndKeepsTheOldOutput() {
    scratch_->write("out.onnx", "precious");
    const Finished done = graphwright("reduce absent.onnx -o out.onnx");
    QCOMPARE(done.code, 1);
    VERIFY_CONTAINS(done.err, "absent.onnx: cannot be read");
    QCOMPARE(scratch_->read("out.onnx"), "precious");
    QCOMPARE(graphwright("reduce in.onnxtxt -o absent/out.onnx").code, 1);
  }

  void writesASampleThatReduces() {
    QCOMPARE(graphwright("sample residual_cnn -o cnn.onnx").code, 0);
    VERIFY_CONTAINS(graphwright("reduce cnn.onnx -o cnn.onnx").err, "-> 22 nodes");
  }

  void listsRulesAndHelp() {
    VERIFY_CONTAINS(graphwright("rules").out, "conv-batchnorm");
    VERIFY_CONTAINS(graphwright("reduce --help").out, "--skip");
  }

  void plansMemoryAndWritesEachFormat() {
    const Finished done = graphwright("memory in.onnxtxt -o p.json -o p.h -o p.csv -o p.onnx -o p.svg");
    QCOMPARE(done.code, 0);
    VERIFY_CONTAINS(done.out, "arena    128 bytes (128 B), at the lower bound");
    VERIFY_CONTAINS(done.out, "run      identical to a run on separate buffers");
    QCOMPARE(scratch_->contents(), "in.onnxtxt p.csv p.h p.json p.onnx p.svg");
    QCOMPARE(QJsonDocument::fromJson(scratch_->read("p.json").c_str())["scratch_bytes"], 0);
    VERIFY_CONTAINS(graphwright("memory in.onnxtxt --strategy append --align 8 --no-run").out,
                    "arena    32 bytes");
    VERIFY_CONTAINS(graphwright("memory p.csv --capacity 1KiB").out, "arena    128 bytes");
    QCOMPARE(graphwright("render in.onnxtxt --view memory -o map.png").code, 0);
    QCOMPARE(graphwright("memory in.onnxtxt -o p.doc").code, 2);
    QCOMPARE(graphwright("memory in.onnxtxt --align 3").code, 2);
  }

  void aCapacityThatIsNotMetExitsWith4() {
    const Finished small = graphwright("memory in.onnxtxt --capacity 100 -o p.json");
    QCOMPARE(small.code, 4);
    VERIFY_CONTAINS(small.err, "needs 128 bytes, 28 more than the capacity of 100");
    scratch_->write("open.onnxtxt", withHeader("g (float[n] x) => (y) { y = Neg(x) }"));
    const Finished open = graphwright("memory open.onnxtxt --capacity 100 -o p.json");
    QCOMPARE(open.code, 4);
    VERIFY_CONTAINS(open.err, "unplanned: 'x': bind n");
    QCOMPARE(scratch_->contents(), "in.onnxtxt open.onnxtxt");
    QCOMPARE(graphwright("memory open.onnxtxt --dim n=16 --capacity 100").code, 0);
  }

  void listsPicksAndWritesBackANetworksSchedules() {
    const QString pointer = "/confs/1/layer/iupdater/learningRateSchedule";
    scratch_->write("net.json", dl4jConfiguration());
    scratch_->write("step.json", torchJson("StepLR", R"("step_size": 10, "gamma": 0.5)"));
    VERIFY_CONTAINS(graphwright("schedule net.json --list").out,
                    pointer + "\tlayer 1\tlearning rate\tMapSchedule\n");
    QCOMPARE(graphwright("schedule net.json").code, 2);
    QCOMPARE(
        graphwright("schedule step.json --steps 30 --into net.json -o copy.json --replace " + pointer).code,
        0);
    VERIFY_CONTAINS(graphwright("schedule copy.json --at 25:0 --pick " + pointer).out, "25,0,0.025\n");
    VERIFY_CONTAINS(graphwright("schedule step.json --to nd4j").err, "written as a map over 40 iterations");
    VERIFY_CONTAINS(graphwright("schedule step.json --to pytorch").out, "class Scheduler(StepLR):");
    VERIFY_CONTAINS(graphwright("schedule step.json --steps 20 --tolerance 0.4 --to java").out,
                    "builder.add(0, 0.07);\nISchedule");
  }

  void givesAScheduleToEveryUpdaterFromWhereItResumes() {
    scratch_->write("net.json", trainedDl4jConfiguration());
    scratch_->write("call.py", "StepLR(opt, 10, 0.5)  # lr=0.1");
    VERIFY_CONTAINS(graphwright("schedule call.py --into net.json -o copy.json").err,
                    "resumes at iteration 5,000");
    VERIFY_CONTAINS(graphwright("schedule call.py --into net.json -o copy.json --start-at-resume").err,
                    "hidden, out: learning rate 0.005");
    QCOMPARE(graphwright("schedule copy.json --at 5009:0 --at 5010:0").out,
             "iteration,epoch,value\n5009,0,0.1\n5010,0,0.05\n");
    QCOMPARE(graphwright("schedule call.py --into call.py -o other.json").code, 1);
  }

  void timesRepeatedRuns() {
    scratch_->write("one.onnxtxt", withHeader("g () => (y) { y = RandomNormal <shape = [9]> () }"));
    VERIFY_CONTAINS(graphwright("run one.onnxtxt -o out.npz --repeat 3").out, " ms, of 3 runs");
    QCOMPARE(graphwright("run one.onnxtxt -o out.npz --repeat 0").code, 2);
  }

  void fitsALoggedRate() {
    scratch_->write("log.csv", "epoch,lr\n1,0.4\n2,0.2\n3,0.1\n4,0.05\n5,0.025\n");
    const Finished done = graphwright("schedule log.csv --fit --to pytorch");
    VERIFY_CONTAINS(done.err, "ExponentialLR: exact");
    VERIFY_CONTAINS(done.out, "gamma=0.5");
  }

  void printsASchedule() {
    scratch_->write("s.json",
                    formatNd4jSchedule(Schedule::map(ScheduleUnit::Epoch, {{0, 0.1}, {1, 0.25}}), {}));
    QCOMPARE(graphwright("schedule s.json --steps 3 --iterations-per-epoch 2").out,
             "iteration,epoch,value\n0,0,0.1\n1,0,0.1\n2,1,0.25\n");
    QCOMPARE(graphwright("schedule s.json --at 7:4").out, "iteration,epoch,value\n7,4,0.25\n");
  }
};

TEST_SUITE(CommandLineTest)
#include "command_line_test.moc"

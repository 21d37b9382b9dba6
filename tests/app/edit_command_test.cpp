#include <QTest>

#include "core/base/json.h"
#include "core/project/project_file.h"
#include "core/tensor/npz.h"
#include "core/train/loop/checkpoint.h"
#include "tests/support/edits.h"
#include "tests/support/program.h"
#include "tests/support/stored_samples.h"
#include "tests/support/suite.h"

using namespace gw;
using namespace gw::testing;

class EditCommandTest : public QObject {
  Q_OBJECT

  Finished graphwright(const QString& arguments) const { return Program(*scratch_, arguments).finish(); }
  Model saved() const { return loadModel(scratch_->path("out.onnx")); }
  void exportModel(const std::string& last) const {
    scratch_->write("in.onnxtxt",
                    withHeader("g (float[1,2] x, float w) => (float[1,2] " + last +
                               ") <float w = {2}> { a = Mul(x, w) [act] " + last + " = Elu(a) }"));
  }

  std::unique_ptr<Scratch> scratch_;

 private slots:
  void init() {
    scratch_ = std::make_unique<Scratch>();
    exportModel("y");
  }

  void editsApplyInTheOrderGiven() {
    const Finished done = graphwright(
        "edit in.onnxtxt -o out.onnx --constant-weights --rename x=in --input-shape in=batch,2 "
        "--insert a=Clip --operands 0;6 --attribute act:alpha=2");
    QCOMPARE(done.code, 0);
    QCOMPARE(portsOf(saved()), "in float32 batch×2 → y float32 batch×2");
    QCOMPARE(outline(saved()), "Mul 2; Clip 0 6; Elu");
    VERIFY_CONTAINS(done.out + done.err, "Rename x to in: verified");
  }

  void anyOperandMayBeAFile() {
    scratch_->write("top.npy", formatNpy(Tensor::scalar(6.0F)));
    QCOMPARE(
        graphwright("edit in.onnxtxt -o out.onnx --insert a=Clip --operands 0;top.npy --save-edits e.json")
            .code,
        0);
    VERIFY_CONTAINS(outline(saved()), "Clip 0 6");
    VERIFY_CONTAINS(scratch_->read("e.json"), "\"0; top.npy\"");
  }

  void aListReplaysOnTheNextExportOrSaysWhyNot() {
    QCOMPARE(graphwright("edit in.onnxtxt -o first.onnx --rename y=out --save-edits e.json").code, 0);
    QCOMPARE(graphwright("edit in.onnxtxt -o out.onnx --edits e.json").code, 0);
    QVERIFY(scratch_->read("first.onnx") == scratch_->read("out.onnx"));
    exportModel("y2");
    const Finished refused = graphwright("edit in.onnxtxt -o next.onnx --edits e.json");
    QCOMPARE(refused.code, 2);
    VERIFY_CONTAINS(refused.err, "'Rename y to out' cannot be applied");
    QVERIFY(!scratch_->contents().contains("next"));
  }

  void anInvalidModelIsNotWrittenEvenUnverified() {
    const Finished refused = graphwright("edit in.onnxtxt -o out.onnx --no-verify --weight w=1,2,3");
    QVERIFY(refused.code > 0);
    QCOMPARE(scratch_->contents(), "in.onnxtxt");
  }

  void wrongUsageIsExplained() {
    VERIFY_CONTAINS(graphwright("edit in.onnxtxt -o out.onnx").err, "no edit is given");
    VERIFY_CONTAINS(graphwright("edit in.onnxtxt -o out.onnx --rename y").err, "--rename takes OLD=NEW");
    VERIFY_CONTAINS(graphwright("edit in.onnxtxt -o out.onnx --mean 0.5").err, "must follow the edit");
  }

  void reducingHintsAtWeightsThatAreInputs() {
    VERIFY_CONTAINS(graphwright("reduce in.onnxtxt -o out.onnx").err, "--constant-weights");
  }

  void everySubcommandTakesAProjectWithItsEdits() {
    const QString project = '"' + QString::fromStdString(storedSample("edited.gwproject", 2)) + '"';
    for (const QString command : {"edit", "reduce", "memory"}) {
      QCOMPARE(graphwright(command + ' ' + project + " -o out.onnx").code, 0);
      QCOMPARE(portsOf(saved()), "x float32 8×2 → logits float32 8×2");
    }
    QCOMPARE(graphwright("compare out.onnx " + project).code, 0);
    QCOMPARE(graphwright("render " + project + " -o g.json").code, 0);
    VERIFY_CONTAINS(QString::fromStdString(scratch_->read("g.json")), "logits");
    scratch_->write("data.csv", "a,b,label\n0,1,0\n1,0,1\n0,2,0\n2,0,1\n");
    QCOMPARE(graphwright("train " + project +
                         " --data data.csv --epochs 1 --validation 0 -o out.onnx --checkpoint c.gwcheckpoint")
                 .code,
             0);
    VERIFY_CONTAINS(portsOf(saved()), "logits");
    QCOMPARE(loadCheckpoint(scratch_->path("c.gwcheckpoint")).modelName, "net.onnxtxt");
  }

  void memoryTakesAProjectsPlannerAndSparesItsOriginal() {
    QCOMPARE(graphwright("edit in.onnxtxt -o float.onnx --constant-weights --input-shape x=1,2").code, 0);
    const Recipe recipe{.quantize = {.isOn = true, .settings = {.precision = Precision::Float16}}};
    Project project{.model = {{.path = scratch_->path("float.onnx")}, recipe}};
    saveProject(project, scratch_->path("half.gwproject"));
    const std::string original = scratch_->read("float.onnx");
    VERIFY_CONTAINS(graphwright("memory half.gwproject -o float.onnx").err, "float.onnx");
    QVERIFY(scratch_->read("float.onnx") == original);

    project.model.recipe = {.memory = {.options = {.alignment = 512}}};
    saveProject(project, scratch_->path("aligned.gwproject"));
    QCOMPARE(graphwright("memory aligned.gwproject -o plan.json").code, 0);
    QCOMPARE(parseJson(scratch_->read("plan.json"))["alignment"].get<int>(), 512);
    QCOMPARE(graphwright("render aligned.gwproject --view memory -o drawn.svg").code, 0);
    QCOMPARE(graphwright("render float.onnx --view memory -o usual.svg").code, 0);
    VERIFY_CONTAINS(scratch_->read("drawn.svg"), "512 B");
    QVERIFY(scratch_->read("usual.svg").find("512 B") == std::string::npos);
  }
};

TEST_SUITE(EditCommandTest)
#include "edit_command_test.moc"

#include <QTest>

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
    QCOMPARE(graphwright("train " + project + " --data data.csv --epochs 1 --validation 0 -o out.onnx").code,
             0);
    VERIFY_CONTAINS(portsOf(saved()), "logits");
  }
};

TEST_SUITE(EditCommandTest)
#include "edit_command_test.moc"

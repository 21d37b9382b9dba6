#include "core/graph/editor.h"

#include <QtTest>

#include "core/graph/builder.h"
#include "core/onnx/model_file.h"
#include "tests/support/models.h"
#include "tests/support/suite.h"

using namespace gw;
using namespace gw::testing;

class EditorTest : public QObject {
  Q_OBJECT

  static Model readFromAFile() {
    return parseModel(serializeModel(
        modelOf("g (float[2] x) => (float[2] y) <float[2] w = {1, 2}> { a = Add(x, w) y = Relu(a) }")));
  }

  static void changeEverything(Editor& editor) {
    const ValueId sum = valueNamed(editor.model(), "a");
    editor.setOpset("", 20);
    editor.setProperty("author", "us");
    editor.declare(PortSide::Input, 0, {ElementType::Float32, Dims{Dim(1), Dim(2)}});
    editor.setWeight(valueNamed(editor.model(), "w"), store(Tensor::list<float>({3, 4})));
    Builder builder(editor);
    builder.output(builder.add("Neg", {sum}), "extra", {ElementType::Float32});
    editor.rename(sum, "sum");
  }

 private slots:
  void whatIsChangedIsWhatIsSaved() {
    Model model = readFromAFile();
    Editor editor(model);
    changeEverything(editor);
    const Model saved = parseModel(serializeModel(model));
    QCOMPARE(versionOf(saved.header().opsets, ""), 20);
    QCOMPARE(saved.graph().inputs.front().declared.toString(), "float32 1×2");
    QCOMPARE(listing(saved), "sum = Add(x, w); y = Relu(sum); extra = Neg(sum)");
    QCOMPARE(describe(run(saved, {Tensor::of<float>({1, 2}, {1, 1})}).back()), "float32 1×2 [-4, -5]");
  }

  void takingChangesBackRestoresEveryByte() {
    Model model = readFromAFile();
    const std::string before = serializeModel(model);
    Editor editor(model);
    changeEverything(editor);
    editor.rollBack();
    QVERIFY(serializeModel(model) == before);
  }
};

TEST_SUITE(EditorTest)
#include "editor_test.moc"

#include <QTest>

#include "core/base/random.h"
#include "tests/support/edits.h"
#include "tests/support/random_graphs.h"
#include "tests/support/suite.h"

using namespace gw;
using namespace gw::testing;

/// The conformance test also converts each of ONNX's cases.
class OpsetTest : public QObject {
  Q_OBJECT

  static Model raised(const Model& model, std::int64_t opset) {
    return edited(model, {"opset|" + std::to_string(opset)});
  }

 private slots:
  void anOperatorKeepsItsMeaning_data() {
    QTest::addColumn<int>("from");
    QTest::addColumn<QString>("nodes");
    QTest::addColumn<QString>("expected");
    const auto row = [](int from, const char* nodes, const char* expected) {
      QTest::newRow(nodes) << from << nodes << expected;
    };
    row(9, "y = Clip <min = 0.0, max = 6.0> (x)", "Clip 0 6");
    row(9, "y = Pad <pads = [0, 0, 1, 0, 0, 1], value = 2.0> (x)", "Pad [0, 0, 1, 0, 0, 1] 2");
    row(9, "y = Slice <starts = [1], ends = [3], axes = [2]> (x)", "Slice [1] [3] [2]");
    row(9, "y, i = TopK <k = 2> (x)", "TopK [2]");
    row(7, "y = Upsample <scales = [1.0, 1.0, 2.5]> (x)", "Resize [1, 1, 2.5]");
    row(11, "y = Softmax <axis = 2> (x)", "Softmax axis=2");
    row(11, "y = Softmax (x)", "Flatten axis=1; Softmax; Shape; Reshape allowzero=1");
    row(11, "y = Unsqueeze <axes = [0]> (x)", "Unsqueeze [0]");
    row(11, "y = ReduceSum <axes = [1]> (x)", "ReduceSum [1]");
    row(17, "y = ReduceMean <axes = [1]> (x)", "ReduceMean [1]");
    row(13, "y, z = Split <axis = 2> (x)", "Split axis=2 num_outputs=2");
  }

  void anOperatorKeepsItsMeaning() {
    QFETCH(const int, from);
    QFETCH(const QString, nodes);
    const Model model = modelOf("g (float[2,3,4] x) => (float[] y) {" + nodes.toStdString() + "}", from, 4);
    const Model result = raised(model, kNewestOpset);
    QTEST(outline(result), "expected");
    const Tensor x = randomFloats(1, {2, 3, 4});
    QVERIFY(run(result, {x}) == run(model, {x}));
    QVERIFY(result.header().irVersion >= 13);
  }

  void subgraphsAndFunctionsComeAlong() {
    const Model model = modelOf(R"(g (bool c, float[2,3] x) => (float[1,3] y) {
        y = If <then_branch = t () => (float[1,3] p) { p = ReduceMax <axes = [0]> (x) },
                else_branch = e () => (float[1,3] q) { q = local.least <along = [0]> (x) }> (c) }
        <domain: "local", opset_import: ["" : 13]>
        least <along> (v) => (w) { w = ReduceMin <axes: ints = @along> (v) })",
                                13);
    const Model result = raised(model, 18);
    QCOMPARE(versionOf(result.functions().at(0).opsets, ""), 18);
    QCOMPARE(checkOf(model, "opset|18").state, EditCheck::State::Verified);
    const Tensor x = Tensor::of<float>({2, 3}, {1, 5, 3, 4, 2, 6});
    QCOMPARE(describe(run(result, {Tensor::scalar(false), x}).at(0)), "float32 1×3 [1, 2, 3]");
  }

  void aNodeWithoutAnEqualIsNamedAndNothingChanges() {
    const Model model = modelOf(R"(g (float[4,4] x, float[2] s) => (float[] y) {
        c = Clip <min = 0.0> (x)  [zoom] y = Resize(c, s) })",
                                10);
    const Derivation result = applyEdits({model}, {editIn("opset|13")});
    VERIFY_CONTAINS(result.skippedEdits.at(0).what(), "Resize 'zoom' cannot be converted to opset 13");
    QVERIFY(serializeModel(result.model) == serializeModel(model));
  }

  void randomGraphsGiveTheSameBitsAtEveryLaterOpset() {
    for (std::uint64_t seed = 0; seed < 120; ++seed) {
      const int from = std::array{11, 13, 17}.at(seed % 3);
      const Model model = randomGraph(seed, 8, from);
      const Tensor x = randomFloats(seed, {3, 4, 6});
      QVERIFY2(run(raised(model, Random(seed).integer(from + 1, kNewestOpset)), {x}) == run(model, {x}),
               qPrintable(listing(model)));
    }
  }
};

TEST_SUITE(OpsetTest)
#include "opset_test.moc"

#include <QTest>

#include "core/reduce/rules/standard_sets.h"
#include "tests/support/models.h"
#include "tests/support/suite.h"

using namespace gw;
using namespace gw::testing;

namespace {

constexpr const char* kUnchanged = "";

const std::string kConvWeights =
    R"(float[2,1,1] w = {1,2}, float[2] b = {10,20}, float[2] s = {3,4}, float[2] t = {0.5,1},
                                    float[2] m = {4,2}, float[2] v = {3,15})";

QString describedWeight(const Model& model, const std::string& name) {
  return describe(model.value(valueNamed(model, name)).weight->tensor);
}

}  // namespace

class RulesTest : public QObject {
  Q_OBJECT

  static void addCase(const char* name, const std::string& graph, const QString& expected, int opset = 18) {
    QTest::newRow(name) << QString::fromStdString(graph) << expected << opset;
  }

  static void addCleanUpCases() {
    addCase("dead chain", "(float x) => (y) { a = Abs(x) b = Neg(a) y = Relu(x) }", "y = Relu(x)");
    addCase("dead unknown operator", "(float x) => (y) { a = local.Log(x) y = Relu(x) }", kUnchanged);
    addCase("dead If",
            "(bool c, float x) => (y) { n = Neg(x) d = If(c) <then_branch = t () => (a) { a = Abs(n) }> y = "
            "Relu(x) }",
            "y = Relu(x)");
    addCase("Identity before an output", "(float x) => (y) { a = Relu(x) y = Identity(a) }", "y = Relu(x)");
    addCase("output that copies an input", "(float x) => (y) { y = Identity(x) }", kUnchanged);
    addCase("output that copies an output", "(float x) => (a, y) { a = Relu(x) y = Identity(a) }",
            kUnchanged);
    addCase("foreign Identity", "(float x) => (y) { a = local.Identity(x) y = Relu(a) }", kUnchanged);
    addCase("Dropout", "(float x) => (y) { a, mask = Dropout(x) y = Relu(a) }", "y = Relu(x)");
    addCase("Dropout's mask is read", "(float x) => (y, mask) { a, mask = Dropout(x) y = Relu(a) }",
            kUnchanged);
    addCase("Dropout in training", "(float x) => (y) <bool t = {1}> { a = Dropout(x, , t) y = Relu(a) }",
            kUnchanged);
    addCase("Dropout that may train", "(float x, bool t) => (y) { a = Dropout(x, , t) y = Relu(a) }",
            kUnchanged);
    addCase("Cast to the same type", "(float x) => (y) { a = Cast <to = 1> (x) y = Relu(a) }", "y = Relu(x)");
    addCase("lossy Casts", "(float x) => (y) { a = Cast <to = 6> (x) y = Cast <to = 1> (a) }", kUnchanged);
    addCase("square Transpose", "(float[3,3] x) => (y) { a = Transpose(x) y = Relu(a) }", kUnchanged);
    addCase("Expand that may broadcast",
            "(float[n] x) => (y) <int64[1] s = {4}> { a = Expand(x, s) y = Relu(a) }", kUnchanged);
  }

  static void addFoldingCases() {
    addCase("constants", "(float x) => (y) { a = Constant <value_float = 4.0> () b = Sqrt(a) y = Mul(x, b) }",
            "y = Mul(x, b)");
    addCase("folded output", "() => (y) <float a = {1}> { y = Neg(a) }", " ");
    addCase("replaceable default", "(float x, float k = {2}) => (y) { b = Neg(k) y = Mul(x, b) }",
            kUnchanged);
    addCase("oversized result",
            "(float x) => (y) <int64[2] s = {100000,100000}> { b = ConstantOfShape(s) y = Mul(x, b) }",
            kUnchanged);
    addCase("random",
            "() => (y) <float k = {0}> { a = RandomNormalLike(k) b = RandomNormalLike(k) y = Sub(a, b) }",
            kUnchanged);
    addCase("quantized",
            "(float x) => (y) <int8 q = {3}, float s = {2}> { w = DequantizeLinear(q, s) y = Mul(x, w) }",
            kUnchanged);
    addCase("undefined Cast", "() => (y) <float k = {nan}> { y = Cast <to = 7> (k) }", kUnchanged);
    addCase("a size that runtimes dispute",
            "(float[1,1,7] x) => (y) { p = MaxPool <kernel_shape = [3], dilations = [2], auto_pad = "
            "\"SAME_UPPER\"> (x) y = Shape(p) }",
            kUnchanged);
    addCase("a value that runtimes dispute",
            "() => (y) <float[1,1,2] k = {1,2}> { y = AveragePool <kernel_shape = [2], pads = [0,1], "
            "count_include_pad = 1> (k) }",
            kUnchanged);
    addCase("fixed size", "(float[n,8] x) => (y) <int64 i = {1}> { s = Shape(x) y = Gather(s, i) }", " ");
    addCase("dynamic size", "(float[n,8] x) => (y) <int64 i = {0}> { s = Shape(x) y = Gather(s, i) }",
            kUnchanged);
    addCase("stale shape note", "(float[n] x) => (y) <float[1] a> { a = Relu(x) y = Shape(a) }", kUnchanged);
    addCase("CastLike", "(float x, int64[n] k) => (y) { y = CastLike(x, k) }", "y = Cast(x)");
    addCase("duplicates", "(float x, float z) => (y) { a = Add(x, z) b = Add(z, x) y = Mul(a, b) }",
            "a = Add(x, z); y = Mul(a, a)");
    addCase("swapped Sub", "(float x, float z) => (y) { a = Sub(x, z) b = Sub(z, x) y = Mul(a, b) }",
            kUnchanged);
    addCase("other attributes",
            "(float x) => (y) { a = Elu <alpha = 1.0> (x) b = Elu <alpha = 2.0> (x) y = Mul(a, b) }",
            kUnchanged);
    addCase("duplicate outputs", "(float x) => (a, b) { a = Relu(x) b = Relu(x) }", kUnchanged);
    addCase("equal weights",
            "(float x) => (y) <float j = {2}, float k = {2}> { a = Mul(x, j) y = Add(a, k) }",
            "a = Mul(x, j); y = Add(a, j)");
    addCase("signed zeros",
            "(float x) => (y) <float j = {0}, float k = {-0.0}> { a = Div(x, j) y = Div(a, k) }", kUnchanged);
  }

  static void addChainCases() {
    addCase("Transposes cancel",
            "(float[] x) => (y) { a = Transpose <perm = [1,2,0]> (x) b = Transpose <perm = [2,0,1]> (a) y = "
            "Relu(b) }",
            "y = Relu(x)");
    addCase("Transposes of unknown rank", "(float[] x) => (y) { a = Transpose(x) y = Transpose(a) }",
            kUnchanged);
    addCase("Reshapes",
            "(float[n,6] x) => (y) <int64[2] s = {-1,3}> { a = Flatten <axis = 0> (x) y = Reshape(a, s) }",
            "y = Reshape(x, s)");
    addCase("0 copies a size that is not known",
            "(float[] x) => (y) <int64[3] s = {0,2,-1}> { a = Flatten <axis = 0> (x) y = Reshape(a, s) }",
            kUnchanged);
    const auto convNorm = [](const std::string& outputs, const std::string& attributes) {
      return "(float[1,1,n] x) => (" + outputs + ") <" + kConvWeights +
             "> { c = Conv(x, w) y = BatchNormalization " + attributes + " (c, s, t, m, v) }";
    };
    addCase("Conv and BatchNorm", convNorm("y", ""), "y = Conv(x, w_folded, w_folded_bias)");
    addCase("Conv's result is needed", convNorm("y, c", ""), kUnchanged);
    addCase("BatchNorm in training", convNorm("y", "<training_mode = 1>"), kUnchanged);
    addCase(
        "half weights would overflow",
        R"((float16[1,1,n] x) => (y) <float16[1,1,1] w = {23728}, float16[1] s = {23728}, float16[1] z = {0},
              float16[1] v = {15360}> { c = Conv(x, w) y = BatchNormalization(c, s, z, z, v) })",
        kUnchanged);
  }

  static void addScopeCases() {
    addCase("inside a subgraph", R"((bool c, float x) => (y) { i = Identity(x)
              y = If(c) <then_branch = t () => (a) { d = Neg(i) a = Identity(d) }, else_branch = e () => (b) { b = Identity(i) }> })",
            "y = If(c) {a = Neg(x)} {b = Identity(x)}");
    addCase("a name that would be shadowed", R"((int64 n, float x) => (y) { i = Identity(x)
              y = Loop(n, , x) <body = b (int64 k, bool c, float x) => (c, s) { s = Add(x, i) }> })",
            "y = Loop(n, , x) {s = Add(x_1, x)}");
    addCase("a loop's declared shape", R"((int64 n, float[1] x) => (y, z) {
              y, z = Loop(n, , x) <body = b (int64 k, bool c, float[1] v) => (c, w, s) { w = Concat <axis = 0> (v, v) s = Shape(v) }> })",
            kUnchanged);
    const std::string header = R"(<domain: "local", opset_import: ["": 18, "local": 1]>)";
    addCase("nested functions",
            "(float x) => (y) { [one] a = local.Twice(x) [two] y = local.Once(a) }" + header +
                "Twice (p) => (r) { q = local.Once(p) r = local.Once(q) }" + header +
                "Once (p) => (q) { q = Sin(p) }",
            "one/q = Sin(x); a = Sin(one/q); y = Sin(a)");
    addCase("a function returns its input",
            "(float x) => (y, z) { y, z = local.F(x) }" + header + "F (p) => (p, q) { q = Sin(p) }",
            "z = Sin(x); y = Identity(x)");
    addCase("a function leaves an input out",
            "(float x) => (y) { y = local.F(x) }" + header + "F (p, low) => (q) { q = Clip(p, low) }",
            "y = Clip(x, )");
    addCase("a function holds an If",
            "(bool c, float x) => (y) { [f] y = local.F(c, x) }" + header +
                "F (k, p) => (q) { q = If(k) <then_branch = t () => (a) { a = Neg(p) }, else_branch = e () "
                "=> (b) { b = Abs(p) }> }",
            "y = If(c) {f/a = Neg(x)} {f/b = Abs(x)}");
    addCase("a function from another opset", R"((float[2,2,2] x) => (y) { y = local.F(x) }
              <domain: "local", opset_import: ["": 11]> F (p) => (q) { q = Softmax(p) })",
            kUnchanged);
  }

 private slots:
  void rewrites_data() {
    QTest::addColumn<QString>("graph");
    QTest::addColumn<QString>("expected");
    QTest::addColumn<int>("opset");
    addCleanUpCases();
    addFoldingCases();
    addChainCases();
    addScopeCases();
  }

  void rewrites() {
    QFETCH(QString, graph);
    QFETCH(QString, expected);
    QFETCH(int, opset);
    const Model model = modelOf("g " + graph.toStdString(), opset);
    QCOMPARE(listing(reduced(model)), expected == kUnchanged ? listing(model) : expected.trimmed());
  }

  void batchNormalizationScalesACopyOfASharedWeight() {
    const Model model =
        reduced(modelOf("g (float[1,1,n] x, float[1,1,n] z) => (y, plain) <" + kConvWeights + R"(> {
      c = Conv(x, w, b)  y = BatchNormalization <epsilon = 1.0> (c, s, t, m, v)  plain = Conv(z, w, b) })"));
    QCOMPARE(describedWeight(model, "w_folded"), "float32 2×1×1 [1.5, 2]");
    QCOMPARE(describedWeight(model, "w_folded_bias"), "float32 2 [9.5, 19]");
    QCOMPARE(describedWeight(model, "w"), "float32 2×1×1 [1, 2]");
    QCOMPARE(model.valueIdCount(), 8U);
  }

  void transposesComposeInOrder() {
    const Model model =
        reduced(modelOf("g (float[2,3,4] x) => (y) { a = Transpose <perm = [1,0,2]> (x) y = Transpose(a) }"));
    QCOMPARE(*model.node(NodeId::at(0)).attribute<Ints>("perm"), (Ints{2, 0, 1}));
  }

  void inliningFillsInAttributesAndDropsTheFunction() {
    const Model model =
        reduced(modelOf(R"(g (float x) => (y) { a = local.F <slope = 0.25> (x) y = local.F(a) }
      <domain: "local", opset_import: ["": 18]> F <slope: float = 0.5> (p) => (q) { q = LeakyRelu <alpha: float = @slope> (p) })"));
    QCOMPARE(*model.node(NodeId::at(0)).attribute<float>("alpha"), 0.25F);
    QCOMPARE(*model.node(NodeId::at(1)).attribute<float>("alpha"), 0.5F);
    QVERIFY(model.functions().empty());
  }

  void onlyWeightsThatNothingNeedsAreRemoved() {
    const Model model =
        reduced(modelOf("g (float spare = {1}) => (out) <float unused = {2}, float out = {3}> {}"));
    QCOMPARE(model.valueIdCount(), 2U);
    QCOMPARE(describedWeight(model, "spare"), "float32 scalar 1");
  }

  void theFoldLimitCountsGrowthAndExplainsItself() {
    const Model model = modelOf("g () => (y) <int64[1] s = {1026}> { y = ConstantOfShape(s) }");
    QCOMPARE(listing(reduced(model, {.foldLimitBytes = 4096})), "");
    const Derivation declined = reduce(model, standardSets(), {.foldLimitBytes = 1024});
    QCOMPARE(declined.nearMisses.at(NodeId::at(0)).at(0).reason,
             "its result would add 4.0 KiB to the file, and the limit is 1.0 KiB");
  }

  void aModelOutsideTheKnownOpsetsIsLeftAloneWithAWarning() {
    for (const int opset : {6, 99}) {
      const Derivation result =
          reduce(modelOf("g (float x) => (y) { a = Identity(x) y = Relu(a) }", opset), standardSets());
      QVERIFY(result.journal.empty());
      VERIFY_CONTAINS(QString::fromStdString(result.warnings.at(0)), QString("uses opset %1").arg(opset));
    }
  }
};

TEST_SUITE(RulesTest)
#include "rules_test.moc"

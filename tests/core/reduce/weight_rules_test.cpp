
#include "tests/support/rule_cases.h"
#include "tests/support/suite.h"

using namespace gw;
using namespace gw::testing;

class WeightRulesTest : public QObject {
  Q_OBJECT

  static std::string gelu(const std::string& outputs = "y") {
    return "(float[n,1] x) => (" + outputs +
           R"() <float r = {1.4142135}, float o = {1}, float h = {0.5}, float[1,1] w = {4}> {
              d = Div(x, r) e = Erf(d) g = Add(e, o) m = Mul(x, g) ["act/Mul_1"] a = Mul(m, h) y = MatMul(a, w) })";
  }

  static std::string norm(const std::string& axis) {
    return "(float[n,2] x) => (y) <int64[1] a = {" + axis +
           R"(}, float two = {2}, float e = {1e-12}, float[2] w = {3,4}, float[2] b = {5,6}> {
              m = ReduceMean(x, a) d = Sub(x, m) p = Pow(d, two) v = ReduceMean(p, a) s = Add(v, e) r = Sqrt(s) q = Div(d, r) t = Mul(q, w) y = Add(t, b) })";
  }

 private slots:
  void scales_data() {
    addRuleColumns();
    const auto conv = [](const std::string& constant, const std::string& opType) {
      return "(float[1,1,2] x) => (y) <float[2,1,1] w = {1,2}, " + constant +
             "> { c = Conv(x, w) y = " + opType + "(c, k) }";
    };
    addRuleCase("scale per channel", conv("float[2,1] k = {3,4}", "Mul"), "Conv [3, 8]");
    addRuleCase("scale per position", conv("float[2] k = {3,4}", "Mul"), kStays);
    addRuleCase("bias", conv("float[1,2,1] k = {3,4}", "Sub"), "Conv [1, 2] [-3, -4]");
    addRuleCase("epsilon", conv("float k = {1e-12}", "Add"), kStays);
    addRuleCase("division by zero", conv("float k = {0}", "Div"), kStays);
    addRuleCase("grouped ConvTranspose",
                R"((float[1,4,n] x) => (y) <float[4,2,1] w = {1,1,1,1,1,1,1,1}, float[4,1] k = {1,2,3,4}> {
                  c = ConvTranspose <group = 2> (x, w) y = Mul(c, k) })",
                "ConvTranspose group=2 [1, 2, 1, 2, 3, 4, 3, 4]");
    addRuleCase("Gemm's beta",
                "(float[n,1] x) => (y) <float[1,2] w = {1,2}, float b = {5}, float k = {3}> { c = Gemm <beta "
                "= 2.0> (x, w, b) y = Mul(c, k) }",
                "Gemm [3, 6] [30, 30]");
    addRuleCase(
        "embedding",
        "(int64[n] i) => (y) <float[2,1] w = {1,2}, float k = {3}> { c = Gather(w, i) y = Mul(c, k) }",
        "Gather [3, 6]");
    addRuleCase("before a MatMul",
                "(float[b,n,2] x) => (y) <float[2,2] w = {1,1,1,1}, float[2] k = {3,4}> { s = Mul(x, k) y = "
                "MatMul(s, w) }",
                "MatMul [3, 3, 4, 4]");
    addRuleCase("after a norm with half parameters",
                "(float[n,1] x) => (y) <float16[1] h = {15360}, float k = {0.1}> { b = BatchNormalization(x, "
                "h, h, h, h) y = Mul(b, k) }",
                kStays);
    addRuleCase("attention", R"((float[n,1] x) => (y) <float[1,2] w = {1,2}, float k = {4}> {
                  p = MatMul(x, w) q, r = Split <axis = 1> (p) t = Transpose(r) s = MatMul(q, t) y = Div(s, k) })",
                "MatMul [0.25, 2]; Split axis=1; Reshape [1, -1]; MatMul", 13);
    addRuleCase("half factors", "(float16 x) => (y) <float16 k = {23728}> { a = Mul(x, k) y = Mul(a, k) }",
                kStays);
  }
  void scales() { checkRuleCase(); }

  void layers_data() {
    addRuleColumns();
    const auto linear = [](const std::string& input) {
      return "(float[" + input +
             "] x) => (y) <float[1,2] w = {1,2}, float[2] b = {3,4}> { p = MatMul(x, w) y = Add(b, p) }";
    };
    addRuleCase("matrix", linear("n,1"), "Gemm [1, 2] [3, 4]");
    addRuleCase("batch of matrices", linear("n,s,1"), kStays);
    addRuleCase(
        "flattened Gemm",
        R"((float[2,3,1] x) => (y) <float[1,2] w = {1,2}, float[2] b = {3,4}, int64[2] s = {-1,1}, int64[3] t = {2,3,2}> {
                  f = Reshape(x, s) p = Gemm(f, w, b) y = Reshape(p, t) })",
        "MatMul [1, 2]; Add [3, 4]");
    const auto padded = [](const std::string& pad) {
      return "(float[1,1,n] x) => (y) <float[1,1,1] w = {2}> { p = Pad " + pad +
             " (x) y = Conv <pads = [1,0]> (p, w) }";
    };
    addRuleCase("zeros before a Conv", padded("<pads = [0,0,1,0,0,2]>"), "Conv pads=[2, 2] [2]", 10);
    addRuleCase("ones before a Conv", padded("<pads = [0,0,1,0,0,2], value = 1.0>"), kStays, 10);
  }
  void layers() { checkRuleCase(); }

  void formulas_data() {
    addRuleColumns();
    addRuleCase("GELU", gelu(), "Gelu; MatMul [4]", 20);
    addRuleCase("GELU before its opset", gelu(), kStays, 19);
    addRuleCase("GELU whose Erf is needed", gelu("y, e"), kStays, 20);
    addRuleCase("LayerNorm", norm("-1"), "LayerNormalization axis=-1 [3, 4] [5, 6]");
    addRuleCase("a norm over the batch", norm("0"), kStays);
    addRuleCase("RMSNorm", R"((float[n,2] x) => (y) <int64[1] a = {1}, float e = {1e-6}, float[2] w = {3,4}> {
                  p = Mul(x, x) v = ReduceMean(p, a) s = Add(v, e) r = Sqrt(s) i = Reciprocal(r) q = Mul(x, i) y = Mul(w, q) })",
                "RMSNormalization axis=-1 [3, 4]", 23);
    const std::string hardSwish =
        "(float x) => (y) <float t = {3}, float z = {0}, float s = {6}> { a = Add(x, t) c = Clip(a, z, s) d "
        "= Div(c, s) y = Mul(x, d) }";
    addRuleCase("HardSwish", hardSwish, "HardSwish");
    addRuleCase("HardSwish before its opset", hardSwish, "HardSigmoid; Mul", 13);
  }
  void formulas() { checkRuleCase(); }

  void aFusedNodeKeepsItsNameAndItsEpsilon() {
    QCOMPARE(reduced(modelOf("g " + gelu(), 20)).node(NodeId::at(0)).name, "act/Gelu_1");
    QCOMPARE(*reduced(modelOf("g " + norm("1"))).node(NodeId::at(0)).attribute<float>("epsilon"), 1e-12F);
  }

  void rewritesThatCanCostTimeWaitForTheExpensiveLevel() {
    const Model model = modelOf(
        R"(g (float[n,1] x) => (q, k, v) <float[1,1] a = {1}, float[1,2] b = {2,3}, float[1,1] c = {4}> {
                                     q = MatMul(x, a) k = MatMul(x, b) v = MatMul(x, c) })");
    QCOMPARE(outline(reduced(model)), outline(model));
    QCOMPARE(outline(reduced(model, {Level::Expensive})), "MatMul [1, 2, 3, 4]; Split axis=1 [1, 2, 1]");
    VERIFY_CONTAINS(outline(reduced(modelOf("g " + gelu()), {Level::Expensive})), "Mul; MatMul [2]");
  }

  void aLargeSharedWeightIsNotCopied() {
    const Model model = modelOf(
        "g (float[1,1,n] x, float[1,1,n] z) => (y, plain) <float[2,1,1] w = {1,2}, float k = {3}> { c = "
        "Conv(x, w) y = Mul(c, k) plain = Conv(z, w) }");
    QCOMPARE(nearMisses(model, {.foldLimitBytes = 4}),
             "output-scale: the weight is shared with another Conv");
  }

  void aWeightThatIsCutIntoPiecesIsFoldedAsAWhole() {
    const Model model = modelOf(
        "g () => (a, b) <float[2] w = {1,2}> { a = Slice <starts = [0], ends = [1]> (w) b = Slice <starts = "
        "[1], ends = [2]> (w) }",
        9);
    QCOMPARE(outline(reduced(model, {.foldLimitBytes = 0})), "");
  }

  void aSmallResultIsFoldedThroughALargeStep() {
    const auto summed = [](const std::string& count) {
      return outline(
          reduced(modelOf("g (float x) => (y) <int64[1] s = {" + count +
                          "}, float k = {2}> { e = Expand(k, s) r = ReduceSum(e) y = Add(x, r) }")));
    };
    QCOMPARE(summed("10000"), "Add [20000]");
    QCOMPARE(summed("10000000000"), "Expand 2 [10000000000]; ReduceSum; Add");
  }

  void aMissingOpsetIsNamed() {
    QCOMPARE(nearMisses(modelOf("g " + gelu(), 17)), "gelu: Gelu needs opset 20, and the model has 17");
  }
};

TEST_SUITE(WeightRulesTest)
#include "weight_rules_test.moc"

#include <QtTest>

#include "core/base/random.h"
#include "core/onnx/model_file.h"
#include "core/run/verification.h"
#include "core/stages/pipeline.h"
#include "tests/support/models.h"
#include "tests/support/suite.h"

using namespace gw;
using namespace gw::testing;

class TransformerRulesTest : public QObject {
  Q_OBJECT

  static QString verifiedOutline(const std::string& graph) {
    const Model model = modelOf("g " + graph);
    const Model result = reduced(model);
    const Verification verification = compareModels(model, result);
    return verification.verdict == Verdict::Verified ? outline(result)
                                                     : QString::fromStdString(verification.summary());
  }

  /// Two heads, with seeded biases. `masking` makes `m` of the scores `s`.
  static std::string attention(const std::string& masking, std::uint64_t seed = 0,
                               const std::string& outputs = "y") {
    Random random(seed);
    const auto numbers = [&](int count) {
      std::string text = "{";
      while (count-- > 0) text += fmt::format("{:.2f}{}", random.uniform(-1, 1), count > 0 ? ',' : '}');
      return text;
    };
    return "(float[n,t,4] x, float[n,1,1,1] mask) => (" + outputs + ") <float[4] bk = " + numbers(4) +
           ", float[4] bv = " + numbers(4) + ", float[4,3] w = " + numbers(12) +
           ", float[3] bo = " + numbers(3) +
           R"(, int64[4] apart = {0,0,2,2}, int64[3] joined = {0,0,4}, float zero = {0}, float never = {-3e38}> {
      q2 = Reshape(x, apart) q = Transpose <perm = [0,2,1,3]> (q2)
      k = Add(x, bk) k2 = Reshape(k, apart) k3 = Transpose <perm = [0,2,3,1]> (k2)
      e = Exp(x) v = Add(bv, e) v2 = Reshape(v, apart) v3 = Transpose <perm = [0,2,1,3]> (v2)
      s = MatMul(q, k3) )" +
           masking + R"( p = Softmax(m) a = MatMul(p, v3)
      a2 = Transpose <perm = [0,2,1,3]> (a) a3 = Reshape(a2, joined) o = MatMul(a3, w) y = Add(o, bo) })";
  }

  static Model saved(const std::string& text) {
    const auto opened = std::make_shared<const StagedModel>(ModelSource(), parseModel(text));
    return parseModel(serializeModel(runStages(opened, {})->model));
  }

 private slots:
  void attentionNeedsNoBiasOnKeysOrValues() {
    for (std::uint64_t seed = 0; seed < 10; ++seed) {
      QCOMPARE(verifiedOutline(attention("m = Add(s, mask)", seed)).count("Add"), 2);
      QCOMPARE(verifiedOutline(attention("c = Less(mask, zero) m = Where(c, never, s)", seed)).count("Add"),
               1);
    }
  }

  void aKeyBiasStaysWhereItMatters() {
    QCOMPARE(verifiedOutline(attention("m = Mul(s, mask)")).count("Add"), 2);
    QCOMPARE(verifiedOutline(attention("c = Less(mask, zero) m = Where(c, zero, s)")).count("Add"), 2);
    QCOMPARE(verifiedOutline(attention("m = Add(s, mask)", 0, "y, k3, v3")).count("Add"), 4);
  }

  void broadcastingNeedsNoHelp() {
    QCOMPARE(
        verifiedOutline("(float[n,3] x, float[3] z) => (y) { s = Shape(x) e = Expand(z, s) y = Sub(x, e) }"),
        "Sub");
    QCOMPARE(verifiedOutline("(float[n,3] x) => (y) { s = Shape(x) e = ConstantOfShape(s) y = Max(x, e) }"),
             "Max 0");
    QCOMPARE(
        verifiedOutline(
            "(float[n,1] x, float[3] z) => (y) <int64[1] a = {0}> { u = Unsqueeze(z, a) y = Mul(x, u) }"),
        "Mul");
    QCOMPARE(verifiedOutline(
                 "(float[1] x, float[3] z) => (y) <int64[1] a = {0}> { u = Unsqueeze(z, a) y = Mul(x, u) }"),
             "Unsqueeze [0]; Mul");
    QCOMPARE(verifiedOutline("(int32[n,6] x) => (y) <int64[2] a = {-1,2}, int64[1] b = {-1}> { r = "
                             "Reshape(x, a) c = Cast <to = 1> (r) y = Reshape(c, b) }"),
             "Cast to=1; Reshape [-1]");
  }

  void aScatterOfEverythingIsItsUpdates() {
    const auto scatter = [](const std::string& columns) {
      return R"((float[n,2] x) => (y) <int64 zero = {0}, int64 one = {1}, int64[1] last = {-1}, int64[2] columns = {)" +
             columns + R"(}> {
        s = Shape(x) n = Gather(s, zero) r = Range(zero, n, one) rows = Unsqueeze(r, last) R = Expand(rows, s) C = Expand(columns, s)
        i = Unsqueeze(R, last) j = Unsqueeze(C, last) at = Concat <axis = -1> (i, j) u = Neg(x) y = ScatterND(x, at, u) })";
    };
    QCOMPARE(verifiedOutline(scatter("0,1")), "Neg");
    VERIFY_CONTAINS(verifiedOutline(scatter("1,0")), "ScatterND");
  }

  void aSqueezeThatTheModelNeedsLosesItsIf() {
    const auto squeezing = [](const std::string& reader) {
      return R"((float[2,3,t] x) => (y) <int64[1] last = {2}, int64[1] one = {1}, float[3,1] w = {1,2,3}> {
        s = Shape <start = 2> (x) c = Equal(s, one)
        z = If(c) <then_branch = t () => (a) { a = Squeeze(x, last) }, else_branch = e () => (b) { b = Identity(x) }> y = )" +
             reader + '}';
    };
    QCOMPARE(verifiedOutline(squeezing("Gemm(z, w)")), "Squeeze [2]; Gemm [1, 2, 3]");
    VERIFY_CONTAINS(verifiedOutline(squeezing("Relu(z)")), "If");
  }

  void aLoopThatBuildsIndicesIsUnrolled() {
    QCOMPARE(verifiedOutline(R"((float[4] x) => (y) <int64 count = {3}, int64[1] first = {0}> {
      none = SequenceEmpty <dtype = 7> ()
      all = Loop(count, , none) <body = b (int64 i, bool go, list) => (more, longer) { more = Identity(go) item = Unsqueeze(i, first) longer = SequenceInsert(list, item) }>
      at = ConcatFromSequence <axis = 0> (all) y = Gather(x, at) })"),
             "Gather [0, 1, 2]");
  }

  void theSavedModelStatesItsShapes() {
    const std::string text = withHeader(
        "g (float[n,3] x) => (float[Negy_dim_0,Negy_dim_1] y, float[rows,?] z) { a = Concat <axis = 0> (x, "
        "x) y = Neg(a) z = Sin(a) }");
    const Model model = saved(text);
    QCOMPARE(model.graph().annotations.at(0).name, "a");
    QCOMPARE(model.graph().annotations.at(0).port.declared.toString(), "float32 '2*n'×3");
    QCOMPARE(model.graph().outputs[0].declared.toString(), "float32 '2*n'×3");
    QCOMPARE(model.graph().outputs[1].declared.toString(), "float32 rows×3");
    QVERIFY(serializeModel(saved(serializeModel(model))) == serializeModel(model));
  }

  void shardingOfARemovedTensorGoesWithIt() {
    const std::string bytes = serializeModel(saved(R"(ir_version: 11 opset_import { version: 18 } graph {
      node { op_type: "Identity" input: "x" output: "copied" }
      node { op_type: "Neg" input: "copied" output: "y" metadata_props { key: "scope" value: "kept" }
        device_configurations { sharding_spec { tensor_name: "copied" } sharding_spec { tensor_name: "y" device: 0 } configuration_id: "pair" } }
      input { name: "x" type { tensor_type { elem_type: 1 } } } output { name: "y" } })"));
    QVERIFY(bytes.find("copied") == std::string::npos);
    QVERIFY(bytes.find("kept") != std::string::npos && bytes.find("pair") != std::string::npos);
  }
};

TEST_SUITE(TransformerRulesTest)
#include "transformer_rules_test.moc"

#include <QTest>

#include "core/run/verification.h"
#include "core/stages/advice.h"
#include "tests/support/models.h"
#include "tests/support/suite.h"

using namespace gw;
using namespace gw::testing;

class AttentionRulesTest : public QObject {
  Q_OBJECT

  /// `masking` makes `m` from the scaled scores `s`.
  static std::string attention(const std::string& masking, const std::string& more = "",
                               const std::string& keys = "n,2,3,4") {
    return "g (float[n,2,3,4] q, float[" + keys + "] k, float[" + keys + "] v" + more +
           R"() => (float[n,2,3,4] y)
        <float root = {2}, float never = {-3e38}, float[3,3] later = {0, -3e38, -3e38, 0, 0, -3e38, 0, 0, 0},
         float[3,3] earlier = {0, 0, 0, -3e38, 0, 0, -3e38, -3e38, 0}> {
        t = Transpose <perm = [0, 1, 3, 2]> (k)  p = MatMul(q, t)  s = Div(p, root) )" +
           masking + " w = Softmax(m)  y = MatMul(w, v) }";
  }

  static std::string rotation(const std::string& tables) {
    return R"(g (float[n,2,3,4] x, float[3,2] angles, float[3,4] wide) => (float[n,2,3,4] y) { )" + tables +
           R"(
        c = Cos(a)  s = Sin(a)  first, second = Split <axis = -1, num_outputs = 2> (x)  minus = Neg(second)
        turned = Concat <axis = -1> (minus, first)  p = Mul(x, c)  r = Mul(turned, s)  y = Add(p, r) })";
  }

  /// The outline of a result that has been verified.
  static QString fused(const std::string& graph, int opset = 23) {
    const Model model = modelOf(graph, opset, 11);
    const Model result = reduced(model);
    const Verification verification = compareModels(model, result);
    return verification.verdict == Verdict::Verified ? outline(result) : verification.summary().c_str();
  }

 private slots:
  void theFormulaBecomesOneNode() { QCOMPARE(fused(attention("m = Identity(s)")), "Attention"); }

  void anAddedOrChosenMaskComesAlong() {
    QCOMPARE(fused(attention("m = Add(s, mask)", ", float[n,1,3,3] mask")), "Attention");
    QCOMPARE(fused(attention("m = Add(s, mask)", ", float[n,1,1,3] mask")), "Expand [3, 3]; Attention");
    QCOMPARE(fused(attention("m = Where(mask, s, never)", ", bool[3,3] mask")), "Where 0 -3e38; Attention");
  }

  void onlyAMaskOfTheLaterKeysIsCausal() {
    QCOMPARE(fused(attention("m = Add(s, later)")), "Attention is_causal=1");
    QVERIFY(fused(attention("m = Add(s, earlier)")).startsWith("Attention [0, 0, 0, -3e38"));
  }

  void groupedHeadsAreSplitAndSharedInside() {
    QCOMPARE(fused(R"(g (float[1,3,8] q, float[1,3,4] k) => (float[1,3,8] y) <int64[4] four = {1, 3, 4, 2},
        int64[4] two = {1, 3, 2, 2}, int64[1] at = {2}, int64[5] twice = {1, 2, 2, 3, 2}, int64[4] all = {1, 4, 3, 2},
        int64[3] joined = {1, 3, 8}> {
        q4 = Reshape(q, four)  qh = Transpose <perm = [0, 2, 1, 3]> (q4)
        k4 = Reshape(k, two)  kh = Transpose <perm = [0, 2, 1, 3]> (k4)
        k5 = Unsqueeze(kh, at)  ke = Expand(k5, twice)  kr = Reshape(ke, all)
        a = Attention(qh, kr, kr)  b = Transpose <perm = [0, 2, 1, 3]> (a)  y = Reshape(b, joined) })"),
             "Attention q_num_heads=4 kv_num_heads=2");
  }

  void keysThatAreBroadcastOverTheBatchStay() {
    VERIFY_CONTAINS(nearMisses(modelOf(attention("m = Identity(s)", "", "1,2,3,4"), 23, 11)),
                    "may be broadcast");
  }

  void aRotationOfHalvesBecomesOneNode() {
    QVERIFY(fused(rotation("a = Concat <axis = -1> (angles, angles)")).endsWith("; RotaryEmbedding"));
    VERIFY_CONTAINS(nearMisses(modelOf(rotation("a = Neg(wide)"), 23, 11)),
                    "between the two numbers of a pair");
  }

  void anOlderModelIsToldWhatTheOpsetWouldSave() {
    const auto model = std::make_shared<const Model>(modelOf(attention("m = Identity(s)")));
    const std::vector<OpsetGain> gains =
        opsetGains(*runStages(openModel({.sample = "old", .made = model}), {}));
    QCOMPARE(gains.size(), 1);
    QCOMPARE(gains[0].opset, 23);
    QCOMPARE(gains[0].savedNodes, 4);
  }
};

TEST_SUITE(AttentionRulesTest)
#include "attention_rules_test.moc"

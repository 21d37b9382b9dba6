#include "core/run/verification.h"

#include <QTest>

#include "core/base/text.h"
#include "core/run/cost.h"
#include "core/run/trial_inputs.h"
#include "core/samples/samples.h"
#include "core/tensor/convert.h"
#include "tests/support/models.h"
#include "tests/support/suite.h"
#include "tests/support/wrong_rules.h"

using namespace gw;
using namespace gw::testing;

class VerificationTest : public QObject {
  Q_OBJECT

  static QString verdictOn(const std::string& a, const std::string& b, const VerifyOptions& options = {}) {
    const Verification result = compareModels(modelOf("g " + a), modelOf("g " + b), options);
    return QString::fromStdString(
        result.summary() + join(result.notes, "", [](const std::string& note) { return " | " + note; }));
  }

  static QString verdictOnItself(const std::string& graph, const VerifyOptions& options = {}) {
    return verdictOn(graph, graph, options);
  }

 private slots:
  void samplesAreVerified() {
    for (const Sample& sample : samples()) {
      const Model model = sample.build();
      const Verification result = verifyReduction(model, reduce(model, standardSets()));
      QCOMPARE(result.verdict, Verdict::Verified);
      QCOMPARE(result.runs, 4);
      QVERIFY(result.largestDifference < 1e-4 && result.notes.empty());
    }
  }

  void theOrderOfASumDoesNotDecideAnInteger() {
    const auto sumIn = [](const char* order, const char* last) {
      return fmt::format(
          "(float[2,3] x) => (y) <int64[3] order = {{{}}}, float[3,1] w = {{1, 1, 1}}, float s = {{1}}> "
          "{{ g = Gather<axis=1>(x, order) m = MatMul(g, w) y = {} }}",
          order, last);
    };
    const VerifyOptions given{.inputs = {{{"x", Tensor::of<float>({2, 3}, {1e9, 1, -1e9, 1e9, 2, -1e9})}}}};
    VERIFY_CONTAINS(verdictOn(sumIn("0,1,2", "Identity(m)"), sumIn("0,2,1", "Identity(m)"), given),
                    "differs");
    const char* rounded = "QuantizeLinear(m, s)";
    VERIFY_CONTAINS(verdictOn(sumIn("0,1,2", rounded), sumIn("0,2,1", rounded), given),
                    "verified, largest difference 0");
    VERIFY_CONTAINS(verdictOn(sumIn("0,1,2", rounded), sumIn("1,1,1", rounded), given), "differs");
  }

  void aWrongRuleIsCaughtAndNamed() {
    const Model model = modelOf(kGraphWithASine);
    const Derivation reduction = reduce(model, setsWithAWrongRule());
    const Verification result = verifyReduction(model, reduction);
    QCOMPARE(result.verdict, Verdict::Differs);
    QCOMPARE(result.firstDifferingTensor, "s");
    QCOMPARE(result.culprit, 1U);
    QCOMPARE(reduction.journal.at(*result.culprit).rule, "sin-is-cos");
  }

  void aBakedInSizeShowsAtTheOtherSize() {
    for (const char* size : {"1", "2"}) {
      VERIFY_CONTAINS(
          verdictOn("(float[n] x) => (y) { s = Size(x) f = Cast <to = 1> (s) y = Mul(x, f) }",
                    std::string("(float[n] x) => (y) <float f = {") + size + "}> { y = Mul(x, f) }"),
          "differs: the output 'y' is off by");
    }
  }

  void aDroppedMaskShowsWithPadding() {
    VERIFY_CONTAINS(verdictOn("(float[b,s] x, int64[b,s] attention_mask) => (y) { m = Cast <to = 1> "
                              "(attention_mask) y = Mul(x, m) }",
                              "(float[b,s] x, int64[b,s] attention_mask) => (y) { y = Identity(x) }"),
                    "differs");
  }

  void aFoldedDefaultShowsWhenItIsReplaced() {
    VERIFY_CONTAINS(verdictOn("(float[3] x, float k = {2}) => (y) { y = Mul(x, k) }",
                              "(float[3] x, float k = {2}) => (y) { y = Add(x, x) }"),
                    "differs");
  }

  void aSecondModelThatFailsDiffers() {
    VERIFY_CONTAINS(verdictOn("(float[n] x) => (y) { y = Relu(x) }",
                              "(float[n] x) => (y) <int64[1] s = {2}> { r = Relu(x) y = Reshape(r, s) }"),
                    "differs: the second model fails where the first runs: Reshape 'y'");
  }

  void weakOutputsProveNothing() {
    QCOMPARE(verdictOnItself("(float[3] x) => (y) { y = Sub(x, x) }"),
             "not verified: the output 'y' is constant, which proves nothing");
    QCOMPARE(verdictOnItself("(float[3] x) => (y) { z = Sub(x, x) y = Div(z, z) }"),
             "not verified: the output 'y' is NaN or infinite, which proves nothing");
    QCOMPARE(verdictOnItself("(float[3] x) => (y, z) { r = RandomNormalLike(x) y = Add(x, r) z = Sin(x) }"),
             "verified, largest difference 0 in 4 runs | The output 'y' is random, which proves nothing.");
  }

  void saysWhyAModelCannotBeRun() {
    QCOMPARE(verdictOnItself("(float[3] x) => (y) { y = local.Odd(x) }"),
             "not verified: the engine does not support local.Odd");
    VERIFY_CONTAINS(verdictOnItself("(float[] x) => (y) { y = Sin(x) }"),
                    "the shape of the input 'x' is not declared");
    VERIFY_CONTAINS(
        verdictOnItself("(float[] x) => (y) { y = Sin(x) }", {.bindings = {.inputs = {{"x", {2, 3}}}}}),
        "verified, largest");
    VERIFY_CONTAINS(
        verdictOnItself(
            "(float x) => (y) <bool t = {1}> { y = Loop(, t, x) <body = b (i, c, v) => (c, v) {}> }"),
        "does not seem to end");
  }

  void saysWhenOnlyOneSizeRuns() {
    VERIFY_CONTAINS(verdictOnItself("(float[n] x) => (y) <int64[1] s = {1}> { y = Reshape(x, s) }"),
                    "ran at only one size of n");
  }

  void usesTheUsersArrays() {
    const std::string a = "(float[2] x) => (y) { y = Relu(x) }";
    const std::string b = "(float[2] x) => (y) { y = Abs(x) }";
    QCOMPARE(verdictOn(a, b, {.inputs = NamedTensors{{"arr_0", Tensor::list<double>({1, 2})}}}),
             "verified, largest difference 0 in 1 run");
    VERIFY_CONTAINS(verdictOn(a, b, {.inputs = NamedTensors{{"x", Tensor::list<float>({-1, 2})}}}),
                    "differs");
  }

  void modelsWithOtherPortsCannotBeCompared() {
    QCOMPARE(errorOf([] { verdictOn("(float x) => (y) { y = Sin(x) }", "(float x) => (z) { z = Sin(x) }"); }),
             "the models have different outputs: y against z");
  }

  void madeUpIndicesStayInsideTheirTable() {
    const Model model = modelOf(
        R"(g (int32[b,"b + 50"] ids) => (y) <float[3] table = {1,2,3}> { wide = Cast <to = 7> (ids) y = Gather(table, wide) })");
    const Tensor ids = trialInputs(model, sizeCandidates(model, {}).front(), 0).at("ids");
    QCOMPARE(ids.shape(), (Shape{2, 52}));
    QCOMPARE(std::ranges::min(ids.values<std::int32_t>()), 0);
    QCOMPARE(std::ranges::max(ids.values<std::int32_t>()), 2);
  }

  void bindingsMustFitTheModel() {
    const Model model = modelOf("g (float[n,3] a, float[n,?] b) => (a) {}");
    QCOMPARE(inputTypes(model, {.inputs = {{"a", parseShape("[5, 3]")}}})[1].toString(), "float32 5×'b[1]'");
    VERIFY_CONTAINS(errorOf([&] { inputTypes(model, {.inputs = {{"a", parseShape("5X4")}}}); }),
                    "declared as n×3, so it cannot be 5×4");
    QCOMPARE(inputTypes(model, {{{"a", {5, 3}}}, {{"n", 6}}})[1].toString(), "float32 6×'b[1]'");
    VERIFY_CONTAINS(errorOf([&] { inputTypes(model, {.dims = {{"m", 1}}}); }),
                    "no input has a dimension 'm'; there are: n, b[1]");
  }

  void costsCountSharedWeightsOnceAndLeaveUnknownsEmpty() {
    const std::string layers =
        "<float[2,2] w = {1,2,3,4}> { t = Transpose(w) a = MatMul(x, t) b = MatMul(a, w) ";
    const ModelCost cost =
        measureCost(modelOf("g (float[n,2] x) => (y) " + layers + "y = Relu(b) }"), {.dims = {{"n", 5}}});
    QCOMPARE(cost.nodes.at(NodeId::at(1)).parameters, 4);
    QCOMPARE(cost.nodes.at(NodeId::at(1)).flops, 2.0 * 5 * 2 * 2);
    QCOMPARE(cost.total.parameters, 4);
    QCOMPARE(cost.total.flops, 90.0);
    QVERIFY(cost.total.seconds.has_value());

    const ModelCost partial =
        measureCost(modelOf("g (float[5,2] x) => (y) " + layers + "y = local.Odd(b) }"), {});
    QCOMPARE(partial.nodesWithUnknownFlops, 1);
    QVERIFY(!partial.nodes.at(NodeId::at(3)).flops && !partial.total.seconds);
  }
};

TEST_SUITE(VerificationTest)
#include "verification_test.moc"

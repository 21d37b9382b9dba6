#include <QtTest>

#include "core/base/text.h"
#include "core/ops/tied_sizes.h"
#include "core/run/first_difference.h"
#include "core/run/trial_sizes.h"
#include "core/run/verification.h"
#include "core/stages/memory_study.h"
#include "tests/support/models.h"
#include "tests/support/suite.h"

using namespace gw;
using namespace gw::testing;

class SizesAndBranchesTest : public QObject {
  Q_OBJECT

  static QString verdict(const std::string& a, const std::string& b, const VerifyOptions& options = {}) {
    const Verification result = compareModels(modelOf("g " + a), modelOf("g " + b), options);
    return QString::fromStdString(result.summary() + ' ' + join(result.notes, " "));
  }

  static QString suggestion(const std::string& graph) {
    return QString::fromStdString(formatBindings(suggestedSizes(modelOf("g " + graph), {}).value()));
  }

  static QString secondInput(const std::string& nodes) {
    return QString::fromStdString(
        provenSizes(modelOf("g (float[n,4] a, float[n,4] b, bool c) => (y) {" + nodes + '}'))
            .inputs[1]
            .toString());
  }

  /// `x` goes through that operator if the nodes make `c` true.
  static std::string gated(const std::string& inputs, const std::string& nodes, const std::string& opType) {
    return "(" + inputs + ") => (y) <int64 rate = {16000}, int64 five = {5}, float secret = {0.123}> {" +
           nodes + " y = If(c) <then_branch = t () => (a) { a = " + opType +
           "(x) }, else_branch = e () => (b) { b = Tanh(x) }> }";
  }

 private slots:
  void sizesAreOneOnlyWhereTheGraphForcesIt() {
    QCOMPARE(secondInput("y = Add(a, b)"), "float32 n×4");
    QCOMPARE(secondInput("y = Concat <axis = 1> (a, b)"), "float32 n×4");
    QCOMPARE(secondInput("y = Concat <axis = 0> (a, b)"), "float32 'b[0]'×4");
    QCOMPARE(secondInput("unused = Add(a, b) y = Neg(a)"), "float32 'b[0]'×4");
    QCOMPARE(secondInput("y = If(c) <then_branch = t () => (s) { s = Add(a, b) }, else_branch = e () => (t) "
                         "{ t = Neg(a) }>"),
             "float32 'b[0]'×4");
  }

  void oneNameForTwoSizesIsNeitherMergedNorMissed() {
    const auto counting = [](const std::string& second) {
      return "(float[n] a, float[n] b) => (y) { p = Size(a) q = Size(" + second + ") y = Mul(p, q) }";
    };
    QCOMPARE(outline(reduced(modelOf("g " + counting("b")))), "Size; Size; Mul");
    QVERIFY(verdict(counting("b"), counting("a")).startsWith("differs"));
    VERIFY_CONTAINS(verdict(counting("b"), counting("b")),
                    "use the name 'n' for sizes that need not be equal");
    QVERIFY(verdict(counting("b"), counting("a"), {.bindings = {.inputs = {{"a", {2}}, {"b", {5}}}}})
                .startsWith("differs"));
  }

  void aComputedZeroInATargetStillCopies() {
    const Model model = modelOf(
        "g (float[n,4] x) => (y) <int64[1] rest = {-1}> { s = Shape <end = 1> (x) t = Concat <axis = 0> "
        "(rest, s) r = Reshape(x, t) y = Shape(r) }");
    const Tensor empty = Tensor::allocate(ElementType::Float32, {0, 4});
    QCOMPARE(describe(run(reduced(model), {empty}).front()), "int64 2 [0, 4]");
  }

  void inputsAreSteeredIntoEachBranch_data() {
    QTest::addColumn<QString>("inputs");
    QTest::addColumn<QString>("nodes");
    QTest::newRow("a value") << "float[4] x, int64 r" << "c = Equal(r, rate)";
    QTest::newRow("beyond a value") << "float[4] x, int64 r" << "c = Greater(r, rate)";
    QTest::newRow("a size") << "float[n] x" << "s = Size(x) c = Equal(s, five)";
    QTest::newRow("two values") << "float[4] x, int64 r, int64 k"
                                << "p = Equal(r, rate) q = Equal(k, five) c = And(p, q)";
  }

  void inputsAreSteeredIntoEachBranch() {
    QFETCH(const QString, inputs);
    QFETCH(const QString, nodes);
    const auto model = [&](const char* opType) {
      return gated(inputs.toStdString(), nodes.toStdString(), opType);
    };
    QVERIFY(verdict(model("Relu"), model("Neg")).startsWith("differs"));
    QVERIFY(verdict(model("Relu"), model("Relu")).startsWith("verified"));
  }

  void aChangedPartThatNeverRanIsNamed() {
    const auto model = [](const char* opType) {
      return gated("float x", "s = Sin(x) c = Equal(s, secret)", opType);
    };
    VERIFY_CONTAINS(verdict(model("Relu"), model("Neg")), "not verified: the then_branch of If 'y' changed");
    QVERIFY(verdict(model("Relu"), model("Relu")).startsWith("verified"));
  }

  void soIsOneThatIsFedSomethingElse() {
    const auto model = [](const std::string& opType) {
      return "(float x) => (y) <float secret = {0.123}> { s = Sin(x) c = Equal(s, secret) f = " + opType +
             "(x) y = If(c) <then_branch = t () => (a) { a = Abs(f) }, else_branch = e () => (b) { b = "
             "Tanh(x) }> }";
    };
    QVERIFY(verdict(model("Cos"), model("Exp")).startsWith("not verified"));
  }

  void aBranchThatNoInputReachesDoesNotCount() {
    const auto model = [](const char* opType) {
      return gated("float[4] x", "s = Size(x) c = Equal(s, five)", opType);
    };
    QVERIFY(verdict(model("Relu"), model("Neg")).startsWith("verified"));
  }

  void sizesAreSolvedFromTheGraph() {
    const std::string patches =
        "(float[n,c,h,w] x, float[8,3,16,16] k, float[1,8,196] table) => (y) <int64[3] flat = {0,8,-1}> "
        "{ p = Conv <strides = [16,16]> (x, k) f = Reshape(p, flat) y = Add(f, table) }";
    QCOMPARE(suggestion(patches), "c = 3, h = 224, n = 1, w = 224");
    QVERIFY(verdict(patches, patches).startsWith("verified"));
    QCOMPARE(suggestion("(float[1,1,t] x, float[2,1,400] k) => (y) { y = Conv(x, k) }"), "t = 416");
  }

  void aDifferenceIsLocatedWithRoomForOneTensor() {
    const auto chain = [](int odd) {
      std::string nodes;
      for (int index = 0; index < 40; ++index)
        nodes += fmt::format(" t{} = {}(t{})", index + 1, index == odd ? "Abs" : "Neg", index);
      return modelOf("g (float t0) => (t40) {" + nodes + '}');
    };
    int comparisons = 0;
    const auto differs = [&](const std::string&, const Tensor& wanted, const Tensor& got) {
      return ++comparisons > 0 && wanted != got;
    };
    QCOMPARE(firstDifferingTensor({chain(-1), chain(26), {{"t0", Tensor::scalar(1.0F)}}, {}, differs, 4}),
             "t27");
    QVERIFY(comparisons < 10);
    const auto runsOut = [](const std::string&, const Tensor&, const Tensor&) -> bool {
      throw std::bad_alloc();
    };
    QCOMPARE(firstDifferingTensor({chain(-1), chain(26), {{"t0", Tensor::scalar(1.0F)}}, {}, runsOut}), "");
  }
};

TEST_SUITE(SizesAndBranchesTest)
#include "sizes_and_branches_test.moc"

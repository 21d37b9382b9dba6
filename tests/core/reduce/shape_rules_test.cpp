#include "tests/support/rule_cases.h"
#include "tests/support/suite.h"

using namespace gw;
using namespace gw::testing;

class ShapeRulesTest : public QObject {
  Q_OBJECT

 private slots:
  void sizes_data() {
    addRuleColumns();
    const auto reshapeTo = [](const std::string& sizes) {
      return R"((float[b,s,6] x) => (y) <int64[1] first = {0}, int64[1] second = {1}, int64[1] two = {2}, int64[1] three = {3},
                int64[1] six = {6}, int64[1] rest = {-1}> { all = Shape(x) B = Gather(all, first) S = Gather(all, second) BS = Mul(B, S)
                t = Concat <axis = 0> ()" +
             sizes + ") y = Reshape(x, t) }";
    };
    addRuleCase("sizes that stay in place are copied", reshapeTo("B, S, rest, three"),
                "Reshape [0, 0, 2, 3]");
    addRuleCase("one other size is inferred", reshapeTo("BS, six"), "Reshape [-1, 6]");
    addRuleCase("a -1 must not meet an empty batch", reshapeTo("B, two, S, three"),
                "Shape; Gather [0]; Gather [1]; Concat axis=0 [2] [3]; Reshape");
    addRuleCase("unless it did before", reshapeTo("B, two, rest, three"), "Reshape [0, 2, -1, 3]");
    addRuleCase("picked sizes", reshapeTo("S, B, six"), "Shape; Gather [1, 0, 2]; Reshape");
    addRuleCase("equal sizes", "(float[n] x) => (y) { a = Relu(x) s = Shape(x) t = Shape(a) y = Mul(s, t) }",
                "Shape; Mul");
    addRuleCase("sizes that only look alike",
                "(float[?] x, float[?] z) => (y) { s = Shape(x) t = Shape(z) y = Mul(s, t) }", kStays);
    addRuleCase("Expand",
                "(float[n,1] x) => (y) <int64[1] k = {4}> { s = Shape <end = 1> (x) t = Concat <axis = 0> "
                "(s, k) y = Expand(x, t) }",
                "Expand [1, 4]");
    const std::string branches =
        "<then_branch = t () => (a) <float k = {2}> { a = Mul(x, k) }, else_branch = e () => (b) { b = "
        "Abs(x) }> }";
    addRuleCase(
        "If on a fixed size",
        "(float[3] x) => (y) <int64 one = {1}> { s = Size(x) c = Greater(s, one) y = If(c) " + branches,
        "Mul 2");
    addRuleCase(
        "If on a dynamic size",
        "(float[n] x) => (y) <int64 one = {1}> { s = Size(x) c = Greater(s, one) y = If(c) " + branches,
        kStays);
  }
  void sizes() { checkRuleCase(); }

  void layouts_data() {
    addRuleColumns();
    addRuleCase("Unsqueezes",
                "(float[?] x) => (y) { a = Unsqueeze <axes = [0]> (x) y = Unsqueeze <axes = [-1]> (a) }",
                "Unsqueeze axes=[0, 2]", 11);
    addRuleCase(
        "a 0 is read against its own input",
        "(float[n,6] x) => (y) <int64[3] s = {0,2,-1}> { a = Flatten <axis = 0> (x) y = Reshape(a, s) }",
        "Reshape [1, 2, -1]");
    addRuleCase("a Transpose that moves nothing",
                "(float[n,1,4] x) => (y) { y = Transpose <perm = [1,0,2]> (x) }", "Reshape [1, -1, 4]");
    addRuleCase("heads flattened and restored",
                R"((float[2,3,4,5] x) => (y) <int64[3] s = {6,4,5}, int64[4] t = {2,3,5,4}> {
                  a = Reshape(x, s) b = Transpose <perm = [0,2,1]> (a) y = Reshape(b, t) })",
                "Transpose perm=[0, 1, 3, 2]");
    addRuleCase(
        "a channel shuffle",
        R"((float[6] x) => (y) <int64[2] s = {2,3}, int64[1] t = {6}> { a = Reshape(x, s) b = Transpose(a) y = Reshape(b, t) })",
        kStays);
    addRuleCase(
        "factors that do not line up",
        R"((float[2,3] x) => (y) <int64[2] s = {2,3}> { a = Transpose(x) b = Reshape(a, s) y = Transpose(b) })",
        kStays);
    const auto roundTrip = [](const std::string& middle) {
      return "(float[n,2,h,w] x, float[n,2,h,w] z) => (y) <float[2] k = {3,4}, int64[8] p = "
             "{0,1,2,0,0,3,4,0}> { a = Transpose <perm = [0,2,3,1]> (x) "
             "b = Transpose <perm = [0,2,3,1]> (z) " +
             middle + " y = Transpose <perm = [0,3,1,2]> (m) }";
    };
    addRuleCase("NHWC round trip", roundTrip("s = Add(a, b) r = Mul(s, k) m = Relu(r)"),
                "Add; Mul [3, 4]; Relu");
    addRuleCase("NHWC Concat and Pad", roundTrip("c = Concat <axis = -1> (a, b) m = Pad(c, p)"),
                "Concat axis=1; Pad [0, 0, 1, 2, 0, 0, 3, 4]");
    addRuleCase("NHWC Softmax", roundTrip("m = Softmax(a)"),
                "Transpose perm=[0, 2, 3, 1]; Softmax; Transpose perm=[0, 3, 1, 2]");
  }
  void layouts() { checkRuleCase(); }

  void slices_data() {
    addRuleColumns();
    const auto twice = [](const std::string& second) {
      return "(float[n,8] x) => (y) { a = Slice <starts = [1], ends = [6], axes = [0]> (x) y = Slice " +
             second + " (a) }";
    };
    addRuleCase("other axes", twice("<starts = [-2], ends = [8], axes = [1]>"),
                "Slice starts=[1, -2] ends=[6, 8] axes=[0, 1]", 9);
    addRuleCase("one axis", twice("<starts = [2], ends = [9], axes = [0]>"),
                "Slice starts=[3] ends=[6] axes=[0]", 9);
    addRuleCase("from a dynamic end", twice("<starts = [-2], ends = [9], axes = [0]>"), kStays, 9);
    addRuleCase("everything",
                "(float[?] x) => (y) { a = Slice <starts = [0], ends = [2147483647]> (x) y = Relu(a) }",
                "Relu", 9);
    const auto halves = [](const std::string& use) {
      return "(float[8] x) => (y) { a = Slice <starts = [0], ends = [3]> (x) b = Slice <starts = [3], ends = "
             "[99]> (x) c = " +
             use + " y = Relu(c) }";
    };
    addRuleCase("a roll", halves("Concat <axis = 0> (b, a)"),
                "Split axis=0 split=[3, 5]; Concat axis=0; Relu", 9);
    addRuleCase("cut and joined", halves("Concat <axis = 0> (a, b)"), "Relu", 9);
    addRuleCase(
        "joined and cut",
        "(float[2] x, float[2] z) => (y) { c = Concat <axis = 0> (x, z) a, b = Split(c) y = Sub(a, b) }",
        "Sub", 13);
    addRuleCase(
        "nested and empty",
        "(float[2] x, float[0] e) => (y) { c = Concat <axis = 0> (x, e, x) y = Concat <axis = -1> (c, x) }",
        "Concat axis=-1");
    addRuleCase("packed projections",
                R"((float[n,6] x) => (y) <int64[3] s = {0,2,3}, int64 i = {0}, int64 j = {1}> {
                  r = Reshape(x, s) t = Transpose <perm = [1,0,2]> (r) a = Gather(t, i) b = Gather(t, j) y = Sub(a, b) })",
                "Split axis=1 [3, 3]; Sub");
  }
  void slices() { checkRuleCase(); }

  void sequences_data() {
    addRuleColumns();
    const auto chunks = [](const std::string& size, const std::string& split) {
      return "(float[" + size +
             "] x) => (y) <int64 k = {3}, int64 i = {0}, int64 j = {-1}> { s = SplitToSequence " + split +
             " a = SequenceAt(s, i) b = SequenceAt(s, j) y = Sub(a, b) }";
    };
    addRuleCase("chunks", chunks("7", "(x, k)"), "Split axis=0 [3, 3, 1]; Sub");
    addRuleCase("chunks of a dynamic size", chunks("n", "(x, k)"), kStays);
    addRuleCase("unbind", chunks("2,n", "<keepdims = 0> (x)"),
                "Split axis=0 [1, 1]; Squeeze [0]; Squeeze [0]; Sub");
    addRuleCase("a list",
                "(float[2] x, float[2] z) => (y) <int64 i = {1}> { s = SequenceConstruct(x, z) a = "
                "SequenceAt(s, i) c = ConcatFromSequence <axis = 0> (s) y = Concat <axis = 0> (c, a) }",
                "Concat axis=0");
  }
  void sequences() { checkRuleCase(); }

  void chains_data() {
    addRuleColumns();
    addRuleCase("idempotent", "(float x) => (y) { a = Floor(x) b = Floor(a) y = Sin(b) }", "Floor; Sin");
    addRuleCase("inverse", "(bool x) => (y) { a = Not(x) y = Not(a) }", "Identity");
    addRuleCase("associative", "(float x, float z) => (y) { a = Max(x, z) y = Max(a, x) }", "Max");
    addRuleCase("widening Cast", "(float16 x) => (y) { a = Cast <to = 1> (x) y = Cast <to = 11> (a) }",
                "Cast to=11");
    addRuleCase("an int32 does not fit a float",
                "(int32 x) => (y) { a = Cast <to = 1> (x) y = Cast <to = 7> (a) }", kStays);
    addRuleCase("nor an int8 a uint64", "(int8 x) => (y) { a = Cast <to = 13> (x) y = Cast <to = 1> (a) }",
                kStays);
    addRuleCase("Pads", "(float[n] x) => (y) { a = Pad <pads = [1,0]> (x) y = Pad <pads = [1,2]> (a) }",
                "Pad pads=[2, 2]", 10);
    addRuleCase("a Pad that crops",
                "(float[n] x) => (y) { a = Pad <pads = [-1,0]> (x) y = Pad <pads = [1,0]> (a) }", kStays, 10);
    addRuleCase("Relu and Clip",
                "(float x) => (y) <float l = {-1}, float h = {6}> { a = Relu(x) y = Clip(a, l, h) }",
                "Clip 0 6");
    addRuleCase("an infinite bound",
                "(float x) => (y) <float l = {1}, float h = {inf}> { a = Relu(x) y = Clip(a, l, h) }",
                "Clip 1 inf");
    addRuleCase(
        "neutral elements",
        "(float[2] x) => (y) <float[2] o = {1,1}, float z = {0}> { a = Mul(o, x) b = Sub(a, z) y = Sin(b) }",
        "Sin");
    addRuleCase("ones that broadcast",
                "(float[n] x) => (y) <float[2] o = {1,1}> { a = Mul(o, x) y = Sin(a) }", kStays);
    addRuleCase("zero minus x", "(float x) => (y) <float z = {0}> { a = Sub(z, x) y = Sin(a) }", kStays);
    addRuleCase("factors", "(float x) => (y) <float j = {3}, float k = {4}> { a = Mul(x, j) y = Div(a, k) }",
                "Mul 0.75");
    addRuleCase("an epsilon",
                "(float x) => (y) <float j = {1}, float k = {1e-12}> { a = Sub(x, j) y = Add(a, k) }",
                kStays);
    addRuleCase("rounding by a large addend",
                "(float x) => (y) <float k = {12582912}> { a = Add(x, k) y = Sub(a, k) }", kStays);
    addRuleCase(
        "a zero state",
        R"((float[s,1,1] x) => (y) <float[1,1,1] w = {2}, float[1,1,1] h = {0}> { y = RNN <hidden_size = 1> (x, w, w, , , h) })",
        "RNN hidden_size=1 [2] [2]");
  }
  void chains() { checkRuleCase(); }

  void rulesWorkInsideLoops() {
    const Model model = reduced(modelOf(
        R"(g (int64 n, float[2,3] x) => (y) { y = Loop(n, , x) <body = b (int64 k, bool c, float[2,3] v) => (c, w) {
                                             a = Transpose(v) s = Sin(a) w = Transpose(s) }> })"));
    QCOMPARE(listing(model), "y = Loop(n, , x) {w = Sin(v)}");
  }
};

TEST_SUITE(ShapeRulesTest)
#include "shape_rules_test.moc"

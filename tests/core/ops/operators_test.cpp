#include <QTest>

#include "core/graph/traversal.h"
#include "core/ops/fact_table.h"
#include "tests/support/models.h"
#include "tests/support/suite.h"

using namespace gw;
using namespace gw::testing;

class OperatorsTest : public QObject {
  Q_OBJECT

  static void addColumns() {
    QTest::addColumn<QString>("values");
    QTest::addColumn<QString>("nodes");
    QTest::addColumn<QString>("expected");
    QTest::addColumn<int>("opset");
  }

  static void addCase(const char* name, const QString& values, const QString& nodes, const QString& expected,
                      int opset = 18) {
    QTest::newRow(name) << values << nodes << expected << opset;
  }

 private slots:
  void classesFormAHierarchyWithInterfaces() {
    const OperatorClass& add = *OperatorRegistry::standard().classNamed("Add");
    QStringList names;
    for (const OperatorClass* one : add.lineage()) names << QString::fromStdString(std::string(one->name));
    QCOMPARE(names.join(' '), "Add Arithmetic Commutative Elementwise Operator");
    QVERIFY(!add.isA(classes::kActivation));
  }

  void anOperatorIsKnownOnlyAtItsOpsets() {
    const auto isKnown = [](const std::string& call, int opset) {
      const Model model = modelOf("g (float x) => (y) { y = " + call + " }", opset);
      return operatorOf(model, model.node(NodeId::at(0))).definition != nullptr;
    };
    QVERIFY(isKnown("Gelu(x)", 20));
    QVERIFY(!isKnown("Gelu(x)", 19));
    QVERIFY(!isKnown("Gelu(x)", 99));
    QVERIFY(!isKnown("local.Gelu(x)", 20));
    QVERIFY(!isKnown("Add(x)", 20));
  }

  void computes_data() {
    addColumns();
    addCase("broadcast", "float[2,1] a = {1,2}, float[2] b = {10,20}", "y = Sub(a, b)",
            "float32 2×2 [-9, -19, -8, -18]");
    addCase("integer division", "int64[2] a = {-7,7}, int64 b = {2}", "y = Div(a, b)", "int64 2 [-3, 3]");
    addCase("division by zero", "int64 a = {1}, int64 b = {0}", "y = Div(a, b)",
            "an integer is divided by zero");
    addCase("Mod", "int64[2] a = {-7,7}, int64[2] b = {3,-3}", "y = Mod(a, b)", "int64 2 [2, -2]");
    addCase("fmod", "int64[2] a = {-7,7}, int64[2] b = {3,-3}", "y = Mod <fmod = 1> (a, b)",
            "int64 2 [-1, 1]");
    addCase("wrapping", "int8 a = {100}", "y = Add(a, a)", "int8 scalar -56");
    addCase("exact power", "int64 a = {3}, int32 b = {39}", "y = Pow(a, b)",
            "int64 scalar 4052555153018976267");
    addCase("NaN in Max", "float[2] a = {nan,1}, float[2] b = {0,nan}", "y = Max(a, b)",
            "float32 2 [nan, nan]");
    addCase("Round to even", "float[3] a = {0.5,1.5,2.5}", "y = Round(a)", "float32 3 [0, 2, 2]");
    addCase("half overflows", "float a = {300}", "h = Cast <to = 10> (a) y = Mul(h, h)",
            "float16 scalar inf");
    addCase("bfloat16 rounds to even", "float[2] a = {257,259}", "y = Cast <to = 16> (a)",
            "bfloat16 2 [256, 260]");
    addCase("Cast truncates", "float[2] a = {-1.9,1.9}", "y = Cast <to = 6> (a)", "int32 2 [-1, 1]");
    addCase("Clip by attribute", "float[2] a = {-1,9}", "y = Clip <max = 6.0> (a)", "float32 2 [-1, 6]", 10);
    addCase("Where", "bool[2] c = {1,0}, int64 a = {1}, int64[2] b = {5,6}", "y = Where(c, a, b)",
            "int64 2 [1, 6]");
    addCase("backward Slice",
            "int64[4] a = {0,1,2,3}, int64[1] s = {-1}, int64[1] e = {-99}, int64[1] k = {-2}",
            "y = Slice(a, s, e, , k)", "int64 2 [3, 1]");
    addCase("Slice by attribute", "int64[4] a = {0,1,2,3}", "y = Slice <starts = [1], ends = [-1]> (a)",
            "int64 2 [1, 2]", 9);
    addCase("Gather", "int64[2,2] a = {1,2,3,4}, int64 i = {-1}", "y = Gather <axis = 1> (a, i)",
            "int64 2 [2, 4]");
    addCase("Gather out of range", "float[2] a = {1,2}, int64 i = {2}", "y = Gather(a, i)",
            "the index 2 is out of range for a dimension of size 2");
    addCase("Transpose", "int64[2,3] a = {1,2,3,4,5,6}", "y = Transpose(a)", "int64 3×2 [1, 4, 2, 5, 3, 6]");
    addCase("Tile", "int64[1,2] a = {1,2}, int64[2] r = {2,2}", "y = Tile(a, r)",
            "int64 2×4 [1, 2, 1, 2, 1, 2, 1, 2]");
    addCase("strings", R"(string[1] a = {"x"})", "y = Concat <axis = 0> (a, a)", R"(string 2 ["x", "x"])");
    addCase("uneven Split", "int64[5] a = {1,2,3,4,5}", "z, y = Split <num_outputs = 2> (a)",
            "int64 2 [4, 5]");
    addCase("Range", "int64 a = {5}, int64 b = {0}, int64 d = {-2}", "y = Range(a, b, d)",
            "int64 3 [5, 3, 1]");
    addCase("STFT with the largest step",
            "float[1,2,2] a = {1,0,2,0}, int64 s = {9223372036854775807}, int64 n = {1}",
            "y = STFT <onesided = 0> (a, s, , n)", "float32 1×1×1×2 [1, 0]");
    addCase("a window over the longest axis", "float[1,1,0,9223372036854775807] a = {}",
            R"(y = AveragePool <auto_pad = "SAME_UPPER", kernel_shape = [3,3], strides = [2,5]> (a))",
            "the input 1×1×0×9223372036854775807 is too large for a window");
    addCase("a Resize past the limit", "float[1] a = {1}, int64[1] s = {2000000000}", "y = Resize(a, , , s)",
            "an axis of 2000000000 is longer than 67108864, the limit");
    addCase("a window past the limit", "float[1,1,1,1] a = {1}",
            R"(y = AveragePool <auto_pad = "SAME_UPPER", kernel_shape = [2, 2147483647]> (a))",
            "the window 2×2147483647 is too large");
  }

  void computes() {
    QFETCH(QString, values);
    QFETCH(QString, nodes);
    QFETCH(int, opset);
    const Model model = modelOf(QString("g () => (y) <%1> { %2 }").arg(values, nodes).toStdString(), opset);
    QString result;
    const QString error = errorOf([&] { result = describe(run(model)[0]); });
    QTEST(result.isEmpty() ? error.section("': ", -1) : result, "expected");
  }

  void infers_data() {
    addColumns();
    addCase("strided Conv", "float[n,3,h,8] x, float[4,3,3,3] w",
            "y = Conv <strides = [2,2], pads = [1,1,1,1]> (x, w)", "float32 n×4×((h+1)/2)×4");
    addCase("dilated pool", "float[1,1,8,8] x",
            "y = AveragePool <kernel_shape = [3,3], dilations = [2,2]> (x)", "float32 1×1×4×4", 19);
    addCase("ceil_mode", "float[1,1,5] x",
            "y = MaxPool <kernel_shape = [2], strides = [2], pads = [1,1], ceil_mode = 1> (x)",
            "float32 1×1×3");
    addCase("MatMul", "float[b,1,s,8] x, float[4,8,5] w", "y = MatMul(x, w)", "float32 b×4×s×5");
    addCase("computed Reshape", "float[b,s,64] x",
            "d = Shape <end = 2> (x) t = Constant <value_ints = [4,-1]> () c = Concat <axis = 0> (d, t) y = "
            "Reshape(x, c)",
            "float32 b×s×4×16");
    addCase("Range with a cast step", "float[n] x",
            "n = Size(x) z = Constant <value_int = 0> () f = Constant <value_float = 2.0> () d = CastLike(f, "
            "n) y = Range(z, n, d)",
            "int64 (n+1)/2");
    addCase("Flatten", "float[b,s,4] x", "y = Flatten(x)", "float32 b×(4*s)");
    addCase("a size that may be 1", "float[n,1,3] x", "y = Squeeze(x)", "float32 of unknown shape");
    addCase("placeholder names", "float[None] a, float[None] b", "y = Add(a, b)", "float32 ?");
    addCase("after an unknown operator", "float[2] x", "u = local.Odd(x) y = Relu(u)", "unknown");
    addCase("contradiction", "float[2] a, float[3] b", "y = Add(a, b)",
            "2 with 3: the sizes 3 and 2 cannot be broadcast");
  }

  void infers() {
    QFETCH(QString, values);
    QFETCH(QString, nodes);
    QFETCH(int, opset);
    const Model model = modelOf(QString("g (%1) => (y) { %2 }").arg(values, nodes).toStdString(), opset);
    FactTable facts(model);
    facts.inferAll();
    const auto& contradictions = facts.contradictions();
    QTEST(QString::fromStdString(contradictions.empty()
                                     ? facts.of(valueNamed(model, "y")).tensorType().toString()
                                     : contradictions.begin()->second),
          "expected");
  }
};

TEST_SUITE(OperatorsTest)
#include "operators_test.moc"

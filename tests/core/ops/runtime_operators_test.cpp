#include <QtTest>

#include "core/onnx/model_file.h"
#include "core/ops/fact_table.h"
#include "core/run/verification.h"
#include "core/tensor/convert.h"
#include "tests/support/models.h"
#include "tests/support/suite.h"

using namespace gw;
using namespace gw::testing;

/// ONNX Runtime's own operators, and standard ones that are newer than Debian's cases.
class RuntimeOperatorsTest : public QObject {
  Q_OBJECT

  static Model withEveryDomain(const QString& graph, int mlOpset = 1) {
    return parseModel(
        QString(R"(<ir_version: 10, opset_import: ["": 23, "com.microsoft": 1, "ai.onnx.ml": %1]> g %2)")
            .arg(mlOpset)
            .arg(QString(graph).replace("ms.", "com.microsoft.").replace("ml.", "ai.onnx.ml."))
            .toStdString());
  }

  static void addFormula(const char* name, const QString& ports, const QString& fused, const QString& plain) {
    QTest::newRow(name) << ports + '{' + fused + '}' << ports + '{' + plain + '}';
  }

  static void addValue(const char* name, const QString& values, const QString& nodes,
                       const QString& expected) {
    QTest::newRow(name) << "() => (y) <" + values + "> {" + nodes + '}' << expected;
  }

 private slots:
  void aFusedOperatorComputesItsFormula_data() {
    QTest::addColumn<QString>("fused");
    QTest::addColumn<QString>("plain");
    addFormula("FusedConv", "(float[n,2,5] x, float[3,2,3] w, float[3] b, float[n,3,3] z) => (y)",
               R"(y = ms.FusedConv <activation = "LeakyRelu", activation_params = [0.2]> (x, w, b, z))",
               "c = Conv(x, w, b) s = Add(c, z) y = LeakyRelu <alpha = 0.2> (s)");
    addFormula("FusedGemm", "(float[n,3] a, float[4,3] b) => (y)",
               R"(y = ms.FusedGemm <transB = 1, activation = "Tanh"> (a, b))",
               "p = Gemm <transB = 1> (a, b) y = Tanh(p)");
    addFormula("FusedMatMul", "(float[4,n,3] a, float[n,4,5] b) => (y) <float k = {0.5}>",
               "y = ms.FusedMatMul <alpha = 0.5, transA = 1, transBatchA = 1> (a, b)",
               "t = Transpose <perm = [1,2,0]> (a) p = MatMul(t, b) y = Mul(p, k)");
    const QString rows = "(float[n,3,4] x, float[n,3,4] z, float[4] g, float[4] b) => (y)";
    addFormula("BiasGelu", rows, "y = ms.BiasGelu(x, b)", "s = Add(x, b) y = Gelu(s)");
    addFormula("FastGelu", rows, "y = ms.FastGelu(x)", R"(y = Gelu <approximate = "tanh"> (x))");
    addFormula("SkipLayerNormalization", rows,
               "y = ms.SkipLayerNormalization <epsilon = 0.1> (x, z, g, b, g)",
               "s = Sum(x, z, g) y = LayerNormalization <epsilon = 0.1> (s, g, b)");
    addFormula("its simplified form", rows,
               "y = ms.SkipSimplifiedLayerNormalization <epsilon = 0.1> (x, z, g)",
               "s = Add(x, z) y = RMSNormalization <epsilon = 0.1> (s, g)");
    addFormula("Affine", rows + " <float k = {3}>", "y = Affine <alpha = 3.0> (x)", "y = Mul(x, k)");
    addFormula("EmbedLayerNormalization",
               "(float[5,4] w, float[3,4] p, float[4] g) => (y) <int32[1,3] ids = {4,0,2}>",
               "y = ms.EmbedLayerNormalization <epsilon = 0.1> (ids, , w, p, , g, g)",
               "e = Gather(w, ids) s = Add(e, p) y = LayerNormalization <epsilon = 0.1> (s, g, g)");
    addFormula("Attention", "(float[n,3,8] x, float[8,24] w, float[24] b) => (y)",
               "y = ms.Attention <num_heads = 2, unidirectional = 1> (x, w, b)",
               "p = MatMul(x, w) s = Add(p, b) q, k, v = Split <axis = 2, num_outputs = 3> (s) y = Attention "
               "<q_num_heads = 2, kv_num_heads = 2, is_causal = 1> (q, k, v)");
    addFormula("MultiHeadAttention",
               "(float[1,2,8] q, float[1,3,8] k, float[1,3,4] v) => (y) <int32[1] length = {2}, bool[3] seen "
               "= {1,1,0}>",
               "y = ms.MultiHeadAttention <num_heads = 2> (q, k, v, , length)",
               "y = Attention <q_num_heads = 2, kv_num_heads = 2> (q, k, v, seen)");
    addFormula(
        "GroupQueryAttention",
        "(float[1,2,8] q, float[1,2,4] k, float[1,2,4] v, float[1,2,3,2] K, float[1,2,3,2] V) => (y, keys) "
        "<int32[1] last = {4}, int32 total = {5}>",
        "y, keys, values = ms.GroupQueryAttention <num_heads = 4, kv_num_heads = 2> (q, k, v, K, V, last, "
        "total)",
        "y, keys, values = Attention <q_num_heads = 4, kv_num_heads = 2, is_causal = 1> (q, k, v, , K, V)");
    addFormula(
        "RotaryEmbedding",
        "(float[1,2,8] x, float[5,2] c, float[5,2] s) => (y) <int64[1] first = {3}, int64[1,2] all = {3,4}>",
        "y = ms.RotaryEmbedding(x, first, c, s)", "y = RotaryEmbedding <num_heads = 2> (x, c, s, all)");
    const QString bytes = "(uint8[2,3,4] a, uint8[2,3,4] b) => (y) <float s = {0.25}, uint8 z = {60}>";
    const QString real =
        "A = DequantizeLinear(a, s, z) B = DequantizeLinear(b, s, z) %1 y = QuantizeLinear(r, s, z)";
    addFormula("QLinearAdd", bytes, "y = ms.QLinearAdd(a, s, z, b, s, z, s, z)", real.arg("r = Add(A, B)"));
    addFormula("QLinearConcat", bytes, "y = ms.QLinearConcat <axis = 1> (s, z, a, s, z, b, s, z)",
               real.arg("r = Concat <axis = 1> (A, B)"));
    addFormula("QLinearSoftmax", bytes, "y = ms.QLinearSoftmax <axis = 1, opset = 13> (a, s, z, s, z)",
               real.arg("r = Softmax <axis = 1> (A)"));
    addFormula("QLinearGlobalAveragePool", bytes,
               "y = ms.QLinearGlobalAveragePool <channels_last = 1> (a, s, z, s, z)",
               real.arg("t = Transpose <perm = [0,2,1]> (A) p = GlobalAveragePool(t) r = Transpose <perm = "
                        "[0,2,1]> (p)"));
    addFormula("QGemm", "(uint8[2,3] a, uint8[4,3] b) => (y) <float s = {0.25}, uint8 z = {60}>",
               "y = ms.QGemm <transB = 1> (a, s, z, b, s, z)",
               "A = DequantizeLinear(a, s, z) B = DequantizeLinear(b, s, z) y = Gemm <transB = 1> (A, B)");
    addFormula("DynamicQuantizeMatMul", "(float[2,3] a, int8[3,4] b) => (y) <float s = {0.25}>",
               "y = ms.DynamicQuantizeMatMul(a, b, s)",
               "q, t, z = DynamicQuantizeLinear(a) p = MatMulInteger(q, b, z) y = ms.MatMulIntegerToFloat(q, "
               "b, t, s, z)");
  }

  void aFusedOperatorComputesItsFormula() {
    QFETCH(const QString, fused);
    QFETCH(const QString, plain);
    const Model model = withEveryDomain(fused);
    VERIFY_CONTAINS(
        QString::fromStdString(compareModels(withEveryDomain(plain), model).summary()).prepend('>'),
        ">verified");
    FactTable facts(model);
    facts.inferAll();
    QVERIFY(std::ranges::all_of(facts.of(valueNamed(model, "y")).shape.value(), &Dim::isKnown));
  }

  void computes_data() {
    QTest::addColumn<QString>("graph");
    QTest::addColumn<QString>("expected");
    addValue("MatMulNBits", "float[1,2] a = {1,10}, uint8[1,1,8] b = {169,0,0,0,0,0,0,0}, float[1] s = {0.5}",
             "y = ms.MatMulNBits <K = 2, N = 1, block_size = 16> (a, b, s)", "float32 1×1 [10.5]");
    addValue("GatherBlockQuantized", "uint8[2,1] t = {0,169}, int64[1] i = {1}, float[2,1] s = {1,2}",
             "y = ms.GatherBlockQuantized <block_size = 16> (t, i, s)", "float32 1×2 [2, 4]");
    addValue("Crop", "float[1,1,2,3] x = {1,2,3,4,5,6}", "y = Crop <border = [1,1,0,0]> (x)",
             "float32 1×1×1×2 [5, 6]");
    addValue("ImageScaler", "float[1,2,1,1] x = {1,2}",
             "y = ImageScaler <scale = 2.0, bias = [10.0, 20.0]> (x)", "float32 1×2×1×1 [12, 24]");
    addValue("MaxRoiPool", "float[1,1,2,3] x = {1,2,3,4,5,6}, float[1,5] r = {0,0,0,1,1}",
             "y = MaxRoiPool <pooled_shape = [2,1]> (x, r)", "float32 1×1×2×1 [2, 5]");
    addValue("Col2Im", "float[1,2,2] x = {1,2,10,20}, int64[1] s = {3}, int64[1] b = {2}",
             "y = Col2Im(x, s, b)", "float32 1×1×3 [1, 12, 20]");
    addValue("DeformConv",
             "float[1,1,1,2] x = {10,20}, float[1,1,1,1] w = {2}, float[1,2,1,2] o = {0,0,0.5,0.5}",
             "y = DeformConv(x, w, o)", "float32 1×1×1×2 [30, 20]");
    addValue("AffineGrid", "float[1,2,3] t = {2,0,1,0,1,0}, int64[4] s = {1,1,1,2}", "y = AffineGrid(t, s)",
             "float32 1×1×2×2 [0, 0, 2, 0]");
    addValue("CenterCropPad", "int64[2] x = {1,2}, int64[1] s = {5}", "y = CenterCropPad(x, s)",
             "int64 5 [0, 1, 2, 0, 0]");
    addValue("Multinomial", "float[1,3] x = {-inf,0,-inf}", "y = Multinomial <sample_size = 2> (x)",
             "int32 1×2 [1, 1]");
    addValue("Optional", "float x = {1}", "o = Optional(x) y = OptionalHasElement(o)", "bool scalar true");
    addValue("StringSplit", R"(string[2] x = {"a  b", "c"})", "y, n = StringSplit(x)",
             R"(string 2×2 ["a", "b", "c", ""])");
    addValue("RegexFullMatch", R"(string[2] x = {"a1", "a"})",
             R"(s = StringConcat(x, x) y = RegexFullMatch <pattern = "(a[0-9])+"> (s))",
             "bool 2 [true, false]");
    const QString there = "n = Cast <to = %1, saturate = %2> (x) y = Cast <to = 1> (n)";
    addValue("float8 rounds to even and saturates", "float[4] x = {17,19,1000,0.001}", there.arg(17).arg(1),
             "float32 4 [16, 20, 448, 0.001953]");
    addValue("or overflows", "float[2] x = {1000,-448}", there.arg(17).arg(0), "float32 2 [nan, -448]");
    addValue("or becomes infinite", "float[2] x = {100000,-1.5}", there.arg(19).arg(0),
             "float32 2 [inf, -1.5]");
    addValue("float4", "float[3] x = {2.5,-9,0.3}", there.arg(23).arg(1), "float32 3 [2, -6, 0.5]");
    addValue("int4", "float[3] x = {-9,2.5,7}, float s = {1}",
             "q = QuantizeLinear <output_dtype = 22> (x, s) y = DequantizeLinear(q, s)",
             "float32 3 [-8, 2, 7]");
    addValue("FeatureVectorizer", "int64[1,1] a = {1}, float[1,3] b = {2,3,4}",
             "y = ml.FeatureVectorizer <inputdimensions = [2,2]> (a, b)", "float32 1×4 [1, 0, 2, 3]");
    addValue("CategoryMapper", R"(string[2] x = {"b", "z"})",
             R"(y = ml.CategoryMapper <cats_strings = ["a", "b"], cats_int64s = [4, 5]> (x))",
             "int64 2 [5, -1]");
    addValue(
        "SVMRegressor", "float[1,1] x = {2}",
        R"(y = ml.SVMRegressor <kernel_type = "RBF", kernel_params = [1.0, 0.0, 0.0], n_supports = 1, support_vectors = [1.0], coefficients = [2.0], rho = [1.0]> (x))",
        "float32 1×1 [1.736]");
    const QString machine =
        "%1 = ml.SVMClassifier <classlabels_ints = [7, 8], vectors_per_class = [1, 1], support_vectors = "
        "[1.0, -1.0], coefficients = [1.0, -1.0], rho = [0.0] %2> (x)";
    addValue("SVMClassifier", "float[2,1] x = {1,-1}", machine.arg("y, p", ""), "int64 2 [7, 8]");
    addValue("its probabilities", "float[1,1] x = {0}",
             machine.arg("l, y", ", prob_a = [-1.0], prob_b = [0.0]"), "float32 1×2 [0.5, 0.5]");
  }

  void computes() {
    QFETCH(const QString, graph);
    QTEST(describe(run(withEveryDomain(graph)).front()), "expected");
  }

  void rulesLeaveThemAsTheyAre() {
    const Model model = withEveryDomain(
        R"((float[1,1,2] x) => (y, z) <float[1,1,1] w = {2}, float[1] k = {3}, uint8 q = {1}, float s = {1}> {
      c = ms.FusedConv <activation = "Relu"> (x, w) y = BatchNormalization(c, k, k, k, k) z = ms.DequantizeLinear(q, s) })");
    QCOMPARE(listing(reduced(model)), listing(model));
  }
};

TEST_SUITE(RuntimeOperatorsTest)
#include "runtime_operators_test.moc"

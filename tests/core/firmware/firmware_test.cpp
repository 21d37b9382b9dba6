#include <QTest>

#include "core/base/subprocess.h"
#include "core/firmware/export.h"
#include "core/onnx/model_file.h"
#include "core/stages/analysis.h"
#include "core/stages/fitting.h"
#include "tests/support/networks.h"
#include "tests/support/suite.h"
#include "tests/support/tflite_files.h"
#include "tests/support/training.h"

using namespace gw;
using namespace gw::testing;

class FirmwareTest : public QObject {
  Q_OBJECT

  static constexpr PlanOptions kForFirmware{.runtime = RuntimeKind::Firmware};

  static firmware::Firmware firmwareOf(const Model& model, const PlanOptions& options = kForFirmware) {
    return {model, *inferShapes(std::make_shared<const Model>(model), {}), options};
  }

  static QString verdictOn(const Model& model) {
    const firmware::Firmware code = firmwareOf(model);
    const Verification verification = firmware::check(model, code, {model, code, "net", "test"}).verification;
    return QString::fromStdString(verification.verdict == Verdict::Verified
                                      ? "verified" + join(verification.notes, "")
                                      : verification.summary());
  }

  static QString kernelsOf(const Model& model) {
    return QString::fromStdString(
        join(firmwareOf(model).program.calls, " ", std::mem_fn(&firmware::KernelCall::kernel)));
  }

  /// Each name in `weights` is followed by its shape, as in "w2x3".
  static Model withWeights(const std::string& ports, const std::string& weights, const std::string& nodes,
                           int opset = 18) {
    const auto declare = [](std::string_view word) {
      return word.find('=') != std::string::npos ? std::string(word)
                                                 : weightText(std::string(word), parseShape(word.substr(1)));
    };
    return modelOf(
        fmt::format("g {} <{}> {{ {} }}", ports, join(splitText(weights, ';'), ", ", declare), nodes), opset,
        10);
  }

 private slots:
  void floatOperatorsAgreeWithTheEngine_data() {
    QTest::addColumn<QString>("weights");
    QTest::addColumn<QString>("nodes");
    QTest::newRow("activations")
        << "s4x1x1"
        << R"(a = Selu(x) b = HardSigmoid(a) c = Gelu(b) d = Mish(c) e = Softsign(d) f = Neg(e) g = PRelu(f, s4x1x1) h = Elu(g)
        i = Gelu<approximate="tanh">(h) j = LeakyRelu(i) k = Exp(j) l = Sqrt(k) m = Pow(l, x) n = Max(m, x, l) o = Div(n, k) y = Erf(o))";
    QTest::newRow("norms") << "s4; b4; t5; float[4] v = {1, 2, 3, 4}"
                           << "a = InstanceNormalization(x, s4, b4) b = BatchNormalization(a, s4, b4, s4, v) "
                              "c = GroupNormalization<num_groups=2>(b, s4, b4) d = LayerNormalization(c, t5, "
                              "t5) e = LogSoftmax<axis=1>(d) y = Softmax<axis=2>(e)";
    QTest::newRow("reductions") << "int64[2] outer = {0, 2}; int64[1] last = {3}"
                                << "a = ReduceMean(x, outer) b = ReduceSum(x, last) c = GlobalMaxPool(x) d = "
                                   "GlobalAveragePool(x) e = ReduceMax(x, outer) y = Sum(a, b, c, d, e)";
    QTest::newRow("products")
        << "w5x3; c8x1; int64[2] rows = {8, 30}; int64[2] square = {8, 8}"
        << R"(t = Transpose<perm=[0,1,3,2]>(x) a = MatMul(x, t) b = MatMul(a, x) c = MatMul(b, w5x3) f = Reshape(b, rows) g = Flatten<axis=2>(c)
        h = Gemm<transB=1, alpha=0.5, beta=2.0>(f, f, c8x1) y = Gemm<transA=1>(h, g))";
    QTest::newRow("movement")
        << "int64[8] pads = {0, 0, 1, 2, 0, 1, 2, 0}; float one = {1}; int64[2] from = {-1, 1}; int64[2] to "
           "= {0, 99}; int64[2] axes = {2, 3}; int64[2] steps = {-2, 1}; int64[3] picks = {3, 0, -2}; "
           "int64[4] twice = {1, 2, 1, 1}"
        << R"(a = Pad(x, pads, one) b = Pad<mode="reflect">(a, pads) c = Slice(b, from, to, axes, steps) d = Gather<axis=3>(c, picks) e, f = Split<axis=1, num_outputs=2>(d)
        g = Concat<axis=1>(f, e, f) h = Tile(g, twice) i = Concat<axis=1>(h, h) j = Concat<axis=1>(i, i, i, i) k = DepthToSpace<blocksize=2>(j) y = SpaceToDepth<blocksize=2>(k))";
    QTest::newRow("resizing")
        << "float[4] by = {1, 1, 1.5, 2}"
        << R"(a = Resize<mode="linear">(x, , by) b = Resize(a, , by) y = Resize<mode="linear", coordinate_transformation_mode="align_corners">(b, , by))";
    QTest::newRow("recurrent")
        << "int64[3] shape = {8, 6, 5}; w2x12x5; r2x12x3; b2x24; u1x9x3; s1x9x3; c1x18; int64[3] joined = "
           "{8, 12, 3}"
        << R"(s = Reshape(x, shape) a, h, c = LSTM<hidden_size=3, direction="bidirectional">(s, w2x12x5, r2x12x3, b2x24) t = Reshape(a, joined)
        g = GRU<hidden_size=3, linear_before_reset=1>(t, u1x9x3, s1x9x3, c1x18) , last = GRU<hidden_size=3, direction="reverse">(c, u1x9x3, s1x9x3, c1x18)
        m = ReduceMean(g) y = Sum(last, h, m))";
  }

  void floatOperatorsAgreeWithTheEngine() {
    QFETCH(QString, weights);
    QFETCH(QString, nodes);
    QCOMPARE(
        verdictOn(withWeights("(float[2,4,6,5] x) => (y)", weights.toStdString(), nodes.toStdString(), 21)),
        "verified");
  }

  void integerOperatorsAgreeWithTheEngine() {
    const Model model = withWeights("(float[1,4,6,5] x) => (float[1,3] y)",
                                    "w8x4x1x1; g8x3; float[4] by = {1, 1, 2, 2}; int64[1] last = {3}", R"(
        a = Conv(x, w8x4x1x1) b = Resize<mode="linear">(a, , by) c = Resize(b, , by) t = Transpose<perm=[0,1,3,2]>(c) d = MatMul(c, t) e = Softmax(d)
        f = MatMul(e, c) h = ReduceMean(f, last) i = Sigmoid(h) j = GlobalAveragePool(i) k = Flatten(j) y = Gemm(k, g8x3))");
    const Model integers = inInt8(model, true);
    QCOMPARE(verdictOn(integers), "verified");
    const firmware::Firmware code = firmwareOf(integers);
    const QString source = QString::fromStdString(firmware::CSource(integers, code, "net", "test").source());
    QVERIFY(!source.contains(QRegularExpression("\\b(float|double)\\b")));
  }

  void randomNetworksAgreeInTheirSmallestArena() {
    for (std::uint64_t seed = 0; seed < 12; ++seed) {
      const Model model = seed % 3 == 0 ? randomNetwork(seed) : inInt8(randomNetwork(seed), seed % 3 == 1);
      const Fitter fitter = fitterFor(model, {.memory = {kForFirmware}});
      const std::vector<FitPoint> series = fitter.series();
      QCOMPARE(verdictOn(fitter.within((seed % 2 == 0 ? series.back() : series.front()).arenaBytes).model),
               "verified");
    }
  }

  void aBoundThatIsAlsoAnInputKeepsItsStoredValue() {
    const Model model = withWeights("(float[1,4,6,5] x, float top) => (y)", "w8x4x1x1; float top = {0.125}",
                                    "a = Conv(x, w8x4x1x1) y = Clip(a, , top)");
    QCOMPARE(verdictOn(model), "verified");
  }

  void randomPlansPassTheReplay() {
    for (std::uint64_t seed = 100; seed < 200; ++seed)
      QCOMPARE(firmware::faultIn(firmwareOf(randomNetwork(seed))), std::nullopt);
  }

  void aChannelsLastModelIsNeverTransposed() {
    const Model model = stagedWith(parseModel(smallInt8Tflite()), {})->model;
    QCOMPARE(kernelsOf(model), "fwConvS8 fwDepthwiseS8 fwAddS8 fwSumPoolS8 fwConvS8 fwSoftmaxS8");
    QCOMPARE(verdictOn(model), "verified");
  }

  void aResultOverlapsTheInputThatItHasFinishedWith() {
    const Model model =
        withWeights("(float[1,1,1,256] x) => (y)", "w1x1x1x3", "y = Conv<pads=[0,1,0,1]>(x, w1x1x1x3)");
    firmware::Firmware code = firmwareOf(model);
    QCOMPARE(code.plan.arenaBytes(), 1024 + 8);
    code.storageOffsets[0] -= 8;
    VERIFY_CONTAINS(firmware::faultIn(code).value_or(""), "too close to an input");
    QCOMPARE(firmware::check(model, code, {model, code, "net", "test"}).verification.verdict,
             Verdict::Differs);
    QCOMPARE(firmwareOf(model, {.keepsInputs = true, .runtime = RuntimeKind::Firmware}).plan.arenaBytes(),
             2048);
  }

  void theReplayFindsFourOverwrittenBytesInALargeArena() {
    firmware::Firmware code =
        firmwareOf(modelOf("g (float[33554432] a, float[33554432] b) => (y) { y = Add(a, b) }"));
    QVERIFY(code.plan.arenaBytes() >= 256 << 20);
    QCOMPARE(firmware::faultIn(code), std::nullopt);
    const auto [lower, upper] = std::minmax(code.storageOffsets[0], code.storageOffsets[1]);
    std::ranges::replace(code.storageOffsets, std::int64_t{upper}, lower + (128 << 20) - 4);
    VERIFY_CONTAINS(firmware::faultIn(code).value_or(""), "has been overwritten");
  }

  void slicesAndJoinsOfRowsCopyNothing() {
    QCOMPARE(kernelsOf(modelOf("g (float[8,4] x) => (y) { a, b = Split<num_outputs=2>(x) c = Sin(a) d = "
                               "Cos(b) y = Concat<axis=0>(d, c) }")),
             "fwMapF32 fwMapF32");
  }

  void everyMissingOperatorIsNamed() {
    QCOMPARE(
        errorOf([] {
          firmwareOf(modelOf(
              R"(g (float[1,1,4,4] x) => (y) <float[4] by = {1, 1, 2, 2}> { a = Resize<mode="cubic">(x, , by) b = Hardmax(a) y = Atan(b) })"));
        }),
        "firmware has no kernel for Atan, Hardmax, Resize where it is cubic, smooths or crops");
    VERIFY_CONTAINS(errorOf([] { firmwareOf(modelOf("g (float[n,4] x) => (y) { y = Sin(x) }")); }),
                    "bind or fix n");
  }

  void blocksThatDoNotDivideTheirTensorAreRefused() {
    VERIFY_CONTAINS(
        errorOf(
            [] { firmwareOf(modelOf("g (float[1,30,3,3] x) => (y) { y = DepthToSpace<blocksize=5>(x) }")); }),
        "cannot be regrouped");
  }

  void emptyAndHugeResultsAreRefusedBeforeTheirTables() {
    for (const char* graph :
         {"g (float[1,1,2,4] x) => (y) <float[4] by = {0.5, 1, 1, 1}> { y = Resize(x, , by) }",
          "g (float[2] x) => (y) <int64[2] pads = {1900000000, 0}> { y = Pad(x, pads) }"})
      VERIFY_CONTAINS(errorOf([&] { firmwareOf(modelOf(graph)); }),
                      "a tensor is empty, or larger than 256 MiB");
  }

  void twoModelsWithOddNamesLinkIntoOneProgramAndPassTheirSelfTests() {
    const Scratch scratch;
    const auto inQuotes = [](const std::string& name) { return '"' + name + '"'; };
    const std::string trigraph = std::string(2, '?') + '/';
    const Model odd = modelOf(fmt::format("g (float[4] {0}) => (y) {{ [{1}] y = Sigmoid({0}) }}",
                                          inQuotes("x */ #error " + trigraph), inQuotes("*/ fwMissing")));
    const Model integers = inInt8(randomNetwork(1), true);
    firmware::exportFirmware(odd, firmwareOf(odd), "*/ title", scratch.path("2-odd.c"), true);
    firmware::exportFirmware(integers, firmwareOf(integers), "integers", scratch.path("net.c"), true);
    VERIFY_CONTAINS(scratch.read("net.h"), "#define NET_INPUT_0_ZERO_POINT");
    scratch.write("main.c", R"(#include "2-odd.h"
#include "net.h"
int32_t net_2_odd_self_test(void* arena);
int32_t net_self_test(void* arena);
static float arena[NET_ARENA_BYTES + NET_2_ODD_ARENA_BYTES];
int main(void) { return net_2_odd_self_test(arena) + net_self_test(arena); }
)");
    std::vector<std::string> command{"cc",       "-std=c99",  "-Wall",   "-Wextra", "-Wconversion",
                                     "-Wshadow", "-pedantic", "-Werror", "-o",      scratch.path("both")};
    for (const char* file : {"main.c", "2-odd.c", "2-odd_test.c", "net.c", "net_test.c"})
      command.push_back(scratch.path(file));
    command.emplace_back("-lm");
    const bool isCompiled = runProgram(command, scratch.path("log")).hasSucceeded;
    QVERIFY2(isCompiled, scratch.read("log").c_str());
    QVERIFY(runProgram({scratch.path("both")}, scratch.path("log")).hasSucceeded);
  }
};

TEST_SUITE(FirmwareTest)
#include "firmware_test.moc"

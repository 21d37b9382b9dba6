#include "core/run/executor.h"

#include <QTest>

#include "core/graph/builder.h"
#include "core/kernels/kernels.h"
#include "core/onnx/model_file.h"
#include "core/ops/fact_table.h"
#include "core/run/difference.h"
#include "core/tensor/convert.h"
#include "core/tensor/strided.h"
#include "tests/support/models.h"
#include "tests/support/random_graphs.h"
#include "tests/support/suite.h"

using namespace gw;
using namespace gw::testing;

class ExecutorTest : public QObject {
  Q_OBJECT

  static Tensor single(const std::string& opType, const std::vector<Tensor>& inputs,
                       const std::vector<Attribute>& attributes, int threads = 1) {
    Model model = emptyModel("one", 18);
    Editor editor(model);
    Builder builder(editor);
    std::vector<ValueId> values;
    values.reserve(inputs.size());
    for (const Tensor& input : inputs) values.push_back(builder.weight("w", input));
    builder.output(builder.add(opType, values, attributes), "y", {});
    return Executor(model).run({}, {.threads = threads}).at("y");
  }

  static double dot(const Tensor& a, const Tensor& b) {
    return toScalar(single("ReduceSum", {single("Mul", {a, b}, {})}, {}));
  }

  /// Straight from the definition.
  static Tensor plainConv(const Tensor& x, const Tensor& w, const Shape& shape, std::int64_t stride,
                          std::int64_t dilation, std::int64_t pad) {
    const std::int64_t outputsPerGroup = w.shape()[0] / (x.shape()[1] / w.shape()[1]);
    std::vector<float> y;
    Ints at(shape.size());
    do {
      double sum = 0;
      Ints tap(w.rank() - 1);
      std::int64_t weight = at[1] * splitAt(w.shape(), 0).inner;
      do {
        std::int64_t offset = at[0] * x.shape()[1] + at[1] / outputsPerGroup * w.shape()[1] + tap[0];
        for (std::int64_t axis = 2; axis < x.rank() && offset >= 0; ++axis) {
          const std::int64_t index = at[axis] * stride + tap[axis - 1] * dilation - pad;
          offset = index >= 0 && index < x.shape()[axis] ? offset * x.shape()[axis] + index : -1;
        }
        if (offset >= 0) sum += x.values<float>()[offset] * w.values<float>()[weight];
        ++weight;
      } while (advance(tap, {w.shape().begin() + 1, w.shape().end()}));
      y.push_back(static_cast<float>(sum));
    } while (advance(at, shape));
    return Tensor::of(shape, y);
  }

  static QString resultOf(const std::string& graph, int opset = 18) {
    return describe(run(modelOf("g () => (y) " + graph, opset))[0]);
  }

  static QString resultOfMl(const std::string& graph) {
    return describe(run(
        parseModel(R"(<ir_version: 8, opset_import: ["": 18, "ai.onnx.ml": 3]> g () => (y) )" + graph))[0]);
  }

 private slots:
  void aPreparedStepFollowsNewShapesAndNewAxes() {
    const Model model =
        modelOf("g (float[n, m] x, int64[1] axes) => (y) { y = ReduceSum<keepdims = 0>(x, axes) }");
    Executor executor(model);
    const auto sum = [&](const Shape& shape, std::int64_t axis) {
      return describe(
          executor
              .run({{"x", Tensor::of<float>(shape, {1, 2, 3, 4, 5, 6})}, {"axes", Tensor::list(Ints{axis})}})
              .at("y"));
    };
    QCOMPARE(sum({2, 3}, 0), "float32 3 [5, 7, 9]");
    QCOMPARE(sum({2, 3}, 1), "float32 2 [6, 15]");
    QCOMPARE(sum({3, 2}, 1), "float32 3 [3, 7, 11]");
  }
  void theLoaderPicksTheWidestInstructionSet() {
    const QString chosen = kernels::gwInstructionSet();
#ifdef __x86_64__
    const QString disabled = qEnvironmentVariable("GLIBC_TUNABLES");
    const bool hasAvx2 = __builtin_cpu_supports("avx2") && !disabled.contains("-AVX2");
    const bool hasAvx512 = hasAvx2 && __builtin_cpu_supports("avx512vl") && !disabled.contains("-AVX512F");
    QCOMPARE(chosen, hasAvx512 ? "AVX-512" : (hasAvx2 ? "AVX2" : "baseline"));
#else
    QCOMPARE(chosen, "baseline");
#endif
  }

  void convolutionsOfAnyRankAndGroupMatchTheirDefinition() {
    for (std::uint64_t seed = 0; seed < 120; ++seed) {
      Random random(seed);
      const std::size_t rank = random.integer(1, 3);
      const std::int64_t groups = random.integer(1, 3);
      const std::int64_t stride = random.integer(1, 3);
      const std::int64_t dilation = random.integer(1, 2);
      const std::int64_t pad = random.integer(0, 2);
      Shape wShape{groups * random.integer(1, 3), random.integer(1, 2)};
      Shape xShape{random.integer(1, 2), groups * wShape[1]};
      for (std::size_t axis = 0; axis < rank; ++axis) {
        wShape.push_back(random.integer(1, 3));
        // A size at which the last window ends with the input, so that the transpose gives it back.
        xShape.push_back((wShape.back() - 1) * dilation + 1 - 2 * pad +
                         stride * (random.integer(0, 1) + 4 / stride + 1));
      }
      const Tensor x = randomFloats(seed, xShape);
      const Tensor w = randomFloats(seed + 1, wShape);
      const std::vector<Attribute> attributes{{"group", groups},
                                              {"strides", Ints(rank, stride)},
                                              {"dilations", Ints(rank, dilation)},
                                              {"pads", Ints(2 * rank, pad)}};
      const Tensor y = single("Conv", {x, w}, attributes);
      QCOMPARE(differenceOf(plainConv(x, w, y.shape(), stride, dilation, pad), y, 1e-5).complaint, "");
      // ConvTranspose is Conv's adjoint.
      QVERIFY(std::abs(dot(single("ConvTranspose", {y, w}, attributes), x) - dot(y, y)) <= 1e-4 * dot(y, y));
    }
  }

  void threadsAndBandsDoNotChangeLargeResults() {
    const Tensor image = randomFloats(1, {1, 32, 61, 47});
    const Tensor filters = randomFloats(2, {24, 32, 3, 3});
    const Tensor a = randomFloats(3, {300, 200});
    const std::vector<std::pair<std::string, std::vector<Tensor>>> cases{
        {"Conv", {image, filters}},
        {"MatMul", {a, randomFloats(4, {200, 310})}},
        {"MatMul", {randomFloats(5, {3, 150, 300}), randomFloats(6, {3, 300, 100})}}};
    for (const auto& [opType, inputs] : cases) {
      const Tensor wide = single(
          opType, {convert(inputs[0], ElementType::Float64), convert(inputs[1], ElementType::Float64)}, {});
      QCOMPARE(
          differenceOf(convert(wide, ElementType::Float32), single(opType, inputs, {}, 3), 1e-5).complaint,
          "");
    }
    const Tensor tall = randomFloats(7, {200, 300});
    const std::vector<Attribute> both{{"transA", std::int64_t{1}}, {"transB", std::int64_t{1}}};
    QCOMPARE(
        differenceOf(single("Gemm", {tall, a}, both), single("Gemm", {tall, a}, both, 3), 1e-5).complaint,
        "");
  }

  void vectorizedFunctionsMatchTheExactOnes() {
    std::vector<float> values{0, -0.0F, 1e-20F, -200, 200, INFINITY, NAN};
    for (int step = -150; step <= 150; ++step) values.push_back(static_cast<float>(step) / 13);
    for (const char* opType : {"Relu", "Sigmoid", "Tanh", "Erf", "Sqrt"}) {
      const Tensor exact = single(opType, {convert(Tensor::list(values), ElementType::Float64)}, {});
      QCOMPARE(
          differenceOf(convert(exact, ElementType::Float32), single(opType, {Tensor::list(values)}, {}), 1e-6)
              .complaint,
          "");
    }
    QCOMPARE(describe(single("Softmax", {Tensor::list<float>({1000, -INFINITY, 1000})}, {})),
             "float32 3 [0.5, 0, 0.5]");
  }

  void readsEachOperatorAtItsOpset() {
    const std::string softmax = "<float[1,2,2] x = {0,0,0,0}> { y = Softmax <axis = 1> (x) }";
    QCOMPARE(resultOf(softmax, 12), "float32 1×2×2 [0.25, 0.25, 0.25, 0.25]");
    QCOMPARE(resultOf(softmax, 13), "float32 1×2×2 [0.5, 0.5, 0.5, 0.5]");
    QCOMPARE(resultOf("<float[1,2,1] x = {1,3}, float[1] s = {2}, float[1] b = {0}> { y = GroupNormalization "
                      "<num_groups = 1> (x, s, b) }",
                      20),
             "float32 1×2×1 [-2, 2]");
    QCOMPARE(resultOf("<float[1,2,1] x = {1,3}, float[2] s = {2,5}, float[2] b = {0,0}> { y = "
                      "GroupNormalization <num_groups = 1> (x, s, b) }",
                      21),
             "float32 1×2×1 [-2, 5]");
    QCOMPARE(
        resultOf("<float[2,2] x = {1,2,3,4}, int64[1] a = {0}> { y = ReduceMean <keepdims = 0> (x, a) }", 18),
        "float32 2 [2, 3]");
    QCOMPARE(
        resultOf(
            R"(<float[1,2] x = {1,3}, float[1] s = {2}> { y = Resize <axes = [1], mode = "linear"> (x, , s) })"),
        "float32 1×4 [1, 1.5, 2.5, 3]");
    QCOMPARE(
        resultOf(R"(<int64[3] x = {1,2,3}, int64[2] p = {2,-1}> { y = Pad <mode = "wrap"> (x, p) })", 19),
        "int64 4 [1, 2, 1, 2]");
    QCOMPARE(resultOf("<int4[4] q = {33, 248}, float[2] s = {1,10}> { y = DequantizeLinear <axis = 0, "
                      "block_size = 2> (q, s) }",
                      21),
             "float32 4 [1, 2, -80, -10]");
  }

  void runsAttentionAndRotaryEmbedding() {
    QCOMPARE(resultOf("<float[1,2,2,1] q = {0,0,0,0}, float[1,1,2,1] v = {2,4}> { y = Attention <is_causal = "
                      "1> (q, v, v) }",
                      23),
             "float32 1×2×2×1 [2, 3, 2, 3]");
    QCOMPARE(resultOf("<float[1,1,1,2] x = {1,2}, float[1,1,1] c = {0}, float[1,1,1] s = {1}> { y = "
                      "RotaryEmbedding(x, c, s) }",
                      23),
             "float32 1×1×1×2 [-2, 1]");
    QCOMPARE(resultOf("<float[2] x = {3,-3}, float[2] s = {1,2}> { y = RMSNormalization(x, s) }", 23),
             "float32 2 [1, -2]");
  }

  void aRecurrentLayerStopsAtEachSequencesLength() {
    QCOMPARE(resultOf(R"(<float[2,2,1] x = {1,2,10,20}, float[1,1,1] w = {1}, int32[2] n = {1,2}> {
      y = RNN <hidden_size = 1, direction = "reverse", activations = ["Relu"]> (x, w, w, , n) })"),
             "float32 2×1×2×1 [1, 22, 0, 20]");
  }

  void runsAScikitLearnPipeline() {
    const std::string stump =
        R"(nodes_treeids = [0,0,0], nodes_nodeids = [0,1,2], nodes_modes = ["BRANCH_LEQ","LEAF","LEAF"], nodes_featureids = [0,0,0],
      nodes_values = [0.5,0.0,0.0], nodes_truenodeids = [1,0,0], nodes_falsenodeids = [2,0,0], class_treeids = [0,0], class_nodeids = [1,2],
      class_ids = [0,0], class_weights = [0.25,0.75], classlabels_strings = ["no","yes"])";
    const std::string features =
        R"(<float[2,1] x = {nan,3}> { f = ai.onnx.ml.Imputer <imputed_value_floats = [1.0], replaced_value_float = nan> (x)
      s = ai.onnx.ml.Scaler <offset = [1.0], scale = [0.5]> (f) )";
    QCOMPARE(resultOfMl(features + "y, p = ai.onnx.ml.TreeEnsembleClassifier <" + stump + "> (s) }"),
             R"(string 2 ["no", "yes"])");
    QCOMPARE(resultOfMl(features + "l, p = ai.onnx.ml.TreeEnsembleClassifier <" + stump +
                        "> (s) y = ai.onnx.ml.ZipMap(p) }"),
             "float32 2×2 [0.75, 0.25, 0.25, 0.75]");
    QCOMPARE(resultOfMl(features +
                        "y = ai.onnx.ml.LinearRegressor <coefficients = [4.0], intercepts = [1.0]> (s) }"),
             "float32 2×1 [1, 5]");
    QCOMPARE(
        resultOfMl(
            R"(<string[2] x = {"b","z"}> { y = ai.onnx.ml.OneHotEncoder <cats_strings = ["a","b"]> (x) })"),
        "float32 2×2 [0, 1, 0, 0]");
  }

  void runsFunctionsWithoutInliningThem() {
    QCOMPARE(
        resultOf(
            R"(<float x = {-8}> { a = local.F <slope = 0.25> (x) y = local.F(a) } <domain: "local", opset_import: ["": 18]>
      F <slope: float = 0.5> (p, low) => (r) { q = LeakyRelu <alpha: float = @slope> (p) r = Clip(q, low) })"),
        "float32 scalar -1");
  }

  void shapesAreFollowedIntoLoopsAsFarAsTheyHold() {
    const Model model = modelOf(
        R"(g (int64 n, float[b,2] x) => (grown, same, all) { grown, same, all = Loop(n, , x, x) <body = body (int64 i, bool c, g, s) => (c, g2, s2, s) {
      g2 = Concat <axis = 1> (g, s)  s2 = Relu(s) }> })");
    FactTable facts(model);
    facts.inferAll();
    const auto typeOf = [&](const char* name) {
      return facts.of(valueNamed(model, name)).tensorType().toString();
    };
    QCOMPARE(typeOf("g2"), "float32 b×?");
    QCOMPARE(typeOf("same"), "float32 b×2");
    QCOMPARE(typeOf("all"), "float32 ?×b×2");
    QCOMPARE(run(model, {Tensor::scalar(std::int64_t{3}), randomFloats(0, {1, 2})})[0].shape(),
             (Shape{1, 8}));
  }

  void aLoopMayRunZeroTimesOrFillASequence() {
    QCOMPARE(resultOf("<int64 n = {0}> { y = Loop(n) <body = b (int64 i, bool c) => (c, int64 i) {}> }"),
             "int64 0 []");
    QCOMPARE(resultOf("<int64 n = {3}> { e = SequenceEmpty <dtype = 7> () l = Loop(n, , e) <body = b (int64 "
                      "i, bool c, s) => (c, t) { t = SequenceInsert(s, i) }> "
                      "y = ConcatFromSequence <axis = 0, new_axis = 1> (l) }"),
             "int64 3 [0, 1, 2]");
  }

  void moreScalesThanChannelsAreRefusedForEveryType() {
    const auto errorWith = [](const std::string& scales, ElementType type, int block) {
      return errorOf([&] {
        resultOf(fmt::format("<float[1,1] x = {{1}}, {} s = {{2, 4, 5}}> {{ y = "
                             "QuantizeLinear<output_dtype={}, block_size={}>(x, s) }}",
                             scales, static_cast<int>(type), block),
                 21);
      });
    };
    for (const ElementType type : {ElementType::UInt8, ElementType::Int4, ElementType::Float8E5M2})
      VERIFY_CONTAINS(errorWith("float[3]", type, 0), "3 scales or zero points for an axis of size 1");
    VERIFY_CONTAINS(errorWith("float[3,1]", ElementType::Float8E5M2, 2), "cannot convert 3 elements into 1");
  }

  void aSliceRefusesStepsOfAnotherType() {
    VERIFY_CONTAINS(errorOf([] {
                      resultOf(
                          "<float[3] x = {1, 2, 3}, int64[1] zero = {0}, int64[1] end = {3}, uint64[1] by = "
                          "{2}> { y = Slice(x, zero, end, zero, by) }");
                    }),
                    "must be lists of int32 or int64");
  }

  void errorsNameTheNodeOrTheInput() {
    const Model model = modelOf("g (int64[1] i) => (y) <float[2] t = {1,2}> { [lookup] y = Gather(t, i) }");
    QCOMPARE(errorOf([&] { run(model, {Tensor::list(Ints{2})}); }),
             "Gather 'lookup': the index 2 is out of range for a dimension of size 2");
    QCOMPARE(errorOf([&] { run(model, {Tensor::list(Ints{0, 1})}); }),
             "the input 'i' must be int64 1, but is int64 2");
    QCOMPARE(errorOf([] { resultOf("{ a = local.Odd() b = Gelu(a) y = ImageDecoder(b) }"); }),
             "the engine does not support local.Odd, Gelu at opset 18, ImageDecoder");
  }

  void arraysSurviveAnNpzFile() {
    const Scratch scratch;
    const NamedTensors arrays{{"a/b", randomFloats(0, {2, 3})},
                              {"empty", zeros(ElementType::Float16, {0, 2})},
                              {"flag", Tensor::scalar(true)},
                              {"words", Tensor::list<std::string>({"größe", ""})}};
    saveNpz(arrays, scratch.path("a.npz"));
    QVERIFY(loadNpz(scratch.path("a.npz")) == arrays);
    const std::string whole = scratch.read("a.npz");
    VERIFY_CONTAINS(errorOf([&] { loadNpz(scratch.write("cut.npz", whole.substr(0, 200))); }),
                    "cut.npz: is not an .npz archive, or is truncated");
    VERIFY_CONTAINS(errorOf([&] { loadNpz(scratch.write("one.npy", formatNpy(Tensor::scalar(true)))); }),
                    "is a single .npy array");
    for (std::size_t index = 0; index < whole.size(); index += 3) {
      std::string damaged = whole;
      damaged[index] = static_cast<char>(~damaged[index]);
      NamedTensors read;
      errorOf([&] { read = loadNpz(scratch.write("damaged.npz", damaged)); });
      QVERIFY(!read.contains("a/b") || read.at("a/b") == arrays.at("a/b"));
    }
  }

  void readsBigEndianAndColumnMajorArrays() {
    std::string content = formatNpy(Tensor::of<std::int16_t>({2, 3}, {256, 1024, 512, 1280, 768, 1536}));
    content.replace(content.find("<i2"), 1, ">").replace(content.find("False"), 5, "True ");
    QCOMPARE(describe(parseNpy(content)), "int16 2×3 [1, 2, 3, 4, 5, 6]");
  }
};

TEST_SUITE(ExecutorTest)
#include "executor_test.moc"

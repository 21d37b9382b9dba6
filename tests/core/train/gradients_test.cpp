#include <QRegularExpression>
#include <QTest>

#include "core/ops/gradients/rules.h"
#include "core/ops/training_domain.h"
#include "core/run/executor.h"
#include "core/tensor/convert.h"
#include "core/tensor/strided.h"
#include "core/train/network/differentiate.h"
#include "core/train/network/forward_graph.h"
#include "tests/support/suite.h"
#include "tests/support/training.h"

using namespace gw;
using namespace gw::testing;

namespace {

/// Inputs are written "a[2,3]", and are positive if their name is p or q. T is the type of floats.
struct GradientCase {
  std::string inputs;
  std::string body;
  int opset = 20;
};

std::string integers(const std::string& name, const std::string& values) {
  return fmt::format("{} = Constant <value = int64[{}] {{{}}}> () ", name,
                     std::ranges::count(values, ',') + 1, values);
}

std::vector<GradientCase> elementwiseCases() {
  std::vector<GradientCase> cases;
  for (const char* op : {"Abs",
                         "Ceil",
                         "Celu <alpha = 2.0>",
                         "Cos",
                         "Elu <alpha = 0.5>",
                         "Erf",
                         "Exp",
                         "Floor",
                         "Gelu",
                         "Gelu <approximate = \"tanh\">",
                         "HardSigmoid <alpha = 0.4>",
                         "HardSwish",
                         "Identity",
                         "LeakyRelu <alpha = 0.2>",
                         "Mish",
                         "Neg",
                         "Relu",
                         "Round",
                         "Selu",
                         "Sigmoid",
                         "Sign",
                         "Sin",
                         "Softplus",
                         "Softsign",
                         "Swish <alpha = 1.5>",
                         "Tanh",
                         "ThresholdedRelu <alpha = 0.5>"})
    cases.push_back({"a[5,7]", fmt::format("s = Add(a, a) y = {}(s)", op), 24});
  for (const char* op :
       {"Acos", "Asin", "Asinh", "Atan", "Atanh", "Cosh", "Sinh", "Tan", "Shrink <lambd = 0.3, bias = 0.1>"})
    cases.push_back({"a[3,4]", fmt::format("s = Softsign(a) y = {}(s)", op)});
  for (const char* op : {"Log", "Reciprocal", "Sqrt"})
    cases.push_back({"p[2,3]", fmt::format("y = {}(p)", op)});
  for (const char* op : {"Add", "Max", "Mean", "Min", "Mul", "PRelu", "Sub", "Sum"})
    cases.push_back({"a[2,3,4] b[3,1]", fmt::format("y = {}(a, b)", op)});
  cases.insert(cases.end(), {{"a[2,1] p[3]", "y = Div(a, p)"},
                             {"p[2,3] b[3]", "y = Pow(p, b)"},
                             {"p[2,3]", "e = Exp(p) y = Acosh(e)"},
                             {"a[2,3] p[3]", "y = Mod <fmod = 1> (a, p)"},
                             {"a[4,4] b[1] p[1]",
                              "e = Exp(p) n = ReduceMax <keepdims = 0> (e) m = Tanh(b) l = ReduceMax "
                              "<keepdims = 0> (m) s = Mul(a, n) y = Clip(s, l, n)"},
                             {"a[2,3]", "y = Affine <alpha = 2.0, beta = 1.0> (a)", 9},
                             {"a[2,3]", "y = com.microsoft.QuickGelu(a)"},
                             {"a[2,3] b[3]", "y = com.microsoft.BiasGelu(a, b)"},
                             {"a[2,3] b[3]", "y = com.microsoft.FastGelu(a, b)"},
                             {"a[2,3] b[3] c[2,3]", "y = com.microsoft.BiasAdd(a, b, c)"},
                             {"a[2,3]", integers("n", "3") + "y = Pow(a, n)"},
                             {"a[2,3] b[3]", "c = Less(a, b) y = Where(c, a, b)"},
                             {"a[4,4]", "low = Constant <value = T {-0.5}> () y = Clip(a, low)"},
                             {"a[4,4]", "y = Clip <min = -0.5, max = 1.0> (a)", 9},
                             {"a[3] b[3]", "c = CastLike(a, b) y = Mul(c, b)"}});
  return cases;
}

std::vector<GradientCase> layerCases() {
  return {
      {"a[3,4] b[4,5] c[5]", "y = Gemm <alpha = 0.5, beta = 2.0> (a, b, c)"},
      {"a[4,3] b[5,4] c[3,1]", "y = Gemm <transA = 1, transB = 1> (a, b, c)", 9},
      {"a[4,3] b[4,5]", "y = Gemm <transA = 1> (a, b)"},
      {"a[3,4] b[5,4]", "y = Gemm <transB = 1> (a, b)"},
      {"a[2,3,4] b[4,5]", "y = MatMul(a, b)"},
      {"a[2,1,3,4] b[3,4,2]", "y = MatMul(a, b)"},
      {"a[4] b[2,4,3]", "y = MatMul(a, b)"},
      {"a[2,3,4] b[4]", "y = MatMul(a, b)"},
      {"a[4] b[4]", "y = MatMul(a, b)"},
      {"a[2,3,4] b[2,5,4]", "y = Einsum <equation = \"bid,bjd->bij\"> (a, b)"},
      {"a[2,2,6,5] b[3,2,3,3] c[3]", "y = Conv <auto_pad = \"SAME_UPPER\", strides = [2,1]> (a, b, c)"},
      {"a[2,3,4,4] b[18,3,1,1]", "y = Conv(a, b)"},
      {"a[2,4,3,4] b[4,3,3,2] c[6]",
       "y = ConvTranspose <group = 2, strides = [2,3], pads = [1,0,1,1], output_padding = [1,0]> (a, b, c)"},
      {"a[1,2,5] b[2,2,3]", "y = ConvTranspose <dilations = [2]> (a, b)"},
      {"a[1,2,5,11]", "y = MaxPool <kernel_shape = [2,2], strides = [2,2]> (a)"},
      {"a[2,1,4,8]", "y = MaxPool <kernel_shape = [2,2], strides = [2,2]> (a)"},
      {"a[1,2,6,5]",
       "y = MaxPool <kernel_shape = [3,3], strides = [2,2], pads = [1,1,1,1], ceil_mode = 1> (a)"},
      {"a[1,2,6,5]", "y = AveragePool <kernel_shape = [3,2], strides = [2,2], pads = [1,1,1,1]> (a)"},
      {"a[1,2,6]", "y = AveragePool <kernel_shape = [3], pads = [1,1], count_include_pad = 1> (a)"},
      {"a[2,4,3,2] b[2,2,3,2] c[2,2,3,3]", "y = Attention <is_causal = 1> (a, b, c)", 23},
      {"a[1,3,8] b[1,4,4] c[1,4,6] m[3,4]",
       "y = Attention <q_num_heads = 4, kv_num_heads = 2, scale = 0.4> (a, b, c, m)", 23},
      {"a[1,2,2,6]",
       "c = Constant <value = T[1,2,2] {0.6, 0.8, 0, 1}> () s = Constant <value = T[1,2,2] {0.8, -0.6, 1, "
       "0}> () y = RotaryEmbedding <interleaved = 1, rotary_embedding_dim = 4> (a, c, s)",
       23},
      {"a[2,2,3,3]", "y = GlobalAveragePool(a)"},
      {"a[2,2,3,3]", "y = GlobalMaxPool(a)"}};
}

std::vector<GradientCase> normalizationCases() {
  const std::string statistics =
      "m = Constant <value = T[3] {0.1, -0.2, 0.3}> () v = Constant <value = T[3] {0.5, 1, 2}> () ";
  std::vector<GradientCase> cases{
      {"a[4,3,2] b[3] c[3]",
       statistics + "y, mm, vv = BatchNormalization <training_mode = 1> (a, b, c, m, v)"},
      {"a[5,3] b[3] c[3]", statistics + "y, mm, vv = BatchNormalization <training_mode = 1> (a, b, c, m, v)"},
      {"a[2,3,2,2] b[3] c[3]", statistics + "y = BatchNormalization(a, b, c, m, v)"},
      {"a[2,3,4] b[3,4] c[4]", "y = LayerNormalization <axis = 1> (a, b, c)"},
      {"a[2,3,4] b[4]", "y = RMSNormalization(a, b)", 23},
      {"a[2,3,4] b[4]", "y = SimplifiedLayerNormalization(a, b)"},
      {"a[2,3,5] b[3] c[3]", "y = InstanceNormalization(a, b, c)"},
      {"a[2,4,3] b[2] c[2]", "y = GroupNormalization <num_groups = 2> (a, b, c)", 18},
      {"a[2,4,3] b[4] c[4]", "y = GroupNormalization <num_groups = 2> (a, b, c)", 21},
      {"a[2,3,4]", "y = Softmax <axis = 1> (a)"},
      {"a[2,3,4]", "y = Softmax(a)", 11},
      {"a[3,19]", "y = Softmax(a)"},
      {"a[2,3,21] b[21] c[21]", "y = LayerNormalization(a, b, c)"},
      {"a[4,3] b[3,5]",
       "t = MatMul(a, b) l = Constant <value = T {-0.2}> () h = Constant <value = T {0.4}> () y = Clip(t, l, "
       "h)"},
      {"a[2,3,4]", "y = LogSoftmax(a)"},
      {"a[2,3]", "y = ReduceMean(a)", 13}};
  for (const char* op : {"ReduceL1", "ReduceL2", "ReduceLogSumExp", "ReduceMax", "ReduceMean", "ReduceMin",
                         "ReduceSum", "ReduceSumSquare"})
    cases.push_back({"a[2,3,4]", integers("n", "0,-1") + fmt::format("y = {} <keepdims = 0> (a, n)", op)});
  return cases;
}

std::vector<GradientCase> movementCases() {
  const std::string scales = "s = Constant <value = float[4] {1, 1, 2, 1.5}> () ";
  return {
      {"a[2,3,4]", integers("n", "0") + "f = Flatten(a) u = Unsqueeze(f, n) y = Squeeze(u, n)"},
      {"a[2,3,4]", integers("n", "4,-1") + "t = Transpose <perm = [1,2,0]> (a) y = Reshape(t, n)"},
      {"a[3,1]", integers("n", "2,3,4") + "y = Expand(a, n)"},
      {"a[2,3] b[2,1]", "y = Concat <axis = -1> (a, b, a)"},
      {"a[2,3] b[2,1]", "y = Concat <axis = 1> (a, b)", 9},
      {"a[2,6]", "u, y, w = Split <axis = 1, num_outputs = 3> (a)"},
      {"a[4,3]", integers("n", "1,-1,1") + "y = Gather(a, n)"},
      {"a[2,4,3]", integers("n", "3,0") + "y = Gather <axis = 1> (a, n)"},
      {"a[5]", integers("n", "1,4,1") + "y = GatherElements(a, n)"},
      {"a[3,2]", integers("n", "1") + "y = GatherND(a, n)"},
      {"a[5] b[2]", integers("n", "3,0") + "y = ScatterElements(a, n, b)"},
      {"a[3,2] b[2]", integers("n", "1") + "y = ScatterND(a, n, b)"},
      {"a[7,2]", integers("s", "5") + integers("e", "0") + integers("x", "0") + integers("t", "-2") +
                     "y = Slice(a, s, e, x, t)"},
      {"a[3,4]", integers("n", "1,-1,0,2") + "v = Constant <value = T {3}> () y = Pad(a, n, v)"},
      {"a[3,4]", integers("n", "1,2,0,2") + "y = Pad <mode = \"reflect\"> (a, n)"},
      {"a[3,4]", "y = Pad <pads = [1,0,0,1], value = 2.0> (a)", 9},
      {"a[2,2]", integers("n", "2,3") + "y = Tile(a, n)"},
      {"a[3,3]", "y = Trilu(a)"},
      {"a[3,2]", integers("n", "2,3") + "y = ReverseSequence(a, n)"},
      {"a[1,4,2,2]", "y = DepthToSpace <blocksize = 2> (a)"},
      {"a[1,1,4,2]", "y = SpaceToDepth <blocksize = 2> (a)"},
      {"a[1,2,3,4]", scales + "y = Resize(a, , s)"},
      {"a[2,1,3,4]",
       scales + R"(y = Resize <mode = "linear", coordinate_transformation_mode = "align_corners"> (a, , s))"},
      {"a[1,2,5,4]", scales + "y = Resize <mode = \"cubic\"> (a, , s)"},
      {"a[1,2,3,4]", scales + "y = Upsample(a, s)", 9}};
}

std::vector<GradientCase> recurrentCases() {
  const std::string lengths = "n = Constant <value = int32[3] {4, 1, 3}> () ";
  std::vector<GradientCase> cases{
      {"a[3,2,2] b[1,12,2] c[1,12,3]", "y = LSTM <hidden_size = 3> (a, b, c)"},
      {"a[3,2,2] b[1,12,2] c[1,12,3]", "s, h, y = LSTM <hidden_size = 3, direction = \"reverse\"> (a, b, c)"},
      {"a[3,2,2] b[1,3,2] c[1,3,3]", "s, y = RNN <hidden_size = 3, activations = [\"Relu\"]> (a, b, c)"},
      {"a[3,4,2] b[2,8,2] c[2,8,2] d[2,16] e[3,2,2] f[3,2,2]",
       lengths +
           "y = LSTM <hidden_size = 2, direction = \"bidirectional\", layout = 1> (a, b, c, d, n, e, f)"}};
  for (const auto& [cell, gates] :
       {std::pair("RNN <", 2), {"GRU <", 6}, {"GRU <linear_before_reset = 1,", 6}, {"LSTM <", 8}}) {
    cases.push_back(
        {fmt::format("a[4,3,3] b[2,{0},3] c[2,{0},2] d[2,{1}] e[2,3,2]", gates, 2 * gates),
         lengths +
             fmt::format(
                 "s, h = {} hidden_size = 2, direction = \"bidirectional\"> (a, b, c, d, n, e) y = Add(s, h)",
                 cell)});
  }
  return cases;
}

std::vector<GradientCase> allCases() {
  std::vector<GradientCase> all;
  for (const auto some : {elementwiseCases, layerCases, normalizationCases, movementCases, recurrentCases})
    std::ranges::copy(some(), std::back_inserter(all));
  return all;
}

Model modelIn(const QString& type, const GradientCase& given) {
  const QString inputs = QString::fromStdString(given.inputs)
                             .replace(' ', ", ")
                             .replace(QRegularExpression(R"((\w+)(\[.*?\]))"), "T\\2 \\1");
  Model model = modelOf(QString("g (%1) => (T[] y) { %2 }")
                            .arg(inputs, given.body.c_str())
                            .replace(QRegularExpression(R"(\bT\b)"), type)
                            .toStdString(),
                        given.opset);
  Editor(model).setOpset("com.microsoft", 1);
  return model;
}

/// Of the output times a random tensor, by each input, as the reduced gradient graph computes them.
std::vector<Tensor> gradientsOf(Model model, const std::vector<Tensor>& inputs, const Tensor& seed) {
  Editor editor(model);
  editor.setOpset(kTrainingDomain, kTrainingOpset);
  Tape tape(editor);
  tape.facts().inferAll();
  std::vector<ValueId> sources;
  std::ranges::transform(model.graph().inputs, std::back_inserter(sources), &Port::value);
  const std::vector<ValueId> gradients =
      differentiate(tape, model.graph().outputs[0].value, tape.constant(seed), sources);
  for (std::size_t index = 0; index < sources.size(); ++index)
    editor.addPort(PortSide::Output,
                   {tape.add("Identity", {gradients[index] ? gradients[index]
                                                           : tape.zerosShaped(inputs[index].shape())})});
  const std::vector<Tensor> outputs = run(reducedForTraining(model, {}), inputs);
  return {outputs.begin() + 1, outputs.end()};
}

/// Central differences in float64, whose kernels share no code with those of float32. Empty if all agree.
std::string disagreementOf(const GradientCase& given) {
  constexpr double kStep = 1e-6;
  Random random(11);
  const Model precise = modelIn("double", given);
  std::vector<Tensor> inputs;
  std::vector<Tensor> wide;
  for (const Port& port : precise.graph().inputs) {
    inputs.push_back(randomFloats(*toNumbers(*port.declared.shape), random,
                                  precise.value(port.value).name >= "p" ? 0.5 : -2, 2));
    wide.push_back(convert(inputs.back(), ElementType::Float64));
  }
  const Tensor seed = randomFloats(run(precise, wide).front().shape(), random);
  const std::vector<Tensor> gradients = gradientsOf(modelIn("float", given), inputs, seed);
  for (std::size_t input = 0; input < inputs.size(); ++input) {
    if (gradients[input].shape() != inputs[input].shape())
      return fmt::format("{}: input {} has the wrong shape", given.body, input);
    for (std::int64_t index = 0; index < inputs[input].count(); ++index) {
      double& element = wide[input].writable<double>()[index];
      const auto lossAt = [&, original = element](double change) {
        element = original + change;
        const std::vector<double> y = toVector<double>(run(precise, wide).front());
        element = original;
        return std::inner_product(y.begin(), y.end(), seed.values<float>().begin(), 0.0);
      };
      const double expected = (lossAt(kStep) - lossAt(-kStep)) / (2 * kStep);
      const double found = gradients[input].values<float>()[index];
      if (std::isnan(found) || std::abs(found - expected) > 1e-4 * (1 + std::abs(expected)))
        return fmt::format("{}; {}: element {} of input {} is {}, not {}", given.inputs, given.body, index,
                           input, found, expected);
    }
  }
  return "";
}

GradientCase randomConvolution(Random& random) {
  const std::int64_t rank = random.integer(1, 3);
  const std::int64_t groups = random.integer(1, 2);
  const bool hasStrides = random.chance(0.5);
  const auto list = [&](std::int64_t count, std::int64_t least, std::int64_t most) {
    return join(Ints(count), ",", [&](std::int64_t) { return std::to_string(random.integer(least, most)); });
  };
  const std::int64_t inputs = random.integer(1, 2);
  const std::int64_t outputs = groups * random.pick(Ints{1, 3, 17, rank == 1 ? 70 : 2});
  return {
      fmt::format("a[2,{},{}] b[{},{},{}] c[{}]", groups * inputs, list(rank, 5, rank == 3 ? 5 : 8), outputs,
                  inputs, list(rank, 1, 3), outputs),
      fmt::format("y = Conv <group = {}, strides = [{}], dilations = [{}], pads = [{}]> (a, b, c)", groups,
                  list(rank, 1, hasStrides ? 3 : 1), list(rank, 1, 2), list(2 * rank, 0, rank == 3 ? 1 : 2))};
}

}  // namespace

class GradientsTest : public QObject {
  Q_OBJECT

 private slots:
  void agreeWithFiniteDifferences_data() {
    QTest::addColumn<std::size_t>("index");
    const std::vector<GradientCase> cases = allCases();
    for (std::size_t index = 0; index < cases.size(); ++index) QTest::addRow("%zu", index) << index;
  }

  void agreeWithFiniteDifferences() {
    QFETCH(std::size_t, index);
    QCOMPARE(disagreementOf(allCases()[index]).c_str(), "");
  }

  void everyRuleHasACase() {
    const std::string bodies = join(allCases(), " ", [](const GradientCase& one) { return one.body; });
    QStringList untested;
    for (const OperatorDefinition* definition : OperatorRegistry::standard().all()) {
      if (!definition->gradient.apply) continue;
      const QString name = QString::fromStdString(std::string(definition->name));
      if (!QString::fromStdString(bodies).contains(QRegularExpression("(= |\\.)" + name + "[ (]")))
        untested << name;
    }
    untested.sort();
    // The first shares its rule with CastLike, and the others are random.
    QCOMPARE(untested.join(' '), "Cast KeyedDropout RandomNormalLike RandomUniformLike");
  }

  void convolutionsOfAnyGeometryAgree() {
    Random random(1);
    for (int trial = 0; trial < 25; ++trial) QCOMPARE(disagreementOf(randomConvolution(random)).c_str(), "");
  }

  void convolutionsWithFewGradientsAgree() {
    const std::string everyFifth = integers("s", "1") + integers("e", "2000") + integers("x", "-1") +
                                   integers("n", "5") + "y = Slice(t, s, e, x, n)";
    for (const auto& [inputs, attributes] :
         {std::pair("a[2,16,3,6] b[2,16,3,3] c[2]", "pads = [1,1,1,1]"),
          {"a[1,34,2,12] b[2,17,2,5] c[2]", "group = 2, strides = [1,2], pads = [0,2,1,2]"},
          {"a[2,16,9] b[3,16,2] c[3]", "dilations = [2]"}}) {
      const GradientCase given{inputs, fmt::format("t = Conv <{}> (a, b, c) {}", attributes, everyFifth)};
      QCOMPARE(disagreementOf(given).c_str(), "");
    }
    // A plane with more places than the kernel takes at once.
    const Tensor x = Tensor::of<float>({1, 16, 1100}, std::vector<float>(17600, 2));
    const std::vector<Tensor> gradients =
        gradientsOf(modelIn("float", {"a[1,16,1100] b[1,16,1]", "t = Conv(a, b) " + everyFifth}),
                    {x, zeros(ElementType::Float32, {1, 16, 1})},
                    Tensor::of<float>({1, 1, 220}, std::vector<float>(220, 1)));
    QCOMPARE(toVector<float>(gradients[1]), std::vector<float>(16, 440));
  }

  void dropoutPassesTheGradientThroughItsOwnMask() {
    Model model = modelOf(
        "g (float[1000] a) => (float[1000] y) { k = Constant <value = int64[2] {5, 0}> () y = "
        "graphwright.training.KeyedDropout <ratio = 0.25> (a, k) }");
    Editor(model).setOpset(kTrainingDomain, kTrainingOpset);
    const Tensor ones = Tensor::list(std::vector<float>(1000, 1));
    const Tensor mask = run(model, {ones}).front();
    QVERIFY(gradientsOf(model, {ones}, ones).front() == mask);
    const auto dropped = std::ranges::count(mask.values<float>(), 0.0F);
    QVERIFY(dropped > 200 && dropped < 300);
    QCOMPARE(std::ranges::max(mask.values<float>()), 1 / 0.75F);
  }

  void theFirstOfEqualElementsWinsAPool() {
    const Model model = modelOf(
        "g (float[1,1,2,8] a) => (float[1,1,1,4] y) { y = MaxPool <kernel_shape = [2,2], strides = [2,2]> "
        "(a) }");
    const Tensor x = Tensor::of<float>({1, 1, 2, 8}, {1, 1, 0, 1, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 0, 1});
    QCOMPARE(toVector<float>(gradientsOf(model, {x}, Tensor::of<float>({1, 1, 1, 4}, {1, 2, 3, 4})).front()),
             (std::vector<float>{1, 0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 3, 0, 0, 4}));
  }

  void passingOverZerosChangesNoProduct() {
    Random random(2);
    for (int trial = 0; trial < 24; ++trial) {
      const std::int64_t rows = random.pick(Ints{3, 64, 300});
      const std::int64_t depth = random.integer(1, 150);
      const std::int64_t columns = random.integer(120, 300);
      const Model model =
          modelOf(fmt::format("g (float[] a, float[] b) => (float[] y) {{ r = Relu(a) y = Gemm <transA = {}, "
                              "transB = {}> (r, b) }}",
                              trial % 2, trial / 2 % 2));
      const NamedTensors inputs{
          {"a", randomFloats(trial % 2 == 1 ? Shape{depth, rows} : Shape{rows, depth}, random, -2, 1)},
          {"b", randomFloats(trial / 2 % 2 == 1 ? Shape{columns, depth} : Shape{depth, columns}, random)}};
      QVERIFY(largestGap(Executor(model).run(inputs, {.skipsZeros = true}), Executor(model).run(inputs)) <
              1e-4);
    }
  }

  void namesEveryOperatorThatHasNoGradient() {
    const Model model =
        modelOf("g (float[2] a) => (float[2] y) { t = Hardmax(a) r = Relu(t) y = LpNormalization(r) }");
    const Tensor x = Tensor::list<float>({0, 0});
    VERIFY_CONTAINS(errorOf([&] { gradientsOf(model, {x}, x); }),
                    "there is no gradient for Hardmax (at 't'), LpNormalization (at 'y')");
  }
};

TEST_SUITE(GradientsTest)
#include "gradients_test.moc"

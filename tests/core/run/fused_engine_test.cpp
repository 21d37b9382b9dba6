#include <QTest>

#include "core/run/difference.h"
#include "core/run/engine.h"
#include "core/run/trial_inputs.h"
#include "core/samples/samples.h"
#include "core/tensor/convert.h"
#include "core/train/network/training_graph.h"
#include "tests/support/random_graphs.h"
#include "tests/support/suite.h"
#include "tests/support/training.h"

using namespace gw;
using namespace gw::testing;

namespace {

/// Writes a graph in ONNX text, with seeded weights.
class LayerText {
 public:
  explicit LayerText(std::uint64_t seed) : random(seed) {}

  std::string floats(const Shape& shape, double low = -0.5, double high = 0.5) {
    weights_.push_back(weightText(fmt::format("w{}", weights_.size()), shape, low, high));
    return fmt::format("w{}", weights_.size() - 1);
  }

  std::string numbers(const std::string& type, const Shape& shape, const std::function<double()>& next) {
    std::vector<double> values(elementCount(shape));
    std::ranges::generate(values, next);
    weights_.push_back(fmt::format(
        "{}{} w{} = {{{}}}", type, shape.empty() ? "" : fmt::format("[{}]", listOf(shape)), weights_.size(),
        join(values, ",", [](double value) { return fmt::format("{:.9g}", value); })));
    return fmt::format("w{}", weights_.size() - 1);
  }

  std::string scalar(const std::string& type, double value) {
    return numbers(type, {}, [=] { return value; });
  }

  std::string bytes(const std::string& type, const Shape& shape) {
    return numbers(type, shape,
                   [&] { return static_cast<double>(random.integer(0, 255) - (type == "int8" ? 128 : 0)); });
  }

  std::string add(const std::string& call) {
    body_ += fmt::format("t{} = {}\n", ++count_, call);
    return fmt::format("t{}", count_);
  }

  /// Attributes that keep at least one output along each axis of at least five, and the kernel.
  std::pair<std::string, Shape> window(std::size_t axes, bool mayDilate = true) {
    if (random.chance(0.3)) return {fmt::format("pads = [{}]", listOf(Ints(2 * axes, 1))), Shape(axes, 3)};
    Shape kernel(axes);
    Ints strides(axes);
    Ints dilations(axes);
    Ints pads(2 * axes);
    for (std::size_t axis = 0; axis < axes; ++axis) {
      kernel[axis] = random.integer(1, 3);
      strides[axis] = random.integer(1, 2);
      dilations[axis] = mayDilate ? random.integer(1, 2) : 1;
      for (const std::size_t side : {axis, axis + axes}) pads[side] = random.integer(0, kernel[axis] - 1);
    }
    return {fmt::format("pads = [{}], strides = [{}], dilations = [{}]", listOf(pads), listOf(strides),
                        listOf(dilations)),
            kernel};
  }

  Model finish(const std::string& input, const std::string& output = "y") {
    return modelOf(fmt::format("g ({} x) => ({}) <{}> {{ {} y = Identity(t{}) }}", input, output,
                               join(weights_, ", "), body_, count_),
                   19, 9);
  }

  static std::string listOf(const Ints& sizes) {
    return join(sizes, ",", [](std::int64_t size) { return std::to_string(size); });
  }

  Random random;

 private:
  std::vector<std::string> weights_;
  std::string body_;
  int count_ = 0;
};

Shape joined(Shape front, const Shape& back) {
  front.insert(front.end(), back.begin(), back.end());
  return front;
}

/// A pointwise layer, then any convolution with any tail, and perhaps a pool.
std::string addConvolutions(LayerText& net, std::int64_t given, std::size_t axes, std::int64_t& filters) {
  Random& random = net.random;
  const std::int64_t channels = random.pick(Ints{4, 7, 24, 38});
  std::string x = net.add(fmt::format("Conv(x, {})", net.floats(joined({channels, given}, Shape(axes, 1)))));
  const std::int64_t groups = random.pick(Ints{1, 1, 1, channels, channels % 2 == 0 ? 2 : 1});
  filters = groups == channels ? channels : groups * random.pick(Ints{1, 5, 24, 41});
  const auto [attributes, kernel] = net.window(axes);
  const std::string bias = random.chance(0.5) ? ", " + net.floats({filters}) : "";
  x = net.add(fmt::format("Conv <group = {}, {}> ({}, {}{})", groups, attributes, x,
                          net.floats(joined({filters, channels / groups}, kernel), -0.2, 0.2), bias));
  if (random.chance(0.5))
    x = net.add(fmt::format("BatchNormalization({}, {}, {}, {}, {})", x, net.floats({filters}),
                            net.floats({filters}), net.floats({filters}), net.floats({filters}, 0.5, 1)));
  if (random.chance(0.5))
    x = net.add(fmt::format(
        "Add({}, {})", x,
        net.add(fmt::format("Conv({}, {})", x, net.floats(joined({filters, filters}, Shape(axes, 1)))))));
  if (random.chance(0.25)) x = net.add(fmt::format("Mul({}, {})", x, net.add(fmt::format("Sigmoid({})", x))));
  x = net.add(random.pick(
      std::vector{fmt::format("Relu({})", x),
                  fmt::format("Clip({}, {}, {})", x, net.scalar("float", -0.1), net.scalar("float", 0.4)),
                  fmt::format("Tanh({})", x),
                  fmt::format("Mul({}, {})", x, net.floats(joined({filters}, Shape(axes, 1))))}));
  if (random.chance(0.4))
    x = net.add(fmt::format("MaxPool <kernel_shape = [{0}], strides = [{0}], pads = [{1}]> ({2})",
                            LayerText::listOf(Ints(axes, 2)), LayerText::listOf(Ints(2 * axes, 1)), x));
  return x;
}

Shape someImages(Random& random) {
  Shape shape{random.integer(1, 3), random.integer(1, 5), random.integer(5, 15)};
  if (random.chance(0.8)) shape.push_back(random.integer(5, 15));
  return shape;
}

}  // namespace

class FusedEngineTest : public QObject {
  Q_OBJECT

  /// What differs from the run node by node, on one thread or on two; empty if nothing does.
  static std::string complaintAbout(const Model& model, const NamedTensors& inputs) {
    const NamedTensors expected = Executor(model).run(inputs);
    Engine engine(model);
    const NamedTensors actual = engine.run(inputs);
    if (!engine.program()) return "it was not fused";
    for (const int threads : {1, 2}) {
      if (engine.run(inputs, {.threads = threads}) != actual) return "another run gave other bits";
    }
    for (const auto& [name, tensor] : expected) {
      if (const Difference difference = differenceOf(tensor, actual.at(name), 1e-4);
          !difference.complaint.empty())
        return fmt::format("{} {} in {}", name, difference.complaint, listing(model).toStdString());
    }
    return {};
  }

  static std::string stepsOf(const Model& model, const NamedTensors& inputs) {
    Engine engine(model);
    std::vector<std::string> steps;
    engine.runInPlace(inputs, {}, [&](std::span<const NodeId> nodes, double) {
      steps.push_back(join(nodes, "+", [&](NodeId id) { return model.node(id).opType; }));
    });
    return join(steps, " ");
  }

 private slots:
  void aLayerTakesItsNormResidualAndActivation() {
    const Model model =
        modelOf(fmt::format("g (float[1,4,1,1] x) => (y) <{}, {}> {{ a = Conv(x, w) b = "
                            "BatchNormalization(a, v, v, v, v) c = Add(x, b) y = Relu(c) }}",
                            weightText("w", {4, 4, 1, 1}), weightText("v", {4}, 0.5, 1)));
    QCOMPARE(stepsOf(model, trialInputs(model, {}, 0)), "Conv+BatchNormalization+Add+Relu");
  }

  void aQuantizedLayerIsOneStep() {
    const Model model = modelOf(kQuantizedResidual);
    QCOMPARE(stepsOf(model, trialInputs(model, {}, 0)),
             "MatMul+Relu+QuantizeLinear DequantizeLinear DequantizeLinear Add QuantizeLinear");
  }

  void aSwishIsPartOfItsLayerOverTheWholeRange() {
    const Model model = modelOf(R"(g (float[1,1,8] x) => (y) <float[1,1,1] w = {1}> {
        a = Conv(x, w) s = Sigmoid(a) y = Mul(s, a) })");
    const NamedTensors inputs{{"x", Tensor::of<float>({1, 1, 8}, {-1e30F, -100, -10, -1, 0, 2, 100, NAN})}};
    QCOMPARE(stepsOf(model, inputs), "Conv+Sigmoid+Mul");
    const std::vector<float> y = toVector<float>(Engine(model).run(inputs).at("y"));
    for (std::size_t at = 0; at < 7; ++at) {
      const double x = inputs.at("x").values<float>()[at];
      QVERIFY(std::abs(y[at] - x / (1 + std::exp(-x))) <= 1e-6 * std::abs(y[at]) + 1e-38);
    }
    QVERIFY(std::isnan(y.back()));
  }

  void integerSumsDoNotSaturate() {
    const Model model = modelOf(
        R"(g (uint8[1,4] x) => (y) <float one = {1}, float large = {1024}, uint8 u = {0}, int8 z = {0},
        int8[4,2] w = {127, -128, 127, -128, 127, -128, 127, -128}> { y = QLinearMatMul(x, one, u, w, one, z, large, z) })");
    const NamedTensors inputs{{"x", Tensor::of<std::uint8_t>({1, 4}, {255, 255, 255, 255})}};
    QCOMPARE(stepsOf(model, inputs), "QLinearMatMul");
    QCOMPARE(formatElements(Engine(model).run(inputs).at("y"), 2), "[127, -128]");
  }

  void whatHasNoFixedSizesRunsNodeByNode() {
    const Model model = modelOf("g (float[n] x) => (y) { y = NonZero(x) }");
    Engine engine(model);
    QCOMPARE(formatElements(engine.run({{"x", Tensor::list<float>({0, 3, 0, 1})}}).at("y"), 9), "[1, 3]");
    QVERIFY(!engine.program());
  }

  void otherSizesAndDefaultsAreFollowed() {
    const Model model = modelOf("g (float[n] x, float k) => (y) <float k = {2}> { y = Mul(x, k) }");
    Engine engine(model);
    QCOMPARE(formatElements(engine.run({{"x", Tensor::list<float>({1})}}).at("y"), 9), "[2]");
    QCOMPARE(formatElements(
                 engine.run({{"x", Tensor::list<float>({1, 2})}, {"k", Tensor::scalar(3.0F)}}).at("y"), 9),
             "[3, 6]");
  }

  void randomGraphsAndSamplesAgreeWithThePlainRun() {
    for (std::uint64_t seed = 0; seed < 100; ++seed) {
      const Model model = randomGraph(seed, 8, std::array{11, 14, 18, 23}[seed % 4]);
      const std::string complaint = complaintAbout(model, trialInputs(model, {.dims = {{"n", 3}}}, seed));
      QVERIFY2(complaint.empty() || complaint == "it was not fused", complaint.c_str());
    }
    for (const char* name : {"residual_cnn", "channels_last_cnn", "transformer_block"}) {
      const Model model = sampleNamed(name).build();
      QCOMPARE(complaintAbout(model, trialInputs(model, sizeCandidates(model, {}).front(), 0)), "");
    }
  }

  void convolutionsAgree() {
    for (std::uint64_t seed = 0; seed < 250; ++seed) {
      LayerText net(seed);
      const Shape shape = someImages(net.random);
      const std::size_t axes = shape.size() - 2;
      std::int64_t filters = 0;
      const std::string x = addConvolutions(net, shape[1], axes, filters);
      const auto [attributes, kernel] = net.window(axes);
      if (seed % 5 == 0) net.add(fmt::format("Concat <axis = {0}> ({1}, {1})", net.random.integer(-1, 2), x));
      if (seed % 5 == 1) net.add(fmt::format("GlobalAveragePool({})", x));
      if (seed % 5 == 2)
        net.add(fmt::format("ConvTranspose <strides = [{}]> ({}, {})", LayerText::listOf(Ints(axes, 2)), x,
                            net.floats(joined({filters, 9}, kernel))));
      const Model model = net.finish(fmt::format("float[{}]", LayerText::listOf(shape)));
      QCOMPARE(complaintAbout(model, trialInputs(model, {}, seed)), "");
    }
  }

  void denseAndRecurrentLayersAgree() {
    for (std::uint64_t seed = 0; seed < 60; ++seed) {
      LayerText net(seed);
      const Shape shape{net.random.integer(1, 30), net.random.integer(1, 8),
                        net.random.pick(Ints{3, 33, 700})};
      const std::int64_t width = net.random.pick(Ints{4, 19, 150});
      std::string x = net.add(fmt::format("MatMul(x, {})", net.floats({shape[2], width}, -0.1, 0.1)));
      x = net.add(fmt::format("Relu({})", net.add(fmt::format("Add({}, {})", net.floats({width}), x))));
      const std::string direction = std::array{"forward", "reverse", "bidirectional"}.at(seed % 3);
      const std::int64_t ways = seed % 3 == 2 ? 2 : 1;
      const std::int64_t size = net.random.pick(Ints{1, 6, 40});
      net.add(fmt::format("LSTM <hidden_size = {}, direction = \"{}\"> ({}, {}, {}, {}, , {})", size,
                          direction, x, net.floats({ways, 4 * size, width}),
                          net.floats({ways, 4 * size, size}, -0.2, 0.2), net.floats({ways, 8 * size}),
                          net.floats({ways, shape[1], size})));
      const Model model = net.finish(fmt::format("float[{}]", LayerText::listOf(shape)));
      QCOMPARE(complaintAbout(model, trialInputs(model, {}, seed)), "");
    }
  }

  void batchedProductsReadAndWriteThroughTransposes() {
    for (std::uint64_t seed = 0; seed < 120; ++seed) {
      Random random(seed);
      const auto size = [&] { return random.pick(Ints{1, 5, 18, 40}); };
      const Shape sizes{size(), size(), size()};
      std::array<Ints, 3> orders;
      for (Ints& order : orders) {
        order = {0, 1, 2, 3};
        std::swap(order[random.integer(0, 3)], order[random.integer(0, 3)]);
        std::swap(order[random.integer(1, 3)], order[random.integer(1, 3)]);
      }
      std::array<Shape, 2> stored{Shape(4), Shape(4)};
      for (const std::size_t side : {0, 1}) {
        const Shape seen{2, 3, sizes[side], sizes[side + 1]};
        for (std::size_t axis = 0; axis < 4; ++axis) stored.at(side)[orders.at(side)[axis]] = seen[axis];
      }
      const auto text = LayerText::listOf;
      const Model model = modelOf(
          fmt::format("g (float[{}] a, float[{}] b) => (y) {{ l = Transpose <perm = [{}]> (a) r = Transpose "
                      "<perm = [{}]> (b) "
                      "p = MatMul(l, r) y = Transpose <perm = [{}]> (p) }}",
                      text(stored[0]), text(stored[1]), text(orders[0]), text(orders[1]), text(orders[2])));
      QCOMPARE(complaintAbout(model, trialInputs(model, {}, seed)), "");
    }
  }

  void productsOverManyRowsAgree() {
    for (const auto& [left, right] : {std::pair(5, 7), {200, 9}, {9, 450}}) {
      for (const char* ending : {"Identity", "Transpose"}) {
        const Model model = modelOf(fmt::format(
            "g (float[600,{}] a, float[600,{}] b) => (y) {{ p = Gemm <transA = 1> (a, b) y = {}(p) }}", left,
            right, ending));
        const NamedTensors inputs = trialInputs(model, {}, 0);
        QVERIFY(largestGap(Engine(model).run(inputs, {.threads = 2}), Executor(model).run(inputs)) < 1e-3);
        QCOMPARE(complaintAbout(model, inputs), "");
      }
    }
  }

  void aResultLiesOverAnInputOnlyWhenNothingElseReadsThat() {
    const Model model = modelOf(
        "g (float[99] x) => (y, b) { a = Neg(x) b = Abs(a) c = Exp(b) d = Tanh(a) y = Sum(c, d, c) }");
    QCOMPARE(complaintAbout(model, trialInputs(model, {}, 0)), "");
  }

  void integerLayersAreWithinOneStepOfTheirFloats() {
    for (std::uint64_t seed = 0; seed < 150; ++seed) {
      LayerText net(seed);
      Shape shape = someImages(net.random);
      const std::int64_t channels = shape[1] = net.random.pick(Ints{1, 3, 16, 37});
      const std::int64_t groups = seed % 3 == 0 ? channels : 1;
      const std::int64_t filters = groups > 1 ? channels : net.random.pick(Ints{2, 17, 70});
      const std::string type = seed % 2 == 0 ? "int8" : "uint8";
      const auto [attributes, kernel] = net.window(shape.size() - 2);
      const std::string scales = net.floats({filters}, 0.001, 0.002);
      const std::string weights = net.add(fmt::format(
          "DequantizeLinear <axis = 0> ({}, {}, {})",
          net.bytes(type, joined({filters, channels / groups}, kernel)), scales, net.bytes(type, {filters})));
      const std::string bias =
          seed % 4 == 0 ? net.floats({filters})
                        : net.add(fmt::format(
                              "DequantizeLinear <axis = 0> ({}, {})",
                              net.numbers("int32", {filters},
                                          [&] { return static_cast<double>(net.random.integer(-999, 999)); }),
                              scales));
      const std::string x = net.add(fmt::format(
          "DequantizeLinear(x, {}, {})", net.scalar("float", seed % 4 == 1 ? 1 : 0.1), net.bytes(type, {})));
      std::string y =
          net.add(fmt::format("Conv <group = {}, {}> ({}, {}, {})", groups, attributes, x, weights, bias));
      if (seed % 5 == 0) y = net.add(fmt::format("Relu({})", y));
      net.add(fmt::format("QuantizeLinear({}, {}, {})", y, net.scalar("float", 0.37),
                          net.bytes(seed % 7 < 3 ? "int8" : "uint8", {})));
      const Model model = net.finish(fmt::format("{}[{}]", type, LayerText::listOf(shape)));
      const NamedTensors inputs{{"x", convert(randomFloats(shape, net.random, type == "int8" ? -128 : 0,
                                                           type == "int8" ? 127 : 255),
                                              type == "int8" ? ElementType::Int8 : ElementType::UInt8)}};
      QVERIFY(stepsOf(model, inputs).find("+QuantizeLinear") != std::string::npos);
      const Ints expected = toVector<std::int64_t>(Executor(model).run(inputs).at("y"));
      const Ints actual = toVector<std::int64_t>(
          Engine(model).run(inputs, {.threads = 1 + static_cast<int>(seed % 2)}).at("y"));
      std::size_t off = 0;
      for (std::size_t at = 0; at < expected.size(); ++at) {
        QVERIFY2(std::abs(expected[at] - actual[at]) <= 1, qPrintable(listing(model)));
        off += expected[at] == actual[at] ? 0 : 1;
      }
      QVERIFY(off <= 1 + expected.size() / 200);
    }
  }

  void gradientsAgree() {
    for (std::uint64_t seed = 0; seed < 60; ++seed) {
      LayerText net(seed);
      const Shape shape = someImages(net.random);
      std::int64_t filters = 0;
      const std::string pooled = net.add(
          fmt::format("GlobalAveragePool({})", addConvolutions(net, shape[1], shape.size() - 2, filters)));
      net.add(fmt::format("MatMul({}, {})", net.add(fmt::format("Flatten({})", pooled)),
                          net.floats({filters, 3})));
      const Shape sample(shape.begin() + 1, shape.end());
      const Dataset data = randomData(20, sample, 3);
      const auto task =
          taskOf(net.finish(fmt::format("float[n,{}]", LayerText::listOf(sample)), "float[n,3] y"), data,
                 {.batch = 6});
      const Model graph = buildTrainingGraph(*task, 6, true, {}).model;
      NamedTensors inputs = trialInputs(graph, {}, seed);
      inputs[kTargetsInput] = Tensor::of<std::int64_t>({6, 1}, {0, 1, 2, 2, 1, 0});
      const NamedTensors expected = Executor(graph).run(inputs);
      const NamedTensors actual =
          Engine(graph, true).run(inputs, {.threads = 1 + static_cast<int>(seed % 2)});
      double steepest = 0;
      for (const auto& [name, tensor] : expected) {
        if (!name.ends_with(".gradient")) continue;
        for (const float slope : tensor.values<float>())
          steepest = std::max<double>(steepest, std::abs(slope));
      }
      for (const auto& [name, tensor] : expected) {
        // A bias before a norm has no gradient but the rounding of the others.
        const Difference difference = differenceOf(tensor, actual.at(name), 2e-3);
        QVERIFY2(difference.complaint.empty() || difference.largest < 1e-4 * steepest,
                 qPrintable(QString::fromStdString(name + difference.complaint) + listing(graph)));
      }
    }
  }
};

TEST_SUITE(FusedEngineTest)
#include "fused_engine_test.moc"

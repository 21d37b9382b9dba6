#include <QTest>

#include "core/memory/tflite_micro.h"
#include "core/onnx/model_file.h"
#include "core/stages/analysis.h"
#include "core/stages/memory_study.h"
#include "core/tensor/convert.h"
#include "tests/support/networks.h"
#include "tests/support/suite.h"
#include "tests/support/tflite_files.h"

using namespace gw;
using namespace gw::testing;

class TfliteTest : public QObject {
  Q_OBJECT

  static Tensor counting(const Shape& shape) {
    std::vector<float> numbers(elementCount(shape));
    std::iota(numbers.begin(), numbers.end(), 1.0F);
    return Tensor::of(shape, numbers);
  }

  /// What one operator makes of 1, 2, 3 and so on. `add` is given the input and the output.
  static QString resultOf(const Shape& from, const Shape& to,
                          const std::function<void(TfliteWriter&, int, int)>& add) {
    TfliteWriter file;
    const int x = file.floats("x", from);
    const int y = file.floats("y", to);
    add(file, x, y);
    return describe(run(parseModel(file.finish({x}, {y})), {counting(from)}).front());
  }

 private slots:
  void samePaddingPutsTheOddPixelLast() {
    QCOMPARE(resultOf({1, 1, 4, 1}, {1, 1, 2, 1},
                      [](TfliteWriter& file, int x, int y) {
                        file.add(TfliteWriter::Conv,
                                 {x, file.stored(Tensor::of<float>({1, 1, 3, 1}, {1, 10, 100}))}, {y},
                                 flat::CreateConv(file.flat, 0, 2, 1));
                      }),
             "float32 1×1×2×1 [321, 43]");
  }

  void aDepthMultiplierKeepsEachChannelsFiltersTogether() {
    QCOMPARE(resultOf({1, 1, 1, 2}, {1, 1, 1, 4},
                      [](TfliteWriter& file, int x, int y) {
                        constexpr std::int8_t kRelu6 = 3;
                        file.add(TfliteWriter::Depthwise,
                                 {x, file.stored(Tensor::of<float>({1, 1, 1, 4}, {-1, 2, 2, 4}))}, {y},
                                 flat::CreateDepthwiseConv(file.flat, 1, 1, 1, 2, kRelu6));
                      }),
             "float32 1×1×1×4 [0, 2, 4, 6]");
  }

  void aTransposedConvolutionIsCutToItsStatedSize() {
    QCOMPARE(resultOf({1, 1, 2, 1}, {1, 1, 4, 1},
                      [](TfliteWriter& file, int x, int y) {
                        file.add(TfliteWriter::TransposedConv,
                                 {file.integers({1, 1, 4, 1}),
                                  file.stored(Tensor::of<float>({1, 1, 3, 1}, {1, 10, 100})), x},
                                 {y}, flat::CreateTransposedConv(file.flat, 0, 2, 1));
                      }),
             "float32 1×1×4×1 [1, 10, 102, 20]");
  }

  void aMeanLeavesThePaddingOut() {
    QCOMPARE(resultOf({1, 1, 3, 1}, {1, 1, 2, 1},
                      [](TfliteWriter& file, int x, int y) {
                        file.add(TfliteWriter::AveragePool, {x}, {y},
                                 flat::CreatePool(file.flat, 0, 2, 1, 2, 1));
                      }),
             "float32 1×1×2×1 [1.5, 3]");
  }

  void aSliceFollowsItsMasks() {
    // x[1, None, ::-1]
    QCOMPARE(resultOf({2, 3}, {1, 3},
                      [](TfliteWriter& file, int x, int y) {
                        file.add(TfliteWriter::StridedSlice,
                                 {x, file.integers({1, 0, 0}), file.integers({2, 0, 0}),
                                  file.integers({1, 1, -1})},
                                 {y}, flat::CreateStridedSlice(file.flat, 4, 4, 0, 2, 1));
                      }),
             "float32 1×3 [6, 5, 4]");
  }

  void partsAreSplitAndJoined() {
    QCOMPARE(resultOf({1, 4}, {1, 4},
                      [](TfliteWriter& file, int x, int y) {
                        const int a = file.floats("a", {1, 2});
                        const int b = file.floats("b", {1, 2});
                        file.add(TfliteWriter::Split, {file.integers({-1}), x}, {a, b});
                        file.add(TfliteWriter::Concat, {b, a}, {y}, flat::CreateConcat(file.flat, 1));
                      }),
             "float32 1×4 [3, 4, 1, 2]");
  }

  void resizingFollowsItsPixelCenters() {
    const auto resized = [](bool isHalfPixel) {
      return resultOf({1, 1, 4, 1}, {1, 1, 2, 1}, [=](TfliteWriter& file, int x, int y) {
        file.add(TfliteWriter::Nearest, {x, file.integers({1, 2})}, {y},
                 flat::CreateNearest(file.flat, false, isHalfPixel));
      });
    };
    QCOMPARE(resized(false), "float32 1×1×2×1 [1, 3]");
    QCOMPARE(resized(true), "float32 1×1×2×1 [2, 4]");
  }

  void narrowWeightsGiveTheSameAsFloats() {
    QCOMPARE(resultOf({1, 2}, {1, 1},
                      [](TfliteWriter& file, int x, int y) {
                        const int wide = file.floats("wide", {1, 2});
                        file.add(
                            TfliteWriter::Dequantize,
                            {file.stored(convert(Tensor::of<float>({1, 2}, {0.5, 2}), ElementType::Float16))},
                            {wide});
                        file.add(TfliteWriter::Dense, {x, wide}, {y});
                      }),
             "float32 1×1 [4.5]");
    QCOMPARE(resultOf({1, 2}, {1, 1},
                      [](TfliteWriter& file, int x, int y) {
                        file.add(TfliteWriter::Dense,
                                 {x, file.stored(Tensor::of<std::int8_t>({1, 2}, {1, 4}), {{0.5}, {0}})},
                                 {y});
                      }),
             "float32 1×1 [4.5]");
  }

  void anLstmKeepsItsGatesApart() {
    TfliteWriter file;
    std::vector inputs{file.floats("x", {1, 2, 1})};
    // Input, forget, cell and output, and then no recurrence.
    for (const float weight : {1.0F, -1.0F, 0.5F, 2.0F, 0.0F, 0.0F, 0.0F, 0.0F})
      inputs.push_back(file.stored(Tensor::of<float>({1, 1}, {weight})));
    inputs.resize(12, -1);
    inputs.resize(16, file.stored(Tensor::list<float>({0})));
    inputs.resize(18, -1);
    for (const char* name : {"state", "cell"})
      inputs.push_back(file.tensor(name, ElementType::Float32, {1, 1}, {}, true));
    const int y = file.floats("y", {1, 2, 1});
    file.add(TfliteWriter::Lstm, inputs, {y}, flat::CreateLstm(file.flat, 4));
    const auto gate = [](double x) { return 1 / (1 + std::exp(-x)); };
    const double cell = gate(-2) * gate(1) * std::tanh(0.5) + gate(2) * std::tanh(1);
    QVERIFY(
        std::abs(run(parseModel(file.finish({0}, {y})), {counting({1, 2, 1})}).front().values<float>()[1] -
                 gate(4) * std::tanh(cell)) < 1e-6);
  }

  void theReducerLeavesOneTransposeAndNoPad() {
    const StagedModelPtr reduced = stagedWith(parseModel(smallInt8Tflite()), {});
    QCOMPARE(reduced->statistics.nodesByOperator.at("Transpose"), 1);
    QVERIFY(!reduced->statistics.nodesByOperator.contains("Pad"));

    QCOMPARE(verifyWithRecipe(*reduced, {}).verdict, Verdict::Verified);
    const Model saved = parseModel(serializeModel(reduced->model));
    QCOMPARE(saved.graph().inputs.front().declared.toString(), "int8 1×8×8×2");
    QCOMPARE(saved.value(saved.graph().outputs.front().value).name, "scores");
    QCOMPARE(saved.node(saved.value(saved.graph().outputs.front().value).producer).docString,
             "From TensorFlow Lite's SOFTMAX");
  }

  void anotherOperatorStaysOpaqueAndIsPlanned() {
    TfliteWriter file;
    const int x = file.floats("x", {1, 16});
    const int y = file.floats("y", {1, 64});
    file.add(TfliteWriter::Custom, {x}, {y});
    const auto model = std::make_shared<const Model>(parseModel(file.finish({x}, {y})));
    QCOMPARE(listing(*model), "y = Sparkle(x)");
    QCOMPARE(planFor({.model = model}, {}).arenaBytes(), 64 + 256);
  }

  void tfliteMicroPlacesTheLargestFirstAndOfEqualsTheLater() {
    const std::string content = smallInt8Tflite();
    const TfliteMicroArena arena{TfliteFile(content)};
    QStringList places;
    for (std::size_t index = 0; index < arena.tensors.names.size(); ++index)
      places << QString("%1@%2")
                    .arg(arena.tensors.names[index].c_str())
                    .arg(*arena.tensors.buffers[index].pinnedOffset);
    QCOMPARE(places.join(' '),
             "image@208 padded@0 wide@1024 mixed@512 sum@0 means@544 logits@16 scores@0 scratch of MEAN@512");
  }

  void aDamagedFileGetsAClearError() {
    const std::string whole = smallInt8Tflite();
    VERIFY_CONTAINS(errorOf([&] { parseModel(whole.substr(0, whole.size() / 2)); }),
                    "TensorFlow Lite model that is truncated or damaged");
    const auto errorWith = [](const std::function<void(TfliteWriter&)>& add) {
      TfliteWriter file;
      file.floats("x", {2});
      file.floats("y", {2});
      add(file);
      return errorOf([&] { parseModel(file.finish({0}, {1})); });
    };
    VERIFY_CONTAINS(errorWith([](TfliteWriter& file) { file.add(TfliteWriter::Add, {0, 7}, {1}); }),
                    "refers to tensor 7 of 2");
    VERIFY_CONTAINS(errorWith([](TfliteWriter& file) { file.add(TfliteWriter::Add, {0, 1}, {1}); }),
                    "reads 'y' before anything writes it");
    VERIFY_CONTAINS(errorWith([](TfliteWriter& file) { file.add(TfliteWriter::Add, {0, 0}, {0}); }),
                    "'x' gets its values twice");
    VERIFY_CONTAINS(errorWith([](TfliteWriter& file) { file.floats("deep", Shape(9, 1)); }),
                    "more than 8 axes");
  }

  void aModelIsNotSavedUnderATfliteName() {
    const Scratch scratch;
    VERIFY_CONTAINS(errorOf([&] { saveModel(parseModel(smallInt8Tflite()), scratch.path("net.tflite")); }),
                    "should end in .onnx");
  }
};

TEST_SUITE(TfliteTest)
#include "tflite_test.moc"

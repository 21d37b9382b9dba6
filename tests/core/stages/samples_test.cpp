#include <QTest>

#include "core/base/text.h"
#include "core/data/data_use.h"
#include "core/run/inner_values.h"
#include "core/stages/pipeline.h"
#include "core/stages/runtime_profile.h"
#include "core/stages/sample_inputs.h"
#include "tests/support/models.h"
#include "tests/support/profiles.h"
#include "tests/support/random_graphs.h"
#include "tests/support/suite.h"

using namespace gw;
using namespace gw::testing;

class SamplesTest : public QObject {
  Q_OBJECT

  static QString rowIn(const std::string& table) {
    const Scratch scratch;
    const Model model = modelOf("g (float[n,2] x) => (y) { y = Sin(x) }");
    return describe(sampleInputs(model, scratch.write("rows.CSV", table), {}, {}).at("x"));
  }

 private slots:
  void aRowIsReadAsPeopleSaveIt() {
    for (const char* table : {"1.5,2", "Sizes of 2026\n\nwidth;height\n1,5;2\n", "a\tb\tkind\n1.5\t2\trose\n",
                              "label,a,b\n0,1.5,2\n1,3,4\n0,5,6\n"})
      QCOMPARE(rowIn(table), "float32 1×2 [1.5, 2]");
    VERIFY_CONTAINS(errorOf([] { rowIn("1,2,3"); }), "its first row has 3 numbers, which does not fit 'x'");
  }

  void aPictureTakesTheLayoutAndTypeOfItsInput() {
    const ImageDecoder decode = [](const std::filesystem::path&, const ImageShape&) {
      return Tensor::of<std::uint8_t>({1, 2, 3}, {255, 0, 0, 0, 51, 0});
    };
    const auto inputOf = [&](const std::string& type) {
      return describe(
          sampleInputs(modelOf("g (" + type + " x, int64 k) => (y) { y = Identity(x) }"), "a.jpg", {}, decode)
              .at("x"));
    };
    QCOMPARE(inputOf("float[n,3,h,w]"), "float32 1×3×1×2 [1, 0, 0, 0.2, 0, 0]");
    QCOMPARE(inputOf("uint8[1,h,w,3]"), "uint8 1×1×2×3 [255, 0, 0, 0, 51, 0]");
    VERIFY_CONTAINS(errorOf([&] { inputOf("float[n,8]"); }), "no input for pictures");
  }

  void aPictureIsNormalizedAsInTraining() {
    Model model = modelOf("g (float[n,1,1,2] x) => (y) { y = Identity(x) }");
    setDataUse(model, {.mean = {0.5}, .deviation = {0.25}});
    const ImageDecoder decode = [](const std::filesystem::path&, const ImageShape&) {
      return Tensor::of<std::uint8_t>({1, 2, 1}, {0, 255});
    };
    QCOMPARE(describe(sampleInputs(model, "scan.TIF", {}, decode).at("x")), "float32 1×1×1×2 [-2, 2]");
  }

  void noTensorOfAReductionDepartsHoweverLittleIsKeptAtOnce() {
    for (std::uint64_t seed = 0; seed < 60; ++seed) {
      const Model model = randomGraph(seed, 8);
      const Model result = runStages(std::make_shared<const StagedModel>(ModelSource(), model), {})->model;
      const NamedTensors inputs{{"x", randomFloats(seed, {2, 4, 6})}};
      const Departures departures = measureDepartures(model, result, inputs, inputs, {});
      QVERIFY(measureDepartures(model, result, inputs, inputs, {}, 500).actual == departures.actual);
      for (const auto& [node, relative] : departures.actual)
        QVERIFY2(relative < 1e-3, qPrintable(listing(result)));
    }
  }

  void aProfileFindsNodesThatTheRuntimeRenamed() {
    const Model model = modelOf(R"(g (float x) => (y) { k = Constant <value_float = 1.0> ()
        ["/fc/Mul"] a = Mul(x, k)  b = Sin(a)  [conv] c = Conv(b, k)  [Relu] y = Relu(c) })");
    const std::vector<std::string> events{profileEvent("/fc/Mul/GeluFusion/", "Gelu", 1),
                                          profileEvent("Sin_1", "Sin", 900),
                                          profileEvent("Sin_1", "Sin", 2),
                                          profileEvent("Sin_1", "Sin", 2),
                                          profileEvent("y_nchwc", "Conv", 3),
                                          profileEvent("Relu_7", "Relu", 4)};
    const ProfileMatch match = matchProfile(parseRuntimeProfile('[' + join(events, ",") + ']'), model);
    QCOMPARE(match.matched, 3);
    for (const int node : {1, 2, 3}) QCOMPARE(match.seconds.at(NodeId::at(node)), node * 1e-6);
    VERIFY_CONTAINS(errorOf([] { parseRuntimeProfile("{}"); }), "enable_profiling");
  }
};

TEST_SUITE(SamplesTest)
#include "samples_test.moc"

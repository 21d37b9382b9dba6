#include "core/stages/fitting.h"

#include <QTest>

#include "core/fit/tile_writer.h"
#include "core/graph/traversal.h"
#include "core/layout/scope.h"
#include "core/onnx/model_file.h"
#include "core/run/executor.h"
#include "core/stages/analysis.h"
#include "core/stages/memory_study.h"
#include "tests/support/networks.h"
#include "tests/support/suite.h"
#include "tests/support/training.h"

using namespace gw;
using namespace gw::testing;

class FittingTest : public QObject {
  Q_OBJECT

  /// Its arena is 80 KiB.
  static Model wideThenPooled(const std::string& shape = "1,1,32,32") {
    return modelOf(
        "g (float[" + shape + "] x) => (y) <" + weightText("w", {16, 1, 3, 3}) +
        "> { a = Conv<pads=[1,1,1,1]>(x, w) r = Relu(a) y = MaxPool<kernel_shape=[2,2], strides=[2,2]>(r) }");
  }

  static std::int64_t arenaOf(const StagedModelPtr& staged) {
    return planFor({.model = std::make_shared<const Model>(parseModel(serializeModel(staged->model))),
                    .sizes = staged->recipe.bindings},
                   {})
        .arenaBytes();
  }

 private slots:
  void aModelThatFitsIsLeftAlone() {
    const StagedModelPtr fitted = stagedWith(wideThenPooled(), {.capacity = 80 << 10});
    QVERIFY(fitted->journal.empty());
    QCOMPARE(fitted->fit->arenaBytes, 80 << 10);
  }

  void theSavedModelFitsAndEachStripeIsAGroup() {
    const StagedModelPtr fitted = stagedWith(wideThenPooled(), {.capacity = 40 << 10});
    QVERIFY(arenaOf(fitted) <= 40 << 10);
    QCOMPARE(fitted->fit->extraWork, 0);
    QCOMPARE(verifyWithRecipe(*fitted, {}).verdict, Verdict::Verified);
    QCOMPARE(scopeOf(fitted->model.node(sortedNodes(fitted->model).front())), "tiled_1/stripe_1/");
    QCOMPARE(listing(modelAfter(0, fitted->journal, fitted->model)), listing(fitted->input->model));
  }

  void whatCannotFitSaysTheLeastAndItsTensors() {
    VERIFY_CONTAINS(errorOf([] { stagedWith(wideThenPooled(), {.capacity = 4096}); }),
                    "The least is 32,768 bytes, with '/tiled_1/stripe_3/Relu_output_0' (16 KiB), 'x'");
  }

  void anInputThatIsQuantizedInPlaceIsNamedOnceAtThePeak() {
    const Model model = modelOf("g (float[1024] x) => (y) <float s = {0.5}> { y = QuantizeLinear(x, s) }");
    QCOMPARE(fitterFor(model, {}).within(1).point.peak, "'x' (4.0 KiB), 'y' (1.0 KiB)");
  }

  void tokensOrChannelsAreSplitWithoutRecomputing() {
    for (const char* shape : {"64,8", "1,8"}) {
      const Model model = modelOf(
          fmt::format("g (float[{}] x) => (y) <{}, {}> {{ a = MatMul(x, v) r = Tanh(a) y = MatMul(r, w) }}",
                      shape, weightText("v", {8, 512}), weightText("w", {512, 8})));
      const StagedModelPtr fitted = stagedWith(model, {.capacity = arenaOf(stagedWith(model, {})) / 2});
      QVERIFY(fitted->fit->extraWork < 0.01);
      QCOMPARE(verifyWithRecipe(*fitted, {}).verdict, Verdict::Verified);
    }
  }

  void onlySizesThatAreFixedInTheModelAreCut() {
    VERIFY_CONTAINS(errorOf([] { stagedWith(wideThenPooled("n,1,32,32"), {.capacity = 40 << 10}); }),
                    "the arena depends on n");
    const StagedModelPtr anyBatch =
        stagedWith(wideThenPooled("n,1,32,32"), {.bindings = {.dims = {{"n", 1}}}, .capacity = 40 << 10});
    QCOMPARE(
        compareModels(anyBatch->input->model, anyBatch->model, {.bindings = {.dims = {{"n", 3}}}}).verdict,
        Verdict::Verified);
    VERIFY_CONTAINS(errorOf([] {
                      stagedWith(wideThenPooled("1,1,h,32"),
                                 {.bindings = {.dims = {{"h", 32}}}, .capacity = 40 << 10});
                    }),
                    "no rewrite fits");
  }

  void aComputedScaleOrBoundJoinsNoStep() {
    for (const char* nodes :
         {"a = DequantizeLinear(x, s) b = Tanh(a)", "a = DequantizeLinear(x, t) b = Clip(a, s)"}) {
      const auto model = std::make_shared<const Model>(modelOf(fmt::format(
          "g (int8[4,4] x, float s) => (y) <float t = {{0.5}}> {{ {} y = QuantizeLinear(b, t) }}", nodes)));
      QCOMPARE(layerStepsOf(*model, *inferShapes(model, {}), sortedNodes(*model)).size(), 3U);
    }
  }

  void tilesStillReadABoundThatIsAlsoAnInput() {
    const Model model = modelOf("g (float[1,1,32,32] x, float top) => (y) <float top = {6}, " +
                                weightText("w", {16, 1, 3, 3}) +
                                "> { a = Conv<pads=[1,1,1,1]>(x, w) r = Clip(a, , top) y = "
                                "MaxPool<kernel_shape=[2,2], strides=[2,2]>(r) }");
    const Model tiled = fitterFor(model, {}).within(40 << 10).model;
    QVERIFY(sortedNodes(tiled).size() > 3);
    const NamedTensors outputs =
        Executor(tiled).run({{"x", Tensor::of<float>({1, 1, 32, 32}, std::vector<float>(1024, 9))},
                             {"top", Tensor::scalar(0.25F)}});
    QCOMPARE(std::ranges::max(outputs.at("y").values<float>()), 0.25F);
  }

  void eachOfferHasItsArena() {
    const StagedModelPtr reduced = stagedWith(wideThenPooled(), {});
    const FitOffers offers = offersFor(*reduced, {}, 48 << 10);
    QVERIFY(offers.tiled.arenaBytes <= 48 << 10 && offers.series.size() > 2);
    QCOMPARE(offers.int8Bytes,
             planFor({.model = std::make_shared<Model>(inInt8(reduced->model))}, {}).arenaBytes());
    QCOMPARE(offers.smallerInput->shape, (Shape{1, 1, 24, 24}));
    QCOMPARE(arenaOf(stagedWith(wideThenPooled(), {.edits = {offers.smallerInput->edit}})),
             offers.smallerInput->arenaBytes);
  }

  void theSearchEndsWhateverTheSizes() {
    const Model model =
        modelOf("g (float[4294967296,1000,32,32] x) => (y) { y = AveragePool<kernel_shape=[2,2]>(x) }");
    QVERIFY(fitterFor(model, {}).within(1).point.arenaBytes > std::int64_t{1} << 53);
  }

  void anArenaCountsTheDeclaredShapeOfAnUnknownOperator() {
    const Model model = modelOf("g (float[16] x) => (float[32] y) { y = local.Unknown(x) }");
    QCOMPARE(gw::arenaOf(model, {}, {}), 64 + 128);
  }

  void anyRegionInAnyTilesComputesTheSame() {
    int tried = 0;
    for (std::uint64_t seed = 0; seed < 60; ++seed) {
      const bool isInteger = seed % 3 == 2;
      const auto model =
          std::make_shared<const Model>(isInteger ? inInt8(randomNetwork(seed), true) : randomNetwork(seed));
      const std::shared_ptr<const FactTable> facts = inferShapes(model, {});
      const StepChain chain(*model, *facts, *facts, sortedNodes(*model));
      Random random(seed);
      for (int attempt = 0; attempt < 6; ++attempt) {
        const auto last = static_cast<int>(random.integer(0, std::ssize(chain.steps) - 1));
        std::vector<TiledRegion::Cut> cuts{{random.integer(kSummedAxis, 3), random.integer(2, 5)}};
        if (cuts[0].axis > 0 && random.chance(0.4)) cuts.push_back({cuts[0].axis + 1, random.integer(2, 3)});
        std::size_t depth = Stripes::kDeepest;
        for (const TiledRegion::Cut& cut : cuts)
          depth = std::min(depth, Stripes(chain, last, cut.axis, cut.count).levels.size());
        if (depth == 0) continue;
        ++tried;
        const Model tiled = parseModel(
            serializeModel(writeTiles(chain, {{last + 1 - static_cast<int>(depth), last, cuts}}).model));
        const Verification verification = compareModels(*model, tiled);
        QVERIFY2(verification.verdict != Verdict::Differs && verification.runs > 0,
                 fmt::format("seed {}: {}", seed, verification.summary()).c_str());
      }
    }
    QVERIFY(tried > 150);
  }
};

TEST_SUITE(FittingTest)
#include "fitting_test.moc"

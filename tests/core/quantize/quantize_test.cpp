#include <QTest>

#include "core/onnx/model_file.h"
#include "core/ops/integer_layers.h"
#include "core/project/project_json.h"
#include "core/quantize/histogram.h"
#include "core/quantize/quantizer.h"
#include "core/stages/analysis.h"
#include "core/stages/memory_study.h"
#include "tests/support/networks.h"
#include "tests/support/random_graphs.h"
#include "tests/support/suite.h"
#include "tests/support/training.h"

using namespace gw;
using namespace gw::testing;

class QuantizeTest : public QObject {
  Q_OBJECT

  static Model twoLayers(int opset = 18) {
    return modelOf("g (float[n,8] x) => (float[n,4] y) <" + weightText("v", {8, 16}) + ", " +
                       weightText("b", {16}) + ", " + weightText("w", {16, 4}) +
                       "> { a = Gemm(x, v, b) r = Relu(a) y = MatMul(r, w) }",
                   opset);
  }

  /// One channel of `a` dwarfs the others, and the next weights undo that.
  static Model unevenChannels(const std::string& between) {
    return modelOf("g (float[n,4] x) => (float[n,1] y) <" + weightText("u", {4, 4}) + R"(,
        float[4,4] v = {900, 1, 0, 0, 0, 1, 1, 0, 0, 0, 1, 1, 0, 0, 0, 1}, float[4,1] w = {0.001, 1, -1, 1}>
        { first = MatMul(x, u) t = Tanh(first) a = MatMul(t, v) r = )" +
                   between + "(a) y = MatMul(r, w) }");
  }

  Recipe recipeFor(const Model& model, Precision precision = Precision::Int8) const {
    Recipe recipe{.quantize = {.isOn = true, .settings = randomCalibration(model, scratch_, 200)}};
    recipe.quantize.settings.precision = precision;
    return recipe;
  }

  static Fidelity measured(const StagedModelPtr& staged) {
    return verifyWithRecipe(*staged, staged->recipe).measured.value();
  }

  static QString inFloat(const StagedModelPtr& staged) {
    QStringList names;
    for (const auto& entry : staged->nearMisses) names << layerNameOf(staged->model, entry.first).c_str();
    names.sort();
    return names.join(' ');
  }

  Scratch scratch_;

 private slots:
  void int8LayersStandBetweenDequantizeAndQuantize() {
    const StagedModelPtr staged = stagedWith(twoLayers(), recipeFor(twoLayers()));
    const Model saved = parseModel(serializeModel(staged->model));
    QCOMPARE(quantizedLayersOf(saved, *inferShapes(std::make_shared<Model>(saved), {})).size(), 2U);
    QVERIFY(!staged->statistics.nodesByOperator.contains("Relu"));
    QCOMPARE(weightOf(saved, "v_scale").shape(), Shape{16});
    QCOMPARE(weightOf(saved, "b_quantized").type(), ElementType::Int32);
    QCOMPARE(staged->journal.size(), 2U);
    QCOMPARE(listing(modelAfter(0, staged->journal, staged->model)), listing(staged->input->model));
    QVERIFY(measured(staged).worstNoise() < 1e-3);
  }

  void madeUpInputsAreMadeAgainAtOtherSizes() {
    Recipe recipe{.quantize = {.isOn = true, .settings = {.precision = Precision::Float16}}};
    const StagedModelPtr first = stagedWith(twoLayers(), recipe);
    recipe.quantize.stored = first->study;
    QVERIFY(runStages(first, recipe)->study == first->study);
    recipe.bindings.dims["n"] = 64;
    QVERIFY(runStages(first, recipe)->study != first->study);
  }

  void aPickedNumberOfLayersGoesWithItsTypeAndBar() {
    QuantizeOptions options{.floatCount = 3};
    options.setPrecision(Precision::Int8);
    QCOMPARE(options.floatCount, 3);
    options.setPrecision(Precision::Float16);
    QVERIFY(!options.floatCount);
    options.floatCount = 3;
    options.setLimit(&QualityBar::mostError, 0.02);
    QVERIFY(!options.floatCount);
  }

  void layersStayInFloatOnlyForAClearGain() {
    const auto chosenAmong = [](const std::vector<double>& errors) {
      QuantizationStudy study;
      for (const double error : errors)
        study.series.push_back({std::ssize(study.series), 0, {.error = error}});
      return study.floatCountFor({});
    };
    QCOMPARE(chosenAmong({0.05, 0.0105, 0.01, 0.001}), 2);
    QCOMPARE(chosenAmong({0.05, 0.0305, 0.03}), 1);
  }

  void neitherAPoolNorALastProductHoldsFloatsThatItNeedsNot() {
    const Model model = modelOf("g (float[1,1,16,16] x) => (float[1,10] z) <" +
                                weightText("v", {16, 1, 1, 1}) + ", " + weightText("w", {1024, 10}) +
                                "> { a = Conv(x, v) p = MaxPool<kernel_shape=[2,2], strides=[2,2]>(a) f = "
                                "Flatten(p) y = MatMul(f, w) z = Softmax(y) }");
    Recipe recipe = recipeFor(model);
    recipe.quantize.floatCount = 0;
    for (const bool isLastInFloat : {false, true}) {
      recipe.quantize.staysInFloat = {{"y", isLastInFloat}};
      // The convolution's result and the pool's, in bytes.
      QCOMPARE(planFor({.model = modelIn(stagedWith(model, recipe))}, {}).arenaBytes(), 4096 + 1024);
    }
  }

  void integerPortsKeepTheirNames() {
    Recipe recipe = recipeFor(twoLayers());
    recipe.quantize.settings.hasIntegerPorts = true;
    const StagedModelPtr staged = stagedWith(twoLayers(), recipe);
    const Model saved = parseModel(serializeModel(staged->model));
    QCOMPARE(saved.graph().inputs[0].declared.toString(), "int8 n×8");
    QCOMPARE(saved.value(saved.graph().outputs[0].value).name, "y");
    QVERIFY(saved.node(saved.value(valueNamed(saved, "y")).producer).is("QuantizeLinear"));
    QVERIFY(measured(staged).worstNoise() < 1e-3);
  }

  void anOldOpsetIsRaisedAndSaidSo() {
    const StagedModelPtr staged = stagedWith(twoLayers(11), recipeFor(twoLayers()));
    QCOMPARE(staged->journal.front().rule, "Convert to opset 13");
    VERIFY_CONTAINS(staged->warnings.front(), "raised from 11 to 13");
  }

  void theLayersThatSpoilAnOutputStayInFloat() {
    Recipe recipe = recipeFor(unevenChannels("LeakyRelu"));
    const StagedModelPtr all = stagedWith(unevenChannels("LeakyRelu"), recipe);
    QCOMPARE(inFloat(all), "r y");
    QVERIFY(measured(all).damage.strainOn({}) <= 1);

    recipe.quantize.floatCount = 0;
    QVERIFY(measured(runStages(all, recipe)).damage.strainOn({}) > 5);
    recipe.quantize.staysInFloat = {{"first", true}};
    const StagedModelPtr byHand = runStages(all, recipe);
    QCOMPARE(inFloat(byHand), "first");
    QCOMPARE(byHand->study, all->study);
  }

  void unevenChannelsAreEqualizedAcrossARelu() {
    Recipe recipe = recipeFor(unevenChannels("Relu"));
    recipe.quantize.floatCount = 0;
    const StagedModelPtr equalized = stagedWith(unevenChannels("Relu"), recipe);
    QCOMPARE(equalized->journal.front().rule, kEqualizingRule);
    QCOMPARE(
        compareModels(equalized->input->model, modelAfter(1, equalized->journal, equalized->model)).verdict,
        Verdict::Verified);
    recipe.quantize.unequalized = {"r"};
    QVERIFY(measured(equalized).worstNoise() < measured(runStages(equalized, recipe)).worstNoise() / 100);
  }

  void scoresBesideCoordinatesAreJudgedOnTheirOwnScale() {
    const Model model = modelOf(
        "g (float[n,8] x) => (float[n,7] y) <" + weightText("v", {8, 4}, -300, 300) + ", " +
        weightText("w", {8, 3}) +
        "> { box = MatMul(x, v) a = MatMul(x, w) scores = Sigmoid(a) y = Concat<axis=1>(box, scores) }");
    Recipe recipe = recipeFor(model);
    recipe.quantize.settings.hasIntegerPorts = true;
    const Fidelity fidelity = measured(stagedWith(model, recipe));
    QCOMPARE(fidelity.parts.at(1).name, "y: scores");
    QVERIFY(fidelity.parts.at(0).error < 0.01 && fidelity.parts.at(1).error > 0.2);
  }

  void float16LeavesWhatWouldOverflowOrVanish() {
    const Model model = modelOf("g (float[n,8] x) => (float[n,4] y, float[n,8] z) <" +
                                weightText("w", {8, 4}, -400, 400) + R"(, float tiny = {1e-9}>
        { a = MatMul(x, w) squares = Mul(a, a) root = Sqrt(squares) y = Tanh(root) z = Mul(x, tiny) })");
    const StagedModelPtr staged =
        stagedWith(model, {.quantize = {.isOn = true, .settings = {Precision::Float16}, .floatCount = 0}});
    QCOMPARE(inFloat(staged), "root squares z");
    VERIFY_CONTAINS(staged->warnings.front(), "made-up inputs");
    QCOMPARE(staged->model.graph().outputs[0].declared.element, ElementType::Float32);
    QVERIFY(measured(staged).worstNoise() < 1e-5);
  }

  void weightsAloneNeedNoData() {
    const Model model = modelOf("g (float[n,70] x) => (float[n,64] y) <" + weightText("w", {70, 64}) +
                                "> { y = MatMul(x, w) }");
    for (const auto& [precision, type, noise] : {std::tuple(Precision::Int8Weights, ElementType::Int8, 1e-4),
                                                 {Precision::Int4Weights, ElementType::Int4, 1e-2}}) {
      const StagedModelPtr staged = stagedWith(model, {.quantize = {.isOn = true, .settings = {precision}}});
      QCOMPARE(weightOf(parseModel(serializeModel(staged->model)), "w_quantized").type(), type);
      QVERIFY(measured(staged).worstNoise() < noise);
    }
  }

  void poorDataIsNamed() {
    VERIFY_CONTAINS(errorOf([] { stagedWith(twoLayers(), {.quantize = {.isOn = true}}); }),
                    "int8 needs data");
    const auto warningsFor = [&](const std::vector<float>& values) {
      saveNpz({{"x", Tensor::of({std::ssize(values) / 8, 8}, values)}}, scratch_.path("poor.npz"));
      return join(
          stagedWith(twoLayers(), {.quantize = {.isOn = true,
                                                .settings = {.data = DataSource{scratch_.path("poor.npz")}}}})
              ->warnings,
          " ");
    };
    std::vector<float> values(48, 0.5F);
    VERIFY_CONTAINS(warningsFor(values), "poor.npz has only 6 samples");
    VERIFY_CONTAINS(warningsFor(values), "The input 'x' is the same in every sample");
    values[17] = NAN;
    VERIFY_CONTAINS(warningsFor(values), "infinite value: sample 3.");
  }

  void judgingUsesSamplesThatCalibrationDidNotSee() {
    const Model model = twoLayers();
    const SampleSet samples(model, recipeFor(model).quantize.settings, {}, {});
    std::multiset<std::int64_t> all;
    for (const auto* batches : {&samples.calibrating, &samples.unseen}) {
      for (const Ints& batch : *batches) all.insert(batch.begin(), batch.end());
    }
    QCOMPARE(all.size(), 200U);
    QCOMPARE(std::set(all.begin(), all.end()).size(), 200U);
  }

  void aRangeLeavesARareOutlierOutOnlyIfThatLowersTheError() {
    const auto highWith = [](std::int64_t count) {
      Random random(1);
      StreamingHistogram histogram;
      histogram.add(randomFloats({count}, random, 0, 1).values<float>());
      histogram.add(std::array{10.0F});
      return histogram.profile().chosen.high;
    };
    QVERIFY(highWith(1000) > 9.5);
    QVERIFY(highWith(3'000'000) < 5);
  }

  void aProjectKeepsTheStudyUntilTheModelOrTheDataChanges() {
    const StagedModelPtr first = stagedWith(twoLayers(), recipeFor(twoLayers()));
    Project project{.model = {.recipe = first->recipe}};
    project.model.recipe.quantize.stored = first->study;
    Notes notes;
    const Recipe reopened = parseProject(formatProject(project, "/"), "/", notes).model.recipe;
    QVERIFY(reopened == first->recipe && notes.empty());
    QCOMPARE(stagedWith(twoLayers(), reopened)->study, reopened.quantize.stored);
    QCOMPARE(serializeModel(stagedWith(twoLayers(), reopened)->model), serializeModel(first->model));

    randomCalibration(twoLayers(), scratch_, 50);
    QVERIFY(stagedWith(twoLayers(), reopened)->study != reopened.quantize.stored);
    std::filesystem::remove(scratch_.path("samples.npz"));
    QCOMPARE(stagedWith(twoLayers(), reopened)->study, reopened.quantize.stored);
    Recipe edited = reopened;
    edited.edits = {{"remove", {{"node", "r"}}}};
    VERIFY_CONTAINS(errorOf([&] { stagedWith(twoLayers(), edited); }), "samples.npz");
  }

  void randomNetworksStayCloseAndValidAtEveryStep() {
    for (std::uint64_t seed = 0; seed < 24; ++seed) {
      const Model model = seed % 3 == 0 ? randomGraph(seed, 8) : randomNetwork(seed);
      Recipe recipe{
          .quantize = {.isOn = true, .settings = randomCalibration(model, scratch_, 12), .floatCount = 0}};
      recipe.quantize.settings.precision =
          seed % 3 == 0 || seed % 4 == 1 ? Precision::Float16 : Precision::Int8;
      recipe.quantize.settings.hasIntegerPorts =
          recipe.quantize.settings.precision == Precision::Int8 && seed % 2 == 0;
      // A graph that only moves its numbers has nothing to convert.
      const auto computes = [](const ConvertibleLayer& layer) {
        return layer.role != ConvertibleLayer::Role::Follower;
      };
      if (std::ranges::none_of(Convertible(stagedWith(model, {})->model, recipe.quantize.settings).layers,
                               computes))
        continue;
      const StagedModelPtr staged = stagedWith(model, recipe);
      QVERIFY2(measured(staged).worstNoise() < 0.1, qPrintable(QString::number(seed)));
      for (std::size_t count = 0; count <= staged->journal.size(); ++count) {
        const auto moment = std::make_shared<const Model>(
            parseModel(serializeModel(modelAfter(count, staged->journal, staged->model))));
        QVERIFY(inferShapes(moment, {})->contradictions().empty());
      }
    }
  }
};

TEST_SUITE(QuantizeTest)
#include "quantize_test.moc"

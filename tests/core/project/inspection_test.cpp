#include <sys/mman.h>
#include <unistd.h>

#include <fmt/core.h>

#include <QTest>

#include "core/base/text.h"
#include "core/compare/model_difference.h"
#include "core/graph/traversal.h"
#include "core/onnx/model_file.h"
#include "core/pictures/pictures.h"
#include "core/search/search.h"
#include "core/stages/analysis.h"
#include "core/tensor/summary.h"
#include "tests/support/models.h"
#include "tests/support/random_graphs.h"
#include "tests/support/suite.h"

using namespace gw;
using namespace gw::testing;

class InspectionTest : public QObject {
  Q_OBJECT

  static QString differences(const std::string& first, const std::string& second) {
    const Derivation difference = differenceBetween(modelOf("g " + first), modelOf("g " + second));
    const auto operators = [&](const std::vector<NodeId>& nodes) {
      return join(nodes, " ", [&](NodeId id) { return difference.model.node(id).opType; });
    };
    return QString::fromStdString(join(difference.journal, "; ", [&](const Rewrite& rewrite) {
      return fmt::format("{} > {}", operators(rewrite.removedNodes()), operators(rewrite.addedNodes()));
    }));
  }

 private slots:
  void modelsAreMatchedByStructureWhateverTheirNames() {
    QCOMPARE(differences("(float x) => (y) { a = Sin(x) b = Cos(a) c = Tan(a) y = Add(b, c) }",
                         "(float x) => (y) { p = Sin(x) r = Tan(p) q = Cos(p) y = Add(q, r) }"),
             "");
  }

  void eachConnectedDifferenceIsListedOnce() {
    QCOMPARE(
        differences("(float x) => (y) { a = Identity(x) b = Sin(a) c = Sigmoid(b) d = Mul(b, c) y = Cos(d) }",
                    "(float x) => (y) { b = Sin(x) d = HardSwish(b) y = Cos(d) }"),
        "Identity > ; Sigmoid Mul > HardSwish");
  }

  void anotherWeightOrAttributeIsADifference() {
    const auto scaled = [](const std::string& factor, const std::string& slope) {
      return "(float x) => (y) <float k = {" + factor +
             "}> { a = Mul(x, k) b = Sin(a) y = Elu <alpha = " + slope + "> (b) }";
    };
    QCOMPARE(differences(scaled("2", "1.0"), scaled("3", "1.0")), "Mul > Mul");
    QCOMPARE(differences(scaled("2", "1.0"), scaled("2", "0.5")), "Elu > Elu");
  }

  void subgraphsAreComparedNodeByNode() {
    const auto branches = [](const std::string& opType) {
      return "(bool c, float x) => (y) { y = If(c) <then_branch = t () => (a) { n = Neg(x) a = " + opType +
             "(n) }, else_branch = e () => (b) { b = Abs(x) }> }";
    };
    QCOMPARE(differences(branches("Sin"), branches("Sin")), "");
    QCOMPARE(differences(branches("Sin"), branches("Cos")), "Sin > Cos");
  }

  void theRenumberedModelIsTheSecondOne() {
    for (std::uint64_t seed = 0; seed < 40; ++seed) {
      const Model first = randomGraph(seed, 6);
      QVERIFY2(differenceBetween(first, parseModel(serializeModel(first))).journal.empty(),
               qPrintable(listing(first)));
      for (const Model& second : {reduced(first), randomGraph(seed + 100, 6)}) {
        const Derivation difference = differenceBetween(first, second);
        QVERIFY(
            std::ranges::is_permutation(listing(difference.model).split("; "), listing(second).split("; ")));
        const Tensor input = randomFloats(5, {5, 4, 6});
        QVERIFY(run(difference.model, {input}) == run(second, {input}));
      }
    }
  }

  void aModelThatLostItsNamesIsGroupedLikeTheFirst() {
    const auto chain = [](const std::string& scope) {
      const auto node = [&](const std::string& name, const std::string& text) {
        return (scope.empty() ? "" : "[\"" + scope + name + "\"] ") + text;
      };
      return std::make_shared<const StagedModel>(
          ModelSource(), modelOf("g (float x) => (y) {" + node("a", "a = Sin(x) ") +
                                 node("b", "b = Cos(a) ") + node("c", "c = Tan(b) ") + "y = Exp(c) }"));
    };
    const auto named = chain("/block/");
    const auto moment = std::make_shared<const Moment>(
        std::make_shared<const StagedModel>(named, kComparedStage, Recipe(),
                                            StageResult{differenceBetween(named->model, chain("")->model)}),
        0);
    QCOMPARE(
        drawPictures(named->model, moment, {.collapsed = {"block/"}}, {}).after.drawing->boxes.at(1).title,
        "block");
  }

  void nodesAreFoundByShapeHoweverItIsTyped() {
    const Model model = modelOf("g (float[n,3,32] x) => (y) { t = Transpose(x) y = Relu(t) r = Sin(x) }");
    FactTable facts(model);
    facts.inferAll();
    for (const char* query : {"3x32", "3X32", "[3, 32]", "n×3", "SIN"})
      QCOMPARE(findNodes(model, &facts, query), std::vector{NodeId::at(2)});
    QVERIFY(findNodes(model, &facts, "3x3").empty());
  }

  void aSummaryLeavesOutWhatIsNotFinite() {
    const TensorSummary summary =
        summarize(Tensor::list(std::vector{0.0F, 1.0F, 1.0F, 6.0F, NAN, INFINITY}), 3);
    QCOMPARE(summary.histogram, (Ints{3, 0, 1}));
    QCOMPARE(summary.spread->mean, 2.0);
    QCOMPARE(summary.spread->deviation, std::sqrt(5.5));
    QCOMPARE(summary.zeros, 1);
    QCOMPARE(summary.notFinite, 2);
    QVERIFY(!summarize(Tensor::list(std::vector{NAN}), 3).spread);
  }

  void twoGigabytesOfExternalWeightsAreDrawnWithoutBeingRead() {
    const Scratch scratch;
    std::filesystem::resize_file(scratch.write("weights.bin", ""), std::uintmax_t{1} << 31U);
    const auto opened = openModel({.path = scratch.write("big.onnx", withHeader(R"(g (float[n,16384] x) => (y)
        <float[16384,32768] w = ["location": "weights.bin"]> { a = Identity(x) y = MatMul(a, w) })"))});
    const auto moment = std::make_shared<const Moment>(runStages(opened, {}), 1);
    QVERIFY(drawPictures(opened->model, moment, {}, {}).after.drawing);
    QCOMPARE(inferShapes({moment, &moment->model()}, {})
                 ->of(valueNamed(opened->model, "y"))
                 .tensorType()
                 .toString(),
             "float32 n×32768");

    // Only its two ends are looked at, to tell it from other weights, and the system reads ahead around
    // those.
    const Tensor& weight = opened->model.value(valueNamed(opened->model, "w")).weight->tensor;
    std::vector<unsigned char> resident(weight.bytes().size() / sysconf(_SC_PAGESIZE));
    QCOMPARE(mincore(weight.writableData(), weight.bytes().size(), resident.data()), 0);
    QVERIFY(std::ranges::count_if(resident, [](unsigned char page) { return (page & 1U) != 0; }) <
            std::ssize(resident) / 20);
  }
};

TEST_SUITE(InspectionTest)
#include "inspection_test.moc"

#include "core/memory/planner.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QTest>

#include "core/memory/memory_map.h"
#include "core/memory/plan_export.h"
#include "core/memory/verifier.h"
#include "core/onnx/model_file.h"
#include "tests/support/buffers.h"
#include "tests/support/models.h"
#include "tests/support/suite.h"

using namespace gw;
using namespace gw::testing;

namespace {

FactTable factsOf(const Model& model, const Bindings& sizes = {}) {
  FactTable facts(model, sizes);
  facts.inferAll();
  return facts;
}

Plan planOf(const Model& model, const PlanOptions& options = {}, const Bindings& sizes = {}) {
  return planMemory(model, factsOf(model, sizes), options);
}

/// The tensors of each buffer: "x a | y".
QString sharingIn(const std::string& graph, const PlanOptions& options = {}) {
  const Plan plan = planOf(modelOf(graph), options);
  QStringList buffers(std::ssize(plan.buffers));
  for (const PlannedTensor& tensor : plan.tensors)
    buffers[static_cast<int>(tensor.buffer)] += ' ' + QString::fromStdString(tensor.name);
  return buffers.join(" |").trimmed();
}

/// Both wide tensors are made before either is summed up.
constexpr const char* kTwoBranches = R"(g (float[16] x) => (float y) <int64[2] s = {16, 16}> {
  a = Expand(x, s)  b = Expand(x, s)  c = ReduceSum<keepdims=0>(a)  d = ReduceMax<keepdims=0>(b)  y = Add(c, d) })";

}  // namespace

class PlannerTest : public QObject {
  Q_OBJECT

 private slots:
  void eachIngredientCanBeSwitchedOff() {
    const std::string chain = "g (float[4,4] x) => (y) { a = Relu(x)  b = Flatten(a)  y = Neg(b) }";
    QCOMPARE(sharingIn(chain), "x a b y");
    QCOMPARE(sharingIn(chain, {.views = false}), "x a | b y");
    QCOMPARE(sharingIn(chain, {.inPlace = false}), "x | a b | y");
    QCOMPARE(sharingIn(chain, {.keepsInputs = true}), "x | a b y");
    const Model model = modelOf(chain);
    QCOMPARE(planOf(model).arenaBytes(), 64);
    QCOMPARE(planOf(model, PlanOptions().following(Strategy::GreedyBySize)).arenaBytes(), 128);
    QCOMPARE(planOf(model, PlanOptions().following(Strategy::AppendOnly)).arenaBytes(), 256);
  }

  void neverOverwritesWhatIsStillNeeded() {
    QCOMPARE(sharingIn("g (float[4] x) => (y) { a = Relu(x)  y = Add(a, x) }"), "x | a y");
    QCOMPARE(sharingIn("g (float[4] x) => (a, y) { a = Sin(x)  y = Cos(a) }"), "x a | y");
    QCOMPARE(sharingIn("g (float[4] x) => (v, y) { v = Identity(x)  y = Cos(x) }"), "x v | y");
    QCOMPARE(sharingIn("g (float[4] x, float[4] z) => (y) { v = Identity(x)  y = Sum(x, x, v) }"),
             "x v | z | y");
    QCOMPARE(sharingIn("g (float[4] x, bool c) => (y) { a = Neg(x)  y = If(c) <then_branch = t () => (p) { p "
                       "= Add(a, x) }, "
                       "else_branch = e () => (q) { q = Identity(a) }> }"),
             "x | c | a | y | p q");
  }

  void worksInPlaceOnlyElementForElement() {
    QCOMPARE(sharingIn("g (float[1,4] x, float[3,1] z) => (y) { y = Add(x, z) }"), "x | z | y");
    QCOMPARE(sharingIn("g (float[4] x, float[3,4] z) => (y) { y = Add(x, z) }"), "x | z y");
    QCOMPARE(sharingIn("g (float[4] x) => (y) { a = Cast<to=6>(x)  y = Cast<to=10>(a) }"), "x a | y");
    QCOMPARE(sharingIn("g (float[4,4] x) => (y) { y = Transpose(x) }"), "x | y");
  }

  void weightsStayOutsideAndTheirViewsAreCopies() {
    const Model model = modelOf(
        "g (float[2] x) => (y) <float[2] w = {1, 2}> { c = Constant<value = float[1] {3}>()  v = Identity(w) "
        " y = Sum(x, v, c) }");
    const Plan plan = planOf(model);
    QCOMPARE(plan.tensors.size(), 3U);
    QCOMPARE(plan.weightBytes, 12);
    QCOMPARE(plan.order.size(), 3U);
  }

  void anotherOrderLowersThePeak() {
    const Model model = modelOf(kTwoBranches);
    QCOMPARE(planOf(model, {.reorders = false}).arenaBytes(), 2112);
    const Plan plan = planOf(model);
    QCOMPARE(plan.arenaBytes(), 1152);
    const Model saved = parseModel(serializeModel(inPlannedOrder(model, plan)));
    QCOMPARE(planOf(saved, {.reorders = false}).arenaBytes(), 1152);
  }

  void randomOperatorsKeepTheirOrder() {
    const Model model =
        modelOf(R"(g () => (y) { a = RandomUniform<shape=[16]>()  b = RandomUniform<shape=[1024]>()
      c = ReduceSum(b)  y = Add(a, c) })");
    QCOMPARE(model.labelOf(planOf(model).order.front()), "a");
  }

  void alignsEachTensorForItsTypeAtLeast() {
    const Model model = modelOf("g (bool[3] c, double[3] x) => (c, x) {}");
    QCOMPARE(planOf(model, {.alignment = 1}).arenaBytes(), 27);
    QCOMPARE(planOf(model, PlanOptions{.alignment = 1}.following(Strategy::AppendOnly)).arenaBytes(), 32);
    QCOMPARE(planOf(model, {.alignment = 16}).arenaBytes(), 48);
    VERIFY_CONTAINS(errorOf([&] { planOf(model, {.alignment = 48}); }), "power of two");
  }

  void listsWhatCannotBePlannedWithTheReason() {
    const Model model = modelOf(R"(g (float[n,4] x, float[m] z, string[2] s) => (y) {
      a = Relu(x)  b = Concat<axis=0>(z, z)  i = NonZero(x)  y = local.Mystery(x) })");
    const auto reasonsAt = [&](const Bindings& sizes) {
      QStringList reasons;
      for (const UnplannedTensor& tensor : planOf(model, {}, sizes).unplanned)
        reasons << QString::fromStdString(tensor.name + ": " + tensor.reason);
      return reasons.join("; ");
    };
    QCOMPARE(reasonsAt({}),
             "x: bind n; z: bind m; s: strings have no fixed size; a: bind n; b: bind m; i: bind n; y: "
             "Mystery is not a known operator");
    const Bindings sizes{.dims = {{"n", 2}, {"m", 0}}};
    QCOMPARE(reasonsAt(sizes),
             "s: strings have no fixed size; i: its size is known only when the model runs; y: Mystery is "
             "not a known operator");
    QCOMPARE(fitOf(planOf(model, {}, sizes), 1 << 20), Fit::Unknown);
  }

  void anEmptyTensorWithAnOpenAxisWaitsForItsSize() {
    const Plan plan = planOf(modelOf("g (float[n,0] x) => (y) { y = Identity(x) }"));
    QCOMPARE(plan.unplanned.size(), 2);
    QCOMPARE(plan.unplanned.front().reason, "bind n");
  }

  void theVerifierNamesEachKindOfFault() {
    const Model model = modelOf("g (float[16] x) => (y) { a = Neg(x)  b = Transpose(a)  y = Add(b, x) }");
    const auto faultAfter = [&](const std::function<void(Plan&)>& damage) {
      Plan plan = planOf(model, PlanOptions().following(Strategy::AppendOnly));
      plan.options.inPlace = true;
      damage(plan);
      return QString::fromStdString(faultIn(plan, model, factsOf(model)).value_or("none"));
    };
    QCOMPARE(faultAfter([](Plan&) {}), "none");
    VERIFY_CONTAINS(faultAfter([](Plan& plan) { plan.packing.offsets[1] = 0; }), "'x' has been overwritten");
    VERIFY_CONTAINS(faultAfter([](Plan& plan) { plan.packing.offsets[2] = 64; }),
                    "'b' is written over its input 'a'");
    VERIFY_CONTAINS(faultAfter([](Plan& plan) { std::swap(plan.order[0], plan.order[1]); }),
                    "'a' is read before it is computed");
    VERIFY_CONTAINS(faultAfter([](Plan& plan) { plan.order.pop_back(); }), "each node once");
    VERIFY_CONTAINS(faultAfter([](Plan& plan) { plan.packing.height -= 1; }), "'y' lies outside the arena");
    VERIFY_CONTAINS(faultAfter([](Plan& plan) { plan.tensors[1].bytes = 4; }), "'a' has the wrong size");
    VERIFY_CONTAINS(faultAfter([](Plan& plan) { plan.tensors.pop_back(); }),
                    "'y' is neither planned nor listed");
    VERIFY_CONTAINS(faultAfter([](Plan& plan) { plan.packing.height += ++plan.packing.offsets[3]; }),
                    "no multiple of 64");
  }

  void theOrderRefersToTheFileEvenIfThatIsUnsorted() {
    const Model model = modelOf("g (float[4] x) => (y) { y = Neg(a)  a = Relu(x) }");
    const QJsonObject json =
        QJsonDocument::fromJson(formatPlanJson(planOf(model), {&model}).c_str()).object();
    QCOMPARE(json["order"], QJsonArray({1, 0}));
    QCOMPARE(json["tensors"][1], QJsonObject({{"name", "a"},
                                              {"offset", 0},
                                              {"bytes", 16},
                                              {"first", 0},
                                              {"last", 1},
                                              {"sharing", "in_place"}}));
    QVERIFY(json["scratch_bytes"].isNull());
  }

  void aHeaderTurnsAnyNameIntoAMacroOfItsOwn() {
    const Model model =
        modelOf(R"(g (float[4] "a.b") => ("*/") { "a/b" = Transpose("a.b")  "*/" = Transpose("a/b") })");
    const QString header = QString::fromStdString(formatPlanHeader(planOf(model), {&model, "m"}, "2nd net"));
    VERIFY_CONTAINS(header, "#define PLAN_2ND_NET_ARENA_BYTES 128\n");
    VERIFY_CONTAINS(header, "#define PLAN_2ND_NET_OFFSET_A_B 0\n");
    VERIFY_CONTAINS(header, "#define PLAN_2ND_NET_OFFSET_A_B_2 64\n");
    QCOMPARE(header.count("*/"), header.count("/*"));
  }

  void theMapSaysWhatIsAliveAndWhatIsInTheWay() {
    const MemoryMap map(planOf(modelOf(kTwoBranches), {.reorders = false}));
    const auto names = [&](const std::vector<std::size_t>& tensors) {
      QStringList list;
      for (const std::size_t tensor : tensors)
        list << QString::fromStdString(map.plan().tensors[tensor].name);
      return list.join(' ');
    };
    QCOMPARE(map.peak().time, 1);
    QCOMPARE(names(map.aliveAt(1)), "a b x");
    QCOMPARE(names(map.aliveAt(4)), "d y");
    QCOMPARE(names(map.inTheWayOf(2048)), "a b x c");
    QCOMPARE(names(map.inTheWayOf(2112)), "");
  }

  void aTensorThatIsQuantizedInPlaceIsInTheWayOfItsStep() {
    const Model model = modelOf("g (float[256] x) => (y) <float s = {0.5}> { y = QuantizeLinear(x, s) }");
    FactTable facts(model);
    facts.inferAll();
    const MemoryMap map(planMemory(model, facts, {}));
    QCOMPARE(map.plan().arenaBytes(), 1024);
    QCOMPARE(map.plan().tensors[map.aliveAt(0).front()].name, "x");
    QCOMPARE(map.plan().tensors[map.inTheWayOf(512).front()].name, "x");
  }

  void aDrawListFollowsThePixelsNotTheTensors() {
    std::vector<Buffer> buffers{{0, 20'000, 500}};
    for (std::int64_t step = 0; step < 20'000; ++step) buffers.push_back({step, step + 1, 100 + step % 400});
    const MemoryMap map(planBuffers(listOf(buffers), {.alignment = 1}));
    const MapDrawList whole = map.drawList({0, 20'000, 0, 1000}, 600, 400);
    QCOMPARE(whole.blocks, std::vector<std::size_t>{0});
    QVERIFY(!whole.folded.empty() && whole.folded.size() <= 200);
    QCOMPARE(whole.folded.front().bottom, 500);
    const MapDrawList close = map.drawList({100, 150, 0, 1000}, 600, 400);
    QCOMPARE(close.blocks.size(), 51U);
    QVERIFY(close.folded.empty());
  }
};

TEST_SUITE(PlannerTest)
#include "planner_test.moc"

#include "core/run/arena_run.h"

#include <QTest>

#include "core/base/random.h"
#include "core/base/text.h"
#include "core/memory/planner.h"
#include "core/run/executor.h"
#include "core/samples/samples.h"
#include "core/stages/memory_study.h"
#include "tests/support/models.h"
#include "tests/support/random_graphs.h"
#include "tests/support/suite.h"

using namespace gw;
using namespace gw::testing;

namespace {

Plan planOf(const Model& model, const PlanOptions& options = {}, const Bindings& sizes = {}) {
  FactTable facts(model, sizes);
  facts.inferAll();
  return planMemory(model, facts, options);
}

constexpr const char* kIdentical = "identical to a run on separate buffers";

}  // namespace

class ArenaRunTest : public QObject {
  Q_OBJECT

 private slots:
  void randomGraphsGiveTheSameBitsUnderAnyOptions() {
    const Bindings sizes{.dims = {{"n", 3}}};
    for (std::uint64_t seed = 0; seed < 150; ++seed) {
      const Model model = randomGraph(seed, 8, std::array{11, 14, 18, 23}[seed % 4]);
      Random random(seed);
      const PlanOptions mixed{.placement = random.chance(0.5) ? Placement::Search : Placement::Greedy,
                              .views = random.chance(0.7),
                              .inPlace = random.chance(0.7),
                              .reorders = random.chance(0.7),
                              .keepsInputs = random.chance(0.3),
                              .alignment = random.pick(Ints{1, 4, 16, 256})};
      const Plan best = planOf(model, {}, sizes);
      QCOMPARE(runInArena(model, best, sizes).summary(), kIdentical);
      QCOMPARE(runInArena(model, planOf(model, mixed, sizes), sizes).summary(), kIdentical);
      QVERIFY(best.arenaBytes() <=
              planOf(model, PlanOptions().following(Strategy::GreedyBySize), sizes).arenaBytes());
    }
  }

  void anIntegerRuntimeHoldsNoFloatsBetweenQuantizedLayers() {
    const Model model = modelOf(kQuantizedResidual);
    const Plan plan = planOf(model);
    QCOMPARE(join(plan.tensors, " ", [](const PlannedTensor& tensor) { return tensor.name; }), "x q y");
    // The input is still read while the last step writes.
    QCOMPARE(plan.arenaBytes(), 3 * 64);
    QCOMPARE(runInArena(model, plan, {}).summary(), kIdentical);
    QCOMPARE(planOf(model, {.runsIntegers = false}).tensors.size(), 9);
  }

  void floatsThatSomethingElseReadsStayPlanned() {
    const Model model =
        modelOf(R"(g (int8[64] x) => (int8[64] y, float[64] t) <float s = {0.1}, int8 z = {0}> {
      a = DequantizeLinear(x, s, z) b = Sigmoid(a) y = QuantizeLinear(b, s, z) t = Sin(a) })");
    QCOMPARE(planOf(model).withinIntegerSteps.size(), 1);
    QCOMPARE(runInArena(model, planOf(model), {}).summary(), kIdentical);
  }

  void subgraphsArePlannedWithinTheirStep() {
    const Model model = modelOf(R"(g (float[64] x, bool c) => (y) <int64 three = {3}> {
      z = If(c) <then_branch = t () => (b) { a = Sin(x) b = Add(a, x) }, else_branch = e () => (d) { d = Cos(x) }>
      last, y = Loop(three, , z) <body = l (int64 i, bool go, v) => (more, next, seen) { more = Identity(go) seen = Neg(v) next = Mul(seen, x) }> })");
    const Plan plan = planOf(model);
    const auto offsetOf = [&](const char* name) {
      return plan.offsetOf(*std::ranges::find(plan.tensors, name, &PlannedTensor::name));
    };
    QCOMPARE(std::ranges::count_if(plan.tensors,
                                   [](const PlannedTensor& tensor) { return tensor.inside.has_value(); }),
             5);
    QCOMPARE(offsetOf("a"), offsetOf("d"));
    QVERIFY(offsetOf("seen") != offsetOf("next"));
    QCOMPARE(runInArena(model, plan, {}).summary(), kIdentical);
  }

  void quantizingWorksInPlaceAcrossWidths() {
    for (std::int64_t count = 1; count < 400; count += 37) {
      const Model model =
          modelOf(fmt::format("g (uint8[{}] x) => (y) <float s = {{0.1}}> {{ a = DequantizeLinear(x, s) b = "
                              "Tanh(a) c = QuantizeLinear(b, s) "
                              "d = DequantizeLinear(c, s) y = QuantizeLinear(d, s) }}",
                              count));
      for (const bool runsIntegers : {false, true})
        QCOMPARE(runInArena(model, planOf(model, {.runsIntegers = runsIntegers}), {}).summary(), kIdentical);
    }
    const Plan plan = planOf(modelOf("g (uint8[256] x) => (y) <float s = {0.1}> { a = DequantizeLinear(x, s) "
                                     "y = QuantizeLinear(a, s) }"),
                             {.runsIntegers = false});
    QCOMPARE(plan.arenaBytes(), 1024);
    QCOMPARE(plan.offsetOf(plan.tensors.front()), 768);
  }

  void anUnknownOperatorIsPlannedAsTheFileDeclares() {
    const auto model = std::make_shared<const Model>(
        modelOf("g (float[n,4] x) => (y) <float[n,2] odd> { odd = local.Odd(x) y = Relu(odd) }"));
    const Plan plan = planFor({.model = model, .sizes = {.dims = {{"n", 3}}}}, {});
    QVERIFY(plan.unplanned.empty());
    QCOMPARE(plan.tensors.back().bytes, 24);
    QCOMPARE(plan.declaredCount(), 2);
  }

  void theSamplesRunAtTheirBound() {
    for (const Sample& sample : samples()) {
      const Model model = reduced(sample.build());
      const Bindings sizes = *suggestedSizes(model, {});
      const Plan plan = planOf(model, {.alignment = 4}, sizes);
      QCOMPARE(describeGap(plan), "at the lower bound");
      QCOMPARE(runInArena(model, plan, sizes).summary(), kIdentical);
    }
  }

  void everyOperatorThatMayWorkInPlaceDoes() {
    std::vector<std::string> calls{"Clip(x)",
                                   "PRelu(x, z)",
                                   "Cast<to=6>(x)",
                                   "Dropout(x)",
                                   "Mod<fmod=1>(z, x)",
                                   "Sum(x, x, z)",
                                   "Mean(z, x, w)",
                                   "Where(c, x, z)",
                                   "Not(c)",
                                   "And(c, c)",
                                   "Or(c, c)",
                                   "Xor(c, c)",
                                   "Softmax<axis=1>(x)",
                                   "LayerNormalization(x, w, w)",
                                   "RMSNormalization(x, w)",
                                   "InstanceNormalization(x, w, w)",
                                   "BatchNormalization(x, w, w, w, w)",
                                   "GroupNormalization<num_groups=1>(x, w, w)"};
    for (const QString& name :
         QString("Abs Ceil Celu Cos Elu Erf Exp Floor Gelu HardSigmoid HardSwish LeakyRelu Log LogSoftmax "
                 "Mish Neg "
                 "Reciprocal Relu Round Selu Sigmoid Sign Sin Softmax Softplus Softsign Sqrt Swish Tanh")
             .split(' ')) {
      calls.push_back(name.toStdString() + "(x)");
    }
    for (const std::string name : {"Add", "Div", "Max", "Min", "Mul", "Pow", "Sub"})
      calls.push_back(name + "(w, x)");
    for (const std::string& call : calls) {
      const Model model = modelOf(
          "g (float[50,3,3] x, float[50,3,3] z, bool[50,3,3] c) => (y) <float[3] w = {1, 2, 3}> { y = " +
              call + " }",
          24);
      const Plan plan = planOf(model, {.alignment = 4});
      QVERIFY2(plan.tensors.back().sharing == Sharing::InPlace, call.c_str());
      QCOMPARE(call + runInArena(model, plan, {}).summary(), call + kIdentical);
    }
  }

  void theTensorsReallyLieWhereThePlanSays() {
    const Model model = modelOf(
        "g (float[4,4] x) => (y) { a = Transpose(x)  b = Relu(a)  c = Flatten(b)  y = MatMul(c, c) }");
    const Plan plan = planOf(model);
    std::vector<const char*> addresses;
    const auto note = [&](NodeId, const std::vector<Tensor>& outputs, double) {
      addresses.push_back(outputs[0].bytes().data());
    };
    Executor executor(model, plan);
    const Tensor first = executor.run({{"x", randomFloats(1, {4, 4})}}, {.afterNode = note}).at("y");
    for (std::size_t step = 0; step < 4; ++step)
      QCOMPARE(addresses[step] - addresses[0],
               plan.offsetOf(plan.tensors[step + 1]) - plan.offsetOf(plan.tensors[1]));
    executor.run({{"x", randomFloats(2, {4, 4})}});
    QVERIFY(first == run(model, {randomFloats(1, {4, 4})})[0]);
  }

  void anUnplannedTensorNeverPointsIntoBytesThatAreReused() {
    const Model model = modelOf(R"(g (float[16] x) => (y) <int64 i = {0}> {
      s = SequenceConstruct(x)  a = Neg(x)  b = SequenceAt(s, i)  y = Sub(a, b) })");
    const Plan plan = planOf(model, {.reorders = false});
    QCOMPARE(plan.tensors[1].sharing, Sharing::InPlace);
    QCOMPARE(runInArena(model, plan, {}).summary(), kIdentical);
  }

  void aFaultyPlanIsNoticed() {
    const Model model = modelOf("g (float[16] x) => (y) { a = Sin(x)  y = Sub(a, x) }");
    Plan plan = planOf(model);
    plan.packing.offsets = {0, 0};
    QCOMPARE(runInArena(model, plan, {}).verdict, Verdict::Differs);
  }

  void inputsMustHaveThePlannedSizes() {
    const Model model = modelOf("g (float[n] x) => (y) { y = Neg(x) }");
    const Plan plan = planOf(model, {}, {.dims = {{"n", 2}}});
    VERIFY_CONTAINS(errorOf([&] { Executor(model, plan).run({{"x", randomFloats(1, {3})}}); }),
                    "'x' is float32 3, but was planned as float32 2");
    QCOMPARE(runInArena(model, planOf(model), {}).summary(), "not run: bind n");
  }

  void scratchIsMeasuredApart() {
    const Model plain = modelOf("g (float[1,1,8,8] x) => (y) { y = Relu(x) }");
    QCOMPARE(runInArena(plain, planOf(plain), {}).scratchBytes, 0);
    const Model convolution =
        modelOf("g (float[1,2,8,8] x, float[4,2,3,3] w) => (y) { a = Relu(x)  y = Conv(a, w) }");
    const ArenaRun run = runInArena(convolution, planOf(convolution), {});
    // A copy of the image with a packet to spare, and four channels of six rows at the image's pitch.
    QCOMPARE(run.scratchBytes, (2 * 8 * 8 + 16 + 4 * 6 * 8) * 4);
    QCOMPARE(convolution.node(run.scratchNode).opType, "Conv");
    const Model unknown = modelOf("g (float[4] x) => (y) { y = local.Mystery(x) }");
    QVERIFY(!runInArena(unknown, planOf(unknown), {}).scratchBytes);
  }
};

TEST_SUITE(ArenaRunTest)
#include "arena_run_test.moc"

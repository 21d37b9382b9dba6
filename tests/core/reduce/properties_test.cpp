#include <QTest>

#include "core/base/text.h"
#include "core/extraction/extraction.h"
#include "core/graph/traversal.h"
#include "core/onnx/model_file.h"
#include "core/reduce/rules/standard_sets.h"
#include "core/run/executor.h"
#include "tests/support/models.h"
#include "tests/support/random_graphs.h"
#include "tests/support/suite.h"

using namespace gw;
using namespace gw::testing;

class PropertiesTest : public QObject {
  Q_OBJECT

  static constexpr std::uint64_t kSeeds = 240;
  const ReduceOptions everything_{.level = Level::Expensive};
  std::vector<Model> graphs_;

  static QByteArray about(std::uint64_t seed, const Model& model) {
    return QString("seed %1: %2").arg(seed).arg(listing(model)).toUtf8();
  }

  static bool areClose(const Tensor& expected, const Tensor& actual) {
    const auto isClose = [](float a, float b) { return std::abs(a - b) <= 2e-3F * (1 + std::abs(a)); };
    return expected.shape() == actual.shape() &&
           std::ranges::equal(expected.values<float>(), actual.values<float>(), isClose);
  }

  static bool agree(const Model& original, const Model& result, std::int64_t size = 5) {
    const Tensor input = randomFloats(size, {size, 4, 6});
    return std::ranges::equal(run(original, {input}), run(result, {input}), areClose);
  }

 private slots:
  void initTestCase() {
    for (std::uint64_t seed = 0; seed < kSeeds; ++seed)
      graphs_.push_back(randomGraph(seed, 8, std::array{11, 14, 18, 23}[seed % 4]));
  }

  void reducedGraphsAgreeAtEverySize() {
    std::set<std::string> untried;
    for (const OptimizerSet& set : standardSets()) {
      for (const OptimizerSet::Declaration& rule : set.rules()) untried.insert(rule.info.name);
    }
    for (std::uint64_t seed = 0; seed < kSeeds; ++seed) {
      const Model result = reduced(graphs_[seed], everything_);
      for (const Rewrite& rewrite : reduce(graphs_[seed], standardSets(), everything_).journal)
        untried.erase(rewrite.rule);
      for (const std::int64_t size : {1, 5, 7})
        QVERIFY2(agree(graphs_[seed], result, size), about(seed, graphs_[seed]));
    }
    QCOMPARE(join(untried, " ").c_str(),
             "attention-causal attention-groups attention-heads cast-like distant-pad dropout fold-through "
             "inline-functions rotary sequence-append sequence-concat sequence-item "
             "sequence-split unroll-loop unused-weights whole-scatter zero-state");
  }

  void aPadFoldsThroughATransposeOrDequantizeIfItStandsForZero() {
    const std::array kChains{
        "q = QuantizeLinear(x, s, zero) p = Pad(q, last, filler) d = DequantizeLinear(p, s, zero) y = "
        "Conv<pads=[1,0]>(d, w)",
        "q = QuantizeLinear(x, s, zero) p = Pad(q, middle, filler) t = Transpose<perm=[0,2,1]>(p) "
        "d = DequantizeLinear(t, s, zero) y = Conv(d, v)",
        "q = QuantizeLinear(x, s, zero) p = Pad(q, middle, filler) d = DequantizeLinear(p, s, zero) "
        "t = Transpose<perm=[0,2,1]>(d) y = Conv(t, v)",
        "p = Pad(x, middle, offset) t = Transpose<perm=[0,2,1]>(p) y = Conv<pads=[0,1]>(t, v)"};
    for (std::uint64_t seed = 0; seed < 60; ++seed) {
      Random random(seed);
      const std::int64_t zero = random.integer(-9, 9);
      const int offset = random.chance(0.6) ? 0 : 1;
      const std::int64_t before = random.integer(1, 2);
      const std::int64_t after = random.integer(0, 2);
      const Model model = modelOf(fmt::format(
          R"(g (float[n,4,6] x) => (y) <{0}, {1}, float s = {{0.01}}, int8 zero = {{{2}}}, int8 filler = {{{3}}},
            float offset = {{{4}}}, int64[6] last = {{0, 0, {5}, 0, 0, {6}}}, int64[6] middle = {{0, {5}, 0, 0, {6}, 0}}> {{ {7} }})",
          weightText("w", {2, 4, 3}), weightText("v", {2, 6, 3}), zero, zero + offset, offset, before, after,
          kChains.at(seed % 4)));
      const Model result = reduced(model, everything_);
      QCOMPARE(listing(result).contains("Pad("), offset != 0);
      QVERIFY2(agree(model, result), about(seed, model));
    }
  }

  void withoutRoundingRulesTheBitsAreTheSame() {
    for (std::uint64_t seed = 0; seed < kSeeds; ++seed) {
      const Model result = reduced(graphs_[seed], {.level = Level::Expensive, .keepsRounding = true});
      const Tensor input = randomFloats(5, {5, 4, 6});
      QVERIFY2(run(graphs_[seed], {input}) == run(result, {input}), about(seed, graphs_[seed]));
    }
  }

  void everyMomentOfTheJournalIsTheSameModel() {
    for (std::uint64_t seed = 0; seed < kSeeds / 10; ++seed) {
      const Derivation reduction = reduce(graphs_[seed], standardSets(), everything_);
      QVERIFY(serializeModel(modelAfter(0, reduction.journal, reduction.model)) ==
              serializeModel(graphs_[seed]));
      for (std::size_t count = 1; count < reduction.journal.size(); ++count) {
        const Model moment =
            parseModel(serializeModel(modelAfter(count, reduction.journal, reduction.model)));
        QVERIFY2(agree(graphs_[seed], moment), about(seed, moment));
      }
    }
  }

  void reducingIsRepeatableAndLeavesNothingToDo() {
    for (std::uint64_t seed = 0; seed < kSeeds; ++seed) {
      const Model result = reduced(graphs_[seed], everything_);
      QVERIFY(serializeModel(result) == serializeModel(reduced(graphs_[seed], everything_)));
      QVERIFY2(reduce(result, standardSets(), everything_).journal.empty(), about(seed, result));
    }
  }

  void noRuleLeansOnAnother() {
    std::uint64_t seed = 0;
    for (const OptimizerSet& set : standardSets()) {
      for (const OptimizerSet::Declaration& rule : set.rules()) {
        for (int trial = 0; trial < 20; ++trial) {
          const Model& original = graphs_[++seed % kSeeds];
          QVERIFY2(agree(original, reduced(original, {Level::Expensive, {rule.info.name}})),
                   rule.info.name.c_str());
        }
      }
    }
  }

  void vetoedRewritesDoNotHappenAndPinnedNodesStay() {
    for (std::uint64_t seed = 0; seed < kSeeds; ++seed) {
      const Model& original = graphs_[seed];
      Random random(seed);
      const Derivation free = reduce(original, standardSets());
      if (free.journal.empty()) continue;
      const Veto veto = vetoOf(free.model, random.pick(free.journal));
      const Derivation vetoed = reduce(original, standardSets(), {.vetoes = {veto}});
      QVERIFY(std::ranges::none_of(
          vetoed.journal, [&](const Rewrite& rewrite) { return vetoOf(vetoed.model, rewrite) == veto; }));
      const NodeId node = random.pick(sortedNodesWithSubgraphs(original));
      const Derivation pinned = reduce(original, standardSets(), {.pinnedNodes = {node}});
      QVERIFY(pinned.model.node(node).present);
      for (const Derivation* result : {&vetoed, &pinned})
        QVERIFY2(result->warnings.empty() && agree(original, result->model), about(seed, original));
    }
  }

  void anExtractedPartComputesWhatItDidInTheWhole() {
    for (std::uint64_t seed = 0; seed < kSeeds / 4; ++seed) {
      const Model& whole = graphs_[seed];
      Random random(seed);
      const std::vector<NodeId> nodes = sortedNodes(whole);
      const Model part =
          parseModel(serializeModel(extractSubgraph(whole, {random.pick(nodes), random.pick(nodes)})));
      NamedTensors values{{"x", randomFloats(5, {5, 4, 6})}};
      const auto record = [&](NodeId id, const std::vector<Tensor>& results, double) {
        for (std::size_t index = 0; index < results.size(); ++index)
          values[whole.value(whole.node(id).output(index)).name] = results[index];
      };
      Executor(whole).run(NamedTensors(values), {.afterNode = record});
      for (const auto& [name, tensor] : Executor(part).run(fitToInputs(part, values)))
        QVERIFY2(tensor == values.at(name), about(seed, part));
    }
  }
};

TEST_SUITE(PropertiesTest)
#include "properties_test.moc"

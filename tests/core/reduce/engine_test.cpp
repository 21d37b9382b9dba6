#include <QTest>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/onnx/model_file.h"
#include "core/reduce/provenance.h"
#include "core/reduce/replacement.h"
#include "core/reduce/rules/standard_sets.h"
#include "tests/support/models.h"
#include "tests/support/suite.h"

using namespace gw;
using namespace gw::testing;

namespace {

using ReducerPtr = ClassReducerTable::ReducerPtr;

ReducerPtr reducerNamed(const std::string& name) {
  return std::make_shared<const Reducer>(Reducer{{.name = name}, {}});
}

const OperatorClass& classOf(std::string_view opType) {
  return *OperatorRegistry::standard().classNamed(opType);
}

std::string namesFor(const ClassReducerTable& table, std::string_view opType) {
  return join(table.reducersFor(classOf(opType)), " ",
              [](const ReducerPtr& reducer) { return reducer->info.name; });
}

NodeReducer turnInto(const std::string& opType) {
  return [opType](Rewriter& graph, NodeId id) {
    Node node = graph.node(id);
    node.opType = opType;
    graph.replace(id, std::move(node));
    return Outcome::applied();
  };
}

Model reluChain() {
  return modelOf("g (float x) => (float y) { a = Relu(x) y = Neg(a) }");
}

}  // namespace

class EngineTest : public QObject {
  Q_OBJECT

 private slots:
  void tableGivesTheUnionOverTheHierarchyInOrderOfAdding() {
    ClassReducerTable table;
    const ReducerPtr shared = reducerNamed("shared");
    table.add(reducerNamed("interface"), classes::kCommutative);
    table.add(reducerNamed("any"), classes::kOperator);
    table.add(shared, std::array{&classOf("Add"), &classes::kElementwise});
    table.add(reducerNamed("own"), classOf("Add"));
    QCOMPARE(namesFor(table, "Add"), "interface any shared own");
    QCOMPARE(namesFor(table, "Relu"), "any shared");
    QVERIFY(table.contains(classOf("Relu"), shared));
    QVERIFY(!table.contains(classOf("Conv"), shared));
  }

  void mergedTablesShareNothing() {
    ClassReducerTable a;
    ClassReducerTable b;
    const ReducerPtr both = reducerNamed("both");
    a.add(both, classOf("Add"));
    b.add(both, classOf("Mul"));
    a.merge(b);
    b.add(both, classOf("Sub"));
    a.add(reducerNamed("later"), classOf("Mul"));
    QCOMPARE(namesFor(a, "Mul"), "both later");
    QCOMPARE(namesFor(a, "Sub"), "");
    QCOMPARE(namesFor(b, "Mul"), "both");
    QCOMPARE(namesFor(b, "Add"), "");
  }

  void aRuleThatCannotBeCreatedIsReportedAndTheRestRun() {
    const OptimizerSet set =
        OptimizerSet("Mixed")
            .declareFactory({.name = "broken", .appliesTo = {"Relu"}},
                            [](const ReduceOptions&) -> NodeReducer { throw std::runtime_error("no table"); })
            .declare({.name = "misspelt", .appliesTo = {"Rellu"}}, turnInto("Sin"))
            .declare({.name = "good", .appliesTo = {"Relu"}}, turnInto("Abs"));
    const Derivation result = reduce(reluChain(), {set});
    QCOMPARE(listing(result.model), "a = Abs(x); y = Neg(a)");
    QCOMPARE(join(result.warnings, " "),
             "The rule broken could not be created: no table. The rule misspelt could not be created: there "
             "is no operator class 'Rellu'.");
  }

  void aRuleThatThrowsLeavesTheGraphAsItWas() {
    const auto halfDone = [](Rewriter& graph, NodeId id) -> Outcome {
      graph.addWeight(Model::kMainGraph, "scrap", Tensor::scalar(1.0F));
      bypass(graph, id, graph.node(id).input(0));
      throw std::runtime_error("changed my mind");
    };
    const Derivation result = reduce(
        reluChain(), {OptimizerSet("Bad").declare({.name = "half", .appliesTo = {"Elementwise"}}, halfDone)});
    QVERIFY(serializeModel(result.model) == serializeModel(reluChain()));
    QVERIFY(result.journal.empty());
    QCOMPARE(join(result.warnings, " "),
             "The rule half failed on Relu 'a', which was left as it was: changed my mind.");
  }

  void aRuleThatLeavesAValueUndefinedIsUndone() {
    const auto careless = [](Rewriter& graph, NodeId id) {
      graph.remove(id);
      return Outcome::applied();
    };
    const Derivation result = reduce(
        reluChain(), {OptimizerSet("Bad").declare({.name = "careless", .appliesTo = {"Relu"}}, careless)});
    QCOMPARE(listing(result.model), listing(reluChain()));
    VERIFY_CONTAINS(QString::fromStdString(result.failures.at(0).message), "left 'a' undefined");
  }

  void rulesThatUndoEachOtherAreStoppedAndNamed() {
    const Derivation result =
        reduce(reluChain(), {OptimizerSet("Quarrel")
                                 .declare({.name = "there", .appliesTo = {"Relu"}}, turnInto("Abs"))
                                 .declare({.name = "back", .appliesTo = {"Abs"}}, turnInto("Relu"))});
    QVERIFY(!result.converged);
    VERIFY_CONTAINS(QString::fromStdString(result.warnings.at(0)), "These rules kept applying: back, there.");
  }

  void levelsAndSkipsChooseTheRules() {
    const std::vector sets{
        OptimizerSet("Levels")
            .declare({.name = "first", .appliesTo = {"Relu"}, .level = Level::Essential}, turnInto("Abs"))
            .declare({.name = "second", .appliesTo = {"Abs"}}, turnInto("Sin"))
            .declare({.name = "third", .appliesTo = {"Sin"}, .level = Level::Expensive}, turnInto("Cos"))};
    const auto firstOperator = [&](const ReduceOptions& options) {
      return listing(reduce(reluChain(), sets, options).model).mid(4, 3);
    };
    QCOMPARE(firstOperator({.level = Level::Essential}), "Abs");
    QCOMPARE(firstOperator({}), "Sin");
    QCOMPARE(firstOperator({.level = Level::Expensive}), "Cos");
    QCOMPARE(firstOperator({.level = Level::Expensive, .skippedRules = {"second"}}), "Abs");
  }

  void theObserverHearsOfEveryAttempt() {
    struct Log : ReduceObserver {
      void beforeAttempt(const Model& model, const RuleInfo& /*rule*/, Subject subject) override {
        text += model.node(subject.node).opType;
      }
      void afterAttempt(const Model& /*model*/, const RuleInfo& /*rule*/, Subject /*subject*/,
                        const Outcome& outcome) override {
        text += outcome.wasApplied ? "! " : ". ";
      }
      std::string text;
    } log;
    const auto onlyRelu = [](Rewriter& graph, NodeId id) {
      return graph.node(id).is("Relu") ? turnInto("Abs")(graph, id) : Outcome::noMatch();
    };
    reduce(reluChain(),
           {OptimizerSet("One").declare({.name = "rule", .appliesTo = {"Elementwise"}}, onlyRelu)}, {},
           {.observer = &log});
    QCOMPARE(log.text, "Relu! Abs. Neg. Abs. Neg. ");
  }

  void aNodeThatLacksAnInputIsNoPartOfAPattern() {
    const Model model = modelOf(R"(g (float[2] x) => (y, z) <float[2] b = {1, 2}, float k = {3}> {
        s = Add(b)  y = Mul(s, k)  t = Transpose()  z = Div(t, k) })");
    const Derivation result = reduce(model, standardSets());
    QCOMPARE(listing(result.model), listing(model));
    QVERIFY(result.failures.empty());
  }

  void cancellingStopsTheDriver() {
    const std::stop_source stop;
    stop.request_stop();
    QVERIFY_THROWS_EXCEPTION(
        Cancelled, reduce(reluChain(), standardSets(), {}, {.progress = Progress(stop.get_token())}));
  }

  void aVeryDeepGraphReachesItsFixedPoint() {
    std::string nodes;
    for (int index = 0; index < 50000; ++index) nodes += fmt::format("v{} = Neg(v{}) ", index + 1, index);
    const Derivation result =
        reduce(modelOf("g (float v0) => (float y) { y = Relu(v0) " + nodes + "}"), standardSets());
    QCOMPARE(listing(result.model), "y = Relu(v0)");
    QCOMPARE(result.passes, 2);
  }

  void provenanceFollowsNodesThroughSeveralRewrites() {
    const Model original = modelOf(R"(g (float[2,3,4] x) => (y) {
      a = Transpose <perm = [1,0,2]> (x)  b = Transpose <perm = [0,2,1]> (a)  c = Transpose <perm = [0,2,1]> (b)
      d = Identity(c)  y = Relu(d) })");
    const Derivation result = reduce(original, standardSets());
    const Provenance provenance(original, result);
    const NodeId merged = result.model.value(valueNamed(result.model, "c")).producer;
    QCOMPARE(provenance.inResult(NodeId::at(0)), std::vector{merged});
    QCOMPARE(provenance.inOriginal(merged), (std::vector{NodeId::at(0), NodeId::at(1), NodeId::at(2)}));
    QCOMPARE(provenance.fateOf(merged), Fate::Added);
    QCOMPARE(provenance.fateOf(NodeId::at(3)), Fate::Removed);
    QCOMPARE(provenance.fateOf(NodeId::at(4)), Fate::Changed);
  }
};

TEST_SUITE(EngineTest)
#include "engine_test.moc"

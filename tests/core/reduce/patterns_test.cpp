#include <QTest>

#include "core/graph/traversal.h"
#include "core/reduce/pattern.h"
#include "core/reduce/replacement.h"
#include "tests/support/models.h"
#include "tests/support/suite.h"

using namespace gw;
using namespace gw::testing;

class PatternsTest : public QObject {
  Q_OBJECT

  /// What `x` stands for in each match that ends in the last node.
  static QString matches(const char* pattern, const std::string& nodes) {
    Model model = modelOf(
        "g (float[2] a, float[2] b) => (y) <float half = {0.5}, float minus = {-1}, float below = "
        "{-1.4142135}, float[1,1] deep = {0.5}, float root = "
        "{1.41421}, float exact = {1.4142135}> {" +
        nodes + '}');
    FactTable facts(model);
    facts.inferAll();
    QStringList found;
    Pattern(pattern).search(Rewriter(model, facts), sortedNodes(model).back(), [&](const Match& match) {
      found << QString::fromStdString(model.value(match["x"]).name) + (match.isSelfContained() ? "" : "!");
      return false;
    });
    return found.join(' ');
  }

 private slots:
  void onlyCommutativeOperatorsMatchEitherWayRound() {
    QCOMPARE(matches("Add(x, other)", "y = Add(a, b)"), "a b");
    QCOMPARE(matches("Sub(x, other)", "y = Sub(a, b)"), "a");
  }

  void aNameMeansOneValue() {
    QCOMPARE(matches("Mul(x, Activation(x))", "s = Sigmoid(a) y = Mul(s, a)"), "a");
    QCOMPARE(matches("Mul(x, Activation(x))", "s = Sigmoid(a) y = Mul(s, b)"), "");
  }

  void numbersMustBeCloseAndAddNoAxis() {
    QCOMPARE(matches("Mul(x, 0.5)", "y = Mul(half, a)"), "a");
    QCOMPARE(matches("Mul(x, 0.5)", "y = Mul(deep, a)"), "");
    QCOMPARE(matches("Div(x, 1.414213562)", "y = Div(a, exact)"), "a");
    QCOMPARE(matches("Div(x, 1.414213562)", "y = Div(a, root)"), "");
  }

  void aNumberMayBeginWithASignOrAPoint() {
    QCOMPARE(matches("Mul(x, -1)", "y = Mul(minus, a)"), "a");
    QCOMPARE(matches("Mul(x, -1)", "y = Mul(b, a)"), "");
    QCOMPARE(matches("Mul(x, .5)", "y = Mul(half, a)"), "a");
    QCOMPARE(matches("Mul(x, .5)", "y = Mul(minus, a)"), "");
    QCOMPARE(matches("Div(x, -1.414213562)", "y = Div(a, below)"), "a");
  }

  void alternativesAreTriedInTurn() {
    QCOMPARE(matches("Neg(x = (Abs(p) | Mul(p, #c)))", "m = Mul(half, b) y = Neg(m)"), "m");
  }

  void aMatchKnowsWhenItsInsideIsNeededElsewhere() {
    QCOMPARE(matches("Neg(Abs(x))", "m = Abs(a) other = Sin(m) y = Neg(m)"), "a!");
  }

  void mistakesAreReported() {
    for (const char* text : {"Add(x", "Nonsense(x)", "Add(x))", "Add(x, -y)", "Add(x, 1z)", ""})
      QVERIFY_THROWS_EXCEPTION(std::logic_error, Pattern{text});
  }

  void theManualsExampleIsAWholeRule() {
    const OptimizerSet set = OptimizerSet("Example").declare(
        {.name = "abs-neg",
         .title = "Skip Neg before Abs",
         .description = "Lets an Abs skip a Neg.",
         .pattern = "Abs(Neg(x))"},
        [](Rewriter& graph, const Match& match) { return rewire(graph, match.root(), {match["x"]}); });
    QCOMPARE(listing(reduce(modelOf("g (float x) => (y) { n = Neg(x) y = Abs(n) }"), {set}).model),
             "y = Abs(x)");
  }
};

TEST_SUITE(PatternsTest)
#include "patterns_test.moc"

#include <QTest>

#include "core/onnx/model_file.h"
#include "core/reduce/rules/standard_sets.h"
#include "tests/support/models.h"
#include "tests/support/random_graphs.h"

using namespace gw;
using namespace gw::testing;

class PropertiesTest : public QObject {
  Q_OBJECT

  static constexpr std::uint64_t kSeeds = 300;

  static QByteArray about(std::uint64_t seed, const Model& model) {
    return QString("seed %1: %2").arg(seed).arg(listing(model)).toUtf8();
  }

 private slots:
  void reducedGraphsGiveTheSameBitsAtEverySize() {
    std::set<std::string> rulesSeen;
    for (std::uint64_t seed = 0; seed < kSeeds; ++seed) {
      const Model original = randomGraph(seed, 25);
      const Model result = reduced(original);
      for (const Rewrite& rewrite : reduce(original, standardSets()).journal) rulesSeen.insert(rewrite.rule);
      for (const std::int64_t size : {1, 3}) {
        const Tensor input = randomFloats(seed, {size, 2, 6});
        QVERIFY2(run(original, {input}) == run(result, {input}), about(seed, original));
      }
    }
    QVERIFY(rulesSeen.size() >= 10);
  }

  void everyMomentOfTheJournalIsTheSameModel() {
    for (std::uint64_t seed = 0; seed < kSeeds / 10; ++seed) {
      const Model original = randomGraph(seed, 15);
      const Reduction reduction = reduce(original, standardSets());
      const Tensor input = randomFloats(seed, {2, 2, 6});
      QVERIFY(serializeModel(modelAfter(0, reduction.journal, reduction.model)) == serializeModel(original));
      for (std::size_t count = 1; count < reduction.journal.size(); ++count) {
        const Model moment =
            parseModel(serializeModel(modelAfter(count, reduction.journal, reduction.model)));
        QVERIFY2(run(moment, {input}) == run(original, {input}), about(seed, moment));
      }
    }
  }

  void reducingIsRepeatableAndLeavesNothingToDo() {
    for (std::uint64_t seed = 0; seed < kSeeds; ++seed) {
      const Model result = reduced(randomGraph(seed, 25));
      QVERIFY(serializeModel(result) == serializeModel(reduced(randomGraph(seed, 25))));
      QVERIFY2(reduce(result, standardSets()).journal.empty(), about(seed, result));
    }
  }

  void noRuleLeansOnAnother() {
    std::uint64_t seed = 0;
    for (const OptimizerSet& set : standardSets()) {
      for (const OptimizerSet::Declaration& rule : set.rules()) {
        for (int trial = 0; trial < 10; ++trial) {
          const Model original = randomGraph(++seed, 25);
          const Tensor input = randomFloats(seed, {2, 2, 6});
          QVERIFY2(
              run(reduced(original, {.skippedRules = {rule.info.name}}), {input}) == run(original, {input}),
              rule.info.name.c_str());
        }
      }
    }
  }
};

QTEST_GUILESS_MAIN(PropertiesTest)
#include "properties_test.moc"

#include "core/stages/pipeline.h"

#include <QtTest>

#include "tests/support/models.h"
#include "tests/support/suite.h"

using namespace gw;
using namespace gw::testing;

class PipelineTest : public QObject {
  Q_OBJECT

  const StagedModelPtr opened_ = std::make_shared<const StagedModel>(
      ModelSource(), modelOf("g (float x) => (y) { a = Identity(x) y = Sin(a) }"));

 private slots:
  void aStageRunsAgainOnlyIfItIsAskedSomethingElse() {
    const StagedModelPtr first = runStages(opened_, {});
    QCOMPARE(listing(first->model), "y = Sin(x)");
    QCOMPARE(runStages(first, {.inputsFile = "in.npz"}), first);

    const StagedModelPtr second = runStages(first, {.reduce = {.skippedRules = {"identity"}}});
    QCOMPARE(listing(second->model), "a = Identity(x); y = Sin(a)");
    QCOMPARE(second->input, opened_);
  }

  void aComparisonTakesThePlaceOfTheReduction() {
    const Scratch scratch;
    const Recipe comparing{
        .comparedWith =
            scratch.write("other.onnx", withHeader("g (float x) => (y) { a = Identity(x) y = Cos(a) }"))};
    const StagedModelPtr compared = runStages(runStages(opened_, {}), comparing);
    QVERIFY(compared->isComparison() && compared->input == opened_);
    QCOMPARE(listing(compared->model), "a = Identity(x); y = Cos(a)");
    QVERIFY(!askTheSameOfStages(comparing, {}));
  }
};

TEST_SUITE(PipelineTest)
#include "pipeline_test.moc"

#include "core/stages/story.h"

#include <QTest>

#include "core/base/text.h"
#include "tests/support/models.h"
#include "tests/support/suite.h"

using namespace gw;
using namespace gw::testing;

class StoryTest : public QObject {
  Q_OBJECT

  static StagedModelPtr stagesOf(const std::string& graph, const Recipe& recipe = {}) {
    return runStages(std::make_shared<const StagedModel>(ModelSource(), modelOf(graph)), recipe);
  }

  static StagedModelPtr compared(const std::string& first, const std::string& second) {
    const Scratch scratch;
    return stagesOf(first, {.comparedWith = scratch.write("second.onnxtxt", withHeader(second))});
  }

  static QString topOf(const StagedModel& staged) {
    const Story story = storyOf(staged);
    return QString::fromStdString(join(story.top, "; ", [&](int row) {
      return story.rows[row].title + " ×" + std::to_string(story.rows[row].count);
    }));
  }

 private slots:
  void whatSavedMostLeadsAndBookkeepingIsOneStepAtTheEnd() {
    const StagedModelPtr staged = stagesOf(R"(g (float x) => (float y) {
        j = Constant <value_float = 2.0> ()  k = Constant <value_float = 2.0> ()  l = Constant <value_float = 3.0> ()
        a = Dropout(x)  b = Identity(a)  c = Identity(b)  d = Max(c, j)  e = Min(d, l)  y = Pow(e, k) })");
    QCOMPARE(topOf(*staged), "Remove Identity ×2; Remove Dropout ×1; Bookkeeping ×4");
    QCOMPARE(storyOf(*staged).steps.size(), 4);
    QVERIFY(timelineStops(*staged).size() <= 5);
    QCOMPARE(timelineStops(*staged).back(), staged->journal.size());
  }

  void aDifferenceSaysWhatDiffers() {
    QCOMPARE(
        topOf(*compared(
            "g (float[2] x) => (y) <float[2] w = {1, 2}> { a = Elu(x) y = MatMul(a, w) }",
            "g (float[2] x) => (y) <float[2] w = {1, 3}> { a = Elu <alpha = 0.5> (x) y = MatMul(a, w) }")),
        "Elu: alpha default → 0.5 ×1; MatMul: other constant b ×1");
  }

  void noDifferenceSwallowsAModel() {
    std::string sines;
    std::string cosines;
    for (int index = 0; index < 100; ++index) {
      sines += QString("s%1 = Sin(s%2) ").arg(index + 1).arg(index).toStdString();
      cosines += QString("c%1 = Cos(c%2) ").arg(index + 1).arg(index).toStdString();
    }
    const StagedModelPtr staged = compared("g (float s0) => (y) {" + sines + "y = Neg(s100) }",
                                           "g (float c0) => (y) {" + cosines + "y = Neg(c100) }");
    std::size_t all = 0;
    for (const Rewrite& difference : staged->journal) {
      QVERIFY(difference.changes.size() <= 16);
      all += difference.changes.size();
    }
    QCOMPARE(all, 200);
  }
};

TEST_SUITE(StoryTest)
#include "story_test.moc"

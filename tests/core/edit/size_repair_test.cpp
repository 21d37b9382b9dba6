#include <QTest>

#include "tests/support/edits.h"
#include "tests/support/suite.h"
#include "tests/support/training.h"

using namespace gw;
using namespace gw::testing;

class SizeRepairTest : public QObject {
  Q_OBJECT

 private slots:
  void aBatchOfThreeEqualsThreeRuns_data() {
    QTest::addColumn<QString>("graph");
    const auto row = [](const char* name, const std::string& graph) {
      QTest::newRow(name) << QString::fromStdString("g (float[1,2,4] x) => " + graph);
    };
    row("a flattening", "(float[1,8] y) <int64[2] s = {1, 8}> { y = Reshape(x, s) }");
    row("beside a -1", "(float[1,4,2] y) <int64[3] s = {1, -1, 2}> { y = Reshape(x, s) }");
    row("merged with the heads", R"((float[1,8] y) <int64[3] s = {2, 2, 2}, int64[2] t = {1, 8}> {
        h = Reshape(x, s)  p = Softmax(h)  y = Reshape(p, t) })");
    row("a class token", "(float[1,3,4] y) <float[1,1,4] t = {1, 2, 3, 4}> { y = Concat <axis = 1> (t, x) }");
    row("a Resize", "(float[1,2,8] y) <int64[3] s = {1, 2, 8}> { y = Resize(x, , , s) }");
    row("an initial state", "(float[1,1,1] y) <" + weightText("w", {1, 1, 4}) + ", " +
                                weightText("r", {1, 1, 1}) +
                                R"(, float[1,1,1] h = {0.5}> { t = Transpose <perm = [1, 0, 2]> (x)
        all, last = RNN <hidden_size = 1> (t, w, r, , , h)  y = Transpose <perm = [1, 0, 2]> (last) })");
  }

  void aBatchOfThreeEqualsThreeRuns() {
    QFETCH(const QString, graph);
    const Model model = modelOf(graph.toStdString());
    for (const char* edit : {"input-shape|x|batch, 2, 4", "input-shape|x|3, 2, 4"}) {
      QCOMPARE(checkOf(model, edit).state, EditCheck::State::Verified);
      Random random(1);
      std::vector<float> batch;
      std::vector<float> singly;
      for (int sample = 0; sample < 3; ++sample) {
        const Tensor x = randomFloats({1, 2, 4}, random);
        const Tensor y = run(model, {x}).at(0);
        std::ranges::copy(x.values<float>(), std::back_inserter(batch));
        std::ranges::copy(y.values<float>(), std::back_inserter(singly));
      }
      const Tensor together = run(edited(model, {edit}), {Tensor::of({3, 2, 4}, batch)}).at(0);
      QCOMPARE(together.shape()[0], 3);
      QVERIFY(largestGap(together, Tensor::list(singly)) < 1e-6);
    }
  }

  void anotherImageSizeReachesTheOutputs() {
    const Model model =
        modelOf(R"(g (float[1,1,4,4] x) => (float[1,64] y) <int64[4] s = {1, 1, 8, 8}, int64[2] t = {1, 64}> {
        big = Resize(x, , , s)  y = Reshape(big, t) })");
    QCOMPARE(portsOf(edited(model, {"input-shape|x|1, 1, 2, 6"})), "x float32 1×1×2×6 → y float32 1×48");
  }

  void inputsThatBelongTogetherAreSetTogether() {
    const Model model = modelOf("g (float[2,3] a, float[2,3] b) => (float[2,3] y) { y = Add(a, b) }");
    QCOMPARE(portsOf(edited(model, {"input-shape|a|5, 3", "input-shape|b|5, 3"})),
             "a float32 5×3, b float32 5×3 → y float32 5×3");
  }

  void aNodeThatMixesTheSamplesIsNamed() {
    const Model model = modelOf(R"(g (float[1,4] x) => (float[1,4] y) {
        a = Sin(x)  [pool] m = ReduceMax(a)  y = Sub(a, m) })");
    const EditCheck check = checkOf(model, "input-shape|x|batch, 4");
    QCOMPARE(check.state, EditCheck::State::Fails);
    QCOMPARE(check.node, nodeNamed(model, "pool"));
    VERIFY_CONTAINS(errorOf([&] { edited(model, {"input-shape|x|batch, 4", "rename|y|z"}); }),
                    "mixes the samples");
    QCOMPARE(portsOf(edited(model, {"input-shape|x|batch, 4", "cut-after|a"})),
             "x float32 batch×4 → a float32 batch×4");
  }

  void aLayerThatFixesTheSizeIsNamed() {
    const Model model =
        modelOf("g (float[1,2] x) => (float[1,1] y) <float[2,1] w = {1, 2}> { [fc] y = MatMul(x, w) }");
    const Edits edits{editIn("input-shape|x|1, 3")};
    const Derivation result = applyEdits({model}, edits);
    QCOMPARE(result.model.node(obstacleInSight(model, result, edits).value().node).name, "fc");
  }
};

TEST_SUITE(SizeRepairTest)
#include "size_repair_test.moc"

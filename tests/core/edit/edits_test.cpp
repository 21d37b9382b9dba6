#include "tests/support/edits.h"

#include <QTest>

#include "core/base/random.h"
#include "core/tensor/npz.h"
#include "tests/support/random_graphs.h"
#include "tests/support/suite.h"

using namespace gw;
using namespace gw::testing;

class EditsTest : public QObject {
  Q_OBJECT

  const Model net_ =
      modelOf(R"(g (float[n,2] x, float[2] k) => (float[n,2] y, float[n,2] z) <float[2] w = {2, 3}> {
      [scale] a = Mul(x, w)  [leak] b = LeakyRelu(a)  [shift] y = Add(b, w)  [other] z = Sub(a, k) })");

  static Tensor pair(float first, float second) { return Tensor::of<float>({1, 2}, {first, second}); }
  static QString firstOutputOf(const Model& model) {
    return describe(run(model, {pair(-1, 1), Tensor::list<float>({0, 0})}).at(0));
  }

 private slots:
  void editsOfPortsAreVerified_data() {
    QTest::addColumn<QString>("edit");
    QTest::addColumn<QString>("ports");
    QTest::addColumn<int>("nodes");
    const auto row = [](const char* edit, const char* ports, int nodes) {
      QTest::newRow(edit) << edit << ports << nodes;
    };
    row("rename|y|out", "x n×2, k 2 → out n×2, z n×2", 4);
    row("rename|x|in", "in n×2, k 2 → y n×2, z n×2", 4);
    row("keep-outputs|b, a", "x n×2 → b n×2, a n×2", 2);
    row("add-output|a", "x n×2, k 2 → y n×2, z n×2, a n×2", 4);
    row("remove-output|z", "x n×2 → y n×2", 3);
    row("move-output|z|1", "x n×2, k 2 → z n×2, y n×2", 4);
    row("cut-at|a", "k 2, a n×2 → y n×2, z n×2", 3);
    row("cut-after|b", "x n×2, k 2 → b n×2, z n×2", 3);
    row("fix-input|k|1, 2", "x n×2 → y n×2, z n×2", 4);
    row("free-constant|w", "x n×2, k 2, w 2 → y n×2, z n×2", 4);
    row("input-shape|x|4 x 2", "x 4×2, k 2 → y 4×2, z 4×2", 4);
    row("rename-node|leak|activation", "x n×2, k 2 → y n×2, z n×2", 4);
  }

  void editsOfPortsAreVerified() {
    QFETCH(const QString, edit);
    const Model result = edited(net_, {edit.toStdString()});
    QTEST(portsOf(result).remove("float32 "), "ports");
    QTEST(static_cast<int>(listing(result).count('=')), "nodes");
    QCOMPARE(checkOf(net_, edit.toStdString()).state, EditCheck::State::Verified);
  }

  void editsOfNodesAreNeverCalledVerified_data() {
    QTest::addColumn<QString>("edit");
    QTest::addColumn<QString>("y");
    const auto row = [](const char* edit, const char* y) { QTest::newRow(edit) << edit << y; };
    row("remove|leak", "float32 1×2 [0, 6]");
    row("attribute|leak|alpha|0.5", "float32 1×2 [1, 6]");
    row("weight|w|-1", "float32 1×2 [0, -1.01]");
    row("weight|w|0, 10|shift", "float32 1×2 [-0.02, 13]");
    row("insert|a|abs|leak", "float32 1×2 [4, 6]");
    row("insert|y|Clip||2; 5", "float32 1×2 [2, 5]");
    row("connect|b|x", "float32 1×2 [1, 4]");
    row("port-type|y|int32", "int32 1×2 [1, 6]");
  }

  void editsOfNodesAreNeverCalledVerified() {
    QFETCH(const QString, edit);
    QTEST(firstOutputOf(edited(net_, {edit.toStdString()})), "y");
    const EditCheck check = checkOf(net_, edit.toStdString());
    QCOMPARE(check.state, EditCheck::State::Changes);
    VERIFY_CONTAINS(QString::fromStdString(check.summary), "moves by up to");
  }

  void whatCannotBeDoneSaysWhy_data() {
    QTest::addColumn<QString>("edit");
    QTest::addColumn<QString>("reason");
    const auto row = [](const char* edit, const char* reason) { QTest::newRow(edit) << edit << reason; };
    row("rename|nothing|b", "'nothing'");
    row("rename|a|b", "another tensor is called 'b'");
    row("rename|a", "its new name is missing");
    row("add-output|y", "would be an output twice");
    row("move-output|y|3", "from 1 to 2");
    row("fix-input|k|1, 2, 3", "3");
    row("free-constant|a", "is not a constant");
    row("attribute|leak|beta|1", "it has alpha");
    row("attribute|leak|alpha|much", "much");
    row("connect|x|y", "is computed from the node that would read it");
    row("insert|a|Rellu", "Relu");
    row("insert|a|Cast", "needs the attribute 'to'");
    row("insert|a|Cast|leak||to = 7", "not valid");
    row("weight|w|1, 2, 3", "3");
    row("input-shape|x|n, 3", "Mul 'scale'");
    row("classes|5", "dense layer");
    row("opset|13", "only a newer one");
  }

  void whatCannotBeDoneSaysWhy() {
    QFETCH(const QString, edit);
    QFETCH(const QString, reason);
    VERIFY_CONTAINS(errorOf([&] { edited(net_, {edit.toStdString()}); }), reason);
  }

  void anEditThatNoLongerAppliesIsListedAndTheOthersGoOn() {
    Edits edits{editIn("rename|gone|a2"), editIn("rename|y|out"), editIn("remove-output|z")};
    edits[2].isOn = false;
    const Derivation result = applyEdits({net_}, edits);
    QCOMPARE(result.skippedEdits.size(), 1);
    QCOMPARE(portsOf(result.model).remove("float32 "), "x n×2, k 2 → out n×2, z n×2");
    VERIFY_CONTAINS(obstacleInSight(net_, result, edits).value().error.what(),
                    "'Rename gone to a2' cannot be");
  }

  void aRenameReachesIntoSubgraphs() {
    const Model model = modelOf(R"(g (bool c, float x) => (float y) { a = Neg(x)
        y = If <then_branch = t () => (float p) { p = Sin(a) }, else_branch = e () => (float q) { q = Cos(a) }> (c) })");
    QCOMPARE(listing(edited(model, {"rename|a|minus"})),
             "minus = Neg(x); y = If(c) {p = Sin(minus)} {q = Cos(minus)}");
  }

  void weightsThatWereInputsFoldOnceTheyAreConstant() {
    const Model model =
        modelOf("g (float x, float w) => (float y) <float w = {2}> { v = Neg(w) y = Add(x, v) }");
    QCOMPARE(outline(reduced(model)), "Neg 2; Add");
    QCOMPARE(outline(reduced(edited(model, {"constant-weights"}))), "Add -2");
  }

  void aWeightComesFromAnArrayFile() {
    const Scratch scratch;
    const std::string file = scratch.write("w.NPY", formatNpy(Tensor::list<double>({0, 10})));
    QCOMPARE(firstOutputOf(edited(net_, {"weight|w|" + file})), "float32 1×2 [0, 20]");
  }

  void anInputTakesPixels() {
    const Model model = modelOf("g (float[1,3,1,1] x) => (float[1,3] y) { y = Flatten(x) }");
    const std::string edit = "image-input|x|0, 0.5, 1|1, 0.5, 0.25|BGR";
    const Model result = edited(model, {edit});
    QCOMPARE(portsOf(result), "x uint8 1×1×1×3 → y float32 1×3");
    QCOMPARE(describe(run(result, {Tensor::of<std::uint8_t>({1, 1, 1, 3}, {0, 0, 255})}).at(0)),
             "float32 1×3 [1, -1, -4]");
    QCOMPARE(checkOf(model, edit).state, EditCheck::State::Verified);
  }

  void theLastLayerIsReplacedForOtherClasses() {
    const Model model =
        modelOf(R"(g (float[n,2] x) => (float[n,2] y) <float[2,2] w = {1, 2, 3, 4}, float[2] b = {1, 1}> {
        h = MatMul(x, w)  p = MatMul(h, w)  s = Add(p, b)  y = Softmax(s) })");
    const Model result = edited(model, {"classes|5"});
    QCOMPARE(portsOf(result), "x float32 n×2 → y float32 n×5");
    QVERIFY(outline(result).startsWith("MatMul [1, 2, 3, 4]; "));
  }

  void metadataAreSetAndRemoved() {
    const Model result =
        edited(net_, {"metadata|licence|MIT", "metadata|a|b", "metadata|a", "metadata|producer|me"});
    QCOMPARE(result.header().properties.size(), 1);
    QCOMPARE(result.header().properties[0].value, "MIT");
    QCOMPARE(result.header().producerName, "me");
  }

  void aModelOfAnotherOpsetIsAppendedUnderFreeNames() {
    const Scratch scratch;
    const std::string sum = scratch.write("sum.onnxtxt", withHeader(R"(g (float[m,2] x) => (float[m] y) {
        a = Neg(x)  y = ReduceSum <axes = [1], keepdims = 0> (a) })",
                                                                    11));
    QCOMPARE(firstOutputOf(edited(net_, {"append|y|" + sum})), "float32 1 [-7.98]");
    const std::string wide =
        scratch.write("wide.onnxtxt", withHeader("g (float[m,3] x) => (float y) { y = Neg(x) }"));
    VERIFY_CONTAINS(errorOf([&] { edited(net_, {"append|y|" + wide}); }),
                    "the other model takes float32 m×3");
  }

  void anyEditsCanBeTakenBackAndGiveAFileThatOpens() {
    int applied = 0;
    for (std::uint64_t seed = 0; seed < 60; ++seed) {
      const Model model = randomGraph(seed, 6);
      Random random(seed);
      Edits edits;
      while (edits.size() < 12) {
        const EditKind& kind = random.pick(editKinds());
        Edit& edit = edits.emplace_back(Edit{std::string(kind.name)});
        for (const EditParameter& parameter : kind.parameters) {
          const std::vector<std::string> names = namesFor(model, parameter.type);
          if (!parameter.isOptional) edit.set(parameter.name, names.empty() ? "1" : random.pick(names));
        }
      }
      const Derivation result = applyEdits({model}, edits);
      applied += static_cast<int>(result.journal.size());
      QCOMPARE(result.journal.size() + result.skippedEdits.size(), edits.size());
      QVERIFY(serializeModel(modelAfter(0, result.journal, result.model)) == serializeModel(model));
      QCOMPARE(errorOf([&] { parseModel(serializeModel(result.model)); }), "no error");
    }
    QVERIFY(applied > 200);
  }
};

TEST_SUITE(EditsTest)
#include "edits_test.moc"

#include <fmt/core.h>

#include <QTest>

#include "core/base/text.h"
#include "core/layout/scope.h"
#include "core/onnx/model_file.h"
#include "core/pictures/pictures.h"
#include "tests/support/deep_model.h"
#include "tests/support/models.h"
#include "tests/support/suite.h"

using namespace gw;
using namespace gw::testing;

class GroupsTest : public QObject {
  Q_OBJECT

  static QString titlesOf(const std::vector<Box>& boxes) {
    return QString::fromStdString(join(boxes, " ", [](const Box& box) { return box.title; }));
  }

  /// A chain of Sin nodes with these names.
  static Outline chainOf(const std::vector<std::string>& names) {
    std::string nodes;
    for (std::size_t index = 0; index < names.size(); ++index)
      nodes += fmt::format("[\"{}\"] v{} = Sin(v{}) ", names[index], index + 1, index);
    return outlineOf(modelOf(fmt::format("g (float v0) => (v{}) {{ {} }}", names.size(), nodes)));
  }

 private slots:
  void scopesComeFromNames() {
    QCOMPARE(scopeOf({.name = "/encoder/layer.0/Add"}), "encoder/layer.0/");
    QCOMPARE(scopeOf({.name = "model/dense/MatMul;model/dense/BiasAdd"}), "model/dense/");
    QCOMPARE(scopeOf({.name = "/Add"}), "");
    QVERIFY(!scopeOf({.name = "Add_12"}));
  }

  void scopesComeFromPyTorchsMetadata() {
    const auto field = [](char tag, const std::string& bytes) {
      return std::string{tag, static_cast<char>(bytes.size())} + bytes;
    };
    const std::string entry =
        field(0x0A, "pkg.torch.onnx.name_scopes") + field(0x12, "['', 'net', 'net.layer.1', 'linear_3']");
    QCOMPARE(scopeOf({.name = "node_linear_3", .extras = field(0x4A, entry)}), "net/layer.1/");
  }

  void aModuleAppliedTwiceIsTwoGroupsSoThatNoCycleArises() {
    const Outline outline = chainOf({"/a/1", "/a/2", "/a/3", "/between", "/a/4", "/a/5", "/a/6"});
    QCOMPARE(titlesOf(collapse(outline, {"a/"}).outline.boxes), "v0 a Sin a v7");
  }

  void aNodeWithoutAScopeJoinsTheGroupAroundIt() {
    QCOMPARE(titlesOf(collapse(chainOf({"/a/1", "Cast_7", "/a/2", "/b"}), {"a/"}).outline.boxes),
             "v0 a Sin v4");
  }

  void aLargeModelOpensAtItsLayersAndASmallOneWhole() {
    QVERIFY(overviewOf(outlineOf(deepModel(3))).empty());
    const Outline outline = outlineOf(deepModel(8));
    const Drawing drawing = draw(outline, {.collapsed = overviewOf(outline)});
    QCOMPARE(titlesOf(drawing.boxes),
             "x mask layer.0 layer.1 layer.2 layer.3 layer.4 layer.5 layer.6 layer.7 y");
    QCOMPARE(drawing.boxes[2].lines.at(0).label, "20 nodes");
    QCOMPARE(drawing.boxesOf({NodeId::at(25)}), std::vector{3});
  }

  void anOverlayHasTheNodesAndEdgesOfBothModels() {
    const auto opened = std::make_shared<const StagedModel>(
        ModelSource(), modelOf("g (float x) => (y) { a = Neg(x) b = Neg(a) y = Sin(b) }"));
    const auto moment = std::make_shared<const Moment>(runStages(opened, {}), 1);
    const auto drawing = drawPictures(opened->model, moment, {.isOverlay = true}, {}).before.drawing;
    QCOMPARE(titlesOf(drawing->boxes), "x Neg Neg Sin y");
    QCOMPARE(std::ranges::count(drawing->cargo, Presence::Before, &Cargo::presence), 3);
    QCOMPARE(std::ranges::count(drawing->cargo, Presence::After, &Cargo::presence), 1);
  }

  void aNeighbourhoodDoesNotSpreadThroughASharedTensor() {
    const Outline part = neighbourhoodOf(outlineOf(deepModel(8)), {NodeId::at(27)});
    QCOMPARE(titlesOf(part.boxes), "mask MatMul Tanh Transpose Tanh MatMul Sub Softmax MatMul Max");
  }

  void aReducedModelKeepsItsBranchesOnTheSameSide() {
    const auto opened = std::make_shared<const StagedModel>(
        ModelSource(), modelOf("g (float x) => (y) { a = Sin(x) b = Cos(x) c = Identity(a) d = Tan(b) "
                               "e = Identity(c) y = Sub(e, d) }"));
    const Pictures pictures =
        drawPictures(opened->model, std::make_shared<const Moment>(runStages(opened, {}), 2), {}, {});
    const auto sinIsLeft = [](const Drawing& drawing) {
      return drawing.layout.boxes[drawing.boxesOf({NodeId::at(0)})[0]].x <
             drawing.layout.boxes[drawing.boxesOf({NodeId::at(1)})[0]].x;
    };
    QCOMPARE(sinIsLeft(*pictures.after.drawing), sinIsLeft(*pictures.before.drawing));
  }
};

TEST_SUITE(GroupsTest)
#include "groups_test.moc"

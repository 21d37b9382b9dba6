#include <set>

#include <QRectF>
#include <QTest>

#include "core/base/random.h"
#include "core/base/text.h"
#include "core/layout/correspondence.h"
#include "core/layout/edge_labels.h"
#include "core/layout/navigation.h"
#include "core/layout/spacing_solver.h"
#include "core/pictures/pictures.h"
#include "tests/support/deep_model.h"
#include "tests/support/models.h"
#include "tests/support/random_graphs.h"
#include "tests/support/suite.h"

using namespace gw;
using namespace gw::testing;

namespace {

Drawing drawingOf(const Model& model) {
  return draw(outlineOf(model));
}

/// What is wrong with a drawing's geometry; empty if nothing is.
QString faultOf(const Drawing& drawing) {
  const Layout& layout = drawing.layout;
  const auto rectOf = [](const Rect& rect) { return QRectF(rect.x, rect.y, rect.width, rect.height); };
  for (std::size_t a = 0; a < layout.boxes.size(); ++a) {
    if (layout.boxAt(layout.boxes[a].center()) != static_cast<int>(a)) return "a box cannot be picked";
    for (std::size_t b = 0; b < a; ++b) {
      if (rectOf(layout.boxes[a]).intersects(rectOf(layout.boxes[b]))) return "two boxes overlap";
    }
  }
  for (std::size_t frame = 0; frame < layout.frames.size(); ++frame) {
    const QRectF outline = rectOf(layout.frames[frame]);
    const Group& group = drawing.open[frame];
    for (int box = 0; box < std::ssize(layout.boxes); ++box) {
      if (box >= group.first && box < group.end ? !outline.contains(rectOf(layout.boxes[box]))
                                                : outline.intersects(rectOf(layout.boxes[box])))
        return "a frame does not hold just its own boxes";
    }
    for (std::size_t earlier = 0; earlier < frame; ++earlier) {
      const QRectF other = rectOf(layout.frames[earlier]);
      if (drawing.open[earlier].end >= group.end ? !other.contains(outline) : other.intersects(outline))
        return "frames do not nest";
    }
  }
  std::set<std::pair<int, int>> arrivals;
  for (const Row& row : layout.rows) {
    for (int index = row.firstLink; index < row.endLink; ++index) {
      const Link& link = layout.links[index];
      if (link.to.y <= row.bottom) return "a link does not run downwards";
      if (link.previous >= 0 && layout.links[link.previous].to.x != link.from.x) return "a trunk is broken";
      if (link.previous >= 0 && layout.boxAt(link.from) >= 0) return "a link runs through a box";
      if (layout.boxAt(link.to) != link.reader) return "a link misses its box";
      arrivals.emplace(link.net, link.reader);
    }
  }
  for (int net = 0; net < std::ssize(drawing.nets); ++net) {
    for (const int reader : drawing.nets[net].readers) {
      if (!arrivals.contains({net, reader})) return "an edge is not drawn";
    }
  }
  return {};
}

}  // namespace

class LayoutTest : public QObject {
  Q_OBJECT

 private slots:
  void randomGraphsAndTheirOverlaysAreDrawnWholeAndWithoutOverlap() {
    for (std::uint64_t seed = 0; seed < 60; ++seed) {
      const auto opened = std::make_shared<const StagedModel>(ModelSource(), randomGraph(seed, 10));
      const auto reduced = runStages(opened, {});
      const auto moment = std::make_shared<const Moment>(reduced, reduced->journal.size());
      const Pictures apart = drawPictures(opened->model, moment, {}, {});
      const Pictures together = drawPictures(opened->model, moment, {.isOverlay = true}, {});
      for (const Picture* picture : {&apart.before, &apart.after, &together.before})
        QCOMPARE(faultOf(*picture->drawing), "");
    }
  }

  void aDeepGraphIsDrawnWholeWhicheverGroupsAreCollapsed() {
    const Outline outline = outlineOf(deepModel(20));
    Random random(0);
    for (int trial = 0; trial < 10; ++trial) {
      Collapsed collapsed;
      for (const Group& group : groupsOf(outline)) {
        if (random.chance(0.1 * trial)) collapsed.insert(group.path);
      }
      QCOMPARE(faultOf(draw(outline, {.collapsed = collapsed, .hasFrames = trial % 3 < 2})), "");
    }
  }

  void framesHoldTheirBoxesInAnyGraph() {
    for (std::uint64_t seed = 0; seed < 40; ++seed) {
      Random random(seed);
      Outline outline;
      std::vector<std::string> scope;
      for (int box = 0; box < (seed % 10 == 0 ? 500 : 60); ++box) {
        while (!scope.empty() && random.chance(scope.size() > 1 ? 0.2 : 0.03)) scope.pop_back();
        while (scope.size() < 4 && random.chance(0.2)) scope.push_back("m" + std::to_string(box) + '/');
        outline.boxes.push_back({.node = NodeId::at(box),
                                 .title = std::string(random.integer(1, 20), 'x'),
                                 .scope = join(scope, "")});
        for (std::int64_t edge = box > 0 ? random.integer(0, 2) : 0; edge > 0; --edge) {
          const auto from =
              static_cast<int>(random.integer(std::max(box - (random.chance(0.9) ? 4 : 80), 0), box - 1));
          outline.edges.push_back({from, box, ValueId::at(from)});
        }
      }
      QCOMPARE(faultOf(draw(outline, {.hasFrames = true})), "");
    }
  }

  void spacingsCostNoMoreThanAnyOtherPlaces() {
    for (std::uint64_t seed = 0; seed < 100; ++seed) {
      Random random(seed);
      const auto upTo = [&](int most) { return static_cast<int>(random.integer(0, most)); };
      std::vector<Spacing> spacings{{1, 2, upTo(3)}, {2, 3, upTo(3)}};
      while (spacings.size() < 10) {
        const int from = upTo(3);
        spacings.push_back({from, (from + 1 + upTo(2)) % 4, upTo(4) - 2, 1 + upTo(5)});
      }
      const auto costOf = [&](const std::vector<int>& x) {
        std::int64_t cost = 0;
        for (const Spacing& one : spacings)
          cost += std::int64_t{one.weight} * std::max(one.gap - x[one.to] + x[one.from], 0);
        return cost;
      };
      std::vector<int> x(4);
      solveSpacings(spacings, x);
      std::int64_t least = INT64_MAX;
      for (int all = 0; all < 19 * 19 * 19; ++all)
        least = std::min(least, costOf({0, all % 19 - 9, all / 19 % 19 - 9, all / 361 - 9}));
      QCOMPARE(costOf(x), least);
    }
  }

  void aResidualChainIsStraightAndItsSkipsStayNear() {
    std::vector<Net> nets(600);
    for (int box = 0; box < 600; ++box)
      nets[box] = {box, box % 4 == 0 ? std::vector{box + 1, box + 4} : std::vector{box + 1}};
    const Layout layout = layOut(std::vector<Size>(601, {80, 20}), nets);
    for (const Rect& box : layout.boxes) QCOMPARE(box.x, layout.boxes[0].x);
    QVERIFY(layout.size.width < 130);
  }

  void anAddedNodeStandsBesideTheOneThatItReplaces() {
    const auto opened =
        std::make_shared<const StagedModel>(ModelSource(), modelOf(R"(g (float[1,1,2] x) => (y)
        <float[1,1,1] w = {2}, float[1] k = {1}> { c = Conv(x, w) b = BatchNormalization(c, k, k, k, k) y = Sin(b) })"));
    const Picture overlay = drawPictures(opened->model, std::make_shared<const Moment>(runStages(opened, {})),
                                         {.isOverlay = true}, {})
                                .before;
    QCOMPARE(overlay.drawing->layout.rows[1].boxes.size(), 2);
    for (const int box : overlay.drawing->layout.rows[1].boxes)
      QCOMPARE(overlay.drawing->boxes[box].title, "Conv");
  }

  void eachReadingHasAnEdgeAndEachResultALabel() {
    const Drawing drawing = drawingOf(
        modelOf("g (float[6] x) => (y) { a, b, c = Split <num_outputs = 3> (x) y = Sum(a, a, b, c) }"));
    const Row& row = drawing.layout.rows[1];
    std::set<double> starts;
    for (int link = row.firstLink; link < row.endLink; ++link)
      starts.insert(drawing.layout.links[link].from.x);
    QCOMPARE(starts.size(), 4);
    QCOMPARE(placeLabels(drawing.layout, row, 0, 1000, [](int) { return 70; }).size(), 3);
  }

  void aLabelKeepsClearOfOtherLines() {
    const Layout layout = layOut(std::vector<Size>(3, {80, 20}), {{0, {1, 2}}, {1, {2}}});
    const Rect label = placeLabels(layout, layout.rows[1], 0, 1000, [](int) { return 120; }).at(0).rect;
    for (int link = layout.rows[1].firstLink; link < layout.rows[1].endLink; ++link)
      QVERIFY(layout.links[link].from.x < label.x || layout.links[link].from.x > label.right());
  }

  void longNamesOfSizesGetAliasesThatTheirPortExplains() {
    const Drawing drawing = drawingOf(
        modelOf(R"(g (float["p2o.Dim.0",3,"p2o.Dim.1",sequence_length,seq] x) => (y) { y = Sin(x) })"));
    QCOMPARE(join(drawing.boxes[0].lines, "; ", [](const BoxLine& line) { return line.text; }),
             "float32 d0×3×d1×S×seq; d0 = p2o.Dim.0; d1 = p2o.Dim.1; S = sequence_length");
  }

  void weightsThatAreInputsOrQuantizedAreDrawnInsideTheirReaders() {
    const Model model = modelOf(
        R"(g (float[2] x, float[2] b) => (y) <float[2] b = {1, 2}, int8[2] q = {1, 2}, float s = {2}> {
        w = DequantizeLinear(q, s)  m = Mul(x, w)  y = Add(m, b) })");
    QCOMPARE(drawingOf(model).boxes.size(), 5);
    const Drawing folded = draw(outlineOf(model, {.foldsQuantization = true}));
    QCOMPARE(folded.boxes.at(1).lines.at(0).text, "int8 [1, 2]");
    QCOMPARE(folded.boxes.at(2).lines.at(0).label, "b (input)");
    QCOMPARE(folded.boxesOf({NodeId::at(0)}), std::vector{1});
  }

  void aTangledButPlanarGraphIsUntangled() {
    // A ladder whose rungs are listed in an order that starts it off crossed.
    const Layout layout =
        layOut(std::vector<Size>(8, {80, 20}),
               {{0, {3, 6}}, {1, {4, 5}}, {2, {5, 6}}, {3, {7}}, {4, {7}}, {5, {7}}, {6, {7}}});
    for (const Link& a : layout.links) {
      for (const Link& b : layout.links)
        QVERIFY(a.to.y != b.to.y || (a.from.x - b.from.x) * (a.to.x - b.to.x) >= 0);
    }
  }

  void aChainIsStraightWhateverItsWidths() {
    const Layout layout = layOut({{80, 20}, {200, 60}, {100, 20}}, {{0, {1}}, {1, {2}}});
    QCOMPARE(layout.boxes[0].center().x, layout.boxes[1].center().x);
    QCOMPARE(layout.boxes[1].center().x, layout.boxes[2].center().x);
  }

  void aDeepGraphIsNoWiderThanAShallowOne() {
    const auto widthOf = [](int count) {
      // Overlapping skips, each of which would start beside the one before.
      std::vector<Net> nets;
      for (int box = 0; box + 1 < count; ++box)
        nets.push_back(
            {box, box % 3 == 0 && box + 8 < count ? std::vector{box + 1, box + 8} : std::vector{box + 1}});
      return layOut(std::vector<Size>(count, {80, 20}), nets).size.width;
    };
    QVERIFY(widthOf(3000) < widthOf(150) + 600);
  }

  void aTensorWithManyReadersHasOneTrunk() {
    std::vector<Net> nets{{0, {}}};
    for (int box = 1; box <= 50; ++box) {
      nets[0].readers.push_back(box);
      if (box < 50) nets.push_back({box, {box + 1}});
    }
    QVERIFY(layOut(std::vector<Size>(51, {80, 20}), nets).links.size() < 150U);
  }

  void constantsAreDrawnInsideTheirReaders() {
    const Drawing drawing = drawingOf(modelOf(
        R"(g (float[n,3] x) => (y) <float[3,8] w = {1,2,3,4,5,6,7,8,1,2,3,4,5,6,7,8,1,2,3,4,5,6,7,8}> {
      s = Constant <value_ints = [-1, 4]> ()  m = MatMul(x, w)  y = Reshape(m, s) })"));
    QCOMPARE(drawing.boxes.size(), 4U);
    QCOMPARE(drawing.boxes[1].lines.at(0).text, "⟨3×8⟩");
    QCOMPARE(drawing.boxes[2].lines.at(0).label + ' ' + drawing.boxes[2].lines.at(0).text, "shape [-1, 4]");
    QCOMPARE(drawing.boxesOf({NodeId::at(0)}), std::vector{2});
  }

  void whatASubgraphReadsGetsAnEdge() {
    const Drawing drawing = drawingOf(
        modelOf("g (bool c, float x) => (y) { y = If(c) <then_branch = t () => (a) { a = Neg(x) }> }"));
    QCOMPARE(neighbourOf(drawing, 1, Direction::Down), 2);
    QCOMPARE(drawing.boxesOf({NodeId::at(0)}), std::vector{2});
  }

  void anEmptyGraphHasAnEmptyDrawing() {
    const Drawing drawing = drawingOf(modelOf("g () => () {}"));
    QCOMPARE(drawing.layout.boxAt({0, 0}), -1);
    QCOMPARE(nearestBox(drawing.layout, {0, 0}), -1);
  }

  void correspondenceInterpolatesAndIgnoresStrays() {
    const Correspondence link(
        {{{0, 0}, {10, 0}}, {{0, 100}, {10, 900}}, {{0, 200}, {10, 100}}, {{0, 400}, {10, 200}}});
    QCOMPARE(link.map({5, 100}).y, 50.0);
    QCOMPARE(link.map({5, 100}).x, 15.0);
    QCOMPARE(link.reversed().map({0, 150}).y, 300.0);
  }
};

TEST_SUITE(LayoutTest)
#include "layout_test.moc"

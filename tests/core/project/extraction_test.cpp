#include "core/extraction/extraction.h"

#include <QTest>

#include "core/base/text.h"
#include "core/onnx/model_file.h"
#include "tests/support/models.h"
#include "tests/support/suite.h"

using namespace gw;
using namespace gw::testing;

class ExtractionTest : public QObject {
  Q_OBJECT

  static QString extracted(const std::string& graph, const std::vector<std::string>& results) {
    const Model whole = modelOf("g " + graph);
    std::vector<NodeId> nodes(results.size());
    std::ranges::transform(results, nodes.begin(), [&](const std::string& name) {
      return whole.value(valueNamed(whole, name)).producer;
    });
    const Model part = parseModel(serializeModel(extractSubgraph(whole, nodes)));
    const auto ports = [&](const std::vector<Port>& all) {
      return QString::fromStdString(join(all, ", ", [&](const Port& port) {
        return part.value(port.value).name + ' ' + port.declared.toString();
      }));
    };
    return ports(part.graph().inputs) + " | " + listing(part) + " | " + ports(part.graph().outputs);
  }

 private slots:
  void nodesBetweenTheChosenOnesComeAlong() {
    QCOMPARE(extracted("(float[n] x) => (y) { a = Neg(x) b = Abs(a) c = Sin(b) d = Cos(c) y = Add(d, c) }",
                       {"b", "d"}),
             "a float32 n | b = Abs(a); c = Sin(b); d = Cos(c) | c float32 n, d float32 n");
  }

  void constantsAndComputedSizesAreNotAskedFor() {
    QCOMPARE(extracted("(float[n,2] x) => (y) <float k = {2}, float spare = {3}> { a = Add(x, spare) s = "
                       "Shape(a) w = Sqrt(k) y = Expand(w, s) }",
                       {"y"}),
             "a float32 n×2 | s = Shape(a); w = Sqrt(k); y = Expand(w, s) | y float32 n×2");
  }

  void aCutAtAnUnknownTypeIsRefused() {
    VERIFY_CONTAINS(
        errorOf([] { extracted("(float x) => (y) { a = local.Mystery(x) y = Relu(a) }", {"y"}); }),
        "cannot be cut at 'a'");
  }
};

TEST_SUITE(ExtractionTest)
#include "extraction_test.moc"

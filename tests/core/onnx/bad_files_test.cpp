#include <QTest>

#include "core/base/error.h"
#include "core/base/random.h"
#include "core/onnx/model_file.h"
#include "core/reduce/rules/standard_sets.h"
#include "tests/support/models.h"
#include "tests/support/random_graphs.h"
#include "tests/support/suite.h"

using namespace gw;
using namespace gw::testing;

class BadFilesTest : public QObject {
  Q_OBJECT

  static void addCase(const char* name, const std::string& content, const QString& message) {
    QTest::newRow(name) << QByteArray::fromStdString(content) << message;
  }

  static std::string graphOf(const std::string& nodes) {
    return withHeader("g (float x) => (float y) {" + nodes + "}");
  }

  static std::string withData(const std::string& location) {
    return withHeader(
        fmt::format(R"(g () => (float[2] w) <float[2] w = ["location": "{}"]> {{}})", location));
  }

 private slots:
  void namesTheCause_data() {
    QTest::addColumn<QByteArray>("content");
    QTest::addColumn<QString>("message");
    addCase("empty", "", "is empty");
    addCase("LFS", "version https://git-lfs.github.com/spec/v1\noid sha256:ab\nsize 9\n", "Git LFS pointer");
    addCase("zip", "PK\x03\x04 more", "zip archive");
    addCase("web page", "\n<!DOCTYPE html><title>404</title>", "web page");
    addCase("prose", "hello there", "is not an ONNX model");
    addCase("truncated", serializeModel(randomGraph(1, 20)).substr(0, 300),
            "is truncated: it ends after 300 bytes");
    addCase("cycle", graphOf("a = Add(x, y) y = Relu(a)"), "has a cycle: Relu 'y' needs 'a'");
    addCase("cycle through a subgraph", graphOf("y = If(x) <then_branch = t () => (a) { a = Neg(y) }>"),
            "has a cycle");
    addCase("recursive function",
            graphOf("y = local.F(x)") + R"(<domain: "local"> F (a) => (b) { b = local.F(a) })",
            "the function 'F' calls itself");
    addCase("undefined input", graphOf("[act] y = Relu(z)"), "Relu 'act': reads 'z', which nothing defines");
    addCase("undefined output", graphOf(""), "nothing produces the output 'y'");
    addCase("defined twice", graphOf("y = Relu(x) y = Neg(x)"), "'y' is defined twice");
    addCase("short weight", withHeader("g () => (w) <float[3] w = {1}> {}"),
            "weight 'w': lists 1 values, but float32 3 needs 3");
    addCase("huge weight", withHeader("g () => (w) <float[4000000000, 4000000000] w = {1}> {}"),
            "does not fit in 64 bits");
    addCase("syntax", graphOf("\ny = Relu(x;"), "line 3, column 11: expected ')'");
    addCase("elided data", withHeader("g () => (w) <float16[2] w = ...> {}"), "left this tensor's data out");
    addCase("missing data", withData("absent.bin"), "data file 'absent.bin' is missing");
    addCase("short data", withData("short.bin"), "data file 'short.bin' is truncated");
    addCase("LFS data", withData("pointer.bin"), "'pointer.bin': is a Git LFS pointer");
    addCase("data above", withData("../outside.bin"), "outside the model's folder");
    addCase("data behind a link", withData("link.bin"), "outside the model's folder");

    std::string nested = "y = Relu(x)";
    for (int depth = 0; depth < 40; ++depth)
      nested = fmt::format("y = If(x) <then_branch = t () => (y) {{ {} }}>", nested);
    addCase("deep nesting", graphOf(nested), "nest more than 30 deep");
    std::string doubling = graphOf("y = local.F0(x)");
    for (int level = 0; level < 40; ++level) {
      doubling += fmt::format(
          R"(<domain: "local"> F{0} (a) => (c) {{ b = local.F{1}(a) c = local.F{1}(b) }})", level, level + 1);
    }
    addCase("exploding functions", doubling, "more than 5,000,000 nodes");
  }

  void namesTheCause() {
    QFETCH(QByteArray, content);
    QFETCH(QString, message);
    const Scratch scratch;
    scratch.write("folder/short.bin", "1234");
    scratch.write("folder/pointer.bin", "version https://git-lfs.github.com/spec/v1\n");
    create_symlink(scratch.write("outside.bin", "12345678"), scratch.path("folder/link.bin"));
    const QString error =
        errorOf([&] { loadModel(scratch.write("folder/model.onnx", content.toStdString())); });
    VERIFY_CONTAINS(error, "model.onnx: ");
    VERIFY_CONTAINS(error, message);
  }

  void everyTruncationIsRefused() {
    const std::string bytes = serializeModel(randomGraph(2, 6));
    for (std::size_t size = 1; size < bytes.size(); ++size)
      VERIFY_CONTAINS(errorOf([&] { parseModel(bytes.substr(0, size)); }), "truncated");
  }

  void aDamagedFileIsRefusedOrStaysAValidModel() {
    const std::vector<std::string> originals{serializeModel(randomGraph(3, 12)),
                                             graphOf("k = Constant <value = int64[2] {1, -1}> () r = "
                                                     "Reshape(x, k) y = Transpose <perm = [1, 0]> (r)")};
    int opened = 0;
    for (std::uint64_t seed = 0; seed < 4000; ++seed) {
      Random random(seed);
      std::string content = random.pick(originals);
      content[random.bits() % content.size()] = static_cast<char>(random.bits());
      Model model;
      if (errorOf([&] { model = parseModel(content); }) != "no error") continue;
      ++opened;
      QCOMPARE(errorOf([&] { parseModel(serializeModel(reduce(model, standardSets()).model)); }), "no error");
    }
    QVERIFY(opened > 200);
  }
};

TEST_SUITE(BadFilesTest)
#include "bad_files_test.moc"

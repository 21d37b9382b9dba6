#include "core/edit/edit_list.h"

#include <QTest>

#include "core/base/random.h"
#include "core/edit/typed_text.h"
#include "core/project/project_file.h"
#include "tests/support/edits.h"
#include "tests/support/stored_samples.h"
#include "tests/support/suite.h"

using namespace gw;
using namespace gw::testing;

class EditListTest : public QObject {
  Q_OBJECT

  static Edits listOf(const std::string& edits, int version = 1) {
    return parseEdits(
        fmt::format(R"({{"format": "graphwright-edits", "version": {}, "edits": [{}]}})", version, edits),
        "/");
  }

 private slots:
  void anyListComesBackAsItWas() {
    const std::vector<std::string> texts{"a", "x:0", "\"<b>\"", "été\\", "1, 2", "{a}", "two\nlines"};
    Random random(1);
    Edits edits;
    while (edits.size() < 200) {
      const EditKind& kind = random.pick(editKinds());
      Edit& edit = edits.emplace_back(Edit{std::string(kind.name), {}, random.chance(0.8)});
      for (const EditParameter& parameter : kind.parameters)
        edit.set(parameter.name,
                 parameter.type == EditParameter::Type::ModelFile ? "/lists/head.onnx" : random.pick(texts));
    }
    QVERIFY(parseEdits(formatEdits(edits, "/lists"), "/lists") == edits);
  }

  void filesMoveWithTheList() {
    QCOMPARE(parseEdits(formatEdits({editIn("weight|w|/old/w.npy")}, "/old"), "/new").at(0)["values"],
             "/new/w.npy");
  }

  void itMayBeTypedLoosely() {
    QVERIFY(
        listOf(
            R"({"Edit": "Input-Shape", "input": "x", "shape": ["n", 3]}, {"edit": "opset", "version": 23})") ==
        (Edits{editIn("input-shape|x|n, 3"), editIn("opset|23")}));
    for (const char* shape : {"n, 3, 8", "[n, 3, 8]", "n×3×8", "n x 3 x 8", "(n,3,8)"})
      QCOMPARE(formatDims(parseDims(shape)), "n×3×8");
  }

  void aMistakeIsNamed() {
    VERIFY_CONTAINS(errorOf([] { listOf(R"({"edit": "renam"})"); }), "there is no edit 'renam'");
    VERIFY_CONTAINS(errorOf([] { listOf(R"({"edit": "weight", "raeder": "a"})"); }), "raeder");
    VERIFY_CONTAINS(errorOf([] { listOf("", 2); }), "newer");
  }

  void storedListsAndProjectsStillApply() {
    const Project project = loadProject(storedSample("edited.gwproject", 2)).project;
    QVERIFY(project.model.recipe.edits == loadEdits(storedSample("net.edits.json", 2)));
    const Derivation result = applyEdits({loadModel(project.model.source.path)}, project.model.recipe.edits);
    QVERIFY(result.skippedEdits.empty());
    QCOMPARE(result.journal.size(), 3);
    QCOMPARE(portsOf(result.model), "x float32 8×2 → logits float32 8×2");
  }
};

TEST_SUITE(EditListTest)
#include "edit_list_test.moc"

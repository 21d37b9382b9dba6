#include "core/project/project_file.h"

#include <QTest>

#include "core/project/project_json.h"
#include "core/schedule/presets.h"
#include "tests/support/suite.h"
#include "tests/support/training.h"

using namespace gw;
using namespace gw::testing;
namespace fs = std::filesystem;

class ProjectFileTest : public QObject {
  Q_OBJECT

  static Project projectIn(const fs::path& folder) {
    Project project{.model = {{.path = folder / "models/net.onnx"}}, .schedules = starterSet()};
    Recipe& recipe = project.model.recipe;
    recipe.bindings = {.inputs = {{"mask", {1, 7}}}, .dims = {{"n", 3}}};
    recipe.reduce = {.level = Level::Expensive, .skippedRules = {"fold-constants"}, .keepsRounding = true};
    recipe.memory.budget = 4096;
    project.model.recipe.pins = {{R"(a "quoted" <name>)", Model::kMainGraph}};
    project.training.choices = {
        .data = {folder / "flowers.csv", "kind"}, .network = {.l2 = 1e-7}, .momentum = 0.8};
    return project;
  }

  static StoredRun runOf(std::uint64_t id) {
    const Dataset data = randomData(24, {2}, 2);
    TrainingLoop loop(taskOf(makeMlp(data, {3}, 0), data, {.batch = 8, .epochs = 1}), atRate(0.1));
    finish(loop);
    return {.id = id,
            .name = "Run",
            .steps = loop.stepsDone(),
            .history = loop.history(),
            .checkpoint = loop.lastGood()};
  }

  static QString errorIn(const std::string& fields) {
    Notes notes;
    return errorOf([&] {
      parseProject(R"({"format": "graphwright-project", "version": 1, )" + fields + "}", "/", notes);
    });
  }

 private slots:
  void aProjectMovesWithItsFolder() {
    const Scratch scratch;
    create_directory(scratch.path("old"));
    saveProject(projectIn(scratch.path("old")), scratch.path("old/p.gwproject"));
    fs::rename(scratch.path("old"), scratch.path("new"));
    const ProjectFile file = loadProject(scratch.path("new/p.gwproject"));
    QVERIFY(file.project == projectIn(scratch.path("new")));
    QVERIFY(file.notes.empty());
    VERIFY_CONTAINS(QString::fromStdString(scratch.read("new/p.gwproject")), R"("path": "models/net.onnx")");
  }

  void weightsLieBesideItAndGoWithTheirRun() {
    const Scratch scratch;
    Project project{.training = {.runs = {runOf(1)}}};
    saveProject(project, scratch.path("p.gwproject"));
    ProjectFile file = loadProject(scratch.path("p.gwproject"));
    loadResults(file);
    QVERIFY(file.project.training.runs.at(0).checkpoint->arrays ==
            project.training.runs[0].checkpoint->arrays);
    QCOMPARE(scratch.contents(), "p.gwproject p.gwweights");
    project.training.runs.clear();
    saveProject(project, scratch.path("p.gwproject"));
    QCOMPARE(scratch.contents(), "p.gwproject");
  }

  void lostWeightsCostANoteAndNotTheCurves() {
    const Scratch scratch;
    saveProject({.training = {.runs = {runOf(1)}}}, scratch.path("p.gwproject"));
    remove_all(scratch.path("p.gwweights"));
    ProjectFile file = loadProject(scratch.path("p.gwproject"));
    loadResults(file);
    VERIFY_CONTAINS(QString::fromStdString(file.notes.at(0)), "Run has its curves but not its weights");
    QVERIFY(!file.project.training.runs.at(0).history.loss.points().empty());
  }

  void choicesThatNoLongerFitAreDroppedWithANote() {
    const Model model = modelOf("g (float[n] x) => (float[n] y) { a = Identity(x) y = Sin(a) }");
    const ModelChoices choices{.recipe = {.pins = {{"a", Model::kMainGraph}, {"b", Model::kMainGraph}},
                                          .bindings = {.dims = {{"n", 3}, {"gone", 2}}}}};
    std::vector<std::string> notes;
    const Recipe recipe = choices.recipeFor(model, notes);
    QCOMPARE(recipe.pins.size(), 1);
    QCOMPARE(recipe.bindings.dims.size(), 1);
    QCOMPARE(notes.size(), 2);
  }

  void aMistakeIsNamedByItsField() {
    VERIFY_CONTAINS(errorIn(R"("reduction": {"level": "harsh"})"), "level");
    VERIFY_CONTAINS(errorIn(R"("training": {"network": {"batch": "many"}})"), "batch");
    VERIFY_CONTAINS(errorIn(R"("memory": {"alignment": 0})"), "alignment");
  }
};

TEST_SUITE(ProjectFileTest)
#include "project_file_test.moc"

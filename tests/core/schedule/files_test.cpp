#include <cmath>

#include <QTest>

#include "core/base/random.h"
#include "core/base/zip_archive.h"
#include "core/schedule/code_export.h"
#include "core/schedule/editing.h"
#include "core/schedule/nd4j_json.h"
#include "core/schedule/set_json.h"
#include "tests/support/models.h"
#include "tests/support/schedules.h"
#include "tests/support/suite.h"

using namespace gw;
using namespace gw::testing;

namespace {

std::string mapJson(const std::string& values, const std::string& type = R"("scheduleType": "ITERATION",)") {
  return nd4jJson("Map", type + R"( "values": {)" + values + "}");
}

QString text(const std::string& content) {
  return QString::fromStdString(content);
}

}  // namespace

class ScheduleFilesTest : public QObject {
  Q_OBJECT

 private slots:
  void writesNd4jsForm() {
    QCOMPARE(formatNd4jSchedule(Schedule::map(ScheduleUnit::Epoch, {{10, NAN}, {0, 1}}), {}), R"({
  "@class" : "org.nd4j.linalg.schedule.MapSchedule",
  "scheduleType" : "EPOCH",
  "values" : {
    "0" : 1.0,
    "10" : "NaN"
  }
}
)");
  }

  void everyKindSurvivesOurFileExactlyAndNd4jsByValue() {
    for (const ScheduleKind& kind : scheduleKinds()) {
      for (const ScheduleUnit unit : {ScheduleUnit::Iteration, ScheduleUnit::Epoch}) {
        const ScheduleSet set{{200, 30, 7},
                              {{"a \"b\"",
                                exampleOf(kind, 40, 0.3).withUnit(unit),
                                ScheduleRole::Momentum,
                                false,
                                {"/x", "/y"}}}};
        QVERIFY2(parseSchedules(formatScheduleSet(set)).set == set, kind.name.data());
        const Schedule& schedule = set.entries[0].schedule;
        const Schedule read = scheduleIn(formatNd4jSchedule(schedule, set.run));
        QCOMPARE(read.kind().name, hasNd4jJson(schedule) ? kind.name : "MapSchedule");
        for (std::int64_t step = 0; step < 200; ++step)
          QVERIFY2(set.run.valueOf(read, step) == set.run.valueOf(schedule, step), kind.name.data());
      }
    }
  }

  void anyMapSurvivesSavingExactly() {
    Random random(7);
    for (int trial = 0; trial < 200; ++trial) {
      std::vector<SchedulePoint> points{
          {0, random.pick(std::vector<double>{std::nan(""), HUGE_VAL, -HUGE_VAL, 0})}, {-4, 1}};
      for (std::int32_t position = 1; position < 1000;
           position += static_cast<std::int32_t>(random.integer(1, 300)))
        points.push_back({position, random.normal() * std::pow(10.0, random.uniform(-30, 30))});
      const Schedule map = Schedule::map(ScheduleUnit::Iteration, points);
      QVERIFY(scheduleIn(formatNd4jSchedule(map, {})) == map);
      QVERIFY(scheduleIn(formatScheduleSet({{}, {{"m", map}}})) == map);
    }
  }

  void readsVersionOneOfOurFile() {
    const ScheduleSet set = parseSchedules(R"({"format": "graphwright-schedules", "version": 1,
      "run": {"steps": 900, "dataset_size": 100, "batch_size": 32},
      "schedules": [{"name": "Rate", "role": "learning_rate", "unit": "epoch", "kind": "WarmUp", "steps": 2, "start": 0.0,
                     "parts": [{"kind": "Keyframes", "points": [[0, 0.4, "linear"], [4, 0.0, "step"]]}]}]})")
                                .set;
    QCOMPARE(set.run.iterationsPerEpoch(), 4);
    QCOMPARE(set.run.valueOf(set.entries.at(0).schedule, 13), 0.3);
  }

  void followsNd4jWhereAFileLeavesOutOrOverrides() {
    const ScheduleFile sparse = parseSchedules(nd4jJson("Exponential", R"("initialValue": 2)"));
    QCOMPARE(sparse.set.entries[0].schedule.valueAt(0, 1), 0);
    QCOMPARE(sparse.notes, Notes({"The ExponentialSchedule has no scheduleType, so ND4J counts epochs.",
                                  "The ExponentialSchedule has no gamma, which ND4J takes as 0."}));
    const std::string cycle =
        R"("initialLearningRate": 1, "maxLearningRate": 5, "cycleLength": 8, "annealingLength": 0, "annealingDecay": 1, "stepSize": 4, "increment": )";
    QVERIFY(std::isnan(scheduleIn(nd4jJson("Cycle", cycle + "1")).number("increment")));
    QCOMPARE(scheduleIn(nd4jJson("Cycle", cycle + "0.5")).valueAt(2), 2);
  }

  void readsFilesAsPeopleSaveThem() {
    const Schedule expected = Schedule::map(ScheduleUnit::Iteration, {{0, 0.1}, {1500, 0.025}});
    for (const std::string& content : std::vector<std::string>{
             "\xEF\xBB\xBF// my rates\r\n\r\n" +
                 mapJson(R"(" 1500": "0.025", "0": 0.1)", R"("ScheduleType": "iteration", "note": [1],)"),
             "0,0.1\n1500,0.025", "[run 7] rates\n0,0.1\n1500,0.025\nTotal,0.125", "0\t0,1\n1500\t0,025\n",
             "1500  2.5e-2\n0  0.1\n",
             "\xEF\xBB\xBFLearning rate, run 7\r\n\r\nLR;Step\r\n0,1;0\r\n;\r\n0,025;1.500\r\n",
             "when,how much\n0,0.1\n\"1,500\",0.025\n", "iteration,epoch,value\n0,0,0.1\n1500,3,0.025\n",
             "Wall time,Step,Value\n1700000000.5,0,0.1\n1700000090.25,1500,0.025\n"}) {
      QVERIFY2(scheduleIn(content) == expected, content.c_str());
    }
    QVERIFY(scheduleIn("epoch;lr\n0;1\n") == Schedule::map(ScheduleUnit::Epoch, {{0, 1}}));
    QVERIFY(scheduleIn("lr\n0,5\n0,25\n") == Schedule::map(ScheduleUnit::Iteration, {{0, 0.5}, {1, 0.25}}));
    const ScheduleFile log = parseSchedules("Wall time,Step,Value\n17.5,50,0.1\n");
    QCOMPARE(log.set.entries[0].schedule.valueAt(0), 0.1);
    VERIFY_CONTAINS(text(log.notes.at(0)), "no position 0");
  }

  void namesWhatIsWrong() {
    const std::vector<std::pair<std::string, QString>> cases{
        {mapJson(R"("5": 1)"), "needs a point at position 0"},
        {mapJson(R"("0": 1, "5": 2, "5": 3)"), R"(gives "5" twice)"},
        {mapJson(R"("0": 1, "5": 2, "05": 3)"), "two points at position 5"},
        {mapJson(R"("0": 1, "2.5": 2)"), R"(position "2.5" is not a plain whole number)"},
        {mapJson(R"("0": 1, "3000000000": 2)"), "beyond ND4J's limit"},
        {mapJson(R"("0": null)"), "the value at position 0 is null"},
        {mapJson(R"("0": 1)", ""), "scheduleType"},
        {R"({"@class": "com.example.Mine"})", "the schedule class com.example.Mine is not known"},
        {nd4jJson("Ramp", R"("x": 1)"), "RampSchedule without its settings"},
        {torchJson("LambdaLR", ""), "'LambdaLR' is not known"},
        {torchJson("StepLR", ""), R"(StepLR needs "step_size")"},
        {torchJson("StepLR", R"("step_size": 2.5)"), "step_size must be a whole number"},
        {torchJson("StepLR", R"("step_size": 2, "gama": 0.5)"), R"(no argument "gama")"},
        {R"({"format": "graphwright-schedules", "version": 3})", "needs a newer Graphwright"},
        {R"({"name": 1})", "is not a schedule"},
        {"{\n\"values\": }", "line 2"},
        {std::string(5000, '['), "nests more than 100 levels"},
        {"step,lr\n5,0.1\n", "needs a point at position 0"},
        {"step,lr\n0,0.1\n7,0.2\n7,0.3\n", "rows 3 and 4 both give position 7"},
        {"step;lr\n0;0,1\n2,5;0,2\n", "row 3: the position '2,5' is not a whole number"},
        {"step,lr\n0,n/a\n5,0.1\n", "row 2: the value 'n/a' is not a number"},
        {"Wall time,Step\n17.5,0\n", "not clear which columns"},
        {"0,1,2\n3,4,5\n", "not clear which columns"}};
    for (const auto& entry : cases)
      VERIFY_CONTAINS(errorOf([&] { parseSchedules(entry.first); }), entry.second);
  }

  void listsTheSchedulesOfANetwork() {
    QStringList lines;
    for (const NamedSchedule& entry : parseSchedules(dl4jConfiguration()).set.entries)
      lines << text(entry.name + " at " + entry.pointers.at(0));
    QCOMPARE(lines, QStringList({"hidden: learning rate at /confs/0/layer/iupdater/learningRateSchedule",
                                 "layer 1: learning rate at /confs/1/layer/iupdater/learningRateSchedule",
                                 "layer 1: bias L2 at /confs/1/layer/regularizationBias/0/l2"}));
    const ScheduleFile graph = parseSchedules(
        R"({"vertices": {"a/b": {"layer": {"bwd": {"idropout": {"pschedule": {"@class": "my.Own"}}}}}}})");
    QCOMPARE(graph.network.places.at(0).pointer, "/vertices/a~1b/layer/bwd/idropout/pschedule");
    VERIFY_CONTAINS(text(graph.notes.at(0)),
                    "dropout keep probability of a/b backward is left out: the schedule class my.Own");
  }

  void writingBackChangesOnlyTheEditedSchedule() {
    const std::string original = dl4jConfiguration();
    ScheduleSet set = parseSchedules(original).set;
    QCOMPARE(withSchedulesReplaced(original, set), original);
    set.entries[0].schedule = exampleOf(kindNamed("StepSchedule"), 100, 0.1);
    const std::string edited = withSchedulesReplaced(original, set);
    QVERIFY(parseSchedules(edited).set.entries[0].schedule == set.entries[0].schedule);
    QVERIFY(edited.starts_with(original.substr(0, original.find("{\"@class"))) &&
            edited.ends_with(original.substr(original.find(" } }\r\n"))));
    QCOMPARE(text(edited).count('\n'), text(edited).count("\r\n"));
  }

  void readsAndWritesTheBareMapsOfOldNetworks() {
    const std::string old = R"({"confs": [{"learningRatePolicy": "Schedule", "layer": {"dense":
      {"learningRate": 0.3, "learningRateSchedule": {"10": 0.1}, "momentumSchedule": {}}}}, {"learningRatePolicy": "Step"}]})";
    ScheduleFile file = parseSchedules(old);
    QVERIFY(file.set.entries.at(0).schedule == Schedule::map({}, {{0, 0.3}, {10, 0.1}}));
    VERIFY_CONTAINS(text(file.notes.at(0)), "learningRatePolicy Step");
    file.set.entries[0].schedule = Schedule::map(ScheduleUnit::Epoch, {{0, 1}, {1, 2}});
    file.set.run = {100, 20, 1};
    QVERIFY(scheduleIn(withSchedulesReplaced(old, file.set)) == Schedule::map({}, {{0, 1}, {20, 2}}));
  }

  void aModelZipIsCopiedWithItsWeights() {
    const Scratch scratch;
    ZipArchive archive;
    archive.put("configuration.json", dl4jConfiguration(), ZipArchive::Method::Deflate);
    archive.put("coefficients.bin", std::string(5000, 'w'), ZipArchive::Method::Deflate);
    std::move(archive).saveAs(scratch.path("net.bin"));
    const std::string before = scratch.read("net.bin");
    ScheduleSet set = loadSchedules(scratch.path("net.bin")).set;
    set.entries[2].schedule = set.entries[2].schedule.withNumber(0, 0.25);
    saveDl4jCopy(scratch.path("net.bin"), set, scratch.path("copy.zip"));
    QVERIFY(loadSchedules(scratch.path("copy.zip")).set.entries == set.entries);
    const std::string copy = scratch.read("copy.zip");
    const ZipArchive saved(copy);
    QCOMPARE(saved.read(saved.entries().at(1)), std::string(5000, 'w'));
    QCOMPARE(scratch.read("net.bin"), before);
    VERIFY_CONTAINS(errorOf([&] { parseSchedules(before.substr(0, 90)); }), "truncated");
  }

  void exportsCodeInEachLibrarysOwnTerms() {
    const Schedule step = scheduleIn(torchJson("StepLR", R"("step_size": 10, "gamma": 0.5)"));
    VERIFY_CONTAINS(text(formatPyTorchModule({"", step}, {})),
                    "return Scheduler(optimizer, step_size=10, gamma=0.5)");
    const Schedule warmed(kindNamed("WarmUp"), {5, 0}, {}, {step});
    VERIFY_CONTAINS(text(formatPyTorchModule({"", warmed}, {})),
                    "def schedule(t, steps=5, start=0.0, part=schedule_part1):");
    VERIFY_CONTAINS(text(formatPyTorchModule({"", step, ScheduleRole::WeightDecay}, {})),
                    R"(group["weight_decay"] = schedule(self.t))");
    VERIFY_CONTAINS(text(formatJavaCode(step, {20})),
                    "builder.add(0, 0.1);\nbuilder.add(10, 0.05);\nISchedule");
    const Schedule ramp =
        Schedule(kindNamed("RampSchedule"), {9}, {}, {Schedule(kindNamed("ExponentialSchedule"), {0.1, 0.5})})
            .withUnit(ScheduleUnit::Epoch);
    VERIFY_CONTAINS(text(formatJavaCode(ramp, {})),
                    "new RampSchedule(new ExponentialSchedule(ScheduleType.EPOCH, /* initialValue */ 0.1, /* "
                    "gamma */ 0.5), /* numIter */ 9);");
    VERIFY_CONTAINS(errorOf([] { formatJavaCode(exampleOf(kindNamed("PolynomialLR"), 9000, 1), {9000}); }),
                    "Java cannot compile");
  }
};

TEST_SUITE(ScheduleFilesTest)
#include "files_test.moc"

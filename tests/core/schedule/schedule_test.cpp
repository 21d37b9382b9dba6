#include <cmath>

#include <QTest>

#include "core/base/random.h"
#include "core/schedule/nd4j_json.h"
#include "tests/support/models.h"

using namespace gw;
using namespace gw::testing;

namespace {

std::string jsonOf(const std::string& values, const std::string& type = R"("scheduleType": "ITERATION",)") {
  return R"({"@class": "org.nd4j.linalg.schedule.MapSchedule", )" + type + R"( "values": {)" + values + "}}";
}

}  // namespace

class ScheduleTest : public QObject {
  Q_OBJECT

 private slots:
  void holdsEachValueUntilTheNextPoint() {
    const MapSchedule schedule = parseNd4jSchedule(jsonOf(R"("0": 0.5, "1000": 1.0E-4, "200": 0.25)"));
    QCOMPARE(schedule.valueAt(199, 5000), 0.5);
    QCOMPARE(schedule.valueAt(200, 0), 0.25);
    QCOMPARE(schedule.valueAt(INT32_MAX, 0), 1e-4);
    QCOMPARE(schedule.withUnit(ScheduleUnit::Epoch).valueAt(5000, 200), 0.25);
    VERIFY_CONTAINS(errorOf([&] { schedule.valueAt(-1, 0); }), "no value at position -1");
  }

  void pointsCannotPassEachOtherOrLeaveZero() {
    const MapSchedule schedule(ScheduleUnit::Epoch, {{0, 1}, {10, 2}, {20, 3}});
    QCOMPARE(schedule.reachablePosition(0, 5), 0);
    QCOMPARE(schedule.reachablePosition(1, -5), 1);
    QCOMPARE(schedule.reachablePosition(1, 25), 19);
    QCOMPARE(schedule.reachablePosition(2, 1e30), INT32_MAX);
    VERIFY_CONTAINS(errorOf([&] { schedule.withoutPoint(0); }), "needs a point at position 0");
  }

  void writesNd4jsForm() {
    QCOMPARE(formatNd4jSchedule({ScheduleUnit::Epoch, {{10, NAN}, {0, 1}}}), R"({
  "@class" : "org.nd4j.linalg.schedule.MapSchedule",
  "scheduleType" : "EPOCH",
  "values" : {
    "0" : 1.0,
    "10" : "NaN"
  }
}
)");
  }

  void everyScheduleSurvivesSavingExactly() {
    Random random(7);
    for (int trial = 0; trial < 200; ++trial) {
      std::vector<SchedulePoint> points{
          {0, random.pick(std::vector<double>{std::nan(""), HUGE_VAL, -HUGE_VAL, 0})}, {-4, 1}};
      for (std::int32_t position = 1; position < 1000;
           position += static_cast<std::int32_t>(random.integer(1, 300))) {
        points.push_back({position, random.normal() * std::pow(10.0, random.uniform(-30, 30))});
      }
      const MapSchedule schedule(ScheduleUnit::Iteration, points);
      QVERIFY(parseNd4jSchedule(formatNd4jSchedule(schedule)) == schedule);
    }
  }

  void readsFilesAsPeopleTypeThem() {
    const std::string typed = "\xEF\xBB\xBF// my rates\r\n\r\n" +
                              jsonOf(R"(" 5": "0.25", "0": 1)", R"("ScheduleType": "epoch", "note": [1],)");
    QVERIFY(parseNd4jSchedule(typed) == MapSchedule(ScheduleUnit::Epoch, {{0, 1}, {5, 0.25}}));
  }

  void namesWhatIsWrong() {
    const std::vector<std::pair<std::string, QString>> cases{
        {jsonOf(R"("5": 1)"), "needs a point at position 0"},
        {jsonOf(R"("0": 1, "5": 2, "5": 3)"), R"(gives "5" twice)"},
        {jsonOf(R"("0": 1, "5": 2, "05": 3)"), "two points at position 5"},
        {jsonOf(R"("0": 1, "2.5": 2)"), R"(position "2.5" is not a plain whole number)"},
        {jsonOf(R"("0": 1, "3000000000": 2)"), "beyond ND4J's limit"},
        {jsonOf(R"("0": null)"), "the value at position 0 is null"},
        {jsonOf(R"("0": 1)", ""), "scheduleType"},
        {R"({"@class": "org.nd4j.linalg.schedule.StepSchedule"})",
         "holds a org.nd4j.linalg.schedule.StepSchedule"},
        {R"({"confs": []})", "is not an ND4J schedule"},
        {"{\n\"values\": }", "line 2"},
        {std::string(5000, '['), "nests more than 100 levels"}};
    for (const auto& entry : cases)
      VERIFY_CONTAINS(errorOf([&] { parseNd4jSchedule(entry.first); }), entry.second);
  }
};

QTEST_GUILESS_MAIN(ScheduleTest)
#include "schedule_test.moc"

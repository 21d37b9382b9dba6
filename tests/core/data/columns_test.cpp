#include <QTest>

#include "core/base/table.h"
#include "core/data/data_use.h"
#include "core/tensor/convert.h"
#include "core/train/task/sample_order.h"
#include "tests/support/suite.h"
#include "tests/support/training.h"

using namespace gw;
using namespace gw::testing;

class ColumnsTest : public QObject {
  Q_OBJECT

  static QString featuresOf(const std::string& text, const DataSource& source = {},
                            const DataNeeds& needs = {}) {
    return QString::fromStdString(join(parseTableDataset(text, source, needs).featureNames(), " "));
  }

  /// Sixty rows of that column, a number and a target.
  static std::string tableWith(const std::string& title, const std::function<std::string(int)>& cell) {
    std::string text = title + ",size,label\n";
    for (int row = 0; row < 60; ++row) text += fmt::format("{},{}.5,{}\n", cell(row), row % 7, row % 2);
    return text;
  }

 private slots:
  void identifiersAreLeftOut() {
    const auto scattered = [](int row) { return std::to_string(1000 + row * 37 % 101); };
    for (const char* title :
         {"Sample ID", "PassengerId", "customer_id", "ID", "ORDERID", "Record No.", "id_client"})
      QCOMPARE(featuresOf(tableWith(title, scattered)), "size");
    QCOMPARE(featuresOf(tableWith("Nummer", [](int row) { return std::to_string(row + 1); })), "size");
    QCOMPARE(featuresOf(tableWith("patient_id", [](int row) { return std::to_string(row / 2); })), "size");
    VERIFY_CONTAINS(join(parseTableDataset(customerTable()).notes, " "),
                    "Left out as identifiers: 'Customer ID'.");
  }

  void aMarkdownFenceIsNoRowToPredict() {
    QCOMPARE(parseTableDataset("```\na,b\n1,2\n3,4\n```\n", {},
                               {.input = {2}, .hasFills = true, .isForPrediction = true})
                 .size(),
             2);
  }

  void aCategoryInOneRowIsPointedOut() {
    const std::string text =
        tableWith("Sex", [](int row) { return row == 9 ? "male." : (row % 3 == 0 ? "male" : "female"); });
    VERIFY_CONTAINS(join(parseTableDataset(text).notes, " "), "may be a slip: 'Sex'");
  }

  void quantitiesThatResembleThemStay() {
    QCOMPARE(featuresOf(tableWith("Year", [](int row) { return std::to_string(1950 + row); })), "Year size");
    QCOMPARE(featuresOf(tableWith("Income", [](int row) { return std::to_string(1000 + row * 37 % 101); })),
             "Income size");
    QCOMPARE(featuresOf(tableWith("acid", [](int row) { return fmt::format("{}.25", row); })), "acid size");
    QCOMPARE(featuresOf(tableWith("paid", [](int row) { return std::to_string(row % 3); })), "paid size");
  }

  void wordsBecomeOneHotAndFreeTextIsLeftOut() {
    QCOMPARE(featuresOf(customerTable()), "Spend Age Plan=Basic Plan=Plus Plan=Pro");
    QCOMPARE(
        featuresOf(tableWith(
            "Sex", [](int row) { return std::array{"male", "female", "MALE", "male", "NA"}.at(row % 5); })),
        "size Sex=female Sex=male");
    QCOMPARE(featuresOf(tableWith("Kids", [](int row) { return std::array{"0", "1", "3+"}.at(row % 3); })),
             "size Kids=0 Kids=1 Kids=3+");
    QCOMPARE(featuresOf(tableWith("Name", [](int row) { return fmt::format("Mr {}", row); })), "size");
    QCOMPARE(featuresOf(tableWith(
                 "Ticket", [](int row) { return fmt::format("{}{}", row % 4 == 0 ? "A/" : "", row * 91); })),
             "size");
  }

  void theUserOverrulesWhatColumnsSeemToBe() {
    QCOMPARE(featuresOf(customerTable(), {.columns = {.dropped = {"plan", "4"}, .kept = {"Customer ID"}}}),
             "Customer ID Spend");
    const std::string classes =
        tableWith("Deck", [](int row) { return std::array{"1", "2", "2.0", "2"}.at(row % 4); });
    QCOMPARE(featuresOf(classes, {.columns = {.categorical = {"Deck"}}}), "size Deck=1 Deck=2");
    QCOMPARE(parseTableDataset(classes).classCount(), 2);
    QCOMPARE(parseTableDataset(classes, {.columns = {.numeric = {"label"}}}).classCount(), 0);
    VERIFY_CONTAINS(errorOf([&] { featuresOf(classes, {.columns = {.dropped = {"Dock"}}}); }),
                    "there is no column 'Dock'");
  }

  void aModelsWidthSaysWhichColumnsItTakes() {
    QCOMPARE(featuresOf(customerTable(), {}, {.input = {2}}), "Spend Age");
    QCOMPARE(featuresOf(customerTable(), {}, {.input = {3}}), "Customer ID Spend Age");
    QCOMPARE(featuresOf(customerTable(), {}, {.input = {5}}), "Spend Age Plan=Basic Plan=Plus Plan=Pro");
  }

  void aModelThatNamesItsColumnsFindsThemInAnyOrder() {
    const DataNeeds needs{.input = {3},
                          .columns = {{"Spend"}, {"Plan", {"Basic", "Pro"}}},
                          .target = "Outcome",
                          .hasFills = true,
                          .isForPrediction = true};
    const Dataset data = parseTableDataset("PLAN;Note;spend\npro;x;1,5\nGold;y;\nGold;z;3\n", {}, needs);
    QCOMPARE(formatElements(data.inputs.front().values, 9), "[1.5, 0, 1, nan, nan, nan, 3, nan, nan]");
    VERIFY_CONTAINS(
        join(data.notes, " "),
        "In row 3, column 'PLAN': 'Gold' is new to the model, and counts as blank (and 1 more such row).");
    QCOMPARE(errorOf([&] { parseTableDataset("Plan,Cost\nPro,1\n", {}, needs); }),
             "the model takes columns that the table lacks: 'Spend'");
  }

  void rowsWithoutATargetAreLeftOutAndCounted() {
    const Dataset data = parseTableDataset("a,y\n1,cat\n2,\n3,NA\n?,dog\n");
    QCOMPARE(data.rowNumbers, (Ints{2, 5}));
    VERIFY_CONTAINS(join(data.notes, " "), "Left out for having no target: 2 rows, from row 3 on.");
    QCOMPARE(data.columns[0].blanks, 1);
    QCOMPARE(join(parseTableDataset("a,y\n1,EU\n3,NA\n", {.followsVersion1 = true}).classNames, " "),
             "EU NA");
  }

  void blanksAreFilledFromTheTrainingRowsAlone() {
    const Dataset data = parseTableDataset(customerTable());
    const auto task = taskOf(makeMlp(data, {}), data, {.validation = 0.5});
    RunningSpread ages;
    for (const std::int64_t sample : task->trainingSamples)
      ages.add(data.inputs.front().values.values<float>()[5 * sample + 1]);
    QCOMPARE(dataUseOf(task->modelWith(task->initialWeights())).fills.at(1), static_cast<float>(ages.mean));
    QVERIFY(std::ranges::none_of(toVector<float>(task->feeds.front().batchOf(task->validationSamples)),
                                 [](float x) { return std::isnan(x); }));
  }

  void theOrderOfColumnsNeverChangesWhatAModelGets() {
    Random random(4);
    const Dataset usual = parseTableDataset(customerTable(40));
    const Table table(customerTable(40));
    for (int trial = 0; trial < 20; ++trial) {
      Ints order{0, 1, 2, 3, 4};
      shuffleSamples(order, random.bits());
      const std::string separator = random.pick(std::array{",", ";", "\t"});
      const std::string text = join(table.rows(), "\n", [&](const Table::Row& row) {
        return join(order, separator, [&](std::int64_t column) { return row.cell(column); });
      });
      const Dataset mixed =
          parseTableDataset(text, {}, {.input = {5}, .columns = usual.features, .target = usual.targetName});
      QCOMPARE(mixed.fingerprint(), usual.fingerprint());
    }
  }
};

TEST_SUITE(ColumnsTest)
#include "columns_test.moc"

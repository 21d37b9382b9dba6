#include <QTest>

#include "core/base/error.h"
#include "core/base/random.h"
#include "tests/fuzz/graph_mutation.h"
#include "tests/fuzz/targets.h"
#include "tests/support/suite.h"

using namespace gw;
using namespace gw::testing;

/// A quick, seeded taste of what scripts/fuzz does at length.
class MutationTest : public QObject {
  Q_OBJECT

  static std::string withBytesChanged(std::string bytes, Random& random) {
    const std::int64_t at = random.integer(0, std::ssize(bytes) - 1);
    switch (random.integer(0, 3)) {
      case 0:
        return bytes.substr(0, at);
      case 1:
        return bytes.erase(at, random.integer(1, 8));
      case 2:
        return bytes.insert(at, bytes.substr(random.integer(0, at), 6));
      default:
        return bytes.replace(at, 1, 1, static_cast<char>(random.integer(0, 255)));
    }
  }

 private slots:
  void damagedInputIsTakenOrRefusedWithAMessage_data() {
    QTest::addColumn<std::size_t>("index");
    for (std::size_t index = 0; index < fuzzTargets().size(); ++index)
      QTest::newRow(std::string(fuzzTargets()[index].name).c_str()) << index;
  }

  void damagedInputIsTakenOrRefusedWithAMessage() {
    QFETCH(const std::size_t, index);
    const FuzzTarget& target = fuzzTargets()[index];
    const std::vector<std::string> seeds = target.seeds();
    for (const std::string& seed : seeds) target.read(seed);
    Random random(index);
    int refused = 0;
    for (std::size_t trial = 0; trial < 200; ++trial) {
      const std::string& seed = seeds[trial % seeds.size()];
      try {
        target.read(target.takesGraphs ? mutateGraph(seed, trial) : withBytesChanged(seed, random));
      } catch (const Error& error) {
        QVERIFY(std::string_view(error.what()).size() > 5);
        ++refused;
      }
    }
    QVERIFY(refused > 0);
  }
};

TEST_SUITE(MutationTest)
#include "mutation_test.moc"

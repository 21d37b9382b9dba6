#include <QTest>

#include "core/memory/exact_search.h"
#include "core/memory/verifier.h"
#include "tests/support/buffers.h"
#include "tests/support/models.h"
#include "tests/support/suite.h"

using namespace gw;
using namespace gw::testing;

namespace {

bool collide(const Buffer& a, std::int64_t aOffset, const Buffer& b, std::int64_t bOffset) {
  for (const Extent& x : a.extents()) {
    for (const Extent& y : b.extents()) {
      if (x.lower < y.upper && y.lower < x.upper && aOffset + x.low < bOffset + y.high &&
          bOffset + y.low < aOffset + x.high)
        return true;
    }
  }
  return false;
}

/// Tries every offset for every buffer.
bool canPack(const std::vector<Buffer>& buffers, std::int64_t capacity, Offsets placed = {}) {
  if (placed.size() == buffers.size()) return true;
  const Buffer& next = buffers[placed.size()];
  placed.push_back(0);
  for (std::int64_t& offset = placed.back(); offset + next.size <= capacity; offset += next.alignment) {
    bool isFree = next.pinnedOffset.value_or(offset) == offset;
    for (std::size_t other = 0; isFree && other + 1 < placed.size(); ++other)
      isFree = !collide(buffers[other], placed[other], next, offset);
    if (isFree && canPack(buffers, capacity, placed)) return true;
  }
  return false;
}

std::vector<Buffer> fewBuffers(Random& random) {
  std::vector<Buffer> buffers(random.integer(2, 6));
  for (Buffer& buffer : buffers) {
    buffer.lower = random.integer(0, 4);
    buffer.upper = buffer.lower + random.integer(1, 4);
    buffer.size = random.integer(0, 3);
    buffer.alignment = random.chance(0.3) ? random.integer(2, 3) : 1;
    if (random.chance(0.3)) {
      const std::int64_t start = random.integer(buffer.lower, buffer.upper - 1);
      buffer.gaps = {{start, random.integer(start + 1, buffer.upper), 0, random.integer(0, buffer.size)}};
    }
  }
  if (random.chance(0.3)) buffers[0].pinnedOffset = buffers[0].alignment * random.integer(0, 2);
  return buffers;
}

PlanOptions bytewise(Strategy strategy) {
  return PlanOptions{.alignment = 1}.following(strategy);
}

}  // namespace

class PackingTest : public QObject {
  Q_OBJECT

 private slots:
  void eachStrategyIsTighterThanTheLast() {
    const BufferList list = parseBufferList(kBeatsGreedy);
    QCOMPARE(planBuffers(list, bytewise(Strategy::AppendOnly)).arenaBytes(), 10);
    const Plan greedy = planBuffers(list, bytewise(Strategy::GreedyBySize));
    QCOMPARE(greedy.arenaBytes(), 7);
    QCOMPARE(describeGap(greedy), "40% above the lower bound of 5 B");
    QCOMPARE(planBuffers(list, bytewise(Strategy::Best)).arenaBytes(), 5);
  }

  void findsTheLeastHeightThatTryingEverythingFinds() {
    Random random(1);
    for (int trial = 0; trial < 400; ++trial) {
      const BufferList list = listOf(fewBuffers(random));
      const Plan plan = planBuffers(list, bytewise(Strategy::Best));
      QVERIFY2(plan.arenaBytes() == 0 || !canPack(list.buffers, plan.arenaBytes() - 1),
               formatBufferList(plan).c_str());
      QCOMPARE(plan.packing.leastPossible, plan.arenaBytes());
      QVERIFY(searchPacking(list.buffers, plan.arenaBytes(), 1'000'000).offsets);
      for (std::size_t a = 0; a < list.buffers.size(); ++a) {
        for (std::size_t b = 0; b < a; ++b)
          QVERIFY(
              !collide(list.buffers[a], plan.packing.offsets[a], list.buffers[b], plan.packing.offsets[b]));
      }
    }
  }

  void putsATiledAreaBackTogether() {
    int beaten = 0;
    for (std::uint64_t seed = 0; seed < 30; ++seed) {
      const BufferList list = listOf(tiling(seed, 40, 50, 1000));
      QCOMPARE(planBuffers(list, bytewise(Strategy::Best)).arenaBytes(), 1000);
      beaten += planBuffers(list, bytewise(Strategy::GreedyBySize)).arenaBytes() > 1000 ? 1 : 0;
    }
    QVERIFY(beaten > 10);
  }

  void aSpentBudgetProvesNothing() {
    const std::vector<Buffer> buffers = tiling(3, 200, 300, 100'000);
    const SearchResult result = searchPacking(buffers, 100'000, 50'000);
    QVERIFY(!result.offsets && !result.isImpossible);
    QVERIFY(searchPacking(buffers, 99'999, 1).isImpossible);
    QCOMPARE(pack(buffers).offsets, pack(buffers).offsets);
  }

  void saysHowFarACapacityIsMissed() {
    const BufferList list = parseBufferList(kBeatsGreedy);
    const Plan greedy = planBuffers(list, bytewise(Strategy::GreedyBySize));
    QCOMPARE(describeFit(greedy, 8), "fits, with 1 byte to spare");
    QCOMPARE(describeFit(greedy, 6),
             "needs 7 bytes, 1 more than the capacity of 6; a tighter packing was not found, but is not "
             "ruled out");
    QCOMPARE(describeFit(greedy, 4),
             "needs 7 bytes, 3 more than the capacity of 4; no packing takes fewer than 5");
  }

  void aGapLendsItsBytes() {
    const auto heightWith = [](const std::string& gaps) {
      return planBuffers(parseBufferList("id,lower,upper,size,gaps\nlong,0,9,8," + gaps + "\nshort,3,5,4,\n"),
                         bytewise(Strategy::Best))
          .arenaBytes();
    };
    QCOMPARE(heightWith(""), 12);
    QCOMPARE(heightWith("3-5"), 8);
    QCOMPARE(heightWith("3-5@0:6"), 10);
    QCOMPARE(heightWith("7-8 3-5@4:8"), 8);
  }

  void keepsPinnedOffsetsAndGoodHints() {
    const PlanOptions options = bytewise(Strategy::Best);
    QCOMPARE(planBuffers(parseBufferList("id,lower,upper,size,offset\na,0,2,4,3\nb,0,2,3,"), options)
                 .packing.offsets,
             (Offsets{3, 0}));
    QCOMPARE(planBuffers(parseBufferList("id,lower,upper,size,hint\na,0,2,4,3\nb,0,2,3,0"), options)
                 .packing.offsets,
             (Offsets{3, 0}));
    QCOMPARE(planBuffers(parseBufferList("id,lower,upper,size,hint\na,0,2,4,1\nb,0,2,3,0"), options)
                 .packing.offsets,
             (Offsets{0, 4}));
    VERIFY_CONTAINS(errorOf([&] {
                      planBuffers(parseBufferList("id,lower,upper,size,offset\na,0,2,4,0\nb,1,2,3,3"),
                                  options);
                    }),
                    "'a' and 'b' share bytes at step 1");
  }

  void readsListsAsPeopleSaveThem() {
    const char* spreadsheet =
        "\xEF\xBB\xBFMy buffers, by size\r\n\r\nSize;Buffer "
        "ID;Begin;END\r\n1024,0;a;0;2\r\n;;;\r\n16;b;2;4\r\n";
    const std::vector<Buffer> expected{{0, 3, 1024}, {2, 5, 16}};
    for (const char* text :
         {"id,lower,upper,size\na,0,3,1024\nb,2,5,16",
          "id,lower,upper,size\na,0,3,1024\nb,2,5,16\nTotal,2,8,1040", spreadsheet,
          "buffer\tstart\tupper\tsize\tnote\na\t0\t3\t1 024\nb\t2\t5\t16\tlast\n",
          "\"id\", \"lower\", \"upper\", \"size\"\n\"a\", 0, 3, \"1,024\"\nb, 2, 5, 1.6e1\n"}) {
      const BufferList list = parseBufferList(text);
      QVERIFY2(list.buffers == expected && list.names == std::vector<std::string>({"a", "b"}), text);
    }
  }

  void namesWhatIsWrongWithAList() {
    const std::string header = "id;lower;upper;size;gaps\n";
    const std::vector<std::pair<std::string, QString>> cases{
        {"a,b\n1,2", "no row names the columns"},
        {"id,lower,size\n", "names no column 'upper'"},
        {header + "a;0;2;x", "row 2: the size 'x' is not a number"},
        {header + "\r\n\r\na;0;2", "row 4 has no size"},
        {header + "a;0;2;2,5", "the size '2,5' is not a whole number"},
        {header + "a;0;2;1.024", "could be 1.024 or 1024"},
        {header + "a;0;2;-1", "the size -1 is too small"},
        {header + "a;3;2;1", "ends before it starts"},
        {header + "a;0;2;1\na;0;2;1", "rows 2 and 3 both have the id 'a'"},
        {header + "a;0;2;1;1-3", "does not lie within the lifetime"},
        {header + "a;0;2;1;1", "is not written as"},
        {header + "\"a;0;2;1", "never closed"},
        {std::string("i\0d\0", 4), "not UTF-8"}};
    for (const auto& entry : cases)
      VERIFY_CONTAINS(errorOf([&] { parseBufferList(entry.first); }), entry.second);
    VERIFY_CONTAINS(errorOf([] { pack({{0, 1, kMostTotalBytes}, {0, 1, 1}}); }), "add up to more than");
  }

  void aWrittenListReadsBackWithItsOffsets() {
    Random random(2);
    for (int trial = 0; trial < 50; ++trial) {
      BufferList list = listOf(fewBuffers(random));
      list.names[0] = "=cmd(\"a,b\")";
      const Plan plan = planBuffers(list, bytewise(Strategy::Best));
      const std::string csv = formatBufferList(plan);
      VERIFY_CONTAINS(QString::fromStdString(csv), "\n\"'=cmd(");
      const BufferList read = parseBufferList(csv);
      QCOMPARE(read.names, list.names);
      QVERIFY(read.withoutPinnedOffsets().buffers == list.withoutPinnedOffsets().buffers);
      QCOMPARE(planBuffers(read, bytewise(Strategy::AppendOnly)).packing.offsets, plan.packing.offsets);
    }
  }
};

TEST_SUITE(PackingTest)
#include "packing_test.moc"

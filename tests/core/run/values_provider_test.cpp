#include "core/run/values_provider.h"

#include <QTest>

#include "tests/support/models.h"
#include "tests/support/suite.h"

using namespace gw;
using namespace gw::testing;

class ValuesProviderTest : public QObject {
  Q_OBJECT

  static constexpr ValuesProvider::Key kA = 1;
  static constexpr ValuesProvider::Key kB = 2;
  static constexpr auto kFloat = ElementType::Float32;
  static constexpr auto kShared = ValuesProvider::Storage::Shared;
  static constexpr auto kAliased = ValuesProvider::Aliasing::SameSize;

 private slots:
  void looksUpByKeyAndShape() {
    ValuesProvider values;
    const Tensor matrix = values.add(kA, kFloat, {2, 3});
    QCOMPARE(describe(matrix), "float32 2×3 [0, 0, 0, 0, 0, 0]");
    QCOMPARE(values.find(kA)->data(), matrix.data());
    QVERIFY(!values.find(kB) && !values.find(kA, {3, 2}));

    values.add(kA, kFloat, {2, 3});
    QCOMPARE(values.find(kA, {2, 3})->data(), matrix.data());
    VERIFY_CONTAINS(errorOf([&] { values.find(kA); }), "has 2 tensors (2×3, 2×3)");
    values.remove(kA);
    QVERIFY(!values.find(kA));
    QCOMPARE(values.arenaBytes(), 0);
  }

  void viewsShareBytesOnlyUnderOneKeyAndType() {
    ValuesProvider values(kShared, 4);
    QCOMPARE(values.offsetOf(values.add(kA, kFloat, {2, 3})), 0);
    QCOMPARE(values.offsetOf(values.add(kA, kFloat, {6}, kAliased)), 0);
    QCOMPARE(values.offsetOf(values.add(kB, kFloat, {6}, kAliased)), 24);
    QCOMPARE(values.offsetOf(values.add(kA, kFloat, {2, 3})), 48);
    QCOMPARE(values.arenaBytes(), 72);
    QCOMPARE(values.offsetOf(values.add(kA, ElementType::Int32, {6}, kAliased)), 72);

    ValuesProvider separate;
    separate.add(kA, kFloat, {2, 3}).writable<float>()[5] = 7;
    QCOMPARE(separate.add(kA, kFloat, {6}, kAliased).values<float>()[5], 7);
  }

  void siblingsShareTheArenaButNoKeys() {
    ValuesProvider first(kShared);
    first.add(kA, kFloat, {3});
    ValuesProvider second = first.sibling();
    QVERIFY(!second.find(kA));
    QCOMPARE(first.offsetOf(second.add(kA, kFloat, {3})), 64);
    QCOMPARE(first.arenaBytes(), 76);
  }

  void growthMovesNothingAndOutlivesTheProvider() {
    std::vector<Tensor> tensors;
    {
      ValuesProvider values(kShared, 128);
      for (std::int64_t key = 0; key < 20'000; ++key) {
        const Tensor& tensor = tensors.emplace_back(values.add(key, ElementType::Int64, {1 + key % 40}));
        std::ranges::fill(tensor.writable<std::int64_t>(), key);
        QCOMPARE(reinterpret_cast<std::uintptr_t>(tensor.data()) % 128, 0U);
      }
      QCOMPARE(values.find(0)->data(), tensors.front().data());
    }
    for (std::int64_t key = 0; key < std::ssize(tensors); ++key)
      QCOMPARE(std::ranges::count(tensors[key].values<std::int64_t>(), key), tensors[key].count());
  }

  void holdsAnyElementType() {
    ValuesProvider values(kShared, 1);
    QCOMPARE(values.add(1, ElementType::Int4, {5}).byteSize(), 3);
    QCOMPARE(values.offsetOf(values.add(2, ElementType::Float64, {1})), 8);
    values.add(3, ElementType::String, {2}).writable<std::string>()[1] = "text";
    QCOMPARE(values.find(3)->values<std::string>()[1], "text");
    QCOMPARE(values.arenaBytes(), 16);
  }

  void refusesWhatDoesNotFit() {
    ValuesProvider values(kShared);
    VERIFY_CONTAINS(errorOf([&] { values.add(kA, kFloat, {1LL << 40, 1LL << 40}); }),
                    "does not fit in 64 bits");
    VERIFY_CONTAINS(errorOf([&] { values.add(kA, kFloat, {-1}); }), "negative size");
    values.reserve(64);
    QCOMPARE(values.offsetOf(values.addAt(kA, kFloat, {4}, 48)), 48);
    VERIFY_CONTAINS(errorOf([&] { values.addAt(kB, kFloat, {4}, 52); }), "outside the reserved arena");
    VERIFY_CONTAINS(errorOf([&] { values.addAt(kB, kFloat, {1}, 2); }), "not aligned");
    VERIFY_CONTAINS(errorOf([] { const ValuesProvider odd(kShared, 3); }), "not a power of two");
  }
};

TEST_SUITE(ValuesProviderTest)
#include "values_provider_test.moc"

#include "core/firmware/kernels/kernels.h"

#include <cstring>

#include <QTest>

#include "core/firmware/fields.h"
#include "core/firmware/kernel_library.h"
#include "core/tensor/convert.h"
#include "tests/support/models.h"
#include "tests/support/suite.h"
#include "tests/support/training.h"

using namespace gw;
using namespace gw::testing;

class FirmwareKernelsTest : public QObject {
  Q_OBJECT

  template <class T>
  static std::vector<T> noise(std::int64_t count, Random& random) {
    return toVector<T>(randomFloats({count}, random, -100, 100));
  }

  /// Whether a kernel gives the same with its result that many bytes before its input as with the two apart.
  template <class From, class To, class Layer>
  static bool survives(void (*kernel)(const Layer*, const From*, To*), const Layer& layer,
                       std::int32_t inputs, std::int32_t outputs, std::int32_t lead, Random& random) {
    const std::vector<From> input = noise<From>(inputs, random);
    std::vector<To> apart(outputs);
    kernel(&layer, input.data(), apart.data());
    std::vector<std::byte> arena(lead + sizeof(From) * inputs + sizeof(To) * outputs);
    std::memcpy(arena.data() + lead, input.data(), sizeof(From) * inputs);
    kernel(&layer, reinterpret_cast<const From*>(arena.data() + lead), reinterpret_cast<To*>(arena.data()));
    return std::memcmp(arena.data(), apart.data(), sizeof(To) * outputs) == 0;
  }

  template <class From, class To, class Layer>
  static bool slidesWith(void (*kernel)(const Layer*, const From*, To*), const Layer& layer,
                         std::int32_t lead, Random& random) {
    const FwWindow& window = layer.window;
    return survives(kernel, layer, window.images * window.down.input * window.across.input * window.channels,
                    window.images * window.down.output * window.across.output * window.filters, lead, random);
  }

  static FwWindow randomWindow(Random& random, std::int32_t channels, std::int32_t filters) {
    const auto drawn = [&](int low, int high) {
      return static_cast<std::int32_t>(random.integer(low, high));
    };
    const auto axis = [&] {
      FwAxis one{drawn(5, 9), 0, drawn(1, 3), drawn(1, 3), drawn(1, 2)};
      one.pad = drawn(0, one.taps - 1);
      one.output =
          (one.input + one.pad + drawn(0, one.taps - 1) - (one.taps - 1) * one.dilation - 1) / one.stride + 1;
      return one;
    };
    return {drawn(1, 2), channels, filters, axis(), axis()};
  }

 private slots:
  void scalingRoundsAsTheReferenceDoes() {
    const auto scaled = [](std::int32_t value, double factor) {
      return fwScaled(value, firmware::scaleOf(factor).multiplier, firmware::scaleOf(factor).shift);
    };
    QCOMPARE(scaled(1000, 3.7), 3700);
    // The product's ties go up, and the shift's away from zero.
    QCOMPARE(scaled(-3, 0.5), -1);
    QCOMPARE(scaled(-6, 0.25), -2);
    QCOMPARE(scaled(6, 0.25), 2);
    // 2.25 is first rounded to 2.5.
    QCOMPARE(scaled(9, 0.25), 3);
  }

  void aWindowsLeadIsSafe() {
    int failuresWithout = 0;
    for (std::uint64_t seed = 0; seed < 300; ++seed) {
      Random random(seed);
      const auto groups = static_cast<std::int32_t>(random.integer(1, 2));
      const auto channels = static_cast<std::int32_t>(4 * random.integer(1, 3));
      const FwWindow wide =
          randomWindow(random, channels, groups * static_cast<std::int32_t>(random.integer(1, 20)));
      const FwWindow same = randomWindow(random, channels, channels);
      const std::vector<float> floats = noise<float>(5000, random);
      const std::vector<std::int8_t> bytes = noise<std::int8_t>(5000, random);
      const std::vector<std::int32_t> biases = noise<std::int32_t>(40, random);
      const std::vector<std::int32_t> multipliers(40, 1 << 30);
      const std::vector<std::int8_t> shifts(40, -7);
      const auto ofFloats = [&](const FwWindow& window) {
        return FwConvF32{window, groups, floats.data(), floats.data(), -INFINITY, INFINITY};
      };
      const auto ofBytes = [&](const FwWindow& window) {
        return FwConvS8{
            window,        groups, bytes.data(),  biases.data(), biases.data(), multipliers.data(),
            shifts.data(), 5,      {0, -128, 127}};
      };
      const FwPoolS8 pool{same, 1, 0, {}, {0, -128, 127}};
      QVERIFY(slidesWith(fwConvF32, ofFloats(wide), fwConvF32Lead(&wide), random));
      QVERIFY(slidesWith(fwDepthwiseF32, ofFloats(same), fwConvF32Lead(&same), random));
      QVERIFY(slidesWith(fwConvS8, ofBytes(wide), fwConvS8Lead(&wide), random));
      QVERIFY(slidesWith(fwDepthwiseS8, ofBytes(same), fwConvS8Lead(&same), random));
      for (const auto kernel : {fwMaxPoolF32, fwSumPoolF32})
        QVERIFY(slidesWith(kernel, FwPoolF32{same, 1}, fwPoolLead(&same, 4), random));
      for (const auto kernel : {fwMaxPoolS8, fwSumPoolS8})
        QVERIFY(slidesWith(kernel, pool, fwPoolLead(&same, 1), random));
      failuresWithout += slidesWith(fwConvS8, ofBytes(wide), fwConvS8Lead(&wide) / 2, random) ? 0 : 1;
    }
    // So the test can tell.
    QVERIFY(failuresWithout > 100);
  }

  void theLeadsOfElementsAndRowsAreSafe() {
    for (std::uint64_t seed = 0; seed < 100; ++seed) {
      Random random(seed);
      const auto width = static_cast<std::int32_t>(random.integer(1, 30));
      const std::int32_t count = 3 * width;
      const auto further = static_cast<std::int32_t>(4 * random.integer(0, 2));
      const std::vector<std::int8_t> table = noise<std::int8_t>(256, random);
      std::vector<std::int32_t> powers(256);
      for (std::size_t at = 0; at < powers.size(); ++at)
        powers[at] = static_cast<std::int32_t>(0x1p30 * std::exp(-0.02 * static_cast<double>(at)));
      QVERIFY(
          survives(fwMapF32, {count, fwSigmoid}, count, count, further + fwElementLead(count, 4, 4), random));
      QVERIFY(survives(fwLookUpS8, {count, table.data()}, count, count, further + fwElementLead(count, 1, 1),
                       random));
      QVERIFY(
          survives(fwQuantize, {count, 1, 0}, count, count, further + fwElementLead(count, 4, 1), random));
      QVERIFY(
          survives(fwDequantize, {count, 1, 0}, count, count, further + fwElementLead(count, 1, 4), random));
      QVERIFY(survives(fwSoftmaxF32, {3, width, 1}, count, count, further + fwRowLead(), random));
      QVERIFY(survives(fwSoftmaxS8, {3, width, powers.data(), firmware::scaleOf(0x1p-22), {-128, -128, 127}},
                       count, count, further + fwRowLead(), random));
      QVERIFY(survives(fwNormF32, {3, width, 1, 1e-5F}, count, count, further + fwRowLead(), random));

      const FwLoops loops{{1, 1, 1, 3, width}, {0, 0, 0, width, 1}, {0, 0, 0, width, 1}};
      const FwCombineS8 both{loops, 1, 2, {1 << 30, 0}, {1 << 30, -1}, {1 << 30, -19}, {0, -128, 127}};
      const auto doubled =
          +[](const FwCombineS8* layer, const std::int8_t* x, std::int8_t* y) { fwAddS8(layer, x, x, y); };
      const auto squared =
          +[](const FwCombineS8* layer, const std::int8_t* x, std::int8_t* y) { fwMulS8(layer, x, x, y); };
      const auto combined =
          +[](const FwCombineF32* layer, const float* x, float* y) { fwCombineF32(layer, x, x, y); };
      QVERIFY(survives(doubled, both, count, count, further + fwElementLead(count, 1, 1), random));
      QVERIFY(survives(squared, {loops, 1, 2, {}, {}, {1 << 30, -5}, {0, -128, 127}}, count, count,
                       further + fwElementLead(count, 1, 1), random));
      QVERIFY(survives(combined, {loops, [](float a, float b) { return a * b; }, -INFINITY, INFINITY}, count,
                       count, further + fwElementLead(count, 4, 4), random));
    }
  }

  void onlyWhatIsUsedIsEmittedAndEachOnce() {
    const QString text =
        QString::fromStdString(firmware::definitionsFor("fwAddS8(&a); fwMulS8(&b); /* fwLstm */"));
    QCOMPARE(text.count("static int32_t fwScaled("), 1);
    QVERIFY(text.indexOf("struct FwScale {") < text.indexOf("struct FwCombineS8 {"));
    QVERIFY(!text.contains("float") && !text.contains("Lead"));
  }
};

TEST_SUITE(FirmwareKernelsTest)
#include "kernels_test.moc"

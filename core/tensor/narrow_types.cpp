#include "core/tensor/narrow_types.h"

#include <array>
#include <climits>
#include <cmath>

#include "core/base/error.h"

namespace gw {
namespace {

struct FloatFormat {
  ElementType type;
  int mantissaBits;
  int bias;
  /// Codes, without the sign. Where NaN is 0x80 it takes the place of the negative zero.
  int largest;
  int nan;
  int infinity;
};

constexpr int kNone = -1;
constexpr int kSignOnly = 0x80;
constexpr std::array<FloatFormat, 5> kFloatFormats{
    {{ElementType::Float8E4M3FN, 3, 7, 0x7E, 0x7F, kNone},
     {ElementType::Float8E4M3FNUZ, 3, 8, 0x7F, kSignOnly, kNone},
     {ElementType::Float8E5M2, 2, 15, 0x7B, 0x7E, 0x7C},
     {ElementType::Float8E5M2FNUZ, 2, 16, 0x7F, kSignOnly, kNone},
     {ElementType::Float4E2M1, 1, 1, 0x7, kNone, kNone}}};

const FloatFormat* floatFormatOf(ElementType type) {
  const auto* found = std::ranges::find(kFloatFormats, type, &FloatFormat::type);
  return found == kFloatFormats.end() ? nullptr : found;
}

bool isSignedAndPacked(ElementType type) {
  return type == ElementType::Int4 || type == ElementType::Int2;
}

float valueOfCode(ElementType type, int code) {
  const int sign = 1 << (bitsOf(type) - 1);
  if (type == ElementType::Float8E8M0) return code == 0xFF ? NAN : std::ldexp(1.0F, code - 127);
  const FloatFormat* format = floatFormatOf(type);
  if (!format) return static_cast<float>(isSignedAndPacked(type) && code >= sign ? code - 2 * sign : code);
  const int rest = code % sign;
  if (code == format->nan || (rest > format->largest && rest != format->infinity)) return NAN;
  const int one = 1 << format->mantissaBits;
  const float size = rest == format->infinity
                         ? HUGE_VALF
                         : std::ldexp(static_cast<float>(rest % one + (rest >= one ? one : 0)),
                                      std::max(rest / one, 1) - format->bias - format->mantissaBits);
  return code >= sign ? -size : size;
}

int codeOfFloat(const FloatFormat& format, float value, bool saturates) {
  const int sign = std::signbit(value) ? 1 << (bitsOf(format.type) - 1) : 0;
  if (std::isnan(value)) return format.nan == kNone ? format.largest : format.nan;
  const float size = std::min(std::abs(value), 1e6F);
  const int exponent = std::max(size == 0 ? INT_MIN : std::ilogb(size), 1 - format.bias);
  // A mantissa that rounds up to the next power carries into the exponent by itself.
  const int code = ((exponent + format.bias - 1) << format.mantissaBits) +
                   static_cast<int>(std::nearbyint(std::ldexp(size, format.mantissaBits - exponent)));
  if (code == 0 && format.nan == kSignOnly) return 0;
  if (code <= format.largest || saturates || format.nan == kNone)
    return sign | std::min(code, format.largest);
  return sign | (format.infinity == kNone ? format.nan : format.infinity);
}

int codeOfInteger(ElementType type, float value) {
  const int count = 1 << bitsOf(type);
  const int lowest = isSignedAndPacked(type) ? -count / 2 : 0;
  const float held = std::clamp(std::isnan(value) ? 0 : std::nearbyint(value), static_cast<float>(lowest),
                                static_cast<float>(lowest + count - 1));
  return (static_cast<int>(held) + count) % count;
}

}  // namespace

bool isNarrow(ElementType type) {
  return type >= ElementType::Float8E4M3FN && type <= ElementType::Int2;
}

bool isPackedInteger(ElementType type) {
  return isSignedAndPacked(type) || type == ElementType::UInt4 || type == ElementType::UInt2;
}

Tensor widenedToFloat(const Tensor& narrow) {
  const int bits = bitsOf(narrow.type());
  std::vector<float> values(1 << bits);
  for (int code = 0; code < 1 << bits; ++code) values[code] = valueOfCode(narrow.type(), code);
  Tensor wide = Tensor::allocate(ElementType::Float32, narrow.shape());
  std::int64_t bit = 0;
  for (float& value : wide.writable<float>()) {
    value = values[(static_cast<std::uint8_t>(narrow.bytes()[bit / 8]) >> (bit % 8)) % (1 << bits)];
    bit += bits;
  }
  return wide;
}

void narrowInto(const Tensor& floats, const Tensor& target, bool saturates) {
  if (target.type() == ElementType::Float8E8M0)
    failUnsupported("converting to {} is not supported", nameOf(target.type()));
  if (floats.count() != target.count())
    fail("cannot convert {} elements into {}", floats.count(), target.count());
  const FloatFormat* format = floatFormatOf(target.type());
  auto* bytes = static_cast<std::uint8_t*>(target.writableData());
  std::fill_n(bytes, target.bytes().size(), 0);
  std::int64_t bit = 0;
  for (const float value : floats.values<float>()) {
    const int code = format ? codeOfFloat(*format, value, saturates) : codeOfInteger(target.type(), value);
    bytes[bit / 8] |= static_cast<std::uint8_t>(code << (bit % 8));
    bit += bitsOf(target.type());
  }
}

}  // namespace gw

#include "core/train/server/threshold_encoding.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <vector>

#include "core/base/checked_math.h"
#include "core/base/error.h"

namespace gw {
namespace {

enum class Encoding : std::uint8_t { Sparse, Dense };

constexpr std::size_t kHeaderBytes = 1 + sizeof(float);

std::size_t denseBytesFor(std::span<float> numbers) {
  return ceilDivide(std::ssize(numbers), 4);
}

template <class T>
T readAt(std::string_view bytes, std::size_t at) {
  T value;
  std::memcpy(&value, bytes.data() + at, sizeof value);
  return value;
}

}  // namespace

EncodedUpdate encodeUpdate(std::span<float> residual, float threshold) {
  if (residual.size() >= INT32_MAX) fail("threshold sharing takes fewer than {} weights", INT32_MAX);
  // Counted from 1, so that each can carry a sign.
  std::vector<std::int32_t> indices;
  for (std::int32_t index = 0; index < std::ssize(residual); ++index) {
    float& waiting = residual[index];
    if (std::abs(waiting) >= threshold) [[unlikely]] {
      indices.push_back(waiting > 0 ? index + 1 : -index - 1);
      waiting -= std::copysign(threshold, waiting);
    }
  }
  const bool isDense = indices.size() * sizeof(std::int32_t) > denseBytesFor(residual);
  std::string bytes(1, static_cast<char>(isDense ? Encoding::Dense : Encoding::Sparse));
  bytes.append(reinterpret_cast<const char*>(&threshold), sizeof threshold);
  if (isDense) {
    bytes.resize(kHeaderBytes + denseBytesFor(residual));
    for (const std::int32_t signedIndex : indices) {
      const std::int32_t index = std::abs(signedIndex) - 1;
      char& four = bytes[kHeaderBytes + index / 4];
      four = static_cast<char>(four | ((signedIndex > 0 ? 1 : 2) << (index % 4 * 2)));
    }
  } else if (!indices.empty()) {
    bytes.append(reinterpret_cast<const char*>(indices.data()), indices.size() * sizeof(std::int32_t));
  }
  return {std::move(bytes), std::ssize(indices)};
}

void applyUpdate(std::string_view bytes, float factor, std::span<float> numbers) {
  const auto require = [](bool holds) {
    if (!holds) fail("a worker sent an update that does not fit this model");
  };
  require(bytes.size() >= kHeaderBytes);
  const auto encoding = static_cast<Encoding>(bytes.front());
  const float step = factor * readAt<float>(bytes, 1);
  bytes.remove_prefix(kHeaderBytes);
  if (encoding == Encoding::Dense) {
    require(bytes.size() == denseBytesFor(numbers));
    for (std::size_t index = 0; index < numbers.size(); ++index) {
      const int code = bytes[index / 4] >> (index % 4 * 2);
      numbers[index] += step * static_cast<float>((code & 1) - ((code >> 1) & 1));
    }
    return;
  }
  require(encoding == Encoding::Sparse && bytes.size() % sizeof(std::int32_t) == 0);
  for (std::size_t at = 0; at < bytes.size(); at += sizeof(std::int32_t)) {
    const std::int64_t index = readAt<std::int32_t>(bytes, at);
    require(index != 0 && std::abs(index) <= std::ssize(numbers));
    numbers[std::abs(index) - 1] += index > 0 ? step : -step;
  }
}

float adaptedThreshold(float threshold, double shareSent) {
  // Twenty steps halve or double it.
  constexpr float kFactor = 1.0352649F;
  constexpr float kLeast = 1e-12F;
  if (shareSent > 1e-2) return threshold * kFactor;
  return shareSent < 1e-4 ? std::max(threshold / kFactor, kLeast) : threshold;
}

}  // namespace gw

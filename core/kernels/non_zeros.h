#pragma once

#include <array>
#include <bit>

#include "core/kernels/packets.h"

namespace gw::kernels {

/// For each mask of eight lanes, the numbers of those that are set, a byte each.
inline constexpr auto kLanesOfMask = [] {
  std::array<std::int64_t, 256> lanes{};
  for (unsigned mask = 1; mask < lanes.size(); ++mask)
    lanes[mask] = lanes[mask & (mask - 1)] << 8 | std::countr_zero(mask);
  return lanes;
}();

/// Copies the values that are not zero, each with its place, and counts them. Both targets need room for 16
/// more than there are values.
inline Index keepNonZeros(const float* values, const std::int32_t* places, Index length, float* keptValues,
                          std::int32_t* keptPlaces) {
  Index count = 0;
  Index at = 0;
#if defined(__AVX512F__)
  for (; at + 16 <= length; at += 16) {
    const __m512 some = _mm512_loadu_ps(values + at);
    const __mmask16 kept = _mm512_cmp_ps_mask(some, _mm512_setzero_ps(), _CMP_NEQ_UQ);
    _mm512_storeu_ps(keptValues + count, _mm512_maskz_compress_ps(kept, some));
    _mm512_storeu_si512(keptPlaces + count,
                        _mm512_maskz_compress_epi32(kept, _mm512_loadu_si512(places + at)));
    count += std::popcount(unsigned{kept});
  }
#elif defined(__AVX2__)
  for (; at + 8 <= length; at += 8) {
    const __m256 some = _mm256_loadu_ps(values + at);
    const auto kept =
        static_cast<unsigned>(_mm256_movemask_ps(_mm256_cmp_ps(some, _mm256_setzero_ps(), _CMP_NEQ_UQ)));
    const __m256i order = _mm256_cvtepu8_epi32(_mm_cvtsi64_si128(kLanesOfMask[kept]));
    _mm256_storeu_ps(keptValues + count, _mm256_permutevar8x32_ps(some, order));
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(keptPlaces + count),
                        _mm256_permutevar8x32_epi32(
                            _mm256_loadu_si256(reinterpret_cast<const __m256i*>(places + at)), order));
    count += std::popcount(kept);
  }
#endif
  for (; at < length; ++at) {
    const float value = values[at];
    keptValues[count] = value;
    keptPlaces[count] = places[at];
    count += value != 0 ? 1 : 0;
  }
  return count;
}

}  // namespace gw::kernels

#pragma once

#include <bit>

#include "core/kernels/packets.h"

namespace gw::kernels {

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

#pragma once

#include <cmath>
#include <span>

#include "core/quantize/study.h"

namespace gw {

/// Counts floats by their leading bits. Its bins are fixed, 3% wide at any magnitude, so it needs one pass
/// and the same memory for any amount of data.
class StreamingHistogram {
 public:
  void add(std::span<const float> values);

  /// Values below `floor` count as that, since whatever reads them cannot tell them from it.
  TensorProfile profile(double floor = -HUGE_VAL) const;

 private:
  static constexpr unsigned kDroppedBits = 18;

  std::vector<std::uint64_t> counts_ = std::vector<std::uint64_t>(std::size_t{1} << (32 - kDroppedBits));
  float low_ = HUGE_VALF;
  float high_ = -HUGE_VALF;
};

}  // namespace gw

#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/base/progress.h"
#include "core/tensor/tensor.h"

namespace gw {

/// How a tensor's values are spread.
struct TensorSummary {
  struct Spread {
    double least;
    double greatest;
    double mean;
    double deviation;
  };

  /// Of the finite values; nothing if there are none.
  std::optional<Spread> spread;
  /// Counts in equal steps from the least value to the greatest.
  std::vector<std::int64_t> histogram;
  std::int64_t zeros = 0;
  std::int64_t notFinite = 0;
  /// Among those.
  std::int64_t nans = 0;
};

/// Works piece by piece, so a tensor of any size needs little memory. Throws if its type cannot be read.
TensorSummary summarize(const Tensor& tensor, int bins, const Progress& progress = {});

/// Some consecutive elements as a list. For types of less than a byte, `first` must start one.
Tensor pieceOf(const Tensor& tensor, std::int64_t first, std::int64_t count);

}  // namespace gw

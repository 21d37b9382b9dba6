#pragma once

#include <optional>
#include <vector>

#include "core/graph/dim.h"
#include "core/tensor/tensor.h"

namespace gw {

/// What a run of Reshapes and Transposes does to a tensor. The tensor is seen as a product of factors, each a
/// piece of an axis: a Reshape only regroups them, and a Transpose reorders the groups.
class AxisOrder {
 public:
  /// A Transpose of a tensor that has the shape `from`.
  struct Move {
    Dims from;
    Ints permutation;
  };

  /// Starts at the input of the first Transpose.
  explicit AxisOrder(const Dims& shape);

  /// False if the factors cannot be grouped into that shape, as from 2×3 to 3×2. The order is then unusable.
  bool follow(const Move& move);

  bool keepsElementOrder() const { return current_ == original_; }

  /// The one Transpose that does it all when applied to `input`, if no Reshape is needed before it.
  std::optional<Move> startingAt(const Dims& input) const;

  /// The one Transpose that does it all and gives `output`, if no Reshape is needed after it.
  std::optional<Move> endingAt(const Dims& output) const;

  /// The Transpose with the fewest axes.
  Move simplest() const;

 private:
  using Factors = std::vector<int>;

  std::optional<std::vector<Factors>> groupInto(const Dims& shape, const Factors& order);
  std::optional<Ints> reorder(const Dims& shape, bool fromOriginal) const;

  Dims sizes_;
  Factors original_;
  Factors current_;
};

Ints inverseOf(const Ints& permutation);

}  // namespace gw

#pragma once

#include <algorithm>

#include "core/kernels/kernels.h"
#include "core/kernels/packets.h"
#include "core/kernels/window_loops.h"

/// What the dense and the sparse product share.
namespace gw::kernels {

inline Operand<float> from(Operand<float> operand, Index row, Index column) {
  operand.data += operand.isTransposed ? column * operand.stride + row : row * operand.stride + column;
  return operand;
}

/// A block of b that is copied to where the first-level cache holds it.
struct Panel {
  Operand<float> b;
  Index depth;
  Index width;

  Index storedRows() const { return b.isTransposed ? width : depth; }

  void packInto(float* packed, Index pitch) const {
    if (b.isTransposed) return gwTranspose(b.data, b.stride, width, depth, packed, pitch);
    gwCopyRows(b.data, b.stride, packed, pitch, depth, width);
  }

  /// Asks for some stored rows, so that they arrive while the panel before is in use. GCC drops calls of a
  /// function that does nothing else.
  [[gnu::always_inline]] void prefetch(Index first, Index count) const {
    for (Index row = first; row < std::min(first + count, storedRows()); ++row) {
      for (Index at = 0; at < (b.isTransposed ? depth : width); at += 16)
        __builtin_prefetch(b.data + row * b.stride + at, 0, 2);
    }
  }
};

/// Does the leading columns of the product if `a` has enough zeros for that to pay, and says how many.
Index addSparseColumns(const Product<float>& product);

}  // namespace gw::kernels

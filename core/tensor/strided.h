#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "core/base/error.h"
#include "core/tensor/tensor.h"

namespace gw {

/// The strides that read a tensor of shape `from` as if it were broadcast to `to`.
Ints broadcastStrides(const Shape& from, const Shape& to);

/// Steps a row-major index through a shape. False once it wraps around.
bool advance(Ints& index, const Shape& shape);

/// A stretch of consecutive output elements, and where each of N sources holds them.
template <std::size_t N>
struct Run {
  std::int64_t target = 0;
  std::int64_t count = 1;
  std::array<std::int64_t, N> source{};
  std::array<std::int64_t, N> step{};
};

/// Covers a row-major output with runs that are as long as the sources' strides allow.
template <std::size_t N, class Visit>
void forEachRun(const Shape& shape, const std::array<Ints, N>& strides, const Visit& visit) {
  if (elementCount(shape) == 0) return;
  struct Axis {
    std::int64_t size;
    std::array<std::int64_t, N> step;
    std::int64_t at = 0;
  };
  std::vector<Axis> axes;  // Innermost first, with neighbours merged where every source allows it.
  for (std::int64_t index = std::ssize(shape) - 1; index >= 0; --index) {
    if (shape[index] == 1) continue;
    Axis axis{shape[index], {}};
    bool merges = !axes.empty();
    for (std::size_t n = 0; n < N; ++n) {
      axis.step[n] = strides[n][index];
      merges = merges && axis.step[n] == axes.back().step[n] * axes.back().size;
    }
    if (merges) {
      axes.back().size *= axis.size;
    } else {
      axes.push_back(axis);
    }
  }
  Run<N> run;
  if (!axes.empty()) run = {.count = axes[0].size, .step = axes[0].step};
  for (;; run.target += run.count) {
    visit(run);
    std::size_t level = 1;
    for (; level < axes.size(); ++level) {
      Axis& axis = axes[level];
      const bool wraps = ++axis.at == axis.size;
      for (std::size_t n = 0; n < N; ++n)
        run.source[n] += wraps ? (1 - axis.size) * axis.step[n] : axis.step[n];
      if (!wraps) break;
      axis.at = 0;
    }
    if (level >= axes.size()) return;
  }
}

/// Calls `visit(T())` with a type T that moves the tensor's elements without reading them.
template <class Visit>
void visitStorage(ElementType type, const Visit& visit) {
  if (type == ElementType::String) return visit(std::string());
  if (bitsOf(type) == 8) return visit(std::uint8_t());
  if (bitsOf(type) == 16) return visit(std::uint16_t());
  if (bitsOf(type) == 32) return visit(std::uint32_t());
  if (bitsOf(type) == 64 && type != ElementType::Complex64) return visit(std::uint64_t());
  failUnsupported("the element type {} is not supported", nameOf(type));
}

/// Fills `target`, seen as having `shape`, from `source` read at an offset with the given strides.
void copyStrided(const Tensor& source, std::int64_t offset, const Ints& strides, const Shape& shape,
                 const Tensor& target);

/// `picks[axis][n]` is the source position of the target's position n, or -1 for the single element `filler`.
void copyPicked(const Tensor& source, const std::vector<Ints>& picks, const Tensor& filler,
                const Tensor& target);

/// Throws if the element types differ.
void copyElements(const Tensor& source, std::int64_t from, const Tensor& target, std::int64_t to,
                  std::int64_t count);

/// Repeats a tensor's only element, which must have the target's type.
void fillWith(const Tensor& element, const Tensor& target);

Tensor zeros(ElementType type, Shape shape);
Tensor transposed(const Tensor& source, const Ints& permutation);
Tensor sliced(const Tensor& source, std::int64_t axis, std::int64_t first, std::int64_t length);
/// The parts, one after the other along an axis of `shape`, which they must fill.
Tensor joinedAlong(std::int64_t axis, const std::vector<Tensor>& parts, Shape shape);

/// The element counts before an axis, along it and after it.
struct AxisSplit {
  std::int64_t outer;
  std::int64_t size;
  std::int64_t inner;
};
AxisSplit splitAt(const Shape& shape, std::int64_t axis);

template <class T>
std::vector<T> permuted(const std::vector<T>& items, const Ints& permutation) {
  std::vector<T> result;
  result.reserve(permutation.size());
  for (const std::int64_t index : permutation) result.push_back(items[index]);
  return result;
}

}  // namespace gw

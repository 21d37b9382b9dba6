#include "core/tensor/strided.h"

#include <algorithm>

namespace gw {
namespace {

void requireSameType(const Tensor& a, const Tensor& b) {
  if (a.type() != b.type()) fail("the element types differ: {} and {}", nameOf(a.type()), nameOf(b.type()));
}

}  // namespace

Ints broadcastStrides(const Shape& from, const Shape& to) {
  const std::int64_t added = std::ssize(to) - std::ssize(from);
  Ints strides(to.size(), 0);
  std::int64_t stride = 1;
  for (std::int64_t axis = std::ssize(from) - 1; axis >= 0; --axis) {
    if (added < 0 || (from[axis] != 1 && from[axis] != to[axis + added])) {
      fail("{} cannot be broadcast to {}", formatShape(from), formatShape(to));
    }
    if (from[axis] != 1) strides[axis + added] = stride;
    stride *= from[axis];
  }
  return strides;
}

bool advance(Ints& index, const Shape& shape) {
  for (std::int64_t axis = std::ssize(shape) - 1; axis >= 0; --axis) {
    if (++index[axis] < shape[axis]) return true;
    index[axis] = 0;
  }
  return false;
}

void copyStrided(const Tensor& source, std::int64_t offset, const Ints& strides, const Shape& shape,
                 const Tensor& target) {
  requireSameType(source, target);
  visitStorage(source.type(), [&]<class T>(const T&) {
    forEachRun<1>(shape, {strides}, [&](const Run<1> run) {
      const T* from = static_cast<const T*>(source.data()) + offset + run.source[0];
      T* to = static_cast<T*>(target.writableData()) + run.target;
      if (run.step[0] == 1) {
        std::copy_n(from, run.count, to);
      } else {
        for (std::int64_t index = 0; index < run.count; ++index) to[index] = from[index * run.step[0]];
      }
    });
  });
}

void copyPicked(const Tensor& source, const std::vector<Ints>& picks, const Tensor& filler,
                const Tensor& target) {
  requireSameType(source, target);
  if (target.count() == 0 || target.rank() == 0) return copyElements(source, 0, target, 0, target.count());
  fillWith(filler, target);
  const Ints strides = stridesOf(source.shape());
  const Shape rows(target.shape().begin(), target.shape().end() - 1);
  visitStorage(source.type(), [&]<class T>(const T&) {
    T* to = static_cast<T*>(target.writableData());
    Ints row(rows.size());
    do {
      std::int64_t start = 0;
      for (std::size_t axis = 0; axis < row.size() && start >= 0; ++axis) {
        start = picks[axis][row[axis]] < 0 ? -1 : start + picks[axis][row[axis]] * strides[axis];
      }
      for (const std::int64_t pick : picks.back()) {
        if (start >= 0 && pick >= 0) *to = static_cast<const T*>(source.data())[start + pick];
        ++to;
      }
    } while (advance(row, rows));
  });
}

void copyElements(const Tensor& source, std::int64_t from, const Tensor& target, std::int64_t to,
                  std::int64_t count) {
  requireSameType(source, target);
  visitStorage(source.type(), [&]<class T>(const T&) {
    std::copy_n(static_cast<const T*>(source.data()) + from, count,
                static_cast<T*>(target.writableData()) + to);
  });
}

void fillWith(const Tensor& element, const Tensor& target) {
  if (element.count() != 1) fail("expected a single value, found the shape {}", formatShape(element.shape()));
  copyStrided(element, 0, {0}, {target.count()}, target);
}

Tensor zeros(ElementType type, Shape shape) {
  Tensor tensor = Tensor::allocate(type, std::move(shape));
  std::fill_n(static_cast<char*>(tensor.writableData()), tensor.bytes().size(), 0);
  return tensor;
}

Tensor transposed(const Tensor& source, const Ints& permutation) {
  Tensor target = Tensor::allocate(source.type(), permuted(source.shape(), permutation));
  copyStrided(source, 0, permuted(stridesOf(source.shape()), permutation), target.shape(), target);
  return target;
}

Tensor sliced(const Tensor& source, std::int64_t axis, std::int64_t first, std::int64_t length) {
  Shape shape = source.shape();
  const Ints strides = stridesOf(shape);
  shape[axis] = length;
  Tensor part = Tensor::allocate(source.type(), shape);
  copyStrided(source, first * strides[axis], strides, shape, part);
  return part;
}

Tensor joinedAlong(std::int64_t axis, const std::vector<Tensor>& parts, Shape shape) {
  const std::int64_t rows = splitAt(shape, axis).outer;
  Tensor whole = Tensor::allocate(parts.front().type(), std::move(shape));
  for (std::int64_t row = 0, at = 0; row < rows; ++row) {
    for (const Tensor& part : parts) {
      const std::int64_t length = part.count() / rows;
      copyElements(part, row * length, whole, at, length);
      at += length;
    }
  }
  return whole;
}

AxisSplit splitAt(const Shape& shape, std::int64_t axis) {
  const std::span<const std::int64_t> sizes(shape);
  return {elementCount(sizes.first(axis)), shape[axis], elementCount(sizes.subspan(axis + 1))};
}

}  // namespace gw

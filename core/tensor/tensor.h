#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/tensor/element_type.h"

namespace gw {

using Ints = std::vector<std::int64_t>;
using Shape = Ints;

/// Throws on a negative size or an overflow.
std::int64_t elementCount(std::span<const std::int64_t> shape);
std::int64_t byteCount(ElementType type, const Shape& shape);

/// Row-major, in elements.
Ints stridesOf(const Shape& shape);

/// "1×3×224×224", or "scalar".
std::string formatShape(const Shape& shape);

/// A dense row-major array. Copies share their elements, which never change once they are filled.
class Tensor {
 public:
  Tensor() = default;

  /// Views memory that `owner` keeps alive and that is aligned for the type.
  Tensor(ElementType type, Shape shape, std::shared_ptr<const void> owner, std::string_view bytes);

  /// Fails if such a tensor has more elements than one may have.
  static void requireWithinLimit(ElementType type, const Shape& shape);
  /// For fuzzers, whose search large tensors only slow. It must be called before any thread starts.
  static void lowerLimitTo(std::int64_t elements);

  /// The creator fills it through `writable` before anyone else sees it.
  static Tensor allocate(ElementType type, Shape shape);
  static Tensor copyOf(ElementType type, Shape shape, std::string_view bytes);

  template <class T>
  static Tensor of(Shape shape, const std::vector<T>& values) {
    Tensor tensor = allocate(kElementTypeOf<T>, std::move(shape));
    tensor.requireCount(std::ssize(values));
    std::ranges::copy(values, tensor.writable<T>().begin());
    return tensor;
  }

  template <class T>
  static Tensor list(const std::vector<T>& values) {
    return of<T>({std::ssize(values)}, values);
  }

  template <class T>
  static Tensor scalar(T value) {
    return of<T>({}, {std::move(value)});
  }

  ElementType type() const { return type_; }
  const Shape& shape() const { return shape_; }
  std::int64_t rank() const { return std::ssize(shape_); }
  std::int64_t count() const { return count_; }

  /// Not for strings.
  std::string_view bytes() const { return bytes_; }

  /// The size in a file; for strings, the summed length.
  std::int64_t byteSize() const;

  /// Throws unless T is the element type.
  template <class T>
  std::span<const T> values() const {
    requireType(kElementTypeOf<T>);
    return {static_cast<const T*>(data()), static_cast<std::size_t>(count_)};
  }

  template <class T>
  std::span<T> writable() const {
    requireType(kElementTypeOf<T>);
    return {static_cast<T*>(writableData()), static_cast<std::size_t>(count_)};
  }

  const void* data() const { return bytes_.data(); }
  void* writableData() const { return const_cast<char*>(bytes_.data()); }

  /// The same elements under a shape of the same count.
  Tensor reshaped(Shape shape) const;

  /// Bit for bit, so 0 and -0 differ and equal NaNs do not.
  bool operator==(const Tensor& other) const;

 private:
  void requireType(ElementType type) const;
  void requireCount(std::int64_t count) const;

  ElementType type_ = ElementType::Undefined;
  Shape shape_;
  std::int64_t count_ = 0;
  std::shared_ptr<const void> owner_;
  std::string_view bytes_;
};

}  // namespace gw

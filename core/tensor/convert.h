#pragma once

#include <vector>

#include "core/tensor/tensor.h"

namespace gw {

/// ONNX's Cast between numeric and narrow types. Floats that an integer type cannot hold saturate, and NaN
/// gives 0. A tensor that has the type already is returned as it is.
Tensor convert(const Tensor& tensor, ElementType type);

/// The same, into an allocated tensor of as many elements.
void convertInto(const Tensor& source, const Tensor& target);

template <class T>
std::vector<T> toVector(const Tensor& tensor) {
  const Tensor converted = convert(tensor, kElementTypeOf<T>);
  return {converted.values<T>().begin(), converted.values<T>().end()};
}

/// Numbers as the shortest text that reads back as the same.
Tensor asText(const Tensor& numbers);
/// Throws unless there is exactly one element.
double toScalar(const Tensor& tensor);

/// "[1, 2, 3, …]": at most `limit` elements. Empty for types that cannot be read.
std::string formatElements(const Tensor& tensor, std::int64_t limit);

}  // namespace gw

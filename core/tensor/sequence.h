#pragma once

#include <memory>
#include <vector>

#include "core/tensor/tensor.h"

/// A sequence travels between kernels as a tensor of a private element type, whose elements are tensors.
namespace gw {

inline constexpr auto kSequenceType = static_cast<ElementType>(-1);

inline bool isSequence(const Tensor& tensor) {
  return tensor.type() == kSequenceType;
}

inline Tensor sequenceOf(std::vector<Tensor> items) {
  const auto owned = std::make_shared<const std::vector<Tensor>>(std::move(items));
  const std::string_view bytes(reinterpret_cast<const char*>(owned->data()), owned->size() * sizeof(Tensor));
  return {kSequenceType, {std::ssize(*owned)}, owned, bytes};
}

inline std::vector<Tensor> itemsIn(const Tensor& sequence) {
  const auto* first = static_cast<const Tensor*>(sequence.data());
  return {first, first + sequence.count()};
}

}  // namespace gw

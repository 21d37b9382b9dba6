#pragma once

#include <optional>

#include "core/graph/model.h"

namespace gw {

/// What holds for a value in every run.
struct Facts {
  ElementType type = ElementType::Undefined;
  std::optional<Dims> shape;
  std::optional<Tensor> constant;
  /// The contents of a short integer tensor that is not constant, as exporters compute shapes with.
  std::optional<Dims> elements;

  /// It rests on what the file says about the result of an unknown operator.
  bool isDeclared = false;

  static constexpr std::int64_t kMaxElements = 64;

  static Facts of(const Tensor& tensor) { return {tensor.type(), toDims(tensor.shape()), tensor}; }

  TensorType tensorType() const { return {type, shape}; }

  /// The size in bytes, if the type and every dimension are known.
  std::optional<std::int64_t> byteSize() const;

  bool operator==(const Facts&) const = default;
};

}  // namespace gw

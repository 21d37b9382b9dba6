#pragma once

#include <cmath>

#include "core/firmware/kernels/kernels.h"
#include "core/firmware/program.h"

namespace gw::firmware {

/// The bounds that a Relu or a Clip sets.
struct Bounds {
  float low = -INFINITY;
  float high = INFINITY;

  bool operator==(const Bounds&) const = default;
};

/// Loops over a shape, with the strides of two arrays. Neighbours that both allow it are merged.
struct Loops {
  Loops(const Shape& shape, const Ints& firstStrides, const Ints& secondStrides);

  Ints counts;
  Ints first;
  Ints second;
};

/// The fixed-point form of a factor.
FwScale scaleOf(double factor);

/// As C writes them. They throw an Unsupported error for what the kernels' types cannot hold.
std::string cText(std::int64_t number);
std::string cText(float number);
std::string cText(const FwScale& scale);
std::string cText(const FwWindow& window);
std::string cText(Loops loops);
std::string resultText(const Quantization& how, Bounds bounds);

inline Field arrayField(std::string name, Tensor array) {
  return {std::move(name), {}, std::move(array)};
}

}  // namespace gw::firmware

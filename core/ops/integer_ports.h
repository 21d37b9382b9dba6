#pragma once

#include <optional>
#include <set>
#include <string>

#include "core/graph/model.h"

namespace gw {

/// An integer q stands for (q - zero) × scale.
struct Quantization {
  float scale = 1;
  std::int32_t zero = 0;
  ElementType type = ElementType::Int8;

  std::int32_t least() const { return type == ElementType::Int8 ? -128 : 0; }
  std::int32_t greatest() const { return least() + 255; }

  /// To the nearest integer that the type holds.
  std::int32_t quantize(double number) const;

  bool operator==(const Quantization&) const = default;
};

/// That of a QuantizeLinear or a DequantizeLinear with one stored scale for a whole tensor of 8 bits. `type`
/// is that of the integers.
std::optional<Quantization> quantizationAt(const Model& model, NodeId id, ElementType type);

/// What the integers of an input or an output stand for, by the nearest node that converts them.
std::optional<Quantization> quantizationOfPort(const Model& model, const Port& port);

/// A copy that takes and gives float32 at those of the named ports that are quantized.
Model withFloatPorts(Model model, const std::set<std::string>& names);

}  // namespace gw

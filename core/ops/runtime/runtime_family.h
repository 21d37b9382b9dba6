#pragma once

#include "core/ops/registry.h"
#include "core/ops/support/compose.h"
#include "core/tensor/convert.h"

namespace gw {

inline Family runtimeFamily(OperatorRegistry& ops, const OperatorClass& base, const char* attributes = "") {
  return {ops, {.bases = {&base}, .attributes = attributes, .isRuntimeSpecific = true}, kRuntimeDomain};
}

/// An input as float32. Its scale and zero point, which may be absent, are single numbers or run along its
/// last axis.
inline Tensor dequantizedInput(Execution& op, int values, int scale, int zero) {
  const Compose compose(op);
  const auto real = [&](int input) {
    const Tensor numbers = convert(op.input(input), ElementType::Float32);
    return input != values && numbers.count() == 1 ? numbers.reshaped({}) : numbers;
  };
  return compose("Mul",
                 {op.has(zero) ? compose("Sub", {real(values), real(zero)}) : real(values), real(scale)});
}

}  // namespace gw

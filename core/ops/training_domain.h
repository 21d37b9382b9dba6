#pragma once

#include <cstdint>
#include <string_view>

namespace gw {

/// The operators that training graphs need besides ONNX's. They compute in float32.
inline constexpr std::string_view kTrainingDomain = "graphwright.training";
inline constexpr std::int64_t kTrainingOpset = 1;

/// A class that cross-entropy leaves out, as in PyTorch.
inline constexpr std::int64_t kIgnoredClass = -100;

}  // namespace gw

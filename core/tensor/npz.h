#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "core/tensor/tensor.h"

namespace gw {

using NamedTensors = std::map<std::string, Tensor>;

inline constexpr std::int64_t kMaxNpzBytes = std::int64_t{8} << 30U;

/// NumPy's .npy: bool, integers, floats and strings, in either byte order and either element order.
/// Given an owner that keeps the content alive, it avoids a copy where it can.
Tensor parseNpy(std::string_view content, const std::shared_ptr<const void>& owner = {});
std::string formatNpy(const Tensor& tensor);

/// Whether an array that cannot be read is an error. Otherwise it is left out, unless it is the only one.
using ArrayFilter = std::function<bool(const std::string& name)>;
/// Entries other than arrays are passed over. Nothing is ever unpickled.
NamedTensors parseNpz(std::string_view content, const ArrayFilter& isNeeded = {});
/// Errors name the file and the array.
NamedTensors loadNpz(const std::filesystem::path& path, const ArrayFilter& isNeeded = {});
void saveNpz(const NamedTensors& tensors, const std::filesystem::path& path);

}  // namespace gw

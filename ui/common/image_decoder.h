#pragma once

#include "core/data/dataset.h"

namespace gw {

/// An ImageDecoder for whatever Qt reads. Photographs are turned upright.
Tensor decodeImage(const std::filesystem::path& path, const ImageShape& shape);

}  // namespace gw

#pragma once

#include <functional>

#include "core/base/progress.h"
#include "core/memory/buffer.h"

namespace gw {

/// Takes the buffers by descending priority, after the pinned ones, and gives each the lowest gap that fits.
Offsets firstFit(const std::vector<Buffer>& buffers, const std::function<double(const Buffer&)>& priority,
                 const Progress& progress = {});

}  // namespace gw

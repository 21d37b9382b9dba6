#pragma once

#include "core/edit/edit.h"
#include "core/graph/model.h"

namespace gw {

/// How an input of floats is to be computed from pixels.
struct PixelFormat {
  /// Throws unless the type is that of images with up to four channels.
  PixelFormat(const Edit& edit, const TensorType& input);

  /// What the nodes of the edit compute, found without them.
  Tensor floatsOf(const Tensor& pixels) const;

  ElementType type;
  bool hasChannelsFirst = true;
  bool swapsChannels = false;
  /// One for each channel, in the model's order.
  std::vector<double> means;
  std::vector<double> deviations;
};

}  // namespace gw

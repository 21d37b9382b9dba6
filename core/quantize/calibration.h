#pragma once

#include "core/quantize/layers.h"
#include "core/quantize/samples.h"
#include "core/quantize/study.h"

namespace gw {

struct Calibration {
  std::map<std::string, TensorProfile> tensors;
  /// For the inputs of layers with weights.
  std::map<std::string, std::vector<ValueRange>> channelRanges;
};

/// Runs the model once on each calibrating batch, and keeps only counts and sums of what the layers read and
/// write.
Calibration calibrate(const Model& model, const FactTable& facts, const std::vector<ConvertibleLayer>& layers,
                      const SampleSet& samples, int threads, const Progress& progress = {});

}  // namespace gw

#pragma once

#include "core/quantize/output_parts.h"
#include "core/quantize/samples.h"

namespace gw {

/// Measures models against an original on the unseen samples. The arguments must outlive it.
class Judge {
 public:
  Judge(const Model& original, const SampleSet& samples, const ImageSettings& images, int threads,
        const Progress& progress = {});

  /// On about that many samples, or all. Ports are matched by name, and may be quantized.
  Fidelity measure(const Model& other, std::int64_t samples = INT64_MAX, const Progress& progress = {}) const;

  /// On all, with both models' scores if the data has targets.
  Fidelity measureAndScore(const Model& other, const Progress& progress = {}) const;

 private:
  using Outputs = std::vector<Tensor>;

  Model withPortsOfOriginal(const Model& other) const;
  std::vector<Outputs> outputsOf(const Model& model, std::size_t batches, const Progress& progress) const;

  const Model& original_;
  const SampleSet& samples_;
  const ImageSettings& images_;
  int threads_;
  std::vector<OutputPart> parts_;
  /// By batch.
  std::vector<Outputs> expected_;
  /// The samples with their targets, and the original's score. Empty without targets.
  Ints scored_;
  std::vector<double> trueClasses_;
  std::string score_;
};

}  // namespace gw

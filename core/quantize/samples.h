#pragma once

#include "core/graph/bindings.h"
#include "core/quantize/options.h"
#include "core/tensor/npz.h"
#include "core/train/task/feed.h"

namespace gw {

/// The data as a model's inputs, split into samples to calibrate on and samples to judge by. The model must
/// outlive it.
class SampleSet {
 public:
  static constexpr std::int64_t kFewSamples = 32;
  static constexpr std::int64_t kMostCalibrating = 512;
  static constexpr std::int64_t kMostUnseen = 1000;

  /// Indices into the data, or one seed for made-up inputs.
  using Batch = Ints;

  /// `sizes` only matter to made-up inputs. Throws if the data does not suit the model.
  SampleSet(const Model& model, const StudySettings& settings, const Bindings& sizes,
            const ImageDecoder& decodeImage, const Progress& progress = {});

  NamedTensors inputsOf(const Batch& batch) const;

  /// Null for made-up inputs.
  std::shared_ptr<const Dataset> data;
  std::vector<Batch> calibrating;
  /// All are of one size.
  std::vector<Batch> unseen;
  /// The shapes of the inputs for one of those, and what is inferred from them.
  Bindings unseenSizes;
  double flopsPerSample = 0;
  std::vector<std::string> warnings;

 private:
  void makeUp(const Bindings& sizes);
  Ints usableAmong(const Ints& candidates, std::int64_t most, const Progress& progress);
  void formBatches(const Ints& toCalibrate, Ints toJudge);
  bool takesBatchesOf(std::int64_t size);
  void addWarnings(std::int64_t count);

  const Model& model_;
  std::vector<Feed> feeds_;
  std::optional<std::int64_t> fixedBatch_;
  Ints notFinite_;
  /// By feed: its first sample, for as long as all are the same.
  std::vector<std::optional<Tensor>> constants_;
};

}  // namespace gw

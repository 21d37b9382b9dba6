#pragma once

#include "core/base/json_fields.h"
#include "core/quantize/options.h"

namespace gw {

struct ValueRange {
  double low = 0;
  double high = 0;
};

/// What calibration saw of one tensor.
struct TensorProfile {
  static constexpr int kBins = 48;

  /// Of the finite values.
  ValueRange seen;
  /// What 256 steps cover with the least squared error.
  ValueRange chosen;
  double rootMeanSquare = 0;
  bool isFinite = true;
  /// Shares of the values, in equal steps over what was seen.
  std::vector<double> histogram;
  /// For the input of a layer with weights.
  std::vector<double> channelMeans;
};

/// Each channel of a tensor is divided by its factor, and the weights that read it are multiplied.
struct Equalization {
  std::string tensor;
  std::vector<double> factors;
  ValueRange range;
};

struct LayerNoise {
  std::string layer;
  /// At the worst output, when nothing else is converted.
  double noise = 0;
};

/// The model with that many layers from the top of the ranking in float.
struct SeriesPoint {
  std::int64_t floatCount = 0;
  std::int64_t weightBytes = 0;
  Damage damage;
};

/// All that quantizing learns from running the model. Choices among layers need nothing more.
struct QuantizationStudy {
  StudySettings settings;
  std::uint64_t modelFingerprint = 0;
  std::uint64_t dataFingerprint = 0;
  /// Those that the user had bound, if the inputs were made up.
  std::string sizes;
  std::map<std::string, TensorProfile> tensors;
  std::vector<Equalization> equalizations;
  bool correctsBiases = false;
  /// The most sensitive first. Empty if ranking was not worth its time.
  std::vector<LayerNoise> ranking;
  std::vector<SeriesPoint> series;
  /// Sentences on the data.
  std::vector<std::string> warnings;

  /// As the options say, or else the fewest that meet their bar.
  std::int64_t floatCountFor(const QuantizeOptions& options) const;
};

/// As a project stores them, with the study.
void describe(JsonFields& fields, QuantizeOptions& options);

}  // namespace gw

#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace gw {

enum class Loss : std::uint8_t { CrossEntropy, BinaryCrossEntropy, MeanSquaredError, MeanAbsoluteError };
inline constexpr std::array<std::string_view, 4> kLossNames{"cross-entropy", "binary-cross-entropy", "mse",
                                                            "mae"};

/// How workers come to the same weights.
enum class UpdateSharing : std::uint8_t { Exact, Threshold };
inline constexpr std::array<std::string_view, 2> kUpdateSharingNames{"exact", "threshold"};

/// PyTorch's ReduceLROnPlateau on the validation loss, with a relative threshold.
struct PlateauSettings {
  /// The epochs without a gain that are let pass. Nothing to leave the rate alone.
  std::optional<std::int64_t> patience;
  double factor = 0.1;
  double threshold = 1e-4;
  std::int64_t cooldown = 0;
  double leastRate = 0;

  bool operator==(const PlateauSettings&) const = default;
};

/// What is done to each image on its way into the model.
struct ImageSettings {
  /// For each channel, or one for all. Empty for those of the model's earlier training, if any.
  std::vector<double> mean;
  std::vector<double> deviation;
  /// These are for training only. A crop keeps the size, and is taken from the image with that many black
  /// pixels around it.
  bool flips = false;
  std::int64_t cropPadding = 0;

  bool operator==(const ImageSettings&) const = default;
};

/// Everything about a run that stays as it is once the run has started.
struct TrainingSettings {
  static constexpr std::int64_t kMostThreads = 256;

  /// Nothing to choose by the model and the targets.
  std::optional<Loss> loss;
  std::string updater = "adam";
  /// Shared among the workers.
  std::int64_t batch = 64;
  std::int64_t epochs = 10;
  std::int64_t seed = 0;
  bool shuffles = true;
  /// The share of the samples to validate on. Nothing for the data's own test set, or else a tenth.
  std::optional<double> validation;
  /// For each worker.
  std::int64_t threads = 1;
  std::int64_t workers = 1;
  UpdateSharing sharing = UpdateSharing::Exact;
  /// Penalties, which are added to the gradient.
  double l1 = 0;
  double l2 = 0;
  /// Limits on the length of the whole gradient, and on each element. Zero for none.
  double clipNorm = 0;
  double clipValue = 0;
  /// Names of layers or weights, in which * stands for any text.
  std::vector<std::string> frozen;
  bool reinitializes = false;
  bool standardizes = false;
  /// It stops after that many epochs without a lower validation loss. Zero for never.
  std::int64_t patience = 0;
  PlateauSettings plateau;
  ImageSettings images;
  /// For a checkpoint of version 1: the weights are chosen as they were then, and no schedule cycles the
  /// momentum.
  bool followsVersion1 = false;

  /// Throws a usage error.
  void requireValid() const;
  bool operator==(const TrainingSettings&) const = default;
};

/// What the schedules decide for one step.
struct StepRates {
  double rate = 0;
  double momentum = 0;
  /// Each weight also loses this share of itself, times the rate.
  double decay = 0;
  /// These add to the settings' penalties.
  double l2 = 0;
  double l1 = 0;
  /// A share that is lost whatever the rate.
  double unscaledDecay = 0;
};

/// In any letter case. These throw a usage error that lists the names.
std::size_t indexNamed(std::span<const std::string_view> names, std::string_view name, std::string_view what);
Loss lossNamed(std::string_view name);
UpdateSharing updateSharingNamed(std::string_view name);

}  // namespace gw

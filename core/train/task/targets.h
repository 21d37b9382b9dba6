#pragma once

#include "core/data/dataset.h"
#include "core/train/settings.h"

namespace gw {

/// What the model gives for one sample.
struct PredictionKind {
  enum class Ending : std::uint8_t { Plain, Softmax, Sigmoid };

  Shape shape;
  Ending ending = Ending::Plain;
  /// From an earlier training; empty if there are none.
  std::vector<std::string> classNames;
};

/// The targets as a loss takes them.
struct Targets {
  Loss loss;
  /// Samples × rows for classes, which are int64. Otherwise floats in the shape of the predictions.
  Tensor values;
  /// The predictions are rows of this many. For cross-entropy these are the classes, which may come before
  /// the other axes of a sample.
  std::int64_t width = 1;
  bool classesComeFirst = false;
  /// One for each class if there are few enough for a confusion matrix, and otherwise empty.
  std::vector<std::string> classNames;
  /// Whether the data, rather than this program, named them.
  bool hasOwnNames = false;

  static constexpr std::int64_t kMostNamedClasses = 100;

  bool isRegression() const { return loss == Loss::MeanSquaredError || loss == Loss::MeanAbsoluteError; }
  std::int64_t countPerSample() const { return values.count() / values.shape().front(); }
  /// How many terms the loss of those samples is the mean of.
  std::int64_t termsIn(std::span<const std::int64_t> samples) const;
  /// The class of one row; negative if it has none.
  std::int64_t classAt(std::int64_t sample, std::int64_t row) const;
};

/// Throws an error that shows both shapes, or names the sample, if the targets do not suit the model or the
/// loss.
Targets fitTargets(const Dataset& data, const PredictionKind& predictions, std::optional<Loss> loss,
                   std::vector<std::string>& notes);

/// R², from the sum of squared errors against rows of `width` truths. Truths that are NaN do not count.
/// Nothing if the others do not vary.
std::optional<double> explainedShare(double squaredErrors, std::span<const double> truths,
                                     std::int64_t width);

/// A shape without its axes of size one.
Shape squeezed(Shape shape);

}  // namespace gw

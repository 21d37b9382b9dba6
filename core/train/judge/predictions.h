#pragma once

#include <memory>

#include "core/data/dataset.h"
#include "core/graph/model.h"
#include "core/train/settings.h"

namespace gw {

/// What a model says about some samples, beside what their targets say.
struct Predictions {
  std::shared_ptr<const Dataset> data;
  Ints samples;
  /// Empty for a regression. Labels of the data that the model lacks come last.
  std::vector<std::string> classNames;
  /// How many guesses each sample has.
  std::int64_t perSample = 1;
  /// Numbers, or indices of classes. A truth that is not known is NaN.
  std::vector<double> guesses;
  std::vector<double> truths;
  /// Of each guessed class; NaN if the model does not say.
  std::vector<double> probabilities;
  std::vector<std::string> notes;

  bool hasTruths() const;
  /// A class's name or a number; empty for NaN.
  std::string textOf(double guess) const;
  /// The places of the guesses that took one class for another, or for itself: the surest mistake first, and
  /// the least sure of the right ones.
  std::vector<std::size_t> worstFirst(std::size_t truth, std::size_t guess) const;

  /// As CSV, with a row for each sample.
  void save(const std::filesystem::path& path) const;
};

/// Reads data as the model took it in training.
std::shared_ptr<const Dataset> loadForPrediction(const Model& model, const DataSource& source,
                                                 const ImageDecoder& decodeImage,
                                                 const Progress& progress = {});

/// Runs the model as it is, with quantized ports as the numbers that they stand for. Without `samples`, on
/// all of them.
Predictions predict(const Model& model, std::shared_ptr<const Dataset> data, Ints samples = {},
                    int threads = 1, const Progress& progress = {}, const ImageSettings& images = {});

}  // namespace gw

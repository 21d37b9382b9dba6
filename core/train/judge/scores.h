#pragma once

#include "core/train/judge/predictions.h"

namespace gw {

/// A figure that would divide by zero is unknown.
struct ClassScore {
  std::string name;
  std::int64_t samples = 0;
  std::int64_t guessed = 0;
  std::int64_t right = 0;

  std::optional<double> precision() const { return shareOf(right, guessed); }
  std::optional<double> recall() const { return shareOf(right, samples); }
  std::optional<double> f1() const { return shareOf(2 * right, guessed + samples); }

  static std::optional<double> shareOf(std::int64_t part, std::int64_t whole) {
    return whole > 0 ? std::optional(static_cast<double>(part) / static_cast<double>(whole)) : std::nullopt;
  }
};

/// How predictions did where their truths are known.
struct Scores {
  explicit Scores(const Predictions& predictions);

  std::int64_t count = 0;
  std::optional<double> accuracy;
  /// Those that occur among the truths or the guesses.
  std::vector<ClassScore> classes;
  /// With a row for each of the predictions' classes; empty if they are too many.
  std::vector<std::int64_t> confusion;
  std::optional<double> r2;
  std::optional<double> meanAbsoluteError;

  /// "accuracy 93.1%, macro F1 0.921" or "R² 0.87, MAE 1.2"
  std::string summary() const;
};

/// With three decimals, or a dash.
std::string formatScore(std::optional<double> score);

}  // namespace gw

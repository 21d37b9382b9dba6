#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace gw {

/// How far a model that is not meant to be exact may stray from its original. All are shares.
struct QualityBar {
  /// Of a classifier's accuracy, and of its answers.
  double mostLoss = 0.005;
  double leastAgreement = 0.98;
  /// The root mean square error of any other output, against its range.
  double mostError = 0.01;

  /// Throws a usage error.
  void requireValid() const;

  bool operator==(const QualityBar&) const = default;
};

/// The worst over all outputs, in the terms of the bar.
struct Damage {
  double loss = 0;
  double disagreement = 0;
  double error = 0;

  /// One at the bar, and less within it.
  double strainOn(const QualityBar& bar) const;
  /// "an error of 2.1% where 1.0% is allowed"; empty within the bar.
  std::string shortfallAt(const QualityBar& bar) const;
};

/// An output, or a part of one that a Concat joined.
struct PartFidelity {
  std::string name;
  /// The error's power as a share of the signal's.
  double noise = 0;
  /// The root mean square error as a share of the range.
  double error = 0;
  /// Of the top class, if it holds scores for classes.
  std::optional<double> agreement;
};

/// How close two models' outputs were on some samples.
struct Fidelity {
  std::vector<PartFidelity> parts;
  std::int64_t samples = 0;
  Damage damage;
  /// As in "accuracy 93.1%". Empty without targets.
  std::string scoreBefore;
  std::string scoreAfter;

  double worstNoise() const;

  /// "41 dB at the worst output, 99.2% agree"
  std::string summary() const;
};

/// A share of noise as a ratio of signal to noise: "41 dB", or "exact".
std::string formatNoise(double noise);

/// "99.2%", "0.031%"
std::string formatShare(double share);

}  // namespace gw

#pragma once

#include "core/train/loop/updater.h"
#include "core/train/server/training_driver.h"
#include "core/train/task/task.h"

namespace gw {

/// One worker's copy of the trained weights, with their gradients and the updater's state, which it keeps in
/// the storage. Work is divided among threads in pieces of a fixed size, so their number changes no result.
class ParameterUpdates {
 public:
  ParameterUpdates(const TrainingTask& task, const ServerConfiguration& configuration, Transport& transport,
                   Storage& storage);

  /// Whether each worker updates by its own gradient, and shares the update.
  bool sharesUpdates() const { return !residual_.empty(); }

  void clearGradients() { gradients_.clear(); }
  /// Each part is one gradient per trained weight. If this is the step's only call, they must hold until
  /// `apply`.
  void addGradients(const std::vector<std::span<const Tensor>>& parts, bool isOnlyCall);
  /// Sums the workers' gradients if they share those, and gives the length of the result.
  double finishGradients();

  /// For each trained weight, the length of its update over its own.
  std::vector<double> apply(std::int64_t step, const StepRates& rates, double gradientNorm);

 private:
  struct Piece {
    std::size_t weight;
    /// Within the weight, and within the arrays that hold all weights.
    std::int64_t first;
    std::int64_t place;
    kernels::UpdateArrays arrays;
  };

  void forEachPiece(const std::function<void(std::size_t)>& work) const;
  void useSums();
  void shareResidual(std::int64_t step);

  const TrainingTask& task_;
  const Updater& updater_;
  Transport& transport_;
  int threads_;
  std::vector<Piece> pieces_;
  /// The trained weights in a row; the storage holds views of it.
  Tensor weights_;
  Tensor sums_;
  /// By piece; empty while there are none.
  std::vector<const float*> gradients_;
  std::span<float> residual_;
  std::span<float> threshold_;
};

}  // namespace gw

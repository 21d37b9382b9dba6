#pragma once

#include <functional>
#include <map>

#include "core/run/engine.h"
#include "core/run/executor.h"
#include "core/train/network/training_graph.h"

namespace gw {

/// Runs a task's training graphs on some samples, in slices that go to a thread each. Every slice runs in the
/// arena that the planner laid out for its size.
class BatchRunner {
 public:
  struct Work {
    std::span<const std::int64_t> samples;
    /// What each term of the loss is multiplied by.
    float weight = 1;
    /// For whatever is random, with the place of the first sample in the whole batch.
    std::uint64_t seed = 0;
    std::int64_t firstPlace = 0;
    Progress progress;
  };

  /// What a slice gave. The tensors hold until the next round.
  struct Slice {
    std::span<const std::int64_t> samples;
    std::vector<Tensor> outputs;

    double loss() const { return outputs[TrainingGraph::kLoss].values<float>().front(); }
  };

  /// It reads the weights, by their names, anew in every run. The task must outlive it.
  BatchRunner(const TrainingTask& task, NamedTensors weights, bool isTraining)
      : task_(task), weights_(std::move(weights)), isTraining_(isTraining) {}

  /// Calls `afterRound` for the slices that ran side by side. There are several rounds only for a model that
  /// is bound to one batch size.
  void run(const Work& work, const std::function<void(std::span<const Slice>)>& afterRound);

  /// Calls `visit(truth, guess)` for each row of a slice that has a class.
  void forEachGuess(const Slice& slice, const std::function<void(std::int64_t, std::int64_t)>& visit) const;

  /// Zero unless it scores a regression.
  double squaredErrorsOf(const Slice& slice) const;

  /// Runs it again, and describes the first tensor that is not finite. Empty if there is none.
  std::string findFirstBadTensor(const Work& work);

 private:
  struct Planned {
    Model model;
    /// Only for a network that runs node by node.
    std::optional<Plan> plan;
    /// By lane; one of the two.
    std::deque<Executor> executors;
    std::deque<Engine> engines;
  };

  std::vector<std::span<const std::int64_t>> slicesOf(std::span<const std::int64_t> samples) const;
  Planned& plannedFor(std::int64_t samples, std::size_t lane, const Progress& progress);
  NamedTensors inputsFor(const Work& work, std::span<const std::int64_t> slice) const;
  RunOptions optionsFor(const Work& work, std::span<const std::int64_t> slice) const;

  const TrainingTask& task_;
  NamedTensors weights_;
  bool isTraining_;
  /// By batch size.
  std::map<std::int64_t, Planned> graphs_;
};

}  // namespace gw

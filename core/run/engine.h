#pragma once

#include "core/fused/lowering.h"
#include "core/run/executor.h"

namespace gw {

/// Runs a model as quickly as it can: as fused steps where its sizes allow, and otherwise node by node.
/// Verification never uses it.
class Engine {
 public:
  /// Is given the nodes that a step covers, and its time in seconds. Nodes that were worked out beforehand
  /// are in none.
  using AfterStep = std::function<void(std::span<const NodeId>, double)>;

  /// Throws as an Executor does. With `defaultsChange`, the elements of the inputs' defaults are read anew in
  /// every run.
  explicit Engine(const Model& model, bool defaultsChange = false)
      : model_(model), executor_(model), defaultsChange_(defaultsChange) {}

  /// The outputs in the graph's order, which the next run overwrites. It prepares again for other shapes or
  /// threads.
  std::vector<Tensor> runInPlace(const NamedTensors& inputs, RunOptions options = {},
                                 const AfterStep& afterStep = {});
  NamedTensors run(const NamedTensors& inputs, const RunOptions& options = {});

  /// Null if the latest run went node by node.
  const FusedProgram* program() const { return lowered_ ? &lowered_->program : nullptr; }

 private:
  void prepare(const NamedTensors& inputs, const RunOptions& options);

  const Model& model_;
  Executor executor_;
  bool defaultsChange_;
  /// What it was last prepared for.
  std::map<std::string, std::pair<ElementType, Shape>> types_;
  std::optional<int> threads_;
  std::optional<LoweredModel> lowered_;
};

}  // namespace gw

#pragma once

#include "core/memory/plan.h"
#include "core/ops/fact_table.h"

namespace gw {

/// What of a graph matters for its memory, whatever the order. Tasks are numbered in the file's order.
struct Demand {
  /// The bytes of a tensor and of its views.
  struct Storage {
    /// Rounded up to the alignment.
    std::int64_t bytes = 0;
    std::int64_t alignment = 1;
    /// Negative for an input of the model.
    int producer = -1;
    std::vector<int> readers;
    /// Needed until the end.
    bool isKept = false;
    /// Where it begins within a wider tensor that is converted from it in place.
    std::int64_t offsetInWider = 0;
  };

  struct Task {
    NodeId node;
    /// Tasks that must run before it, each once.
    std::vector<int> needs;
    /// Storages, each once.
    std::vector<int> reads;
    std::vector<int> creates;
    /// Its first new storage can take the place of one of these, if it is the last to read that.
    std::vector<int> overwritable;
    /// The tensors of its subgraphs, which lie in its last new storage.
    std::vector<PlannedTensor> inner;
  };

  Demand(const Model& model, const FactTable& facts, const PlanOptions& options,
         const Progress& progress = {}, GraphId of = Model::kMainGraph);

  GraphId graph;

  std::vector<Task> tasks;
  std::vector<Storage> storages;
  /// By value; negative for one outside the arena.
  std::vector<int> storageOf;
  std::vector<UnplannedTensor> unplanned;
  std::vector<ValueId> withinIntegerSteps;
  /// For each of those, the values with bytes that stand behind it.
  std::unordered_map<ValueId, std::vector<ValueId>> sourcesOf;

  /// The values whose bytes a node reads.
  std::vector<ValueId> heldInputsOf(const Model& model, const Node& node) const;
};

/// Tasks by step.
using TaskOrder = std::vector<int>;

/// When each storage is in use under one order.
struct Lifetimes {
  Lifetimes(const Demand& demand, const TaskOrder& order);

  /// By storage: the last step that needs it, and the storage that it is written over, or else -1.
  std::vector<int> last;
  std::vector<int> overwrites;
  /// By step: the bytes in use while it runs.
  std::vector<std::int64_t> liveBytes;
  std::int64_t peak = 0;
};

/// A plan with its tensors and buffers, which have no offsets yet.
Plan layOut(const Model& model, const FactTable& facts, const Demand& demand, const TaskOrder& order);

}  // namespace gw

#pragma once

#include <unordered_map>

#include "core/run/executor.h"

/// What the tensors of a model's main graph hold for given inputs.
namespace gw {

/// Runs only as far as it takes. Throws if it is not of the main graph.
Tensor valuesOf(const Model& model, ValueId tensor, const NamedTensors& inputs, const RunOptions& options);

/// The first node that gives one; empty if none does.
NodeId firstNaN(const Model& model, const NamedTensors& inputs, const RunOptions& options);

/// The tensor of `to` that has the same name, or else the same id. Empty if there is none.
class Counterparts {
 public:
  Counterparts(const Model& from, const Model& to);
  ValueId of(ValueId id) const;

 private:
  const Model& from_;
  const Model& to_;
  std::unordered_map<std::string, ValueId> byName_;
};

/// How far the results of nodes lie from their counterparts, as the least tolerance that would let them pass.
struct Departures {
  std::unordered_map<NodeId, double> expected;
  std::unordered_map<NodeId, double> actual;
  /// Those of `actual`, as they ran.
  std::vector<NodeId> order;
};

/// Keeps `mostBytes` of tensors at a time, and runs both models as often as that takes.
Departures measureDepartures(const Model& expected, const Model& actual, const NamedTensors& expectedInputs,
                             const NamedTensors& actualInputs, const RunOptions& options,
                             std::int64_t mostBytes = std::int64_t{512} << 20U);

}  // namespace gw

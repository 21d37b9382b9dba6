#pragma once

#include <optional>
#include <string>
#include <unordered_map>

#include "core/base/progress.h"
#include "core/graph/bindings.h"

namespace gw {

/// What is not known is empty, never zero.
struct Cost {
  /// Elements of the constant tensors that it reads, other than indices and shapes.
  std::int64_t parameters = 0;
  /// A multiply-add counts as two; moving data counts as none.
  std::optional<double> flops;
  std::optional<double> seconds;
  /// Of its results; a total has none.
  std::optional<double> bytes;
};

struct ModelCost {
  /// For the main graph's nodes.
  std::unordered_map<NodeId, Cost> nodes;
  /// A shared weight counts once. Its FLOPs are those of the nodes whose FLOPs are known.
  Cost total;
  std::int64_t nodesWithUnknownFlops = 0;
};

class FactTable;

/// Nothing if they are unknown.
std::optional<double> flopsOf(const Model& model, NodeId id, const FactTable& facts);

/// Over the main graph's nodes, as far as theirs are known.
double knownFlopsOf(const Model& model, const FactTable& facts);

/// At sizes that fix every input. Times are the best of a few runs on one thread, if the model runs.
ModelCost measureCost(const Model& model, const Bindings& sizes, const Progress& progress = {});

}  // namespace gw

#pragma once

#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <set>
#include <unordered_map>
#include <vector>

#include "core/base/random.h"
#include "core/memory/plan.h"
#include "core/ops/call_frame.h"
#include "core/ops/execution.h"
#include "core/run/values_provider.h"
#include "core/tensor/npz.h"

namespace gw {

struct RunOptions {
  /// For runs on made-up inputs, which may keep a loop going for ever.
  static constexpr std::int64_t kTrialSubgraphRuns = 200'000;

  int threads = 1;
  Progress progress;
  /// For random operators.
  std::uint64_t seed = 0;
  /// As in Runtime. Beside a Relu most activations and gradients are zero.
  bool skipsZeros = false;
  /// Convolutions and matrix products of float32 are computed in float64, so that the order of their sums no
  /// longer shows. It is several times slower.
  bool sumsInDouble = false;
  /// Ends a loop that never would, with an error.
  std::int64_t maxSubgraphRuns = std::numeric_limits<std::int64_t>::max();
  /// Called after each node of the main graph, with its outputs and its time in seconds. In an arena, later
  /// nodes overwrite those tensors.
  std::function<void(NodeId, const std::vector<Tensor>&, double)> afterNode;
};

/// Runs a model, which must outlive it. Random operators draw the same values in every run with one seed.
class Executor {
 public:
  /// Throws an Unsupported error that names every operator that has no kernel.
  explicit Executor(const Model& model);

  /// Runs in the plan's order and in its arena. The plan must outlive it too, and inputs must have its sizes.
  Executor(const Model& model, const Plan& plan);

  /// Inputs with a default may be left out. Errors name the input or the node.
  NamedTensors run(const NamedTensors& inputs, const RunOptions& options = {});

  /// The outputs in the graph's order, without copying them out of the arena: the next run overwrites them.
  std::vector<Tensor> runInPlace(const NamedTensors& inputs, const RunOptions& options = {});

  /// The subgraphs and functions that the latest run entered.
  const std::set<GraphId>& graphsRun() const { return graphsRun_; }

 private:
  struct Task {
    NodeId node;
    /// The values of its graph that nothing reads after it.
    std::vector<ValueId> releases;
  };

  struct Instance;
  /// What a node keeps between runs.
  struct Site {
    /// In a function, the node with its caller's attributes.
    std::unique_ptr<const Node> bound;
    BoundOperator op;
    std::optional<PreparedNode> prepared;
    std::map<GraphId, std::unique_ptr<Instance>> inner;
  };

  /// A graph under one chain of calls, since each call of a function has its own attributes and shapes.
  struct Instance {
    GraphId graph;
    CallFrame frame;
    /// One for each task.
    std::vector<Site> sites;
  };

  Executor(const Model& model, const Plan* memoryPlan);

  void plan(GraphId graph, const std::vector<Opset>& opsets, std::vector<std::string>& unsupported);
  void setInputs(const NamedTensors& inputs);
  std::unique_ptr<Instance> instantiate(GraphId graph, const CallFrame& frame) const;
  std::vector<Tensor> runGraph(Instance& instance);
  std::vector<Tensor> runNode(const Node& node, Site& site, const CallFrame& frame);
  std::vector<Tensor> runWithInputs(Instance& instance, const std::vector<Tensor>& inputs);
  Tensor valueOf(ValueId id) const;
  Tensor memoryFor(ValueId id, ElementType type, Shape shape);
  Tensor keep(ValueId id, const Tensor& tensor);
  Tensor outsideArena(const Tensor& tensor) const;

  const Model& model_;
  std::unordered_map<GraphId, std::vector<Task>> tasks_;
  std::unique_ptr<Instance> main_;
  const Plan* plan_;
  /// By value; null for one that has no place in the arena.
  std::vector<const PlannedTensor*> places_;
  ValuesProvider values_;
  RunOptions options_;
  std::set<GraphId> graphsRun_;
  Random random_{0};
};

/// Throws unless each input has an array of its declared type and shape, or a default.
void requireInputsFit(const Model& model, const NamedTensors& inputs);

/// Matches arrays as people save them to the model's inputs: a sole array serves a sole input whatever its
/// name, floats take the declared width, and integers the declared type if they fit. Other arrays are left
/// out.
NamedTensors fitToInputs(const Model& model, const NamedTensors& arrays);
/// An .npz for that. Arrays that are no input may be of any type.
NamedTensors loadInputs(const Model& model, const std::filesystem::path& path);

}  // namespace gw

#pragma once

#include <deque>
#include <map>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/base/progress.h"
#include "core/graph/bindings.h"
#include "core/ops/call_frame.h"
#include "core/ops/facts.h"

namespace gw {

struct KnownSizes {
  std::vector<TensorType> inputs;
  /// An expression, and a name that it is equal to.
  std::vector<std::pair<Dim, Dim>> equalities;
};

/// The facts of a model's values, derived from its declared inputs and its weights alone.
/// The file's own notes on inner values are not trusted: they go stale when a model is edited.
class FactTable {
 public:
  /// Knows the inputs and weights; nodes are added through `infer`. The model must outlive it.
  explicit FactTable(const Model& model, const Bindings& bindings = {});

  FactTable(const Model& model, const KnownSizes& sizes);

  /// For showing and planning: all is inferred, and unknown operators' results are as the file declares them.
  static FactTable trustingDeclarations(const Model& model, const Bindings& bindings,
                                        const Progress& progress);

  const Facts& of(ValueId value) const;

  /// Takes a value's facts from its weight.
  void noteWeight(ValueId value);

  /// Derives a node's outputs from its inputs, through its subgraphs or its function, and says whether that
  /// changed any of them. On a contradiction they become unknown.
  bool infer(NodeId id);
  /// Also settles the Ifs that have one branch after which the model cannot run.
  void inferAll(const Progress& progress = {});
  /// Puts values in the place of named sizes, in all that is known so far.
  void substitute(const std::map<std::string, Dim>& values);

  /// The branch that an If takes in every run that succeeds.
  std::optional<bool> branchTaken(NodeId id) const;
  /// After `inferAll`: false for a subgraph or a function that no valid input reaches.
  bool mayRun(GraphId graph) const { return reached_.contains(graph); }

  /// The nodes whose inputs they cannot accept, each with the reason.
  const std::map<NodeId, std::string>& contradictions() const { return contradictions_; }

  /// One entry per input, as a Call takes them.
  std::vector<const Facts*> inputsOf(const Node& node) const;

 private:
  void trustDeclarations();
  bool inferInFrame(NodeId id, const CallFrame& frame);
  bool settleBranch(NodeId id);
  bool failsAfter(NodeId id, bool branch) const;
  bool cannotRun(NodeId id) const;
  std::vector<Facts> outputsOf(NodeId id, const Node& node, const CallFrame& frame);
  std::vector<Facts> inferGraph(GraphId id, const std::vector<Facts>& inputs, const CallFrame& frame);
  bool assign(ValueId value, Facts facts);

  const Model& model_;
  std::deque<Facts> facts_;
  std::map<NodeId, std::string> contradictions_;
  std::vector<std::pair<Dim, Dim>> equalities_;
  std::map<NodeId, bool> settled_;
  std::set<GraphId> reached_;
  std::unordered_map<ValueId, TensorType> declared_;
  int openLoops_ = 0;
};

}  // namespace gw

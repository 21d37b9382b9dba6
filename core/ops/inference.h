#pragma once

#include <vector>

#include "core/ops/call.h"

namespace gw {

/// Gives the facts of a subgraph's outputs for those of its inputs.
using SubgraphRule = std::function<std::vector<Facts>(GraphId, const std::vector<Facts>&)>;

/// What a shape rule works with. Outputs start with the first input's element type and nothing else known.
class Inference : public Call {
 public:
  Inference(const Call& call, const SubgraphRule& subgraphRule);

  /// The facts of the last call are the ones that stay with the subgraph's values.
  std::vector<Facts> inferSubgraph(GraphId id, const std::vector<Facts>& inputs, int outputs) const;

  /// Outputs that the node does not have are ignored.
  void setType(int output, ElementType type);
  void setShape(int output, Dims shape);
  void setShape(int output, const Dims* shape);
  void set(int output, Facts facts);

  /// The first output's contents, after its type and shape are set. Those that its type may not hold are
  /// dropped.
  void setElements(Dims elements);

  std::vector<Facts> takeOutputs() { return std::move(outputs_); }

 private:
  std::vector<Facts> outputs_;
  const SubgraphRule& subgraphRule_;
};

/// One entry per output. Throws on a contradiction.
std::vector<Facts> inferOutputs(const Call& call, const SubgraphRule& subgraphRule = {});

/// Shape rules that several families share.
void sameShapeAsInput(Inference& op);
void broadcastOfInputs(Inference& op);

/// Runs `rule`, then gives the first output a fixed element type.
ShapeRule withType(ElementType type, ShapeRule rule);

}  // namespace gw

#pragma once

#include <vector>

#include "core/ops/registry.h"

namespace gw {

/// What a node's meaning depends on besides itself: the model's opsets, or one call of the function it is in.
class CallFrame {
 public:
  explicit CallFrame(const Model& model) : model_(model), opsets_(model.header().opsets) {}

  /// `call` is already bound to its own frame. Throws if it does not fit the function.
  CallFrame(const Model& model, const Node& call, const Function& function);

  bool isInFunction() const { return function_ != nullptr; }

  /// The node with the caller's attributes filled in, and without the inputs that the caller left out.
  Node bind(Node node) const;

  BoundOperator operatorOf(const Node& node) const { return gw::operatorOf(model_, node, opsets_); }

 private:
  const Model& model_;
  const std::vector<Opset>& opsets_;
  const Node* call_ = nullptr;
  const Function* function_ = nullptr;
};

}  // namespace gw

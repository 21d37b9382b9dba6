#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/graph/node.h"

namespace gw {

class Rewriter;

/// One way in which a pattern fits a graph.
class Match {
 public:
  NodeId root() const { return nodes_.front(); }
  const std::vector<NodeId>& nodes() const { return nodes_; }

  /// The value of that name; empty if it belongs to an alternative that was not taken.
  ValueId operator[](std::string_view name) const;

  /// The node that produces the value of that name.
  NodeId node(std::string_view name) const;

  /// The tensor of a `#name`.
  const Tensor& constant(std::string_view name) const;

  /// Whether only the root's results are needed outside the matched nodes.
  bool isSelfContained() const;

 private:
  friend class PatternSearch;
  explicit Match(const Rewriter& graph) : graph_(graph) {}

  const Rewriter& graph_;
  std::vector<NodeId> nodes_;
  std::vector<std::pair<std::string_view, ValueId>> values_;
};

/// A tree of nodes within one graph, such as `Mul(x, gate = Sigmoid(x))`.
///
///   Op(a, b)   the first result of an operator or class whose leading inputs match; either way round if it
///   is
///              Commutative
///   x          any value, the same one wherever the name recurs
///   #c         the same, but a constant
///   0.5        a constant of one element that adds no axis to the node's result
///   n = ...    names what follows
///   a | b      either; brackets group
class Pattern {
 public:
  struct Term;

  /// Throws on a syntax error or an unknown operator.
  explicit Pattern(std::string_view text);

  /// The operators or classes that a match can end in.
  std::vector<std::string> rootClasses() const;

  /// Offers each match that ends in `root`, until `accept` returns true.
  void search(const Rewriter& graph, NodeId root, const std::function<bool(const Match&)>& accept) const;

 private:
  std::shared_ptr<const Term> root_;
};

}  // namespace gw

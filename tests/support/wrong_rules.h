#pragma once

#include "core/reduce/rewriter.h"
#include "core/reduce/rules/standard_sets.h"

namespace gw::testing {

/// The standard rules and one that is deliberately wrong: "sin-is-cos".
inline std::vector<OptimizerSet> setsWithAWrongRule() {
  std::vector<OptimizerSet> sets = standardSets();
  sets.emplace_back("Wrong").declare({.name = "sin-is-cos", .appliesTo = {"Sin"}},
                                     [](Rewriter& graph, NodeId id) {
                                       Node cosine = graph.node(id);
                                       cosine.opType = "Cos";
                                       graph.replace(id, std::move(cosine));
                                       return Outcome::applied();
                                     });
  return sets;
}

/// Its second of three rewrites is the wrong one.
inline constexpr const char* kGraphWithASine =
    "g (float[n,4] x) => (float[n,4] y) { a = Identity(x) b = Relu(a) s = Sin(b) c = Identity(s) y = Neg(c) "
    "}";

}  // namespace gw::testing

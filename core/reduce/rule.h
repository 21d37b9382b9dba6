#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/graph/node.h"

namespace gw {

class Rewriter;

/// Reducing at a level runs the rules of that level and of those before it.
enum class Level : std::uint8_t {
  Essential,  ///< Clean-ups that compute nothing and read no weights.
  Normal,
  Expensive,  ///< May take long, or trade something away.
};

std::string_view nameOf(Level level);
std::optional<Level> levelNamed(std::string_view name);

/// Forbids one rewrite. It names a tensor, since the ids of added nodes differ between reductions.
struct Veto {
  std::string rule;
  /// The weight, or the first result of a node that the rewrite would act on.
  std::string tensor;
  GraphId graph;

  auto operator<=>(const Veto&) const = default;
};

struct ReduceOptions {
  Level level = Level::Normal;
  std::set<std::string> skippedRules;
  /// How many bytes one rewrite may add to the file.
  std::int64_t foldLimitBytes = std::int64_t{16} * 1024;
  /// Leaves out every rule that may alter rounding.
  bool keepsRounding = false;
  /// Nodes of the original that no rewrite may remove or replace.
  std::set<NodeId> pinnedNodes;
  std::set<Veto> vetoes;

  bool operator==(const ReduceOptions&) const = default;
};

/// What a rule made of one node or weight. Changes are kept only if it was applied.
struct Outcome {
  bool wasApplied = false;
  /// For a near miss, worded to follow "It stayed because".
  std::string reason;
  /// Set if it is only the model's opset that is in the way.
  std::int64_t neededOpset = 0;
  /// For a near miss, all the nodes that matched.
  std::vector<NodeId> pattern;

  static Outcome applied() { return {true}; }
  static Outcome noMatch() { return {}; }
  static Outcome declined(std::string reason) { return {false, std::move(reason)}; }
};

using NodeReducer = std::function<Outcome(Rewriter&, NodeId)>;
using WeightReducer = std::function<Outcome(Rewriter&, ValueId)>;
using ReducerFunction = std::variant<NodeReducer, WeightReducer>;

struct RuleInfo {
  /// As `--skip` takes it.
  std::string name;
  std::string title;
  /// One sentence.
  std::string description;
  /// What the rule looks for, as pattern.h describes. Empty for a rule that looks for itself.
  std::string pattern;
  /// Operator names or class names; "Weight" for a WeightReducer. A pattern fills this in.
  std::vector<std::string> appliesTo;
  Level level = Level::Normal;
  bool altersRounding = false;
  /// It is left out of the first two passes, so that it takes nothing away that other rules would simplify.
  bool waitsForOthers = false;
  /// It only changes how the file stores its constants.
  bool isBookkeeping = false;
};

/// A rule made ready for one reduction. It may remember what it has seen.
struct Reducer {
  RuleInfo info;
  ReducerFunction function;
};

/// A rule that could not be created, or that threw.
struct RuleFailure {
  std::string rule;
  std::string message;
};

}  // namespace gw

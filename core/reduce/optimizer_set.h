#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/reduce/class_reducer_table.h"
#include "core/reduce/pattern.h"
#include "core/reduce/rule.h"

namespace gw {

/// A named group of rules. Declaring a rule is its only mention: the driver, the window, `--skip` and the
/// report all find it here.
class OptimizerSet {
 public:
  using Factory = std::function<ReducerFunction(const ReduceOptions&)>;

  struct Declaration {
    RuleInfo info;
    Factory create;
  };

  explicit OptimizerSet(std::string name) : name_(std::move(name)) {}

  OptimizerSet& declare(RuleInfo info, ReducerFunction function);

  /// For a rule with a pattern: `function` is offered each way that it matches, until one has an outcome.
  OptimizerSet& declare(RuleInfo info, std::function<Outcome(Rewriter&, const Match&)> function);

  /// For a rule that keeps state: `create` runs once per reduction.
  OptimizerSet& declareFactory(RuleInfo info, Factory create);

  const std::string& name() const { return name_; }
  const std::vector<Declaration>& rules() const { return rules_; }

  /// Creates the rules that the options allow. One that cannot be created is added to `failures` and left
  /// out.
  ClassReducerTable createTable(const ReduceOptions& options, std::vector<RuleFailure>& failures) const;

 private:
  std::string name_;
  std::vector<Declaration> rules_;
};

bool isEnabled(const RuleInfo& rule, const ReduceOptions& options);

/// Null if no set has a rule of that name.
const RuleInfo* findRule(const std::vector<OptimizerSet>& sets, std::string_view name);

}  // namespace gw

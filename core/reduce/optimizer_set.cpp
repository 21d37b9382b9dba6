#include "core/reduce/optimizer_set.h"

#include "core/base/error.h"
#include "core/ops/registry.h"
#include "core/reduce/rewriter.h"

namespace gw {
namespace {

std::vector<const OperatorClass*> classesOf(const Reducer& reducer) {
  if (!std::visit([](const auto& function) { return static_cast<bool>(function); }, reducer.function))
    fail("it has no function");
  if (reducer.info.appliesTo.empty()) fail("it names no operator class");
  std::vector<const OperatorClass*> found;
  for (const std::string& name : reducer.info.appliesTo) {
    const OperatorClass* operatorClass = OperatorRegistry::standard().classNamed(name);
    if (!operatorClass) fail("there is no operator class '{}'", name);
    if ((operatorClass == &classes::kWeight) != std::holds_alternative<WeightReducer>(reducer.function)) {
      fail("its function does not take a {}", name);
    }
    found.push_back(operatorClass);
  }
  return found;
}

}  // namespace

OptimizerSet& OptimizerSet::declare(RuleInfo info, ReducerFunction function) {
  return declareFactory(std::move(info),
                        [function = std::move(function)](const ReduceOptions&) { return function; });
}

OptimizerSet& OptimizerSet::declare(RuleInfo info, std::function<Outcome(Rewriter&, const Match&)> function) {
  const Pattern pattern(info.pattern);
  info.appliesTo = pattern.rootClasses();
  return declare(std::move(info), [pattern, function = std::move(function)](Rewriter& graph, NodeId id) {
    Outcome outcome;
    pattern.search(graph, id, [&](const Match& match) {
      outcome = function(graph, match);
      if (outcome.wasApplied || !outcome.reason.empty()) outcome.pattern = match.nodes();
      return outcome.wasApplied || !outcome.reason.empty() || graph.hasChanges();
    });
    return outcome;
  });
}

OptimizerSet& OptimizerSet::declareFactory(RuleInfo info, Factory create) {
  rules_.push_back({std::move(info), std::move(create)});
  return *this;
}

ClassReducerTable OptimizerSet::createTable(const ReduceOptions& options,
                                            std::vector<RuleFailure>& failures) const {
  ClassReducerTable table;
  for (const Declaration& rule : rules_) {
    if (!isEnabled(rule.info, options)) continue;
    try {
      const auto reducer = std::make_shared<const Reducer>(Reducer{rule.info, rule.create(options)});
      table.add(reducer, classesOf(*reducer));
    } catch (const std::exception& error) {
      failures.push_back({rule.info.name, fmt::format("could not be created: {}", error.what())});
    }
  }
  return table;
}

bool isEnabled(const RuleInfo& rule, const ReduceOptions& options) {
  return rule.level <= options.level && !(rule.altersRounding && options.keepsRounding) &&
         !options.skippedRules.contains(rule.name);
}

const RuleInfo* findRule(const std::vector<OptimizerSet>& sets, std::string_view name) {
  for (const OptimizerSet& set : sets) {
    for (const OptimizerSet::Declaration& rule : set.rules()) {
      if (rule.info.name == name) return &rule.info;
    }
  }
  return nullptr;
}

}  // namespace gw

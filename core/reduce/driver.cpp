#include "core/reduce/driver.h"

#include <algorithm>
#include <set>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/graph/statistics.h"
#include "core/graph/traversal.h"
#include "core/ops/tied_sizes.h"
#include "core/reduce/objections.h"
#include "core/reduce/rewriter.h"
#include "core/reduce/stated_shapes.h"
#include "core/reduce/worklist.h"

namespace gw {
namespace {

/// Each pass visits everything once and revisits the neighbours of each rewrite. A pass without a rewrite
/// proves the fixed point, however far a rule looks from its node.
class Driver {
 public:
  Driver(Derivation& result, const ClassReducerTable& table, const ReduceOptions& options,
         const DriverSettings& settings)
      : result_(result),
        model_(result.model),
        table_(table),
        settings_(settings),
        facts_(model_, provenSizes(model_, settings.progress)),
        rewriter_(result.model, facts_, options),
        maxRewrites_(settings.maxRewritesPerNode * (statisticsOf(model_).nodes + model_.valueIdCount() + 1)) {
  }

  void run() {
    std::size_t before = 0;
    do {
      before = result_.journal.size();
      ++result_.passes;
      hasPutOff_ = false;
      // A loop's nodes are visited before the loop, but need the facts that it gives their inputs.
      if (graphsWithin(model_).size() > 1) facts_.inferAll(settings_.progress);
      runPass();
      // In the first pass, a rule that looks ahead finds no facts there yet.
    } while ((result_.journal.size() > before || result_.passes == 1 || hasPutOff_) && result_.converged);
    std::erase_if(result_.nearMisses, [&](const auto& entry) { return !model_.node(entry.first).present; });
    if (settings_.statesShapes && result_.converged) stateShapes(rewriter_, facts_);
  }

 private:
  /// Before IR 4 a subgraph cannot hold weights, which most rules create.
  bool mayRewrite(GraphId graph) const {
    return graph == Model::kMainGraph || model_.header().irVersion >= 4;
  }

  void runPass() {
    worklist_ = Worklist(sortedNodesWithSubgraphs(model_));
    result_.nearMisses.clear();
    const auto total = static_cast<double>(worklist_.size());
    for (const GraphId graph : graphsWithin(model_)) {
      std::ranges::copy(model_.graph(graph).values, std::back_inserter(weights_));
    }
    for (std::size_t step = 0; result_.converged; ++step) {
      if (step % 256 == 0) reportProgress(1 - static_cast<double>(worklist_.size()) / (total + 1));
      // Weights go first, so that nodes are compared after equal weights have been merged.
      if (!weights_.empty()) {
        const ValueId weight = weights_.front();
        weights_.pop_front();
        visitWeight(weight);
      } else if (!worklist_.isEmpty()) {
        visitNode(worklist_.pop());
      } else {
        return;
      }
    }
  }

  void reportProgress(double ofPass) const {
    constexpr double kFirstPassShare = 0.85;
    settings_.progress.report(result_.passes == 1 ? kFirstPassShare * std::max(ofPass, 0.0)
                                                  : kFirstPassShare);
  }

  void visitWeight(ValueId id) {
    const Value& value = model_.value(id);
    if (value.isConstant() && mayRewrite(value.graph)) applyFirstMatch(classes::kWeight, {.weight = id});
  }

  void visitNode(NodeId id) {
    const Node& node = model_.node(id);
    if (!node.present) return;
    const BoundOperator op = rewriter_.operatorOf(id);
    result_.nearMisses.erase(id);
    updateFacts(id);
    if (const auto contradiction = facts_.contradictions().find(id);
        contradiction != facts_.contradictions().end()) {
      // Such a node cannot run. Only removing it, if nothing needs it, is safe.
      result_.nearMisses[id].push_back({"", "it is not valid: " + contradiction->second});
      if (mayRewrite(node.graph)) applyFirstMatch(classes::kInvalid, {.node = id});
      return;
    }
    if (mayRewrite(node.graph)) applyFirstMatch(*op.operatorClass, {.node = id});
  }

  /// Facts cross a subgraph's border unannounced, so the nodes on both sides of it are inferred every time.
  void updateFacts(NodeId id) {
    const Node& node = model_.node(id);
    const bool isAtBorder =
        node.graph != Model::kMainGraph || rewriter_.operatorOf(id).isA(classes::kControlFlow);
    if (id.index >= std::ssize(hasCurrentFacts_)) hasCurrentFacts_.resize(model_.nodeIdCount());
    if (hasCurrentFacts_[id.index] && !isAtBorder) return;
    hasCurrentFacts_[id.index] = true;
    if (facts_.infer(id))
      std::ranges::for_each(node.outputs, [&](ValueId output) { reinferReaders(output); });
  }

  void reinfer(NodeId id) {
    if (id.index < std::ssize(hasCurrentFacts_)) hasCurrentFacts_[id.index] = false;
    worklist_.push(id);
  }

  void reinferReaders(ValueId id) {
    if (!id) return;
    for (const Use use : model_.value(id).uses) reinfer(use.node);
  }

  void applyFirstMatch(const OperatorClass& operatorClass, Subject subject) {
    const auto [entry, isNew] = reducers_.try_emplace(&operatorClass);
    if (isNew) entry->second = table_.reducersFor(operatorClass);
    for (const ClassReducerTable::ReducerPtr& reducer : entry->second) {
      if (reducer->info.waitsForOthers && result_.passes <= 2) {
        hasPutOff_ = true;
        continue;
      }
      if (settings_.observer) settings_.observer->beforeAttempt(model_, reducer->info, subject);
      Outcome outcome = attempt(*reducer, subject);
      if (settings_.observer) settings_.observer->afterAttempt(model_, reducer->info, subject, outcome);
      if (outcome.wasApplied) return;
      if (subject.node && !outcome.reason.empty()) {
        result_.nearMisses[subject.node].push_back(
            {reducer->info.name, std::move(outcome.reason), outcome.neededOpset, std::move(outcome.pattern)});
      }
    }
  }

  Outcome attempt(const Reducer& reducer, Subject subject) {
    Outcome outcome;
    try {
      outcome = subject.node ? std::get<NodeReducer>(reducer.function)(rewriter_, subject.node)
                             : std::get<WeightReducer>(reducer.function)(rewriter_, subject.weight);
      outcome.wasApplied = outcome.wasApplied && rewriter_.hasChanges();
      if (outcome.wasApplied) {
        if (auto objection = objectionTo(rewriter_, reducer.info.name, subject))
          outcome = Outcome::declined(std::move(*objection));
      }
      if (outcome.wasApplied) record(rewriter_.commit(), reducer.info, subject);
    } catch (const Cancelled&) {
      throw;
    } catch (const std::exception& error) {
      outcome = Outcome::declined(fmt::format("the rule failed: {}", error.what()));
      noteFailure(reducer.info, subject, error.what());
    }
    rewriter_.rollBack();
    return outcome;
  }

  /// Only a rule's first failure is listed; the others show as near misses of their nodes.
  void noteFailure(const RuleInfo& rule, Subject subject, std::string_view message) {
    if (std::ranges::count(result_.failures, rule.name, &RuleFailure::rule) > 0) return;
    const std::string where =
        subject.node ? model_.describe(subject.node) : fmt::format("'{}'", model_.value(subject.weight).name);
    result_.failures.push_back(
        {rule.name, fmt::format("failed on {}, which was left as it was: {}", where, message)});
  }

  void record(Rewrite rewrite, const RuleInfo& rule, Subject subject) {
    rewrite.rule = rule.name;
    rewrite.subject = subject;
    rewrite.tensor = formerName(model_, rewrite.changes, valueOfSubject(model_, subject));
    rewrite.pass = result_.passes;
    for (const Change& change : rewrite.changes) revisitAround(change);
    // At once, so that no reader is visited while a new value has no facts.
    for (const NodeId added : rewrite.addedNodes()) updateFacts(added);
    result_.journal.push_back(std::move(rewrite));
    result_.converged = result_.journal.size() < maxRewrites_;
  }

  void revisitAround(const Change& change) {
    if (const auto* presence = std::get_if<changes::NodePresence>(&change)) {
      const Node& node = model_.node(presence->node);
      if (presence->present) worklist_.push(presence->node);
      for (const ValueId input : node.inputs) revisitIfRarelyRead(input);
      for (const ValueId output : node.outputs) reinferReaders(output);
    } else if (const auto* input = std::get_if<changes::Input>(&change)) {
      reinfer(input->use.node);
      revisitIfRarelyRead(input->before);
    } else if (const auto* weight = std::get_if<changes::Weight>(&change); weight && weight->after) {
      facts_.noteWeight(weight->value);
      weights_.push_back(weight->value);
    }
  }

  /// With no reader left its producer is dead, and with one left that reader may absorb it.
  void revisitIfRarelyRead(ValueId id) {
    if (!id || model_.value(id).uses.size() > 1) return;
    if (model_.value(id).producer) worklist_.push(model_.value(id).producer);
    for (const Use use : model_.value(id).uses) worklist_.push(use.node);
  }

  Derivation& result_;
  const Model& model_;
  const ClassReducerTable& table_;
  const DriverSettings& settings_;
  FactTable facts_;
  Rewriter rewriter_;
  std::size_t maxRewrites_;
  bool hasPutOff_ = false;
  Worklist worklist_{{}};
  std::deque<ValueId> weights_;
  std::vector<bool> hasCurrentFacts_;
  std::unordered_map<const OperatorClass*, std::vector<ClassReducerTable::ReducerPtr>> reducers_;
};

std::string describeNonConvergence(const Journal& journal) {
  std::set<std::string> rules;
  for (std::size_t index = journal.size() * 3 / 4; index < journal.size(); ++index)
    rules.insert(journal[index].rule);
  return fmt::format(
      "Reduction stopped after {} without reaching a fixed point. These rules kept applying: {}.",
      formatCount(std::ssize(journal), "rewrite"), join(rules, ", "));
}

}  // namespace

Veto vetoOf(const Model& model, const Rewrite& rewrite) {
  return {rewrite.rule, rewrite.tensor, graphOfSubject(model, rewrite.subject)};
}

Derivation reduce(const Model& original, const std::vector<OptimizerSet>& sets, const ReduceOptions& options,
                  const DriverSettings& settings) {
  Derivation result{.model = original};
  ClassReducerTable table;
  for (const OptimizerSet& set : sets) table.merge(set.createTable(options, result.failures));

  const std::int64_t opset = versionOf(original.header().opsets, "").value_or(kNewestOpset);
  if (!original.header().trainingSections.empty()) {
    result.warnings.emplace_back(
        "The model has a training section, which refers to its tensors by name, so it was left as it is.");
  } else if (opset < kOldestOpset || opset > kNewestOpset) {
    result.warnings.push_back(
        fmt::format("The model uses opset {}. The rules hold for opsets {} to {}, so it was left as it is.",
                    opset, kOldestOpset, kNewestOpset));
  } else {
    Driver(result, table, options, settings).run();
  }
  if (!result.converged) result.warnings.push_back(describeNonConvergence(result.journal));
  for (const RuleFailure& failure : result.failures) {
    result.warnings.push_back(fmt::format("The rule {} {}.", failure.rule, failure.message));
  }
  return result;
}

}  // namespace gw

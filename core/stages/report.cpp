#include "core/stages/report.h"

#include <array>
#include <map>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace gw {
namespace {

using OrderedJson = nlohmann::ordered_json;

constexpr int kReportVersion = 1;

OrderedJson describe(const ModelStatistics& statistics) {
  return {{"nodes", statistics.nodes},
          {"weight_bytes", statistics.weightBytes},
          {"operators", statistics.nodesByOperator}};
}

OrderedJson describe(const Verification& verification) {
  constexpr std::array kVerdicts = {"verified", "differs", "not verified"};
  const bool isVerified = verification.verdict == Verdict::Verified;
  return {{"verdict", kVerdicts.at(static_cast<std::size_t>(verification.verdict))},
          {"reason", verification.reason},
          {"largest_difference", isVerified ? OrderedJson(verification.largestDifference) : OrderedJson()},
          {"runs", verification.runs},
          {"notes", verification.notes}};
}

OrderedJson describe(const Model& model, const std::vector<NodeId>& nodes) {
  OrderedJson list = OrderedJson::array();
  for (const NodeId id : nodes)
    list.push_back({{"id", id.index}, {"operator", model.node(id).opType}, {"name", model.labelOf(id)}});
  return list;
}

OrderedJson describe(const Model& model, const std::vector<ValueId>& weights) {
  OrderedJson list = OrderedJson::array();
  for (const ValueId id : weights) list.push_back(model.value(id).name);
  return list;
}

OrderedJson describeNearMisses(const Derivation& reduction) {
  OrderedJson list = OrderedJson::array();
  for (const auto& [id, misses] : std::map(reduction.nearMisses.begin(), reduction.nearMisses.end())) {
    for (const NearMiss& miss : misses)
      list.push_back({{"node", describe(reduction.model, std::vector{id}).front()},
                      {"rule", miss.rule},
                      {"reason", miss.reason}});
  }
  return list;
}

}  // namespace

std::string explainDifference(const Derivation& reduction, const Verification& verification) {
  std::string text = fmt::format("The reduced model {}.", verification.summary());
  if (!verification.culprit) return text;
  const Rewrite& rewrite = reduction.journal[*verification.culprit];
  const Subject subject = rewrite.subject;
  return fmt::format(
      "{} The cause is rewrite {}, the rule {} on {}; switch that rule off to go on.", text,
      *verification.culprit + 1, rewrite.rule,
      subject.node ? reduction.model.describe(subject.node) : reduction.model.value(subject.weight).name);
}

std::string formatReport(const StagedModel& reduced, const Verification& verification) {
  const Derivation& reduction = reduced;
  OrderedJson rewrites = OrderedJson::array();
  for (const Rewrite& rewrite : reduction.journal) {
    rewrites.push_back({{"rule", rewrite.rule},
                        {"pass", rewrite.pass},
                        {"removed", describe(reduction.model, rewrite.removedNodes())},
                        {"added", describe(reduction.model, rewrite.addedNodes())},
                        {"removed_weights", describe(reduction.model, rewrite.removedWeights())},
                        {"added_weights", describe(reduction.model, rewrite.addedWeights())}});
  }
  const OrderedJson report{{"format", "graphwright-report"},
                           {"version", kReportVersion},
                           {"model", reduced.source.displayName()},
                           {"before", describe(reduced.input->statistics)},
                           {"after", describe(reduced.statistics)},
                           {"verification", describe(verification)},
                           {"converged", reduction.converged},
                           {"warnings", reduction.warnings},
                           {"rules", reduced.rewritesByRule()},
                           {"rewrites", std::move(rewrites)},
                           {"near_misses", describeNearMisses(reduction)}};
  // Names in a model need not be valid UTF-8.
  return report.dump(1, ' ', false, OrderedJson::error_handler_t::replace) + '\n';
}

}  // namespace gw

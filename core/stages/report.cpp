#include "core/stages/report.h"

#include <array>
#include <map>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "core/quantize/study.h"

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
  constexpr std::array kVerdicts = {"verified", "differs", "not verified", "measured"};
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

/// JSON has no infinity, so an exact output has null.
OrderedJson decibelsOf(double noise) {
  return -10 * std::log10(noise);
}

OrderedJson describe(const Fidelity& fidelity) {
  OrderedJson outputs = OrderedJson::array();
  for (const PartFidelity& part : fidelity.parts)
    outputs.push_back({{"name", part.name},
                       {"snr_db", decibelsOf(part.noise)},
                       {"error", part.error},
                       {"agreement", part.agreement ? OrderedJson(*part.agreement) : OrderedJson()}});
  return {{"samples", fidelity.samples},
          {"outputs", outputs},
          {"score_before", fidelity.scoreBefore},
          {"score_after", fidelity.scoreAfter}};
}

OrderedJson describe(const QuantizationStudy& study, const QualityBar& bar) {
  OrderedJson ranking = OrderedJson::array();
  for (const LayerNoise& one : study.ranking)
    ranking.push_back({{"layer", one.layer}, {"snr_db", decibelsOf(one.noise)}});
  OrderedJson series = OrderedJson::array();
  for (const SeriesPoint& point : study.series)
    series.push_back({{"in_float", point.floatCount},
                      {"weight_bytes", point.weightBytes},
                      {"of_bar", point.damage.strainOn(bar)}});
  return {{"to", kPrecisionNames.at(static_cast<std::size_t>(study.settings.precision))},
          {"corrects_biases", study.correctsBiases},
          {"sensitivity", ranking},
          {"series", series}};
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

std::string formatMeasurement(const Fidelity& fidelity) {
  std::string text = "signal/noise      error  agreement  output\n";
  for (const PartFidelity& part : fidelity.parts)
    text += fmt::format("{:>12} {:>10} {:>10}  {}\n", formatNoise(part.noise), formatShare(part.error),
                        part.agreement ? formatShare(*part.agreement) : "-", part.name);
  if (!fidelity.scoreBefore.empty())
    text += fmt::format("before: {}\nafter:  {}\n", fidelity.scoreBefore, fidelity.scoreAfter);
  return text;
}

std::string explainDifference(const StagedModel& reduction, const Verification& verification) {
  std::string text = fmt::format("The {} model {}.", kStageNames.at(static_cast<std::size_t>(reduction.id())),
                                 verification.summary());
  if (!verification.culprit || reduction.id() != StageId::Reduced) return text;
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
  OrderedJson report{{"format", "graphwright-report"},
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
  if (verification.measured) report["measurement"] = describe(*verification.measured);
  if (reduced.study) report["quantization"] = describe(*reduced.study, reduced.recipe.quantize.bar);
  // Names in a model need not be valid UTF-8.
  return report.dump(1, ' ', false, OrderedJson::error_handler_t::replace) + '\n';
}

}  // namespace gw

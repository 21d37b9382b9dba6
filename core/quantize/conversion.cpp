#include "core/quantize/conversion.h"

#include <cmath>

#include "core/base/text.h"
#include "core/graph/builder.h"
#include "core/ops/upgrades/upgrade.h"
#include "core/quantize/equalization.h"
#include "core/quantize/weights.h"
#include "core/tensor/convert.h"

namespace gw {
namespace {

Derivation atOpsetFor(const Model& original, Precision precision) {
  if (!original.header().trainingSections.empty())
    refuse("the model has a training section, which refers to its tensors by name");
  // Scales by channel came with opset 13, and int4 in blocks with 21.
  const std::int64_t needed =
      precision == Precision::Float16 ? 0 : (precision == Precision::Int4Weights ? 21 : 13);
  const std::int64_t own = versionOf(original.header().opsets, "").value_or(needed);
  Derivation raised{original};
  if (own >= needed) return raised;
  Editor editor(raised.model);
  explainFailure(
      [&] {
        return fmt::format("{} needs opset {}", kPrecisionNames.at(static_cast<std::size_t>(precision)),
                           needed);
      },
      [&] { raiseOpset(editor, needed); });
  raised.journal.push_back(
      {.rule = fmt::format("Convert to opset {}", needed), .changes = editor.takeChanges()});
  raised.journal.back().heirs = raised.journal.back().addedNodes();
  raised.warnings.push_back(
      fmt::format("The opset is raised from {} to {}, which these integers need.", own, needed));
  return raised;
}

/// Empty if float16 can hold values of that size.
std::string obstacleToHalves(double largest, double typical) {
  // Other data may reach further than what was seen.
  constexpr double kLargestSafe = 65504.0 / 4;
  constexpr double kLeastNormal = 6.1e-5;
  if (largest > kLargestSafe) return "its values come near what overflows float16";
  return largest > 0 && typical < kLeastNormal ? "its values are so small that float16 would lose them" : "";
}

}  // namespace

std::string conversionRuleOf(Precision precision) {
  return std::array{"Convert to int8", "Convert to float16", "Store weights as int8", "Store weights as int4"}
      .at(static_cast<std::size_t>(precision));
}

Convertible::Convertible(const Model& original, StudySettings wanted, const Progress& progress)
    : settings(std::move(wanted)), raised(atOpsetFor(original, settings.precision)), facts(raised.model) {
  facts.inferAll(progress);
  layers = convertibleLayersOf(raised.model, facts, settings);
}

std::string Convertible::obstacleTo(const ConvertibleLayer& layer, const QuantizationStudy& study) const {
  if (settings.convertsOnlyWeights()) return {};
  const Node& node = raised.model.node(layer.node);
  const bool isHalf = settings.precision == Precision::Float16;
  std::vector<ValueId> tensors = layer.activation ? std::vector{layer.result} : node.outputs;
  for (const std::size_t input : operandsOf(node, facts)) tensors.push_back(node.inputs[input]);
  for (const ValueId id : tensors) {
    if (facts.of(id).type != ElementType::Float32) continue;
    std::string obstacle;
    if (const std::optional<Tensor>& constant = facts.of(id).constant) {
      if (!isHalf) continue;
      float largest = 0;
      for (const float value : constant->values<float>())
        largest = std::isfinite(value) ? std::max(largest, std::abs(value)) : largest;
      // An epsilon survives as a subnormal number.
      obstacle = obstacleToHalves(largest, constant->count() == 1 ? 100 * largest : largest);
    } else if (const auto seen = study.tensors.find(raised.model.value(id).name);
               seen == study.tensors.end()) {
      obstacle = "its values were not calibrated";
    } else if (isHalf) {
      obstacle = obstacleToHalves(std::max(-seen->second.seen.low, seen->second.seen.high),
                                  seen->second.rootMeanSquare);
    } else if (!seen->second.isFinite) {
      obstacle = "integers cannot hold its NaNs or infinite values";
    }
    if (!obstacle.empty()) return obstacle;
  }
  return {};
}

Derivation Convertible::convert(const QuantizationStudy& study, const std::set<std::string>& chosen,
                                const std::vector<Equalization>& equalizations) const {
  Derivation result = raised;
  Rewriter graph(result.model, facts);
  Conversion conversion{*this, study, chosen, graph, result.journal};
  for (const ValueId id : raised.model.graph().values) {
    const std::string& name = raised.model.value(id).name;
    const auto found = std::ranges::find(equalizations, name, &Equalization::tensor);
    if (found == equalizations.end() || !equalize(graph, id, *found)) continue;
    conversion.equalized[name] = &*found;
    conversion.commit(kEqualizingRule, {raised.model.value(id).producer});
  }
  (settings.convertsOnlyWeights()
       ? convertWeights
       : (settings.precision == Precision::Int8 ? convertToIntegers : convertToHalves))(conversion);
  return result;
}

const Tensor* Conversion::constant(ValueId id) const {
  if (const Tensor* stored = graph.constant(id)) return stored;
  return from.facts.of(id).constant ? &*from.facts.of(id).constant : nullptr;
}

void Conversion::commit(std::string rule, Subject subject) {
  Rewrite& rewrite = journal.emplace_back(graph.commit());
  rewrite.rule = std::move(rule);
  rewrite.subject = subject;
  if (subject.node) rewrite.tensor = graph.value(graph.node(subject.node).firstOutput()).name;
}

ValueId Conversion::add(NodeId beside, const std::string& opType, std::vector<ValueId> inputs,
                        const std::string& name, std::vector<Attribute> attributes, ValueId result) {
  Node node = Builder(graph, beside).draft(opType, std::move(inputs), std::move(attributes));
  node.outputs = {result ? result : graph.addValue(Model::kMainGraph, name)};
  // Runtimes read the nodes' names in their messages and profiles.
  if (node.name == graph.node(beside).name) node.name = graph.value(node.outputs[0]).name + '_' + opType;
  return graph.node(graph.addNode(std::move(node))).output(0);
}

ValueId Conversion::addDequantized(NodeId beside, const std::string& name, const Tensor& integers,
                                   const Tensor& scales, bool statesZeros,
                                   std::vector<Attribute> attributes) {
  std::vector inputs{graph.addWeight(Model::kMainGraph, name + "_quantized", integers),
                     graph.addWeight(Model::kMainGraph, name + "_scale", scales)};
  if (statesZeros)
    inputs.push_back(
        graph.addWeight(Model::kMainGraph, name + "_zero_point", zeros(integers.type(), scales.shape())));
  return add(beside, "DequantizeLinear", std::move(inputs), name + "_dequantized", std::move(attributes));
}

void convertWeights(Conversion& conversion) {
  constexpr std::int64_t kBlock = 32;
  Rewriter& graph = conversion.graph;
  const Precision precision = conversion.from.settings.precision;
  std::map<std::pair<ValueId, std::int64_t>, ValueId> converted;
  for (const ConvertibleLayer& layer : conversion.from.layers) {
    if (!conversion.chosen.contains(layer.name)) continue;
    Node node = graph.node(layer.node);
    const WeightAxes axes = *weightAxesOf(conversion.from.raised.model, graph.facts(), node);
    const ValueId weights = node.inputs[axes.input];
    ValueId& dequantized = converted[{weights, axes.filters}];
    if (!dequantized) {
      const Tensor& stored = *graph.facts().of(weights).constant;
      const bool isInBlocks = precision == Precision::Int4Weights;
      const ScaledWeights scaled =
          isInBlocks ? scaledInBlocks(stored, axes.depth, kBlock) : scaledByChannel(stored, axes.filters);
      std::vector<Attribute> attributes{{"axis", isInBlocks ? axes.depth : axes.filters}};
      if (isInBlocks) attributes.push_back({"block_size", kBlock});
      dequantized = conversion.addDequantized(layer.node, graph.value(weights).name, scaled.integers,
                                              scaled.scales, !isInBlocks, std::move(attributes));
    }
    node.inputs[axes.input] = dequantized;
    graph.creditTo(graph.replace(layer.node, std::move(node)));
    graph.removeOrphansOf(layer.node);
    conversion.commit(conversionRuleOf(precision), {layer.node});
  }
}

}  // namespace gw

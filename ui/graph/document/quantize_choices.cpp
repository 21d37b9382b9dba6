#include "ui/graph/document/quantize_choices.h"

#include "core/quantize/quantizer.h"

namespace gw {

void changeQuantizing(GraphDocument& document, const QString& description,
                      const std::function<void(QuantizeOptions&)>& change) {
  Recipe recipe = document.recipe();
  change(recipe.quantize);
  document.setRecipe(std::move(recipe), description);
}

void startQuantizing(GraphDocument& document) {
  changeQuantizing(document, QObject::tr("Quantize"), [](QuantizeOptions& options) { options.isOn = true; });
  document.showStage(StageId::Quantized);
  document.setColoring(Coloring::Sensitivity);
}

NodeId layerBehind(const GraphDocument& document, NodeId node) {
  if (!document.study() || !node) return {};
  const StagedModel& quantized = *document.reduced();
  if (quantized.nearMisses.contains(node)) return node;
  const Provenance& provenance = quantized.provenance;
  const std::optional<std::size_t> rewrite =
      provenance.addedBy(node) ? provenance.addedBy(node) : provenance.removedBy(node);
  if (!rewrite) return {};
  if (const NodeId layer = quantized.journal[*rewrite].subject.node) return layer;
  // Raising the opset put another node in its place, which has the same result.
  const NodeId heir = quantized.model.value(quantized.model.node(node).firstOutput()).producer;
  return quantized.provenance.isOriginal(node) && heir != node ? layerBehind(document, heir) : NodeId();
}

std::vector<NodeId> selectedLayers(const GraphDocument& document) {
  if (!document.study()) return {};
  const Selection& selection = document.selection();
  std::set<NodeId> layers;
  for (const NodeId node : selection.nodes()) layers.insert(layerBehind(document, node));
  if (selection.rewrite && document.reduced()->journal[*selection.rewrite].rule != kEqualizingRule)
    layers.insert(document.reduced()->journal[*selection.rewrite].subject.node);
  layers.erase(NodeId());
  return {layers.begin(), layers.end()};
}

bool isInFloat(const GraphDocument& document, NodeId layer) {
  return document.reduced()->nearMisses.contains(layer);
}

void toggleFloat(GraphDocument& document, const std::vector<NodeId>& layers) {
  const bool keeps = !std::ranges::all_of(layers, [&](NodeId layer) { return isInFloat(document, layer); });
  const Model& model = document.reduced()->model;
  // A node of the result would not outlast it.
  if (std::ranges::all_of(layers, [&](NodeId layer) { return document.before()->model.has(layer); }))
    document.pick(Selection::of(layers));
  changeQuantizing(document, keeps ? QObject::tr("Keep in Float") : QObject::tr("Convert Layer"),
                   [&](QuantizeOptions& options) {
                     for (const NodeId layer : layers)
                       options.staysInFloat[layerNameOf(model, layer)] = keeps;
                   });
}

std::optional<double> noiseOf(const GraphDocument& document, const std::vector<NodeId>& nodes) {
  std::optional<double> worst;
  for (const NodeId node : nodes) {
    const NodeId layer = layerBehind(document, node);
    if (!layer) continue;
    const std::vector<LayerNoise>& ranking = document.study()->ranking;
    const auto found =
        std::ranges::find(ranking, layerNameOf(document.reduced()->model, layer), &LayerNoise::layer);
    // More noise than signal is as bad as it gets.
    if (found != ranking.end()) worst = std::max(worst.value_or(0), std::min(found->noise, 10.0));
  }
  return worst;
}

}  // namespace gw

#include "core/ops/upgrades/upgrade.h"

#include <array>

#include "core/graph/traversal.h"
#include "core/ops/upgrades/steps.h"

namespace gw {
namespace {

std::int64_t leastIrVersionFor(std::int64_t opset) {
  // The first opset of IR 4, of IR 5, and so on.
  constexpr std::array kFirstOpsets{9, 10, 11, 12, 15, 19, 21, 23, 24, 25};
  return 3 + (std::ranges::upper_bound(kFirstOpsets, opset) - kFirstOpsets.begin());
}

struct Ascent {
  std::int64_t from;
  std::int64_t to;
  /// Null inside a function, whose facts differ from call to call.
  const FactTable* facts;
};

void raiseNode(Editor& editor, NodeId id, const Ascent& ascent) {
  const OperatorRegistry& ops = OperatorRegistry::standard();
  Node node = editor.node(id);
  if (!ops.bind(node, {{"", ascent.from}}).definition)
    failUnsupported("its operator is not known at opset {}", ascent.from);
  Builder builder(editor, id);
  bool hasStepped = false;
  for (std::int64_t next = ascent.from + 1; next <= ascent.to; ++next) {
    const BoundOperator op = ops.bind("", node.opType, next);
    if (op.version == next && op.definition->upgrade)
      hasStepped = op.definition->upgrade({node, op.version, ascent.to, builder, ascent.facts}) || hasStepped;
  }
  for (const Attribute& attribute : node.attributes) {
    const AttributeSpec* spec =
        ops.bind("", node.opType, ascent.to).definition->attributes.find(attribute.name, ascent.to);
    if (spec && !spec->existsAt(ascent.to))
      failUnsupported("its attribute '{}' does not exist there", attribute.name);
  }
  if (hasStepped) editor.replace(id, std::move(node));
}

void raiseGraph(Editor& editor, GraphId graph, const Ascent& ascent) {
  const Model& model = editor.model();
  if (ascent.from < kOldestOpset)
    failUnsupported("opset {} is older than {}, the oldest that can be converted", ascent.from, kOldestOpset);
  for (const NodeId id : sortedNodesWithSubgraphs(model, graph)) {
    if (!model.node(id).isStandard() || model.calledFunction(model.node(id))) continue;
    explainFailure(
        [&] { return fmt::format("{} cannot be converted to opset {}", model.describe(id), ascent.to); },
        [&] { raiseNode(editor, id, ascent); });
  }
}

}  // namespace

void raiseOpset(Editor& editor, std::int64_t opset) {
  const Model& model = editor.model();
  const std::int64_t current = versionOf(model.header().opsets, "").value_or(opset);
  if (current >= opset) return;
  if (opset > kNewestOpset)
    failUnsupported("opset {} is newer than {}, the newest that is known", opset, kNewestOpset);
  FactTable facts(model);
  facts.inferAll();
  raiseGraph(editor, Model::kMainGraph, {current, opset, &facts});
  for (std::size_t index = model.functions().size(); index-- > 0;) {
    Function function = model.functions()[index];
    const std::int64_t own = versionOf(function.opsets, "").value_or(opset);
    if (!function.present || own >= opset) continue;
    raiseGraph(editor, function.body, {own, opset, nullptr});
    for (Opset& imported : function.opsets) {
      if (canonicalDomain(imported.domain).empty()) imported.version = opset;
    }
    editor.redefineFunction(index, std::move(function));
  }
  editor.setOpset("", opset);
  ModelHeader header = model.header();
  header.irVersion = std::max(header.irVersion, leastIrVersionFor(opset));
  editor.setHeader(std::move(header));
}

}  // namespace gw

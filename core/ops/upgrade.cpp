#include "core/ops/upgrade.h"

#include "core/base/error.h"
#include "core/graph/builder.h"
#include "core/graph/traversal.h"
#include "core/ops/registry.h"

namespace gw {

void raiseOpset(Editor& editor, std::int64_t opset) {
  const Model& model = editor.model();
  const std::int64_t current = versionOf(model.header().opsets, "").value_or(0);
  if (current >= opset) return;
  if (current < kOldestOpset || opset > kNewestUpgrade)
    failUnsupported("opset {} cannot be converted to {}", current, opset);
  for (const NodeId id : sortedNodesWithSubgraphs(model)) {
    Node node = model.node(id);
    if (!node.isStandard() || model.calledFunction(node)) continue;
    if (!operatorOf(model, node).definition)
      failUnsupported("{} cannot be converted to opset {}", model.describe(id), opset);
    Builder builder(editor, id);
    bool hasStepped = false;
    for (std::int64_t next = current + 1; next <= opset; ++next) {
      const BoundOperator op = OperatorRegistry::standard().bind("", node.opType, next);
      if (op.version != next || !op.definition->upgrade) continue;
      explainFailure([&] { return model.describe(id); },
                     [&] { op.definition->upgrade(node, op.version, builder); });
      hasStepped = true;
    }
    if (hasStepped) editor.replace(id, std::move(node));
  }
  editor.setOpset("", opset);
}

}  // namespace gw

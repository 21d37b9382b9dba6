#include "ui/graph/document/rewrite_choices.h"

#include "core/quantize/conversion.h"
#include "core/stages/story.h"
#include "ui/common/text.h"

namespace gw {

std::optional<std::size_t> rewriteInQuestion(const GraphDocument& document) {
  const Selection& selection = document.selection();
  if (!selection.node || !selection.others.empty() || !document.reduced()) return selection.rewrite;
  const Provenance& provenance = document.reduced()->provenance;
  return provenance.removedBy(selection.node) ? provenance.removedBy(selection.node)
                                              : provenance.addedBy(selection.node);
}

bool canVeto(const GraphDocument& document) {
  const std::optional<std::size_t> rewrite = rewriteInQuestion(document);
  if (!rewrite || document.isComparing()) return false;
  const StagedModel& staged = *document.reduced();
  return staged.id() == StageId::Reduced ||
         (staged.id() == StageId::Quantized && staged.journal[*rewrite].subject.node);
}

void vetoRewrite(GraphDocument& document, std::size_t rewrite) {
  const StagedModel& reduced = *document.reduced();
  const Rewrite& vetoed = reduced.journal[rewrite];
  Recipe recipe = document.recipe();
  if (reduced.id() == StageId::Reduced) {
    recipe.reduce.vetoes.insert(vetoOf(reduced.model, vetoed));
  } else if (vetoed.rule == kEqualizingRule) {
    recipe.quantize.unequalized.insert(vetoed.tensor);
  } else {
    recipe.quantize.staysInFloat[vetoed.tensor] = true;
  }
  const std::vector<NodeId> origins =
      vetoed.subject.node ? reduced.provenance.inOriginal(vetoed.subject.node) : std::vector<NodeId>();
  document.select({.node = origins.empty() ? NodeId() : origins.back()});
  document.setRecipe(std::move(recipe), QObject::tr("Veto “%1”").arg(qt(titleOfRule(vetoed.rule))));
}

void liftVeto(GraphDocument& document, const Veto& veto) {
  Recipe recipe = document.recipe();
  recipe.reduce.vetoes.erase(veto);
  document.setRecipe(std::move(recipe), QObject::tr("Allow “%1”").arg(qt(titleOfRule(veto.rule))));
}

bool arePinned(const GraphDocument& document, const std::vector<NodeId>& nodes) {
  return !nodes.empty() && std::ranges::all_of(nodes, [&](NodeId id) {
    return document.recipe().pins.contains(Pin::on(document.before()->model, id));
  });
}

void togglePins(GraphDocument& document, const std::vector<NodeId>& nodes) {
  const bool unpins = arePinned(document, nodes);
  Recipe recipe = document.recipe();
  for (const NodeId id : nodes) {
    if (unpins) {
      recipe.pins.erase(Pin::on(document.before()->model, id));
    } else {
      recipe.pins.insert(Pin::on(document.before()->model, id));
    }
  }
  document.setRecipe(std::move(recipe), unpins ? QObject::tr("Unpin") : QObject::tr("Pin"));
}

}  // namespace gw

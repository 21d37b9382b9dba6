#include "core/reduce/rules/standard_sets.h"
#include "core/stages/story.h"
#include "ui/common/text.h"
#include "ui/graph/document/rewrite_choices.h"
#include "ui/graph/inspector/inspector_page.h"

namespace gw {

void writeRewritePage(InspectorPage& page, std::size_t index) {
  using Page = InspectorPage;
  const Derivation& reduction = *page.reduced;
  const Rewrite& rewrite = reduction.journal[index];
  page.title(qt(titleOfRule(rewrite.rule)),
             Page::tr("%1 %2 of %3")
                 .arg(page.nounOfEntries(), Page::count(static_cast<std::int64_t>(index) + 1),
                      Page::count(std::ssize(reduction.journal))));
  if (canVeto(page.document)) page.links({page.actionLink(Page::tr("Veto"), page.actions.veto)});
  page.paragraph({qt(effectOf(*page.reduced, rewrite))});
  const RuleInfo* rule = findRule(standardSets(), rewrite.rule);
  if (rule)
    page.hint(qt(rule->description) + (rule->altersRounding ? Page::tr(" May alter rounding.") : QString()));
  writeQuantization(page);
  page.nodes(Page::tr("Removed"), rewrite.removedNodes());
  page.nodes(Page::tr("Added"), rewrite.addedNodes());
  page.nodes(Page::tr("Given other inputs"), rewrite.rewiredNodes());
  std::vector<PageWriter::Cell> added;
  std::vector<PageWriter::Cell> removed;
  for (const Change& change : rewrite.changes) {
    const auto* weight = std::get_if<changes::Weight>(&change);
    if (!weight) continue;
    (weight->after ? added : removed)
        .push_back({qt(reduction.model.value(weight->value).name),
                    {},
                    Page::describe((weight->after ? weight->after : weight->before)->tensor)});
  }
  page.list(Page::tr("Weights added"), added, [&](const PageWriter::Cell& cell) { page.paragraph(cell); });
  page.list(Page::tr("Weights removed"), removed,
            [&](const PageWriter::Cell& cell) { page.paragraph(cell); });
}

}  // namespace gw

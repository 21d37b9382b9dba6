#include "ui/graph/inspector/inspector_page.h"

#include "core/base/text.h"
#include "core/stages/story.h"
#include "core/tensor/convert.h"
#include "ui/common/text.h"

namespace gw {

Side InspectorPage::sideOf(NodeId id) const {
  return !reduced || reduced->provenance.isOriginal(id) ? Side::Before : Side::After;
}

PageWriter::Cell InspectorPage::linkTo(NodeId id) const {
  const Model& model = document.modelOf(id);
  return {qt(model.node(id).opType), QString("node:%1").arg(id.index), qt(model.labelOf(id))};
}

PageWriter::Cell InspectorPage::linkTo(std::size_t rewrite) const {
  return {qt(titleOfRule(reduced->journal[rewrite].rule)), QString("rewrite:%1").arg(rewrite),
          QString("%1 %2").arg(nounOfEntries()).arg(rewrite + 1)};
}

QString InspectorPage::nounOfEntries() const {
  if (reduced->isComparison()) return tr("Difference");
  return reduced->id() == StageId::Edited ? tr("Edit") : tr("Rewrite");
}

void InspectorPage::nodes(const QString& heading, const std::vector<NodeId>& ids) {
  list(heading, ids, [&](NodeId id) { paragraph(linkTo(id)); });
}

void InspectorPage::properties(const QString& heading, const Properties& all) {
  list(heading, all, [&](const auto& property) { paragraph({qt(property.first), {}, qt(property.second)}); });
}

void InspectorPage::editLinks() {
  std::vector<Cell> cells;
  for (QAction* action : actions.edits())
    cells.push_back(actionLink(action->text().remove('&').replace(' ', QChar::Nbsp), action));
  if (cells.empty()) return;
  section(tr("Edit"));
  links(cells);
}

void InspectorPage::measuredSizes() {
  const std::string sizes = formatBindings(document.analysis().costs()->sizes);
  if (!sizes.empty()) hint(tr("Measured with %1.").arg(qt(sizes)));
}

QString InspectorPage::count(std::int64_t number) {
  return qt(formatCount(number));
}

QString InspectorPage::describe(const Tensor& tensor) {
  constexpr std::int64_t kMostElements = 8;
  const std::string elements = tensor.count() <= kMostElements ? formatElements(tensor, kMostElements) : "";
  return qt(nameOf(tensor.type()) + ' ' + formatShape(tensor.shape()) + " · " +
            (elements.empty() ? formatBytes(tensor.byteSize()) : elements));
}

}  // namespace gw

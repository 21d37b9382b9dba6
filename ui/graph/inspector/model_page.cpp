#include "core/base/text.h"
#include "ui/common/text.h"
#include "ui/graph/inspector/inspector_page.h"
#include "ui/graph/panels/cost_text.h"
#include "ui/graph/panels/rewrite_text.h"

namespace gw {
namespace {

using Page = InspectorPage;

void writeHeader(Page& page) {
  const ModelHeader& header = page.before.model.header();
  page.section(Page::tr("Model"));
  const QString producer = qt(header.producerName + ' ' + header.producerVersion).trimmed();
  if (!producer.isEmpty()) page.row(Page::tr("Producer"), {producer});
  page.row(Page::tr("IR version"), {QString::number(header.irVersion)});
  page.row(Page::tr("Opsets"), {qt(join(header.opsets, "\n", [](const Opset& opset) {
             return (opset.domain.empty() ? "ai.onnx" : opset.domain) + ' ' + std::to_string(opset.version);
           }))});
}

void writeChoices(Page& page) {
  const ReduceOptions& options = page.document.recipe().reduce;
  int index = 0;
  page.list(Page::tr("Vetoes"), std::vector(options.vetoes.begin(), options.vetoes.end()),
            [&](const Veto& veto) {
              page.paragraph({Page::tr("Allow “%1” again").arg(titleOfRule(veto.rule)),
                              QString("veto:%1").arg(index++), qt(veto.tensor)});
            });
  const std::set<NodeId> pinned = page.document.recipe().pinnedIn(page.before.model);
  page.nodes(Page::tr("Pinned"), {pinned.begin(), pinned.end()});
}

void writeSize(Page& page) {
  const ModelStatistics& before = page.before.statistics;
  const ModelStatistics* after = page.reduced ? &page.reduced->statistics : nullptr;
  const QString unknown = "–";
  page.section(Page::tr("Size"));
  page.comparison({}, Page::tr("Before"), Page::tr("After"), true);
  page.comparison(Page::tr("Nodes"), Page::count(before.nodes), after ? Page::count(after->nodes) : unknown);
  page.comparison(Page::tr("Weights"), qt(formatBytes(before.weightBytes)),
                  after ? qt(formatBytes(after->weightBytes)) : unknown);
  if (const Costs* costs = page.document.analysis().costs()) {
    page.comparison(Page::tr("Parameters"), parametersText(costs->before.total),
                    parametersText(costs->after.total));
    page.comparison(Page::tr("FLOPs"), totalFlopsText(costs->before), totalFlopsText(costs->after));
    page.comparison(Page::tr("Time"), timeText(costs->before.total), timeText(costs->after.total));
    page.measuredSizes();
  }
}

void writeOperators(Page& page) {
  using Counts = std::pair<std::int64_t, std::int64_t>;
  std::map<std::string, Counts> operators;
  for (const auto& [name, number] : page.before.statistics.nodesByOperator) operators[name].first = number;
  if (page.reduced) {
    for (const auto& [name, number] : page.reduced->statistics.nodesByOperator)
      operators[name].second = number;
  }
  std::vector<std::pair<std::string, Counts>> sorted(operators.begin(), operators.end());
  std::ranges::stable_sort(sorted, std::greater<>(), [](const auto& entry) { return entry.second; });
  double largest = 1;
  for (const auto& [name, numbers] : sorted)
    largest = std::max(largest, static_cast<double>(std::max(numbers.first, numbers.second)));
  page.section(Page::tr("Operators before and after"));
  for (const auto& [name, numbers] : sorted) {
    page.bars(
        qt(name), {Page::count(numbers.first), static_cast<double>(numbers.first) / largest},
        {page.reduced ? Page::count(numbers.second) : "–", static_cast<double>(numbers.second) / largest});
  }
}

}  // namespace

void writeModelPage(Page& page) {
  page.title(qt(page.before.source.displayName()));
  page.hint(Page::tr("Click a node or a rewrite to inspect it."));
  if (page.document.isComparing()) {
    page.section(Page::tr("Compared with"));
    const std::filesystem::path& other = page.document.recipe().comparedWith;
    page.paragraph({other.empty() ? Page::tr("The edited model") : qt(other.filename().string())});
    std::vector<PageWriter::Cell> links{
        page.actionLink(Page::tr("Back to the reduction"), page.actions.stopComparing)};
    for (QAction* stage : page.actions.stages) {
      if (stage->isEnabled()) links.push_back(page.actionLink(stage->text().remove('&'), stage));
    }
    page.links(links);
  } else {
    writeChoices(page);
  }
  writeSize(page);
  writeOperators(page);
  writeHeader(page);
  page.properties(Page::tr("Metadata"), metadataOf(page.before.model));
}

}  // namespace gw

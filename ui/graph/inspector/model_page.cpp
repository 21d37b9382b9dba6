#include "core/base/text.h"
#include "core/stages/story.h"
#include "ui/common/text.h"
#include "ui/graph/inspector/inspector_page.h"
#include "ui/graph/panels/cost_text.h"

namespace gw {
namespace {

using Page = InspectorPage;

void writePorts(Page& page, PortSide side) {
  const Model& model = page.before.model;
  const SizeAliases aliases(model);
  const std::shared_ptr<const FactTable> facts = page.document.analysis().facts(Side::Before);
  std::vector<Port> ports = model.graph().ports(side);
  const auto weights = std::erase_if(
      ports, [&](const Port& port) { return side == PortSide::Input && model.value(port.value).weight; });
  page.list(side == PortSide::Input ? Page::tr("Inputs") : Page::tr("Outputs"), ports, [&](const Port& port) {
    const std::string& name = model.value(port.value).name;
    const bool isInferred = facts && side == PortSide::Output && facts->of(port.value).shape;
    page.paragraph({qt(name), Page::portLink(name),
                    qt(aliases.format(isInferred ? facts->of(port.value).tensorType() : port.declared))});
  });
  std::vector<std::string> legend;
  for (const std::string& name :
       side == PortSide::Input ? namedDims(inputTypes(model)) : std::vector<std::string>()) {
    if (!aliases.aliasOf(name).empty()) legend.push_back(aliases.aliasOf(name) + " = " + name);
  }
  if (!legend.empty()) page.hint(qt(join(legend, ", ")));
  if (weights > 0)
    page.hint(Page::tr("Also listed as inputs: %1.")
                  .arg(qt(formatCount(static_cast<std::int64_t>(weights), "weight"))));
}

void writeHeader(Page& page) {
  const ModelHeader& header = page.before.model.header();
  page.section(Page::tr("Model"));
  const QString producer = qt(header.producerName + ' ' + header.producerVersion).trimmed();
  if (!producer.isEmpty()) page.row(Page::tr("Producer"), {producer});
  page.row(Page::tr("IR version"), {QString::number(header.irVersion)});
}

void writeChoices(Page& page) {
  const ReduceOptions& options = page.document.recipe().reduce;
  int index = 0;
  page.list(Page::tr("Vetoes"), std::vector(options.vetoes.begin(), options.vetoes.end()),
            [&](const Veto& veto) {
              page.paragraph({Page::tr("Allow “%1” again").arg(qt(titleOfRule(veto.rule))),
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
    const auto text = [&](std::optional<std::int64_t> bytes) {
      return bytes ? qt(formatBytes(*bytes)) : unknown;
    };
    const auto& [first, second] = costs->footprints;
    if (second.fileBytes) page.comparison(Page::tr("File"), text(first.fileBytes), text(second.fileBytes));
    if (second.arenaBytes)
      page.comparison(Page::tr("Arena"), text(first.arenaBytes), text(second.arenaBytes));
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
  const auto describe = [](const Opset& opset) {
    return (opset.domain.empty() ? "opset" : opset.domain) + ' ' + std::to_string(opset.version);
  };
  page.title(qt(page.before.source.displayName()),
             qt(join(page.before.model.header().opsets, ", ", describe)));
  writeMeasurement(page);
  writePorts(page, PortSide::Input);
  writePorts(page, PortSide::Output);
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

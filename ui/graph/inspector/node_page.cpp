#include <map>
#include <set>

#include "core/base/overloaded.h"
#include "core/base/text.h"
#include "core/compare/pairing.h"
#include "core/edit/names.h"
#include "core/graph/traversal.h"
#include "core/ops/descriptions.h"
#include "core/ops/registry.h"
#include "core/stages/story.h"
#include "core/tensor/convert.h"
#include "ui/common/text.h"
#include "ui/graph/document/rewrite_choices.h"
#include "ui/graph/document/selected.h"
#include "ui/graph/inspector/inspector_page.h"
#include "ui/graph/panels/cost_text.h"
#include "ui/graph/panes/view_moves.h"

namespace gw {
namespace {

using Page = InspectorPage;

constexpr std::int64_t kMostElements = 16;

QString describe(const Model& model, const Attribute& attribute) {
  return std::visit(
      Overloaded{
          [](std::monostate) { return Page::tr("a type or a sparse tensor"); },
          [](std::int64_t number) { return QString::number(number); },
          [](float number) { return qt(formatNumber(roundToDigits(number, 7))); },
          [](const std::string& text) { return qt(text); },
          [](const StoredTensorPtr& stored) { return Page::describe(stored->tensor); },
          [](const std::vector<StoredTensorPtr>& all) { return qt(formatCount(std::ssize(all), "tensor")); },
          [](const std::vector<GraphId>& all) { return qt(formatCount(std::ssize(all), "graph")); },
          [&](GraphId id) {
            return qt("graph of " + formatCount(std::ssize(sortedNodes(model, id)), "node"));
          },
          []<class T>(const std::vector<T>& items) {
            return qt(formatElements(Tensor::list(items), kMostElements));
          }},
      attribute.content);
}

std::vector<NodeId> readersOf(const Model& model, const std::vector<ValueId>& values) {
  std::set<NodeId> readers;
  for (const ValueId value : values) {
    if (value)
      std::ranges::transform(model.value(value).uses, std::inserter(readers, readers.end()), &Use::node);
  }
  return {readers.begin(), readers.end()};
}

PageWriter::Cell cellOf(const Page& page, Side side, ValueId id, NodeId self) {
  const Value& value = page.modelOf(side).value(id);
  PageWriter::Cell cell{qt(value.name)};
  if (value.producer && value.producer != self) cell.link = page.linkTo(value.producer).link;
  if (value.producer == self && value.uses.size() == 1) cell.link = page.linkTo(value.uses[0].node).link;
  const bool isPort = value.producer == self ? !value.outputOf.empty() : value.isInput;
  if (isPort && value.graph == Model::kMainGraph) cell.link = Page::portLink(value.name);
  if (value.weight || fixedTensorOf(page.modelOf(side), id)) cell.link = Page::weightLink(side, id);
  if (const auto& facts = page.document.analysis().facts(side)) {
    const Facts& known = facts->of(id);
    cell.detail = known.constant ? Page::describe(*known.constant) : qt(known.tensorType().toString());
    if (known.isDeclared) cell.detail += Page::tr(" (declared)");
    if (known.elements)
      cell.detail +=
          qt(" · [" + join(*known.elements, ", ", [](const Dim& size) { return size.toString(); }) + "]");
  }
  if (value.weight) cell.detail = Page::describe(value.weight->tensor);
  return cell;
}

void writeActions(Page& page) {
  const GraphDocument& document = page.document;
  std::vector<PageWriter::Cell> links;
  if (canOpenSelection(document))
    links.push_back(page.actionLink(document.selection().group ? Page::tr("Expand") : Page::tr("Step in"),
                                    page.actions.open));
  if (page.actions.showValues->isEnabled())
    links.push_back(page.actionLink(Page::tr("Values"), page.actions.showValues));
  links.push_back(page.actionLink(Page::tr("Focus"), page.actions.focus));
  if (document.shownStage() == StageId::Reduced)
    links.push_back(page.actionLink(
        arePinned(document, selectedOriginals(document)) ? Page::tr("Unpin") : Page::tr("Pin"),
        page.actions.pin));
  if (canVeto(document)) links.push_back(page.actionLink(Page::tr("Veto"), page.actions.veto));
  links.push_back(page.actionLink(Page::tr("Extract…"), page.actions.extract));
  page.links(links);
}

void writeNewInputs(Page& page, NodeId id) {
  const Model& result = page.modelOf(Side::After);
  const Node& node = result.node(id);
  page.section(page.reduced->id() == StageId::Reduced ? Page::tr("After reduction") : Page::tr("Afterwards"));
  for (std::size_t index = 0; index < std::min(node.inputs.size(), Page::kMostListed); ++index) {
    const ValueId now = node.inputs[index];
    const bool differs = now != page.before.model.node(id).inputs[index] ||
                         (now && result.value(now).weight != page.before.model.value(now).weight);
    if (differs)
      page.row(qt(inputNameOf(page.before.model, node, index)), cellOf(page, Side::After, now, id));
  }
  if (!node.subgraphs().empty())
    page.paragraph({Page::tr("Rewrites inside its subgraphs are in the list too.")});
}

void writeFate(Page& page, NodeId id) {
  const Provenance& provenance = page.reduced->provenance;
  if (const auto rewrite = provenance.addedBy(id)) {
    page.section(Page::tr("Added by"));
    page.paragraph(page.linkTo(*rewrite));
    page.nodes(Page::tr("Came from"), provenance.inOriginal(id));
  }
  if (const auto rewrite = provenance.removedBy(id)) {
    page.section(Page::tr("Removed by"));
    page.paragraph(page.linkTo(*rewrite));
    page.nodes(Page::tr("Went into"), provenance.inResult(id));
  }
  if (provenance.fateOf(id) == Fate::Changed) writeNewInputs(page, id);
  std::vector<NearMiss> misses;
  for (const auto& [root, own] : page.reduced->nearMisses)
    std::ranges::copy_if(own, std::back_inserter(misses), [&, isRoot = root == id](const NearMiss& miss) {
      return isRoot || std::ranges::count(miss.pattern, id) > 0;
    });
  page.list(Page::tr("Why it stayed"), misses, [&](const NearMiss& miss) {
    page.paragraph({Page::tr("Because %1.").arg(qt(miss.reason)), {}, qt(titleOfRule(miss.rule))});
  });
}

void writeOperator(Page& page, const Model& model, const Node& node) {
  page.section(Page::tr("Operator"));
  if (operatorOf(model, node).definition) page.paragraph({qt(descriptionOf(node.opType))});
  std::vector<const OperatorClass*> lineage = operatorOf(model, node).operatorClass->lineage();
  std::erase_if(lineage, [&](const OperatorClass* one) {
    return one == &classes::kOperator || one->name == node.opType;
  });
  if (!lineage.empty())
    page.row(Page::tr("Class"),
             {qt(join(lineage, ", ", [](const OperatorClass* one) { return std::string(one->name); }))});
  const std::optional<std::int64_t> opset = versionOf(model.header().opsets, node.domain);
  page.row(Page::tr("Opset"), {(node.isStandard() ? "ai.onnx" : qt(node.domain)) +
                               (opset ? QString(" %1").arg(*opset) : Page::tr(", not imported"))});
  if (node.graph != Model::kMainGraph) page.row(Page::tr("Subgraph"), {qt(model.graph(node.graph).name)});
}

void writeCost(Page& page, NodeId id) {
  const ModelCost* all = page.document.analysis().cost(page.sideOf(id));
  if (!all || !all->nodes.contains(id)) return;
  const Cost& cost = all->nodes.at(id);
  page.section(Page::tr("Cost"));
  page.row(Page::tr("Parameters"), {Page::count(cost.parameters)});
  page.row(Page::tr("FLOPs"), {flopsText(cost)});
  page.row(Page::tr("Time"), {timeText(cost)});
  page.row(Page::tr("Result"), {cost.bytes ? qt(formatBytes(static_cast<std::int64_t>(*cost.bytes))) : "?"});
  page.measuredSizes();
}

void writePort(Page& page, Side side, ValueId id) {
  const Model& model = page.modelOf(side);
  const Value& value = model.value(id);
  const Graph& graph = model.graph(value.graph);
  const std::vector<Port>& ports = value.isInput ? graph.inputs : graph.outputs;
  const auto port = std::ranges::find(ports, id, &Port::value);
  QString role = value.isInput ? Page::tr("Input") : Page::tr("Output");
  if (value.graph == Model::kMainGraph)
    role = value.isInput ? Page::tr("Model input") : Page::tr("Model output");
  page.title(qt(value.name), port == ports.end() ? Page::tr("From an enclosing graph") : role);
  if (port != ports.end()) {
    page.section(Page::tr("Declared type"));
    page.paragraph({qt(port->declared.toString())});
    page.links({page.actionLink(Page::tr("Show its values"), page.actions.showValues)});
  }
  page.editLinks();
  if (value.weight)
    page.row(Page::tr("Default"), {Page::describe(value.weight->tensor), Page::weightLink(side, id)});
  if (value.producer) page.nodes(Page::tr("Produced by"), {value.producer});
  page.nodes(Page::tr("Read by"), readersOf(model, {id}));
}

}  // namespace

void writePortPage(Page& page, const std::string& name) {
  for (const Side side : {Side::Before, Side::After}) {
    const Drawing* drawing = page.document.picture(side).drawing.get();
    if (!drawing || !drawing->ports.contains(name)) continue;
    const ValueId id = drawing->boxes[drawing->ports.at(name).front()].port;
    // An overlay also has the ports that only the second model has.
    const bool isOriginal = side == Side::Before && page.before.model.has(id);
    return writePort(page, isOriginal ? Side::Before : Side::After, id);
  }
  // An input that has a default is drawn inside its readers.
  if (const ValueId id = findTensor(page.before.model, name)) writePort(page, Side::Before, id);
}

void writeEdgePage(Page& page, PickedEdge edge) {
  const Model& model = *page.document.model(edge.side);
  const Value& value = model.value(edge.tensor);
  page.title(qt(value.name), cellOf(page, edge.side, edge.tensor, {}).detail);
  page.links({page.actionLink(Page::tr("Show its values"), page.actions.showValues)});
  if (!page.actions.edits().empty())
    page.hint(Page::tr("Drag the edge onto a node or an input to read that instead."));
  page.editLinks();
  if (value.producer) page.nodes(Page::tr("Produced by"), {value.producer});
  page.nodes(Page::tr("Read by"), readersOf(model, {edge.tensor}));
}

void writeNodePage(Page& page, NodeId id) {
  const Side side = page.sideOf(id);
  const Model& model = page.modelOf(side);
  const Node& node = model.node(id);
  page.title(qt(node.opType), qt(node.name));
  writeActions(page);
  if (const auto& facts = page.document.analysis().facts(side);
      facts && facts->contradictions().contains(id)) {
    page.section(Page::tr("Contradiction"));
    page.paragraph({qt(facts->contradictions().at(id))});
  }
  page.editLinks();
  writeQuantization(page);
  if (page.reduced) writeFate(page, id);
  writeOperator(page, model, node);
  page.list(Page::tr("Attributes"), node.attributes, [&](const Attribute& attribute) {
    const auto* body = std::get_if<GraphId>(&attribute.content);
    page.row(qt(attribute.name),
             {describe(model, attribute), body ? QString("graph:%1").arg(body->index) : QString()});
  });
  std::size_t index = 0;
  page.list(Page::tr("Inputs"), node.inputs, [&](ValueId input) {
    if (input) page.row(qt(inputNameOf(page.before.model, node, index)), cellOf(page, side, input, id));
    ++index;
  });
  page.list(Page::tr("Outputs"), node.outputs, [&](ValueId output) {
    if (output) page.paragraph(cellOf(page, side, output, id));
  });
  writeCost(page, id);
  page.nodes(Page::tr("Read by"), readersOf(model, node.outputs));
  page.properties(Page::tr("Metadata"), metadataOf(node));
  if (!node.docString.empty()) {
    page.section(Page::tr("Notes in the file"));
    page.paragraph({qt(node.docString)});
  }
}

void writeNodesPage(Page& page, const Selection& selection) {
  const std::vector<NodeId> nodes = selection.nodes();
  page.title(qt(formatCount(std::ssize(nodes), "node")), qt(selection.group.value_or("")));
  writeActions(page);
  std::map<std::string, std::int64_t> operators;
  for (const NodeId id : nodes) ++operators[page.document.modelOf(id).node(id).opType];
  std::vector<std::pair<std::string, std::int64_t>> sorted(operators.begin(), operators.end());
  std::ranges::stable_sort(sorted, std::greater<>(), &std::pair<std::string, std::int64_t>::second);
  page.list(Page::tr("Operators"), sorted,
            [&](const auto& entry) { page.comparison(qt(entry.first), {}, Page::count(entry.second)); });
  if (!selection.group) page.nodes(Page::tr("Selected"), nodes);
}

}  // namespace gw

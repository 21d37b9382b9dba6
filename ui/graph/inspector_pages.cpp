#include "ui/graph/inspector_pages.h"

#include <set>

#include <QCoreApplication>

#include "core/base/overloaded.h"
#include "core/base/text.h"
#include "core/graph/traversal.h"
#include "core/ops/input_names.h"
#include "core/ops/registry.h"
#include "core/reduce/rules/standard_sets.h"
#include "core/tensor/convert.h"
#include "ui/common/text.h"
#include "ui/graph/cost_text.h"
#include "ui/graph/page_writer.h"
#include "ui/graph/rewrite_text.h"

namespace gw {
namespace {

constexpr std::size_t kMostListed = 24;
constexpr std::int64_t kMostElements = 8;

QString count(std::int64_t number) {
  return qt(formatCount(number));
}

QString describe(const Tensor& tensor) {
  const std::string elements = tensor.count() <= kMostElements ? formatElements(tensor, kMostElements) : "";
  return qt(nameOf(tensor.type()) + ' ' + formatShape(tensor.shape()) + " · " +
            (elements.empty() ? formatBytes(tensor.byteSize()) : elements));
}

QString describe(const Model& model, const Attribute& attribute) {
  const auto graph = [&](GraphId id) {
    return qt("graph of " + formatCount(std::ssize(sortedNodes(model, id)), "node"));
  };
  const auto list = [](const auto& items) {
    return qt(formatElements(Tensor::list(items), 2 * kMostElements));
  };
  return std::visit(
      Overloaded{
          [](std::monostate) { return QObject::tr("a type or a sparse tensor"); },
          [](std::int64_t number) { return QString::number(number); },
          [](float number) { return qt(formatNumber(roundToDigits(number, 7))); },
          [](const std::string& text) { return qt(text); },
          [](const StoredTensorPtr& stored) { return describe(stored->tensor); },
          [](const std::vector<StoredTensorPtr>& all) { return qt(formatCount(std::ssize(all), "tensor")); },
          [](const std::vector<GraphId>& all) { return qt(formatCount(std::ssize(all), "graph")); }, graph,
          [&]<class T>(const std::vector<T>& items) { return list(items); }},
      attribute.content);
}

class Pages {
  Q_DECLARE_TR_FUNCTIONS(Inspector)

 public:
  explicit Pages(const GraphDocument& document)
      : document_(document), opened_(*document.opened()), reduced_(document.reduced()) {}

  QString write() {
    const Selection& selection = document_.selection();
    if (selection.rewrite) {
      writeRewrite(*selection.rewrite);
    } else if (selection.node) {
      writeNode(selection.node);
    } else if (selection.port) {
      writePort(*selection.port);
    } else {
      writeModel();
    }
    return page_.finish();
  }

 private:
  /// An original node is shown as the file has it, and any other as the reduction made it.
  const Model& modelOf(NodeId id) const {
    return !reduced_ || reduced_->provenance.isOriginal(id) ? opened_.model : reduced_->reduction.model;
  }

  Side sideOf(const Model& model) const { return &model == &opened_.model ? Side::Before : Side::After; }

  PageWriter::Cell linkTo(NodeId id) const {
    const Model& model = modelOf(id);
    return {qt(model.node(id).opType), QString("node:%1").arg(id.index), qt(model.labelOf(id))};
  }

  PageWriter::Cell linkTo(std::size_t rewrite) const {
    return {titleOfRule(reduced_->reduction.journal[rewrite].rule), QString("rewrite:%1").arg(rewrite),
            tr("Rewrite %1").arg(rewrite + 1)};
  }

  template <class Item, class Write>
  void writeList(const QString& title, const std::vector<Item>& items, const Write& writeOne) {
    if (items.empty()) return;
    page_.section(title);
    for (std::size_t index = 0; index < std::min(items.size(), kMostListed); ++index) writeOne(items[index]);
    if (items.size() > kMostListed) page_.hint(tr("and %1 more").arg(count(std::ssize(items) - kMostListed)));
  }

  void writeNodes(const QString& title, const std::vector<NodeId>& nodes) {
    writeList(title, nodes, [&](NodeId id) { page_.paragraph(linkTo(id)); });
  }

  void writeModel() {
    const ModelHeader& header = opened_.model.header();
    page_.title(qt(opened_.source.displayName()));
    page_.hint(tr("Click a node or a rewrite to inspect it."));
    page_.section(tr("Model"));
    if (!header.producer.empty()) page_.row(tr("Producer"), {qt(header.producer)});
    page_.row(tr("IR version"), {QString::number(header.irVersion)});
    page_.row(tr("Opsets"), {qt(join(header.opsets, "\n", [](const Opset& opset) {
                return (opset.domain.empty() ? "ai.onnx" : opset.domain) + ' ' +
                       std::to_string(opset.version);
              }))});

    const ModelStatistics& before = opened_.statistics;
    const ModelStatistics* after = reduced_ ? &reduced_->statistics : nullptr;
    const QString unknown = "–";
    page_.section(tr("Size"));
    page_.comparison({}, tr("Before"), tr("After"), true);
    page_.comparison(tr("Nodes"), count(before.nodes), after ? count(after->nodes) : unknown);
    page_.comparison(tr("Weights"), qt(formatBytes(before.weightBytes)),
                     after ? qt(formatBytes(after->weightBytes)) : unknown);

    if (const Costs* costs = document_.analysis().costs()) {
      page_.comparison(tr("Parameters"), parametersText(costs->before.total),
                       parametersText(costs->after.total));
      page_.comparison(tr("FLOPs"), totalFlopsText(costs->before), totalFlopsText(costs->after));
      page_.comparison(tr("Time"), timeText(costs->before.total), timeText(costs->after.total));
      writeMeasuredSizes();
    }

    std::map<std::string, std::pair<std::int64_t, std::int64_t>> operators;
    for (const auto& [name, number] : before.nodesByOperator) operators[name].first = number;
    for (const auto& [name, number] : (after ? *after : before).nodesByOperator)
      operators[name].second = number;
    std::vector<std::pair<std::string, std::pair<std::int64_t, std::int64_t>>> sorted(operators.begin(),
                                                                                      operators.end());
    std::ranges::stable_sort(sorted, std::greater<>(), [](const auto& entry) { return entry.second; });
    page_.section(tr("Operators"));
    for (const auto& [name, numbers] : sorted)
      page_.comparison(qt(name), count(numbers.first), after ? count(numbers.second) : unknown);
  }

  void writePort(const std::string& name) {
    const Model& model = opened_.model;
    for (const auto* ports : {&model.graph().inputs, &model.graph().outputs}) {
      for (const Port& port : *ports) {
        const Value& value = model.value(port.value);
        if (value.name != name) continue;
        page_.title(qt(name), value.isInput ? tr("Model input") : tr("Model output"));
        page_.section(tr("Declared type"));
        page_.paragraph({qt(port.declared.toString())});
        if (value.weight) page_.row(tr("Default"), {describe(value.weight->tensor)});
        if (value.producer) writeNodes(tr("Produced by"), {value.producer});
        writeNodes(tr("Read by"), readersOf(model, {port.value}));
        return;
      }
    }
  }

  static std::vector<NodeId> readersOf(const Model& model, const std::vector<ValueId>& values) {
    std::set<NodeId> readers;
    for (const ValueId value : values) {
      if (value)
        std::ranges::transform(model.value(value).uses, std::inserter(readers, readers.end()), &Use::node);
    }
    return {readers.begin(), readers.end()};
  }

  PageWriter::Cell cellOf(const Model& model, ValueId id, NodeId self) const {
    const Value& value = model.value(id);
    PageWriter::Cell cell{qt(value.name)};
    if (value.producer && value.producer != self) cell.link = linkTo(value.producer).link;
    if (const auto& facts = document_.analysis().facts(sideOf(model))) {
      const Facts& known = facts->of(id);
      cell.detail = known.constant ? describe(*known.constant) : qt(known.tensorType().toString());
      if (known.elements)
        cell.detail +=
            qt(" · [" + join(*known.elements, ", ", [](const Dim& size) { return size.toString(); }) + "]");
    }
    if (value.weight) cell.detail = describe(value.weight->tensor);
    return cell;
  }

  void writeNode(NodeId id) {
    const Model& model = modelOf(id);
    const Node& node = model.node(id);
    page_.title(qt(node.opType), qt(node.name));
    if (const auto& facts = document_.analysis().facts(sideOf(model));
        facts && facts->contradictions().contains(id)) {
      page_.section(tr("Contradiction"));
      page_.paragraph({qt(facts->contradictions().at(id))});
    }
    if (reduced_) writeFate(id);
    page_.section(tr("Operator"));
    std::vector<const OperatorClass*> lineage = operatorOf(model, node).operatorClass->lineage();
    std::erase_if(lineage, [&](const OperatorClass* one) {
      return one == &classes::kOperator || one->name == node.opType;
    });
    if (!lineage.empty())
      page_.row(tr("Class"),
                {qt(join(lineage, ", ", [](const OperatorClass* one) { return std::string(one->name); }))});
    const std::optional<std::int64_t> opset = versionOf(model.header().opsets, node.domain);
    page_.row(tr("Opset"), {(node.isStandard() ? "ai.onnx" : qt(node.domain)) +
                            (opset ? QString(" %1").arg(*opset) : tr(", not imported"))});
    if (node.graph != Model::kMainGraph) page_.row(tr("Subgraph"), {qt(model.graph(node.graph).name)});

    writeList(tr("Attributes"), node.attributes, [&](const Attribute& attribute) {
      page_.row(qt(attribute.name), {describe(model, attribute)});
    });
    std::size_t index = 0;
    writeList(tr("Inputs"), node.inputs, [&](ValueId input) {
      if (input) page_.row(qt(inputNameOf(node, index)), cellOf(model, input, id));
      ++index;
    });
    writeList(tr("Outputs"), node.outputs, [&](ValueId output) {
      if (output) page_.paragraph(cellOf(model, output, id));
    });
    writeCost(id, sideOf(model));
    writeNodes(tr("Read by"), readersOf(model, node.outputs));
    if (!node.docString.empty()) {
      page_.section(tr("Notes in the file"));
      page_.paragraph({qt(node.docString)});
    }
  }

  void writeMeasuredSizes() {
    const std::string sizes = formatBindings(document_.analysis().costs()->sizes);
    if (!sizes.empty()) page_.hint(tr("Measured with %1.").arg(qt(sizes)));
  }

  void writeCost(NodeId id, Side side) {
    const ModelCost* all = document_.analysis().cost(side);
    if (!all || !all->nodes.contains(id)) return;
    const Cost& cost = all->nodes.at(id);
    page_.section(tr("Cost"));
    page_.row(tr("Parameters"), {count(cost.parameters)});
    page_.row(tr("FLOPs"), {flopsText(cost)});
    page_.row(tr("Time"), {timeText(cost)});
    writeMeasuredSizes();
  }

  void writeFate(NodeId id) {
    const Provenance& provenance = reduced_->provenance;
    if (const auto rewrite = provenance.addedBy(id)) {
      page_.section(tr("Added by"));
      page_.paragraph(linkTo(*rewrite));
      writeNodes(tr("Came from"), provenance.inOriginal(id));
    }
    if (const auto rewrite = provenance.removedBy(id)) {
      page_.section(tr("Removed by"));
      page_.paragraph(linkTo(*rewrite));
      writeNodes(tr("Went into"), provenance.inResult(id));
    }
    if (provenance.changeOf(id) == Change::Changed) writeNewInputs(id);
    if (const auto misses = reduced_->reduction.nearMisses.find(id);
        misses != reduced_->reduction.nearMisses.end()) {
      writeList(tr("Why it stayed"), misses->second, [&](const NearMiss& miss) {
        page_.paragraph({tr("Because %1.").arg(qt(miss.reason)), {}, titleOfRule(miss.rule)});
      });
    }
  }

  void writeNewInputs(NodeId id) {
    const Model& result = reduced_->reduction.model;
    const Node& node = result.node(id);
    page_.section(tr("After reduction"));
    for (std::size_t index = 0; index < std::min(node.inputs.size(), kMostListed); ++index) {
      const ValueId now = node.inputs[index];
      const bool differs = now != opened_.model.node(id).inputs[index] ||
                           (now && result.value(now).weight != opened_.model.value(now).weight);
      if (differs) page_.row(qt(inputNameOf(node, index)), cellOf(result, now, id));
    }
    if (!node.subgraphs().empty())
      page_.paragraph({tr("Rewrites inside its subgraphs are in the list too.")});
  }

  void writeRewrite(std::size_t index) {
    const Reduction& reduction = reduced_->reduction;
    const Rewrite& rewrite = reduction.journal[index];
    page_.title(titleOfRule(rewrite.rule),
                tr("Rewrite %1 of %2")
                    .arg(count(static_cast<std::int64_t>(index) + 1), count(std::ssize(reduction.journal))));
    if (const RuleInfo* rule = findRule(standardSets(), rewrite.rule)) {
      page_.hint(qt(rule->description) + (rule->altersRounding ? tr(" May alter rounding.") : QString()));
    }
    writeNodes(tr("Removed"), rewrite.removedNodes());
    writeNodes(tr("Added"), rewrite.addedNodes());
    writeNodes(tr("Given other inputs"), rewrite.rewiredNodes());
    std::vector<PageWriter::Cell> added;
    std::vector<PageWriter::Cell> removed;
    for (const Edit& edit : rewrite.edits) {
      const auto* weight = std::get_if<edits::Weight>(&edit);
      if (!weight) continue;
      (weight->after ? added : removed)
          .push_back({qt(reduction.model.value(weight->value).name),
                      {},
                      describe((weight->after ? weight->after : weight->before)->tensor)});
    }
    writeList(tr("Weights added"), added, [&](const PageWriter::Cell& cell) { page_.paragraph(cell); });
    writeList(tr("Weights removed"), removed, [&](const PageWriter::Cell& cell) { page_.paragraph(cell); });
  }

  const GraphDocument& document_;
  const OpenedModel& opened_;
  const ReducedModel* reduced_;
  PageWriter page_;
};

}  // namespace

QString inspectorPage(const GraphDocument& document) {
  return document.opened() ? Pages(document).write() : QString();
}

Selection selectionAt(const QUrl& link) {
  const std::size_t index = link.path().toULongLong();
  return link.scheme() == "node" ? Selection{.node = NodeId::at(index)} : Selection{.rewrite = index};
}

}  // namespace gw

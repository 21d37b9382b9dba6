// Edits of a model as a whole.

#include <unordered_map>

#include "core/base/text.h"
#include "core/edit/kinds.h"
#include "core/graph/traversal.h"
#include "core/onnx/model_file.h"
#include "core/ops/upgrades/upgrade.h"

namespace gw::edits {
namespace {

/// Copies the graphs and functions of another model, under names that are still free.
class Grafting {
 public:
  Grafting(Editor& editor, const Model& other)
      : editor_(editor),
        other_(other),
        firstPosition_(static_cast<std::int32_t>(editor.model().nodeIdCount())) {}

  void identify(ValueId theirs, ValueId ours) { values_[theirs] = ours; }
  Port copyOf(Port port) const {
    port.value = values_.at(port.value);
    return port;
  }

  void copyContents(GraphId from, GraphId into) {
    for (const ValueId id : other_.graph(from).values) {
      const Value& value = other_.value(id);
      if (!value.isDefined() || values_.contains(id)) continue;
      values_[id] = editor_.addValue(into, value.name);
      if (value.weight) editor_.setWeight(values_[id], value.weight);
    }
    for (const NodeId id : sortedNodes(other_, from)) {
      Node node = other_.node(id);
      for (std::vector<ValueId>* values : {&node.inputs, &node.outputs})
        std::ranges::transform(*values, values->begin(),
                               [&](ValueId value) { return value ? values_.at(value) : value; });
      for (Attribute& attribute : node.attributes) {
        if (auto* graph = std::get_if<GraphId>(&attribute.content)) *graph = copyGraph(*graph, into);
        if (auto* graphs = std::get_if<std::vector<GraphId>>(&attribute.content))
          std::ranges::transform(*graphs, graphs->begin(),
                                 [&](GraphId graph) { return copyGraph(graph, into); });
      }
      node.graph = into;
      node.position += firstPosition_;
      editor_.addNode(std::move(node));
    }
  }

  GraphId copyGraph(GraphId from, GraphId parent) {
    const GraphId copy = editor_.addGraph(parent);
    editor_.setNotes(copy, {.name = other_.graph(from).name});
    copyContents(from, copy);
    for (const PortSide side : {PortSide::Input, PortSide::Output}) {
      for (const Port& port : other_.graph(from).ports(side)) editor_.addPort(side, copyOf(port), copy);
    }
    return copy;
  }

 private:
  Editor& editor_;
  const Model& other_;
  std::int32_t firstPosition_;
  std::unordered_map<ValueId, ValueId> values_;
};

/// Brings both to the newer of their opsets, and lets the first import what the second does.
void agreeOnOpsets(Editor& editor, Model& other) {
  const std::int64_t newer =
      std::max(versionOf(editor.model().header().opsets, ""), versionOf(other.header().opsets, ""))
          .value_or(0);
  Editor theirs(other);
  raiseOpset(editor, newer);
  raiseOpset(theirs, newer);
  ModelHeader header = editor.model().header();
  for (const Opset& opset : other.header().opsets) {
    const std::optional<std::int64_t> own = versionOf(header.opsets, opset.domain);
    if (own && own != opset.version)
      refuse("the models use versions {} and {} of {}", *own, opset.version, opset.domain);
    if (!own) header.opsets.push_back(opset);
  }
  header.irVersion = std::max(header.irVersion, other.header().irVersion);
  std::ranges::copy(other.header().dataFiles, std::back_inserter(header.dataFiles));
  editor.setHeader(std::move(header));
}

void requireFit(const TensorType& given, const TensorType& wanted) {
  const bool typesDiffer = given.element != ElementType::Undefined && given.element != wanted.element;
  if (typesDiffer || (given.shape && wanted.shape &&
                      !std::ranges::equal(*given.shape, *wanted.shape, std::not_fn(&Dim::differsFrom))))
    refuse("the output is {}, but the other model takes {}", given.toString(), wanted.toString());
}

}  // namespace

void appendModel(Editing& editing) {
  const Model& model = editing.model();
  const std::size_t place = portNamed(model, PortSide::Output, editing.edit["output"]);
  const ValueId joint = model.graph().outputs[place].value;
  Model other = loadModel(editing.edit["model"]);
  const std::vector<Port> inputs = other.graph().inputs;
  if (other.requiredInputs().empty()) refuse("the other model has no input");
  const Port entry = other.requiredInputs().front();
  requireFit(editing.facts().of(joint).shape ? editing.facts().of(joint).tensorType()
                                             : model.graph().outputs[place].declared,
             entry.declared);
  for (std::size_t index = 0; index < other.valueIdCount(); ++index) {
    if (other.value(ValueId::at(index)).pinned)
      refuse("the other model has parts that can only be passed through, such as sparse weights");
  }
  agreeOnOpsets(editing, other);

  Grafting grafting(editing, other);
  grafting.identify(entry.value, joint);
  grafting.copyContents(Model::kMainGraph, Model::kMainGraph);
  for (Function function : other.functions()) {
    if (model.calledFunction(
            {.opType = function.name, .domain = function.domain, .overload = function.overload}))
      refuse("both models define a function '{}'", function.name);
    function.body = grafting.copyGraph(function.body, {});
    editing.addFunction(std::move(function));
  }
  for (const Port& port : inputs) {
    if (port.value != entry.value) editing.addPort(PortSide::Input, grafting.copyOf(port));
  }
  std::vector<Port> outputs = model.graph().outputs;
  auto at = outputs.erase(outputs.begin() + static_cast<std::ptrdiff_t>(place));
  for (const Port& port : other.graph().outputs) {
    const Port copy = grafting.copyOf(port);
    if (copy.value != joint && !editing.value(joint).isInput &&
        other.value(port.value).name == editing.edit["output"])
      editing.passNameOn(joint, copy.value, "_joint");
    at = outputs.insert(at, copy) + 1;
  }
  editing.setPorts(PortSide::Output, outputs);
}

void setMetadata(Editing& editing) {
  const std::string& key = editing.edit["key"];
  const std::string& text = editing.edit["value"];
  ModelHeader header = editing.model().header();
  const std::map<std::string, std::string*> own{
      {"description", &header.description}, {"producer", &header.producerName}, {"domain", &header.domain}};
  const bool isListed = std::ranges::count(header.properties, key, &Property::key) > 0;
  if (own.contains(key) && !isListed) {
    *own.at(key) = text;
  } else if (!text.empty()) {
    return editing.setProperty(key, text);
  } else if (std::erase_if(header.properties,
                           [&](const Property& property) { return property.key == key; }) == 0) {
    failUsage("the metadata have no entry '{}'", key);
  }
  editing.setHeader(std::move(header));
}

void convertOpset(Editing& editing) {
  const std::int64_t version = editing.number("version", kOldestOpset, kNewestOpset);
  if (version < editing.opset())
    failUsage("the model has opset {}, and only a newer one is possible", editing.opset());
  raiseOpset(editing, version);
}

}  // namespace gw::edits

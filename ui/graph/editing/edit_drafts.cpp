#include "ui/graph/editing/edit_drafts.h"

#include "core/base/text.h"
#include "core/compare/pairing.h"
#include "core/edit/names.h"
#include "core/ops/registry.h"
#include "ui/graph/document/selected.h"

namespace gw {
namespace {

bool isAmong(std::string_view kind, std::initializer_list<std::string_view> kinds) {
  return std::ranges::count(kinds, kind) > 0;
}

std::vector<ValueId> inputsOf(const Model& model, NodeId id, bool areWeights) {
  std::vector<ValueId> inputs;
  std::ranges::copy_if(model.node(id).inputs, std::back_inserter(inputs), [&](ValueId input) {
    return input && (model.value(input).weight || fixedTensorOf(model, input)) == areWeights;
  });
  return inputs;
}

bool hasAttributes(const Model& model, const Node& node) {
  const BoundOperator op = operatorOf(model, node);
  return !node.attributes.empty() ||
         (op.definition &&
          std::ranges::any_of(op.definition->attributes.entries(),
                              [&](const AttributeSpec& spec) { return spec.existsAt(op.opset); }));
}

std::vector<std::string> namesOf(const Model& model, const std::vector<ValueId>& values) {
  std::vector<std::string> names;
  std::ranges::transform(values, std::back_inserter(names), [&](ValueId id) { return model.value(id).name; });
  return names;
}

/// The names of ports that were cut away, which the new ones often inherit, and then the usual ones.
std::vector<std::string> freeNames(const Model& opened, const Model& edited) {
  std::vector<std::string> names = namesFor(opened, EditParameter::Type::Output);
  names.insert(names.end(), {"input", "image", "output", "logits", "features"});
  std::set<std::string> seen;
  std::erase_if(
      names, [&](const std::string& name) { return findTensor(edited, name) || !seen.insert(name).second; });
  return names;
}

std::vector<std::string> countingFrom(std::int64_t first, std::int64_t last) {
  std::vector<std::string> numbers;
  for (std::int64_t number = first; number <= last; ++number) numbers.push_back(std::to_string(number));
  return numbers;
}

}  // namespace

EditSubject::EditSubject(const GraphDocument& document) {
  if (!document.opened() || document.isShowingAside() || !document.recipe().comparedWith.empty()) return;
  model = &document.edited()->model;
  const Selection& selection = document.selection();
  const auto isThere = [&](NodeId id) { return model->has(id) && model->node(id).present; };
  const std::vector<NodeId> nodes = document.isComparing() ? selection.nodes() : selectedOriginals(document);
  if (nodes.size() == 1 && !selection.group && isThere(nodes.front())) {
    node = nodes.front();
    tensor = model->node(node).firstOutput();
  } else if (selection.edge) {
    tensor = selection.edge->tensor;
    if (isThere(selection.edge->reader)) reader = selection.edge->reader;
  } else if (selection.port) {
    tensor = findTensor(*model, *selection.port);
    isInput = tensor && model->value(tensor).isInput;
    isOutput = tensor && !isInput;
  }
  // Edits name nothing inside a function, whose names recur in every other.
  GraphId root =
      model->has(tensor) && model->value(tensor).isDefined() ? model->value(tensor).graph : GraphId();
  while (root && model->graph(root).parent) root = model->graph(root).parent;
  if (root != Model::kMainGraph) std::tie(node, tensor) = std::pair(NodeId(), ValueId());
}

bool EditSubject::suits(std::string_view kind) const {
  if (!tensor) return false;
  if (isAmong(kind, {"rename", "insert"})) return true;
  const bool isMain = model->value(tensor).graph == Model::kMainGraph;
  if (isInput) return isMain && isAmong(kind, {"input-shape", "port-type", "fix-input", "image-input"});
  if (isOutput)
    return isMain && isAmong(kind, {"port-type", "remove-output", "move-output", "append", "classes"});
  if (isAmong(kind, {"add-output", "cut-after"})) return isMain && model->value(tensor).outputOf.empty();
  if (!node) return kind == "connect" || (kind == "cut-at" && isMain && !model->value(tensor).isInput);
  const std::vector<ValueId> data = inputsOf(*model, node, false);
  if (kind == "cut-at") return isMain && !data.empty() && !model->value(data.front()).isInput;
  if (isAmong(kind, {"remove", "connect"})) return !data.empty();
  if (isAmong(kind, {"weight", "free-constant"})) return !inputsOf(*model, node, true).empty();
  return kind == "rename-node" || (kind == "attribute" && hasAttributes(*model, model->node(node)));
}

Edit EditSubject::draft(std::string_view kind) const {
  Edit edit{std::string(kind)};
  if (kind == "keep-outputs") edit.set("tensors", join(namesFor(*model, EditParameter::Type::Output), ", "));
  if (!suits(kind)) return edit;
  const bool isOnInput = node && isAmong(kind, {"cut-at", "connect", "weight", "free-constant"});
  const ValueId meant =
      isOnInput ? inputsOf(*model, node, isAmong(kind, {"weight", "free-constant"})).front() : tensor;
  for (const EditParameter& parameter : editKindNamed(kind).parameters) {
    if (isAmong(parameter.name, {"tensor", "input", "output", "port"}))
      edit.set(parameter.name, model->value(meant).name);
    if (parameter.name == "node") edit.set("node", referenceTo(*model, node));
    if (parameter.name == "reader" && (isOnInput || reader))
      edit.set("reader", referenceTo(*model, isOnInput ? node : reader));
  }
  return edit;
}

std::vector<std::string> suggestionsFor(const GraphDocument& document, const Edit& edit,
                                        const EditParameter& parameter) {
  const Model& model = document.edited()->model;
  const EditSubject subject(document);
  if (parameter.name == "tensor" && subject.node && subject.suits(edit.kind) &&
      isAmong(edit.kind, {"weight", "free-constant", "connect"}))
    return namesOf(model, inputsOf(model, subject.node, edit.kind != "connect"));
  if (edit.kind == "rename" && parameter.name == "to") return freeNames(document.opened()->model, model);
  if (parameter.name == "version")
    return countingFrom(
        std::clamp(versionOf(model.header().opsets, "").value_or(0), kOldestOpset, kNewestOpset) + 1,
        kNewestOpset);
  if (parameter.name == "place") return countingFrom(1, std::ssize(model.graph().outputs));
  if (parameter.name == "mean") return {"0.485, 0.456, 0.406", "0.5", "0"};
  if (parameter.name == "std") return {"0.229, 0.224, 0.225", "0.5", "1"};
  std::vector<std::string> names = namesFor(model, parameter.type);
  if (parameter.name == "key") {
    std::ranges::transform(model.header().properties, std::back_inserter(names), &Property::key);
    names.insert(names.end(), {"description", "producer", "domain"});
  }
  for (const Port& port : parameter.name == "shape" ? model.graph().inputs : std::vector<Port>()) {
    Dims shape = port.declared.shape.value_or(Dims());
    if (model.value(port.value).name != edit["input"] || shape.empty()) continue;
    for (const Dim& batch : {Dim(shape.front()), shape.front().number() ? Dim::named("batch") : Dim(1)}) {
      shape.front() = batch;
      names.push_back(
          join(shape, ", ", [](const Dim& size) { return size.name().value_or(size.toString()); }));
    }
  }
  return names;
}

}  // namespace gw

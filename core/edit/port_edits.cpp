// Edits of what a model takes and gives.

#include "core/base/text.h"
#include "core/edit/kinds.h"
#include "core/edit/size_repair.h"
#include "core/edit/typed_text.h"
#include "core/graph/builder.h"
#include "core/graph/traversal.h"

namespace gw::edits {
namespace {

void declareShape(Editing& editing, const Edit& edit) {
  const std::size_t index = portNamed(editing.model(), PortSide::Input, edit["input"]);
  const Port& port = editing.model().graph().inputs[index];
  const Dims shape = parseDims(edit["shape"]);
  if (port.declared.element == ElementType::Undefined) refuse("'{}' is not a tensor", edit["input"]);
  if (editing.value(port.value).weight)
    refuse("'{}' has a default value, which has the old shape", edit["input"]);
  editing.declare(PortSide::Input, index, {port.declared.element, shape});
}

/// A name may have a comma in it.
std::vector<std::string> tensorsListedIn(const Model& model, const std::string& list) {
  std::vector<std::string> names;
  for (std::size_t start = 0; start < list.size();) {
    const auto nameUpTo = [&](std::size_t end) {
      return std::string(trimmed(std::string_view(list).substr(start, end - start)));
    };
    const std::size_t first = std::min(list.find(',', start), list.size());
    std::size_t end = first;
    while (end < list.size() && !findTensor(model, nameUpTo(end)))
      end = std::min(list.find(',', end + 1), list.size());
    if (!findTensor(model, nameUpTo(end))) end = first;
    if (!nameUpTo(end).empty()) names.push_back(nameUpTo(end));
    start = end + 1;
  }
  return names;
}

void setOutputs(Editing& editing, const std::vector<Port>& outputs) {
  if (outputs.empty()) refuse("the model would have no output");
  std::set<ValueId> seen;
  for (const Port& port : outputs) {
    if (!seen.insert(port.value).second)
      refuse("'{}' would be an output twice", editing.value(port.value).name);
  }
  editing.setPorts(PortSide::Output, outputs);
}

/// Its node, if it has one, goes on with a result that nothing reads.
void turnIntoInput(Editing& editing, ValueId id) {
  const Port port = editing.portFor(id);
  if (editing.value(id).isInput) refuse("'{}' is an input already", editing.value(id).name);
  if (const NodeId producer = editing.value(id).producer) {
    Node node = editing.node(producer);
    const auto isNeeded = [&](ValueId output) {
      return output && output != id && editing.value(output).isUsed();
    };
    if (std::ranges::any_of(node.outputs, isNeeded)) {
      std::ranges::replace(node.outputs, id,
                           editing.addValue(Model::kMainGraph, editing.value(id).name + "_unused"));
      editing.replace(producer, std::move(node));
    } else {
      editing.remove(producer);
    }
  } else {
    editing.setWeight(id, nullptr);
  }
  editing.addPort(PortSide::Input, port);
  editing.dropUnneeded();
}

}  // namespace

void setInputShape(Editing& editing) {
  const Model& model = editing.model();
  std::vector<TensorType> old = inputTypes(model);
  declareShape(editing, editing.edit);
  for (const Edit& next : editing.shapesThatFollow) {
    try {
      declareShape(editing, next);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): it fails again in its own turn
    }
  }
  // Only a number can have been written in.
  const std::vector<TensorType> now = inputTypes(model);
  bool movesNumbers = false;
  for (std::size_t input = 0; input < old.size(); ++input) {
    if (!old[input].shape || old[input].shape->size() != now[input].shape.value_or(Dims()).size())
      old[input] = now[input];
    for (std::size_t axis = 0; old[input].shape && axis < old[input].shape->size(); ++axis) {
      Dim& size = (*old[input].shape)[axis];
      if (!size.number()) size = (*now[input].shape)[axis];
    }
    movesNumbers = movesNumbers || old[input] != now[input];
  }
  if (!movesNumbers) return;
  FactTable before(model, KnownSizes{old});
  before.inferAll();
  repairSizes(editing, before);
}

void renameTensor(Editing& editing) {
  const ValueId id = editing.tensor();
  const ValueId namesake = findTensor(editing.model(), editing.edit["to"]);
  if (namesake && namesake != id) refuse("another tensor is called '{}'", editing.edit["to"]);
  editing.renameWithNotes(id, editing.edit["to"]);
  if (editing.value(id).producer) editing.creditTo(editing.value(id).producer);
}

void keepOutputs(Editing& editing) {
  std::vector<Port> outputs;
  for (const std::string& name : tensorsListedIn(editing.model(), editing.edit["tensors"]))
    outputs.push_back(editing.portFor(editing.mainTensor(name)));
  setOutputs(editing, outputs);
  editing.dropUnneeded();
}

void addOutput(Editing& editing) {
  std::vector<Port> outputs = editing.model().graph().outputs;
  outputs.push_back(editing.portFor(editing.mainTensor(editing.edit["tensor"])));
  setOutputs(editing, outputs);
}

void removeOutput(Editing& editing) {
  editing.removePort(PortSide::Output, portNamed(editing.model(), PortSide::Output, editing.edit["output"]));
  if (editing.model().graph().outputs.empty()) refuse("the model would have no output");
  editing.dropUnneeded();
}

void moveOutput(Editing& editing) {
  std::vector<Port> outputs = editing.model().graph().outputs;
  const auto from = outputs.begin() + static_cast<std::ptrdiff_t>(portNamed(editing.model(), PortSide::Output,
                                                                            editing.edit["output"]));
  const std::int64_t place = editing.number("place", 1, std::ssize(outputs));
  const Port moved = std::move(*from);
  outputs.erase(from);
  outputs.insert(outputs.begin() + place - 1, moved);
  editing.setPorts(PortSide::Output, outputs);
}

void cutBefore(Editing& editing) {
  turnIntoInput(editing, editing.mainTensor(editing.edit["tensor"]));
}

void cutAfter(Editing& editing) {
  const Model& model = editing.model();
  const ValueId cut = editing.mainTensor(editing.edit["tensor"]);
  std::set<ValueId> below{cut};
  const auto isBelow = [&](ValueId value) { return below.contains(value); };
  for (const NodeId id : sortedNodes(model)) {
    const Node& node = model.node(id);
    if (std::ranges::any_of(dependencies(model, node), isBelow))
      below.insert(node.outputs.begin(), node.outputs.end());
  }
  std::vector<Port> outputs = model.graph().outputs;
  const auto place = std::ranges::find_if(outputs, isBelow, &Port::value) - outputs.begin();
  std::erase_if(outputs, [&](const Port& port) { return isBelow(port.value); });
  outputs.insert(outputs.begin() + place, editing.portFor(cut));
  setOutputs(editing, outputs);
  editing.dropUnneeded();
}

void fixInput(Editing& editing) {
  const std::size_t index = portNamed(editing.model(), PortSide::Input, editing.edit["input"]);
  const Port port = editing.model().graph().inputs[index];
  Tensor values = parseTensor(editing.edit["values"], port.declared);
  const Dims shape = toDims(values.shape());
  if (!std::ranges::equal(port.declared.shape.value_or(shape), shape, std::not_fn(&Dim::differsFrom)))
    refuse("'{}' is {}, but the values are {}", editing.edit["input"], formatDims(*port.declared.shape),
           formatShape(values.shape()));
  editing.removePort(PortSide::Input, index);
  editing.setWeight(port.value, store(std::move(values)));
}

void freeConstant(Editing& editing) {
  const ValueId id = editing.mainTensor(editing.edit["tensor"]);
  if (!editing.constant(id)) refuse("'{}' is not a constant", editing.edit["tensor"]);
  turnIntoInput(editing, id);
}

void setPortType(Editing& editing) {
  const Model& model = editing.model();
  const std::optional<ElementType> type = elementTypeNamed(lowerCase(trimmed(editing.edit["type"])));
  if (!type || !isNumeric(*type))
    failUsage("the type must be one of {}", join(namesFor(model, EditParameter::Type::ElementType), ", "));
  if (*type == ElementType::BFloat16 && editing.opset() < 13) refuse("bfloat16 needs opset 13");
  const ValueId id = editing.mainTensor(editing.edit["port"]);
  const PortSide side = editing.value(id).isInput ? PortSide::Input : PortSide::Output;
  std::vector<Port> ports = model.graph().ports(side);
  Port& port = ports[portNamed(model, side, editing.edit["port"])];
  if (port.declared.element == *type) return;
  if (!isNumeric(port.declared.element) || editing.value(id).weight ||
      (side == PortSide::Input && !editing.value(id).outputOf.empty()))
    refuse("'{}' has a default value, is both an input and an output, or holds no numbers",
           editing.edit["port"]);
  const ValueId outer = editing.addValue(Model::kMainGraph, "port");
  editing.passNameOn(id, outer, '_' + nameOf(port.declared.element));
  const bool isInput = side == PortSide::Input;
  Node cast =
      Builder(editing).draft("Cast", {isInput ? outer : id},
                             {{"to", static_cast<std::int64_t>(isInput ? port.declared.element : *type)}});
  cast.outputs = {isInput ? id : outer};
  if (isInput) cast.position = 0;
  port.value = outer;
  port.declared.element = *type;
  editing.setPorts(side, ports);
  editing.addNode(std::move(cast));
}

void makeWeightsConstant(Editing& editing) {
  const std::vector<Port>& inputs = editing.model().graph().inputs;
  for (std::size_t index = inputs.size(); index-- > 0;) {
    if (editing.value(inputs[index].value).weight) editing.removePort(PortSide::Input, index);
  }
}

}  // namespace gw::edits

// Edits of nodes, their weights and the edges between them.

#include "core/base/text.h"
#include "core/edit/kinds.h"
#include "core/edit/typed_text.h"
#include "core/graph/traversal.h"
#include "core/reduce/replacement.h"

namespace gw::edits {
namespace {

void assignAttribute(const Model& model, Node& node, const std::string& name, std::string_view text) {
  const BoundOperator op = operatorOf(model, node);
  const AttributeSpec* spec = op.definition ? op.definition->attributes.find(name, op.opset) : nullptr;
  const Attribute* present = node.findAttribute(name);
  if (spec && !spec->existsAt(op.opset)) spec = nullptr;
  if (!spec && !present) {
    std::set<std::string_view> names;
    for (const Attribute& attribute : node.attributes) names.insert(attribute.name);
    for (const AttributeSpec& one :
         op.definition ? op.definition->attributes.entries() : std::vector<AttributeSpec>()) {
      if (one.existsAt(op.opset)) names.insert(one.name);
    }
    failUsage("{} has no attribute '{}'; it has {}", node.opType, name,
              names.empty() ? "none" : join(names, ", "));
  }
  if (present && !present->subgraphs().empty()) refuse("'{}' is a subgraph", name);
  if (!text.empty())
    return node.setAttribute(name,
                             parseAttribute(text, spec ? spec->type : attributeTypeOf(present->content)));
  if (spec && spec->isRequired) refuse("{} needs its attribute '{}'", node.opType, name);
  node.removeAttribute(name);
}

bool isVisibleIn(const Model& model, ValueId value, GraphId graph) {
  while (graph && graph != model.value(value).graph) graph = model.graph(graph).parent;
  return static_cast<bool>(graph);
}

/// Shapes, axes and indices are integers, and other inputs have the type of the first.
ElementType typeOfOperand(const std::string& role, ElementType first) {
  static const std::set<std::string> kIntegers{"shape", "axes",    "axis",    "starts", "ends", "steps",
                                               "pads",  "indices", "repeats", "sizes",  "k"};
  return kIntegers.contains(role) ? ElementType::Int64 : (role == "scales" ? ElementType::Float32 : first);
}

Node draftInsertion(Editing& editing, Builder& builder, ValueId source) {
  const Model& model = editing.model();
  const std::vector<std::string> operators = namesFor(model, EditParameter::Type::Operator);
  const auto found = std::ranges::find(operators, lowerCase(trimmed(editing.edit["operator"])),
                                       [](const std::string& name) { return lowerCase(name); });
  if (found == operators.end())
    failUsage("opset {} has no operator '{}' to insert; the nearest are {}", editing.opset(),
              editing.edit["operator"], join(nearestNames(editing.edit["operator"], operators), ", "));
  const OperatorDefinition& definition =
      *OperatorRegistry::standard().bind("", *found, editing.opset()).definition;
  const std::vector<std::string_view> roles = splitText(definition.inputs, ' ');
  const std::vector<std::string_view> operands = splitText(editing.edit["operands"], ';');
  if (std::ssize(operands) + 1 < definition.requiredInputs ||
      (operands.size() >= roles.size() && !definition.inputs.ends_with("...")))
    failUsage("{} takes the inputs {}, of which the first is the tensor", *found, join(roles, ", "));
  Node node = builder.draft(*found, {source});
  node.graph = editing.value(source).graph;
  node.outputs = {editing.addValue(node.graph, editing.value(source).name + '_' + *found)};
  for (const std::string_view text : operands) {
    const std::string_view role = roles[std::min(node.inputs.size(), roles.size() - 1)];
    const std::string name(role.substr(0, role.find_first_of("?.")));
    const ElementType type = typeOfOperand(name, editing.typeOf(source));
    if (type == ElementType::Undefined) refuse("the type of '{}' is unknown", editing.value(source).name);
    Tensor operand = parseTensor(std::string(text), {type});
    if (operand.rank() == 0 && type != editing.typeOf(source) && name != "indices" && name != "axis")
      operand = operand.reshaped({1});
    node.inputs.push_back(editing.addWeight(
        Model::kMainGraph, editing.value(node.outputs[0]).name + '_' + name, std::move(operand)));
  }
  for (const std::string_view setting : splitText(editing.edit["with"], ';')) {
    const std::size_t sign = setting.find('=');
    if (sign == std::string_view::npos) failUsage("'{}' does not have the form NAME = VALUE", setting);
    assignAttribute(model, node, std::string(trimmed(setting.substr(0, sign))),
                    trimmed(setting.substr(sign + 1)));
  }
  for (const AttributeSpec& spec : definition.attributes.entries()) {
    if (spec.isRequired && spec.existsAt(editing.opset()) && !node.findAttribute(spec.name))
      failUsage("{} needs the attribute '{}'", *found, spec.name);
  }
  return node;
}

}  // namespace

void renameNode(Editing& editing) {
  const NodeId id = editing.namedNode();
  forEachNode(editing.model(), Model::kMainGraph, [&](NodeId other) {
    if (other != id && editing.node(other).name == editing.edit["to"])
      refuse("another node is called '{}'", editing.edit["to"]);
  });
  Node node = editing.node(id);
  node.name = editing.edit["to"];
  editing.replace(id, std::move(node), Naming::Exact);
}

void removeNode(Editing& editing) {
  const NodeId id = editing.namedNode();
  const Node& node = editing.node(id);
  if (!node.input(0)) refuse("{} has no input that its readers could take", editing.model().describe(id));
  for (std::size_t index = 1; index < node.outputs.size(); ++index) {
    if (node.outputs[index] && editing.value(node.outputs[index]).isUsed())
      refuse("its result '{}' is used too", editing.value(node.outputs[index]).name);
  }
  if (bypass(editing, id, node.input(0)).wasApplied) return;
  // An output keeps its name.
  Replacement replacement(editing, id);
  Node copy = replacement.draft("Identity", {node.input(0)});
  copy.outputs = {node.output(0)};
  replacement.finish(std::move(copy));
}

void setAttribute(Editing& editing) {
  const NodeId id = editing.namedNode();
  Node node = editing.node(id);
  assignAttribute(editing.model(), node, editing.edit["name"], editing.edit["value"]);
  editing.replace(id, std::move(node));
}

void replaceWeight(Editing& editing) {
  const ValueId id = editing.tensor();
  const Value& old = editing.value(id);
  if (!old.weight && !editing.constant(id)) refuse("'{}' is not a weight", old.name);
  const Tensor& usual = old.weight ? old.weight->tensor : *editing.constant(id);
  Tensor values = parseTensor(editing.edit["values"], {usual.type(), toDims(usual.shape())});
  const std::vector<Use> uses = editing.chosenUses(id);
  if (old.isConstant() && uses.size() == old.uses.size())
    return editing.setWeight(id, store(std::move(values)));
  const ValueId own = editing.addWeight(Model::kMainGraph, old.name, std::move(values));
  for (const Use use : uses) editing.setInput(use, own);
  if (old.isUsed()) return;
  if (old.producer) editing.remove(old.producer);
  if (old.isInput) editing.removePort(PortSide::Input, portNamed(editing.model(), PortSide::Input, old.name));
  editing.passNameOn(id, own, "_replaced");
}

void insertOperator(Editing& editing) {
  const ValueId source = editing.tensor();
  const Value& old = editing.value(source);
  const std::vector<Use> uses = editing.chosenUses(source);
  Builder builder(editing);
  Node node = draftInsertion(editing, builder, source);
  node.position = old.producer ? editing.node(old.producer).position : 0;
  const ValueId result = node.outputs[0];
  for (const Use use : uses) editing.setInput(use, result);
  editing.addNode(std::move(node));
  if (!editing.edit["reader"].empty() || old.outputOf.empty() || old.isInput) return;
  const std::vector<Port>& outputs = editing.model().graph(old.graph).outputs;
  for (std::size_t index = 0; index < outputs.size(); ++index) {
    if (outputs[index].value == source) editing.setOutput(old.graph, index, result);
  }
  editing.passNameOn(source, result, "_before");
}

void connect(Editing& editing) {
  const Model& model = editing.model();
  const ValueId source = editing.tensor("source");
  const std::vector<Use> uses = editing.chosenUses(editing.tensor());
  if (uses.empty()) refuse("no node reads '{}'", editing.edit["tensor"]);
  for (const Use use : uses) {
    if (!isVisibleIn(model, source, model.node(use.node).graph))
      refuse("'{}' is inside another subgraph than {}", editing.edit["source"], model.describe(use.node));
    editing.setInput(use, source);
  }
  try {
    sortedNodesWithSubgraphs(model);
  } catch (const Error&) {
    refuse("'{}' is computed from the node that would read it", editing.edit["source"]);
  }
}

}  // namespace gw::edits

#include "core/edit/declarations.h"

#include <unordered_set>

#include "core/graph/traversal.h"

namespace gw {
namespace {

bool isFullyKnown(const Facts& facts) {
  return facts.shape && std::ranges::all_of(*facts.shape, &Dim::isKnown);
}

/// The values whose type or shape is another now, or may be.
std::unordered_set<ValueId> unsettledValues(const Editor& editor, const FactTable& before,
                                            const FactTable& now) {
  const Model& model = editor.model();
  std::unordered_set<ValueId> unsettled;
  std::unordered_set<NodeId> touched;
  for (const Change& change : editor.changes()) {
    if (const auto* presence = std::get_if<changes::NodePresence>(&change)) touched.insert(presence->node);
    if (const auto* input = std::get_if<changes::Input>(&change)) touched.insert(input->use.node);
  }
  for (std::size_t index = 0; index < model.valueIdCount(); ++index) {
    const Facts& old = before.of(ValueId::at(index));
    const Facts& facts = now.of(ValueId::at(index));
    if (old.type != facts.type || old.shape != facts.shape ||
        (old.elements && old.elements != facts.elements))
      unsettled.insert(ValueId::at(index));
  }
  for (const NodeId id : sortedNodesWithSubgraphs(model)) {
    const Node& node = model.node(id);
    const auto isOpen = [&](ValueId output) { return output && !isFullyKnown(now.of(output)); };
    if (std::ranges::any_of(node.outputs, isOpen) &&
        (touched.contains(id) || std::ranges::any_of(dependencies(model, node), [&](ValueId input) {
           return unsettled.contains(input);
         })))
      std::ranges::copy_if(node.outputs, std::inserter(unsettled, unsettled.end()), isOpen);
  }
  return unsettled;
}

TensorType corrected(TensorType declared, const Facts& before, const Facts& now) {
  // Without an element type it may be a sequence or a map.
  if (declared.element == ElementType::Undefined) return declared;
  if (now.type != ElementType::Undefined) declared.element = now.type;
  if (!declared.shape) return declared;
  const Dims known = declarable(now.tensorType()).shape.value_or(Dims(declared.shape->size()));
  if (known.size() != declared.shape->size()) return {declared.element, known};
  for (std::size_t axis = 0; axis < known.size(); ++axis) {
    Dim& size = (*declared.shape)[axis];
    const bool isAsBefore = known[axis].isKnown() && before.shape && before.shape->size() == known.size() &&
                            (*before.shape)[axis] == known[axis];
    if (!isAsBefore && (known[axis].isKnown() || size.number())) size = known[axis];
  }
  return declared;
}

}  // namespace

TensorType declarable(TensorType type) {
  for (std::size_t axis = 0; type.shape && axis < type.shape->size(); ++axis) {
    Dim& size = (*type.shape)[axis];
    if (std::ranges::any_of(size.names(), [](const std::string& name) { return name.ends_with(']'); }))
      size = {};
  }
  return type;
}

void refreshDeclarations(Editor& editor, const FactTable& before, const Progress& progress) {
  const Model& model = editor.model();
  FactTable now(model);
  now.inferAll(progress);
  const std::unordered_set<ValueId> unsettled = unsettledValues(editor, before, now);
  for (const GraphId id : graphsWithin(model)) {
    const Graph& graph = model.graph(id);
    for (const PortSide side : {PortSide::Input, PortSide::Output}) {
      for (std::size_t index = 0;
           index < graph.ports(side).size() && (side == PortSide::Output || id != Model::kMainGraph);
           ++index) {
        const Port& port = graph.ports(side)[index];
        if (!unsettled.contains(port.value)) continue;
        TensorType type = corrected(port.declared, before.of(port.value), now.of(port.value));
        if (type != port.declared) editor.declare(side, index, std::move(type), id);
      }
    }
    const auto isStale = [&](const Annotation& note) { return unsettled.contains(note.port.value); };
    if (std::ranges::none_of(graph.annotations, isStale)) continue;
    GraphNotes notes = graph;
    std::erase_if(notes.annotations, isStale);
    editor.setNotes(id, std::move(notes));
  }
}

}  // namespace gw

#include "core/reduce/stated_shapes.h"

#include "core/graph/traversal.h"

namespace gw {
namespace {

/// "Gemmoutput_dim_0", "unk__12", "output_dynamic_axes_1"
bool isMadeUp(const Dim& size) {
  if (!size.name()) return !size.isKnown();
  const std::string stem = size.name()->substr(0, size.name()->find_last_not_of("0123456789") + 1);
  return stem != size.name() &&
         (stem.ends_with("_dim_") || stem == "unk__" || stem.ends_with("_dynamic_axes_"));
}

void refineOutputs(Editor& editor, const FactTable& facts) {
  const Graph& graph = editor.model().graph();
  std::set<std::string> inputNames;
  for (const Port& input : graph.inputs) {
    for (const Dim& size : input.declared.shape.value_or(Dims())) inputNames.merge(size.names());
  }
  for (std::size_t index = 0; index < graph.outputs.size(); ++index) {
    TensorType type = graph.outputs[index].declared;
    const std::optional<Dims>& known = facts.of(graph.outputs[index].value).shape;
    if (!known || !type.shape || type.shape->size() != known->size()) continue;
    for (std::size_t axis = 0; axis < known->size(); ++axis) {
      Dim& size = (*type.shape)[axis];
      const Dim& inferred = (*known)[axis];
      if (isMadeUp(size) && !inputNames.contains(size.name().value_or("")) && inferred.isKnown() &&
          std::ranges::includes(inputNames, inferred.names()))
        size = inferred;
    }
    if (type != graph.outputs[index].declared) editor.declare(PortSide::Output, index, std::move(type));
  }
}

/// What the file said stays where nothing better is known.
void merge(const Facts& known, TensorType& stated) {
  stated.element = known.type;
  if (!known.shape) return;
  if (!stated.shape || stated.shape->size() != known.shape->size()) stated.shape = known.shape;
  std::ranges::transform(
      *known.shape, *stated.shape, stated.shape->begin(),
      [](const Dim& inferred, const Dim& old) { return inferred.isKnown() ? inferred : old; });
}

void annotate(Editor& editor, const FactTable& facts, GraphId graph) {
  const Model& model = editor.model();
  GraphNotes notes = model.graph(graph);
  std::unordered_map<ValueId, std::size_t> places;
  for (std::size_t index = 0; index < notes.annotations.size(); ++index) {
    const Annotation& note = notes.annotations[index];
    if (note.port.value && model.value(note.port.value).name == note.name) places[note.port.value] = index;
  }
  for (const NodeId id : sortedNodes(model, graph)) {
    for (const ValueId output : model.node(id).outputs) {
      if (facts.of(output).type == ElementType::Undefined || !model.value(output).outputOf.empty()) continue;
      const auto [place, isNew] = places.try_emplace(output, notes.annotations.size());
      if (isNew) notes.annotations.push_back({model.value(output).name, {output}});
      Port& port = notes.annotations[place->second].port;
      // A note without an element type may be on a sequence or an optional.
      if (isNew || port.declared.element != ElementType::Undefined) merge(facts.of(output), port.declared);
    }
  }
  editor.setNotes(graph, std::move(notes));
}

}  // namespace

void stateShapes(Editor& editor, const FactTable& facts) {
  refineOutputs(editor, facts);
  for (const GraphId graph : graphsWithin(editor.model())) annotate(editor, facts, graph);
}

}  // namespace gw

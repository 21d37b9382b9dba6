#include "core/edit/editing.h"

#include "core/base/text.h"
#include "core/edit/declarations.h"
#include "core/graph/traversal.h"

namespace gw {
namespace {

bool setsShape(const Edit& edit) {
  return edit.isOn && edit.kind == "input-shape";
}

Rewrite applyOne(Model& model, const Edits& edits, std::size_t index, const Progress& progress) {
  const Edit& edit = edits[index];
  const EditKind& kind = editKindNamed(edit.kind);
  for (const EditParameter& parameter : kind.parameters) {
    if (!parameter.isOptional && edit[parameter.name].empty())
      failUsage("its {} is missing", lowerCase(parameter.label));
  }
  if (!model.header().trainingSections.empty())
    refuse("the model has a training section, which refers to its tensors by name");
  FactTable facts(model);

  if (kind.infers) facts.inferAll(progress);
  Edits run;
  for (std::size_t next = index + 1;
       setsShape(edit) && next < edits.size() && (setsShape(edits[next]) || !edits[next].isOn); ++next) {
    if (edits[next].isOn) run.push_back(edits[next]);
  }
  Editing editing(model, facts, edit, std::move(run));
  try {
    kind.apply(editing);
    if (kind.infers) refreshDeclarations(editing, facts, progress);
    Rewrite rewrite = editing.commit();
    rewrite.rule = edit.title();
    rewrite.pass = static_cast<int>(index) + 1;
    return rewrite;
  } catch (const Error&) {
    editing.rollBack();
    throw;
  }
}

}  // namespace

ValueId Editing::mainTensor(std::string_view name) const {
  const ValueId id = tensorNamed(model(), name);
  if (value(id).graph != Model::kMainGraph) refuse("'{}' is inside a subgraph", name);
  return id;
}

std::int64_t Editing::number(std::string_view field, std::int64_t least, std::int64_t most) const {
  const std::optional<std::int64_t> given = parseInteger(edit[field]);
  if (!given || *given < least || *given > most)
    failUsage("the {} must be a whole number from {} to {}, not '{}'", field, least, formatCount(most),
              edit[field]);
  return *given;
}

std::vector<Use> Editing::chosenUses(ValueId id) const {
  std::vector<Use> uses = value(id).uses;
  if (edit["reader"].empty()) return uses;
  const NodeId reader = nodeNamed(model(), edit["reader"]);
  std::erase_if(uses, [&](Use use) { return use.node != reader; });
  if (uses.empty()) failUsage("{} does not read '{}'", model().describe(reader), value(id).name);
  return uses;
}

Port Editing::portFor(ValueId id) const {
  for (const PortSide side : {PortSide::Output, PortSide::Input}) {
    const std::vector<Port>& ports = model().graph().ports(side);
    if (const auto found = std::ranges::find(ports, id, &Port::value); found != ports.end()) return *found;
  }
  TensorType type = facts().of(id).tensorType();
  for (const Annotation& note : model().graph().annotations) {
    if (note.port.value == id && !type.shape && note.port.declared.shape) type = note.port.declared;
  }
  if (type.element == ElementType::Undefined || !type.shape)
    refuse("the type or the rank of '{}' is unknown, and a port must state both", value(id).name);
  return {id, declarable(std::move(type))};
}

void Editing::setPorts(PortSide side, const std::vector<Port>& ports) {
  removePorts(side);
  for (const Port& port : ports) addPort(side, port);
}

void Editing::renameWithNotes(ValueId id, const std::string& name) {
  if (value(id).pinned)
    refuse("a part of the file that is only passed through refers to '{}' by name", value(id).name);
  const std::vector<Annotation>& all = model().graph(value(id).graph).annotations;
  const auto found = std::ranges::find(all, id, [](const Annotation& note) { return note.port.value; });
  if (found != all.end() && found->name == value(id).name) {
    GraphNotes notes = model().graph(value(id).graph);
    notes.annotations[found - all.begin()].name = name;
    setNotes(value(id).graph, std::move(notes));
  }
  rename(id, name);
}

void Editing::passNameOn(ValueId old, ValueId heir, std::string_view suffix) {
  const std::string name = value(old).name;
  renameWithNotes(old, UniqueNames::ofValues(model()).take(name + std::string(suffix)));
  rename(heir, name);
}

void Editing::dropUnneeded() {
  const Graph& graph = model().graph();
  const std::vector<NodeId> needed = neededNodes(model());
  const std::set<NodeId> kept(needed.begin(), needed.end());
  for (const NodeId id : sortedNodes(model())) {
    if (!kept.contains(id)) remove(id);
  }
  std::set<ValueId> read;
  for (const Change& change : changes()) {
    if (const auto* presence = std::get_if<changes::NodePresence>(&change))
      read.insert(node(presence->node).inputs.begin(), node(presence->node).inputs.end());
  }
  for (std::size_t index = graph.inputs.size(); index-- > 0;) {
    if (!value(graph.inputs[index].value).isUsed() && read.contains(graph.inputs[index].value))
      removePort(PortSide::Input, index);
  }
}

std::size_t startOfRun(const Edits& edits, std::size_t index) {
  std::size_t start = index;
  for (std::size_t at = index;
       setsShape(edits[index]) && at > 0 && (setsShape(edits[at - 1]) || !edits[at - 1].isOn); --at) {
    if (edits[at - 1].isOn) start = at - 1;
  }
  return start;
}

std::size_t settledInBoth(const Edits& first, const Edits& second) {
  const auto common = static_cast<std::size_t>(std::ranges::mismatch(first, second).in1 - first.begin());
  std::size_t settled = common;
  for (const Edits* edits : {&first, &second}) {
    const auto next = std::find_if(edits->begin() + static_cast<std::ptrdiff_t>(common), edits->end(),
                                   std::mem_fn(&Edit::isOn));
    if (next != edits->end()) settled = std::min(settled, startOfRun(*edits, next - edits->begin()));
  }
  return settled;
}

Derivation applyEdits(Derivation sofar, const Edits& edits, std::size_t first, const Progress& progress) {
  for (std::size_t index = first; index < edits.size(); ++index) {
    progress.report(static_cast<double>(index) / static_cast<double>(edits.size()));
    try {
      if (edits[index].isOn) sofar.journal.push_back(applyOne(sofar.model, edits, index, progress));
    } catch (const Error& error) {
      sofar.skippedEdits.emplace(index, error);
    }
  }
  return sofar;
}

}  // namespace gw

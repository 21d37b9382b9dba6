#include "ui/graph/canvas/scene.h"

#include "core/base/text.h"
#include "ui/common/text.h"
#include "ui/common/theme.h"

namespace gw {

Scene Scene::of(std::shared_ptr<const Drawing> drawing, const Provenance* provenance) {
  Scene scene{std::move(drawing)};
  if (!scene.drawing || !provenance) return scene;
  for (int index = 0; index < std::ssize(scene.drawing->boxes); ++index) {
    const Box& box = scene.drawing->boxes[index];
    scene.changes.push_back(box.node ? provenance->fateOf(box.node) : Fate::None);
    for (const NodeId id : box.inside) {
      if (provenance->removedBy(id) && box.node) scene.removedConstants.insert(id);
      if (provenance->removedBy(id) && !box.node) ++scene.tallies[index].removed;
      if (provenance->addedBy(id) && !box.node) ++scene.tallies[index].added;
    }
  }
  return scene;
}

bool Scene::showsChange(int box) const {
  return fateOf(box) != Fate::None || tallies.contains(box);
}

QColor Scene::fillOf(int box) const {
  const Box& shown = drawing->boxes[box];
  if (shown.port) return theme().window;
  if (!heat.empty()) return heat[box] ? theme().heat(*heat[box]) : theme().panel;
  return shown.node ? theme().fillOf(*shown.operatorClass) : theme().groupFill();
}

QColor Scene::markOf(int box) const {
  if (!heat.empty() && heat[box]) return fillOf(box);
  const Fate fate = fateOf(box);
  if (fate == Fate::Removed || fate == Fate::Added) return colorOf(fate);
  const auto tally = tallies.find(box);
  if (tally == tallies.end()) return theme().edge;
  const auto [removed, added] = tally->second;
  const double share = std::max(removed, added) / static_cast<double>(drawing->boxes[box].inside.size());
  return theme().tinted(removed >= added ? theme().removed : theme().added, 0.4 + 0.6 * share);
}

QString Scene::labelOf(int net) const {
  const Cargo& cargo = drawing->cargo[net];
  if (cargo.tensors > 1) return qt(formatCount(cargo.tensors, "tensor"));
  const FactTable* table = (cargo.presence == Presence::After ? laterFacts : facts).get();
  const std::string mark = cargo.quantizedTo == ElementType::Undefined ? "" : nameOf(cargo.quantizedTo) + ' ';
  if (!table) return qt(mark);
  const std::optional<Dims>& shape = table->of(cargo.value).shape;
  const std::string sizes = shape ? drawing->aliases.format(*shape) : "?";
  const Box& source = drawing->boxes[drawing->nets[net].source];
  if (source.port && !source.lines.empty() && source.lines[0].text.ends_with(' ' + sizes)) return qt(mark);
  return qt(mark + (shape && shape->size() == 1 ? "⟨" + sizes + "⟩" : sizes));
}

QColor colorOf(Fate fate) {
  if (fate == Fate::Removed) return theme().removed;
  return fate == Fate::Added ? theme().added : theme().changed;
}

}  // namespace gw

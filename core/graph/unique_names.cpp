#include "core/graph/unique_names.h"

namespace gw {

UniqueNames UniqueNames::ofValues(const Model& model) {
  UniqueNames names;
  for (std::size_t index = 0; index < model.valueIdCount(); ++index)
    names.taken_[model.value(ValueId::at(index)).name];
  for (std::size_t index = 0; index < model.graphIdCount(); ++index) {
    for (const Annotation& annotation : model.graph(GraphId::at(index)).annotations)
      names.taken_[annotation.name];
  }
  return names;
}

UniqueNames UniqueNames::ofNodes(const Model& model) {
  UniqueNames names;
  for (std::size_t index = 0; index < model.nodeIdCount(); ++index)
    names.taken_[model.node(NodeId::at(index)).name];
  return names;
}

std::string UniqueNames::take(const std::string& wish) {
  std::string name = wish;
  while (!taken_.try_emplace(name).second) name = wish + '_' + std::to_string(++taken_[wish]);
  return name;
}

}  // namespace gw

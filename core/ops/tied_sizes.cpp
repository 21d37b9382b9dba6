#include "core/ops/tied_sizes.h"

#include <fmt/format.h>

#include "core/graph/traversal.h"
#include "core/ops/fact_table.h"
#include "core/ops/size_demands.h"

namespace gw {
namespace {

/// The sizes that are still apart although they were declared alike, in the order of the inputs.
class Namesakes {
 public:
  /// Gives each repetition of a name a size of its own.
  Namesakes(const Model& model, std::vector<TensorType>& types) {
    std::set<std::string> seen;
    for (std::size_t input = 0; input < types.size(); ++input) {
      const std::string& name = model.value(model.graph().inputs[input].value).name;
      for (std::size_t axis = 0; types[input].shape && axis < types[input].shape->size(); ++axis) {
        Dim& size = (*types[input].shape)[axis];
        if (!size.name()) continue;
        if (!seen.insert(*size.name()).second) {
          size = Dim::namedApart(fmt::format("{}[{}]", name, axis), size);
          ++untied_;
        }
        if (size.isKnown()) sizes_.emplace(*size.name(), std::pair(sizes_.size(), size));
      }
    }
  }

  bool areAllTied() const { return untied_ == 0; }

  /// If the demand holds only for equal namesakes: the later one's name, and the earlier one.
  std::map<std::string, Dim> tieBy(const SizeDemands::Demand& demand) {
    using enum SizeDemands::Kind;
    const Dim gap = demand.left - demand.right;
    const std::set<std::string> names = gap.names();
    if (demand.isConditional || (demand.kind != Equal && demand.kind != Broadcast) || names.size() != 2)
      return {};
    const auto [earlier, later] = std::minmax(sizes_.at(*names.begin()), sizes_.at(*names.rbegin()),
                                              [](const auto& a, const auto& b) { return a.first < b.first; });
    const Dim factor = gap.with({{*earlier.second.name(), 1}, {*later.second.name(), 0}});
    if (earlier.second.asDeclared() != later.second.asDeclared() ||
        !gap.equals(factor * (earlier.second - later.second)))
      return {};
    --untied_;
    return {{*later.second.name(), earlier.second}};
  }

 private:
  std::map<std::string, std::pair<std::size_t, Dim>> sizes_;
  int untied_ = 0;
};

}  // namespace

std::vector<TensorType> provenInputTypes(const Model& model, const Progress& progress) {
  std::vector<TensorType> types = inputTypes(model);
  Namesakes namesakes(model, types);
  if (namesakes.areAllTied()) return types;

  FactTable facts(model, types);
  SizeDemands demands;
  const auto tiesMore = [&](NodeId id) {
    facts.infer(id);
    return std::ranges::any_of(demands.take(), [&](const SizeDemands::Demand& demand) {
      const std::map<std::string, Dim> tie = namesakes.tieBy(demand);
      if (!tie.empty()) facts.substitute(tie);
      return !tie.empty();
    });
  };
  for (const NodeId id : neededNodes(model)) {
    while (!namesakes.areAllTied() && tiesMore(id)) progress.throwIfCancelled();
  }
  for (std::size_t input = 0; input < types.size(); ++input)
    types[input].shape = facts.of(model.graph().inputs[input].value).shape;
  return types;
}

}  // namespace gw

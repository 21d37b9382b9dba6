#include "core/ops/tied_sizes.h"

#include <fmt/format.h>

#include "core/graph/traversal.h"
#include "core/ops/size_demands.h"

namespace gw {
namespace {

/// Whether the two sizes are equal in every run, given that the file calls them the same.
bool isBinding(const SizeDemands::Demand& demand) {
  using enum SizeDemands::Kind;
  return !demand.isConditional && (demand.kind == Equal || demand.kind == Broadcast) &&
         demand.left.asDeclared().equals(demand.right.asDeclared());
}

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
    const Dim gap = demand.left - demand.right;
    const std::set<std::string> names = gap.names();
    if (!isBinding(demand) || names.size() != 2) return {};
    const auto [earlier, later] = std::minmax(sizes_.at(*names.begin()), sizes_.at(*names.rbegin()),
                                              [](const auto& a, const auto& b) { return a.first < b.first; });
    const Dim factor = gap.with({{*earlier.second.name(), 1}, {*later.second.name(), 0}});
    if (!gap.equals(factor * (earlier.second - later.second))) return {};
    --untied_;
    return {{*later.second.name(), earlier.second}};
  }

 private:
  std::map<std::string, std::pair<std::size_t, Dim>> sizes_;
  int untied_ = 0;
};

}  // namespace

KnownSizes provenSizes(const Model& model, const Progress& progress) {
  std::vector<TensorType> types = inputTypes(model);
  Namesakes namesakes(model, types);
  if (namesakes.areAllTied()) return {types};

  FactTable facts(model, KnownSizes{types});
  std::vector<std::pair<Dim, Dim>> equalities;
  SizeDemands demands;
  const auto tiesMore = [&](NodeId id) {
    facts.infer(id);
    return std::ranges::any_of(demands.take(), [&](const SizeDemands::Demand& demand) {
      const std::map<std::string, Dim> tie = namesakes.tieBy(demand);
      if (tie.empty()) {
        const auto [simple, involved] =
            std::minmax(demand.left, demand.right,
                        [](const Dim& a, const Dim& b) { return a.toString().size() < b.toString().size(); });
        if (isBinding(demand) && simple.name() &&
            std::ranges::count(equalities, std::pair(involved, simple)) == 0)
          equalities.emplace_back(involved, simple);
        return false;
      }
      facts.substitute(tie);
      for (auto& [involved, simple] : equalities)
        std::tie(involved, simple) = std::pair(involved.with(tie), simple.with(tie));
      return true;
    });
  };
  for (const NodeId id : neededNodes(model)) {
    while (!namesakes.areAllTied() && tiesMore(id)) progress.throwIfCancelled();
  }
  for (std::size_t input = 0; input < types.size(); ++input)
    types[input].shape = facts.of(model.graph().inputs[input].value).shape;
  return {types, equalities};
}

}  // namespace gw

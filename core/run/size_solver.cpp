#include "core/run/size_solver.h"

#include "core/ops/fact_table.h"

namespace gw {
namespace {

/// Those that the names have already come first, and then round ones.
Ints sizesToTry(const std::set<std::string>& names, const std::map<std::string, Dim>& values,
                const Dim& gap) {
  constexpr std::int64_t kRound = 32;
  constexpr std::int64_t kSteps = 1024;
  Ints sizes;
  std::map<std::string, Dim> atZero = values;
  std::map<std::string, Dim> atOne = values;
  for (const std::string& name : names) {
    if (values.contains(name)) sizes.push_back(*values.at(name).number());
    atZero[name] = 0;
    atOne[name] = 1;
  }
  for (std::int64_t step = 1; step <= kSteps; ++step) sizes.push_back(step * kRound);
  for (std::int64_t size = 1; size <= kSteps; ++size) {
    if (size % kRound != 0) sizes.push_back(size);
  }
  // The root, if the gap is a straight line.
  const std::int64_t start = gap.with(atZero).number().value_or(0);
  const std::int64_t slope = (gap.with(atOne) - start).number().value_or(0);
  if (slope != 0 && start > INT64_MIN && -start / slope > kSteps) sizes.push_back(-start / slope);
  return sizes;
}

}  // namespace

SizeSolver::SizeSolver(const Model& model, const Bindings& bound) {
  FactTable facts(model, bound);
  // A first pass settles the branches that cannot be taken, whose demands would mislead.
  if (model.graphIdCount() > 1) facts.inferAll();
  SizeDemands heard(true);
  facts.inferAll();
  std::set<std::tuple<SizeDemands::Kind, std::string, std::string>> seen;
  for (const SizeDemands::Demand& demand : heard.take()) {
    if (seen.emplace(demand.kind, demand.left.toString(), demand.right.toString()).second)
      demands_.push_back(demand);
  }
}

bool SizeSolver::holds(std::size_t demand, const Values& values) {
  --evaluationsLeft_;
  const std::optional<std::int64_t> left = demands_[demand].left.with(values).number();
  const std::optional<std::int64_t> right = demands_[demand].right.with(values).number();
  if (!left || !right) return false;
  if (demands_[demand].kind == SizeDemands::Kind::AtLeast) return *left >= *right;
  // A size that happens to be 1 is broadcast, but is hardly what was meant.
  return left == right;
}

/// Gives all the names one size.
bool SizeSolver::move(const std::set<std::string>& names, std::size_t demand, bool takesTheNext,
                      Values& values) {
  std::optional<Values> found;
  Values tried = values;
  const auto isMet = [&](std::size_t earlier) { return holds(earlier, tried); };
  for (const std::int64_t size : sizesToTry(names, values, demands_[demand].left - demands_[demand].right)) {
    for (const std::string& name : names) tried[name] = size;
    if (evaluationsLeft_ < 0 || !isMet(demand) || !std::ranges::all_of(met_, isMet)) continue;
    const bool isOwn =
        std::ranges::any_of(names, [&](const std::string& name) { return values[name].is(size); });
    if (std::exchange(found, tried) || !takesTheNext || isOwn) break;
  }
  if (found) values = std::move(*found);
  return found.has_value();
}

void SizeSolver::repair(std::map<std::string, std::int64_t>& sizes, bool takesTheNext) {
  Values values(sizes.begin(), sizes.end());
  met_.clear();
  for (std::size_t demand = 0; demand < demands_.size(); ++demand) {
    std::set<std::string> names = demands_[demand].left.names();
    names.merge(demands_[demand].right.names());
    const auto movesAlone = [&](const std::string& name) {
      return move({name}, demand, takesTheNext, values);
    };
    if (holds(demand, values) || move(names, demand, takesTheNext, values) ||
        (names.size() > 1 && std::any_of(names.rbegin(), names.rend(), movesAlone)))
      met_.push_back(demand);
  }
  for (auto& [name, size] : sizes) size = *values.at(name).number();
}

}  // namespace gw

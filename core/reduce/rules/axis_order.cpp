#include "core/reduce/rules/axis_order.h"

#include <algorithm>
#include <numeric>

#include "core/tensor/strided.h"

namespace gw {
namespace {

std::optional<Dim> exactQuotient(const Dim& whole, const Dim& part) {
  Dim quotient = floorDiv(whole, part);
  if (quotient.is(0) || !(quotient * part).equals(whole)) return std::nullopt;
  return quotient;
}

}  // namespace

AxisOrder::AxisOrder(const Dims& shape) {
  std::ranges::copy_if(shape, std::back_inserter(sizes_), [](const Dim& size) { return !size.is(1); });
  original_.resize(sizes_.size());
  std::iota(original_.begin(), original_.end(), 0);
  current_ = original_;
}

/// `order` is one of the two members, and grows when a factor has to be split.
std::optional<std::vector<AxisOrder::Factors>> AxisOrder::groupInto(const Dims& shape, const Factors& order) {
  std::vector<Factors> groups;
  std::size_t next = 0;
  for (Dim missing : shape) {
    Factors& group = groups.emplace_back();
    while (!missing.is(1)) {
      if (next == order.size()) return std::nullopt;
      const int factor = order[next++];
      group.push_back(factor);
      if (std::optional<Dim> rest = exactQuotient(missing, sizes_[factor])) {
        missing = std::move(*rest);
        continue;
      }
      const std::optional<Dim> inner = exactQuotient(sizes_[factor], missing);
      if (!inner) return std::nullopt;
      sizes_[factor] = std::exchange(missing, 1);
      for (Factors* both : {&original_, &current_})
        both->insert(std::ranges::find(*both, factor) + 1, static_cast<int>(sizes_.size()));
      sizes_.push_back(*inner);
    }
  }
  if (next < order.size()) return std::nullopt;
  return groups;
}

bool AxisOrder::follow(const Move& move) {
  const std::optional<std::vector<Factors>> groups = groupInto(move.from, current_);
  if (!groups) return false;
  current_.clear();
  for (const std::int64_t axis : move.permutation)
    std::ranges::copy((*groups)[axis], std::back_inserter(current_));
  return true;
}

/// The order of `shape`'s axes at the other end, if each stays in one piece. Axes of size one stay put.
std::optional<Ints> AxisOrder::reorder(const Dims& shape, bool fromOriginal) const {
  AxisOrder refined = *this;
  const auto groups = refined.groupInto(shape, fromOriginal ? refined.original_ : refined.current_);
  if (!groups) return std::nullopt;
  const Factors& other = fromOriginal ? refined.current_ : refined.original_;
  std::vector<std::pair<std::ptrdiff_t, std::int64_t>> placed;
  for (std::int64_t axis = 0; axis < std::ssize(shape); ++axis) {
    const auto found = std::ranges::search(other, (*groups)[axis]);
    if (!shape[axis].is(1) && found.empty()) return std::nullopt;
    if (!shape[axis].is(1)) placed.emplace_back(found.begin() - other.begin(), axis);
  }
  std::ranges::sort(placed);
  Ints order;
  auto next = placed.begin();
  for (std::int64_t axis = 0; axis < std::ssize(shape); ++axis)
    order.push_back(shape[axis].is(1) ? axis : (next++)->second);
  return order;
}

std::optional<AxisOrder::Move> AxisOrder::startingAt(const Dims& input) const {
  std::optional<Ints> order = reorder(input, true);
  if (!order) return std::nullopt;
  return Move{input, std::move(*order)};
}

std::optional<AxisOrder::Move> AxisOrder::endingAt(const Dims& output) const {
  const std::optional<Ints> order = reorder(output, false);
  if (!order) return std::nullopt;
  return Move{permuted(output, *order), inverseOf(*order)};
}

AxisOrder::Move AxisOrder::simplest() const {
  Dims merged;
  for (std::size_t index = 0; index < original_.size(); ++index) {
    const auto place = std::ranges::find(current_, original_[index]);
    if (index == 0 || place == current_.begin() || *std::prev(place) != original_[index - 1])
      merged.emplace_back(1);
    merged.back() = merged.back() * sizes_[original_[index]];
  }
  return startingAt(merged).value_or(Move());
}

Ints inverseOf(const Ints& permutation) {
  Ints inverse(permutation.size());
  for (std::int64_t axis = 0; axis < std::ssize(permutation); ++axis) inverse[permutation[axis]] = axis;
  return inverse;
}

}  // namespace gw

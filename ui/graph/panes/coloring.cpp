#include "ui/graph/panes/coloring.h"

#include <cmath>

#include "core/base/text.h"
#include "ui/common/text.h"
#include "ui/graph/document/quantize_choices.h"

namespace gw {
namespace {

constexpr double kRange = 1000;
/// 40 dB
constexpr double kSensitivityRange = 1e4;
/// Differences are shown from a ten-thousandth of the tolerance to a hundred times it.
constexpr double kDifferenceRange = 1e6;
constexpr double kHottestDifference = 100;

}  // namespace

double HeatScale::largestAmount() const {
  if (document_.coloring() == Coloring::Difference)
    return document_.analysis().departures() ? std::max(document_.tolerance(), 1e-8) * kHottestDifference : 0;
  double largest = 0;
  for (const Side side : {Side::Before, Side::After}) {
    const Drawing* drawing = document_.picture(side).drawing.get();
    if (!drawing || document_.coloring() == Coloring::Class) continue;
    for (const Box& box : drawing->boxes) largest = std::max(largest, amountOf(box, side).value_or(0));
  }
  return largest;
}

double HeatScale::range() const {
  if (document_.coloring() == Coloring::Sensitivity) return kSensitivityRange;
  return document_.coloring() == Coloring::Difference ? kDifferenceRange : kRange;
}

/// These leave many nodes without a figure, so a group has that of those that do have one.
std::optional<double> HeatScale::measuredAmountOf(const Box& box, Side side) const {
  const bool isProfile = document_.coloring() == Coloring::Profile;
  const Departures* departures = document_.analysis().departures();
  std::vector<NodeId> nodes = box.inside;
  if (box.node) nodes = {box.node};
  std::optional<double> amount;
  for (const NodeId id : nodes) {
    const Side own = document_.before()->model.has(id) ? side : Side::After;
    if (isProfile ? !document_.profile(own) : !departures) continue;
    const auto& amounts = isProfile ? document_.profile(own)->seconds
                                    : (own == Side::Before ? departures->expected : departures->actual);
    if (const auto found = amounts.find(id); found != amounts.end())
      amount = isProfile ? amount.value_or(0) + found->second : std::max(amount.value_or(0), found->second);
  }
  return amount;
}

/// A group's is the sum over its nodes, and unknown if that of any of them is.
std::optional<double> HeatScale::amountOf(const Box& box, Side side) const {
  if (document_.coloring() == Coloring::Sensitivity)
    return noiseOf(document_, box.node ? std::vector{box.node} : box.inside);
  if (document_.coloring() > Coloring::Bytes) return measuredAmountOf(box, side);
  const Costs* costs = document_.analysis().costs();
  if (!costs || box.port) return std::nullopt;
  const Coloring coloring = document_.coloring();
  const auto member = coloring == Coloring::Flops
                          ? &Cost::flops
                          : (coloring == Coloring::Time ? &Cost::seconds : &Cost::bytes);
  const auto ofNode = [&](NodeId id) -> std::optional<double> {
    const bool isFromAfter = side == Side::After || !costs->before.nodes.contains(id);
    const auto& nodes = (isFromAfter && costs->after.nodes.contains(id) ? costs->after : costs->before).nodes;
    return nodes.contains(id) ? nodes.at(id).*member : std::nullopt;
  };
  if (box.node) return ofNode(box.node);
  const Model& model = *document_.model(Side::After);
  double sum = 0;
  for (const NodeId id : box.inside) {
    // A subgraph's nodes are counted in the node that holds them.
    if (model.node(id).graph != document_.pictures().view.graph() || model.node(id).is("Constant")) continue;
    if (!ofNode(id)) return std::nullopt;
    sum += *ofNode(id);
  }
  return sum;
}

std::vector<std::optional<double>> HeatScale::heatOf(Side side) const {
  std::vector<std::optional<double>> heat;
  const Drawing* drawing = document_.picture(side).drawing.get();
  if (!drawing || document_.coloring() == Coloring::Class) return heat;
  const double largest = largestAmount();
  heat.reserve(drawing->boxes.size());
  for (const Box& box : drawing->boxes) {
    std::optional<double>& share = heat.emplace_back(amountOf(box, side));
    if (share && *share > 0) share = std::clamp(1 + std::log(*share / largest) / std::log(range()), 0.0, 1.0);
  }
  return heat;
}

std::optional<std::pair<QString, QString>> HeatScale::endLabels() const {
  const double largest = largestAmount();
  if (largest == 0) return std::nullopt;
  return std::pair((document_.coloring() == Coloring::Sensitivity ? "≥ " : "≤ ") + format(largest / range()),
                   format(largest));
}

QString HeatScale::describe(const Box& box, Side side) const {
  if (document_.coloring() == Coloring::Class) return {};
  const std::optional<double> amount = amountOf(box, side);
  return amount ? format(*amount) : QObject::tr("Unknown");
}

QString HeatScale::format(double amount) const {
  if (document_.coloring() == Coloring::Sensitivity) return qt(formatNoise(amount));
  if (document_.coloring() == Coloring::Difference)
    return std::isinf(amount) ? QObject::tr("Other values") : qt(formatNumber(roundToDigits(amount, 1)));
  if (document_.coloring() == Coloring::Time || document_.coloring() == Coloring::Profile)
    return qt(formatSeconds(amount));
  return document_.coloring() == Coloring::Bytes ? qt(formatBytes(std::llround(amount)))
                                                 : QObject::tr("%1 FLOPs").arg(qt(formatAmount(amount)));
}

}  // namespace gw

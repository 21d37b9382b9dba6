#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include <QString>

#include "ui/graph/document/graph_document.h"

namespace gw {

/// Maps the costs or differences of the boxes that both panes show onto one logarithmic scale.
class HeatScale {
 public:
  explicit HeatScale(const GraphDocument& document) : document_(document) {}

  /// For a scene; empty when colouring by class.
  std::vector<std::optional<double>> heatOf(Side side) const;

  /// Nothing while no box has a cost above zero.
  std::optional<std::pair<QString, QString>> endLabels() const;

  /// "1.2 M FLOPs"; empty when colouring by class.
  QString describe(const Box& box, Side side) const;

 private:
  std::optional<double> amountOf(const Box& box, Side side) const;
  std::optional<double> measuredAmountOf(const Box& box, Side side) const;
  double largestAmount() const;
  double range() const;
  QString format(double amount) const;

  const GraphDocument& document_;
};

}  // namespace gw

#pragma once

#include <QString>

#include "core/base/text.h"
#include "core/run/cost.h"
#include "ui/common/text.h"

/// What is unknown reads "?", never zero.
namespace gw {

inline QString flopsText(const Cost& cost) {
  return cost.flops ? qt(formatAmount(*cost.flops)) : "?";
}

inline QString totalFlopsText(const ModelCost& cost) {
  return (cost.nodesWithUnknownFlops > 0 && cost.total.flops ? "≥ " : "") + flopsText(cost.total);
}

inline QString timeText(const Cost& cost) {
  return cost.seconds ? qt(formatSeconds(*cost.seconds)) : "?";
}

inline QString parametersText(const Cost& cost) {
  return qt(formatAmount(static_cast<double>(cost.parameters)));
}

}  // namespace gw

#pragma once

#include "core/memory/lifetimes.h"

namespace gw {

TaskOrder storedOrder(const Demand& demand);

/// An order with a low peak of live bytes. It is the stored one unless it has a lower peak.
TaskOrder lowPeakOrder(const Demand& demand, const Progress& progress = {});

}  // namespace gw

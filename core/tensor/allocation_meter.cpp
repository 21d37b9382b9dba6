#include "core/tensor/allocation_meter.h"

#include <algorithm>
#include <atomic>
#include <utility>

namespace gw {
namespace {

thread_local AllocationMeter* currentMeter = nullptr;

}  // namespace

struct AllocationMeter::Totals {
  /// A tensor may be freed on any thread.
  std::atomic<std::int64_t> held = 0;
  std::int64_t peak = 0;
};

AllocationMeter::AllocationMeter()
    : totals_(std::make_shared<Totals>()), outer_(std::exchange(currentMeter, this)) {}

AllocationMeter::~AllocationMeter() {
  currentMeter = outer_;
}

std::int64_t AllocationMeter::takePeak() {
  return std::exchange(totals_->peak, 0);
}

std::shared_ptr<void> AllocationMeter::count(std::int64_t bytes) {
  if (!currentMeter) return nullptr;
  const std::shared_ptr<Totals>& totals = currentMeter->totals_;
  totals->peak = std::max(totals->peak, totals->held += bytes);
  return {totals.get(), [totals, bytes](void*) { totals->held -= bytes; }};
}

}  // namespace gw

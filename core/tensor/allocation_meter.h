#pragma once

#include <cstdint>
#include <memory>

namespace gw {

/// While it lives, follows the bytes of the tensors that its thread allocates.
class AllocationMeter {
 public:
  AllocationMeter();
  AllocationMeter(const AllocationMeter&) = delete;
  AllocationMeter& operator=(const AllocationMeter&) = delete;
  ~AllocationMeter();

  /// The most that was held at once since the last call.
  std::int64_t takePeak();

  /// The bytes count until the result is dropped. It is null if the thread has no meter.
  static std::shared_ptr<void> count(std::int64_t bytes);

 private:
  struct Totals;

  std::shared_ptr<Totals> totals_;
  AllocationMeter* outer_;
};

}  // namespace gw

#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

namespace gw {

struct TaskKey {
  std::int64_t task = 0;
  int originator = 0;

  auto operator<=>(const TaskKey&) const = default;
};

/// Collects the workers' parts of a result until all have answered.
class Clipboard {
 public:
  /// A result that is still there `lifetime` tasks later is dropped.
  explicit Clipboard(int workers, std::int64_t lifetime = 64) : workers_(workers), lifetime_(lifetime) {}

  /// True once the result is whole. A part that arrives again replaces itself. Throws if it comes from no
  /// worker, or has another length than the other parts.
  bool pin(TaskKey key, int worker, std::vector<double> part);

  /// The sum of the parts, in the order of the workers however they arrived. Nothing unless it is whole.
  std::optional<std::vector<double>> unpin(TaskKey key);

  std::size_t pinnedCount() const { return results_.size(); }

 private:
  int workers_;
  std::int64_t lifetime_;
  std::map<TaskKey, std::map<int, std::vector<double>>> results_;
};

}  // namespace gw

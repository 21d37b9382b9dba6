#include "core/train/server/clipboard.h"

#include <algorithm>
#include <functional>

#include "core/base/error.h"

namespace gw {

bool Clipboard::pin(TaskKey key, int worker, std::vector<double> part) {
  if (worker < 0 || worker >= workers_) fail("there is no worker {} among {}", worker, workers_);
  results_.erase(results_.begin(), results_.lower_bound({key.task - lifetime_ + 1, INT32_MIN}));
  auto& parts = results_[key];
  if (!parts.empty() && parts.begin()->second.size() != part.size())
    fail("worker {} sent {} numbers where another sent {}; were all started alike?", worker, part.size(),
         parts.begin()->second.size());
  parts[worker] = std::move(part);
  return std::ssize(parts) == workers_;
}

std::optional<std::vector<double>> Clipboard::unpin(TaskKey key) {
  const auto found = results_.find(key);
  if (found == results_.end() || std::ssize(found->second) < workers_) return std::nullopt;
  std::vector<double> sums = std::move(found->second.at(0));
  for (int worker = 1; worker < workers_; ++worker)
    std::ranges::transform(sums, found->second.at(worker), sums.begin(), std::plus<>());
  results_.erase(found);
  return sums;
}

}  // namespace gw

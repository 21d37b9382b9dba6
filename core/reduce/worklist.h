#pragma once

#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

#include <queue>

#include "core/graph/node.h"

namespace gw {

/// Nodes waiting for a visit, each at most once, producers before their readers.
class Worklist {
 public:
  /// Queues every node, and fixes their order for this pass.
  explicit Worklist(const std::vector<NodeId>& sorted) {
    for (const NodeId node : sorted) {
      push(node);
      ++currentRank_;
    }
    currentRank_ = 0;
  }

  /// A node that is new takes the place of the one being visited.
  void push(NodeId node) {
    if (node.index >= std::ssize(slots_)) slots_.resize(node.index + 1);
    Slot& slot = slots_[node.index];
    if (slot.rank < 0) slot.rank = currentRank_;
    if (!std::exchange(slot.queued, true)) queue_.emplace(slot.rank, node);
  }

  bool isEmpty() const { return queue_.empty(); }
  std::size_t size() const { return queue_.size(); }

  NodeId pop() {
    const NodeId node = queue_.top().second;
    currentRank_ = queue_.top().first;
    queue_.pop();
    slots_[node.index].queued = false;
    return node;
  }

 private:
  struct Slot {
    std::int32_t rank = -1;
    bool queued = false;
  };
  using Entry = std::pair<std::int32_t, NodeId>;

  std::vector<Slot> slots_;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> queue_;
  std::int32_t currentRank_ = 0;
};

}  // namespace gw

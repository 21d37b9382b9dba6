#include "core/memory/window_order.h"

#include <algorithm>
#include <bit>
#include <unordered_map>

namespace gw {
namespace {

using StepSet = std::uint64_t;

constexpr std::size_t kBeamWidth = 48;

constexpr StepSet only(int step) {
  return StepSet{1} << static_cast<unsigned>(step);
}

struct State {
  StepSet done = 0;
  /// Live between two steps, relative to the window's start.
  std::int64_t bytes = 0;
  std::int64_t peak = 0;
  int parent = 0;
  int step = 0;
};

/// Keeps the best way to each set of steps, and of those the most promising.
void narrow(std::vector<State>& states) {
  std::ranges::sort(states, {},
                    [](const State& state) { return std::tuple(state.done, state.peak, state.parent); });
  const auto repeats = std::ranges::unique(states, {}, &State::done);
  states.erase(repeats.begin(), repeats.end());
  if (states.size() <= kBeamWidth) return;
  std::ranges::sort(states, {},
                    [](const State& state) { return std::tuple(state.bytes, state.peak, state.done); });
  states.resize(kBeamWidth);
}

}  // namespace

struct WindowOrderer::Move {
  /// A storage that ends in the window once all of its readers there have run.
  struct Release {
    StepSet readers;
    std::int64_t bytes;
    bool isOverwritable;
  };

  StepSet needs = 0;
  std::int64_t createdBytes = 0;
  /// Of results that nothing reads.
  std::int64_t droppedBytes = 0;
  std::vector<Release> releases;

  State after(const State& state, int step) const {
    State next{state.done | only(step), state.bytes + createdBytes - droppedBytes};
    std::int64_t reusedBytes = 0;
    for (const Release& release : releases) {
      if ((release.readers & ~next.done) != 0) continue;
      next.bytes -= release.bytes;
      if (release.isOverwritable) reusedBytes = release.bytes;
    }
    next.peak = std::max(state.peak, state.bytes + createdBytes - reusedBytes);
    next.step = step;
    return next;
  }
};

WindowOrderer::WindowOrderer(const Demand& demand, TaskOrder& order, const Lifetimes& lifetimes)
    : demand_(demand), order_(order), lifetimes_(lifetimes), stepOf_(order.size()) {
  for (int step = 0; step < std::ssize(order); ++step) stepOf_[order[step]] = step;
}

std::vector<WindowOrderer::Move> WindowOrderer::movesOf(int first, int end) const {
  std::unordered_map<int, StepSet> readers;
  for (int step = first; step < end; ++step) {
    for (const int storage : demand_.tasks[order_[step]].reads) readers[storage] |= only(step - first);
  }
  std::vector<Move> moves;
  for (int step = first; step < end; ++step) {
    const Demand::Task& task = demand_.tasks[order_[step]];
    Move& move = moves.emplace_back();
    for (const int needed : task.needs) {
      if (stepOf_[needed] >= first) move.needs |= only(stepOf_[needed] - first);
    }
    for (const int index : task.creates) {
      const Demand::Storage& storage = demand_.storages[index];
      move.createdBytes += storage.bytes;
      if (storage.readers.empty() && !storage.isKept) move.droppedBytes += storage.bytes;
    }
    for (const int storage : task.reads) {
      if (demand_.storages[storage].isKept || lifetimes_.last[storage] >= end) continue;
      move.releases.push_back({readers[storage], demand_.storages[storage].bytes,
                               std::ranges::count(task.overwritable, storage) > 0});
    }
  }
  return moves;
}

bool WindowOrderer::lower(int first, int end, std::int64_t& effort) {
  const std::vector<Move> moves = movesOf(first, end);
  const int count = end - first;
  // The peak in the window's own terms is what its present order reaches.
  State present;
  for (int step = 0; step < count; ++step) present = moves[step].after(present, step);

  std::vector<std::vector<State>> levels{{State()}};
  for (int depth = 0; depth < count; ++depth) {
    std::vector<State> next;
    for (int parent = 0; parent < std::ssize(levels.back()); ++parent) {
      const State& state = levels.back()[parent];
      const std::size_t siblings = next.size();
      for (int step = std::countr_one(state.done); step < count; ++step) {
        if ((state.done & only(step)) != 0 || (moves[step].needs & ~state.done) != 0) continue;
        State child = moves[step].after(state, step);
        child.parent = parent;
        if (child.peak >= present.peak) continue;
        // A step that raises neither the peak nor what is live may as well run now.
        const bool isFree = child.peak == state.peak && child.bytes <= state.bytes;
        if (isFree) next.resize(siblings);
        next.push_back(child);
        if (isFree) break;
      }
      effort -= count - depth;
    }
    if (next.empty()) return false;
    effort -= 16 * std::ssize(next);
    narrow(next);
    levels.push_back(std::move(next));
  }

  const TaskOrder before(order_.begin() + first, order_.begin() + end);
  for (int depth = count, at = 0; depth > 0; at = levels[depth--][at].parent)
    order_[first + depth - 1] = before[levels[depth][at].step];
  return true;
}

}  // namespace gw

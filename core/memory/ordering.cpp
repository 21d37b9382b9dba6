#include "core/memory/ordering.h"

#include <algorithm>
#include <numeric>

#include "core/memory/window_order.h"

namespace gw {
namespace {

/// Runs each task just before the first that needs it. `arrange` puts those it needs in the order to try.
TaskOrder depthFirst(const Demand& demand, const std::function<void(std::vector<int>&)>& arrange) {
  enum class State : std::uint8_t { Waiting, Open, Done };
  std::vector<State> states(demand.tasks.size());
  std::vector<bool> isNeeded(demand.tasks.size());
  for (const Demand::Task& task : demand.tasks) {
    for (const int needed : task.needs) isNeeded[needed] = true;
  }
  std::vector<int> next = storedOrder(demand);
  std::erase_if(next, [&](int task) { return isNeeded[task]; });
  std::vector<int> stack(next.rbegin(), next.rend());
  TaskOrder order;
  while (!stack.empty()) {
    const int task = stack.back();
    if (states[task] == State::Waiting) {
      states[task] = State::Open;
      next = demand.tasks[task].needs;
      arrange(next);
      std::copy_if(next.rbegin(), next.rend(), std::back_inserter(stack),
                   [&](int needed) { return states[needed] == State::Waiting; });
      continue;
    }
    if (std::exchange(states[task], State::Done) == State::Open) order.push_back(task);
    stack.pop_back();
  }
  return order;
}

/// Longest path first, so that a short side branch does not wait with its result while the trunk runs.
TaskOrder deepestFirst(const Demand& demand) {
  std::vector<int> depths;
  for (const Demand::Task& task : demand.tasks) {
    int depth = 0;
    for (const int needed : task.needs) depth = std::max(depth, depths[needed] + 1);
    depths.push_back(depth);
  }
  return depthFirst(demand, [&](std::vector<int>& tasks) {
    std::ranges::stable_sort(tasks, std::greater(), [&](int task) { return depths[task]; });
  });
}

/// Reorders a window around each step at the peak, until one of them will not come down.
std::int64_t lowerPeak(const Demand& demand, TaskOrder& order, std::int64_t& effort,
                       const Progress& progress) {
  constexpr int kWindow = kMostWindowSteps;
  const int steps = static_cast<int>(order.size());
  while (true) {
    const Lifetimes lifetimes(demand, order);
    effort -= 4 * static_cast<std::int64_t>(steps);
    WindowOrderer orderer(demand, order, lifetimes);
    for (int step = 0, done = 0; step < steps; ++step) {
      if (step < done || lifetimes.liveBytes[step] < lifetimes.peak) continue;
      progress.throwIfCancelled();
      bool isLowered = false;
      for (const int before : {kWindow / 2, kWindow / 8, kWindow - kWindow / 8}) {
        if (isLowered || effort < 0) break;
        const int first = std::max(std::min(step - before, steps - kWindow), done);
        int end = std::min(first + kWindow, steps);
        // A later step at the peak that lies near the end has a window of its own, with more room.
        for (int later = std::max(step + kWindow / 8, end - kWindow / 4); later < end && end < steps;
             ++later) {
          if (lifetimes.liveBytes[later] == lifetimes.peak) end = later;
        }
        isLowered = orderer.lower(first, end, effort);
        if (isLowered) done = end;
      }
      if (!isLowered) return lifetimes.peak;
    }
  }
}

}  // namespace

TaskOrder storedOrder(const Demand& demand) {
  TaskOrder order(demand.tasks.size());
  std::iota(order.begin(), order.end(), 0);
  return order;
}

TaskOrder lowPeakOrder(const Demand& demand, const Progress& progress) {
  TaskOrder best = storedOrder(demand);
  if (best.empty()) return best;
  std::int64_t lowest = Lifetimes(demand, best).peak;

  std::vector<TaskOrder> starts{
      best, deepestFirst(demand), depthFirst(demand, [](std::vector<int>&) {}),
      depthFirst(demand, [](std::vector<int>& tasks) { std::ranges::reverse(tasks); })};
  constexpr std::int64_t kEffortPerStart = 20'000'000;
  for (TaskOrder& order : starts) {
    std::int64_t effort = kEffortPerStart;
    const std::int64_t peak = lowerPeak(demand, order, effort, progress);
    if (peak >= lowest) continue;
    lowest = peak;
    best = std::move(order);
  }
  return best;
}

}  // namespace gw

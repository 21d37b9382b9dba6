#include "core/base/parallel.h"

#include <algorithm>
#include <cfenv>
#include <exception>
#include <memory>
#include <sched.h>
#include <thread>
#include <utility>
#include <vector>

#include "core/base/watched_value.h"

namespace gw {
namespace {

/// A thread that is kept for the next loop, since starting one takes longer than a small kernel.
class Helper {
 public:
  Helper() : thread_([this] { serve(); }) {}
  Helper(const Helper&) = delete;
  Helper& operator=(const Helper&) = delete;
  ~Helper() { state_.set(State::Leaving); }

  void start(std::function<void()> task) {
    task_ = std::move(task);
    std::fegetenv(&environment_);
    state_.set(State::Working);
  }

  std::exception_ptr finish() {
    state_.awaitOtherThan(State::Working);
    return std::exchange(failure_, nullptr);
  }

 private:
  enum class State : std::uint8_t { Idle, Working, Leaving };

  void serve() {
    while (state_.awaitOtherThan(State::Idle) == State::Working) {
      std::fesetenv(&environment_);
      try {
        task_();
      } catch (...) {
        failure_ = std::current_exception();
      }
      state_.set(State::Idle);
    }
  }

  WatchedValue<State> state_{State::Idle};
  std::function<void()> task_;
  std::fenv_t environment_{};
  std::exception_ptr failure_;
  std::jthread thread_;
};

}  // namespace

int availableThreads() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

void parallelFor(std::int64_t count, int threads,
                 const std::function<void(std::int64_t, std::int64_t)>& work) {
  const std::int64_t parts = std::min<std::int64_t>(count, std::max(threads, 1));
  if (parts == 1) work(0, count);
  if (parts <= 1) return;
  thread_local std::vector<std::unique_ptr<Helper>> idle;
  while (std::ssize(idle) < parts - 1) idle.push_back(std::make_unique<Helper>());
  std::vector<std::unique_ptr<Helper>> busy;
  for (std::int64_t part = 1; part < parts; ++part) {
    busy.push_back(std::move(idle.back()));
    idle.pop_back();
    busy.back()->start([=, &work] { work(count * part / parts, count * (part + 1) / parts); });
  }
  std::exception_ptr failure;
  try {
    work(0, count / parts);
  } catch (...) {
    failure = std::current_exception();
  }
  for (; !busy.empty(); busy.pop_back()) {
    if (const std::exception_ptr other = busy.back()->finish(); !failure) failure = other;
    idle.push_back(std::move(busy.back()));
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace gw

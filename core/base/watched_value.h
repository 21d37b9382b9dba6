#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <sched.h>

namespace gw {

inline constexpr std::chrono::microseconds kBriefPolling{200};

/// A value that threads wait on. They poll for a moment first, since waking a sleeping thread takes a
/// noticeable share of a training step.
template <class T>
class WatchedValue {
 public:
  explicit WatchedValue(T value) : value_(value) {}

  T get() const { return value_; }

  void set(T value) {
    const std::lock_guard lock(mutex_);
    settersCore_ = sched_getcpu();
    value_ = value;
    changed_.notify_all();
  }

  T awaitOtherThan(T old, std::chrono::microseconds polling = kBriefPolling) {
    using Clock = std::chrono::steady_clock;
    // Polling would only keep the other thread from running, if a busy machine has put both on one core.
    thread_local bool sharesCore = false;
    const Clock::time_point end = sharesCore ? Clock::now() : Clock::now() + polling;
    // Without yielding, which on a busy machine would give away a whole time slice.
    while (value_ == old && Clock::now() < end) {
    }
    if (value_ == old) {
      std::unique_lock lock(mutex_);
      changed_.wait(lock, [&] { return value_ != old; });
    }
    sharesCore = settersCore_ == sched_getcpu();
    return value_;
  }

 private:
  std::atomic<T> value_;
  std::atomic<int> settersCore_{-1};
  std::mutex mutex_;
  std::condition_variable changed_;
};

}  // namespace gw

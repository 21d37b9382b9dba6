#pragma once

#include <exception>
#include <functional>
#include <stop_token>
#include <utility>

namespace gw {

/// Not an Error, so that code which tolerates failures lets it through.
class Cancelled : public std::exception {
 public:
  const char* what() const noexcept override { return "cancelled"; }
};

/// How long work reports its advance and learns that it should stop. The default does neither.
class Progress {
 public:
  Progress() = default;
  explicit Progress(std::stop_token stop, std::function<void(double)> onAdvance = {})
      : stop_(std::move(stop)), onAdvance_(std::move(onAdvance)) {}

  void throwIfCancelled() const {
    if (stop_.stop_requested()) throw Cancelled();
  }

  void report(double fraction) const {
    throwIfCancelled();
    if (onAdvance_) onAdvance_(fraction);
  }

  /// For a step that makes up the part [from, to] of the whole.
  Progress slice(double from, double to) const {
    return Progress(stop_, [whole = onAdvance_, from, to](double fraction) {
      if (whole) whole(from + fraction * (to - from));
    });
  }

 private:
  std::stop_token stop_;
  std::function<void(double)> onAdvance_;
};

}  // namespace gw

#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "ui/common/job.h"

namespace gw {

/// A result that is found in the background, and again whenever its key changes. A key holds all that the
/// work reads, and has `==`, `QString title()` and `Value derive(const Progress&)`.
template <class Key, class Value>
class Derived {
 public:
  /// Is called when the work ends with a result, fails or is cancelled, and never from within another member.
  explicit Derived(const std::function<void()>& onSettled) : onSettled_(onSettled) {
    QObject::connect(&job_, &Job::cancelled, &job_, [this] { giveUp({}); });
    QObject::connect(&job_, &Job::failed, &job_, [this](const QString& reason) { giveUp(reason); });
  }

  /// Says whether that is another key than before, in which case the old result is gone. The work waits for a
  /// call with `mayStart`.
  bool follow(std::optional<Key> key, bool mayStart = true) {
    const bool isOther = !(key == key_);
    if (isOther) {
      forget();
      key_ = std::move(key);
    }
    if (key_ && mayStart && !value_ && !failure_ && !job_.isRunning()) {
      job_.start(key_->title(), [this, asked = *key_](const Progress& progress) {
        return [this, value = std::make_shared<const Value>(asked.derive(progress))] {
          value_ = value;
          onSettled_();
        };
      });
    }
    return isOther;
  }

  /// The next `follow` starts over, even with the same key.
  void forget() {
    key_.reset();
    value_.reset();
    failure_.reset();
    job_.discard();
  }

  /// Null until the result for the present key is there.
  const Value* get() const { return value_.get(); }
  /// Set if there will be none: the reason, or nothing for work that was cancelled.
  const std::optional<QString>& failure() const { return failure_; }
  bool isRunning() const { return job_.isRunning(); }
  Job* job() { return &job_; }

 private:
  void giveUp(const QString& reason) {
    value_.reset();
    failure_ = reason;
    onSettled_();
  }

  std::function<void()> onSettled_;
  std::optional<Key> key_;
  std::shared_ptr<const Value> value_;
  std::optional<QString> failure_;
  Job job_;
};

}  // namespace gw

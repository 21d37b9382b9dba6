#include "ui/common/job.h"

#include <atomic>
#include <tuple>
#include <unistd.h>

namespace gw {

Job::Job(Kind kind) : kind_(kind) {
  connect(this, &Job::posted, this, &Job::deliver, Qt::QueuedConnection);
}

Job::~Job() {
  abandon();
  threads_.clear();
}

void Job::start(const QString& title, Work work) {
  if (isWriting()) {
    waiting_.emplace_back(title, std::move(work));
    return;
  }
  abandon();
  running_ = true;
  title_ = title;
  percent_ = 0;
  threads_[generation_] =
      std::jthread([this, generation = generation_, title, work = std::move(work)](
                       const std::stop_token& stop) { run(stop, generation, title, work); });
  emit stateChanged();
}

void Job::cancel() {
  if (isWriting()) {
    threads_.at(generation_).request_stop();
  } else if (running_) {
    abandon();
    emit cancelled();
    emit stateChanged();
  }
}

void Job::discard() {
  if (!running_) return;
  abandon();
  emit stateChanged();
}

void Job::abandon() {
  for (auto& entry : threads_) entry.second.request_stop();
  ++generation_;
  running_ = false;
}

// The only part that runs off the GUI thread. It touches `this` solely to post to it, which the destructor
// waits for.
void Job::run(const std::stop_token& stop, std::uint64_t generation, const QString& title, const Work& work) {
  // With more jobs than cores, the window still gets its turn. On Linux this holds for the thread alone.
  constexpr int kNiceness = 5;
  if (kind_ == Kind::Deriving) std::ignore = nice(kNiceness);
  std::atomic<int> shown = 0;  // The work may report from several threads.
  const Progress progress(stop, [&](double fraction) {
    const int percent = static_cast<int>(fraction * 100);
    if (shown.exchange(percent) == percent) return;
    post([this, generation, percent] {
      if (generation != generation_) return;
      percent_ = percent;
      emit stateChanged();
    });
  });
  Finish finish;
  bool hasWorked = false;
  try {
    finish = work(progress);
    hasWorked = true;
  } catch (const Cancelled&) {
    finish = [this, title] { emit failed(tr("%1 was cancelled, so the file was not written.").arg(title)); };
  } catch (const std::bad_alloc&) {
    finish = [this, title] { emit failed(tr("There is not enough memory for this: %1").arg(title)); };
  } catch (const std::exception& error) {
    finish = [this, message = QString::fromUtf8(error.what())] { emit failed(message); };
  }
  post(
      [this, generation, hasWorked, finish = std::move(finish)] { complete(generation, finish, hasWorked); });
}

void Job::post(Finish action) {
  const std::lock_guard lock(mutex_);
  mail_.push_back(std::move(action));
  emit posted({});
}

void Job::deliver() {
  std::unique_lock lock(mutex_);
  const Finish action = std::move(mail_.front());
  mail_.pop_front();
  lock.unlock();
  action();
}

void Job::complete(std::uint64_t generation, const Finish& finish, bool hasWorked) {
  threads_.erase(generation);
  if (generation != generation_) return;
  running_ = false;
  if (!waiting_.empty()) {
    start(waiting_.front().first, std::move(waiting_.front().second));
    waiting_.pop_front();
  }
  finish();
  emit stateChanged();
  emit ended(hasWorked);
}

}  // namespace gw

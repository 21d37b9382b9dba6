#include "ui/common/job.h"

namespace gw {

Job::~Job() {
  abandon();
  threads_.clear();
}

void Job::start(const QString& title, Work work) {
  abandon();
  running_ = true;
  title_ = title;
  percent_ = 0;
  threads_[generation_] = std::jthread([this, generation = generation_, work = std::move(work)](
                                           const std::stop_token& stop) { run(stop, generation, work); });
  emit stateChanged();
}

void Job::cancel() {
  if (!running_) return;
  abandon();
  emit cancelled();
  emit stateChanged();
}

void Job::abandon() {
  for (auto& entry : threads_) entry.second.request_stop();
  ++generation_;
  running_ = false;
}

// The only part that runs off the GUI thread. It touches `this` solely to post to it, which the destructor
// waits for.
void Job::run(const std::stop_token& stop, std::uint64_t generation, const Work& work) {
  const auto post = [this](Finish action) {
    QMetaObject::invokeMethod(this, std::move(action), Qt::QueuedConnection);
  };
  int posted = 0;
  const Progress progress(stop, [&](double fraction) {
    const int percent = static_cast<int>(fraction * 100);
    if (std::exchange(posted, percent) == percent) return;
    post([this, generation, percent] {
      if (generation != generation_) return;
      percent_ = percent;
      emit stateChanged();
    });
  });
  Finish finish;
  try {
    finish = work(progress);
  } catch (const std::bad_alloc&) {
    finish = [this] { emit failed(tr("There is not enough memory for this: %1").arg(title_)); };
  } catch (const std::exception& error) {
    finish = [this, message = QString::fromUtf8(error.what())] { emit failed(message); };
  }
  post([this, generation, finish = std::move(finish)] { complete(generation, finish); });
}

void Job::complete(std::uint64_t generation, const Finish& finish) {
  threads_.erase(generation);
  if (generation != generation_) return;
  running_ = false;
  finish();
  emit stateChanged();
}

}  // namespace gw

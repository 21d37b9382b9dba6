#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <thread>

#include <QObject>

#include "core/base/progress.h"

namespace gw {

/// One kind of background work. Starting it again cancels the run before, whose result is then never seen.
class Job : public QObject {
  Q_OBJECT

 public:
  /// Runs on the GUI thread with the result.
  using Finish = std::function<void()>;
  /// Runs on its own thread, and must own whatever it reads.
  using Work = std::function<Finish(const Progress&)>;

  /// Waits for runs that have not yet noticed their cancellation.
  ~Job() override;

  void start(const QString& title, Work work);
  void cancel();

  bool isRunning() const { return running_; }
  const QString& title() const { return title_; }
  int percent() const { return percent_; }

 signals:
  /// It started, advanced or ended.
  void stateChanged();
  void failed(const QString& message);
  void cancelled();

 private:
  void run(const std::stop_token& stop, std::uint64_t generation, const Work& work);
  void complete(std::uint64_t generation, const Finish& finish);
  void abandon();

  std::map<std::uint64_t, std::jthread> threads_;
  std::uint64_t generation_ = 0;
  bool running_ = false;
  QString title_;
  int percent_ = 0;
};

}  // namespace gw

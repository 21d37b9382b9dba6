#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <thread>

#include <QObject>

#include "core/base/progress.h"

namespace gw {

/// One kind of background work.
class Job : public QObject {
  Q_OBJECT

 public:
  /// Runs on the GUI thread with the result.
  using Finish = std::function<void()>;
  /// Runs on its own thread, and must own whatever it reads.
  using Work = std::function<Finish(const Progress&)>;

  enum class Kind : std::uint8_t {
    /// Starting it again cancels the run before, whose result is then never seen.
    Deriving,
    /// Its runs take turns, and the window does not close before they have ended.
    Writing
  };

  explicit Job(Kind kind = Kind::Deriving);
  /// Waits for runs that have not yet noticed their cancellation.
  ~Job() override;

  void start(const QString& title, Work work);
  /// At the user's wish. A run that writes may be past stopping, so it goes on to report how it ended.
  void cancel();
  /// For a result that is no longer wanted; `cancelled` is not signalled.
  void discard();

  bool isRunning() const { return running_; }
  bool isWriting() const { return running_ && kind_ == Kind::Writing; }
  const QString& title() const { return title_; }
  int percent() const { return percent_; }

 signals:
  /// It started, advanced or ended.
  void stateChanged();
  void failed(const QString& message);
  void cancelled();
  /// After its result or its failure, but not after `cancelled`.
  void ended(bool hasWorked);
  void posted(QPrivateSignal);

 private:
  void run(const std::stop_token& stop, std::uint64_t generation, const QString& title, const Work& work);
  void complete(std::uint64_t generation, const Finish& finish, bool hasWorked);
  void abandon();
  void post(Finish action);
  void deliver();

  Kind kind_;
  std::deque<std::pair<QString, Work>> waiting_;
  /// Handed over under a lock of our own, because ThreadSanitizer cannot see those inside Qt.
  std::mutex mutex_;
  std::deque<Finish> mail_;
  std::map<std::uint64_t, std::jthread> threads_;
  std::uint64_t generation_ = 0;
  bool running_ = false;
  QString title_;
  int percent_ = 0;
};

}  // namespace gw

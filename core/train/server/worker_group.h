#pragma once

#include <deque>
#include <functional>

#include "core/train/server/trainer_provider.h"

namespace gw {

/// The workers of a run that are in this process, each with its own drivers, storage and clipboard. After one
/// of them has failed, the group is of no further use.
class WorkerGroup {
 public:
  WorkerGroup(const Transports& transports, ServerConfiguration configuration,
              const std::function<TrainingDrivers()>& makeDrivers);
  WorkerGroup(const WorkerGroup&) = delete;
  WorkerGroup& operator=(const WorkerGroup&) = delete;

  /// Of all processes.
  int size() const { return workers_.front().transport->size(); }
  const Storage& firstStorage() const { return workers_.front().storage; }

  /// Has every worker carry it out at once. Passes on the first failure.
  TrainingResult dispatch(const TrainingMessage& message);

  /// The key in a snapshot of one worker's own array, named without its prefix.
  static std::string keyOfOwn(std::int64_t rank, std::string_view name) {
    return fmt::format("worker{}/{}", rank, name);
  }
  /// A copy of what is stored, or after the last step the arrays themselves. Every process must call it.
  NamedTensors snapshot(bool isFinal = false);
  /// Throws unless there is an array of the right shape for each that is stored.
  void restore(const NamedTensors& arrays);

 private:
  struct Worker {
    std::shared_ptr<Transport> transport;
    Storage storage;
    Clipboard clipboard;
    TrainerProvider provider;
  };

  void forEachWorker(const std::function<void(Worker&)>& work);

  ServerConfiguration configuration_;
  std::deque<Worker> workers_;
};

}  // namespace gw

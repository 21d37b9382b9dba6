#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace gw {

/// How one worker reaches the others. Every worker makes the same calls in the same order, and each call
/// throws rather than wait for a worker that has failed.
class Transport {
 public:
  virtual ~Transport() = default;

  int rank() const { return rank_; }
  int size() const { return size_; }
  /// What this worker has handed over so far, counted once however many others receive it.
  std::int64_t bytesSent() const { return bytesSent_; }

  /// Replaces the numbers with their sums over all workers.
  void sum(std::span<float> numbers);
  /// Every worker's bytes, by rank.
  std::vector<std::string> exchange(std::string_view own);

  /// Releases the others from waiting for this worker, for good.
  virtual void abandon() = 0;
  /// After the last call of a run that went well.
  virtual void finish() {}

 protected:
  Transport(int rank, int size) : rank_(rank), size_(size) {}

 private:
  virtual void sumWithOthers(std::span<float> numbers) = 0;
  virtual std::vector<std::string> exchangeWithOthers(std::string_view own) = 0;

  int rank_;
  int size_;
  std::int64_t bytesSent_ = 0;
};

/// The ends of a transport that are in this process, by rank.
using Transports = std::vector<std::shared_ptr<Transport>>;

/// For workers that are threads.
Transports inProcessTransports(std::int64_t workers);

/// Null unless mpirun started this process. Throws if it did and MPI cannot be used. A worker that stays
/// silent for longer than `patience` counts as dead.
std::shared_ptr<Transport> mpiTransport(std::chrono::seconds patience);

}  // namespace gw

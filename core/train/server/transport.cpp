#include "core/train/server/transport.h"

#include <algorithm>
#include <atomic>

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/base/watched_value.h"
#include "core/kernels/kernels.h"

namespace gw {
namespace {

/// Where the threads of one transport meet.
struct Meeting {
  explicit Meeting(int workers) : numbers(workers), bytes(workers) {}

  std::vector<std::span<float>> numbers;
  std::vector<std::string_view> bytes;
  int cores = availableThreads();
  std::atomic<int> arrived = 0;
  std::atomic<bool> isAbandoned = false;
  WatchedValue<std::int64_t> round{0};
};

class ThreadTransport : public Transport {
 public:
  ThreadTransport(int rank, int size, std::shared_ptr<Meeting> meeting)
      : Transport(rank, size), meeting_(std::move(meeting)) {}

  void abandon() override {
    meeting_->isAbandoned = true;
    meeting_->round.set(-1);
  }

 private:
  void awaitOthers(std::chrono::microseconds polling = kBriefPolling) {
    const std::int64_t round = meeting_->round.get();
    if (!meeting_->isAbandoned && ++meeting_->arrived == size()) {
      meeting_->arrived = 0;
      return meeting_->round.set(round + 1);
    }
    if (!meeting_->isAbandoned) meeting_->round.awaitOtherThan(round, polling);
    if (meeting_->isAbandoned) fail("another worker has failed");
  }

  /// Each worker sums one stretch, in the order of the ranks, and writes it to all.
  void sumWithOthers(std::span<float> numbers) override {
    constexpr std::int64_t kBlock = 4096;
    meeting_->numbers[rank()] = numbers;
    // Workers finish a whole pass further apart, and lose nothing by polling if each has a core.
    const bool pollsLong = std::ssize(numbers) > 16 * kBlock && size() <= meeting_->cores;
    awaitOthers(pollsLong ? 5 * kBriefPolling : kBriefPolling);
    const std::int64_t end = std::ssize(numbers) * (rank() + 1) / size();
    for (std::int64_t at = std::ssize(numbers) * rank() / size(); at < end; at += kBlock) {
      const std::int64_t count = std::min(kBlock, end - at);
      float* total = meeting_->numbers.front().data() + at;
      for (int other = 1; other < size(); ++other)
        kernels::gwMapBinary(kernels::Binary::Add, total, 1, meeting_->numbers[other].data() + at, 1, total,
                             count);
      for (int other = 1; other < size(); ++other)
        std::copy_n(total, count, meeting_->numbers[other].data() + at);
    }
    awaitOthers();
  }

  std::vector<std::string> exchangeWithOthers(std::string_view own) override {
    meeting_->bytes[rank()] = own;
    awaitOthers();
    std::vector<std::string> all(meeting_->bytes.begin(), meeting_->bytes.end());
    awaitOthers();
    return all;
  }

  std::shared_ptr<Meeting> meeting_;
};

}  // namespace

void Transport::sum(std::span<float> numbers) {
  if (size_ == 1 || numbers.empty()) return;
  bytesSent_ += static_cast<std::int64_t>(numbers.size_bytes());
  sumWithOthers(numbers);
}

std::vector<std::string> Transport::exchange(std::string_view own) {
  if (size_ == 1) return {std::string(own)};
  bytesSent_ += std::ssize(own);
  return exchangeWithOthers(own);
}

Transports inProcessTransports(std::int64_t workers) {
  const auto meeting = std::make_shared<Meeting>(workers);
  Transports ends;
  for (int rank = 0; rank < workers; ++rank)
    ends.push_back(std::make_shared<ThreadTransport>(rank, workers, meeting));
  return ends;
}

}  // namespace gw

#include "core/train/server/worker_group.h"

#include <cfenv>
#include <mutex>
#if defined(__SSE__)
#include <xmmintrin.h>
#endif

#include "core/base/parallel.h"

namespace gw {
namespace {

/// Averages of gradients decay into denormal numbers, on which arithmetic is many times slower.
class DenormalsFlushed {
 public:
  DenormalsFlushed() {
    std::fegetenv(&before_);
#if defined(__SSE__)
    constexpr unsigned kResultsAndOperands = 0x8040;
    _mm_setcsr(_mm_getcsr() | kResultsAndOperands);
#endif
  }
  DenormalsFlushed(const DenormalsFlushed&) = delete;
  DenormalsFlushed& operator=(const DenormalsFlushed&) = delete;
  ~DenormalsFlushed() { std::fesetenv(&before_); }

 private:
  std::fenv_t before_{};
};

std::string savedKeyOf(const std::string& key, std::int64_t rank) {
  return key.starts_with(Storage::kOwnPrefix)
             ? WorkerGroup::keyOfOwn(rank, key.substr(Storage::kOwnPrefix.size()))
             : key;
}

/// Before the first step an updater's moments are zero, and zeros that are never written take no memory.
Tensor cheapCopyOf(const Tensor& like, std::string_view bytes) {
  if (bytes.empty() || bytes.front() != 0 || bytes.substr(1) != bytes.substr(0, bytes.size() - 1))
    return Tensor::copyOf(like.type(), like.shape(), bytes);
  const std::shared_ptr<void> memory(std::calloc(bytes.size(), 1), std::free);
  if (!memory) throw std::bad_alloc();
  return {like.type(), like.shape(), memory, {static_cast<const char*>(memory.get()), bytes.size()}};
}

}  // namespace

WorkerGroup::WorkerGroup(const Transports& transports, ServerConfiguration configuration,
                         const std::function<TrainingDrivers()>& makeDrivers)
    : configuration_(configuration) {
  for (const std::shared_ptr<Transport>& transport : transports) {
    Worker& worker = workers_.emplace_back(
        Worker{transport, {}, Clipboard(transport->size()), TrainerProvider(makeDrivers())});
    worker.provider.initialize(configuration_, *transport, worker.storage, worker.clipboard);
  }
}

void WorkerGroup::forEachWorker(const std::function<void(Worker&)>& work) {
  const DenormalsFlushed flushed;
  std::once_flag once;
  std::exception_ptr failure;
  parallelFor(std::ssize(workers_), static_cast<int>(workers_.size()), [&](std::int64_t index, std::int64_t) {
    try {
      work(workers_[index]);
    } catch (...) {
      std::call_once(once, [&] { failure = std::current_exception(); });
      workers_[index].transport->abandon();
    }
  });
  if (failure) std::rethrow_exception(failure);
}

TrainingResult WorkerGroup::dispatch(const TrainingMessage& message) {
  TrainingResult first;
  forEachWorker([&](Worker& worker) {
    TrainingResult result = worker.provider.dispatch(message);
    if (&worker == &workers_.front()) first = std::move(result);
  });
  return first;
}

NamedTensors WorkerGroup::snapshot(bool isFinal) {
  NamedTensors arrays;
  const bool isAllHere = std::ssize(workers_) == size();
  for (const Worker& worker : workers_) {
    for (const auto& [key, array] : worker.storage.arrays()) {
      const auto keep = [&, &key = key, &array = array](std::int64_t rank, std::string_view bytes) {
        if (!arrays.contains(savedKeyOf(key, rank)))
          arrays[savedKeyOf(key, rank)] =
              isFinal && bytes.data() == array.bytes().data() ? array : cheapCopyOf(array, bytes);
      };
      keep(worker.transport->rank(), array.bytes());
      if (isAllHere || !key.starts_with(Storage::kOwnPrefix)) continue;
      std::int64_t rank = 0;
      for (const std::string& bytes : worker.transport->exchange(array.bytes())) keep(rank++, bytes);
    }
  }
  return arrays;
}

void WorkerGroup::restore(const NamedTensors& arrays) {
  for (const Worker& worker : workers_) {
    for (const auto& [key, array] : worker.storage.arrays()) {
      const std::string name = savedKeyOf(key, worker.transport->rank());
      const auto found = arrays.find(name);
      if (found == arrays.end())
        fail("the checkpoint has no '{}'; it is of another model, updater or sharing mode", name);
      if (found->second.shape() != array.shape() || found->second.type() != array.type())
        fail("'{}' is {} in the checkpoint, but {} here", name, formatShape(found->second.shape()),
             formatShape(array.shape()));
      std::ranges::copy(found->second.bytes(), static_cast<char*>(array.writableData()));
    }
  }
}

}  // namespace gw

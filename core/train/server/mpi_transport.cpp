#include <cstdlib>
#include <dlfcn.h>

#include "core/base/error.h"
#include "core/train/server/mpi_calls.h"
#include "core/train/server/transport.h"

namespace gw {
namespace {

class MpiTransport : public Transport {
 public:
  MpiTransport(const MpiCalls& calls, int rank, int size) : Transport(rank, size), calls_(calls) {}

  /// mpirun ends the other ranks when this one exits without having finished.
  void abandon() override {}
  void finish() override { require(calls_.finish()); }

 private:
  void require(bool succeeded) const {
    if (!succeeded)
      fail("worker {} lost contact with the others; --resume goes on from the last checkpoint", rank());
  }

  void sumWithOthers(std::span<float> numbers) override {
    constexpr std::size_t kMostAtOnce = 1U << 28U;
    for (std::size_t at = 0; at < numbers.size(); at += kMostAtOnce)
      require(calls_.sum(numbers.data() + at, static_cast<int>(std::min(kMostAtOnce, numbers.size() - at))));
  }

  std::vector<std::string> exchangeWithOthers(std::string_view own) override {
    if (own.size() > static_cast<std::size_t>(INT32_MAX / size()))
      fail("the workers' messages come to more than MPI's 2 GB");
    const char* bytes = own.data();
    std::vector<int> sizes(size());
    require(calls_.gatherSizes(static_cast<int>(own.size()), sizes.data()));
    std::vector<int> offsets{0};
    for (const int count : sizes) offsets.push_back(offsets.back() + count);
    std::string joined(offsets.back(), '\0');
    require(calls_.gather(bytes, sizes[rank()], joined.data(), sizes.data(), offsets.data()));
    std::vector<std::string> all(size());
    for (int other = 0; other < size(); ++other) all[other] = joined.substr(offsets[other], sizes[other]);
    return all;
  }

  const MpiCalls& calls_;
};

}  // namespace

std::shared_ptr<Transport> mpiTransport(std::chrono::seconds patience) {
  if (!std::getenv("OMPI_COMM_WORLD_SIZE")) return nullptr;
  // Open MPI's own plug-ins look for its symbols among the global ones.
  void* library = dlopen("libgraphwright_mpi.so", RTLD_NOW | RTLD_GLOBAL);
  if (!library)
    fail("this build cannot run under mpirun; build it with libopenmpi-dev installed ({})", dlerror());
  const MpiCalls& calls = *reinterpret_cast<decltype(&gwMpiCalls)>(dlsym(library, "gwMpiCalls"))();
  int rank = 0;
  int size = 0;
  if (!calls.start(&rank, &size, static_cast<double>(patience.count()))) fail("MPI could not be started");
  return std::make_shared<MpiTransport>(calls, rank, size);
}

}  // namespace gw

#include "core/base/parallel.h"

#include <algorithm>
#include <future>
#include <sched.h>
#include <vector>

namespace gw {

int availableThreads() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

void parallelFor(std::int64_t count, int threads,
                 const std::function<void(std::int64_t, std::int64_t)>& work) {
  const std::int64_t parts = std::min<std::int64_t>(count, std::max(threads, 1));
  std::vector<std::future<void>> others;
  for (std::int64_t part = 1; part < parts; ++part) {
    others.push_back(std::async(std::launch::async, work, count * part / parts, count * (part + 1) / parts));
  }
  if (parts > 0) work(0, count / parts);
  for (std::future<void>& other : others) other.get();
}

}  // namespace gw

#include "core/memory/packing.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "core/base/checked_math.h"
#include "core/base/text.h"
#include "core/memory/exact_search.h"
#include "core/memory/first_fit.h"

namespace gw {
namespace {

constexpr std::int64_t kEffortAtBound = 200'000'000;
constexpr std::int64_t kEffortPerProbe = 25'000'000;
constexpr std::int64_t kEffortAtCapacity = 4'000'000'000;
constexpr int kMostProbes = 8;

double sizeOf(const Buffer& buffer) {
  return static_cast<double>(buffer.size);
}

double lifetimeOf(const Buffer& buffer) {
  return static_cast<double>(buffer.upper - buffer.lower);
}

constexpr std::array<double (*)(const Buffer&), 4> kOtherPriorities{
    [](const Buffer& buffer) { return sizeOf(buffer) * lifetimeOf(buffer); }, lifetimeOf,
    [](const Buffer& buffer) { return -static_cast<double>(buffer.lower); },
    [](const Buffer& buffer) { return static_cast<double>(buffer.upper); }};

void requireModestTotal(const std::vector<Buffer>& buffers) {
  std::int64_t total = 0;
  for (const Buffer& buffer : buffers) {
    for (const std::int64_t bytes : {buffer.size, buffer.alignment, buffer.pinnedOffset.value_or(0)})
      total = checkedAdd(total, bytes);
  }
  if (total > kMostTotalBytes) fail("the sizes add up to more than 2^60 bytes");
}

Offsets appended(const std::vector<Buffer>& buffers) {
  std::int64_t end = 0;
  for (const Buffer& buffer : buffers) {
    if (buffer.pinnedOffset) end = std::max(end, *buffer.pinnedOffset + buffer.size);
  }
  Offsets offsets;
  for (const Buffer& buffer : buffers) {
    offsets.push_back(buffer.pinnedOffset.value_or(roundUp(end, buffer.alignment)));
    if (!buffer.pinnedOffset) end = offsets.back() + buffer.size;
  }
  return offsets;
}

/// Every packing in which nothing can sink has a multiple of this for its height.
std::int64_t grainOf(const std::vector<Buffer>& buffers) {
  std::int64_t grain = 0;
  for (const Buffer& buffer : buffers) {
    grain = std::gcd(grain, std::gcd(buffer.size, buffer.pinnedOffset.value_or(0)));
    for (const Extent& gap : buffer.gaps) grain = std::gcd(grain, std::gcd(gap.low, gap.high));
  }
  for (std::int64_t before = 0; before != grain;) {
    before = grain;
    for (const Buffer& buffer : buffers) {
      if (grain % buffer.alignment != 0) grain = std::gcd(grain, buffer.alignment);
    }
  }
  return std::max<std::int64_t>(grain, 1);
}

class Improver {
 public:
  Improver(const std::vector<Buffer>& buffers, const PackOptions& options, Packing& best,
           const Progress& progress, const std::function<void(const Packing&)>& onInterim)
      : buffers_(buffers),
        options_(options),
        best_(best),
        progress_(progress),
        onInterim_(onInterim),
        grain_(grainOf(buffers)) {}

  void run() {
    for (const auto priority : kOtherPriorities) {
      if (!isGoodEnough()) adoptIfLower(firstFit(buffers_, priority, progress_));
    }
    const std::int64_t capacity = options_.capacity.value_or(best_.height);
    if (options_.stopsAtCapacity) probe(capacity, kEffortAtCapacity);
    if (!isGoodEnough()) probe(best_.leastPossible, kEffortAtBound);
    // A probe that gave up proves nothing, but lower ones are unlikely to do better.
    std::int64_t tooLow = best_.lowerBound;
    for (int round = 0; round < kMostProbes && !isGoodEnough() && best_.height - tooLow > grain_; ++round) {
      progress_.report(1.0 * round / kMostProbes);
      const std::int64_t middle =
          tooLow + std::max<std::int64_t>((best_.height - tooLow) / grain_ / 2, 1) * grain_;
      probe(middle, kEffortPerProbe);
      if (best_.height > middle) tooLow = middle;
    }
    if (!options_.stopsAtCapacity) probe(capacity, kEffortAtCapacity);
  }

 private:
  bool isGoodEnough() const {
    return best_.height <= best_.leastPossible ||
           (options_.stopsAtCapacity && options_.capacity >= best_.height);
  }

  void probe(std::int64_t capacity, std::int64_t effort) {
    if (capacity >= best_.height || capacity < best_.leastPossible) return;
    if (onInterim_ && std::exchange(reportedHeight_, best_.height) != best_.height) onInterim_(best_);
    SearchResult result =
        searchPacking(buffers_, capacity, checkedMultiply(effort, options_.effort), progress_);
    if (result.offsets) adoptIfLower(std::move(*result.offsets));
    if (result.isImpossible) best_.leastPossible = roundUp(capacity + 1, grain_);
  }

  void adoptIfLower(Offsets offsets) {
    const std::int64_t height = heightOf(buffers_, offsets);
    if (height >= best_.height) return;
    best_.offsets = std::move(offsets);
    best_.height = height;
  }

  const std::vector<Buffer>& buffers_;
  const PackOptions& options_;
  Packing& best_;
  const Progress& progress_;
  const std::function<void(const Packing&)>& onInterim_;
  std::int64_t reportedHeight_ = -1;
  std::int64_t grain_;
};

}  // namespace

Packing pack(const std::vector<Buffer>& buffers, const PackOptions& options, const Progress& progress,
             const std::function<void(const Packing&)>& onInterim) {
  requireModestTotal(buffers);
  Packing packing{options.placement == Placement::Append ? appended(buffers)
                                                         : firstFit(buffers, sizeOf, progress)};
  packing.height = heightOf(buffers, packing.offsets);
  packing.leastPossible = packing.lowerBound = lowerBoundOf(buffers);
  if (options.placement == Placement::Search) Improver(buffers, options, packing, progress, onInterim).run();
  return packing;
}

}  // namespace gw

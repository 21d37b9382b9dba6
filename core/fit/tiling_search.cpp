#include "core/fit/tiling_search.h"

#include <cmath>
#include <numeric>

#include "core/ops/registry.h"

namespace gw {
namespace {

struct Candidate {
  TiledRegion region;
  double peak;
  /// Extra arithmetic as a share of the model's, and a little for each step, which is never free.
  double cost;
};

class TilingSearch {
 public:
  TilingSearch(const StepChain& chain, const TilingLimits& limits)
      : chain_(chain),
        limits_(limits),
        count_(static_cast<int>(chain.steps.size())),
        allFlops_(std::max(std::accumulate(chain.flops.begin(), chain.flops.end(), 0.0), 1.0)),
        before_(count_ + 2),
        endingAt_(count_),
        spatialEndingAt_(count_) {
    for (const StepChain::Held& held : chain.held) {
      before_[held.first + 1] += held.bytes;
      before_[std::min(held.last, count_) + 1] -= held.bytes;
    }
    std::partial_sum(before_.begin(), before_.end(), before_.begin());
    for (int index = 0; index < count_; ++index) {
      const LayerStep& step = chain.steps[index];
      const BoundOperator op = operatorOf(chain.model, chain.model.node(step.node));
      worksInPlace_.push_back(op.definition && (op.isA(classes::kReshaping) ||
                                                (op.definition->inPlaceInputs > 0 && !step.isInteger())));
      double written = 0;
      double ending = 0;
      for (const ValueId result : step.results) written += result ? bytesOf(result) : 0;
      for (const LayerStep::Operand& operand : step.operands) {
        if (operand.isComputed() && chain.held[operand.held.index].last == index)
          ending = std::max(ending, bytesOf(operand.held));
      }
      whole_.push_back(before_[index] + written - sharedBetween(index, ending, written));
    }
  }

  std::vector<Tiling> run(const Progress& progress) {
    for (int last = 0; last < count_; ++last) {
      progress.report(1.0 * last / count_);
      findCandidates(last);
    }
    std::vector<Tiling> tilings = downToLowest(endingAt_);
    // Where the channels come last, cutting them costs copies that the estimate does not know.
    if (limits_.sharesBytes) std::ranges::move(downToLowest(spatialEndingAt_), std::back_inserter(tilings));
    std::ranges::stable_sort(tilings, {}, &Tiling::cost);
    const auto isSame = [](const Tiling& a, const Tiling& b) { return a.regions == b.regions; };
    tilings.erase(std::unique(tilings.begin(), tilings.end(), isSame), tilings.end());
    return tilings;
  }

 private:
  /// By last step.
  using Candidates = std::vector<std::vector<Candidate>>;

  std::vector<Tiling> downToLowest(const Candidates& candidates) const {
    constexpr double kNextPeak = 0.97;
    constexpr std::size_t kLowest = 3;
    std::vector<Tiling> tilings{*cheapestWithin(HUGE_VAL, candidates)};
    // Past 2⁵³, taking a byte away changes nothing.
    const auto justBelow = [](double bytes) { return std::min(bytes - 1, std::nextafter(bytes, 0.0)); };
    // The very lowest may lie less than a step below.
    for (const double step : {kNextPeak, 1.0}) {
      while (std::optional<Tiling> next = cheapestWithin(justBelow(tilings.back().peak * step), candidates))
        tilings.push_back(std::move(*next));
    }
    tilings.erase(tilings.begin());
    for (Tiling& tiling : std::span(tilings).last(std::min(tilings.size(), kLowest)))
      tiling.isAmongLowest = true;
    return tilings;
  }

  /// Of those with one first step, a higher peak must be cheaper.
  static void dropDominated(std::vector<Candidate>& found) {
    std::ranges::stable_sort(
        found, {}, [](const Candidate& one) { return std::tuple(one.region.first, one.peak, one.cost); });
    std::vector<Candidate> kept;
    for (Candidate& one : found) {
      if (kept.empty() || kept.back().region.first != one.region.first || one.cost < kept.back().cost)
        kept.push_back(std::move(one));
    }
    found = std::move(kept);
  }

  double bytesOf(ValueId id) const { return chain_.held[id.index].bytes; }

  /// What a step saves by writing over an operand that ends with it.
  double sharedBetween(int step, double ending, double written) const {
    constexpr double kUsualOverlap = 0.9;
    if (worksInPlace_[step] && ending >= written) return written;
    return limits_.sharesBytes ? kUsualOverlap * std::min(ending, written) : 0;
  }

  void findCandidates(int last) {
    const ValueId result = chain_.steps[last].results.size() == 1 ? chain_.steps[last].results[0] : ValueId();
    const std::int64_t rank = chain_.facts.of(result).shape ? std::ssize(*chain_.facts.of(result).shape) : 0;
    for (std::int64_t axis = limits_.mayAlterRounding ? kSummedAxis : 0; axis < rank; ++axis) {
      for (const std::int64_t count : {2, 3, 4, 5, 6, 7, 8, 10, 12, 14, 16, 20, 24, 32})
        consider(last, {{axis, count}});
    }
    for (std::int64_t axis = 1; rank == 4 && axis < 3; ++axis) {
      for (const auto& [down, across] : {std::pair(2, 2), {3, 2}, {3, 3}, {4, 4}, {5, 5}, {7, 7}})
        consider(last, {{axis, down}, {axis + 1, across}});
    }
    std::ranges::copy_if(endingAt_[last], std::back_inserter(spatialEndingAt_[last]),
                         [](const Candidate& one) { return one.region.cuts[0].axis > 1; });
    dropDominated(endingAt_[last]);
    dropDominated(spatialEndingAt_[last]);
  }

  void consider(int last, const std::vector<TiledRegion::Cut>& cuts) {
    constexpr double kCostOfStep = 2e-4;
    constexpr double kHighestCost = 2;
    std::vector<Stripes> stripes;
    std::size_t depth = Stripes::kDeepest;
    std::int64_t tiles = 1;
    for (const TiledRegion::Cut& cut : cuts) {
      depth = std::min(depth, stripes.emplace_back(chain_, last, cut.axis, cut.count).levels.size());
      tiles *= cut.count;
    }
    double cost = 0;
    double wholePeak = 0;
    for (std::size_t level = 0; level < depth && cost < kHighestCost; ++level) {
      const int first = last - static_cast<int>(level);
      double share = 1;
      for (const Stripes& one : stripes) {
        const Stripes::Level& own = one.levels[level];
        share *=
            std::accumulate(own.spans.begin(), own.spans.end(), 0.0,
                            [](double sum, Span span) { return sum + static_cast<double>(span.length()); }) /
            static_cast<double>(own.size);
      }
      cost += std::max(share - 1, 0.0) * chain_.flops[first] / allFlops_ +
              kCostOfStep * static_cast<double>(tiles);
      wholePeak = std::max(wholePeak, whole_[first]);
      TiledRegion region{first, last, cuts};
      if (const double peak = peakOf(region, stripes); peak < wholePeak)
        endingAt_[last].push_back({std::move(region), peak, cost});
    }
  }

  /// Whatever is alive before the region stays so throughout, and the finished tiles gather beside it.
  double peakOf(const TiledRegion& region, const std::vector<Stripes>& stripes) const {
    const double result = bytesOf(chain_.steps[region.last].results[0]);
    const bool isSum = region.cuts[0].axis == kSummedAxis;
    const bool joinsInPlace = limits_.sharesBytes && region.cuts.size() == 1 && region.cuts[0].axis == 2;
    double peak = before_[region.last + 1] + (isSum || joinsInPlace ? 0 : result);
    double finished = 0;
    for (std::int64_t down = 0; down < region.cuts[0].count; ++down) {
      for (std::int64_t across = 0; across < (stripes.size() > 1 ? region.cuts[1].count : 1); ++across) {
        const auto [most, kept] = workOf(region, stripes, {down, across}, joinsInPlace);
        peak = std::max(peak, before_[region.first] + finished + most);
        finished = isSum ? result : finished + kept;
      }
    }
    return peak;
  }

  /// The most that one tile holds, and what it leaves.
  std::pair<double, double> workOf(const TiledRegion& region, const std::vector<Stripes>& stripes,
                                   std::array<std::int64_t, 2> tile, bool slicesInPlace) const {
    std::array<double, Stripes::kDeepest> pieces{};
    std::array<double, Stripes::kDeepest> ending{};
    double live = 0;
    double most = 0;
    for (int index = region.first; index <= region.last; ++index) {
      const int level = region.last - index;
      const LayerStep& step = chain_.steps[index];
      double slices = 0;
      double spare = 0;
      for (std::size_t operand = 0; operand < step.operands.size(); ++operand) {
        if (!step.operands[operand].isComputed()) continue;
        const StepChain::Held& held = chain_.held[step.operands[operand].held.index];
        double needed = held.bytes;
        for (std::size_t cut = 0; cut < stripes.size(); ++cut) {
          const Stripes::Level& own = stripes[cut].levels[level];
          const Reach& reach = own.reaches[operand];
          if (reach.axis)
            needed *= static_cast<double>(reach.neededFor(own.spans[tile.at(cut)]).length()) /
                      static_cast<double>(reach.size);
        }
        const bool isInside = held.first >= region.first;
        const bool isCopied =
            !slicesInPlace && needed < 0.999 * (isInside ? pieces.at(region.last - held.first) : held.bytes);
        if (isCopied) slices += needed;
        if (isCopied || (isInside && held.last == index)) spare = std::max(spare, needed);
      }
      double& piece = pieces.at(level) = bytesOf(step.results[0]);
      for (std::size_t cut = 0; cut < stripes.size(); ++cut) {
        if (stripes[cut].levels[level].axis != kSummedAxis)
          piece *= stripes[cut].levels[level].shareOf(tile.at(cut));
      }
      most = std::max(most, live + slices + piece - sharedBetween(index, spare, piece));
      live += piece - ending.at(level);
      if (index < region.last) ending.at(region.last - chain_.held[step.results[0].index].last) += piece;
    }
    return {most, pieces[0]};
  }

  std::optional<Tiling> cheapestWithin(double limit, const Candidates& candidates) const {
    std::vector<double> costs(count_ + 1, HUGE_VAL);
    std::vector<const Candidate*> chosen(count_ + 1);
    costs[0] = 0;
    for (int last = 0; last < count_; ++last) {
      if (whole_[last] <= limit) costs[last + 1] = costs[last];
      for (const Candidate& one : candidates[last]) {
        if (one.peak > limit || costs[one.region.first] + one.cost >= costs[last + 1]) continue;
        costs[last + 1] = costs[one.region.first] + one.cost;
        chosen[last + 1] = &one;
      }
    }
    if (std::isinf(costs.back()) || limit < 0) return std::nullopt;
    Tiling tiling{.cost = costs.back()};
    for (int end = count_; end > 0; end = chosen[end] ? chosen[end]->region.first : end - 1) {
      tiling.peak = std::max(tiling.peak, chosen[end] ? chosen[end]->peak : whole_[end - 1]);
      if (chosen[end]) tiling.regions.insert(tiling.regions.begin(), chosen[end]->region);
    }
    return tiling;
  }

  const StepChain& chain_;
  TilingLimits limits_;
  int count_;
  double allFlops_;
  /// By step: the bytes alive just before it, and while it runs uncut.
  std::vector<double> before_;
  std::vector<double> whole_;
  std::vector<bool> worksInPlace_;
  Candidates endingAt_;
  Candidates spatialEndingAt_;
};

}  // namespace

std::vector<Tiling> cheapestTilings(const StepChain& chain, const TilingLimits& limits,
                                    const Progress& progress) {
  return TilingSearch(chain, limits).run(progress);
}

}  // namespace gw

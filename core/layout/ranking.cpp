#include <algorithm>
#include <numeric>

#include "core/layout/layers.h"

namespace gw {
namespace {

/// A box, or after the boxes a frame.
struct RankedItem {
  int frame = -1;
  int height = 1;
  /// Within its frame.
  int rank = 0;
  int earliest = 0;
  int companion = -1;
  bool isInCrowd = false;
  /// Its siblings that read from it.
  std::vector<int> readers;
  std::vector<int> sources;
};

/// Many branches that meet in one node would crowd into the rows above it. One that is all that keeps its
/// inputs' trunks going moves up to them instead.
void raiseBranches(std::vector<RankedItem>& items, const std::vector<int>& siblings, int height) {
  constexpr int kCrowd = 8;
  constexpr std::size_t kMostReaders = 4;
  std::vector<int> counts(height);
  for (const int index : siblings) ++counts[items[index].rank];
  for (std::size_t place = siblings.size(); place-- > 0;) {
    RankedItem& item = items[siblings[place]];
    const auto gathersCrowd = [&](int reader) {
      return items[reader].isInCrowd || std::ssize(items[reader].sources) >= kCrowd;
    };
    item.isInCrowd = counts[item.rank] >= kCrowd && !item.readers.empty() &&
                     std::ranges::all_of(item.readers, gathersCrowd);
  }
  for (const int index : siblings) {
    RankedItem& item = items[index];
    if (item.sources.empty() || item.companion >= 0 || !item.isInCrowd) continue;
    int highest = 0;
    for (const int source : item.sources) {
      const RankedItem& from = items[source];
      const bool goesFurther =
          from.readers.size() > kMostReaders ||
          std::ranges::any_of(from.readers, [&](int other) { return items[other].rank > item.rank; });
      highest = std::max(highest, goesFurther ? item.rank : from.rank + from.height);
    }
    item.rank = highest;
  }
}

/// Sinks go as high as they can and everything else as low, so that side chains sit beside their use. Gives
/// their height.
int rankSiblings(std::vector<RankedItem>& items, const std::vector<int>& siblings) {
  int height = 0;
  for (const int index : siblings) {
    RankedItem& item = items[index];
    item.rank = item.earliest;
    height = std::max(height, item.rank + item.height);
    for (const int reader : item.readers)
      items[reader].earliest = std::max(items[reader].earliest, item.rank + item.height);
  }
  const auto rankOf = [&](int other) { return items[other].rank; };
  for (std::size_t place = siblings.size(); place-- > 0;) {
    RankedItem& item = items[siblings[place]];
    if (!item.readers.empty()) item.rank = rankOf(std::ranges::min(item.readers, {}, rankOf)) - item.height;
  }
  raiseBranches(items, siblings, height);
  for (std::size_t place = siblings.size(); place-- > 0;) {
    RankedItem& item = items[siblings[place]];
    if (item.companion >= 0 && items[item.companion].frame == item.frame)
      item.rank = std::clamp(rankOf(item.companion), item.earliest, item.rank);
    for (const int source : item.sources)
      items[source].rank = std::min(items[source].rank, item.rank - items[source].height);
  }
  return height;
}

}  // namespace

Ranking rankBoxes(int count, const std::vector<Net>& nets, const Arrangement& arrangement) {
  const std::vector<Cluster>& clusters = arrangement.clusters;
  Ranking ranking;
  std::vector<RankedItem> items(count + clusters.size());
  for (int frame = 0; frame < std::ssize(clusters); ++frame) {
    const Cluster& cluster = clusters[frame];
    items[count + frame].frame = cluster.parent;
    for (int box = cluster.first; box < cluster.end; ++box) items[box].frame = frame;
    ranking.frames.push_back({.parent = cluster.parent,
                              .depth = cluster.parent < 0 ? 0 : ranking.frames[cluster.parent].depth + 1,
                              .titleWidth = cluster.titleWidth});
  }
  for (const auto& [box, companion] : arrangement.companions) items[box].companion = companion;
  const auto depthOf = [&](int item) {
    return items[item].frame < 0 ? -1 : ranking.frames[items[item].frame].depth;
  };
  for (const Net& net : nets) {
    for (int to : net.readers) {
      int from = net.source;
      while (items[from].frame != items[to].frame) {
        int& deeper = depthOf(from) > depthOf(to) ? from : to;
        deeper = count + items[deeper].frame;
      }
      items[from].readers.push_back(to);
      items[to].sources.push_back(from);
    }
  }

  std::vector<std::vector<int>> children(clusters.size() + 1);
  for (int box = 0, frame = 0; box < count; ++box) {
    for (; frame < std::ssize(clusters) && clusters[frame].first == box; ++frame)
      children[clusters[frame].parent + 1].push_back(count + frame);
    children[items[box].frame + 1].push_back(box);
  }
  for (auto frame = std::ssize(clusters) - 1; frame >= 0; --frame)
    items[count + frame].height = rankSiblings(items, children[frame + 1]);
  rankSiblings(items, children[0]);

  const auto layerOf = [&](const RankedItem& item) {
    return item.rank + (item.frame < 0 ? 0 : ranking.frames[item.frame].firstLayer);
  };
  for (std::size_t frame = 0; frame < clusters.size(); ++frame) {
    ranking.frames[frame].firstLayer = layerOf(items[count + frame]);
    ranking.frames[frame].endLayer = ranking.frames[frame].firstLayer + items[count + frame].height;
  }
  for (int box = 0; box < count; ++box) {
    ranking.layerOfBox.push_back(layerOf(items[box]));
    ranking.frameOfBox.push_back(items[box].frame);
  }
  return ranking;
}

}  // namespace gw

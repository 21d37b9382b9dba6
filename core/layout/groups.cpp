#include "core/layout/groups.h"

#include <algorithm>

#include <fmt/core.h>

#include "core/base/text.h"

namespace gw {
namespace {

constexpr int kSmallestGroup = 2;
constexpr int kSmallestBundle = 6;
constexpr int kLargestPlainGraph = 150;

class GroupFinder {
 public:
  explicit GroupFinder(const std::vector<Box>& boxes) : boxes_(boxes) {}

  std::vector<Group> find() {
    const auto isNode = [](const Box& box) { return static_cast<bool>(box.node); };
    const auto first = std::ranges::find_if(boxes_, isNode) - boxes_.begin();
    const auto end = boxes_.rend() - std::find_if(boxes_.rbegin(), boxes_.rend(), isNode);
    divide({.first = static_cast<int>(first), .end = static_cast<int>(end), .depth = -1});
    return std::move(groups_);
  }

 private:
  std::vector<Group> runsIn(const Group& parent) const {
    std::vector<Group> runs;
    for (int first = parent.first, end = first + 1; first < parent.end; first = end++) {
      const std::string& scope = boxes_[first].scope;
      if (scope.size() == parent.path.size()) continue;
      const std::string path = scope.substr(0, scope.find('/', parent.path.size()) + 1);
      while (end < parent.end && boxes_[end].scope.starts_with(path)) ++end;
      if (end - first >= kSmallestGroup)
        runs.push_back({path, path.substr(parent.path.size(), path.size() - parent.path.size() - 1), first,
                        end, parent.depth + 1});
    }
    return runs;
  }

  /// Recurses as deep as scopes nest, which is limited.
  void divide(const Group& parent) {
    const std::vector<Group> runs = runsIn(parent);
    if (runs.size() == 1 && runs[0].first == parent.first && runs[0].end == parent.end)
      return divide({runs[0].path, {}, parent.first, parent.end, parent.depth});
    int loose = parent.first;
    for (const Group& run : runs) {
      bundle(parent, loose, run.first, "before " + run.title);
      groups_.push_back(run);
      divide(run);
      loose = run.end;
    }
    if (!runs.empty()) bundle(parent, loose, parent.end, "after " + runs.back().title);
  }

  /// Loose nodes between the modules of a large graph would crowd its overview.
  void bundle(const Group& parent, int first, int end, const std::string& title) {
    const bool areNodes = std::all_of(boxes_.begin() + first, boxes_.begin() + end,
                                      [](const Box& box) { return static_cast<bool>(box.node); });
    if (end - first >= kSmallestBundle && parent.end - parent.first > kLargestPlainGraph && areNodes)
      groups_.push_back({fmt::format("{}({})/", parent.path, title), title, first, end, parent.depth + 1});
  }

  const std::vector<Box>& boxes_;
  std::vector<Group> groups_;
};

Box boxOf(const Group& group, const std::vector<Box>& boxes) {
  Box box{.group = group.path, .title = group.title, .scope = group.path};
  for (int index = group.first; index < group.end; ++index) {
    box.inside.push_back(boxes[index].node);
    std::ranges::copy(boxes[index].inside, std::back_inserter(box.inside));
  }
  std::ranges::sort(box.inside);
  box.inside.erase(std::unique(box.inside.begin(), box.inside.end()), box.inside.end());
  box.lines.push_back({.label = formatCount(std::ssize(box.inside), "node")});
  return box;
}

}  // namespace

std::vector<Group> groupsOf(const Outline& outline) {
  return GroupFinder(outline.boxes).find();
}

Collapsed overviewOf(const Outline& outline) {
  Collapsed collapsed;
  if (std::ssize(outline.boxes) <= kLargestPlainGraph) return collapsed;
  const std::vector<Group> groups = groupsOf(outline);
  for (std::size_t index = 0; index < groups.size(); ++index) {
    const Group& group = groups[index];
    const bool hasParts = index + 1 < groups.size() && groups[index + 1].depth > group.depth;
    const bool dominates = group.end - group.first > std::ssize(outline.boxes) / 3;
    if (!hasParts || !dominates) collapsed.insert(group.path);
  }
  return collapsed;
}

void expandAround(const Outline& outline, const std::vector<NodeId>& nodes, Collapsed& collapsed) {
  if (nodes.empty() || collapsed.empty()) return;
  const std::vector<bool> shows = boxesShowing(outline, nodes);
  for (const Group& group : groupsOf(outline)) {
    if (std::count(shows.begin() + group.first, shows.begin() + group.end, true) > 0)
      collapsed.erase(group.path);
  }
}

GroupedOutline collapse(Outline outline, const Collapsed& collapsed) {
  const std::vector<Group> groups = groupsOf(outline);
  GroupedOutline result{{.aliases = std::move(outline.aliases)}};
  std::vector<Box>& boxes = result.outline.boxes;
  std::vector<int> newIndex;
  for (auto next = groups.begin(); newIndex.size() < outline.boxes.size();) {
    const auto index = std::ssize(newIndex);
    while (next != groups.end() && next->first < index) ++next;
    for (; next != groups.end() && next->first == index && !collapsed.contains(next->path); ++next)
      result.open.push_back(*next);
    const bool isGroup = next != groups.end() && next->first == index;
    newIndex.resize(isGroup ? next->end : index + 1, static_cast<int>(boxes.size()));
    boxes.push_back(isGroup ? boxOf(*next, outline.boxes) : std::move(outline.boxes[index]));
  }
  for (Group& group : result.open) {
    group.first = newIndex[group.first];
    group.end = newIndex[group.end - 1] + 1;
  }
  for (Edge edge : outline.edges) {
    edge.from = newIndex[edge.from];
    edge.to = newIndex[edge.to];
    if (edge.from != edge.to) result.outline.edges.push_back(edge);
  }
  return result;
}

}  // namespace gw

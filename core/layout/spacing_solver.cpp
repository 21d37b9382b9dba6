// The dual of the problem is a circulation of the least cost, with an arc for each spacing and the places as
// its potentials. This is the network simplex method on it.

#include "core/layout/spacing_solver.h"

#include <algorithm>
#include <cstdint>

namespace gw {
namespace {

class NetworkSimplex {
 public:
  NetworkSimplex(const std::vector<Spacing>& spacings, std::vector<int>& x)
      : arcs_(spacings), x_(x), flows_(arcs_.size()), senses_(arcs_.size(), 1), tree_(x.size()) {
    for (int node = 1; node < std::ssize(tree_); ++node) {
      attach(node, 0, kNoArc);
      tree_[node].depth = 1;
    }
  }

  void solve() {
    constexpr std::int64_t kStepsPerArc = 2000;
    for (int arc = enteringArc(); arc != kNoArc && steps_ < kStepsPerArc * std::ssize(arcs_);
         arc = enteringArc())
      pivot(arc);
  }

 private:
  /// At first each node hangs from the root by this, which can carry nothing and so is the first to leave.
  static constexpr int kNoArc = -1;

  struct TreeNode {
    int parent = -1;
    int arc = kNoArc;
    int depth = 0;
    int firstChild = -1;
    int previous = -1;
    int next = -1;
  };

  int shortfallOf(int arc) const { return arcs_[arc].gap - x_[arcs_[arc].to] + x_[arcs_[arc].from]; }

  /// The worst of the next block that has any.
  int enteringArc() {
    constexpr int kBlock = 16;
    const int count = static_cast<int>(arcs_.size());
    int worst = kNoArc;
    for (int seen = 0, most = 0; seen < count && (worst == kNoArc || seen < kBlock); ++seen, ++steps_) {
      cursor_ = cursor_ + 1 < count ? cursor_ + 1 : 0;
      if (const int gain = senses_[cursor_] * shortfallOf(cursor_); gain > most) {
        most = gain;
        worst = cursor_;
      }
    }
    return worst;
  }

  /// For flow between a node and its parent.
  int roomAbove(int node, bool upwards) const {
    const int arc = tree_[node].arc;
    if (arc == kNoArc) return 0;
    return (arcs_[arc].from == node) == upwards ? arcs_[arc].weight - flows_[arc] : flows_[arc];
  }

  void pivot(int entering) {
    const Spacing& arc = arcs_[entering];
    const int sense = senses_[entering];
    const int tail = sense > 0 ? arc.from : arc.to;
    const int head = sense > 0 ? arc.to : arc.from;
    // Of several arcs that block the cycle, the last from its apex leaves, which keeps the method from
    // circling.
    std::pair<int, int> down{Spacing::kRigid, -1};
    std::pair<int, int> up{Spacing::kRigid, -1};
    int apex = tail;
    for (int other = head; apex != other; ++steps_) {
      if (tree_[apex].depth > tree_[other].depth) {
        if (const int room = roomAbove(apex, false); room < down.first) down = {room, apex};
        apex = tree_[apex].parent;
      } else {
        if (const int room = roomAbove(other, true); room <= up.first) up = {room, other};
        other = tree_[other].parent;
      }
    }
    const int amount = std::min({down.first, arc.weight, up.first});
    if (amount > 0) {
      flows_[entering] += sense * amount;
      sendUp(tail, apex, -amount);
      sendUp(head, apex, amount);
    }
    const bool leavesAboveHead = up.second >= 0 && up.first == amount;
    if (!leavesAboveHead && arc.weight == amount) {
      senses_[entering] = -sense;
      return;
    }
    const int cut = leavesAboveHead ? up.second : down.second;
    if (const int leaving = tree_[cut].arc; leaving != kNoArc)
      senses_[leaving] = flows_[leaving] == 0 ? 1 : -1;
    senses_[entering] = 0;
    const int inner = leavesAboveHead ? head : tail;
    rehang(inner, leavesAboveHead ? tail : head, entering, cut);
    shiftSubtree(inner, inner == arc.to ? shortfallOf(entering) : -shortfallOf(entering));
  }

  void sendUp(int node, int apex, int amount) {
    for (; node != apex; node = tree_[node].parent)
      flows_[tree_[node].arc] += arcs_[tree_[node].arc].from == node ? amount : -amount;
  }

  /// Turns the way from `node` up to `cut` around.
  void rehang(int node, int parent, int arc, int cut) {
    while (parent != cut) {
      const TreeNode old = tree_[node];
      (old.previous >= 0 ? tree_[old.previous].next : tree_[old.parent].firstChild) = old.next;
      if (old.next >= 0) tree_[old.next].previous = old.previous;
      attach(node, parent, arc);
      parent = node;
      node = old.parent;
      arc = old.arc;
    }
  }

  void attach(int node, int parent, int arc) {
    TreeNode& own = tree_[node];
    own = {parent, arc, own.depth, own.firstChild, -1, tree_[parent].firstChild};
    if (own.next >= 0) tree_[own.next].previous = node;
    tree_[parent].firstChild = node;
  }

  void shiftSubtree(int top, int distance) {
    for (int node = top;; ++steps_) {
      x_[node] += distance;
      tree_[node].depth = tree_[tree_[node].parent].depth + 1;
      if (tree_[node].firstChild >= 0) {
        node = tree_[node].firstChild;
        continue;
      }
      while (node != top && tree_[node].next < 0) node = tree_[node].parent;
      if (node == top) return;
      node = tree_[node].next;
    }
  }

  const std::vector<Spacing>& arcs_;
  std::vector<int>& x_;
  std::vector<int> flows_;
  /// 1 for an empty arc, -1 for a full one, and 0 in the tree.
  std::vector<int> senses_;
  std::vector<TreeNode> tree_;
  int cursor_ = -1;
  std::int64_t steps_ = 0;
};

}  // namespace

void solveSpacings(const std::vector<Spacing>& spacings, std::vector<int>& x) {
  NetworkSimplex(spacings, x).solve();
}

}  // namespace gw

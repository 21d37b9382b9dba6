#pragma once

#include <set>
#include <string>
#include <vector>

#include "core/layout/outline.h"

namespace gw {

/// A run of an outline's boxes that share a scope. Being a run, it can be collapsed without making a cycle.
/// A module that is applied twice gives two groups of one path.
struct Group {
  std::string path;
  std::string title;
  int first;
  int end;
  int depth;
};

/// The paths of the groups that are shown as one box.
using Collapsed = std::set<std::string>;

/// Each before those inside it. Tiny groups, and those that are all of their parent, are left out.
std::vector<Group> groupsOf(const Outline& outline);

/// What to collapse so that a large graph can be taken in; nothing for a small one.
Collapsed overviewOf(const Outline& outline);

/// Takes the groups that hide any of the nodes out of `collapsed`.
void expandAround(const Outline& outline, const std::vector<NodeId>& nodes, Collapsed& collapsed);

struct GroupedOutline {
  Outline outline;
  /// The groups that stay open, as runs of the new boxes.
  std::vector<Group> open;
};

GroupedOutline collapse(Outline outline, const Collapsed& collapsed);

}  // namespace gw

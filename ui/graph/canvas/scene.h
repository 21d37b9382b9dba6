#pragma once

#include <memory>
#include <optional>
#include <set>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include <QColor>
#include <QString>

#include "core/layout/drawing.h"
#include "core/ops/fact_table.h"
#include "core/reduce/provenance.h"

namespace gw {

/// What became of the nodes inside a collapsed group.
struct Tally {
  int removed = 0;
  int added = 0;
};

/// A drawing with what the reduction and the user have marked in it.
struct Scene {
  std::shared_ptr<const Drawing> drawing;
  /// One per box, or none at all.
  std::vector<Fate> changes;
  /// For the group boxes in which anything changed.
  std::unordered_map<int, Tally> tallies;
  std::unordered_set<NodeId> removedConstants;
  std::set<NodeId> pinned;
  std::vector<int> selected;
  /// Null until the shapes are known. An overlay needs those of both models.
  std::shared_ptr<const FactTable> facts;
  std::shared_ptr<const FactTable> laterFacts;
  /// One per box, from 0 to 1 or unknown; none at all to colour by class.
  std::vector<std::optional<double>> heat;

  /// Marked with what `provenance`, if given, says of its nodes.
  static Scene of(std::shared_ptr<const Drawing> drawing, const Provenance* provenance);

  Fate fateOf(int box) const { return changes.empty() ? Fate::None : changes[box]; }
  bool showsChange(int box) const;

  /// A box's title band, and the one colour that stands for it from afar.
  QColor fillOf(int box) const;
  QColor markOf(int box) const;

  /// The shape of the tensor that a net carries; "?" if even its rank is unknown, and nothing if its port
  /// says it.
  QString labelOf(int net) const;
};

QColor colorOf(Fate fate);

}  // namespace gw

#pragma once

#include "core/edit/checks.h"

namespace gw {

/// Why an edited model cannot be saved.
struct EditObstacle {
  Error error;
  NodeId node;
};

struct EditReview {
  /// By the index of each edit that was applied.
  std::map<std::size_t, EditCheck> checks;
  std::optional<EditObstacle> obstacle;
};

/// An edit that was skipped, or a contradiction that the original does not have. Nothing is run.
std::optional<EditObstacle> obstacleInSight(const Model& original, const Derivation& edited,
                                            const Edits& edits, const Progress& progress = {});

/// Also checks each edit that `known` has no check for, and that the result runs if the original does.
EditReview reviewEdits(const Model& original, const Derivation& edited, const Edits& edits, int threads,
                       std::map<std::size_t, EditCheck> known = {}, const Progress& progress = {});

}  // namespace gw

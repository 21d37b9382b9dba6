#pragma once

#include "core/stages/pipeline.h"

/// A journal as it is told: what saved the most comes first, and what repeats is said once.
namespace gw {

struct StoryRow {
  std::string title;
  /// Of the node or weight. In a row for several, # stands for the numbers in which they differ.
  std::string name;
  /// -1 for a row at the top.
  int parent = -1;
  /// Among its parent's children.
  int place = 0;
  std::vector<int> children;
  /// Of the rewrites or near misses that it stands for.
  std::int64_t count = 0;
  std::int64_t savedNodes = 0;
  std::int64_t nearMisses = 0;
  /// A row without children has one of these.
  std::optional<std::size_t> rewrite;
  NodeId stayed;
};

struct Story {
  std::vector<StoryRow> rows;
  std::vector<int> top;
  /// By the journal's index.
  std::vector<int> rowOfRewrite;
  /// The rewrites in the order of their rows, with the first of the bookkeeping for all of it.
  std::vector<std::size_t> steps;
};

Story storyOf(const StagedModel& staged, const Progress& progress = {});

/// The numbers of rewrites at which a timeline stops. Bookkeeping goes with the step after it.
std::vector<std::size_t> timelineStops(const StagedModel& staged);

std::string titleOfRule(const std::string& name);
std::string subjectOf(const Model& model, const Rewrite& rewrite);
/// "Conv + BatchNormalization → Conv", or for one operator on both sides "Conv: other weight".
std::string effectOf(const StagedModel& staged, const Rewrite& rewrite);

}  // namespace gw

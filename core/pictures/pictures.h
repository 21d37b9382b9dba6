#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/layout/correspondence.h"
#include "core/layout/drawing.h"
#include "core/stages/moment.h"

namespace gw {

/// A graph that the user has stepped into.
struct Place {
  GraphId graph;
  std::string title;

  bool operator==(const Place&) const = default;
};

/// The way from the main graph, which it leaves out, down to a subgraph or a function's body.
std::vector<Place> pathTo(const Model& model, GraphId graph);

/// What part of a model is drawn, and how.
struct View {
  std::vector<Place> path;
  Collapsed collapsed;
  /// Groups that hide these nodes are open for the time being.
  std::vector<NodeId> revealed;
  /// Unless empty, only these nodes and their neighbours are drawn.
  std::vector<NodeId> focus;
  /// Both models in one drawing, which then takes the place of Before.
  bool isOverlay = false;
  bool foldsQuantization = true;
  bool hasFrames = true;

  GraphId graph() const { return path.empty() ? Model::kMainGraph : path.back().graph; }

  bool operator==(const View&) const = default;
};

/// A drawing, or the reason why there is none.
struct Picture {
  std::shared_ptr<const Drawing> drawing;
  std::string problem;
};

struct Pictures {
  /// Null while there is no reduction.
  std::shared_ptr<const Moment> moment;
  View view;
  /// The view's, less what it reveals.
  Collapsed collapsed;
  Picture before;
  Picture after;
  Correspondence beforeToAfter;
  /// The original's, for the view's path, focus and folding.
  std::shared_ptr<const Outline> outline;
};

/// `previous`, of the same original, spares drawing it again where the view has not changed.
Pictures drawPictures(const Model& original, std::shared_ptr<const Moment> moment, View view,
                      const BoxMetrics& metrics, const Pictures& previous = {},
                      const Progress& progress = {});
/// A model as it is first shown, with the groups of a large one collapsed.
Pictures drawOverview(const Model& original, const BoxMetrics& metrics, const Progress& progress = {});

}  // namespace gw

#pragma once

#include "core/base/progress.h"
#include "core/graph/bindings.h"

namespace gw {

/// Ways to fix every dimension that `bound` leaves free, the likeliest to run first. Each includes `bound`,
/// and meets what the graph's nodes ask of their sizes as far as that could be solved. Throws if an input's
/// rank is unknown.
std::vector<Bindings> sizeCandidates(const Model& model, const Bindings& bound);

struct UnequalSizes {
  Bindings sizes;
  /// The declared name that stands for several sizes there.
  std::string name;
};

/// Variations of `usual` in which sizes differ that have one name, but that the graph does not tie and
/// `bound` leaves free.
std::vector<UnequalSizes> unequalSizes(const Model& model, const Bindings& bound, const Bindings& usual);

/// `bound`, with every other dimension at a size that the model accepts. Nothing if none is found.
std::optional<Bindings> suggestedSizes(const Model& model, const Bindings& bound,
                                       const Progress& progress = {});

/// The same sizes, given by dimension wherever an input's rank is declared.
Bindings byDimension(const Model& model, Bindings sizes);

}  // namespace gw

#pragma once

#include <memory>
#include <optional>

#include "core/stages/pipeline.h"

namespace gw {

/// The model as it stood after some of a reduction's rewrites.
class Stage {
 public:
  Stage(std::shared_ptr<const ReducedModel> reduced, std::size_t rewrites);
  Stage(const Stage&) = delete;
  Stage& operator=(const Stage&) = delete;

  std::size_t rewrites() const { return rewrites_; }
  bool isFinal() const { return !model_; }

  const Model& model() const { return model_ ? *model_ : reduced_->reduction.model; }
  const ModelStatistics& statistics() const { return model_ ? statistics_ : reduced_->statistics; }

  /// Knows nothing of later rewrites.
  const Provenance& provenance() const { return model_ ? *provenance_ : reduced_->provenance; }

 private:
  std::shared_ptr<const ReducedModel> reduced_;
  std::size_t rewrites_;
  std::optional<Model> model_;
  ModelStatistics statistics_;
  std::optional<Provenance> provenance_;
};

/// The number of rewrites at the end of each pass that had any.
std::vector<std::size_t> passEnds(const Journal& journal);

}  // namespace gw

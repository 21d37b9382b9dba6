#pragma once

#include <memory>
#include <optional>

#include "core/stages/pipeline.h"

namespace gw {

/// The model as it stood after some of a stage's rewrites.
class Moment {
 public:
  explicit Moment(StagedModelPtr staged, std::size_t rewrites = SIZE_MAX);
  Moment(const Moment&) = delete;
  Moment& operator=(const Moment&) = delete;

  const StagedModelPtr& staged() const { return staged_; }
  std::size_t rewrites() const { return rewrites_; }
  bool isFinal() const { return !model_; }

  const Model& model() const { return model_ ? *model_ : staged_->model; }
  const ModelStatistics& statistics() const { return model_ ? statistics_ : staged_->statistics; }

  /// Knows nothing of later rewrites.
  const Provenance& provenance() const { return model_ ? *provenance_ : staged_->provenance; }

 private:
  StagedModelPtr staged_;
  std::size_t rewrites_;
  std::optional<Model> model_;
  ModelStatistics statistics_;
  std::optional<Provenance> provenance_;
};

/// The number of rewrites at the end of each pass that had any.
std::vector<std::size_t> passEnds(const Journal& journal);

}  // namespace gw

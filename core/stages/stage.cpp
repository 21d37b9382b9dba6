#include "core/stages/stage.h"

namespace gw {

Stage::Stage(std::shared_ptr<const ReducedModel> reduced, std::size_t rewrites)
    : reduced_(std::move(reduced)), rewrites_(std::min(rewrites, reduced_->reduction.journal.size())) {
  const Reduction& reduction = reduced_->reduction;
  if (rewrites_ == reduction.journal.size()) return;
  model_ = modelAfter(rewrites_, reduction.journal, reduction.model);
  statistics_ = statisticsOf(*model_);
  provenance_.emplace(reduced_->original->model, *model_, std::span(reduction.journal).first(rewrites_));
}

std::vector<std::size_t> passEnds(const Journal& journal) {
  std::vector<std::size_t> ends;
  for (std::size_t count = 1; count <= journal.size(); ++count) {
    if (count == journal.size() || journal[count].pass != journal[count - 1].pass) ends.push_back(count);
  }
  return ends;
}

}  // namespace gw

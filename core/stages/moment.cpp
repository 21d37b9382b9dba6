#include "core/stages/moment.h"

namespace gw {

Moment::Moment(StagedModelPtr staged, std::size_t rewrites)
    : staged_(std::move(staged)), rewrites_(std::min(rewrites, staged_->journal.size())) {
  if (rewrites_ == staged_->journal.size()) return;
  model_ = modelAfter(rewrites_, staged_->journal, staged_->model);
  statistics_ = statisticsOf(*model_);
  provenance_.emplace(staged_->input->model, *model_, std::span(staged_->journal).first(rewrites_));
}

std::vector<std::size_t> passEnds(const Journal& journal) {
  std::vector<std::size_t> ends;
  for (std::size_t count = 1; count <= journal.size(); ++count) {
    if (count == journal.size() || journal[count].pass != journal[count - 1].pass) ends.push_back(count);
  }
  return ends;
}

}  // namespace gw

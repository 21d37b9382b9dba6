#include "ui/graph/panels/rewrite_list_model.h"

#include <algorithm>

#include "ui/common/text.h"
#include "ui/graph/panels/rewrite_text.h"

namespace gw {

void RewriteListModel::show(const StagedModel* reduced, const std::string& rule) {
  beginResetModel();
  reduced_ = reduced;
  rows_.clear();
  for (std::size_t index = 0; reduced && index < reduced->journal.size(); ++index) {
    if (rule.empty() || reduced->journal[index].rule == rule) rows_.push_back(index);
  }
  endResetModel();
}

QModelIndex RewriteListModel::indexOf(std::size_t rewrite) const {
  const auto found = std::ranges::lower_bound(rows_, rewrite);
  return found != rows_.end() && *found == rewrite ? index(static_cast<int>(found - rows_.begin()))
                                                   : QModelIndex();
}

int RewriteListModel::rowCount(const QModelIndex& parent) const {
  return parent.isValid() ? 0 : static_cast<int>(rows_.size());
}

QVariant RewriteListModel::data(const QModelIndex& index, int role) const {
  if (!index.isValid()) return {};
  const Model& model = reduced_->model;
  const Rewrite& rewrite = reduced_->journal[rewriteAt(index)];
  switch (role) {
    case Qt::DisplayRole:
      if (!reduced_->isComparison()) return titleOfRule(rewrite.rule);
      return (rewrite.rule == "Replaced" ? QString() : qt(rewrite.rule) + ' ') + effectOf(model, rewrite);
    case kNumberRole:
      return static_cast<qulonglong>(rewriteAt(index) + 1);
    case kSubjectRole:
      return reduced_->id() == StageId::Edited ? effectOf(model, rewrite) : subjectOf(model, rewrite);
    case Qt::ToolTipRole:
      return plainToolTip(effectOf(model, rewrite) + '\n' + subjectOf(model, rewrite));
    default:
      return {};
  }
}

}  // namespace gw

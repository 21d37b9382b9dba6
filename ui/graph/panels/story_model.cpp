#include "ui/graph/panels/story_model.h"

#include "core/base/text.h"
#include "ui/common/text.h"

namespace gw {

void StoryModel::show(std::shared_ptr<const Story> story) {
  beginResetModel();
  story_ = story ? std::move(story) : std::make_shared<const Story>();
  endResetModel();
}

QModelIndex StoryModel::indexOf(int row) const {
  return row < 0 ? QModelIndex() : createIndex(story_->rows[row].place, 0, static_cast<quintptr>(row));
}

QModelIndex StoryModel::index(int row, int column, const QModelIndex& parent) const {
  return hasIndex(row, column, parent) ? createIndex(row, 0, static_cast<quintptr>(childrenOf(parent)[row]))
                                       : QModelIndex();
}

QModelIndex StoryModel::parent(const QModelIndex& index) const {
  return index.isValid() ? indexOf(rowAt(index).parent) : QModelIndex();
}

QVariant StoryModel::data(const QModelIndex& index, int role) const {
  if (!index.isValid()) return {};
  const StoryRow& row = rowAt(index);
  if (role == Qt::DisplayRole) return qt(row.title.empty() ? row.name : row.title);
  if (role == kNameRole) return qt(row.name);
  if (role != Qt::ToolTipRole && role != Qt::AccessibleDescriptionRole) return {};
  QStringList figures;
  if (row.count > 0) figures << qt(formatCount(row.count, "time"));
  if (row.savedNodes != 0)
    figures << (row.savedNodes > 0 ? tr("%1 fewer") : tr("%1 more"))
                   .arg(qt(formatCount(std::abs(row.savedNodes), "node")));
  if (row.nearMisses > 0) figures << tr("%1 stayed").arg(qt(formatCount(row.nearMisses)));
  if (role != Qt::ToolTipRole) return figures.join(", ");
  QStringList lines{qt(row.title), qt(row.name), figures.join(", ")};
  lines.removeAll({});
  return plainToolTip(lines.join('\n'));
}

}  // namespace gw

#include "ui/common/text_table_model.h"

#include "ui/common/text.h"

namespace gw {
namespace {

QVariant alignmentOf(int column) {
  return static_cast<int>(Qt::AlignVCenter | (column == 0 ? Qt::AlignLeft : Qt::AlignRight));
}

}  // namespace

void TextTableModel::setRows(std::size_t count, std::function<Row(std::size_t)> rowAt) {
  beginResetModel();
  count_ = static_cast<int>(count);
  rowAt_ = std::move(rowAt);
  endResetModel();
}

QVariant TextTableModel::data(const QModelIndex& index, int role) const {
  if (!index.isValid()) return {};
  if (role == Qt::TextAlignmentRole) return alignmentOf(index.column());
  if (role == Qt::DisplayRole) return rowAt_(index.row()).cells.value(index.column());
  if (role == Qt::ToolTipRole) {
    const QString text = rowAt_(index.row()).toolTip;
    return text.isEmpty() ? QVariant() : plainToolTip(text);
  }
  if (role != Qt::ForegroundRole || index.column() + 1 < columnCount()) return {};
  const QColor color = rowAt_(index.row()).color;
  return color.isValid() ? QVariant(color) : QVariant();
}

QVariant TextTableModel::headerData(int section, Qt::Orientation orientation, int role) const {
  if (orientation != Qt::Horizontal) return {};
  if (role == Qt::TextAlignmentRole) return alignmentOf(section);
  return role == Qt::DisplayRole ? titles_.value(section) : QVariant();
}

}  // namespace gw

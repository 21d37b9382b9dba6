#include "ui/schedule/point_table_model.h"

#include "core/base/text.h"
#include "ui/common/text.h"
#include "ui/common/typed_numbers.h"

namespace gw {

PointTableModel::PointTableModel(ScheduleDocument& document, QObject* parent)
    : QAbstractTableModel(parent), document_(document) {}

void PointTableModel::refresh() {
  const ScheduleKind& kind = document_.part().kind();
  const int rows = static_cast<int>(document_.part().points().size());
  const int columns = kind.points == ScheduleKind::Points::Keyframes ? 3 : (kind.hasPointValues() ? 2 : 1);
  if (rows == rows_ && columns == columns_) {
    if (rows > 0) emit dataChanged(index(0, 0), index(rows - 1, columns - 1));
    emit headerDataChanged(Qt::Horizontal, kPosition, kPosition);
    return;
  }
  beginResetModel();
  rows_ = rows;
  columns_ = columns;
  endResetModel();
}

QVariant PointTableModel::data(const QModelIndex& index, int role) const {
  const std::vector<SchedulePoint>& points = document_.part().points();
  if (!index.isValid() || index.row() >= std::ssize(points)) return {};
  const SchedulePoint& point = points[index.row()];
  if (role == Qt::TextAlignmentRole) return static_cast<int>(Qt::AlignRight | Qt::AlignVCenter);
  if (role == Qt::ToolTipRole && !(flags(index) & Qt::ItemIsEditable))
    return tr("A schedule always has a point at 0");
  if (role != Qt::DisplayRole && role != Qt::EditRole) return {};
  if (index.column() == kSegment) return qt(kEasingNames.at(static_cast<std::size_t>(point.easing)));
  if (index.column() == kValue) return qt(formatNumber(point.value));
  return role == Qt::EditRole ? QString::number(point.position) : qt(formatCount(point.position));
}

QVariant PointTableModel::headerData(int section, Qt::Orientation orientation, int role) const {
  if (orientation != Qt::Horizontal || role != Qt::DisplayRole) return {};
  if (section != kPosition) return section == kValue ? tr("Value") : tr("Then");
  return document_.schedule().unit() == ScheduleUnit::Epoch ? tr("Epoch") : tr("Iteration");
}

Qt::ItemFlags PointTableModel::flags(const QModelIndex& index) const {
  const bool isFixed =
      !index.isValid() || (index.column() == kPosition && columns_ > 1 && data(index, Qt::EditRole) == "0");
  return QAbstractTableModel::flags(index) | (isFixed ? Qt::NoItemFlags : Qt::ItemIsEditable);
}

bool PointTableModel::setData(const QModelIndex& index, const QVariant& value, int role) {
  if (!index.isValid() || role != Qt::EditRole || value == data(index, role)) return false;
  SchedulePoint point = document_.part().points()[index.row()];
  try {
    if (index.column() == kPosition) point.position = typedCount(value.toString());
    if (index.column() == kValue) point.value = typedNumber(value.toString());
  } catch (const Error& error) {
    emit document_.refused(tr("Nothing was changed: %1.").arg(qt(error.what())));
    return false;
  }
  const auto* easing = std::ranges::find(kEasingNames, value.toString().toStdString());
  if (index.column() == kSegment && easing != kEasingNames.end())
    point.easing = static_cast<Easing>(easing - kEasingNames.begin());
  document_.changePoint(index.row(), point);
  return true;
}

}  // namespace gw

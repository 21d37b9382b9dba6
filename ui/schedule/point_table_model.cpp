#include "ui/schedule/point_table_model.h"

#include <cmath>
#include <limits>

#include <QRegularExpression>

#include "core/base/text.h"
#include "ui/common/text.h"

namespace gw {
namespace {

constexpr int kPosition = 0;
constexpr int kValue = 1;

/// A decimal comma is read as a point, unless it could also be grouping thousands.
std::optional<double> parseValue(QString text) {
  static const QRegularExpression kGrouped(R"(^\s*[+-]?[1-9]\d{0,2},\d{3}\s*$)");
  if (kGrouped.match(text).hasMatch()) return std::nullopt;
  const std::optional<double> number = parseNumber(text.replace(',', '.').toStdString());
  return number && std::isfinite(*number) ? number : std::nullopt;
}

/// A position is whole, so a separator before three digits can only be grouping them.
std::optional<double> parsePosition(QString text) {
  static const QRegularExpression kGrouped(R"(^\s*[1-9]\d{0,2}([,. '_]\d{3})+\s*$)");
  static const QRegularExpression kSeparator(R"(\D)");
  const std::optional<double> number =
      parseValue(kGrouped.match(text).hasMatch() ? text.remove(kSeparator) : text);
  const bool fits = number && *number >= 0 && *number <= std::numeric_limits<std::int32_t>::max() &&
                    *number == std::floor(*number);
  return fits ? number : std::nullopt;
}

}  // namespace

PointTableModel::PointTableModel(ScheduleDocument& document, QObject* parent)
    : QAbstractTableModel(parent),
      document_(document),
      rows_(static_cast<int>(document.schedule().points().size())) {
  connect(&document, &ScheduleDocument::changed, this, &PointTableModel::showSchedule);
}

void PointTableModel::showSchedule() {
  const int rows = static_cast<int>(document_.schedule().points().size());
  if (rows == rows_) {
    emit dataChanged(index(0, kPosition), index(rows - 1, kValue));
    emit headerDataChanged(Qt::Horizontal, kPosition, kPosition);
    return;
  }
  beginResetModel();
  rows_ = rows;
  endResetModel();
}

int PointTableModel::rowCount(const QModelIndex& parent) const {
  return parent.isValid() ? 0 : rows_;
}

int PointTableModel::columnCount(const QModelIndex& parent) const {
  return parent.isValid() ? 0 : 2;
}

QVariant PointTableModel::data(const QModelIndex& index, int role) const {
  const std::vector<SchedulePoint>& points = document_.schedule().points();
  if (!index.isValid() || index.row() >= std::ssize(points)) return {};
  const SchedulePoint& point = points[index.row()];
  if (role == Qt::TextAlignmentRole) return static_cast<int>(Qt::AlignRight | Qt::AlignVCenter);
  if (role == Qt::ToolTipRole && index.column() == kPosition && point.position == 0)
    return tr("A schedule always has a point at 0");
  if (role != Qt::DisplayRole && role != Qt::EditRole) return {};
  if (index.column() == kValue) return qt(formatNumber(point.value));
  return role == Qt::EditRole ? QString::number(point.position) : qt(formatCount(point.position));
}

QVariant PointTableModel::headerData(int section, Qt::Orientation orientation, int role) const {
  if (orientation != Qt::Horizontal || role != Qt::DisplayRole) return {};
  if (section == kValue) return tr("Value");
  return document_.schedule().unit() == ScheduleUnit::Epoch ? tr("From epoch") : tr("From iteration");
}

Qt::ItemFlags PointTableModel::flags(const QModelIndex& index) const {
  const bool isFixed = !index.isValid() || (index.column() == kPosition && data(index, Qt::EditRole) == "0");
  return QAbstractTableModel::flags(index) | (isFixed ? Qt::NoItemFlags : Qt::ItemIsEditable);
}

bool PointTableModel::setData(const QModelIndex& index, const QVariant& value, int role) {
  if (!index.isValid() || role != Qt::EditRole || value == data(index, role)) return false;
  const bool isPosition = index.column() == kPosition;
  const std::optional<double> number =
      isPosition ? parsePosition(value.toString()) : parseValue(value.toString());
  if (!number) {
    emit document_.refused(
        (isPosition ? tr("“%1” is not a position. Type a whole number from 0 to 2,147,483,647.")
                    : tr("“%1” is not a clear number. Type it as 0.05 or 3e-4, without grouping digits."))
            .arg(value.toString()));
    return false;
  }
  SchedulePoint point = document_.schedule().points()[index.row()];
  if (isPosition) {
    point.position = static_cast<std::int32_t>(*number);
  } else {
    point.value = *number;
  }
  document_.changePoint(index.row(), point);
  return true;
}

}  // namespace gw

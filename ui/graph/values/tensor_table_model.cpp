#include "ui/graph/values/tensor_table_model.h"

#include "core/base/text.h"
#include "core/tensor/convert.h"
#include "core/tensor/summary.h"
#include "ui/common/text.h"

namespace gw {

void TensorTableModel::show(const Tensor& tensor) {
  constexpr std::int64_t kWidest = 100'000;
  beginResetModel();
  const bool isReadable = isNumeric(tensor.type()) || tensor.type() == ElementType::String;
  tensor_ = isReadable ? tensor : Tensor();
  wraps_ = tensor.rank() < 2 || tensor.shape().back() > kWidest;
  columns_ = static_cast<int>(std::min(wraps_ ? 10 : tensor.shape().back(), tensor_.count()));
  fetchedRows_ = 0;
  fetchedRows_ = nextBatch();
  endResetModel();
}

int TensorTableModel::nextBatch() const {
  constexpr std::int64_t kBatch = 2000;
  const std::int64_t rows = columns_ == 0 ? 0 : (tensor_.count() + columns_ - 1) / columns_;
  return static_cast<int>(std::min(rows - fetchedRows_, kBatch));
}

bool TensorTableModel::canFetchMore(const QModelIndex& parent) const {
  return !parent.isValid() && nextBatch() > 0;
}

void TensorTableModel::fetchMore(const QModelIndex& parent) {
  if (!canFetchMore(parent)) return;
  beginInsertRows({}, fetchedRows_, fetchedRows_ + nextBatch() - 1);
  fetchedRows_ += nextBatch();
  endInsertRows();
}

QVariant TensorTableModel::data(const QModelIndex& index, int role) const {
  if (role == Qt::TextAlignmentRole) return static_cast<int>(Qt::AlignRight | Qt::AlignVCenter);
  const std::int64_t position = std::int64_t{index.row()} * columns_ + index.column();
  if (role != Qt::DisplayRole || !index.isValid() || position >= tensor_.count()) return {};
  const Tensor element = pieceOf(tensor_, position, 1).reshaped({});
  return qt(isFloating(element.type()) ? formatNumber(roundToDigits(toScalar(element), 7))
                                       : formatElements(element, 1));
}

QVariant TensorTableModel::headerData(int section, Qt::Orientation orientation, int role) const {
  if (role == Qt::TextAlignmentRole) return static_cast<int>(Qt::AlignRight | Qt::AlignVCenter);
  if (role != Qt::DisplayRole) return {};
  if (orientation == Qt::Horizontal)
    return (wraps_ && tensor_.count() > columns_ ? "+" : "") + QString::number(section);
  if (wraps_) return QString::number(std::int64_t{section} * columns_);
  QStringList indices;
  std::int64_t rest = section;
  for (std::int64_t axis = tensor_.rank() - 2; axis >= 0; rest /= tensor_.shape()[axis--])
    indices.prepend(QString::number(rest % tensor_.shape()[axis]));
  return indices.join(", ");
}

}  // namespace gw

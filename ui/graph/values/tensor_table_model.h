#pragma once

#include <QAbstractTableModel>

#include "core/tensor/tensor.h"

namespace gw {

/// A tensor's elements, with its last axis across. Rows are added as the view scrolls, and each cell is read
/// only when it is shown.
class TensorTableModel : public QAbstractTableModel {
  Q_OBJECT

 public:
  explicit TensorTableModel(QObject* parent) : QAbstractTableModel(parent) {}

  void show(const Tensor& tensor);

  int rowCount(const QModelIndex& parent) const override { return parent.isValid() ? 0 : fetchedRows_; }
  int columnCount(const QModelIndex& parent) const override { return parent.isValid() ? 0 : columns_; }
  QVariant data(const QModelIndex& index, int role) const override;
  QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
  bool canFetchMore(const QModelIndex& parent) const override;
  void fetchMore(const QModelIndex& parent) override;

 private:
  int nextBatch() const;

  Tensor tensor_;
  int columns_ = 0;
  /// A long vector, or too wide a matrix, is listed in order, ten to a row.
  bool wraps_ = false;
  int fetchedRows_ = 0;
};

}  // namespace gw

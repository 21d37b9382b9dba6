#pragma once

#include <functional>

#include <QAbstractTableModel>
#include <QColor>

namespace gw {

/// A read-only table whose rows are written when they come into view. Columns after the first hold figures.
class TextTableModel : public QAbstractTableModel {
  Q_OBJECT

 public:
  struct Row {
    QStringList cells;
    QString toolTip;
    /// Of the last cell; invalid for the usual one.
    QColor color;
  };

  TextTableModel(QStringList titles, QObject* parent)
      : QAbstractTableModel(parent), titles_(std::move(titles)) {}

  void setRows(std::size_t count, std::function<Row(std::size_t)> rowAt);

  int rowCount(const QModelIndex& parent = {}) const override { return parent.isValid() ? 0 : count_; }
  int columnCount(const QModelIndex& parent = {}) const override {
    return parent.isValid() ? 0 : static_cast<int>(titles_.size());
  }
  QVariant data(const QModelIndex& index, int role) const override;
  QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

 private:
  QStringList titles_;
  int count_ = 0;
  std::function<Row(std::size_t)> rowAt_;
};

}  // namespace gw

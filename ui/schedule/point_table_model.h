#pragma once

#include <QAbstractTableModel>

#include "ui/schedule/schedule_document.h"

namespace gw {

/// The points of the part that the form shows: position, and where the kind has them, value and segment.
class PointTableModel : public QAbstractTableModel {
  Q_OBJECT

 public:
  static constexpr int kPosition = 0;
  static constexpr int kValue = 1;
  static constexpr int kSegment = 2;

  PointTableModel(ScheduleDocument& document, QObject* parent);

  void refresh();

  int rowCount(const QModelIndex& parent = {}) const override { return parent.isValid() ? 0 : rows_; }
  int columnCount(const QModelIndex& parent = {}) const override { return parent.isValid() ? 0 : columns_; }
  QVariant data(const QModelIndex& index, int role) const override;
  QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
  Qt::ItemFlags flags(const QModelIndex& index) const override;
  bool setData(const QModelIndex& index, const QVariant& value, int role) override;

 private:
  ScheduleDocument& document_;
  int rows_ = 0;
  int columns_ = 0;
};

}  // namespace gw

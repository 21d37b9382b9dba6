#pragma once

#include <QAbstractTableModel>

#include "ui/schedule/schedule_document.h"

namespace gw {

/// The schedule's points as editable rows of position and value.
class PointTableModel : public QAbstractTableModel {
  Q_OBJECT

 public:
  PointTableModel(ScheduleDocument& document, QObject* parent);

  int rowCount(const QModelIndex& parent) const override;
  int columnCount(const QModelIndex& parent) const override;
  QVariant data(const QModelIndex& index, int role) const override;
  QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
  Qt::ItemFlags flags(const QModelIndex& index) const override;
  bool setData(const QModelIndex& index, const QVariant& value, int role) override;

 private:
  void showSchedule();

  ScheduleDocument& document_;
  int rows_;
};

}  // namespace gw

#pragma once

#include <vector>

#include <QAbstractTableModel>

#include "core/run/cost.h"

namespace gw {

/// One row per node: its name, operator, parameters, FLOPs and time.
class CostTableModel : public QAbstractTableModel {
  Q_OBJECT

 public:
  enum Column : std::uint8_t { Name, Operator, Parameters, Flops, Time, ColumnCount };

  explicit CostTableModel(QObject* parent) : QAbstractTableModel(parent) {}

  /// Empty without a cost. It keeps copies, so both may go afterwards.
  void show(const Model* model, const ModelCost* cost);

  NodeId nodeAt(int row) const { return rows_.at(row).node; }
  /// -1 if the node has none.
  int rowOf(NodeId node) const;

  int rowCount(const QModelIndex& parent) const override;
  int columnCount(const QModelIndex& parent) const override;
  QVariant data(const QModelIndex& index, int role) const override;
  QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
  void sort(int column, Qt::SortOrder order) override;

 private:
  struct Entry {
    NodeId node;
    QString name;
    QString opType;
    Cost cost;
  };

  void sortRows();

  std::vector<Entry> rows_;
  int sortColumn_ = Time;
  Qt::SortOrder sortOrder_ = Qt::DescendingOrder;
};

}  // namespace gw

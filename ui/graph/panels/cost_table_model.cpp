#include "ui/graph/panels/cost_table_model.h"

#include <algorithm>

#include "ui/graph/panels/cost_text.h"

namespace gw {
namespace {

QVariant alignmentOf(int column) {
  return static_cast<int>((column >= CostTableModel::Parameters ? Qt::AlignRight : Qt::AlignLeft) |
                          Qt::AlignVCenter);
}

}  // namespace

void CostTableModel::show(const Model* model, const ModelCost* cost) {
  beginResetModel();
  rows_.clear();
  if (model && cost) {
    for (const auto& [id, own] : cost->nodes)
      rows_.push_back({id, qt(model->labelOf(id)), qt(model->node(id).opType), own});
  }
  sortRows();
  endResetModel();
}

int CostTableModel::rowOf(NodeId node) const {
  const auto found = std::ranges::find(rows_, node, &Entry::node);
  return found == rows_.end() ? -1 : static_cast<int>(found - rows_.begin());
}

int CostTableModel::rowCount(const QModelIndex& parent) const {
  return parent.isValid() ? 0 : static_cast<int>(rows_.size());
}

int CostTableModel::columnCount(const QModelIndex& parent) const {
  return parent.isValid() ? 0 : ColumnCount;
}

QVariant CostTableModel::data(const QModelIndex& index, int role) const {
  if (!index.isValid()) return {};
  const Entry& entry = rows_[index.row()];
  if (role == Qt::TextAlignmentRole) return alignmentOf(index.column());
  if (role == Qt::ToolTipRole && index.column() == Name) return plainToolTip(entry.name);
  if (role != Qt::DisplayRole) return {};
  return QStringList{entry.name, entry.opType, parametersText(entry.cost), flopsText(entry.cost),
                     timeText(entry.cost)}
      .at(index.column());
}

QVariant CostTableModel::headerData(int section, Qt::Orientation orientation, int role) const {
  if (role == Qt::TextAlignmentRole) return alignmentOf(section);
  if (orientation != Qt::Horizontal || role != Qt::DisplayRole) return {};
  return QStringList{tr("Node"), tr("Operator"), tr("Parameters"), tr("FLOPs"), tr("Time")}.value(section) +
         (section != sortColumn_ ? "" : (sortOrder_ == Qt::AscendingOrder ? " ↑" : " ↓"));
}

void CostTableModel::sort(int column, Qt::SortOrder order) {
  beginResetModel();
  sortColumn_ = column;
  sortOrder_ = order;
  sortRows();
  endResetModel();
}

void CostTableModel::sortRows() {
  const auto isLess = [this](const Entry& a, const Entry& b) {
    if (sortColumn_ == Name) return a.name < b.name;
    if (sortColumn_ == Operator) return a.opType < b.opType;
    if (sortColumn_ == Parameters) return a.cost.parameters < b.cost.parameters;
    return sortColumn_ == Flops ? a.cost.flops < b.cost.flops : a.cost.seconds < b.cost.seconds;
  };
  std::ranges::sort(rows_, {}, &Entry::node);
  std::ranges::stable_sort(rows_, [&](const Entry& a, const Entry& b) {
    return sortOrder_ == Qt::AscendingOrder ? isLess(a, b) : isLess(b, a);
  });
}

}  // namespace gw

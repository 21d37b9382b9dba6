#pragma once

#include <vector>

#include <QAbstractListModel>

#include "ui/graph/document/graph_document.h"

namespace gw {

/// The journal as rows, optionally those of one rule only.
class RewriteListModel : public QAbstractListModel {
  Q_OBJECT

 public:
  static constexpr int kNumberRole = Qt::UserRole;
  static constexpr int kSubjectRole = Qt::UserRole + 1;

  explicit RewriteListModel(QObject* parent) : QAbstractListModel(parent) {}

  /// An empty rule name means every rule.
  void show(const StagedModel* reduced, const std::string& rule);

  std::size_t rewriteAt(const QModelIndex& index) const { return rows_.at(index.row()); }

  /// Invalid if the rewrite is not listed.
  QModelIndex indexOf(std::size_t rewrite) const;

  int rowCount(const QModelIndex& parent) const override;
  QVariant data(const QModelIndex& index, int role) const override;

 private:
  const StagedModel* reduced_ = nullptr;
  std::vector<std::size_t> rows_;
};

}  // namespace gw

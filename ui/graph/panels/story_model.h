#pragma once

#include <QAbstractItemModel>

#include "core/stages/story.h"

namespace gw {

class StoryModel : public QAbstractItemModel {
  Q_OBJECT

 public:
  static constexpr int kNameRole = Qt::UserRole;

  using QAbstractItemModel::QAbstractItemModel;

  void show(std::shared_ptr<const Story> story);
  const Story& story() const { return *story_; }
  const StoryRow& rowAt(const QModelIndex& index) const { return story_->rows.at(index.internalId()); }
  QModelIndex indexOf(int row) const;

  QModelIndex index(int row, int column, const QModelIndex& parent) const override;
  QModelIndex parent(const QModelIndex& index) const override;
  int rowCount(const QModelIndex& parent) const override {
    return static_cast<int>(childrenOf(parent).size());
  }
  int columnCount(const QModelIndex& /*parent*/) const override { return 1; }
  QVariant data(const QModelIndex& index, int role) const override;

 private:
  const std::vector<int>& childrenOf(const QModelIndex& parent) const {
    return parent.isValid() ? rowAt(parent).children : story_->top;
  }

  std::shared_ptr<const Story> story_ = std::make_shared<const Story>();
};

}  // namespace gw

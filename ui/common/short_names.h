#pragma once

#include <QStyledItemDelegate>

namespace gw {

/// Fits a name into a width by dropping the parts that all its neighbours have too, and only then its middle.
QString shortenedAmong(const QString& name, const QStringList& neighbours, const QFontMetrics& metrics,
                       int width);
/// Its neighbours are the rows around it.
QString shortenedInList(const QModelIndex& index, int role, const QFontMetrics& metrics, int width);

/// For a column of names.
class NameDelegate : public QStyledItemDelegate {
 public:
  using QStyledItemDelegate::QStyledItemDelegate;

  void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override;
};

}  // namespace gw

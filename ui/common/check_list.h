#pragma once

#include <QHeaderView>
#include <QPainter>
#include <QTreeWidget>

#include "ui/common/short_names.h"
#include "ui/common/theme.h"

namespace gw {

/// A flat list whose first column takes the room and whose others hold figures. Rows are updated in place,
/// which keeps the selection and the scroll position. While it is empty it shows a hint.
class CheckList : public QTreeWidget {
 public:
  CheckList(const char* name, const QStringList& titles, QString hint) : hint_(std::move(hint)) {
    setObjectName(name);
    setHeaderLabels(titles);
    setFrameShape(QFrame::NoFrame);
    setRootIsDecorated(false);
    setUniformRowHeights(true);
    setItemDelegateForColumn(0, new NameDelegate(this));
    setIconSize({10, 10});
    header()->setStretchLastSection(false);
    header()->setSectionResizeMode(QHeaderView::ResizeToContents);
    header()->setSectionResizeMode(0, QHeaderView::Stretch);
  }

  void setHint(QString hint) {
    hint_ = std::move(hint);
    viewport()->update();
  }

  /// That many of the first columns hold words, and not figures.
  void setTextColumns(int count) { textColumns_ = count; }

  void setRowCount(std::size_t count) {
    while (topLevelItemCount() > static_cast<int>(count)) delete topLevelItem(topLevelItemCount() - 1);
    while (topLevelItemCount() < static_cast<int>(count)) {
      auto* item = new QTreeWidgetItem;
      for (int column = textColumns_; column < columnCount(); ++column)
        item->setTextAlignment(column, Qt::AlignRight | Qt::AlignVCenter);
      addTopLevelItem(item);
    }
  }

  void setCells(int row, const QStringList& cells) {
    for (int column = 0; column < cells.size(); ++column) topLevelItem(row)->setText(column, cells[column]);
  }

 protected:
  void paintEvent(QPaintEvent* event) override {
    QTreeWidget::paintEvent(event);
    if (topLevelItemCount() > 0) return;
    QPainter painter(viewport());
    painter.setPen(theme().mutedText);
    painter.drawText(viewport()->rect().adjusted(12, 0, -12, 0), Qt::AlignCenter | Qt::TextWordWrap, hint_);
  }

 private:
  QString hint_;
  int textColumns_ = 1;
};

}  // namespace gw

#pragma once

#include <QWidget>

#include "ui/schedule/schedule_document.h"

class QTableView;

namespace gw {

class PointTableModel;

/// The table of points, which shares the plot's selection. It is hidden for a kind that has none.
class PointsPanel : public QWidget {
  Q_OBJECT

 public:
  PointsPanel(ScheduleDocument& document, const QList<QAction*>& buttons);

 private:
  void showDocument();
  void takeSelection();

  ScheduleDocument& document_;
  QTableView* table_;
  PointTableModel* model_;
  bool isFollowing_ = false;
};

}  // namespace gw

#pragma once

#include <QListWidget>

#include "ui/schedule/schedule_document.h"

namespace gw {

/// The schedules by name, each with its colour and whether it is shown. The current one gets the handles.
class ScheduleList : public QListWidget {
  Q_OBJECT

 public:
  explicit ScheduleList(ScheduleDocument& document);

 private:
  void showDocument();
  void takeEdit(const QListWidgetItem* edited);

  ScheduleDocument& document_;
};

}  // namespace gw

#pragma once

#include <QWidget>

class QCheckBox;

namespace gw {

class CheckList;
class ElidedLabel;
class ScheduleDocument;

/// A DL4J network's layers with their updaters and regularizers. A tick gives a place the current schedule.
/// It is hidden without a network.
class NetworkPanel : public QWidget {
  Q_OBJECT

 public:
  NetworkPanel(ScheduleDocument& document, const QList<QAction*>& buttons);

 private:
  void showPlaces();
  void showResume();

  ScheduleDocument& document_;
  CheckList* list_;
  ElidedLabel* note_;
  QCheckBox* startsAtResume_;
};

}  // namespace gw

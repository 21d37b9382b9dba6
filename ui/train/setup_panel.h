#pragma once

#include <QWidget>

#include "ui/train/train_schedule.h"
#include "ui/train/train_setup.h"

class QAction;

namespace gw {

/// The choices for a network or for word vectors, with the schedule's form among them.
class SetupPanel : public QWidget {
  Q_OBJECT

 public:
  struct Actions {
    QAction* chooseData;
    QAction* chooseFolder;
    QAction* chooseText;
    QAction* newMlp;
    QAction* findRate;
  };

  SetupPanel(TrainSetup& setup, TrainSchedule& schedule, const Actions& actions);

  /// While a run is active only its schedule can change.
  void setLocked(bool isLocked);
  QString hiddenWidths() const;

 private:
  QWidget* createDataForm();
  QWidget* createTextForm();
  QWidget* createScheduleForm();

  TrainSetup& setup_;
  TrainSchedule& schedule_;
  Actions actions_;
  QList<QWidget*> locked_;
};

}  // namespace gw

#pragma once

#include <QWidget>

#include "ui/schedule/schedule_document.h"

class QCheckBox;
class QFormLayout;
class QLabel;
class QLineEdit;

namespace gw {

/// The run's length in iterations and in epochs, and the sizes that link the two.
class RunForm : public QWidget {
  Q_OBJECT

 public:
  explicit RunForm(ScheduleDocument& document);

 private:
  QLineEdit* addField(const char* name, const QString& label,
                      const std::function<void(TrainingRun&, const QString&)>& apply);
  void showRun();

  ScheduleDocument& document_;
  QFormLayout* form_;
  QLineEdit* steps_;
  QLineEdit* epochs_;
  QLineEdit* datasetSize_;
  QLineEdit* batchSize_;
  QLabel* perEpoch_;
  QCheckBox* stretches_;
  QCheckBox* follows_;
};

}  // namespace gw

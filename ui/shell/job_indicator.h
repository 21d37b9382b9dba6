#pragma once

#include <QList>
#include <QTimer>
#include <QWidget>

class QLabel;
class QProgressBar;

namespace gw {

class Job;

/// The status bar's progress and Cancel. It appears only for work that outlasts a blink.
class JobIndicator : public QWidget {
  Q_OBJECT

 public:
  JobIndicator();

  void watch(Job* job);
  QAction* cancelAction() const { return cancel_; }
  bool isBusy() const { return runningJob() != nullptr; }
  const QList<Job*>& jobs() const { return jobs_; }

 private:
  const Job* runningJob() const;
  void refresh();

  QList<Job*> jobs_;
  QLabel* title_;
  QProgressBar* bar_;
  QAction* cancel_;
  QTimer delay_;
};

}  // namespace gw

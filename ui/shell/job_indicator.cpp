#include "ui/shell/job_indicator.h"

#include <algorithm>

#include <QAction>
#include <QHBoxLayout>
#include <QLabel>
#include <QProgressBar>
#include <QToolButton>

#include "ui/common/icons.h"
#include "ui/common/job.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"

namespace gw {

JobIndicator::JobIndicator()
    : title_(plainLabel({}, "muted")),
      bar_(new QProgressBar),
      cancel_(makeAction(this, "cancel", tr("&Cancel"), Qt::CTRL | Qt::Key_Period, [this] {
        for (Job* job : jobs_) job->cancel();
      })) {
  bar_->setTextVisible(false);
  bar_->setFixedSize(120, 10);
  cancel_->setIcon(icon("close"));
  QToolButton* button = toolButton(cancel_);
  button->setIconSize({12, 12});
  button->setFixedSize(18, 18);
  auto* layout = new QHBoxLayout(this);
  layout->setContentsMargins(0, 0, 4, 0);
  layout->addWidget(title_);
  layout->addWidget(bar_);
  layout->addWidget(button);

  delay_.setSingleShot(true);
  delay_.setInterval(100);
  connect(&delay_, &QTimer::timeout, this, [this] { setVisible(isBusy()); });
  refresh();
}

void JobIndicator::watch(Job* job) {
  jobs_.append(job);
  connect(job, &Job::stateChanged, this, &JobIndicator::refresh);
}

const Job* JobIndicator::runningJob() const {
  const auto running = std::ranges::find_if(jobs_, &Job::isRunning);
  return running == jobs_.end() ? nullptr : *running;
}

void JobIndicator::refresh() {
  const Job* job = runningJob();
  cancel_->setEnabled(job != nullptr);
  if (!job) {
    delay_.stop();
    return hide();
  }
  title_->setText(fontMetrics().elidedText(job->title(), Qt::ElideMiddle, 260));
  bar_->setValue(job->percent());
  if (isHidden() && !delay_.isActive()) delay_.start();
}

}  // namespace gw

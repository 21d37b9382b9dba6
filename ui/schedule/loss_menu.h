#pragma once

#include <QMenu>

#include "ui/common/job.h"
#include "ui/schedule/schedule_chart.h"

namespace gw {

/// Chooses the loss that lies behind the schedules: that of one of Train's runs, or of a metrics file.
class LossMenu : public QMenu {
  Q_OBJECT

 public:
  /// By their identifiers.
  using Runs = std::vector<std::pair<std::uint64_t, LossCurve>>;

  LossMenu(ScheduleChart& chart, QWidget& owner);

  void setRunSource(std::function<Runs()> source) { runs_ = std::move(source); }
  /// For a run that has gone on.
  void refresh();

  Job& job() { return job_; }

 private:
  void listChoices();
  void read(const QString& path);
  void choose(std::optional<std::uint64_t> run, LossCurve curve);

  ScheduleChart& chart_;
  std::function<Runs()> runs_ = [] { return Runs(); };
  std::optional<std::uint64_t> chosen_;
  Job job_;
};

}  // namespace gw

#include "ui/train/run_text.h"

#include <cmath>

#include "core/base/text.h"
#include "ui/common/text.h"
#include "ui/common/theme.h"

namespace gw {
namespace {

QString durationText(double seconds) {
  if (seconds < 90) return QObject::tr("%1 s").arg(std::ceil(seconds));
  return seconds < 5400 ? QObject::tr("%1 min").arg(std::round(seconds / 60))
                        : QObject::tr("%1 h").arg(seconds / 3600, 0, 'f', 1);
}

}  // namespace

QColor colorOf(const RunRecord& run) {
  constexpr std::array kHues{220, 28, 165, 290, 345, 85, 192, 50};
  return QColor::fromHsl(kHues.at(run.colorIndex % kHues.size()), 190, theme().isDark ? 160 : 110);
}

QString stateTextOf(const RunRecord& run) {
  if (run.state == RunState::Finished && run.readings.hasStoppedEarly) return QObject::tr("Stopped early");
  return std::array{QObject::tr("Running"),  QObject::tr("Paused"),   QObject::tr("Stopped"),
                    QObject::tr("Finished"), QObject::tr("Diverged"), QObject::tr("Following")}
      .at(static_cast<std::size_t>(run.state));
}

QString progressTextOf(const RunRecord& run) {
  const RunReadings& now = run.readings;
  QStringList parts{stateTextOf(run)};
  if (now.totalSteps > 0)
    parts << QObject::tr("step %1 of %2")
                 .arg(qt(formatCount(now.latest.step)), qt(formatCount(now.totalSteps)));
  if (now.latest.epoch > 0) parts << QObject::tr("epoch %1").arg(now.latest.epoch);
  if (run.state == RunState::Running && now.secondsPerStep)
    parts << QObject::tr("%1 left").arg(
        durationText(*now.secondsPerStep * static_cast<double>(now.totalSteps - now.latest.step)));
  if (const BoundedSeries& pace = now.history.throughput; !pace.points().empty())
    parts << QObject::tr("%1 samples/s").arg(qt(formatAmount(smoothed(pace, 0.8).back().y)));
  return parts.join(", ");
}

QString scoreTextOf(const RunRecord& run) {
  const RunReadings& now = run.readings;
  const auto number = [](double value) { return qt(formatNumber(roundToDigits(value, 3))); };
  QStringList parts;
  if (!now.history.loss.points().empty())
    parts << QObject::tr("Loss %1").arg(number(smoothed(now.history.loss, 0.8).back().y));
  if (now.validation) parts << QObject::tr("Validation loss %1").arg(number(now.validation->loss));
  if (now.validation && now.validation->accuracy)
    parts << QObject::tr("Validation accuracy %1").arg(percentText(*now.validation->accuracy));
  if (now.validation && now.validation->r2) parts << QObject::tr("R² %1").arg(number(*now.validation->r2));
  return parts.join("      ");
}

QString bestTextOf(const RunRecord& run) {
  const std::optional<BestEpoch>& best = run.readings.history.best;
  if (!best) return "–";
  QString text = qt(formatNumber(roundToDigits(best->score.loss, 3)));
  if (best->score.accuracy) text += ", " + percentText(*best->score.accuracy);
  if (best->score.r2) text += QObject::tr(", R² %1").arg(*best->score.r2, 0, 'f', 3);
  return QObject::tr("%1 at epoch %2").arg(text).arg(best->epoch);
}

QString percentText(double share) {
  return QString::number(100 * share, 'f', 1) + '%';
}

}  // namespace gw

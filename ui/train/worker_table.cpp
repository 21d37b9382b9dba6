
#include "core/base/text.h"
#include "ui/common/check_list.h"
#include "ui/common/text.h"
#include "ui/train/detail_panes.h"

namespace gw {

QWidget* workerTable(const RunControl& runs) {
  auto* list =
      new CheckList("workerLoads", {QObject::tr("Worker"), QObject::tr("Samples/s"), QObject::tr("Sent")},
                    QObject::tr("Start a run, or open the metrics file of one, to see its workers."));
  list->headerItem()->setToolTip(1, QObject::tr("While it computes; waiting for the others is left out"));
  const auto show = [list, &runs] {
    const std::vector<WorkerLoad> loads =
        runs.selected() ? runs.selected()->readings.latest.workers : std::vector<WorkerLoad>();
    list->setRowCount(loads.size());
    for (int row = 0; row < std::ssize(loads); ++row) {
      const double pace = loads[row].samples / loads[row].seconds;
      list->setCells(row, {QString::number(row), std::isfinite(pace) ? qt(formatAmount(pace)) : "–",
                           qt(formatBytes(std::llround(loads[row].bytesSent)))});
    }
  };
  QObject::connect(&runs, &RunControl::listChanged, list, show);
  QObject::connect(&runs, &RunControl::readingsChanged, list, show);
  return list;
}

}  // namespace gw

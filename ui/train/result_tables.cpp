#include <QLineEdit>

#include "core/base/text.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/train/check_list.h"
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

QWidget* nearestWords(const RunControl& runs) {
  constexpr std::size_t kShown = 20;
  auto* word = new QLineEdit;
  word->setObjectName("lookUp");
  word->setPlaceholderText(QObject::tr("Type a word"));
  auto* list = new CheckList("nearestWords", {QObject::tr("Nearest"), QObject::tr("Cosine")}, {});
  const auto show = [=, &runs] {
    const WordVectors* vectors = runs.selected() ? runs.selected()->readings.vectors.get() : nullptr;
    const auto found =
        vectors ? vectors->nearestTo(word->text().trimmed().toStdString(), kShown) : std::nullopt;
    list->setHint(!vectors ? QObject::tr("Words can be looked up once a run has paused or ended.")
                  : word->text().isEmpty() ? QObject::tr("Type a word to see those nearest to it.")
                                           : QObject::tr("That word is not in the vocabulary."));
    list->setRowCount(found ? found->size() : 0);
    for (int row = 0; row < list->topLevelItemCount(); ++row)
      list->setCells(row, {qt((*found)[row].word), QString::number((*found)[row].similarity, 'f', 3)});
  };
  show();
  QObject::connect(&runs, &RunControl::listChanged, list, show);
  QObject::connect(word, &QLineEdit::textChanged, list, show);
  QObject::connect(list, &QTreeWidget::itemActivated, word,
                   [word](QTreeWidgetItem* item) { word->setText(item->text(0)); });
  return column({word, list});
}

}  // namespace gw

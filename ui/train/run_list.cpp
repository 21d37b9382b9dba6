#include <QHeaderView>
#include <QShortcut>
#include <QTreeWidget>

#include "ui/common/check_list.h"
#include "ui/common/text.h"
#include "ui/common/theme.h"
#include "ui/train/detail_panes.h"
#include "ui/train/run_text.h"

namespace gw {

QWidget* runList(RunControl& runs) {
  auto* list =
      new CheckList("runs",
                    {QObject::tr("Run"), QObject::tr("Model"), QObject::tr("Data"), QObject::tr("Differs in"),
                     QObject::tr("Best validation"), QObject::tr("State")},
                    QObject::tr("Each run is listed here, to be named and compared."));
  constexpr int kDifferences = 3;
  list->setTextColumns(list->columnCount());
  list->setItemDelegateForColumn(0, nullptr);
  list->header()->setSectionResizeMode(0, QHeaderView::ResizeToContents);
  list->header()->setSectionResizeMode(kDifferences, QHeaderView::Stretch);
  list->setEditTriggers(QAbstractItemView::NoEditTriggers);
  const auto show = [list, &runs] {
    const QSignalBlocker quiet(list);
    list->setRowCount(runs.runs().size());
    std::vector<const RunFacts*> all;
    for (const RunRecord& run : runs.runs()) all.push_back(&run.facts);
    const auto shortened = [list](const std::string& text) {
      return list->fontMetrics().elidedText(qt(text), Qt::ElideMiddle, 130);
    };
    for (int row = 0; row < list->topLevelItemCount(); ++row) {
      const RunRecord& run = runs.runs()[row];
      QTreeWidgetItem& item = *list->topLevelItem(row);
      item.setFlags(item.flags() | Qt::ItemIsEditable);
      list->setCells(row,
                     {run.name, shortened(factOf(run.facts, "model")), shortened(factOf(run.facts, "data")),
                      qt(differencesOf(run.facts, all)), bestTextOf(run), stateTextOf(run)});
      item.setToolTip(kDifferences, plainToolTip(item.text(kDifferences)));
      item.setData(0, Qt::DecorationRole, colorOf(run));
      item.setCheckState(0, run.isShown ? Qt::Checked : Qt::Unchecked);
      item.setToolTip(0, plainToolTip(progressTextOf(run) + '\n' + scoreTextOf(run)));
    }
    list->setCurrentItem(list->topLevelItem(static_cast<int>(runs.selectedIndex())));
  };
  QObject::connect(&runs, &RunControl::listChanged, list, show);
  QObject::connect(&runs, &RunControl::readingsChanged, list, [list, &runs] {
    const QSignalBlocker quiet(list);
    for (int row = 0; row < list->topLevelItemCount(); ++row)
      list->topLevelItem(row)->setText(kDifferences + 1, bestTextOf(runs.runs()[row]));
  });
  // Only the name can be typed over.
  QObject::connect(list, &QTreeWidget::itemDoubleClicked, list,
                   [list](QTreeWidgetItem* item) { list->editItem(item, 0); });
  auto* rename = new QShortcut(Qt::Key_F2, list, [list] { list->editItem(list->currentItem(), 0); });
  rename->setContext(Qt::WidgetShortcut);
  QObject::connect(&ThemeSwitch::instance(), &ThemeSwitch::changed, list, show);
  QObject::connect(list, &QTreeWidget::itemChanged, &runs, [list, &runs](QTreeWidgetItem* item) {
    runs.label(list->indexOfTopLevelItem(item), item->text(0), item->checkState(0) == Qt::Checked);
  });
  QObject::connect(list, &QTreeWidget::currentItemChanged, &runs, [list, &runs](QTreeWidgetItem* item) {
    if (item) runs.select(list->indexOfTopLevelItem(item));
  });
  return list;
}

}  // namespace gw

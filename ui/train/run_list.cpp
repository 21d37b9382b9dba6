#include <QHeaderView>
#include <QTreeWidget>

#include "ui/common/text.h"
#include "ui/common/theme.h"
#include "ui/train/check_list.h"
#include "ui/train/detail_panes.h"
#include "ui/train/run_text.h"

namespace gw {

QWidget* runList(RunControl& runs) {
  auto* list = new CheckList("runs", {QObject::tr("Run"), QObject::tr("State")},
                             QObject::tr("Each run is listed here, to be named and compared."));
  list->header()->hide();
  list->setEditTriggers(QAbstractItemView::DoubleClicked | QAbstractItemView::EditKeyPressed);
  const auto show = [list, &runs] {
    const QSignalBlocker quiet(list);
    list->setRowCount(runs.runs().size());
    for (int row = 0; row < list->topLevelItemCount(); ++row) {
      const RunRecord& run = runs.runs()[row];
      QTreeWidgetItem& item = *list->topLevelItem(row);
      item.setFlags(item.flags() | Qt::ItemIsEditable);
      item.setText(0, run.name);
      item.setData(0, Qt::DecorationRole, colorOf(run));
      item.setCheckState(0, run.isShown ? Qt::Checked : Qt::Unchecked);
      item.setToolTip(0, plainToolTip(progressTextOf(run) + '\n' + scoreTextOf(run)));
      item.setText(1, stateTextOf(run));
    }
    list->setCurrentItem(list->topLevelItem(static_cast<int>(runs.selectedIndex())));
  };
  QObject::connect(&runs, &RunControl::listChanged, list, show);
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

#include "ui/schedule/schedule_list.h"

#include "core/base/text.h"
#include "ui/common/text.h"
#include "ui/common/theme.h"
#include "ui/schedule/schedule_chart.h"

namespace gw {

ScheduleList::ScheduleList(ScheduleDocument& document) : document_(document) {
  setObjectName("scheduleList");
  setFrameShape(QFrame::NoFrame);
  setIconSize({10, 10});
  setTextElideMode(Qt::ElideMiddle);
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  setContextMenuPolicy(Qt::ActionsContextMenu);
  connect(&document, &ScheduleDocument::changed, this, &ScheduleList::showDocument);
  connect(&document, &ScheduleDocument::selectionChanged, this, &ScheduleList::showDocument);
  connect(&ThemeSwitch::instance(), &ThemeSwitch::changed, this, &ScheduleList::showDocument);
  connect(this, &QListWidget::currentRowChanged, this, [this](int row) {
    if (row >= 0) document_.setCurrent(row);
  });
  connect(this, &QListWidget::itemChanged, this, &ScheduleList::takeEdit);
  showDocument();
}

void ScheduleList::showDocument() {
  const QSignalBlocker quiet(this);
  const std::vector<NamedSchedule>& entries = document_.set().entries;
  while (count() > std::ssize(entries)) delete item(count() - 1);
  while (count() < std::ssize(entries)) addItem(QString());
  for (int index = 0; index < count(); ++index) {
    const NamedSchedule& entry = entries[index];
    QListWidgetItem* shown = item(index);
    shown->setFlags(shown->flags() | Qt::ItemIsEditable);
    shown->setText(qt(entry.name));
    shown->setCheckState(entry.isShown ? Qt::Checked : Qt::Unchecked);
    shown->setData(Qt::DecorationRole, scheduleColor(index));
    shown->setToolTip(
        plainToolTip(qt(entry.name + '\n' + std::string(entry.schedule.kind().name) + '\n' +
                        (entry.pointers.size() > 1 ? formatCount(std::ssize(entry.pointers), "place")
                                                   : join(entry.pointers, "")))
                         .trimmed()));
  }
  setCurrentRow(static_cast<int>(document_.current()));
}

void ScheduleList::takeEdit(const QListWidgetItem* edited) {
  const int index = row(edited);
  const std::string name = edited->text().trimmed().toStdString();
  const bool isRenamed = name != document_.set().entries[index].name;
  document_.edit(isRenamed ? tr("Rename Schedule") : tr("Show or Hide Schedule"), [&](ScheduleSet& set) {
    if (!name.empty()) set.entries[index].name = name;
    set.entries[index].isShown = edited->checkState() == Qt::Checked;
  });
  showDocument();
}

}  // namespace gw

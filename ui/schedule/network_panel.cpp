#include "ui/schedule/network_panel.h"

#include <QCheckBox>
#include <QHBoxLayout>
#include <QLabel>
#include <QToolButton>

#include "core/base/text.h"
#include "core/schedule/dl4j_plan.h"
#include "core/schedule/recounting.h"
#include "ui/common/check_list.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/schedule/schedule_chart.h"

namespace gw {

NetworkPanel::NetworkPanel(ScheduleDocument& document, const QList<QAction*>& buttons)
    : document_(document),
      list_(new CheckList("networkPlaces",
                          {tr("Layer"), tr("Part"), tr("Setting"), tr("In the file"), tr("Gets")},
                          tr("This network has no place for a schedule."))),
      note_(new ElidedLabel("muted")),
      startsAtResume_(new QCheckBox) {
  list_->setTextColumns(list_->columnCount());
  list_->header()->setSectionResizeMode(0, QHeaderView::ResizeToContents);
  list_->header()->setStretchLastSection(true);
  list_->setItemDelegateForColumn(0, nullptr);
  note_->setObjectName("networkNote");
  startsAtResume_->setObjectName("startsAtResume");
  startsAtResume_->setToolTip(tr("DL4J goes on counting from there, so the curve before it never happens."));
  QHBoxLayout* header = nullptr;
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins(0, 0, 0, 0);
  layout->addWidget(column({headerBar(tr("Network"), &header), list_}));
  header->addWidget(note_, 1);
  header->addWidget(startsAtResume_);
  for (QAction* action : buttons) header->addWidget(toolButton(action));

  connect(list_, &QTreeWidget::itemChanged, this, [this](QTreeWidgetItem* item) {
    document_.setGiven({document_.network()->places.at(list_->indexOfTopLevelItem(item)).pointer},
                       item->checkState(0) == Qt::Checked);
  });
  connect(startsAtResume_, &QCheckBox::clicked, this, [this](bool isChecked) {
    document_.setStartsAtResume(isChecked);
    showResume();
  });
  connect(&document, &ScheduleDocument::changed, this, &NetworkPanel::showPlaces);
  connect(&document, &ScheduleDocument::selectionChanged, this, &NetworkPanel::showPlaces);
  connect(&ThemeSwitch::instance(), &ThemeSwitch::changed, this, &NetworkPanel::showPlaces);
  hide();
}

void NetworkPanel::showPlaces() {
  const Dl4jNetwork* network = document_.network();
  setVisible(network != nullptr);
  if (!network) return;
  const std::vector<NamedSchedule>& entries = document_.set().entries;
  std::map<std::string_view, std::size_t> owners;
  for (std::size_t index = 0; index < entries.size(); ++index) {
    for (const std::string& pointer : entries[index].pointers) owners[pointer] = index;
  }
  const QSignalBlocker quiet(list_);
  list_->setRowCount(network->places.size());
  for (int row = 0; row < list_->topLevelItemCount(); ++row) {
    const Dl4jSlot& slot = network->places[row];
    const auto owner = owners.find(slot.pointer);
    const bool isChanged = owner != owners.end() && slot.schedule != entries[owner->second].schedule;
    const bool isCurrent = owner != owners.end() && owner->second == document_.current();
    list_->setCells(row, {qt(slot.layer).left(40), qt(slot.holder).left(40), qt(slot.purpose).left(40),
                          qt(titleOfSchedule(slot.schedule)),
                          isChanged ? qt(entries[owner->second].name) : tr("no change")});
    QTreeWidgetItem& item = *list_->topLevelItem(row);
    item.setToolTip(0, plainToolTip(qt(slot.pointer + '\n' + slot.problem).trimmed()));
    item.setCheckState(0, isCurrent ? Qt::Checked : Qt::Unchecked);
    item.setDisabled(!isCurrent && !suits(slot, document_.entry(), *network));
    item.setForeground(4, isChanged ? scheduleColor(owner->second) : theme().mutedText);
  }
  note_->setText(document_.entry().pointers.empty() ? tr("This schedule goes nowhere yet. Tick its layers.")
                                                    : tr("Ticked layers get this schedule."));
  setRole(*note_, document_.entry().pointers.empty() ? "linked" : "muted");
  showResume();
}

void NetworkPanel::showResume() {
  const std::int64_t position = document_.resumePosition();
  const QString text = document_.schedule().unit() == ScheduleUnit::Epoch ? tr("S&tart at epoch %1")
                                                                          : tr("S&tart at iteration %1");
  startsAtResume_->setVisible(position > 0);
  startsAtResume_->setText(text.arg(qt(formatCount(position))));
  startsAtResume_->setChecked(withoutStartAt(position, document_.schedule()).has_value());
}

}  // namespace gw

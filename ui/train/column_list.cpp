#include <QApplication>
#include <QMenu>

#include "core/base/text.h"
#include "ui/common/check_list.h"
#include "ui/common/text.h"
#include "ui/train/detail_panes.h"

namespace gw {
namespace {

QString titleOf(Column::Role role) {
  return std::array{QObject::tr("Feature"), QObject::tr("Target"), QObject::tr("Ignored")}.at(
      static_cast<std::size_t>(role));
}

QString titleOf(Column::Kind kind) {
  return std::array{QObject::tr("Numbers"), QObject::tr("Categories"), QObject::tr("Identifier"),
                    QObject::tr("Text"), QObject::tr("Empty")}
      .at(static_cast<std::size_t>(kind));
}

void setColumnRole(DataSource& source, const std::vector<Column>& all, const Column& column,
                   Column::Role role) {
  // The target stays what it was, and does not move to whichever column is then the likeliest.
  const auto target = std::ranges::find(all, Column::Role::Target, &Column::role);
  source.target = target == all.end() || target->name == column.name ? "" : target->name;
  if (role == Column::Role::Target) source.target = column.name;
  source.columns.dropped.erase(column.name);
  source.columns.kept.erase(column.name);
  if (role == Column::Role::Ignored) source.columns.dropped.insert(column.name);
  if (role == Column::Role::Feature) source.columns.kept.insert(column.name);
}

void setColumnKind(ColumnChoices& choices, const std::string& name, Column::Kind kind) {
  const bool isNumeric = kind == Column::Kind::Numbers;
  (isNumeric ? choices.numeric : choices.categorical).insert(name);
  (isNumeric ? choices.categorical : choices.numeric).erase(name);
}

void offerColumnChoices(CheckList& list, int row, TrainSetup& setup) {
  const Column column = setup.columns().at(row);
  auto* menu = new QMenu(&list);
  menu->setAttribute(Qt::WA_DeleteOnClose);
  const auto offer = [&](const char* name, const QString& title, bool isChosen,
                         const std::function<void(TrainChoices&)>& change) {
    QAction* action = menu->addAction(title, &setup, [=, &setup] {
      if (!isChosen) setup.edit(QObject::tr("Change Column"), change);
    });
    action->setObjectName(name);
    action->setCheckable(true);
    action->setChecked(isChosen);
  };
  using enum Column::Role;
  for (const auto& choice : {std::pair("asFeature", Feature), {"asTarget", Target}, {"asIgnored", Ignored}}) {
    offer(choice.first, titleOf(choice.second), column.role == choice.second,
          [column, role = choice.second, &setup](TrainChoices& choices) {
            setColumnRole(choices.data, setup.columns(), column, role);
          });
  }
  menu->addSeparator();
  for (const auto& choice :
       {std::pair("asNumbers", Column::Kind::Numbers), {"asCategories", Column::Kind::Categories}}) {
    offer(choice.first, titleOf(choice.second), column.kind == choice.second,
          [column, kind = choice.second](TrainChoices& choices) {
            setColumnKind(choices.data.columns, column.name, kind);
          });
  }
  menu->popup(list.viewport()->mapToGlobal(list.visualRect(list.model()->index(row, 1)).bottomLeft()));
}

}  // namespace

QWidget* columnList(TrainSetup& setup, const RunControl& runs) {
  auto* list = new CheckList(
      "columns", {QObject::tr("Column"), QObject::tr("Role"), QObject::tr("Kind"), QObject::tr("Blank")}, {});
  list->setTextColumns(3);
  const auto show = [list, &setup, &runs] {
    const std::vector<Column>& columns = setup.columns();
    list->setHidden(columns.empty());
    list->setEnabled(!runs.active());
    list->setRowCount(columns.size());
    for (int row = 0; row < std::ssize(columns); ++row) {
      const Column& column = columns[row];
      list->setCells(row, {qt(column.name), titleOf(column.role) + " ▾", titleOf(column.kind),
                           qt(formatCount(column.blanks))});
      QTreeWidgetItem& item = *list->topLevelItem(row);
      item.setToolTip(0, plainToolTip(item.text(0)));
      const QColor color = std::array{theme().text, theme().accent, theme().mutedText}.at(
          static_cast<std::size_t>(column.role));
      for (int cell = 0; cell < list->columnCount(); ++cell) item.setForeground(cell, color);
    }
  };
  show();
  QObject::connect(&setup, &TrainSetup::changed, list, show);
  QObject::connect(&runs, &RunControl::listChanged, list, show);
  QObject::connect(&ThemeSwitch::instance(), &ThemeSwitch::changed, list, show);
  for (const auto pick : {&QTreeWidget::itemClicked, &QTreeWidget::itemActivated}) {
    QObject::connect(list, pick, &setup, [list, &setup](QTreeWidgetItem* item) {
      if (!QApplication::activePopupWidget())
        offerColumnChoices(*list, list->indexOfTopLevelItem(item), setup);
    });
  }
  return list;
}

}  // namespace gw

#include "ui/shell/command_palette.h"

#include <map>

#include <QHeaderView>
#include <QKeyEvent>
#include <QLineEdit>
#include <QMenu>
#include <QRegularExpression>
#include <QTreeWidget>
#include <QVBoxLayout>

#include "ui/common/theme.h"

namespace gw {
namespace {

QString withoutMnemonic(QString text) {
  return text.replace(QRegularExpression("&(.)"), "\\1");
}

bool hasAll(const QString& text, const QStringList& words) {
  return std::ranges::all_of(words,
                             [&](const QString& word) { return text.contains(word, Qt::CaseInsensitive); });
}

}  // namespace

CommandPalette::CommandPalette(QWidget& page)
    : QFrame(&page, Qt::Popup), words_(new QLineEdit), matches_(new QTreeWidget) {
  setObjectName("commandPalette");
  setAttribute(Qt::WA_DeleteOnClose);
  words_->setObjectName("commandWords");
  words_->setPlaceholderText(tr("Type a command, such as “quantize” or “export”"));
  matches_->setObjectName("commandMatches");
  matches_->setColumnCount(3);
  matches_->setHeaderHidden(true);
  matches_->setRootIsDecorated(false);
  matches_->setFrameShape(QFrame::NoFrame);
  matches_->setFocusPolicy(Qt::NoFocus);
  matches_->header()->setStretchLastSection(false);
  matches_->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
  matches_->header()->setSectionResizeMode(0, QHeaderView::Stretch);
  auto* layout = new QVBoxLayout(this);
  layout->addWidget(words_);
  layout->addWidget(matches_);
  connect(words_, &QLineEdit::textChanged, this, &CommandPalette::showMatches);
  connect(matches_, &QTreeWidget::itemClicked, this, &CommandPalette::takeCurrent);
}

void CommandPalette::add(const QList<QAction*>& actions, QAction* leadIn) {
  addFrom(actions, leadIn, leadIn ? withoutMnemonic(leadIn->text()) : QString());
}

void CommandPalette::addFrom(const QList<QAction*>& actions, QAction* leadIn, const QString& place) {
  for (QAction* action : actions) {
    if (action->isSeparator() || !action->isVisible()) continue;
    QMenu* menu = action->menu();
    if (!menu) {
      commands_.push_back({action, leadIn, place});
      continue;
    }
    emit menu->aboutToShow();  // Some menus are filled only then.
    addFrom(menu->actions(), leadIn,
            (place.isEmpty() ? place : place + " › ") + withoutMnemonic(action->text()));
  }
}

void CommandPalette::open() {
  const QSize size = QSize(620, 400).boundedTo(parentWidget()->size());
  setGeometry({parentWidget()->mapToGlobal(QPoint((parentWidget()->width() - size.width()) / 2, 40)), size});
  showMatches();
  show();
  words_->setFocus();
}

void CommandPalette::showMatches() {
  const QStringList words = words_->text().split(' ', Qt::SkipEmptyParts);
  // What can be done now comes first, and of that what has the words in its own name.
  std::multimap<std::pair<bool, int>, QTreeWidgetItem*> ranked;
  for (std::size_t index = 0; index < commands_.size(); ++index) {
    const auto& [action, leadIn, place] = commands_[index];
    const QString name = action ? withoutMnemonic(action->text()) : QString();
    if (!action || !hasAll(QStringList{name, place, action->toolTip()}.join(' '), words)) continue;
    auto* row = new QTreeWidgetItem({name, place, action->shortcut().toString(QKeySequence::NativeText)});
    row->setData(0, Qt::UserRole, static_cast<qulonglong>(index));
    row->setDisabled(!action->isEnabled());
    for (const int column : {1, 2}) row->setForeground(column, theme().mutedText);
    const bool isStart = name.startsWith(words.join(' '), Qt::CaseInsensitive);
    ranked.emplace(std::pair(!action->isEnabled(), (isStart ? 0 : 1) + (hasAll(name, words) ? 0 : 1)), row);
  }
  matches_->clear();
  for (const auto& entry : ranked) matches_->addTopLevelItem(entry.second);
  if (ranked.empty()) (new QTreeWidgetItem(matches_, {tr("No command has these words.")}))->setDisabled(true);
  if (QTreeWidgetItem* first = matches_->topLevelItem(0); !first->isDisabled())
    matches_->setCurrentItem(first);
}

void CommandPalette::takeCurrent() {
  const QTreeWidgetItem* row = matches_->currentItem();
  if (!row || row->isDisabled()) return;
  const Command command = commands_.at(row->data(0, Qt::UserRole).toULongLong());
  close();
  if (command.leadIn) command.leadIn->trigger();
  if (command.action) command.action->trigger();
}

void CommandPalette::keyPressEvent(QKeyEvent* event) {
  if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter) return takeCurrent();
  if (!QList<int>{Qt::Key_Up, Qt::Key_Down, Qt::Key_PageUp, Qt::Key_PageDown}.contains(event->key()))
    return QFrame::keyPressEvent(event);
  // Sending it would bring it back here at either end of the list.
  static_cast<QObject*>(matches_)->event(event);
  event->accept();
}

}  // namespace gw

#include "ui/common/widgets.h"

#include <QAction>
#include <QBoxLayout>
#include <QFileDialog>
#include <QHeaderView>
#include <QLabel>
#include <QMessageBox>
#include <QSettings>
#include <QSplitter>
#include <QStyle>
#include <QTabBar>
#include <QTableView>
#include <QToolButton>

#include "ui/common/text.h"

namespace gw {
namespace {

constexpr const char* kLastFolderKey = "lastFolder";

QFileDialog* fileDialog(QWidget* parent, const QString& title, const QString& filters,
                        const std::function<void(const QString&)>& onChosen) {
  auto* dialog = new QFileDialog(parent, title, QSettings().value(kLastFolderKey).toString(), filters);
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  QObject::connect(
      dialog, &QFileDialog::fileSelected, parent,
      [onChosen](const QString& path) {
        QSettings().setValue(kLastFolderKey, QFileInfo(path).absolutePath());
        onChosen(path);
      },
      Qt::QueuedConnection);
  return dialog;
}

}  // namespace

QWidget* headerBar(const QString& title, QHBoxLayout** layout) {
  auto* bar = new QFrame;
  bar->setProperty("role", "header");
  bar->setFixedHeight(bar->fontMetrics().height() + 20);
  auto* row = new QHBoxLayout(bar);
  row->setContentsMargins(10, 0, 6, 0);
  row->setSpacing(8);
  row->addWidget(plainLabel(title, "heading"));
  if (layout) *layout = row;
  return bar;
}

QWidget* column(std::initializer_list<QWidget*> parts) {
  auto* whole = new QWidget;
  auto* layout = new QVBoxLayout(whole);
  layout->setContentsMargins(0, 0, 0, 0);
  layout->setSpacing(0);
  for (QWidget* part : parts) layout->addWidget(part);
  return whole;
}

QSplitter* splitter(const char* name, Qt::Orientation orientation, std::initializer_list<QWidget*> parts) {
  auto* whole = new QSplitter(orientation);
  whole->setObjectName(name);
  whole->setHandleWidth(1);
  whole->setChildrenCollapsible(false);
  for (QWidget* part : parts) whole->addWidget(part);
  return whole;
}

QAction* makeAction(QWidget* owner, const char* name, const QString& text, const QKeySequence& shortcut,
                    const std::function<void()>& onTrigger) {
  auto* action = new QAction(text, owner);
  action->setObjectName(name);
  action->setShortcut(shortcut);
  if (!shortcut.isEmpty())
    action->setToolTip(
        QString("%1 (%2)").arg(action->toolTip(), shortcut.toString(QKeySequence::NativeText)));
  QObject::connect(action, &QAction::triggered, owner, onTrigger);
  return action;
}

QAction* separator(QObject* owner) {
  auto* line = new QAction(owner);
  line->setSeparator(true);
  return line;
}

QTableView* rowTable(const char* name) {
  auto* table = new QTableView;
  table->setObjectName(name);
  table->setFrameShape(QFrame::NoFrame);
  table->setShowGrid(false);
  table->setWordWrap(false);
  table->setTabKeyNavigation(false);
  table->setSelectionBehavior(QAbstractItemView::SelectRows);
  table->setSelectionMode(QAbstractItemView::SingleSelection);
  table->verticalHeader()->hide();
  table->verticalHeader()->setDefaultSectionSize(table->fontMetrics().height() + 8);
  table->horizontalHeader()->setSectionResizeMode(QHeaderView::Stretch);
  table->horizontalHeader()->setHighlightSections(false);
  return table;
}

QTabBar* tabBar(const char* name, const QStringList& titles) {
  auto* bar = new QTabBar;
  bar->setObjectName(name);
  bar->setProperty("role", "header");
  bar->setAttribute(Qt::WA_StyledBackground);
  bar->setDrawBase(false);
  for (const QString& title : titles) bar->addTab(title);
  return bar;
}

QLabel* hintLabel(const QString& text) {
  QLabel* label = plainLabel(text, "hint");
  label->setAlignment(Qt::AlignCenter);
  label->setWordWrap(true);
  return label;
}

void setRole(QWidget& widget, const char* role) {
  widget.setProperty("role", role);
  widget.style()->unpolish(&widget);
  widget.style()->polish(&widget);
}

QToolButton* toolButton(QAction* action) {
  auto* button = new QToolButton;
  button->setDefaultAction(action);
  button->setAutoRaise(true);
  button->setFocusPolicy(Qt::TabFocus);
  return button;
}

void askAboutEdits(QWidget* parent, const QString& title, const QString& question,
                   const std::function<void()>& save, const std::function<void()>& discard) {
  auto* box = new QMessageBox(QMessageBox::NoIcon, title, question,
                              QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel, parent);
  box->setTextFormat(Qt::PlainText);
  box->setAttribute(Qt::WA_DeleteOnClose);
  box->button(QMessageBox::Discard)->setText(QObject::tr("&Discard"));
  const auto follow = [save, discard](int answer) {
    if (answer == QMessageBox::Save) save();
    if (answer == QMessageBox::Discard) discard();
  };
  QObject::connect(box, &QMessageBox::finished, parent, follow, Qt::QueuedConnection);
  box->open();
}

QString modelFilters() {
  return QObject::tr("Models (*.onnx *.tflite *.onnxtxt *.pbtxt);;All files (*)");
}

QString onnxFilter() {
  return QObject::tr("ONNX models (*.onnx)");
}

QString dataFilters() {
  return QObject::tr(
      "Tables, arrays and IDX files (*.csv *.tsv *.txt *.npz *idx* *-ubyte *.gz);;All files (*)");
}

QString pictureFilters() {
  return QObject::tr("SVG drawing (*.svg);;PNG image (*.png);;PDF document (*.pdf)");
}

void askToOpen(QWidget* parent, const QString& title, const QString& filters,
               const std::function<void(const QString&)>& onChosen) {
  QFileDialog* dialog = fileDialog(parent, title, filters, onChosen);
  dialog->setFileMode(QFileDialog::ExistingFile);
  dialog->open();
}

void askForDirectory(QWidget* parent, const QString& title,
                     const std::function<void(const QString&)>& onChosen) {
  QFileDialog* dialog = fileDialog(parent, title, {}, onChosen);
  dialog->setFileMode(QFileDialog::Directory);
  dialog->open();
}

void askToSave(QWidget* parent, const QString& title, const QString& filters, const QString& suggestion,
               FileRole role, const std::function<void(const QString&)>& onChosen) {
  QFileDialog* dialog = fileDialog(parent, title, filters, [=](const QString& path) {
    if (dynamic_cast<GateKeeper&>(*parent->window()).admits(path, role)) onChosen(path);
  });
  dialog->setAcceptMode(QFileDialog::AcceptSave);
  dialog->setDefaultSuffix(QFileInfo(suggestion).suffix());
  dialog->selectFile(suggestion);
  QObject::connect(dialog, &QFileDialog::filterSelected, dialog, [dialog](const QString& filter) {
    dialog->setDefaultSuffix(filter.section("*.", 1, 1).section(')', 0, 0));
  });
  dialog->open();
}

}  // namespace gw

#pragma once

#include <functional>
#include <initializer_list>

#include <QKeySequence>
#include <QString>

#include "core/base/file_gate.h"

class QAction;
class QHBoxLayout;
class QLabel;
class QObject;
class QSplitter;
class QTabBar;
class QTableView;
class QToolButton;
class QWidget;

/// The small pieces that every workspace is put together from.
namespace gw {

/// The strip above a pane, starting with its title.
QWidget* headerBar(const QString& title, QHBoxLayout** layout = nullptr);

/// Widgets stacked without margins or gaps.
QWidget* column(std::initializer_list<QWidget*> parts);

/// Its name is the key under which its sizes are remembered.
QSplitter* splitter(const char* name, Qt::Orientation orientation, std::initializer_list<QWidget*> parts);

/// Named so that tests can find it.
QAction* makeAction(QWidget* owner, const char* name, const QString& text, const QKeySequence& shortcut,
                    const std::function<void()>& onTrigger);

QAction* separator(QObject* owner);

/// A plain table in which one whole row is selected at a time.
QTableView* rowTable(const char* name);

/// Tabs in the place of a header bar.
QTabBar* tabBar(const char* name, const QStringList& titles);

/// Fills a pane that has nothing to show, and says what to do next.
QLabel* hintLabel(const QString& text);

/// Changes a widget's look in the theme's style sheet.
void setRole(QWidget& widget, const char* role);

QToolButton* toolButton(QAction* action);

/// Save, Discard or Cancel. It returns at once, and calls neither function for Cancel.
void askAboutEdits(QWidget* parent, const QString& title, const QString& question,
                   const std::function<void()>& save, const std::function<void()>& discard);

/// A window that knows which files are open in it.
class GateKeeper {
 public:
  virtual ~GateKeeper() = default;
  /// It tells the user why not.
  virtual bool admits(const QString& path, FileRole role) = 0;
};

/// For the dialogs below.
QString modelFilters();
QString onnxFilter();
QString pictureFilters();
QString dataFilters();

/// These return at once and call back only if a file is chosen. They start in the folder used last.
void askToOpen(QWidget* parent, const QString& title, const QString& filters,
               const std::function<void(const QString&)>& onChosen);
void askForDirectory(QWidget* parent, const QString& title,
                     const std::function<void(const QString&)>& onChosen);
/// A name that the window's gate refuses ends in a message instead.
void askToSave(QWidget* parent, const QString& title, const QString& filters, const QString& suggestion,
               FileRole role, const std::function<void(const QString&)>& onChosen);

}  // namespace gw

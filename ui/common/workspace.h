#pragma once

#include <QAction>
#include <QList>
#include <QWidget>

#include "ui/common/widgets.h"

class QUndoStack;

namespace gw {

class Job;

/// One page of the window. Its actions are in the menus only while it is showing.
class Workspace : public QWidget {
  Q_OBJECT

 public:
  struct Actions {
    QList<QAction*> file;
    QList<QAction*> edit;
    QList<QAction*> view;
    QList<QAction*> run;
  };

  virtual QUndoStack& history() = 0;
  virtual Actions menuActions() const = 0;
  virtual QList<Job*> jobs() { return {}; }

  /// For the title bar and the status bar; either may be empty.
  virtual QString documentName() const = 0;
  virtual QString summary() const = 0;
  virtual bool hasUnsavedEdits() const { return false; }

 signals:
  void summaryChanged();
  /// The user did something that outdates the last message.
  void messageOutdated();
  void failed(const QString& message);
  void warned(const QString& message);
  void fileOpened(const QString& path);
  void fileSaved(const QString& path);
  /// A file that the window cannot open again.
  void exported(const QString& path);

 protected:
  /// Makes an action and lists it in a menu.
  QAction* add(QList<QAction*>& menu, const char* name, const QString& text, const QKeySequence& keys,
               const std::function<void()>& run) {
    return menu.emplace_back(makeAction(this, name, text, keys, run));
  }
  QAction* action(const char* name) const { return findChild<QAction*>(name); }
};

}  // namespace gw

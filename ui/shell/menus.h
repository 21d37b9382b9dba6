#pragma once

#include <QObject>

#include "ui/common/workspace.h"
#include "ui/shell/tours.h"

class QMainWindow;
class QMenu;
class QUndoGroup;

namespace gw {

/// The menu bar: the window's own entries, and a place in each menu for those of the current workspace.
class Menus : public QObject {
  Q_OBJECT

 public:
  Menus(QMainWindow* window, QUndoGroup& histories, const QList<QAction*>& workspaceSwitches,
        const QList<QAction*>& projectActions, QAction* cancel);

  void show(const MenuActions& actions);

 signals:
  void openRequested();
  void fileChosen(const QString& path);
  void sampleChosen(const QString& name);
  void tourChosen(const gw::Tour& tour);
  void paletteRequested();

 private:
  /// A workspace's actions go before `end`.
  struct Section {
    QMenu* menu = nullptr;
    QAction* end = nullptr;
    QList<QAction*> shown;

    void show(const QList<QAction*>& actions);
  };

  static Section addSection(QMenu* menu);
  void addOpenEntries(QMenu* menu);
  void addThemeEntries(QMenu* menu);
  void addHelpEntries(QMenu* menu);

  QMainWindow* window_;
  Section file_;
  Section edit_;
  Section view_;
  Section run_;
};

}  // namespace gw

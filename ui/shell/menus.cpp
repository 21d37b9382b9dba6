#include "ui/shell/menus.h"

#include <QActionGroup>
#include <QApplication>
#include <QMainWindow>
#include <QMenuBar>
#include <QMessageBox>
#include <QUndoGroup>

#include "core/samples/samples.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/shell/preferences.h"

namespace gw {
namespace {

void showNote(QWidget* parent, const QString& title, const QString& html) {
  auto* box = new QMessageBox(QMessageBox::NoIcon, title, html, QMessageBox::Close, parent);
  box->setAttribute(Qt::WA_DeleteOnClose);
  box->open();
}

}  // namespace

Menus::Menus(QMainWindow* window, QUndoGroup& histories, const QList<QAction*>& workspaceSwitches,
             const QList<QAction*>& projectActions, QAction* cancel)
    : QObject(window), window_(window) {
  QMenu* file = window->menuBar()->addMenu(tr("&File"));
  addOpenEntries(file);
  file->addSeparator();
  file->addActions(projectActions);
  file_ = addSection(file);
  file->addAction(
      makeAction(window, "quit", tr("&Quit"), Qt::CTRL | Qt::Key_Q, [window] { window->close(); }));

  QMenu* edit = window->menuBar()->addMenu(tr("&Edit"));
  QAction* undo = histories.createUndoAction(this, tr("&Undo"));
  QAction* redo = histories.createRedoAction(this, tr("&Redo"));
  undo->setShortcut(QKeySequence::Undo);
  redo->setShortcuts({Qt::CTRL | Qt::SHIFT | Qt::Key_Z, Qt::CTRL | Qt::Key_Y});
  edit->addActions({undo, redo});
  edit_ = addSection(edit);

  QMenu* view = window->menuBar()->addMenu(tr("&View"));
  view->addActions(workspaceSwitches);
  view_ = addSection(view);
  addThemeEntries(view->addMenu(tr("&Theme")));

  QMenu* run = window->menuBar()->addMenu(tr("&Run"));
  run_ = addSection(run);
  run->addAction(cancel);

  addHelpEntries(window->menuBar()->addMenu(tr("&Help")));
}

void Menus::show(const MenuActions& actions) {
  file_.show(actions.file);
  edit_.show(actions.edit);
  view_.show(actions.view);
  run_.show(actions.run);
}

void Menus::Section::show(const QList<QAction*>& actions) {
  for (QAction* action : shown) menu->removeAction(action);
  shown = actions;
  menu->insertActions(end, shown);
}

Menus::Section Menus::addSection(QMenu* menu) {
  menu->addSeparator();
  return {menu, menu->addSeparator()};
}

void Menus::addOpenEntries(QMenu* menu) {
  menu->addAction(
      makeAction(window_, "open", tr("&Open…"), QKeySequence::Open, [this] { emit openRequested(); }));
  QMenu* recent = menu->addMenu(tr("Open &Recent"));
  connect(menu, &QMenu::aboutToShow, this, [this, recent] {
    recent->clear();
    for (const QString& path : preferences::recentFiles()) {
      recent->addAction(QString(path).replace('&', "&&"), this, [this, path] { emit fileChosen(path); });
    }
    recent->setEnabled(!recent->isEmpty());
  });
  QMenu* sampleMenu = menu->addMenu(tr("Open Sa&mple"));
  for (const Sample& sample : samples()) {
    sampleMenu->addAction(qt(sample.title), this,
                          [this, name = qt(sample.name)] { emit sampleChosen(name); });
  }
  sampleMenu->addSeparator();
  for (const Tour& tour : tours())
    sampleMenu->addAction(tour.title, this, [this, &tour] { emit tourChosen(tour); });
}

void Menus::addThemeEntries(QMenu* menu) {
  auto* group = new QActionGroup(this);
  const auto add = [&](const char* name, const QString& text, ThemeMode mode) {
    QAction* action = makeAction(window_, name, text, {}, [mode] {
      preferences::setThemeMode(mode);
      ThemeSwitch::instance().setMode(mode);
    });
    action->setCheckable(true);
    action->setChecked(preferences::themeMode() == mode);
    menu->addAction(group->addAction(action));
  };
  add("systemTheme", tr("Follow &System"), ThemeMode::System);
  add("lightTheme", tr("&Light"), ThemeMode::Light);
  add("darkTheme", tr("&Dark"), ThemeMode::Dark);
}

void Menus::addHelpEntries(QMenu* menu) {
  menu->addAction(makeAction(window_, "findCommand", tr("&Find a Command…"), Qt::CTRL | Qt::SHIFT | Qt::Key_P,
                             [this] { emit paletteRequested(); }));
  menu->addAction(makeAction(window_, "controls", tr("&Mouse and Keys"), Qt::Key_F1, [this] {
    showNote(window_, tr("Mouse and Keys"), tr(R"(<table cellspacing='6'>
      <tr><td colspan='2'><b>Graph</b></td></tr>
      <tr><td>Drag, Shift+wheel</td><td>Pan</td></tr>
      <tr><td>Wheel, pinch</td><td>Zoom about the pointer</td></tr>
      <tr><td>Arrows</td><td>Walk from node to node</td></tr>
      <tr><td>Ctrl+click, Shift+drag, Shift+arrows</td><td>Select several nodes</td></tr>
      <tr><td>Page Up, Page Down, Home, End</td><td>Scroll</td></tr>
      <tr><td>Double-click, Enter; Backspace</td><td>Open a group or a subgraph; close it</td></tr>
      <tr><td>Right-click; drag a selected edge</td><td>Edit a node, an edge or a port; connect another source</td></tr>
      <tr><td>F8, Shift+F8</td><td>Next and previous rewrite</td></tr>
      <tr><td>Ctrl+U; K</td><td>Quantize; keep the selected layer in float</td></tr>
      <tr><td colspan='2'><br><b>Memory</b></td></tr>
      <tr><td>Wheel; Ctrl+wheel</td><td>Zoom on steps; on bytes</td></tr>
      <tr><td>Left, Right, drag along the axis</td><td>Move the step cursor</td></tr>
      <tr><td>Up, Down</td><td>Select a tensor at the cursor</td></tr>
      <tr><td>Double-click, G; P</td><td>Show in the graph; go to the peak</td></tr>
      <tr><td colspan='2'><br><b>Schedules</b></td></tr>
      <tr><td>Drag a handle</td><td>Move it; with Ctrl held, without snapping</td></tr>
      <tr><td>Ctrl+click, Shift+drag</td><td>Select several</td></tr>
      <tr><td>Double-click, Insert</td><td>Add a point</td></tr>
      <tr><td>Wheel; Ctrl+wheel</td><td>Zoom on iterations; on values</td></tr>
      <tr><td>Left, Right</td><td>Select a handle</td></tr>
      <tr><td>Up, Down, Shift+Left, Shift+Right</td><td>Nudge it</td></tr>
      <tr><td>S; Ctrl+K</td><td>Sketch the curve; find the closest kind</td></tr>
      <tr><td colspan='2'><br><b>Train</b></td></tr>
      <tr><td>F5; F10; Shift+F5</td><td>Start or pause; take one step; stop</td></tr>
      <tr><td>F2 on a run; Space on a layer</td><td>Rename it; freeze it</td></tr>
      <tr><td colspan='2'><br><b>Everywhere</b></td></tr>
      <tr><td>Ctrl+Shift+P</td><td>Find any command by its name</td></tr>
      <tr><td>Ctrl+Alt+S</td><td>Save the project: all choices, schedules and runs</td></tr>
      <tr><td>F</td><td>Fit everything in view</td></tr></table>)"));
  }));
  menu->addAction(makeAction(window_, "about", tr("&About Graphwright"), {}, [this] {
    showNote(window_, tr("About Graphwright"),
             tr("<h3>Graphwright %1</h3><p>A workbench for people who ship neural networks.</p>"
                "<p>Free software under the GNU General Public License, version 3, with no warranty.</p>")
                 .arg(QApplication::applicationVersion()));
  }));
}

}  // namespace gw

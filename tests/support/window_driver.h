#pragma once

#include <memory>

#include <QMessageBox>

#include "tests/support/models.h"
#include "ui/shell/main_window.h"

class QAbstractItemView;

/// Tests wait for conditions, never for time. This only ends one that would wait for ever.
inline constexpr int kPatience = 120'000;
#define EVENTUALLY(condition) QTRY_VERIFY_WITH_TIMEOUT(condition, kPatience)
#define EVENTUALLY_EQUAL(actual, expected) QTRY_COMPARE_WITH_TIMEOUT(actual, expected, kPatience)

namespace gw::testing {

/// A shown main window with settings of its own, worked as a user would work it.
class WindowDriver {
 public:
  WindowDriver();

  MainWindow& window() { return *window_; }
  const Scratch& scratch() const { return scratch_; }
  QString pathOf(const std::string& name) const {
    return QString::fromStdString(scratch_.path(name).string());
  }

  /// Closes the window and opens another with the same settings.
  void restart();
  /// The same without closing it first, so that it has no chance to tidy up.
  void crash();

  template <class Widget>
  Widget& find(const QString& name = {}) {
    auto* found = window_->findChild<Widget*>(name);
    if (!found) throw std::runtime_error("there is no widget " + name.toStdString());
    return *found;
  }

  void waitUntilIdle();
  void press(Qt::Key key, Qt::KeyboardModifiers modifiers = Qt::NoModifier);
  void click(const QString& buttonName);
  void clickTab(const QString& barName, int index);
  static void clickRow(QAbstractItemView& view, const QModelIndex& index);
  static void drag(QWidget& widget, QPoint from, QPoint to);
  static void turnWheel(QWidget& widget, QPoint at, int notches);

  /// Replaces a field's text and presses Enter.
  void typeInto(const QString& field, const QString& text);
  /// Types into the file dialog that is open, and confirms.
  void chooseFile(const QString& path);
  void answer(QMessageBox::StandardButton button);
  /// Clicks the entry of the open menu whose action has that name, through its submenus.
  void chooseInMenu(const QString& name);
  /// The same from the menu bar.
  void chooseFromMenuBar(const QString& name);

  /// Through Ctrl+O.
  void open(const QString& path);
  void openText(const std::string& graph);

  QString banner();
  QString summary();

  /// After a dialog or a menu has closed.
  void activate();

 private:
  Scratch scratch_;
  std::unique_ptr<MainWindow> window_;
};

}  // namespace gw::testing

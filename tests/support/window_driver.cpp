#include "tests/support/window_driver.h"

#include <QAbstractButton>
#include <QAbstractItemView>
#include <QFileDialog>
#include <QLabel>
#include <QLineEdit>
#include <QMenuBar>
#include <QSettings>
#include <QTabBar>
#include <QTest>

#include "ui/common/banner.h"

namespace gw::testing {
namespace {

void waitFor(const std::function<bool()>& condition, const char* what) {
  if (!QTest::qWaitFor(condition, kPatience))
    throw std::runtime_error(std::string("gave up waiting for ") + what);
}

template <class Dialog>
Dialog& openDialog() {
  waitFor([] { return qobject_cast<Dialog*>(QApplication::activeModalWidget()) != nullptr; }, "a dialog");
  return *qobject_cast<Dialog*>(QApplication::activeModalWidget());
}

bool leadsTo(const QAction* entry, const QString& name) {
  return entry->menu() ? std::ranges::any_of(entry->menu()->actions(),
                                             [&](const QAction* inner) { return leadsTo(inner, name); })
                       : entry->objectName() == name && entry->isEnabled();
}

QAction* entryFor(const QList<QAction*>& entries, const QString& name) {
  const auto found =
      std::ranges::find_if(entries, [&](const QAction* entry) { return leadsTo(entry, name); });
  if (found == entries.end()) throw std::runtime_error("no menu offers " + name.toStdString());
  return *found;
}

/// The offscreen platform remarks on everything that it cannot do, which would bury a failure.
void dropOffscreenRemarks() {
  static const QtMessageHandler qtTests =
      qInstallMessageHandler([](QtMsgType type, const QMessageLogContext& context, const QString& message) {
        if (!message.startsWith("This plugin does not support")) qtTests(type, context, message);
      });
}

}  // namespace

WindowDriver::WindowDriver() {
  dropOffscreenRemarks();
  QCoreApplication::setOrganizationName("Graphwright");
  QCoreApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
  QSettings::setPath(QSettings::NativeFormat, QSettings::UserScope, pathOf("settings"));
  qputenv("XDG_DATA_HOME", pathOf("data").toUtf8());
  restart();
  window_->resize(1280, 720);
  QCoreApplication::processEvents();
}

void WindowDriver::restart() {
  if (window_) window_->close();
  crash();
}

void WindowDriver::crash() {
  window_.reset();
  window_ = std::make_unique<MainWindow>();
  window_->show();
  activate();
}

void WindowDriver::activate() {
  QCoreApplication::processEvents();
  if (!window_->isVisible() || QApplication::activeModalWidget()) return;
  window_->activateWindow();
  waitFor([this] { return window_->isActiveWindow(); }, "the window");
}

void WindowDriver::waitUntilIdle() {
  QCoreApplication::processEvents();
  waitFor([this] { return !window_->isBusy(); }, "the background jobs");
  QCoreApplication::processEvents();
}

void WindowDriver::press(Qt::Key key, Qt::KeyboardModifiers modifiers) {
  QTest::keyClick(window_->windowHandle(), key, modifiers);
  waitUntilIdle();
}

void WindowDriver::click(const QString& buttonName) {
  QTest::mouseClick(&find<QAbstractButton>(buttonName), Qt::LeftButton);
  waitUntilIdle();
}

void WindowDriver::clickTab(const QString& barName, int index) {
  auto& bar = find<QTabBar>(barName);
  QTest::mouseClick(&bar, Qt::LeftButton, {}, bar.tabRect(index).center());
  waitUntilIdle();
}

void WindowDriver::typeInto(const QString& field, const QString& text) {
  auto& line = find<QLineEdit>(field);
  line.setFocus();
  line.selectAll();
  QTest::keyClicks(&line, text);
  press(Qt::Key_Return);
}

void WindowDriver::clickRow(QAbstractItemView& view, const QModelIndex& index) {
  view.scrollTo(index);
  const QRect row = view.visualRect(index);
  // Near the left edge, which is where a row's checkbox is.
  QTest::mouseClick(view.viewport(), Qt::LeftButton, {}, {row.left() + 13, row.center().y()});
}

void WindowDriver::drag(QWidget& widget, QPoint from, QPoint to) {
  constexpr int kMoves = 5;
  QTest::mousePress(&widget, Qt::LeftButton, {}, from);
  for (int move = 1; move <= kMoves; ++move) QTest::mouseMove(&widget, from + (to - from) * move / kMoves);
  QTest::mouseRelease(&widget, Qt::LeftButton, {}, to);
}

void WindowDriver::turnWheel(QWidget& widget, QPoint at, int notches) {
  QWheelEvent wheel(at, widget.mapToGlobal(at), {}, {0, 120 * notches}, Qt::NoButton, Qt::NoModifier,
                    Qt::NoScrollPhase, false);
  QCoreApplication::sendEvent(&widget, &wheel);
}

void WindowDriver::chooseFile(const QString& path) {
  auto& dialog = openDialog<QFileDialog>();
  auto* name = dialog.findChild<QLineEdit*>("fileNameEdit");
  // Without the focus, the dialog replaces what is typed with files of that name that it is showing.
  dialog.activateWindow();
  name->setFocus();
  waitFor([name] { return name->hasFocus(); }, "the dialog's focus");
  name->setText(path);
  QTest::keyClick(name, Qt::Key_Return);
  waitUntilIdle();
  activate();
}

void WindowDriver::answer(QMessageBox::StandardButton button) {
  QTest::mouseClick(openDialog<QMessageBox>().button(button), Qt::LeftButton);
  waitUntilIdle();
  activate();
}

void WindowDriver::chooseInMenu(const QString& name) {
  waitFor([] { return qobject_cast<QMenu*>(QApplication::activePopupWidget()) != nullptr; }, "a menu");
  auto* menu = qobject_cast<QMenu*>(QApplication::activePopupWidget());
  QAction* entry = entryFor(menu->actions(), name);
  QTest::mouseClick(menu, Qt::LeftButton, {}, menu->actionGeometry(entry).center());
  if (entry->menu()) {
    waitFor([entry] { return entry->menu()->isVisible(); }, "a submenu");
    return chooseInMenu(name);
  }
  waitUntilIdle();
  activate();
}

void WindowDriver::chooseFromMenuBar(const QString& name) {
  QMenuBar* bar = window_->menuBar();
  QTest::mouseClick(bar, Qt::LeftButton, {}, bar->actionGeometry(entryFor(bar->actions(), name)).center());
  chooseInMenu(name);
}

void WindowDriver::open(const QString& path) {
  press(Qt::Key_O, Qt::ControlModifier);
  chooseFile(path);
}

void WindowDriver::openText(const std::string& graph) {
  scratch_.write("model.onnxtxt", withHeader(graph));
  open(pathOf("model.onnxtxt"));
}

QString WindowDriver::banner() {
  return find<Banner>().message();
}

QString WindowDriver::summary() {
  return find<QLabel>("summary").text();
}

}  // namespace gw::testing

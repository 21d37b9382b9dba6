#pragma once

#include <QApplication>
#include <QKeyEvent>
#include <QLineEdit>

namespace gw {

/// On X11 a text field keeps Ctrl+D, Ctrl+E and Ctrl+K for itself. This leaves them to the menus, and lets
/// those and Ctrl+S find what was typed so far.
class FieldShortcuts : public QObject {
 public:
  explicit FieldShortcuts(QWidget& window) : QObject(&window) {
    connect(qApp, &QApplication::focusChanged, this, [this, &window](QWidget*, QWidget* now) {
      if (qobject_cast<QLineEdit*>(now) && now->window() == &window) now->installEventFilter(this);
    });
  }

 protected:
  bool eventFilter(QObject* watched, QEvent* event) override {
    if (event->type() != QEvent::ShortcutOverride) return false;
    const auto* press = static_cast<QKeyEvent*>(event);
    if (!press->modifiers().testFlag(Qt::ControlModifier) ||
        !QList<int>{Qt::Key_D, Qt::Key_E, Qt::Key_K, Qt::Key_S}.contains(press->key()))
      return false;
    if (auto* line = static_cast<QLineEdit*>(watched); line->isModified()) emit line->editingFinished();
    return true;
  }
};

}  // namespace gw

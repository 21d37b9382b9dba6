#pragma once

#include <vector>

#include <QAction>
#include <QFrame>
#include <QPointer>

class QLineEdit;
class QTreeWidget;

namespace gw {

/// A popup that finds actions by words of their names, and takes one. It deletes itself when it closes.
class CommandPalette : public QFrame {
  Q_OBJECT

 public:
  explicit CommandPalette(QWidget& page);

  /// With those in their submenus. `leadIn` is triggered first: it shows the workspace that they belong to.
  void add(const QList<QAction*>& actions, QAction* leadIn = nullptr);
  void open();

 protected:
  void keyPressEvent(QKeyEvent* event) override;

 private:
  struct Command {
    QPointer<QAction> action;
    QAction* leadIn;
    /// Its menu or its workspace.
    QString place;
  };

  void addFrom(const QList<QAction*>& actions, QAction* leadIn, const QString& place);
  void showMatches();
  void takeCurrent();

  std::vector<Command> commands_;
  QLineEdit* words_;
  QTreeWidget* matches_;
};

}  // namespace gw

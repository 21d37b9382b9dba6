#pragma once

#include <QList>
#include <QWidget>

#include "ui/common/action_set.h"

class QUndoStack;

namespace gw {

class Job;

/// One page of the window. Its actions are in the menus only while it is showing.
class Workspace : public QWidget {
  Q_OBJECT

 public:
  virtual QUndoStack& history() = 0;
  virtual MenuActions menuActions() const = 0;
  /// The files that what it shows came from, which saving must not replace by a slip.
  virtual void declareReads(FileGate& gate) const = 0;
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
};

}  // namespace gw

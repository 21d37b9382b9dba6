#pragma once

#include <QMainWindow>

#include "ui/common/widgets.h"

class QActionGroup;
class QLabel;
class QStackedWidget;
class QToolBar;
class QUndoGroup;

namespace gw {

class Banner;
class GraphWorkspace;
class JobIndicator;
class MemoryWorkspace;
class Menus;
class ModelWatch;
struct ModelSource;
class ProjectSession;
class ScheduleWorkspace;
struct Tour;
class TrainWorkspace;
class WelcomePage;
class Workspace;

/// Holds the workspaces, and what they share: menus, messages, progress and the way files come in.
class MainWindow : public QMainWindow, public GateKeeper {
  Q_OBJECT

 public:
  MainWindow();
  ~MainWindow() override;

  void openFile(const QString& path);
  void openSample(const QString& name);
  void openModel(const ModelSource& source);
  bool admits(const QString& path, FileRole role) override;

  GraphWorkspace& graphWorkspace() { return *graph_; }
  MemoryWorkspace& memoryWorkspace() { return *memory_; }
  ScheduleWorkspace& scheduleWorkspace() { return *schedules_; }
  TrainWorkspace& trainWorkspace() { return *train_; }
  ProjectSession& project() { return *project_; }
  Workspace& currentWorkspace() const;
  /// Brings it to the front, and gives it back.
  template <class Page>
  Page& showing(Page& workspace) {
    showWorkspace(&workspace);
    return workspace;
  }
  bool isBusy() const;

 protected:
  void closeEvent(QCloseEvent* event) override;
  void dragEnterEvent(QDragEnterEvent* event) override;
  void dropEvent(QDropEvent* event) override;

 private:
  void createProject();
  QList<QAction*> createProjectActions();
  void addWorkspace(Workspace* workspace, const char* name, const QString& title);
  void showWorkspace(Workspace* workspace);

  void showSummary();
  void showPalette();
  void startTour(const Tour& tour);
  void noteRecentFile(const QString& path);
  void noteSaved(const QString& path);
  void askWhatToOpen();
  bool waitForWriting();

  WelcomePage* welcome_;
  GraphWorkspace* graph_;
  MemoryWorkspace* memory_;
  ScheduleWorkspace* schedules_;
  TrainWorkspace* train_;
  QStackedWidget* workspaces_;
  QToolBar* rail_;
  QActionGroup* switches_;
  QUndoGroup* histories_;
  Banner* banner_;
  QLabel* summary_;
  JobIndicator* indicator_;
  Menus* menus_ = nullptr;
  ProjectSession* project_ = nullptr;
  ModelWatch* watch_ = nullptr;
  bool mayClose_ = false;
  QMetaObject::Connection closingAfterJob_;
};

}  // namespace gw

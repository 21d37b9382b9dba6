#include "ui/shell/main_window.h"

#include <QActionGroup>
#include <QCloseEvent>
#include <QFileInfo>
#include <QLabel>
#include <QMenuBar>
#include <QMimeData>
#include <QScreen>
#include <QStackedWidget>
#include <QStatusBar>
#include <QToolBar>
#include <QUndoGroup>

#include "core/base/error.h"
#include "ui/common/banner.h"
#include "ui/common/icons.h"
#include "ui/common/text.h"
#include "ui/graph/graph_workspace.h"
#include "ui/memory/memory_workspace.h"
#include "ui/schedule/loss_menu.h"
#include "ui/schedule/schedule_workspace.h"
#include "ui/shell/banner_layer.h"
#include "ui/shell/command_palette.h"
#include "ui/shell/field_shortcuts.h"
#include "ui/shell/file_kinds.h"
#include "ui/shell/job_indicator.h"
#include "ui/shell/menus.h"
#include "ui/shell/model_watch.h"
#include "ui/shell/preferences.h"
#include "ui/shell/project_session.h"
#include "ui/shell/welcome_page.h"
#include "ui/train/train_workspace.h"

namespace gw {

namespace {

/// The theme comes before the first widget, so that none is styled twice.
WelcomePage* welcomeInChosenTheme() {
  ThemeSwitch::instance().setMode(preferences::themeMode());
  return new WelcomePage;
}

void linkSchedulesToTraining(ScheduleWorkspace& schedules, TrainWorkspace& train) {
  QObject::connect(&train.setup(), &TrainSetup::changed, &schedules, [&] {
    if (const std::optional<TrainingRun> run = train.setup().run()) schedules.document().setTrainingRun(*run);
  });
  schedules.lossMenu().setRunSource([&train] {
    LossMenu::Runs losses;
    for (const RunRecord& run : train.runs().runs()) {
      LossCurve& curve = losses.emplace_back(run.id, LossCurve{run.name}).second;
      for (const BoundedSeries::Point& point : smoothed(run.readings.history.loss, 0.8))
        curve.points.emplace_back(point.x - 1, point.y);
    }
    return losses;
  });
  for (const auto signal : {&RunControl::listChanged, &RunControl::readingsChanged})
    QObject::connect(&train.runs(), signal, &schedules.lossMenu(), &LossMenu::refresh);
}

}  // namespace

MainWindow::MainWindow()
    : welcome_(welcomeInChosenTheme()),
      graph_(new GraphWorkspace(welcome_)),
      memory_(new MemoryWorkspace(graph_->document())),
      schedules_(new ScheduleWorkspace),
      train_(new TrainWorkspace(graph_->document(), schedules_->document())),
      workspaces_(new QStackedWidget),
      rail_(new QToolBar),
      switches_(new QActionGroup(this)),
      histories_(new QUndoGroup(this)),
      banner_(new Banner),
      summary_(plainLabel()),
      indicator_(new JobIndicator) {
  setWindowIcon(icon("graphwright"));
  setAcceptDrops(true);
  setContextMenuPolicy(Qt::NoContextMenu);
  rail_->setObjectName("rail");
  rail_->setMovable(false);
  rail_->setToolButtonStyle(Qt::ToolButtonTextUnderIcon);
  rail_->setIconSize({22, 22});
  addToolBar(Qt::LeftToolBarArea, rail_);
  summary_->setObjectName("summary");
  summary_->setMinimumWidth(1);
  statusBar()->setSizeGripEnabled(false);
  statusBar()->addWidget(summary_, 1);
  statusBar()->addPermanentWidget(indicator_);
  indicator_->hide();

  new FieldShortcuts(*this);
  linkSchedulesToTraining(*schedules_, *train_);
  graph_->setTrainingData([this] { return train_->setup().choices().data; });
  createProject();
  addWorkspace(graph_, "graph", tr("&Graph"));
  addWorkspace(memory_, "memory", tr("&Memory"));
  addWorkspace(schedules_, "schedules", tr("&Schedules"));
  addWorkspace(train_, "train", tr("Tr&ain"));
  menus_ =
      new Menus(this, *histories_, switches_->actions(), createProjectActions(), indicator_->cancelAction());
  connect(graph_, &GraphWorkspace::budgetRequested, this, [this] { showing(*memory_).editBudget(); });
  connect(memory_, &MemoryWorkspace::graphRequested, this, [this] { showWorkspace(graph_); });
  connect(&train_->commands(), &TrainCommands::graphRequested, this, [this] { showWorkspace(graph_); });
  connect(menus_, &Menus::openRequested, this, &MainWindow::askWhatToOpen);
  connect(menus_, &Menus::fileChosen, this, &MainWindow::openFile);
  connect(menus_, &Menus::sampleChosen, this, &MainWindow::openSample);
  connect(welcome_, &WelcomePage::openRequested, this, &MainWindow::askWhatToOpen);
  connect(welcome_, &WelcomePage::fileChosen, this, &MainWindow::openFile);
  connect(welcome_, &WelcomePage::sampleChosen, this, &MainWindow::openSample);

  connect(menus_, &Menus::tourChosen, this, &MainWindow::startTour);
  connect(welcome_, &WelcomePage::tourChosen, this, &MainWindow::startTour);
  connect(menus_, &Menus::paletteRequested, this, &MainWindow::showPalette);
  welcome_->setRecentFiles(preferences::recentFiles());

  resize(QSize(1440, 900).boundedTo(screen()->availableSize() * 0.92));
  preferences::restoreWindow(*this);
  showWorkspace(graph_);
}

MainWindow::~MainWindow() {
  // The workspaces are deleted after this part of the window is gone, and must not signal it.
  graph_->disconnect(this);
  schedules_->disconnect(this);
  memory_->disconnect(this);
  train_->disconnect(this);
  schedules_->lossMenu().setRunSource([] { return LossMenu::Runs(); });
  // Each of these reads the documents of those that are left.
  delete project_;
  delete watch_;
  delete train_;
  delete memory_;
}

void MainWindow::createProject() {
  auto* modelOffers = new Banner;
  auto* recoveryOffers = new Banner;
  modelOffers->setObjectName("modelOffer");
  recoveryOffers->setObjectName("recoveryOffer");
  setCentralWidget(column({workspaces_}));
  new BannerLayer(*centralWidget(), {banner_, recoveryOffers, modelOffers});
  watch_ = new ModelWatch(graph_->document(), *modelOffers);
  project_ = new ProjectSession(graph_->document(), *schedules_, *train_, *recoveryOffers);
  for (Job* job : project_->jobs()) indicator_->watch(job);
  connect(project_, &ProjectSession::changed, this, &MainWindow::showSummary);
  connect(project_, &ProjectSession::failed, banner_, &Banner::showError);
  connect(project_, &ProjectSession::warned, banner_, &Banner::showWarning);
  connect(project_, &ProjectSession::schedulesRequested, this, [this] { showWorkspace(schedules_); });
  connect(project_, &ProjectSession::fileOpened, banner_, &QWidget::hide);
  connect(project_, &ProjectSession::fileOpened, this, &MainWindow::noteRecentFile);
  connect(project_, &ProjectSession::fileSaved, this, &MainWindow::noteRecentFile);
  connect(project_, &ProjectSession::fileSaved, this, &MainWindow::noteSaved);
}

QList<QAction*> MainWindow::createProjectActions() {
  const QKeyCombination save = Qt::CTRL | Qt::ALT | Qt::Key_S;
  return {makeAction(this, "newProject", tr("New Pro&ject"), Qt::CTRL | Qt::ALT | Qt::Key_N,
                     [this] { project_->startNew(); }),
          makeAction(this, "saveProject", tr("Sa&ve Project"), save, [this] { project_->save(); }),
          makeAction(this, "saveProjectAs", tr("Save Project As…"),
                     QKeyCombination(save.keyboardModifiers() | Qt::ShiftModifier, save.key()),
                     [this] { project_->askToSaveAs(); })};
}

void MainWindow::addWorkspace(Workspace* workspace, const char* name, const QString& title) {
  const auto digit = static_cast<Qt::Key>(Qt::Key_1 + workspaces_->addWidget(workspace));
  QAction* action =
      makeAction(this, name, title, Qt::CTRL | digit, [this, workspace] { showWorkspace(workspace); });
  action->setIcon(icon(name));
  action->setIconVisibleInMenu(false);
  action->setCheckable(true);
  rail_->addAction(switches_->addAction(action));

  for (Job* job : workspace->jobs()) indicator_->watch(job);

  connect(workspace, &Workspace::summaryChanged, this, &MainWindow::showSummary);
  connect(workspace, &Workspace::failed, banner_, &Banner::showError);
  connect(workspace, &Workspace::warned, banner_, &Banner::showWarning);
  connect(workspace, &Workspace::messageOutdated, this, [this, workspace] {
    if (workspace == &currentWorkspace()) banner_->hide();
  });
  connect(workspace, &Workspace::fileOpened, this, &MainWindow::noteRecentFile);
  connect(workspace, &Workspace::fileSaved, this, &MainWindow::noteRecentFile);
  connect(workspace, &Workspace::fileSaved, workspace, &Workspace::exported);
  connect(workspace, &Workspace::exported, this, &MainWindow::noteSaved);
}

void MainWindow::noteSaved(const QString& path) {
  banner_->hide();
  statusBar()->showMessage(tr("Saved %1").arg(path), 4000);
}

Workspace& MainWindow::currentWorkspace() const {
  return *static_cast<Workspace*>(workspaces_->currentWidget());
}

bool MainWindow::isBusy() const {
  return indicator_->isBusy();
}

void MainWindow::showWorkspace(Workspace* workspace) {
  workspaces_->setCurrentWidget(workspace);
  switches_->actions().at(workspaces_->currentIndex())->setChecked(true);

  menus_->show(workspace->menuActions());
  showSummary();
}

void MainWindow::showSummary() {
  Workspace& workspace = currentWorkspace();
  histories_->addStack(&workspace.history());
  histories_->setActiveStack(&workspace.history());
  QStringList names{workspace.documentName(), project_->name()};
  names.removeAll(QString());
  const QString name = names.join(" – ").replace("[*]", "[*][*]");
  setWindowTitle(name.isEmpty() ? "Graphwright[*]" : name + "[*] – Graphwright");
  setWindowModified(workspace.hasUnsavedEdits() || project_->isKnownToBeEdited());
  QStringList parts{workspace.summary()};
  if (&workspace == graph_ && !memory_->modelSummary().isEmpty()) parts << memory_->modelSummary();
  summary_->setText(parts.join("      "));
}

void MainWindow::openFile(const QString& path) {
  openByKind(*this, QFileInfo(path).absoluteFilePath());
}

void MainWindow::openSample(const QString& name) {
  openModel({.sample = name.toStdString()});
}

void MainWindow::startTour(const Tour& tour) {
  showWorkspace(tour.choices.recipe.memory.budget ? static_cast<Workspace*>(memory_) : graph_);
  project_->startNew(tour.choices);
}

void MainWindow::showPalette() {
  auto* commands = new CommandPalette(*centralWidget());
  commands->add(menuBar()->actions());
  for (int index = 0; index < workspaces_->count(); ++index) {
    auto* workspace = static_cast<Workspace*>(workspaces_->widget(index));
    const MenuActions actions = workspace->menuActions();
    if (workspace != &currentWorkspace())
      commands->add(actions.file + actions.edit + actions.view + actions.run, switches_->actions().at(index));
  }
  commands->open();
}

void MainWindow::openModel(const ModelSource& source) {
  if (&currentWorkspace() == schedules_) showWorkspace(graph_);
  graph_->document().files().open(source);
}

bool MainWindow::admits(const QString& path, FileRole role) {
  try {
    FileGate gate;
    gate.reads(toPath(project_->path()), FileRole::Project);
    for (const Workspace* workspace : std::initializer_list<Workspace*>{graph_, memory_, schedules_, train_})
      workspace->declareReads(gate);
    gate.writes(toPath(path), role);
    return true;
  } catch (const Error& error) {
    banner_->showError(qt(error.what()));
    return false;
  }
}

void MainWindow::noteRecentFile(const QString& path) {
  preferences::noteRecentFile(path);
  welcome_->setRecentFiles(preferences::recentFiles());
}

void MainWindow::askWhatToOpen() {
  askToOpen(this, tr("Open"),
            tr("Models, projects, schedules and data (%1);;All files (*)").arg(patternsOfKnownFiles()),
            [this](const QString& path) { openFile(path); });
}

/// The window then closes by itself, unless the file could not be written.
bool MainWindow::waitForWriting() {
  const QList<Job*> jobs = indicator_->jobs() + QList{&project_->recoveryJob()};
  const auto writing = std::ranges::find_if(jobs, &Job::isWriting);
  if (writing == jobs.end()) return false;
  const auto closeIfDone = [this](bool hasWorked) {
    disconnect(closingAfterJob_);
    if (hasWorked || mayClose_) close();
  };
  disconnect(closingAfterJob_);
  closingAfterJob_ = connect(*writing, &Job::ended, this, closeIfDone);

  return true;
}

void MainWindow::closeEvent(QCloseEvent* event) {
  preferences::saveWindow(*this);
  const bool isSettled = mayClose_ || !(project_->hasUnsavedEdits() || schedules_->hasUnsavedEdits());
  if (waitForWriting()) return event->ignore();
  if (!isSettled) {
    event->ignore();
    return project_->settleEdits([this] {
      mayClose_ = true;
      close();
    });
  }
  mayClose_ = true;
  project_->end();
  if (waitForWriting()) event->ignore();
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
  if (event->mimeData()->urls().value(0).isLocalFile()) event->acceptProposedAction();
}

void MainWindow::dropEvent(QDropEvent* event) {
  const QList<QUrl> urls = event->mimeData()->urls();
  for (const QUrl& url : urls) {
    // People drag a model together with its data file.
    const bool isCompanion =
        urls.size() > 1 && (url.path().endsWith(".data") || url.path().endsWith("_data"));
    if (url.isLocalFile() && !isCompanion) openFile(url.toLocalFile());
  }
}

}  // namespace gw

#include "ui/train/train_workspace.h"

#include <QCheckBox>
#include <QHBoxLayout>
#include <QLabel>
#include <QSlider>
#include <QSplitter>
#include <QStackedWidget>
#include <QTabBar>
#include <QToolButton>

#include "core/base/text.h"
#include "ui/common/icons.h"
#include "ui/common/text.h"
#include "ui/graph/document/graph_document.h"
#include "ui/train/charts_view.h"
#include "ui/train/detail_panes.h"
#include "ui/train/results/results_pane.h"
#include "ui/train/results/words_pane.h"
#include "ui/train/run_text.h"
#include "ui/train/setup_panel.h"

namespace gw {

TrainWorkspace::TrainWorkspace(GraphDocument& graph, const ScheduleDocument& drawn)
    : graph_(graph),
      schedule_(drawn),
      files_(setup_, runs_, *this),
      commands_(graph, setup_, schedule_, runs_, files_, *this),
      results_(setup_, runs_, files_, *this),
      actions_(*this, graph),
      history_(&setup_.history()) {
  panel_ = new SetupPanel(
      setup_, schedule_,
      {actions_.chooseData, actions_.chooseFolder, actions_.chooseText, actions_.newMlp, actions_.findRate});
  QSplitter* columns =
      splitter("trainPanes", Qt::Horizontal, {panel_, createChartsPane(), createDetailsPane()});
  columns->setStretchFactor(1, 1);
  columns->setSizes({290, 700, 310});
  page_ = columns;
  auto* layout = new QHBoxLayout(this);
  layout->setContentsMargins(0, 0, 0, 0);
  layout->addWidget(page_);
  setFocusProxy(&charts_->schedulePlot());
  connectParts();
  showState();
}

TrainWorkspace::~TrainWorkspace() {
  for (QUndoStack* stack : {&setup_.history(), &schedule_.document().history()}) stack->disconnect(this);
  delete page_;  // Its widgets read the members, which would otherwise go first.
}

void TrainWorkspace::connectParts() {
  connect(&graph_, &GraphDocument::editedChanged, this, &TrainWorkspace::followModel);
  connect(&setup_, &TrainSetup::changed, this, &TrainWorkspace::showState);
  connect(&setup_, &TrainSetup::refused, this, &Workspace::failed);
  connect(&schedule_.document(), &ScheduleDocument::refused, this, &Workspace::failed);
  for (const auto change : {&ScheduleDocument::changed, &ScheduleDocument::selectionChanged})
    connect(&schedule_.document(), change, this, [this] { actions_.update(); });
  connect(&runs_, &RunControl::listChanged, this, &TrainWorkspace::showState);
  connect(&runs_, &RunControl::readingsChanged, this, &TrainWorkspace::showProgress);
  connect(&runs_, &RunControl::failed, this, &Workspace::failed);
  // What was typed last counts, even without Enter.
  connect(&commands_, &TrainCommands::aboutToTrain, this, [this] { charts_->schedulePlot().setFocus(); });
  connect(&commands_, &TrainCommands::rateTested, charts_, &ChartsView::showRangeTest);
  connect(actions_.newMlp, &QAction::triggered, this, [this] { commands_.makeMlp(panel_->hiddenWidths()); });
  connect(actions_.logLoss, &QAction::triggered, charts_, &ChartsView::setLogarithmic);
  connect(actions_.byEpoch, &QAction::triggered, charts_, &ChartsView::setByEpoch);
  connect(actions_.fitRates, &QAction::triggered, charts_, &ChartsView::fit);
  connect(actions_.exportChart, &QAction::triggered, this, &TrainWorkspace::askToExportChart);
  for (QUndoStack* stack : {&setup_.history(), &schedule_.document().history()}) {
    connect(stack, &QUndoStack::indexChanged, this, [this, stack] {
      if (stack->count() == 0) return;
      history_ = stack;
      emit messageOutdated();
      emit summaryChanged();
    });
  }
}

QWidget* TrainWorkspace::createChartsPane() {
  QWidget* list = runList(runs_);
  list->setContextMenuPolicy(Qt::ActionsContextMenu);
  list->addActions({actions_.saveTrained, actions_.openResult, actions_.saveCheckpoint, actions_.exportAsRun,
                    actions_.removeRun});
  charts_ = new ChartsView(schedule_.document(), runs_, list);
  for (CurvePlot* plot : charts_->curvePlots()) {
    plot->setContextMenuPolicy(Qt::ActionsContextMenu);
    plot->addActions({actions_.fitRates, actions_.byEpoch, actions_.logLoss, actions_.exportChart});
  }
  charts_->schedulePlot().setContextMenuPolicy(Qt::ActionsContextMenu);
  charts_->schedulePlot().addActions({actions_.addRatePoint, actions_.deleteRatePoint, actions_.exportAsRun});
  progress_ = new ElidedLabel("muted");
  progress_->setObjectName("trainProgress");
  auto* smoothing = new QSlider(Qt::Horizontal);
  smoothing->setObjectName("smoothing");
  smoothing->setAccessibleName(tr("Smoothing"));
  smoothing->setToolTip(tr("Smoothing"));
  smoothing->setRange(0, 99);
  smoothing->setValue(80);
  smoothing->setFixedWidth(70);
  connect(smoothing, &QSlider::valueChanged, this,
          [this](int percent) { charts_->setSmoothing(percent / 100.0); });
  QHBoxLayout* header = nullptr;
  QWidget* bar = headerBar({}, &header);
  header->itemAt(0)->widget()->hide();
  header->setSpacing(4);
  for (QAction* action : {actions_.startTraining, actions_.stepTraining, actions_.stopTraining}) {
    QToolButton* button = toolButton(action);
    if (header->count() == 1) button->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    header->addWidget(button);
  }
  header->addWidget(progress_, 1);
  header->addWidget(plainLabel(tr("Smooth"), "muted"));
  header->addWidget(smoothing);
  header->addWidget(toolButton(actions_.logLoss));
  header->addWidget(toolButton(actions_.removeRun));
  return column({bar, charts_, createFooter()});
}

QWidget* TrainWorkspace::createFooter() {
  advice_ = plainLabel();
  advice_->setObjectName("trainAdvice");
  advice_->setWordWrap(true);
  advice_->setMinimumWidth(1);
  advice_->setTextInteractionFlags(Qt::TextSelectableByMouse);
  auto* footer = new QFrame;
  footer->setProperty("role", "footer");
  auto* row = new QHBoxLayout(footer);
  row->setContentsMargins(10, 6, 6, 6);
  row->addWidget(advice_, 1);
  keepsBest_ = new QCheckBox;
  keepsBest_->setObjectName("keepsBest");
  keepsBest_->setToolTip(actions_.keepBest->toolTip());
  connect(keepsBest_, &QCheckBox::clicked, actions_.keepBest, &QAction::trigger);
  auto* offers = new QVBoxLayout;
  row->addLayout(offers);
  offers->addWidget(keepsBest_);
  for (QAction* action : {actions_.trainSample, actions_.resumeLast, actions_.goBack, actions_.newHead,
                          actions_.newMlp, actions_.saveTrained}) {
    offers->addWidget(offers_.emplace_back(toolButton(action)));
    offers_.back()->setAutoRaise(false);
    offers_.back()->hide();
    offers_.back()->setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Fixed);
  }
  return footer;
}

void TrainWorkspace::askToExportChart() {
  CurvePlot* plot = &charts_->currentPlot();
  askToSave(this, tr("Export Chart"),
            tr("PNG picture (*.png);;SVG picture (*.svg);;PDF (*.pdf);;Table of values (*.csv)"),
            plot->accessibleName().section(',', 0, 0).toLower() + ".png", FileRole::Export,
            [this, plot](const QString& path) {
              try {
                plot->exportTo(toPath(path));
                emit exported(path);
              } catch (const Error& error) {
                emit failed(qt(error.what()));
              }
            });
}

QWidget* TrainWorkspace::createDetailsPane() {
  QTabBar* tabs =
      tabBar("trainDetails", {tr("Data"), tr("Layers"), tr("Results"), tr("Words"), tr("Workers")});

  auto* pages = new QStackedWidget;
  QSplitter* samples = splitter("trainData", Qt::Vertical, {columnList(setup_, runs_), dataPreview(setup_)});
  samples->setSizes({1000, 1000});
  for (QWidget* page : std::initializer_list<QWidget*>{samples, layerList(setup_, runs_),
                                                       new ResultsPane(results_, runs_, actions_.predictFile),
                                                       wordsPane(runs_), workerTable(runs_)})
    pages->addWidget(page);
  connect(tabs, &QTabBar::currentChanged, pages, &QStackedWidget::setCurrentIndex);
  constexpr int kWordsTab = 3;
  tabs->setTabVisible(kWordsTab, false);
  connect(&setup_, &TrainSetup::changed, tabs, [this, tabs] {
    const bool trainsWords = setup_.choices().trainsWords;
    if (tabs->isTabVisible(kWordsTab) == trainsWords) return;
    for (int tab = 0; tab <= kWordsTab; ++tab) tabs->setTabVisible(tab, (tab == kWordsTab) == trainsWords);
    tabs->setCurrentIndex(trainsWords ? kWordsTab : 0);
  });
  connect(&results_, &RunResults::filePredicted, tabs, [tabs] { tabs->setCurrentIndex(kWordsTab - 1); });
  return column({tabs, pages});
}

void TrainWorkspace::showEvent(QShowEvent* /*event*/) {
  setup_.setAwake(true);
  showState();
}

void TrainWorkspace::hideEvent(QHideEvent* /*event*/) {
  setup_.setAwake(false);
}

Training TrainWorkspace::stored() const {
  Training training{.choices = setup_.choices()};
  schedule_.store(training);
  for (const RunRecord& run : runs_.runs()) training.runs.push_back(run.stored());
  return training;
}

void TrainWorkspace::restore(const Training& training) {
  commands_.abandon();
  setup_.restore(training.choices);
  runs_.restore(training.runs);
  schedule_.restore(training);
}

void TrainWorkspace::followModel() {
  // Showing a model aside and coming back leaves the one that is trained as it is.
  if (graph_.isShowingAside() || modelIn(graph_.edited()) == setup_.model()) return showState();
  setup_.setModel(modelIn(graph_.edited()), graph_.opened() ? graph_.opened()->source : ModelSource());
}

QString TrainWorkspace::advice() const {
  const RunRecord* run = runs_.selected();
  if (run && run->state == RunState::Diverged && run->readings.checkpoint && !runs_.active())
    return tr("The last good checkpoint is of step %1. Go back to it, lower the rate and resume.")
        .arg(qt(formatCount(run->readings.checkpoint->steps)));
  if (const Checkpoint* going = runs_.active() ? runs_.active()->readings.checkpoint.get() : nullptr;
      going && going->modelName != setup_.modelSource().displayName())
    return tr("This run goes on training %1. Stop it to train the open model.").arg(qt(going->modelName));
  if (!setup_.problem().isEmpty()) return tr("Cannot train: %1").arg(setup_.problem().left(600));
  if (setup_.choices().trainsWords)
    return setup_.choices().text.empty() ? tr("Choose a text file to learn word vectors from.")
                                         : tr("Each line is a sentence. A sample is one word of the text.");
  if (!setup_.model()) return tr("Open a model, or choose data and make a new MLP for it.");
  const TrainingTask* task = setup_.task().get();
  if (!task) return tr("Preparing…");
  const bool isOfOther = run && run->readings.checkpoint && !files_.isOfOpenModel();
  return (isOfOther
              ? tr("%1 is of an earlier model, %2. ").arg(run->name, qt(run->readings.checkpoint->modelName))
              : QString()) +
         tr("%1 on %2, with %3 for validation. %4")
             .arg(qt(formatCount(task->trainedCount(), "weight")),
                  qt(formatCount(std::ssize(task->trainingSamples), "sample")),
                  qt(formatCount(std::ssize(task->validationSamples))), qt(join(task->notes, " ")).left(600));
}

void TrainWorkspace::showState() {
  const RunRecord* active = runs_.active();
  const RunRecord* run = runs_.selected();
  const bool isRunning = runs_.isRunning();
  const bool trainsWords = setup_.choices().trainsWords;
  actions_.update();
  actions_.startTraining->setText(isRunning ? tr("&Pause") : (active ? tr("&Resume") : tr("&Start")));
  actions_.startTraining->setIcon(icon(isRunning ? "pause" : "play"));
  actions_.saveTrained->setText(run && run->readings.vectors ? tr("&Save Word Vectors…")
                                                             : tr("&Save Trained Model…"));
  const bool isFresh = !setup_.model() && !trainsWords && !run;
  const std::optional<std::int64_t>& classes = setup_.assembly().otherClassCount;
  actions_.newHead->setIconText(tr("New Head for %1 Classes").arg(classes.value_or(0)));
  const bool needsModel = !setup_.columns().empty() && (!setup_.model() || !setup_.problem().isEmpty());
  const std::array isOffered{isFresh && !needsModel,
                             !run && !trainsWords,
                             run && run->state == RunState::Diverged,
                             true,
                             needsModel,
                             run && run->state != RunState::Diverged};
  const Checkpoint* kept = actions_.saveTrained->isEnabled() ? run->readings.checkpoint.get() : nullptr;
  const bool hasChoice = kept && kept->history.best && kept->history.best->step != kept->steps;
  keepsBest_->setVisible(hasChoice);
  if (hasChoice) keepsBest_->setText(tr("Best epoch, %1").arg(kept->history.best->epoch));
  keepsBest_->setChecked(setup_.choices().keepsBest);
  actions_.keepBest->setChecked(setup_.choices().keepsBest);
  for (qsizetype index = 0; index < offers_.size(); ++index)
    offers_[index]->setVisible(isOffered.at(index) && offers_[index]->defaultAction()->isEnabled());
  advice_->setText(advice());
  setRole(*advice_, setup_.problem().isEmpty() ? "muted" : "removed");
  panel_->setLocked(active != nullptr);

  showProgress();
}

void TrainWorkspace::showProgress() {
  const RunRecord* run = runs_.active() ? runs_.active() : runs_.selected();
  progress_->setText(run ? progressTextOf(*run) : QString());
  emit summaryChanged();
}

QString TrainWorkspace::documentName() const {
  if (setup_.choices().trainsWords) return qt(setup_.choices().text.filename().string());
  return setup_.model() ? qt(setup_.modelSource().displayName()) : QString();
}

QString TrainWorkspace::summary() const {
  return runs_.selected() ? runs_.selected()->name + "      " + scoreTextOf(*runs_.selected()) : QString();
}

}  // namespace gw

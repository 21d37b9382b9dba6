#include "ui/graph/graph_workspace.h"

#include <QAction>
#include <QClipboard>
#include <QGuiApplication>
#include <QHBoxLayout>
#include <QMenu>
#include <QPushButton>
#include <QSplitter>
#include <QStackedLayout>

#include "core/base/text.h"
#include "core/stages/report.h"
#include "ui/common/icons.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/graph/canvas/box_painter.h"
#include "ui/graph/canvas/scene_export.h"
#include "ui/graph/document/rewrite_choices.h"
#include "ui/graph/document/selected.h"
#include "ui/graph/editing/edit_actions.h"
#include "ui/graph/editing/edits_panel.h"
#include "ui/graph/inspector/inspector.h"
#include "ui/graph/panels/cost_panel.h"
#include "ui/graph/panels/rewrites_panel.h"
#include "ui/graph/panels/side_panels.h"
#include "ui/graph/panels/stage_list.h"
#include "ui/graph/panels/verification_panel.h"
#include "ui/graph/panes/comparison_view.h"
#include "ui/graph/panes/find_bar.h"
#include "ui/graph/panes/legend.h"
#include "ui/graph/panes/timeline_bar.h"
#include "ui/graph/panes/view_actions.h"
#include "ui/graph/panes/view_bar.h"
#include "ui/graph/quantizing/quantize_actions.h"
#include "ui/graph/quantizing/quantize_settings.h"
#include "ui/graph/quantizing/sensitivity_panel.h"
#include "ui/graph/values/tensor_panel.h"
#include "ui/graph/values/value_actions.h"

namespace gw {

GraphWorkspace::GraphWorkspace(QWidget* welcome)
    : document_(canvasMetrics()),
      pages_(new QStackedLayout(this)),
      rewrites_(new RewritesPanel(document_)),
      findBar_(new FindBar(document_)),
      timeline_(new TimelineBar(document_)),
      values_(new ValueActions(document_, *this)),
      quantizing_(new QuantizeActions(document_, *this)),
      inspector_(new Inspector(document_)),
      details_(new DetailsTabs(document_, inspector_)),
      verification_(new VerificationPanel(document_, values_->chooseSample(),
                                          quantizing_->dataButton("comparisonData"))),
      costs_(new CostPanel(document_)) {
  // Connected first, so that the panes have their sizes when they choose where to look.
  connect(&document_, &GraphDocument::modelChanged, this,
          [this] { pages_->setCurrentIndex(document_.opened() ? 1 : 0); });
  comparison_ = new ComparisonView(document_);
  createActions();
  pages_->addWidget(welcome);
  pages_->addWidget(createPage());
  connectDocument();
  updateActions();
}

GraphWorkspace::~GraphWorkspace() {
  delete values_;
  delete quantizing_;
  delete pages_->widget(1);  // Its widgets read the document, which as a member would go first.
}

QList<Job*> GraphWorkspace::jobs() {
  return document_.jobs() + values_->jobs() + QList{&exporting_};
}

void GraphWorkspace::createActions() {
  editActions_ = new EditActions(document_, *this);

  QAction* picture =
      actions_.add(actions_.file, "exportPicture", tr("Export &Picture…"), Qt::CTRL | Qt::Key_P, [this] {
        askToSave(this, tr("Export Picture"), pictureFilters(), document_.files().suggestedPath(".svg"),
                  FileRole::Export, [this](const QString& path) { exportPicture(path); });
      });

  QAction* name =
      actions_.add(actions_.edit, "copyName", tr("&Copy Name"), QKeySequence::Copy, [this] { copyName(); });
  QAction* image = actions_.add(actions_.edit, "copyPicture", tr("Copy as &Image"),
                                Qt::CTRL | Qt::SHIFT | Qt::Key_C, [this] { copyPicture(); });
  actions_.add(actions_.edit, "find", tr("&Find…"), QKeySequence::Find,
               [this] { findBar_->begin(comparison_->activeSide()); });
  QAction* veto = actions_.add(
      actions_.edit, "vetoRewrite", tr("&Veto Rewrite"), Qt::Key_V,
      [this] { vetoRewrite(document_, *rewriteInQuestion(document_)); },
      [this] { return canVeto(document_); });
  pin_ = actions_.add(
      actions_.edit, "pinNodes", tr("&Pin"), Qt::Key_P,
      [this] { togglePins(document_, selectedOriginals(document_)); },
      [this] { return document_.shownStage() == StageId::Reduced && document_.selection().node; });
  actions_.add(actions_.edit, "bindSizes", tr("&Bind Sizes"), Qt::CTRL | Qt::Key_B, [this] {
    rightPanel_->setChecked(true);
    details_->editSizes();
  });

  actions_.add(actions_.view, "nextRewrite", tr("&Next Rewrite"), Qt::Key_F8, [this] { rewrites_->step(1); });
  actions_.add(actions_.view, "previousRewrite", tr("&Previous Rewrite"), Qt::SHIFT | Qt::Key_F8,
               [this] { rewrites_->step(-1); });
  QAction* costs = actions_.add(actions_.view, "costTable", tr("&Cost Table"), Qt::CTRL | Qt::Key_T, [] {});
  costs->setCheckable(true);
  connect(costs, &QAction::toggled, costs_, &QWidget::setVisible);
  leftPanel_ = createPanelSwitch("leftPanel", tr("Edit&s and Rewrites"), Qt::Key_F9);
  rightPanel_ = createPanelSwitch("rightPanel", tr("Inspecto&r"), Qt::SHIFT | Qt::Key_F9);

  actions_.add(actions_.run, "reduce", tr("&Reduce and Verify Again"), Qt::Key_F5,
               [this] { document_.reduce(); });
  actions_.run += values_->forMenu();
  actions_.edit += quantizing_->forMenus().edit;
  actions_.run += quantizing_->forMenus().run;

  viewActions_ = new ViewActions(document_, *comparison_);
  rewrites_->setContextMenuPolicy(Qt::ActionsContextMenu);
  rewrites_->addAction(veto);
  inspector_->setActions({viewActions_->open(), viewActions_->focus(), pin_, veto, files_.extract(),
                          files_.stopComparing(), values_->showValues(), quantizing_->keepInFloat(),
                          files_.comparedStages(), [this] { return editActions_->forSelection(); }});
  const QList<QAction*> forCanvas =
      QList{values_->showValues()} + viewActions_->forCanvas() + QList{separator(this),
                                                                       quantizing_->keepInFloat(),
                                                                       pin_,
                                                                       veto,
                                                                       files_.extract(),
                                                                       separator(this),
                                                                       name,
                                                                       image,
                                                                       picture};
  for (const Side side : {Side::Before, Side::After}) {
    GraphCanvas& canvas = comparison_->canvas(side);
    canvas.addActions(forCanvas);
    editActions_->serve(canvas);
    canvas.setContextMenuPolicy(Qt::CustomContextMenu);
    connect(&canvas, &QWidget::customContextMenuRequested, this,
            [this, &canvas, forCanvas](QPoint at) { showContextMenu(canvas, forCanvas, at); });
  }
}

QAction* GraphWorkspace::createPanelSwitch(const char* name, const QString& text, const QKeySequence& keys) {
  QAction* action = actions_.add(actions_.view, name, text, keys, [] {});
  action->setIcon(icon(name));
  action->setIconVisibleInMenu(false);
  action->setCheckable(true);
  action->setChecked(true);
  return action;
}

void GraphWorkspace::showContextMenu(QWidget& canvas, const QList<QAction*>& usual, QPoint at) {
  auto* menu = new QMenu(&canvas);
  menu->setAttribute(Qt::WA_DeleteOnClose);
  menu->addActions(editActions_->forSelection());
  if (menu->isEmpty()) menu->addMenu(editActions_->menu());
  menu->addSeparator();
  for (QAction* action : usual) {
    if (action->isEnabled() || action->isSeparator()) menu->addAction(action);
  }
  menu->popup(canvas.mapToGlobal(at));
}

MenuActions GraphWorkspace::menuActions() const {
  MenuActions all = actions_;
  const MenuActions files = files_.forMenus(actions_.file);
  all.file = files.file;
  all.edit = QList{editActions_->menu()->menuAction()} + files.edit + all.edit;
  all.view = viewActions_->forMenu() + all.view;
  all.run += timeline_->steps();
  return all;
}

QWidget* GraphWorkspace::createPage() {
  auto* save = new QPushButton(tr("Save Reduced Model…"));
  save->setObjectName("saveButton");
  save->setProperty("role", "primary");
  connect(save, &QPushButton::clicked, files_.save(), &QAction::trigger);
  connect(files_.save(), &QAction::enabledChanged, save, &QWidget::setEnabled);
  connect(files_.save(), &QAction::changed, save,
          [this, save] { save->setText(files_.save()->text().remove('&')); });
  auto* footer = new QWidget;
  (new QHBoxLayout(footer))->addWidget(save);

  QAction* fit =
      actions_.add(actions_.run, "fitBudget", tr("&Fit a Budget"), {}, [this] { emit budgetRequested(); });
  auto* stages = new StageList(document_, quantizing_->start(), fit);
  auto* settings = new QuantizeSettings(document_, quantizing_->dataButton("quantizeData"));
  connect(settings, &QuantizeSettings::refused, this, &Workspace::failed);
  QWidget* left = column({new EditsPanel(document_, editActions_->menu()), stages,
                          new ChangesTabs(document_, rewrites_, settings)});
  QSplitter* middle =
      splitter("graphAndCosts", Qt::Vertical,
               {column({new ViewBar(document_, viewActions_->forBar() + QList{leftPanel_, rightPanel_}),
                        findBar_, comparison_, new Legend(document_, values_->openProfile()), timeline_}),
                values_->panel(), costs_, new SensitivityPanel(document_)});
  middle->setSizes({680, 320, 320, 300});
  costs_->hide();
  QWidget* right = column({details_, verification_, footer});
  qobject_cast<QBoxLayout*>(right->layout())->setStretchFactor(details_, 1);
  connect(leftPanel_, &QAction::toggled, left, &QWidget::setVisible);
  connect(rightPanel_, &QAction::toggled, right, &QWidget::setVisible);
  QSplitter* page = splitter("graphColumns", Qt::Horizontal, {left, middle, right});
  page->setStretchFactor(1, 1);
  page->setSizes({270, 700, 280});
  return page;
}

void GraphWorkspace::connectDocument() {
  connect(findBar_, &FindBar::closed, this,
          [this] { comparison_->canvas(comparison_->activeSide()).setFocus(); });

  connect(inspector_, &Inspector::weightRequested, values_, &ValueActions::showWeight);
  connect(values_, &ValueActions::noted, this, &Workspace::warned);
  connect(details_, &DetailsTabs::refused, this, &Workspace::failed);
  connect(&document_, &GraphDocument::selectionChanged, this, &GraphWorkspace::updateActions);
  connect(verification_, &VerificationPanel::refused, this, &Workspace::failed);
  connect(&document_, &GraphDocument::recipeChanged, this, [this] {
    shownContradiction_.clear();
    updateActions();
    emit messageOutdated();
  });
  const ModelAnalysis* analysis = &document_.analysis();
  connect(analysis, &ModelAnalysis::shapesChanged, this, &GraphWorkspace::showContradiction);
  connect(analysis, &ModelAnalysis::verificationChanged, this, &GraphWorkspace::showDifference);
  connect(analysis, &ModelAnalysis::reviewChanged, this, &GraphWorkspace::showEditObstacle);
  connect(&document_.files(), &ModelFiles::exported, this, &Workspace::exported);
  connect(&document_.files(), &ModelFiles::noted, this, &Workspace::warned);
  connect(&document_.files(), &ModelFiles::saved, this, &Workspace::fileSaved);
  connect(&document_, &GraphDocument::modelChanged, this, [this] {
    updateActions();
    if (!document_.opened()) return;
    comparison_->canvas(Side::Before).setFocus();
    if (const ModelSource& source = document_.opened()->source; source.sample.empty())
      emit fileOpened(qt(source.path.string()));
  });
  connect(&document_, &GraphDocument::reductionChanged, this, [this] {
    updateActions();
    const StagedModel* reduced = document_.reduced();
    if (reduced && !reduced->warnings.empty()) emit warned(qt(join(reduced->warnings, "\n")));
  });
  for (Job* job : jobs()) {
    connect(job, &Job::failed, this, &Workspace::failed);
    connect(job, &Job::stateChanged, this, &GraphWorkspace::updateActions);
  }
}

void GraphWorkspace::updateActions() {
  actions_.update();
  files_.update();

  pin_->setText(arePinned(document_, selectedOriginals(document_)) ? tr("Un&pin") : tr("&Pin"));
  emit summaryChanged();
}

void GraphWorkspace::showContradiction() {
  const std::shared_ptr<const FactTable> facts = document_.analysis().facts(Side::Before);
  // The list of edits speaks of what they contradict.
  const bool isUpToEdits = !document_.recipe().edits.empty() && document_.bindings() == Bindings();
  if (!facts || facts->contradictions().empty() || isUpToEdits) return;
  const auto& [node, reason] = *facts->contradictions().begin();
  const QString message = tr("The model cannot run with these sizes. %1: %2.")
                              .arg(qt(document_.before()->model.describe(node)), qt(reason));
  if (std::exchange(shownContradiction_, message) == message) return;
  document_.select({.node = node});
  emit warned(message);
}

void GraphWorkspace::showEditObstacle() {
  const EditReview* review = document_.analysis().review();
  const NodeId node = review && review->obstacle ? review->obstacle->node : NodeId();
  if (node && document_.before() == document_.edited().get() && document_.before()->model.node(node).present)
    document_.select({.node = node});
}

void GraphWorkspace::showDifference() {
  const Verification* verification = document_.analysis().verification();
  if (!verification || verification->verdict != Verdict::Differs) return;
  if (document_.isComparing())
    return emit warned(tr("The second model %1.").arg(qt(verification->summary())));
  document_.select({.rewrite = verification->culprit});
  emit failed(qt(explainDifference(*document_.reduced(), *verification)));
}

void GraphWorkspace::setTrainingData(std::function<DataSource()> source) {
  quantizing_->setTrainingData(std::move(source));
}

void GraphWorkspace::replayEdits(const QString& path) {
  if (!document_.opened()) return emit failed(tr("%1 is a list of edits. Open its model first.").arg(path));
  document_.files().importEdits(path);
}

void GraphWorkspace::showProfile(const QString& path) {
  if (!document_.opened()) return emit failed(tr("%1 is a profile. Open its model first.").arg(path));
  values_->readProfile(path);
}

void GraphWorkspace::exportPicture(const QString& path) {
  Scene scene = comparison_->canvas(comparison_->activeSide()).scene();
  if (!scene.drawing) return emit failed(tr("There is no drawing to export."));
  scene.selected.clear();
  exporting_.start(tr("Exporting"), [this, scene, path](const Progress& progress) {
    return [this, path, scale = exportScene(scene, toPath(path), progress)] {
      emit exported(path);
      if (scale < kTextFromScale)
        emit warned(tr("The graph is too large for a PNG with text. Collapse groups, or export SVG or PDF."));
    };
  });
}

void GraphWorkspace::copyName() {
  const Selection& selection = document_.selection();
  const std::string name = selection.node ? document_.modelOf(selection.node).labelOf(selection.node)
                                          : selection.port.value_or("");
  if (!name.empty()) QGuiApplication::clipboard()->setText(qt(selection.group.value_or(name)));
}

void GraphWorkspace::copyPicture() {
  const GraphCanvas& canvas = comparison_->canvas(comparison_->activeSide());
  Scene scene = canvas.scene();
  scene.selected.clear();
  if (scene.drawing)
    QGuiApplication::clipboard()->setImage(imageOf(scene, canvas.visibleRect(), 2 * canvas.camera().scale));
}

QString GraphWorkspace::documentName() const {
  return document_.opened() ? qt(document_.opened()->source.displayName()) : QString();
}

QString GraphWorkspace::summary() const {
  if (!document_.opened()) return {};
  const ModelStatistics& before = document_.before()->statistics;
  if (!document_.reduced() || document_.isReducing()) return qt(formatCount(before.nodes, "node"));
  const ModelStatistics& after = document_.reduced()->statistics;
  return tr("%1 → %2      Weights %3 → %4      %5")
      .arg(qt(formatCount(before.nodes)), qt(formatCount(after.nodes, "node")),
           qt(formatBytes(before.weightBytes)), qt(formatBytes(after.weightBytes)),
           (document_.shownStage() != StageId::Reduced || document_.recipe().edits.empty()
                ? QString()
                : tr("Reduction: ")) +
               verdictText(document_));
}

}  // namespace gw

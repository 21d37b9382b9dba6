#include "ui/graph/graph_workspace.h"

#include <QAction>
#include <QClipboard>
#include <QGuiApplication>
#include <QHBoxLayout>
#include <QPushButton>
#include <QSplitter>
#include <QStackedLayout>

#include "core/base/text.h"
#include "core/project/report.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/graph/comparison_view.h"
#include "ui/graph/cost_panel.h"
#include "ui/graph/find_bar.h"
#include "ui/graph/inspector/inspector.h"
#include "ui/graph/rewrite_choices.h"
#include "ui/graph/rewrites_panel.h"
#include "ui/graph/rules_panel.h"
#include "ui/graph/timeline_bar.h"
#include "ui/graph/verification_panel.h"

namespace gw {

GraphWorkspace::GraphWorkspace(QWidget* welcome)
    : document_(canvasMetrics()),
      pages_(new QStackedLayout(this)),
      rewrites_(new RewritesPanel(document_)),
      findBar_(new FindBar(document_)),
      timeline_(new TimelineBar(document_)),
      inspector_(new Inspector(document_)),
      verification_(new VerificationPanel(document_)),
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
  delete pages_->widget(1);  // Its widgets read the document, which as a member would go first.
}

void GraphWorkspace::createActions() {
  save_ = makeAction(this, "saveModel", tr("&Save Reduced Model…"), QKeySequence::Save, [this] {
    askWhereToSave(tr("Save Reduced Model"), ".reduced.onnx", &GraphDocument::save);
  });
  extract_ = makeAction(this, "extractSubgraph", tr("&Extract Subgraph…"), Qt::CTRL | Qt::Key_E, [this] {
    askWhereToSave(tr("Extract Subgraph"), ".part.onnx", &GraphDocument::extractSelection);
  });
  veto_ = makeAction(this, "vetoRewrite", tr("&Veto Rewrite"), Qt::Key_V,
                     [this] { vetoRewrite(document_, *rewriteInQuestion(document_)); });
  pin_ = makeAction(this, "pinNodes", tr("&Pin"), Qt::Key_P,
                    [this] { togglePins(document_, pinnableNodes(document_)); });
  QAction* copy = makeAction(this, "copyName", tr("&Copy Name"), QKeySequence::Copy, [this] {
    const Selection& selection = document_.selection();
    const Model* model = document_.model(document_.reduced() ? Side::After : Side::Before);
    if (selection.node || selection.port)
      QGuiApplication::clipboard()->setText(
          qt(selection.node ? model->labelOf(selection.node) : *selection.port));
  });
  QAction* find = makeAction(this, "find", tr("&Find…"), QKeySequence::Find,
                             [this] { findBar_->begin(comparison_->activeSide()); });
  QAction* fit = makeAction(this, "fitGraph", tr("&Fit"), Qt::Key_F, [this] { comparison_->fit(); });
  QAction* zoomIn =
      makeAction(this, "zoomIn", tr("Zoom &In"), QKeySequence::ZoomIn, [this] { comparison_->zoomBy(1.25); });
  zoomIn->setShortcuts({QKeySequence::ZoomIn, Qt::CTRL | Qt::Key_Equal});
  QAction* zoomOut = makeAction(this, "zoomOut", tr("Zoom &Out"), QKeySequence::ZoomOut,
                                [this] { comparison_->zoomBy(0.8); });
  QAction* link = makeAction(this, "linkPanes", tr("&Link Panes"), Qt::CTRL | Qt::Key_L, [] {});
  link->setCheckable(true);
  link->setChecked(true);
  connect(link, &QAction::toggled, comparison_, &ComparisonView::setLinked);

  QAction* costs = makeAction(this, "costTable", tr("&Cost Table"), Qt::CTRL | Qt::Key_T, [] {});
  costs->setCheckable(true);
  connect(costs, &QAction::toggled, costs_, &QWidget::setVisible);

  actions_ = {.file = {save_, extract_,
                       makeAction(this, "closeModel", tr("&Close Model"), Qt::CTRL | Qt::Key_W,
                                  [this] { document_.close(); })},
              .edit = {copy, find, veto_, pin_,
                       makeAction(this, "bindSizes", tr("&Bind Sizes"), Qt::CTRL | Qt::Key_B,
                                  [this] { verification_->editSizes(); })},
              .view = {fit, zoomIn, zoomOut, link, costs,
                       makeAction(this, "nextRewrite", tr("&Next Rewrite"), Qt::Key_F8,
                                  [this] { rewrites_->step(1); }),
                       makeAction(this, "previousRewrite", tr("&Previous Rewrite"), Qt::SHIFT | Qt::Key_F8,
                                  [this] { rewrites_->step(-1); })},
              .run = {makeAction(this, "reduce", tr("&Reduce and Verify Again"), Qt::Key_F5,
                                 [this] { document_.reduce(); }),
                      makeAction(this, "verifyWith", tr("Verify With &Inputs…"), {},
                                 [this] { verification_->askForInputs(); })}};
  actions_.view += timeline_->steps();
  rewrites_->setContextMenuPolicy(Qt::ActionsContextMenu);
  rewrites_->addAction(veto_);
  for (const Side side : {Side::Before, Side::After}) {
    comparison_->canvas(side).setContextMenuPolicy(Qt::ActionsContextMenu);
    comparison_->canvas(side).addActions({pin_, veto_, extract_, copy, find, fit, link});
  }
}

QWidget* GraphWorkspace::createPage() {
  auto* save = new QPushButton(tr("Save Reduced Model…"));
  save->setObjectName("saveButton");
  save->setProperty("role", "primary");
  connect(save, &QPushButton::clicked, save_, &QAction::trigger);
  connect(save_, &QAction::enabledChanged, save, &QWidget::setEnabled);
  auto* footer = new QWidget;
  (new QHBoxLayout(footer))->addWidget(save);

  QSplitter* left = splitter("graphLists", Qt::Vertical, {new RulesPanel(document_), rewrites_});
  left->setSizes({580, 420});
  QSplitter* middle =
      splitter("graphAndCosts", Qt::Vertical, {column({findBar_, comparison_, timeline_}), costs_});
  middle->setSizes({680, 320});
  costs_->hide();
  QSplitter* right =
      splitter("graphDetails", Qt::Vertical,
               {column({headerBar(tr("Inspector")), inspector_}), column({verification_, footer})});
  right->setSizes({700, 300});
  QSplitter* page = splitter("graphColumns", Qt::Horizontal, {left, middle, right});
  page->setStretchFactor(1, 1);
  page->setSizes({270, 700, 280});
  return page;
}

void GraphWorkspace::connectDocument() {
  connect(findBar_, &FindBar::closed, this,
          [this] { comparison_->canvas(comparison_->activeSide()).setFocus(); });
  connect(inspector_, &Inspector::actionRequested, this,
          [this](const QString& name) { findChild<QAction*>(name)->trigger(); });
  connect(&document_, &GraphDocument::selectionChanged, this, &GraphWorkspace::updateActions);
  connect(verification_, &VerificationPanel::refused, this, &Workspace::failed);
  connect(&document_, &GraphDocument::recipeChanged, this, [this] {
    shownContradiction_.clear();
    emit messageOutdated();
  });
  const ModelAnalysis* analysis = &document_.analysis();
  connect(analysis, &ModelAnalysis::shapesChanged, this, &GraphWorkspace::showContradiction);
  connect(analysis, &ModelAnalysis::verificationChanged, this, &GraphWorkspace::showDifference);
  connect(&document_, &GraphDocument::saved, this, &Workspace::fileSaved);
  connect(&document_, &GraphDocument::modelChanged, this, [this] {
    updateActions();
    if (!document_.opened()) return;
    comparison_->canvas(Side::Before).setFocus();
    if (const ModelSource& source = document_.opened()->source; source.sample.empty())
      emit fileOpened(qt(source.path.string()));
  });
  connect(&document_, &GraphDocument::reductionChanged, this, [this] {
    updateActions();
    const ReducedModel* reduced = document_.reduced();
    if (reduced && !reduced->reduction.warnings.empty())
      emit warned(qt(join(reduced->reduction.warnings, "\n")));
  });
  for (Job* job : document_.jobs()) {
    connect(job, &Job::failed, this, &Workspace::failed);
    connect(job, &Job::stateChanged, this, &GraphWorkspace::updateActions);
  }
}

void GraphWorkspace::updateActions() {
  const Selection& selection = document_.selection();
  const QHash<const QAction*, bool> conditions{
      {save_, document_.canSave()},
      {extract_, static_cast<bool>(selection.node)},
      {pin_, static_cast<bool>(selection.node)},
      {veto_, selection.others.empty() && rewriteInQuestion(document_)}};
  for (QAction* action : actions_.file + actions_.edit + actions_.view + actions_.run) {
    if (!timeline_->steps().contains(action))
      action->setEnabled(conditions.value(action, document_.opened() != nullptr));
  }
  pin_->setText(arePinned(document_, pinnableNodes(document_)) ? tr("Un&pin") : tr("&Pin"));
  emit summaryChanged();
}

void GraphWorkspace::showContradiction() {
  const std::shared_ptr<const FactTable> facts = document_.analysis().facts(Side::Before);
  if (!facts || facts->contradictions().empty()) return;
  const auto& [node, reason] = *facts->contradictions().begin();
  const QString message = tr("The model cannot run with these sizes. %1: %2.")
                              .arg(qt(document_.opened()->model.describe(node)), qt(reason));
  if (std::exchange(shownContradiction_, message) == message) return;
  document_.select({.node = node});
  emit warned(message);
}

void GraphWorkspace::showDifference() {
  const Verification* verification = document_.analysis().verification();
  if (!verification || verification->verdict != Verdict::Differs) return;
  document_.select({.rewrite = verification->culprit});
  emit failed(qt(explainDifference(document_.reduced()->reduction, *verification)));
}

void GraphWorkspace::askWhereToSave(const QString& title, const QString& suffix,
                                    void (GraphDocument::*write)(const QString&)) {
  const ModelSource& source = document_.opened()->source;
  const std::filesystem::path original =
      source.sample.empty() ? source.path : std::filesystem::path(source.sample);
  const QString suggestion = qt((original.parent_path() / original.stem()).string()) + suffix;
  askToSave(this, title, tr("ONNX models (*.onnx)"), suggestion,
            [this, write](const QString& path) { (document_.*write)(path); });
}

QString GraphWorkspace::documentName() const {
  return document_.opened() ? qt(document_.opened()->source.displayName()) : QString();
}

QString GraphWorkspace::summary() const {
  if (!document_.opened()) return {};
  const ModelStatistics& before = document_.opened()->statistics;
  if (!document_.reduced() || document_.isReducing()) return qt(formatCount(before.nodes, "node"));
  const ModelStatistics& after = document_.reduced()->statistics;
  return tr("%1 → %2      Weights %3 → %4      %5")
      .arg(qt(formatCount(before.nodes)), qt(formatCount(after.nodes, "node")),
           qt(formatBytes(before.weightBytes)), qt(formatBytes(after.weightBytes)), verdictText(document_));
}

}  // namespace gw

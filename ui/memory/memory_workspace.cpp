#include "ui/memory/memory_workspace.h"

#include <QAction>
#include <QClipboard>
#include <QGuiApplication>
#include <QLabel>
#include <QPushButton>
#include <QSplitter>
#include <QStackedLayout>

#include "core/base/text.h"
#include "core/stages/plan_files.h"
#include "ui/common/picture_file.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/graph/panels/sizes_table.h"
#include "ui/memory/alternatives_table.h"
#include "ui/memory/figures_panel.h"
#include "ui/memory/map_export.h"
#include "ui/memory/maps_view.h"
#include "ui/memory/memory_text.h"
#include "ui/memory/offers_panel.h"
#include "ui/memory/planner_panel.h"
#include "ui/memory/size_plot.h"
#include "ui/memory/tensor_lists.h"

namespace gw {

MemoryWorkspace::MemoryWorkspace(GraphDocument& graph)
    : document_(graph),
      pages_(new QStackedLayout(this)),
      planner_(new PlannerPanel(document_)),
      sizes_(new SizesTable(graph)),
      maps_(new MapsView(document_)) {
  sizes_->setObjectName("memorySizes");
  createActions();
  pages_->addWidget(
      hintLabel(tr("Open a model, or a CSV list of buffers, to see where each tensor lives in memory.\nFile "
                   "> Open Sample has some to try.")));
  pages_->addWidget(createPage());
  connect(planner_, &PlannerPanel::refused, this, &Workspace::failed);
  connect(sizes_, &SizesTable::refused, this, &Workspace::failed);
  connect(&graph, &GraphDocument::recipeChanged, this, &Workspace::messageOutdated);
  connect(&document_, &MemoryDocument::listOpened, this, &Workspace::messageOutdated);
  connect(&document_, &MemoryDocument::listOpened, this, &Workspace::fileOpened);
  connect(&document_, &MemoryDocument::plansChanged, this, &MemoryWorkspace::refresh);
  connect(&document_, &MemoryDocument::selectionChanged, this, &MemoryWorkspace::refresh);
  connect(&document_, &MemoryDocument::failed, this, &Workspace::failed);
  connect(&exporting_, &Job::failed, this, &Workspace::failed);
  refresh();
}

MemoryWorkspace::~MemoryWorkspace() {
  delete pages_->widget(1);  // Its widgets read the document, which as a member would go first.
}

void MemoryWorkspace::createActions() {
  const auto isOfModel = [this] { return isOpen() && !document_.list(); };
  actions_.add(
      actions_.file, "exportPlan", tr("&Export Plan…"), Qt::CTRL | Qt::Key_E,
      [this] {
        askToExport(tr("Export Plan"), tr("JSON (*.json);;C header (*.h);;MiniMalloc buffer list (*.csv)"),
                    ".plan.json", document_.list() ? FileRole::BufferList : FileRole::Export);
      },
      [this] { return document_.isCurrent(); });
  save_ = actions_.add(
      actions_.file, "saveOrderedModel", tr("&Save Model in Planned Order…"), QKeySequence::Save,
      [this] {
        askToExport(tr("Save Model in Planned Order"), onnxFilter(),
                    document_.graph().shownStage() == StageId::Fitted ? ".fitted.onnx" : ".ordered.onnx",
                    roleOfModelAt(document_.graph().shownStage()));
      },
      [this] {
        return document_.isCurrent() && !document_.list() &&
               document_.recipe().options.runtime == RuntimeKind::Any;
      });
  const auto canExport = [this, isOfModel] { return isOfModel() && !document_.graph().isComparing(); };
  exportFirmware_ = actions_.add(
      actions_.file, "exportFirmware", tr("Export &Firmware…"), Qt::CTRL | Qt::SHIFT | Qt::Key_E,
      [this] { firmware_.ask(false); }, canExport);
  actions_.add(
      actions_.file, "exportSelfTest", tr("Export Firmware with a Self-&Test…"), {},
      [this] { firmware_.ask(true); }, canExport);
  QAction* picture = actions_.add(
      actions_.file, "exportMap", tr("Export &Picture…"), Qt::CTRL | Qt::Key_P,
      [this] { askToExport(tr("Export Picture"), pictureFilters(), ".memory.svg", FileRole::Export); },
      [this] { return document_.isCurrent() && !maps_->scenes().empty(); });
  actions_.add(
      actions_.file, "closeList", tr("&Close Buffer List"), Qt::CTRL | Qt::Key_W,
      [this] { document_.closeList(); }, [this] { return document_.list() != nullptr; });

  QAction* name = actions_.add(
      actions_.edit, "copyTensorName", tr("&Copy Name"), QKeySequence::Copy, [this] { copyName(); },
      [this] { return document_.planned() && !document_.selectedIn(*document_.planned()).empty(); });
  actions_.add(
      actions_.edit, "bindMemorySizes", tr("&Bind Sizes"), Qt::CTRL | Qt::Key_B,
      [this] { sizes_->editFirst(); }, isOfModel);
  actions_.add(actions_.edit, "editBudget", tr("Set Bud&get"), Qt::CTRL | Qt::Key_L,
               [this] { editBudget(); });

  MapCanvas& map = maps_->canvas();
  const auto zoom = [this, &map](double steps, double bytes) {
    const MapFrame frame = map.frame();
    map.zoomBy(steps, bytes,
               {frame.xOf(static_cast<double>(document_.cursor()) + 0.5), frame.plot.center().y()});
  };
  QAction* fit = actions_.add(actions_.view, "fitMap", tr("&Fit"), Qt::Key_F, [&map] { map.setZoom({}); });
  actions_.add(actions_.view, "zoomMapIn", tr("Zoom &In"), QKeySequence::ZoomIn, [zoom] { zoom(2, 1); });
  actions_.add(actions_.view, "zoomMapOut", tr("Zoom &Out"), QKeySequence::ZoomOut, [zoom] { zoom(0.5, 1); });
  actions_.add(actions_.view, "zoomBytesIn", tr("Zoom In on &Bytes"), Qt::CTRL | Qt::Key_Up,
               [zoom] { zoom(1, 2); });
  actions_.add(actions_.view, "zoomBytesOut", tr("Zoom Out of B&ytes"), Qt::CTRL | Qt::Key_Down,
               [zoom] { zoom(1, 0.5); });
  QAction* peak = actions_.add(actions_.view, "goToPeak", tr("Go to &Peak"), Qt::Key_P, [this, &map] {
    document_.setCursor(std::nullopt);
    map.reveal(document_.cursor());
  });
  showInGraph_ = actions_.add(
      actions_.view, "showInGraph", tr("Show in G&raph"), Qt::Key_G, [this] { emit graphRequested(); },
      isOfModel);
  actions_.add(actions_.run, "planAgain", tr("&Plan Again"), Qt::Key_F5, [this] { document_.restart(); });

  for (const std::size_t side : {0, 1}) {
    maps_->canvas(side).setContextMenuPolicy(Qt::ActionsContextMenu);
    maps_->canvas(side).addActions(
        {showInGraph_, name, separator(this), fit, peak, separator(this), picture});
    connect(&maps_->canvas(side), &MapCanvas::openRequested, showInGraph_, &QAction::trigger);
  }
}

QWidget* MemoryWorkspace::createPage() {
  sizesPane_ = column({headerBar(tr("Sizes")), sizes_});
  plotPane_ = new SizePlotPanel(document_);
  auto* tensors = new TensorLists(document_);
  connect(tensors, &TensorLists::openRequested, showInGraph_, &QAction::trigger);

  alternatives_ = new AlternativesTable(document_);
  QWidget* left = column({headerBar(tr("Planner")), planner_, sizesPane_, alternatives_});
  left->layout()->setAlignment(Qt::AlignTop);

  tilingPane_ = new TilingPlotPanel(document_);
  auto* offers = new OffersPanel(document_);
  connect(offers, &OffersPanel::dataNeeded, this, &MemoryWorkspace::graphRequested);
  connect(&document_, &MemoryDocument::offersChanged, this, &MemoryWorkspace::refresh);
  connect(&maps_->canvas(), &MapCanvas::budgetReleased, this, &MemoryWorkspace::refresh,
          Qt::QueuedConnection);
  QSplitter* middle = splitter("memoryRows", Qt::Vertical, {maps_, plotPane_, tilingPane_});
  middle->setStretchFactor(0, 1);
  middle->setSizes({520, 200, 260});
  QWidget* right =
      column({headerBar(tr("Memory")), new FiguresPanel(document_), offers, tensors, createFooter()});
  qobject_cast<QBoxLayout*>(right->layout())->setStretchFactor(tensors, 1);
  QSplitter* page = splitter("memoryColumns", Qt::Horizontal, {left, middle, right});
  page->setStretchFactor(1, 1);
  page->setSizes({290, 660, 280});
  return page;
}

QWidget* MemoryWorkspace::createFooter() {
  auto* footer = new QWidget;
  auto* layout = new QHBoxLayout(footer);
  for (const auto& [action, text] :
       {std::pair(save_, tr("Save Model…")), {exportFirmware_, tr("Export Firmware…")}}) {
    auto* button = new QPushButton(text);
    button->setObjectName(action->objectName() + "Button");
    button->setEnabled(action->isEnabled());
    connect(button, &QPushButton::clicked, action, &QAction::trigger);
    connect(action, &QAction::enabledChanged, button, &QWidget::setEnabled);
    layout->addWidget(button);
  }
  return footer;
}

void MemoryWorkspace::editBudget() {
  planner_->editBudget();
}

void MemoryWorkspace::refresh() {
  const bool isList = document_.list() != nullptr;
  modelSummary_ = document_.isCurrent() && !isList ? summaryOf(document_.planned()->plan()) : QString();

  pages_->setCurrentIndex(isOpen() ? 1 : 0);
  const StagedModel* model = isList ? nullptr : document_.graph().before();
  const std::vector<TensorType> inputs = model ? inputTypes(model->model) : std::vector<TensorType>();
  const bool varies = !namedDims(inputs).empty();
  sizesPane_->setVisible(varies || !std::ranges::all_of(inputs, [](const TensorType& input) {
                           return input.shape.has_value();
                         }));
  const bool isPlanned = document_.planned() && document_.planned()->plan().dimsToBind().empty();
  // Not during a drag, which would move the map under the pointer.
  if (!maps_->canvas().isDraggingBudget()) {
    tilingPane_->setVisible(tilingPane_->hasChoices());
    plotPane_->setVisible(varies && isPlanned && !tilingPane_->hasChoices());
  }
  alternatives_->setVisible(!document_.planned() || isPlanned);
  actions_.update();
  emit summaryChanged();
}

void MemoryWorkspace::showEvent(QShowEvent* /*event*/) {
  document_.setShowing(true);
  maps_->canvas().setFocus();
}

void MemoryWorkspace::hideEvent(QHideEvent* /*event*/) {
  document_.setShowing(false);
}

void MemoryWorkspace::askToExport(const QString& title, const QString& filters, const QString& suffix,
                                  FileRole role) {
  const QString stem = document_.list()
                           ? qt(std::filesystem::path(document_.planned()->subject.name).stem().string())
                           : document_.graph().files().suggestedPath({});
  askToSave(this, title, filters, stem + suffix, role, [this](const QString& path) { exportTo(path); });
}

void MemoryWorkspace::exportTo(const QString& path) {
  if (!document_.isCurrent())
    return emit failed(tr("%1 was not written, because the plan is not ready.").arg(path));
  const std::shared_ptr<const MappedPlan> planned = document_.planned();
  const GraphDocument& graph = document_.graph();
  const bool isReduced =
      planned->subject.model && graph.sideOf(*planned->subject.model) == Side::After && !graph.isComparing();
  if (path.endsWith(".onnx", Qt::CaseInsensitive) && isReduced && !graph.files().canSave())
    return emit failed(
        tr("%1 was not saved, because the reduction is still being verified or changes the outputs.")
            .arg(path));

  if (path.endsWith(".onnx", Qt::CaseInsensitive) && !graph.files().areEditsSound())
    return emit failed(
        tr("%1 was not saved, because the edits are still being checked or leave the model invalid.")
            .arg(path));

  std::vector<MapScene> scenes;
  for (const MapScene& shown : maps_->scenes()) scenes.emplace_back(shown.planned, shown.budget);
  exporting_.start(tr("Exporting"),
                   [this, planned, path, scenes, captions = maps_->captions(),
                    run = document_.arenaRun().value_or(ArenaRun())](const Progress& progress) {
                     QString note;
                     if (isPictureFile(toPath(path))) {
                       exportMaps(scenes, toPath(path), captions);
                     } else {
                       note = qt(exportPlan(*planned, run, toPath(path), progress));
                     }
                     return [this, path, note] {
                       emit exported(path);
                       if (!note.isEmpty()) emit warned(note);
                     };
                   });
}

void MemoryWorkspace::copyName() {
  const MappedPlan& planned = *document_.planned();
  const auto nameOfTensor = [&](std::size_t tensor) { return planned.plan().tensors[tensor].name; };
  QGuiApplication::clipboard()->setText(qt(join(document_.selectedIn(planned), "\n", nameOfTensor)));
}

QString MemoryWorkspace::documentName() const {
  if (document_.list()) return qt(document_.listName());
  return document_.graph().opened() ? qt(document_.graph().opened()->source.displayName()) : QString();
}

QString MemoryWorkspace::summary() const {
  if (!document_.isCurrent()) return {};
  const Plan& plan = document_.planned()->plan();
  const QString buffers = qt(formatCount(std::ssize(plan.buffers), "buffer"));
  if (document_.planned()->subject.list) return tr("%1      %2").arg(buffers, summaryOf(plan));
  const QString steps = qt(formatCount(std::ssize(plan.order), "step"));
  if (!plan.dimsToBind().empty()) return tr("%1      %2").arg(steps, summaryOf(plan));
  return tr("%1      %2 in %3      %4")
      .arg(steps, qt(formatCount(std::ssize(plan.tensors), "tensor")), buffers, summaryOf(plan));
}

QString MemoryWorkspace::modelSummary() const {
  return modelSummary_;
}

}  // namespace gw

#include "ui/schedule/schedule_workspace.h"

#include <QBoxLayout>
#include <QClipboard>
#include <QFileInfo>
#include <QGuiApplication>
#include <QLineEdit>
#include <QMenu>
#include <QPushButton>
#include <QScrollArea>
#include <QSplitter>
#include <QToolButton>

#include "core/base/text.h"
#include "core/schedule/editing.h"
#include "core/schedule/presets.h"
#include "ui/common/icons.h"
#include "ui/common/text.h"
#include "ui/common/typed_numbers.h"
#include "ui/common/widgets.h"
#include "ui/schedule/points_panel.h"
#include "ui/schedule/run_form.h"
#include "ui/schedule/schedule_form.h"
#include "ui/schedule/schedule_list.h"
#include "ui/schedule/schedule_plot.h"

namespace gw {

ScheduleWorkspace::ScheduleWorkspace()
    : files_(document_, *this),
      plot_(new SchedulePlot(document_)),
      warnings_(plainLabel()),
      tolerance_(new QLineEdit("1")) {
  createFileActions();
  createEditActions();
  createViewActions();
  QSplitter* columns =
      splitter("schedulePanes", Qt::Horizontal, {createListPane(), createPlotPane(), createFormPane()});
  columns->setStretchFactor(1, 1);
  columns->setSizes({230, 700, 310});
  page_ = columns;
  auto* layout = new QHBoxLayout(this);
  layout->setContentsMargins(0, 0, 0, 0);
  layout->addWidget(page_);
  setFocusProxy(plot_);

  connect(&document_, &ScheduleDocument::changed, this, &ScheduleWorkspace::updateActions);
  connect(&document_, &ScheduleDocument::changed, this, &Workspace::messageOutdated);
  connect(&document_, &ScheduleDocument::selectionChanged, this, &ScheduleWorkspace::updateActions);
  connect(&document_, &ScheduleDocument::refused, this, &Workspace::failed);
  connect(&history(), &QUndoStack::cleanChanged, this, &Workspace::summaryChanged);
  connect(&converting_, &Job::failed, this, &Workspace::failed);
  connect(plot_, &SchedulePlot::warningsChanged, this, &ScheduleWorkspace::showWarnings);
  updateActions();
  showWarnings();
}

ScheduleWorkspace::~ScheduleWorkspace() {
  history().disconnect(this);
  delete page_;  // Its widgets read the document, which as a member would go first.
}

void ScheduleWorkspace::createFileActions() {
  QList<QAction*>& menu = actions_.file;
  add(menu, "newSchedule", tr("&New Schedule"), QKeySequence::New, [this] { files_.startNew(); });
  add(menu, "addFromFile", tr("Add &From File…"), Qt::CTRL | Qt::SHIFT | Qt::Key_O,
      [this] { files_.askToAdd(); });
  add(menu, "saveSchedule", tr("&Save"), QKeySequence::Save, [this] { files_.save(); });
  add(menu, "saveScheduleAs", tr("Save Schedules &As…"), Qt::CTRL | Qt::SHIFT | Qt::Key_S,
      [this] { files_.askToSaveAs(); });
  add(menu, "saveDl4jCopy", tr("Save &DL4J Copy…"), {}, [this] { files_.askToSaveDl4jCopy(); });
  add(menu, "exportSchedule", tr("&Export Schedule…"), Qt::CTRL | Qt::Key_E,
      [this] { files_.askToExport(); });
  add(menu, "exportPlot", tr("Export &Picture…"), Qt::CTRL | Qt::Key_P, [this] {
    askToSave(this, tr("Export Picture"), tr("SVG drawing (*.svg);;PNG image (*.png);;PDF document (*.pdf)"),
              files_.suggestedPath(".svg"), [this](const QString& path) { exportPicture(path); });
  });
}

void ScheduleWorkspace::createEditActions() {
  QList<QAction*>& menu = actions_.edit;
  add(menu, "copyPoints", tr("&Copy Points"), QKeySequence::Copy,
      [this] { QGuiApplication::clipboard()->setText(document_.pointsAsText()); });
  add(menu, "pastePoints", tr("&Paste Points"), QKeySequence::Paste,
      [this] { document_.paste(QGuiApplication::clipboard()->text()); });
  add(menu, "selectHandles", tr("Select A&ll"), QKeySequence::SelectAll, [this] {
    std::set<HandleId> all;
    for (const Handle& handle : handlesOf(document_.schedule(), document_.length())) all.insert(handle.id);
    document_.select(std::move(all));
  });
  add(menu, "addPoint", tr("&Add Point"), Qt::Key_Insert, [this] {
    document_.addPointAfterSelection();
  })->setIcon(icon("add"));
  add(menu, "deletePoint", tr("&Delete Points"), QKeySequence::Delete, [this] {
    document_.removePoints();
  })->setIcon(icon("remove"));
  menu << separator(this);

  auto* presets = new QMenu(tr("Add &Schedule"), this);
  presets->setObjectName("presets");
  presets->setIcon(icon("add"));
  const std::vector<NamedSchedule> examples = schedulePresets({});
  for (std::size_t index = 0; index < examples.size(); ++index)
    presets->addAction(qt(examples[index].name), this,
                       [this, index] { document_.addSchedule(schedulePresets(document_.run())[index]); });
  presets->addSeparator();
  presets->addAction(action("addFromFile"));
  menu << presets->menuAction();
  add(menu, "duplicateSchedule", tr("Dupl&icate Schedule"), Qt::CTRL | Qt::Key_D,
      [this] { document_.addSchedule(document_.entry()); });
  add(menu, "removeSchedule", tr("Remo&ve Schedule"), Qt::SHIFT | Qt::Key_Delete, [this] {
    document_.removeSchedule();
  })->setIcon(icon("remove"));
  add(menu, "copyToSameRole", tr("Use for All With &This Role"), Qt::CTRL | Qt::Key_R,
      [this] { document_.copyToSameRole(); });
  add(menu, "turnIntoMap", tr("Turn Into a &Map"), Qt::CTRL | Qt::Key_M, [this] { turnIntoMap(); });
}

void ScheduleWorkspace::createViewActions() {
  QList<QAction*>& menu = actions_.view;
  add(menu, "fitSchedule", tr("&Fit"), Qt::Key_F, [this] { plot_->fit(); });
  add(menu, "zoomScheduleIn", tr("Zoom &In"), QKeySequence::ZoomIn,
      [this] { plot_->zoomBy(1.5, plot_->plotArea().center().x()); });
  add(menu, "zoomScheduleOut", tr("Zoom &Out"), QKeySequence::ZoomOut,
      [this] { plot_->zoomBy(1 / 1.5, plot_->plotArea().center().x()); });
  add(menu, "logAxis", tr("&Log Axis"), Qt::CTRL | Qt::Key_L, [this] {
    plot_->setLogarithmic(action("logAxis")->isChecked());
  })->setCheckable(true);
  QAction* snap = add(menu, "snap", tr("S&nap"), Qt::CTRL | Qt::Key_G,
                      [this] { plot_->setSnapping(action("snap")->isChecked()); });
  snap->setCheckable(true);
  snap->setChecked(true);
}

QWidget* ScheduleWorkspace::createListPane() {
  auto* list = new ScheduleList(document_);
  list->addActions({action("duplicateSchedule"), action("removeSchedule"), action("copyToSameRole")});
  QHBoxLayout* header = nullptr;
  QWidget* pane =
      column({headerBar(tr("Schedules"), &header), list, headerBar(tr("Run")), new RunForm(document_)});
  QToolButton* presets = toolButton(findChild<QMenu*>("presets")->menuAction());
  presets->setPopupMode(QToolButton::InstantPopup);
  header->addStretch();
  header->addWidget(presets);
  header->addWidget(toolButton(action("removeSchedule")));
  return pane;
}

QWidget* ScheduleWorkspace::createPlotPane() {
  plot_->setContextMenuPolicy(Qt::ActionsContextMenu);
  plot_->addActions({action("addPoint"), action("deletePoint"), action("copyPoints"), action("pastePoints"),
                     separator(this), action("fitSchedule"), action("exportPlot")});
  warnings_->setObjectName("scheduleWarnings");
  warnings_->setProperty("role", "warning");
  warnings_->setWordWrap(true);
  warnings_->setMargin(8);
  auto* hint = new ElidedLabel("muted");
  hint->setText(tr("Drag a handle. Shift+drag selects several."));
  QHBoxLayout* header = nullptr;
  QWidget* pane = column({headerBar(tr("Curve"), &header), plot_, warnings_});
  header->addWidget(hint, 1);
  for (const char* name : {"snap", "logAxis", "fitSchedule"}) header->addWidget(toolButton(action(name)));
  return pane;
}

QWidget* ScheduleWorkspace::createFormPane() {
  QWidget* content = column({new ScheduleForm(document_)});
  auto* stack = qobject_cast<QBoxLayout*>(content->layout());
  stack->addWidget(new PointsPanel(document_, {action("addPoint"), action("deletePoint")}), 1);
  stack->addStretch();
  auto* scroll = new QScrollArea;
  scroll->setFrameShape(QFrame::NoFrame);
  scroll->setWidgetResizable(true);
  scroll->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  scroll->setWidget(content);

  auto* convert = new QPushButton(tr("Turn Into a Map"));
  convert->setObjectName("mapButton");
  connect(convert, &QPushButton::clicked, this, &ScheduleWorkspace::turnIntoMap);
  tolerance_->setObjectName("mapTolerance");
  tolerance_->setAccessibleName(tr("Tolerance in percent"));
  tolerance_->setToolTip(tr("How far the map may be from each value of the run. 0 is exact."));
  auto* footer = new QFrame;
  footer->setProperty("role", "footer");
  auto* row = new QHBoxLayout(footer);
  for (QWidget* part :
       std::initializer_list<QWidget*>{convert, plainLabel(tr("within")), tolerance_, plainLabel("%")})
    row->addWidget(part);
  return column({headerBar(tr("Settings")), scroll, footer});
}

void ScheduleWorkspace::updateActions() {
  const bool hasPoints = document_.part().kind().points != ScheduleKind::Points::None;
  const bool isFromDl4j = std::ranges::any_of(
      document_.set().entries, [](const NamedSchedule& entry) { return !entry.pointer.empty(); });
  const bool hasOthers = document_.set().entries.size() > 1;
  for (const auto& [name, isEnabled] : {std::pair("addPoint", hasPoints),
                                        {"copyPoints", hasPoints},
                                        {"deletePoint", document_.canRemovePoints()},
                                        {"removeSchedule", hasOthers},
                                        {"copyToSameRole", hasOthers},
                                        {"saveDl4jCopy", isFromDl4j}}) {
    action(name)->setEnabled(isEnabled);
  }
  emit summaryChanged();
}

void ScheduleWorkspace::showWarnings() {
  constexpr qsizetype kMostShown = 4;
  const QString place =
      document_.schedule().unit() == ScheduleUnit::Epoch ? tr("Epoch %1: ") : tr("Iteration %1: ");
  QStringList lines;
  for (const ScheduleWarning& warning : plot_->warnings())
    lines << (warning.position ? place.arg(qt(formatCount(std::llround(*warning.position)))) : QString()) +
                 qt(warning.text);
  warnings_->setText(lines.mid(0, kMostShown).join('\n'));
  warnings_->setVisible(!lines.isEmpty());
}

void ScheduleWorkspace::turnIntoMap() {
  converting_.start(
      tr("Making a map"), [this, text = tolerance_->text().remove('%'), source = document_.schedule(),
                           run = document_.run()](const Progress& progress) {
        return [this, source, map = toMapSchedule(source, run, typedNumber(text) / 100, progress)] {
          if (document_.schedule() != source)
            return emit failed(tr("The schedule changed meanwhile, so it was not turned into a map."));
          document_.showPart({});
          document_.editEntry(tr("Turn Into a Map"), [&](NamedSchedule& entry) { entry.schedule = map; });
        };
      });
}

void ScheduleWorkspace::exportPicture(const QString& path) {
  try {
    plot_->saveAsPicture(toPath(path));
    emit exported(path);
  } catch (const Error& error) {
    emit failed(qt(error.what()));
  }
}

QString ScheduleWorkspace::documentName() const {
  return files_.path().isEmpty() ? tr("Untitled schedule") : QFileInfo(files_.path()).fileName();
}

QString ScheduleWorkspace::summary() const {
  const Schedule& schedule = document_.schedule();
  const TrainingRun& run = document_.run();
  const auto valueAt = [&](std::int64_t iteration) {
    return qt(formatNumber(roundToDigits(run.valueOf(schedule, iteration), 4)));
  };
  QStringList parts{qt(schedule.kind().name)};
  if (schedule.kind().hasPointValues()) parts << qt(formatCount(std::ssize(schedule.points()), "point"));
  parts << tr("Starts at %1, ends at %2").arg(valueAt(0), valueAt(run.steps - 1));
  return parts.join("      ");
}

}  // namespace gw

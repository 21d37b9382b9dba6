#include "ui/schedule/schedule_workspace.h"

#include <QBoxLayout>
#include <QClipboard>
#include <QFileInfo>
#include <QGuiApplication>
#include <QLineEdit>
#include <QPushButton>
#include <QScrollArea>
#include <QSplitter>
#include <QStackedLayout>
#include <QToolButton>

#include "core/base/text.h"
#include "core/schedule/code_export.h"
#include "core/schedule/editing.h"
#include "ui/common/text.h"
#include "ui/common/typed_numbers.h"
#include "ui/common/widgets.h"
#include "ui/schedule/fit_panel.h"
#include "ui/schedule/loss_menu.h"
#include "ui/schedule/network_panel.h"
#include "ui/schedule/points_panel.h"
#include "ui/schedule/run_form.h"
#include "ui/schedule/schedule_form.h"
#include "ui/schedule/schedule_list.h"
#include "ui/schedule/schedule_plot.h"

namespace gw {

ScheduleWorkspace::ScheduleWorkspace()
    : files_(document_, *this),
      plot_(new SchedulePlot(document_)),
      actions_(*this, document_, files_, *plot_),
      fits_(new FitPanel(document_, *plot_)),
      loss_(new LossMenu(*plot_, *this)),
      warnings_(new ElidedLabel("")),
      tolerance_(new QLineEdit("1")) {
  connect(actions_.turnIntoMap, &QAction::triggered, this, &ScheduleWorkspace::turnIntoMap);
  connect(actions_.copyAsCode, &QAction::triggered, this, &ScheduleWorkspace::copyAsCode);
  connectFitting();
  actions_.view << loss_->menuAction();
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
  for (const Job* job : {&converting_, &fits_->job(), &loss_->job()})
    connect(job, &Job::failed, this, &Workspace::failed);
  connect(&document_, &ScheduleDocument::remarked, this, &Workspace::warned);
  connect(plot_, &SchedulePlot::warningsChanged, this, &ScheduleWorkspace::showWarnings);
  updateActions();
  showWarnings();
}

ScheduleWorkspace::~ScheduleWorkspace() {
  history().disconnect(this);
  delete loss_;
  delete page_;  // Its widgets read the document, which as a member would go first.
}

QList<Job*> ScheduleWorkspace::jobs() {
  return files_.jobs() << &converting_ << &fits_->job() << &loss_->job();
}

void ScheduleWorkspace::showEvent(QShowEvent* /*event*/) {
  loss_->refresh();
}

void ScheduleWorkspace::connectFitting() {
  connect(actions_.sketch, &QAction::toggled, plot_, &SchedulePlot::setSketching);
  connect(plot_, &SchedulePlot::sketched, this, [this](const std::vector<SchedulePoint>& points) {
    actions_.sketch->setChecked(false);
    fits_->fitSketch(points);
  });
  connect(actions_.fitKind, &QAction::triggered, fits_, &FitPanel::fitCurrent);
  connect(actions_.fitLog, &QAction::triggered, this, [this] {
    askToOpen(this, tr("Fit a Logged Rate"), tr("Tables (*.csv *.tsv);;All files (*)"),
              [this](const QString& path) { fits_->fitLog(path); });
  });
}

QWidget* ScheduleWorkspace::createListPane() {
  auto* list = new ScheduleList(document_);
  list->addActions({actions_.duplicate, actions_.remove, actions_.copyToSameRole});
  QHBoxLayout* header = nullptr;
  QWidget* pane =
      column({headerBar(tr("Schedules"), &header), list, headerBar(tr("Run")), new RunForm(document_)});
  QToolButton* presets = toolButton(actions_.addPreset);
  presets->setPopupMode(QToolButton::InstantPopup);
  header->addStretch();
  header->addWidget(presets);
  header->addWidget(toolButton(actions_.remove));
  return pane;
}

QWidget* ScheduleWorkspace::createPlotPane() {
  plot_->setContextMenuPolicy(Qt::ActionsContextMenu);
  plot_->addActions({actions_.addPoint, actions_.deletePoints, actions_.copyPoints, actions_.copyAsCode,
                     actions_.pastePoints, separator(this), actions_.sketch, actions_.fitKind, actions_.fit,
                     actions_.exportPicture});
  warnings_->setObjectName("scheduleWarnings");
  auto* hint = new ElidedLabel("muted");
  const auto showHint = [hint](bool sketches) {
    hint->setText(sketches ? tr("Draw the curve, or a stretch of it.")
                           : tr("Drag a handle. Shift+drag selects several."));
  };
  showHint(false);
  connect(actions_.sketch, &QAction::toggled, hint, showHint);
  QHBoxLayout* header = nullptr;
  // Always there and always one line, so that a warning does not move the handles.
  footer_ = new QFrame;
  footer_->setProperty("role", "footer");
  footer_->setFixedHeight(26);
  remarks_ = new QStackedLayout(footer_);
  for (QLabel* remark : std::initializer_list<QLabel*>{hint, warnings_}) {
    remark->setContentsMargins(10, 0, 10, 0);
    remarks_->addWidget(remark);
  }
  QWidget* pane = column({headerBar(tr("Curve"), &header), plot_, footer_});
  header->addStretch();
  for (QAction* action :
       {actions_.sketch, loss_->menuAction(), actions_.snap, actions_.logAxis, actions_.fit}) {
    QToolButton* button = toolButton(action);
    button->setPopupMode(QToolButton::InstantPopup);
    header->addWidget(button);
  }
  QSplitter* rows =
      splitter("scheduleRows", Qt::Vertical,
               {pane, new NetworkPanel(document_, {actions_.copyToSameRole, actions_.saveDl4jCopy})});
  rows->setSizes({3000, 1200});
  return rows;
}

QWidget* ScheduleWorkspace::createFormPane() {
  QWidget* content = column({new ScheduleForm(document_)});
  auto* stack = qobject_cast<QBoxLayout*>(content->layout());
  stack->addWidget(new PointsPanel(document_, {actions_.addPoint, actions_.deletePoints}), 1);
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
  return column({fits_, headerBar(tr("Settings")), scroll, footer});
}

void ScheduleWorkspace::updateActions() {
  actions_.update();
  emit summaryChanged();
}

void ScheduleWorkspace::showWarnings() {
  const QString place =
      document_.schedule().unit() == ScheduleUnit::Epoch ? tr("Epoch %1: ") : tr("Iteration %1: ");
  QStringList lines;
  for (const ScheduleWarning& warning : plot_->warnings())
    lines << (warning.position ? place.arg(qt(formatCount(std::llround(*warning.position)))) : QString()) +
                 qt(warning.text);
  warnings_->setText((lines.size() > 1 ? tr("%1 warnings. ").arg(lines.size()) : QString()) +
                     lines.join("  "));
  warnings_->setToolTip(plainToolTip(lines.join('\n')));
  remarks_->setCurrentIndex(lines.isEmpty() ? 0 : 1);
  setRole(*footer_, lines.isEmpty() ? "footer" : "notice");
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

void ScheduleWorkspace::copyAsCode() {
  converting_.start(tr("Copying"),
                    [this, schedule = document_.schedule(), run = document_.run()](const Progress& progress) {
                      Notes notes;
                      const std::string code = formatConstructorCall(schedule, run, notes, progress);
                      return [this, code, notes] {
                        QGuiApplication::clipboard()->setText(qt(code));
                        if (!notes.empty()) emit warned(qt(notes.front()));
                      };
                    });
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

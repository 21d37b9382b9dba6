#include "ui/schedule/schedule_workspace.h"

#include <algorithm>
#include <cmath>

#include <QAction>
#include <QComboBox>
#include <QFileInfo>
#include <QHBoxLayout>
#include <QHeaderView>
#include <QLabel>
#include <QMessageBox>
#include <QSplitter>
#include <QTableView>
#include <QToolButton>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/schedule/nd4j_json.h"
#include "ui/common/icons.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/schedule/point_table_model.h"
#include "ui/schedule/schedule_plot.h"

namespace gw {

ScheduleWorkspace::ScheduleWorkspace()
    : plot_(new SchedulePlot(document_)), table_(rowTable("points")), unit_(new QComboBox) {
  createActions();
  QSplitter* columns = splitter("scheduleColumns", Qt::Horizontal, {createPlotPane(), createTablePane()});
  columns->setStretchFactor(0, 1);
  columns->setSizes({900, 262});
  page_ = columns;
  auto* layout = new QHBoxLayout(this);
  layout->setContentsMargins(0, 0, 0, 0);
  layout->addWidget(page_);
  setFocusProxy(plot_);

  connect(&document_, &ScheduleDocument::changed, this, &ScheduleWorkspace::showDocument);
  connect(&document_, &ScheduleDocument::changed, this, &Workspace::messageOutdated);
  connect(&document_, &ScheduleDocument::selectionChanged, this, &ScheduleWorkspace::showDocument);
  connect(&document_, &ScheduleDocument::refused, this, &Workspace::failed);
  connect(&history(), &QUndoStack::cleanChanged, this, &Workspace::summaryChanged);
  connect(&opening_, &Job::failed, this, &Workspace::failed);
  showDocument();
}

ScheduleWorkspace::~ScheduleWorkspace() {
  history().disconnect(this);
  delete page_;  // Its widgets read the document, which as a member would go first.
}

void ScheduleWorkspace::createActions() {
  add_ = makeAction(this, "addPoint", tr("&Add Point"), Qt::Key_Insert,
                    [this] { document_.addPointAfterSelection(); });
  add_->setIcon(icon("add"));
  remove_ = makeAction(this, "deletePoint", tr("&Delete Point"), QKeySequence::Delete,
                       [this] { document_.removeSelectedPoint(); });
  remove_->setIcon(icon("remove"));
  QAction* fit = makeAction(this, "fitSchedule", tr("&Fit"), Qt::Key_F, [this] { plot_->fit(); });
  actions_ = {
      .file = {makeAction(this, "newSchedule", tr("&New Schedule"), QKeySequence::New,
                          [this] { settleEdits([this] { document_.replace(starterSchedule(), {}); }); }),
               makeAction(this, "saveSchedule", tr("&Save Schedule"), QKeySequence::Save,
                          [this] { save(false); }),
               makeAction(this, "saveScheduleAs", tr("Save Schedule &As…"), Qt::CTRL | Qt::SHIFT | Qt::Key_S,
                          [this] { save(true); })},
      .edit = {add_, remove_},
      .view = {fit}};
  for (QWidget* view : std::initializer_list<QWidget*>{plot_, table_}) {
    view->setContextMenuPolicy(Qt::ActionsContextMenu);
    view->addActions({add_, remove_, fit});
  }
}

QWidget* ScheduleWorkspace::createPlotPane() {
  unit_->setObjectName("scheduleUnit");
  unit_->addItems({tr("By iteration"), tr("By epoch")});
  unit_->setToolTip(tr("The counter that positions refer to"));
  connect(unit_, &QComboBox::activated, this,
          [this](int index) { document_.setUnit(static_cast<ScheduleUnit>(index)); });
  QLabel* hint = plainLabel(tr("Drag a point to move it. Double-click to add one."), "muted");
  hint->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  hint->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
  hint->setContentsMargins(0, 0, 4, 0);

  QHBoxLayout* header = nullptr;
  QWidget* pane = column({headerBar(tr("Map schedule"), &header), plot_});
  header->addWidget(unit_);
  header->addWidget(hint, 1);
  return pane;
}

QWidget* ScheduleWorkspace::createTablePane() {
  table_->setModel(new PointTableModel(document_, table_));
  table_->horizontalHeader()->setDefaultAlignment(Qt::AlignRight | Qt::AlignVCenter);
  connect(table_->selectionModel(), &QItemSelectionModel::selectionChanged, this,
          [this](const QItemSelection& selected) {
            if (!selected.isEmpty()) document_.select(selected.first().top());
          });

  QHBoxLayout* header = nullptr;
  QWidget* pane = column({headerBar(tr("Points"), &header), table_});
  header->addStretch();
  header->addWidget(toolButton(add_));
  header->addWidget(toolButton(remove_));
  return pane;
}

void ScheduleWorkspace::showDocument() {
  unit_->setCurrentIndex(static_cast<int>(document_.schedule().unit()));
  remove_->setEnabled(document_.canRemoveSelectedPoint());
  if (const std::optional<std::size_t> row = document_.selected(); !row) {
    table_->clearSelection();
  } else if (!table_->selectionModel()->isRowSelected(static_cast<int>(*row))) {
    const int column = table_->currentIndex().isValid() ? table_->currentIndex().column() : 1;
    table_->selectionModel()->setCurrentIndex(
        table_->model()->index(static_cast<int>(*row), column),
        QItemSelectionModel::ClearAndSelect | QItemSelectionModel::Rows);
  }
  emit summaryChanged();
}

void ScheduleWorkspace::open(const QString& path) {
  opening_.start(tr("Opening %1").arg(QFileInfo(path).fileName()), [this, path](const Progress&) {
    return [this, path, schedule = loadSchedule(toPath(path))] {
      settleEdits([this, path, schedule] {
        document_.replace(schedule, path);
        emit fileOpened(path);
        const auto odd = std::ranges::find_if(
            schedule.points(), [](const SchedulePoint& point) { return !std::isfinite(point.value); });
        if (odd != schedule.points().end())
          emit warned(tr("The value at position %1 is not a finite number, so it is not plotted.")
                          .arg(odd->position));
      });
    };
  });
}

void ScheduleWorkspace::settleEdits(const std::function<void()>& proceed) {
  if (!hasUnsavedEdits()) return proceed();
  auto* question = new QMessageBox(QMessageBox::Question, tr("Unsaved Schedule"),
                                   tr("Save the changes to “%1”?").arg(documentName()),
                                   QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel, this);
  question->setTextFormat(Qt::PlainText);
  question->setAttribute(Qt::WA_DeleteOnClose);
  connect(
      question, &QMessageBox::finished, this,
      [this, proceed](int answer) {
        if (answer == QMessageBox::Save) save(false, proceed);
        if (answer == QMessageBox::Discard) proceed();
      },
      Qt::QueuedConnection);
  question->open();
}

void ScheduleWorkspace::save(bool askWhere, const std::function<void()>& then) {
  const auto write = [this, then](const QString& path) {
    try {
      document_.saveAs(path);
    } catch (const Error& error) {
      return emit failed(qt(error.what()));
    }
    emit summaryChanged();
    emit fileSaved(path);
    if (then) then();
  };
  const QString path = document_.path();
  if (!askWhere && !path.isEmpty()) return write(path);
  askToSave(this, tr("Save Schedule"), tr("ND4J schedules (*.json)"), path.isEmpty() ? "schedule.json" : path,
            write);
}

QString ScheduleWorkspace::documentName() const {
  return document_.path().isEmpty() ? tr("Untitled schedule") : QFileInfo(document_.path()).fileName();
}

QString ScheduleWorkspace::summary() const {
  const std::vector<SchedulePoint>& points = document_.schedule().points();
  return tr("%1      The last value holds from %2 on")
      .arg(qt(formatCount(std::ssize(points), "point")),
           (document_.schedule().unit() == ScheduleUnit::Epoch ? tr("epoch %1") : tr("iteration %1"))
               .arg(qt(formatCount(points.back().position))));
}

}  // namespace gw

#include "ui/schedule/schedule_actions.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QMenu>

#include "core/base/error.h"
#include "core/schedule/presets.h"
#include "ui/common/icons.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/schedule/schedule_files.h"
#include "ui/schedule/schedule_plot.h"

namespace gw {

ScheduleActions::ScheduleActions(Workspace& workspace, ScheduleDocument& document, ScheduleFiles& files,
                                 SchedulePlot& plot)
    : ActionSet(workspace) {
  createFileMenu(workspace, files, plot);
  createEditMenu(workspace, document);
  createViewMenu(plot);
}

void ScheduleActions::createFileMenu(Workspace& workspace, ScheduleFiles& files, SchedulePlot& plot) {
  add(file, "newSchedule", tr("&New Schedule"), QKeySequence::New, [&] { files.startNew(); });
  addFromFile = add(file, "addFromFile", tr("Add &From File…"), Qt::CTRL | Qt::SHIFT | Qt::Key_O,
                    [&] { files.askToAdd(); });
  fitLog = add(file, "fitLog", tr("Fit a &Logged Rate…"), Qt::CTRL | Qt::SHIFT | Qt::Key_K, [] {});
  add(file, "saveSchedule", tr("&Save"), QKeySequence::Save, [&] { files.save(); });
  add(file, "saveScheduleAs", tr("Save Schedules &As…"), Qt::CTRL | Qt::SHIFT | Qt::Key_S,
      [&] { files.askToSaveAs(); });
  add(file, "chooseNetwork", tr("Give to a DL4J Net&work…"), {}, [&] { files.askForNetwork(); });
  saveDl4jCopy = add(file, "saveDl4jCopy", tr("Save &DL4J Copy…"), {}, [&] { files.askToSaveDl4jCopy(); });
  saveDl4jCopy->setIconText(tr("Save Copy…"));
  add(file, "exportSchedule", tr("&Export Schedule…"), Qt::CTRL | Qt::Key_E, [&] { files.askToExport(); });
  exportPicture = add(file, "exportPlot", tr("Export &Picture…"), Qt::CTRL | Qt::Key_P, [&] {
    askToSave(&workspace, tr("Export Picture"), pictureFilters(), files.suggestedPath(".svg"),
              FileRole::Export, [&](const QString& path) {
                try {
                  plot.saveAsPicture(toPath(path));
                  emit workspace.exported(path);
                } catch (const Error& error) {
                  emit workspace.failed(qt(error.what()));
                }
              });
  });
}

void ScheduleActions::createEditMenu(Workspace& workspace, ScheduleDocument& document) {
  const auto hasPoints = [&] { return document.hasPoints(); };
  const auto hasOthers = [&] { return document.set().entries.size() > 1; };
  copyPoints = add(
      edit, "copyPoints", tr("&Copy Points"), QKeySequence::Copy,
      [&] { QGuiApplication::clipboard()->setText(document.pointsAsText()); }, hasPoints);
  copyAsCode = add(edit, "copyAsCode", tr("Copy as C&ode"), Qt::CTRL | Qt::SHIFT | Qt::Key_C, [] {});
  pastePoints = add(edit, "pastePoints", tr("&Paste Points or Code"), QKeySequence::Paste,
                    [&] { document.paste(QGuiApplication::clipboard()->text()); });
  add(edit, "selectHandles", tr("Select A&ll"), QKeySequence::SelectAll, [&] {
    std::set<HandleId> all;
    for (const Handle& handle : handlesOf(document.schedule(), document.length())) all.insert(handle.id);
    document.select(std::move(all));
  });
  addPoint = add(
      edit, "addPoint", tr("&Add Point"), Qt::Key_Insert, [&] { document.addPointAfterSelection(); },
      hasPoints);
  addPoint->setIcon(icon("add"));
  deletePoints = add(
      edit, "deletePoint", tr("&Delete Points"), QKeySequence::Delete, [&] { document.removePoints(); },
      [&] { return document.canRemovePoints(); });
  deletePoints->setIcon(icon("remove"));
  edit << separator(&workspace);

  auto* presets = new QMenu(tr("Add Sc&hedule"), &workspace);
  presets->setObjectName("presets");
  presets->setIcon(icon("add"));
  const std::vector<NamedSchedule> examples = schedulePresets({});
  for (std::size_t index = 0; index < examples.size(); ++index)
    presets->addAction(qt(examples[index].name), &workspace, [&document, index] {
      document.addSchedule(presetFor(document.set(), index, document.schedule().unit()));
    });
  presets->addSeparator();
  presets->addAction(addFromFile);
  addPreset = edit.emplace_back(presets->menuAction());
  duplicate = add(edit, "duplicateSchedule", tr("Dupl&icate Schedule"), Qt::CTRL | Qt::Key_D,
                  [&] { document.addSchedule(document.entry()); });
  remove = add(
      edit, "removeSchedule", tr("Remo&ve Schedule"), Qt::SHIFT | Qt::Key_Delete,
      [&] { document.removeSchedule(); }, hasOthers);
  remove->setIcon(icon("remove"));
  copyToSameRole = add(
      edit, "copyToSameRole", tr("Use for All With &This Role"), Qt::CTRL | Qt::Key_R,
      [&] { document.copyToSameRole(); },
      [&document, hasOthers] { return hasOthers() || document.network(); });
  copyToSameRole->setIconText(tr("All Layers"));
  sketch = add(edit, "sketch", tr("S&ketch"), Qt::Key_S, [] {});
  sketch->setCheckable(true);
  // Elsewhere the letter searches a list.
  sketch->setShortcutContext(Qt::WidgetShortcut);
  sketch->setToolTip(tr("Draw the curve with the mouse, and get the schedules that come closest (S)"));
  fitKind = add(edit, "fitKind", tr("Fi&nd the Closest Kind"), Qt::CTRL | Qt::Key_K, [] {});
  turnIntoMap = add(edit, "turnIntoMap", tr("Turn Into a &Map"), Qt::CTRL | Qt::Key_M, [] {});
}

void ScheduleActions::createViewMenu(SchedulePlot& plot) {
  fit = add(view, "fitSchedule", tr("&Fit"), Qt::Key_F, [&] { plot.fit(); });
  add(view, "zoomScheduleIn", tr("Zoom &In"), QKeySequence::ZoomIn,
      [&] { plot.zoomBy(1.5, plot.plotArea().center().x()); });
  add(view, "zoomScheduleOut", tr("Zoom &Out"), QKeySequence::ZoomOut,
      [&] { plot.zoomBy(1 / 1.5, plot.plotArea().center().x()); });
  logAxis = add(view, "logAxis", tr("&Log Axis"), Qt::CTRL | Qt::Key_L,
                [&] { plot.setLogarithmic(logAxis->isChecked()); });
  logAxis->setCheckable(true);
  snap = add(view, "snap", tr("S&nap"), Qt::CTRL | Qt::Key_G, [&] { plot.setSnapping(snap->isChecked()); });
  snap->setCheckable(true);
  snap->setChecked(true);
}

}  // namespace gw

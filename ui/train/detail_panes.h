#pragma once

#include "ui/train/run_control.h"
#include "ui/train/train_setup.h"

class QWidget;

/// What stands to the right of the charts.
namespace gw {

/// Each run can be renamed, hidden and selected.
QWidget* runList(RunControl& runs);
/// The layers with the size of their last update. Unticking one freezes it.
QWidget* layerList(TrainSetup& setup, const RunControl& runs);
QWidget* dataPreview(const TrainSetup& setup);
/// A table's columns, each with a menu for its role and its kind. It hides itself for other data.
QWidget* columnList(TrainSetup& setup, const RunControl& runs);
QWidget* workerTable(const RunControl& runs);

}  // namespace gw

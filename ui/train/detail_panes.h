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
QWidget* workerTable(const RunControl& runs);
QWidget* nearestWords(const RunControl& runs);

}  // namespace gw

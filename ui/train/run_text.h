#pragma once

#include <QColor>

#include "ui/train/run_record.h"

namespace gw {

QColor colorOf(const RunRecord& run);
QString stateTextOf(const RunRecord& run);
/// "Step 1,200 of 9,380, epoch 2, 12 s left"
QString progressTextOf(const RunRecord& run);
/// "Loss 0.31, validation accuracy 88.2%"
QString scoreTextOf(const RunRecord& run);
/// "0.31, 88.2% at epoch 7"
QString bestTextOf(const RunRecord& run);
QString percentText(double share);

}  // namespace gw

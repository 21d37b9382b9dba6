#pragma once

#include "ui/train/train_setup.h"

class QWidget;

namespace gw {

QWidget* networkForm(TrainSetup& setup);
QWidget* regularizationForm(TrainSetup& setup);
QWidget* workersForm(TrainSetup& setup);
QWidget* wordsForm(TrainSetup& setup);

}  // namespace gw

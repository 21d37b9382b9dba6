#pragma once

#include "ui/train/train_setup.h"

class QWidget;

namespace gw {

QWidget* networkForm(TrainSetup& setup);
QWidget* imagesForm(TrainSetup& setup);
QWidget* rareSettingsForm(TrainSetup& setup);
QWidget* wordsForm(TrainSetup& setup);

}  // namespace gw

#pragma once

#include <vector>

#include <QString>

#include "core/project/model_choices.h"

namespace gw {

/// A sample with the choices that show one stage at work.
struct Tour {
  /// Of its card, so that tests can find it.
  const char* name;
  QString title;
  QString description;
  ModelChoices choices;
};

const std::vector<Tour>& tours();

}  // namespace gw

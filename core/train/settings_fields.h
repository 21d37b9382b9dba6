#pragma once

#include "core/base/json_fields.h"
#include "core/train/settings.h"

namespace gw {

/// As checkpoints and projects store them.
inline void describe(JsonFields& fields, TrainingSettings& settings) {
  fields.choice("loss", settings.loss, kLossNames);
  fields.value("updater", settings.updater);
  fields.value("batch", settings.batch);
  fields.value("epochs", settings.epochs);
  fields.value("seed", settings.seed);
  fields.value("shuffle", settings.shuffles);
  fields.value("validation", settings.validation);
  fields.value("threads", settings.threads);
  fields.value("workers", settings.workers);
  fields.choice("sharing", settings.sharing, kUpdateSharingNames);
  fields.value("l1", settings.l1);
  fields.value("l2", settings.l2);
  fields.value("clip_norm", settings.clipNorm);
  fields.value("clip_value", settings.clipValue);
  fields.value("frozen", settings.frozen);
  fields.value("reinitialize", settings.reinitializes);
  fields.value("standardize", settings.standardizes);
}

}  // namespace gw

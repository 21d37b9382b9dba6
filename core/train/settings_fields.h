#pragma once

#include "core/base/json_fields.h"
#include "core/train/loop/metrics.h"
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
  fields.value("patience", settings.patience);
  fields.object("plateau", [&](JsonFields& inner) {
    inner.value("patience", settings.plateau.patience);
    inner.value("factor", settings.plateau.factor);
    inner.value("threshold", settings.plateau.threshold);
    inner.value("cooldown", settings.plateau.cooldown);
    inner.value("min_lr", settings.plateau.leastRate);
  });
  fields.object("images", [&](JsonFields& inner) {
    inner.value("mean", settings.images.mean);
    inner.value("std", settings.images.deviation);
    inner.value("flip", settings.images.flips);
    inner.value("crop", settings.images.cropPadding);
  });
}

inline void describeBest(JsonFields& outer, std::optional<BestEpoch>& best) {
  BestEpoch stored = best.value_or(BestEpoch());
  outer.object("best", [&](JsonFields& fields) {
    fields.value("steps", stored.step);
    fields.value("epoch", stored.epoch);
    fields.value("loss", stored.score.loss);
    fields.value("accuracy", stored.score.accuracy);
    fields.value("r2", stored.score.r2);
  });
  if (stored.step > 0) best = stored;
}

}  // namespace gw

#pragma once

#include <QString>

#include "core/stages/pipeline.h"

namespace gw {

/// A rule's title, given its name.
QString titleOfRule(const std::string& name);

/// "Rewrite", "Edit" or "Difference".
QString nounOfEntries(const StagedModel& staged);

/// The node's or the weight's name.
QString subjectOf(const Model& model, const Rewrite& rewrite);

/// "Conv + BatchNormalization → Conv", "Shape → weight", or just what went.
QString effectOf(const Model& model, const Rewrite& rewrite);

}  // namespace gw

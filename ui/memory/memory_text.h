#pragma once

#include <QString>

#include "core/stages/memory_study.h"
#include "core/stages/recipe.h"

/// How the Memory workspace words a plan.
namespace gw {

QString titleOf(Strategy strategy);
QString titleOf(RuntimeKind runtime);
/// As it differs from the recipe: "Without views", "Original model".
QString titleOf(Alternative alternative, const MemoryRecipe& recipe, StageId stage);
QString titleOfModel(bool isOriginal, StageId stage);

/// Several lines: its name, type, size, place and lifetime.
QString describeTensor(const MappedPlan& planned, std::size_t tensor);
/// "Step 12: Conv '/layer1/Conv'"
QString describeStep(const MappedPlan& planned, std::int64_t step);
/// "Fits, 2 KiB to spare", "3 KiB over"
QString verdictOn(const Plan& plan, std::int64_t budget, std::int64_t scratch);
/// "Arena 24 KiB", with what is unplanned.
QString summaryOf(const Plan& plan);

}  // namespace gw

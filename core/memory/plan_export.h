#pragma once

#include "core/memory/plan.h"

namespace gw {

/// What an export says besides the plan.
struct PlanContext {
  /// Null for a buffer list.
  const Model* model = nullptr;
  /// "bert.onnx at batch = 1"
  std::string subject;
  /// Nothing unless a run measured it.
  std::optional<std::int64_t> scratchBytes;
};

inline constexpr int kPlanFormatVersion = 1;

std::string formatPlanJson(const Plan& plan, const PlanContext& context);
/// Its macros start with `prefix`, made into an identifier.
std::string formatPlanHeader(const Plan& plan, const PlanContext& context, std::string_view prefix);

}  // namespace gw

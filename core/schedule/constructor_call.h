#pragma once

#include "core/schedule/schedule_set.h"

namespace gw {

/// Whether the text has a scheduler's name before a bracket, and so is meant as a call.
bool mentionsConstructor(std::string_view text);

/// The call of a constructor of PyTorch, Transformers or ND4J, with literal arguments. Python's do not hold
/// the optimizer's rate or how often they step: a comment may, as "# lr=0.1, every epoch", and otherwise
/// those of `like` are taken. Errors name line and column.
Schedule parseConstructorCall(std::string_view text, Notes& notes,
                              const std::optional<Schedule>& like = std::nullopt);

}  // namespace gw

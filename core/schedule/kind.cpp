#include "core/schedule/kind.h"

#include <algorithm>
#include <cmath>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/schedule/kinds/kinds.h"

namespace gw {

bool Parameter::isOptional() const {
  return fallback && std::isnan(*fallback);
}

Parameter Parameter::orElse(double value) const {
  Parameter parameter = *this;
  parameter.fallback = value;
  return parameter;
}

std::optional<std::size_t> ScheduleKind::indexOf(std::string_view parameter) const {
  const auto found = std::ranges::find(parameters, parameter, &Parameter::name);
  return found == parameters.end() ? std::nullopt : std::optional<std::size_t>(found - parameters.begin());
}

std::span<const ScheduleKind> scheduleKinds() {
  static const std::vector<ScheduleKind> kKinds = [] {
    std::vector<ScheduleKind> all;
    for (const auto family : {kinds::drawn, kinds::nd4j, kinds::pytorch, kinds::chained, kinds::transformers})
      std::ranges::move(family(), std::back_inserter(all));
    return all;
  }();
  return kKinds;
}

const ScheduleKind* findKind(std::string_view name) {
  const auto found = std::ranges::find(scheduleKinds(), lowerCase(name),
                                       [](const ScheduleKind& kind) { return lowerCase(kind.name); });
  return found == scheduleKinds().end() ? nullptr : &*found;
}

const ScheduleKind& kindNamed(std::string_view name) {
  const ScheduleKind* kind = findKind(name);
  if (!kind) fail("there is no kind of schedule called '{}'", name);
  return *kind;
}

}  // namespace gw

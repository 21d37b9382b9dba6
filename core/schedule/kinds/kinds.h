#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/schedule/schedule.h"

/// One file per family, and the shorthand that they declare their kinds in.
namespace gw::kinds {

std::vector<ScheduleKind> drawn();
std::vector<ScheduleKind> nd4j();
std::vector<ScheduleKind> pytorch();
std::vector<ScheduleKind> chained();
std::vector<ScheduleKind> transformers();

using Family = ScheduleKind::Family;
using Type = Parameter::Type;
using Warning = std::optional<ScheduleWarning>;

inline Parameter level(std::string_view name, std::string_view label, double example = kExamplePeak) {
  return {name, label, Type::Level, example};
}

inline Parameter length(std::string_view name, std::string_view label, double example, double least = 1) {
  return {name, label, Type::Length, example, least, kLastPosition};
}

inline Parameter number(std::string_view name, std::string_view label, double example, double least = 0,
                        double most = HUGE_VAL) {
  return {name, label, Type::Number, example, least, most};
}

/// The first is the default.
inline Parameter choice(std::string_view name, std::string_view label,
                        std::vector<std::string_view> choices) {
  return {name, label, Type::Choice, 0, 0, static_cast<double>(choices.size()) - 1, 0, std::move(choices)};
}

inline Parameter flag(std::string_view name, std::string_view label, bool fallback) {
  return {name, label, Type::Flag, fallback ? 1.0 : 0.0, 0, 1, fallback ? 1.0 : 0.0};
}

/// Falls from 1 to 0 as the share goes from 0 to 1.
inline double halfCosine(double share) {
  return (1 + std::cos(std::numbers::pi * share)) / 2;
}

inline double atStart(const Schedule& /*schedule*/, double /*run*/) {
  return 0;
}

inline double atHalfRun(const Schedule& /*schedule*/, double run) {
  return std::floor(run / 2);
}

/// The position, or the level, that the parameter with that index holds.
template <std::size_t Index>
double at(const Schedule& schedule, double /*run*/) {
  return schedule.numbers()[Index];
}

template <std::size_t Index>
double valueOf(const Schedule& schedule) {
  return schedule.numbers()[Index];
}

}  // namespace gw::kinds

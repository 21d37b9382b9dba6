#include "core/schedule/handles.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>

#include "core/base/text.h"

namespace gw {
namespace {

double levelOf(const Schedule& part, const HandleRule& rule, double run) {
  return rule.level ? rule.level(part) : part.valueAt(std::max(rule.position(part, run), 0.0));
}

/// The number nearest to `start` for which `measure` gives `wanted`, or else the one that comes closest.
double solve(const std::function<double(double)>& measure, double wanted, double start,
             const Parameter& parameter) {
  const auto missOf = [&](double number) { return measure(number) - wanted; };
  const double startMiss = missOf(start);
  double best = start;
  double leastMiss = std::abs(startMiss);
  for (int doubling = 0; doubling < 110; ++doubling) {
    for (const double sign : {1, -1}) {
      const double stride =
          sign * std::ldexp(parameter.isWhole() ? 1 : std::max(std::abs(start), 1e-9) * 1e-12, doubling);
      double far = std::clamp(start + stride, parameter.least, parameter.most);
      const double miss = missOf(far);
      if (miss * std::copysign(1.0, startMiss) <= 0) {
        double near = start;
        for (int halving = 0; halving < 200; ++halving) {
          const double middle = (near + far) / 2;
          (missOf(middle) * std::copysign(1.0, startMiss) <= 0 ? far : near) = middle;
        }
        return far;
      }
      // A level that is only ever approached would otherwise drive the number to absurd sizes.
      if (std::abs(miss) < leastMiss && (doubling < 50 || far != start + stride)) {
        leastMiss = std::abs(miss);
        best = far;
      }
    }
  }
  return best;
}

Schedule withParameterAimed(const Schedule& part, std::string_view name, const Aim& aim,
                            const std::function<double(const Schedule&)>& measure) {
  const std::optional<std::size_t> index = part.kind().indexOf(name);
  if (!index) return part;
  const Parameter& parameter = part.kind().parameters[*index];
  const auto allowed = [&](double number) {
    return std::clamp(parameter.isWhole() ? std::round(number) : number, parameter.least, parameter.most);
  };
  const double start =
      allowed(std::isfinite(part.numbers()[*index]) ? part.numbers()[*index] : parameter.example);
  const auto numberFor = [&](double wanted) {
    return solve([&](double number) { return measure(part.withNumber(*index, allowed(number))); }, wanted,
                 start, parameter);
  };
  // Zero is approached from above, so that the slack never takes a value below it.
  const double low =
      allowed(numberFor(aim.wanted >= 0 ? std::max(aim.wanted - aim.slack, 0.0) : aim.wanted - aim.slack));
  const double high = allowed(numberFor(aim.wanted + aim.slack));
  const bool isStep = parameter.type == Parameter::Type::RealLength;
  const double number = roundestBetween(std::min(low, high), std::max(low, high));
  const bool isNothing = parameter.type == Parameter::Type::Level && std::abs(number) < 1e-30;
  return part.withNumber(*index, isNothing ? 0 : allowed(isStep ? std::round(number) : number));
}

Schedule withPointsMoved(const Schedule& part, std::vector<const HandleMove*> moves, double start) {
  std::vector<SchedulePoint> points = part.points();
  const bool hasValues = part.kind().hasPointValues();
  const double gap = hasValues ? 1 : 0;
  std::ranges::sort(moves, {}, [](const HandleMove* move) { return move->id.index; });
  // The front ones go first, so that points which move together do not block each other.
  const HandleMove& last = *moves.back();
  if (last.position && last.position->wanted - start > points.at(last.id.index).position)
    std::ranges::reverse(moves);
  for (const HandleMove* move : moves) {
    const std::size_t index = move->id.index;
    SchedulePoint& point = points.at(index);
    if (move->value) point.value = move->value->roundest();
    if (!move->position || (hasValues && point.position == 0)) continue;
    const double least = index > 0 ? points[index - 1].position + gap : (hasValues ? -kLastPosition : 0);
    const double most = index + 1 < points.size() ? points[index + 1].position - gap : kLastPosition;
    point.position = toPosition(std::clamp(std::round(move->position->roundest() - start), least, most));
  }
  return part.withPoints(std::move(points));
}

void collect(const Schedule& whole, const PartPath& path, double run, std::pair<double, double> window,
             double spacing, std::vector<Handle>& found) {
  const Schedule& part = *whole.partAt(path);
  const double start = spanOf(whole, path, run).first;
  const auto add = [&](bool isPoint, std::size_t index) {
    std::optional<Handle> handle = handleOf(whole, {path, isPoint, index}, run);
    if (handle && handle->position >= window.first && handle->position <= window.second)
      found.push_back(std::move(*handle));
  };
  for (std::size_t rule = 0; rule < part.kind().handles.size(); ++rule) add(false, rule);
  const std::size_t end = part.pointsUpTo(window.second - start);
  for (std::size_t point = part.pointsUpTo(window.first - start - 1); point < end;) {
    add(true, point);
    point = std::max(point + 1, spacing > 0 ? part.pointsUpTo(part.points()[point].position + spacing) : 0);
  }
  for (std::size_t index = 0; index < part.parts().size(); ++index) {
    PartPath inner = path;
    inner.push_back(index);
    collect(whole, inner, run, window, spacing, found);
  }
}

}  // namespace

std::pair<double, double> spanOf(const Schedule& whole, const PartPath& part, double run) {
  double start = 0;
  const Schedule* outer = &whole;
  for (const std::size_t index : part) {
    const auto [offset, length] = outer->kind().spanOfPart(*outer, index);
    start += offset;
    run = std::max(std::isfinite(length) ? length : run - offset, 1.0);
    outer = &outer->parts().at(index);
  }
  return {start, run};
}

std::optional<Handle> handleOf(const Schedule& whole, const HandleId& id, double run) {
  const Schedule* part = whole.partAt(id.part);
  if (!part || id.index >= (id.isPoint ? part->points().size() : part->kind().handles.size()))
    return std::nullopt;
  const auto [start, length] = spanOf(whole, id.part, run);
  if (id.isPoint) {
    const SchedulePoint& point = part->points()[id.index];
    if (!part->kind().hasPointValues())
      return Handle{id, "Milestone", start + point.position, part->valueAt(point.position), true, false};
    return Handle{id, "Point", start + point.position, point.value, point.position != 0, true};
  }
  const HandleRule& rule = part->kind().handles[id.index];
  const double position = rule.position(*part, length);
  if (!std::isfinite(position)) return std::nullopt;
  return Handle{id,
                rule.label,
                start + std::max(position, 0.0),
                levelOf(*part, rule, length),
                !rule.across.empty(),
                !rule.upright.empty()};
}

std::vector<Handle> handlesOf(const Schedule& whole, double run, double from, double to, double spacing) {
  std::vector<Handle> found;
  collect(whole, {}, run, {from, to}, spacing, found);
  std::ranges::stable_sort(found, {}, &Handle::position);
  return found;
}

Schedule withHandlesMoved(Schedule whole, const std::vector<HandleMove>& moves, double run) {
  std::map<PartPath, std::vector<const HandleMove*>> pointMoves;
  for (const HandleMove& move : moves) {
    if (move.id.isPoint) {
      pointMoves[move.id.part].push_back(&move);
      continue;
    }
    const std::pair<double, double> span = spanOf(whole, move.id.part, run);
    Schedule part = *whole.partAt(move.id.part);
    const HandleRule& rule = part.kind().handles.at(move.id.index);
    if (move.position) {
      part = withParameterAimed(part, rule.across, *move.position, [&](const Schedule& tried) {
        return span.first + rule.position(tried, span.second);
      });
    }
    if (move.value)
      part = withParameterAimed(part, rule.upright, *move.value,
                                [&](const Schedule& tried) { return levelOf(tried, rule, span.second); });
    whole = whole.withPart(move.id.part, part);
  }
  for (const auto& [path, own] : pointMoves)
    whole = whole.withPart(path, withPointsMoved(*whole.partAt(path), own, spanOf(whole, path, run).first));
  return whole;
}

double Aim::roundest() const {
  return roundestBetween(wanted - slack, wanted + slack);
}

double roundestBetween(double low, double high) {
  if (low <= 0 && high >= 0) return 0;
  const double middle = low / 2 + high / 2;
  if (low == high || !std::isfinite(middle)) return low;
  const double power = std::pow(10.0, std::floor(std::log10(std::abs(middle))));
  for (int digits = 0; digits < 15; ++digits) {
    for (const double step : {1.0, 0.5}) {
      const double grain = power * step / std::pow(10.0, digits);
      const double round = std::round(middle / grain) * grain;
      if (round >= low && round <= high) return std::clamp(roundToDigits(round, digits + 2), low, high);
    }
  }
  return middle;
}

}  // namespace gw

#include "core/schedule/json_document.h"

#include <cmath>

#include "core/base/text.h"

namespace gw {
namespace {

bool mayBeSchedule(const JsonObjectPlace& object) {
  if (object.path.empty()) return false;
  const std::string key = lowerCase(object.path.back());
  const bool isRegularizer = !object.isNull && (key == "l1" || key == "l2" || key == "coeff");
  return key.ends_with("schedule") || isRegularizer ||
         object.className.starts_with("org.nd4j.linalg.schedule.");
}

}  // namespace

JsonDocument::JsonDocument(std::string_view text) {
  root = parseJson(text, [this](const JsonObjectPlace& object) {
    const bool isUpdater = !object.isNull && !object.path.empty() &&
                           (object.className.starts_with("org.nd4j.linalg.learning.config.") ||
                            lowerCase(object.path.back()) == "iupdater");
    if (!isUpdater && !mayBeSchedule(object)) return;
    std::vector<Candidate>& list = isUpdater ? updaters : (object.isNull ? vacancies : candidates);
    if (std::ssize(list) == kMostSchedules)
      fail("holds more than {}, the limit", formatCount(kMostSchedules, "schedule"));
    Candidate& candidate = list.emplace_back(Candidate{Json::json_pointer(), object.begin, object.end});
    for (const std::string& step : object.path) candidate.pointer.push_back(step);
  });
}

double argumentOf(const Parameter& parameter, const Json& value) {
  if (parameter.type == Parameter::Type::Flag && value.is_boolean()) return value.get<bool>() ? 1 : 0;
  if (parameter.type != Parameter::Type::Choice) return numberOf(value, parameter.name);
  const auto choice = std::ranges::find(parameter.choices, lowerCase(textOf(&value)));
  if (choice == parameter.choices.end())
    fail("{} is {}, but must be one of: {}", parameter.name, excerptOf(value), join(parameter.choices, ", "));
  return static_cast<double>(choice - parameter.choices.begin());
}

Json jsonOf(const Parameter& parameter, double number) {
  if (std::isnan(number) && parameter.isOptional()) return nullptr;
  if (parameter.type == Parameter::Type::Flag) return number != 0;
  if (parameter.type == Parameter::Type::Choice)
    return parameter.choices.at(static_cast<std::size_t>(number));
  return parameter.isWhole() ? Json(std::llround(number)) : jsonOf(number);
}

}  // namespace gw

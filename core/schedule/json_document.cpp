#include "core/schedule/json_document.h"

#include <cmath>
#include <set>
#include <sstream>

#include "core/base/text.h"

namespace gw {
namespace {

constexpr int kMaxDepth = 100;

/// An object or an array that the parser is inside of.
struct Container {
  bool isArray;
  std::size_t begin;
  std::size_t items = 0;
  std::string key;
  std::set<std::string> keys;
};

bool mayBeSchedule(const Json& object, const std::string& key) {
  const std::string lower = lowerCase(key);
  const bool isRegularizer = lower == "l1" || lower == "l2" || lower == "coeff";
  return lower.ends_with("schedule") || isRegularizer ||
         textOf(propertyOf(object, "@class")).starts_with("org.nd4j.linalg.schedule.");
}

}  // namespace

JsonDocument::JsonDocument(std::string_view text) {
  if (trimmed(withoutByteOrderMark(text)).empty()) fail("is empty");
  std::istringstream stream{std::string(text)};
  const auto bytesRead = [&] {
    return static_cast<std::size_t>(stream.rdbuf()->pubseekoff(0, std::ios::cur, std::ios::in));
  };
  std::vector<Container> levels;
  const auto follow = [&](int depth, Json::parse_event_t event, const Json& parsed) {
    using enum Json::parse_event_t;
    if (depth > kMaxDepth) fail("nests more than {} levels deep", kMaxDepth);
    if (event == object_start || event == array_start)
      levels.push_back({event == array_start, bytesRead() - 1});
    if (event == key) levels.back().key = parsed.get<std::string>();
    // The library would let the later of two equal keys win without a word.
    if (event == key && !levels.back().keys.insert(levels.back().key).second)
      fail("gives {} twice", parsed.dump());
    if (event == object_end && levels.size() > 1 && mayBeSchedule(parsed, levels[levels.size() - 2].key)) {
      Candidate& candidate =
          candidates.emplace_back(Candidate{Json::json_pointer(), levels.back().begin, bytesRead()});
      for (const Container& outer : std::span(levels).first(levels.size() - 1))
        candidate.pointer.push_back(outer.isArray ? std::to_string(outer.items) : outer.key);
    }
    if (event == object_end || event == array_end) levels.pop_back();
    if ((event == object_end || event == array_end || event == value) && !levels.empty())
      ++levels.back().items;
    return true;
  };
  try {
    root = Json::parse(stream, follow, /*allow_exceptions=*/true, /*ignore_comments=*/true);
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();
    fail("is not valid JSON: {}", message.substr(message.find("] ") + 2));
  }
}

const Json* propertyOf(const Json& object, std::string_view name) {
  if (!object.is_object()) return nullptr;
  const std::string wanted = lowerCase(name);
  const Json* found = nullptr;
  for (auto entry = object.begin(); entry != object.end(); ++entry) {
    if (lowerCase(trimmed(entry.key())) != wanted || entry->is_null()) continue;
    if (found) fail("gives \"{}\" twice", name);
    found = &*entry;
  }
  return found;
}

std::string textOf(const Json* value) {
  return value && value->is_string() ? std::string(trimmed(value->get_ref<const std::string&>())) : "";
}

double numberOf(const Json& value, std::string_view what) {
  const std::optional<double> number = value.is_number() ? value.get<double>() : parseNumber(textOf(&value));
  if (!number) fail("{} is {}, not a number", what, value.dump().substr(0, 60));
  return *number;
}

double argumentOf(const Parameter& parameter, const Json& value) {
  if (parameter.type == Parameter::Type::Flag && value.is_boolean()) return value.get<bool>() ? 1 : 0;
  if (parameter.type != Parameter::Type::Choice) return numberOf(value, parameter.name);
  const auto choice = std::ranges::find(parameter.choices, lowerCase(textOf(&value)));
  if (choice == parameter.choices.end())
    fail("{} is {}, but must be one of: {}", parameter.name, value.dump().substr(0, 60),
         join(parameter.choices, ", "));
  return static_cast<double>(choice - parameter.choices.begin());
}

Json jsonOf(double number) {
  if (std::isnan(number)) return "NaN";
  if (std::isinf(number)) return number > 0 ? "Infinity" : "-Infinity";
  return number;
}

Json jsonOf(const Parameter& parameter, double number) {
  if (std::isnan(number) && parameter.isOptional()) return nullptr;
  if (parameter.type == Parameter::Type::Flag) return number != 0;
  if (parameter.type == Parameter::Type::Choice)
    return parameter.choices.at(static_cast<std::size_t>(number));
  return parameter.isWhole() ? Json(std::llround(number)) : jsonOf(number);
}

}  // namespace gw

#include "core/base/json_fields.h"

#include <cmath>

namespace gw {

namespace fs = std::filesystem;

std::string JsonFields::write(const Describe& describe, const fs::path& folder) {
  constexpr std::size_t kLongestLine = 100;
  JsonFields fields(nullptr, folder);
  describe(fields);
  const std::string line = join(fields.lines_, ", ");
  if (line.size() <= kLongestLine && line.find('\n') == std::string::npos) return "{" + line + "}";
  return "{\n  " + indented(join(fields.lines_, ",\n")) + "\n}";
}

std::vector<std::string> JsonFields::read(const Json& object, const Describe& describe,
                                          const fs::path& folder) {
  if (!object.is_object()) fail("it is {}, not an object", excerptOf(object));
  JsonFields fields(&object, folder);
  describe(fields);
  for (auto entry = object.begin(); entry != object.end(); ++entry) {
    if (!fields.asked_.contains(lowerCase(trimmed(entry.key())))) fields.unknown_.push_back(entry.key());
  }
  return std::move(fields.unknown_);
}

void JsonFields::object(std::string_view key, const Describe& describe) {
  if (!isReading()) return put(key, write(describe, folder_));
  if (const Json* given = take(key)) readInner(key, *given, describe);
}

void JsonFields::readInner(std::string_view key, const Json& object, const Describe& describe) {
  for (const std::string& name :
       explainFailure([&] { return jsonString(key); }, [&] { return read(object, describe, folder_); }))
    unknown_.push_back(fmt::format("{}.{}", key, name));
}

const Json* JsonFields::take(std::string_view key) {
  asked_.emplace(key);
  return propertyOf(*source_, key);
}

void JsonFields::put(std::string_view key, std::string_view json) {
  lines_.push_back(fmt::format("\"{}\": {}", key, trimmed(json)));
}

std::string JsonFields::indented(std::string_view text) {
  std::string result;
  for (const char c : text) result.append(1, c).append(c == '\n' ? 2 : 0, ' ');
  return result;
}

std::size_t JsonFields::indexOf(const std::string& name, std::string_view key,
                                std::span<const std::string_view> names) {
  const auto found = std::ranges::find(names, lowerCase(trimmed(name)));
  if (found == names.end())
    fail("\"{}\" is '{}', but must be one of: {}", key, name.substr(0, 60), join(names, ", "));
  return found - names.begin();
}

// Links among the folders are resolved, since ".." follows them. The file's own name stays: model caches link
// it to a hash.
std::string JsonFields::textOfPath(const fs::path& path) const {
  if (path.empty() || folder_.empty()) return path.string();
  std::error_code unreadable;
  const fs::path way = relative(absolute(path).parent_path(), absolute(folder_), unreadable);
  return (way.empty() ? absolute(path) : (way / path.filename()).lexically_normal()).string();
}

fs::path JsonFields::pathFrom(const std::string& text) const {
  if (text.find('\0') != std::string::npos) fail("it is {}, not a path", excerptOf(text));
  if (text.empty() || folder_.empty()) return text;
  std::error_code unreadable;
  return (weakly_canonical(absolute(folder_), unreadable) / text).lexically_normal();
}

std::string JsonFields::encode(const fs::path& path) const {
  return jsonString(textOfPath(path));
}

void JsonFields::decode(const Json& json, fs::path& path) const {
  std::string text;
  decode(json, text);
  path = pathFrom(text);
}

void JsonFields::decode(const Json& json, bool& flag) {
  const std::string word = json.is_boolean() ? json.dump() : lowerCase(textOf(&json));
  if (word != "true" && word != "false") fail("it is {}, not true or false", excerptOf(json));
  flag = word == "true";
}

void JsonFields::decode(const Json& json, std::int64_t& number) {
  if (json.is_number_unsigned() ? json.get<std::uint64_t>() <= INT64_MAX : json.is_number_integer()) {
    number = json.get<std::int64_t>();
    return;
  }
  const double given = numberOf(json, "it");
  if (given != std::floor(given) || std::abs(given) > 0x1p53)
    fail("it is {}, not a whole number that fits", excerptOf(json));
  number = static_cast<std::int64_t>(given);
}

void JsonFields::decode(const Json& json, std::uint64_t& number) {
  if (!json.is_number_unsigned()) fail("it is {}, not a whole number from 0", excerptOf(json));
  number = json.get<std::uint64_t>();
}

void JsonFields::decode(const Json& json, std::string& text) {
  if (!json.is_string()) fail("it is {}, not text", excerptOf(json));
  text = json.get<std::string>();
}

}  // namespace gw

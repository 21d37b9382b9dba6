#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>

#include <nlohmann/json.hpp>

/// JSON as people edit it: with comments, in any letter case, with numbers in quotes.
namespace gw {

using Json = nlohmann::json;

inline constexpr std::size_t kMaxJsonBytes = std::size_t{64} << 20U;

/// Where an object or a null stands, for whoever replaces its bytes and no others.
struct JsonObjectPlace {
  /// The keys and indices that lead to it.
  std::span<const std::string> path;
  std::size_t begin;
  std::size_t end;
  /// Its "@class", if it has one.
  std::string_view className;
  bool isNull = false;
};

/// Throws if a key is given twice, and refuses text past the limits before anything is built from it.
Json parseJson(std::string_view text, const std::function<void(const JsonObjectPlace&)>& onObject = {});

/// In any letter case. Null if it is absent or null, or if `object` is none.
const Json* propertyOf(const Json& object, std::string_view name);
/// Empty unless it is a string.
std::string textOf(const Json* value);
/// Also reads "NaN" and numbers in quotes. Errors say `what` it is.
double numberOf(const Json& value, std::string_view what);
/// Its start, for a message.
std::string excerptOf(const Json& value);

Json jsonOf(double number);
/// In quotes. Bytes that are not UTF-8 are replaced.
std::string jsonString(std::string_view text);

/// Throws unless `root` is of that format, in a version up to `newest`.
void requireFormat(const Json& root, std::string_view format, int newest, std::string_view noun);

}  // namespace gw

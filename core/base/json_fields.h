#pragma once

#include <algorithm>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "core/base/error.h"
#include "core/base/json.h"
#include "core/base/text.h"

namespace gw {

/// One JSON object that is being read or written. A stored format lists its fields once, in a function that
/// serves both ways. On reading, an absent field keeps its value.
class JsonFields {
 public:
  using Describe = std::function<void(JsonFields&)>;

  /// Paths are written relative to `folder`, unless that is empty.
  static std::string write(const Describe& describe, const std::filesystem::path& folder = {});
  /// Gives the keys that were not asked for.
  static std::vector<std::string> read(const Json& object, const Describe& describe,
                                       const std::filesystem::path& folder = {});

  bool isReading() const { return source_ != nullptr; }
  /// A path is stored as the way to it from the file's folder.
  std::string textOfPath(const std::filesystem::path& path) const;
  std::filesystem::path pathFrom(const std::string& text) const;

  /// A flag, a number, text or a path, or a list, set, map or optional of those.
  template <class T>
  void value(std::string_view key, T& field) {
    if (!isReading()) return put(key, encode(field));
    if (const Json* given = take(key))
      explainFailure([&] { return jsonString(key); }, [&] { decode(*given, field); });
  }

  template <class Enum>
  void choice(std::string_view key, std::optional<Enum>& field, std::span<const std::string_view> names) {
    std::optional<std::string> name;
    if (field) name = names[static_cast<std::size_t>(*field)];
    value(key, name);
    if (name) field = static_cast<Enum>(indexOf(*name, key, names));
  }

  template <class Enum>
  void choice(std::string_view key, Enum& field, std::span<const std::string_view> names) {
    std::optional<Enum> chosen = field;
    choice(key, chosen, names);
    field = *chosen;
  }

  void object(std::string_view key, const Describe& describe);

  /// `describe(fields, item)` lists the fields of each.
  template <class T, class DescribeItem>
  void objects(std::string_view key, std::vector<T>& items, std::size_t most, const DescribeItem& describe) {
    if (!isReading()) {
      const auto format = [&](const T& item) {
        return write([&, copy = item](JsonFields& fields) mutable { describe(fields, copy); }, folder_);
      };
      return put(key, items.empty() ? "[]" : "[\n  " + indented(join(items, ",\n", format)) + "\n]");
    }
    const Json* given = take(key);
    if (!given) return;
    if (!given->is_array() || given->size() > most)
      fail("\"{}\" must be a list of up to {}", key, formatCount(static_cast<std::int64_t>(most)));
    for (const Json& item : *given)
      readInner(key, item, [&](JsonFields& fields) { describe(fields, items.emplace_back()); });
  }

  /// For a part with a reader and a writer of its own. `take` gives null if it is absent.
  const Json* take(std::string_view key);
  void put(std::string_view key, std::string_view json);

 private:
  JsonFields(const Json* source, std::filesystem::path folder)
      : source_(source), folder_(std::move(folder)) {}

  static std::string indented(std::string_view text);
  static std::size_t indexOf(const std::string& name, std::string_view key,
                             std::span<const std::string_view> names);
  void readInner(std::string_view key, const Json& object, const Describe& describe);

  static std::string encode(bool flag) { return flag ? "true" : "false"; }
  static std::string encode(std::int64_t number) { return std::to_string(number); }
  static std::string encode(std::uint64_t number) { return std::to_string(number); }
  static std::string encode(double number) { return jsonOf(number).dump(); }
  static std::string encode(const std::string& text) { return jsonString(text); }
  std::string encode(const std::filesystem::path& path) const;

  template <class T>
  std::string encode(const std::optional<T>& field) const {
    return field ? encode(*field) : "null";
  }
  template <class T>
  std::string encode(const std::vector<T>& items) const {
    return fmt::format("[{}]", join(items, ", ", [&](const T& item) { return this->encode(item); }));
  }
  template <class T>
  std::string encode(const std::set<T>& items) const {
    return encode(std::vector(items.begin(), items.end()));
  }
  template <class T>
  std::string encode(const std::map<std::string, T>& items) const {
    const auto entry = [&](const auto& item) {
      return encode(item.first) + ": " + this->encode(item.second);
    };
    return "{" + join(items, ", ", entry) + "}";
  }

  static void decode(const Json& json, bool& flag);
  static void decode(const Json& json, std::int64_t& number);
  static void decode(const Json& json, std::uint64_t& number);
  static void decode(const Json& json, double& number) { number = numberOf(json, "it"); }
  static void decode(const Json& json, std::string& text);
  void decode(const Json& json, std::filesystem::path& path) const;

  template <class T>
  void decode(const Json& json, std::optional<T>& field) const {
    decode(json, field.emplace());
  }
  template <class T>
  void decode(const Json& json, std::vector<T>& items) const {
    if (!json.is_array()) fail("it is {}, not a list", excerptOf(json));
    items.clear();
    for (const Json& item : json) decode(item, items.emplace_back());
  }
  template <class T>
  void decode(const Json& json, std::set<T>& items) const {
    std::vector<T> list;
    decode(json, list);
    items = {list.begin(), list.end()};
  }
  template <class T>
  void decode(const Json& json, std::map<std::string, T>& items) const {
    if (!json.is_object()) fail("it is {}, not an object", excerptOf(json));
    for (auto entry = json.begin(); entry != json.end(); ++entry) decode(*entry, items[entry.key()]);
  }

  const Json* source_;
  std::filesystem::path folder_;
  std::vector<std::string> lines_;
  std::set<std::string> asked_;
  std::vector<std::string> unknown_;
};

}  // namespace gw

#include "core/base/json.h"

#include <cmath>
#include <set>
#include <sstream>

#include "core/base/error.h"
#include "core/base/text.h"

namespace gw {
namespace {

constexpr std::size_t kMaxDepth = 100;
constexpr std::size_t kMaxKeyLength = 1000;
constexpr std::int64_t kMaxValues = 10'000'000;

/// Walks the text without keeping it. The library's own parser callback takes quadratic time on long lists.
class Scanner : public nlohmann::json_sax<Json> {
 public:
  Scanner(std::string_view text, const std::function<void(const JsonObjectPlace&)>& onObject)
      : stream_(std::string(text)), onObject_(onObject) {}

  void run() { Json::sax_parse(stream_, this, Json::input_format_t::json, true, /*ignore_comments=*/true); }

  bool null() override {
    if (onObject_ && !levels_.empty() && !levels_.back().isArray)
      onObject_({path_, bytesRead() - 4, bytesRead(), {}, true});
    return countValue();
  }
  bool boolean(bool /*value*/) override { return countValue(); }
  bool number_integer(number_integer_t /*value*/) override { return countValue(); }
  bool number_unsigned(number_unsigned_t /*value*/) override { return countValue(); }
  bool number_float(number_float_t /*value*/, const string_t& /*text*/) override { return countValue(); }
  bool binary(binary_t& /*value*/) override { return countValue(); }
  bool string(string_t& value) override {
    if (!levels_.empty() && lowerCase(trimmed(path_.back())) == "@class") levels_.back().className = value;
    return countValue();
  }

  bool start_object(std::size_t /*size*/) override { return enter(false); }
  bool start_array(std::size_t /*size*/) override { return enter(true); }
  bool end_array() override { return leave(); }
  bool end_object() override {
    if (onObject_)
      onObject_({std::span(path_).first(path_.size() - 1), levels_.back().begin, bytesRead(),
                 trimmed(levels_.back().className)});
    return leave();
  }

  bool key(string_t& name) override {
    if (name.size() > kMaxKeyLength) fail("has a key of more than {} bytes", formatCount(kMaxKeyLength));
    // The library would let the later of two equal keys win without a word.
    if (!levels_.back().keys.insert(name).second) fail("gives {} twice", jsonString(name));
    path_.back() = name;
    return true;
  }

  bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                   const Json::exception& error) override {
    const std::string_view message = error.what();
    fail("is not valid JSON: {}", message.substr(message.find("] ") + 2, 300));
  }

 private:
  struct Level {
    bool isArray;
    std::size_t begin;
    std::size_t items = 0;
    std::set<std::string> keys;
    std::string className;
  };

  std::size_t bytesRead() { return stream_.rdbuf()->pubseekoff(0, std::ios::cur, std::ios::in); }

  bool countValue() {
    if (++values_ > kMaxValues) fail("holds more than {}, the limit", formatCount(kMaxValues, "value"));
    if (!levels_.empty()) ++levels_.back().items;
    return true;
  }

  bool enter(bool isArray) {
    if (levels_.size() > kMaxDepth) fail("nests more than {} levels deep", kMaxDepth);
    if (!levels_.empty() && levels_.back().isArray) path_.back() = std::to_string(levels_.back().items);
    levels_.push_back({isArray, bytesRead() - 1});
    path_.emplace_back();
    return true;
  }

  bool leave() {
    levels_.pop_back();
    path_.pop_back();
    return countValue();
  }

  std::istringstream stream_;
  const std::function<void(const JsonObjectPlace&)>& onObject_;
  std::vector<Level> levels_;
  /// The present key or index at each level.
  std::vector<std::string> path_;
  std::int64_t values_ = 0;
};

}  // namespace

Json parseJson(std::string_view text, const std::function<void(const JsonObjectPlace&)>& onObject) {
  if (text.size() > kMaxJsonBytes) fail("is larger than {}, the limit", formatBytes(kMaxJsonBytes));
  if (trimmed(withoutByteOrderMark(text)).empty()) fail("is empty");
  Scanner(text, onObject).run();
  return Json::parse(text, nullptr, /*allow_exceptions=*/true, /*ignore_comments=*/true);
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
  if (!number) fail("{} is {}, not a number", what, excerptOf(value));
  return *number;
}

std::string excerptOf(const Json& value) {
  return value.dump().substr(0, 60);
}

Json jsonOf(double number) {
  if (std::isnan(number)) return "NaN";
  if (std::isinf(number)) return number > 0 ? "Infinity" : "-Infinity";
  return number;
}

std::string jsonString(std::string_view text) {
  return Json(text).dump(-1, ' ', false, Json::error_handler_t::replace);
}

void requireFormat(const Json& root, std::string_view format, int newest, std::string_view noun) {
  if (lowerCase(textOf(propertyOf(root, "format"))) != format) fail("is not a Graphwright {}", noun);
  const Json* version = propertyOf(root, "version");
  if (!version) fail("has no \"version\"");
  if (numberOf(*version, "the version") > newest)
    fail("has version {} of the {} format, and needs a newer Graphwright", excerptOf(*version), noun);
}

}  // namespace gw

#include "core/base/text.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <numeric>
#include <set>
#include <utility>

#include <fmt/core.h>

#include "core/base/error.h"

namespace gw {
namespace {

template <class Number>
std::optional<Number> parseWhole(std::string_view text) {
  text = trimmed(text);
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

std::string withUnit(double amount, double factor, std::initializer_list<const char*> units) {
  const auto* unit = units.begin();
  for (; amount >= factor - 0.5 && unit + 1 != units.end(); ++unit) amount /= factor;
  return fmt::format("{:.{}f}{}", amount, amount < 9.95 && unit != units.begin() ? 1 : 0, *unit);
}

}  // namespace

std::string formatCount(std::int64_t count) {
  std::string text = std::to_string(count);
  const std::int64_t firstDigit = count < 0 ? 1 : 0;
  for (std::int64_t at = std::ssize(text) - 3; at > firstDigit; at -= 3) text.insert(at, 1, ',');
  return text;
}

std::string formatCount(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", formatCount(count), noun, count == 1 ? "" : "s");
}

std::string formatBytes(std::int64_t bytes) {
  return withUnit(static_cast<double>(bytes), 1024, {" B", " KiB", " MiB", " GiB", " TiB"});
}

std::string formatAmount(double amount) {
  return withUnit(amount, 1000, {"", " k", " M", " G", " T"});
}

std::string formatSeconds(double seconds) {
  return withUnit(seconds * 1e9, 1000, {" ns", " µs", " ms", " s"});
}

std::string formatNumber(double number) {
  const double magnitude = std::abs(number);
  const bool plain = number == 0 || (magnitude >= 1e-3 && magnitude < 1e9);
  std::array<char, 40> buffer{};
  const auto written = std::to_chars(buffer.data(), buffer.data() + buffer.size(), number,
                                     plain ? std::chars_format::fixed : std::chars_format::scientific);
  std::string text(buffer.data(), written.ptr);
  const std::size_t exponent = text.find('e');
  if (exponent == std::string::npos) return text;
  return text.substr(0, exponent + 1) + std::to_string(parseInteger(text.substr(exponent + 1)).value_or(0));
}

double roundToDigits(double number, int significantDigits) {
  return parseNumber(fmt::format("{:.{}g}", number, significantDigits)).value_or(number);
}

std::optional<double> parseNumber(std::string_view text) {
  return parseWhole<double>(text);
}

std::optional<std::int64_t> parseInteger(std::string_view text) {
  return parseWhole<std::int64_t>(text);
}

std::optional<std::int64_t> parseBytes(std::string_view text) {
  const std::string lower = lowerCase(trimmed(text));
  const std::size_t unitStart = std::min(lower.find_first_of("bkmgt"), lower.size());
  const std::string_view amount = std::string_view(lower).substr(0, unitStart);
  const std::string_view unit = std::string_view(lower).substr(unitStart);
  if (unit.empty() || unit == "b" || unit == "bytes") {
    const std::optional<std::int64_t> bytes = parseInteger(amount);
    return bytes >= 0 ? bytes : std::nullopt;
  }
  const std::size_t prefix = std::string_view("kmgt").find(unit.front());
  const bool isUnit = prefix != std::string_view::npos &&
                      (unit.size() == 1 || unit.substr(1) == "b" || unit.substr(1) == "ib");
  const double bytes =
      isUnit ? std::ldexp(parseNumber(amount).value_or(-1), 10 * static_cast<int>(prefix + 1)) : -1;
  return bytes >= 0 && bytes < 0x1p62 ? std::optional(static_cast<std::int64_t>(bytes)) : std::nullopt;
}

std::vector<std::string_view> splitText(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1) {
    end = std::min(text.find(separator, start), text.size());
    if (const std::string_view part = trimmed(text.substr(start, end - start)); !part.empty())
      parts.push_back(part);
  }
  return parts;
}

std::string_view trimmed(std::string_view text) {
  const auto isSpace = [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; };
  while (!text.empty() && isSpace(text.front())) text.remove_prefix(1);
  while (!text.empty() && isSpace(text.back())) text.remove_suffix(1);
  return text;
}

std::string_view withoutByteOrderMark(std::string_view text) {
  return text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text;
}

void requireDownloaded(std::string_view content) {
  const std::string head = lowerCase(trimmed(withoutByteOrderMark(content).substr(0, 256)));
  if (head.starts_with("version https://git-lfs"))
    fail("is a Git LFS pointer, not the file itself; fetch that with 'git lfs pull'");
  if (head.starts_with("<!doctype html") || head.starts_with("<html"))
    fail("is a web page; the download may have failed");
}

std::string lowerCase(std::string_view text) {
  std::string lower(text);
  std::ranges::transform(lower, lower.begin(),
                         [](char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; });
  return lower;
}

std::vector<std::string> nearestNames(std::string_view typed, const std::vector<std::string>& names) {
  constexpr std::size_t kLongest = 200;
  const std::string wanted = lowerCase(typed.substr(0, kLongest));
  std::set<std::pair<std::size_t, std::string>> nearest;
  std::vector<std::size_t> costs(wanted.size() + 1);
  for (const std::string& name : names) {
    std::iota(costs.begin(), costs.end(), 0);
    for (const char letter : lowerCase(name.substr(0, kLongest))) {
      std::size_t diagonal = costs[0]++;
      for (std::size_t at = 1; at < costs.size(); ++at)
        diagonal = std::exchange(costs[at], std::min({costs[at] + 1, costs[at - 1] + 1,
                                                      diagonal + (letter == wanted[at - 1] ? 0 : 1)}));
    }
    nearest.emplace(costs.back(), name);
    if (nearest.size() > 3) nearest.erase(std::prev(nearest.end()));
  }
  std::vector<std::string> result;
  result.reserve(nearest.size());
  for (const auto& entry : nearest) result.push_back(entry.second);
  return result;
}

}  // namespace gw

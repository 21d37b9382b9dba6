#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace gw {

/// 1393 as "1,393".
std::string formatCount(std::int64_t count);

/// "1 node", "1,393 nodes".
std::string formatCount(std::int64_t count, std::string_view noun);

/// "512 B", "1.4 MiB".
std::string formatBytes(std::int64_t bytes);

/// "950", "1.4 k", "3.6 G".
std::string formatAmount(double amount);

/// "12 µs", "1.4 ms".
std::string formatSeconds(double seconds);

/// The shortest text that reads back as the same number: "0.05", "3e-4".
std::string formatNumber(double number);

double roundToDigits(double number, int significantDigits);

/// Reads the whole of `text`, whatever the locale.
std::optional<double> parseNumber(std::string_view text);
std::optional<std::int64_t> parseInteger(std::string_view text);

/// "4096", "64 KiB", "1.5M". K, M and G count in 1024s however they are spelt, as memory is sold.
std::optional<std::int64_t> parseBytes(std::string_view text);

std::string_view trimmed(std::string_view text);
/// The parts between the separators, trimmed. Empty ones are left out.
std::vector<std::string_view> splitText(std::string_view text, char separator);
std::string_view withoutByteOrderMark(std::string_view text);
/// Throws if a file is a Git LFS pointer or a web page, which is what a failed download leaves.
void requireDownloaded(std::string_view content);
std::string lowerCase(std::string_view text);
/// Up to three of the names, those that take the fewest keystrokes to reach from `typed` first.
std::vector<std::string> nearestNames(std::string_view typed, const std::vector<std::string>& names);

/// Joins `describe(item)` for each item.
template <class Range, class Describe>
std::string join(const Range& items, std::string_view separator, const Describe& describe) {
  std::string text;
  std::string_view gap;
  for (const auto& item : items) {
    text.append(gap).append(describe(item));
    gap = separator;
  }
  return text;
}

template <class Range>
std::string join(const Range& items, std::string_view separator) {
  return join(items, separator, [](const auto& item) { return std::string(item); });
}

/// "a, b and 7 more"
template <class Item, class... Describe>
std::string joinFirst(const std::vector<Item>& items, std::size_t most, const Describe&... describe) {
  std::string first = join(std::span(items).first(std::min(items.size(), most)), ", ", describe...);
  if (items.size() <= most) return first;
  return first + " and " + formatCount(static_cast<std::int64_t>(items.size() - most)) + " more";
}

}  // namespace gw

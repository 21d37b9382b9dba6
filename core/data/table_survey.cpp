#include "core/data/table_survey.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <span>

#include "core/base/error.h"
#include "core/base/text.h"

namespace gw {
namespace {

bool isOneOf(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, word) > 0;
}

bool meansMissing(std::string_view cell) {
  return cell.size() <= 4 && (cell.empty() || cell.front() < '0' || cell.front() > '9') &&
         isOneOf(lowerCase(cell), {"na", "n/a", "#n/a", "<na>", "n.a.", "nan", "null", "?"});
}

bool isDash(std::string_view cell) {
  return isOneOf(cell, {"-", "--", "–", "—", "None", "none", "NONE"});
}

bool hasNumber(const Table::Row& row) {
  return std::ranges::any_of(row.cells, Table::looksLikeNumber);
}

bool isHeader(const Table::Row& row, const Table::Row& next) {
  if (!hasNumber(row)) return true;
  // pandas numbers unnamed columns from 0.
  std::int64_t numbered = 0;
  std::int64_t words = 0;
  for (std::size_t column = 0; column < row.cells.size(); ++column) {
    const std::string& cell = row.cells[column];
    if (cell == std::to_string(numbered)) ++numbered;
    if (!cell.empty() && !meansMissing(cell) && !Table::looksLikeNumber(cell) &&
        Table::looksLikeNumber(next.cell(column)))
      ++words;
  }
  return words > 1 || (numbered > 2 && numbered + 2 >= std::ssize(row.cells));
}

/// "PassengerId" and "passenger_id" both give "passenger" and "id".
std::vector<std::string> wordsOfTitle(std::string_view title) {
  std::string spaced;
  for (const char c : title) {
    if (c >= 'A' && c <= 'Z' && !spaced.empty() && spaced.back() >= 'a' && spaced.back() <= 'z')
      spaced += ' ';
    spaced += std::string_view("_-.:/()[]").find(c) == std::string_view::npos ? c : ' ';
  }
  std::vector<std::string> words;
  for (const std::string_view word : splitText(spaced, ' ')) words.push_back(lowerCase(word));
  return words.empty() ? std::vector<std::string>(1) : words;
}

}  // namespace

std::string categoryKey(std::string_view cell) {
  constexpr std::size_t kMostExactDigits = 15;
  const std::optional<double> number = cell.size() <= kMostExactDigits ? parseNumber(cell) : std::nullopt;
  return number ? formatNumber(*number) : lowerCase(cell);
}

std::string LikeCases::text() const {
  return count_ == 1 ? first_ : fmt::format("{} (and {})", first_, formatCount(count_ - 1, "more such row"));
}

std::vector<std::string> ColumnSurvey::categories() const {
  std::map<std::string, std::pair<std::int64_t, std::string>> commonest;
  for (const auto& [text, count] : counts) {
    auto& spelling = commonest[categoryKey(text)];
    spelling = std::max(spelling, {count, text});
  }
  std::vector<std::string> names;
  names.reserve(commonest.size());
  for (const auto& entry : commonest) names.push_back(entry.second.second);
  return names;
}

TableSurvey::TableSurvey(std::string_view text, bool takesNaAsText, Progress progress)
    : table_(text), takesNaAsText_(takesNaAsText), progress_(std::move(progress)) {
  findHeader();
  LikeCases overlong;
  Table::Row last;
  const auto addLast = [&] {
    if (last.cells.size() > columns_.size()) {
      overlong.add([&] {
        return fmt::format("row {} has {} cells, but there are {}", last.number, last.cells.size(),
                           formatCount(std::ssize(columns_), "column"));
      });
    } else if (!last.cells.empty()) {
      add(last);
    }
  };
  forEachSample([&](Table::Row& row) {
    addLast();
    last = std::move(row);
  });
  // A class or a name may be "Total" too, but then not in the last row alone.
  std::int64_t totals = 0;
  if (last.isLabelledAsTotal())
    forEachSample([&](const Table::Row& row) { totals += row.isLabelledAsTotal() ? 1 : 0; });
  totals == 1 ? void(totalRow_ = last.number) : addLast();
  if (!overlong.isEmpty()) fail("{}", overlong.text());
  if (rowCount_ == 0) fail("it has no rows of numbers");
  settleColumns();
}

/// The header is the first row of about the usual width, unless it is like the rows below it. Narrower rows
/// above it are titles.
void TableSurvey::findHeader() {
  constexpr std::size_t kRowsConsulted = 50;
  std::vector<Table::Row> first;
  std::vector<std::size_t> widths;
  table_.forEachRow([&](Table::Row& row) {
    widths.push_back(row.cells.size());
    first.push_back(std::move(row));
    return first.size() < kRowsConsulted;
  });
  if (first.empty()) fail("it has no rows of numbers");
  std::ranges::sort(widths);
  const std::size_t width = widths[widths.size() / 2];
  const auto isTitle = [&](const Table::Row& row) {
    return row.cells.size() - std::ranges::count(row.cells, "") == 1 && !hasNumber(row) &&
           (width > 2 || row.cells.size() == 1);
  };
  std::span<const Table::Row> rows = first;
  while (width > 1 && rows.size() > 1 &&
         (isTitle(rows[0]) || (rows[0].cells.size() < width && !hasNumber(rows[1]))))
    rows = rows.subspan(1);
  hasHeader_ = rows.size() == 1 ? !hasNumber(rows[0]) : isHeader(rows[0], rows[1]);
  firstRow_ = rows[0].number + (hasHeader_ ? 1 : 0);
  columns_.resize(hasHeader_ ? std::max(width, rows[0].cells.size()) : width);
  firstIntegers_.resize(columns_.size());
  for (std::size_t index = 0; index < columns_.size(); ++index)
    columns_[index] = {index, std::string(hasHeader_ ? rows[0].cell(index) : "")};
}

void TableSurvey::forEachSample(const std::function<void(Table::Row&)>& visit) const {
  table_.forEachRow([&](Table::Row& row) {
    progress_.throwIfCancelled();
    if (row.number >= firstRow_ && row.number != totalRow_) visit(row);
    return true;
  });
}

void TableSurvey::add(const Table::Row& row) {
  // A table of very many columns cannot have as many texts counted in each.
  const std::size_t most =
      std::clamp<std::size_t>(500'000 / columns_.size(), 8, ColumnSurvey::kMostCategories);
  for (ColumnSurvey& column : columns_) {
    const std::string_view cell = row.cell(column.index);
    if (column.countsUp) {
      const std::optional<std::int64_t> integer = parseInteger(cell);
      if (rowCount_ == 0) firstIntegers_[column.index] = integer.value_or(0);
      column.countsUp = integer && *integer >= 0 && *integer - rowCount_ == firstIntegers_[column.index];
    }
    if (cell.empty()) continue;
    if (column.hasTooMany) {
      classify(column, cell, 1);
    } else {
      ++column.counts[row.cells[column.index]];
      column.hasTooMany = column.counts.size() > most;
    }
  }
  ++rowCount_;
}

bool TableSurvey::isBlank(std::string_view cell, Column::Kind kind) const {
  return cell.empty() ||
         (!takesNaAsText_ && (meansMissing(cell) || (kind == Column::Kind::Numbers && isDash(cell))));
}

void TableSurvey::classify(ColumnSurvey& column, std::string_view cell, std::int64_t count) const {
  if (isBlank(cell, Column::Kind::Text)) return;
  (Table::looksLikeNumber(cell) ? column.numbers
                                : (isBlank(cell, Column::Kind::Numbers) ? column.dashes : column.words)) +=
      count;
}

void TableSurvey::settleColumns() {
  std::erase_if(columns_,
                [](const ColumnSurvey& column) { return column.title.empty() && column.counts.empty(); });
  std::map<std::string, int> uses;
  for (ColumnSurvey& column : columns_) {
    std::erase_if(column.counts, [&](const auto& entry) { return isBlank(entry.first, Column::Kind::Text); });
    for (const auto& [text, count] : column.counts) classify(column, text, count);
    column.name = column.title.empty() ? fmt::format("column {}", column.index + 1) : column.title;
    if (const int use = ++uses[column.name]; use > 1) column.name += fmt::format(" ({})", use);
  }
}

/// A column of numbers stays one if some cells are slips, so that those are reported. Codes such as "A/5
/// 21171" among numbers, and "3+" among a few, are no slips.
bool TableSurvey::holdsNumbers(const ColumnSurvey& column) const {
  if (column.numbers == 0 || column.numbers < column.words) return false;
  if (column.words < 5) return true;
  const auto wordings = std::ranges::count_if(column.counts, [&](const auto& entry) {
    return !Table::looksLikeNumber(entry.first) && !isBlank(entry.first, Column::Kind::Numbers);
  });
  const bool areCodes = wordings >= 10 && 10 * column.words >= column.numbers;
  const bool areLevels = column.counts.size() <= 20 && column.words >= 5 * wordings;
  return !areCodes && !areLevels;
}

bool TableSurvey::identifiesRows(const ColumnSurvey& column) const {
  constexpr std::int64_t kEnoughRows = 20;
  if (!hasHeader_) return false;
  const auto all = [&](const auto& holds) { return std::ranges::all_of(column.counts, holds); };
  const bool isNumeric = holdsNumbers(column);
  const bool areWhole =
      all([](const auto& entry) { return std::fmod(parseNumber(entry.first).value_or(0), 1) == 0; });
  const bool areDistinct = all([](const auto& entry) { return entry.second == 1; });
  const bool isFirst = &column == &columns_.front();
  const std::vector<std::string> words = wordsOfTitle(column.title);
  if (!areWhole) return false;
  if (isOneOf(words.back(), {"id", "uid", "uuid", "guid", "identifier"}) || words.front() == "id")
    return areDistinct || (isNumeric ? std::ssize(column.counts) > kEnoughRows : column.hasTooMany);
  if (isFirst && isOneOf(columnKey(column.title), {"", "index", "no", "nr", "row", "unnamed0"}) &&
      (!columnKey(column.title).empty() || column.title.size() < 2))
    return areDistinct || (isNumeric && column.hasTooMany);
  if (rowCount_ < kEnoughRows || !areDistinct) return false;
  if (words.back().ends_with("id") ||
      isOneOf(words.back(), {"#", "no", "nr", "num", "number", "key", "code", "serial", "row", "record",
                             "sample", "case", "patient", "customer", "user", "subject"}))
    return true;
  // A count of time is a feature, and so is one beside which there is only the target.
  return isFirst && column.countsUp && columns_.size() > 2 &&
         std::ranges::none_of(words, [](const std::string& word) {
           return isOneOf(word, {"t", "x", "time", "step", "second", "minute", "hour", "day", "week", "month",
                                 "year", "age", "epoch"});
         });
}

Column::Kind TableSurvey::likeliestKindOf(const ColumnSurvey& column) const {
  using enum Column::Kind;
  constexpr std::int64_t kMostLikelyCategories = 100;
  if (column.filled(Text) == 0) return Empty;
  if (identifiesRows(column)) return Identifier;
  if (holdsNumbers(column)) return Numbers;
  const std::int64_t count = column.hasTooMany ? INT64_MAX : std::ssize(column.categories());
  const std::int64_t cells = column.filled(Text);
  return count > 1 && count <= kMostLikelyCategories && count <= (cells < 20 ? cells - 1 : cells / 2)
             ? Categories
             : Text;
}

}  // namespace gw

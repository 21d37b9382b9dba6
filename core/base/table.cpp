#include "core/base/table.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <csv.h>
#include <map>
#include <memory>
#include <set>
#include <utility>

#include "core/base/error.h"
#include "core/base/text.h"

namespace gw {
namespace {

constexpr std::string_view kFormulaStarts = "=+-@\t\r";

struct Split {
  std::vector<Table::Row> rows;
  Table::Row current{.number = 1};
  int lastTerminator = 0;
  bool keepsEmptyCells = true;
};

/// Gives the number of a row that opens a quotation mark and never closes it.
std::optional<std::int64_t> scan(std::string_view text, char separator,
                                 const std::function<bool(Table::Row&)>& visit) {
  const auto onCell = [](void* bytes, std::size_t size, void* state) {
    Split& into = *static_cast<Split*>(state);
    if (size > 0 || into.keepsEmptyCells)
      into.current.cells.emplace_back(trimmed({static_cast<const char*>(bytes), size}));
    into.lastTerminator = 0;
  };
  const auto onRow = [](int terminator, void* state) {
    Split& into = *static_cast<Split*>(state);
    if (std::exchange(into.lastTerminator, terminator) == '\r' && terminator == '\n') return;
    std::vector<std::string>& cells = into.current.cells;
    while (!cells.empty() && cells.back().empty()) cells.pop_back();
    if (const std::size_t width = cells.size(); width > 0) {
      into.rows.push_back({into.current.number, std::exchange(cells, {})});
      cells.reserve(width);
    }
    ++into.current.number;
  };
  Split result{.keepsEmptyCells = separator != ' '};
  csv_parser parser{};
  csv_init(&parser, CSV_REPALL_NL);
  csv_set_delim(&parser, separator);
  csv_set_blk_size(&parser, 1U << 16U);
  const std::unique_ptr<csv_parser, void (*)(csv_parser*)> freeing(&parser, csv_free);
  // Rows are handed on between two pieces, since an error must not be thrown through the parser.
  const auto handOn = [&] {
    return std::ranges::all_of(std::exchange(result.rows, {}), [&](Table::Row& row) { return visit(row); });
  };
  constexpr std::size_t kPieceBytes = 1U << 15U;
  for (std::size_t at = 0; at < text.size(); at += kPieceBytes) {
    csv_parse(&parser, text.data() + at, std::min(kPieceBytes, text.size() - at), onCell, onRow, &result);
    if (!handOn()) return std::nullopt;
  }
  csv_set_opts(&parser, CSV_REPALL_NL | CSV_STRICT | CSV_STRICT_FINI);
  if (csv_fini(&parser, onCell, onRow, &result) != 0) return result.current.number;
  handOn();
  return std::nullopt;
}

std::vector<Table::Row> split(std::string_view text, char separator) {
  std::vector<Table::Row> rows;
  scan(text, separator, [&](Table::Row& row) {
    rows.push_back(std::move(row));
    return true;
  });
  return rows;
}

/// Rows such as "0,5" and "0,25", split at their commas. A table of whole numbers would not start two rows
/// alike, or a number with a zero.
bool isOneColumnOfDecimals(const std::vector<Table::Row>& rows) {
  std::set<std::string_view> starts;
  bool isTelling = false;
  for (const Table::Row& row : rows) {
    if (row.cells.size() == 1) continue;
    if (row.cells.size() > 2 || !parseInteger(row.cells[0]) ||
        row.cells[1].find_first_not_of("0123456789eE-") != std::string::npos)
      return false;
    isTelling = !starts.insert(row.cells[0]).second ||
                (row.cells[1].size() > 1 && row.cells[1].front() == '0') || isTelling;
  }
  return isTelling;
}

/// The one that divides the most of the first rows. On a tie, commas are taken for decimal marks.
char separatorOf(std::string_view text) {
  constexpr std::size_t kSampleBytes = 1U << 16U;
  // The last row of the sample may be cut short, which costs every candidate the same.
  const std::string_view sample = text.substr(0, kSampleBytes);
  const auto rowsDividedBy = [&](char separator) {
    return std::ranges::count_if(split(sample, separator),
                                 [](const Table::Row& row) { return row.cells.size() > 1; });
  };
  std::map<std::ptrdiff_t, char> byRows;
  for (const char separator : {',', '|', ';', '\t'}) byRows[rowsDividedBy(separator)] = separator;
  const auto [rows, best] = *byRows.rbegin();
  const auto isNumbers = [](const Table::Row& row) {
    return row.cells.size() > 1 && std::ranges::all_of(row.cells, Table::looksLikeNumber);
  };
  // Spaces also divide titles and labels, so they count only where they part numbers.
  if (std::ranges::count_if(split(sample, ' '), isNumbers) * 2 > rows &&
      std::ranges::none_of(split(sample, best), isNumbers)) {
    return ' ';
  }
  return rows == 0 || (best == ',' && isOneColumnOfDecimals(split(sample, best))) ? '\t' : best;
}

/// Most cells are, and telling so takes a fraction of the time of working out their values.
bool isShortDecimal(std::string_view cell) {
  if (cell.starts_with('-')) cell.remove_prefix(1);
  const auto digits = std::ranges::count_if(cell, [](char c) { return c >= '0' && c <= '9'; });
  return digits > 0 && digits < 30 &&
         (digits == std::ssize(cell) ||
          (digits + 1 == std::ssize(cell) && cell.find('.') != std::string_view::npos));
}

/// Spreadsheets use the typographer's minus, spaces and apostrophe.
std::string withPlainSigns(std::string_view cell) {
  constexpr std::array<std::pair<std::string_view, char>, 4> kSigns{
      {{"\u2212", '-'}, {"\u00A0", ' '}, {"\u202F", ' '}, {"\u2019", '\''}}};
  std::string text;
  while (!cell.empty()) {
    const auto* sign =
        std::ranges::find_if(kSigns, [&](const auto& entry) { return cell.starts_with(entry.first); });
    text += sign == kSigns.end() ? cell.front() : sign->second;
    cell.remove_prefix(sign == kSigns.end() ? 1 : sign->first.size());
  }
  return text;
}

/// The number with a decimal point and no grouping, if the cell is one under that decimal mark.
std::optional<std::string> plainNumber(std::string_view cell, char decimalMark) {
  const std::string text = withPlainSigns(cell);
  const char groupMark = decimalMark == '.' ? ',' : '.';
  const std::size_t wholeEnd = std::min(text.find_first_of(std::string{decimalMark, 'e', 'E'}), text.size());
  const std::size_t start = text.find_first_not_of("+-");
  std::string plain;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c != groupMark && c != ' ' && c != '\'') {
      plain += c == decimalMark ? '.' : c;
      continue;
    }
    const bool followsGroup = at > start && (at - start <= 3 || text[at - 4] == c) && text[start] != '0';
    const bool leadsGroup = at + 4 == wholeEnd || (at + 4 < wholeEnd && text[at + 4] == c);
    if (!followsGroup || !leadsGroup) return std::nullopt;
  }
  return parseNumber(plain) ? std::optional(plain) : std::nullopt;
}

}  // namespace

bool TableScanner::Row::isLabelledAsTotal() const {
  return std::ranges::any_of(
      cells, [](const std::string& text) { return columnKey(text) == "total" || columnKey(text) == "sum"; });
}

TableScanner::TableScanner(std::string_view text) : text_(withoutByteOrderMark(text)) {
  if (std::ssize(text) > kMaxBytes) fail("the table is larger than {}", formatBytes(kMaxBytes));
  if (text.find('\0') != std::string_view::npos) fail("it is not UTF-8 text; save it as CSV in UTF-8");
  separator_ = separatorOf(text_);
  // Counted before splitting, since a cell takes many times its bytes.
  if (std::max(std::ranges::count(text, '\n'), std::ranges::count(text, '\r')) > kMostRows)
    fail("the table has more than {}, the limit", formatCount(kMostRows, "row"));
  if (separator_ != ' ' && std::ranges::count(text, separator_) > kMostCells)
    fail("the table has more than {}, the limit", formatCount(kMostCells, "cell"));
}

void TableScanner::forEachRow(const std::function<bool(Row&)>& visit) const {
  // A table that was pasted from a chat or a README has Markdown's fences around it.
  const auto visitUnlessFence = [&](Row& row) {
    return (row.cells.size() == 1 && row.cells[0].starts_with("```")) || visit(row);
  };
  if (const std::optional<std::int64_t> unclosed = scan(text_, separator_, visitUnlessFence))
    fail("row {} opens a quotation mark that is never closed", *unclosed);
}

std::optional<char> TableScanner::decimalMark() const {
  if (decimalMark_) return *decimalMark_;
  bool hasPoint = false;
  bool hasComma = false;
  // Between commas, only a cell in quotation marks can hold one.
  if (separator_ != ',' || text_.find('"') != std::string_view::npos) {
    forEachRow([&](const Row& row) {
      for (const std::string& cell : row.cells) {
        if (cell.find(',') == std::string::npos && (hasPoint || cell.find('.') == std::string::npos))
          continue;
        const bool byPoint = plainNumber(cell, '.').has_value();
        if (byPoint != plainNumber(cell, ',').has_value()) (byPoint ? hasPoint : hasComma) = true;
      }
      return true;
    });
  }
  std::optional<char>& mark = decimalMark_.emplace();
  if (hasPoint != hasComma || separator_ == ',') mark = hasComma && !hasPoint ? ',' : '.';
  return mark;
}

Table::Table(std::string_view text) : TableScanner(text) {
  forEachRow([this](Row& row) {
    rows_.push_back(std::move(row));
    return true;
  });
  decimalMark();  // While the text is still there.
}

bool TableScanner::looksLikeNumber(std::string_view cell) {
  return isShortDecimal(cell) || parseNumber(cell) || plainNumber(cell, '.') || plainNumber(cell, ',');
}

std::string TableScanner::plainNumberAt(const Row& row, std::size_t column, std::string_view what) const {
  const std::string_view cell = row.cell(column);
  if (cell.empty()) fail("row {} has no {}", row.number, what);
  if (cell.find_first_of(".,") == std::string_view::npos && parseNumber(cell)) return std::string(cell);
  const std::optional<std::string> byPoint = plainNumber(cell, '.');
  const std::optional<std::string> byComma = plainNumber(cell, ',');
  if (!byPoint && !byComma) fail("row {}: the {} '{}' is not a number", row.number, what, cell.substr(0, 40));
  if (!byPoint || !byComma || byPoint == byComma) return byPoint ? *byPoint : *byComma;
  if (!decimalMark()) {
    fail("row {}: the {} '{}' could be {} or {}; save the file without thousands separators", row.number,
         what, cell, *parseNumber(*byPoint), *parseNumber(*byComma));
  }
  return decimalMark() == '.' ? *byPoint : *byComma;
}

double TableScanner::numberAt(const Row& row, std::size_t column, std::string_view what) const {
  const std::string_view cell = row.cell(column);
  if (const std::optional<double> plain = parseNumber(cell);
      plain && (cell.find('.') == std::string_view::npos || decimalMark() == '.'))
    return *plain;
  return *parseNumber(plainNumberAt(row, column, what));
}

std::int64_t TableScanner::integerAt(const Row& row, std::size_t column, std::string_view what) const {
  const std::string plain = plainNumberAt(row, column, what);
  if (const std::optional<std::int64_t> integer = parseInteger(plain)) return *integer;
  const double number = *parseNumber(plain);
  if (number != std::floor(number))
    fail("row {}: the {} '{}' is not a whole number", row.number, what, row.cell(column));
  if (std::abs(number) > 0x1p53) fail("row {}: the {} '{}' is too large", row.number, what, row.cell(column));
  return static_cast<std::int64_t>(number);
}

std::string columnKey(std::string_view title) {
  std::string key = lowerCase(title);
  std::erase_if(key, [](char c) { return (c < 'a' || c > 'z') && (c < '0' || c > '9'); });
  return key;
}

std::string formatCell(std::string_view text) {
  const bool isFormula = text.find_first_of(kFormulaStarts) == 0 && !parseNumber(text);
  std::string guarded = fmt::format("{}{}", isFormula ? "'" : "", text);
  if (guarded.find_first_of("\",;|\t\r\n") == std::string::npos) return guarded;
  std::string quoted(csv_write(nullptr, 0, guarded.data(), guarded.size()), '\0');
  csv_write(quoted.data(), quoted.size(), guarded.data(), guarded.size());
  return quoted;
}

std::string_view unguardedCell(std::string_view cell) {
  return cell.starts_with('\'') && cell.find_first_of(kFormulaStarts) == 1 ? cell.substr(1) : cell;
}

}  // namespace gw

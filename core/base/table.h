#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gw {

/// CSV or TSV as people save it: with any common separator and either decimal mark. It is read a row at a
/// time.
class TableScanner {
 public:
  struct Row {
    /// Counted from 1, as a spreadsheet does.
    std::int64_t number = 0;
    /// Trimmed, and without the empty ones at the end.
    std::vector<std::string> cells;

    /// Spreadsheets get a row of sums at the bottom.
    bool isLabelledAsTotal() const;
    /// Empty past the end.
    std::string_view cell(std::size_t column) const {
      return column < cells.size() ? std::string_view(cells[column]) : std::string_view();
    }
  };

  static constexpr std::int64_t kMaxBytes = std::int64_t{256} << 20U;
  static constexpr std::int64_t kMostRows = 10'000'000;
  static constexpr std::int64_t kMostCells = 100'000'000;

  /// Throws unless it is UTF-8 text within the limits. The text must outlive it.
  explicit TableScanner(std::string_view text);

  /// Until `visit` returns false. It may take the row's cells. Empty rows are left out.
  void forEachRow(const std::function<bool(Row&)>& visit) const;

  /// Whether `numberAt` would find a number, if perhaps an ambiguous one.
  static bool looksLikeNumber(std::string_view cell);
  /// These throw an error that names the row and `what` the column holds. "1,000" is read by the decimal mark
  /// that the rest of the table shows, and refused if there is none to go by.
  double numberAt(const Row& row, std::size_t column, std::string_view what) const;
  std::int64_t integerAt(const Row& row, std::size_t column, std::string_view what) const;

 protected:
  /// Nothing if the table does not show it. Finding out may take reading all the text, once.
  std::optional<char> decimalMark() const;

 private:
  std::string plainNumberAt(const Row& row, std::size_t column, std::string_view what) const;

  std::string_view text_;
  char separator_;
  mutable std::optional<std::optional<char>> decimalMark_;
};

/// With all rows at hand, which take many times the bytes of their text.
class Table : public TableScanner {
 public:
  explicit Table(std::string_view text);

  const std::vector<Row>& rows() const { return rows_; }

 private:
  using TableScanner::forEachRow;

  std::vector<Row> rows_;
};

/// "Learning Rate" and "learning_rate" both give "learningrate".
std::string columnKey(std::string_view title);

/// Quoted where it has to be. Text that a spreadsheet would run as a formula gets an apostrophe in front.
std::string formatCell(std::string_view text);
/// Takes that apostrophe away again.
std::string_view unguardedCell(std::string_view cell);

}  // namespace gw

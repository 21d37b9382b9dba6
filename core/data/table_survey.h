#pragma once

#include <unordered_map>

#include "core/base/progress.h"
#include "core/base/table.h"
#include "core/data/columns.h"

namespace gw {

/// What one pass over a column found.
struct ColumnSurvey {
  static constexpr std::size_t kMostCategories = 1000;

  std::size_t index = 0;
  /// Empty if it has none.
  std::string title;
  /// Unlike that of any other.
  std::string name;

  /// How often each text occurs, until there are too many.
  std::unordered_map<std::string, std::int64_t> counts;
  bool hasTooMany = false;
  /// Of its cells. Dashes are blank only among numbers.
  std::int64_t numbers = 0;
  std::int64_t dashes = 0;
  std::int64_t words = 0;
  /// Whether each row has the whole number after that of the row before.
  bool countsUp = true;

  std::int64_t filled(Column::Kind kind) const {
    return numbers + words + (kind == Column::Kind::Numbers ? 0 : dashes);
  }
  /// In alphabetical order, each by one of its spellings.
  std::vector<std::string> categories() const;
};

/// The first of two passes over a table of samples. It finds the header, and what each column holds.
class TableSurvey {
 public:
  /// The text must outlive it.
  TableSurvey(std::string_view text, bool takesNaAsText, Progress progress);

  const TableScanner& table() const { return table_; }
  bool hasHeader() const { return hasHeader_; }
  std::int64_t rowCount() const { return rowCount_; }
  /// Those that have a title or hold anything.
  const std::vector<ColumnSurvey>& columns() const { return columns_; }
  /// The number of a last row that holds totals.
  std::optional<std::int64_t> totalRow() const { return totalRow_; }

  bool holdsNumbers(const ColumnSurvey& column) const;
  Column::Kind likeliestKindOf(const ColumnSurvey& column) const;
  bool isBlank(std::string_view cell, Column::Kind kind) const;
  /// Without titles, header and total.
  void forEachSample(const std::function<void(Table::Row&)>& visit) const;

 private:
  void findHeader();
  void add(const Table::Row& row);
  void classify(ColumnSurvey& column, std::string_view cell, std::int64_t count) const;
  void settleColumns();

  bool identifiesRows(const ColumnSurvey& column) const;

  TableScanner table_;
  bool takesNaAsText_;
  Progress progress_;
  bool hasHeader_ = false;
  std::int64_t firstRow_ = 0;
  std::optional<std::int64_t> totalRow_;
  std::int64_t rowCount_ = 0;
  std::vector<ColumnSurvey> columns_;
  std::vector<std::int64_t> firstIntegers_;
};

/// "Yes" and "yes" are one category, and so are "1" and "1.0".
std::string categoryKey(std::string_view cell);

/// Gathers the cells or rows that share a fault, to name the first and count the rest.
class LikeCases {
 public:
  /// `describe` is called only for the first.
  void add(const std::function<std::string()>& describe) {
    if (count_++ == 0) first_ = describe();
  }
  bool isEmpty() const { return count_ == 0; }
  /// "… (and 3 more rows)"
  std::string text() const;

 private:
  std::string first_;
  std::int64_t count_ = 0;
};

}  // namespace gw

#include <cmath>
#include <set>

#include "core/base/error.h"
#include "core/base/table.h"
#include "core/base/text.h"
#include "core/data/readers.h"

namespace gw {
namespace {

bool isAmong(std::string_view title, std::initializer_list<std::string_view> keys) {
  return std::ranges::count(keys, columnKey(title)) > 0;
}

class TableReader {
 public:
  explicit TableReader(std::string_view text) : table_(text), rows_(table_.rows()) {
    findHeader();
    if (!rows_.empty() && isTotal(rows_.back())) {
      data_.notes.push_back(fmt::format("Row {} is a total, and is left out.", rows_.back().number));
      rows_ = rows_.first(rows_.size() - 1);
    }
    if (rows_.empty()) fail("it has no rows of numbers");
    for (const Table::Row& row : rows_) {
      if (row.cells.size() > titles_.size())
        fail("row {} has {} cells, but there are {}", row.number, row.cells.size(),
             formatCount(std::ssize(titles_), "column"));
    }
    for (std::size_t column = 0; column < titles_.size(); ++column) {
      if (std::ranges::all_of(rows_, [&](const Table::Row& row) { return row.cell(column).empty(); }))
        continue;
      columns_.push_back(column);
      data_.columnNames.push_back(nameOf(column));
    }
  }

  Dataset read(const std::string& targetName, const Progress& progress) && {
    const std::size_t target = findTarget(targetName);
    data_.targetName = nameOf(target);
    if (targetName.empty()) data_.notes.push_back(fmt::format("The target is '{}'.", data_.targetName));
    const std::vector<std::size_t> features = findFeatures(target);
    const Tensor x = Tensor::allocate(ElementType::Float32, {std::ssize(rows_), std::ssize(features)});
    const std::vector<std::string> places = placesOf(features);
    float* next = x.writable<float>().data();
    for (const Table::Row& row : rows_) {
      progress.throwIfCancelled();
      for (std::size_t index = 0; index < features.size(); ++index)
        *next++ = numberAt(row, features[index], places[index]);
    }
    data_.inputs = {{"x", x}};
    readTargets(target);
    return std::move(data_);
  }

 private:
  static bool hasNumber(const Table::Row& row) {
    return std::ranges::any_of(row.cells, Table::looksLikeNumber);
  }

  /// A class or a name may be "Total" too, but then not in the last row alone.
  bool isTotal(const Table::Row& row) const {
    return row.isLabelledAsTotal() && std::ranges::count_if(rows_, &Table::Row::isLabelledAsTotal) == 1;
  }

  /// The header is the first row of about the usual width, unless it is like the rows below it. Narrower rows
  /// above it are titles.
  void findHeader() {
    constexpr std::size_t kRowsConsulted = 50;
    std::vector<std::size_t> widths;
    for (const Table::Row& row : rows_.first(std::min(rows_.size(), kRowsConsulted)))
      widths.push_back(row.cells.size());
    std::ranges::sort(widths);
    const std::size_t width = widths.empty() ? 0 : widths[widths.size() / 2];
    if (width < 2) fail("it needs at least two columns: features and a target");
    const auto isTitle = [&](const Table::Row& row) {
      return row.cells.size() - std::ranges::count(row.cells, "") == 1 && !hasNumber(row) &&
             (width > 2 || row.cells.size() == 1);
    };
    while (rows_.size() > 1 && (isTitle(rows_[0]) || (rows_[0].cells.size() < width && !hasNumber(rows_[1]))))
      rows_ = rows_.subspan(1);
    titles_.resize(width);
    if (rows_.size() > 1 && !isHeader(rows_[0])) return;
    titles_ = rows_[0].cells;
    titles_.resize(std::max(width, titles_.size()));
    rows_ = rows_.subspan(1);
  }

  bool isHeader(const Table::Row& row) const {
    if (!hasNumber(row)) return true;
    // pandas numbers unnamed columns from 0.
    std::int64_t numbered = 0;
    std::int64_t words = 0;
    for (std::size_t column = 0; column < row.cells.size(); ++column) {
      if (row.cells[column] == std::to_string(numbered)) ++numbered;
      if (!row.cells[column].empty() && !Table::looksLikeNumber(row.cells[column]) &&
          Table::looksLikeNumber(rows_[1].cell(column)))
        ++words;
    }
    return words > 1 || (numbered > 2 && numbered + 2 >= std::ssize(row.cells));
  }

  std::string nameOf(std::size_t column) const {
    return titles_[column].empty() ? fmt::format("column {}", column + 1) : titles_[column];
  }

  std::vector<std::string> placesOf(const std::vector<std::size_t>& columns) const {
    std::vector<std::string> places;
    places.reserve(columns.size());
    for (const std::size_t column : columns)
      places.push_back(titles_[column].empty() ? nameOf(column)
                                               : fmt::format("column '{}'", titles_[column]));
    return places;
  }

  /// A column of numbers stays one even if some of its cells are bad, so that those are reported.
  bool holdsNumbers(std::size_t column) const {
    const auto numbers = std::ranges::count_if(
        rows_, [&](const Table::Row& row) { return Table::looksLikeNumber(row.cell(column)); });
    const auto blanks =
        std::ranges::count_if(rows_, [&](const Table::Row& row) { return row.cell(column).empty(); });
    return 2 * numbers >= std::ssize(rows_) - blanks;
  }

  std::size_t findTarget(const std::string& wanted) const {
    const auto firstWhere = [&](const auto& accepts) { return std::ranges::find_if(columns_, accepts); };
    if (wanted.empty()) {
      const auto named = firstWhere([&](std::size_t column) {
        return isAmong(titles_[column], {"label", "labels", "target", "class"});
      });
      return named == columns_.end() ? columns_.back() : *named;
    }
    auto found = firstWhere([&](std::size_t column) { return nameOf(column) == wanted; });
    if (found == columns_.end())
      found = firstWhere([&](std::size_t column) {
        return lowerCase(nameOf(column)) == lowerCase(wanted) || std::to_string(column + 1) == wanted;
      });
    if (found == columns_.end())
      failUsage("there is no column '{}'; it has: {}", wanted, join(data_.columnNames, ", "));
    return *found;
  }

  bool numbersTheRows(std::size_t column) const {
    std::set<std::string_view> seen;
    const bool hasOtherTitles = std::ranges::count(titles_, "") < std::ssize(titles_);
    return column == columns_.front() && hasOtherTitles &&
           (titles_[column].empty() ||
            isAmong(titles_[column], {"id", "index", "no", "nr", "row", "unnamed0"})) &&
           std::ranges::all_of(rows_, [&](const Table::Row& row) {
             return parseInteger(row.cell(column)) && seen.insert(row.cell(column)).second;
           });
  }

  std::vector<std::size_t> findFeatures(std::size_t target) {
    std::vector<std::size_t> features;
    for (const std::size_t column : columns_) {
      if (column == target) continue;
      if (!holdsNumbers(column)) {
        data_.notes.push_back(fmt::format("'{}' holds text, and is left out.", nameOf(column)));
      } else if (numbersTheRows(column)) {
        data_.notes.push_back(fmt::format("'{}' numbers the rows, and is left out.", nameOf(column)));
      } else {
        features.push_back(column);
        data_.featureNames.push_back(nameOf(column));
      }
    }
    if (features.empty()) fail("no column besides the target '{}' holds numbers", nameOf(target));
    return features;
  }

  float numberAt(const Table::Row& row, std::size_t column, const std::string& place) const {
    const std::string_view cell = row.cell(column);
    if (cell.empty()) fail("row {}, {}: the cell is empty", row.number, place);
    const auto number =
        Table::looksLikeNumber(cell) ? static_cast<float>(table_.numberAt(row, column, place)) : NAN;
    if (!std::isfinite(number))
      fail("row {}, {}: '{}' is not a number that float32 can hold", row.number, place, cell.substr(0, 40));
    return number;
  }

  void readTargets(std::size_t column) {
    const std::string place = placesOf({column}).front();
    std::vector<float> numbers;
    std::vector<std::string> labels;
    const bool isNumeric = holdsNumbers(column);
    for (const Table::Row& row : rows_) {
      if (row.cell(column).empty()) fail("row {}, {}: the cell is empty", row.number, place);
      if (isNumeric) {
        numbers.push_back(numberAt(row, column, place));
      } else {
        labels.emplace_back(row.cell(column));
      }
    }
    data_.targets = Tensor::list(numbers);
    if (isNumeric) return;
    numberLabels(data_, labels);
    noteLoneLabel();
  }

  /// Among common ones, it is likely to be a slip of the keyboard.
  void noteLoneLabel() {
    const std::span<const std::int64_t> classes = data_.targets.values<std::int64_t>();
    Ints counts(data_.classNames.size());
    for (const std::int64_t index : classes) ++counts[index];
    const auto lone = std::ranges::find_if(classes, [&](std::int64_t index) { return counts[index] == 1; });
    if (lone == classes.end() || classes.size() < 5 * counts.size()) return;
    data_.notes.push_back(fmt::format("The label '{}' is only in row {}, and is a class of its own.",
                                      data_.classNames[*lone], rows_[lone - classes.begin()].number));
  }

  Table table_;
  std::span<const Table::Row> rows_;
  /// Empty for a column that has none.
  std::vector<std::string> titles_;
  /// Those that hold anything.
  std::vector<std::size_t> columns_;
  Dataset data_;
};

}  // namespace

Dataset parseTableDataset(std::string_view text, const std::string& target, const Progress& progress) {
  return TableReader(text).read(target, progress);
}

}  // namespace gw

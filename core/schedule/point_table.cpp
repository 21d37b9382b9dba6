#include "core/schedule/point_table.h"

#include <algorithm>
#include <unordered_map>

#include "core/base/table.h"
#include "core/base/text.h"

namespace gw {
namespace {

struct Columns {
  std::optional<std::size_t> position;
  std::optional<std::size_t> value;
  std::optional<ScheduleUnit> unit;
  bool isTensorBoard = false;
};

/// The earliest name that a column has decides.
std::optional<std::size_t> columnNamed(const Table::Row& header,
                                       std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) {
    const auto found = std::ranges::find(header.cells, name, columnKey);
    if (found != header.cells.end()) return found - header.cells.begin();
  }
  return std::nullopt;
}

Columns columnsOf(const Table::Row& header) {
  Columns columns{columnNamed(header, {"iteration", "iterations", "iter", "fromiteration", "step", "steps",
                                       "globalstep"}),
                  columnNamed(header, {"value", "lr", "learningrate", "rate", "momentum", "weightdecay"}),
                  ScheduleUnit::Iteration, columnNamed(header, {"walltime"}).has_value()};
  if (!columns.position) {
    columns.position = columnNamed(header, {"epoch", "epochs", "fromepoch"});
    columns.unit = columns.position ? std::optional(ScheduleUnit::Epoch) : std::nullopt;
  }
  if (!columns.position) columns.position = columnNamed(header, {"position"});
  return columns;
}

bool holdsNumbers(const Table::Row& row) {
  const std::ptrdiff_t numbers = std::ranges::count_if(row.cells, Table::looksLikeNumber);
  return numbers >= 2 || numbers == std::ssize(row.cells);
}

/// Without names to go by, one or two filled columns can mean only one thing.
void completeByPlace(Columns& columns, const Table::Row& row) {
  std::vector<std::size_t> others;
  for (std::size_t column = 0; column < row.cells.size(); ++column) {
    if (!row.cells[column].empty() && column != columns.position && column != columns.value)
      others.push_back(column);
  }
  const std::size_t missing = (columns.position ? 0 : 1) + (columns.value ? 0 : 1);
  if (missing > 0 && (others.size() > missing || (others.empty() && !columns.value)))
    fail(
        "it is not clear which columns hold the positions and the values; name them 'step' or 'epoch', and "
        "'value'");
  if (!columns.value) columns.value = others.back();
  if (!columns.position && others.size() == missing) columns.position = others.front();
}

}  // namespace

PointTable parsePointTable(std::string_view text, Notes& notes) {
  const Table table(text);
  const std::vector<Table::Row>& rows = table.rows();
  const auto isHeader = [](const Table::Row& row) {
    const Columns columns = columnsOf(row);
    return columns.position || columns.value;
  };
  // The last row that names a column before the numbers start, since a title may use such a word too.
  auto first = std::ranges::find_if(rows, holdsNumbers);
  if (first == rows.end()) fail("has no rows of positions and values");
  const auto header = std::find_if(std::make_reverse_iterator(first), rows.rend(), isHeader);
  Columns columns = header == rows.rend() ? Columns() : columnsOf(*header);
  completeByPlace(columns, *first);
  const std::size_t valueColumn = columns.value.value();
  const std::size_t positionColumn = columns.position.value_or(valueColumn);
  // A first row with a bad cell must not pass for a title.
  const auto startsWithNumber = [&](const Table::Row& row) {
    return Table::looksLikeNumber(row.cell(positionColumn)) || Table::looksLikeNumber(row.cell(valueColumn));
  };
  while (first != rows.begin() && startsWithNumber(*std::prev(first))) --first;
  if (rows.end() - first > Schedule::kMostPoints)
    fail("has more than {}", formatCount(Schedule::kMostPoints, "row"));

  PointTable result{.unit = columns.unit};
  std::unordered_map<std::int32_t, std::int64_t> rowAt;
  for (auto row = first; row != rows.end(); ++row) {
    if (header != rows.rend() && row->cells == header->cells) continue;
    const auto whole =
        static_cast<double>(positionColumn != valueColumn ? table.integerAt(*row, positionColumn, "position")
                                                          : std::ssize(result.points));
    const std::int32_t position =
        explainFailure([&] { return fmt::format("row {}", row->number); }, [&] { return toPosition(whole); });
    if (!rowAt.emplace(position, row->number).second)
      fail("rows {} and {} both give position {}", rowAt[position], row->number, position);
    const std::size_t width =
        header != rows.rend() ? std::max(header->cells.size(), first->cells.size()) : first->cells.size();
    if (row->cells.size() > width) fail("row {} has more cells than the rows before it", row->number);
    result.points.push_back({position, table.numberAt(*row, valueColumn, "value")});
  }
  if (columns.isTensorBoard && !rowAt.contains(0)) {
    const SchedulePoint earliest = std::ranges::min(result.points, {}, &SchedulePoint::position);
    notes.push_back(fmt::format("The log has no position 0, so the value at step {} is used from the start.",
                                earliest.position));
    result.points.push_back({0, earliest.value});
  }
  return result;
}

}  // namespace gw

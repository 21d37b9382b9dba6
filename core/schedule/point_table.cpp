#include "core/schedule/point_table.h"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "core/base/mapped_file.h"
#include "core/base/table.h"
#include "core/base/text.h"

namespace gw {
namespace {

/// A column that the table does not have. Its cells are empty.
constexpr std::size_t kAbsent = SIZE_MAX;

struct Columns {
  std::size_t position = kAbsent;
  std::size_t value = kAbsent;
  std::optional<ScheduleUnit> unit;
  /// Only TensorBoard's exports have it.
  std::size_t wallTime = kAbsent;
};

/// The earliest name that a column has decides.
std::size_t columnNamed(const Table::Row& header, std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) {
    const auto found = std::ranges::find(header.cells, name, columnKey);
    if (found != header.cells.end()) return found - header.cells.begin();
  }
  return kAbsent;
}

Columns columnsOf(const Table::Row& header) {
  Columns columns{columnNamed(header, {"iteration", "iterations", "iter", "fromiteration", "step", "steps",
                                       "globalstep"}),
                  columnNamed(header, {"value", "lr", "learningrate", "rate", "momentum", "weightdecay"}),
                  ScheduleUnit::Iteration, columnNamed(header, {"walltime"})};
  if (columns.position == kAbsent) {
    columns.position = columnNamed(header, {"epoch", "epochs", "fromepoch"});
    columns.unit = columns.position != kAbsent ? std::optional(ScheduleUnit::Epoch) : std::nullopt;
  }
  if (columns.position == kAbsent) columns.position = columnNamed(header, {"position"});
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
    if (!row.cells[column].empty() && column != columns.position && column != columns.value &&
        column != columns.wallTime)
      others.push_back(column);
  }
  const std::size_t missing = (columns.position == kAbsent ? 1 : 0) + (columns.value == kAbsent ? 1 : 0);
  if (missing > 0 && (others.size() > missing || (others.empty() && columns.value == kAbsent)))
    fail(
        "it is not clear which columns hold the positions and the values; name them 'step' or 'epoch', and "
        "'value'");
  if (columns.value == kAbsent) columns.value = others.back();
  if (columns.position == kAbsent && others.size() == missing) columns.position = others.front();
}

}  // namespace

PointTable parsePointTable(std::string_view text, Notes& notes) {
  const Table table(text);
  const std::vector<Table::Row>& rows = table.rows();
  const auto isHeader = [](const Table::Row& row) {
    const Columns columns = columnsOf(row);
    return columns.position != kAbsent || columns.value != kAbsent;
  };
  // The last row that names a column before the numbers start, since a title may use such a word too.
  auto first = std::ranges::find_if(rows, holdsNumbers);
  if (first == rows.end()) fail("has no rows of positions and values");
  const auto header = std::find_if(std::make_reverse_iterator(first), rows.rend(), isHeader);
  Columns columns = header == rows.rend() ? Columns() : columnsOf(*header);
  completeByPlace(columns, *first);
  // A first row with a bad cell must not pass for a title.
  const auto startsWithNumber = [&](const Table::Row& row) {
    return Table::looksLikeNumber(row.cell(columns.position)) ||
           Table::looksLikeNumber(row.cell(columns.value));
  };
  while (first != rows.begin() && startsWithNumber(*std::prev(first))) --first;
  if (rows.end() - first > Schedule::kMostPoints)
    fail("has more than {}", formatCount(Schedule::kMostPoints, "row"));

  PointTable result{.unit = columns.unit};
  std::unordered_map<std::int32_t, std::int64_t> rowAt;
  for (auto row = first; row != rows.end(); ++row) {
    if ((header != rows.rend() && row->cells == header->cells) || row->isLabelledAsTotal()) continue;
    const auto whole =
        static_cast<double>(columns.position != kAbsent ? table.integerAt(*row, columns.position, "position")
                                                        : std::ssize(result.points));
    const std::int32_t position =
        explainFailure([&] { return fmt::format("row {}", row->number); }, [&] { return toPosition(whole); });
    if (!rowAt.emplace(position, row->number).second)
      fail("rows {} and {} both give position {}", rowAt[position], row->number, position);
    const std::size_t width =
        header != rows.rend() ? std::max(header->cells.size(), first->cells.size()) : first->cells.size();
    if (row->cells.size() > width) fail("row {} has more cells than the rows before it", row->number);
    result.points.push_back({position, table.numberAt(*row, columns.value, "value")});
  }
  if (columns.wallTime != kAbsent && !rowAt.contains(0)) {
    const SchedulePoint earliest = std::ranges::min(result.points, {}, &SchedulePoint::position);
    notes.push_back(fmt::format("The log has no position 0, so the value at step {} is used from the start.",
                                earliest.position));
    result.points.push_back({0, earliest.value});
  }
  return result;
}

bool startsAsPointTable(const std::filesystem::path& path) {
  constexpr std::size_t kHeadBytes = 4096;
  try {
    const MappedFile file(path);
    const std::string_view text = file.bytes();
    Notes notes;
    return !parsePointTable(text.substr(0, text.find('\n', kHeadBytes)), notes).points.empty();
  } catch (const Error&) {
    return false;
  }
}

PointTable parseLog(std::string_view text, Logged what) {
  const Table table(text);
  const std::vector<Table::Row>& rows = table.rows();
  const auto columnsIn = [what](const Table::Row& row) {
    Columns columns = columnsOf(row);
    if (what == Logged::Loss)
      columns.value = columnNamed(row, {"loss", "trainloss", "trainingloss", "trainlossstep", "score",
                                        "valloss", "validationloss", "value"});
    // Lightning adds the optimizer's name, and others a group or a prefix.
    for (std::size_t column = 0; column < row.cells.size() && columns.value == kAbsent; ++column) {
      const std::string key = columnKey(row.cells[column]);
      if (what == Logged::Loss
              ? key.find("loss") != std::string::npos
              : key.starts_with("lr") || key.ends_with("lr") || key.ends_with("learningrate"))
        columns.value = column;
    }
    return columns;
  };
  const auto first = std::ranges::find_if(rows, holdsNumbers);
  const auto header = std::find_if(std::make_reverse_iterator(first), rows.rend(),
                                   [&](const Table::Row& row) { return columnsIn(row).value != kAbsent; });
  if (header == rows.rend())
    fail("has no column called {}", what == Logged::Loss ? "'loss'" : "'lr' or 'learning rate'");
  const Columns columns = columnsIn(*header);
  std::map<std::int32_t, double> values;
  for (auto row = header.base(); row != rows.end(); ++row) {
    if (row->cells == header->cells || row->isLabelledAsTotal() || row->cell(columns.value).empty()) continue;
    const auto whole =
        static_cast<double>(columns.position != kAbsent ? table.integerAt(*row, columns.position, "position")
                                                        : std::ssize(values));
    const std::int32_t position =
        explainFailure([&] { return fmt::format("row {}", row->number); }, [&] { return toPosition(whole); });
    const double value = table.numberAt(*row, columns.value, "value");
    if (position >= 0 && std::isfinite(value)) values[position] = value;
  }
  if (values.empty()) fail("has no numbers in the column '{}'", header->cells[columns.value]);
  PointTable result{.unit = columns.unit};
  // A log that starts at 1 counts the steps that are done.
  const std::int32_t shift = values.begin()->first == 1 ? 1 : 0;
  for (const auto& [position, value] : values) result.points.push_back({position - shift, value});
  return result;
}

PointTable loadLog(const std::filesystem::path& path, Logged what) {
  return explainFailure([&] { return path.string(); },
                        [&] { return parseLog(MappedFile(path).bytes(), what); });
}

}  // namespace gw

#include "core/memory/buffer_list.h"

#include <algorithm>
#include <array>
#include <map>
#include <numeric>
#include <unordered_map>

#include "core/base/checked_math.h"
#include "core/base/mapped_file.h"
#include "core/base/table.h"
#include "core/base/text.h"
#include "core/memory/verifier.h"

namespace gw {
namespace {

constexpr std::int64_t kLargestNumber = std::int64_t{1} << 53U;

using Columns = std::map<std::string, std::size_t>;

/// By their usual names. "end" keeps its own, since it includes the last step.
Columns columnsOf(const Table::Row& header) {
  static const std::map<std::string, std::string> kNames{{"id", "id"},
                                                         {"buffer", "id"},
                                                         {"bufferid", "id"},
                                                         {"lower", "lower"},
                                                         {"begin", "lower"},
                                                         {"start", "lower"},
                                                         {"upper", "upper"},
                                                         {"end", "end"},
                                                         {"size", "size"},
                                                         {"offset", "offset"},
                                                         {"hint", "hint"},
                                                         {"gaps", "gaps"},
                                                         {"alignment", "alignment"}};
  Columns columns;
  for (std::size_t index = 0; index < header.cells.size(); ++index) {
    const auto name = kNames.find(columnKey(header.cells[index]));
    if (name != kNames.end() && !columns.emplace(name->second, index).second)
      fail("row {} has two columns for the {}", header.number, name->second);
  }
  return columns;
}

/// A title above the header may use one of the words, but hardly three.
auto findHeader(const Table& table) {
  return std::ranges::find_if(table.rows(), [](const Table::Row& row) { return columnsOf(row).size() >= 3; });
}

/// "3-5 8-9@0:16"
std::vector<Extent> parseGaps(std::string_view text, const Buffer& buffer, std::int64_t endAddend) {
  std::vector<Extent> gaps;
  for (text = trimmed(text); !text.empty(); text = trimmed(text)) {
    const std::string_view word = text.substr(0, text.find(' '));
    text.remove_prefix(word.size());
    std::array<std::int64_t, 4> numbers{};
    std::string_view rest = word;
    for (std::size_t index = 0; index < (word.find('@') == std::string_view::npos ? 2U : 4U); ++index) {
      const std::size_t end = std::min(rest.find("-@: "[index], 1), rest.size());
      const std::optional<std::int64_t> number = parseInteger(rest.substr(0, end));
      if (!number || *number > kLargestNumber) fail("the gap '{}' is not written as 3-5 or 3-5@0:16", word);
      numbers.at(index) = *number;
      rest.remove_prefix(std::min(end + 1, rest.size()));
    }
    const Extent& gap = gaps.emplace_back(Extent{numbers[0], numbers[1] + endAddend, numbers[2], numbers[3]});
    if (gap.lower < buffer.lower || gap.upper < gap.lower || gap.upper > buffer.upper)
      fail("the gap '{}' does not lie within the lifetime", word);
    if (gap.low < 0 || gap.high < gap.low || gap.high > buffer.size)
      fail("the gap '{}' keeps bytes that the buffer lacks", word);
  }
  std::ranges::sort(gaps, {}, [](const Extent& gap) { return std::pair(gap.lower, gap.upper); });
  if (std::ranges::adjacent_find(gaps, [](const Extent& a, const Extent& b) { return a.upper > b.lower; }) !=
      gaps.end())
    fail("two gaps overlap");
  return gaps;
}

class RowReader {
 public:
  RowReader(const Table& table, const Columns& columns, const Table::Row& row)
      : table_(table), columns_(columns), row_(row) {}

  std::string_view text(const std::string& column) const {
    return columns_.contains(column) ? row_.cell(columns_.at(column)) : std::string_view();
  }

  std::int64_t number(const std::string& column, std::int64_t least = -kLargestNumber) const {
    const std::int64_t value = table_.integerAt(row_, columns_.at(column), column);
    if (value < least || value > kLargestNumber)
      fail("row {}: the {} {} is too {}", row_.number, column, value, value < least ? "small" : "large");
    return value;
  }

  Buffer buffer() const {
    const std::int64_t endAddend = columns_.contains("upper") ? 0 : 1;
    Buffer buffer{number("lower"), number(endAddend == 0 ? "upper" : "end") + endAddend, number("size", 0)};
    if (buffer.upper < buffer.lower) fail("row {}: the buffer ends before it starts", row_.number);
    if (!text("alignment").empty()) buffer.alignment = number("alignment", 1);
    if (!text("offset").empty()) buffer.pinnedOffset = number("offset", 0);
    buffer.gaps = explainFailure([&] { return fmt::format("row {}", row_.number); },
                                 [&] { return parseGaps(text("gaps"), buffer, endAddend); });
    return buffer;
  }

 private:
  const Table& table_;
  const Columns& columns_;
  const Table::Row& row_;
};

/// A buffer may be called "sum" too.
bool totalsTheSizes(const BufferList& list, const RowReader& row) {
  std::int64_t sum = 0;
  for (const Buffer& buffer : list.buffers) sum = checkedAdd(sum, buffer.size);
  return list.buffers.size() > 1 && row.number("size") == sum;
}

std::string formatGap(const Extent& gap) {
  return fmt::format("{}-{}", gap.lower, gap.upper) +
         (gap.low < gap.high ? fmt::format("@{}:{}", gap.low, gap.high) : "");
}

}  // namespace

bool BufferList::hasPinnedOffsets() const {
  return std::ranges::any_of(buffers, [](const Buffer& buffer) { return buffer.pinnedOffset.has_value(); });
}

BufferList BufferList::withoutPinnedOffsets() const {
  BufferList list = *this;
  for (Buffer& buffer : list.buffers) buffer.pinnedOffset.reset();
  return list;
}

BufferList parseBufferList(std::string_view csv) {
  const Table table(csv);
  const auto header = findHeader(table);
  if (header == table.rows().end()) fail("no row names the columns id, lower, upper and size");
  const Columns columns = columnsOf(*header);
  for (const char* name : {"id", "lower", columns.contains("end") ? "end" : "upper", "size"}) {
    if (!columns.contains(name)) fail("row {} names no column '{}'", header->number, name);
  }
  if (table.rows().end() - header > BufferList::kMostBuffers + 1)
    fail("it lists more than {}", formatCount(BufferList::kMostBuffers, "buffer"));

  BufferList list;
  std::unordered_map<std::string, std::int64_t> rowsByName;
  for (auto row = header + 1; row != table.rows().end(); ++row) {
    if (row->cells == header->cells) continue;
    if (row->cells.size() > header->cells.size()) fail("row {} has more cells than the header", row->number);
    const RowReader reader(table, columns, *row);
    if (row + 1 == table.rows().end() && row->isLabelledAsTotal() && totalsTheSizes(list, reader)) break;
    list.buffers.push_back(reader.buffer());
    const std::string& name = list.names.emplace_back(unguardedCell(reader.text("id")));
    if (name.empty()) fail("row {} has no id", row->number);
    if (!rowsByName.emplace(name, row->number).second)
      fail("rows {} and {} both have the id '{}'", rowsByName[name], row->number, name);
    if (!reader.text("hint").empty() && reader.number("hint") >= 0)
      list.hints.push_back(reader.number("hint"));
  }
  if (list.hints.size() != list.buffers.size()) list.hints.clear();
  return list;
}

BufferList loadBufferList(const std::filesystem::path& path) {
  return explainFailure([&] { return path.string(); },
                        [&] { return parseBufferList(MappedFile(path).bytes()); });
}

bool isTableFile(const std::filesystem::path& path) {
  const std::string ending = lowerCase(path.extension().string());
  return ending == ".csv" || ending == ".tsv" || ending == ".txt";
}

bool holdsBufferList(const std::filesystem::path& path) {
  constexpr std::size_t kHeadBytes = 4096;
  try {
    const MappedFile file(path);
    std::string head(file.bytes().substr(0, kHeadBytes));
    std::erase(head, '"');  // The cut may fall between two of them.
    const Table table(head);
    return findHeader(table) != table.rows().end();
  } catch (const Error&) {
    return false;
  }
}

Plan planBuffers(const BufferList& list, const PlanOptions& options, const Progress& progress,
                 const InterimPlans& onInterim) {
  Plan plan{.options = options, .buffers = list.buffers};
  for (std::size_t index = 0; index < plan.buffers.size(); ++index) {
    Buffer& buffer = plan.buffers[index];
    buffer.alignment =
        checkedMultiply(buffer.alignment / std::gcd(buffer.alignment, options.alignment), options.alignment);
    plan.tensors.push_back({.name = list.names[index],
                            .bytes = buffer.size,
                            .first = buffer.lower,
                            .last = buffer.upper - 1,
                            .buffer = index});
  }
  const std::int64_t bound = lowerBoundOf(plan.buffers);
  if (!list.hints.empty() && options.placement == Placement::Search) {
    plan.packing = {list.hints, heightOf(plan.buffers, list.hints), bound, bound};
    if (plan.arenaBytes() <= options.capacity.value_or(bound) && !faultInPacking(plan)) return plan;
  }
  plan.packing =
      pack(plan.buffers, {options.placement, options.capacity, options.capacity.has_value(), options.effort},
           progress, reportingOn(plan, options, onInterim));
  if (const std::optional<std::string> fault = faultInPacking(plan))
    fail("{}: {}",
         list.hasPinnedOffsets() ? "the offsets in the list cannot be kept"
                                 : "the packing is faulty, which is a bug in Graphwright",
         *fault);
  return plan;
}

std::string formatBufferList(const Plan& plan) {
  const bool hasAlignments =
      std::ranges::any_of(plan.buffers, [](const Buffer& buffer) { return buffer.alignment > 1; });
  const bool hasGaps =
      std::ranges::any_of(plan.buffers, [](const Buffer& buffer) { return !buffer.gaps.empty(); });
  std::string csv = fmt::format("id,lower,upper,size,{}{}offset\n", hasAlignments ? "alignment," : "",
                                hasGaps ? "gaps," : "");
  std::vector<bool> isListed(plan.buffers.size());
  for (const PlannedTensor& tensor : plan.tensors) {
    if (isListed[tensor.buffer]) continue;
    isListed[tensor.buffer] = true;
    const Buffer& buffer = plan.buffers[tensor.buffer];
    csv += fmt::format("{},{},{},{},", formatCell(tensor.name), buffer.lower, buffer.upper, buffer.size);
    if (hasAlignments) csv += fmt::format("{},", buffer.alignment);
    if (hasGaps) csv += formatCell(join(buffer.gaps, " ", formatGap)) + ',';
    csv += fmt::format("{}\n", plan.packing.offsets[tensor.buffer]);
  }
  return csv;
}

}  // namespace gw

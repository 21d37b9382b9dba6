#include <cmath>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/data/readers.h"
#include "core/data/table_plan.h"

namespace gw {
namespace {

/// Turns one column's cells into numbers, and gathers those that it cannot.
class CellReader {
 public:
  CellReader(const TableSurvey& survey, std::size_t place, const std::vector<std::string>& categories = {})
      : survey_(survey),
        index_(survey.columns()[place].index),
        width_(std::max<std::size_t>(categories.size(), 1)) {
    const ColumnSurvey& column = survey.columns()[place];
    what_ = column.title.empty() ? column.name : fmt::format("column '{}'", column.name);
    for (std::size_t index = 0; index < categories.size(); ++index)
      categories_.emplace(categoryKey(categories[index]), index);
  }

  std::string_view cellOf(const Table::Row& row) const { return row.cell(index_); }

  /// NaN for a blank.
  float numberOf(const Table::Row& row) {
    const std::string_view cell = cellOf(row);
    if (survey_.isBlank(cell, Column::Kind::Numbers)) return NAN;
    float number = NAN;
    try {
      number = static_cast<float>(survey_.table().numberAt(row, index_, what_));
    } catch (const Error&) {
      if (Table::looksLikeNumber(cell)) throw;
    }
    if (!std::isfinite(number))
      faults.add([&] { return describe(row, "is not a number that float32 can hold"); });
    return number;
  }

  /// Returns the place after its features.
  float* write(const Table::Row& row, float* features, bool mayBeBlank) {
    const std::string_view cell = cellOf(row);
    if (categories_.empty()) {
      *features = numberOf(row);
    } else {
      const auto found = categories_.find(categoryKey(cell));
      std::fill_n(features, width_, found == categories_.end() ? NAN : 0);
      if (found != categories_.end()) {
        features[found->second] = 1;
      } else if (!survey_.isBlank(cell, Column::Kind::Categories)) {
        strangers.add([&] { return describe(row, "is new to the model, and counts as blank"); });
      }
    }
    if (!mayBeBlank && survey_.isBlank(cell, Column::Kind::Numbers) && std::isnan(*features))
      faults.add([&] { return describe(row, "is blank, and the model has nothing to fill it with"); });
    return features + width_;
  }

  LikeCases faults;
  LikeCases strangers;

 private:
  std::string describe(const Table::Row& row, std::string_view fault) const {
    return fmt::format("row {}, {}: '{}' {}", row.number, what_, cellOf(row).substr(0, 40), fault);
  }

  const TableSurvey& survey_;
  std::size_t index_;
  std::size_t width_;
  std::string what_;
  std::unordered_map<std::string, std::size_t> categories_;
};

/// The second pass.
class TableReader {
 public:
  TableReader(const TableSurvey& survey, const TablePlan& plan, const DataNeeds& needs)
      : survey_(survey), plan_(plan), needs_(needs) {
    data_.notes = plan.notes;
    for (const auto& [place, feature] : plan.features) {
      data_.features.push_back(feature);
      features_.emplace_back(survey, place, feature.categories);
      width_ += feature.width();
    }
    if (plan.target) {
      target_.emplace(survey, *plan.target);
      data_.targetName = targetColumn().name;
    }
    const auto identifier = std::ranges::find(plan.columns, Column::Kind::Identifier, &Column::kind);
    if (needs.isForPrediction && identifier != plan.columns.end()) {
      identifier_.emplace(survey, identifier - plan.columns.begin());
      data_.identifierName = identifier->name;
    }
  }

  Dataset read() && {
    const std::int64_t count = survey_.rowCount() - (needs_.isForPrediction ? 0 : targetColumn().blanks);
    if (count == 0) fail("no row has a target in the column '{}'", data_.targetName);
    if (count * width_ > kMaxDatasetBytes / 4)
      fail("its features take more than {}, the limit", formatBytes(kMaxDatasetBytes));
    data_.inputs = {{"x", Tensor::allocate(ElementType::Float32, {count, width_})}};
    data_.rowNumbers.reserve(count);
    float* next = data_.inputs.front().values.writable<float>().data();
    survey_.forEachSample([&](const Table::Row& row) {
      if (!readTarget(row)) return;
      if (std::ssize(data_.rowNumbers) == count) fail("it changed while it was being read");
      data_.rowNumbers.push_back(row.number);
      for (CellReader& feature : features_)
        next = feature.write(row, next, needs_.hasFills || !needs_.isForPrediction);
      if (identifier_) data_.identifiers.emplace_back(identifier_->cellOf(row));
    });
    if (target_) features_.push_back(*target_);
    for (const CellReader& column : features_) {
      if (!column.faults.isEmpty()) fail("{}", column.faults.text());
      if (!column.strangers.isEmpty()) data_.notes.push_back("In " + column.strangers.text() + '.');
    }
    if (std::ssize(data_.rowNumbers) != count) fail("it changed while it was being read");
    finishTargets();
    return std::move(data_);
  }

 private:
  const Column& targetColumn() const { return plan_.columns[*plan_.target]; }

  /// False for a row that is no sample.
  bool readTarget(const Table::Row& row) {
    if (!target_) return true;
    const std::string_view cell = target_->cellOf(row);
    const bool isBlank = survey_.isBlank(cell, targetColumn().kind);
    if (isBlank && !needs_.isForPrediction) {
      if (firstWithoutTarget_ == 0) firstWithoutTarget_ = row.number;
      return false;
    }
    if (isBlank || targetColumn().kind == Column::Kind::Numbers) {
      numbers_.push_back(isBlank ? NAN : target_->numberOf(row));
    } else {
      const auto [entry, isNew] = labelPlaces_.try_emplace(std::string(cell), labels_.size());
      if (isNew) labels_.emplace_back(cell);
      numbers_.push_back(static_cast<float>(entry->second));
    }
    return true;
  }

  void finishTargets() {
    if (firstWithoutTarget_ > 0)
      data_.notes.push_back(fmt::format("Left out for having no target: {}, from row {} on.",
                                        formatCount(targetColumn().blanks, "row"), firstWithoutTarget_));
    data_.targets = target_ ? Tensor::list(numbers_)
                            : Tensor::allocate(ElementType::Float32, {std::ssize(data_.rowNumbers), 0});
    if (labels_.empty()) return;
    numberLabels(data_, labels_);
    Ints classes;
    classes.reserve(numbers_.size());
    for (const float place : numbers_)
      classes.push_back(
          std::isnan(place) ? -1 : data_.targets.values<std::int64_t>()[static_cast<std::size_t>(place)]);
    data_.targets = Tensor::list(classes);
    if (!needs_.isForPrediction) noteLoneLabel(classes);
  }

  /// Among common ones, it is likely to be a slip of the keyboard.
  void noteLoneLabel(const Ints& classes) {
    Ints counts(data_.classNames.size());
    for (const std::int64_t index : classes) ++counts[index];
    const auto lone = std::ranges::find_if(classes, [&](std::int64_t index) { return counts[index] == 1; });
    if (lone == classes.end() || classes.size() < 5 * counts.size()) return;
    data_.notes.push_back(fmt::format("The label '{}' is only in row {}, and is a class of its own.",
                                      data_.classNames[*lone], data_.rowNumbers[lone - classes.begin()]));
  }

  const TableSurvey& survey_;
  const TablePlan& plan_;
  const DataNeeds& needs_;
  std::vector<CellReader> features_;
  std::optional<CellReader> target_;
  std::optional<CellReader> identifier_;
  std::int64_t width_ = 0;
  /// The targets, or for labels their places among the different ones.
  std::vector<float> numbers_;
  std::vector<std::string> labels_;
  std::unordered_map<std::string, std::size_t> labelPlaces_;
  std::int64_t firstWithoutTarget_ = 0;
  Dataset data_;
};

}  // namespace

Dataset parseTableDataset(std::string_view text, const DataSource& source, const DataNeeds& needs,
                          const Progress& progress, std::vector<Column>* columns) {
  const TableSurvey survey(text, source.followsVersion1, progress);
  const TablePlan plan(survey, source, needs);
  if (columns) *columns = plan.columns;
  plan.requireUsable();
  Dataset data = TableReader(survey, plan, needs).read();
  data.hasQuantityAsTarget = plan.isRetyped(plan.target) && data.classNames.empty();
  data.columns = plan.columns;
  if (plan.target && data.classCount() > 0) data.columns[*plan.target].kind = Column::Kind::Categories;
  if (columns) *columns = data.columns;
  return data;
}

}  // namespace gw

#include "core/data/table_plan.h"

#include <map>

#include "core/base/error.h"
#include "core/base/text.h"

namespace gw {
namespace {

std::string looseName(std::string_view name) {
  std::string loose = lowerCase(name);
  std::erase_if(loose, [](char c) { return c == ' ' || c == '_'; });
  return loose;
}

/// "'a', 'b' and 7 more"
std::string listOfNames(const std::vector<std::string>& names) {
  constexpr std::size_t kMostNamed = 6;
  return joinFirst(names, kMostNamed, [](const std::string& name) { return fmt::format("'{}'", name); });
}

}  // namespace

TablePlan::TablePlan(const TableSurvey& survey, const DataSource& source, const DataNeeds& needs)
    : survey_(survey), source_(source), needs_(needs) {
  if (survey.totalRow())
    notes.push_back(fmt::format("Row {} is a total, and is left out.", *survey.totalRow()));
  for (const ColumnSurvey& column : survey.columns())
    columns.push_back({column.name, Column::Role::Ignored, survey.likeliestKindOf(column)});
  if (columns.size() < (needs.isForPrediction ? 1 : 2))
    fail("it needs at least two columns: features and a target");
  applyChoices();
  chooseTarget();
  bool isTaken = takeByName() || takeByWidth();
  // For a prediction, one column too many is the target.
  if (!isTaken && !target && needs.columns.empty() && columns.size() > 1) {
    setTarget(columns.size() - 1);
    isTaken = takeByWidth();
  }
  isTaken ? mismatch_.clear() : take(candidates().back());
  for (const auto& [place, feature] : features) {
    columns[place].role = Column::Role::Feature;
    columns[place].kind = feature.categories.empty() ? Column::Kind::Numbers : Column::Kind::Categories;
  }
  for (std::size_t place = 0; place < columns.size(); ++place)
    columns[place].blanks = survey.rowCount() - survey.columns()[place].filled(columns[place].kind);
  noteChoices();
}

void TablePlan::requireUsable() const {
  if (!mismatch_.empty()) fail("{}", mismatch_);
  if (features.empty())
    fail("no column{} holds numbers or categories",
         target ? " besides the target '" + columns[*target].name + "'" : "");
  for (const auto& [place, feature] : features) {
    if (survey_.columns()[place].hasTooMany && !feature.categories.empty() &&
        std::ranges::count(needs_.columns, feature) == 0)
      fail("the column '{}' has too many different values to be categories", feature.name);
  }
}

std::optional<std::size_t> TablePlan::find(const std::string& name, const Places& taken) const {
  for (const bool isExact : {true, false}) {
    for (std::size_t place = 0; place < columns.size(); ++place) {
      if ((isExact ? columns[place].name == name
                   : looseName(survey_.columns()[place].title) == looseName(name)) &&
          std::ranges::count(taken, place) == 0)
        return place;
    }
  }
  return std::nullopt;
}

std::size_t TablePlan::chosen(const std::string& name) const {
  if (const std::optional<std::size_t> place = find(name)) return *place;
  for (std::size_t place = 0; place < columns.size(); ++place) {
    if (std::to_string(survey_.columns()[place].index + 1) == name) return place;
  }
  failUsage("there is no column '{}'; it has: {}", name,
            join(columns, ", ", [](const Column& column) { return column.name; }));
}

void TablePlan::applyChoices() {
  using enum Column::Kind;
  for (const std::string& name : source_.columns.dropped) dropped_.insert(chosen(name));
  for (const std::string& name : source_.columns.kept) {
    const std::size_t place = *kept_.insert(chosen(name)).first;
    const ColumnSurvey& column = survey_.columns()[place];
    columns[place].kind = survey_.holdsNumbers(column) || column.counts.empty() ? Numbers : Categories;
  }
  for (const auto& [names, kind] :
       {std::pair(&source_.columns.categorical, Categories), {&source_.columns.numeric, Numbers}}) {
    for (const std::string& name : *names) columns[*retyped_.insert(chosen(name)).first].kind = kind;
  }
}

void TablePlan::chooseTarget() {
  if (!source_.target.empty()) {
    if (dropped_.contains(chosen(source_.target)))
      failUsage("the target '{}' cannot be left out", source_.target);
    return setTarget(chosen(source_.target));
  }
  const std::size_t none = columns.size();
  std::size_t found = needs_.target.empty() ? none : find(needs_.target).value_or(none);
  if (dropped_.contains(found) || kept_.contains(found)) found = none;
  std::size_t last = none;
  for (std::size_t place = 0; place < columns.size() && found == none; ++place) {
    const std::string key = columnKey(survey_.columns()[place].title);
    const bool isModels = std::ranges::count(needs_.columns, columns[place].name, &FeatureColumn::name) > 0;
    if (dropped_.contains(place) || kept_.contains(place) || columns[place].kind == Column::Kind::Empty ||
        (isModels && needs_.isForPrediction))
      continue;
    if (key == "label" || key == "labels" || key == "target" || key == "class") found = place;
    // An identifier is the target only for want of any other column.
    if (last == none || columns[place].kind != Column::Kind::Identifier || source_.followsVersion1)
      last = place;
  }
  if (found == none && needs_.isForPrediction) return;
  if (found == none && last == none) fail("no column is left to be the target");
  setTarget(found == none ? last : found);
}

void TablePlan::setTarget(std::size_t place) {
  target = place;
  columns[place].role = Column::Role::Target;
  if (!retyped_.contains(place))
    columns[place].kind =
        survey_.holdsNumbers(survey_.columns()[place]) ? Column::Kind::Numbers : Column::Kind::Categories;
  if (source_.target.empty()) notes.push_back(fmt::format("The target is '{}'.", columns[place].name));
}

bool TablePlan::takeByName() {
  if (needs_.columns.empty()) return false;
  Places places;
  std::vector<std::string> missing;
  for (const FeatureColumn& wanted : needs_.columns) {
    const std::optional<std::size_t> place = find(wanted.name, places);
    place ? places.push_back(*place) : missing.push_back(wanted.name);
    if (place && (place == target || dropped_.contains(*place) ||
                  (retyped_.contains(*place) &&
                   (columns[*place].kind == Column::Kind::Numbers) != wanted.categories.empty())))
      mismatch_ =
          fmt::format("the model takes the column '{}' as {}; other choices need a new model", wanted.name,
                      wanted.categories.empty() ? "a feature of numbers" : "a feature of categories");
  }
  for (const std::size_t place : kept_) {
    if (std::ranges::count(places, place) == 0 && place != target)
      mismatch_ = fmt::format("the model was made without the column '{}'; other choices need a new model",
                              columns[place].name);
  }
  if (!missing.empty())
    mismatch_ = fmt::format("the model takes columns that the table lacks: {}", listOfNames(missing));
  if (!mismatch_.empty()) return false;
  for (std::size_t index = 0; index < places.size(); ++index)
    features.emplace_back(places[index], needs_.columns[index]);
  return true;
}

std::vector<TablePlan::Places> TablePlan::candidates() const {
  using enum Column::Kind;
  const auto where = [this](const auto& accepts) {
    Places places;
    for (std::size_t place = 0; place < columns.size(); ++place) {
      if (place != target && !dropped_.contains(place) &&
          (kept_.contains(place) || retyped_.contains(place) || columns[place].kind == Numbers ||
           accepts(place)))
        places.push_back(place);
    }
    // As pandas puts its dummies.
    std::ranges::stable_partition(places,
                                  [this](std::size_t place) { return columns[place].kind != Categories; });
    return places;
  };
  const auto isNumbering = [this](std::size_t place) {
    return columns[place].kind == Identifier && survey_.holdsNumbers(survey_.columns()[place]);
  };
  return {where([](std::size_t) { return false; }),
          where([&](std::size_t place) { return place > 0 && isNumbering(place); }), where(isNumbering),
          where([this](std::size_t place) { return columns[place].kind == Categories; })};
}

/// A model that knows its columns takes others in their place only for training, or from a table without a
/// header.
bool TablePlan::takeByWidth() {
  const std::int64_t wanted = needs_.input.empty() ? 0 : elementCount(needs_.input);
  if (!needs_.columns.empty() && needs_.isForPrediction && survey_.hasHeader()) return false;
  for (const Places& places : candidates()) {
    take(places);
    std::int64_t width = 0;
    bool keepsKnownOnes = true;
    for (std::size_t index = 0; index < features.size(); ++index) {
      const FeatureColumn& feature = features[index].second;
      width += feature.width();
      const auto known = std::ranges::find(needs_.columns, feature.name, &FeatureColumn::name);
      if (known != needs_.columns.end() &&
          (*known != feature || known - needs_.columns.begin() != static_cast<std::ptrdiff_t>(index)))
        keepsKnownOnes = false;
    }
    if (width == 0 || !keepsKnownOnes || (wanted == 0 ? needs_.input.empty() : width != wanted)) continue;
    if (!needs_.columns.empty())
      notes.emplace_back("The model was made for other columns, so these are taken in their order.");
    return true;
  }
  return false;
}

void TablePlan::take(const Places& places) {
  features.clear();
  for (const std::size_t place : places) features.emplace_back(place, featureAt(place));
}

FeatureColumn TablePlan::featureAt(std::size_t place) const {
  if (columns[place].kind != Column::Kind::Categories) return {columns[place].name};
  return {columns[place].name, survey_.columns()[place].categories()};
}

void TablePlan::noteChoices() {
  using enum Column::Kind;
  const auto note = [this](std::string_view what, const auto& applies) {
    std::vector<std::string> names;
    for (std::size_t place = 0; place < columns.size(); ++place) {
      if (!dropped_.contains(place) && applies(columns[place], place)) names.push_back(columns[place].name);
    }
    if (!names.empty()) notes.push_back(fmt::format("{}: {}.", what, listOfNames(names)));
  };
  const auto isLeftOut = [](const Column& column) { return column.role == Column::Role::Ignored; };
  const auto isFeature = [](const Column& column) { return column.role == Column::Role::Feature; };
  note("Left out as identifiers",
       [&](const Column& column, std::size_t) { return isLeftOut(column) && column.kind == Identifier; });
  note("Left out as free text",
       [&](const Column& column, std::size_t) { return isLeftOut(column) && column.kind == Text; });
  note("Left out, as the model was made without them",
       [&](const Column& column, std::size_t) { return isLeftOut(column) && column.kind <= Categories; });
  note("Filled where blank, with the mean of the training rows",
       [&](const Column& column, std::size_t) { return isFeature(column) && column.blanks > 0; });
  if (needs_.isForPrediction) return;
  note("One-hot",
       [&](const Column& column, std::size_t) { return isFeature(column) && column.kind == Categories; });
  note("One category is in a single row, and may be a slip", [&](const Column& column, std::size_t place) {
    std::map<std::string, std::int64_t> rows;
    for (const auto& [text, count] : survey_.columns()[place].counts) rows[categoryKey(text)] += count;
    return isFeature(column) && column.kind == Categories && survey_.rowCount() >= 10 * std::ssize(rows) &&
           std::ranges::count_if(rows, [](const auto& entry) { return entry.second == 1; }) == 1;
  });
  note("The model takes as features what seem to be identifiers",
       [&](const Column& column, std::size_t place) {
         return isFeature(column) && !kept_.contains(place) && !retyped_.contains(place) &&
                survey_.likeliestKindOf(survey_.columns()[place]) == Identifier;
       });
}

}  // namespace gw

#pragma once

#include "core/data/dataset.h"
#include "core/data/table_survey.h"

namespace gw {

/// Which columns of a table become what, by the user's choices, the model's needs and what they seem to be.
class TablePlan {
 public:
  /// Its arguments must outlive it. Throws a usage error for a choice that names no column.
  TablePlan(const TableSurvey& survey, const DataSource& source, const DataNeeds& needs);

  /// Throws unless there are features, and those that the model takes. `columns` holds even then.
  void requireUsable() const;
  /// Whether the user chose its kind.
  bool isRetyped(std::optional<std::size_t> place) const { return place && retyped_.contains(*place); }

  /// One for each of the survey's.
  std::vector<Column> columns;
  /// Nothing only for a prediction.
  std::optional<std::size_t> target;
  /// Each with its place in `columns`.
  std::vector<std::pair<std::size_t, FeatureColumn>> features;
  std::vector<std::string> notes;

 private:
  using Places = std::vector<std::size_t>;

  std::optional<std::size_t> find(const std::string& name, const Places& taken = {}) const;
  std::size_t chosen(const std::string& name) const;
  void applyChoices();
  void chooseTarget();
  void setTarget(std::size_t place);
  bool takeByName();
  /// Of what may be features, in the order in which a model's width is tried against them. The last is the
  /// fullest.
  std::vector<Places> candidates() const;
  bool takeByWidth();
  void take(const Places& places);
  FeatureColumn featureAt(std::size_t place) const;
  void noteChoices();

  const TableSurvey& survey_;
  const DataSource& source_;
  const DataNeeds& needs_;
  std::set<std::size_t> dropped_;
  std::set<std::size_t> kept_;
  std::set<std::size_t> retyped_;
  std::string mismatch_;
};

}  // namespace gw

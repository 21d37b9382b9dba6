#pragma once

#include "core/data/dataset.h"
#include "core/graph/model.h"

namespace gw {

/// How a model took its data in training. It is kept in its metadata, so that new data is taken alike.
struct DataUse {
  static constexpr int kVersion = 1;

  /// Empty if it is not known.
  std::string loss;
  bool classesComeFirst = false;

  std::string target;
  std::vector<FeatureColumn> columns;
  /// What stands in for a blank, for each feature.
  std::vector<double> fills;

  /// Of one image as it was read from its file, and the statistics of its channels.
  Shape imageShape;
  std::vector<double> mean;
  std::vector<double> deviation;
};

/// Throws if the metadata is damaged. Of a model that lists only its `features`, those are the columns.
DataUse dataUseOf(const Model& model);
void setDataUse(Model& model, DataUse use);

/// By its first input without a default, and its first output of floats.
DataNeeds dataNeedsOf(const Model& model);

/// Lists of names that a model keeps in its metadata as JSON.
std::vector<std::string> namesIn(const Model& model, const std::string& key);
void setNames(Model& model, const std::string& key, const std::vector<std::string>& names);

}  // namespace gw

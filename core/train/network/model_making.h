#pragma once

#include "core/edit/last_layer.h"
#include "core/graph/model.h"
#include "core/train/task/feed.h"

namespace gw {

/// A small network of Gemm and Relu for the data, with hidden layers of those widths. It standardizes a
/// table's features itself, and gives a regression's results on the scale of the targets.
Model makeMlp(const Dataset& data, const Ints& hiddenWidths, std::int64_t seed = 0);

/// "64, 32". Throws a usage error.
Ints parseHiddenWidths(std::string_view text);

/// Puts nodes before the first input that bring each feature of those samples to zero mean and unit
/// deviation, unless it stands for a category. A model that has them already is left alone.
void addStandardizing(Model& model, ValueId input, const Feed& feed, const Dataset& data,
                      std::span<const std::int64_t> samples);
bool hasStandardizing(const Model& model);

}  // namespace gw

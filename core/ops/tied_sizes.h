#pragma once

#include "core/base/progress.h"
#include "core/graph/model.h"

namespace gw {

/// The types of the model's inputs, in which two sizes have one name only if the graph makes them equal.
/// Exporters reuse names, and runtimes do not mind. A later size that is not tied to the first is called
/// "input[axis]".
std::vector<TensorType> provenInputTypes(const Model& model, const Progress& progress = {});

}  // namespace gw

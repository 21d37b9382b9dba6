#pragma once

#include "core/ops/fact_table.h"

namespace gw {

/// What holds in every run that succeeds. Exporters reuse names, and runtimes do not mind, so two sizes of
/// the inputs have one name here only if the graph makes them equal. A later one that is not tied to the
/// first is called "input[axis]".
KnownSizes provenSizes(const Model& model, const Progress& progress = {});

}  // namespace gw

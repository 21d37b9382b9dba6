#pragma once

#include "core/graph/model.h"

namespace gw::testing {

/// A transformer of 20 nodes a layer, with the scopes "/encoder/layer.N/attention" and
/// "/encoder/layer.N/mlp". Every layer reads one mask and has one Identity.
Model deepModel(int layers);

}  // namespace gw::testing

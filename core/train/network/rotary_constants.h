#pragma once

#include <set>

#include "core/graph/model.h"

namespace gw {

/// The initializers that describe positions by a formula: frequencies that only feed the Sin and Cos of
/// something that is not computed from the data's floats, and pairs of tables of cosines and sines.
std::set<ValueId> rotaryConstantsOf(const Model& model);

}  // namespace gw

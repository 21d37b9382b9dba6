#pragma once

#include <functional>

#include "core/ops/inference.h"

namespace gw {

/// Maps one element of each input to the output's.
using ElementFunction = std::function<Dim(const Dims& operands)>;

/// Follows short integer tensors through an elementwise operator, once the output's type and shape are set.
void followElements(Inference& op, const ElementFunction& function);

/// The shape rule of a broadcasting operator whose integer results can be followed.
ShapeRule broadcastFollowing(ElementFunction function);

}  // namespace gw

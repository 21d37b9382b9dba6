#pragma once

#include <set>

#include "core/train/network/trainable_model.h"

/// ONNX does not say which initializers were parameters, so that is read from how they are used.
namespace gw {

/// Exporters store equal initializers once, such as the zeros that every bias starts from. This gives each
/// layer its own again, and returns how many copies that took.
std::int64_t untieEqualWeights(Model& model);

/// Some exporters write every weight as a Constant node. If at least half of the layers have theirs so, this
/// makes initializers of them, and returns how many. Otherwise such nodes are what they say.
std::int64_t storeConstantWeights(Model& model);

/// Those initializers of `stored` that a layer of `forward` reads as its weight, bias, scale or table. The
/// other float arrays are named in a note.
std::vector<Trainable> findTrainables(const Model& forward, const Model& stored,
                                      const std::set<ValueId>& constants, std::vector<std::string>& notes);

/// True for a tensor that does not hold floats.
bool isFinite(const Tensor& tensor);

}  // namespace gw

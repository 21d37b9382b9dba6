#pragma once

#include "core/train/network/trainable_model.h"

/// ONNX does not say which initializers were parameters, so that is read from how they are used.
namespace gw {

/// Exporters store equal initializers once, such as the zeros that every bias starts from. This gives each
/// layer its own again, and returns how many copies that took.
std::int64_t untieEqualWeights(Model& model);

/// Those initializers of `stored` that a layer of `forward` reads as its weight, bias, scale or table. The
/// other float arrays are named in a note.
std::vector<Trainable> findTrainables(const Model& forward, const Model& stored,
                                      std::vector<std::string>& notes);

/// True for a tensor that does not hold floats.
bool isFinite(const Tensor& tensor);

}  // namespace gw

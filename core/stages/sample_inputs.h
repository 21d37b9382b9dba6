#pragma once

#include "core/data/dataset.h"
#include "core/graph/bindings.h"
#include "core/tensor/npz.h"

namespace gw {

/// A model's inputs from an .npz, a picture or the first row of a table. Those that a picture or a row leaves
/// open are made up, as all are without a file. Errors name the file.
NamedTensors sampleInputs(const Model& model, const std::filesystem::path& file, const Bindings& sizes,
                          const ImageDecoder& decodeImage);

}  // namespace gw

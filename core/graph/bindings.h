#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/graph/model.h"

namespace gw {

/// Sizes that the user has fixed.
struct Bindings {
  std::map<std::string, Shape> inputs;
  std::map<std::string, std::int64_t> dims;

  bool operator==(const Bindings&) const = default;
};

/// The types of the model's inputs under the bindings. A dynamic dimension without a name is called
/// "input[axis]", and an input's shape binds the names in it for the inputs whose shapes are not given.
/// Throws a usage error if a binding names nothing or contradicts the model.
std::vector<TensorType> inputTypes(const Model& model, const Bindings& bindings = {});
/// Of the first input that is no weight. Empty if there is none, or if its rank is unknown.
Dims firstInputShape(const Model& model, const Bindings& bindings);

/// The named sizes in some types, in order of first appearance.
std::vector<std::string> namedDims(const std::vector<TensorType>& types);

/// "1x3x224x224", also with ×, commas or spaces and in brackets. Throws a usage error.
Shape parseShape(std::string_view text);

/// "batch = 2, image = 1×3×8×8"
std::string formatBindings(const Bindings& bindings);

}  // namespace gw

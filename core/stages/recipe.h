#pragma once

#include <filesystem>

#include "core/graph/bindings.h"
#include "core/reduce/driver.h"
#include "core/stages/memory_recipe.h"

namespace gw {

/// Everything that the user chose about the open model; the rest is derived from it.
struct Recipe {
  ReduceOptions reduce;
  /// For shapes, verification and costs. The reduction never relies on them.
  Bindings bindings;
  /// An .npz to verify with; empty for made-up inputs.
  std::filesystem::path inputsFile;
  /// A second model to show in place of the reduction; empty for none.
  std::filesystem::path comparedWith;
  MemoryRecipe memory;

  bool operator==(const Recipe&) const = default;
};

}  // namespace gw

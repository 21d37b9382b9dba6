#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "core/base/progress.h"
#include "core/graph/bindings.h"
#include "core/graph/statistics.h"
#include "core/reduce/driver.h"
#include "core/reduce/provenance.h"
#include "core/reduce/rules/standard_sets.h"
#include "core/stages/memory_recipe.h"

/// The stages that both the window and the command line run. Each result is immutable and keeps the earlier
/// ones alive, so it can be handed between threads.
namespace gw {

/// A file, a built-in sample, or a model that was made here.
struct ModelSource {
  std::filesystem::path path;
  std::string sample;
  /// If this is set, `sample` is its name.
  std::shared_ptr<const Model> made;

  /// "bert.onnx", or the sample's title.
  std::string displayName() const;

  bool operator==(const ModelSource&) const = default;
};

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

struct OpenedModel {
  ModelSource source;
  Model model;
  ModelStatistics statistics;
};

struct ReducedModel {
  ReducedModel(std::shared_ptr<const OpenedModel> from, Reduction result,
               std::optional<ModelSource> second = {});
  ReducedModel(const ReducedModel&) = delete;
  ReducedModel& operator=(const ReducedModel&) = delete;

  std::shared_ptr<const OpenedModel> original;
  Reduction reduction;
  ModelStatistics statistics;
  Provenance provenance;
  /// Set if `reduction` is only the difference from this other model.
  std::optional<ModelSource> comparedWith;

  /// How often each rule applied; rules that never did are absent.
  std::map<std::string, std::int64_t> rewritesByRule() const;
};

std::shared_ptr<const OpenedModel> openModel(const ModelSource& source, const Progress& progress = {});

/// Throws a usage error if the options skip a rule that does not exist.
std::shared_ptr<const ReducedModel> reduceModel(std::shared_ptr<const OpenedModel> opened,
                                                const ReduceOptions& options, const Progress& progress = {},
                                                const std::vector<OptimizerSet>& sets = standardSets());

std::shared_ptr<const ReducedModel> compareWith(std::shared_ptr<const OpenedModel> opened,
                                                const OpenedModel& other, const Progress& progress = {});

}  // namespace gw

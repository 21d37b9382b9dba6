#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "core/base/file_gate.h"
#include "core/base/progress.h"
#include "core/graph/statistics.h"
#include "core/reduce/driver.h"
#include "core/reduce/provenance.h"
#include "core/reduce/rules/standard_sets.h"
#include "core/stages/stage.h"

namespace gw {

/// A file, a built-in sample, or a model that was made here.
struct ModelSource {
  std::filesystem::path path;
  std::string sample;
  /// If this is set, `sample` is its name.
  std::shared_ptr<const Model> made;

  /// "bert.onnx", or the sample's title.
  std::string displayName() const;
  /// What files that are made of it are named after.
  std::filesystem::path pathWithoutEnding() const;

  bool operator==(const ModelSource&) const = default;
};

struct StagedModel;
using StagedModelPtr = std::shared_ptr<const StagedModel>;

/// A model as it was opened, or as a stage left it. It is immutable and keeps the earlier ones alive, so it
/// can be handed between threads.
struct StagedModel : StageResult {
  StagedModel(ModelSource from, Model opened);
  StagedModel(const StagedModelPtr& from, const Stage& by, Recipe choices, StageResult result);
  StagedModel(const StagedModel&) = delete;
  StagedModel& operator=(const StagedModel&) = delete;

  /// Of the opened model.
  ModelSource source;
  /// Both are null for the opened model.
  StagedModelPtr input;
  const Stage* stage = nullptr;
  Recipe recipe;
  ModelStatistics statistics;
  Provenance provenance;

  StageId id() const { return stage ? stage->id : StageId::Opened; }
  bool isComparison() const { return id() == StageId::Compared; }
  /// This one or an earlier one; null if the model did not pass that stage.
  const StagedModel* at(StageId wanted) const {
    return id() == wanted ? this : (input ? input->at(wanted) : nullptr);
  }
  /// "bert.onnx, reduced", or the name of the second model.
  std::string title() const;
  /// How often each rule applied; rules that never did are absent.
  std::map<std::string, std::int64_t> rewritesByRule() const;
};

/// It keeps its owner alive. Null for null.
inline std::shared_ptr<const Model> modelIn(const StagedModelPtr& staged) {
  return {staged, staged ? &staged->model : nullptr};
}

StagedModelPtr openModel(const ModelSource& source, const Progress& progress = {});
/// Takes a model through the stages that the recipe asks for. `known` is the opened model or an earlier
/// result for it, whose stages are used again as far as the recipe asks the same of them.
StagedModelPtr runStages(const StagedModelPtr& known, const Recipe& recipe, const Progress& progress = {},
                         const std::vector<OptimizerSet>& ruleSets = standardSets(),
                         const ImageDecoder& decodeImage = {});

/// The last stage that the recipe asks for, and the one whose model that starts from, or else Edited.
StageId lastStageOf(const Recipe& recipe);
StageId stageBeforeLast(const Recipe& recipe);
bool askTheSameOfStages(const Recipe& first, const Recipe& second);

/// Only a stage that loses nothing may take the place of its original.
inline FileRole roleOfModelAt(StageId stage) {
  return stage == StageId::Quantized || stage == StageId::Fitted || stage == StageId::Compared
             ? FileRole::DerivedModel
             : FileRole::Model;
}

}  // namespace gw

#include "core/stages/pipeline.h"

#include <algorithm>
#include <array>

#include "core/onnx/model_file.h"
#include "core/samples/samples.h"

namespace gw {

namespace {

constexpr std::array kStages{&kEditedStage, &kReducedStage, &kQuantizedStage, &kFittedStage, &kComparedStage};

bool runs(const Stage& stage, const Recipe& recipe) {
  return stage.id <= recipe.stopsAfter && stage.isAskedFor(recipe);
}

}  // namespace

std::string ModelSource::displayName() const {
  if (made) return sample;
  return sample.empty() ? path.filename().string() : std::string(sampleNamed(sample).title);
}

std::filesystem::path ModelSource::pathWithoutEnding() const {
  return std::filesystem::path(sample.empty() ? path.string() : sample).replace_extension();
}

StagedModel::StagedModel(ModelSource from, Model opened)
    : StageResult{{.model = std::move(opened)}},
      source(std::move(from)),
      statistics(statisticsOf(model)),
      provenance(model, *this) {}

StagedModel::StagedModel(const StagedModelPtr& from, const Stage& by, Recipe choices, StageResult result)
    : StageResult(std::move(result)),
      source(from->source),
      input(from),
      stage(&by),
      recipe(std::move(choices)),
      statistics(statisticsOf(model)),
      provenance(from->model, *this) {}

std::string StagedModel::title() const {
  if (isComparison()) return recipe.comparedWith.filename();
  return source.displayName() +
         (id() == StageId::Opened ? "" : ", " + std::string(kStageNames.at(static_cast<std::size_t>(id()))));
}

std::map<std::string, std::int64_t> StagedModel::rewritesByRule() const {
  std::map<std::string, std::int64_t> counts;
  for (const Rewrite& rewrite : journal) ++counts[rewrite.rule];
  return counts;
}

StagedModelPtr openModel(const ModelSource& source, const Progress& progress) {
  Model model = source.made             ? *source.made
                : source.sample.empty() ? loadModel(source.path, progress)
                                        : sampleNamed(source.sample).build();
  return std::make_shared<const StagedModel>(source, std::move(model));
}

StagedModelPtr runStages(const StagedModelPtr& known, const Recipe& recipe, const Progress& progress,
                         const std::vector<OptimizerSet>& ruleSets, const ImageDecoder& decodeImage) {
  std::map<const Stage*, StagedModelPtr> earlier;
  for (StagedModelPtr one = known; one; one = one->input) earlier[one->stage] = one;

  StagedModelPtr current = earlier.at(nullptr);
  const double share =
      1.0 / std::max(1.0, static_cast<double>(std::ranges::count_if(
                              kStages, [&](const Stage* stage) { return runs(*stage, recipe); })));
  double done = 0;
  for (const Stage* stage : kStages) {
    if (!runs(*stage, recipe)) continue;
    StagedModelPtr made = earlier[stage];
    if (!made || made->input != current || !stage->isAskedTheSame(made->recipe, recipe)) {
      requireDataUnchanged(current->model);
      made = std::make_shared<const StagedModel>(
          current, *stage, recipe,
          stage->run({current->model, recipe, ruleSets, progress.slice(done, done + share),
                      made && made->input == current ? made.get() : nullptr, decodeImage}));
    }
    current = std::move(made);
    done += share;
  }
  return current;
}

StageId lastStageOf(const Recipe& recipe) {
  StageId last = StageId::Edited;
  for (const Stage* stage : kStages) last = runs(*stage, recipe) ? stage->id : last;
  return last;
}

StageId stageBeforeLast(const Recipe& recipe) {
  if (recipe.isComparing()) return recipe.comparedStage;
  return lastStageOf(recipe.upTo(static_cast<StageId>(static_cast<int>(lastStageOf(recipe)) - 1)));
}

bool askTheSameOfStages(const Recipe& first, const Recipe& second) {
  return std::ranges::all_of(kStages, [&](const Stage* stage) {
    return runs(*stage, first) == runs(*stage, second) &&
           (!runs(*stage, first) || stage->isAskedTheSame(first, second));
  });
}

}  // namespace gw

#include "core/stages/pipeline.h"

#include "core/base/error.h"
#include "core/compare/model_difference.h"
#include "core/onnx/model_file.h"
#include "core/samples/samples.h"

namespace gw {

std::string ModelSource::displayName() const {
  if (made) return sample;
  return sample.empty() ? path.filename().string() : std::string(sampleNamed(sample).title);
}

ReducedModel::ReducedModel(std::shared_ptr<const OpenedModel> from, Reduction result,
                           std::optional<ModelSource> second)
    : original(std::move(from)),
      reduction(std::move(result)),
      statistics(statisticsOf(reduction.model)),
      provenance(original->model, reduction),
      comparedWith(std::move(second)) {}

std::map<std::string, std::int64_t> ReducedModel::rewritesByRule() const {
  std::map<std::string, std::int64_t> counts;
  for (const Rewrite& rewrite : reduction.journal) ++counts[rewrite.rule];
  return counts;
}

std::shared_ptr<const OpenedModel> openModel(const ModelSource& source, const Progress& progress) {
  Model model = source.made             ? *source.made
                : source.sample.empty() ? loadModel(source.path, progress)
                                        : sampleNamed(source.sample).build();
  ModelStatistics statistics = statisticsOf(model);
  return std::make_shared<const OpenedModel>(OpenedModel{source, std::move(model), std::move(statistics)});
}

std::shared_ptr<const ReducedModel> reduceModel(std::shared_ptr<const OpenedModel> opened,
                                                const ReduceOptions& options, const Progress& progress,
                                                const std::vector<OptimizerSet>& sets) {
  for (const std::string& name : options.skippedRules) {
    if (!findRule(sets, name)) failUsage("there is no rule '{}'; 'graphwright rules' lists them", name);
  }
  requireDataUnchanged(opened->model);
  Reduction reduction = reduce(opened->model, sets, options, {.progress = progress});
  return std::make_shared<const ReducedModel>(std::move(opened), std::move(reduction));
}

std::shared_ptr<const ReducedModel> compareWith(std::shared_ptr<const OpenedModel> opened,
                                                const OpenedModel& other, const Progress& progress) {
  requireDataUnchanged(opened->model);
  requireDataUnchanged(other.model);
  Reduction difference = differenceBetween(opened->model, other.model, progress);
  return std::make_shared<const ReducedModel>(std::move(opened), std::move(difference), other.source);
}

}  // namespace gw

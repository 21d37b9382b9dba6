#include "core/train/session/task_assembly.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/onnx/model_file.h"
#include "core/train/server/network_drivers.h"

namespace gw {

namespace {

std::optional<std::int64_t> otherClassCountOf(const Model& model, const DataNeeds& needs,
                                              const Dataset& data) {
  const std::int64_t count = data.classCount();
  const Shape scores = squeezed(needs.output);
  if (count < 2 || scores.size() != 1 || scores.front() == 0 || scores.front() == count) return std::nullopt;
  std::vector<std::string> known = namesIn(model, kClassesKey);
  std::ranges::transform(known, known.begin(), lowerCase);
  const auto isKnown = [&](const std::string& name) {
    return std::ranges::count(known, lowerCase(name)) > 0;
  };
  if (!data.classNames.empty() && std::ranges::all_of(data.classNames, isKnown)) return std::nullopt;
  return count;
}

}  // namespace

void TaskAssembly::readFor(const Model* model, const DataSource& wanted, const Progress& progress) {
  DataNeeds expected;
  std::exception_ptr untrainable;
  otherClassCount.reset();
  try {
    if (model) {
      trainables = TrainableModel(*model, progress, wanted.followsVersion1).trainables;
      expected = dataNeedsOf(*model);
    }
  } catch (const Error&) {
    untrainable = std::current_exception();
  }
  if (!data || source != wanted || !servesBoth(*data, needs, expected)) {
    data.reset();
    columns.clear();
    source = wanted;
    data = std::make_shared<const Dataset>(loadDataset(wanted, expected, decodeImage, progress, &columns));
  }
  needs = expected;
  if (untrainable) std::rethrow_exception(untrainable);
  if (model) otherClassCount = otherClassCountOf(*model, needs, *data);
}

std::shared_ptr<const TrainingTask> TaskAssembly::taskOf(const Checkpoint& checkpoint,
                                                         const std::shared_ptr<const Model>& open,
                                                         const std::string& openName,
                                                         const Progress& progress) {
  const bool hasItsName = open && openName == checkpoint.modelName;
  if (!checkpoint.model && !hasItsName)
    fail("open {} first; it is too large to be in the checkpoint", checkpoint.modelName);
  const bool isOpen =
      !checkpoint.model || (hasItsName && serializeModel(*open) == serializeModel(*checkpoint.model));
  const std::shared_ptr<const Model> model = isOpen ? open : checkpoint.model;
  readFor(model.get(), checkpoint.data, progress);
  // A saved model takes its standardising and its labels from the data.
  checkpoint.requireData(*data, data->fingerprint());
  return taskFor(model, checkpoint.settings, progress);
}

void declareReading(FileGate& gate, const Dataset& data) {
  for (const std::filesystem::path& file : data.files) gate.reads(file, FileRole::TrainingData);
}

Model trainedModel(const TrainingTask& task, const Checkpoint& checkpoint, KeptEpoch epoch) {
  NamedTensors weights = weightsIn(checkpoint.arrays);
  for (const auto& [name, best] :
       epoch == KeptEpoch::Best && checkpoint.bestWeights ? *checkpoint.bestWeights : NamedTensors()) {
    if (best.shape() != weights[name].shape()) fail("the checkpoint's best epoch is of another model");
    weights[name] = best;
  }
  return task.modelWith(weights);
}

}  // namespace gw

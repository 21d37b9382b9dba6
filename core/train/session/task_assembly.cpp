#include "core/train/session/task_assembly.h"

#include "core/base/error.h"
#include "core/onnx/model_file.h"
#include "core/train/server/network_drivers.h"

namespace gw {

void TaskAssembly::readFor(const Model* model, const DataSource& wanted, const Progress& progress) {
  SampleShapes expected;
  std::exception_ptr untrainable;
  try {
    if (model) {
      const TrainableModel trainable(*model, progress);
      trainables = trainable.trainables;
      expected = trainable.sampleShapes();
    }
  } catch (const Error&) {
    untrainable = std::current_exception();
  }
  if (!data || source != wanted || (adaptsToModel(wanted) && expected != shapes)) {
    data.reset();
    data = std::make_shared<const Dataset>(loadDataset(wanted, expected, decodeImage, progress));
    source = wanted;
    shapes = expected;
  }
  if (untrainable) std::rethrow_exception(untrainable);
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

Model trainedModel(const TrainingTask& task, const Checkpoint& checkpoint) {
  return task.modelWith(weightsIn(checkpoint.arrays));
}

}  // namespace gw

#pragma once

#include "core/base/file_gate.h"
#include "core/train/loop/checkpoint.h"
#include "core/train/task/task.h"

namespace gw {

/// Puts a task together, and keeps what it has found out, also after a failure. Data is read again only if
/// that could give other arrays.
struct TaskAssembly {
  ImageDecoder decodeImage;
  std::shared_ptr<const Dataset> data;
  /// What the data was read for.
  DataSource source;
  DataNeeds needs;
  std::vector<Trainable> trainables;
  /// Of a table.
  std::vector<Column> columns;
  /// How many classes the data has, if the model's last layer was made for others.
  std::optional<std::int64_t> otherClassCount;

  /// The model may be null. One that cannot be trained throws only once the data is read, since a new MLP can
  /// still be made for that.
  void readFor(const Model* model, const DataSource& wanted, const Progress& progress = {});
  /// On the data that was read last.
  std::shared_ptr<const TrainingTask> taskFor(std::shared_ptr<const Model> model,
                                              const TrainingSettings& settings,
                                              const Progress& progress = {}) const {
    return std::make_shared<const TrainingTask>(std::move(model), data, settings, progress);
  }
  /// The task that the checkpoint was made in. It is on `open`, which may be null, if that is the same model.
  std::shared_ptr<const TrainingTask> taskOf(const Checkpoint& checkpoint,
                                             const std::shared_ptr<const Model>& open,
                                             const std::string& openName, const Progress& progress);
};

/// Tells the gate of every file that the data came from.
void declareReading(FileGate& gate, const Dataset& data);

enum class KeptEpoch : std::uint8_t { Best, Last };
inline constexpr std::array<std::string_view, 2> kKeptEpochNames{"best", "last"};

/// The task's model with the checkpoint's weights. Those are the last ones if no epoch was validated.
Model trainedModel(const TrainingTask& task, const Checkpoint& checkpoint, KeptEpoch epoch = KeptEpoch::Last);

}  // namespace gw

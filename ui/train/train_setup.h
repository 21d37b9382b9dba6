#pragma once

#include <QObject>

#include "core/project/train_choices.h"
#include "core/stages/pipeline.h"
#include "core/train/session/task_assembly.h"
#include "core/train/task/task.h"
#include "ui/common/image_decoder.h"
#include "ui/common/job.h"
#include "ui/common/undoable.h"

namespace gw {

/// The model and the choices, and the task that follows from them. While it is awake, it finds out in the
/// background whether they fit.
class TrainSetup : public QObject {
  Q_OBJECT

 public:
  TrainSetup();

  const TrainChoices& choices() const { return choices_.get(); }
  QUndoStack& history() { return choices_.history(); }
  /// A change that throws, or that leaves the settings invalid, is refused by signal.
  void edit(const QString& description, const std::function<void(TrainChoices&)>& change);

  /// Null for none.
  void setModel(std::shared_ptr<const Model> model, ModelSource source);
  const std::shared_ptr<const Model>& model() const { return model_; }
  const ModelSource& modelSource() const { return modelSource_; }
  /// Takes the choices of a run on this model that is resumed.
  void adopt(const std::shared_ptr<const TrainingTask>& task, std::optional<double> momentum,
             std::optional<double> decay);
  /// Those of a project.
  void restore(TrainChoices choices);

  void setAwake(bool isAwake);

  /// Each is null until it exists, and where there is a problem.
  const std::shared_ptr<const Dataset>& data() const { return result_.data; }
  const std::shared_ptr<const TrainingTask>& task() const { return result_.task; }
  const std::shared_ptr<const EmbeddingTask>& wordsTask() const { return result_.wordsTask; }
  /// Known even while the task is not, so that layers can be frozen to make it possible.
  const std::vector<Trainable>& trainables() const { return result_.trainables; }
  /// Known even if the table cannot be read with these choices.
  const std::vector<Column>& columns() const { return result_.columns; }
  const TaskAssembly& assembly() const { return result_; }
  /// Nothing unless it can start.
  std::optional<TrainingRun> run() const;
  const QString& problem() const { return result_.problem; }

  Job& job() { return job_; }
  /// For the user who has changed a file, or cancelled the reading.
  void reload();

 signals:
  void changed();
  void refused(const QString& reason);

 private:
  struct Result : TaskAssembly {
    std::shared_ptr<const TrainingTask> task;
    std::shared_ptr<const Corpus> corpus;
    std::pair<std::filesystem::path, CorpusOptions> corpusSource;
    std::shared_ptr<const EmbeddingTask> wordsTask;
    QString problem;

    void prepareNetwork(const std::shared_ptr<const Model>& model, const TrainChoices& choices,
                        const Progress& progress);
    void prepareWords(const TrainChoices& choices, const Progress& progress);
  };

  void outdate();
  void prepare();

  Undoable<TrainChoices> choices_;
  std::shared_ptr<const Model> model_;
  ModelSource modelSource_;
  Result result_{{decodeImage}};
  bool isAwake_ = false;
  bool isOutdated_ = true;
  Job job_;
};

}  // namespace gw

#include "ui/train/train_setup.h"

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "ui/common/text.h"

namespace gw {

TrainSetup::TrainSetup()
    : choices_({.network = {.threads = std::min(availableThreads(), 8)}}, [this] { outdate(); }) {
  connect(&job_, &Job::cancelled, this, [this] {
    result_.problem = tr("Preparing was cancelled. Run > Read Data Again starts it over.");
    emit changed();
  });
  connect(&job_, &Job::failed, this, [this](const QString& message) {
    result_.problem = message;
    emit changed();
  });
}

void TrainSetup::edit(const QString& description, const std::function<void(TrainChoices&)>& change) {
  TrainChoices edited = choices();
  try {
    change(edited);
    edited.requireValid();
  } catch (const Error& error) {
    emit changed();
    return emit refused(qt(error.what()));
  }
  choices_.set(std::move(edited), description);
}

void TrainSetup::setModel(std::shared_ptr<const Model> model, ModelSource source) {
  const bool isOther = model_ && source != modelSource_;
  model_ = std::move(model);
  modelSource_ = std::move(source);
  result_.trainables.clear();
  // Layers belong to one model, and so do the earlier choices of them.
  if (isOther && !choices().network.frozen.empty()) {
    TrainChoices thawed = choices();
    thawed.network.frozen.clear();
    choices_.reset(std::move(thawed));
  }
  outdate();
}

void TrainSetup::adopt(const std::shared_ptr<const TrainingTask>& task, std::optional<double> momentum,
                       std::optional<double> decay) {
  job_.discard();
  model_ = task->opened;
  TrainChoices taken = choices();
  taken.trainsWords = false;
  taken.data = task->data->source;
  taken.network = task->settings;
  taken.momentum = momentum;
  taken.decay = decay;
  result_ = {{decodeImage, task->data, taken.data, dataNeedsOf(*model_), task->model.trainables,
              task->data->columns},
             task};
  taken.data.followsVersion1 = taken.network.followsVersion1 = false;
  choices_.reset(std::move(taken));
  isOutdated_ = false;
  emit changed();
}

void TrainSetup::restore(TrainChoices choices) {
  choices_.reset(std::move(choices));
  reload();
}

void TrainSetup::setAwake(bool isAwake) {
  isAwake_ = isAwake;
  if (isAwake_ && isOutdated_) prepare();
}

void TrainSetup::reload() {
  result_ = {{decodeImage}};
  outdate();
}

std::optional<TrainingRun> TrainSetup::run() const {
  if (wordsTask()) return wordsTask()->run();
  return task() ? std::optional(task()->run()) : std::nullopt;
}

void TrainSetup::outdate() {
  isOutdated_ = true;
  result_.task.reset();
  result_.wordsTask.reset();
  result_.problem.clear();
  result_.otherClassCount.reset();
  if (result_.source != choices().data) result_.data.reset();
  if (isAwake_ || job_.isRunning()) prepare();
  emit changed();
}

void TrainSetup::prepare() {
  isOutdated_ = false;
  job_.start(tr("Preparing to train"),
             [this, result = result_, model = model_, wanted = choices()](const Progress& progress) mutable {
               try {
                 wanted.trainsWords ? result.prepareWords(wanted, progress)
                                    : result.prepareNetwork(model, wanted, progress);
               } catch (const std::runtime_error& error) {
                 result.problem = qt(error.what());
               }
               return [this, result] {
                 result_ = result;
                 emit changed();
               };
             });
}

void TrainSetup::Result::prepareNetwork(const std::shared_ptr<const Model>& model,
                                        const TrainChoices& choices, const Progress& progress) {
  readFor(model.get(), choices.data, progress);
  TrainingSettings settings = choices.network;
  if (!data->holdsImages()) settings.images = {};
  try {
    if (model) task = taskFor(model, settings, progress);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::Invalid || !choices.data.path.empty()) throw;
    fail("{}. No built-in data suits this model, so choose your own under Data.", error.what());
  }
}

void TrainSetup::Result::prepareWords(const TrainChoices& choices, const Progress& progress) {
  if (choices.text.empty()) return;
  if (!corpus || corpusSource != std::pair(choices.text, choices.corpus)) {
    corpus = std::make_shared<const Corpus>(loadCorpus(choices.text, choices.corpus, progress));
    corpusSource = {choices.text, choices.corpus};
  }
  wordsTask = std::make_shared<const EmbeddingTask>(corpus, choices.words);
}

}  // namespace gw

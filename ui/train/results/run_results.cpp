#include "ui/train/results/run_results.h"

#include "core/base/parallel.h"
#include "core/base/text.h"
#include "ui/common/text.h"
#include "ui/common/workspace.h"

namespace gw {

RunResults::RunResults(const TrainSetup& setup, const RunControl& runs, TrainFiles& files,
                       Workspace& workspace)
    : setup_(setup), runs_(runs), files_(files) {
  connect(&setup, &TrainSetup::changed, this, &RunResults::update);
  connect(&runs, &RunControl::listChanged, this, &RunResults::update);
  connect(&predicting_, &Job::failed, &workspace, &Workspace::failed);
}

JudgedPredictions RunResults::Key::derive(const Progress& progress) const {
  const std::shared_ptr<const TrainingTask> made = task(progress);
  if (made->validationSamples.empty()) fail("this run has no validation samples");
  const std::string weights = epoch == KeptEpoch::Best && checkpoint->bestWeights
                                  ? fmt::format("The best epoch, {},", checkpoint->history.best->epoch)
                                  : "The last weights";
  return {
      fmt::format("{} on {}", weights, formatCount(std::ssize(made->validationSamples), "validation sample")),
      predict(trainedModel(*made, *checkpoint, epoch), made->data, made->validationSamples,
              availableThreads(), progress)};
}

std::shared_ptr<const Checkpoint> RunResults::checkpoint() const {
  const RunRecord* run = runs_.selected();
  return run && run->state != RunState::Running ? run->readings.checkpoint : nullptr;
}

void RunResults::setAwake(bool isAwake) {
  isAwake_ = isAwake;
  update();
}

void RunResults::update() {
  std::optional<Key> key;
  if (checkpoint()) key = Key{files_.taskOfSelected(), checkpoint(), files_.keptEpoch()};
  if (validation_.follow(std::move(key), isAwake_)) ofFile_.reset();
  emit changed();
}

void RunResults::predictFile(const QString& path) {
  const bool usesRun = checkpoint() && (files_.isOfOpenModel() || !setup_.model());
  predicting_.start(tr("Predicting"), [this, path, open = setup_.model(),
                                       name = usesRun ? runs_.selected()->name.toStdString()
                                                      : setup_.modelSource().displayName(),
                                       task = usesRun ? files_.taskOfSelected() : nullptr,
                                       kept = checkpoint(),
                                       epoch = files_.keptEpoch()](const Progress& progress) {
    const Model model = task ? trainedModel(*task(progress), *kept, epoch) : *open;
    const std::shared_ptr<const Dataset> data =
        loadForPrediction(model, {toPath(path)}, decodeImage, progress);
    Predictions predictions = predict(model, data, {}, availableThreads(), progress);
    predictions.notes.insert(predictions.notes.begin(), data->notes.begin(), data->notes.end());
    return [this, judged = std::make_shared<const JudgedPredictions>(
                      fmt::format("{} on {} of {}", name, formatCount(data->size(), "sample"), data->title),
                      std::move(predictions))] {
      ofFile_ = judged;
      emit changed();
      emit filePredicted();
      files_.askToSavePredictions(judged->predictions);
    };
  });
}

}  // namespace gw

#include "ui/train/train_commands.h"

#include "core/schedule/presets.h"
#include "core/train/network/model_making.h"
#include "core/train/network/training_graph.h"
#include "ui/common/text.h"
#include "ui/common/workspace.h"
#include "ui/graph/document/edit_choices.h"
#include "ui/graph/document/graph_document.h"

namespace gw {
namespace {

std::optional<double> takeConstant(ScheduleSet& set, ScheduleRole role) {
  const auto entry = std::ranges::find(set.entries, role, &NamedSchedule::role);
  if (entry == set.entries.end()) return std::nullopt;
  const double value = set.run.valueOf(entry->schedule, 0);
  if (entry->schedule != constantSchedule(value)) return std::nullopt;
  set.entries.erase(entry);
  return value;
}

}  // namespace

TrainCommands::TrainCommands(GraphDocument& graph, TrainSetup& setup, TrainSchedule& schedule,
                             RunControl& runs, TrainFiles& files, Workspace& workspace)
    : graph_(graph), setup_(setup), schedule_(schedule), runs_(runs), files_(files), workspace_(workspace) {
  connect(&setup, &TrainSetup::changed, this, &TrainCommands::followSetup);
  connect(&runs, &RunControl::listChanged, this, &TrainCommands::followSetup);
  connect(&schedule, &TrainSchedule::changed, this, [this] { runs_.steer(schedules()); });
  connect(&files, &TrainFiles::checkpointRead, this, &TrainCommands::beginFrom);
  connect(&deriving_, &Job::failed, &workspace, &Workspace::failed);
}

void TrainCommands::followSetup() {
  using enum TrainSchedule::Form;
  if (!runs_.active()) schedule_.setTask(setup_.choices().trainsWords);
  if (const std::optional<TrainingRun> run = setup_.run(); run && !runs_.active()) {
    const bool trainsWords = setup_.choices().trainsWords;
    schedule_.fitTo(*run, trainsWords ? Linear : WarmUpAndCosine,
                    trainsWords ? EmbeddingSettings::kDefaultRate
                                : updaterNamed(setup_.choices().network.updater).defaults.rate);
  }
  if (!setup_.problem().isEmpty()) waiting_ = {};
  if (waiting_ && setup_.run()) std::exchange(waiting_, {})();
}

void TrainCommands::abandon() {
  waiting_ = {};
  deriving_.discard();
}

bool TrainCommands::mayBegin() const {
  const TrainChoices& choices = setup_.choices();
  return !runs_.active() && setup_.problem().isEmpty() &&
         (choices.trainsWords ? !choices.text.empty() : setup_.model() != nullptr);
}

ScheduleSet TrainCommands::schedules() {
  // The first of each role counts, so these give way to a schedule.
  ScheduleSet set = schedule_.document().set();
  const TrainChoices& choices = setup_.choices();
  if (choices.trainsWords) return set;
  if (choices.momentum)
    set.entries.push_back({"Momentum", constantSchedule(*choices.momentum), ScheduleRole::Momentum});
  if (choices.decay)
    set.entries.push_back({"Weight decay", constantSchedule(*choices.decay), ScheduleRole::WeightDecay});
  return set;
}

void TrainCommands::whenReady(std::function<void()> proceed) {
  emit workspace_.messageOutdated();
  if (setup_.run()) return proceed();
  waiting_ = std::move(proceed);
}

void TrainCommands::trainSample() {
  graph_.files().open({.sample = "channels_last_cnn"}, [this] {
    setup_.edit(tr("Choose Data"), [](TrainChoices& choices) {
      choices.trainsWords = false;
      choices.data = {};
    });
    proceed(false);
  });
}

void TrainCommands::proceed(bool takesOneStep) {
  emit aboutToTrain();
  const auto go = [this, takesOneStep] { takesOneStep ? runs_.step() : runs_.resume(); };
  emit workspace_.messageOutdated();
  if (runs_.active()) return go();
  whenReady([this, go] {
    begin();
    go();
  });
}

void TrainCommands::begin(std::shared_ptr<const Checkpoint> checkpoint) {
  RunStart start{.network = setup_.task(),
                 .checkpoint = std::move(checkpoint),
                 .words = setup_.wordsTask(),
                 .schedules = schedules()};
  start.options.modelName =
      start.network ? setup_.modelSource().displayName() : setup_.choices().text.filename().string();
  if (start.network) start.options.checkpointFile = toPath(files_.lastCheckpoint().claim());
  runs_.begin(start);
}

void TrainCommands::beginFrom(const std::shared_ptr<const TrainingTask>& task,
                              const std::shared_ptr<const Checkpoint>& checkpoint) {
  if (runs_.active()) return emit workspace_.failed(tr("Stop the run before resuming another."));
  emit workspace_.messageOutdated();
  waiting_ = {};
  const auto go = [this, task, checkpoint] {
    ScheduleSet inForce =
        SteeredSchedules(checkpoint->schedules, task->run(), updaterNamed(task->settings.updater).defaults)
            .inForce();
    // Constants go back into their fields, which a schedule would override.
    const std::optional<double> momentum = takeConstant(inForce, ScheduleRole::Momentum);
    setup_.adopt(task, momentum, takeConstant(inForce, ScheduleRole::WeightDecay));
    schedule_.adopt(inForce);
    begin(checkpoint);
  };
  if (task->opened == setup_.model()) return go();
  graph_.files().open({.sample = checkpoint->modelName, .made = task->opened}, go);
}

void TrainCommands::findRate() {
  if (!setup_.run()) return whenReady([this] { findRate(); });
  emit workspace_.messageOutdated();
  deriving_.start(tr("Testing learning rates"), [this, task = setup_.task()](const Progress& progress) {
    return [this, task, test = runRangeTest(task, progress)] {
      emit rateTested(test);
      if (!test.suggestedRate)
        return emit workspace_.warned(
            tr("The loss fell at none of the rates, so the schedule stays as it is."));
      if (task == setup_.task() && !runs_.active())
        schedule_.choose(TrainSchedule::Form::WarmUpAndCosine, *test.suggestedRate);
    };
  });
}

void TrainCommands::showMade(const QString& title, const std::string& name,
                             const std::function<Model(const Progress&)>& make, Showing showing) {
  deriving_.start(title, [=, this](const Progress& progress) {
    return [=, this,
            source = ModelSource{.sample = name, .made = std::make_shared<const Model>(make(progress))}] {
      showing == Showing::Aside ? graph_.files().openAside(source) : graph_.files().open(source);
      if (showing != Showing::Here) emit graphRequested();
    };
  });
}

void TrainCommands::makeMlp(const QString& hiddenWidths) {
  const TrainChoices& choices = setup_.choices();
  showMade(
      tr("Making an MLP"),
      (setup_.data() ? std::filesystem::path(setup_.data()->title) : choices.data.path).stem().string() +
          " MLP",
      [known = setup_.assembly(), source = choices.data, widths = hiddenWidths.toStdString(),
       seed = choices.network.seed](const Progress& progress) {
        TaskAssembly assembly = known;
        // The open model may have left some columns out.
        if (!assembly.data || !source.path.empty()) assembly.readFor(nullptr, source, progress);
        return gw::makeMlp(*assembly.data, parseHiddenWidths(widths), seed);
      },
      Showing::Here);
}

void TrainCommands::replaceHead() {
  addEdits(graph_, {{"classes", {{"count", std::to_string(*setup_.assembly().otherClassCount)}}}});
}

void TrainCommands::showTrainingGraph() {
  showMade(
      tr("Differentiating"), "Training graph of " + setup_.modelSource().displayName(),
      [task = setup_.task()](const Progress& progress) {
        return buildTrainingGraph(*task, task->graphBatch(), true, progress).model;
      },
      Showing::Aside);
}

void TrainCommands::openResult() {
  const RunRecord& run = *runs_.selected();
  showMade(
      tr("Opening the result"), run.name.toStdString(),
      [task = files_.taskOfSelected(), epoch = files_.keptEpoch(),
       readings = run.readings](const Progress& progress) {
        return readings.vectors ? readings.vectors->asModel()
                                : trainedModel(*task(progress), *readings.checkpoint, epoch);
      },
      Showing::InGraph);
}

}  // namespace gw

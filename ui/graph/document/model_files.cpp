#include "ui/graph/document/model_files.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/edit/edit_list.h"
#include "core/extraction/extraction.h"
#include "core/onnx/model_file.h"
#include "ui/common/text.h"
#include "ui/graph/document/edit_choices.h"
#include "ui/graph/document/graph_document.h"

namespace gw {

ModelFiles::ModelFiles(GraphDocument& document) : document_(document) {
  connect(&opening_, &Job::cancelled, this, [this] {
    if (awaited_) emit modelMissed(tr("Opening it was cancelled"));
  });
}

ModelChoices ModelFiles::choices() const {
  if (awaited_) return *awaited_;
  const StagedModel* own = document_.ownModel();
  ModelChoices now{own ? own->source : ModelSource(), document_.ownRecipe()};
  now.recipe.quantize.stored = document_.ownStudy();
  return now;
}

/// The user's runtime and its memory stay the same from one model to the next. A sample's were only tried
/// out.
MemoryRecipe ModelFiles::lastingMemoryChoices() const {
  const ModelSource left = choices().source;
  return !left.sample.empty() && !left.made ? MemoryRecipe() : document_.recipe().memory;
}

void ModelFiles::open(const ModelSource& source, const std::function<void()>& then) {
  if (const ModelChoices same = choices(); same.source == source) return load(same, then);
  MemoryRecipe memory = lastingMemoryChoices();
  if (memory.options.runtime == RuntimeKind::TfliteMicro &&
      lowerCase(source.path.extension().string()) != ".tflite")
    memory.options.runtime = RuntimeKind::Any;
  const auto proceed = [this, source, then, memory] { load({source, {.memory = memory}}, then); };
  guard_ ? guard_(source, proceed) : proceed();
}

void ModelFiles::close() {
  if (document_.isShowingAside()) return document_.leaveAside();
  const auto proceed = [this] { replace({.recipe = {.memory = lastingMemoryChoices()}}); };
  guard_ ? guard_({}, proceed) : proceed();
}

void ModelFiles::replace(const ModelChoices& choices) {
  opening_.discard();
  retry_ = {};
  awaited_ = choices.hasModel() ? std::optional(choices) : std::nullopt;
  document_.show(nullptr, {}, {.memory = choices.recipe.memory});
  if (awaited_) reopen(choices);
}

void ModelFiles::load(const ModelChoices& wanted, const std::function<void()>& then) {
  retry_ = [=, this] { load(wanted, then); };
  const bool isAwaited = awaited_ && awaited_->source == wanted.source;
  const auto work = [=, this, metrics = document_.metrics()](const Progress& progress) -> Job::Finish {
    StagedModelPtr opened;
    try {
      opened = openModel(wanted.source, progress.slice(0, 0.6));
    } catch (const Error& error) {
      if (!isAwaited) throw;
      return [this, reason = qt(error.what())] { emit modelMissed(reason); };
    }
    std::vector<std::string> notes;
    const StagedModelPtr edited =
        runStages(opened, wanted.recipe.upTo(StageId::Edited), progress.slice(0.6, 0.6));
    const Recipe fitted = wanted.recipeFor(edited->model, notes);
    if (!edited->skippedEdits.empty())
      notes.push_back(fmt::format("{} cannot be applied to this model; the list of edits says why.",
                                  formatCount(std::ssize(edited->skippedEdits), "edit")));
    return [=, this, pictures = drawOverview(edited->model, metrics, progress.slice(0.6, 1))] {
      awaited_.reset();
      retry_ = {};
      document_.show(edited, pictures, fitted);
      if (!notes.empty()) emit noted(qt(join(notes, "\n")));
      if (then) then();
    };
  };
  opening_.start(tr("Opening %1").arg(qt(wanted.source.displayName())), work);
}

void ModelFiles::allowDataFolder(const QString& path) {
  opening_.start(tr("Opening"), [this, path](const Progress&) {
    gw::allowDataFolder(toPath(path));
    return [this] {
      if (retry_) std::exchange(retry_, {})();
    };
  });
}

void ModelFiles::openAside(const ModelSource& source) {
  opening_.start(tr("Opening %1").arg(qt(source.displayName())),
                 [this, source, metrics = document_.metrics()](const Progress& progress) {
                   const StagedModelPtr opened = openModel(source);
                   return [this, opened, pictures = drawOverview(opened->model, metrics, progress)] {
                     document_.showAside(opened, pictures);
                   };
                 });
}

void ModelFiles::compareWith(const QString& path) {
  Recipe wanted = document_.recipe();
  wanted.comparedWith = toPath(path);
  opening_.start(tr("Opening %1").arg(qt(wanted.comparedWith.filename().string())),
                 [this, wanted, edited = document_.edited()](const Progress& progress) {
                   return [this, edited, compared = runStages(edited, wanted, progress)] {
                     if (!document_.opened() || edited->source != document_.opened()->source) return;
                     Recipe changed = document_.recipe();
                     changed.comparedWith = compared->recipe.comparedWith;
                     document_.setRecipe(std::move(changed), tr("Compare"));
                     document_.reduce(compared);
                   };
                 });
}

bool ModelFiles::canSave() const {
  const Verification* verification = document_.analysis().verification();
  return document_.reduced() && !document_.isComparing() && areEditsSound() && !document_.isReducing() &&
         !saving_.isRunning() && verification && verification->verdict != Verdict::Differs;
}

bool ModelFiles::areEditsSound() const {
  const EditReview* review = document_.analysis().review();
  return document_.isEdited() && (document_.recipe().edits.empty() || (review && !review->obstacle));
}

void ModelFiles::saveEdited(const QString& path) {
  if (!areEditsSound())
    return emit saving_.failed(tr("%1 was not saved, because the edited model is not ready.").arg(path));
  saving_.start(tr("Saving"), [this, edited = document_.edited(), path](const Progress& progress) {
    return write(edited->model, path, progress);
  });
}

void ModelFiles::exportEdits(const QString& path) {
  saving_.start(tr("Saving"), [this, edits = document_.recipe().edits, path](const Progress&) {
    saveEdits(edits, toPath(path));
    return [this, path] { emit exported(path); };
  });
}

void ModelFiles::importEdits(const QString& path) {
  opening_.start(tr("Opening"), [this, path](const Progress&) {
    return [this, edits = loadEdits(toPath(path))] {
      if (document_.opened()) addEdits(document_, edits, tr("Replay Edits"));
    };
  });
}

Job::Finish ModelFiles::write(const Model& model, const QString& path, const Progress& progress) {
  return [this, path, note = qt(saveModel(model, toPath(path), progress))] {
    emit saved(path);
    if (!note.isEmpty()) emit noted(note);
  };
}

void ModelFiles::save(const QString& path) {
  if (!canSave())
    return emit saving_.failed(tr("%1 was not saved, because the model is not ready.").arg(path));
  saving_.start(tr("Saving"), [this, model = document_.finalModel(Side::After),
                               path](const Progress& progress) { return write(*model, path, progress); });
}

void ModelFiles::extractSelection(const QString& path) {
  std::vector<NodeId> nodes = document_.selection().nodes();
  const auto isNew = [&](NodeId id) { return !document_.reduced()->provenance.isOriginal(id); };
  const bool isAfter =
      document_.moment() && (document_.selection().side == Side::After || std::ranges::any_of(nodes, isNew));
  const std::shared_ptr<const Model> source = document_.model(isAfter ? Side::After : Side::Before);
  // A group also lists the nodes of its subgraphs, and in an overlay those that were removed.
  if (nodes.size() > 1)
    std::erase_if(nodes, [&](NodeId id) {
      return !source->node(id).present || source->node(id).graph != document_.view().graph();
    });
  saving_.start(tr("Extracting"), [this, nodes, path, source](const Progress& progress) {
    return write(extractSubgraph(*source, nodes), path, progress);
  });
}

QString ModelFiles::suggestedPath(const QString& suffix) const {
  return qt(document_.opened()->source.pathWithoutEnding().string()) + suffix;
}

void ModelFiles::declareReads(FileGate& gate) const {
  if (const StagedModel* own = document_.ownModel()) declareReading(gate, own->model);
  declareReading(gate, document_.ownRecipe());
  if (!document_.ownRecipe().edits.empty())
    gate.reads(document_.ownModel()->source.path, FileRole::EditSource);
  if (document_.edited()) declareDataFiles(gate, document_.edited()->model);
  gate.reads(document_.recipe().comparedWith, FileRole::SecondModel);
  if (document_.isComparing() && document_.reduced()) declareDataFiles(gate, document_.reduced()->model);
}

}  // namespace gw

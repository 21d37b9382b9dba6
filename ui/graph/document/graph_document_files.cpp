#include "core/base/error.h"
#include "core/base/text.h"
#include "core/extraction/extraction.h"
#include "core/onnx/model_file.h"
#include "ui/common/text.h"
#include "ui/graph/document/graph_document.h"

// How models come into the document and go out of it.
namespace gw {

bool GraphDocument::canSave() const {
  const Verification* verification = analysis_.verification();
  return reduced_ && !reduced_->comparedWith && !isReducing() && !saving_.isRunning() && verification &&
         verification->verdict != Verdict::Differs;
}

ModelChoices GraphDocument::choices() const {
  if (held_) return *held_;
  return opened_ ? ModelChoices::of(*opened_, recipe()) : ModelChoices{.recipe = recipe()};
}

void GraphDocument::open(const ModelSource& source, const std::function<void()>& then) {
  if (const ModelChoices same = choices(); same.source == source) return load(same, then);
  // The user's runtime and its memory stay the same from one model to the next.
  const auto proceed = [this, source, then] { load({source, {.memory = recipe().memory}}, then); };
  guard_ ? guard_(source, proceed) : proceed();
}

void GraphDocument::close() {
  if (isShowingAside()) return reopen(*held_);
  const auto proceed = [this] { replace({.recipe = {.memory = recipe().memory}}); };
  guard_ ? guard_({}, proceed) : proceed();
}

void GraphDocument::replace(const ModelChoices& choices) {
  held_.reset();
  opening_.cancel();
  if (choices.hasModel()) held_ = choices;
  adopt(nullptr, {}, {.memory = choices.recipe.memory});
  if (held_) reopen(choices);
}

void GraphDocument::showAside(const ModelSource& source) {
  load({source, {.memory = recipe().memory}}, {}, true);
}

void GraphDocument::load(const ModelChoices& wanted, const std::function<void()>& then, bool isAside) {
  const bool isAwaited = held_ && !opened_ && held_->source == wanted.source;
  const auto work = [=, this, metrics = metrics_](const Progress& progress) -> Job::Finish {
    std::shared_ptr<const OpenedModel> opened;
    try {
      opened = openModel(wanted.source, progress.slice(0, 0.6));
    } catch (const Error& error) {
      if (!isAwaited) throw;
      return [this, reason = qt(error.what())] { emit modelMissed(reason); };
    }
    std::vector<std::string> notes;
    const Recipe fitted = wanted.recipeFor(opened->model, notes);
    return [=, this, pictures = drawOverview(opened->model, metrics, progress.slice(0.6, 1))] {
      held_ = isAside ? std::optional(choices()) : std::nullopt;
      adopt(opened, pictures, fitted);
      if (!notes.empty()) emit choicesDropped(qt(join(notes, "\n")));
      if (then) then();
    };
  };
  opening_.start(tr("Opening %1").arg(qt(wanted.source.displayName())), work);
}

void GraphDocument::compareWith(const QString& path) {
  const ModelSource source{.path = toPath(path)};
  opening_.start(tr("Opening %1").arg(qt(source.displayName())), [this, source](const Progress& progress) {
    return [this, other = openModel(source, progress)] {
      compared_ = other;
      Recipe changed = recipe();
      changed.comparedWith = other->source.path;
      if (changed == recipe()) return reduce();
      setRecipe(std::move(changed), tr("Compare"));
    };
  });
}

void GraphDocument::save(const QString& path) {
  if (!canSave()) {
    emit saving_.failed(tr("%1 was not saved, because the reduced model is not ready.").arg(path));
    return;
  }
  saving_.start(tr("Saving"), [this, reduced = reduced_, path](const Progress& progress) {
    saveModel(reduced->reduction.model, toPath(path), progress);
    return [this, path] { emit saved(path); };
  });
}

void GraphDocument::extractSelection(const QString& path) {
  std::vector<NodeId> nodes = selection_.nodes();
  const auto isNew = [&](NodeId id) { return !reduced_->provenance.isOriginal(id); };
  const bool isAfter = stage() && (selection_.side == Side::After || std::ranges::any_of(nodes, isNew));
  using ModelPtr = std::shared_ptr<const Model>;
  const ModelPtr source =
      isAfter ? ModelPtr(pictures_.stage, &stage()->model()) : ModelPtr(opened_, &opened_->model);
  // A group also lists the nodes of its subgraphs, and in an overlay those that were removed.
  if (nodes.size() > 1)
    std::erase_if(nodes, [&](NodeId id) {
      return !source->node(id).present || source->node(id).graph != view_.graph();
    });
  saving_.start(tr("Extracting"), [this, nodes, path, source](const Progress& progress) {
    saveModel(extractSubgraph(*source, nodes), toPath(path), progress);
    return [this, path] { emit saved(path); };
  });
}

QString GraphDocument::suggestedPath(const QString& suffix) const {
  const ModelSource& source = opened_->source;
  const std::filesystem::path original =
      source.sample.empty() ? source.path : std::filesystem::path(source.sample);
  return qt((original.parent_path() / original.stem()).string()) + suffix;
}

}  // namespace gw

#include "core/stages/advice.h"

#include "core/base/text.h"
#include "core/edit/declarations.h"
#include "core/edit/editing.h"

namespace gw {
namespace {

Edit shapeEdit(const Model& model, const Port& input, const Dims& shape) {
  return {
      "input-shape",
      {{"input", model.value(input.value).name},
       {"shape", join(shape, ", ", [](const Dim& size) { return size.name().value_or(size.toString()); })}}};
}

}  // namespace

std::int64_t weightsAmongInputs(const Model& model) {
  return std::ranges::count_if(model.graph().inputs,
                               [&](const Port& input) { return model.value(input.value).weight != nullptr; });
}

std::set<std::int64_t> awaitedOpsets(const Derivation& reduction) {
  std::set<std::int64_t> opsets;
  for (const auto& entry : reduction.nearMisses)
    std::ranges::transform(entry.second, std::inserter(opsets, opsets.end()), &NearMiss::neededOpset);
  opsets.erase(0);
  return opsets;
}

std::vector<OpsetGain> opsetGains(const StagedModel& reduced, const Progress& progress) {
  std::vector<OpsetGain> gains;
  const std::set<std::int64_t> opsets = awaitedOpsets(reduced);
  const double share = 1 / std::max(1.0, static_cast<double>(opsets.size()));
  double done = 0;
  for (const std::int64_t opset : opsets) {
    const Derivation converted =
        applyEdits({reduced.input->model}, {{"opset", {{"version", std::to_string(opset)}}}});
    if (!converted.skippedEdits.empty()) break;
    ReduceOptions options = reduced.recipe.reduce;
    options.pinnedNodes = reduced.recipe.pinnedIn(converted.model);
    const Derivation result =
        reduce(converted.model, standardSets(), options, {.progress = progress.slice(done, done + share)});
    const std::int64_t saved = reduced.statistics.nodes - statisticsOf(result.model).nodes;
    if (saved > (gains.empty() ? 0 : gains.back().savedNodes)) gains.push_back({opset, saved});
    done += share;
  }
  return gains;
}

Edits editsThatFix(const Model& model, const Bindings& bindings) {
  const std::vector<TensorType> types = inputTypes(model, bindings);
  Edits edits;
  for (std::size_t index = 0; index < types.size(); ++index) {
    const Port& input = model.graph().inputs[index];
    const TensorType bound = declarable(types[index]);
    if (bound.shape && !bound.shape->empty() && bound != input.declared && !model.value(input.value).weight)
      edits.push_back(shapeEdit(model, input, *bound.shape));
  }
  return edits;
}

Edits editsThatFreeTheBatch(const Model& model) {
  Edits edits;
  std::optional<Dim> batch;
  for (const Port& input : model.graph().inputs) {
    Dims shape = input.declared.shape.value_or(Dims());
    if (model.value(input.value).weight || shape.size() < 2) continue;
    if (!batch) batch = shape.front();
    if (batch->number() && std::exchange(shape.front(), Dim::named("batch")) == *batch)
      edits.push_back(shapeEdit(model, input, shape));
  }
  return edits;
}

}  // namespace gw

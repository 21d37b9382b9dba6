#include "core/run/first_difference.h"

#include "core/base/error.h"
#include "core/graph/traversal.h"

namespace gw {
namespace {

using Look = std::function<void(ValueId, const Tensor&)>;

/// A model that fails still shows what came before.
void runShowing(const Disagreement& models, const Model& model, const Look& look) {
  RunOptions options = models.options;
  options.afterNode = [&](NodeId id, const std::vector<Tensor>& results, double) {
    const std::vector<ValueId>& outputs = model.node(id).outputs;
    for (std::size_t index = 0; index < outputs.size(); ++index) {
      if (outputs[index] && isNumeric(results[index].type())) look(outputs[index], results[index]);
    }
  };
  for (const ValueId id : model.graph().values) {
    if (&model == &models.actual && model.value(id).isConstant()) look(id, model.value(id).weight->tensor);
  }
  try {
    Executor(model).run(models.inputs, options);
  } catch (const Error&) {
    return;
  }
}

/// The names of those values and of all that they are computed from.
std::set<std::string> lineageOf(const Model& model, std::vector<ValueId> pending) {
  std::set<std::string> names;
  while (!pending.empty()) {
    const Value& value = model.value(pending.back());
    pending.pop_back();
    if (names.insert(value.name).second && value.producer)
      std::ranges::copy(dependencies(model, model.node(value.producer)), std::back_inserter(pending));
  }
  return names;
}

struct Suspect {
  std::string name;
  std::int64_t bytes;
};

/// Evenly spread, as many as fit, and at least one.
std::set<std::string> sampleOf(const std::vector<Suspect>& suspects, std::int64_t mostBytes) {
  std::int64_t total = 0;
  for (const Suspect& suspect : suspects) total += suspect.bytes;
  const std::size_t stride = std::min<std::size_t>(total / mostBytes + 1, suspects.size());
  std::set<std::string> names;
  for (std::size_t index = stride / 2; index < suspects.size(); index += stride) {
    if (names.empty() || suspects[index].bytes <= mostBytes) names.insert(suspects[index].name);
    mostBytes -= names.contains(suspects[index].name) ? suspects[index].bytes : 0;
  }
  return names;
}

/// Each round compares a sample. What agrees clears its lineage, and what differs narrows the search to its
/// own.
void narrowDown(const Disagreement& models, std::string& found) {
  std::set<std::string> shared;
  for (const ValueId id : models.actual.graph().values) {
    if (models.actual.value(id).isDefined()) shared.insert(models.actual.value(id).name);
  }
  std::vector<Suspect> suspects;
  runShowing(models, models.expected, [&](ValueId id, const Tensor& tensor) {
    if (shared.contains(models.expected.value(id).name))
      suspects.push_back({models.expected.value(id).name, tensor.byteSize()});
  });
  while (!suspects.empty()) {
    const std::set<std::string> sample = sampleOf(suspects, models.mostBytes);
    NamedTensors wanted;
    runShowing(models, models.expected, [&](ValueId id, const Tensor& tensor) {
      if (sample.contains(models.expected.value(id).name)) wanted[models.expected.value(id).name] = tensor;
    });
    std::vector<ValueId> agreeing;
    ValueId differing;
    runShowing(models, models.actual, [&](ValueId id, const Tensor& tensor) {
      const auto kept = wanted.extract(models.actual.value(id).name);
      if (!kept || differing) return;
      if (models.differs(kept.key(), kept.mapped(), tensor)) differing = id;
      if (!differing) agreeing.push_back(id);
    });
    if (differing) found = models.actual.value(differing).name;
    const std::set<std::string> cleared = lineageOf(models.actual, agreeing);
    const std::set<std::string> causes = differing ? lineageOf(models.actual, {differing}) : shared;
    std::erase_if(suspects, [&](const Suspect& one) {
      return sample.contains(one.name) || cleared.contains(one.name) || !causes.contains(one.name);
    });
  }
}

}  // namespace

std::string firstDifferingTensor(const Disagreement& models) {
  std::string found;
  try {
    narrowDown(models, found);
  } catch (const std::bad_alloc&) {
    return found;
  }
  return found;
}

}  // namespace gw

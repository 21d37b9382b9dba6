#include "core/edit/review.h"

#include "core/edit/editing.h"
#include "core/graph/traversal.h"

namespace gw {
namespace {

EditObstacle invalidBecause(const std::string& reason, NodeId node = {}) {
  return {{ErrorKind::RequirementNotMet, reason}, node};
}

/// Shape rules leave element types to the kernels, but a runtime refuses to load such a node.
std::string typeClashIn(const Model& model, const FactTable& facts, const Node& node) {
  const BoundOperator op = operatorOf(model, node);
  if (!op.definition || op.definition->isRuntimeSpecific || node.is("Pow") || node.is("Where") ||
      !(op.isA(classes::kArithmetic) || node.is("Concat") || node.is("Conv") || node.is("MatMul") ||
        node.is("Gemm")))
    return {};
  const ElementType first = facts.of(node.input(0)).type;
  for (const ValueId input : node.inputs) {
    const ElementType type = facts.of(input).type;
    if (first != ElementType::Undefined && type != ElementType::Undefined && type != first)
      return fmt::format("it reads both {} and {}", nameOf(first), nameOf(type));
  }
  return {};
}

std::optional<EditObstacle> failureToRun(const Model& original, const Model& edited, int threads,
                                         const Progress& progress) {
  const auto failureOf = [&](const Model& model) -> std::optional<Error> {
    try {
      const TrialRun run(model, threads, progress);
      return std::nullopt;
    } catch (const Error& error) {
      return error;
    }
  };
  const std::optional<Error> failure = failureOf(edited);
  if (!failure || failure->kind() == ErrorKind::Unsupported || failureOf(original)) return std::nullopt;
  return invalidBecause(fmt::format("the edited model does not run: {}", failure->what()));
}

EditCheck checkOne(const EditTrial& trial) {
  try {
    return editKindNamed(trial.edit.kind).check(trial);
  } catch (const Error& error) {
    return EditCheck::of({.reason = error.what()});
  } catch (const std::bad_alloc&) {
    return EditCheck::of({.reason = "there is not enough memory to run the model"});
  }
}

/// Later edits may take away what was in the way of a shape, so the result is set against one without it.
std::optional<EditCheck> checkShapeLast(const Model& original, const Derivation& edited, const Edits& edits,
                                        std::size_t index, int threads, const Progress& progress) {
  Edits others = edits;
  for (std::size_t other = index; other < edits.size(); ++other)
    others[other].isOn = edits[other].isOn && startOfRun(edits, other) != index;
  if (std::none_of(others.begin() + static_cast<std::ptrdiff_t>(index), others.end(),
                   std::mem_fn(&Edit::isOn)))
    return std::nullopt;
  const Derivation without = applyEdits({original}, others, 0, progress.slice(0, 0));
  const auto inputsOf = [](const Model& model) { return namesFor(model, EditParameter::Type::Input); };
  if (!without.skippedEdits.empty() || inputsOf(without.model) != inputsOf(edited.model)) return std::nullopt;
  EditCheck check = checkOne({edits[index], without.model, edited.model, threads, progress});
  check.summary += " (with the later edits)";
  check.restsOnLaterEdits = true;
  return check;
}

}  // namespace

std::optional<EditObstacle> obstacleInSight(const Model& original, const Derivation& edited,
                                            const Edits& edits, const Progress& progress) {
  if (!edited.skippedEdits.empty()) {
    const auto& [index, error] = *edited.skippedEdits.begin();
    return EditObstacle{error.within(fmt::format("'{}' cannot be applied", edits[index].title()))};
  }
  if (edited.journal.empty()) return std::nullopt;
  FactTable before(original);
  FactTable after(edited.model);
  before.inferAll(progress);
  after.inferAll(progress);
  for (const NodeId id : sortedNodesWithSubgraphs(edited.model)) {
    const Node& node = edited.model.node(id);
    const auto found = after.contradictions().find(id);
    const std::string reason =
        found != after.contradictions().end() ? found->second : typeClashIn(edited.model, after, node);
    // A node that an edit replaced is known by its result.
    const NodeId origin =
        original.has(node.firstOutput()) ? original.value(node.firstOutput()).producer : NodeId();
    if (!reason.empty() && !before.contradictions().contains(origin))
      return invalidBecause(
          fmt::format("the edited model is not valid: {}: {}", edited.model.describe(id), reason), id);
  }
  return std::nullopt;
}

EditReview reviewEdits(const Model& original, const Derivation& edited, const Edits& edits, int threads,
                       std::map<std::size_t, EditCheck> known, const Progress& progress) {
  std::erase_if(known, [](const auto& entry) { return entry.second.restsOnLaterEdits; });
  EditReview review{std::move(known), obstacleInSight(original, edited, edits, progress)};
  const auto total = static_cast<double>(edited.journal.size() + 1);
  const auto sliceAfter = [&](std::size_t done) {
    return progress.slice(static_cast<double>(done) / total, static_cast<double>(done + 1) / total);
  };
  std::size_t runStart = SIZE_MAX;
  const EditCheck* ofRun = nullptr;
  for (std::size_t entry = 0; entry < edited.journal.size(); ++entry) {
    const auto index = static_cast<std::size_t>(edited.journal[entry].pass - 1);
    // The first of a run of shapes has set them all.
    const bool goesOnRun = std::exchange(runStart, startOfRun(edits, index)) == startOfRun(edits, index);
    if (goesOnRun) review.checks[index] = *ofRun;
    if (!review.checks.contains(index))
      review.checks[index] =
          checkOne({edits[index], modelAfter(entry, edited.journal, edited.model),
                    modelAfter(entry + 1, edited.journal, edited.model), threads, sliceAfter(entry)});
    if (EditCheck& own = review.checks[index];
        own.state == EditCheck::State::Fails && !goesOnRun && edits[index].kind == "input-shape")
      own = checkShapeLast(original, edited, edits, index, threads, sliceAfter(entry)).value_or(own);
    ofRun = &review.checks[index];
    if (!review.obstacle && ofRun->state == EditCheck::State::Fails)
      review.obstacle = invalidBecause(
          fmt::format("'{}' fails its check: {}", edits[index].title(), ofRun->summary), ofRun->node);
  }
  if (!review.obstacle && ofRun && ofRun->state != EditCheck::State::Verified)
    review.obstacle = failureToRun(original, edited.model, threads, sliceAfter(edited.journal.size()));
  return review;
}

}  // namespace gw

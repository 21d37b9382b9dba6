#include "core/stages/memory_study.h"

#include <algorithm>

#include "core/base/checked_math.h"
#include "core/base/mapped_file.h"
#include "core/base/text.h"
#include "core/firmware/export.h"
#include "core/firmware/firmware.h"
#include "core/memory/planner.h"
#include "core/memory/tflite_micro.h"
#include "core/onnx/model_file.h"
#include "core/ops/registry.h"
#include "core/run/trial_inputs.h"
#include "core/stages/analysis.h"
#include "core/tflite/tflite_import.h"

namespace gw {
namespace {

/// Integers count as written by the layer whose result they hold.
NodeId writerOf(const Model& model, ValueId id) {
  const NodeId producer = model.value(id).producer;
  const ValueId floats =
      producer && model.node(producer).is("QuantizeLinear") ? model.node(producer).input(0) : ValueId();
  return floats && model.value(floats).producer ? model.value(floats).producer : producer;
}

}  // namespace

std::string PlanSubject::title() const {
  return sizes == Bindings() ? name : name + " at " + formatBindings(sizes);
}

Plan planOf(const Model& model, const FactTable& facts, const PlanOptions& options, const Progress& progress,
            const InterimPlans& onInterim) {
  // The usual plan says which sizes to bind.
  const auto isFixed = [&](const Port& port) {
    return model.value(port.value).weight || facts.of(port.value).byteSize();
  };
  if (options.runtime == RuntimeKind::Firmware && std::ranges::all_of(model.graph().inputs, isFixed))
    return firmware::Firmware(model, facts, options, progress).plan;
  return planMemory(model, facts, options, progress, onInterim);
}

bool isFromTflite(const Model& model) {
  return model.header().producerName == kTfliteProducer && !model.header().sourcePath.empty() &&
         lowerCase(model.header().sourcePath).ends_with(".tflite");
}

std::shared_ptr<const MappedPlan> mapPlan(const PlanSubject& subject, const PlanOptions& options,
                                          const Progress& progress, const InterimMaps& onInterim) {
  if (options.runtime != RuntimeKind::TfliteMicro || subject.list) {
    const InterimPlans report = [&](Plan interim) { onInterim(mapOf(subject, std::move(interim))); };
    return mapOf(subject, planFor(subject, options, progress, onInterim ? report : InterimPlans()));
  }
  if (!isFromTflite(*subject.model)) failUsage("TFLite Micro runs only .tflite files");
  const std::filesystem::path path = subject.model->header().sourcePath;
  const TfliteMicroArena arena = explainFailure(
      [&] { return path.string(); }, [&] { return TfliteMicroArena(TfliteFile(MappedFile(path).bytes())); });
  const auto list = std::make_shared<const BufferList>(arena.tensors);
  Plan plan = planBuffers(
      *list,
      {.placement = Placement::Greedy, .alignment = TfliteMicroArena::kAlignment, .runtime = options.runtime},
      progress);
  plan.packing.leastPossible = plan.arenaBytes();
  plan.bookkeepingBytes = arena.bookkeepingBytes;
  plan.unknownScratch = {arena.uncounted.begin(), arena.uncounted.end()};
  return mapOf({.name = path.filename().string(), .list = list}, std::move(plan));
}

Plan planFor(const PlanSubject& subject, const PlanOptions& options, const Progress& progress,
             const InterimPlans& onInterim) {
  requireValid(options);
  if (subject.list) return planBuffers(*subject.list, options, progress, onInterim);
  return planOf(*subject.model, *inferShapes(subject.model, subject.sizes, progress), options, progress,
                onInterim);
}

std::shared_ptr<const MappedPlan> mapOf(PlanSubject subject, Plan plan) {
  MemoryMap map(std::move(plan));
  std::vector<const OperatorClass*> writers;
  for (const PlannedTensor& tensor : map.plan().tensors) {
    const NodeId producer = tensor.value ? writerOf(*subject.model, tensor.value) : NodeId();
    writers.push_back(producer ? operatorOf(*subject.model, subject.model->node(producer)).operatorClass
                               : nullptr);
  }
  return std::make_shared<const MappedPlan>(
      MappedPlan{std::move(subject), std::move(map), std::move(writers)});
}

ArenaRun runPlan(const MappedPlan& planned, const Progress& progress) {
  const PlanSubject& subject = planned.subject;
  const Plan& plan = planned.plan();
  requireDataUnchanged(*subject.model);
  if (plan.options.runtime != RuntimeKind::Firmware || !plan.unplanned.empty())
    return runInArena(*subject.model, plan, subject.sizes, progress);
  const firmware::Firmware code(*subject.model, *inferShapes(subject.model, subject.sizes), plan.options,
                                progress.slice(0, 0.2));
  const Verification verification =
      firmware::check(*subject.model, code, {*subject.model, code, "net", subject.name},
                      progress.slice(0.2, 1))
          .verification;
  return {
      .verdict = verification.verdict, .reason = verification.reason, .scratchBytes = 0, .isCompiled = true};
}

std::vector<ArenaAtSize> arenaAgainst(const std::string& dim, const PlanSubject& subject, PlanOptions options,
                                      const Progress& progress) {
  constexpr std::int64_t kPoints = 16;
  Bindings sizes = byDimension(*subject.model, subject.sizes);
  const std::int64_t present = sizes.dims.contains(dim) ? sizes.dims.at(dim) : 1;
  const std::int64_t stride = std::max<std::int64_t>(ceilDivide(present, 4), 1);
  std::set<std::int64_t> tried{present};
  for (std::int64_t point = 1; point <= kPoints; ++point) tried.insert(checkedMultiply(point, stride));

  options.capacity.reset();
  std::vector<ArenaAtSize> points;
  double done = 0;
  for (const std::int64_t size : tried) {
    const Progress part = progress.slice(done, done + 1.0 / (kPoints + 1));
    done += 1.0 / (kPoints + 1);
    sizes.dims[dim] = size;
    const std::shared_ptr<const FactTable> facts = inferShapes(subject.model, sizes, part);
    if (!facts->contradictions().empty()) continue;
    const Plan plan = planOf(*subject.model, *facts, options, part);
    const auto isOpenInput = [&](const UnplannedTensor& tensor) {
      return subject.model->value(tensor.value).isInput && !tensor.dimsToBind.empty();
    };
    if (std::ranges::any_of(plan.unplanned, isOpenInput)) return {};
    points.push_back({size, plan.arenaBytes()});
  }
  return points;
}

}  // namespace gw

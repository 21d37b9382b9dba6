#pragma once

#include <memory>

#include "core/base/file_gate.h"
#include "core/graph/bindings.h"
#include "core/memory/buffer_list.h"
#include "core/memory/memory_map.h"
#include "core/ops/operator_class.h"
#include "core/run/arena_run.h"
#include "core/run/trial_sizes.h"
#include "core/stages/memory_recipe.h"

/// Planning as the window and the command line ask for it.
namespace gw {

/// A model at some sizes, or else a buffer list.
struct PlanSubject {
  std::string name;
  std::shared_ptr<const Model> model;
  Bindings sizes;
  std::shared_ptr<const BufferList> list;

  /// "bert.onnx at batch = 1"
  std::string title() const;
  bool operator==(const PlanSubject&) const = default;
};

struct MappedPlan {
  PlanSubject subject;
  MemoryMap map;
  /// By tensor: the class of the node that writes it. Null for an input and for an entry of a buffer list.
  std::vector<const OperatorClass*> classes;

  const Plan& plan() const { return map.plan(); }
};

/// For any runtime but TFLite Micro.
Plan planOf(const Model& model, const FactTable& facts, const PlanOptions& options,
            const Progress& progress = {}, const InterimPlans& onInterim = {});
Plan planFor(const PlanSubject& subject, const PlanOptions& options, const Progress& progress = {},
             const InterimPlans& onInterim = {});
std::shared_ptr<const MappedPlan> mapOf(PlanSubject subject, Plan plan);
/// Is given the best so far of a long search, on the worker's thread.
using InterimMaps = std::function<void(std::shared_ptr<const MappedPlan>)>;

/// For TFLite Micro, the subject becomes the list of the tensors in the file that the model was read from.
std::shared_ptr<const MappedPlan> mapPlan(const PlanSubject& subject, const PlanOptions& options,
                                          const Progress& progress = {}, const InterimMaps& onInterim = {});

/// Whether the model was read from a TensorFlow Lite file.
bool isFromTflite(const Model& model);

/// Runs a model in its planned arena. Firmware is compiled for that.
ArenaRun runPlan(const MappedPlan& planned, const Progress& progress = {});

struct ArenaAtSize {
  std::int64_t size;
  std::int64_t arenaBytes;
};

/// Up to four times the dimension's present size. Sizes that the model does not accept are left out.
std::vector<ArenaAtSize> arenaAgainst(const std::string& dim, const PlanSubject& subject, PlanOptions options,
                                      const Progress& progress = {});

}  // namespace gw

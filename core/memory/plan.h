#pragma once

#include <array>
#include <string>
#include <string_view>

#include "core/graph/model.h"
#include "core/memory/packing.h"

namespace gw {

enum class Strategy : std::uint8_t { AppendOnly, GreedyBySize, Best };

/// What will run the model.
enum class RuntimeKind : std::uint8_t {
  Any,          ///< One that does what the other options say.
  TfliteMicro,  ///< It runs the opened .tflite file, and makes its own plan.
  Firmware,     ///< The exported C, whose results may overlap their inputs.
};
inline constexpr std::array<std::string_view, 3> kRuntimeNames{"any", "tflite-micro", "firmware"};

/// What the user's runtime can do. The default is the best strategy.
struct PlanOptions {
  static constexpr std::int64_t kLargestAlignment = 1 << 20;

  Placement placement = Placement::Search;
  /// Reshape and its kin leave the elements where they are.
  bool views = true;
  /// An operator may write over an input that nothing reads later.
  bool inPlace = true;
  /// Nodes may run in another order than the file's.
  bool reorders = true;
  /// The model's inputs stay intact until the end of the run.
  bool keepsInputs = false;
  /// A power of two.
  std::int64_t alignment = 64;
  std::optional<std::int64_t> capacity;
  /// Multiplies the search's budget.
  std::int64_t effort = 1;
  /// A layer between DequantizeLinear and QuantizeLinear is one step on integers, with no floats to hold.
  bool runsIntegers = true;
  RuntimeKind runtime = RuntimeKind::Any;

  /// With that strategy's placement and ingredients.
  PlanOptions following(Strategy strategy) const;
  /// Nothing for a mixture of the user's own.
  std::optional<Strategy> strategy() const;
  bool operator==(const PlanOptions&) const = default;
};

enum class Sharing : std::uint8_t { None, View, InPlace };

struct PlannedTensor {
  std::string name;
  /// Empty for an entry of a buffer list, which has no type or shape either.
  ValueId value;
  ElementType type = ElementType::Undefined;
  Shape shape;
  std::int64_t bytes = 0;
  /// The steps that first write it and last read it.
  std::int64_t first = 0;
  std::int64_t last = 0;
  /// Its index in the plan's buffers, and how it comes to share that with an earlier tensor.
  std::size_t buffer = 0;
  Sharing sharing = Sharing::None;
  bool isDeclared = false;
  std::int64_t offsetInBuffer = 0;
  /// The tensors inside an If, a Loop or a Scan divide one buffer and one step among them.
  struct Inside {
    /// Shares of the step.
    double from;
    double until;
  };
  std::optional<Inside> inside;
};

struct UnplannedTensor {
  std::string name;
  ValueId value;
  /// Empty if binding would not help.
  std::vector<std::string> dimsToBind;
  /// "bind batch", "its size is known only when the model runs"
  std::string reason;
};

/// Where each tensor of a model lives, or each entry of a buffer list.
struct Plan {
  PlanOptions options;
  /// The node of each step. Empty for a buffer list.
  std::vector<NodeId> order;
  /// In the order in which they are written.
  std::vector<PlannedTensor> tensors;
  std::vector<UnplannedTensor> unplanned;
  std::vector<Buffer> buffers;
  Packing packing;
  /// Initializers and Constant nodes, which stay outside the arena. Nothing for a buffer list.
  std::optional<std::int64_t> weightBytes;
  /// They have no bytes. Whatever reads one reads what it is computed from, which must last until then.
  std::vector<ValueId> withinIntegerSteps;
  /// What the runtime keeps in the arena besides, as an estimate, and the operators whose scratch is unknown.
  std::optional<std::int64_t> bookkeepingBytes;
  std::vector<std::string> unknownScratch;

  std::int64_t arenaBytes() const { return packing.height; }
  std::int64_t offsetOf(const PlannedTensor& tensor) const {
    return packing.offsets[tensor.buffer] + tensor.offsetInBuffer;
  }
  /// How many tensors have sizes that rest on what the file declares.
  std::int64_t declaredCount() const { return std::ranges::count(tensors, true, &PlannedTensor::isDeclared); }
  /// Each once, in alphabetical order.
  std::vector<std::string> dimsToBind() const;
};

enum class Fit : std::uint8_t {
  Fits,
  Unknown,     ///< What is planned fits, but not everything is planned.
  NotFound,    ///< A tighter packing of the same buffers is not ruled out.
  Impossible,  ///< For this order and sharing.
};

Fit fitOf(const Plan& plan, std::int64_t capacity);
/// "needs 4,096 bytes, 96 more than the capacity of 4,000"
std::string describeFit(const Plan& plan, std::int64_t capacity);
/// "at the lower bound", "3.1% above the lower bound of 12 KiB"
std::string describeGap(const Plan& plan);

/// Gets the best plan so far during a long search. It has not been through the verifier.
using InterimPlans = std::function<void(Plan)>;

/// For `pack`, which fills in the plan's packing.
inline std::function<void(const Packing&)> reportingOn(const Plan& plan, const PlanOptions& options,
                                                       const InterimPlans& onInterim) {
  if (!onInterim) return {};
  return [&](const Packing& packing) {
    Plan interim = plan;
    interim.options = options;
    interim.packing = packing;
    onInterim(std::move(interim));
  };
}

}  // namespace gw

#include "core/firmware/firmware.h"

#include "core/base/error.h"
#include "core/base/random.h"
#include "core/firmware/lowering.h"
#include "core/graph/traversal.h"
#include "core/memory/first_fit.h"
#include "core/memory/planner.h"

namespace gw::firmware {
namespace {

/// Some bytes of a storage. None if `low` is not below `high`.
struct Stretch {
  std::int64_t low = INT64_MAX;
  std::int64_t high = 0;

  bool isEmpty() const { return low >= high; }
  Stretch with(Stretch other) const {
    return other.isEmpty() ? *this : Stretch{std::min(low, other.low), std::max(high, other.high)};
  }
  Stretch within(Stretch other) const {
    const Stretch both{std::max(low, other.low), std::min(high, other.high)};
    return both.isEmpty() ? Stretch() : both;
  }
  bool operator==(const Stretch&) const = default;
};

/// Which bytes of each outermost storage are in use during each call. A result holds only its lead while its
/// input is still being read, which lets the packer put the rest over that input.
class Occupation {
 public:
  Occupation(const Program& program, bool keepsInputs) : program_(program), end_(std::ssize(program.calls)) {
    for (const FirmwarePort& input : program.inputs) {
      note(input.view, 0, Argument::Use::Updates);
      if (keepsInputs) note(input.view, end_, Argument::Use::Reads);
    }
    for (std::int64_t time = 0; time < end_; ++time) {
      for (const Argument& argument : program.calls[time].arguments) note(argument.view, time, argument.use);
    }
    for (const FirmwarePort& output : program.outputs) note(output.view, end_, Argument::Use::Reads);
    for (auto& entry : uses_) entry.second.settle();
    for (std::int64_t time = 0; time < end_; ++time) allowOverlap(time);
  }

  /// By outermost storage.
  std::map<int, Buffer> buffers() const {
    std::map<int, Buffer> all;
    for (const auto& [root, use] : uses_) {
      Buffer& buffer = all[root] = {use.first, use.first + std::ssize(use.held),
                                    program_.storages[root].bytes, Firmware::kAlignment};
      for (std::int64_t time = buffer.lower; time < buffer.upper; ++time) {
        const Stretch held = use.at(time);
        const Extent gap{time, time + 1, held.isEmpty() ? 0 : held.low, held.high};
        Extent* last = buffer.gaps.empty() ? nullptr : &buffer.gaps.back();
        if (last && last->upper == time && last->low == gap.low && last->high == gap.high) {
          last->upper = gap.upper;
        } else if (held != Stretch{0, buffer.size}) {
          buffer.gaps.push_back(gap);
        }
      }
    }
    return all;
  }

 private:
  struct StorageUse {
    std::int64_t first = 0;
    /// From `first` on.
    std::vector<Stretch> written;
    std::vector<Stretch> touched;
    std::vector<Stretch> held;

    Stretch at(std::int64_t time) const {
      return time >= first && time - first < std::ssize(held) ? held[time - first] : Stretch();
    }

    /// What has been written and will still be needed.
    void settle() {
      held = touched;
      for (std::size_t at = held.size() - 1; at-- > 0;) held[at] = held[at].with(held[at + 1]);
      Stretch sofar;
      for (std::size_t at = 0; at < held.size(); ++at)
        held[at] = held[at].within(sofar = sofar.with(written[at]));
    }
  };

  std::pair<int, Stretch> placeOf(const View& view) const {
    const auto [root, offset] = program_.rootOf(view.storage);
    return {root, {offset + view.bytes().first, offset + view.bytes().second}};
  }

  void note(const View& view, std::int64_t time, Argument::Use use) {
    if (view.storage < 0) return;
    const auto [root, stretch] = placeOf(view);
    StorageUse& own = uses_.try_emplace(root, StorageUse{time}).first->second;
    const std::size_t at = time - own.first;
    own.touched.resize(std::max(own.touched.size(), at + 1));
    own.written.resize(own.touched.size());
    own.touched[at] = own.touched[at].with(stretch);
    if (use != Argument::Use::Reads) own.written[at] = own.written[at].with(stretch);
  }

  /// The rest of the result is whole by the next call, so it can only come to lie on what ends with this one.
  void allowOverlap(std::int64_t time) {
    const std::vector<Argument>& arguments = program_.calls[time].arguments;
    if (std::ranges::count(arguments, Argument::Use::Reads, &Argument::use) != std::ssize(arguments) - 1 ||
        arguments.back().use != Argument::Use::Writes)
      return;
    const auto [root, result] = placeOf(arguments.back().view);
    StorageUse& own = uses_.at(root);
    if (own.at(time).high != result.high || own.at(time - 1).high > result.low ||
        own.at(time + 1).within(result) != result || (time == 0 && root < std::ssize(program_.inputs)))
      return;
    // Without a byte of its own at the front, the result could begin in the middle of its input.
    std::int64_t lead = 1;
    for (const Argument& argument : std::span(arguments).first(arguments.size() - 1)) {
      if (argument.view.storage < 0) continue;
      const auto [source, read] = placeOf(argument.view);
      if (source != root && uses_.at(source).at(time + 1).within(read) == read) continue;
      if (source == root || !argument.lead) return;
      lead = std::max(lead, *argument.lead);
    }
    own.held[time - own.first].high = std::min(result.high, result.low + roundUp(lead, Firmware::kAlignment));
  }

  const Program& program_;
  std::int64_t end_;
  std::map<int, StorageUse> uses_;
};

/// Overlapping results slide down through the arena, so that the order of placing matters more than size
/// does.
void tryShuffledOrders(const std::vector<Buffer>& buffers, Packing& best, const Progress& progress) {
  const std::int64_t tries = std::clamp<std::int64_t>(100'000 / (std::ssize(buffers) + 1), 10, 2000);
  Random random(1);
  std::vector<double> priorities;
  priorities.reserve(buffers.size());
  for (const Buffer& buffer : buffers) priorities.push_back(static_cast<double>(buffer.upper));
  const double latest = std::ranges::max(priorities) + 1;
  std::int64_t height = INT64_MAX;
  for (std::int64_t attempt = 0; attempt < tries && best.height > best.lowerBound; ++attempt) {
    std::vector<double> changed = priorities;
    const double size = static_cast<double>(random.pick(buffers).size);
    const std::int64_t from = random.pick(buffers).lower;
    const std::int64_t until = from + random.integer(0, 8);
    const double shift = random.uniform(-latest, latest);
    const bool movesLarge = random.chance(0.1);
    for (std::size_t index = 0; index < buffers.size() && attempt > 0; ++index) {
      if (movesLarge ? static_cast<double>(buffers[index].size) >= size
                     : buffers[index].lower >= from && buffers[index].lower <= until)
        changed[index] += shift;
    }
    Offsets offsets =
        firstFit(buffers, [&](const Buffer& buffer) { return changed[&buffer - buffers.data()]; }, progress);
    if (heightOf(buffers, offsets) > height) continue;
    height = heightOf(buffers, offsets);
    priorities = std::move(changed);
    if (height < best.height) std::tie(best.offsets, best.height) = std::pair(std::move(offsets), height);
  }
}

}  // namespace

Firmware::Firmware(const Model& model, const FactTable& facts, const PlanOptions& options,
                   const Progress& progress) {
  std::vector<NodeId> order =
      planMemory(model, facts, {.placement = Placement::Greedy, .reorders = options.reorders},
                 progress.slice(0, 0.2))
          .order;
  const std::vector<NodeId> needed = neededNodes(model);
  std::erase_if(order,
                [kept = std::set(needed.begin(), needed.end())](NodeId id) { return !kept.contains(id); });
  program = lower(model, facts, order, progress);

  plan.options = options;
  for (const KernelCall& call : program.calls) plan.order.push_back(call.node);
  const std::map<int, Buffer> buffers = Occupation(program, options.keepsInputs).buffers();
  std::map<int, std::size_t> bufferOf;
  for (const auto& [root, buffer] : buffers) {
    const ValueId value = program.storages[root].value;
    const Facts& known = facts.of(value);
    plan.tensors.push_back({model.value(value).name, value, known.type, *toNumbers(*known.shape), buffer.size,
                            buffer.lower, buffer.upper - 1, bufferOf[root] = plan.buffers.size()});
    plan.buffers.push_back(buffer);
  }
  plan.packing =
      pack(plan.buffers,
           {.placement = options.placement == Placement::Append ? Placement::Append : Placement::Greedy},
           progress.slice(0.2, 0.2));
  if (options.placement == Placement::Search && !plan.buffers.empty())
    tryShuffledOrders(plan.buffers, plan.packing, progress.slice(0.2, 1));
  plan.weightBytes = 0;
  for (const Tensor& array : program.arrays()) *plan.weightBytes += array.byteSize();

  for (int storage = 0; storage < std::ssize(program.storages); ++storage) {
    const auto [root, offset] = program.rootOf(storage);
    storageOffsets.push_back(plan.packing.offsets[bufferOf.at(root)] + offset);
  }
  if (const std::optional<std::string> fault = faultIn(*this))
    fail("the firmware's memory plan is faulty, which is a bug in Graphwright: {}", *fault);
}

}  // namespace gw::firmware

#include "core/fused/program.h"

#include "core/base/stopwatch.h"
#include "core/memory/packing.h"

namespace gw {

Slot FusedProgram::add(Shape shape, ElementType type) {
  if (bitsOf(type) == 0) failUnsupported("{} elements cannot lie in an arena", nameOf(type));
  const Slot slot = Slot::at(slots_.size());
  slots_.push_back({type, std::move(shape), slot});
  return slot;
}

Slot FusedProgram::hold(Tensor tensor, bool isConstant) {
  const Slot slot = Slot::at(slots_.size());
  slots_.push_back({tensor.type(), tensor.shape(), slot, std::move(tensor), isConstant, true});
  return slot;
}

Slot FusedProgram::view(Slot of, Shape shape) {
  SlotEntry entry = slots_[of.index];
  if (elementCount(shape) != elementCount(entry.shape))
    fail("{} cannot be seen as {}", formatShape(entry.shape), formatShape(shape));
  if (entry.isHeld) entry.tensor = entry.tensor.reshaped(shape);
  entry.shape = std::move(shape);
  slots_.push_back(std::move(entry));
  return Slot::at(slots_.size() - 1);
}

void FusedProgram::append(Step step) {
  step.inPlaceReads = static_cast<int>(std::min<std::ptrdiff_t>(
      step.inPlaceReads, std::ranges::find(step.reads, Slot()) - step.reads.begin()));
  if (step.writes.empty() || !step.writes.front()) step.inPlaceReads = 0;
  std::erase(step.reads, Slot());
  std::erase(step.writes, Slot());
  if (step.isRandom || !std::ranges::all_of(step.reads, [this](Slot slot) { return isConstant(slot); }))
    return steps_.push_back(std::move(step));
  for (const Slot slot : step.writes) {
    SlotEntry& entry = slots_[slot.index];
    entry.tensor = Tensor::allocate(entry.type, entry.shape);
    entry.isConstant = entry.isHeld = true;
  }
  const Tensor scratch = Tensor::allocate(ElementType::UInt8, {step.scratchBytes});
  step.run({*this, {}, nullptr, static_cast<char*>(scratch.writableData())});
}

void FusedProgram::dropUnneeded(const std::vector<Slot>& outputs) {
  std::vector<bool> isNeeded(slots_.size());
  for (const Slot slot : outputs) isNeeded[rootOf(slot)] = true;
  std::vector<Step> kept;
  std::ranges::reverse(steps_);
  for (Step& step : steps_) {
    // Random steps draw from one stream, so each affects those after it.
    if (!step.isRandom &&
        std::ranges::none_of(step.writes, [&](Slot slot) { return isNeeded[rootOf(slot)]; }))
      continue;
    for (const Slot slot : step.reads) isNeeded[rootOf(slot)] = true;
    kept.push_back(std::move(step));
  }
  std::ranges::reverse(kept);
  steps_ = std::move(kept);
  for (SlotEntry& entry : slots_) {
    if (!isNeeded[entry.root.index]) entry.tensor = {};
  }
}

/// Memory that has just been read is in the cache, and need not be fetched again to be written.
void FusedProgram::shareInPlace(const std::vector<Slot>& outputs) {
  std::vector<const Step*> lastReader(slots_.size());
  for (const Step& step : steps_) {
    for (const Slot slot : step.reads) lastReader[rootOf(slot)] = &step;
  }
  for (const Slot slot : outputs) lastReader[rootOf(slot)] = nullptr;
  std::vector<Slot> hosts(slots_.size());
  const auto hostOf = [&](Slot slot) {
    return hosts[rootOf(slot)] ? hosts[rootOf(slot)] : slots_[slot.index].root;
  };
  for (const Step& step : steps_) {
    for (const Slot read : std::span(step.reads).first(step.inPlaceReads)) {
      const Slot result = step.writes.front();
      const auto isSame = [&](Slot other) { return rootOf(other) == rootOf(read); };
      if (slots_[read.index].isHeld || lastReader[rootOf(read)] != &step || typeOf(read) != typeOf(result) ||
          elementCount(shapeOf(read)) != elementCount(shapeOf(result)) ||
          std::ranges::any_of(std::span(step.reads).subspan(step.inPlaceReads), isSame))
        continue;
      hosts[rootOf(result)] = hostOf(read);
      break;
    }
  }
  for (std::size_t index = 0; index < slots_.size(); ++index) slots_[index].root = hostOf(Slot::at(index));
}

void FusedProgram::finish(const std::vector<Slot>& inputs, const std::vector<Slot>& outputs) {
  constexpr std::int64_t kLine = 64;
  dropUnneeded(outputs);
  shareInPlace(outputs);
  std::vector<Buffer> buffers;
  std::vector<std::optional<std::size_t>> bufferOf(slots_.size());
  const auto reserve = [&](std::int64_t bytes, std::int64_t time) {
    buffers.push_back({time, time + 1, roundUp(bytes, kLine), kLine});
    return buffers.size() - 1;
  };
  const auto touch = [&](const std::vector<Slot>& slots, std::int64_t time) {
    for (const Slot slot : slots) {
      const SlotEntry& entry = slots_[slot.index];
      std::optional<std::size_t>& buffer = bufferOf[rootOf(slot)];
      if (!buffer && !entry.isHeld) buffer = reserve(byteCount(entry.type, entry.shape), time);
      if (buffer) buffers[*buffer].upper = time + 1;
    }
  };
  touch(inputs, 0);
  std::vector<std::size_t> scratches;
  for (const Step& step : steps_) {
    touch(step.reads, std::ssize(scratches));
    touch(step.writes, std::ssize(scratches));
    scratches.push_back(reserve(step.scratchBytes, std::ssize(scratches)));
  }
  touch(outputs, std::ssize(steps_));

  const Packing packing = pack(buffers, {.placement = Placement::Greedy});
  arena_ = Tensor::allocate(ElementType::Float64, {packing.height / 8});
  const auto owner = std::make_shared<Tensor>(arena_);
  for (const std::size_t buffer : scratches) scratchOffsets_.push_back(packing.offsets[buffer]);
  for (SlotEntry& entry : slots_) {
    if (const std::optional<std::size_t> buffer = bufferOf[entry.root.index])
      entry.tensor = {entry.type, entry.shape, owner,
                      arena_.bytes().substr(packing.offsets[*buffer], byteCount(entry.type, entry.shape))};
  }
}

void FusedProgram::run(const Progress& progress, Random& random, const AfterStep& afterStep) const {
  for (std::size_t index = 0; index < steps_.size(); ++index) {
    progress.report(static_cast<double>(index) / static_cast<double>(steps_.size()));
    const Stopwatch watch;
    steps_[index].run(
        {*this, progress, &random, static_cast<char*>(arena_.writableData()) + scratchOffsets_[index]});
    if (afterStep) afterStep(steps_[index], watch.seconds());
  }
}

}  // namespace gw

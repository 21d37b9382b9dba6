#pragma once

#include <deque>
#include <functional>

#include "core/base/progress.h"
#include "core/graph/node.h"

namespace gw {

class Random;

/// A tensor of a program.
using Slot = Id<struct SlotTag>;

/// A model at fixed sizes as a list of steps, with every tensor and all scratch in one arena.
class FusedProgram {
 public:
  /// What a step works with.
  struct Frame {
    const FusedProgram& program;
    const Progress& progress;
    Random* random = nullptr;
    char* scratch = nullptr;

    const Tensor& tensor(Slot slot) const { return program.tensor(slot); }
    /// Null for no slot.
    template <class T = float>
    T* data(Slot slot) const {
      return slot ? static_cast<T*>(tensor(slot).writableData()) : nullptr;
    }
  };

  struct Step {
    /// Either may hold empty slots.
    std::vector<Slot> reads;
    std::vector<Slot> writes;
    std::function<void(const Frame&)> run;
    std::int64_t scratchBytes = 0;
    /// The nodes whose work it does, or prepares.
    std::vector<NodeId> covers;
    bool isRandom = false;
    /// The first result may lie over any of this many leading reads that has its size and no later reader.
    int inPlaceReads = 0;
  };

  using AfterStep = std::function<void(const Step&, double seconds)>;

  /// For a step to write, or for an input.
  Slot add(Shape shape, ElementType type = ElementType::Float32);
  /// Unless it is constant, its owner may change its elements between runs.
  Slot hold(Tensor tensor, bool isConstant = true);
  Slot view(Slot of, Shape shape);
  /// One that reads only constants runs at once, and leaves constants.
  void append(Step step);
  /// Drops what those do not need, and gives everything else its place.
  void finish(const std::vector<Slot>& inputs, const std::vector<Slot>& outputs);

  ElementType typeOf(Slot slot) const { return slots_[slot.index].type; }
  const Shape& shapeOf(Slot slot) const { return slots_[slot.index].shape; }
  bool isConstant(Slot slot) const { return slots_[slot.index].isConstant; }
  /// Only a constant has one before the program is finished.
  const Tensor& tensor(Slot slot) const { return slots_[slot.index].tensor; }
  const std::vector<Step>& steps() const { return steps_; }

  void run(const Progress& progress, Random& random, const AfterStep& afterStep = {}) const;

 private:
  struct SlotEntry {
    ElementType type;
    Shape shape;
    /// The slot whose bytes it has; mostly itself.
    Slot root;
    Tensor tensor;
    bool isConstant = false;
    bool isHeld = false;
  };

  std::size_t rootOf(Slot slot) const { return slots_[slot.index].root.index; }
  void dropUnneeded(const std::vector<Slot>& outputs);
  void shareInPlace(const std::vector<Slot>& outputs);

  std::deque<SlotEntry> slots_;
  std::vector<Step> steps_;
  Tensor arena_;
  std::vector<std::int64_t> scratchOffsets_;
};

}  // namespace gw

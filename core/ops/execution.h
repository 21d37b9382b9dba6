#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/base/progress.h"
#include "core/ops/call.h"
#include "core/tensor/strided.h"

namespace gw {

class Random;

inline bool isPresent(const Tensor& tensor) {
  return tensor.type() != ElementType::Undefined;
}

/// What kernels need from whoever runs them. The default suits constant folding.
struct Runtime {
  int threads = 1;
  Progress progress;
  Random* random = nullptr;
  std::function<std::vector<Tensor>(GraphId, const std::vector<Tensor>&)> runSubgraph;
  /// Matrix products may pass over zeros, which then give zero even against an infinity.
  bool skipsZeros = false;
};

/// Gives uninitialised memory for the output with that index.
using OutputSource = std::function<Tensor(int, ElementType, Shape)>;

/// What a shape rule said about an output.
struct ExpectedOutput {
  bool isWanted;
  ElementType type;
  std::optional<Shape> shape;

  const Shape& knownShape() const;
};

/// What a kernel is prepared from. Every shape is known, and the shape rule has checked them. The step is
/// prepared again if they change, or the contents of an input that was looked at.
class Preparation : public Call {
 public:
  Preparation(const Call& call, std::span<const ExpectedOutput> outputs, int threads)
      : Call(call), outputs_(outputs), threads_(threads) {}

  Shape sizes(int input) const { return *toNumbers(*shape(input)); }
  std::int64_t rank(int input = 0) const { return std::ssize(*shape(input)); }
  /// The first input around the attribute "axis".
  AxisSplit splitAtAxis() const { return splitAt(sizes(0), axis(rank())); }

  bool wants(int output) const { return static_cast<bool>(node().output(output)); }
  ElementType outputType() const { return outputs_.front().type; }
  const Shape& outputShape() const { return outputs_.front().knownShape(); }
  /// The same for a kernel that keeps an entry for each position of each axis. It refuses a very long one.
  const Shape& tabulatedShape() const;

  /// How many threads are worth starting for that many multiplications.
  int threadsFor(std::int64_t work) const;

 private:
  std::span<const ExpectedOutput> outputs_;
  int threads_;
};

/// What a step works with: tensors, and no attributes.
class Execution {
 public:
  const Runtime& runtime() const { return runtime_; }
  /// As for a Call.
  bool isRunning() const { return isRunning_; }

  int inputCount() const { return static_cast<int>(inputs_.size()); }
  bool has(int index) const { return index < inputCount() && isPresent(inputs_[index]); }
  /// Throws if it is absent.
  const Tensor& input(int index) const;
  ElementType type(int index) const { return input(index).type(); }

  int outputCount() const { return static_cast<int>(expected_.size()); }
  bool wants(int index) const { return index < outputCount() && expected_[index].isWanted; }
  ElementType outputType(int index = 0) const { return expected_[index].type; }
  const Shape& outputShape(int index = 0) const { return expected_[index].knownShape(); }

  /// Uninitialised, and as large as the step asked for.
  template <class T>
  T* scratch() const {
    return static_cast<T*>(scratch_.writableData());
  }

  /// Uninitialised memory of the inferred type and shape. For an operator that may work in place, it can be
  /// an input's.
  const Tensor& output(int index = 0);

  /// Hands over a finished tensor, which may share an input's memory.
  void setOutput(int index, Tensor tensor);

 private:
  friend class PreparedNode;
  Execution(std::span<const Tensor> inputs, std::span<const ExpectedOutput> expected, const Runtime& runtime,
            const OutputSource& source)
      : inputs_(inputs), expected_(expected), runtime_(runtime), source_(source), outputs_(expected.size()) {}

  std::span<const Tensor> inputs_;
  std::span<const ExpectedOutput> expected_;
  const Runtime& runtime_;
  const OutputSource& source_;
  std::vector<Tensor> outputs_;
  Tensor scratch_;
  bool isRunning_ = false;
};

/// A node whose shapes are inferred and whose attributes are read, ready for any number of runs.
class PreparedNode {
 public:
  /// Every input must be constant.
  PreparedNode(const Call& call, int threads);

  /// Whether it was prepared for inputs like these. An absent one is an empty Tensor.
  bool suits(std::span<const Tensor> inputs, int threads) const;
  /// An output that the node leaves out is an empty Tensor.
  std::vector<Tensor> run(std::span<const Tensor> inputs, const Runtime& runtime,
                          const OutputSource& source = {}) const;

 private:
  struct Input {
    ElementType type = ElementType::Undefined;
    Shape shape;
    /// Only if the preparation looked at them.
    std::optional<std::string> contents;
  };

  std::vector<Input> inputs_;
  std::vector<ExpectedOutput> outputs_;
  std::optional<Step> step_;
  int threads_;
  bool isRunning_;
  bool isReusable_ = true;
};

/// Tensors as the inputs of a Call.
class ConstantInputs {
 public:
  explicit ConstantInputs(std::span<const Tensor> tensors);
  ConstantInputs(const ConstantInputs&) = delete;
  ConstantInputs& operator=(const ConstantInputs&) = delete;

  std::span<const Facts* const> facts() const { return pointers_; }

 private:
  std::vector<Facts> facts_;
  std::vector<const Facts*> pointers_;
};

/// Prepares and runs a node once.
std::vector<Tensor> evaluate(const Call& call, const Runtime& runtime = {});

/// The kernel of every operator that only changes the shape.
void viewOfInput(Execution& op);

}  // namespace gw

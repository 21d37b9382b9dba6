#pragma once

#include <optional>
#include <vector>

#include "core/base/progress.h"
#include "core/ops/call.h"
#include "core/ops/registry.h"

namespace gw {

class Random;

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

/// What a kernel works with. Every input is constant, and the shape rule has already checked them.
class Execution : public Call {
 public:
  Execution(const Call& call, std::vector<Facts> inferred, const Runtime& runtime, OutputSource source = {})
      : Call(call), outputs_(std::move(inferred)), runtime_(runtime), source_(std::move(source)) {}

  const Runtime& runtime() const { return runtime_; }

  /// How many threads are worth starting for that many multiplications.
  int threadsFor(std::int64_t work) const;

  std::vector<Tensor> runSubgraph(GraphId id, const std::vector<Tensor>& inputs, int outputs) const;

  const Tensor& input(int index) const { return *facts(index).constant; }
  bool wants(int output) const { return static_cast<bool>(node().output(output)); }

  /// As the shape rule inferred them.
  ElementType outputType(int index = 0) const { return outputs_.at(index).type; }
  Shape outputShape(int index = 0) const;

  /// Uninitialised memory of the inferred type and shape. For an operator that may work in place, it can be
  /// an input's.
  const Tensor& output(int index = 0);

  /// Hands over a finished tensor, which may share an input's memory.
  void setOutput(int index, Tensor tensor);

  /// Throws if the kernel left a wanted output unset.
  std::vector<Tensor> takeOutputs();

 private:
  std::vector<Facts> outputs_;
  const Runtime& runtime_;
  OutputSource source_;
};

/// Runs one node on constant inputs. An output that the node leaves out is an empty Tensor.
std::vector<Tensor> evaluate(const OperatorDefinition& definition, const Call& call,
                             const Runtime& runtime = {}, OutputSource source = {});

/// The kernel of every operator that only changes the shape.
void viewOfInput(Execution& op);

}  // namespace gw

#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/ops/attributes.h"
#include "core/ops/facts.h"

namespace gw {

/// A node with what is known about its inputs. Shape rules, preparations, gradients and rewrite rules all
/// read their arguments through it, so that one function can interpret an operator's parameters for them.
class Call : public Attributes {
 public:
  /// An absent input is a null pointer. Only a node with subgraphs needs its model.
  Call(const Node& node, const BoundOperator& op, std::span<const Facts* const> inputs,
       const Model* model = nullptr)
      : Attributes(node, op), inputs_(inputs), model_(model) {}

  int inputCount() const { return static_cast<int>(inputs_.size()); }
  int outputCount() const { return static_cast<int>(node().outputs.size()); }
  bool has(int input) const { return input < inputCount() && inputs_[input] != nullptr; }

  /// Throws if the input is absent.
  const Facts& facts(int input) const;
  ElementType type(int input) const { return facts(input).type; }

  /// These give null or nothing when the fact is unknown.
  const Dims* shape(int input) const;
  const Tensor* constant(int input) const;
  std::optional<Ints> integers(int input) const;
  /// An integer tensor's contents. If only their count is known, that many unknowns.
  std::optional<Dims> elements(int input) const;

  /// The only element of an integer tensor, and the size along an axis. Either may be unknown.
  Dim soleElement(int input) const;
  Dim size(int input, std::int64_t axis) const;
  /// As `shape`, but a known rank outside [least, most] is an error.
  const Dims* shapeOfRank(int input, int least, int most = kAnyRank) const;

  /// A list that was an attribute until ONNX made it an input at `inputSince`.
  struct MovedList {
    const char* attribute;
    int input;
    std::int64_t inputSince;
  };
  bool isGiven(const MovedList& list) const;
  /// An empty list if it is not given.
  std::optional<Dims> elements(const MovedList& list) const;
  std::optional<Ints> integers(const MovedList& list) const;

  /// The attribute "axis", made non-negative.
  std::int64_t axis(std::int64_t rank) const;

  /// Throws unless the subgraph takes and gives at least that many values.
  const Graph& subgraph(GraphId id, std::size_t inputs, std::size_t outputs) const;

  /// Marks a case in which ONNX and the usual runtimes part ways. A run follows ONNX. Inference and folding
  /// stop here, since a reduced model has to behave like its original in whichever runtime it meets.
  void noteDispute(std::string_view subject) const;
  /// The inputs whose contents are looked at through it are noted in `consulted`, if that is given.
  Call forRunning(std::vector<int>* consulted = nullptr) const;

  /// Otherwise the result goes into the file, so kernels take more care over it.
  bool isRunning() const { return isRunning_; }

  static constexpr int kAnyRank = 1 << 20;

 private:
  std::span<const Facts* const> inputs_;
  const Model* model_;
  bool isRunning_ = false;
  std::vector<int>* consulted_ = nullptr;
};

/// These throw on an axis out of range or given twice.
std::int64_t normalizeAxis(std::int64_t axis, std::int64_t rank);
Ints normalizeAxes(Ints axes, std::int64_t rank);

Dims broadcastShapes(const Dims& a, const Dims& b);

/// The better known of two sizes that must be equal. Throws if they cannot be.
Dim unify(const Dim& a, const Dim& b, std::string_view what);

}  // namespace gw

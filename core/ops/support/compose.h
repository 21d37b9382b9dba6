#pragma once

#include <string_view>
#include <vector>

#include "core/ops/execution.h"

namespace gw {

/// Lets a kernel express its operator through simpler ones, read at the newest opset.
class Compose {
 public:
  explicit Compose(Execution& op) : op_(op) {}

  /// An empty Tensor is an absent input.
  Tensor operator()(std::string_view opType, const std::vector<Tensor>& inputs,
                    std::vector<Attribute> attributes = {}) const;

  std::vector<Tensor> withOutputs(int outputs, std::string_view opType, const std::vector<Tensor>& inputs,
                                  std::vector<Attribute> attributes = {}) const;
  /// An input in the type that it is computed in, with halves as float32. Empty if it is absent.
  Tensor input(int index) const;

  /// Converts to the output's inferred type and shape.
  void finish(int output, const Tensor& result) const;

  Tensor slice(const Tensor& x, std::int64_t axis, std::int64_t start, std::int64_t end) const;
  /// One position along an axis, which goes away.
  Tensor at(const Tensor& x, std::int64_t axis, std::int64_t position) const;
  Tensor concat(const std::vector<Tensor>& parts, std::int64_t axis) const;
  /// The int64 numbers from `first` up to just before `end`.
  Tensor countingTo(std::int64_t first, std::int64_t end) const;
  /// `x` itself if the addend is absent.
  Tensor plus(const Tensor& x, const Tensor& addend) const {
    return isPresent(addend) ? (*this)("Add", {x, addend}) : x;
  }
  /// Joins along a new axis.
  Tensor stack(std::vector<Tensor> parts, std::int64_t axis) const;

 private:
  Execution& op_;
};

/// What a standard operator's shape rule says about its first output, for a rule that builds on it.
Facts inferAs(std::string_view opType, const std::vector<Facts>& inputs,
              std::vector<Attribute> attributes = {});

Tensor scalarLike(const Tensor& like, double number);

/// A vector reshaped so that it broadcasts along one axis of a tensor of the given rank.
Tensor alongAxis(const Tensor& vector, std::int64_t axis, std::int64_t rank);

}  // namespace gw

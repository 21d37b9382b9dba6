#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "core/graph/model.h"
#include "core/ops/operator_class.h"

namespace gw {

class Inference;
class Execution;

/// Says what it can about a node's outputs, and throws on a contradiction.
using ShapeRule = std::function<void(Inference&)>;
using Kernel = std::function<void(Execution&)>;

inline constexpr std::int64_t kOldestOpset = 7;
inline constexpr std::int64_t kNewestOpset = 26;
inline constexpr std::string_view kMlDomain = "ai.onnx.ml";

/// Everything known about one operator. The shape rule and the kernel are each optional.
struct OperatorDefinition {
  std::string_view name;
  /// The opsets at which ONNX revised it, from the oldest that this definition covers.
  std::vector<int> versions;
  OperatorClass::Bases bases;
  int requiredInputs = 1;
  ShapeRule shapeRule;
  Kernel kernel;
  std::string_view domain;
  /// The first output may be written over any of this many leading inputs that has its size.
  int inPlaceInputs = 0;

  /// The revision in force at an opset, or zero if there is none that this definition covers.
  int versionAt(std::int64_t opset) const;
};

/// A node's operator, as read at its model's opset.
struct BoundOperator {
  /// Null for function calls and unknown operators.
  const OperatorDefinition* definition = nullptr;
  const OperatorClass* operatorClass = &classes::kUnknown;
  std::int64_t opset = 0;

  bool isA(const OperatorClass& other) const { return operatorClass->isA(other); }
};

class OperatorRegistry {
 public:
  static const OperatorRegistry& standard();

  void add(OperatorDefinition definition);
  /// For operators that were added already. Their kernels must read each element before they write it.
  void allowInPlace(int leadingInputs, std::initializer_list<std::string_view> names);

  const OperatorDefinition* find(std::string_view domain, std::string_view name) const;

  /// An operator's own class or one of `classes::all()`; null if there is none of that name.
  const OperatorClass* classNamed(std::string_view name) const;

  /// A node that lacks a required input or has no output counts as unknown.
  BoundOperator bind(const Node& node, const std::vector<Opset>& opsets) const;

 private:
  struct Entry {
    OperatorDefinition definition;
    OperatorClass operatorClass;
  };

  std::unordered_map<std::string_view, Entry> entries_;
};

/// `opsets` are those of the function that holds the node, or else the model's.
BoundOperator operatorOf(const Model& model, const Node& node, const std::vector<Opset>& opsets);

inline BoundOperator operatorOf(const Model& model, const Node& node) {
  return operatorOf(model, node, model.header().opsets);
}

}  // namespace gw

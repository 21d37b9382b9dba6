#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "core/graph/model.h"
#include "core/ops/definition.h"

namespace gw {

inline constexpr std::int64_t kOldestOpset = 7;
inline constexpr std::int64_t kNewestOpset = 26;
inline constexpr std::string_view kMlDomain = "ai.onnx.ml";
/// What ONNX Runtime's optimizer and quantizer write.
inline constexpr std::string_view kRuntimeDomain = "com.microsoft";

/// A node's operator, as read at its model's opset.
struct BoundOperator {
  /// Null for function calls and unknown operators.
  const OperatorDefinition* definition = nullptr;
  const OperatorClass* operatorClass = &classes::kUnknown;
  std::int64_t opset = 0;
  /// The revision in force at that opset.
  int version = 0;

  bool isA(const OperatorClass& other) const { return operatorClass->isA(other); }
};

class OperatorRegistry {
 public:
  static const OperatorRegistry& standard();

  /// An operator may have several definitions, oldest first. Each holds until the next begins.
  void add(OperatorDefinition definition);

  std::vector<const OperatorDefinition*> all() const;
  /// The oldest definition, and one of ONNX's own if there is one.
  const OperatorDefinition* find(std::string_view domain, std::string_view name) const;
  BoundOperator bind(std::string_view domain, std::string_view name, std::int64_t opset) const;

  /// An operator's own class or one of `classes::all()`; null if there is none of that name.
  const OperatorClass* classNamed(std::string_view name) const;

  /// A node that lacks a required input or has no output counts as unknown.
  BoundOperator bind(const Node& node, const std::vector<Opset>& opsets) const;

 private:
  struct Entry {
    std::vector<OperatorDefinition> definitions;
    OperatorClass operatorClass;
  };

  const Entry* entryOf(std::string_view domain, std::string_view name) const;

  std::unordered_multimap<std::string_view, Entry> entries_;
};

/// Adds operators that have something in common. What one leaves out it takes from the family, and it has the
/// family's attributes besides its own.
struct Family {
  OperatorRegistry& registry;
  OperatorTraits shared;
  std::string_view domain;

  void add(std::string_view name, std::vector<int> versions, OperatorTraits own = {}) const;
};

/// A short name for one of a node's inputs, such as "weight" or "axes"; "input 2" where there is none.
std::string inputNameOf(const Model& model, const Node& node, std::size_t index);

/// `opsets` are those of the function that holds the node, or else the model's.
BoundOperator operatorOf(const Model& model, const Node& node, const std::vector<Opset>& opsets);

inline BoundOperator operatorOf(const Model& model, const Node& node) {
  return operatorOf(model, node, model.header().opsets);
}

}  // namespace gw

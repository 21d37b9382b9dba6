#pragma once

#include <string>
#include <string_view>

#include "core/base/error.h"
#include "core/ops/registry.h"

namespace gw {

/// A node's attributes, with the defaults that its operator's definition gives.
class Attributes {
 public:
  Attributes(const Node& node, const BoundOperator& op) : node_(node), op_(op) {}
  Attributes(const Model& model, const Node& node) : Attributes(node, operatorOf(model, node)) {}

  const Node& node() const { return node_; }
  const BoundOperator& boundOperator() const { return op_; }
  std::int64_t opset() const { return op_.opset; }

  /// Null if there is neither a value nor a default. Throws if the node's has another type.
  template <class T>
  const T* find(std::string_view name) const {
    if (const T* own = node_.attribute<T>(name)) return own;
    const AttributeSpec* spec = op_.definition ? op_.definition->attributes.find(name, opset()) : nullptr;
    return spec ? std::get_if<T>(&spec->fallback) : nullptr;
  }

  template <class T>
  const T& required(std::string_view name) const {
    const T* found = find<T>(name);
    if (!found) fail("the attribute '{}' is missing", name);
    return *found;
  }

  /// For a default that depends on the inputs.
  template <class T>
  T valueOr(std::string_view name, T otherwise) const {
    const T* found = find<T>(name);
    return found ? T(*found) : std::move(otherwise);
  }

  std::int64_t integer(std::string_view name) const { return required<std::int64_t>(name); }
  float real(std::string_view name) const { return required<float>(name); }
  /// These are false or empty for an attribute that the operator does not have.
  bool flag(std::string_view name) const { return valueOr<std::int64_t>(name, 0) != 0; }
  std::string text(std::string_view name) const { return valueOr<std::string>(name, {}); }
  Ints list(std::string_view name) const { return valueOr<Ints>(name, {}); }

 private:
  const Node& node_;
  BoundOperator op_;
};

}  // namespace gw

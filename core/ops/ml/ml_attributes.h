#pragma once

#include <initializer_list>

#include "core/base/error.h"
#include "core/base/overloaded.h"
#include "core/ops/registry.h"

namespace gw {

inline Family mlFamily(OperatorRegistry& ops, const char* attributes = "") {
  return {ops, {.bases = {&classes::kClassicalMl}, .inputs = "x", .attributes = attributes}, kMlDomain};
}

/// The ai.onnx.ml operators have one attribute per element type. This is whichever of them the node has.
inline Tensor listAmong(const Node& node, std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) {
    const Attribute* attribute = node.findAttribute(name);
    if (!attribute) continue;
    Tensor list =
        std::visit(Overloaded{[](const Ints& items) { return Tensor::list(items); },
                              [](const std::vector<float>& items) { return Tensor::list(items); },
                              [](const std::vector<std::string>& items) { return Tensor::list(items); },
                              [](const StoredTensorPtr& stored) { return stored->tensor; },
                              [](const auto&) { return Tensor(); }},
                   attribute->content);
    if (list.count() > 0) return list;
  }
  fail("the attribute '{}' is missing", *names.begin());
}

}  // namespace gw

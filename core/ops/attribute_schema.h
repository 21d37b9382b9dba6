#pragma once

#include <cstdint>
#include <limits>
#include <string_view>
#include <vector>

#include "core/graph/node.h"

namespace gw {

struct AttributeSpec {
  std::string_view name;
  /// As ONNX names it, in lower case: "int", "floats", "graph".
  std::string_view type;
  bool isRequired = false;
  /// Monostate if there is none, or if it depends on the inputs.
  Attribute::Content fallback;
  std::int64_t since = 0;
  std::int64_t before = std::numeric_limits<std::int64_t>::max();

  bool existsAt(std::int64_t opset) const { return opset >= since && opset < before; }
};

/// An operator's attributes, written as in "transA transB = 0, to: int, pads: ints? before 11, mode = 'DCR'
/// since 11". A default gives the type too, and "?" marks an attribute that is optional without one.
class AttributeSchema {
 public:
  /// Implicit, and for literals only: the entries point into the text.
  AttributeSchema(const char* text = "");

  const std::vector<AttributeSpec>& entries() const { return entries_; }
  void add(const AttributeSchema& more) {
    entries_.insert(entries_.end(), more.entries_.begin(), more.entries_.end());
  }

  /// The entry in force. Failing that, one for another opset, whose default is what the operator does here.
  const AttributeSpec* find(std::string_view name, std::int64_t opset) const;

 private:
  std::vector<AttributeSpec> entries_;
};

}  // namespace gw

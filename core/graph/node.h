#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/base/id.h"
#include "core/tensor/tensor.h"

namespace gw {

using NodeId = Id<struct NodeTag>;
using ValueId = Id<struct ValueTag>;
using GraphId = Id<struct GraphTag>;

/// The fields of a file's record that the graph does not model, still encoded, so that saving loses nothing.
/// A modelled field is here only if it is set but empty, which saving must tell from absent.
using Extras = std::string;

/// A tensor together with how its file held it.
struct StoredTensor {
  enum class Storage : std::uint8_t {
    New,       ///< Made here; the writer chooses.
    Raw,       ///< As bytes inside the model file.
    Typed,     ///< As a list of numbers.
    External,  ///< In a data file beside the model.
  };

  Tensor tensor;
  Storage storage = Storage::New;
  Extras extras;

  /// False for an element type too new to decode; such a tensor is only passed through.
  bool isReadable() const { return bitsOf(tensor.type()) > 0 || tensor.type() == ElementType::String; }
};

using StoredTensorPtr = std::shared_ptr<const StoredTensor>;

StoredTensorPtr store(Tensor tensor);

struct Attribute {
  /// Monostate stands for what `extras` holds: sparse tensors and types. A reference has no content.
  using Content = std::variant<std::monostate, std::int64_t, float, std::string, Ints, std::vector<float>,
                               std::vector<std::string>, StoredTensorPtr, std::vector<StoredTensorPtr>,
                               GraphId, std::vector<GraphId>>;

  std::string name;
  Content content;
  /// In a function's body, the caller's attribute that supplies the content.
  std::string refersTo;
  Extras extras;

  std::vector<GraphId> subgraphs() const;

  /// Whether both mean the same. Floats compare by bits, and subgraphs are never the same.
  bool hasSameContent(const Attribute& other) const;
};

struct Node {
  std::string opType;
  /// An absent optional input or output is an empty id. An input may belong to an enclosing graph.
  std::vector<ValueId> inputs;
  std::vector<ValueId> outputs;
  std::vector<Attribute> attributes;
  std::string name;
  std::string domain;
  std::string overload;
  std::string docString;
  Extras extras;

  GraphId graph;
  /// The index in the file, or that of the node it replaced. Saving keeps this order where it can.
  std::int32_t position = 0;
  /// A removed node keeps its id and its fields, so that the journal can show it.
  bool present = false;

  ValueId input(std::size_t index) const { return index < inputs.size() ? inputs[index] : ValueId(); }
  ValueId output(std::size_t index) const { return index < outputs.size() ? outputs[index] : ValueId(); }

  /// The first that is not left out.
  ValueId firstOutput() const;

  bool isStandard() const;
  bool is(std::string_view standardOpType) const { return opType == standardOpType && isStandard(); }
  bool isAmong(std::initializer_list<std::string_view> standardOpTypes) const;

  const Attribute* findAttribute(std::string_view attributeName) const;

  /// Null if absent; throws if it has another type. `Attributes` knows the operator's defaults too.
  template <class T>
  const T* attribute(std::string_view attributeName) const {
    const Attribute* found = findAttribute(attributeName);
    if (!found) return nullptr;
    if (!std::holds_alternative<T>(found->content)) failWrongType(attributeName);
    return &std::get<T>(found->content);
  }

  /// For a copy that is about to be added to a model.
  void setAttribute(const std::string& attributeName, Attribute::Content content);
  void removeAttribute(std::string_view attributeName);

  std::vector<GraphId> subgraphs() const;

 private:
  [[noreturn]] static void failWrongType(std::string_view attributeName);
};

/// ONNX spells its own domain "" or "ai.onnx"; this gives "".
std::string_view canonicalDomain(std::string_view domain);

}  // namespace gw

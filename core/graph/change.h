#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <variant>

#include "core/graph/model.h"

namespace gw {

/// The smallest changes to a model. Each can be made and taken back. A node never changes its operator or its
/// attributes: another takes its place.
namespace changes {

struct NodePresence {
  NodeId node;
  bool present;
};
struct FunctionPresence {
  std::size_t index;
  bool present;
};
struct Definition {
  std::size_t function;
  std::shared_ptr<const Function> before;
  std::shared_ptr<const Function> after;
};
struct PortPresence {
  GraphId graph;
  PortSide side;
  std::size_t index;
  Port port;
  bool present;
};
struct Input {
  Use use;
  ValueId before;
  ValueId after;
};
struct Output {
  GraphId graph;
  std::size_t index;
  ValueId before;
  ValueId after;
};
struct Weight {
  ValueId value;
  StoredTensorPtr before;
  StoredTensorPtr after;
};
struct Name {
  ValueId value;
  std::string before;
  std::string after;
};
struct Position {
  NodeId node;
  std::int32_t before;
  std::int32_t after;
};
struct Pin {
  ValueId value;
};
struct Notes {
  GraphId graph;
  std::shared_ptr<const GraphNotes> before;
  std::shared_ptr<const GraphNotes> after;
};
struct Header {
  std::shared_ptr<const ModelHeader> before;
  std::shared_ptr<const ModelHeader> after;
};

}  // namespace changes

using Change = std::variant<changes::NodePresence, changes::FunctionPresence, changes::Definition,
                            changes::PortPresence, changes::Input, changes::Output, changes::Weight,
                            changes::Name, changes::Position, changes::Pin, changes::Notes, changes::Header>;

}  // namespace gw

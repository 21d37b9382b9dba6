#include "core/graph/model.h"

#include <algorithm>

#include <fmt/core.h>

namespace gw {

std::string TensorType::toString() const {
  if (element == ElementType::Undefined && !shape) return "unknown";
  return fmt::format("{} {}", element == ElementType::Undefined ? "?" : nameOf(element),
                     shape ? formatDims(*shape) : "of unknown shape");
}

std::optional<std::int64_t> versionOf(const std::vector<Opset>& opsets, std::string_view domain) {
  // With a domain imported twice, ONNX binds to the higher version.
  std::optional<std::int64_t> highest;
  for (const Opset& opset : opsets) {
    if (canonicalDomain(opset.domain) == canonicalDomain(domain)) {
      highest = std::max(highest.value_or(opset.version), opset.version);
    }
  }
  return highest;
}

const Function* Model::calledFunction(const Node& node) const {
  const auto nameAt = [this](std::size_t index) -> const std::string& { return functions_[index].name; };
  for (const std::size_t index : std::ranges::equal_range(functionsByName_, node.opType, {}, nameAt)) {
    const Function& function = functions_[index];
    if (canonicalDomain(function.domain) == canonicalDomain(node.domain) &&
        function.overload == node.overload) {
      return &function;
    }
  }
  return nullptr;
}

const std::string& Model::labelOf(NodeId id) const {
  const Node& labelled = node(id);
  return labelled.name.empty() && labelled.output(0) ? value(labelled.output(0)).name : labelled.name;
}

std::string Model::describe(NodeId id) const {
  return fmt::format("{} '{}'", node(id).opType, labelOf(id));
}

std::vector<Port> Model::requiredInputs() const {
  std::vector<Port> ports = graph().inputs;
  std::erase_if(ports, [&](const Port& port) { return value(port.value).weight != nullptr; });
  return ports;
}

}  // namespace gw

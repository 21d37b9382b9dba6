#include "core/run/fingerprint.h"

#include <bit>
#include <set>
#include <unordered_map>

#include "core/graph/traversal.h"
#include "core/ops/parameters.h"

namespace gw {
namespace {

class Fingerprints {
 public:
  Fingerprints(const Model& model, const std::map<GraphId, NodeId>& subgraphs) : model_(model) {
    std::set<NodeId> holders;
    for (const auto& [graph, holder] : subgraphs) {
      holders.insert(holder);
      forEachNode(model, graph, [this](NodeId id) { unseen_.insert(id); });
    }
    const auto isUnseen = [&](Use use) {
      return unseen_.contains(use.node) || (holders.contains(use.node) && use.inputIndex == 0);
    };
    const auto isForThemAlone = [&](ValueId id) {
      return !id || (std::ranges::all_of(model.value(id).uses, isUnseen) &&
                     std::ranges::all_of(model.value(id).outputOf,
                                         [&](GraphId graph) { return subgraphs.contains(graph); }));
    };
    std::vector<NodeId> nodes = sortedNodesWithSubgraphs(model);
    for (const Function& function : model.functions())
      std::ranges::copy(sortedNodesWithSubgraphs(model, function.body), std::back_inserter(nodes));
    for (std::size_t index = nodes.size(); index-- > 0;) {
      if (std::ranges::all_of(model.node(nodes[index]).outputs, isForThemAlone)) unseen_.insert(nodes[index]);
    }
    for (const NodeId id : nodes) {
      if (unseen_.contains(id)) addNode(id);
    }
  }

  std::size_t of(GraphId graph) {
    for (const NodeId id : sortedNodes(model_, graph)) addNode(id);
    std::size_t hash = 0;
    for (const Port& output : model_.graph(graph).outputs) hash = mix(hash, of(output.value));
    return hash;
  }

  std::size_t of(ValueId id) {
    if (!id) return 0;
    const Value& value = model_.value(id);
    if (value.isConstant()) return of(value.weight);
    if (value.producer && model_.node(value.producer).is("Constant") && tensorOf(model_.node(value.producer)))
      return of(tensorOf(model_.node(value.producer)));
    return values_.contains(id) ? values_[id] : of(value.name);
  }

  static std::size_t mix(std::size_t hash, std::size_t more) {
    return of(std::to_string(hash) + ' ' + std::to_string(more));
  }

 private:
  static std::size_t of(std::string_view text) { return std::hash<std::string_view>()(text); }
  static std::size_t of(std::int64_t number) { return static_cast<std::size_t>(number); }
  static std::size_t of(float number) { return std::bit_cast<std::uint32_t>(number); }
  static std::size_t of(std::monostate /*none*/) { return 0; }

  std::size_t of(const StoredTensorPtr& stored) {
    const Tensor& tensor = stored->tensor;
    const std::size_t content =
        tensor.type() == ElementType::String
            ? of(std::vector(tensor.values<std::string>().begin(), tensor.values<std::string>().end()))
            : of(tensor.bytes());
    return mix(mix(content, of(tensor.shape())), static_cast<std::size_t>(tensor.type()));
  }

  template <class T>
  std::size_t of(const std::vector<T>& items) {
    std::size_t hash = 0;
    for (const T& item : items) hash = mix(hash, of(item));
    return hash;
  }

  void addNode(NodeId id) {
    const Node& node = model_.node(id);
    if (!added_.insert(id).second) return;
    std::size_t hash = mix(of(node.opType + ' ' + node.domain), of(node.inputs));
    for (const Attribute& attribute : node.attributes)
      hash = mix(mix(hash, of(attribute.name + ' ' + attribute.refersTo)),
                 std::visit([this](const auto& content) { return of(content); }, attribute.content));
    if (const Function* function = model_.calledFunction(node)) hash = mix(hash, of(function->body));
    for (std::size_t index = 0; index < node.outputs.size(); ++index)
      values_[node.outputs[index]] = mix(hash, index);
  }

  const Model& model_;
  /// The nodes that no output has depended on.
  std::set<NodeId> unseen_;
  std::set<NodeId> added_;
  std::unordered_map<ValueId, std::size_t> values_;
};

}  // namespace

std::map<GraphId, std::size_t> fingerprintsOf(const Model& model,
                                              const std::map<GraphId, NodeId>& subgraphs) {
  Fingerprints fingerprints(model, subgraphs);
  std::map<GraphId, std::size_t> found;
  for (const auto& [graph, holder] : subgraphs)
    found[graph] = Fingerprints::mix(fingerprints.of(graph), fingerprints.of(model.node(holder).input(0)));
  return found;
}

}  // namespace gw

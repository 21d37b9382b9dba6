#include "core/graph/statistics.h"

#include <set>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/graph/traversal.h"

namespace gw {
namespace {

class Counter {
 public:
  explicit Counter(const Model& model) : model_(model) {}

  ModelStatistics count(GraphId graph) {
    ModelStatistics total;
    forEachNode(model_, graph, [&](NodeId id) { add(model_.node(id), total); });
    for (const GraphId nested : graphsWithin(model_, graph)) {
      for (const ValueId id : model_.graph(nested).values) {
        if (const StoredTensorPtr& weight = model_.value(id).weight)
          total.weightBytes += weight->tensor.byteSize();
      }
    }
    return total;
  }

 private:
  void add(const Node& node, ModelStatistics& total) {
    if (const Function* function = model_.calledFunction(node)) {
      const ModelStatistics& body = countBody(*function);
      total.nodes += body.nodes;
      total.weightBytes += body.weightBytes;
      for (const auto& [opType, count] : body.nodesByOperator) total.nodesByOperator[opType] += count;
    } else {
      ++total.nodes;
      ++total.nodesByOperator[node.opType];
    }
    if (total.nodes > kMaxExpandedNodes) {
      fail("with its functions expanded the model has more than {}", formatCount(kMaxExpandedNodes, "node"));
    }
    for (const Attribute& attribute : node.attributes) {
      if (const auto* tensor = std::get_if<StoredTensorPtr>(&attribute.content)) {
        total.weightBytes += (*tensor)->tensor.byteSize();
      }
    }
  }

  const ModelStatistics& countBody(const Function& function) {
    if (const auto known = bodies_.find(&function); known != bodies_.end()) return known->second;
    if (!calling_.insert(&function).second) fail("the function '{}' calls itself in a cycle", function.name);
    if (std::ssize(calling_) > kMaxCallDepth) fail("function calls nest more than {} deep", kMaxCallDepth);
    ModelStatistics body = count(function.body);
    calling_.erase(&function);
    return bodies_[&function] = std::move(body);
  }

  const Model& model_;
  std::map<const Function*, ModelStatistics> bodies_;
  std::set<const Function*> calling_;
};

}  // namespace

ModelStatistics statisticsOf(const Model& model) {
  return Counter(model).count(Model::kMainGraph);
}

}  // namespace gw

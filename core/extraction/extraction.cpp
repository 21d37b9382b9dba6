#include "core/extraction/extraction.h"

#include <algorithm>
#include <set>

#include "core/base/error.h"
#include "core/graph/editor.h"
#include "core/graph/traversal.h"
#include "core/ops/fact_table.h"

namespace gw {
namespace {

class Extractor {
 public:
  Extractor(const Model& model, const std::vector<NodeId>& nodes)
      : model_(model), facts_(model), order_(sortedNodes(model)), chosen_(nodes.begin(), nodes.end()) {
    if (nodes.empty()) failUsage("no node is selected");
    for (const NodeId id : nodes) {
      if (model.node(id).graph != Model::kMainGraph || !model.node(id).present)
        failUsage("{} is not part of the main graph", model.describe(id));
    }
    facts_.inferAll();
  }

  Model run() {
    addNodesBetween();
    const std::vector<ValueId> outputs = findOutputs();
    addFixedOperands();

    Model part = model_;
    Editor editor(part);
    editor.removePorts(PortSide::Input);
    editor.removePorts(PortSide::Output);
    GraphNotes notes = part.graph();
    notes.annotations.clear();
    editor.setNotes(Model::kMainGraph, std::move(notes));
    std::set<ValueId> needed;
    for (const NodeId id : order_) {
      if (!chosen_.contains(id)) {
        editor.remove(id);
        continue;
      }
      for (const ValueId input : dependencies(model_, model_.node(id))) {
        const Value& value = model_.value(input);
        if (needed.insert(input).second &&
            (value.isInput || (value.producer && !chosen_.contains(value.producer))))
          editor.addPort(PortSide::Input, portOf(input));
      }
    }
    for (const ValueId id : part.graph().values) {
      if (!needed.contains(id)) editor.setWeight(id, nullptr);
    }
    for (const ValueId output : outputs) editor.addPort(PortSide::Output, portOf(output));
    return part;
  }

 private:
  std::vector<NodeId> producersOf(NodeId id) const {
    std::vector<NodeId> producers;
    for (const ValueId input : dependencies(model_, model_.node(id)))
      producers.push_back(model_.value(input).producer);
    return producers;
  }

  void addNodesBetween() {
    std::set<NodeId> below = chosen_;
    for (const NodeId id : order_) {
      if (std::ranges::any_of(producersOf(id), [&](NodeId producer) { return below.contains(producer); }))
        below.insert(id);
    }
    for (std::size_t index = order_.size(); index-- > 0;) {
      if (!chosen_.contains(order_[index])) continue;
      for (const NodeId producer : producersOf(order_[index])) {
        if (below.contains(producer)) chosen_.insert(producer);
      }
    }
  }

  /// As inputs they would have to be given exactly the values that the model computes.
  void addFixedOperands() {
    std::set<ValueId> fixed;
    for (const NodeId id : order_) {
      const Node& node = model_.node(id);
      const bool readsOnlyFixed = std::ranges::all_of(dependencies(model_, node), [&](ValueId input) {
        return model_.value(input).isConstant() || fixed.contains(input);
      });
      for (const ValueId output : node.outputs) {
        if (output && (readsOnlyFixed || facts_.of(output).constant || facts_.of(output).elements))
          fixed.insert(output);
      }
    }
    for (std::size_t index = order_.size(); index-- > 0;) {
      if (!chosen_.contains(order_[index])) continue;
      for (const ValueId input : dependencies(model_, model_.node(order_[index]))) {
        if (fixed.contains(input)) chosen_.insert(model_.value(input).producer);
      }
    }
  }

  std::vector<ValueId> findOutputs() const {
    std::set<ValueId> readInside;
    std::set<ValueId> readOutside;
    for (const NodeId id : order_) {
      for (const ValueId input : dependencies(model_, model_.node(id)))
        (chosen_.contains(id) ? readInside : readOutside).insert(input);
    }
    for (const Port& port : model_.graph().outputs) readOutside.insert(port.value);
    std::vector<ValueId> outputs;
    for (const NodeId id : order_) {
      if (!chosen_.contains(id)) continue;
      const std::vector<ValueId>& results = model_.node(id).outputs;
      const bool isUnread = std::ranges::none_of(results, [&](ValueId result) {
        return readInside.contains(result) || readOutside.contains(result);
      });
      std::ranges::copy_if(results, std::back_inserter(outputs), [&](ValueId result) {
        return result && (isUnread || readOutside.contains(result));
      });
    }
    return outputs;
  }

  /// The file's own note serves where inference cannot see through an unknown operator.
  Port portOf(ValueId id) const {
    const Graph& graph = model_.graph();
    for (const std::vector<Port>* ports : {&graph.inputs, &graph.outputs}) {
      if (const auto found = std::ranges::find(*ports, id, &Port::value);
          found != ports->end() && found->declared.element != ElementType::Undefined)
        return *found;
    }
    if (facts_.of(id).type != ElementType::Undefined) return {id, facts_.of(id).tensorType()};
    for (const Annotation& annotation : graph.annotations) {
      if (annotation.port.value == id && annotation.port.declared.element != ElementType::Undefined)
        return annotation.port;
    }
    fail("the selection cannot be cut at '{}', whose type is unknown; select a node more or less",
         model_.value(id).name);
  }

  const Model& model_;
  FactTable facts_;
  std::vector<NodeId> order_;
  std::set<NodeId> chosen_;
};

}  // namespace

Model extractSubgraph(const Model& model, const std::vector<NodeId>& nodes) {
  return Extractor(model, nodes).run();
}

}  // namespace gw

#include "core/layout/outline.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include <fmt/core.h>

#include "core/graph/traversal.h"
#include "core/layout/scope.h"
#include "core/ops/parameters.h"
#include "core/ops/registry.h"
#include "core/tensor/convert.h"

namespace gw {
namespace {

constexpr std::size_t kMostLines = 6;

std::string summaryOf(const StoredTensor& stored) {
  const Tensor& tensor = stored.tensor;
  const bool isShort = tensor.rank() <= 1 && tensor.count() <= (isFloating(tensor.type()) ? 1 : 6);
  std::string text = isShort ? formatElements(tensor, 6) : "";
  if (text.empty()) return fmt::format("⟨{}⟩", formatShape(tensor.shape()));
  // How exporters write "to the end".
  for (const std::string_view largest : {"9223372036854775807", "9223372036854775808"}) {
    for (std::size_t at = text.find(largest); at != std::string::npos; at = text.find(largest))
      text.replace(at, largest.size(), "∞");
  }
  return text;
}

class Composer {
 public:
  Composer(const Model& model, GraphId graph, const Model& original)
      : model_(model), original_(original), graph_(graph) {}

  Outline compose() {
    for (const Port& input : model_.graph(graph_).inputs) sources_[input.value] = addPort(input);
    const std::vector<NodeId> nodes = sortedNodes(model_, graph_);
    for (const NodeId id : nodes) addOuterValues(dependencies(model_, model_.node(id)));
    for (const NodeId id : nodes) {
      if (inlineTensorOf(model_.node(id).output(0)) || waitsForReader(id)) continue;
      addNode(id, scopeOf((original_.has(id) ? original_ : model_).node(id)));
    }
    for (const NodeId id : nodes) {
      if (waiting_.contains(id)) addNode(id, std::nullopt);
    }
    fillMissingScopes();
    for (const Port& output : model_.graph(graph_).outputs) {
      addOuterValues({output.value});
      connect(output.value, addPort(output));
    }
    return std::move(outline_);
  }

 private:
  /// The tensor of a value that is drawn inside its readers; null if the value gets an edge.
  StoredTensorPtr inlineTensorOf(ValueId id) {
    if (!id) return nullptr;
    const Value& value = model_.value(id);
    if (value.isConstant()) return value.weight;
    if (!value.producer || !model_.node(value.producer).is("Constant")) return nullptr;
    const auto [entry, isNew] = constants_.try_emplace(id);
    const bool isShown =
        isNew && !value.uses.empty() && value.outputOf.empty() &&
        std::ranges::all_of(value.uses, [&](Use use) { return model_.node(use.node).graph == value.graph; });
    if (isShown && model_.node(value.producer).attributes.size() == 1)
      entry->second = tensorOf(model_.node(value.producer));
    return entry->second;
  }

  int add(Box box) {
    outline_.boxes.push_back(std::move(box));
    return static_cast<int>(outline_.boxes.size()) - 1;
  }

  int addPort(const Port& port) {
    Box box{.port = port.value, .title = model_.value(port.value).name};
    if (port.declared.shape) box.lines.push_back({.text = formatDims(*port.declared.shape)});
    return add(std::move(box));
  }

  void addOuterValues(const std::vector<ValueId>& values) {
    for (const ValueId id : values) {
      if (model_.value(id).graph != graph_ && !model_.value(id).isConstant() && !sources_.contains(id))
        sources_[id] = add({.port = id, .title = model_.value(id).name, .lines = {{.text = "from outside"}}});
    }
  }

  /// Exporters put nodes that only prepare a weight at the top. They belong with the node that reads them.
  bool waitsForReader(NodeId id) {
    const auto isDrawnInside = [&](ValueId input) { return inlineTensorOf(input) != nullptr; };
    return std::ranges::all_of(dependencies(model_, model_.node(id)), isDrawnInside) &&
           waiting_.insert(id).second;
  }

  void addNode(NodeId id, const std::optional<std::string>& scope) {
    waiting_.erase(id);
    const Node& node = model_.node(id);
    const std::vector<ValueId> needed = dependencies(model_, node);
    for (const ValueId input : needed) {
      if (waiting_.contains(model_.value(input).producer)) addNode(model_.value(input).producer, scope);
    }
    const int index = add(boxOf(id));
    outline_.boxes[index].scope = scope.value_or("");
    if (!scope) withoutScope_.insert(index);
    for (const ValueId input : needed) connect(input, index);
    for (const ValueId output : node.outputs) sources_[output] = index;
  }

  Box boxOf(NodeId id) {
    const Node& node = model_.node(id);
    Box box{.node = id,
            .operatorClass = operatorOf(model_, node).operatorClass,
            .title = node.opType,
            .hasBody = !bodiesOf(model_, node).empty()};
    for (std::size_t input = 0; input < node.inputs.size(); ++input) {
      const StoredTensorPtr tensor = inlineTensorOf(node.inputs[input]);
      if (!tensor) continue;
      const NodeId constant = model_.value(node.inputs[input]).producer;
      box.lines.push_back({inputNameOf(model_, node, input), summaryOf(*tensor), constant});
      if (constant) box.inside.push_back(constant);
    }
    if (box.lines.size() > kMostLines) {
      box.lines[kMostLines - 1] = {.text = fmt::format("and {} more", box.lines.size() - kMostLines + 1)};
      box.lines.resize(kMostLines);
    }
    for (const GraphId subgraph : node.subgraphs())
      forEachNode(model_, subgraph, [&](NodeId inner) { box.inside.push_back(inner); });
    return box;
  }

  void connect(ValueId value, int reader) {
    if (const auto source = sources_.find(value); source != sources_.end())
      outline_.edges.push_back({source->second, reader, value});
  }

  /// A node that a later tool added is taken to be in the modules that both its neighbours are in.
  void fillMissingScopes() {
    std::vector<Box>& boxes = outline_.boxes;
    for (int last = -1, next = 0; next < std::ssize(boxes); ++next) {
      if (withoutScope_.contains(next)) continue;
      for (int between = last + 1; between < next && last >= 0; ++between)
        boxes[between].scope = commonScope(boxes[last].scope, boxes[next].scope);
      last = next;
    }
  }

  const Model& model_;
  const Model& original_;
  GraphId graph_;
  Outline outline_;
  std::unordered_map<ValueId, int> sources_;
  std::unordered_map<ValueId, StoredTensorPtr> constants_;
  std::unordered_set<NodeId> waiting_;
  std::unordered_set<int> withoutScope_;
};

}  // namespace

Outline outlineOf(const Model& model, GraphId graph, const Model* original) {
  return Composer(model, graph, original ? *original : model).compose();
}

std::vector<GraphId> bodiesOf(const Model& model, const Node& node) {
  const Function* function = model.calledFunction(node);
  return function ? std::vector{function->body} : node.subgraphs();
}

std::vector<bool> boxesShowing(const Outline& outline, const std::vector<NodeId>& nodes) {
  const std::unordered_set<NodeId> wanted(nodes.begin(), nodes.end());
  const auto isWanted = [&](NodeId id) { return id && wanted.contains(id); };
  std::vector<bool> shows(outline.boxes.size());
  for (std::size_t index = 0; index < shows.size() && !nodes.empty(); ++index)
    shows[index] =
        isWanted(outline.boxes[index].node) || std::ranges::any_of(outline.boxes[index].inside, isWanted);
  return shows;
}

Outline neighbourhoodOf(const Outline& outline, const std::vector<NodeId>& nodes) {
  constexpr int kSteps = 3;
  constexpr int kMostAdded = 60;
  std::vector<bool> isNear = boxesShowing(outline, nodes);
  // Upwards and downwards apart, or one shared tensor would bring in the whole model.
  std::vector<bool> above = isNear;
  std::vector<bool> below = isNear;
  for (int step = 0, added = 0; step < kSteps; ++step) {
    const std::vector<bool> wasAbove = above;
    const std::vector<bool> wasBelow = below;
    for (const Edge& edge : outline.edges) {
      if (wasAbove[edge.to] && !isNear[edge.from] && added++ < kMostAdded)
        isNear[edge.from] = above[edge.from] = true;
      if (wasBelow[edge.from] && !isNear[edge.to] && added++ < kMostAdded)
        isNear[edge.to] = below[edge.to] = true;
    }
  }
  Outline part;
  std::vector<int> indexInPart(outline.boxes.size(), -1);
  for (std::size_t index = 0; index < outline.boxes.size(); ++index) {
    if (!isNear[index]) continue;
    indexInPart[index] = static_cast<int>(part.boxes.size());
    part.boxes.emplace_back(outline.boxes[index]).scope.clear();
  }
  for (const Edge& edge : outline.edges) {
    if (isNear[edge.from] && isNear[edge.to])
      part.edges.push_back({indexInPart[edge.from], indexInPart[edge.to], edge.value, edge.presence});
  }
  return part;
}

}  // namespace gw

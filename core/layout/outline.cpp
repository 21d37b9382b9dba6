#include "core/layout/outline.h"

#include <algorithm>
#include <span>
#include <unordered_map>
#include <unordered_set>

#include <fmt/core.h>

#include "core/graph/bindings.h"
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
  Composer(const Model& model, const OutlineOptions& options)
      : model_(model),
        original_(options.original ? *options.original : model),
        graph_(options.graph),
        foldsQuantization_(options.foldsQuantization),
        outline_{.aliases = SizeAliases(original_)},
        sources_(model.valueIdCount(), -1) {}

  Outline compose() {
    for (const Port& input : model_.graph(graph_).inputs) {
      if (!inlineTensorOf(input.value)) sources_[input.value.index] = addPort(input);
    }
    const std::vector<NodeId> nodes = sortedNodes(model_, graph_);
    outline_.boxes.reserve(nodes.size() + outline_.boxes.size() + model_.graph(graph_).outputs.size());
    for (std::size_t index = 0; graph_ != Model::kMainGraph && index < nodes.size(); ++index)
      addOuterValues(dependencies(model_, model_.node(nodes[index])));
    for (std::size_t index = 0; index < nodes.size(); ++index) {
      const NodeId id = nodes[index];
      if (inlineTensorOf(model_.node(id).output(0)) || isFolded(id) || waitsForReader(id)) continue;
      addNode(id, isDrawnForward(nodes, index) ? std::nullopt
                                               : scopeOf((original_.has(id) ? original_ : model_).node(id)));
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
  /// A node that a tool kept of several equal ones may be of a later layer than its first reader, whose group
  /// it would cut in two.
  bool isDrawnForward(const std::vector<NodeId>& nodes, std::size_t index) const {
    constexpr std::size_t kReach = 8;
    const std::span next = std::span(nodes).subspan(index, std::min(kReach, nodes.size() - index));
    return std::ranges::any_of(
        next, [&](NodeId id) { return model_.node(id).position < model_.node(nodes[index]).position; });
  }

  /// The tensor of a value that is drawn inside its readers; null if the value gets an edge.
  StoredTensorPtr inlineTensorOf(ValueId id) {
    if (!id) return nullptr;
    const Value& value = model_.value(id);
    if (value.weight && (value.isConstant() || value.graph == Model::kMainGraph)) return value.weight;
    if (!value.producer || !model_.node(value.producer).is("Constant")) return nullptr;
    const auto [entry, isNew] = constants_.try_emplace(id);
    const bool isShown =
        isNew && !value.uses.empty() && value.outputOf.empty() &&
        std::ranges::all_of(value.uses, [&](Use use) { return model_.node(use.node).graph == value.graph; });
    if (isShown && model_.node(value.producer).attributes.size() == 1)
      entry->second = tensorOf(model_.node(value.producer));
    return entry->second;
  }

  /// Whether it only turns values by fixed scales, for nodes of its own graph.
  bool isPlain(NodeId id, std::string_view opType) {
    if (!foldsQuantization_ || !id || model_.node(id).opType != opType || model_.node(id).inputs.size() < 2)
      return false;
    const Node& node = model_.node(id);
    if (!node.input(0) || !node.output(0) || node.graph != graph_) return false;
    const Value& result = model_.value(node.output(0));
    return result.outputOf.empty() && !result.uses.empty() &&
           std::ranges::all_of(result.uses, [&](Use use) { return model_.node(use.node).graph == graph_; }) &&
           std::all_of(node.inputs.begin() + 1, node.inputs.end(),
                       [&](ValueId input) { return !input || inlineTensorOf(input); });
  }

  bool isFolded(NodeId id) {
    if (isPlain(id, "DequantizeLinear")) {
      const ValueId stored = model_.node(id).input(0);
      return inlineTensorOf(stored) || (isPlain(model_.value(stored).producer, "QuantizeLinear") &&
                                        isFolded(model_.value(stored).producer));
    }
    // One pair of several in a row stays, so that an edge never stands for more than one.
    return isPlain(id, "QuantizeLinear") &&
           !isPlain(model_.value(model_.node(id).input(0)).producer, "DequantizeLinear") &&
           std::ranges::all_of(model_.value(model_.node(id).output(0)).uses,
                               [&](Use use) { return isPlain(use.node, "DequantizeLinear"); });
  }

  /// An input as it is drawn.
  struct Feed {
    ValueId source;
    ElementType quantizedTo = ElementType::Undefined;
    std::vector<NodeId> folded;
  };

  Feed feedOf(ValueId id) {
    Feed feed{id};
    while (foldsQuantization_ && feed.source && isFolded(model_.value(feed.source).producer)) {
      const Node& node = model_.node(feed.folded.emplace_back(model_.value(feed.source).producer));
      feed.source = node.input(0);
      if (node.opType == "QuantizeLinear") {
        const auto* stated = node.attribute<std::int64_t>("output_dtype");
        feed.quantizedTo = stated && *stated != 0 ? static_cast<ElementType>(*stated) : ElementType::UInt8;
      }
      if (const StoredTensorPtr typed = inlineTensorOf(node.input(node.opType == "QuantizeLinear" ? 2 : 0)))
        feed.quantizedTo = typed->tensor.type();
      for (const ValueId input : node.inputs) {
        if (inlineTensorOf(input) && model_.value(input).producer)
          feed.folded.push_back(model_.value(input).producer);
      }
    }
    return feed;
  }

  int add(Box box) {
    outline_.boxes.push_back(std::move(box));
    return static_cast<int>(outline_.boxes.size()) - 1;
  }

  int addPort(const Port& port) {
    Box box{.port = port.value, .title = model_.value(port.value).name};
    // An input's unnamed sizes go by the names that inference gives them.
    const std::vector<Port>& inputs = model_.graph().inputs;
    const TensorType& type =
        graph_ == Model::kMainGraph && !model_.value(port.value).producer && model_.value(port.value).isInput
            ? inputTypes_[std::ranges::find(inputs, port.value, &Port::value) - inputs.begin()]
            : port.declared;
    if (std::string text = outline_.aliases.format(type); !text.empty())
      box.lines.push_back({.text = std::move(text)});
    for (const std::string& name : namedDims({type})) {
      const std::string alias = outline_.aliases.aliasOf(name);
      if (!alias.empty() && explained_.insert(name).second)
        box.lines.push_back({.text = fmt::format("{} = {}", alias, name)});
    }
    return add(std::move(box));
  }

  void addOuterValues(const std::vector<ValueId>& values) {
    for (const ValueId id : values) {
      if (model_.value(id).graph != graph_ && !model_.value(id).weight && sources_[id.index] < 0)
        sources_[id.index] =
            add({.port = id, .title = model_.value(id).name, .lines = {{.text = "from outside"}}});
    }
  }

  /// Exporters put nodes that only prepare a weight at the top. They belong with the node that reads them.
  bool waitsForReader(NodeId id) {
    const auto isDrawnInside = [&](ValueId input) { return inlineTensorOf(feedOf(input).source) != nullptr; };
    return std::ranges::all_of(dependencies(model_, model_.node(id)), isDrawnInside) &&
           waiting_.insert(id).second;
  }

  void addNode(NodeId id, const std::optional<std::string>& scope) {
    waiting_.erase(id);
    const Node& node = model_.node(id);
    const std::vector<ValueId> needed = dependencies(model_, node);
    for (const ValueId input : needed) {
      const NodeId producer = model_.value(feedOf(input).source).producer;
      if (waiting_.contains(producer)) addNode(producer, scope);
    }
    const int index = add(boxOf(id));
    outline_.boxes[index].scope = scope.value_or("");
    if (!scope) withoutScope_.insert(index);
    for (const ValueId input : needed) connect(input, index);
    for (const ValueId output : node.outputs) {
      if (output) sources_[output.index] = index;
    }
  }

  Box boxOf(NodeId id) {
    const Node& node = model_.node(id);
    Box box{.node = id,
            .operatorClass = operatorOf(model_, node).operatorClass,
            .title = node.opType,
            .hasBody = !bodiesOf(model_, node).empty()};
    for (std::size_t input = 0; input < node.inputs.size(); ++input) {
      const Feed feed = feedOf(node.inputs[input]);
      std::ranges::copy(feed.folded, std::back_inserter(box.inside));
      const StoredTensorPtr tensor = inlineTensorOf(feed.source);
      if (!tensor) continue;
      const NodeId constant = model_.value(feed.source).producer;
      box.lines.push_back({inputNameOf(model_, node, input) +
                               (model_.value(feed.source).isConstant() || constant ? "" : " (input)"),
                           (feed.folded.empty() ? "" : nameOf(feed.quantizedTo) + ' ') + summaryOf(*tensor),
                           constant});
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
    const Feed feed = feedOf(value);
    if (const int source = sources_[feed.source.index]; source >= 0)
      outline_.edges.push_back({source, reader, value, Presence::Both, feed.quantizedTo});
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
  bool foldsQuantization_;
  Outline outline_;
  /// By value; -1 for one that no box gives.
  std::vector<int> sources_;
  std::vector<TensorType> inputTypes_ = inputTypes(model_);
  /// The sizes whose alias a port has explained.
  std::set<std::string> explained_;
  std::unordered_map<ValueId, StoredTensorPtr> constants_;
  std::unordered_set<NodeId> waiting_;
  std::unordered_set<int> withoutScope_;
};

}  // namespace

Outline outlineOf(const Model& model, const OutlineOptions& options) {
  return Composer(model, options).compose();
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
  Outline part{.aliases = outline.aliases};
  std::vector<int> indexInPart(outline.boxes.size(), -1);
  for (std::size_t index = 0; index < outline.boxes.size(); ++index) {
    if (!isNear[index]) continue;
    indexInPart[index] = static_cast<int>(part.boxes.size());
    part.boxes.emplace_back(outline.boxes[index]).scope.clear();
  }
  for (const Edge& edge : outline.edges) {
    if (isNear[edge.from] && isNear[edge.to])
      part.edges.push_back(
          {indexInPart[edge.from], indexInPart[edge.to], edge.value, edge.presence, edge.quantizedTo});
  }
  return part;
}

}  // namespace gw

#include "core/fit/tile_writer.h"

#include "core/base/text.h"
#include "core/ops/parameters.h"
#include "core/reduce/replacement.h"
#include "core/tensor/strided.h"

namespace gw {
namespace {

class TileWriter {
 public:
  TileWriter(const StepChain& chain, Rewriter& graph, const TiledRegion& region, std::size_t number)
      : chain_(chain),
        graph_(graph),
        region_(region),
        name_(fmt::format("/tiled_{}", number)),
        end_(chain.steps[region.last]) {
    for (const TiledRegion::Cut& cut : region.cuts)
      stripes_.emplace_back(chain, region.last, cut.axis, cut.count);
  }

  void write() {
    const bool isGrid = region_.cuts.size() > 1;
    std::vector<ValueId> parts;
    for (tile_[0] = 0; tile_[0] < region_.cuts[0].count; ++tile_[0]) {
      std::vector<ValueId> row;
      for (tile_[1] = 0; tile_[1] < (isGrid ? region_.cuts[1].count : 1); ++tile_[1]) {
        scope_ = name_ + (isGrid ? fmt::format("/tile_{}_{}", tile_[0] + 1, tile_[1] + 1)
                                 : fmt::format("/stripe_{}", tile_[0] + 1));
        for (int index = region_.first; index <= region_.last; ++index) writeStep(index);
        row.push_back(pieces_.at(end_.results[0]));
      }
      parts.push_back(isGrid ? add(drafted("Concat", row, {{"axis", region_.cuts[1].axis}})) : row.front());
      if (isSum() && parts.size() > 1) parts = {add(drafted("Add", parts))};
    }
    scope_ = name_;
    ValueId whole = isSum() ? parts.front() : add(drafted("Concat", parts, {{"axis", region_.cuts[0].axis}}));
    if (isSum() && end_.activation) whole = addCopy(end_.activation, whole);
    takeOver(whole);
  }

  std::string title() const {
    const std::int64_t count = region_.cuts[0].count;
    if (region_.cuts.size() > 1) return fmt::format("Compute in {}×{} tiles", count, region_.cuts[1].count);
    return fmt::format(fmt::runtime(isSum() ? "Sum {} parts of the channels" : "Compute in {} stripes"),
                       count);
  }

 private:
  bool isSum() const { return region_.cuts[0].axis == kSummedAxis; }

  static Node drafted(const std::string& opType, std::vector<ValueId> inputs,
                      std::vector<Attribute> attributes = {}) {
    return {.opType = opType,
            .inputs = std::move(inputs),
            .attributes = std::move(attributes),
            .name = opType,
            .graph = Model::kMainGraph};
  }

  /// Groups are drawn by the nodes' names, so each begins with its tile's.
  ValueId add(Node node) {
    std::string own = node.name.empty() ? node.opType : node.name.substr(node.name.starts_with('/') ? 1 : 0);
    std::ranges::replace(own, '/', '.');
    std::ranges::replace(own, ';', '.');
    node.name = graph_.takeNodeName(scope_ + '/' + own);
    node.extras.clear();
    node.position = graph_.node(end_.lastNode()).position;
    node.outputs = {graph_.addValue(Model::kMainGraph, node.name + "_output_0")};
    return graph_.node(graph_.addNode(std::move(node), Naming::Exact)).output(0);
  }

  ValueId addCopy(NodeId id, ValueId firstInput) {
    Node node = graph_.node(id);
    node.inputs[0] = firstInput;
    return add(std::move(node));
  }

  /// The last node that was added gets the region's result.
  void takeOver(ValueId whole) {
    for (int index = region_.last; index >= region_.first; --index) {
      const LayerStep& step = chain_.steps[index];
      for (const NodeId id : {step.quantize, step.activation, step.node}) {
        if (id) graph_.remove(id);
      }
    }
    const NodeId last = graph_.value(whole).producer;
    Node node = graph_.node(last);
    node.outputs = end_.results;
    graph_.replace(last, std::move(node));
    for (int index = region_.first; index <= region_.last; ++index) {
      for (const NodeId id : {chain_.steps[index].node, chain_.steps[index].activation}) {
        if (id) graph_.removeOrphansOf(id);
      }
    }
  }

  const Stripes::Level& levelOf(std::size_t cut, int step) const {
    return stripes_[cut].levels[region_.last - step];
  }
  Span spanOf(std::size_t cut, int step) const { return levelOf(cut, step).spans[tile_.at(cut)]; }

  ValueId computedPartOf(int step, std::size_t operand) {
    const ValueId held = chain_.steps[step].operands[operand].held;
    const int writer = chain_.held[held.index].first;
    const bool isInside = writer >= region_.first;
    Ints starts;
    Ints ends;
    Ints axes;
    for (std::size_t cut = 0; cut < stripes_.size(); ++cut) {
      const Reach& reach = levelOf(cut, step).reaches[operand];
      const Span there = isInside ? spanOf(cut, writer) : Span{0, reach.size};
      const Span needed = reach.neededFor(spanOf(cut, step));
      if (!reach.axis || needed == there) continue;
      starts.push_back(needed.first - there.first);
      ends.push_back(needed.end - there.first);
      axes.push_back(*reach.axis);
    }
    const ValueId source = isInside ? pieces_.at(held) : held;
    if (axes.empty()) return source;
    Node slice = drafted("Slice", {source});
    Replacement lists(graph_, end_.node);
    lists.setList(slice, kSliceStarts, starts);
    lists.setList(slice, kSliceEnds, ends);
    lists.setList(slice, kSliceAxes, axes);
    return add(std::move(slice));
  }

  ValueId storedPartOf(int step, std::size_t operand) {
    const ValueId input = graph_.node(chain_.steps[step].node).inputs[operand];
    std::vector<std::pair<std::int64_t, Span>> spans;
    for (std::size_t cut = 0; cut < stripes_.size(); ++cut) {
      const Reach& reach = levelOf(cut, step).reaches[operand];
      if (reach.axis) spans.emplace_back(*reach.axis, reach.neededFor(spanOf(cut, step)));
    }
    if (spans.empty()) return input;
    const NodeId producer = graph_.value(input).producer;
    if (!producer || !graph_.node(producer).is("DequantizeLinear")) return weightPartOf(input, spans);
    Node node = graph_.node(producer);
    node.inputs[0] = weightPartOf(node.inputs[0], spans);
    for (const auto& [axis, span] : spans) {
      const bool hasScales = chain_.facts.of(graph_.node(producer).input(1)).constant->count() > 1;
      if (!hasScales ||
          axis != normalizeAxis(graph_.attributesOf(node).integer("axis"), *graph_.rankOf(input)))
        continue;
      for (ValueId& numbers : std::span(node.inputs).subspan(1))
        numbers = numbers ? weightPartOf(numbers, {{0, span}}) : numbers;
    }
    return add(std::move(node));
  }

  /// Tiles that need the same part share it.
  ValueId weightPartOf(ValueId id, const std::vector<std::pair<std::int64_t, Span>>& spans) {
    const std::string suffix = join(spans, "", [](const auto& one) {
      return fmt::format("_{}_{}_{}", one.first, one.second.first, one.second.end);
    });
    ValueId& known = weightParts_[{id, suffix}];
    if (known) return known;
    Tensor part = *chain_.facts.of(id).constant;
    for (const auto& [axis, span] : spans) part = sliced(part, axis, span.first, span.length());
    return known = graph_.addWeight(Model::kMainGraph, graph_.value(id).name + suffix, part);
  }

  /// A tile is padded only where it touches the edge of the whole.
  void padAtEdges(Ints& pads, std::int64_t firstAxis, int step) const {
    for (std::size_t cut = 0; cut < stripes_.size(); ++cut) {
      const Reach& reach = levelOf(cut, step).reaches[0];
      if (!reach.axis || *reach.axis < firstAxis) continue;
      const Span span = spanOf(cut, step);
      pads[*reach.axis - firstAxis] = reach.neededFor(span).first - reach.paddedFor(span).first;
      pads[*reach.axis - firstAxis + std::ssize(pads) / 2] =
          reach.paddedFor(span).end - reach.neededFor(span).end;
    }
  }

  void fitWindow(Node& node, const Node& old, int step) const {
    const Window window = *fixedWindowOf(chain_.model, chain_.facts, old);
    Ints pads(2 * window.size());
    for (std::size_t axis = 0; axis < window.size(); ++axis) {
      const WindowAxis& own = window[axis];
      const Dim beyond = (own.output - 1) * own.stride + own.span() - own.padBefore -
                         (*graph_.shapeOf(old.input(0)))[axis + 2];
      pads[axis] = *own.padBefore.number();
      pads[axis + window.size()] = std::max<std::int64_t>(*beyond.number(), 0);
    }
    padAtEdges(pads, 2, step);
    node.removeAttribute("auto_pad");
    node.removeAttribute("ceil_mode");
    node.setAttribute("pads", pads);
    for (std::size_t cut = 0; cut < stripes_.size(); ++cut) {
      if (levelOf(cut, step).axis == 1 && old.is("Conv") && graph_.attributesOf(old).integer("group") > 1)
        node.setAttribute("group", spanOf(cut, step).length());
    }
  }

  void fitParameters(Node& node, int step) {
    const NodeId id = chain_.steps[step].node;
    const Node& old = graph_.node(id);
    Replacement lists(graph_, id);
    if (old.is("Conv") || old.is("MaxPool") || old.is("AveragePool")) fitWindow(node, old, step);
    if (old.is("Pad")) {
      Ints pads = *toNumbers(padsOf(graph_.call(id), *graph_.rankOf(old.input(0))));
      padAtEdges(pads, 0, step);
      node.inputs.resize(std::min<std::size_t>(node.inputs.size(), 3));
      lists.setList(node, kPads, pads);
    }
    if (graph_.operatorOf(id).isA(classes::kReshaping)) {
      Ints shape;
      for (const Dim& size : *graph_.shapeOf(old.output(0))) shape.push_back(size.number().value_or(-1));
      for (std::size_t cut = 0; cut < stripes_.size(); ++cut)
        shape[levelOf(cut, step).axis] = spanOf(cut, step).length();
      node = drafted("Reshape", {node.inputs[0], lists.integers("shape", shape)});
    }
  }

  void writeStep(int index) {
    const LayerStep& step = chain_.steps[index];
    Node node = graph_.node(step.node);
    const bool isPartOfSum = isSum() && index == region_.last;
    if (isPartOfSum && tile_[0] > 0) node.inputs.resize(2);
    // A new shape takes the place of whatever gave the old one.
    if (graph_.operatorOf(step.node).isA(classes::kReshaping)) node.inputs.resize(1);
    for (std::size_t input = 0; input < node.inputs.size(); ++input) {
      const LayerStep::Operand& operand = step.operands[input];
      if (!operand.held) continue;
      node.inputs[input] = operand.isStored ? storedPartOf(index, input) : computedPartOf(index, input);
      if (operand.dequantize && !operand.isStored)
        node.inputs[input] = addCopy(operand.dequantize, node.inputs[input]);
    }
    fitParameters(node, index);
    ValueId& piece = pieces_[step.results[0]] = add(std::move(node));
    if (step.activation && !isPartOfSum) piece = addCopy(step.activation, piece);
    if (step.quantize) piece = addCopy(step.quantize, piece);
  }

  const StepChain& chain_;
  Rewriter& graph_;
  const TiledRegion& region_;
  std::string name_;
  const LayerStep& end_;
  std::vector<Stripes> stripes_;
  std::map<std::pair<ValueId, std::string>, ValueId> weightParts_;
  // Of the tile that is being written.
  std::array<std::int64_t, 2> tile_{};
  std::string scope_;
  std::unordered_map<ValueId, ValueId> pieces_;
};

/// What belongs to no step goes last, and is then saved just before its first reader.
void orderAsInChain(Editor& editor, const StepChain& chain) {
  std::unordered_map<NodeId, std::int32_t> positions;
  for (std::int32_t index = 0; index < std::ssize(chain.steps); ++index) {
    for (const NodeId id :
         {chain.steps[index].node, chain.steps[index].activation, chain.steps[index].quantize})
      positions[id] = index;
  }
  for (const NodeId id : chain.model.graph().nodes) {
    if (editor.node(id).present)
      editor.setPosition(
          id, positions.contains(id) ? positions.at(id) : static_cast<std::int32_t>(chain.steps.size()));
  }
}

}  // namespace

Derivation writeTiles(const StepChain& chain, const std::vector<TiledRegion>& regions) {
  Derivation result{chain.model};
  Rewriter graph(result.model, chain.facts);
  for (const TiledRegion& region : regions) {
    if (result.journal.empty()) orderAsInChain(graph, chain);
    TileWriter writer(chain, graph, region, result.journal.size() + 1);
    writer.write();
    Rewrite& rewrite = result.journal.emplace_back(graph.commit());
    rewrite.rule = writer.title();
    rewrite.subject = {chain.steps[region.first].node};
    rewrite.tensor = chain.model.value(chain.steps[region.last].results[0]).name;
  }
  return result;
}

}  // namespace gw

#include "core/layout/drawing.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "core/base/error.h"
#include "core/graph/traversal.h"
#include "core/ops/input_names.h"
#include "core/ops/parameters.h"
#include "core/ops/registry.h"
#include "core/tensor/convert.h"

namespace gw {
namespace {

constexpr double kLeastWidth = 76;
constexpr double kLargestWidth = 220;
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
  explicit Composer(const Model& model) : model_(model) {}

  Drawing compose() {
    for (const Port& input : model_.graph().inputs) sources_[input.value] = addPort(input);
    for (const NodeId id : sortedNodes(model_)) {
      if (!inlineTensorOf(model_.node(id).output(0))) addNode(id);
    }
    for (const Port& output : model_.graph().outputs) connect(output.value, addPort(output));
    return std::move(drawing_);
  }

 private:
  /// The tensor of a value that is drawn inside its readers; null if the value gets an edge.
  StoredTensorPtr inlineTensorOf(ValueId id) const {
    if (!id) return nullptr;
    const Value& value = model_.value(id);
    if (value.isConstant()) return value.weight;
    const bool isReadHere =
        !value.uses.empty() && value.outputOf.empty() &&
        std::ranges::all_of(value.uses, [&](Use use) { return model_.node(use.node).graph == value.graph; });
    if (!value.producer || !model_.node(value.producer).is("Constant") || !isReadHere) return nullptr;
    return model_.node(value.producer).attributes.size() == 1 ? tensorOf(model_.node(value.producer))
                                                              : nullptr;
  }

  int add(Box box) {
    drawing_.boxes.push_back(std::move(box));
    return static_cast<int>(drawing_.boxes.size()) - 1;
  }

  int addPort(const Port& port) {
    Box box{.port = port.value, .title = model_.value(port.value).name};
    if (port.declared.shape) box.lines.push_back({.text = formatDims(*port.declared.shape)});
    return add(std::move(box));
  }

  void addNode(NodeId id) {
    const Node& node = model_.node(id);
    const int index =
        add({.node = id, .operatorClass = operatorOf(model_, node).operatorClass, .title = node.opType});
    show(id, index);
    std::vector<BoxLine>& lines = drawing_.boxes[index].lines;
    for (std::size_t input = 0; input < node.inputs.size(); ++input) {
      const StoredTensorPtr tensor = inlineTensorOf(node.inputs[input]);
      if (!tensor) continue;
      const NodeId constant = model_.value(node.inputs[input]).producer;
      lines.push_back({inputNameOf(node, input), summaryOf(*tensor), constant});
      if (constant) show(constant, index);
    }
    if (lines.size() > kMostLines) {
      lines[kMostLines - 1] = {.text = fmt::format("and {} more", lines.size() - kMostLines + 1)};
      lines.resize(kMostLines);
    }
    for (const GraphId subgraph : node.subgraphs())
      forEachNode(model_, subgraph, [&](NodeId inner) { show(inner, index); });
    for (const ValueId input : dependencies(model_, node)) connect(input, index);
    for (const ValueId output : node.outputs) sources_[output] = index;
  }

  void show(NodeId node, int box) { drawing_.boxesShowing[node].push_back(box); }

  void connect(ValueId value, int reader) {
    const auto source = sources_.find(value);
    if (source == sources_.end()) return;
    const auto [entry, isNew] = netOf_.try_emplace(value, drawing_.nets.size());
    if (isNew) {
      drawing_.nets.push_back({.source = source->second});
      drawing_.netValues.push_back(value);
    }
    std::vector<int>& readers = drawing_.nets[entry->second].readers;
    if (readers.empty() || readers.back() != reader) readers.push_back(reader);
  }

  const Model& model_;
  Drawing drawing_;
  std::unordered_map<ValueId, int> sources_;
  std::unordered_map<ValueId, std::size_t> netOf_;
};

Size sizeOf(const Box& box, const BoxMetrics& metrics) {
  double width = metrics.titleWidth(box.title);
  for (const BoxLine& line : box.lines) {
    width =
        std::max(width, metrics.lineWidth(line.label) + BoxMetrics::kLabelGap + metrics.lineWidth(line.text));
  }
  const double lines = static_cast<double>(box.lines.size()) * BoxMetrics::kLineHeight;
  // An even width keeps both sides on whole pixels.
  return {std::clamp(2 * std::ceil(width / 2 + BoxMetrics::kSidePadding + 1), kLeastWidth, kLargestWidth),
          BoxMetrics::kTitleHeight + (box.lines.empty() ? 0 : lines + 2 * BoxMetrics::kLinesPadding)};
}

}  // namespace

std::vector<int> Drawing::boxesOf(const std::vector<NodeId>& nodes) const {
  std::vector<int> found;
  for (const NodeId node : nodes) {
    const auto showing = boxesShowing.find(node);
    if (showing != boxesShowing.end()) std::ranges::copy(showing->second, std::back_inserter(found));
  }
  std::ranges::sort(found, {}, [&](int box) { return std::pair(layout.boxes[box].y, box); });
  found.erase(std::unique(found.begin(), found.end()), found.end());
  return found;
}

Drawing drawGraph(const Model& model, const BoxMetrics& metrics, const Progress& progress) {
  Drawing drawing = Composer(model).compose();
  std::vector<Size> sizes;
  sizes.reserve(drawing.boxes.size());
  for (const Box& box : drawing.boxes) sizes.push_back(sizeOf(box, metrics));
  drawing.layout = layOut(sizes, drawing.nets, progress);
  return drawing;
}

}  // namespace gw

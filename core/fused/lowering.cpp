#include "core/fused/lowering.h"

#include "core/fused/rules.h"
#include "core/graph/traversal.h"
#include "core/kernels/kernels.h"
#include "core/ops/execution.h"
#include "core/ops/inference.h"
#include "core/ops/training_domain.h"
#include "core/tensor/strided.h"

namespace gw {
namespace {

std::span<Lowering::Rule* const> rulesFor(const Node& node) {
  using namespace fused;
  static const std::map<std::string_view, std::vector<Lowering::Rule*>> kRules{
      {"Conv", {integerLayer, convolution}},
      {"ConvTranspose", {transposedConvolution}},
      {"ConvFilterGrad", {filterGradient}},
      {"MatMul", {integerLayer, denseLayer, batchedProduct}},
      {"Gemm", {integerLayer, denseLayer}},
      {"LSTM", {lstm}},
      {"QLinearConv", {integerLayer}},
      {"QLinearMatMul", {integerLayer}},
      {"QuantizeLinear", {quantize}},
      {"DequantizeLinear", {dequantize}},
      {"MaxPool", {largestPool}},
      {"MaxPoolGrad", {largestPoolGradient}},
      {"GlobalAveragePool", {globalAverage}},
      {"BatchNormalization", {batchNorm}},
      {"BatchNormGrad", {batchNormGradient}}};
  const auto found = kRules.find(node.opType);
  if (found == kRules.end() || !(node.isStandard() || node.domain == kTrainingDomain)) return {};
  return found->second;
}

Shape inLayout(Shape shape, ChannelOrder layout) {
  if (layout == ChannelOrder::Last && shape.size() > 2)
    std::rotate(shape.begin() + 1, shape.begin() + 2, shape.end());
  return shape;
}

bool isSameInBothLayouts(const Shape& shape) {
  return shape.size() < 3 || shape[1] == 1 || splitAt(shape, 1).inner == 1;
}

/// Its readers may do its work in passing.
bool isWorthPuttingOff(const Model& model, const Node& node, const Shape& result) {
  if (node.domain == kTrainingDomain)
    return node.opType == "ReluGrad" || node.opType == "ClipGrad" || node.opType == "FlipFilters";
  const auto isProduct = [&](const Use& use) { return model.node(use.node).is("MatMul"); };
  return node.is("DequantizeLinear") ||
         (node.is("Transpose") &&
          (result.size() == 2 || std::ranges::all_of(model.value(node.output(0)).uses, isProduct)));
}

}  // namespace

Lowering::Lowering(const Model& of, FusedProgram& into, const LoweringOptions& options)
    : model(of), program(into), options_(options), facts_(of.valueIdCount()), slots_(of.valueIdCount()) {
  for (const ValueId id : model.graph().values) {
    const Value& value = model.value(id);
    if (value.weight)
      define(id, ChannelOrder::Plain,
             program.hold(value.weight->tensor, !value.isInput || !options.defaultsChange));
  }
  if (std::ranges::none_of(model.graph().nodes,
                           [&](NodeId id) { return model.node(id).is("QuantizeLinear"); }))
    return;
  FactTable types(model);
  types.inferAll(options.progress.slice(0, 0));
  for (const QuantizedLayer& layer : quantizedLayersOf(model, types)) quantized_[layer.layer] = layer;
}

void Lowering::define(ValueId id, ChannelOrder layout, Slot slot) {
  slots_[id.index] = {};
  slots_[id.index].at(static_cast<std::size_t>(layout)) = slot;
  Shape shape = program.shapeOf(slot);
  if (layout == ChannelOrder::Last && shape.size() > 2)
    std::rotate(shape.begin() + 1, shape.end() - 1, shape.end());
  facts_[id.index] = {program.typeOf(slot), toDims(shape)};
  settle(id);
}

/// Shape rules need the elements of what has turned out to be constant.
void Lowering::settle(ValueId id) {
  if (const Slot plain = slots_[id.index][0]; plain && program.isConstant(plain))
    facts_[id.index].constant = program.tensor(plain);
}

bool Lowering::isFloats(ValueId id, std::size_t leastRank, std::size_t mostRank) const {
  if (!id || !isDefined(id) || typeOf(id) != ElementType::Float32) return false;
  const Shape shape = shapeOf(id);
  return shape.size() >= leastRank && shape.size() <= mostRank && elementCount(shape) > 0;
}

bool Lowering::prefersChannelsLast(ValueId id) const {
  if (!id) return false;
  if (const NodeId producer = model.value(id).producer; pending_.contains(producer))
    return !model.node(producer).is("Transpose") &&
           std::ranges::any_of(model.node(producer).inputs,
                               [this](ValueId input) { return prefersChannelsLast(input); });
  return slots_[id.index][1] && !isSameInBothLayouts(shapeOf(id));
}

Slot Lowering::reordered(Slot from, const Shape& shape, ChannelOrder layout) {
  if (isSameInBothLayouts(shape)) return program.view(from, inLayout(shape, layout));
  const Slot to = program.add(inLayout(shape, layout), program.typeOf(from));
  const auto [images, channels, pixels] = splitAt(shape, 1);
  const Shape source =
      layout == ChannelOrder::Last ? Shape{images, channels, pixels} : Shape{images, pixels, channels};
  append({{from}, {to}, [=, size = channels * pixels](const FusedProgram::Frame& frame) {
            if (frame.tensor(from).type() != ElementType::Float32 || std::min(source[1], source[2]) < 8)
              return copyStrided(frame.tensor(from), 0, {size, 1, source[2]},
                                 {source[0], source[2], source[1]}, frame.tensor(to));
            for (std::int64_t image = 0; image < source[0]; ++image)
              kernels::gwTranspose(frame.data(from) + image * size, source[2], source[1], source[2],
                                   frame.data(to) + image * size, source[1]);
          }});
  return to;
}

Slot Lowering::slotOf(ValueId id, ChannelOrder layout) {
  if (!id) return {};
  if (const NodeId producer = model.value(id).producer; pending_.erase(producer) > 0) {
    auto outer = std::pair(std::move(covered_), std::move(results_));
    lowerNow(producer, false);
    std::tie(covered_, results_) = std::move(outer);
  }
  const auto index = static_cast<std::size_t>(layout);
  std::array<Slot, 2>& own = slots_[id.index];
  if (!own.at(index) && !own.at(1 - index)) failUnsupported("'{}' has no value", model.value(id).name);
  if (!own.at(index)) own.at(index) = reordered(own.at(1 - index), shapeOf(id), layout);
  return own.at(index);
}

const Tensor* Lowering::constantOf(ValueId id) {
  if (!id) return nullptr;
  // A later Constant node is as good as an earlier one.
  if (const NodeId producer = model.value(id).producer;
      !isDefined(id) && producer && model.node(producer).is("Constant")) {
    pending_.insert(producer);
    absorbed_.insert(producer);
    slotOf(id);
  }
  const Node* dequantizing = pending(id, "DequantizeLinear");
  if (dequantizing && facts_[dequantizing->input(0).index].constant) slotOf(id);
  const std::optional<Tensor>& constant = facts_[id.index].constant;
  return constant ? &*constant : nullptr;
}

const Node* Lowering::pending(ValueId id, std::string_view opType) const {
  const NodeId producer = id ? model.value(id).producer : NodeId();
  return pending_.contains(producer) && model.node(producer).opType == opType ? &model.node(producer)
                                                                              : nullptr;
}

const QuantizedLayer* Lowering::quantizedLayer() const {
  const auto found = quantized_.find(covered_.front());
  return found == quantized_.end() ? nullptr : &found->second;
}

NodeId Lowering::soleReader(ValueId id, std::string_view opType) const {
  const Value& value = model.value(id);
  if (value.uses.size() != 1 || !value.outputOf.empty()) return {};
  const NodeId reader = value.uses.front().node;
  const Node& node = model.node(reader);
  const bool isFree =
      node.graph == Model::kMainGraph && !absorbed_.contains(reader) && operatorOf(model, node).definition;
  return isFree && node.is(opType) && node.outputs.size() == 1 ? reader : NodeId();
}

Slot Lowering::addResult(ValueId id, const Shape& shape, ChannelOrder layout, ElementType type) {
  const Slot slot = program.add(inLayout(shape, layout), type);
  if (id) define(id, layout, slot);
  return slot;
}

void Lowering::absorb(NodeId id) {
  absorbed_.insert(id);
  covered_.push_back(id);
}

void Lowering::append(FusedProgram::Step step) {
  step.covers = covered_;
  program.append(std::move(step));
}

int Lowering::threadsFor(std::int64_t work) const {
  constexpr std::int64_t kWorkPerThread = 300'000;
  return static_cast<int>(std::clamp<std::int64_t>(work / kWorkPerThread, 1, std::max(options_.threads, 1)));
}

void Lowering::addNode(NodeId id) {
  if (!absorbed_.contains(id)) lowerNow(id, true);
}

void Lowering::lowerNow(NodeId id, bool mayWait) {
  const Node& node = model.node(id);
  const BoundOperator op = operatorOf(model, node);
  if (!op.definition || !op.definition->kernel.prepare || !node.subgraphs().empty())
    failUnsupported("{} has no fixed steps", model.describe(id));
  std::vector<const Facts*> inputs;
  inputs.reserve(node.inputs.size());
  for (const ValueId input : node.inputs) inputs.push_back(input ? &facts_[input.index] : nullptr);
  const Call call = Call(node, op, inputs, &model).forRunning();
  const std::vector<Facts> results = inferOutputs(call);
  covered_ = {id};
  results_.clear();
  for (std::size_t index = 0; index < results.size(); ++index) {
    const std::optional<Shape> shape = results[index].shape ? toNumbers(*results[index].shape) : std::nullopt;
    if (node.outputs[index] && !shape)
      failUnsupported("the sizes of {} depend on the data", model.describe(id));
    results_.push_back(shape.value_or(Shape()));
  }
  const ValueId first = node.output(0);
  if (first && results.front().constant && (op.isA(classes::kShapeQuery) || node.is("Constant")))
    return define(first, ChannelOrder::Plain, program.hold(*results.front().constant));
  if (first && op.isA(classes::kReshaping) && node.outputs.size() == 1 && node.input(0)) {
    const ChannelOrder layout = shapeOf(node.input(0)) == resultShape() && prefersChannelsLast(node.input(0))
                                    ? ChannelOrder::Last
                                    : ChannelOrder::Plain;
    return define(first, layout,
                  program.view(slotOf(node.input(0), layout), inLayout(resultShape(), layout)));
  }
  // Those of few elements may be sizes, which shape rules must see.
  if (first && mayWait && isWorthPuttingOff(model, node, resultShape()) &&
      (node.is("DequantizeLinear") || elementCount(resultShape()) > Facts::kMaxElements)) {
    facts_[first.index] = {results.front().type, results.front().shape};
    pending_.insert(id);
    return;
  }
  if (std::ranges::none_of(rulesFor(node), [&](Rule* rule) { return rule(*this, call); }))
    keepKernel(node, op, results);
  for (const NodeId done : covered_) {
    for (const ValueId output : model.node(done).outputs) {
      if (output) settle(output);
    }
  }
}

/// An elementwise operator and a Concat work in whichever layout their inputs have.
ChannelOrder Lowering::layoutFor(const Node& node, const BoundOperator& op) const {
  const std::size_t rank = resultShape().size();
  const auto broadcasts = [&](ValueId id) {
    return !id || shapeOf(id).size() == rank || elementCount(shapeOf(id)) == 1 || facts_[id.index].constant;
  };
  const bool ignoresAxes = op.isA(classes::kElementwise) && !op.definition->isRuntimeSpecific &&
                           !node.findAttribute("axis") && !node.findAttribute("bias");
  const bool isFree = (ignoresAxes || node.is("Concat")) && node.outputs.size() == 1 &&
                      std::ranges::all_of(node.inputs, broadcasts);
  const auto leads = [&](ValueId id) { return prefersChannelsLast(id) && shapeOf(id).size() == rank; };
  return isFree && std::ranges::any_of(node.inputs, leads) ? ChannelOrder::Last : ChannelOrder::Plain;
}

void Lowering::keepKernel(const Node& node, const BoundOperator& op, const std::vector<Facts>& results) {
  struct Kept {
    Node node;
    std::optional<PreparedNode> prepared;
    std::vector<Tensor> inputs;
  };
  const auto kept = std::make_shared<Kept>(Kept{node});
  const ChannelOrder layout = layoutFor(node, op);
  const auto rank = std::ssize(resultShape());
  if (layout == ChannelOrder::Last && node.is("Concat")) {
    const std::int64_t axis = normalizeAxis(attributesOf(node).integer("axis"), rank);
    kept->node.setAttribute("axis", axis == 1 ? rank - 1 : std::max<std::int64_t>(axis - 1, 0));
  }
  std::vector<Slot> reads;
  for (const ValueId input : node.inputs) {
    Shape shape = input ? shapeOf(input) : Shape();
    const bool lacksAxes = layout == ChannelOrder::Last && std::ssize(shape) < rank;
    reads.push_back(slotOf(input, lacksAxes ? ChannelOrder::Plain : layout));
    if (!lacksAxes || elementCount(shape) == 1) continue;
    shape.insert(shape.begin(), rank - shape.size(), 1);
    reads.back() = reordered(program.view(reads.back(), shape), shape, layout);
  }
  std::vector<Slot> writes(results.size());
  for (std::size_t index = 0; index < results.size(); ++index) {
    if (node.outputs[index])
      writes[index] = addResult(node.outputs[index], results_[index], layout, results[index].type);
  }
  const auto run = [=, &whole = model, id = covered_.front(),
                    threads = options_.threads](const FusedProgram::Frame& frame) {
    std::vector<Tensor>& inputs = kept->inputs;
    for (std::size_t index = inputs.size(); index < reads.size(); ++index)
      inputs.push_back(reads[index] ? frame.tensor(reads[index]) : Tensor());
    explainFailure([&] { return whole.describe(id); },
                   [&] {
                     if (!kept->prepared || !kept->prepared->suits(inputs, threads))
                       kept->prepared.emplace(
                           Call(kept->node, op, ConstantInputs(inputs).facts(), &whole).forRunning(),
                           threads);
                     const std::vector<Tensor> made =
                         kept->prepared->run(inputs, {threads, frame.progress, frame.random},
                                             [&](int index, ElementType, const Shape& shape) {
                                               return frame.tensor(writes[index]).reshaped(shape);
                                             });
                     for (std::size_t index = 0; index < writes.size(); ++index) {
                       if (!writes[index] || made[index].data() == frame.tensor(writes[index]).data())
                         continue;
                       const Tensor& place = frame.tensor(writes[index]);
                       if (made[index].type() != place.type() || made[index].shape() != place.shape())
                         failUnsupported("its result is not as its shape rule says");
                       std::ranges::copy(made[index].bytes(), frame.data<char>(writes[index]));
                     }
                   });
  };
  append({.reads = reads,
          .writes = writes,
          .run = run,
          .isRandom = op.isA(classes::kRandom),
          .inPlaceReads = op.definition->inPlaceInputs});
}

LoweredModel lower(const Model& model, const NamedTensors& inputs, const LoweringOptions& options) {
  LoweredModel lowered;
  Lowering lowering(model, lowered.program, options);
  std::vector<Slot> given;
  for (const Port& port : model.graph().inputs) {
    const auto input = inputs.find(model.value(port.value).name);
    if (input == inputs.end()) continue;
    lowered.inputs[input->first] =
        given.emplace_back(lowered.program.add(input->second.shape(), input->second.type()));
    lowering.addInput(port.value, given.back());
  }
  for (const NodeId id : sortedNodes(model)) {
    options.progress.throwIfCancelled();
    lowering.addNode(id);
  }
  for (const Port& port : model.graph().outputs) lowered.outputs.push_back(lowering.slotOf(port.value));
  lowered.program.finish(given, lowered.outputs);
  return lowered;
}

}  // namespace gw

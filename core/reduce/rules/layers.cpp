#include <algorithm>
#include <array>
#include <numeric>
#include <ranges>

#include "core/ops/integer_ports.h"
#include "core/ops/parameters.h"
#include "core/reduce/replacement.h"
#include "core/reduce/rules/linear_layer.h"
#include "core/reduce/rules/operands.h"
#include "core/reduce/rules/standard_sets.h"
#include "core/tensor/strided.h"

namespace gw {
namespace {

Outcome foldPad(Rewriter& graph, const Match& match) {
  const std::optional<ConstantPad> pad = constantPadOf(graph, match.node("pad"));
  // From the Conv back to the Pad.
  std::vector<NodeId> between;
  for (ValueId at = graph.node(match.root()).input(0); at != match["pad"];
       at = graph.node(between.back()).input(0)) {
    if (!graph.soleReader(at)) return Outcome::noMatch();
    between.push_back(graph.value(at).producer);
  }
  const auto among = [&](std::string_view opType) {
    const auto found = std::ranges::find_if(between, [&](NodeId id) { return graph.node(id).is(opType); });
    return found == between.end() ? NodeId() : *found;
  };
  // Integers are padded with the one that stands for zero.
  const NodeId dequantize = among("DequantizeLinear");
  const std::optional<Quantization> how =
      dequantize ? quantizationAt(graph.model(), dequantize, graph.typeOf(match["x"])) : Quantization();
  if (!how) return Outcome::noMatch();
  if (!pad || pad->value != how->zero)
    return Outcome::declined("the Pad before it crops, is computed or does not fill in zeros");
  Node conv = graph.node(match.root());
  const std::size_t rank = pad->amounts.size() / 2;
  if (rank < 3 || graph.attributesOf(conv).text("auto_pad").starts_with("SAME")) return Outcome::noMatch();
  std::optional<Ints> order = Ints(rank);
  std::iota(order->begin(), order->end(), 0);
  if (const NodeId transpose = among("Transpose"))
    order = permutationOf(graph.node(transpose), static_cast<std::int64_t>(rank));
  if (!order || order->size() != rank) return Outcome::noMatch();
  Ints pads =
      graph.attributesOf(conv).text("auto_pad") == "NOTSET" ? graph.attributesOf(conv).list("pads") : Ints();
  pads.resize(2 * (rank - 2));
  for (std::size_t side = 0; side < 2; ++side) {
    Ints amounts;
    for (const std::int64_t axis : *order) amounts.push_back(pad->amounts.at(side * rank + axis));
    if (amounts[0] != 0 || amounts[1] != 0)
      return Outcome::declined("the Pad before it pads the batch or the channels");
    for (std::size_t axis = 2; axis < rank; ++axis) pads[side * (rank - 2) + axis - 2] += amounts[axis];
  }
  conv.inputs[0] = match["x"];
  conv.removeAttribute("auto_pad");
  conv.setAttribute("pads", pads);
  for (const NodeId id : std::views::reverse(between)) {
    Node unpadded = graph.node(id);
    unpadded.inputs[0] = conv.inputs[0];
    conv.inputs[0] = Replacement(graph, id).add(std::move(unpadded));
  }
  return Replacement(graph, match.root()).finish(std::move(conv));
}

Outcome fuseIntoGemm(Rewriter& graph, const Match& match) {
  if (graph.rankOf(match["a"]) != 2 || graph.rankOf(match["b"]) != 2 ||
      !isFloating(graph.typeOf(match["product"])))
    return Outcome::noMatch();
  // Runtimes look for the quantized pattern that the quantizer wrote.
  if (graph.producer(match["b"], classes::kQuantization)) return Outcome::noMatch();
  if (!graph.soleReader(match["product"]))
    return Outcome::declined("the MatMul's result is also used elsewhere");
  if (!fitsInto(graph.shapeOf(match["c"]), graph.shapeOf(match["product"])))
    return Outcome::declined("its other input may be larger than the product");
  Replacement replacement(graph, match.node("product"));
  Node gemm = replacement.draft("Gemm", {match["a"], match["b"], match["c"]});
  gemm.outputs = graph.node(match.root()).outputs;
  graph.remove(match.root());
  return replacement.finish(std::move(gemm));
}

Outcome absorbTranspose(Rewriter& graph, const Match& match) {
  const Node& old = graph.node(match.root());
  const bool isGemm = old.is("Gemm");
  constexpr std::int64_t kOptionalBiasSince = 11;
  if (graph.rankOf(old.input(0)) != 2 || graph.rankOf(old.input(1)) != 2 ||
      permutationOf(graph.node(match.node("turned")), 2) != Ints{1, 0})
    return Outcome::noMatch();
  if (!isGemm && (graph.opset() < kOptionalBiasSince || !isFloating(graph.typeOf(match["x"]))))
    return Outcome::noMatch();
  if (graph.producer(match["x"], classes::kQuantization)) return Outcome::noMatch();
  Replacement replacement(graph, match.root());
  Node gemm = isGemm ? old : replacement.draft("Gemm", old.inputs);
  const int side = old.input(0) == match["turned"] ? 0 : 1;
  const char* flag = side == 0 ? "transA" : "transB";
  gemm.inputs[side] = match["x"];
  gemm.setAttribute(flag, std::int64_t{graph.attributesOf(gemm).flag(flag) ? 0 : 1});
  return replacement.finish(std::move(gemm));
}

Outcome addIntoGemm(Rewriter& graph, const Match& match) {
  Node gemm = graph.node(match.node("product"));
  if (gemm.input(2) || !graph.soleReader(match["product"]) ||
      !fitsInto(graph.shapeOf(match["c"]), graph.shapeOf(match["product"])) ||
      graph.producer(gemm.input(1), classes::kQuantization))
    return Outcome::noMatch();
  gemm.inputs = {gemm.input(0), gemm.input(1), match["c"]};
  gemm.outputs = graph.node(match.root()).outputs;
  gemm.removeAttribute("beta");
  graph.remove(match.root());
  return Replacement(graph, match.node("product")).finish(std::move(gemm));
}

Outcome unwrapGemm(Rewriter& graph, const Match& match) {
  const Node& gemm = graph.node(match.node("product"));
  const Dims* from = graph.shapeOf(match["x"]);
  const Dims* to = graph.shapeOf(match["y"]);
  const Tensor& weight = match.constant("w");
  if (!from || !to || from->size() < 3 || weight.rank() != 2 || graph.attributesOf(gemm).flag("transA") ||
      graph.attributesOf(gemm).real("alpha") != 1 || graph.attributesOf(gemm).real("beta") != 1)
    return Outcome::noMatch();
  const bool isTransposed = graph.attributesOf(gemm).flag("transB");
  Dims expected = *from;
  expected.back() = weight.shape()[isTransposed ? 0 : 1];
  if (!from->back().is(weight.shape()[isTransposed ? 1 : 0]) || !areSame(&expected, to) ||
      (gemm.input(2) && graph.rankOf(gemm.input(2)).value_or(2) > 1))
    return Outcome::noMatch();
  if (!graph.soleReader(match["product"]))
    return Outcome::declined("the Gemm's result is also used elsewhere");
  if (auto obstacle =
          isTransposed ? obstacleToCopying(graph, match["w"], match.node("product")) : std::nullopt)
    return Outcome::declined(std::move(*obstacle));

  Replacement product(graph, match.node("product"));
  Node last = product.draft(
      "MatMul",
      {match["x"], isTransposed ? graph.addWeight(gemm.graph, graph.value(match["w"]).name + "_transposed",
                                                  transposed(weight, {1, 0}))
                                : match["w"]});
  if (gemm.input(2)) last = product.draft("Add", {product.add(std::move(last)), gemm.input(2)});
  return Replacement(graph, match.root()).finish(std::move(last));
}

/// A MatMul with a weight of its own, and the Add of its bias if it has one.
struct Projection {
  NodeId product;
  NodeId add;
  Tensor weight;
  Tensor bias;
};

std::optional<Projection> projectionAt(const Rewriter& graph, NodeId id) {
  const Node& node = graph.node(id);
  const Tensor* weight = graph.constant(node.input(1));
  if (!weight || weight->rank() != 2 || weight->count() == 0 || !isFloating(weight->type()) ||
      !graph.isReadOnlyBy(node.input(1), std::array{id}))
    return std::nullopt;
  const NodeId reader = graph.soleReader(node.output(0));
  const std::optional<ConstantStep> step =
      reader && graph.node(reader).is("Add") && graph.isValid(reader, classes::kArithmetic)
          ? constantStepOf(graph, reader)
          : std::nullopt;
  if (step && step->constant->shape() == Shape{weight->shape()[1]} &&
      step->constant->type() == weight->type())
    return Projection{id, reader, *weight, *step->constant};
  return Projection{id, {}, *weight};
}

Tensor sideBySide(const std::vector<Projection>& projections, Tensor Projection::* member,
                  std::int64_t total) {
  const Tensor& first = projections.front().*member;
  Shape shape = first.shape();
  shape.back() = total;
  Tensor joined = Tensor::allocate(first.type(), shape);
  for (std::int64_t row = 0, written = 0; written < joined.count(); ++row) {
    for (const Projection& projection : projections) {
      const std::int64_t width = projection.weight.shape()[1];
      copyElements(projection.*member, row * width, joined, written, width);
      written += width;
    }
  }
  return joined;
}

Outcome mergeProjections(Rewriter& graph, const Match& match) {
  const std::optional<Projection> own =
      graph.value(match["x"]).uses.size() > 1 ? projectionAt(graph, match.root()) : std::nullopt;
  const std::optional<std::int64_t> rank = graph.rankOf(match["x"]);
  if (!own || !rank) return Outcome::noMatch();
  std::vector<Projection> all;
  Ints widths;
  for (const NodeId sibling : siblingsOf(graph, match.root())) {
    // Until its constants are stored as weights, a sibling would be left behind.
    if (graph.typeOf(graph.node(sibling).output(0)) == ElementType::Undefined) return Outcome::noMatch();
    const std::optional<Projection> other = projectionAt(graph, sibling);
    if (!other || !other->add != !own->add || other->weight.type() != own->weight.type() ||
        other->weight.shape()[0] != own->weight.shape()[0])
      continue;
    all.push_back(*other);
    widths.push_back(other->weight.shape()[1]);
  }
  // Two bare MatMuls would become a MatMul and a Split, which saves nothing.
  if (all.size() < (own->add ? 2U : 3U)) return Outcome::noMatch();

  const std::int64_t total = std::reduce(widths.begin(), widths.end());
  Replacement replacement(graph, all.front().product);
  std::vector<ValueId> results;
  for (const Projection& projection : all) {
    results.push_back(graph.node(projection.add ? projection.add : projection.product).output(0));
    graph.remove(projection.product);
    if (projection.add) graph.remove(projection.add);
  }
  ValueId merged = replacement.add(
      "MatMul", {match["x"], replacement.constant("merged", sideBySide(all, &Projection::weight, total))});
  if (own->add)
    merged = replacement.add(
        "Add", {merged, replacement.constant("merged_bias", sideBySide(all, &Projection::bias, total))});
  Node split = replacement.draft("Split", {merged}, {{"axis", *rank - 1}});
  replacement.setList(split, kSplitSizes, widths);
  split.outputs = results;
  graph.addNode(std::move(split));
  return Outcome::applied();
}

}  // namespace

OptimizerSet layerSet() {
  return OptimizerSet("Layers")
      .declare({.name = "conv-pad",
                .title = "Fold Pad into Conv",
                .description = "Turns zeros padded before a Conv into the Conv's own padding.",
                .pattern = "Conv(pad = Pad(x))"},
               foldPad)
      .declare(
          {.name = "distant-pad",
           .title = "Fold a distant Pad into Conv",
           .description = "Folds padded zeros into a Conv through a Transpose, a DequantizeLinear or both.",
           .pattern = "Conv(DequantizeLinear(Transpose(pad = Pad(x)) | pad = Pad(x)) | "
                      "Transpose(DequantizeLinear(pad = Pad(x)) | pad = Pad(x)))"},
          foldPad)
      .declare({.name = "matmul-add",
                .title = "Fuse MatMul and Add",
                .description = "Replaces the product of two matrices and an Add that fits it with a Gemm.",
                .pattern = "Add(product = MatMul(a, b), c)",
                .altersRounding = true},
               fuseIntoGemm)
      .declare({.name = "gemm-add",
                .title = "Fuse Gemm and Add",
                .description = "Makes an Add that fits the product the bias of a Gemm that has none.",
                .pattern = "Add(product = Gemm(a), c)",
                .altersRounding = true},
               addIntoGemm)
      .declare({.name = "gemm-transpose",
                .title = "Fold Transpose into Gemm",
                .description = "Lets a Gemm transpose its own operand.",
                .pattern = "Gemm(turned = Transpose(x)) | Gemm(a, turned = Transpose(x)) | MatMul(turned = "
                           "Transpose(x)) | MatMul(a, turned = Transpose(x))",
                .altersRounding = true},
               absorbTranspose)
      .declare(
          {.name = "gemm-reshapes",
           .title = "Unwrap Gemm",
           .description = "Replaces a Gemm between a flattening and its undoing with a MatMul and an Add.",
           .pattern = "y = Reshaping(product = Gemm(Reshaping(x), #w))",
           .altersRounding = true},
          unwrapGemm)
      .declare({.name = "merge-projections",
                .title = "Merge projections",
                .description = "Replaces MatMuls of one tensor, such as query, key and value, with one "
                               "MatMul and a Split, whose copy can cost time.",
                .pattern = "MatMul(x, #w)",
                .level = Level::Expensive,
                .altersRounding = true},
               mergeProjections);
}

}  // namespace gw

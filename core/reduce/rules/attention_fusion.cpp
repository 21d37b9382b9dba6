// Attention's formula becomes one node, which later rules give its causal flag, its grouped keys and its
// heads.

#include <cmath>

#include "core/ops/parameters.h"
#include "core/reduce/replacement.h"
#include "core/reduce/rules/operands.h"
#include "core/reduce/rules/standard_sets.h"
#include "core/tensor/convert.h"

namespace gw {
namespace {

/// An addend below this leaves nothing of a float32 score.
constexpr double kNever = -1e30;

struct Formula {
  ValueId queries;
  ValueId turnedKeys;
  ValueId values;
  double scale = 1;
  /// An Add or a Where, and which of its inputs the scores are.
  Use masking;
  /// Whether the weights of a row without any allowed key are zeros instead of NaNs.
  bool clearsNaNs = false;
  NodeId last;
};

NodeId privateProducer(const Rewriter& graph, ValueId value, std::string_view opType) {
  return graph.soleReader(value) ? graph.producer(value, opType) : NodeId();
}

/// The value before a single factor, which goes into `scale`.
ValueId unscaled(const Rewriter& graph, ValueId value, double& scale) {
  const NodeId id = privateProducer(graph, value, "Arithmetic");
  const std::optional<ConstantStep> step = id ? constantStepOf(graph, id) : std::nullopt;
  if (!step || !step->scales || step->constant->count() != 1 || !isModerate(step->amounts()[0]) ||
      step->amounts()[0] < 0 || graph.rankOf(step->operand) != graph.rankOf(value))
    return value;
  scale *= step->amounts()[0];
  return step->operand;
}

/// The Where of `Where(IsNaN(x), 0, x)`, if nothing else reads x.
NodeId clearingOf(const Rewriter& graph, ValueId x) {
  const Value& value = graph.value(x);
  for (const Use use : value.uses.size() == 2 ? value.uses : std::vector<Use>()) {
    const Node& where = graph.node(use.node);
    const NodeId test =
        where.is("Where") && use.inputIndex == 2 ? privateProducer(graph, where.input(0), "IsNaN") : NodeId();
    if (test && where.graph == value.graph && graph.isReadOnlyBy(x, std::array{test, use.node}) &&
        uniformValue(graph, where.input(1)) == 0 && areSame(graph.shapeOf(x), graph.shapeOf(where.output(0))))
      return use.node;
  }
  return {};
}

Node clearingNaNs(Replacement& replacement, ValueId x, ElementType type) {
  return replacement.draft("Where", {replacement.add("IsNaN", {x}),
                                     replacement.constant("zero", roundedTensor({0}, {}, type)), x});
}

bool takeProduct(const Rewriter& graph, ValueId scores, Formula& formula) {
  double scale = 1;
  const NodeId product = privateProducer(graph, unscaled(graph, scores, scale), "MatMul");
  if (!product) return false;
  formula.queries = unscaled(graph, graph.node(product).input(0), scale);
  formula.turnedKeys = unscaled(graph, graph.node(product).input(1), scale);
  formula.scale = scale;
  return true;
}

std::optional<Formula> formulaAround(const Rewriter& graph, NodeId id) {
  const Node& softmax = graph.node(id);
  const std::int64_t rank = graph.rankOf(softmax.input(0)).value_or(0);
  if ((rank != 3 && rank != 4) || axisOf(graph, softmax) != rank - 1) return std::nullopt;
  const NodeId clearing = clearingOf(graph, softmax.output(0));
  const ValueId weights = graph.node(clearing ? clearing : id).output(0);
  Formula formula{.clearsNaNs = static_cast<bool>(clearing), .last = graph.soleReader(weights)};
  if (!formula.last || !graph.producer(graph.node(formula.last).output(0), "MatMul") ||
      graph.node(formula.last).input(0) != weights)
    return std::nullopt;
  formula.values = graph.node(formula.last).input(1);
  if (takeProduct(graph, softmax.input(0), formula)) return formula;
  const NodeId sum = privateProducer(graph, softmax.input(0), "Add");
  const NodeId choice = privateProducer(graph, softmax.input(0), "Where");
  for (const Use use : {Use{sum, 0}, Use{sum, 1}, Use{choice, 1}, Use{choice, 2}}) {
    if (!use.node) continue;
    const Node& node = graph.node(use.node);
    formula.masking = use;
    if ((sum || uniformValue(graph, node.input(3 - use.inputIndex)).value_or(0) < kNever) &&
        areSame(graph.shapeOf(node.input(use.inputIndex)), graph.shapeOf(node.output(0))) &&
        takeProduct(graph, node.input(use.inputIndex), formula))
      return formula;
  }
  return std::nullopt;
}

/// The operator does not broadcast, except that all heads may share their keys and values.
bool fitsOperator(const Dims* q, const Dims* k, const Dims* v) {
  if (!q || !k || !v || q->size() != k->size() || q->size() != v->size() || !(*q)[0].equals((*k)[0]) ||
      !(*q)[0].equals((*v)[0]))
    return false;
  return q->size() == 3 || ((*k)[1].equals((*v)[1]) && ((*k)[1].equals((*q)[1]) || (*k)[1].is(1)));
}

/// ONNX Runtime wants a mask to have all rows and columns, and its third axis from the end to be the heads.
ValueId maskFor(const Rewriter& graph, Replacement& replacement, const Formula& formula) {
  const Node& masking = graph.node(formula.masking.node);
  const Dims& scores = *graph.shapeOf(masking.output(0));
  const ValueId given = masking.input(masking.is("Add") ? 1 - formula.masking.inputIndex : 0);
  const Dims own = *graph.shapeOf(given);
  ValueId mask = given;
  if (masking.is("Where")) {
    const ElementType type = graph.typeOf(formula.values);
    std::vector<ValueId> choices(
        3, replacement.constant(
               "never", roundedTensor({*uniformValue(graph, masking.input(3 - formula.masking.inputIndex))},
                                      {}, type)));
    choices[0] = given;
    choices[formula.masking.inputIndex] = replacement.constant("zero", roundedTensor({0}, {}, type));
    mask = replacement.add("Where", choices);
  }
  if (own.size() < 2 || !std::equal(own.end() - 2, own.end(), scores.end() - 2, std::mem_fn(&Dim::equals))) {
    const ValueId rows =
        replacement.add("Shape", {formula.queries}, {{"start", std::int64_t{-2}}, {"end", std::int64_t{-1}}});
    const ValueId columns = replacement.add("Shape", {formula.turnedKeys}, {{"start", std::int64_t{-1}}});
    mask = replacement.add("Expand",
                           {mask, replacement.add("Concat", {rows, columns}, {{"axis", std::int64_t{0}}})});
  }
  return scores.size() == 3 && own.size() == 3
             ? replacement.add("Unsqueeze", {mask, replacement.integers("axes", {1})})
             : mask;
}

Outcome fuseFormula(Rewriter& graph, NodeId id, const Formula& formula) {
  const Dims* shape = graph.shapeOf(formula.queries);
  if (!fitsOperator(shape, graph.shapeOf(formula.turnedKeys), graph.shapeOf(formula.values)) ||
      graph.rankOf(graph.node(id).input(0)) != std::ssize(*shape))
    return Outcome::declined("its queries, keys and values may be broadcast");
  const ElementType type = graph.typeOf(formula.values);
  if (type != ElementType::Float32 && type != ElementType::Float16)
    return Outcome::declined("runtimes offer Attention only for float32 and float16");
  if (formula.masking.node && std::ranges::any_of(graph.node(formula.masking.node).inputs,
                                                  [&](ValueId input) { return !graph.shapeOf(input); }))
    return Outcome::noMatch();
  if (auto waiting = waitForOpset(graph, "Attention")) return *waiting;

  Replacement replacement(graph, formula.last);
  const ValueId keys = replacement.add("Transpose", {formula.turnedKeys},
                                       {{"perm", shape->size() == 3 ? Ints{0, 2, 1} : Ints{0, 1, 3, 2}}});
  Node fused = replacement.draft("Attention", {formula.queries, keys, formula.values},
                                 {{"scale", static_cast<float>(formula.scale)}});
  if (formula.masking.node) fused.inputs.push_back(maskFor(graph, replacement, formula));
  for (const char* heads : {"q_num_heads", "kv_num_heads"}) {
    if (shape->size() == 3) fused.setAttribute(heads, std::int64_t{1});
  }
  return replacement.finish(formula.clearsNaNs ? clearingNaNs(replacement, replacement.add(fused), type)
                                               : fused);
}

Outcome fuseAttention(Rewriter& graph, NodeId id) {
  const std::optional<Formula> formula = formulaAround(graph, id);
  if (!formula) return Outcome::noMatch();
  std::vector<NodeId> pattern{formula->last, id};
  for (std::size_t next = 1; next < pattern.size(); ++next) {
    for (const ValueId input : graph.node(pattern[next]).inputs) {
      const NodeId producer = graph.soleReader(input) ? graph.value(input).producer : NodeId();
      if (producer && !graph.node(pattern[next]).is("MatMul") &&
          areSame(graph.shapeOf(input), graph.shapeOf(graph.node(id).input(0))))
        pattern.push_back(producer);
    }
  }
  Outcome outcome = fuseFormula(graph, id, *formula);
  outcome.pattern = std::move(pattern);
  return outcome;
}

bool isPlainAttention(const Node& node) {
  return node.inputs.size() <= 4 && node.outputs.size() == 1;
}

/// Whether a value counts from zero along that axis from the end, and is the same along all others.
bool holdsPositions(const Rewriter& graph, ValueId value, std::size_t axisFromEnd) {
  const Dims* shape = graph.shapeOf(value);
  if (!shape || shape->size() < axisFromEnd || !product(*shape).equals((*shape)[shape->size() - axisFromEnd]))
    return false;
  while (const NodeId reshape = graph.producer(value, classes::kReshaping))
    value = graph.node(reshape).input(0);
  const NodeId range = graph.producer(value, "Range");
  return range && graph.call(range).soleElement(0).is(0) && graph.call(range).soleElement(2).is(1) &&
         !(*shape)[shape->size() - axisFromEnd].is(1);
}

/// Whether a square mask hides just the later keys.
bool isCausal(const Rewriter& graph, ValueId mask) {
  while (const NodeId reshape = graph.producer(mask, classes::kReshaping)) {
    const Dims* from = graph.shapeOf(graph.node(reshape).input(0));
    const Dims& to = *graph.shapeOf(mask);
    if (!from || from->size() < 2 ||
        !std::equal(to.end() - 2, to.end(), from->end() - 2, std::mem_fn(&Dim::equals)))
      return false;
    mask = graph.node(reshape).input(0);
  }
  if (const Tensor* table = graph.constant(mask); table && isFloating(table->type()) && table->count() > 0) {
    const std::int64_t size = table->shape().back();
    std::int64_t index = -1;
    return std::ranges::all_of(toVector<double>(*table), [&](double addend) {
      ++index;
      return index % size <= index / size % size ? addend == 0 : addend < kNever;
    });
  }
  if (const NodeId triangle = graph.producer(mask, "Trilu")) {
    const NodeId filled = graph.producer(graph.node(triangle).input(0), "ConstantOfShape");
    const auto* filler = filled ? graph.node(filled).attribute<StoredTensorPtr>("value") : nullptr;
    return filler && toScalar((*filler)->tensor) < kNever && graph.call(triangle).flag("upper") &&
           graph.node(triangle).input(1) && graph.call(triangle).soleElement(1).is(1);
  }
  const NodeId where = graph.producer(mask, "Where");
  const NodeId test = where ? graph.producer(graph.node(where).input(0), classes::kLogic) : NodeId();
  if (!test || !areSame(graph.shapeOf(graph.node(test).output(0)), graph.shapeOf(mask))) return false;
  const Node& order = graph.node(test);
  const bool allows = order.is("LessOrEqual") || order.is("GreaterOrEqual");
  const int key = order.is("LessOrEqual") || order.is("Greater") ? 0 : 1;
  return (allows || order.is("Less") || order.is("Greater")) && holdsPositions(graph, order.input(key), 1) &&
         holdsPositions(graph, order.input(1 - key), 2) &&
         uniformValue(graph, graph.node(where).input(allows ? 1 : 2)) == 0 &&
         uniformValue(graph, graph.node(where).input(allows ? 2 : 1)).value_or(0) < kNever;
}

Outcome flagCausal(Rewriter& graph, NodeId id) {
  Node node = graph.node(id);
  const Dims* mask = graph.shapeOf(node.input(3));
  const auto spans = [&](std::size_t input) {
    const Dims* shape = graph.shapeOf(node.input(input));
    return shape && (*shape)[shape->size() - 2].equals(mask->back());
  };
  if (!isPlainAttention(node) || !mask || mask->size() < 2 ||
      !mask->back().equals((*mask)[mask->size() - 2]) || !spans(0) || !spans(1) ||
      graph.call(id).real("softcap") != 0 || !isCausal(graph, node.input(3)))
    return Outcome::noMatch();
  node.inputs.resize(3);
  node.setAttribute("is_causal", std::int64_t{1});
  return Replacement(graph, id).finish(std::move(node));
}

/// For batch × heads × sequence × width that repeats each head of batch × fewer × 1 × sequence × width: the
/// latter.
ValueId beforeRepeating(const Rewriter& graph, ValueId value) {
  const NodeId merge = graph.producer(value, "Reshape");
  const NodeId repeat = merge ? graph.producer(graph.node(merge).input(0), "Expand") : NodeId();
  const Dims* repeated = repeat ? graph.shapeOf(graph.node(repeat).output(0)) : nullptr;
  if (!repeated || repeated->size() != 5) return {};
  const Dims& d = *repeated;
  const Dims single{d[0], d[1], 1, d[3], d[4]};
  const Dims merged{d[0], d[1] * d[2], d[3], d[4]};
  return areSame(graph.shapeOf(value), &merged) &&
                 areSame(graph.shapeOf(graph.node(repeat).input(0)), &single)
             ? graph.node(repeat).input(0)
             : ValueId();
}

Outcome groupHeads(Rewriter& graph, NodeId id) {
  Node node = graph.node(id);
  const std::array sources{beforeRepeating(graph, node.input(1)), beforeRepeating(graph, node.input(2))};
  if (!isPlainAttention(node) || !sources[0] || !sources[1] ||
      !(*graph.shapeOf(sources[0]))[1].equals((*graph.shapeOf(sources[1]))[1]))
    return Outcome::noMatch();
  Replacement replacement(graph, id);
  for (const std::size_t index : {0, 1})
    node.inputs[1 + index] =
        replacement.add("Squeeze", {sources.at(index), replacement.integers("axes", {2})});
  node.removeAttribute("kv_num_heads");
  return replacement.finish(std::move(node));
}

bool swapsHeadsAndSequence(const Rewriter& graph, NodeId id) {
  return id && graph.node(id).is("Transpose") && permutationOf(graph.node(id), 4) == Ints{0, 2, 1, 3};
}

/// For batch × heads × sequence × width: the tensor that has the heads in its last axis, before any rotation.
ValueId beforeSplittingHeads(const Rewriter& graph, ValueId value) {
  if (const NodeId rotary = privateProducer(graph, value, "RotaryEmbedding"))
    value = graph.node(rotary).input(0);
  const NodeId swap = graph.producer(value, "Transpose");
  const NodeId split =
      swapsHeadsAndSequence(graph, swap) ? nodeBefore(graph, swap, classes::kReshaping) : NodeId();
  const Dims* shape = graph.shapeOf(value);
  if (!split || !shape || !(*shape)[1].number() || !(*shape)[3].number()) return {};
  const Dims joined{(*shape)[0], (*shape)[2], (*shape)[1] * (*shape)[3]};
  return areSame(graph.shapeOf(graph.node(split).input(0)), &joined) ? graph.node(split).input(0) : ValueId();
}

Outcome takeInHeads(Rewriter& graph, NodeId id) {
  const Node& old = graph.node(id);
  if (!isPlainAttention(old) || !std::all_of(old.inputs.begin(), old.inputs.begin() + 3, [&](ValueId input) {
        return static_cast<bool>(beforeSplittingHeads(graph, input));
      }))
    return Outcome::noMatch();
  const NodeId clearing = clearingOf(graph, old.output(0));
  const NodeId swap = graph.soleReader(graph.node(clearing ? clearing : id).output(0));
  if (!swapsHeadsAndSequence(graph, swap)) return Outcome::noMatch();

  Replacement replacement(graph, swap);
  const auto sizeOf = [&](std::size_t input, std::size_t axis) {
    return *(*graph.shapeOf(old.input(input)))[axis].number();
  };
  Node fused = old;
  for (const std::size_t input : {0, 1, 2}) {
    fused.inputs[input] = beforeSplittingHeads(graph, old.input(input));
    if (const NodeId rotary = graph.producer(old.input(input), "RotaryEmbedding")) {
      Node turned = graph.node(rotary);
      turned.inputs[0] = fused.inputs[input];
      turned.setAttribute("num_heads", sizeOf(input, 1));
      fused.inputs[input] = replacement.add(std::move(turned));
    }
  }
  fused.setAttribute("q_num_heads", sizeOf(0, 1));
  fused.setAttribute("kv_num_heads", sizeOf(1, 1));
  ValueId result = replacement.add(std::move(fused));
  if (clearing) result = replacement.add(clearingNaNs(replacement, result, graph.typeOf(old.output(0))));
  return replacement.finish(replacement.draft(
      "Reshape", {result, replacement.integers("shape", {0, 0, sizeOf(0, 1), sizeOf(2, 3)})}));
}

}  // namespace

OptimizerSet attentionFusionSet() {
  return OptimizerSet("Attention fusion")
      .declare({.name = "attention",
                .title = "Fuse Attention",
                .description = "Replaces the formula of attention, with its scale and its mask, with "
                               "Attention, from opset 23.",
                .appliesTo = {"Softmax"},
                .altersRounding = true,
                .waitsForOthers = true},
               fuseAttention)
      .declare({.name = "attention-causal",
                .title = "Flag causal Attention",
                .description = "Replaces a mask that hides just the later keys with Attention's own flag.",
                .appliesTo = {"Attention"},
                .altersRounding = true},
               flagCausal)
      .declare({.name = "attention-groups",
                .title = "Share keys among heads",
                .description = "Lets an Attention read grouped keys and values without repeating them.",
                .appliesTo = {"Attention"}},
               groupHeads)
      .declare({.name = "attention-heads",
                .title = "Split heads in Attention",
                .description = "Lets an Attention split and join its heads in place of the Reshapes and "
                               "Transposes around it.",
                .appliesTo = {"Attention"}},
               takeInHeads);
}

}  // namespace gw

#include "core/fit/reach.h"

#include "core/ops/integer_ports.h"
#include "core/ops/parameters.h"
#include "core/reduce/rewriter.h"

namespace gw {
namespace {

class ReachFinder {
 public:
  ReachFinder(const Model& model, const FactTable& facts, const LayerStep& step)
      : model_(model),
        facts_(facts),
        step_(step),
        node_(model.node(step.node)),
        call_(node_, operatorOf(model, node_), facts),
        reaches_(step.operands.size()) {}

  std::optional<std::vector<Reach>> along(std::int64_t axis) {
    const BoundOperator& op = call_.boundOperator();
    const auto hasShape = [&](ValueId id) { return !id || facts_.of(id).shape; };
    if (!op.definition || op.definition->isRuntimeSpecific || !node_.isStandard() ||
        op.isA(classes::kUnknown) || facts_.contradictions().contains(step_.node) ||
        node_.outputs.size() != 1 || !facts_.of(node_.output(0)).shape ||
        !std::ranges::all_of(node_.inputs, hasShape) || !hasOneScaleEach())
      return std::nullopt;
    result_ = *facts_.of(node_.output(0)).shape;
    const bool isFound = axis == kSummedAxis
                             ? findSum()
                             : axis < std::ssize(result_) && result_[axis].number() > 1 && find(axis);
    return isFound && canCutWeights() ? std::optional(std::move(reaches_)) : std::nullopt;
  }

 private:
  bool hasOneScale(NodeId id) const {
    const std::optional<Dims>& scale = facts_.of(model_.node(id).input(1)).shape;
    return scale && product(*scale).is(1) && !Attributes(model_, model_.node(id)).flag("block_size");
  }

  bool hasOneScaleEach() const {
    return (!step_.quantize || hasOneScale(step_.quantize)) &&
           std::ranges::all_of(step_.operands, [&](const LayerStep::Operand& one) {
             return one.isStored || !one.dequantize || hasOneScale(one.dequantize);
           });
  }

  bool canCutWeights() const {
    const auto isKnown = [&](ValueId id) {
      return !id || (facts_.of(id).constant && bitsOf(facts_.of(id).type) >= 8);
    };
    for (std::size_t index = 0; index < node_.inputs.size(); ++index) {
      const ValueId input = node_.inputs[index];
      if (!reaches_[index].axis || !step_.operands[index].isStored) continue;
      const NodeId producer = model_.value(input).producer;
      const bool isQuantized = producer && model_.node(producer).is("DequantizeLinear");
      if (isQuantized ? !std::ranges::all_of(model_.node(producer).inputs, isKnown) ||
                            Attributes(model_, model_.node(producer)).flag("block_size")
                      : !isKnown(input))
        return false;
    }
    return true;
  }

  std::int64_t rankOf(int input) const { return std::ssize(*call_.shape(input)); }

  /// One place of the result needs the same place of that input.
  bool follow(int input, std::int64_t axis) {
    if (!call_.has(input)) return true;
    const std::optional<std::int64_t> size =
        axis >= 0 && axis < rankOf(input) ? call_.size(input, axis).number() : std::nullopt;
    if (size) reaches_[input] = {axis, *size};
    return size.has_value();
  }

  bool followBroadcast(int input, std::int64_t axis) {
    const std::int64_t own = call_.has(input) ? axis - std::ssize(result_) + rankOf(input) : -1;
    return own < 0 || call_.size(input, own).is(1) || follow(input, own);
  }

  bool followAll(std::int64_t axis) {
    for (int input = 0; input < call_.inputCount(); ++input) {
      if (!followBroadcast(input, axis)) return false;
    }
    return true;
  }

  bool find(std::int64_t axis) {
    const BoundOperator& op = call_.boundOperator();
    const std::int64_t rank = std::ssize(result_);
    if (node_.is("Conv") || node_.is("MaxPool") || node_.is("AveragePool")) return findInWindow(axis);
    if (node_.is("MatMul") || node_.is("Gemm")) return findInProduct(axis);
    if (node_.is("QuantizeLinear") || node_.is("DequantizeLinear"))
      return hasOneScale(step_.node) && follow(0, axis);
    if (node_.is("Transpose")) return follow(0, (*permutationOf(node_, rank))[axis]);
    if (node_.is("Pad")) return findInPad(axis);
    if (node_.is("Concat")) return axis != call_.axis(rank) && followAll(axis);
    if (node_.is("BatchNormalization"))
      return axis != 1 && !call_.flag("training_mode") && call_.opset() >= 9 && follow(0, axis);
    if (node_.is("GlobalAveragePool") || node_.is("GlobalMaxPool")) return axis < 2 && follow(0, axis);
    if (node_.is("Softmax") || node_.is("LogSoftmax") || node_.is("LayerNormalization") ||
        node_.is("RMSNormalization"))
      return axis < call_.axis(rank) && followAll(axis);
    if (op.isA(classes::kReshaping)) return findInReshaping(axis);
    return op.isA(classes::kElementwise) && !op.isA(classes::kRandom) && !node_.is("CastLike") &&
           followAll(axis);
  }

  bool findInWindow(std::int64_t axis) {
    const std::optional<Window> window = fixedWindowOf(model_, facts_, node_);
    if (!window) return false;
    if (axis == 1 && node_.is("Conv")) {
      const std::int64_t groups = call_.integer("group");
      const bool isDepthwise = groups > 1 && result_[1].is(groups) && call_.size(0, 1).is(groups);
      return (groups == 1 || (isDepthwise && follow(0, 1))) && follow(1, 0) && follow(2, 0);
    }
    if (!follow(0, axis)) return false;
    if (axis < 2) return true;
    const WindowAxis& own = (*window)[axis - 2];
    reaches_[0] = {axis, reaches_[0].size, own.stride, *own.span().number(), *own.padBefore.number()};
    return true;
  }

  bool findInProduct(std::int64_t axis) {
    const std::int64_t rank = std::ssize(result_);
    if (rankOf(0) < 2 || rankOf(1) < 2 || call_.flag("transA")) return false;
    if (axis == rank - 1)
      return follow(1, call_.flag("transB") ? 0 : rankOf(1) - 1) && followBroadcast(2, axis);
    return axis == rank - 2 ? follow(0, rankOf(0) - 2) && followBroadcast(2, axis) : followAll(axis);
  }

  bool findInPad(std::int64_t axis) {
    const std::optional<Ints> pads = toNumbers(padsOf(call_, std::ssize(result_)));
    if (!pads || std::ranges::min(*pads) < 0 || call_.text("mode") != "constant" || !follow(0, axis))
      return false;
    reaches_[0].padBefore = (*pads)[axis];
    return true;
  }

  /// Only where axes of size one come and go.
  bool findInReshaping(std::int64_t axis) {
    const auto longAxesOf = [](const Dims& shape) {
      Ints axes;
      for (std::int64_t one = 0; one < std::ssize(shape); ++one) {
        if (!shape[one].is(1)) axes.push_back(one);
      }
      return axes;
    };
    const Ints from = longAxesOf(*call_.shape(0));
    const Ints to = longAxesOf(result_);
    const bool isAlike = std::ranges::equal(
        from, to, [&](std::int64_t a, std::int64_t b) { return call_.size(0, a).equals(result_[b]); });
    return isAlike && std::ranges::count_if(result_, [](const Dim& size) { return !size.number(); }) <= 1 &&
           follow(0, from[std::ranges::find(to, axis) - to.begin()]);
  }

  /// Integers would be rounded once for each part.
  bool findSum() {
    if (step_.isInteger() || call_.type(0) != ElementType::Float32) return false;
    if (node_.is("Conv"))
      return call_.integer("group") == 1 && fixedWindowOf(model_, facts_, node_) && follow(0, 1) &&
             follow(1, 1);
    if ((!node_.is("MatMul") && !node_.is("Gemm")) || rankOf(0) < 2 || rankOf(1) < 2 || call_.flag("transA"))
      return false;
    // Before opset 11 a Gemm needs its bias, which only the first part may have.
    return (node_.is("MatMul") || call_.opset() >= 11) && follow(0, rankOf(0) - 1) &&
           follow(1, call_.flag("transB") ? 1 : rankOf(1) - 2);
  }

  const Model& model_;
  const FactTable& facts_;
  const LayerStep& step_;
  const Node& node_;
  KnownCall call_;
  Dims result_;
  std::vector<Reach> reaches_;
};

}  // namespace

std::optional<std::vector<Reach>> reachesOf(const Model& model, const FactTable& facts, const LayerStep& step,
                                            std::int64_t axis) {
  return ReachFinder(model, facts, step).along(axis);
}

std::optional<Window> fixedWindowOf(const Model& model, const FactTable& facts, const Node& node) {
  const Attributes attributes(model, node);
  const Dims& input = *facts.of(node.input(0)).shape;
  const auto spatial = [](const Dims& shape) { return toNumbers({shape.begin() + 2, shape.end()}); };
  const std::optional<Ints> kernel =
      node.is("Conv") ? spatial(*facts.of(node.input(1)).shape) : attributes.list("kernel_shape");
  // A partial window's padding would count in a part's mean, and not in the whole's.
  if (!kernel || !spatial(input) || (attributes.flag("ceil_mode") && attributes.flag("count_include_pad")))
    return std::nullopt;
  Window window = slidingWindow(attributes, input, *kernel);
  // Runtimes take no more padding than a pool's kernel has taps.
  const bool isDilatedPool = !node.is("Conv") && std::ranges::any_of(window, [](const WindowAxis& axis) {
    return axis.dilation > 1;
  });
  return isDilatedPool ? std::nullopt : std::optional(std::move(window));
}

}  // namespace gw

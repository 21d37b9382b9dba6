#include <numeric>

#include "core/ops/gradients/rules.h"
#include "core/ops/windows/window.h"

namespace gw {
namespace {

ValueId addGemm(Tape& tape, ValueId a, bool transposesA, ValueId b, bool transposesB, float alpha = 1) {
  std::vector<ValueId> inputs{a, b};
  // Until opset 11 it needs a third input.
  if (tape.opset() < 11) inputs.push_back(tape.real(0));
  return tape.add(
      "Gemm", std::move(inputs),
      {{"alpha", alpha}, {"transA", std::int64_t{transposesA}}, {"transB", std::int64_t{transposesB}}});
}

ValueId withMatricesTransposed(Tape& tape, ValueId x) {
  Ints order(tape.shapeOf(x).size());
  std::iota(order.begin(), order.end(), 0);
  std::iter_swap(order.end() - 2, order.end() - 1);
  return tape.transpose(x, order);
}

/// A convolution's window with its padding spelt out.
class ConvolutionWindow {
 public:
  ConvolutionWindow(const Backward& b, bool isTransposed) : groups_(b.call.integer("group")) {
    const Shape weight = b.shapeOf(1);
    window_ = (isTransposed ? transposedWindow : slidingWindow)(b.call, toDims(b.shapeOf(0)),
                                                                {weight.begin() + 2, weight.end()});
  }

  std::vector<Attribute> attributes() const {
    Ints kernel;
    Ints strides;
    Ints dilations;
    Ints pads(2 * window_.size());
    for (std::size_t index = 0; index < window_.size(); ++index) {
      const WindowAxis& axis = window_[index];
      kernel.push_back(axis.kernel);
      strides.push_back(axis.stride);
      dilations.push_back(axis.dilation);
      pads[index] = *axis.padBefore.number();
      pads[window_.size() + index] = *axis.padAfter.number();
    }
    return {{"dilations", dilations},
            {"group", groups_},
            {"kernel_shape", kernel},
            {"pads", pads},
            {"strides", strides}};
  }

  /// The window of the Conv that passes gradients back; nothing if that takes a ConvTranspose.
  std::optional<ConvolutionWindow> reversed() const {
    ConvolutionWindow result = *this;
    for (WindowAxis& axis : result.window_) {
      axis.padBefore = axis.span() - 1 - axis.padBefore;
      axis.padAfter = axis.span() - 1 - axis.padAfter;
      if (axis.stride != 1 || !axis.padBefore.isAtLeast(0) || !axis.padAfter.isAtLeast(0))
        return std::nullopt;
    }
    return result;
  }

  /// The elements at the end of each axis that no window reached.
  Ints remainders(const Shape& x) const {
    Ints result;
    for (const WindowAxis& axis : window_)
      result.push_back(*(axis.padBefore + x[result.size() + 2] + axis.padAfter - axis.span()).number() %
                       axis.stride);
    return result;
  }

 private:
  std::int64_t groups_;
  Window window_;
};

}  // namespace

ValueId gradients::gemm(const Backward& b) {
  const bool flipsA = b.call.flag("transA");
  const bool flipsB = b.call.flag("transB");
  const float alpha = b.call.real("alpha");
  if (b.input == 2) return b.tape.times(b.tape.sumTo(b.dy(), b.shapeOf(2)), b.call.real("beta"));
  if (b.input == 0) {
    return flipsA ? addGemm(b.tape, b.x(1), flipsB, b.dy(), true, alpha)
                  : addGemm(b.tape, b.dy(), false, b.x(1), !flipsB, alpha);
  }
  return flipsB ? addGemm(b.tape, b.dy(), true, b.x(0), flipsA, alpha)
                : addGemm(b.tape, b.x(0), !flipsA, b.dy(), false, alpha);
}

ValueId gradients::matMul(const Backward& b) {
  Tape& tape = b.tape;
  Shape left = b.shapeOf(0);
  Shape right = b.shapeOf(1);
  Shape result = tape.shapeOf(b.y());
  // A vector is a matrix of one column on the right, and of one row on the left.
  if (right.size() == 1) {
    right.push_back(1);
    result.push_back(1);
  }
  if (left.size() == 1) {
    left.insert(left.begin(), 1);
    result.insert(result.end() - 1, 1);
  }
  const ValueId second = tape.reshape(b.x(1), right);
  if (right.size() == 2) {
    const std::int64_t rows = elementCount(std::span(left).first(left.size() - 1));
    const ValueId dy = tape.reshape(b.dy(), {rows, right[1]});
    return tape.reshape(b.input == 0 ? addGemm(tape, dy, false, second, true)
                                     : addGemm(tape, tape.reshape(b.x(0), {rows, right[0]}), true, dy, false),
                        b.wantedShape());
  }
  const ValueId dy = tape.reshape(b.dy(), result);
  const ValueId broadcast = b.input == 0
                                ? b("MatMul", {dy, withMatricesTransposed(tape, second)})
                                : b("MatMul", {withMatricesTransposed(tape, tape.reshape(b.x(0), left)), dy});
  return tape.reshape(tape.sumTo(broadcast, b.input == 0 ? left : right), b.wantedShape());
}

/// Swaps the wanted operand's term with the result's.
ValueId gradients::einsum(const Backward& b) {
  std::string equation = b.call.required<std::string>("equation");
  std::erase(equation, ' ');
  const std::size_t comma = equation.find(',');
  const std::size_t arrow = equation.find("->");
  if (b.call.inputCount() != 2 || arrow == std::string::npos)
    failUnsupported("it takes two operands and a stated result");
  const std::array terms{equation.substr(0, comma), equation.substr(comma + 1, arrow - comma - 1)};
  const std::string& own = terms.at(b.input);
  const std::string others = equation.substr(arrow + 2) + ',' + terms.at(1 - b.input);
  for (const char label : own) {
    if (others.find(label) == std::string::npos || (label != '.' && std::ranges::count(own, label) > 1))
      failUnsupported("diagonals and sums within one operand are not supported");
  }
  return b("Einsum", {b.dy(), b.x(1 - b.input)}, {{"equation", others + "->" + own}});
}

ValueId gradients::conv(const Backward& b) {
  const ConvolutionWindow window(b, false);
  if (b.input > 0)
    return b.tape.addWithOutputs(
        2, b.tape.draft("ConvFilterGrad", {b.dy(), b.x()}, window.attributes()))[b.input - 1];
  if (const std::optional<ConvolutionWindow> reversed = window.reversed()) {
    const ValueId flipped = b("FlipFilters", {b.x(1)}, {{"group", b.call.integer("group")}});
    return b("Conv", {b.dy(), flipped}, reversed->attributes());
  }
  std::vector<Attribute> attributes = window.attributes();
  attributes.push_back({"output_padding", window.remainders(b.shapeOf(0))});
  return b("ConvTranspose", {b.dy(), b.x(1)}, std::move(attributes));
}

ValueId gradients::convTranspose(const Backward& b) {
  const ConvolutionWindow window(b, true);
  if (b.input == 1) return b("ConvFilterGrad", {b.x(), b.dy()}, window.attributes());
  if (b.input == 0) {
    const ValueId dx = b("Conv", {b.dy(), b.x(1)}, window.attributes());
    if (b.tape.shapeOf(dx) != b.wantedShape())
      failUnsupported("output padding beyond the stride is not supported");
    return dx;
  }
  Shape channels(b.shapeOf(0).size() - 1, 1);
  channels.front() = b.wantedShape().front();
  return b.tape.reshape(b.tape.sumTo(b.dy(), channels), b.wantedShape());
}

ValueId gradients::averagePool(const Backward& b) {
  std::vector<Attribute> attributes = b.node().attributes;
  attributes.push_back({"shape", b.wantedShape()});
  return b("AveragePoolGrad", {b.dy()}, std::move(attributes));
}

}  // namespace gw

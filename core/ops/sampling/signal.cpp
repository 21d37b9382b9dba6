#include <complex>

#include <unsupported/Eigen/FFT>

#include "core/ops/families.h"
#include "core/ops/inference.h"
#include "core/ops/support/compose.h"
#include "core/ops/support/numeric.h"

namespace gw {
namespace {

Dim scalarOf(const Call& op, int input) {
  const std::optional<Dims> elements = op.elements(input);
  return elements && elements->size() == 1 ? elements->front() : Dim();
}

Dim binsOf(const Call& op, const Dim& length) {
  return op.flag("onesided") ? floorDiv(length, 2) + 1 : length;
}

std::optional<std::int64_t> dftAxis(const Call& op, std::int64_t rank) {
  const Dim axis = op.opset() < 20 ? Dim(op.integer("axis")) : (op.has(2) ? scalarOf(op, 2) : Dim(-2));
  if (axis.number() && normalizeAxis(*axis.number(), rank) == rank - 1)
    fail("the last axis holds the real and imaginary parts");
  return axis.number() ? std::optional(normalizeAxis(*axis.number(), rank)) : std::nullopt;
}

void inferDft(Inference& op) {
  if (op.flag("inverse") && op.flag("onesided")) failUnsupported("a one-sided inverse is not supported");
  const Dims* x = op.shapeOfRank(0, 2);
  const std::optional<std::int64_t> axis = x ? dftAxis(op, std::ssize(*x)) : std::nullopt;
  if (!axis) return;
  Dims shape = *x;
  shape[*axis] = binsOf(op, op.has(1) ? scalarOf(op, 1) : shape[*axis]);
  shape.back() = 2;
  op.setShape(0, std::move(shape));
}

Step dft(const Preparation& node) {
  const Shape shape = node.sizes(0);
  const std::int64_t axis = *dftAxis(node, node.rank());
  const std::int64_t parts = shape.back();
  const AxisSplit split = splitAt({shape.begin(), shape.end() - 1}, axis);
  const std::int64_t length = node.has(1) ? *scalarOf(node, 1).number() : split.size;
  if (parts < 1 || parts > 2 || length < 1) fail("the input {} is not a signal", formatShape(shape));
  const bool isInverse = node.flag("inverse");
  return [=](Execution& op) {
    const Tensor& y = op.output();
    if (y.count() == 0) return;
    const Widened<double> in(op.input(0));
    Eigen::FFT<double> fft;
    std::vector<std::complex<double>> signal(length);
    std::vector<std::complex<double>> spectrum;
    fillAs<double>(y, [&](double* out) {
      for (std::int64_t lane = 0; lane < split.outer * split.inner; ++lane) {
        const auto offset = [&](std::int64_t index, std::int64_t size) {
          return (lane / split.inner * size + index) * split.inner + lane % split.inner;
        };
        for (std::int64_t index = 0; index < std::min(length, split.size); ++index) {
          const double* sample = in.data() + offset(index, split.size) * parts;
          signal[index] = {sample[0], parts == 2 ? sample[1] : 0};
        }
        spectrum = signal;
        if (length > 1) isInverse ? fft.inv(spectrum, signal) : fft.fwd(spectrum, signal);
        for (std::int64_t bin = 0; bin < y.shape()[axis]; ++bin) {
          out[2 * offset(bin, y.shape()[axis])] = spectrum[bin].real();
          out[2 * offset(bin, y.shape()[axis]) + 1] = spectrum[bin].imag();
        }
      }
    });
  };
}

Dim frameLengthOf(const Call& op) {
  if (op.has(3)) return scalarOf(op, 3);
  return op.has(2) && op.shapeOfRank(2, 1, 1) ? op.shape(2)->front() : Dim();
}

void inferStft(Inference& op) {
  const Dims x = op.shapeOfRank(0, 2, 3) ? *op.shape(0) : Dims(2);
  op.setShape(
      0, {x[0], floorDiv(x[1] - frameLengthOf(op), scalarOf(op, 1)) + 1, binsOf(op, frameLengthOf(op)), 2});
}

Step stft(const Preparation& node) {
  const Shape shape = node.outputShape();
  const std::int64_t frameLength = *frameLengthOf(node).number();
  const std::int64_t frameStep = *scalarOf(node, 1).number();
  if (frameStep <= 0) fail("the frame step must be positive");
  const std::int64_t onesided = node.integer("onesided");
  return [=](Execution& op) {
    const Compose compose(op);
    const Tensor x = compose.input(0);
    const std::int64_t parts = x.rank() == 3 ? x.shape()[2] : 1;
    Tensor frames = Tensor::allocate(x.type(), {shape[0], shape[1], frameLength, parts});
    const std::int64_t step = std::min(frameStep, x.shape()[1]) * parts;
    copyStrided(x, 0, {x.shape()[1] * parts, step, parts, 1}, frames.shape(), frames);
    if (op.has(2)) frames = compose("Mul", {frames, alongAxis(compose.input(2), 2, 4)});
    compose.finish(0, compose("DFT", {frames}, {{"onesided", onesided}}));
  };
}

}  // namespace

void addSignal(OperatorRegistry& ops) {
  const Family family{ops, {.bases = {&classes::kOperator}}};
  family.add("DFT", {17, 20},
             {.inputs = "x length? axis?",
              .attributes = "inverse onesided = 0, axis = 1 before 20",
              .shapeRule = inferDft,
              .kernel = dft});
  family.add("STFT", {17},
             {.inputs = "x step window? length?",
              .attributes = "onesided = 1",
              .shapeRule = inferStft,
              .kernel = stft});
}

}  // namespace gw

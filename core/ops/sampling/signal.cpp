#include <complex>
#include <numbers>

#include <unsupported/Eigen/FFT>

#include "core/ops/families.h"
#include "core/ops/inference.h"
#include "core/ops/support/compose.h"
#include "core/ops/support/numeric.h"
#include "core/ops/upgrades/steps.h"

namespace gw {
namespace {

Dim binsOf(const Call& op, const Dim& length) {
  return op.flag("onesided") ? floorDiv(length, 2) + 1 : length;
}

std::optional<std::int64_t> dftAxis(const Call& op, std::int64_t rank) {
  const Dim axis = op.opset() < 20 ? Dim(op.integer("axis")) : (op.has(2) ? op.soleElement(2) : Dim(-2));
  if (axis.number() && normalizeAxis(*axis.number(), rank) == rank - 1)
    fail("the last axis holds the real and imaginary parts");
  return axis.number() ? std::optional(normalizeAxis(*axis.number(), rank)) : std::nullopt;
}

/// Its input is then one half of a spectrum.
bool givesRealSignal(const Call& op) {
  return op.flag("inverse") && op.flag("onesided");
}

Dim lengthOf(const Call& op, const Dim& size) {
  if (op.has(1)) return op.soleElement(1);
  return givesRealSignal(op) ? (size - 1) * 2 : size;
}

void inferDft(Inference& op) {
  const Dims* x = op.shapeOfRank(0, 2);
  const std::optional<std::int64_t> axis = x ? dftAxis(op, std::ssize(*x)) : std::nullopt;
  if (!axis) return;
  Dims shape = *x;
  shape[*axis] = givesRealSignal(op) ? lengthOf(op, shape[*axis]) : binsOf(op, lengthOf(op, shape[*axis]));
  shape.back() = givesRealSignal(op) ? 1 : 2;
  op.setShape(0, std::move(shape));
}

Step dft(const Preparation& node) {
  const Shape shape = node.sizes(0);
  const std::int64_t axis = *dftAxis(node, node.rank());
  const std::int64_t parts = shape.back();
  const AxisSplit split = splitAt({shape.begin(), shape.end() - 1}, axis);
  const std::int64_t length = lengthOf(node, split.size).number().value_or(0);
  const bool isReal = givesRealSignal(node);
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
        for (std::int64_t bin = length / 2 + 1; isReal && bin < length; ++bin)
          signal[bin] = std::conj(signal[length - bin]);
        spectrum = signal;
        if (length > 1) isInverse ? fft.inv(spectrum, signal) : fft.fwd(spectrum, signal);
        for (std::int64_t bin = 0; bin < y.shape()[axis]; ++bin) {
          out[(isReal ? 1 : 2) * offset(bin, y.shape()[axis])] = spectrum[bin].real();
          if (!isReal) out[2 * offset(bin, y.shape()[axis]) + 1] = spectrum[bin].imag();
        }
      }
    });
  };
}

Dim frameLengthOf(const Call& op) {
  if (op.has(3)) return op.soleElement(3);
  return op.has(2) && op.shapeOfRank(2, 1, 1) ? op.shape(2)->front() : Dim();
}

void inferStft(Inference& op) {
  const Dims x = op.shapeOfRank(0, 2, 3) ? *op.shape(0) : Dims(2);
  op.setShape(
      0, {x[0], floorDiv(x[1] - frameLengthOf(op), op.soleElement(1)) + 1, binsOf(op, frameLengthOf(op)), 2});
}

Step stft(const Preparation& node) {
  const Shape& shape = node.outputShape();
  const std::int64_t frameLength = *frameLengthOf(node).number();
  const std::int64_t frameStep = *node.soleElement(1).number();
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

/// A sum of cosines of 0, 1 and 2 turns over the window.
Step cosineWindow(const Preparation& node, std::array<double, 3> weights) {
  return [=, isPeriodic = node.flag("periodic")](Execution& op) {
    const std::int64_t size = op.outputShape()[0];
    fillAs<double>(op.output(), [&](double* y) {
      for (std::int64_t index = 0; index < size; ++index) {
        const double angle = 2 * std::numbers::pi * static_cast<double>(index) /
                             static_cast<double>(isPeriodic ? size : size - 1);
        y[index] = weights[0] - weights[1] * std::cos(angle) + weights[2] * std::cos(2 * angle);
      }
    });
  };
}

void melWeights(Execution& op) {
  const std::int64_t bins = op.outputShape()[0];
  const std::int64_t bands = op.outputShape()[1];
  const auto melOf = [&](int input) { return 2595 * std::log10(1 + toScalar(op.input(input)) / 700); };
  const auto edge = [&](std::int64_t index) {
    const double mel =
        melOf(3) + static_cast<double>(index) * (melOf(4) - melOf(3)) / static_cast<double>(bands + 2);
    const double bin = std::floor((toScalar(op.input(1)) + 1) * 700 * (std::pow(10, mel / 2595) - 1) /
                                  toScalar(op.input(2)));
    if (std::isnan(bin) || bin < 0 || bin >= static_cast<double>(bins))
      fail("its band lies outside the spectrum");
    return static_cast<std::int64_t>(bin);
  };
  fillAs<double>(op.output(), [&](double* y) {
    std::fill_n(y, bins * bands, 0);
    for (std::int64_t band = 0; band < bands; ++band) {
      const std::int64_t center = edge(band + 1);
      for (std::int64_t bin = edge(band); bin <= std::max(center, edge(band + 2) - 1); ++bin) {
        const std::int64_t foot = edge(bin < center ? band : band + 2);
        y[bin * bands + band] =
            bin == center ? 1 : static_cast<double>(bin - foot) / static_cast<double>(center - foot);
      }
    }
  });
}

}  // namespace

void addSignal(OperatorRegistry& ops) {
  const Family family{ops, {.bases = {&classes::kOperator}}};
  family.add("DFT", {17, 20},
             {.inputs = "x length? axis?",
              .attributes = "inverse onesided = 0, axis = 1 before 20",
              .shapeRule = inferDft,
              .kernel = dft,
              .upgrade = upgrades::dft});
  family.add("STFT", {17},
             {.inputs = "x step window? length?",
              .attributes = "onesided = 1",
              .shapeRule = inferStft,
              .kernel = stft});

  const Family tables{ops, {.bases = {&classes::kGenerator}, .attributes = "output_datatype = 1"}};
  const auto ofShape = [](Inference& op, const Dims& shape) {
    op.set(0, {static_cast<ElementType>(op.integer("output_datatype")), shape});
  };
  const auto addWindow = [&](const char* name, std::array<double, 3> weights) {
    tables.add(name, {17},
               {.inputs = "size",
                .attributes = "periodic = 1",
                .shapeRule = [=](Inference& op) { ofShape(op, {op.soleElement(0)}); },
                .kernel = [=](const Preparation& node) { return cosineWindow(node, weights); }});
  };
  addWindow("HannWindow", {0.5, 0.5, 0});
  addWindow("HammingWindow", {25.0 / 46, 21.0 / 46, 0});
  addWindow("BlackmanWindow", {0.42, 0.5, 0.08});
  tables.add(
      "MelWeightMatrix", {17},
      {.inputs = "bands length rate lowest highest",
       .shapeRule =
           [=](Inference& op) { ofShape(op, {floorDiv(op.soleElement(1), 2) + 1, op.soleElement(0)}); },
       .kernel = melWeights});
}

}  // namespace gw

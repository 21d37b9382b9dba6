#include <cmath>
#include <limits>
#include <numeric>

#include "core/ops/families.h"
#include "core/ops/gradients/rules.h"
#include "core/ops/inference.h"
#include "core/ops/support/compose.h"
#include "core/ops/support/vectorized.h"
#include "core/ops/upgrades/steps.h"

namespace gw {
namespace {

using namespace classes;

template <class T>
kernels::Moments momentsOf(const T* x, std::int64_t count, bool centers, double epsilon) {
  if constexpr (std::is_same_v<T, float>) return kernels::gwMoments(x, count, centers, epsilon);
  const double mean = centers ? sumOf(x, count) / static_cast<double>(count) : 0;
  const double squares = std::accumulate(
      x, x + count, 0.0, [=](double sum, double value) { return sum + (value - mean) * (value - mean); });
  return {mean, 1 / std::sqrt(squares / static_cast<double>(count) + epsilon)};
}

struct Statistics {
  std::vector<double> means;
  std::vector<double> inverseDeviations;
};

/// Brings each of `rows` equal parts to unit deviation, and to zero mean if it `centers`. `y` may be `x`.
Statistics standardize(const Tensor& x, const Tensor& y, std::int64_t rows, double epsilon,
                       bool centers = true) {
  Statistics result;
  visitFloating(x.type(), [&]<class T>(T) {
    fillAs<T>(y, [&](T* out) {
      const std::int64_t length = x.count() / rows;
      for (std::int64_t row = 0; row < rows; ++row, out += length) {
        const T* in = x.values<T>().data() + row * length;
        const auto [mean, inverseDeviation] = momentsOf(in, length, centers, epsilon);
        // In two steps, since a mean far above the deviation would otherwise cancel digits.
        scaleAndShift<T>(in, 1, static_cast<T>(-mean), out, length);
        scaleAndShift<T>(out, static_cast<T>(inverseDeviation), 0, out, length);
        result.means.push_back(mean);
        result.inverseDeviations.push_back(inverseDeviation);
      }
    });
  });
  // Empty rows have no statistics.
  result.means.resize(rows, std::numeric_limits<double>::quiet_NaN());
  result.inverseDeviations.resize(rows, std::numeric_limits<double>::quiet_NaN());
  return result;
}

/// The output itself, unless it is narrower than the type that `x` is computed in.
Tensor workingCopyOf(Execution& op, const Tensor& x) {
  return op.outputType() == x.type() ? op.output() : Tensor::allocate(x.type(), x.shape());
}

void applyScaleAndShift(const Tensor& y, const Tensor& scale, const Tensor& shift) {
  const auto apply = [&](kernels::Binary vector, const auto& plain, const Tensor& operand) {
    if (y.type() == ElementType::Float32) return mapVectorized(vector, y, convert(operand, y.type()), y);
    mapBinary(y, convert(operand, y.type()), y, plain);
  };
  apply(kernels::Binary::Multiply, kTimes, scale);
  if (isPresent(shift)) apply(kernels::Binary::Add, kPlus, shift);
}

void inferLayerNorm(Inference& op) {
  sameShapeAsInput(op);
  for (const int output : {1, 2}) {
    op.setType(output, static_cast<ElementType>(op.integer("stash_type")));
    if (!op.shape(0)) continue;
    Dims shape = *op.shape(0);
    std::fill(shape.begin() + op.axis(std::ssize(shape)), shape.end(), 1);
    op.setShape(output, std::move(shape));
  }
}

Step layerNorm(const Preparation& node, bool centers) {
  const std::int64_t rows = node.splitAtAxis().outer;
  const double epsilon = node.real("epsilon");
  return [=](Execution& op) {
    const Compose compose(op);
    const Tensor x = compose.input(0);
    const Tensor y = workingCopyOf(op, x);
    const Statistics result = standardize(x, y, rows, epsilon, centers);
    applyScaleAndShift(y, compose.input(1), compose.input(2));
    compose.finish(0, y);
    compose.finish(1, Tensor::list(result.means));
    compose.finish(2, Tensor::list(result.inverseDeviations));
  };
}

void inferChannelNorm(Inference& op) {
  op.setShape(0, op.shapeOfRank(0, 2));
}

Step groupNorm(const Preparation& node, std::int64_t groups) {
  const AxisSplit split = splitAt(node.sizes(0), 1);

  if (groups < 1 || split.size % groups != 0) fail("{} channels do not make {} groups", split.size, groups);
  // Until opset 21, GroupNormalization's scale and bias were per group.
  const std::int64_t parts = node.opset() < 21 ? groups : split.size;
  const double epsilon = node.real("epsilon");
  return [=](Execution& op) {
    const Compose compose(op);
    const Tensor x = compose.input(0);
    const Tensor y = workingCopyOf(op, x);
    standardize(x, y, split.outer * groups, epsilon);
    applyScaleAndShift(
        y.reshaped({split.outer, parts, split.size / std::max<std::int64_t>(parts, 1) * split.inner}),
        compose.input(1).reshaped({parts, 1}), compose.input(2).reshaped({parts, 1}));
    compose.finish(0, y);
  };
}

void inferBatchNorm(Inference& op) {
  op.setShape(0, op.shapeOfRank(0, 1));
  for (int output = 1; output < op.outputCount(); ++output) op.set(output, {op.type(3), op.facts(3).shape});
}

Step batchNorm(const Preparation& node) {
  if (!node.flag("spatial")) failUnsupported("spatial = 0 is not supported");
  const bool isTraining = node.flag("training_mode");
  const double momentum = node.real("momentum");
  const double epsilon = node.real("epsilon");
  return [=](Execution& op) {
    const Compose compose(op);
    const Tensor x = compose.input(0);
    const AxisSplit split = x.rank() > 1 ? splitAt(x.shape(), 1) : AxisSplit{x.count(), 1, 1};
    const auto channelsOf = [&](int input) {
      return toVector<double>(op.input(input).reshaped({split.size}));
    };
    const std::vector<double> scales = channelsOf(1);
    const std::vector<double> shifts = channelsOf(2);
    std::vector<double> means = channelsOf(3);
    std::vector<double> variances = channelsOf(4);
    if (isTraining) {
      const Tensor byChannel = transposed(x.reshaped({split.outer, split.size, split.inner}), {1, 0, 2});
      const Statistics batch = standardize(byChannel, Tensor::allocate(x.type(), x.shape()), split.size, 0);
      const auto blend = [=](double running, double now) {
        return running * momentum + now * (1 - momentum);
      };
      std::vector<double> runningMeans = std::exchange(means, batch.means);
      std::vector<double> runningVariances = variances;
      std::ranges::transform(batch.inverseDeviations, variances.begin(),
                             [](double inverse) { return 1 / (inverse * inverse); });
      std::ranges::transform(runningMeans, means, runningMeans.begin(), blend);
      std::ranges::transform(runningVariances, variances, runningVariances.begin(), blend);
      compose.finish(1, Tensor::list(runningMeans));
      compose.finish(2, Tensor::list(runningVariances));
    }
    visitFloating(x.type(), [&]<class T>(T) {
      fillAs<T>(op.output(), [&](T* y) {
        for (std::int64_t plane = 0; plane < split.outer * split.size; ++plane) {
          const std::int64_t channel = plane % split.size;
          const double factor = scales[channel] / std::sqrt(variances[channel] + epsilon);
          scaleAndShift(x.values<T>().data() + plane * split.inner, static_cast<T>(factor),
                        static_cast<T>(shifts[channel] - means[channel] * factor), y + plane * split.inner,
                        split.inner);
        }
      });
    });
  };
}

Step meanVarianceNorm(const Preparation& node) {
  const Tensor axes = Tensor::list(node.list("axes"));
  return [=](Execution& op) {
    const Compose compose(op);
    const Tensor x = compose.input(0);
    const Tensor centered = compose("Sub", {x, compose("ReduceMean", {x, axes})});
    const Tensor deviation =
        compose("Sqrt", {compose("ReduceMean", {compose("Mul", {centered, centered}), axes})});
    compose.finish(0, compose("Div", {centered, compose("Add", {deviation, scalarLike(x, 1e-9)})}));
  };
}

Step lpNorm(const Preparation& node) {
  const AxisSplit split = node.splitAtAxis();
  const auto p = static_cast<double>(node.integer("p"));
  return [=](Execution& op) {
    mapLanes<double, double>(op.input(0), split, op.output(), [&](const double* x, double* y) {
      const double norm =
          std::pow(std::accumulate(x, x + split.size, 0.0,
                                   [=](double sum, double v) { return sum + std::pow(std::abs(v), p); }),
                   1 / p);
      std::transform(x, x + split.size, y, [=](double value) { return norm == 0 ? 0 : value / norm; });
    });
  };
}

Step localResponseNorm(const Preparation& node) {
  const AxisSplit split = splitAt(node.sizes(0), 1);
  const std::int64_t size = node.integer("size");
  if (size < 1) fail("size is {}", size);
  const double factor = node.real("alpha") / static_cast<double>(size);
  const double bias = node.real("bias");
  const double beta = node.real("beta");
  return [=](Execution& op) {
    mapLanes<double, double>(op.input(0), split, op.output(), [&](const double* x, double* y) {
      for (std::int64_t channel = 0; channel < split.size; ++channel) {
        const double* first = x + std::max<std::int64_t>(channel - (size - 1) / 2, 0);
        const double squares =
            std::inner_product(first, x + std::min(channel + size / 2 + 1, split.size), first, 0.0);
        y[channel] = x[channel] / std::pow(bias + factor * squares, beta);
      }
    });
  };
}

/// Before opset 13 these operators worked on everything from the axis on.
template <class Lane>
Kernel softmaxLike(Lane lane) {
  return [lane](const Preparation& node) -> Step {
    AxisSplit split = node.splitAtAxis();
    if (node.opset() < 13) split.size *= std::exchange(split.inner, 1);
    return [=](Execution& op) {
      visitFloating(op.type(0), [&]<class T>(T) {
        mapLanes<T, T>(op.input(0), split, op.output(), [&](const T* x, T* y) { lane(x, y, split.size); });
      });
    };
  };
}

constexpr auto kLogSoftmax = []<class T>(const T* x, T* y, std::int64_t size) {
  const T largest = *std::max_element(x, x + size);
  const double sum = std::accumulate(
      x, x + size, 0.0, [=](double total, T value) { return total + std::exp(value - largest); });
  std::transform(x, x + size, y, [largest, logarithm = static_cast<T>(std::log(sum))](T value) {
    return value - largest - logarithm;
  });
};

constexpr auto kSoftmax = []<class T>(const T* x, T* y, std::int64_t size) {
  if constexpr (std::is_same_v<T, float>) {
    kernels::gwSoftmax(x, y, size);
  } else {
    kLogSoftmax(x, y, size);
    std::transform(y, y + size, y, [](T value) { return std::exp(value); });
  }
};

constexpr auto kHardmax = []<class T>(const T* x, T* y, std::int64_t size) {
  std::fill_n(y, size, 0);
  y[std::max_element(x, x + size) - x] = 1;
};

}  // namespace

void addNormalization(OperatorRegistry& ops) {
  const Family scaling{ops,
                       {.bases = {&kNormalization},
                        .inputs = "x scale bias",
                        .attributes = "epsilon = 1e-5",
                        .shapeRule = inferChannelNorm,
                        .inPlaceInputs = 1,
                        .gradient = {gradients::groupNorm, 3}}};
  scaling.add("BatchNormalization", {7, 9, 14, 15},
              {.inputs = "x scale bias mean var",
               .attributes = "momentum = 0.9, spatial = 1 before 9, training_mode = 0 since 14",
               .shapeRule = inferBatchNorm,
               .flops = flops::perResult<2>,
               .kernel = batchNorm,
               .gradient = {gradients::batchNorm, 3},
               .upgrade = upgrades::batchNorm});
  for (const int version : {1, 17}) {
    scaling.add("LayerNormalization", {version},
                {.inputs = "x scale bias?",
                 .attributes = "axis = -1, stash_type = 1",
                 .shapeRule = inferLayerNorm,
                 .kernel = [](const Preparation& node) { return layerNorm(node, true); },
                 .gradient = {gradients::layerNorm, 3},
                 .isRuntimeSpecific = version == 1});
  }
  for (const auto& [name, version] :
       {std::pair("SimplifiedLayerNormalization", 1), {"RMSNormalization", 23}}) {
    scaling.add(name, {version},
                {.inputs = "x scale",
                 .attributes = "axis = -1, stash_type = 1",
                 .shapeRule = [](Inference& op) { op.set(0, {op.type(1), op.facts(0).shape}); },
                 .kernel = [](const Preparation& node) { return layerNorm(node, false); },
                 .gradient = {gradients::layerNorm, 3},
                 .isRuntimeSpecific = version == 1});
  }
  scaling.add("InstanceNormalization", {6, 22},
              {.kernel = [](const Preparation& node) { return groupNorm(node, node.sizes(0)[1]); }});
  scaling.add("GroupNormalization", {18, 21},
              {.attributes = "num_groups: int, stash_type = 1 since 21",
               .kernel = [](const Preparation& node) { return groupNorm(node, node.integer("num_groups")); },
               .upgrade = upgrades::groupNorm});

  Family plain{ops, {.bases = {&kNormalization}, .inputs = "x", .shapeRule = sameShapeAsInput}};
  plain.add("MeanVarianceNormalization", {9, 13},
            {.attributes = "axes = [0;2;3]", .kernel = meanVarianceNorm});
  plain.add("LpNormalization", {1, 22}, {.attributes = "axis = -1, p = 2", .kernel = lpNorm});
  plain.add("LRN", {1, 13},
            {.attributes = "size: int, alpha = 1e-4, beta = 0.75, bias = 1.0",
             .shapeRule = inferChannelNorm,
             .kernel = localResponseNorm});
  plain.shared.attributes = "axis = 1 before 13, axis = -1 since 13";
  plain.add("Hardmax", {1, 11, 13}, {.kernel = softmaxLike(kHardmax), .upgrade = upgrades::softmax});
  plain.shared.inPlaceInputs = 1;
  plain.add(
      "Softmax", {1, 11, 13},
      {.kernel = softmaxLike(kSoftmax), .gradient = {gradients::softmax}, .upgrade = upgrades::softmax});
  plain.add("LogSoftmax", {1, 11, 13},
            {.kernel = softmaxLike(kLogSoftmax),
             .gradient = {gradients::logSoftmax},
             .upgrade = upgrades::softmax});
}

}  // namespace gw

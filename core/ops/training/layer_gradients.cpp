#include <numeric>

#include "core/base/parallel.h"
#include "core/base/random.h"
#include "core/ops/families.h"
#include "core/ops/gradients/rules.h"
#include "core/ops/inference.h"
#include "core/ops/support/vectorized.h"
#include "core/ops/training_domain.h"
#include "core/ops/windows/direct_convolution.h"
#include "core/ops/windows/pool_window.h"
#include "core/ops/windows/window_scan.h"

namespace gw {
namespace {

const float* floatsIn(const Execution& op, int input) {
  return op.input(input).values<float>().data();
}

float* floatsOut(Execution& op, int output = 0) {
  return op.output(output).writable<float>().data();
}

void inferStatedShape(Inference& op) {
  op.setShape(0, toDims(op.required<Ints>("shape")));
}

void requireShape(const Call& op, int input, const Dims& expected) {
  const Dims* given =
      op.shapeOfRank(input, static_cast<int>(expected.size()), static_cast<int>(expected.size()));
  for (std::size_t axis = 0; given && axis < expected.size(); ++axis)
    unify((*given)[axis], expected[axis], "the gradient's size and the result's");
}

/// Undoes a broadcast.
Step sumTo(const Preparation& node) {
  const Shape shape = node.sizes(0);
  if (broadcastShapes(toDims(node.outputShape()), *node.shape(0)) != *node.shape(0))
    fail("{} cannot be summed to {}", formatShape(shape), formatShape(node.outputShape()));
  const Ints strides = broadcastStrides(node.outputShape(), shape);
  return [=](Execution& op) {
    const float* x = floatsIn(op, 0);
    float* y = floatsOut(op);
    std::fill_n(y, op.output().count(), 0);
    forEachRun<1>(shape, {strides}, [&](const Run<1> run) {
      float* sums = y + run.source[0];
      if (run.step[0] == 0) {
        *sums += kernels::gwSum(x + run.target, run.count);
      } else {
        kernels::gwMapBinary(kernels::Binary::Add, sums, 1, x + run.target, 1, sums, run.count);
      }
    });
  };
}

/// Undoes a Gather along the middle axis of "shape".
Step gatherGradient(const Preparation& node) {
  const AxisSplit split = splitAt(node.outputShape(), node.axis(std::ssize(node.outputShape())));
  return [=](Execution& op) {
    const auto [outer, size, inner] = split;
    const Ints indices = toVector<std::int64_t>(op.input(1));
    if (op.input(0).count() != outer * std::ssize(indices) * inner)
      fail("the gradient does not match the indices");
    const float* dy = floatsIn(op, 0);
    float* dx = floatsOut(op);
    std::fill_n(dx, op.output().count(), 0);
    for (std::int64_t block = 0; block < outer; ++block) {
      for (const std::int64_t index : indices) {
        if (index < -size || index >= size) fail("the index {} is out of range", index);
        float* sums = dx + (block * size + (index < 0 ? index + size : index)) * inner;
        std::transform(sums, sums + inner, dy, sums, std::plus<>());
        dy += inner;
      }
    }
  };
}

/// Numbers the elements of a tensor from 1. Moved as that tensor was, they tell where each element came from.
void numberElements(Execution& op) {
  const std::span<double> numbers = op.output().writable<double>();
  std::iota(numbers.begin(), numbers.end(), 1.0);
}

/// Sends each gradient back to the element with that number. Zero stands for none.
void sumByNumber(Execution& op) {
  const std::span<const double> numbers = op.input(1).values<double>();
  if (std::ssize(numbers) != op.input(0).count()) fail("the gradient does not match the numbers");
  const float* dy = floatsIn(op, 0);
  const std::span<float> dx = op.output().writable<float>();
  std::ranges::fill(dx, 0.0F);
  for (std::size_t index = 0; index < numbers.size(); ++index) {
    if (numbers[index] >= 1 && numbers[index] <= static_cast<double>(dx.size()))
      dx[static_cast<std::size_t>(numbers[index]) - 1] += dy[index];
  }
}

Window windowOver(const Call& op, const Dims& x) {
  return slidingWindow(op, x, op.required<Ints>("kernel_shape"));
}

void inferFilterGradient(Inference& op) {
  const Dims* dy = op.shapeOfRank(0, 3);
  const Dims* x = op.shapeOfRank(1, 3);
  if (!dy || !x) return;
  const std::int64_t groups = op.integer("group");
  if (groups < 1) fail("group is {}", groups);
  for (const Dim& channels : {(*x)[1], (*dy)[1]})
    unify(floorDiv(channels, groups) * groups, channels, "the channels and a multiple of group");
  requireShape(op, 0, windowedShape((*x)[0], (*dy)[1], windowOver(op, *x)));
  Dims shape = toDims(op.required<Ints>("kernel_shape"));
  shape.insert(shape.begin(), {(*dy)[1], floorDiv((*x)[1], groups)});
  op.setShape(0, std::move(shape));
  op.setShape(1, Dims{(*dy)[1]});
}

Step filterGradient(const Preparation& node) {
  const ConvolutionGeometry geometry{windowOver(node, *node.shape(1)), node.sizes(1), node.sizes(0),
                                     node.integer("group")};
  if (elementCount(geometry.x) == 0 || elementCount(geometry.y) == 0)
    failUnsupported("an empty convolution has no gradient");
  const int threads =
      node.threadsFor(elementCount(geometry.y) * (elementCount(node.outputShape()) / geometry.y[1]));
  return [=](Execution& op) {
    std::vector<float> unusedBias(geometry.y[1]);
    findFilterGradients(geometry, floatsIn(op, 1), floatsIn(op, 0), floatsOut(op),
                        op.wants(1) ? floatsOut(op, 1) : unusedBias.data(), threads);
  };
}

void inferFlippedFilters(Inference& op) {
  if (!op.shapeOfRank(0, 3)) return;
  const std::int64_t groups = op.integer("group");
  if (groups < 1) fail("group is {}", groups);
  Dims shape = *op.shape(0);
  shape[0] = shape[1] * groups;
  shape[1] = floorDiv(op.shape(0)->front(), groups);
  op.setShape(0, std::move(shape));
}

/// The filters with which a Conv of stride one passes gradients back.
void flipFilters(Execution& op) {
  const auto [filters, inputs, taps] = splitAt(op.input(0).shape(), 1);
  const std::int64_t outputs = op.outputShape()[1];
  if (op.output().count() != op.input(0).count()) fail("the filters do not divide into groups");
  const float* from = floatsIn(op, 0);
  float* flipped = floatsOut(op);
  for (std::int64_t filter = 0; filter < filters; ++filter) {
    for (std::int64_t input = 0; input < inputs; ++input, from += taps) {
      std::reverse_copy(from, from + taps,
                        flipped + ((filter / outputs * inputs + input) * outputs + filter % outputs) * taps);
    }
  }
}

void inferPoolGradient(Inference& op) {
  const Dims x = op.has(1) ? op.facts(1).shape.value_or(Dims()) : toDims(op.required<Ints>("shape"));
  if (x.size() < 3) return;
  requireShape(op, 0, windowedShape(x[0], x[1], windowOver(op, x)));
  op.setShape(0, x);
}

Step maxPoolGradient(const Preparation& node) {
  const Shape& shape = node.outputShape();
  const Window window = windowOver(node, toDims(shape));
  const WindowScan scan(window, node.sizes(0), shape);
  const int threads = node.threadsFor(16 * elementCount(node.sizes(0)) * scan.taps());
  return [=](Execution& op) {
    const float* dy = floatsIn(op, 0);
    float* dx = floatsOut(op);
    const std::optional<kernels::PairedPlanes> pairs = pairedPlanesOf(window, op.input(1));
    if (!pairs || op.input(0).count() * 4 != op.output().count()) std::fill_n(dx, op.output().count(), 0);
    if (pairs) return kernels::gwUnpoolPairs(&*pairs, dy, dx);
    parallelFor(shape[0] * shape[1], threads, [&](std::int64_t first, std::int64_t end) {
      Ints winners(scan.positionCount());
      for (std::int64_t plane = first; plane < end; ++plane) {
        const float* x = floatsIn(op, 1) + plane * scan.planeSize();
        std::ranges::fill(winners, -1);
        scan.forEach([&](std::int64_t position, std::int64_t source) {
          if (winners[position] < 0 || x[source] > x[winners[position]]) winners[position] = source;
        });
        for (std::int64_t position = 0; position < scan.positionCount(); ++position) {
          if (winners[position] >= 0)
            dx[plane * scan.planeSize() + winners[position]] += dy[plane * scan.positionCount() + position];
        }
      }
    });
  };
}

Step averagePoolGradient(const Preparation& node) {
  const Shape& shape = node.outputShape();
  const Window window = windowOver(node, toDims(shape));
  const WindowScan scan(window, node.sizes(0), shape);
  const std::vector<float> divisors = divisorsOf(node, window, shape, node.sizes(0));
  return [=](Execution& op) {
    const float* dy = floatsIn(op, 0);
    float* dx = floatsOut(op);
    std::fill_n(dx, op.output().count(), 0);
    for (std::int64_t plane = 0; plane < shape[0] * shape[1];
         ++plane, dx += scan.planeSize(), dy += scan.positionCount())
      scan.forEach([&](std::int64_t position, std::int64_t source) {
        dx[source] += dy[position] / divisors[position];
      });
  };
}

void inferStandardizeGradient(Inference& op) {
  const Dims* rows = op.shapeOfRank(1, 2, 2);
  if (rows) requireShape(op, 0, *rows);
  op.setShape(0, rows);
  op.setShape(1, rows);
}

/// For rows that were brought to unit deviation: the gradient of the rows, and the standardized rows again.
Step standardizeGradient(const Preparation& node) {
  const std::int64_t length = node.outputShape()[1];
  const auto count = static_cast<float>(length);
  const bool centers = node.flag("centers");
  const double epsilon = node.real("epsilon");
  return [=](Execution& op) {
    const float* dy = floatsIn(op, 0);
    const float* x = floatsIn(op, 1);
    float* dx = floatsOut(op);
    std::vector<float> unusedRow(op.wants(1) ? 0 : length);
    float* rows = op.wants(1) ? floatsOut(op, 1) : nullptr;
    for (std::int64_t at = 0; at < op.input(1).count(); at += length) {
      const kernels::Moments moments = kernels::gwMoments(x + at, length, centers, epsilon);
      const auto inverse = static_cast<float>(moments.inverseDeviation);
      float* row = rows ? rows + at : unusedRow.data();
      kernels::gwScaleAndShift(x + at, 1, static_cast<float>(-moments.mean), row, length);
      kernels::gwScaleAndShift(row, inverse, 0, row, length);
      const float along = kernels::gwDot(dy + at, row, length) / count;
      const float mean = centers ? kernels::gwSum(dy + at, length) / count : 0;
      kernels::gwCombine(dy + at, inverse, row, -inverse * along, -inverse * mean, dx + at, length);
    }
  };
}

void inferLayerNormGradient(Inference& op) {
  const Dims* rows = op.shapeOfRank(1, 2, 2);
  if (!rows) return;
  requireShape(op, 0, *rows);
  requireShape(op, 2, {rows->back()});
  op.setShape(0, *rows);
  for (const int output : {1, 2}) op.setShape(output, Dims{rows->back()});
}

/// For rows with a scale for each column, in one pass: by the rows, by the scale and by the shift.
Step layerNormGradient(const Preparation& node) {
  return [length = node.sizes(1).back(), centers = node.flag("centers"),
          epsilon = node.real("epsilon")](Execution& op) {
    std::vector<float> own(3 * length);
    const float* dy = floatsIn(op, 0);
    const float* x = floatsIn(op, 1);
    const float* scale = floatsIn(op, 2);
    float* dx = op.wants(0) ? floatsOut(op) : nullptr;
    for (std::int64_t at = 0; at < op.input(1).count(); at += length)
      kernels::gwLayerNormGradient(dy + at, x + at, scale,
                                   kernels::gwMoments(x + at, length, centers, epsilon), centers, length,
                                   dx ? dx + at : own.data(), own.data() + length, own.data() + 2 * length);
    for (const int output : {1, 2}) {
      if (op.wants(output)) std::copy_n(own.data() + output * length, length, floatsOut(op, output));
    }
  };
}

void inferBatchNormGradient(Inference& op) {
  const Dims* x = op.shapeOfRank(1, 2);
  if (!x) return;
  requireShape(op, 0, *x);
  requireShape(op, 2, {(*x)[1]});
  op.setShape(0, *x);
  for (const int output : {1, 2}) op.setShape(output, Dims{(*x)[1]});
}

/// Of a BatchNormalization that used the batch's own statistics: by its input, its scale and its bias.
Step batchNormGradient(const Preparation& node) {
  const AxisSplit split = splitAt(node.sizes(1), 1);
  const auto count = static_cast<double>(split.outer * split.inner);
  return [=, epsilon = node.real("epsilon")](Execution& op) {
    const float* dy = floatsIn(op, 0);
    const float* x = floatsIn(op, 1);
    std::vector<float> centred(split.inner);
    for (std::int64_t channel = 0; channel < split.size; ++channel) {
      const auto sumOverPlanes = [&](const auto& sumAt) {
        double sum = 0;
        for (std::int64_t image = 0; image < split.outer; ++image)
          sum += sumAt((image * split.size + channel) * split.inner);
        return sum;
      };
      const auto mean = static_cast<float>(
          sumOverPlanes([&](std::int64_t at) { return kernels::gwSum(x + at, split.inner); }) / count);
      const auto centredAt = [&](std::int64_t at) {
        kernels::gwScaleAndShift(x + at, 1, -mean, centred.data(), split.inner);
        return centred.data();
      };
      const double squares = sumOverPlanes(
          [&](std::int64_t at) { return kernels::gwDot(centredAt(at), centred.data(), split.inner); });
      const double inverse = 1 / std::sqrt(squares / count + epsilon);
      const double ofScale = inverse * sumOverPlanes([&](std::int64_t at) {
                               return kernels::gwDot(centredAt(at), dy + at, split.inner);
                             });
      const double ofBias =
          sumOverPlanes([&](std::int64_t at) { return kernels::gwSum(dy + at, split.inner); });
      if (op.wants(1)) floatsOut(op, 1)[channel] = static_cast<float>(ofScale);
      if (op.wants(2)) floatsOut(op, 2)[channel] = static_cast<float>(ofBias);
      const double factor = floatsIn(op, 2)[channel] * inverse;
      for (std::int64_t at = channel * split.inner; at < op.input(1).count() && op.wants(0);
           at += split.size * split.inner) {
        kernels::gwCombine(dy + at, static_cast<float>(factor), centredAt(at),
                           static_cast<float>(-factor * inverse * ofScale / count),
                           static_cast<float>(-factor * ofBias / count), floatsOut(op) + at, split.inner);
      }
    }
  };
}

/// The mask follows from the second input, which holds a key and the place of the first sample in the whole
/// batch. So the same node passes the gradient back, and dividing a batch does not change a sample's mask.
Step keyedDropout(const Preparation& node) {
  const float ratio = node.real("ratio");
  const std::uint64_t stream = Random(node.integer("stream")).bits();
  const std::int64_t sampleSize = node.integer("sample_size");
  return [=](Execution& op) {
    const std::span<const std::int64_t> draw = op.input(1).reshaped({2}).values<std::int64_t>();
    const std::uint64_t key = Random(draw[0]).bits() ^ stream;
    const std::uint64_t first = static_cast<std::uint64_t>(draw[1]) * sampleSize;
    const float kept = 1 / (1 - ratio);
    const float* x = floatsIn(op, 0);
    float* y = floatsOut(op);
    for (std::int64_t index = 0; index < op.input(0).count(); ++index)
      y[index] = x[index] * (Random(key + (first + index) * 0xD1342543DE82EF95U).chance(ratio) ? 0 : kept);
  };
}

}  // namespace

void addLayerGradients(OperatorRegistry& ops) {
  using namespace classes;
  const auto add = [&](std::string_view name, const OperatorClass& base, OperatorTraits own) {
    Family{ops, {.bases = {&base}, .inputs = "gradient x"}, kTrainingDomain}.add(name, {kTrainingOpset},
                                                                                 std::move(own));
  };
  const auto attributesOf = [&](std::string_view name, const char* more = "") {
    AttributeSchema schema = more;
    schema.add(ops.find("", name)->attributes);
    return schema;
  };
  add("SumTo", kReduction,
      {.inputs = "x", .attributes = "shape: ints", .shapeRule = inferStatedShape, .kernel = sumTo});
  add("GatherGrad", kIndexing,
      {.inputs = "gradient indices",
       .attributes = "shape: ints, axis = 0",
       .shapeRule = inferStatedShape,
       .kernel = gatherGradient});
  add("NumberElements", kGenerator,
      {.inputs = "",
       .attributes = "shape: ints",
       .shapeRule = withType(ElementType::Float64, inferStatedShape),
       .kernel = numberElements});
  add("SumByNumber", kIndexing,
      {.attributes = "shape: ints", .shapeRule = inferStatedShape, .kernel = sumByNumber});
  add("ConvFilterGrad", kLayer,
      {.attributes = kConvolutionAttributes, .shapeRule = inferFilterGradient, .kernel = filterGradient});
  add("FlipFilters", kDataMovement,
      {.inputs = "weight",
       .attributes = "group = 1",
       .shapeRule = inferFlippedFilters,
       .kernel = flipFilters});
  add("MaxPoolGrad", kPooling,
      {.attributes = attributesOf("MaxPool"), .shapeRule = inferPoolGradient, .kernel = maxPoolGradient});
  add("AveragePoolGrad", kPooling,
      {.inputs = "gradient",
       .attributes = attributesOf("AveragePool", "shape: ints"),
       .shapeRule = inferPoolGradient,
       .kernel = averagePoolGradient});
  add("StandardizeGrad", kNormalization,
      {.attributes = "centers = 1, epsilon = 1e-5",
       .shapeRule = inferStandardizeGradient,
       .kernel = standardizeGradient});
  add("LayerNormGrad", kNormalization,
      {.inputs = "gradient x scale",
       .attributes = "centers = 1, epsilon = 1e-5",
       .shapeRule = inferLayerNormGradient,
       .kernel = layerNormGradient,
       .inPlaceInputs = 1});
  add("BatchNormGrad", kNormalization,
      {.inputs = "gradient x scale",
       .attributes = "epsilon = 1e-5",
       .shapeRule = inferBatchNormGradient,
       .kernel = batchNormGradient});
  add("KeyedDropout", kOperator,
      {.inputs = "x draw",
       .attributes = "ratio = 0.5, stream sample_size = 0",
       .shapeRule = sameShapeAsInput,
       .kernel = keyedDropout,
       .inPlaceInputs = 1,
       .gradient = {
           [](const Backward& b) { return b("KeyedDropout", {b.dy(), b.x(1)}, b.node().attributes); }}});
}

}  // namespace gw

#include <cmath>
#include <numeric>

#include "core/ops/families.h"
#include "core/ops/gradients/rules.h"
#include "core/ops/inference.h"
#include "core/ops/parameters.h"
#include "core/ops/support/compose.h"
#include "core/ops/support/vectorized.h"
#include "core/ops/upgrades/steps.h"

namespace gw {
namespace {

using namespace classes;

Dims reducedShape(const Attributes& node, Dims shape, const Ints& axes) {
  std::int64_t removed = 0;
  for (const std::int64_t axis : axes) {
    shape[axis - removed] = 1;
    if (!node.flag("keepdims")) shape.erase(shape.begin() + (axis - removed++));
  }
  return shape;
}

void inferReduction(Inference& op) {
  const Dims* x = op.shape(0);
  if (!x) return;
  if (std::ranges::count(*x, Dim(0)) > 0) op.noteDispute("reducing an empty tensor");
  if (const std::optional<Ints> axes = reducedAxes(op, std::ssize(*x)))
    return op.setShape(0, reducedShape(op, *x, *axes));
  if (op.flag("keepdims")) op.setShape(0, Dims(x->size()));
}

void inferProduct(Inference& op) {
  inferReduction(op);
  if (const std::optional<Dims> elements = op.elements(0)) op.setElements({product(*elements)});
}

/// `fold(const T*, count)` gives one result.
template <class Fold>
Kernel reduction(Fold fold) {
  return [fold](const Preparation& node) -> Step {
    const std::optional<Ints> axes = reducedAxes(node, node.rank());
    if (!axes) fail("the axes are not integers");
    Ints order;
    for (std::int64_t axis = 0; axis < node.rank(); ++axis) {
      if (!std::ranges::binary_search(*axes, axis)) order.push_back(axis);
    }
    order.insert(order.end(), axes->begin(), axes->end());
    const AxisSplit split{elementCount(node.outputShape()), elementCount(permuted(node.sizes(0), *axes)), 1};
    return [=](Execution& op) {
      const Tensor x = std::ranges::is_sorted(order) ? op.input(0) : transposed(op.input(0), order);
      visitComputeType(x.type(), [&]<class T>(T) {
        mapLanes<T, T>(x, split, op.output(), [&](const T* in, T* out) { *out = fold(in, split.size); });
      });
    };
  };
}

/// For results that are computed in double: `finish(sum of term(x), count)`.
Kernel realReduction(double (*term)(double), double (*finish)(double)) {
  return reduction([=]<class T>(const T* x, std::int64_t count) {
    const double result = finish(std::accumulate(
        x, x + count, 0.0, [=](double sum, T value) { return sum + term(static_cast<double>(value)); }));
    const bool fitsInInteger = result >= 0 && result < 0x1p63;
    if (std::is_integral_v<T> && !fitsInInteger) fail("the result does not fit in an integer");
    return static_cast<T>(result);
  });
}

template <class Pick>
Kernel extreme(Pick pick, double ofNothing) {
  return [=](const Preparation& node) -> Step {
    const auto fold = [=](const auto* x, std::int64_t count) {
      return std::accumulate(x + 1, x + count, x[0], pick);
    };
    if (elementCount(node.sizes(0)) > 0) return reduction(fold).prepare(node);
    const double result = node.type(0) == ElementType::Bool ? std::max(ofNothing, 0.0) : ofNothing;
    return [result](Execution& op) { fillWith(scalarLike(op.input(0), result), op.output()); };
  };
}

constexpr auto kMean = []<class T>(const T* x, std::int64_t count) {
  if (std::is_integral_v<T> && count == 0) fail("the mean of no integers is undefined");
  return sumOf(x, count) / static_cast<T>(count);
};

Step logSumExp(const Preparation& node) {
  if (!isFloating(node.type(0)))
    failUnsupported("the element type {} is not supported", nameOf(node.type(0)));
  return reduction([]<class T>(const T* x, std::int64_t count) {
           const double largest = count > 0 ? static_cast<double>(*std::max_element(x, x + count)) : 0;
           const double shift = std::isfinite(largest) ? largest : 0;
           const auto add = [=](double sum, T value) {
             return sum + std::exp(static_cast<double>(value) - shift);
           };
           return static_cast<T>(std::log(std::accumulate(x, x + count, 0.0, add)) + shift);
         })
      .prepare(node);
}

void inferArgExtreme(Inference& op) {
  if (const Dims* x = op.shape(0)) op.setShape(0, reducedShape(op, *x, {op.axis(std::ssize(*x))}));
}

template <class Better>
Kernel argExtreme(Better isBetter) {
  return [=](const Preparation& node) -> Step {
    const AxisSplit split = node.splitAtAxis();
    const bool takesLast = node.flag("select_last_index");
    if (split.size == 0) fail("the axis is empty");
    return [=](Execution& op) {
      visitComputeType(op.type(0), [&]<class T>(T) {
        mapLanes<T, std::int64_t>(op.input(0), split, op.output(), [&](const T* x, std::int64_t* best) {
          *best = 0;
          for (std::int64_t index = 1; index < split.size; ++index) {
            if (isBetter(x[index], x[*best]) || (takesLast && x[index] == x[*best])) *best = index;
          }
        });
      });
    };
  };
}

template <class Combine>
Kernel cumulative(Combine combine, int neutral) {
  return [=](const Preparation& node) -> Step {
    const std::int64_t axis = toVector<std::int64_t>(node.constant(1)->reshaped({1}))[0];
    const AxisSplit split = splitAt(node.sizes(0), normalizeAxis(axis, node.rank()));
    const bool exclusive = node.flag("exclusive");
    const bool reversed = node.flag("reverse");
    return [=](Execution& op) {
      visitComputeType(op.type(0), [&]<class T>(T) {
        mapLanes<T, T>(op.input(0), split, op.output(), [&](const T* x, T* y) {
          auto total = static_cast<T>(neutral);
          for (std::int64_t step = 0; step < split.size; ++step) {
            const std::int64_t index = reversed ? split.size - 1 - step : step;
            const T before = std::exchange(total, combine(total, x[index]));
            y[index] = exclusive ? before : total;
          }
        });
      });
    };
  };
}

}  // namespace

std::optional<Ints> reducedAxes(const Call& op, std::int64_t rank) {
  std::optional<Ints> axes = op.integers({"axes", 1, op.node().is("ReduceSum") ? 13 : 18});
  if (!axes) return axes;
  if (axes->empty() && !op.flag("noop_with_empty_axes")) {
    axes->resize(rank);
    std::iota(axes->begin(), axes->end(), 0);
  }
  axes = normalizeAxes(std::move(*axes), rank);
  std::ranges::sort(*axes);
  return axes;
}

void addReductions(OperatorRegistry& ops) {
  Family family{ops,
                {.bases = {&kReduction},
                 .inputs = "x axes?",
                 .attributes = "keepdims = 1, axes: ints? before 13, noop_with_empty_axes = 0 since 13",
                 .shapeRule = inferReduction,
                 .upgrade = upgrades::reduction}};
  const auto add = [&](std::string_view name, std::vector<int> own, Kernel kernel,
                       gradients::Rule* gradient) {
    family.add(name, std::move(own), {.kernel = std::move(kernel), .gradient = {gradient}});
  };
  const std::vector<int> versions{1, 11, 13, 18};
  const auto same = [](double x) { return x; };
  const auto square = [](double x) { return x * x; };
  add("ReduceSum", {1, 11, 13}, reduction([](const auto* x, std::int64_t count) { return sumOf(x, count); }),
      gradients::reduceSum);
  family.shared.attributes = "keepdims = 1, axes: ints? before 18, noop_with_empty_axes = 0 since 18";
  add("ReduceMean", versions, reduction(kMean), gradients::reduceMean);
  add("ReduceMax", {1, 11, 12, 13, 18, 20}, extreme(kLarger, -HUGE_VAL), gradients::reduceExtreme);
  add("ReduceMin", {1, 11, 12, 13, 18, 20}, extreme(kSmaller, HUGE_VAL), gradients::reduceExtreme);
  add("ReduceL1", versions, realReduction(std::fabs, same), gradients::reduceL1);
  add("ReduceL2", versions, realReduction(square, std::sqrt), gradients::reduceL2);
  add("ReduceSumSquare", versions, realReduction(square, same), gradients::reduceSumSquare);
  add("ReduceLogSum", versions, realReduction(same, std::log), nullptr);
  add("ReduceLogSumExp", versions, logSumExp, gradients::reduceLogSumExp);
  family.add("ReduceProd", versions,
             {.shapeRule = inferProduct, .kernel = reduction([]<class T>(const T* x, std::int64_t count) {
                                           return std::accumulate(x, x + count, T(1), kTimes);
                                         })});

  family.shared.attributes = "axis = 0, keepdims = 1, select_last_index = 0 since 12";
  family.shared.shapeRule = withType(ElementType::Int64, inferArgExtreme);
  family.add("ArgMax", {1, 11, 12, 13}, {.inputs = "x", .kernel = argExtreme(std::greater<>())});
  family.add("ArgMin", {1, 11, 12, 13}, {.inputs = "x", .kernel = argExtreme(std::less<>())});

  family.shared.attributes = "exclusive reverse = 0";
  family.shared.shapeRule = sameShapeAsInput;
  family.add("CumSum", {11, 14}, {.inputs = "x axis", .kernel = cumulative(kPlus, 0)});
  family.add("CumProd", {26}, {.inputs = "x axis", .kernel = cumulative(kTimes, 1)});
}

}  // namespace gw

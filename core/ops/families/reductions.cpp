#include <cmath>
#include <numeric>

#include "core/ops/families/compose.h"
#include "core/ops/families/families.h"
#include "core/ops/families/vectorized.h"
#include "core/ops/inference.h"
#include "core/ops/parameters.h"

namespace gw {
namespace {

using namespace classes;

Dims reducedShape(const Node& node, Dims shape, const Ints& axes) {
  std::int64_t removed = 0;
  for (const std::int64_t axis : axes) {
    shape[axis - removed] = 1;
    if (!node.flag("keepdims", true)) shape.erase(shape.begin() + (axis - removed++));
  }
  return shape;
}

void inferReduction(Inference& op) {
  const Dims* x = op.shape(0);
  if (!x) return;
  if (std::ranges::count(*x, Dim(0)) > 0) op.noteDispute("reducing an empty tensor");
  if (const std::optional<Ints> axes = reducedAxes(op, std::ssize(*x)))
    return op.setShape(0, reducedShape(op.node(), *x, *axes));
  if (op.node().flag("keepdims", true)) op.setShape(0, Dims(x->size()));
}

void inferProduct(Inference& op) {
  inferReduction(op);
  if (const std::optional<Dims> elements = op.elements(0)) op.setElements({product(*elements)});
}

/// `fold(const T*, count)` gives one result.
template <class Fold>
Kernel reduction(Fold fold) {
  return [fold](Execution& op) {
    const std::optional<Ints> axes = reducedAxes(op, op.input(0).rank());
    if (!axes) fail("the axes are not integers");
    Ints order;
    for (std::int64_t axis = 0; axis < op.input(0).rank(); ++axis) {
      if (!std::ranges::binary_search(*axes, axis)) order.push_back(axis);
    }
    order.insert(order.end(), axes->begin(), axes->end());
    const Tensor x = std::ranges::is_sorted(order) ? op.input(0) : transposed(op.input(0), order);
    const AxisSplit split{op.output().count(), elementCount(permuted(op.input(0).shape(), *axes)), 1};
    visitComputeType(x.type(), [&]<class T>(T) {
      mapLanes<T, T>(x, split, op.output(), [&](const T* in, T* out) { *out = fold(in, split.size); });
    });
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
  return [=](Execution& op) {
    if (op.input(0).count() == 0) {
      return fillWith(
          scalarLike(op.input(0), op.type(0) == ElementType::Bool ? std::max(ofNothing, 0.0) : ofNothing),
          op.output());
    }
    reduction(
        [=](const auto* x, std::int64_t count) { return std::accumulate(x + 1, x + count, x[0], pick); })(op);
  };
}

constexpr auto kMean = []<class T>(const T* x, std::int64_t count) {
  if (std::is_integral_v<T> && count == 0) fail("the mean of no integers is undefined");
  return sumOf(x, count) / static_cast<T>(count);
};

void logSumExp(Execution& op) {
  if (!isFloating(op.type(0))) failUnsupported("the element type {} is not supported", nameOf(op.type(0)));
  reduction([]<class T>(const T* x, std::int64_t count) {
    const double largest = count > 0 ? static_cast<double>(*std::max_element(x, x + count)) : 0;
    const double shift = std::isfinite(largest) ? largest : 0;
    const auto add = [=](double sum, T value) { return sum + std::exp(static_cast<double>(value) - shift); };
    return static_cast<T>(std::log(std::accumulate(x, x + count, 0.0, add)) + shift);
  })(op);
}

void inferArgExtreme(Inference& op) {
  if (const Dims* x = op.shape(0)) op.setShape(0, reducedShape(op.node(), *x, {op.axis(std::ssize(*x), 0)}));
}

template <class Better>
Kernel argExtreme(Better isBetter) {
  return [=](Execution& op) {
    const AxisSplit split = splitAt(op.input(0).shape(), op.axis(op.input(0).rank(), 0));
    const bool takesLast = op.node().flag("select_last_index");
    if (split.size == 0) fail("the axis is empty");
    visitComputeType(op.type(0), [&]<class T>(T) {
      mapLanes<T, std::int64_t>(op.input(0), split, op.output(), [&](const T* x, std::int64_t* best) {
        *best = 0;
        for (std::int64_t index = 1; index < split.size; ++index) {
          if (isBetter(x[index], x[*best]) || (takesLast && x[index] == x[*best])) *best = index;
        }
      });
    });
  };
}

template <class Combine>
Kernel cumulative(Combine combine, int neutral) {
  return [=](Execution& op) {
    const std::int64_t axis =
        normalizeAxis(toVector<std::int64_t>(op.input(1).reshaped({1}))[0], op.input(0).rank());
    const AxisSplit split = splitAt(op.input(0).shape(), axis);
    const bool exclusive = op.node().flag("exclusive");
    const bool reversed = op.node().flag("reverse");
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
}

}  // namespace

std::optional<Ints> reducedAxes(const Call& op, std::int64_t rank) {
  std::optional<Ints> axes = op.integers({"axes", 1, op.node().is("ReduceSum") ? 13 : 18});
  if (!axes) return axes;
  if (axes->empty() && !op.node().flag("noop_with_empty_axes")) {
    axes->resize(rank);
    std::iota(axes->begin(), axes->end(), 0);
  }
  axes = normalizeAxes(std::move(*axes), rank);
  std::ranges::sort(*axes);
  return axes;
}

void addReductions(OperatorRegistry& ops) {
  const std::vector<int> versions{1, 11, 13, 18};
  const auto add = [&](std::string_view name, std::vector<int> own, Kernel kernel) {
    ops.add({name, std::move(own), {&kReduction}, 1, inferReduction, std::move(kernel)});
  };
  const auto same = [](double x) { return x; };
  const auto square = [](double x) { return x * x; };
  add("ReduceSum", {1, 11, 13}, reduction([](const auto* x, std::int64_t count) { return sumOf(x, count); }));
  add("ReduceMean", versions, reduction(kMean));
  add("ReduceMax", {1, 11, 12, 13, 18, 20}, extreme(kLarger, -HUGE_VAL));
  add("ReduceMin", {1, 11, 12, 13, 18, 20}, extreme(kSmaller, HUGE_VAL));
  add("ReduceL1", versions, realReduction(std::fabs, same));
  add("ReduceL2", versions, realReduction(square, std::sqrt));
  add("ReduceSumSquare", versions, realReduction(square, same));
  add("ReduceLogSum", versions, realReduction(same, std::log));
  add("ReduceLogSumExp", versions, logSumExp);
  ops.add({"ReduceProd",
           versions,
           {&kReduction},
           1,
           inferProduct,
           reduction([]<class T>(const T* x, std::int64_t count) {
             return std::accumulate(x, x + count, T(1), kTimes);
           })});
  ops.add({"ArgMax",
           {1, 11, 12, 13},
           {&kReduction},
           1,
           withType(ElementType::Int64, inferArgExtreme),
           argExtreme(std::greater<>())});
  ops.add({"ArgMin",
           {1, 11, 12, 13},
           {&kReduction},
           1,
           withType(ElementType::Int64, inferArgExtreme),
           argExtreme(std::less<>())});
  ops.add({"CumSum", {11, 14}, {&kReduction}, 2, sameShapeAsInput, cumulative(kPlus, 0)});
  ops.add({"CumProd", {26}, {&kReduction}, 2, sameShapeAsInput, cumulative(kTimes, 1)});
}

}  // namespace gw

#include <algorithm>
#include <limits>

#include "core/ops/families/compose.h"
#include "core/ops/families/families.h"
#include "core/ops/families/pool_window.h"
#include "core/ops/families/vectorized.h"
#include "core/ops/families/window.h"
#include "core/ops/families/window_scan.h"
#include "core/ops/inference.h"

namespace gw {
namespace {

using namespace classes;

Window poolWindow(const Call& op) {
  Window window = slidingWindow(op.node(), *op.shape(0), op.node().required<Ints>("kernel_shape"));
  if (op.node().text("auto_pad", "").starts_with("SAME") &&
      std::ranges::any_of(
          window, [](const WindowAxis& axis) { return axis.dilation > 1 || axis.stride > axis.kernel; })) {
    op.noteDispute("auto_pad for a pool that skips elements");
  }
  return window;
}

void inferPool(Inference& op) {
  op.setType(1, ElementType::Int64);
  const Dims* x = op.shapeOfRank(0, 3);
  if (!x) return;
  const Dims shape = windowedShape((*x)[0], (*x)[1], poolWindow(op));
  op.setShape(0, shape);
  op.setShape(1, shape);
}

void inferGlobalPool(Inference& op) {
  if (!op.shapeOfRank(0, 2)) return;
  Dims shape = *op.shape(0);
  std::fill(shape.begin() + 2, shape.end(), 1);
  op.setShape(0, std::move(shape));
}

/// Calls `pool(in, out, scan)` for each plane.
template <class T, class Out, class Pool>
void forEachPlane(Execution& op, int output, const Pool& pool) {
  const Tensor& y = op.output(output);
  const Widened<T> x(op.input(0));
  fillAs<Out>(y, [&](Out* out) {
    const WindowScan scan(poolWindow(op), y.shape(), op.input(0).shape());
    parallelFor(y.shape()[0] * y.shape()[1], op.threadsFor(8 * y.count() * scan.taps()),
                [&](std::int64_t first, std::int64_t end) {
                  for (std::int64_t plane = first; plane < end; ++plane)
                    pool(x.data() + plane * scan.planeSize(), out + plane * scan.positionCount(), scan,
                         plane);
                });
  });
}

std::int64_t columnMajorOffset(std::int64_t offset, const Shape& shape) {
  std::int64_t result = 0;
  for (std::size_t axis = shape.size() - 1; axis >= 2; offset /= shape[axis--])
    result = result * shape[axis] + offset % shape[axis];
  return result;
}

void maxPool(Execution& op) {
  if (const auto pairs = pairedPlanesOf(poolWindow(op), op.input(0)); pairs && !op.wants(1))
    return kernels::gwPoolPairs(&*pairs, op.output().writable<float>().data());
  visitComputeType(op.type(0), [&]<class T>(T) {
    forEachPlane<T, T>(op, 0, [](const T* in, T* out, const WindowScan& scan, std::int64_t) {
      std::fill_n(out, scan.positionCount(), std::numeric_limits<T>::lowest());
      scan.forEach([=](std::int64_t position, std::int64_t source) {
        out[position] = std::max(out[position], in[source]);
      });
    });
    if (!op.wants(1)) return;
    const bool isColumnMajor = op.node().flag("storage_order");
    forEachPlane<T, std::int64_t>(
        op, 1, [&](const T* in, std::int64_t* out, const WindowScan& scan, std::int64_t plane) {
          std::fill_n(out, scan.positionCount(), -1);
          scan.forEach([=](std::int64_t position, std::int64_t source) {
            if (out[position] < 0 || in[source] > in[out[position]]) out[position] = source;
          });
          for (std::int64_t& index : std::span(out, scan.positionCount())) {
            if (index >= 0)
              index = plane * scan.planeSize() +
                      (isColumnMajor ? columnMajorOffset(index, op.input(0).shape()) : index);
          }
        });
  });
}

void averagePool(Execution& op) {
  if (op.node().flag("count_include_pad")) op.noteDispute("counting uneven padding");
  const std::vector<float> divisors =
      divisorsOf(op.node(), poolWindow(op), op.input(0).shape(), op.outputShape());
  visitFloating(op.type(0), [&]<class T>(T) {
    forEachPlane<T, T>(op, 0, [&](const T* in, T* out, const WindowScan& scan, std::int64_t) {
      std::fill_n(out, scan.positionCount(), 0);
      scan.forEach([=](std::int64_t position, std::int64_t source) { out[position] += in[source]; });
      std::transform(out, out + scan.positionCount(), divisors.begin(), out, std::divides<T>());
    });
  });
}

void lpPool(Execution& op) {
  const auto p = static_cast<double>(op.node().integer("p", 2));
  forEachPlane<double, double>(op, 0,
                               [=](const double* in, double* out, const WindowScan& scan, std::int64_t) {
                                 std::fill_n(out, scan.positionCount(), 0);
                                 scan.forEach([=](std::int64_t position, std::int64_t source) {
                                   out[position] += std::pow(std::abs(in[source]), p);
                                 });
                                 std::transform(out, out + scan.positionCount(), out,
                                                [=](double sum) { return std::pow(sum, 1 / p); });
                               });
}

void poolGlobally(Execution& op, std::string_view reduction) {
  const Compose compose(op);
  const Shape& shape = op.input(0).shape();
  const Tensor planes = compose.input(0).reshaped({shape[0], shape[1], splitAt(shape, 1).inner});
  compose.finish(0, compose(reduction, {planes, Tensor::list(Ints{2})}));
}

void globalLpPool(Execution& op) {
  const std::int64_t p = op.node().integer("p", 2);
  if (p != 1 && p != 2) failUnsupported("p = {} is not supported", p);
  poolGlobally(op, p == 1 ? "ReduceL1" : "ReduceL2");
}

}  // namespace

std::optional<kernels::PairedPlanes> pairedPlanesOf(const Window& window, const Tensor& x) {
  const Shape& shape = x.shape();
  const auto pairsUp = [&](std::size_t index) {
    const WindowAxis& axis = window[index];
    return axis.kernel == 2 && axis.stride == 2 && axis.dilation == 1 && axis.padBefore.is(0) &&
           axis.output.is(shape[index + 2] / 2);
  };
  if (x.type() != ElementType::Float32 || window.size() != 2 || !pairsUp(0) || !pairsUp(1) ||
      shape[3] < kernels::PairedPlanes::kLeastWidth)
    return std::nullopt;
  return kernels::PairedPlanes{x.values<float>().data(), shape[0] * shape[1], shape[2], shape[3]};
}

std::vector<float> divisorsOf(const Node& pool, Window window, Shape x, const Shape& y) {
  for (std::size_t axis = 0; pool.flag("count_include_pad") && axis < window.size(); ++axis) {
    x[axis + 2] += *(std::exchange(window[axis].padBefore, 0) + window[axis].padAfter).number();
  }
  const WindowScan scan(window, y, x);
  std::vector<float> counts(scan.positionCount());
  scan.forEach([&](std::int64_t position, std::int64_t) { ++counts[position]; });
  return counts;
}

void addPooling(OperatorRegistry& ops) {
  ops.add({"MaxPool", {1, 8, 10, 11, 12, 22}, {&kPooling}, 1, inferPool, maxPool});
  ops.add({"AveragePool", {7, 10, 11, 19, 22}, {&kPooling}, 1, inferPool, averagePool});
  ops.add({"LpPool", {2, 11, 18, 22}, {&kPooling}, 1, inferPool, lpPool});
  ops.add({"GlobalAveragePool", {1, 22}, {&kPooling}, 1, inferGlobalPool, [](Execution& op) {
             poolGlobally(op, "ReduceMean");
           }});
  ops.add({"GlobalMaxPool", {1, 22}, {&kPooling}, 1, inferGlobalPool, [](Execution& op) {
             poolGlobally(op, "ReduceMax");
           }});
  ops.add({"GlobalLpPool", {2, 22}, {&kPooling}, 1, inferGlobalPool, globalLpPool});
}

}  // namespace gw

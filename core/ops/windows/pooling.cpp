#include <algorithm>
#include <limits>

#include "core/ops/families.h"
#include "core/ops/gradients/rules.h"
#include "core/ops/inference.h"
#include "core/ops/support/compose.h"
#include "core/ops/support/vectorized.h"
#include "core/ops/windows/pool_window.h"
#include "core/ops/windows/window.h"
#include "core/ops/windows/window_scan.h"

namespace gw {
namespace {

using namespace classes;

Window poolWindow(const Call& op) {
  Window window = slidingWindow(op, *op.shape(0), op.required<Ints>("kernel_shape"));
  if (op.text("auto_pad").starts_with("SAME") && std::ranges::any_of(window, [](const WindowAxis& axis) {
        return axis.dilation > 1 || axis.stride > axis.kernel;
      })) {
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

/// A pool's window over each plane of its input.
class PlaneScan {
 public:
  PlaneScan(const Preparation& node, const Window& window)
      : scan_(window, node.outputShape(), node.sizes(0)),
        threads_(node.threadsFor(8 * elementCount(node.outputShape()) * scan_.taps())) {}

  /// Calls `pool(in, out, scan, plane)`.
  template <class T, class Out, class Pool>
  void forEach(Execution& op, int output, const Pool& pool) const {
    const Tensor& y = op.output(output);
    const Widened<T> x(op.input(0));
    fillAs<Out>(y, [&](Out* out) {
      parallelFor(y.shape()[0] * y.shape()[1], threads_, [&](std::int64_t first, std::int64_t end) {
        for (std::int64_t plane = first; plane < end; ++plane)
          pool(x.data() + plane * scan_.planeSize(), out + plane * scan_.positionCount(), scan_, plane);
      });
    });
  }

 private:
  WindowScan scan_;
  int threads_;
};

std::int64_t columnMajorOffset(std::int64_t offset, const Shape& shape) {
  std::int64_t result = 0;
  for (std::size_t axis = shape.size() - 1; axis >= 2; offset /= shape[axis--])
    result = result * shape[axis] + offset % shape[axis];
  return result;
}

Step maxPool(const Preparation& node) {
  const Window window = poolWindow(node);
  const PlaneScan planes(node, window);
  const bool isColumnMajor = node.flag("storage_order");
  return [=](Execution& op) {
    if (const auto pairs = pairedPlanesOf(window, op.input(0)); pairs && !op.wants(1))
      return kernels::gwPoolPairs(&*pairs, op.output().writable<float>().data());
    visitComputeType(op.type(0), [&]<class T>(T) {
      planes.forEach<T, T>(op, 0, [](const T* in, T* out, const WindowScan& scan, std::int64_t) {
        std::fill_n(out, scan.positionCount(), std::numeric_limits<T>::lowest());
        scan.forEach([=](std::int64_t position, std::int64_t source) {
          out[position] = std::max(out[position], in[source]);
        });
      });
      if (!op.wants(1)) return;
      planes.forEach<T, std::int64_t>(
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
  };
}

Step averagePool(const Preparation& node) {
  if (node.flag("count_include_pad")) node.noteDispute("counting uneven padding");
  const Window window = poolWindow(node);
  const PlaneScan planes(node, window);
  const std::vector<float> divisors = divisorsOf(node, window, node.sizes(0), node.outputShape());
  return [=](Execution& op) {
    visitFloating(op.type(0), [&]<class T>(T) {
      planes.forEach<T, T>(op, 0, [&](const T* in, T* out, const WindowScan& scan, std::int64_t) {
        std::fill_n(out, scan.positionCount(), 0);
        scan.forEach([=](std::int64_t position, std::int64_t source) { out[position] += in[source]; });
        std::transform(out, out + scan.positionCount(), divisors.begin(), out, std::divides<T>());
      });
    });
  };
}

Step lpPool(const Preparation& node) {
  const auto p = static_cast<double>(node.integer("p"));
  const PlaneScan planes(node, poolWindow(node));
  return [=](Execution& op) {
    planes.forEach<double, double>(op, 0,
                                   [=](const double* in, double* out, const WindowScan& scan, std::int64_t) {
                                     std::fill_n(out, scan.positionCount(), 0);
                                     scan.forEach([=](std::int64_t position, std::int64_t source) {
                                       out[position] += std::pow(std::abs(in[source]), p);
                                     });
                                     std::transform(out, out + scan.positionCount(), out,
                                                    [=](double sum) { return std::pow(sum, 1 / p); });
                                   });
  };
}

Step poolGlobally(std::string_view reduction) {
  return [reduction](Execution& op) {
    const Compose compose(op);
    const Shape& shape = op.input(0).shape();
    const Tensor planes = compose.input(0).reshaped({shape[0], shape[1], splitAt(shape, 1).inner});
    compose.finish(0, compose(reduction, {planes, Tensor::list(Ints{2})}));
  };
}

Step globalLpPool(const Preparation& node) {
  const std::int64_t p = node.integer("p");
  if (p != 1 && p != 2) failUnsupported("p = {} is not supported", p);
  return poolGlobally(p == 1 ? "ReduceL1" : "ReduceL2");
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

std::vector<float> divisorsOf(const Attributes& pool, Window window, Shape x, const Shape& y) {
  for (std::size_t axis = 0; pool.flag("count_include_pad") && axis < window.size(); ++axis) {
    x[axis + 2] += *(std::exchange(window[axis].padBefore, 0) + window[axis].padAfter).number();
  }
  const WindowScan scan(window, y, x);
  std::vector<float> counts(scan.positionCount());
  scan.forEach([&](std::int64_t position, std::int64_t) { ++counts[position]; });
  return counts;
}

void addPooling(OperatorRegistry& ops) {
  const Family pools{
      ops, {.bases = {&kPooling}, .inputs = "x", .attributes = kWindowAttributes, .shapeRule = inferPool}};
  pools.add(
      "MaxPool", {1, 8, 10, 11, 12, 22},
      {.attributes =
           "kernel_shape: ints, storage_order = 0 since 8, ceil_mode = 0 since 10, dilations: ints? since 10",
       .kernel = maxPool,
       .gradient = {gradients::slopeAtInput}});
  pools.add(
      "AveragePool", {7, 10, 11, 19, 22},
      {.attributes =
           "kernel_shape: ints, count_include_pad = 0, ceil_mode = 0 since 10, dilations: ints? since 19",
       .kernel = averagePool,
       .gradient = {gradients::averagePool}});
  pools.add("LpPool", {2, 11, 18, 22},
            {.attributes = "kernel_shape: ints, p = 2, ceil_mode = 0 since 18, dilations: ints? since 18",
             .kernel = lpPool});

  const Family global{ops, {.bases = {&kPooling}, .inputs = "x", .shapeRule = inferGlobalPool}};
  global.add("GlobalAveragePool", {1, 22},
             {.kernel = poolGlobally("ReduceMean"), .gradient = {gradients::reduceMean}});
  global.add("GlobalMaxPool", {1, 22},
             {.kernel = poolGlobally("ReduceMax"), .gradient = {gradients::reduceExtreme}});
  global.add("GlobalLpPool", {2, 22}, {.attributes = "p = 2", .kernel = globalLpPool});
}

}  // namespace gw

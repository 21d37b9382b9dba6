#include "core/base/checked_math.h"
#include "core/ops/families.h"
#include "core/ops/gradients/rules.h"
#include "core/ops/inference.h"
#include "core/ops/support/vectorized.h"
#include "core/ops/windows/direct_convolution.h"
#include "core/ops/windows/window.h"
#include "core/ops/windows/window_scan.h"

namespace gw {
namespace {

using namespace classes;

std::int64_t groupsOf(const Attributes& node) {
  const std::int64_t groups = node.integer("group");
  if (groups < 1) fail("group is {}", groups);
  return groups;
}

void inferConvolution(Inference& op, bool isTransposed) {
  const Dims* x = op.shapeOfRank(0, 3);
  const Dims* weight = op.shapeOfRank(1, 3);
  if (!x) return;
  const std::optional<Ints> kernel = weight ? toNumbers({weight->begin() + 2, weight->end()}) : std::nullopt;
  if (!kernel) return op.setShape(0, windowedShape((*x)[0], {}, Window(x->size() - 2)));
  if (op.valueOr("kernel_shape", *kernel) != *kernel) fail("kernel_shape differs from the weight's shape");
  const std::int64_t groups = groupsOf(op);
  unify(floorDiv((*weight)[0], groups) * groups, (*weight)[0],
        "the weight's channels and a multiple of group");
  const Dim perGroupSide = (*weight)[1] * groups;
  unify((*x)[1], isTransposed ? (*weight)[0] : perGroupSide, "the input's channels and the weight's");
  const Dim channels = isTransposed ? perGroupSide : (*weight)[0];
  if (op.has(2) && op.shapeOfRank(2, 1, 1))
    unify(op.shape(2)->front(), channels, "the bias's length and the channels");
  op.setShape(0, windowedShape((*x)[0], channels,
                               (isTransposed ? transposedWindow : slidingWindow)(op, *x, *kernel)));
}

/// What both directions share. The window slides over `x` for Conv and over `y` for ConvTranspose.
class Convolution {
 public:
  Convolution(const Preparation& node, const ConvolutionGeometry& geometry, bool isTransposed)
      : isTransposed_(isTransposed),
        xShape_(geometry.x),
        yShape_(geometry.y),
        groups_(geometry.groups),
        inputs_(xShape_[1] / groups_),
        outputs_(yShape_[1] / groups_),
        scan_(geometry.window, isTransposed ? xShape_ : yShape_, isTransposed ? yShape_ : xShape_),
        threads_(node.threadsFor(scan_.positionCount() * elementCount(node.sizes(1)) * xShape_[0])),
        isPointwise_(
            scan_.taps() == 1 && scan_.planeSize() == scan_.positionCount() &&
            std::ranges::all_of(geometry.window, [](const WindowAxis& axis) { return axis.stride == 1; })) {
    if (elementCount(xShape_) == 0 || elementCount(yShape_) == 0) return;
    if (isTransposed) scratchPerLane_ = checkedMultiply(outputs_ * scan_.taps(), scan_.positionCount());
    if (isTransposed || isDepthwise()) return;
    constexpr std::int64_t kBandElements = 1 << 17;
    constexpr std::int64_t kLeastColumns = 384;
    const std::int64_t depth = inputs_ * scan_.taps();
    if (!isPointwise_) {
      bands_ = ceilDivide(scan_.rows(),
                          ceilDivide(std::max(kBandElements / depth, kLeastColumns), scan_.rowLength()));
      scratchPerLane_ = checkedMultiply(depth, ceilDivide(scan_.rows(), bands_) * scan_.rowLength());
    }
    if (xShape_[0] * groups_ * bands_ >= std::int64_t{2} * threads_) lanes_ = threads_;
  }

  std::int64_t scratchCount() const { return checkedMultiply(lanes_, scratchPerLane_); }

  void operator()(Execution& op) const {
    visitFloating(op.type(0), [&]<class T>(T) {
      const Widened<T> x(op.input(0));
      const Widened<T> weight(op.input(1));
      fillAs<T>(op.output(), [&](T* y) {
        startFromBias(op, y);
        if (op.input(0).count() == 0) return;
        if (isTransposed_) return scatter(x.data(), weight.data(), y, op.scratch<T>());
        if (isDepthwise()) return filterEachChannel(x.data(), weight.data(), y);
        gather(op, x.data(), weight.data(), y);
      });
    });
  }

 private:
  bool isDepthwise() const { return inputs_ == 1 && outputs_ <= 2; }

  template <class T>
  void startFromBias(const Execution& op, T* y) const {
    const std::vector<T> bias = op.has(2) ? toVector<T>(op.input(2)) : std::vector<T>(yShape_[1]);
    const std::int64_t plane = splitAt(yShape_, 1).inner;
    for (std::int64_t index = 0; index < yShape_[0] * yShape_[1]; ++index)
      std::fill_n(y + index * plane, plane, bias[index % yShape_[1]]);
  }

  template <class T>
  void filterEachChannel(const T* x, const T* weight, T* y) const {
    parallelFor(yShape_[0] * yShape_[1], threads_, [&](std::int64_t first, std::int64_t end) {
      for (std::int64_t plane = first; plane < end; ++plane) {
        const T* in = x + plane / outputs_ * scan_.planeSize();
        T* out = y + plane * scan_.positionCount();
        for (std::int64_t tap = 0; tap < scan_.taps(); ++tap) {
          const T factor = weight[plane % yShape_[1] * scan_.taps() + tap];
          scan_.forEach(tap, 0, scan_.rows(), [=](std::int64_t position, std::int64_t source) {
            out[position] += factor * in[source];
          });
        }
      }
    });
  }

  /// Unfolds a band of rows into a matrix, small enough to stay in cache, and multiplies it by the weights.
  template <class T>
  void gather(const Execution& op, const T* x, const T* weight, T* y) const {
    const std::int64_t depth = inputs_ * scan_.taps();
    const std::int64_t tasks = xShape_[0] * groups_ * bands_;
    parallelFor(lanes_, lanes_, [&](std::int64_t lane, std::int64_t) {
      T* unfolded = op.scratch<T>() + lane * scratchPerLane_;
      for (std::int64_t task = tasks * lane / lanes_; task < tasks * (lane + 1) / lanes_; ++task) {
        op.runtime().progress.throwIfCancelled();
        const std::int64_t image = task / bands_;
        const std::int64_t firstRow = task % bands_ * scan_.rows() / bands_;
        const std::int64_t endRow = (task % bands_ + 1) * scan_.rows() / bands_;
        const std::int64_t columns = (endRow - firstRow) * scan_.rowLength();
        const T* in = x + image * inputs_ * scan_.planeSize();
        if (!isPointwise_) unfold(in, firstRow, endRow, unfolded);
        addProduct<T>({outputs_,
                       columns,
                       depth,
                       {weight + image % groups_ * outputs_ * depth, depth},
                       {isPointwise_ ? in : unfolded, columns},
                       y + image * outputs_ * scan_.positionCount() + firstRow * scan_.rowLength(),
                       scan_.positionCount()},
                      lanes_ > 1 ? 1 : threads_);
      }
    });
  }

  template <class T>
  void unfold(const T* in, std::int64_t firstRow, std::int64_t endRow, T* out) const {
    const std::int64_t columns = (endRow - firstRow) * scan_.rowLength();
    const std::int64_t skipped = firstRow * scan_.rowLength();
    for (std::int64_t channel = 0; channel < inputs_; ++channel, in += scan_.planeSize()) {
      for (std::int64_t tap = 0; tap < scan_.taps(); ++tap, out += columns) {
        std::fill_n(out, columns, 0);
        scan_.forEach(tap, firstRow, endRow, [=](std::int64_t position, std::int64_t source) {
          out[position - skipped] = in[source];
        });
      }
    }
  }

  template <class T>
  void scatter(const T* x, const T* weight, T* y, T* scratch) const {
    const std::int64_t rows = outputs_ * scan_.taps();
    const std::int64_t columns = scan_.positionCount();
    const std::span<T> spread(scratch, rows * columns);
    for (std::int64_t image = 0; image < xShape_[0] * groups_; ++image) {
      std::ranges::fill(spread, 0);
      addProduct<T>({rows,
                     columns,
                     inputs_,
                     {weight + image % groups_ * inputs_ * rows, rows, true},
                     {x + image * inputs_ * columns, columns},
                     spread.data(),
                     columns},
                    threads_);
      for (std::int64_t row = 0; row < rows; ++row) {
        const T* in = spread.data() + row * columns;
        T* out = y + (image * outputs_ + row / scan_.taps()) * scan_.planeSize();
        scan_.forEach(row % scan_.taps(), 0, scan_.rows(),
                      [=](std::int64_t position, std::int64_t target) { out[target] += in[position]; });
      }
    }
  }

  bool isTransposed_;
  Shape xShape_;
  Shape yShape_;

  std::int64_t groups_;
  /// Channels per group.
  std::int64_t inputs_;
  std::int64_t outputs_;
  WindowScan scan_;
  int threads_;
  bool isPointwise_;
  std::int64_t bands_ = 1;
  /// Threads that take bands of their own; with one, they share each product.
  int lanes_ = 1;
  std::int64_t scratchPerLane_ = 0;
};

Step convolve(const Preparation& node, bool isTransposed) {
  const Shape weight = node.sizes(1);
  const ConvolutionGeometry geometry{(isTransposed ? transposedWindow : slidingWindow)(
                                         node, *node.shape(0), {weight.begin() + 2, weight.end()}),
                                     node.sizes(0), node.outputShape(), groupsOf(node)};
  if (!isTransposed && node.type(0) == ElementType::Float32 && node.type(1) == node.type(0) &&
      elementCount(geometry.x) > 0 && elementCount(geometry.y) > 0 && suitsDirectConvolution(geometry))
    return directConvolution(
        geometry, node.threadsFor(elementCount(geometry.y) * (elementCount(weight) / geometry.y[1])));
  const Convolution convolution(node, geometry, isTransposed);
  return {convolution,
          checkedMultiply(convolution.scratchCount(), node.type(0) == ElementType::Float64 ? 8 : 4)};
}

}  // namespace

void addConvolution(OperatorRegistry& ops) {
  const Family family{
      ops, {.bases = {&kConvolution}, .inputs = "x weight bias?", .attributes = kConvolutionAttributes}};
  family.add("Conv", {1, 11, 22},
             {.shapeRule = [](Inference& op) { inferConvolution(op, false); },
              .flops = flops::convolution<1>,
              .kernel = [](const Preparation& node) { return convolve(node, false); },
              .gradient = {gradients::conv, 3}});
  family.add(
      "ConvTranspose", {1, 11, 22},
      {.attributes = "output_padding output_shape: ints?",
       .shapeRule = [](Inference& op) { inferConvolution(op, true); },
       .flops = [](const Workload& work) { return 2 * work.count(0) * work.count(1) / work.size(1, 0); },
       .kernel = [](const Preparation& node) { return convolve(node, true); },
       .gradient = {gradients::convTranspose, 3}});
}

}  // namespace gw

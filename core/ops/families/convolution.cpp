#include "core/base/checked_math.h"
#include "core/ops/families/direct_convolution.h"
#include "core/ops/families/families.h"
#include "core/ops/families/vectorized.h"
#include "core/ops/families/window.h"
#include "core/ops/families/window_scan.h"
#include "core/ops/inference.h"

namespace gw {
namespace {

using namespace classes;

std::int64_t groupsOf(const Node& node) {
  const std::int64_t groups = node.integer("group", 1);
  if (groups < 1) fail("group is {}", groups);
  return groups;
}

void inferConvolution(Inference& op, bool isTransposed) {
  const Dims* x = op.shapeOfRank(0, 3);
  const Dims* weight = op.shapeOfRank(1, 3);
  if (!x) return;
  const std::optional<Ints> kernel = weight ? toNumbers({weight->begin() + 2, weight->end()}) : std::nullopt;
  if (!kernel) return op.setShape(0, windowedShape((*x)[0], {}, Window(x->size() - 2)));
  if (op.node().integers("kernel_shape", *kernel) != *kernel)
    fail("kernel_shape differs from the weight's shape");
  const std::int64_t groups = groupsOf(op.node());
  unify(floorDiv((*weight)[0], groups) * groups, (*weight)[0],
        "the weight's channels and a multiple of group");
  const Dim perGroupSide = (*weight)[1] * groups;
  unify((*x)[1], isTransposed ? (*weight)[0] : perGroupSide, "the input's channels and the weight's");
  const Dim channels = isTransposed ? perGroupSide : (*weight)[0];
  if (op.has(2) && op.shapeOfRank(2, 1, 1))
    unify(op.shape(2)->front(), channels, "the bias's length and the channels");
  op.setShape(0, windowedShape((*x)[0], channels,
                               (isTransposed ? transposedWindow : slidingWindow)(op.node(), *x, *kernel)));
}

/// What both directions share. The window slides over `x` for Conv and over `y` for ConvTranspose.
template <class T>
class Convolution {
 public:
  Convolution(Execution& op, bool isTransposed)
      : op_(op),
        xShape_(op.input(0).shape()),
        yShape_(op.outputShape()),
        x_(op.input(0)),
        weight_(op.input(1)),
        groups_(groupsOf(op.node())),
        inputs_(xShape_[1] / groups_),
        outputs_(yShape_[1] / groups_),
        scan_((isTransposed ? transposedWindow : slidingWindow)(
                  op.node(), *op.shape(0), {op.input(1).shape().begin() + 2, op.input(1).shape().end()}),
              isTransposed ? xShape_ : yShape_, isTransposed ? yShape_ : xShape_),
        threads_(op.threadsFor(scan_.positionCount() * op.input(1).count() * xShape_[0])) {
    fillAs<T>(op.output(), [&](T* y) {
      startFromBias(y);
      if (op.input(0).count() == 0) return;
      if (isTransposed) return scatter(y);
      if (inputs_ == 1 && outputs_ <= 2) return filterEachChannel(y);
      gather(y);
    });
  }

 private:
  void startFromBias(T* y) const {
    const std::vector<T> bias = op_.has(2) ? toVector<T>(op_.input(2)) : std::vector<T>(yShape_[1]);
    const std::int64_t plane = splitAt(yShape_, 1).inner;
    for (std::int64_t index = 0; index < yShape_[0] * yShape_[1]; ++index)
      std::fill_n(y + index * plane, plane, bias[index % yShape_[1]]);
  }

  void filterEachChannel(T* y) const {
    parallelFor(yShape_[0] * yShape_[1], threads_, [&](std::int64_t first, std::int64_t end) {
      for (std::int64_t plane = first; plane < end; ++plane) {
        const T* in = x_.data() + plane / outputs_ * scan_.planeSize();
        T* out = y + plane * scan_.positionCount();
        for (std::int64_t tap = 0; tap < scan_.taps(); ++tap) {
          const T factor = weight_[plane % yShape_[1] * scan_.taps() + tap];
          scan_.forEach(tap, 0, scan_.rows(), [=](std::int64_t position, std::int64_t source) {
            out[position] += factor * in[source];
          });
        }
      }
    });
  }

  /// Unfolds a band of rows into a matrix, small enough to stay in cache, and multiplies it by the weights.
  void gather(T* y) const {
    constexpr std::int64_t kBandElements = 1 << 17;
    constexpr std::int64_t kLeastColumns = 384;
    const std::int64_t depth = inputs_ * scan_.taps();
    const bool isPointwise = scan_.taps() == 1 &&
                             std::ranges::all_of(op_.node().integers("strides"),
                                                 [](std::int64_t stride) { return stride == 1; }) &&
                             scan_.planeSize() == scan_.positionCount();
    const std::int64_t bandRows =
        isPointwise ? scan_.rows()
                    : ceilDivide(std::max(kBandElements / depth, kLeastColumns), scan_.rowLength());
    const std::int64_t bands = ceilDivide(scan_.rows(), bandRows);
    const std::int64_t tasks = xShape_[0] * groups_ * bands;
    const bool splitsTasks = tasks >= std::int64_t{2} * threads_;
    parallelFor(tasks, splitsTasks ? threads_ : 1, [&](std::int64_t first, std::int64_t end) {
      const std::int64_t mostColumns = isPointwise ? 0 : ceilDivide(scan_.rows(), bands) * scan_.rowLength();
      const Tensor scratch = Tensor::allocate(kElementTypeOf<T>, {depth, mostColumns});
      T* unfolded = scratch.writable<T>().data();
      for (std::int64_t task = first; task < end; ++task) {
        op_.runtime().progress.throwIfCancelled();
        const std::int64_t image = task / bands;
        const std::int64_t firstRow = task % bands * scan_.rows() / bands;
        const std::int64_t endRow = (task % bands + 1) * scan_.rows() / bands;
        const std::int64_t columns = (endRow - firstRow) * scan_.rowLength();
        const T* in = x_.data() + image * inputs_ * scan_.planeSize();
        if (!isPointwise) unfold(in, firstRow, endRow, unfolded);
        addProduct<T>({outputs_,
                       columns,
                       depth,
                       {weight_.data() + image % groups_ * outputs_ * depth, depth},
                       {isPointwise ? in : unfolded, columns},
                       y + image * outputs_ * scan_.positionCount() + firstRow * scan_.rowLength(),
                       scan_.positionCount()},
                      splitsTasks ? 1 : threads_);
      }
    });
  }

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

  void scatter(T* y) const {
    const std::int64_t rows = outputs_ * scan_.taps();
    const std::int64_t columns = scan_.positionCount();
    const Tensor scratch = Tensor::allocate(kElementTypeOf<T>, {rows, columns});
    const std::span<T> spread = scratch.writable<T>();
    for (std::int64_t image = 0; image < xShape_[0] * groups_; ++image) {
      std::ranges::fill(spread, 0);
      addProduct<T>({rows,
                     columns,
                     inputs_,
                     {weight_.data() + image % groups_ * inputs_ * rows, rows, true},
                     {x_.data() + image * inputs_ * columns, columns},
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

  Execution& op_;
  Shape xShape_;
  Shape yShape_;
  Widened<T> x_;
  Widened<T> weight_;
  std::int64_t groups_;
  /// Channels per group.
  std::int64_t inputs_;
  std::int64_t outputs_;
  WindowScan scan_;
  int threads_;
};

/// False if the direct kernels do not suit it.
bool tryDirectly(Execution& op) {
  const Tensor& weight = op.input(1);
  if (op.type(0) != ElementType::Float32 || weight.type() != op.type(0) || op.input(0).count() == 0 ||
      op.output().count() == 0)
    return false;
  const ConvolutionGeometry geometry{
      slidingWindow(op.node(), *op.shape(0), {weight.shape().begin() + 2, weight.shape().end()}),
      op.input(0).shape(), op.outputShape(), groupsOf(op.node())};
  if (!suitsDirectConvolution(geometry)) return false;
  const std::vector<float> bias =
      op.has(2) ? toVector<float>(op.input(2)) : std::vector<float>(geometry.y[1]);
  convolveDirectly(geometry, op.input(0).values<float>().data(), weight.values<float>().data(), bias.data(),
                   op.output().writable<float>().data(),
                   op.threadsFor(op.output().count() * (weight.count() / geometry.y[1])),
                   op.runtime().progress);
  return true;
}

}  // namespace

void addConvolution(OperatorRegistry& ops) {
  for (const bool isTransposed : {false, true}) {
    ops.add({isTransposed ? "ConvTranspose" : "Conv",
             {1, 11, 22},
             {&kConvolution},
             2,
             [=](Inference& op) { inferConvolution(op, isTransposed); },
             [=](Execution& op) {
               if (!isTransposed && tryDirectly(op)) return;
               visitFloating(op.type(0), [&]<class T>(T) { const Convolution<T> run(op, isTransposed); });
             }});
  }
}

}  // namespace gw

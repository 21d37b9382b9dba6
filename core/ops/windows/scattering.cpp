// Operators whose windows or elements land at places that an input gives.

#include "core/ops/families.h"
#include "core/ops/inference.h"
#include "core/ops/support/compose.h"
#include "core/ops/support/numeric.h"
#include "core/ops/windows/window.h"

namespace gw {
namespace {

/// For each tap of a window and each of its positions, the offset in a plane of that size, or -1 in the
/// padding.
Ints offsetsUnder(const Window& window, const Shape& plane) {
  Shape both;
  for (const WindowAxis& axis : window) both.push_back(axis.kernel);
  for (const WindowAxis& axis : window) both.push_back(*axis.output.number());
  Ints offsets(elementCount(both));
  Ints index(both.size());
  for (std::int64_t& offset : offsets) {
    for (std::size_t n = 0; n < window.size() && offset >= 0; ++n) {
      const WindowAxis& axis = window[n];
      const std::int64_t at =
          index[window.size() + n] * axis.stride + index[n] * axis.dilation - *axis.padBefore.number();
      offset = at < 0 || at >= plane[n] ? -1 : offset * plane[n] + at;
    }
    advance(index, both);
  }
  return offsets;
}

void inferCol2Im(Inference& op) {
  const std::optional<Dims> image = op.elements(1);
  const std::optional<Dims> block = op.elements(2);
  if (!image || !block) return;
  op.shapeOfRank(0, 3, 3);
  Dims shape{op.size(0, 0), floorDiv(op.size(0, 1), product(*block))};
  shape.insert(shape.end(), image->begin(), image->end());
  op.setShape(0, std::move(shape));
}

Step col2Im(const Preparation& node) {
  const Shape& shape = node.outputShape();
  const Window window = slidingWindow(node, toDims(shape), *node.integers(2));
  unify(product(windowedShape(1, 1, window)), node.size(0, 2), "the blocks of the image and of the input");
  unify(shape[1] * product(*node.elements(2)), node.size(0, 1),
        "the channels of the blocks and of the input");
  return [=](Execution& op) {
    const Ints offsets = offsetsUnder(window, {shape.begin() + 2, shape.end()});
    const Widened<double> x(op.input(0));
    const std::int64_t plane = splitAt(shape, 1).inner;
    fillAs<double>(op.output(), [&](double* y) {
      std::fill_n(y, elementCount(shape), 0);
      for (std::int64_t index = 0; index < op.input(0).count(); ++index) {
        if (const std::int64_t offset = offsets[index % std::ssize(offsets)]; offset >= 0)
          y[index / std::ssize(offsets) * plane + offset] += x[index];
      }
    });
  };
}

Dims unpooledShape(const Call& op) {
  return windowedShape(op.size(0, 0), op.size(0, 1),
                       transposedWindow(op, *op.shape(0), op.required<Ints>("kernel_shape")));
}

void inferMaxUnpool(Inference& op) {
  if (!op.shapeOfRank(0, 3)) return;
  op.setShape(0, op.has(2) ? op.elements(2).value_or(Dims(op.shape(0)->size())) : unpooledShape(op));
}

Step maxUnpool(const Preparation& node) {
  const Shape usual = *toNumbers(unpooledShape(node));
  const Shape& wanted = node.outputShape();
  if (wanted.size() != usual.size())
    fail("its output shape has {} dimensions, not {}", wanted.size(), usual.size());
  if (wanted != usual) node.noteDispute("which shape the indices count in");
  Ints pads(2 * usual.size());
  std::ranges::transform(wanted, usual, pads.begin() + std::ssize(usual), std::minus<>());
  return [=](Execution& op) {
    const Compose compose(op);
    const Shape flat{op.input(0).count()};
    const Tensor y = compose("ScatterElements", {zeros(op.type(0), {elementCount(usual)}),
                                                 op.input(1).reshaped(flat), op.input(0).reshaped(flat)});
    compose.finish(0, compose("Pad", {y.reshaped(usual), Tensor::list(pads)}));
  };
}

/// Samples the input where each tap has been moved to, which leaves an ordinary product with the weights.
Step deformConv(const Preparation& node) {
  if (node.rank() != 4) failUnsupported("only two spatial axes are supported");
  const Shape x = node.sizes(0);
  const Shape weight = node.sizes(1);
  const Shape& y = node.outputShape();
  const Window window = slidingWindow(node, toDims(x), {weight[2], weight[3]});
  const std::int64_t groups = node.integer("offset_group");
  if (groups < 1 || x[1] % groups != 0) fail("offset_group is {}", groups);
  return [=, group = node.integer("group")](Execution& op) {
    const Compose compose(op);
    const Shape points{x[0] * groups, weight[2], weight[3], y[2], y[3]};
    const std::int64_t plane = y[2] * y[3];
    const Widened<double> moves(op.input(2).reshaped({elementCount(points), 2}));
    std::vector<double> grid;
    Ints index(points.size());
    for (std::int64_t point = 0; point < elementCount(points); ++point, advance(index, points)) {
      for (const int n : {1, 0}) {
        const WindowAxis& axis = window[n];
        const double at = static_cast<double>(index[3 + n] * axis.stride + index[1 + n] * axis.dilation -
                                              *axis.padBefore.number()) +
                          moves[(point / plane * 2 + n) * plane + point % plane];
        grid.push_back((2 * at + 1) / static_cast<double>(x[2 + n]) - 1);
      }
    }
    const Shape taps{points[0], weight[2] * weight[3], plane, 2};
    Tensor sampled = compose("GridSample", {compose.input(0).reshaped({points[0], x[1] / groups, x[2], x[3]}),
                                            Tensor::of(taps, grid)});
    if (op.has(4))
      sampled = compose("Mul", {sampled, compose.input(4).reshaped({taps[0], 1, taps[1], plane})});
    compose.finish(0,
                   compose("Conv",
                           {sampled.reshaped({x[0], x[1] * taps[1], plane}),
                            compose.input(1).reshaped({weight[0], weight[1] * taps[1], 1}), compose.input(3)},
                           {{"group", group}}));
  };
}

void inferMaxRoiPool(Inference& op) {
  const Ints& bins = op.required<Ints>("pooled_shape");
  if (bins.size() != 2) fail("pooled_shape needs two sizes");
  op.shapeOfRank(0, 4, 4);
  op.shapeOfRank(1, 2, 2);
  unify(op.size(1, 1), 5, "the numbers of a region and 5");
  op.setShape(0, {op.size(1, 0), op.size(0, 1), bins[0], bins[1]});
}

Step maxRoiPool(const Preparation& node) {
  return [x = node.sizes(0), y = node.outputShape(), scale = node.real("spatial_scale")](Execution& op) {
    const Widened<float> in(op.input(0));
    const Widened<float> regions(op.input(1));
    fillAs<float>(op.output(), [&](float* out) {
      Ints index(4);
      do {
        const float* region = regions.data() + 5 * index[0];
        if (region[0] < 0 || region[0] >= static_cast<float>(x[0]) ||
            !std::all_of(region, region + 5, [](float number) { return std::isfinite(number); }))
          fail("a region lies in no image of the batch");
        const auto range = [&](int axis) {
          const float first = std::round(region[4 - axis] * scale);
          const float bin =
              std::max(std::round(region[6 - axis] * scale) - first + 1, 1.0F) / static_cast<float>(y[axis]);
          const auto held = [&](float at) {
            return static_cast<std::int64_t>(
                std::fmin(std::fmax(first + at, 0), static_cast<float>(x[axis])));
          };
          return std::pair(held(std::floor(static_cast<float>(index[axis]) * bin)),
                           held(std::ceil(static_cast<float>(index[axis] + 1) * bin)));
        };
        const auto [top, bottom] = range(2);
        const auto [left, right] = range(3);
        const float* plane =
            in.data() + (static_cast<std::int64_t>(region[0]) * x[1] + index[1]) * x[2] * x[3];
        *out = top < bottom && left < right ? -HUGE_VALF : 0;
        for (std::int64_t row = top; row < bottom && left < right; ++row)
          *out = std::max(*out, *std::max_element(plane + row * x[3] + left, plane + row * x[3] + right));
        ++out;
      } while (advance(index, y));
    });
  };
}

}  // namespace

void addScattering(OperatorRegistry& ops) {
  const Family family{ops};
  family.add("Col2Im", {18},
             {.bases = {&classes::kOperator},
              .inputs = "x image_shape block_shape",
              .attributes = "dilations pads strides: ints?",
              .shapeRule = inferCol2Im,
              .flops = flops::perInput,
              .kernel = col2Im});
  family.add("MaxUnpool", {9, 11, 22},
             {.bases = {&classes::kResampling},
              .inputs = "x indices shape?",
              .attributes = "kernel_shape: ints, pads strides: ints?",
              .shapeRule = inferMaxUnpool,
              .flops = flops::none,
              .kernel = maxUnpool});
  family.add("MaxRoiPool", {1, 22},
             {.bases = {&classes::kResampling},
              .inputs = "x regions",
              .attributes = "pooled_shape: ints, spatial_scale = 1.0",
              .shapeRule = inferMaxRoiPool,
              .kernel = maxRoiPool});
  family.add("DeformConv", {19, 22},
             {.bases = {&classes::kLayer},
              .inputs = "x weight offsets bias? mask?",
              .attributes = "dilations kernel_shape pads strides: ints?, group offset_group = 1",
              .shapeRule =
                  [](Inference& op) {
                    op.set(0, inferAs("Conv", {op.facts(0), op.facts(1)}, op.node().attributes));
                  },
              .flops = flops::convolution<1>,
              .kernel = deformConv});
}

}  // namespace gw

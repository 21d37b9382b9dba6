#include <map>

#include "core/ops/families.h"
#include "core/ops/inference.h"
#include "core/ops/sampling/interpolation.h"
#include "core/ops/support/numeric.h"
#include "core/ops/upgrades/steps.h"

namespace gw {
namespace {

void inferGridSample(Inference& op) {
  const Dims* x = op.shapeOfRank(0, 3);
  const Dims* grid = op.shapeOfRank(1, 3);
  if (!x || !grid) return;
  unify(std::ssize(*x), std::ssize(*grid), "the ranks of the input and the grid");
  unify(grid->back(), std::ssize(*x) - 2, "the grid's coordinates and the spatial axes");
  Dims shape{unify((*x)[0], (*grid)[0], "the batch sizes"), (*x)[1]};
  shape.insert(shape.end(), grid->begin() + 1, grid->end() - 1);
  op.setShape(0, std::move(shape));
}

/// The inputs that one grid coordinate in [-1, 1] blends along an axis.
Taps gridTaps(bool corners, const std::string& mode, const std::string& padding, double coordinate,
              std::int64_t size) {
  const auto last = static_cast<double>(size - 1);
  const double low = corners ? 0 : -0.5;
  const double range = last - 2 * low;
  const auto padded = [&](double x) {
    if (padding == "reflection") x = range > 0 ? low + std::abs(std::remainder(x - low, 2 * range)) : 0;
    return padding == "zeros" ? x : std::clamp(x, 0.0, last);
  };
  if (size == 0 || !(std::abs(coordinate) < 1e9)) return {};
  const bool isCubic = mode.ends_with("cubic");
  double source = static_cast<float>(low + (coordinate + 1) / 2 * range);
  if (!isCubic) source = padded(source);
  if (mode == "nearest") source = std::nearbyint(source);
  Taps taps;
  for (int offset = isCubic ? -1 : 0; offset <= (isCubic ? 2 : 1); ++offset) {
    const double at = std::floor(source) + offset;
    const double weight = isCubic ? cubicWeight(at - source, -0.75) : linearWeight(at - source);
    if (weight != 0 && padded(at) >= 0 && padded(at) <= last)
      taps.emplace_back(std::llround(padded(at)), weight);
  }
  return taps;
}

Step gridSample(const Preparation& node) {
  const bool corners = node.flag("align_corners");
  const std::string mode = node.text("mode");
  const std::string padding = node.text("padding_mode");
  return [=](Execution& op) {
    const Shape& shape = op.input(0).shape();
    const std::int64_t rank = std::ssize(shape) - 2;
    const std::int64_t plane = splitAt(shape, 1).inner;
    const std::int64_t points = splitAt(op.outputShape(), 1).inner;
    const Widened<double> x(op.input(0));
    const Widened<double> grid(op.input(1));
    fillAs<double>(op.output(), [&](double* y) {
      for (std::int64_t point = 0; point < shape[0] * points; ++point) {
        Taps taps{{0, 1}};
        for (std::int64_t axis = 0; axis < rank; ++axis) {
          Taps finer;
          // The grid lists its coordinates innermost axis first.
          for (const auto& [index, weight] :
               gridTaps(corners, mode, padding, grid[point * rank + rank - 1 - axis], shape[axis + 2])) {
            for (const auto& tap : taps)
              finer.emplace_back(tap.first * shape[axis + 2] + index, tap.second * weight);
          }
          taps = std::move(finer);
        }
        for (std::int64_t channel = point / points * shape[1]; channel < (point / points + 1) * shape[1];
             ++channel) {
          double& sum = y[channel * points + point % points] = 0;
          for (const auto& [offset, weight] : taps) sum += weight * x[channel * plane + offset];
        }
      }
    });
  };
}

void inferRoiAlign(Inference& op) {
  const Dim channels = op.shapeOfRank(0, 4, 4) ? (*op.shape(0))[1] : Dim();
  const Dim regions = op.shapeOfRank(1, 2, 2) ? op.shape(1)->front() : Dim();
  op.setShape(0, {regions, channels, op.integer("output_height"), op.integer("output_width")});
}

struct RegionSampling {
  bool isHalfPixel;
  double scale;
  std::int64_t samplesPerBin;
};

/// For each of a region's bins along one axis, the inputs whose blend is the mean of its samples.
std::vector<Taps> regionTaps(RegionSampling sampling, double from, double to, std::int64_t bins,
                             std::int64_t size) {
  const auto [isHalfPixel, scale, samplesPerBin] = sampling;
  const double start = from * scale - (isHalfPixel ? 0.5 : 0);
  const double binSize = std::max((to - from) * scale, isHalfPixel ? 0.0 : 1.0) / static_cast<double>(bins);
  const double samples = samplesPerBin > 0 ? static_cast<double>(samplesPerBin) : std::ceil(binSize);
  if (!std::isfinite(start + binSize) || samples > 1e5) fail("a region is too large");
  std::vector<Taps> taps(bins);
  for (std::int64_t bin = 0; bin < bins && size > 0; ++bin) {
    // Samples between the same two inputs share their taps.
    std::map<std::int64_t, double> weights;
    for (int sample = 0; sample < samples; ++sample) {
      const double at = start + binSize * (static_cast<double>(bin) + (sample + 0.5) / samples);
      if (at < -1 || at > static_cast<double>(size)) continue;
      const double inside = std::clamp(at, 0.0, static_cast<double>(size - 1));
      const auto low = static_cast<std::int64_t>(inside);
      const double share = inside - static_cast<double>(low);
      weights[low] += (1 - share) / samples;
      weights[std::min(low + 1, size - 1)] += share / samples;
    }
    taps[bin].assign(weights.begin(), weights.end());
  }
  return taps;
}

Step roiAlign(const Preparation& node) {
  if (node.text("mode") != "avg") failUnsupported("only the mode 'avg' is supported");
  const RegionSampling sampling{
      node.opset() >= 16 && node.text("coordinate_transformation_mode") == "half_pixel",
      node.real("spatial_scale"), node.integer("sampling_ratio")};
  return [=](Execution& op) {
    const Shape& in = op.input(0).shape();
    const Shape shape = op.outputShape();
    const Widened<double> x(op.input(0));
    const Widened<double> corners(op.input(1).reshaped({shape[0], 4}));
    const Ints images = toVector<std::int64_t>(op.input(2).reshaped({shape[0]}));
    fillAs<double>(op.output(), [&](double* y) {
      for (std::int64_t region = 0; region < shape[0]; ++region) {
        if (images[region] < 0 || images[region] >= in[0])
          fail("the batch index {} is out of range", images[region]);
        const std::vector<Taps> rows =
            regionTaps(sampling, corners[4 * region + 1], corners[4 * region + 3], shape[2], in[2]);
        const std::vector<Taps> columns =
            regionTaps(sampling, corners[4 * region], corners[4 * region + 2], shape[3], in[3]);
        for (std::int64_t cell = 0; cell < shape[1] * shape[2] * shape[3]; ++cell, ++y) {
          const double* plane =
              x.data() + (images[region] * in[1] + cell / (shape[2] * shape[3])) * in[2] * in[3];
          *y = 0;
          for (const auto& [row, down] : rows[cell / shape[3] % shape[2]]) {
            for (const auto& [column, across] : columns[cell % shape[3]])
              *y += down * across * plane[row * in[3] + column];
          }
        }
      }
    });
  };
}

}  // namespace

void addPointSampling(OperatorRegistry& ops) {
  const Family family{ops, {.bases = {&classes::kResampling}}};
  family.add(
      "GridSample", {16, 20, 22},
      {.inputs = "x grid",
       .attributes =
           "align_corners = 0, padding_mode = 'zeros', mode = 'bilinear' before 20, mode = 'linear' since 20",
       .shapeRule = inferGridSample,
       .kernel = gridSample,
       .upgrade = upgrades::gridSample});
  family.add(
      "RoiAlign", {10, 16, 22},
      {.inputs = "x regions images",
       .attributes = "mode = 'avg', output_height output_width = 1, sampling_ratio = 0, spatial_scale = 1.0, "
                     "coordinate_transformation_mode = 'half_pixel' since 16",
       .shapeRule = inferRoiAlign,
       .kernel = roiAlign,
       .upgrade = upgrades::roiAlign});
}

}  // namespace gw

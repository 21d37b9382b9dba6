#include <cmath>
#include <map>
#include <numeric>

#include "core/ops/families.h"
#include "core/ops/gradients/rules.h"
#include "core/ops/inference.h"
#include "core/ops/sampling/interpolation.h"
#include "core/ops/support/compose.h"
#include "core/ops/support/vectorized.h"
#include "core/ops/upgrades/steps.h"

namespace gw {
namespace {

using namespace classes;

struct ResizedAxis {
  Dim size;
  double scale = 1;
  double roiStart = 0;
  double roiEnd = 1;
};

Dim scaledSize(const Dim& size, float scale) {
  if (std::isnan(scale) || scale <= 0 || scale >= 1e9F) fail("a scale is {}", scale);
  if (size.number())
    return *size.number() < 1'000'000'000
               ? Dim(static_cast<std::int64_t>(static_cast<float>(*size.number()) * scale))
               : Dim();
  constexpr float kFinest = 256;
  const float numerator = scale * kFinest;
  return numerator == std::floor(numerator)
             ? floorDiv(size * static_cast<std::int64_t>(numerator), static_cast<std::int64_t>(kFinest))
             : Dim();
}

std::optional<std::vector<float>> scalesOf(const Call& op) {
  if (op.opset() < 9) return op.required<std::vector<float>>("scales");
  const Tensor* scales = op.constant(op.opset() < 11 || op.node().is("Upsample") ? 1 : 2);
  return scales ? std::optional(toVector<float>(*scales)) : std::nullopt;
}

void applySizes(const Call& op, const Dims& input, const Ints& axes, const Dims& sizes,
                std::vector<ResizedAxis>& resized) {
  const std::string policy = op.text("keep_aspect_ratio_policy");
  std::vector<double> scales;
  for (std::size_t n = 0; n < axes.size(); ++n) {
    const bool isKnown = sizes[n].number() && input[axes[n]].number();
    scales.push_back(isKnown ? static_cast<double>(*sizes[n].number()) /
                                   static_cast<double>(*input[axes[n]].number())
                             : std::nan(""));
    resized[axes[n]] = {sizes[n], scales.back()};
  }
  if (policy.empty() || policy == "stretch" || axes.empty()) return;
  const bool isKnown = std::ranges::all_of(scales, [](double scale) { return std::abs(scale) < 1e9; });
  const double common = policy == "not_larger" ? std::ranges::min(scales) : std::ranges::max(scales);
  for (const std::int64_t axis : axes) {
    resized[axis] = {isKnown ? Dim(std::llround(common * static_cast<double>(*input[axis].number()))) : Dim(),
                     common};
  }
}

std::vector<ResizedAxis> resizedAxes(const Call& op, const Dims& input) {
  Ints axes(input.size());
  std::iota(axes.begin(), axes.end(), 0);
  axes = normalizeAxes(op.valueOr("axes", axes), std::ssize(input));
  std::vector<ResizedAxis> resized;
  for (const Dim& size : input) resized.push_back({size});
  const auto requireLength = [&](std::size_t length, const char* what) {
    if (length != axes.size()) fail("has {} {} for {} axes", length, what, axes.size());
  };
  if (op.has(3) && (!op.constant(3) || op.constant(3)->count() > 0)) {
    const Dims sizes = op.elements(3).value_or(Dims(axes.size()));
    requireLength(sizes.size(), "sizes");
    applySizes(op, input, axes, sizes, resized);
  } else {
    const std::optional<std::vector<float>> scales = scalesOf(op);
    if (scales) requireLength(scales->size(), "scales");
    for (std::size_t n = 0; n < axes.size(); ++n) {
      resized[axes[n]] =
          scales ? ResizedAxis{scaledSize(input[axes[n]], (*scales)[n]), (*scales)[n]} : ResizedAxis();
    }
  }
  if (op.text("coordinate_transformation_mode") == "tf_crop_and_resize" && op.constant(1)) {
    const std::vector<double> roi = toVector<double>(op.constant(1)->reshaped({2, std::ssize(axes)}));
    for (std::size_t n = 0; n < axes.size(); ++n) {
      resized[axes[n]].roiStart = roi[n];
      resized[axes[n]].roiEnd = roi[n + axes.size()];
    }
  }
  return resized;
}

void inferResize(Inference& op) {
  if (!op.shape(0)) return;
  Dims shape;
  for (const ResizedAxis& axis : resizedAxes(op, *op.shape(0))) shape.push_back(axis.size);
  op.setShape(0, std::move(shape));
}

/// Finds, for each output position along one axis, the inputs that it blends. None means outside the crop.
class AxisSampler {
 public:
  AxisSampler(const Call& op, ResizedAxis axis, std::int64_t inputSize)
      : node_(op),
        isLegacy_(op.opset() < 11 || op.node().is("Upsample")),
        axis_(std::move(axis)),
        size_(inputSize),
        transform_(isLegacy_ ? "asymmetric" : node_.text("coordinate_transformation_mode")),
        mode_(node_.text("mode")) {}

  Taps tapsAt(std::int64_t position) const {
    const double source = sourceOf(static_cast<double>(position));
    const auto last = static_cast<double>(size_ - 1);
    if (transform_ == "tf_crop_and_resize" && (source < 0 || source > last)) return {};
    if (size_ == 0 || !(std::abs(source) < 1e15)) fail("there is nothing to sample");
    if (mode_ == "nearest")
      return {{static_cast<std::int64_t>(std::clamp(nearest(static_cast<float>(source)), 0.0, last)), 1}};
    const bool isCubic = mode_ == "cubic";
    const double shrink = node_.flag("antialias") ? std::min(axis_.scale, 1.0) : 1;
    const double radius = (isCubic ? 2 : 1) / shrink;
    Taps taps;
    double total = 0;
    for (auto index = static_cast<std::int64_t>(std::ceil(source - radius));
         static_cast<double>(index) <= source + radius; ++index) {
      const double distance = (static_cast<double>(index) - source) * shrink;
      const double weight =
          isCubic ? cubicWeight(distance, node_.valueOr("cubic_coeff_a", -0.75F)) : linearWeight(distance);
      if (weight == 0 || (node_.flag("exclude_outside") && (index < 0 || index >= size_))) continue;
      taps.emplace_back(std::clamp<std::int64_t>(index, 0, size_ - 1), weight);
      total += weight;
    }
    for (auto& tap : taps) tap.second /= total;
    return taps;
  }

 private:
  double sourceOf(double x) const {
    const auto size = static_cast<double>(size_);
    const double length = axis_.scale * size;
    const auto whole = static_cast<double>(*axis_.size.number());
    const double halfPixel = (x + 0.5) / axis_.scale - 0.5;
    const double across = whole > 1 ? x * (size - 1) / (length - 1) : 0;
    if (transform_ == "half_pixel") return halfPixel;
    if (transform_ == "pytorch_half_pixel") return whole > 1 ? halfPixel : 0;
    if (transform_ == "half_pixel_symmetric") return size / 2 * (1 - whole / length) + halfPixel;
    if (transform_ == "asymmetric") return x / axis_.scale;
    if (transform_ == "tf_half_pixel_for_nn") return halfPixel + 0.5;
    if (transform_ == "align_corners") return across;
    if (transform_ != "tf_crop_and_resize") fail("'{}' is not a coordinate transformation", transform_);
    return axis_.roiStart * (size - 1) +
           (axis_.roiEnd - axis_.roiStart) * (whole > 1 ? across : (size - 1) / 2);
  }

  double nearest(double source) const {
    const std::string rounding =
        !isLegacy_ ? node_.text("nearest_mode") : (axis_.scale < 1 ? "ceil" : "floor");
    if (rounding == "round_prefer_floor") return std::ceil(source - 0.5);
    if (rounding == "round_prefer_ceil") return std::floor(source + 0.5);
    return rounding == "ceil" ? std::ceil(source) : std::floor(source);
  }

  const Attributes& node_;
  bool isLegacy_;
  ResizedAxis axis_;
  std::int64_t size_;
  std::string transform_;
  std::string mode_;
};

template <class T>
Tensor resampled(const Tensor& x, std::int64_t axis, const std::vector<Taps>& taps, T outside) {
  Shape shape = x.shape();
  shape[axis] = std::ssize(taps);
  Tensor y = Tensor::allocate(x.type(), shape);
  const AxisSplit split = splitAt(x.shape(), axis);
  T* out = y.writable<T>().data();
  for (std::int64_t outer = 0; outer < split.outer; ++outer) {
    const T* block = x.values<T>().data() + outer * split.size * split.inner;
    for (const Taps& blend : taps) {
      std::fill_n(out, split.inner, blend.empty() ? outside : 0);
      for (const auto& [index, weight] : blend) {
        for (std::int64_t n = 0; n < split.inner; ++n)
          out[n] += static_cast<T>(weight) * block[index * split.inner + n];
      }
      out += split.inner;
    }
  }
  return y;
}

Step resize(const Preparation& node) {
  const Shape x = node.sizes(0);
  const Shape& shape = node.tabulatedShape();
  if (elementCount(shape) == 0) return [](Execution& op) { op.output(); };
  const std::vector<ResizedAxis> axes = resizedAxes(node, *node.shape(0));
  const float outside = node.valueOr("extrapolation_value", 0.0F);
  std::vector<Ints> picks(x.size());
  std::map<std::int64_t, std::vector<Taps>> changedAxes;
  for (std::int64_t axis = 0; axis < node.rank(); ++axis) {
    const double length = axes[axis].scale * static_cast<double>(x[axis]);
    if (std::abs(length - static_cast<double>(shape[axis])) > 1e-4)
      node.noteDispute("a scale that gives a fractional size");
    const AxisSampler sampler(node, axes[axis], x[axis]);
    std::vector<Taps> taps;
    bool isIdentity = shape[axis] == x[axis];
    for (std::int64_t position = 0; position < shape[axis]; ++position) {
      const Taps& blend = taps.emplace_back(sampler.tapsAt(position));
      picks[axis].push_back(blend.empty() ? -1 : blend[0].first);
      isIdentity = isIdentity && blend == Taps{{position, 1}};
    }
    if (!isIdentity) changedAxes[axis] = std::move(taps);
  }
  if (node.text("mode") == "nearest") {
    const ElementType type = node.type(0);
    const Tensor filler =
        type == ElementType::String ? zeros(type, {}) : convert(Tensor::scalar(outside), type);
    return [=](Execution& op) { copyPicked(op.input(0), picks, filler, op.output()); };
  }
  return [=](Execution& op) {
    Tensor blended = Compose(op).input(0);
    for (const auto& axis : changedAxes)
      visitFloating(op.type(0),
                    [&]<class T>(T) { blended = resampled<T>(blended, axis.first, axis.second, outside); });
    Compose(op).finish(0, blended);
  };
}

}  // namespace

void addResize(OperatorRegistry& ops) {
  const Family family{ops,
                      {.bases = {&kResampling},
                       .inputs = "x scales?",
                       .attributes = "mode = 'nearest'",
                       .shapeRule = inferResize,
                       .flops =
                           [](const Workload& work) {
                             return work.call.text("mode") == "nearest" ? 0 : 8 * work.resultCount();
                           },
                       .kernel = resize,
                       .gradient = {gradients::resize}}};
  family.add("Upsample", {7, 9, 10},
             {.attributes = "scales: floats before 9", .upgrade = upgrades::upsample});
  family.add("Resize", {10});
  family.add(
      "Resize", {11, 13, 18, 19},
      {.inputs = "x roi? scales? sizes?",
       .attributes =
           "coordinate_transformation_mode = 'half_pixel', nearest_mode = 'round_prefer_floor', "
           "cubic_coeff_a = -0.75, exclude_outside = 0, extrapolation_value = 0.0, antialias = 0 since 18, "
           "axes: ints? since 18, keep_aspect_ratio_policy = 'stretch' since 18",
       .upgrade = upgrades::resize});
}

}  // namespace gw

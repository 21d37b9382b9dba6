#include "core/firmware/lowering.h"
#include "core/ops/parameters.h"
#include "core/tensor/strided.h"

namespace gw::firmware {
namespace {

/// Nothing for the largest. A factor of zero divides by the taps that lie inside.
View pooled(Step& step, const FwWindow& window, std::optional<double> factor, const View& from,
            const View& to) {
  std::vector<Field> fields{{"window", cText(window)}};
  std::optional<Quantization> scale;
  if (step.isInteger) {
    const Quantization in = step.quantizationOf(0);
    const Quantization out = step.resultQuantization();
    const bool keepsScale = !factor || (*factor == 0 && in == out);
    Step::require(window.down.taps * window.across.taps < (factor == 0 ? 1 << 15 : 1 << 23),
                  "its window is too large");
    const FwScale rescaling =
        keepsScale ? FwScale() : scaleOf((*factor == 0 ? 1.0 / 256 : *factor) * in.scale / out.scale);
    Step::require(keepsScale || (rescaling.multiplier != 0 && rescaling.shift < 8),
                  "its scales are too far apart");
    scale = keepsScale ? in : out;
    fields.insert(fields.end(),
                  {{"divides", factor == 0 ? "1" : "0"},
                   {"inputZero", std::to_string(in.zero)},
                   {"scale", cText(rescaling)},
                   {"result", resultText(*scale, scale == out ? step.takeBounds() : Bounds())}});
  } else if (from.type == ElementType::Float32) {
    fields.push_back({"factor", cText(static_cast<float>(factor.value_or(0)))});
  } else {
    Step::require(!factor, "it computes with integers that stand for no floats");
    fields.push_back({"result", resultText({}, {})});
  }
  const std::string type = from.type == ElementType::Int8 ? "S8" : "F32";
  step.code.call(
      (factor ? "fwSumPool" : "fwMaxPool") + type, "FwPool" + type, std::move(fields),
      {{from, Argument::Use::Reads, fwPoolLead(&window, static_cast<std::int32_t>(from.elementBytes()))},
       {to, Argument::Use::Writes}});
  return step.finished(to, scale);
}

std::vector<View> slidingPool(Step& step) {
  const Shape shape = step.resultShape();
  const Ints order = channelsLastOrder(std::ssize(shape));
  const View from = step.code.dense(step.input(0), order);
  const Ints kernel = step.call.list("kernel_shape");
  const FwWindow window = windowOf(step, from.shape, kernel);
  FwPixel pixel;
  fwFirstPixel(&window, &pixel);
  bool areAllInside = true;
  do {
    Step::require(pixel.down.count * pixel.across.count > 0, "a window lies wholly in the padding");
    areAllInside =
        areAllInside && std::int64_t{pixel.down.count} * pixel.across.count == elementCount(kernel);
  } while (fwNextPixel(&window, &pixel) != 0);
  const bool countsPadding = step.call.flag("count_include_pad") && !areAllInside;
  Step::require(!countsPadding || !step.call.flag("ceil_mode"), "it counts the padding of partial windows");
  const double factor = countsPadding ? 1 / static_cast<double>(elementCount(kernel)) : 0;
  return {pooled(step, window, step.node.is("MaxPool") ? std::nullopt : std::optional(factor), from,
                 step.code.fresh(from.type, shape, order))};
}

/// A pool with one window, over axes that lie side by side in memory.
std::vector<View> overAxes(Step& step) {
  const View input = step.input(0);
  const bool isGlobal = step.node.opType.starts_with("Global");
  const Ints all = plainOrder(input.rank());
  const std::optional<Ints> axes =
      isGlobal ? Ints(all.begin() + 2, all.end()) : reducedAxes(step.call, input.rank());
  Step::require(axes.has_value(), "its axes are computed");
  const auto isReduced = [&](std::int64_t axis) { return std::ranges::count(*axes, axis) > 0; };

  // They go where the innermost of them is.
  Ints order = input.order();
  const auto innermost = std::find_if(order.rbegin(), order.rend(), [&](std::int64_t axis) {
                           return isReduced(axis) && input.shape[axis] > 1;
                         }).base();
  std::stable_partition(order.begin(), innermost, std::not_fn(isReduced));
  Shape kept = input.shape;
  for (const std::int64_t axis : *axes) kept[axis] = 1;
  const auto inner = static_cast<std::int32_t>(elementCount(permuted(kept, Ints(innermost, order.end()))));
  const auto taps = static_cast<std::int32_t>(input.count() / elementCount(kept));
  const FwWindow window{static_cast<std::int32_t>(elementCount(kept) / inner),
                        inner,
                        inner,
                        {1, 1, 1, 1, 1, 0},
                        {taps, 1, taps, 1, 1, 0}};
  std::optional<double> factor;
  if (step.node.opType.find("Max") == std::string::npos) factor = step.node.is("ReduceSum") ? 1 : 1.0 / taps;
  const View from = step.code.dense(input, order);
  return {step.code.reshaped(pooled(step, window, factor, from, step.code.fresh(input.type, kept, order)),
                             step.resultShape())};
}

}  // namespace

void addPools(Lowerers& lowerers) {
  lowerers["MaxPool"] = lowerers["AveragePool"] = slidingPool;
  for (const char* opType : {"GlobalAveragePool", "GlobalMaxPool", "ReduceMean", "ReduceSum", "ReduceMax"})
    lowerers[opType] = overAxes;
}

}  // namespace gw::firmware

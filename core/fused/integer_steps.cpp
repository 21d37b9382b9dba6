#include <cstring>

#include "core/base/checked_math.h"
#include "core/base/parallel.h"
#include "core/fused/layer_parts.h"
#include "core/fused/rules.h"
#include "core/tensor/convert.h"
#include "core/tensor/strided.h"

namespace gw::fused {
namespace {

bool isBytes(ElementType type) {
  return type == ElementType::Int8 || type == ElementType::UInt8;
}

/// What the integers of a whole tensor stand for.
struct ByteScale {
  float scale = 1;
  std::int32_t zero = 0;
  ElementType type = ElementType::UInt8;

  /// From a node's inputs for the scale and the zero point. `usual` is the type if there is no zero point.
  static std::optional<ByteScale> of(Lowering& lowering, const Node& node, std::size_t scaleInput,
                                     ElementType usual) {
    const Tensor* scale = lowering.constantOf(node.input(scaleInput));
    const Tensor* zero = lowering.constantOf(node.input(scaleInput + 1));
    if (!scale || scale->count() != 1 || scale->type() != ElementType::Float32 ||
        (node.input(scaleInput + 1) && (!zero || zero->count() != 1)))
      return std::nullopt;
    const ByteScale found{scale->values<float>().front(),
                          zero && isBytes(zero->type()) ? toVector<std::int32_t>(*zero).front() : 0,
                          zero ? zero->type() : usual};
    return isBytes(found.type) && std::isnormal(found.scale) && found.scale > 0 ? std::optional(found)
                                                                                : std::nullopt;
  }

  static std::optional<ByteScale> ofQuantize(Lowering& lowering, const Node& node) {
    const Attributes attributes = lowering.attributesOf(node);
    return attributes.flag("output_dtype") || attributes.flag("precision")
               ? std::nullopt
               : of(lowering, node, 1, ElementType::UInt8);
  }

  bool isSigned() const { return type == ElementType::Int8; }

  kernels::Rounding rounding(float low = -INFINITY, float high = INFINITY) const {
    const auto least = static_cast<float>((isSigned() ? -128 : 0) - zero);
    return {std::clamp(low / scale, least, least + 255), std::clamp(high / scale, least, least + 255), zero};
  }
};

/// A convolution or a product with a matrix, whichever way the model spells it.
class IntegerLayerParts {
 public:
  IntegerLayerParts(Lowering& lowering, const Call& call)
      : lowering_(lowering), call_(call), isConvolution_(call.node().opType.ends_with("Conv")) {}

  bool find() {
    const Node& node = call_.node();
    if (call_.flag("transA") || call_.valueOr("alpha", 1.0F) != 1 || call_.valueOr("beta", 1.0F) != 1)
      return false;
    if (node.opType.starts_with("QLinear")) {
      result_ = node.output(0);
      output_ = ByteScale::of(lowering_, node, 6, ElementType::Undefined);
      return output_ && takeInput(node) && takeWeights(node, 3, std::nullopt) &&
             takeBias(node.input(8), nullptr);
    }
    const QuantizedLayer* layer = lowering_.quantizedLayer();
    if (!layer) return false;
    // Not `pending`, since another reader may have needed the floats already.
    const auto source = [&](std::size_t input) -> const Node& {
      return lowering_.model.node(lowering_.model.value(node.input(input)).producer);
    };
    const Node& quantize = lowering_.model.node(layer->quantize);
    result_ = quantize.output(0);
    output_ = ByteScale::ofQuantize(lowering_, quantize);
    const auto bounds =
        layer->activation ? boundsOf(lowering_, lowering_.model.node(layer->activation)) : bounds_;
    const Attributes ofWeights = lowering_.attributesOf(source(1));
    if (!output_ || !bounds || call_.type(0) != ElementType::Float32 || ofWeights.flag("block_size") ||
        !takeInput(source(0)) || !takeWeights(source(1), 0, ofWeights.valueOr<std::int64_t>("axis", 1)) ||
        !takeBias(node.input(2), lowering_.pending(node.input(2), "DequantizeLinear")))
      return false;
    bounds_ = *bounds;
    followers_ = {layer->activation, layer->quantize};
    return true;
  }

  /// False for a geometry that has no integer step.
  bool add() {
    const Shape shape = lowering_.resultShape();
    const Shape x = lowering_.shapeOf(input_);
    const Shape& kernel = weights_.shape();
    std::optional<ImageWindow> window = ImageWindow{elementCount(shape) / filters_};
    if (isConvolution_) window = ImageWindow::of(call_, x, shape, {kernel.begin() + 2, kernel.end()});
    const std::int64_t channels = isConvolution_ ? x[1] : x.back();
    const std::int64_t groups = isConvolution_ ? call_.integer("group") : 1;
    const bool isDepthwise = groups > 1 && groups == channels && groups == filters_;
    if (!window || elementCount(shape) == 0 || (groups > 1 && !isDepthwise) ||
        (isDepthwise && window->taps() > kernels::ChannelWindows::kMostTaps))
      return false;
    for (const NodeId id : followers_) {
      if (id) lowering_.absorb(id);
    }
    const ChannelOrder layout = isConvolution_ ? ChannelOrder::Last : ChannelOrder::Plain;
    const Slot from = lowering_.slotOf(input_, layout);
    const Slot to = lowering_.addResult(result_, shape, layout, output_->type);
    const int threads =
        lowering_.threadsFor(elementCount(shape) * (weights_.count() / filters_) * (isDepthwise ? 4 : 1));
    lowering_.append(isDepthwise ? depthwiseStep(*window, from, to, threads)
                                 : productStep(*window, channels, from, to, threads));
    return true;
  }

 private:
  /// By filter, and on to the end of the last panel.
  struct ByFilter {
    std::vector<std::int32_t> bias;
    std::vector<float> scales;
    std::vector<float> offsets;
    kernels::Rounding rounding;

    kernels::Requantizing view() const { return {bias.data(), scales.data(), offsets.data(), rounding}; }
  };

  bool takeInput(const Node& node) {
    input_ = node.input(0);
    const std::optional<ByteScale> scale = ByteScale::of(lowering_, node, 1, lowering_.typeOf(input_));
    if (scale) scale_ = *scale;
    return scale && scale->type == lowering_.typeOf(input_) && lowering_.shapeOf(input_).size() >= 2;
  }

  /// One for each filter; empty unless the tensor has that many or a single one.
  std::vector<double> forEachFilter(ValueId id) const {
    const Tensor* given = lowering_.constantOf(id);
    if (!given || !isNumeric(given->type()) || given->rank() > 1)
      return std::vector<double>(id ? 0 : filters_);
    std::vector<double> numbers = toVector<double>(*given);
    if (numbers.size() == 1) numbers.resize(filters_, double{numbers.front()});
    return std::ssize(numbers) == filters_ ? numbers : std::vector<double>();
  }

  /// They are kept filter by filter, without their zero points.
  bool takeWeights(const Node& node, std::size_t first, std::optional<std::int64_t> axis) {
    // So that 32 bits hold any sum, and a bias as large.
    constexpr std::int64_t kDeepest = 16'000;
    const Tensor* given = lowering_.constantOf(node.input(first));
    if (!given || !isBytes(given->type()) || given->count() == 0 || (!isConvolution_ && given->rank() != 2))
      return false;
    const std::int64_t own = isConvolution_ || call_.flag("transB") ? 0 : 1;
    filters_ = given->shape()[own];
    weightScales_ = forEachFilter(node.input(first + 1));
    const std::vector<double> zeros = forEachFilter(node.input(first + 2));
    if (weightScales_.empty() || zeros.empty() || given->count() / filters_ > kDeepest) return false;
    const bool isPerAxis =
        elementCount(lowering_.shapeOf(node.input(first + 1))) > 1 ||
        (node.input(first + 2) && elementCount(lowering_.shapeOf(node.input(first + 2))) > 1);
    if (isPerAxis && axis && normalizeAxis(*axis, given->rank()) != own) return false;
    weights_ = convert(own == 0 ? *given : transposed(*given, {1, 0}), ElementType::Int16);
    const std::span<std::int16_t> values = weights_.writable<std::int16_t>();
    const std::int64_t depth = given->count() / filters_;
    for (std::int64_t at = 0; at < given->count(); ++at)
      values[at] = static_cast<std::int16_t>(values[at] - zeros[at / depth]);
    return std::ranges::all_of(weightScales_, [](double scale) { return std::isfinite(scale); });
  }

  /// It joins the sums if it is on their scale, and is otherwise added as a float.
  bool takeBias(ValueId id, const Node* dequantize) {
    const std::vector<double> values = forEachFilter(dequantize ? dequantize->input(0) : id);
    const std::vector<double> scales =
        dequantize ? forEachFilter(dequantize->input(1)) : std::vector(filters_, 1.0);
    const std::vector<double> zeros = forEachFilter(dequantize ? dequantize->input(2) : ValueId());
    if (values.empty() || scales.empty() || zeros.empty()) return false;
    const bool isOnScale = id && lowering_.typeOf(id) == ElementType::Int32;
    for (std::int64_t filter = 0; filter < filters_; ++filter) {
      const double ofSums = scale_.scale * weightScales_[filter];
      const double scale = isOnScale ? ofSums : scales[filter];
      const double value = values[filter] - zeros[filter];
      const bool joins = (isOnScale || dequantize) && std::abs(scale - ofSums) <= 1e-6 * std::abs(ofSums) &&
                         std::abs(value) < 1e9;
      byFilter_.bias.push_back(joins ? static_cast<std::int32_t>(value) : 0);
      byFilter_.offsets.push_back(joins ? 0 : static_cast<float>(value * scale / output_->scale));
      byFilter_.scales.push_back(static_cast<float>(ofSums / output_->scale));
    }
    return std::ranges::all_of(byFilter_.offsets, [](float offset) { return std::isfinite(offset); });
  }

  ByFilter byFilter() const {
    ByFilter all = byFilter_;
    const std::int64_t count = packedCount(1, filters_);
    all.bias.resize(count);
    all.scales.resize(count);
    all.offsets.resize(count);
    all.rounding = output_->rounding(bounds_.first, bounds_.second);
    return all;
  }

  /// Two neighbouring channels of 16 bits pass for one float.
  Slot pairedWeights(std::int64_t taps, std::int64_t channels) const {
    const std::int64_t pitch = 2 * ceilDivide(channels, 2);
    const Tensor pairs = zeros(ElementType::Float32, {filters_, taps * pitch / 2});
    const std::span<const std::int16_t> values = weights_.values<std::int16_t>();
    for (std::int64_t filter = 0; filter < filters_; ++filter) {
      for (std::int64_t channel = 0; channel < channels; ++channel) {
        for (std::int64_t tap = 0; tap < taps; ++tap)
          std::memcpy(
              static_cast<char*>(pairs.writableData()) + 2 * ((filter * taps + tap) * pitch + channel),
              &values[(filter * channels + channel) * taps + tap], 2);
      }
    }
    return packedWeights(lowering_, lowering_.program.hold(pairs), 1, filters_, 1);
  }

  FusedProgram::Step productStep(const ImageWindow& window, std::int64_t channels, Slot x, Slot y,
                                 int threads) const {
    const Slot packed = pairedWeights(window.taps(), channels);
    const PaddedImages padded(window, ceilDivide(channels, 2));
    const auto run = [=, scale = scale_, filters = filters_, numbers = byFilter(),
                      starts = window.isPointwise() ? Ints() : padded.windowStarts(),
                      runs = padded.runs(padded.pitch)](const Frame& frame) {
      padded.fill(reinterpret_cast<float*>(frame.scratch), threads, [&](std::int64_t pixel, float* line) {
        auto* to = reinterpret_cast<std::int16_t*>(line);
        const char* from = frame.data<char>(x) + pixel * channels;
        // An odd last channel is paired with whatever follows it, since that weight is zero.
        const std::int64_t pieces = channels % 2 == 0 ? 1 : window.across.input;
        for (std::int64_t piece = 0; piece < pieces; ++piece)
          kernels::gwWiden(from + piece * channels, scale.isSigned(), scale.zero,
                           to + piece * 2 * padded.pitch, window.across.input / pieces * channels);
      });
      const kernels::Requantizing how = numbers.view();
      multiply({frame.scratch,
                starts.empty() ? nullptr : starts.data(),
                padded.pitch,
                window.images * window.outputPixels(),
                runs,
                frame.data(packed),
                0,
                filters,
                frame.data<char>(y),
                filters,
                {},
                &how},
               threads);
    };
    return {{x, packed}, {y}, run, 4 * padded.count()};
  }

  /// Its few products and their sums are exact in floats. The rows go a band at a time, which the cache
  /// holds.
  FusedProgram::Step depthwiseStep(const ImageWindow& window, Slot x, Slot y, int threads) const {
    const Slot byTap = transposedMatrix(
        lowering_, lowering_.program.hold(convert(weights_, ElementType::Float32)), filters_);
    const std::int64_t line = window.across.input * filters_;
    const std::int64_t outputLine = window.across.output * filters_;
    const std::int64_t band = std::clamp<std::int64_t>(65'536 / (line * window.down.stride), 2, 16);
    const std::int64_t inputRows =
        (band - 1) * window.down.stride + (window.down.kernel - 1) * window.down.dilation + 1;
    const std::int64_t laneCount = inputRows * line + outputLine;
    const auto run = [=, scale = scale_, channels = filters_, numbers = byFilter()](const Frame& frame) {
      const std::int64_t height = window.down.output;
      const kernels::Requantizing how = numbers.view();
      parallelFor(threads, threads, [&](std::int64_t lane, std::int64_t) {
        auto* inputs = reinterpret_cast<float*>(frame.scratch) + lane * laneCount;
        float* sums = inputs + inputRows * line;
        for (std::int64_t next = window.images * height * lane / threads,
                          end = window.images * height * (lane + 1) / threads;
             next < end;) {
          const std::int64_t first = next % height;
          const std::int64_t count = std::min({band, height - first, end - next});
          const std::int64_t top =
              std::clamp<std::int64_t>(window.down.sourceOf(first, 0), 0, window.down.input);
          kernels::ChannelWindows rows = window.rows(channels, 0, 0);
          rows.down.pad += top;
          rows.down.input = std::clamp(window.down.sourceOf(first + count - 1, window.down.kernel - 1) + 1,
                                       top, window.down.input) -
                            top;
          kernels::gwDequantize(frame.data<char>(x) + (next / height * window.down.input + top) * line,
                                scale.isSigned(), scale.zero, 1, inputs, rows.down.input * line);
          for (rows.firstRow = first; rows.firstRow < first + count; ++rows.firstRow, ++next) {
            const kernels::Finish none;
            rows.endRow = rows.firstRow + 1;
            kernels::gwFilterChannels(&rows, inputs, frame.data(byTap), &none, sums);
            kernels::gwRequantize(sums, &how, window.across.output, channels,
                                  frame.data<char>(y) + next * outputLine);
          }
        }
      });
    };
    return {{x, byTap}, {y}, run, 4 * laneCount * threads};
  }

  Lowering& lowering_;
  const Call& call_;
  bool isConvolution_;
  ValueId input_;
  ByteScale scale_;
  Tensor weights_;
  std::int64_t filters_ = 0;
  std::vector<double> weightScales_;
  ByFilter byFilter_{};
  std::optional<ByteScale> output_;
  std::pair<float, float> bounds_{-INFINITY, INFINITY};
  std::vector<NodeId> followers_;
  ValueId result_;
};

}  // namespace

bool integerLayer(Lowering& lowering, const Call& call) {
  IntegerLayerParts parts(lowering, call);
  return parts.find() && parts.add();
}

bool quantize(Lowering& lowering, const Call& call) {
  const Node& node = call.node();
  const std::optional<ByteScale> scale = ByteScale::ofQuantize(lowering, node);
  if (!scale || !lowering.isFloats(node.input(0), 1, 8)) return false;
  const ChannelOrder layout =
      lowering.prefersChannelsLast(node.input(0)) ? ChannelOrder::Last : ChannelOrder::Plain;
  const Slot x = lowering.slotOf(node.input(0), layout);
  const Slot y = lowering.addResult(node.output(0), lowering.resultShape(), layout, scale->type);
  lowering.append({{x}, {y}, [=](const Frame& frame) {
                     kernels::gwQuantize(frame.data(x), scale->scale, scale->rounding(), frame.data<char>(y),
                                         frame.tensor(y).count());
                   }});
  return true;
}

bool dequantize(Lowering& lowering, const Call& call) {
  const Node& node = call.node();
  const std::optional<ByteScale> scale = ByteScale::of(lowering, node, 1, call.type(0));
  if (!scale || scale->type != call.type(0) || call.flag("output_dtype")) return false;
  const ChannelOrder layout =
      lowering.prefersChannelsLast(node.input(0)) ? ChannelOrder::Last : ChannelOrder::Plain;
  const Slot x = lowering.slotOf(node.input(0), layout);
  const Slot y = lowering.addResult(node.output(0), lowering.resultShape(), layout);
  lowering.append({{x}, {y}, [=](const Frame& frame) {
                     kernels::gwDequantize(frame.data<char>(x), scale->isSigned(), scale->zero, scale->scale,
                                           frame.data(y), frame.tensor(y).count());
                   }});
  return true;
}

}  // namespace gw::fused

#include "core/samples/samples.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/base/error.h"
#include "core/base/random.h"
#include "core/base/text.h"
#include "core/graph/builder.h"

namespace gw {
namespace {

constexpr std::int64_t kOpset = 17;

/// Emits layers with the detours that a tracing exporter takes.
class Tracer : public Builder {
 public:
  using Builder::Builder;

  /// The modules around those that are entered from now on, each followed by '/'.
  void setParents(std::string parents) { parents_ = std::move(parents); }
  void enter(const std::string& module) { setScope('/' + parents_ + module); }

  ValueId parameter(const std::string& name, const Shape& shape, double low, double high) {
    std::vector<float> values(elementCount(shape));
    for (float& value : values) value = static_cast<float>(random_.uniform(low, high));
    std::string dotted = parents_ + name;
    std::ranges::replace(dotted, '/', '.');
    return weight(dotted, Tensor::of(shape, values));
  }

  ValueId layerWeight(const std::string& name, const Shape& shape) {
    const double bound =
        std::sqrt(3.0 * static_cast<double>(shape[0]) / static_cast<double>(elementCount(shape)));
    return parameter(name + ".weight", shape, -bound, bound);
  }

  ValueId integer(std::int64_t number) { return constantNode(Tensor::scalar(number)); }
  ValueId integers(const Ints& numbers) { return constantNode(Tensor::list(numbers)); }
  ValueId real(float number) { return constantNode(Tensor::scalar(number)); }

  /// x.size(axis)
  ValueId size(ValueId x, std::int64_t axis) { return add("Gather", {add("Shape", {x}), integer(axis)}); }

  /// x.view(sizes...), where each size is a scalar.
  ValueId view(ValueId x, std::vector<ValueId> sizes) {
    for (ValueId& entry : sizes) entry = add("Unsqueeze", {entry, integers({0})});
    return add("Reshape", {x, add("Concat", std::move(sizes), {{"axis", std::int64_t{0}}})});
  }

  ValueId transpose(ValueId x, Ints order) { return add("Transpose", {x}, {{"perm", std::move(order)}}); }

  ValueId convNorm(const std::string& name, ValueId x, std::int64_t in, std::int64_t out, std::int64_t kernel,
                   std::int64_t stride) {
    enter(name);
    x = add("Conv", {x, layerWeight(name + ".conv", {out, in, kernel, kernel})},
            {{"kernel_shape", Ints{kernel, kernel}},
             {"pads", Ints(4, kernel / 2)},
             {"strides", Ints{stride, stride}}});
    return add(
        "BatchNormalization",
        {x, parameter(name + ".bn.weight", {out}, 0.6, 1.4), parameter(name + ".bn.bias", {out}, -0.2, 0.2),
         parameter(name + ".bn.running_mean", {out}, -0.2, 0.2),
         parameter(name + ".bn.running_var", {out}, 0.5, 1.5)},
        {{"epsilon", 1e-5F}});
  }

  ValueId linear(const std::string& name, ValueId x, std::int64_t in, std::int64_t out) {
    enter(name);
    x = add("MatMul", {x, transpose(layerWeight(name, {out, in}), {1, 0})});
    return add("Add", {x, parameter(name + ".bias", {out}, -0.1, 0.1)});
  }

  ValueId layerNorm(const std::string& name, ValueId x, std::int64_t width) {
    enter(name);
    return add("LayerNormalization", {x, parameter(name + ".weight", {width}, 0.8, 1.2),
                                      parameter(name + ".bias", {width}, -0.1, 0.1)});
  }

  ValueId dropout(ValueId x) { return add("Dropout", {x, real(0.1F), constantNode(Tensor::scalar(false))}); }

 private:
  Random random_{2024};
  std::string parents_;
};

Model residualCnn() {
  Model model = emptyModel("residual_cnn", kOpset);
  Editor editor(model);
  Tracer net(editor);
  const Dim batch = Dim::named("batch");
  ValueId x = net.input("image", ElementType::Float32, {batch, 3, 32, 32});
  x = net.add("Relu", {net.convNorm("stem", x, 3, 16, 3, 1)});
  std::int64_t channels = 16;
  for (int stage = 1; stage <= 3; ++stage) {
    const std::string name = fmt::format("layer{}", stage);
    const std::int64_t stride = stage == 1 ? 1 : 2;
    const std::int64_t wider = channels * stride;
    ValueId branch = net.add("Relu", {net.convNorm(name + "/a", x, channels, wider, 3, stride)});
    branch = net.convNorm(name + "/b", branch, wider, wider, 3, 1);
    const ValueId shortcut =
        stride == 1 ? net.add("Identity", {x}) : net.convNorm(name + "/down", x, channels, wider, 1, stride);
    net.enter(name);
    x = net.add("Relu", {net.add("Add", {branch, shortcut})});
    channels = wider;
  }
  net.enter("head");
  x = net.add("GlobalAveragePool", {x});
  x = net.dropout(net.view(x, {net.integer(-1), net.size(x, 1)}));
  x = net.add("Gemm",
              {x, net.layerWeight("head", {10, channels}), net.parameter("head.bias", {10}, -0.1, 0.1)},
              {{"transB", std::int64_t{1}}});
  net.output(x, "logits", {ElementType::Float32, Dims{batch, 10}});
  return model;
}

ValueId selfAttention(Tracer& net, ValueId x, std::int64_t width, std::int64_t heads) {
  const auto project = [&](const std::string& name) {
    const ValueId y = net.linear("attention/" + name, x, width, width);
    const ValueId headWidth = net.add("Div", {net.size(y, 2), net.integer(heads)});
    return net.transpose(net.view(y, {net.size(x, 0), net.size(x, 1), net.integer(heads), headWidth}),
                         {0, 2, 1, 3});
  };
  const ValueId query = project("query");
  const ValueId key = project("key");
  const ValueId value = project("value");
  net.enter("attention");
  const ValueId scale = net.add("Sqrt", {net.add("Cast", {net.size(query, 3)}, {{"to", std::int64_t{1}}})});
  const ValueId scores =
      net.add("Div", {net.add("MatMul", {query, net.transpose(key, {0, 1, 3, 2})}), scale});
  const ValueId weights = net.dropout(net.add("Softmax", {scores}, {{"axis", std::int64_t{-1}}}));
  const ValueId mixed = net.transpose(net.add("MatMul", {weights, value}), {0, 2, 1, 3});
  return net.linear("attention/output", net.view(mixed, {net.size(x, 0), net.size(x, 1), net.integer(width)}),
                    width, width);
}

Model transformer(const std::string& name, int blocks) {
  constexpr std::int64_t kWidth = 64;
  Model model = emptyModel(name, kOpset);
  Editor editor(model);
  Tracer net(editor);
  const Dims shape{Dim::named("batch"), Dim::named("sequence"), kWidth};
  ValueId x = net.input("tokens", ElementType::Float32, shape);
  for (int block = 0; block < blocks; ++block) {
    if (blocks > 1) net.setParents(fmt::format("layer.{}/", block));
    x = net.add("Add", {x, net.dropout(selfAttention(net, net.layerNorm("norm1", x, kWidth), kWidth, 4))});
    ValueId hidden = net.linear("mlp/up", net.layerNorm("norm2", x, kWidth), kWidth, 4 * kWidth);
    net.enter("mlp/gelu");
    const ValueId erf = net.add("Erf", {net.add("Div", {hidden, net.add("Sqrt", {net.real(2)})})});
    hidden = net.add("Mul", {net.add("Mul", {hidden, net.add("Add", {erf, net.real(1)})}), net.real(0.5F)});
    x = net.add("Add", {x, net.dropout(net.linear("mlp/down", hidden, 4 * kWidth, kWidth))});
  }
  net.output(x, "hidden_states", {ElementType::Float32, shape});
  return model;
}

Model channelsLastCnn() {
  Model model = emptyModel("channels_last_cnn", kOpset);
  Editor editor(model);
  Tracer net(editor);
  ValueId x = net.input("image", ElementType::Float32, {1, 28, 28, 1});
  std::int64_t channels = 1;
  for (int block = 1; block <= 3; ++block, channels *= 4) {
    x = net.convNorm(fmt::format("block{}", block), net.transpose(x, {0, 3, 1, 2}), channels, channels * 4, 3,
                     1);
    x = net.transpose(net.add("Relu", {x}), {0, 2, 3, 1});
    x = net.add("MaxPool", {net.transpose(x, {0, 3, 1, 2})},
                {{"kernel_shape", Ints{2, 2}}, {"strides", Ints{2, 2}}});
    x = net.add("Identity", {net.transpose(x, {0, 2, 3, 1})});
  }
  net.enter("flatten");
  x = net.view(x, {net.size(x, 0), net.add("Mul", {net.size(x, 1), net.size(x, 2)}), net.size(x, 3)});
  x = net.add("Reshape", {x, net.integers({1, -1})});
  x = net.add("Softmax", {net.linear("dense", x, 9 * channels, 10)});
  net.output(x, "probabilities", {ElementType::Float32, Dims{1, 10}});
  return model;
}

constexpr std::array<Sample, 4> kSamples{{
    {"residual_cnn", "Residual CNN", "Three residual blocks with BatchNormalization still unfused.",
     residualCnn},
    {"transformer_block", "Transformer block",
     "Attention and an MLP, full of Shape, Gather and Concat chains.",
     [] { return transformer("transformer_block", 1); }},
    {"encoder", "Encoder", "Twelve such blocks, which open as an overview.",
     [] { return transformer("encoder", 12); }},
    {"channels_last_cnn", "Channels-last CNN", "A converted NHWC network with Transposes around every layer.",
     channelsLastCnn},
}};

}  // namespace

std::span<const Sample> samples() {
  return kSamples;
}

const Sample& sampleNamed(std::string_view name) {
  const auto found = std::ranges::find(kSamples, name, &Sample::name);
  if (found == kSamples.end()) {
    failUsage("there is no sample '{}'; choose one of {}", name,
              join(kSamples, ", ", [](const Sample& sample) { return std::string(sample.name); }));
  }
  return *found;
}

}  // namespace gw

#include "tests/support/networks.h"

#include "core/graph/builder.h"
#include "core/ops/fact_table.h"
#include "core/tensor/npz.h"
#include "tests/support/training.h"

namespace gw::testing {
namespace {

class NetworkDrawer {
 public:
  explicit NetworkDrawer(std::uint64_t seed) : random_(seed), axes_(seed % 4 == 0 ? 1 : 2) {}

  Model draw() {
    Shape shape{random_.integer(1, 2), random_.integer(1, 4)};
    for (std::size_t axis = 0; axis < axes_; ++axis)
      shape.push_back(random_.integer(14, 22) * (axes_ == 1 ? 4 : 1));
    ValueId x = convolve(net_.input("x", ElementType::Float32, toDims(shape)), 8, 1, false);
    for (std::int64_t left = random_.integer(2, 5); left > 0 && std::ranges::min(spatialOf(x)) >= 6; --left)
      x = addBlock(x);
    x = convolve(x, 2, 1, false);
    net_.output(x, "y", {ElementType::Float32, toDims(shapeOf(x))});
    return std::move(model_);
  }

 private:
  Shape shapeOf(ValueId id) const {
    FactTable facts(model_);
    facts.inferAll();
    return *toNumbers(*facts.of(id).shape);
  }

  Shape spatialOf(ValueId id) const {
    const Shape shape = shapeOf(id);
    return {shape.begin() + 2, shape.end()};
  }

  Ints drawn(std::size_t count, std::int64_t low, std::int64_t high) {
    Ints numbers(count);
    for (std::int64_t& number : numbers) number = random_.integer(low, high);
    return numbers;
  }

  ValueId weights(const Shape& shape) {
    const double bound =
        2 / std::sqrt(static_cast<double>(elementCount(shape)) / static_cast<double>(shape[0]));
    return net_.constant("weights", randomFloats(shape, random_, -bound, bound));
  }

  ValueId convolve(ValueId x, std::int64_t filters, std::int64_t groups, bool keepsSize) {
    Shape shape{filters, shapeOf(x)[1] / groups};
    // Dilated, three taps need five elements.
    std::ranges::copy(drawn(axes_, 1, std::ranges::min(spatialOf(x)) < 5 ? 1 : 3), std::back_inserter(shape));
    std::vector<Attribute> attributes{{"group", groups}};
    if (keepsSize)
      attributes.push_back({"auto_pad", std::string(random_.chance(0.5) ? "SAME_UPPER" : "SAME_LOWER")});
    if (!keepsSize)
      attributes.insert(attributes.end(), {{"pads", drawn(2 * axes_, 0, 2)},
                                           {"strides", drawn(axes_, 1, 2)},
                                           {"dilations", drawn(axes_, 1, 2)}});
    const ValueId kernel = weights(shape);
    x = net_.add("Conv", {x, kernel, weights({filters})}, attributes);
    const std::string activation = random_.pick(std::array{"", "Relu", "Relu", "HardSwish", "Tanh"});
    return activation.empty() ? x : net_.add(activation, {x});
  }

  ValueId pool(ValueId x, const char* opType, const char* flag) {
    return net_.add(opType, {x},
                    {{"kernel_shape", drawn(axes_, 2, 3)},
                     {"strides", drawn(axes_, 1, 2)},
                     {"pads", drawn(2 * axes_, 0, 1)},
                     {flag, random_.integer(0, 1)}});
  }

  ValueId addBlock(ValueId x) {
    const std::int64_t channels = shapeOf(x)[1];
    switch (random_.integer(0, 8)) {
      case 0:
        return net_.add(random_.pick(std::array{"Add", "Sub", "Mul"}),
                        {x, convolve(convolve(x, 12, 1, true), channels, 1, true)});
      case 1:
        return convolve(convolve(convolve(x, 24, 1, true), 24, 24, false), 6, 1, true);
      case 2:
        return net_.add("Concat", {x, convolve(x, 4, 1, true)}, {{"axis", std::int64_t{1}}});
      case 3:
        return pool(x, "MaxPool", "ceil_mode");
      case 4:
        return pool(x, "AveragePool", "count_include_pad");
      case 5:
        return convolve(x, 2 * channels, channels, false);
      case 6: {
        Ints pads = drawn(2 * axes_ + 4, 0, 2);
        pads[0] = pads[1] = pads[axes_ + 2] = pads[axes_ + 3] = 0;
        return net_.add("Pad", {x, net_.integers("pads", pads)});
      }
      case 7: {
        Shape shape{channels, 3};
        std::ranges::copy(drawn(axes_, 2, 3), std::back_inserter(shape));
        return net_.add(
            "ConvTranspose", {x, weights(shape)},
            {{"group", std::int64_t{2}}, {"strides", drawn(axes_, 1, 2)}, {"pads", drawn(2 * axes_, 0, 1)}});
      }
      default:
        return convolve(x, 10, 2, false);
    }
  }

  Random random_;
  std::size_t axes_;
  Model model_ = emptyModel("network", 18);
  Editor editor_{model_};
  Builder net_{editor_};
};

}  // namespace

Model randomNetwork(std::uint64_t seed) {
  return NetworkDrawer(seed).draw();
}

StudySettings randomCalibration(const Model& model, const Scratch& scratch, std::int64_t samples) {
  const Dims& declared = *model.graph().inputs.front().declared.shape;
  Shape shape = *toNumbers({declared.begin() + 1, declared.end()});
  shape.insert(shape.begin(), samples);
  Random random(11);
  saveNpz({{"x", randomFloats(shape, random)}}, scratch.path("samples.npz"));
  return {.data = DataSource{scratch.path("samples.npz")}};
}

StagedModelPtr stagedWith(const Model& model, const Recipe& recipe) {
  return runStages(openModel({.sample = "model", .made = std::make_shared<const Model>(model)}), recipe);
}

Model inInt8(const Model& model, bool hasIntegerPorts) {
  const Scratch scratch;
  StudySettings settings = randomCalibration(model, scratch, 4);
  settings.hasIntegerPorts = hasIntegerPorts;
  return stagedWith(model, {.quantize = {.isOn = true, .settings = settings, .floatCount = 0}})->model;
}

}  // namespace gw::testing

#include "core/edit/pixels.h"

#include <cmath>

#include "core/base/text.h"
#include "core/edit/kinds.h"
#include "core/edit/typed_text.h"
#include "core/graph/builder.h"
#include "core/reduce/rules/operands.h"
#include "core/tensor/convert.h"
#include "core/tensor/strided.h"

namespace gw {
namespace {

std::vector<double> perChannel(const Edit& edit, const char* field, double usual, std::size_t channels) {
  std::vector<double> numbers = edit[field].empty() ? std::vector{usual} : parseNumbers(edit[field]);
  if (numbers.size() == 1) numbers.resize(channels, numbers.front());
  if (numbers.size() != channels ||
      !std::ranges::all_of(numbers, [](double number) { return std::isfinite(number); }))
    failUsage("the {} needs one number, or one for each of {}", field,
              formatCount(static_cast<std::int64_t>(channels), "channel"));
  return numbers;
}

}  // namespace

PixelFormat::PixelFormat(const Edit& edit, const TensorType& input) : type(input.element) {
  constexpr std::int64_t kMostChannels = 4;
  if (!isFloating(type) || input.shape.value_or(Dims()).size() != 4)
    refuse("'{}' is {}, not a batch of images in floats", edit["input"], input.toString());
  const auto channelsAt = [&](std::size_t axis) {
    return (*input.shape)[axis].number().value_or(kMostChannels + 1);
  };
  hasChannelsFirst = channelsAt(1) <= kMostChannels || channelsAt(3) > kMostChannels;
  const std::int64_t channels = channelsAt(hasChannelsFirst ? 1 : 3);
  if (channels < 1 || channels > kMostChannels)
    refuse("'{}' is {}; give it a shape with one to four channels first", edit["input"], input.toString());
  const std::string order = lowerCase(trimmed(edit["order"]));
  swapsChannels = order == "bgr";
  if ((swapsChannels && channels != 3) || (!swapsChannels && !order.empty() && order != "rgb"))
    failUsage("the order is RGB, or for three channels BGR");
  means = perChannel(edit, "mean", 0, channels);
  deviations = perChannel(edit, "std", 1, channels);
  if (std::ranges::min(deviations) <= 0) failUsage("a deviation must be above zero");
}

Tensor PixelFormat::floatsOf(const Tensor& pixels) const {
  const std::vector<double> given = toVector<double>(pixels);
  std::vector<double> floats(given.size());
  for (std::size_t index = 0; index < given.size(); ++index) {
    const std::size_t channel = index % means.size();
    floats[index] =
        (given[swapsChannels ? index + 2 - 2 * channel : index] / 255 - means[channel]) / deviations[channel];
  }
  const Tensor image = convert(Tensor::of(pixels.shape(), floats), type);
  return hasChannelsFirst ? transposed(image, {0, 3, 1, 2}) : image;
}

void edits::takePixels(Editing& editing) {
  std::vector<Port> inputs = editing.model().graph().inputs;
  Port& port = inputs[portNamed(editing.model(), PortSide::Input, editing.edit["input"])];
  const PixelFormat format(editing.edit, port.declared);
  const ValueId floats = port.value;
  if (editing.value(floats).weight || !editing.value(floats).outputOf.empty())
    refuse("'{}' has a default value, or is an output too", editing.edit["input"]);
  const Dims shape =
      format.hasChannelsFirst ? permuted(*port.declared.shape, {0, 2, 3, 1}) : *port.declared.shape;
  port = {editing.addValue(Model::kMainGraph, "pixels"), {ElementType::UInt8, shape}};
  editing.passNameOn(floats, port.value, "_normalized");
  editing.setPorts(PortSide::Input, inputs);

  Builder net(editing);
  net.setScope("/pixels");
  const std::size_t firstNode = editing.model().nodeIdCount();
  const std::int64_t channels = std::ssize(format.means);
  // As Constant nodes, which are never trained.
  const auto fixed = [&](const std::vector<double>& numbers) {
    std::vector<double> scaled = numbers;
    for (double& number : scaled) number *= 255;
    return net.constantNode(roundedTensor(
        scaled, format.hasChannelsFirst ? Shape{channels, 1, 1} : Shape{channels}, format.type));
  };
  ValueId x = port.value;
  if (format.hasChannelsFirst) x = net.add("Transpose", {x}, {{"perm", Ints{0, 3, 1, 2}}});
  if (format.swapsChannels)
    x = net.add("Gather", {x, net.integers("order", {2, 1, 0})},
                {{"axis", std::int64_t{format.hasChannelsFirst ? 1 : 3}}});
  x = net.add("Cast", {x}, {{"to", static_cast<std::int64_t>(format.type)}});
  if (std::ranges::count(format.means, 0) < channels) x = net.add("Sub", {x, fixed(format.means)});
  Node last = net.draft("Div", {x, fixed(format.deviations)});
  last.outputs = {floats};
  editing.addNode(std::move(last));
  for (std::size_t index = firstNode; index < editing.model().nodeIdCount(); ++index)
    editing.setPosition(NodeId::at(index), 0);
}

}  // namespace gw

#include "core/train/task/feed.h"

#include <cmath>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/tensor/convert.h"
#include "core/tensor/strided.h"
#include "core/train/task/targets.h"

namespace gw {
namespace {

const Dataset::Input& arrayFor(const std::string& input, bool isSole, const Dataset& data) {
  auto found = std::ranges::find(data.inputs, input, &Dataset::Input::name);
  if (found == data.inputs.end() && isSole)
    found = data.inputs.size() == 1 ? data.inputs.begin()
                                    : std::ranges::find(data.inputs, "x", [](const Dataset::Input& one) {
                                        return lowerCase(one.name);
                                      });
  if (found == data.inputs.end()) {
    fail("there is no array for the input '{}'; the data has: {}", input,
         join(data.inputs, ", ", [](const Dataset::Input& one) { return one.name; }));
  }
  return *found;
}

bool allows(const Dims& declared, const Shape& shape) {
  return std::ranges::equal(
      declared, shape, [](const Dim& size, std::int64_t given) { return !size.number() || size.is(given); });
}

/// Axes of size one may be added or dropped, and either side may be flat. Nothing is ever transposed.
std::optional<Shape> fitted(const Dims& declared, const Shape& given) {
  if (allows(declared, given)) return given;
  const Shape sizes = squeezed(given);
  if (const std::optional<Shape> wanted = toNumbers(declared)) {
    const bool isEitherFlat = sizes.size() == 1 || squeezed(*wanted).size() == 1;
    if (squeezed(*wanted) == sizes || (isEitherFlat && elementCount(*wanted) == elementCount(given)))
      return wanted;
  }
  Shape shape = sizes;
  for (std::size_t axis = 0; axis < declared.size() && axis <= shape.size(); ++axis) {
    if (declared[axis].is(1)) shape.insert(shape.begin() + static_cast<std::ptrdiff_t>(axis), 1);
  }
  return allows(declared, shape) ? std::optional(shape) : std::nullopt;
}

void requireConvertible(const Feed& feed) {
  const Tensor& given = feed.source.values;
  if (!isNumeric(given.type()) || !isNumeric(feed.type))
    fail("the input '{}' takes {}, but the data is {}", feed.input, nameOf(feed.type), nameOf(given.type()));
  if (!isFloating(feed.type) && !feed.source.read &&
      convert(convert(given, feed.type), given.type()) != given)
    fail("the input '{}' takes {}, which cannot hold the data's values", feed.input, nameOf(feed.type));
}

/// Pixels may be resized, and grey ones repeated as colours.
std::optional<ImageShape> resizedFor(const Dims& declared, const Dataset::Input& array) {
  const std::optional<Shape> sizes = toNumbers(declared);
  const std::optional<ImageShape> wanted =
      sizes && sizes->size() == 3 ? ImageShape::of(*sizes) : std::nullopt;
  const std::optional<ImageShape> given = ImageShape::of(sampleShapeOf(array.values));
  return array.divisor == 255 && wanted && given && given->channels <= wanted->channels ? wanted
                                                                                        : std::nullopt;
}

void addImageSteps(Feed& feed, const std::optional<ImageShape>& resized, const ImageSettings& images) {
  if (!resized && images == ImageSettings()) return;
  const std::optional<ImageShape> given = ImageShape::of(sampleShapeOf(feed.source.values));
  if (!given)
    failUsage("a mean, a deviation, flips and crops are for images, but the data has samples of {}",
              formatShape(sampleShapeOf(feed.source.values)));
  if (!isFloating(feed.type) && !(images.mean.empty() && images.deviation.empty()))
    failUsage("the input '{}' takes {}, which cannot be normalized", feed.input, nameOf(feed.type));
  feed.imageSteps.emplace(*given, resized.value_or(*given), images);
}

}  // namespace

Tensor Feed::batchOf(std::span<const std::int64_t> samples, std::optional<std::uint64_t> seed) const {
  Shape shape = sampleShape;
  shape.insert(shape.begin(), std::ssize(samples));
  Tensor rows = source.rows(samples);
  if (rows.type() == ElementType::UInt8 && isFloating(type)) {
    const Tensor bytes = std::exchange(rows, Tensor::allocate(ElementType::Float32, rows.shape()));
    std::ranges::transform(
        bytes.values<std::uint8_t>(), rows.writable<float>().begin(),
        [divisor = source.divisor](std::uint8_t byte) { return static_cast<float>(byte) / divisor; });
  }
  for (std::size_t at = 0; !fills.empty() && std::cmp_less(at, rows.count()); at += fills.size()) {
    float* row = rows.writable<float>().data() + at;
    for (std::size_t feature = 0; feature < fills.size(); ++feature) {
      if (std::isnan(row[feature])) row[feature] = static_cast<float>(fills[feature]);
    }
  }
  if (imageSteps) rows = imageSteps->apply(convert(rows, ElementType::Float32), samples, seed);
  return convert(rows.reshaped(shape), type);
}

std::vector<Feed> fitFeeds(const Model& model, const std::vector<Port>& inputs, const Dataset& data,
                           ImageSettings images, std::vector<std::string>& notes) {
  const DataUse use = dataUseOf(model);
  std::vector<Feed> feeds;
  for (const Port& port : inputs) {
    const std::string& name = model.value(port.value).name;
    const Dataset::Input& array = arrayFor(name, inputs.size() == 1, data);
    const std::optional<Dims>& declared = port.declared.shape;
    if (declared && declared->empty()) failUnsupported("the input '{}' has no axis for a batch", name);
    Shape given = sampleShapeOf(array.values);
    const Dims wanted = declared ? Dims(declared->begin() + 1, declared->end()) : toDims(given);
    std::optional<Shape> shape = fitted(wanted, given);
    const std::optional<ImageShape> resized = shape ? std::nullopt : resizedFor(wanted, array);
    if (resized) {
      shape = resized->sampleShape();
      notes.push_back(fmt::format("The images are brought from {} to the model's {}.", formatShape(given),
                                  formatShape(*shape)));
    }
    if (!shape || elementCount(given) == 0) {
      given.insert(given.begin(), data.size());
      fail("the input '{}' takes {}, but the data is {}", name, port.declared.toString(), formatShape(given));
    }
    requireConvertible(feeds.emplace_back(Feed{name, port.declared.element, *shape, array, data.size()}));
    if (feeds.size() > 1) continue;
    if (images.mean.empty() && images.deviation.empty() && isFloating(port.declared.element) &&
        ImageShape::of(given)) {
      images.mean = use.mean;
      images.deviation = use.deviation;
    }
    addImageSteps(feeds.front(), resized, images);
  }
  if (data.isTable() && data.features == use.columns &&
      std::ssize(use.fills) == elementCount(feeds.front().sampleShape))
    feeds.front().fills = use.fills;
  return feeds;
}

std::vector<RunningSpread> spreadsOf(const Feed& feed, std::span<const std::int64_t> samples) {
  std::vector<RunningSpread> spreads(elementCount(feed.sampleShape));
  const std::size_t atOnce = 1 + 16384 / spreads.size();
  for (std::size_t first = 0; first < samples.size(); first += atOnce) {
    const std::vector<double> rows =
        toVector<double>(feed.batchOf(samples.subspan(first, std::min(atOnce, samples.size() - first))));
    for (auto next = rows.begin(); next != rows.end();) {
      for (RunningSpread& spread : spreads) spread.add(*next++);
    }
  }
  return spreads;
}

}  // namespace gw

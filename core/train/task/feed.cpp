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
  if (!isFloating(feed.type) && convert(convert(given, feed.type), given.type()) != given)
    fail("the input '{}' takes {}, which cannot hold the data's values", feed.input, nameOf(feed.type));
}

}  // namespace

Tensor Feed::batchOf(std::span<const std::int64_t> samples) const {
  Shape shape = sampleShape;
  shape.insert(shape.begin(), std::ssize(samples));
  const Tensor rows = rowsOf(source.values, samples).reshaped(shape);
  if (rows.type() != ElementType::UInt8 || type != ElementType::Float32) return convert(rows, type);
  Tensor pixels = Tensor::allocate(type, std::move(shape));
  std::ranges::transform(
      rows.values<std::uint8_t>(), pixels.writable<float>().begin(),
      [divisor = source.divisor](std::uint8_t byte) { return static_cast<float>(byte) / divisor; });
  return pixels;
}

std::vector<Feed> fitFeeds(const TrainableModel& model, const Dataset& data) {
  std::vector<Feed> feeds;
  for (const Port& port : model.dataInputs) {
    const std::string& name = model.forward.value(port.value).name;
    const Dataset::Input& array = arrayFor(name, model.dataInputs.size() == 1, data);
    const std::optional<Dims>& declared = port.declared.shape;
    if (declared && declared->empty()) failUnsupported("the input '{}' has no axis for a batch", name);
    const Shape given = sampleShapeOf(array.values);
    const std::optional<Shape> shape =
        declared ? fitted({declared->begin() + 1, declared->end()}, given) : given;
    if (!shape || elementCount(given) == 0) {
      fail("the input '{}' takes {}, but the data is {}", name, port.declared.toString(),
           formatShape(array.values.shape()));
    }
    requireConvertible(feeds.emplace_back(Feed{name, port.declared.element, *shape, array}));
  }
  return feeds;
}

Tensor rowsOf(const Tensor& array, std::span<const std::int64_t> rows) {
  Shape shape = array.shape();
  const std::int64_t length = array.count() / std::exchange(shape.front(), std::ssize(rows));
  Tensor picked = Tensor::allocate(array.type(), std::move(shape));
  for (std::int64_t index = 0; index < std::ssize(rows); ++index)
    copyElements(array, rows[index] * length, picked, index * length, length);
  return picked;
}

}  // namespace gw

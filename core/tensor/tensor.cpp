#include "core/tensor/tensor.h"

#include <new>

#include "core/base/checked_math.h"
#include "core/base/huge_pages.h"
#include "core/base/text.h"
#include "core/tensor/allocation_meter.h"

namespace gw {
namespace {

constexpr std::size_t kVectorAlignment = 64;
std::int64_t mostElements = std::int64_t{1} << 32U;
constexpr std::int64_t kMostStrings = std::int64_t{1} << 26U;

}  // namespace

std::int64_t elementCount(std::span<const std::int64_t> shape) {
  // Zeros are left out of the product so that every partial product, and so every stride, fits too.
  std::int64_t count = 1;
  bool empty = false;
  for (const std::int64_t size : shape) {
    if (size < 0) fail("a dimension has the negative size {}", size);
    empty = empty || size == 0;
    count = checkedMultiply(count, std::max<std::int64_t>(size, 1));
  }
  return empty ? 0 : count;
}

std::int64_t byteCount(ElementType type, const Shape& shape) {
  return ceilDivide(checkedMultiply(elementCount(shape), bitsOf(type)), 8);
}

Ints stridesOf(const Shape& shape) {
  Ints strides(shape.size(), 1);
  for (std::int64_t axis = std::ssize(shape) - 1; axis > 0; --axis)
    strides[axis - 1] = strides[axis] * shape[axis];
  return strides;
}

std::string formatShape(const Shape& shape) {
  return shape.empty() ? "scalar" : join(shape, "×", [](std::int64_t size) { return std::to_string(size); });
}

Tensor::Tensor(ElementType type, Shape shape, std::shared_ptr<const void> owner, std::string_view bytes)
    : type_(type),
      shape_(std::move(shape)),
      count_(elementCount(shape_)),
      owner_(std::move(owner)),
      bytes_(bytes) {
  if (bitsOf(type) > 0 && std::ssize(bytes) != byteCount(type, shape_)) {
    fail("holds {} bytes, but {} {} needs {}", bytes.size(), nameOf(type), formatShape(shape_),
         byteCount(type, shape_));
  }
}

void Tensor::requireWithinLimit(ElementType type, const Shape& shape) {
  const std::int64_t most = type == ElementType::String ? std::min(kMostStrings, mostElements) : mostElements;
  if (elementCount(shape) > most)
    fail("{} {} has more than {}, the limit", nameOf(type), formatShape(shape), formatCount(most, "element"));
}

void Tensor::lowerLimitTo(std::int64_t elements) {
  mostElements = std::min(mostElements, elements);
}

Tensor Tensor::allocate(ElementType type, Shape shape) {
  requireWithinLimit(type, shape);
  if (type == ElementType::String) {
    auto strings = std::make_shared<std::vector<std::string>>(elementCount(shape));
    const auto* first = reinterpret_cast<const char*>(strings->data());
    const std::string_view start(first, first);
    return {type, std::move(shape), std::move(strings), start};
  }
  if (bitsOf(type) == 0) failUnsupported("the element type {} is not supported", nameOf(type));
  const auto size = static_cast<std::size_t>(byteCount(type, shape));
  // Aligned by hand: an aligned request needs more than an equal one has freed, so the heap would only grow.
  std::size_t room = size + kVectorAlignment;
  void* start = ::operator new(room);
  std::shared_ptr<void> memory(start, [entry = AllocationMeter::count(static_cast<std::int64_t>(size))](
                                          void* freed) { ::operator delete(freed); });
  std::align(kVectorAlignment, size, start, room);
  preferHugePages(start, size);
  const std::string_view bytes(static_cast<const char*>(start), size);
  return {type, std::move(shape), std::move(memory), bytes};
}

Tensor Tensor::copyOf(ElementType type, Shape shape, std::string_view bytes) {
  const Tensor checked(type, std::move(shape), nullptr, bytes);
  Tensor copy = allocate(type, checked.shape());
  std::ranges::copy(bytes, static_cast<char*>(copy.writableData()));
  return copy;
}

std::int64_t Tensor::byteSize() const {
  if (type_ != ElementType::String) return std::ssize(bytes_);
  std::int64_t size = 0;
  for (const std::string& text : values<std::string>()) size += std::ssize(text);
  return size;
}

Tensor Tensor::reshaped(Shape shape) const {
  requireCount(elementCount(shape));
  Tensor view = *this;
  view.shape_ = std::move(shape);
  return view;
}

bool Tensor::operator==(const Tensor& other) const {
  if (type_ != other.type_ || shape_ != other.shape_) return false;
  if (type_ == ElementType::String)
    return std::ranges::equal(values<std::string>(), other.values<std::string>());
  return (data() == other.data() && bytes_.size() == other.bytes_.size()) || bytes_ == other.bytes_;
}

void Tensor::requireType(ElementType type) const {
  if (type != type_) fail("expected {} elements, found {}", nameOf(type), nameOf(type_));
}

void Tensor::requireCount(std::int64_t count) const {
  if (count != count_) fail("{} elements do not fit the shape {}", count, formatShape(shape_));
}

}  // namespace gw

#include "core/tensor/convert.h"

#include <cmath>
#include <limits>
#include <type_traits>

#include <Eigen/Core>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/tensor/narrow_types.h"

namespace gw {
namespace {

/// Files may hold any byte where a bool belongs, which C++'s bool may not.
struct BoolByte {
  std::uint8_t byte;
};

template <class Visitor>
void visitNumeric(ElementType type, const Visitor& visit) {
  switch (type) {
      // clang-format off
    // NOLINTBEGIN(bugprone-branch-clone): each case passes another type
    case ElementType::Float32: return visit(float());
    case ElementType::Float64: return visit(double());
    case ElementType::Float16: return visit(Eigen::half());
    case ElementType::BFloat16: return visit(Eigen::bfloat16());
    case ElementType::Bool: return visit(BoolByte());
    case ElementType::Int8: return visit(std::int8_t());
    case ElementType::Int16: return visit(std::int16_t());
    case ElementType::Int32: return visit(std::int32_t());
    case ElementType::Int64: return visit(std::int64_t());
    case ElementType::UInt8: return visit(std::uint8_t());
    case ElementType::UInt16: return visit(std::uint16_t());
    case ElementType::UInt32: return visit(std::uint32_t());
    case ElementType::UInt64: return visit(std::uint64_t());
    // NOLINTEND(bugprone-branch-clone)
    default: failUnsupported("the element type {} is not supported", nameOf(type));
      // clang-format on
  }
}

template <class T>
constexpr bool kIsHalf = std::is_same_v<T, Eigen::half> || std::is_same_v<T, Eigen::bfloat16>;

template <class To, class From>
To convertElement(From value) {
  if constexpr (std::is_same_v<From, BoolByte>) {
    return convertElement<To>(value.byte != 0 ? 1 : 0);
  } else if constexpr (kIsHalf<From>) {
    return convertElement<To>(static_cast<float>(value));
  } else if constexpr (std::is_same_v<To, BoolByte>) {
    return {value != 0};
  } else if constexpr (kIsHalf<To>) {
    return To(static_cast<float>(value));
  } else if constexpr (std::is_floating_point_v<From> && std::is_integral_v<To>) {
    using Limits = std::numeric_limits<To>;
    if (std::isnan(value)) return 0;
    if (value <= static_cast<From>(Limits::min())) return Limits::min();
    return value >= static_cast<From>(Limits::max()) ? Limits::max() : static_cast<To>(value);
  } else {
    return static_cast<To>(value);
  }
}

std::vector<std::string> leadingElements(const Tensor& tensor, std::int64_t count) {
  std::vector<std::string> texts;
  if (tensor.type() == ElementType::String) {
    for (const std::string& text : tensor.values<std::string>().first(count))
      texts.push_back('"' + text + '"');
    return texts;
  }
  const Tensor head(tensor.type(), {count}, nullptr,
                    tensor.bytes().substr(0, count * bitsOf(tensor.type()) / 8));
  if (isFloating(tensor.type())) {
    for (const double value : toVector<double>(head)) texts.push_back(formatNumber(roundToDigits(value, 4)));
  } else if (tensor.type() == ElementType::Bool) {
    for (const char byte : head.bytes()) texts.emplace_back(byte != 0 ? "true" : "false");
  } else if (isUnsigned(tensor.type())) {
    for (const std::uint64_t value : toVector<std::uint64_t>(head)) texts.push_back(std::to_string(value));
  } else {
    for (const std::int64_t value : toVector<std::int64_t>(head)) texts.push_back(std::to_string(value));
  }
  return texts;
}

}  // namespace

void convertInto(const Tensor& source, const Tensor& target) {
  const std::int64_t count = source.count();
  if (count != target.count()) fail("cannot convert {} elements into {}", count, target.count());
  if (isNarrow(source.type())) return convertInto(widenedToFloat(source), target);
  if (isNarrow(target.type())) return narrowInto(convert(source, ElementType::Float32), target);
  visitNumeric(source.type(), [&]<class From>(From) {
    visitNumeric(target.type(), [&]<class To>(To) {
      const auto* from = static_cast<const From*>(source.data());
      std::transform(from, from + count, static_cast<To*>(target.writableData()), convertElement<To, From>);
    });
  });
}

Tensor convert(const Tensor& tensor, ElementType type) {
  if (tensor.type() == type) return tensor;
  Tensor converted = Tensor::allocate(type, tensor.shape());
  convertInto(tensor, converted);
  return converted;
}

Tensor asText(const Tensor& numbers) {
  if (numbers.type() == ElementType::String) return numbers;
  std::vector<std::string> texts;
  if (isFloating(numbers.type())) {
    for (const double number : toVector<double>(numbers)) {
      const char* infinity = number > 0 ? "INF" : "-INF";
      if (!std::isfinite(number))
        texts.emplace_back(std::isnan(number) ? "NaN" : infinity);
      else if (numbers.type() == ElementType::Float64)
        texts.push_back(fmt::format("{}", number));
      else
        texts.push_back(fmt::format("{}", static_cast<float>(number)));
    }
  } else {
    for (const std::int64_t number : toVector<std::int64_t>(numbers)) texts.push_back(std::to_string(number));
  }
  return Tensor::of(numbers.shape(), texts);
}

double toScalar(const Tensor& tensor) {
  if (tensor.count() != 1) fail("expected a single value, found the shape {}", formatShape(tensor.shape()));
  return toVector<double>(tensor).front();
}

std::string formatElements(const Tensor& tensor, std::int64_t limit) {
  if (!isNumeric(tensor.type()) && tensor.type() != ElementType::String) return {};
  std::vector<std::string> texts = leadingElements(tensor, std::min(limit, tensor.count()));
  if (tensor.count() > limit) texts.emplace_back("…");
  return tensor.rank() == 0 ? join(texts, "") : fmt::format("[{}]", join(texts, ", "));
}

}  // namespace gw

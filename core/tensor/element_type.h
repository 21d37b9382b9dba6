#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace gw {

/// ONNX's own numbers. A number that is not listed is kept as it was read.
enum class ElementType : std::int32_t {  // NOLINT(performance-enum-size): holds any number in a file
  Undefined = 0,
  Float32 = 1,
  UInt8 = 2,
  Int8 = 3,
  UInt16 = 4,
  Int16 = 5,
  Int32 = 6,
  Int64 = 7,
  String = 8,
  Bool = 9,
  Float16 = 10,
  Float64 = 11,
  UInt32 = 12,
  UInt64 = 13,
  Complex64 = 14,
  Complex128 = 15,
  BFloat16 = 16,
  Float8E4M3FN = 17,
  Float8E4M3FNUZ = 18,
  Float8E5M2 = 19,
  Float8E5M2FNUZ = 20,
  UInt4 = 21,
  Int4 = 22,
  Float4E2M1 = 23,
  Float8E8M0 = 24,
  UInt2 = 25,
  Int2 = 26,
};

/// "float32", or "type 99" for an unknown number.
std::string nameOf(ElementType type);

/// Also reads ONNX's spellings "float" and "double".
std::optional<ElementType> elementTypeNamed(std::string_view name);

/// Zero for strings and unknown types.
int bitsOf(ElementType type);

/// These three cover only the types that kernels compute in.
bool isFloating(ElementType type);
bool isInteger(ElementType type);
bool isNumeric(ElementType type);  // Includes bool.

bool isUnsigned(ElementType type);

template <class T>
inline constexpr ElementType kElementTypeOf = ElementType::Undefined;
template <>
inline constexpr ElementType kElementTypeOf<float> = ElementType::Float32;
template <>
inline constexpr ElementType kElementTypeOf<double> = ElementType::Float64;
template <>
inline constexpr ElementType kElementTypeOf<bool> = ElementType::Bool;
template <>
inline constexpr ElementType kElementTypeOf<std::int8_t> = ElementType::Int8;
template <>
inline constexpr ElementType kElementTypeOf<std::int16_t> = ElementType::Int16;
template <>
inline constexpr ElementType kElementTypeOf<std::int32_t> = ElementType::Int32;
template <>
inline constexpr ElementType kElementTypeOf<std::int64_t> = ElementType::Int64;
template <>
inline constexpr ElementType kElementTypeOf<std::uint8_t> = ElementType::UInt8;
template <>
inline constexpr ElementType kElementTypeOf<std::uint16_t> = ElementType::UInt16;
template <>
inline constexpr ElementType kElementTypeOf<std::uint32_t> = ElementType::UInt32;
template <>
inline constexpr ElementType kElementTypeOf<std::uint64_t> = ElementType::UInt64;
template <>
inline constexpr ElementType kElementTypeOf<std::string> = ElementType::String;

}  // namespace gw

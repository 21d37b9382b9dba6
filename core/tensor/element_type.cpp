#include "core/tensor/element_type.h"

#include <array>

namespace gw {
namespace {

enum class TypeFamily : std::uint8_t { Floating, Signed, Unsigned, Boolean, Stored };

struct Traits {
  std::string_view name;
  int bits;
  TypeFamily family;
};

// Indexed by ElementType.
constexpr std::array<Traits, 27> kTraits{{
    {"undefined", 0, TypeFamily::Stored},      {"float32", 32, TypeFamily::Floating},
    {"uint8", 8, TypeFamily::Unsigned},        {"int8", 8, TypeFamily::Signed},
    {"uint16", 16, TypeFamily::Unsigned},      {"int16", 16, TypeFamily::Signed},
    {"int32", 32, TypeFamily::Signed},         {"int64", 64, TypeFamily::Signed},
    {"string", 0, TypeFamily::Stored},         {"bool", 8, TypeFamily::Boolean},
    {"float16", 16, TypeFamily::Floating},     {"float64", 64, TypeFamily::Floating},
    {"uint32", 32, TypeFamily::Unsigned},      {"uint64", 64, TypeFamily::Unsigned},
    {"complex64", 64, TypeFamily::Stored},     {"complex128", 128, TypeFamily::Stored},
    {"bfloat16", 16, TypeFamily::Floating},    {"float8e4m3fn", 8, TypeFamily::Stored},
    {"float8e4m3fnuz", 8, TypeFamily::Stored}, {"float8e5m2", 8, TypeFamily::Stored},
    {"float8e5m2fnuz", 8, TypeFamily::Stored}, {"uint4", 4, TypeFamily::Stored},
    {"int4", 4, TypeFamily::Stored},           {"float4e2m1", 4, TypeFamily::Stored},
    {"float8e8m0", 8, TypeFamily::Stored},     {"uint2", 2, TypeFamily::Stored},
    {"int2", 2, TypeFamily::Stored},
}};

bool isListed(ElementType type) {
  return static_cast<std::size_t>(type) < kTraits.size();
}

const Traits& traitsOf(ElementType type) {
  return kTraits[isListed(type) ? static_cast<std::size_t>(type) : 0];
}

}  // namespace

std::string nameOf(ElementType type) {
  if (isListed(type)) return std::string(traitsOf(type).name);
  return std::string("type ").append(std::to_string(static_cast<int>(type)));
}

std::optional<ElementType> elementTypeNamed(std::string_view name) {
  if (name == "float") return ElementType::Float32;
  if (name == "double") return ElementType::Float64;
  for (std::size_t number = 1; number < kTraits.size(); ++number) {
    if (kTraits[number].name == name) return static_cast<ElementType>(number);
  }
  return std::nullopt;
}

int bitsOf(ElementType type) {
  return traitsOf(type).bits;
}

bool isFloating(ElementType type) {
  return traitsOf(type).family == TypeFamily::Floating;
}

bool isInteger(ElementType type) {
  return traitsOf(type).family == TypeFamily::Signed || isUnsigned(type);
}

bool isNumeric(ElementType type) {
  return traitsOf(type).family != TypeFamily::Stored;
}

bool isUnsigned(ElementType type) {
  return traitsOf(type).family == TypeFamily::Unsigned;
}

}  // namespace gw

#include "core/tensor/element_type.h"

#include <array>

namespace gw {
namespace {

enum class Family : std::uint8_t { Floating, Signed, Unsigned, Boolean, Stored };

struct Traits {
  std::string_view name;
  int bits;
  Family family;
};

// Indexed by ElementType.
constexpr std::array<Traits, 27> kTraits{{
    {"undefined", 0, Family::Stored},      {"float32", 32, Family::Floating},
    {"uint8", 8, Family::Unsigned},        {"int8", 8, Family::Signed},
    {"uint16", 16, Family::Unsigned},      {"int16", 16, Family::Signed},
    {"int32", 32, Family::Signed},         {"int64", 64, Family::Signed},
    {"string", 0, Family::Stored},         {"bool", 8, Family::Boolean},
    {"float16", 16, Family::Floating},     {"float64", 64, Family::Floating},
    {"uint32", 32, Family::Unsigned},      {"uint64", 64, Family::Unsigned},
    {"complex64", 64, Family::Stored},     {"complex128", 128, Family::Stored},
    {"bfloat16", 16, Family::Floating},    {"float8e4m3fn", 8, Family::Stored},
    {"float8e4m3fnuz", 8, Family::Stored}, {"float8e5m2", 8, Family::Stored},
    {"float8e5m2fnuz", 8, Family::Stored}, {"uint4", 4, Family::Stored},
    {"int4", 4, Family::Stored},           {"float4e2m1", 4, Family::Stored},
    {"float8e8m0", 8, Family::Stored},     {"uint2", 2, Family::Stored},
    {"int2", 2, Family::Stored},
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
  return traitsOf(type).family == Family::Floating;
}

bool isInteger(ElementType type) {
  return traitsOf(type).family == Family::Signed || isUnsigned(type);
}

bool isNumeric(ElementType type) {
  return traitsOf(type).family != Family::Stored;
}

bool isUnsigned(ElementType type) {
  return traitsOf(type).family == Family::Unsigned;
}

}  // namespace gw

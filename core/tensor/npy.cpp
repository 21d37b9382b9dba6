#include <algorithm>
#include <array>
#include <codecvt>
#include <cstring>
#include <locale>
#include <numeric>

#include "core/base/checked_math.h"
#include "core/base/text.h"
#include "core/tensor/convert.h"
#include "core/tensor/narrow_types.h"
#include "core/tensor/npz.h"
#include "core/tensor/strided.h"

namespace gw {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr std::size_t kMaxRank = 64;

constexpr std::array<std::pair<std::string_view, ElementType>, 12> kCodes{{{"b1", ElementType::Bool},
                                                                           {"i1", ElementType::Int8},
                                                                           {"i2", ElementType::Int16},
                                                                           {"i4", ElementType::Int32},
                                                                           {"i8", ElementType::Int64},
                                                                           {"u1", ElementType::UInt8},
                                                                           {"u2", ElementType::UInt16},
                                                                           {"u4", ElementType::UInt32},
                                                                           {"u8", ElementType::UInt64},
                                                                           {"f2", ElementType::Float16},
                                                                           {"f4", ElementType::Float32},
                                                                           {"f8", ElementType::Float64}}};

// C++20 has no successor to this converter.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
using Utf8 = std::wstring_convert<std::codecvt_utf8<char32_t>, char32_t>;
#pragma GCC diagnostic pop

/// The header is a Python dictionary; this gives the text between `open` and `close` after one of its keys.
std::string_view fieldOf(std::string_view header, std::string_view key, std::string_view open,
                         std::string_view close) {
  const std::size_t colon = header.find(':', header.find(key));
  const std::size_t start = header.find_first_of(open, colon);
  const std::size_t end = start == std::string_view::npos ? start : header.find_first_of(close, start + 1);
  if (end == std::string_view::npos) fail("its header lacks '{}'", key);
  return trimmed(header.substr(start + 1, end - start - 1));
}

Shape parseTuple(std::string_view text) {
  Shape shape;
  while (!trimmed(text).empty()) {
    const std::size_t comma = std::min(text.find(','), text.size());
    const std::optional<std::int64_t> size = parseInteger(text.substr(0, comma));
    if (!size || shape.size() == kMaxRank) fail("its header has an invalid shape");
    shape.push_back(*size);
    text.remove_prefix(std::min(comma + 1, text.size()));
  }
  return shape;
}

Tensor parseStrings(const Shape& shape, std::string_view bytes, std::int64_t length) {
  if (length < 1 || checkedMultiply(checkedMultiply(elementCount(shape), length), 4) != std::ssize(bytes))
    fail("its strings are truncated");
  Tensor tensor = Tensor::allocate(ElementType::String, shape);
  for (std::string& text : tensor.writable<std::string>()) {
    std::u32string wide(length, U'\0');
    std::memcpy(wide.data(), bytes.data(), length * 4);
    bytes.remove_prefix(length * 4);
    wide.erase(wide.find_last_not_of(U'\0') + 1);
    text = Utf8("?").to_bytes(wide);
  }
  return tensor;
}

Tensor parseElements(std::string_view type, const Shape& shape, std::string_view bytes,
                     const std::shared_ptr<const void>& owner) {
  if (type.starts_with("<U")) return parseStrings(shape, bytes, parseInteger(type.substr(2)).value_or(0));
  const auto code = std::ranges::find(kCodes, type.substr(std::min<std::size_t>(type.size(), 1)),
                                      &std::pair<std::string_view, ElementType>::first);
  if (type == "|O") fail("holds pickled Python objects; save it with a numeric or string dtype");
  if (code == kCodes.end()) failUnsupported("the dtype '{}' is not supported", type);
  const int width = bitsOf(code->second) / 8;
  if (owner && !type.starts_with('>') && reinterpret_cast<std::uintptr_t>(bytes.data()) % width == 0)
    return {code->second, shape, owner, bytes};
  Tensor tensor = Tensor::copyOf(code->second, shape, bytes);
  auto* element = static_cast<char*>(tensor.writableData());
  for (std::int64_t index = 0; type.starts_with('>') && index < tensor.count(); ++index, element += width)
    std::reverse(element, element + width);
  return tensor;
}

}  // namespace

Tensor parseNpy(std::string_view content, const std::shared_ptr<const void>& owner) {
  if (!content.starts_with(kMagic) || content.size() < 12) fail("is not a NumPy array");
  const std::size_t lengthBytes = content[kMagic.size()] == 1 ? 2 : 4;
  std::uint32_t headerLength = 0;
  std::memcpy(&headerLength, content.data() + 8, lengthBytes);
  content.remove_prefix(8 + lengthBytes);
  if (headerLength > content.size()) fail("is truncated");
  const std::string_view header = content.substr(0, headerLength);
  const std::string_view type = fieldOf(header, "descr", "'\"", "'\"");
  Shape shape = parseTuple(fieldOf(header, "shape", "(", ")"));
  if (fieldOf(header, "fortran_order", ":", ",}") != "True")
    return parseElements(type, shape, content.substr(headerLength), owner);
  std::ranges::reverse(shape);
  Ints reversal(shape.size());
  std::iota(reversal.rbegin(), reversal.rend(), 0);
  return transposed(parseElements(type, shape, content.substr(headerLength), owner), reversal);
}

std::string formatNpy(const Tensor& tensor) {
  if (tensor.type() == ElementType::BFloat16 || isNarrow(tensor.type()))
    return formatNpy(convert(tensor, ElementType::Float32));
  std::string type;
  std::string data(tensor.bytes());
  if (tensor.type() == ElementType::String) {
    std::vector<std::u32string> texts;
    std::size_t length = 1;
    for (const std::string& text : tensor.values<std::string>())
      length = std::max(length, texts.emplace_back(Utf8("?", U"?").from_bytes(text)).size());
    for (std::u32string& text : texts) {
      text.resize(length);
      data.append(reinterpret_cast<const char*>(text.data()), length * 4);
    }
    type = fmt::format("U{}", length);
  } else {
    const auto code =
        std::ranges::find(kCodes, tensor.type(), &std::pair<std::string_view, ElementType>::second);
    if (code == kCodes.end()) failUnsupported("NumPy has no element type {}", nameOf(tensor.type()));
    type = code->first;
  }
  std::string header =
      fmt::format("{{'descr': '<{}', 'fortran_order': False, 'shape': ({})}}", type,
                  join(tensor.shape(), " ", [](std::int64_t size) { return fmt::format("{},", size); }));
  header.append(63 - (header.size() + 10) % 64, ' ').push_back('\n');
  const std::array<char, 4> versionAndLength{1, 0, static_cast<char>(header.size() % 256),
                                             static_cast<char>(header.size() / 256)};
  return std::string(kMagic)
      .append(versionAndLength.data(), versionAndLength.size())
      .append(header)
      .append(data);
}

}  // namespace gw

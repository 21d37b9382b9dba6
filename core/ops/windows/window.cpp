#include "core/ops/windows/window.h"

#include <algorithm>

#include "core/ops/size_demands.h"

namespace gw {
namespace {

// Keeps every product of two parameters within 64 bits.
constexpr std::int64_t kLargestParameter = std::int64_t{1} << 31;

Ints checked(Ints values, const char* name, std::size_t length, std::int64_t least) {
  if (values.size() != length) fail("{} has {} entries, but needs {}", name, values.size(), length);
  for (const std::int64_t value : values) {
    if (value < least || value > kLargestParameter) fail("{} holds the invalid value {}", name, value);
  }
  return values;
}

Ints listOf(const Attributes& node, const char* name, std::size_t length, std::int64_t least) {
  return checked(node.valueOr(name, Ints(length, least)), name, length, least);
}

Window explicitWindow(const Attributes& node, const Dims& input, const Ints& kernel) {
  const std::size_t rank = input.size() - 2;
  checked(kernel, "the kernel shape", rank, 1);
  const Ints strides = listOf(node, "strides", rank, 1);
  const Ints dilations = listOf(node, "dilations", rank, 1);
  const Ints pads = node.text("auto_pad") == "VALID" ? Ints(2 * rank) : listOf(node, "pads", 2 * rank, 0);
  Window window;
  for (std::size_t axis = 0; axis < rank; ++axis) {
    if (input[axis + 2].number().value_or(0) > kLargestParameter)
      failUnsupported("the input {} is too large for a window", formatDims(input));
    window.push_back({kernel[axis], strides[axis], dilations[axis], pads[axis], pads[rank + axis], {}});
  }
  return window;
}

void padEvenly(WindowAxis& axis, const Dim& needed, const std::string& mode) {
  const Dim total = maxOf(needed, 0);
  axis.padBefore = mode == "SAME_UPPER" ? floorDiv(total, 2) : ceilDiv(total, 2);
  axis.padAfter = total - axis.padBefore;
}

}  // namespace

Window slidingWindow(const Attributes& node, const Dims& input, const Ints& kernel) {
  Window window = explicitWindow(node, input, kernel);
  const std::string mode = node.text("auto_pad");
  for (std::size_t index = 0; index < window.size(); ++index) {
    WindowAxis& axis = window[index];
    const Dim& size = input[index + 2];
    if (mode.starts_with("SAME")) {
      axis.output = ceilDiv(size, axis.stride);
      padEvenly(axis, (axis.output - 1) * axis.stride + axis.span() - size, mode);
      continue;
    }
    Dim lastStart = size + axis.padBefore + axis.padAfter - axis.span();
    if (node.flag("ceil_mode")) {
      // A last, partial window counts only if it starts before the input ends.
      const Dim extended = minOf(lastStart + axis.stride - 1, size + axis.padBefore - 1);
      if (mode == "VALID" && !floorDiv(extended, axis.stride).equals(floorDiv(lastStart, axis.stride))) {
        failUnsupported("runtimes disagree on ceil_mode together with auto_pad VALID");
      }
      lastStart = extended;
    }
    if (Dim(-1).isAtLeast(lastStart))
      fail("the window is larger than the padded input {}", formatDims(input));
    SizeDemands::note(SizeDemands::Kind::AtLeast, lastStart, 0);
    axis.output = floorDiv(lastStart, axis.stride) + 1;
  }
  return window;
}

Window transposedWindow(const Attributes& node, const Dims& input, const Ints& kernel) {
  Window window = explicitWindow(node, input, kernel);
  const std::string mode = node.text("auto_pad");
  const Ints extra = listOf(node, "output_padding", window.size(), 0);
  Ints wanted = node.list("output_shape");
  if (wanted.size() == input.size()) wanted.erase(wanted.begin(), wanted.begin() + 2);
  if (!wanted.empty()) checked(wanted, "output_shape", window.size(), 0);
  for (std::size_t index = 0; index < window.size(); ++index) {
    WindowAxis& axis = window[index];
    const Dim full = (input[index + 2] - 1) * axis.stride + extra[index] + axis.span();
    if (wanted.empty() && !mode.starts_with("SAME")) {
      axis.output = full - axis.padBefore - axis.padAfter;
      continue;
    }
    axis.output = wanted.empty() ? input[index + 2] * axis.stride : wanted[index];
    if (wanted.empty() && axis.output.isAtLeast(full + 1)) {
      failUnsupported("runtimes disagree on auto_pad with a kernel smaller than its stride");
    }
    padEvenly(axis, full - axis.output, mode);
  }
  return window;
}

Dims windowedShape(const Dim& batch, const Dim& channels, const Window& window) {
  Dims shape{batch, channels};
  for (const WindowAxis& axis : window) shape.push_back(axis.output);
  return shape;
}

}  // namespace gw

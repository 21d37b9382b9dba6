#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

/// Sharing updates as signs. Each element of a residual that has reached the threshold is sent as a step of
/// that size, and the rest waits for later.
namespace gw {

inline constexpr float kFirstThreshold = 1e-4F;

struct EncodedUpdate {
  /// The threshold, then a signed index for each element or two bits for every element, whichever is shorter.
  std::string bytes;
  std::int64_t elements = 0;
};

/// Takes what it sends out of the residual.
EncodedUpdate encodeUpdate(std::span<float> residual, float threshold);

/// Adds the steps times a factor. Throws if the bytes are not an update of that many numbers.
void applyUpdate(std::string_view bytes, float factor, std::span<float> numbers);

/// Moved a little, towards sending between a ten-thousandth and a hundredth of the elements.
float adaptedThreshold(float threshold, double shareSent);

}  // namespace gw

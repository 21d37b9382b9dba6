#include "core/firmware/kernels/kernels.h"

/* Rounds twice, as TensorFlow Lite's reference kernels do: the product upwards on a tie, and the shift away
   from zero. */
int32_t fwScaled(int32_t value, int32_t multiplier, int32_t shift) {
  if (shift >= 0)
    return (int32_t)(((int64_t)(int32_t)((uint32_t)value << shift) * multiplier + 0x40000000) >> 31);
  const int32_t product = (int32_t)(((int64_t)value * multiplier + 0x40000000) >> 31);
  return (((product + (product >> 31)) >> ~shift) + 1) >> 1;
}

int8_t fwRounded(int32_t value, const struct FwScale* scale, const struct FwResult* result) {
  value = fwScaled(value, scale->multiplier, scale->shift) + result->zero;
  return (int8_t)(value < result->low ? result->low : value > result->high ? result->high : value);
}

float fwClamped(float value, float low, float high) {
  return value < low ? low : value > high ? high : value;
}

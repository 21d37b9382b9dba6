#include "core/firmware/kernels/kernels.h"

/* For two factors that are both computed. Neither kernel has a lead. */
void fwProductF32(const struct FwProductF32* layer, const float* first, const float* second, float* output) {
  const struct FwLoops* loops = &layer->loops;
  int32_t turns[4] = {0, 0, 0, 0};
  int32_t a = 0;
  int32_t b = 0;
  do {
    for (int32_t column = 0; column < loops->counts[4]; ++column) {
      const float* x = first + (a + column * loops->first[4]);
      const float* y = second + (b + column * loops->second[4]);
      float sum = 0;
      for (int32_t at = 0; at < layer->depth; ++at)
        sum += x[(ptrdiff_t)at * layer->firstStep] * y[(ptrdiff_t)at * layer->secondStep];
      *output++ = sum;
    }
  } while (fwNextTurn(loops, turns, &a, &b));
}

void fwProductS8(const struct FwProductS8* layer, const int8_t* first, const int8_t* second, int8_t* output) {
  const struct FwLoops* loops = &layer->loops;
  int32_t turns[4] = {0, 0, 0, 0};
  int32_t a = 0;
  int32_t b = 0;
  do {
    for (int32_t column = 0; column < loops->counts[4]; ++column) {
      const int8_t* x = first + (a + column * loops->first[4]);
      const int8_t* y = second + (b + column * loops->second[4]);
      int32_t sum = 0;
      for (int32_t at = 0; at < layer->depth; ++at)
        sum += (x[(ptrdiff_t)at * layer->firstStep] - layer->firstZero) *
               (y[(ptrdiff_t)at * layer->secondStep] - layer->secondZero);
      *output++ = fwRounded(sum, &layer->scale, &layer->result);
    }
  } while (fwNextTurn(loops, turns, &a, &b));
}

#include <math.h>

#include "core/firmware/kernels/kernels.h"

/* All of these read an element before they write its result, and go from the front. The lead holds for an
   operand that lies as the result does. */
int32_t fwElementLead(int32_t count, int32_t inputBytes, int32_t outputBytes) {
  return outputBytes > inputBytes ? count * (outputBytes - inputBytes) : 0;
}

void fwMapF32(const struct FwMapF32* layer, const float* input, float* output) {
  for (int32_t at = 0; at < layer->count; ++at) output[at] = layer->apply(input[at]);
}

/* Any function of one integer, by its 256 results. */
void fwLookUpS8(const struct FwLookUpS8* layer, const int8_t* input, int8_t* output) {
  const int8_t* middle = layer->table + 128;
  for (const int8_t* end = input + layer->count; input != end; ++input) *output++ = middle[*input];
}

void fwQuantize(const struct FwConvert* layer, const float* input, int8_t* output) {
  for (int32_t at = 0; at < layer->count; ++at)
    output[at] = (int8_t)fminf(fmaxf(rintf(input[at] / layer->scale) + (float)layer->zero, -128), 127);
}

void fwDequantize(const struct FwConvert* layer, const int8_t* input, float* output) {
  for (int32_t at = 0; at < layer->count; ++at) output[at] = (float)(input[at] - layer->zero) * layer->scale;
}

void fwCombineF32(const struct FwCombineF32* layer, const float* first, const float* second, float* output) {
  const struct FwLoops* loops = &layer->loops;
  int32_t turns[4] = {0, 0, 0, 0};
  int32_t a = 0;
  int32_t b = 0;
  do {
    for (int32_t at = 0; at < loops->counts[4]; ++at)
      *output++ = fwClamped(layer->apply(first[a + at * loops->first[4]], second[b + at * loops->second[4]]),
                            layer->low, layer->high);
  } while (fwNextTurn(loops, turns, &a, &b));
}

/* Both operands are first brought to one scale with twenty more bits. A negative multiplier subtracts. */
void fwAddS8(const struct FwCombineS8* layer, const int8_t* first, const int8_t* second, int8_t* output) {
  const struct FwLoops* loops = &layer->loops;
  int32_t turns[4] = {0, 0, 0, 0};
  int32_t a = 0;
  int32_t b = 0;
  do {
    for (int32_t at = 0; at < loops->counts[4]; ++at) {
      const int32_t x = (first[a + at * loops->first[4]] - layer->firstZero) * 0x100000;
      const int32_t y = (second[b + at * loops->second[4]] - layer->secondZero) * 0x100000;
      *output++ = fwRounded(fwScaled(x, layer->firstScale.multiplier, layer->firstScale.shift) +
                                fwScaled(y, layer->secondScale.multiplier, layer->secondScale.shift),
                            &layer->scale, &layer->result);
    }
  } while (fwNextTurn(loops, turns, &a, &b));
}

void fwMulS8(const struct FwCombineS8* layer, const int8_t* first, const int8_t* second, int8_t* output) {
  const struct FwLoops* loops = &layer->loops;
  int32_t turns[4] = {0, 0, 0, 0};
  int32_t a = 0;
  int32_t b = 0;
  do {
    for (int32_t at = 0; at < loops->counts[4]; ++at)
      *output++ = fwRounded((first[a + at * loops->first[4]] - layer->firstZero) *
                                (second[b + at * loops->second[4]] - layer->secondZero),
                            &layer->scale, &layer->result);
  } while (fwNextTurn(loops, turns, &a, &b));
}

float fwSum(float a, float b) {
  return a + b;
}

float fwDifference(float a, float b) {
  return a - b;
}

float fwTimes(float a, float b) {
  return a * b;
}

float fwRatio(float a, float b) {
  return a / b;
}

float fwLarger(float a, float b) {
  return a < b ? b : a;
}

float fwSmaller(float a, float b) {
  return a > b ? b : a;
}

float fwLeaky(float x, float slope) {
  return x < 0 ? x * slope : x;
}

float fwElu(float x, float alpha) {
  return x < 0 ? alpha * expm1f(x) : x;
}

float fwNegative(float x) {
  return -x;
}

float fwReciprocal(float x) {
  return 1 / x;
}

float fwSigmoid(float x) {
  return 1 / (1 + expf(-x));
}

float fwHardSwish(float x) {
  return x * fwClamped(x / 6 + 0.5F, 0, 1);
}

float fwSoftplus(float x) {
  return fmaxf(x, 0) + log1pf(expf(-fabsf(x)));
}

float fwSoftsign(float x) {
  return x / (1 + fabsf(x));
}

float fwMish(float x) {
  return x * tanhf(fwSoftplus(x));
}

float fwGelu(float x) {
  return 0.5F * x * (1 + erff(x * 0.70710678F));
}

float fwGeluByTanh(float x) {
  return 0.5F * x * (1 + tanhf(0.79788456F * (x + 0.044715F * x * x * x)));
}

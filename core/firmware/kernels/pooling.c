#include <math.h>

#include "core/firmware/kernels/kernels.h"

/* Where a row of a pixel's taps begins. */
static int32_t fwRowOf(const struct FwWindow* window, const struct FwPixel* pixel, int32_t row) {
  return pixel->offset + row * window->down.dilation * window->across.input * window->channels;
}

void fwMaxPoolF32(const struct FwPoolF32* layer, const float* input, float* output) {
  const struct FwWindow* window = &layer->window;
  const int32_t step = window->across.dilation * window->channels;
  struct FwPixel pixel;
  fwFirstPixel(window, &pixel);
  do {
    for (int32_t channel = 0; channel < window->channels; ++channel) {
      float best = -INFINITY;
      for (int32_t row = 0; row < pixel.down.count; ++row) {
        const float* x = input + fwRowOf(window, &pixel, row) + channel;
        for (int32_t at = 0; at < pixel.across.count * step; at += step) best = x[at] > best ? x[at] : best;
      }
      *output++ = best;
    }
  } while (fwNextPixel(window, &pixel));
}

/* Also serves means and sums over axes. */
void fwSumPoolF32(const struct FwPoolF32* layer, const float* input, float* output) {
  const struct FwWindow* window = &layer->window;
  const int32_t step = window->across.dilation * window->channels;
  struct FwPixel pixel;
  fwFirstPixel(window, &pixel);
  do {
    const float factor =
        layer->factor != 0 ? layer->factor : 1.0F / (float)(pixel.down.count * pixel.across.count);
    for (int32_t channel = 0; channel < window->channels; ++channel) {
      float sum = 0;
      for (int32_t row = 0; row < pixel.down.count; ++row) {
        const float* x = input + fwRowOf(window, &pixel, row) + channel;
        for (int32_t at = 0; at < pixel.across.count * step; at += step) sum += x[at];
      }
      *output++ = sum * factor;
    }
  } while (fwNextPixel(window, &pixel));
}

void fwMaxPoolS8(const struct FwPoolS8* layer, const int8_t* input, int8_t* output) {
  const struct FwWindow* window = &layer->window;
  const int32_t step = window->across.dilation * window->channels;
  struct FwPixel pixel;
  fwFirstPixel(window, &pixel);
  do {
    for (int32_t channel = 0; channel < window->channels; ++channel) {
      int32_t best = layer->result.low;
      for (int32_t row = 0; row < pixel.down.count; ++row) {
        const int8_t* x = input + fwRowOf(window, &pixel, row) + channel;
        for (int32_t at = 0; at < pixel.across.count * step; at += step) best = x[at] > best ? x[at] : best;
      }
      *output++ = (int8_t)(best < layer->result.high ? best : layer->result.high);
    }
  } while (fwNextPixel(window, &pixel));
}

/* Away from zero on a tie. */
static int32_t fwQuotient(int32_t value, int32_t count) {
  return (value + (value > 0 ? count : -count) / 2) / count;
}

/* Also serves means over axes. A mean that is scaled afterwards keeps eight more bits. */
void fwSumPoolS8(const struct FwPoolS8* layer, const int8_t* input, int8_t* output) {
  const struct FwWindow* window = &layer->window;
  const int32_t step = window->across.dilation * window->channels;
  struct FwPixel pixel;
  fwFirstPixel(window, &pixel);
  do {
    const int32_t count = pixel.down.count * pixel.across.count;
    for (int32_t channel = 0; channel < window->channels; ++channel) {
      int32_t sum = 0;
      for (int32_t row = 0; row < pixel.down.count; ++row) {
        const int8_t* x = input + fwRowOf(window, &pixel, row) + channel;
        for (int32_t at = 0; at < pixel.across.count * step; at += step) sum += x[at];
      }
      if (layer->scale.multiplier == 0) {
        sum = fwQuotient(sum, count);
        *output++ = (int8_t)(sum < layer->result.low    ? layer->result.low
                             : sum > layer->result.high ? layer->result.high
                                                        : sum);
      } else {
        sum -= count * layer->inputZero;
        *output++ =
            fwRounded(layer->divides ? fwQuotient(sum * 256, count) : sum, &layer->scale, &layer->result);
      }
    }
  } while (fwNextPixel(window, &pixel));
}

/* Of all four. */
int32_t fwPoolLead(const struct FwWindow* window, int32_t elementBytes) {
  return fwWindowLead(window, elementBytes);
}

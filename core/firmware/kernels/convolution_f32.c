#include "core/firmware/kernels/kernels.h"

/* The weights of four filters are interleaved, so that each input is loaded once for all of them. */
static void fwFourSumsF32(const float* input, const float* weights, int32_t count, float* sums) {
  float a = sums[0];
  float b = sums[1];
  float c = sums[2];
  float d = sums[3];
  for (const float* end = input + count; input != end; ++input, weights += 4) {
    a += *input * weights[0];
    b += *input * weights[1];
    c += *input * weights[2];
    d += *input * weights[3];
  }
  sums[0] = a;
  sums[1] = b;
  sums[2] = c;
  sums[3] = d;
}

/* Also serves dense layers, as images of one column. */
void fwConvF32(const struct FwConvF32* layer, const float* input, float* output) {
  const struct FwWindow* window = &layer->window;
  const int32_t depth = window->channels / layer->groups;
  const int32_t filters = window->filters / layer->groups;
  const int32_t line = window->across.taps * depth * 4;
  const int32_t rowStep = window->down.dilation * window->across.input * window->channels;
  const int isJoined = layer->groups == 1 && window->across.dilation == 1;
  struct FwPixel pixel;
  fwFirstPixel(window, &pixel);
  do {
    const int32_t runs = isJoined ? 1 : pixel.across.count;
    const int32_t run = isJoined ? pixel.across.count * depth : depth;
    int32_t weight = pixel.down.first * line + pixel.across.first * depth * 4;
    const float* bias = layer->biases;
    for (int32_t group = 0; group < layer->groups; ++group) {
      for (int32_t left = filters; left > 0; left -= 4, weight += window->down.taps * line) {
        float sums[4] = {0, 0, 0, 0};
        for (int32_t row = 0; row < pixel.down.count; ++row) {
          for (int32_t part = 0; part < runs; ++part)
            fwFourSumsF32(input + (pixel.offset + row * rowStep +
                                   part * window->across.dilation * window->channels + group * depth),
                          layer->weights + (weight + row * line + part * depth * 4), run, sums);
        }
        for (int32_t one = 0; one < 4 && one < left; ++one)
          *output++ = fwClamped(sums[one] + *bias++, layer->low, layer->high);
      }
    }
  } while (fwNextPixel(window, &pixel));
}

/* The weights go tap by tap, with the channels last. The result gathers the sums. */
void fwDepthwiseF32(const struct FwConvF32* layer, const float* input, float* output) {
  const struct FwWindow* window = &layer->window;
  const int32_t channels = window->channels;
  struct FwPixel pixel;
  fwFirstPixel(window, &pixel);
  do {
    for (int32_t channel = 0; channel < channels; ++channel) output[channel] = layer->biases[channel];
    for (int32_t row = 0; row < pixel.down.count; ++row) {
      for (int32_t column = 0; column < pixel.across.count; ++column) {
        const int32_t place =
            (row * window->down.dilation * window->across.input + column * window->across.dilation) *
            channels;
        const int32_t tap =
            ((pixel.down.first + row) * window->across.taps + pixel.across.first + column) * channels;
        for (int32_t channel = 0; channel < channels; ++channel)
          output[channel] += input[pixel.offset + place + channel] * layer->weights[tap + channel];
      }
    }
    for (int32_t channel = 0; channel < channels; ++channel, ++output)
      *output = fwClamped(*output, layer->low, layer->high);
  } while (fwNextPixel(window, &pixel));
}

/* Of the two kernels above. */
int32_t fwConvF32Lead(const struct FwWindow* window) {
  return fwWindowLead(window, 4);
}

/* The weights go filter by filter, with the channels last. It has no lead. */
void fwTransposedConvF32(const struct FwConvF32* layer, const float* input, float* output) {
  const struct FwWindow* window = &layer->window;
  const int32_t depth = window->channels / layer->groups;
  const int32_t taps = window->down.taps * window->across.taps;
  for (int32_t pixel = 0; pixel < window->images * window->down.output * window->across.output; ++pixel) {
    const int32_t row = pixel / window->across.output;
    for (int32_t filter = 0; filter < window->filters; ++filter) {
      const int32_t group = filter / (window->filters / layer->groups);
      float sum = layer->biases[filter];
      for (int32_t tap = 0; tap < taps; ++tap) {
        const int32_t y = fwSourceOf(&window->down, row % window->down.output, tap / window->across.taps);
        const int32_t x =
            fwSourceOf(&window->across, pixel % window->across.output, tap % window->across.taps);
        const int32_t place =
            ((row / window->down.output * window->down.input + y) * window->across.input + x) *
                window->channels +
            group * depth;
        const int32_t count = x < 0 || y < 0 ? 0 : depth;
        for (int32_t at = 0; at < count; ++at)
          sum += input[place + at] * layer->weights[(filter * taps + tap) * depth + at];
      }
      *output++ = fwClamped(sum, layer->low, layer->high);
    }
  }
}

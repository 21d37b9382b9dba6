#include "core/firmware/kernels/kernels.h"

/* Runs of inputs, and the weights for them. */
struct FwRuns {
  int32_t count;
  int32_t length;
  int32_t inputStep;
  int32_t weightStep;
};

/* The weights of four filters are interleaved, so that each input is loaded once for all of them. */
static void fwFourSumsS8(const int8_t* input, const int8_t* weights, const struct FwRuns* runs,
                         int32_t* sums) {
  int32_t a = sums[0];
  int32_t b = sums[1];
  int32_t c = sums[2];
  int32_t d = sums[3];
  for (int32_t run = 0; run < runs->count; ++run) {
    const int8_t* x = input + (ptrdiff_t)run * runs->inputStep;
    const int8_t* w = weights + (ptrdiff_t)run * runs->weightStep;
    const int8_t* end = x + runs->length;
    do {
      const int8_t value = *x++;
      a += value * w[0];
      b += value * w[1];
      c += value * w[2];
      d += value * w[3];
      w += 4;
    } while (x != end);
  }
  sums[0] = a;
  sums[1] = b;
  sums[2] = c;
  sums[3] = d;
}

/* The same at an edge, where the biases cannot hold the zero point. */
static void fwFourEdgeSumsS8(const int8_t* input, const int8_t* weights, const struct FwRuns* runs,
                             int32_t zero, int32_t* sums) {
  int32_t a = sums[0];
  int32_t b = sums[1];
  int32_t c = sums[2];
  int32_t d = sums[3];
  for (int32_t run = 0; run < runs->count; ++run) {
    const int8_t* x = input + (ptrdiff_t)run * runs->inputStep;
    const int8_t* w = weights + (ptrdiff_t)run * runs->weightStep;
    for (const int8_t* end = x + runs->length; x != end; w += 4) {
      const int32_t value = *x++ - zero;
      a += value * w[0];
      b += value * w[1];
      c += value * w[2];
      d += value * w[3];
    }
  }
  sums[0] = a;
  sums[1] = b;
  sums[2] = c;
  sums[3] = d;
}

/* Adds the biases, and rounds as fwScaled does. It is written out, since a call would cost as much as the
 * work. */
static void fwFinishS8(const struct FwConvS8* layer, const int32_t* biases, int32_t filter,
                       const int32_t* sums, int32_t count, int8_t* output) {
  const int32_t* multiplier = layer->multipliers + filter;
  const int8_t* shift = layer->shifts + filter;
  const int32_t zero = layer->result.zero;
  const int32_t low = layer->result.low;
  const int32_t high = layer->result.high;
  biases += filter;
  for (const int32_t* end = sums + count; sums != end; ++multiplier, ++shift) {
    int32_t value = *sums++ + *biases++;
    if (*shift < 0) {
      value = (int32_t)(((int64_t)value * *multiplier + 0x40000000) >> 31);
      value = (((value + (value >> 31)) >> ~*shift) + 1) >> 1;
    } else {
      value = fwScaled(value, *multiplier, *shift);
    }
    value += zero;
    *output++ = (int8_t)(value < low ? low : value > high ? high : value);
  }
}

/* Also serves dense layers, as images of one column. */
void fwConvS8(const struct FwConvS8* layer, const int8_t* input, int8_t* output) {
  const struct FwWindow* window = &layer->window;
  const int32_t depth = window->channels / layer->groups;
  const int32_t filters = window->filters / layer->groups;
  const int32_t line = window->across.taps * depth * 4;
  const int32_t block = window->down.taps * line;
  const int32_t partStep = window->across.dilation * window->channels;
  const int isJoined = layer->groups == 1 && window->across.dilation == 1;
  struct FwRuns runs = {0, 0, window->down.dilation * window->across.input * window->channels, line};
  struct FwPixel pixel;
  fwFirstPixel(window, &pixel);
  do {
    const int isInside = pixel.down.count == window->down.taps && pixel.across.count == window->across.taps;
    const int32_t parts = isJoined ? 1 : pixel.across.count;
    int32_t weight = pixel.down.first * line + pixel.across.first * depth * 4;
    runs.count = pixel.down.count;
    runs.length = isJoined ? pixel.across.count * depth : depth;
    for (int32_t group = 0; group < layer->groups; ++group) {
      for (int32_t filter = 0; filter < filters; filter += 32) {
        const int32_t count = filters - filter < 32 ? filters - filter : 32;
        int32_t sums[32];
        for (int32_t* four = sums; four < sums + count; four += 4, weight += block) {
          four[0] = four[1] = four[2] = four[3] = 0;
          for (int32_t part = 0; part < parts; ++part) {
            const int8_t* x = input + (pixel.offset + group * depth + part * partStep);
            const int8_t* w = layer->weights + (weight + part * depth * 4);
            if (isInside) {
              fwFourSumsS8(x, w, &runs, four);
            } else {
              fwFourEdgeSumsS8(x, w, &runs, layer->inputZero, four);
            }
          }
        }
        fwFinishS8(layer, isInside ? layer->biases : layer->edgeBiases, group * filters + filter, sums, count,
                   output);
        output += count;
      }
    }
  } while (fwNextPixel(window, &pixel));
}

/* Four neighbouring channels over a window. A run is a row of taps, whose weights follow each other. */
static void fwFourChannelsS8(const int8_t* input, const int8_t* weights, const struct FwRuns* runs,
                             int32_t tapStep, int32_t zero, int32_t* sums) {
  int32_t a = 0;
  int32_t b = 0;
  int32_t c = 0;
  int32_t d = 0;
  for (int32_t run = 0; run < runs->count; ++run) {
    int32_t at = run * runs->inputStep;
    const int8_t* w = weights + (ptrdiff_t)run * runs->weightStep;
    for (const int8_t* end = w + runs->length; w != end; w += 4, at += tapStep) {
      const int8_t* x = input + at;
      a += x[0] * w[0];
      b += x[1] * w[1];
      c += x[2] * w[2];
      d += x[3] * w[3];
    }
  }
  for (int32_t run = 0; zero != 0 && run < runs->count; ++run) {
    const int8_t* w = weights + (ptrdiff_t)run * runs->weightStep;
    for (const int8_t* end = w + runs->length; w != end; w += 4) {
      a -= zero * w[0];
      b -= zero * w[1];
      c -= zero * w[2];
      d -= zero * w[3];
    }
  }
  sums[0] = a;
  sums[1] = b;
  sums[2] = c;
  sums[3] = d;
}

/* The same for all channels of a window of 3 by 3 that lies inside, where loops over taps would cost as much
 * as they. */
static void fwNineTapsS8(const int8_t* input, const int8_t* w, int32_t rowStep, int32_t tapStep,
                         int32_t count, int32_t* sums) {
  for (const int8_t* end = input + count; input != end; input += 4, sums += 4) {
    int32_t a = 0;
    int32_t b = 0;
    int32_t c = 0;
    int32_t d = 0;
    int32_t row = 0;
    for (const int8_t* last = w + 36; w != last; w += 12, row += rowStep) {
      const int8_t* x = input + row;
      a += x[0] * w[0];
      b += x[1] * w[1];
      c += x[2] * w[2];
      d += x[3] * w[3];
      x += tapStep;
      a += x[0] * w[4];
      b += x[1] * w[5];
      c += x[2] * w[6];
      d += x[3] * w[7];
      x += tapStep;
      a += x[0] * w[8];
      b += x[1] * w[9];
      c += x[2] * w[10];
      d += x[3] * w[11];
    }
    sums[0] = a;
    sums[1] = b;
    sums[2] = c;
    sums[3] = d;
  }
}

/* For a multiple of four channels, with the weights as fwConvS8 has them. */
void fwDepthwiseS8(const struct FwConvS8* layer, const int8_t* input, int8_t* output) {
  const struct FwWindow* window = &layer->window;
  const int32_t line = window->across.taps * 4;
  const int32_t block = window->down.taps * line;
  const int32_t tapStep = window->across.dilation * window->channels;
  struct FwRuns runs = {0, 0, window->down.dilation * window->across.input * window->channels, line};
  struct FwPixel pixel;
  fwFirstPixel(window, &pixel);
  do {
    const int isInside = pixel.down.count == window->down.taps && pixel.across.count == window->across.taps;
    const int32_t zero = isInside ? 0 : layer->inputZero;
    int32_t weight = pixel.down.first * line + pixel.across.first * 4;
    runs.count = pixel.down.count;
    runs.length = pixel.across.count * 4;
    for (int32_t channel = 0; channel < window->channels; channel += 32) {
      const int32_t count = window->channels - channel < 32 ? window->channels - channel : 32;
      int32_t sums[32];
      if (isInside && line == 12 && block == 36) {
        fwNineTapsS8(input + (pixel.offset + channel), layer->weights + weight, runs.inputStep, tapStep,
                     count, sums);
        weight += 9 * count;
      } else {
        for (int32_t four = 0; four < count; four += 4, weight += block)
          fwFourChannelsS8(input + (pixel.offset + channel + four), layer->weights + weight, &runs, tapStep,
                           zero, sums + four);
      }
      fwFinishS8(layer, isInside ? layer->biases : layer->edgeBiases, channel, sums, count, output);
      output += count;
    }
  } while (fwNextPixel(window, &pixel));
}

/* Of the two kernels above. */
int32_t fwConvS8Lead(const struct FwWindow* window) {
  return fwWindowLead(window, 1);
}

/* The weights go filter by filter, with the channels last. It has no lead. */
void fwTransposedConvS8(const struct FwConvS8* layer, const int8_t* input, int8_t* output) {
  const struct FwWindow* window = &layer->window;
  const int32_t depth = window->channels / layer->groups;
  const int32_t taps = window->down.taps * window->across.taps;
  for (int32_t pixel = 0; pixel < window->images * window->down.output * window->across.output; ++pixel) {
    const int32_t row = pixel / window->across.output;
    for (int32_t filter = 0; filter < window->filters; ++filter) {
      const int32_t group = filter / (window->filters / layer->groups);
      int32_t sum = 0;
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
          sum += (input[place + at] - layer->inputZero) * layer->weights[(filter * taps + tap) * depth + at];
      }
      fwFinishS8(layer, layer->edgeBiases, filter, &sum, 1, output++);
    }
  }
}

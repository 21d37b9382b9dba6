#include <string.h>

#include "core/firmware/kernels/kernels.h"

/* None of these has a lead. */
void fwCopy(const struct FwCopy* layer, const void* input, void* output) {
  const struct FwLoops* loops = &layer->loops;
  int32_t turns[4] = {0, 0, 0, 0};
  int32_t from = 0;
  int32_t to = 0;
  do {
    for (int32_t at = 0; at < loops->counts[4]; ++at)
      memcpy((char*)output + (to + at * loops->second[4]), (const char*)input + (from + at * loops->first[4]),
             (size_t)layer->run);
  } while (fwNextTurn(loops, turns, &from, &to));
}

/* Pads, repeats, gathers, and resizes to the nearest. */
void fwPick(const struct FwPick* layer, const void* input, void* output) {
  int32_t turns[5] = {0, 0, 0, 0, 0};
  char* to = (char*)output;
  for (int axis = 0; axis >= 0; to += layer->run) {
    const int32_t* offsets = layer->offsets;
    int32_t from = 0;
    for (axis = 0; axis < 5; offsets += layer->counts[axis++])
      from = from < 0 || offsets[turns[axis]] < 0 ? -1 : from + offsets[turns[axis]];
    if (from >= 0) memcpy(to, (const char*)input + from, (size_t)layer->run);
    for (int32_t at = 0; from < 0 && at < layer->run; at += layer->elementBytes)
      memcpy(to + at, layer->filler, (size_t)layer->elementBytes);
    for (axis = 4; axis >= 0 && ++turns[axis] == layer->counts[axis]; --axis) turns[axis] = 0;
  }
}

/* Resizes linearly. */
void fwBlendF32(const struct FwBlend* layer, const float* input, float* output) {
  const struct FwWindow* window = &layer->window;
  const int32_t line = window->across.input * window->channels;
  for (int32_t row = 0; row < window->images * window->down.output; ++row) {
    const float y = layer->places[row % window->down.output];
    const int32_t top = (int32_t)y;
    const int32_t below = top + 1 < window->down.input ? line : 0;
    for (int32_t column = 0; column < window->across.output; ++column) {
      const float x = layer->places[window->down.output + column];
      const int32_t left = (int32_t)x;
      const int32_t right = left + 1 < window->across.input ? window->channels : 0;
      const float* corner =
          input + ((row / window->down.output * window->down.input + top) * line + left * window->channels);
      for (int32_t channel = 0; channel < window->channels; ++channel, ++corner) {
        const float upper = corner[0] + (corner[right] - corner[0]) * (x - (float)left);
        const float lower = corner[below] + (corner[below + right] - corner[below]) * (x - (float)left);
        *output++ = upper + (lower - upper) * (y - (float)top);
      }
    }
  }
}

void fwBlendS8(const struct FwBlendS8* layer, const int8_t* input, int8_t* output) {
  const struct FwWindow* window = &layer->window;
  const int32_t line = window->across.input * window->channels;
  for (int32_t row = 0; row < window->images * window->down.output; ++row) {
    const int32_t y = layer->places[row % window->down.output];
    const int32_t below = y / 1024 + 1 < window->down.input ? line : 0;
    for (int32_t column = 0; column < window->across.output; ++column) {
      const int32_t x = layer->places[window->down.output + column];
      const int32_t right = x / 1024 + 1 < window->across.input ? window->channels : 0;
      const int8_t* corner = input + ((row / window->down.output * window->down.input + y / 1024) * line +
                                      x / 1024 * window->channels);
      for (int32_t channel = 0; channel < window->channels; ++channel, ++corner) {
        const int32_t upper = corner[0] * 1024 + (corner[right] - corner[0]) * (x % 1024);
        const int32_t lower = corner[below] * 1024 + (corner[below + right] - corner[below]) * (x % 1024);
        const int32_t blend = upper * 1024 + (lower - upper) * (y % 1024);
        *output++ = (int8_t)((blend + (blend > 0 ? 0x80000 : -0x80000)) / 0x100000);
      }
    }
  }
}

#include "core/firmware/kernels/kernels.h"

static void fwFindTaps(const struct FwAxis* axis, int32_t place, struct FwTaps* taps) {
  int32_t start = place * axis->stride - axis->pad;
  int32_t first = 0;
  int32_t count = axis->taps;
  for (; start < 0 && count > 0; start += axis->dilation, --count) ++first;
  while (count > 0 && start + (count - 1) * axis->dilation >= axis->input) --count;
  taps->first = count > 0 ? first : 0;
  taps->count = count;
  taps->start = count > 0 ? start : 0;
}

static void fwPlacePixel(const struct FwWindow* window, struct FwPixel* pixel) {
  if (pixel->column == 0) fwFindTaps(&window->down, pixel->row, &pixel->down);
  fwFindTaps(&window->across, pixel->column, &pixel->across);
  pixel->offset =
      ((pixel->image * window->down.input + pixel->down.start) * window->across.input + pixel->across.start) *
      window->channels;
}

void fwFirstPixel(const struct FwWindow* window, struct FwPixel* pixel) {
  pixel->image = pixel->row = pixel->column = 0;
  fwPlacePixel(window, pixel);
}

/* In the order of the result's memory. Gives 0 after the last. */
int fwNextPixel(const struct FwWindow* window, struct FwPixel* pixel) {
  if (++pixel->column == window->across.output) {
    pixel->column = 0;
    if (++pixel->row == window->down.output) {
      pixel->row = 0;
      if (++pixel->image == window->images) return 0;
    }
  }
  fwPlacePixel(window, pixel);
  return 1;
}

/* For a kernel that goes pixel by pixel: what it has written by the end of one must not reach that pixel's
   first input. Later pixels may begin earlier, but by then more has been written, so they decide for
   themselves. */
int32_t fwWindowLead(const struct FwWindow* window, int32_t elementBytes) {
  struct FwPixel pixel;
  int32_t written = 0;
  int32_t lead = 0;
  fwFirstPixel(window, &pixel);
  do {
    written += window->filters;
    if (written - pixel.offset > lead) lead = written - pixel.offset;
  } while (fwNextPixel(window, &pixel));
  return lead * elementBytes;
}

/* Steps the four outer loops, and both offsets with them. Gives 0 after the last turn. */
int fwNextTurn(const struct FwLoops* loops, int32_t* turns, int32_t* first, int32_t* second) {
  for (int loop = 3; loop >= 0; --loop) {
    const int32_t steps = ++turns[loop] < loops->counts[loop] ? 1 : 1 - turns[loop];
    *first += steps * loops->first[loop];
    *second += steps * loops->second[loop];
    if (steps == 1) return 1;
    turns[loop] = 0;
  }
  return 0;
}

/* The input that a transposed convolution's tap brings to a place of its result, or -1. */
int32_t fwSourceOf(const struct FwAxis* axis, int32_t place, int32_t tap) {
  const int32_t spread = place + axis->pad - tap * axis->dilation;
  return spread >= 0 && spread % axis->stride == 0 && spread / axis->stride < axis->input
             ? spread / axis->stride
             : -1;
}

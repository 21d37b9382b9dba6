/* The kernels that exported firmware is made of. They are C99, keep nothing between calls, and take images
   with their channels last.

   The generator copies a definition, with the comment above it, only if the model needs it. So definitions
   are parted by blank lines and begin in the first column, and their names begin with fw or Fw.

   A kernel's "lead" is how many bytes its result must begin before its input for the two to overlap safely.
 */
#ifndef GRAPHWRIGHT_FIRMWARE_KERNELS_H
#define GRAPHWRIGHT_FIRMWARE_KERNELS_H

#include <stddef.h> /* NOLINT(modernize-deprecated-headers): this is C */
#include <stdint.h> /* NOLINT(modernize-deprecated-headers): this is C */

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN(modernize-avoid-c-arrays): this is C */

/* How a window slides along the rows or the columns. */
struct FwAxis {
  int32_t input;
  int32_t output;
  int32_t taps;
  int32_t stride;
  int32_t dilation;
  int32_t pad;
};

struct FwWindow {
  int32_t images;
  int32_t channels;
  int32_t filters;
  struct FwAxis down;
  struct FwAxis across;
};

/* The taps along one axis that lie inside the input, and where the first of them does. */
struct FwTaps {
  int32_t first;
  int32_t count;
  int32_t start;
};

/* A pixel of the result. The offset is that of its first input, in elements. */
struct FwPixel {
  int32_t image;
  int32_t row;
  int32_t column;
  struct FwTaps down;
  struct FwTaps across;
  int32_t offset;
};

/* Stands for multiplier * 2^(shift - 31). */
struct FwScale {
  int32_t multiplier;
  int32_t shift;
};

/* The zero point of a result, and the bounds that its activation sets. */
struct FwResult {
  int32_t zero;
  int32_t low;
  int32_t high;
};

struct FwConvF32 {
  struct FwWindow window;
  int32_t groups;
  const float* weights;
  const float* biases;
  float low;
  float high;
};

/* The biases hold the input's zero point too, which suits a window that lies wholly inside. */
struct FwConvS8 {
  struct FwWindow window;
  int32_t groups;
  const int8_t* weights;
  const int32_t* biases;
  const int32_t* edgeBiases;
  const int32_t* multipliers;
  const int8_t* shifts;
  int32_t inputZero;
  struct FwResult result;
};

/* Without a factor, a sum is divided by the number of its taps inside the input. */
struct FwPoolF32 {
  struct FwWindow window;
  float factor;
};

/* Without a multiplier, the result has the input's scale and zero point. */
struct FwPoolS8 {
  struct FwWindow window;
  int32_t divides;
  int32_t inputZero;
  struct FwScale scale;
  struct FwResult result;
};

/* Five nested loops, with the steps that two arrays take in each. */
struct FwLoops {
  int32_t counts[5];
  int32_t first[5];
  int32_t second[5];
};

struct FwMapF32 {
  int32_t count;
  float (*apply)(float);
};

struct FwLookUpS8 {
  int32_t count;
  const int8_t* table;
};

struct FwConvert {
  int32_t count;
  float scale;
  int32_t zero;
};

struct FwCombineF32 {
  struct FwLoops loops;
  float (*apply)(float, float);
  float low;
  float high;
};

/* Only a sum scales its operands. */
struct FwCombineS8 {
  struct FwLoops loops;
  int32_t firstZero;
  int32_t secondZero;
  struct FwScale firstScale;
  struct FwScale secondScale;
  struct FwScale scale;
  struct FwResult result;
};

/* The loops cover the result. Each of its elements sums over the depth. */
struct FwProductF32 {
  struct FwLoops loops;
  int32_t depth;
  int32_t firstStep;
  int32_t secondStep;
};

struct FwProductS8 {
  struct FwLoops loops;
  int32_t depth;
  int32_t firstStep;
  int32_t secondStep;
  int32_t firstZero;
  int32_t secondZero;
  struct FwScale scale;
  struct FwResult result;
};

struct FwSoftmaxF32 {
  int32_t rows;
  int32_t width;
  int32_t takesLogarithm;
};

/* The table has e^-x in units of 2^-30, for each distance x from a row's largest. */
struct FwSoftmaxS8 {
  int32_t rows;
  int32_t width;
  const int32_t* table;
  struct FwScale scale;
  struct FwResult result;
};

struct FwNormF32 {
  int32_t rows;
  int32_t width;
  int32_t centers;
  float epsilon;
};

/* The steps are in bytes, and each turn moves a run of them. */
struct FwCopy {
  struct FwLoops loops;
  int32_t run;
};

/* For each place along each axis, the offset in bytes of its source, or -1 for the filler. */
struct FwPick {
  int32_t counts[5];
  const int32_t* offsets;
  int32_t run;
  int32_t elementBytes;
  const void* filler;
};

/* For each row and then each column of the result, its place in the input. */
struct FwBlend {
  struct FwWindow window;
  const float* places;
};

/* The same, in units of 2^-10. */
struct FwBlendS8 {
  struct FwWindow window;
  const int32_t* places;
};

/* The arrays are as ONNX has them. The steps are those of the input. */
struct FwRecurrent {
  int32_t length;
  int32_t batch;
  int32_t inputs;
  int32_t hidden;
  int32_t directions;
  int32_t isReversed;
  int32_t resetsLast;
  const float* weights;
  const float* recurrent;
  const float* biases;
};

/* NOLINTEND(modernize-avoid-c-arrays) */

void fwFirstPixel(const struct FwWindow* window, struct FwPixel* pixel);
int fwNextPixel(const struct FwWindow* window, struct FwPixel* pixel);
int32_t fwWindowLead(const struct FwWindow* window, int32_t elementBytes);
int fwNextTurn(const struct FwLoops* loops, int32_t* turns, int32_t* first, int32_t* second);

int32_t fwScaled(int32_t value, int32_t multiplier, int32_t shift);
int8_t fwRounded(int32_t value, const struct FwScale* scale, const struct FwResult* result);
float fwClamped(float value, float low, float high);

void fwConvF32(const struct FwConvF32* layer, const float* input, float* output);
void fwDepthwiseF32(const struct FwConvF32* layer, const float* input, float* output);
void fwTransposedConvF32(const struct FwConvF32* layer, const float* input, float* output);
int32_t fwConvF32Lead(const struct FwWindow* window);
void fwConvS8(const struct FwConvS8* layer, const int8_t* input, int8_t* output);
void fwDepthwiseS8(const struct FwConvS8* layer, const int8_t* input, int8_t* output);
void fwTransposedConvS8(const struct FwConvS8* layer, const int8_t* input, int8_t* output);
int32_t fwConvS8Lead(const struct FwWindow* window);
int32_t fwSourceOf(const struct FwAxis* axis, int32_t place, int32_t tap);

void fwMaxPoolF32(const struct FwPoolF32* layer, const float* input, float* output);
void fwSumPoolF32(const struct FwPoolF32* layer, const float* input, float* output);
void fwMaxPoolS8(const struct FwPoolS8* layer, const int8_t* input, int8_t* output);
void fwSumPoolS8(const struct FwPoolS8* layer, const int8_t* input, int8_t* output);
int32_t fwPoolLead(const struct FwWindow* window, int32_t elementBytes);

void fwMapF32(const struct FwMapF32* layer, const float* input, float* output);
void fwLookUpS8(const struct FwLookUpS8* layer, const int8_t* input, int8_t* output);
void fwQuantize(const struct FwConvert* layer, const float* input, int8_t* output);
void fwDequantize(const struct FwConvert* layer, const int8_t* input, float* output);
void fwCombineF32(const struct FwCombineF32* layer, const float* first, const float* second, float* output);
void fwAddS8(const struct FwCombineS8* layer, const int8_t* first, const int8_t* second, int8_t* output);
void fwMulS8(const struct FwCombineS8* layer, const int8_t* first, const int8_t* second, int8_t* output);
int32_t fwElementLead(int32_t count, int32_t inputBytes, int32_t outputBytes);
float fwSigmoid(float x);

void fwProductF32(const struct FwProductF32* layer, const float* first, const float* second, float* output);
void fwProductS8(const struct FwProductS8* layer, const int8_t* first, const int8_t* second, int8_t* output);

void fwSoftmaxF32(const struct FwSoftmaxF32* layer, const float* input, float* output);
void fwSoftmaxS8(const struct FwSoftmaxS8* layer, const int8_t* input, int8_t* output);
void fwNormF32(const struct FwNormF32* layer, const float* input, float* output);
int32_t fwRowLead(void);

void fwCopy(const struct FwCopy* layer, const void* input, void* output);
void fwPick(const struct FwPick* layer, const void* input, void* output);
void fwBlendF32(const struct FwBlend* layer, const float* input, float* output);
void fwBlendS8(const struct FwBlendS8* layer, const int8_t* input, int8_t* output);

void fwLstm(const struct FwRecurrent* layer, const float* input, float* output, float* states, float* cells,
            float* gates);
void fwGru(const struct FwRecurrent* layer, const float* input, float* output, float* states, float* gates);

#ifdef __cplusplus
}
#endif

#endif

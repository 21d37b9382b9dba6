#include <math.h>

#include "core/firmware/kernels/kernels.h"

/* All of these finish reading a row before their last pass, which goes element by element. */
int32_t fwRowLead(void) {
  return 0;
}

void fwSoftmaxF32(const struct FwSoftmaxF32* layer, const float* input, float* output) {
  for (int32_t row = 0; row < layer->rows; ++row, input += layer->width, output += layer->width) {
    float largest = input[0];
    float sum = 0;
    for (int32_t at = 1; at < layer->width; ++at) largest = input[at] > largest ? input[at] : largest;
    for (int32_t at = 0; at < layer->width; ++at) sum += expf(input[at] - largest);
    for (int32_t at = 0; at < layer->width; ++at)
      output[at] = layer->takesLogarithm ? input[at] - largest - logf(sum) : expf(input[at] - largest) / sum;
  }
}

/* Each share is found in units of 2^-30, and then scaled. */
void fwSoftmaxS8(const struct FwSoftmaxS8* layer, const int8_t* input, int8_t* output) {
  for (int32_t row = 0; row < layer->rows; ++row, input += layer->width, output += layer->width) {
    int32_t largest = -128;
    int64_t sum = 0;
    for (int32_t at = 0; at < layer->width; ++at) largest = input[at] > largest ? input[at] : largest;
    for (int32_t at = 0; at < layer->width; ++at) sum += layer->table[largest - input[at]];
    const int64_t inverse = ((int64_t)1 << 60) / sum;
    for (int32_t at = 0; at < layer->width; ++at)
      output[at] = fwRounded((int32_t)(layer->table[largest - input[at]] * inverse >> 30), &layer->scale,
                             &layer->result);
  }
}

/* Gives each row a root mean square of one, about its mean or about zero. */
void fwNormF32(const struct FwNormF32* layer, const float* input, float* output) {
  for (int32_t row = 0; row < layer->rows; ++row, input += layer->width, output += layer->width) {
    float mean = 0;
    float squares = 0;
    for (int32_t at = 0; at < layer->width * layer->centers; ++at) mean += input[at];
    mean /= (float)layer->width;
    for (int32_t at = 0; at < layer->width; ++at) squares += (input[at] - mean) * (input[at] - mean);
    const float factor = 1 / sqrtf(squares / (float)layer->width + layer->epsilon);
    for (int32_t at = 0; at < layer->width; ++at) output[at] = (input[at] - mean) * factor;
  }
}

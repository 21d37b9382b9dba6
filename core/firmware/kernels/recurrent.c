#include <math.h>

#include "core/firmware/kernels/kernels.h"

/* A row of a matrix times a vector, with that row's bias. */
static float fwGateOf(const float* matrix, int32_t row, const float* vector, int32_t width, float bias) {
  const int32_t first = row * width;
  for (int32_t at = 0; at < width; ++at) bias += matrix[first + at] * vector[at];
  return bias;
}

/* The states and the cells come in with their initial values. The output may be null. It has no lead. */
void fwLstm(const struct FwRecurrent* layer, const float* input, float* output, float* states, float* cells,
            float* gates) {
  const int32_t hidden = layer->hidden;
  for (int32_t lane = 0; lane < layer->directions * layer->batch; ++lane, states += hidden, cells += hidden) {
    const int32_t direction = lane / layer->batch;
    const float* biases = layer->biases + (ptrdiff_t)direction * 8 * hidden;
    for (int32_t step = 0; step < layer->length; ++step) {
      const int32_t time = direction + layer->isReversed > 0 ? layer->length - 1 - step : step;
      const float* x = input + (ptrdiff_t)(time * layer->batch + lane % layer->batch) * layer->inputs;
      for (int32_t gate = 0; gate < 4 * hidden; ++gate) {
        const int32_t row = direction * 4 * hidden + gate;
        gates[gate] = fwGateOf(layer->weights, row, x, layer->inputs, biases[gate]) +
                      fwGateOf(layer->recurrent, row, states, hidden, biases[4 * hidden + gate]);
      }
      for (int32_t at = 0; at < hidden; ++at) {
        cells[at] = fwSigmoid(gates[2 * hidden + at]) * cells[at] +
                    fwSigmoid(gates[at]) * tanhf(gates[3 * hidden + at]);
        states[at] = fwSigmoid(gates[hidden + at]) * tanhf(cells[at]);
        if (output) output[(time * layer->directions * layer->batch + lane) * hidden + at] = states[at];
      }
    }
  }
}

/* As fwLstm. */
void fwGru(const struct FwRecurrent* layer, const float* input, float* output, float* states, float* gates) {
  const int32_t hidden = layer->hidden;
  float* resets = gates + hidden;
  float* proposals = resets + hidden;
  for (int32_t lane = 0; lane < layer->directions * layer->batch; ++lane, states += hidden) {
    const int32_t direction = lane / layer->batch;
    const float* biases = layer->biases + (ptrdiff_t)direction * 6 * hidden;
    for (int32_t step = 0; step < layer->length; ++step) {
      const int32_t time = direction + layer->isReversed > 0 ? layer->length - 1 - step : step;
      const float* x = input + (ptrdiff_t)(time * layer->batch + lane % layer->batch) * layer->inputs;
      for (int32_t gate = 0; gate < 2 * hidden; ++gate) {
        const int32_t row = direction * 3 * hidden + gate;
        gates[gate] = fwSigmoid(fwGateOf(layer->weights, row, x, layer->inputs, biases[gate]) +
                                fwGateOf(layer->recurrent, row, states, hidden, biases[3 * hidden + gate]));
      }
      for (int32_t at = 0; at < hidden && !layer->resetsLast; ++at) resets[at] *= states[at];
      for (int32_t at = 0; at < hidden; ++at) {
        const int32_t row = (direction * 3 + 2) * hidden + at;
        const float memory = fwGateOf(layer->recurrent, row, layer->resetsLast ? states : resets, hidden,
                                      biases[5 * hidden + at]);
        proposals[at] = tanhf(fwGateOf(layer->weights, row, x, layer->inputs, biases[2 * hidden + at]) +
                              (layer->resetsLast ? resets[at] * memory : memory));
      }
      for (int32_t at = 0; at < hidden; ++at) {
        states[at] = (1 - gates[at]) * proposals[at] + gates[at] * states[at];
        if (output) output[(time * layer->directions * layer->batch + lane) * hidden + at] = states[at];
      }
    }
  }
}

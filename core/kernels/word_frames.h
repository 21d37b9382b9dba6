#pragma once

#include <cstdint>

/// The arithmetic of word2vec on a frame of examples, in two halves so that shards can sum their dot products
/// in between.
namespace gw::kernels {

/// An example is the mean of some input vectors, scored against some output vectors.
struct WordFrame {
  float* inputs;
  float* outputs;
  /// Of every vector; a multiple of 16.
  std::int64_t width;
  std::int64_t examples;
  /// Each example's rows run from its start to the next one's.
  const std::int32_t* inputStarts;
  const std::int32_t* inputRows;
  const std::int32_t* targetStarts;
  const std::int32_t* targetRows;
  /// One vector for each example, which scoring leaves for learning.
  float* means;
};

#pragma GCC visibility push(default)
extern "C" {

/// One dot product for each target.
void gwScoreFrame(const WordFrame* frame, float* dots);
/// Each target gains its example's mean, and each input the example's targets, times the target's gain.
void gwLearnFrame(const WordFrame* frame, const float* gains);
}
#pragma GCC visibility pop

}  // namespace gw::kernels

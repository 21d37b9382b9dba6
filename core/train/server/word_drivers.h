#pragma once

#include "core/train/server/trainer_provider.h"
#include "core/train/words/embedding_task.h"

namespace gw {

/// A stretch of the corpus to learn from. Its loss is the sum over the examples.
struct WordsMessage : TrainingMessage {
  explicit WordsMessage(EmbeddingMethod chosen) : method(chosen) {}
  std::string_view type() const override {
    return kEmbeddingMethodNames.at(static_cast<std::size_t>(method));
  }

  EmbeddingMethod method;
  std::span<const std::int32_t> tokens;
  double rate = 0;
};

/// Where a shard keeps its columns of the words' vectors. Its rows are padded with zeros.
inline constexpr const char* kWordVectorsKey = "inputs";

/// The first column of a shard; the next shard's is its end.
inline std::int64_t firstColumnOf(std::int64_t shard, std::int64_t shards, std::int64_t width) {
  return width * shard / shards;
}

/// For skip-gram and for CBOW. Every shard draws the same examples, so only dot products pass between them.
/// The task must outlive them.
TrainingDrivers makeWordDrivers(const EmbeddingTask& task);

}  // namespace gw

#pragma once

#include <array>
#include <memory>

#include "core/base/random.h"
#include "core/data/corpus.h"
#include "core/schedule/schedule_set.h"

namespace gw {

enum class EmbeddingMethod : std::uint8_t { SkipGram, Cbow };
inline constexpr std::array<std::string_view, 2> kEmbeddingMethodNames{"skip-gram", "cbow"};

struct EmbeddingSettings {
  static constexpr double kDefaultRate = 0.025;

  EmbeddingMethod method = EmbeddingMethod::SkipGram;
  std::int64_t width = 100;
  /// The farthest that a word's context reaches on each side.
  std::int64_t window = 5;
  /// Words drawn as counter-examples for each true one. This and the tree may be used together.
  std::int64_t negatives = 5;
  bool usesTree = false;
  /// Words that make up more than about this share of the text are thinned out. Zero keeps all.
  double subsampling = 1e-3;
  std::int64_t epochs = 5;
  std::int64_t seed = 0;
  /// Each holds some columns of every vector.
  std::int64_t shards = 1;
  /// How many examples are scored before any is learnt from. Shards meet once for each frame.
  std::int64_t frame = 64;

  /// Throws a usage error.
  void requireValid() const;
  bool operator==(const EmbeddingSettings&) const = default;
};

/// A corpus with the tables that training draws from.
class EmbeddingTask {
 public:
  /// One choice on the way down the Huffman tree of hierarchical softmax.
  struct Turn {
    std::int32_t node;
    bool goesLeft;
  };

  EmbeddingTask(std::shared_ptr<const Corpus> corpus, const EmbeddingSettings& settings);

  const Corpus& corpus() const { return *corpus_; }
  const EmbeddingSettings& settings() const { return settings_; }
  /// A batch is a stretch of tokens.
  TrainingRun run() const;

  /// By its count to the power of three quarters.
  std::int32_t drawNegative(Random& random) const {
    const std::uint64_t bits = random.bits();
    const Column& column = columns_[(bits >> 32U) * columns_.size() >> 32U];
    return static_cast<std::uint32_t>(bits) < column.limit ? column.own : column.other;
  }

  bool keeps(std::int32_t word, Random& random) const {
    return keptShares_[word] >= 1 || random.chance(keptShares_[word]);
  }
  /// Empty without the tree. Nodes are numbered from 0, and are one fewer than the words.
  const std::vector<Turn>& pathTo(std::int32_t word) const { return paths_[word]; }

 private:
  /// Of Walker's alias table, in which each equally likely column holds at most two words.
  struct Column {
    std::uint32_t limit;
    std::int32_t own;
    std::int32_t other;
  };

  void buildAliasTable();
  void buildTree();

  std::shared_ptr<const Corpus> corpus_;
  EmbeddingSettings settings_;
  std::vector<Column> columns_;
  std::vector<double> keptShares_;
  std::vector<std::vector<Turn>> paths_;
};

/// Keyframes that fall in a straight line, as word2vec's rate does.
Schedule linearDecay(double peak, const TrainingRun& run);

}  // namespace gw

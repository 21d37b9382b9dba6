#include "core/train/words/embedding_task.h"

#include <numeric>

#include <queue>

#include "core/base/text.h"
#include "core/train/settings.h"

namespace gw {

void EmbeddingSettings::requireValid() const {
  const auto require = [](std::int64_t number, std::int64_t least, std::int64_t most, std::string_view what) {
    if (number < least || number > most)
      failUsage("{} must be from {} to {}", what, least, formatCount(most));
  };
  require(width, 1, 10'000, "the width");
  require(window, 1, 1000, "the window");
  require(negatives, usesTree ? 0 : 1, 1000,
          usesTree ? "the negatives" : "without hierarchical softmax, the negatives");
  require(epochs, 1, 100'000, "the epochs");
  require(shards, 1, std::min(width, TrainingSettings::kMostThreads), "the shards");
  require(frame, 1, 10'000, "the frame");
  if (std::isnan(subsampling) || subsampling < 0 || subsampling > 1)
    failUsage("subsampling must be from 0 to 1");
}

EmbeddingTask::EmbeddingTask(std::shared_ptr<const Corpus> corpus, const EmbeddingSettings& settings)
    : corpus_(std::move(corpus)), settings_(settings), paths_(corpus_->words.size()) {
  settings.requireValid();
  if (run().steps > INT32_MAX) failUsage("the run would take more than {} steps", formatCount(INT32_MAX));
  const double usual =
      settings.subsampling * std::accumulate(corpus_->counts.begin(), corpus_->counts.end(), 0.0);
  for (const std::int64_t count : corpus_->counts) {
    const double ratio = usual / static_cast<double>(count);
    keptShares_.push_back(usual > 0 ? std::sqrt(ratio) + ratio : 1);
  }
  buildAliasTable();
  if (settings.usesTree) buildTree();
}

TrainingRun EmbeddingTask::run() const {
  const std::int64_t tokens = std::ssize(corpus_->tokens);
  TrainingRun whole{0, tokens, std::clamp<std::int64_t>(tokens / 100, 200, 10'000)};
  whole.steps = settings_.epochs * whole.iterationsPerEpoch();
  return whole;
}

void EmbeddingTask::buildAliasTable() {
  std::vector<double> heights;
  heights.reserve(corpus_->counts.size());
  for (const std::int64_t count : corpus_->counts)
    heights.push_back(std::pow(static_cast<double>(count), 0.75));
  const double mean =
      std::accumulate(heights.begin(), heights.end(), 0.0) / static_cast<double>(heights.size());
  std::vector<std::int32_t> low;
  std::vector<std::int32_t> high;
  for (std::int32_t word = 0; word < std::ssize(heights); ++word) {
    (heights[word] < mean ? low : high).push_back(word);
    columns_.push_back({0, word, word});
  }
  while (!low.empty() && !high.empty()) {
    const std::int32_t filled = low.back();
    const std::int32_t giver = high.back();
    columns_[filled] = {static_cast<std::uint32_t>(std::max(heights[filled], 0.0) / mean * UINT32_MAX),
                        filled, giver};
    heights[giver] -= mean - heights[filled];
    low.pop_back();
    if (heights[giver] >= mean) continue;
    high.pop_back();
    low.push_back(giver);
  }
}

void EmbeddingTask::buildTree() {
  // Words come first among the vertices, and then the nodes as they are made.
  using Weighted = std::pair<std::int64_t, std::int32_t>;
  const auto words = static_cast<std::int32_t>(paths_.size());
  std::priority_queue<Weighted, std::vector<Weighted>, std::greater<>> lightest;
  for (std::int32_t word = 0; word < words; ++word) lightest.emplace(corpus_->counts[word], word);
  std::vector<Turn> fromParent(2 * paths_.size());
  for (std::int32_t node = 0; node < words - 1; ++node) {
    std::int64_t weight = 0;
    for (const bool goesLeft : {true, false}) {
      weight += lightest.top().first;
      fromParent[lightest.top().second] = {node, goesLeft};
      lightest.pop();
    }
    lightest.emplace(weight, words + node);
  }
  for (std::int32_t word = 0; word < words; ++word) {
    for (std::int32_t vertex = word; vertex != lightest.top().second;
         vertex = words + fromParent[vertex].node)
      paths_[word].push_back(fromParent[vertex]);
  }
}

Schedule linearDecay(double peak, const TrainingRun& run) {
  const auto last = static_cast<std::int32_t>(std::max<std::int64_t>(run.steps - 1, 1));
  return {kindNamed("Keyframes"),
          {},
          {{0, peak, Easing::Linear}, {last, roundToDigits(peak / 250, 3), Easing::Linear}}};
}

}  // namespace gw

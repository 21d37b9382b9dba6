#include "core/train/server/word_drivers.h"

#include <cmath>

#include "core/base/stopwatch.h"
#include "core/kernels/kernels.h"
#include "core/kernels/word_frames.h"
#include "core/train/task/sample_order.h"

namespace gw {
namespace {

using Words = std::span<const std::int32_t>;

class WordDriver : public TrainingDriver {
 public:
  explicit WordDriver(const EmbeddingTask& task)
      : task_(task), settings_(task.settings()), words_(std::ssize(task.corpus().words)) {}

  TrainingResult train(const TrainingMessage& given) override {
    const auto& message = dynamic_cast<const WordsMessage&>(given);
    const Stopwatch stopwatch;
    message.progress.throwIfCancelled();
    random_ = Random(seedAt(settings_.seed, message.key.task));
    rate_ = static_cast<float>(message.rate);
    loss_ = examples_ = 0;
    std::vector<std::int32_t> sentence;
    for (const std::int32_t token : message.tokens) {
      if (token == Corpus::kEndOfSentence) {
        learnSentence(sentence);
        sentence.clear();
      } else if (task_.keeps(token, random_)) {
        sentence.push_back(token);
      }
    }
    learnSentence(sentence);
    learnFrame();
    // All shards have found the same loss, so only the first reports it.
    const double share = transport().rank() == 0 ? 1 : 0;
    return resultOverWorkers(message.key, {.loss = share * loss_, .examples = share * examples_},
                             static_cast<double>(message.tokens.size()), stopwatch.seconds());
  }

 protected:
  /// Has the mean of the inputs predict a word.
  void addExample(Words inputs, std::int32_t word) {
    inputRows_.insert(inputRows_.end(), inputs.begin(), inputs.end());
    if (settings_.negatives > 0) addTarget(word, 1);
    for (std::int64_t count = 0; count < settings_.negatives; ++count) {
      if (const std::int32_t other = task_.drawNegative(random_); other != word) addTarget(other, 0);
    }
    for (const EmbeddingTask::Turn turn : task_.pathTo(word))
      addTarget(firstNodeRow() + turn.node, turn.goesLeft ? 1 : 0);
    inputStarts_.push_back(static_cast<std::int32_t>(inputRows_.size()));
    targetStarts_.push_back(static_cast<std::int32_t>(targetRows_.size()));
    if (std::ssize(inputStarts_) > settings_.frame) learnFrame();
  }

 private:
  virtual void addExamples(std::int32_t word, Words context) = 0;

  std::int32_t firstNodeRow() const {
    return settings_.negatives > 0 ? static_cast<std::int32_t>(words_) : 0;
  }

  void prepare() override {
    const std::string inputsKey = std::string(Storage::kOwnPrefix) + kWordVectorsKey;
    const std::string outputsKey = std::string(Storage::kOwnPrefix) + "outputs";
    width_ = ceilDivide(ceilDivide(settings_.width, transport().size()), 16) * 16;
    if (!storage().contains(inputsKey)) {
      drawVectors(storage().add(inputsKey, {words_, width_}));
      storage().add(outputsKey, {firstNodeRow() + (settings_.usesTree ? words_ - 1 : 0), width_});
    }
    inputs_ = storage().floatsAt(inputsKey).data();
    outputs_ = storage().floatsAt(outputsKey).data();
    means_ = Tensor::allocate(ElementType::Float32, {settings_.frame, width_});
  }

  /// Each shard draws whole vectors, so that their number changes nothing.
  void drawVectors(std::span<float> own) const {
    const std::int64_t first = firstColumnOf(transport().rank(), transport().size(), settings_.width);
    const std::int64_t end = firstColumnOf(transport().rank() + 1, transport().size(), settings_.width);
    Random random(seedAt(settings_.seed, -1));
    for (std::int64_t word = 0; word < words_; ++word) {
      for (std::int64_t column = 0; column < settings_.width; ++column) {
        const double value = random.uniform(-0.5, 0.5) / static_cast<double>(settings_.width);
        if (column >= first && column < end) own[word * width_ + column - first] = static_cast<float>(value);
      }
    }
  }

  void addTarget(std::int32_t row, float label) {
    targetRows_.push_back(row);
    labels_.push_back(label);
  }

  void learnSentence(Words sentence) {
    for (std::int64_t at = 0; at < std::ssize(sentence); ++at) {
      // Near words count more, as they are more often within reach.
      const std::int64_t reach = random_.integer(1, settings_.window);
      context_.assign(sentence.begin() + std::max<std::int64_t>(at - reach, 0), sentence.begin() + at);
      context_.insert(context_.end(), sentence.begin() + at + 1,
                      sentence.begin() + std::min(at + reach + 1, std::ssize(sentence)));
      if (!context_.empty()) addExamples(sentence[at], context_);
    }
  }

  void learnFrame() {
    const kernels::WordFrame frame{inputs_,
                                   outputs_,
                                   width_,
                                   std::ssize(inputStarts_) - 1,
                                   inputStarts_.data(),
                                   inputRows_.data(),
                                   targetStarts_.data(),
                                   targetRows_.data(),
                                   means_.writable<float>().data()};
    scores_.resize(labels_.size());
    kernels::gwScoreFrame(&frame, scores_.data());
    transport().sum(scores_);
    kernels::gwMapUnary(kernels::Unary::Sigmoid, scores_.data(), scores_.data(), std::ssize(scores_));
    // One logarithm serves for many likelihoods.
    double likelihood = 1;
    for (std::size_t index = 0; index < scores_.size(); ++index) {
      const float error = labels_[index] - scores_[index];
      scores_[index] = error * rate_;
      likelihood *= std::max(1 - std::abs(error), 1e-7F);
      if (likelihood < 1e-250) loss_ -= std::log(std::exchange(likelihood, 1));
    }
    loss_ -= std::log(likelihood);
    examples_ += static_cast<double>(frame.examples);
    kernels::gwLearnFrame(&frame, scores_.data());
    inputStarts_ = targetStarts_ = {0};
    inputRows_.clear();
    targetRows_.clear();
    labels_.clear();
  }

  const EmbeddingTask& task_;
  const EmbeddingSettings& settings_;
  std::int64_t words_;
  /// Of this shard's rows.
  std::int64_t width_ = 0;
  float* inputs_ = nullptr;
  float* outputs_ = nullptr;

  Random random_{0};
  float rate_ = 0;
  double loss_ = 0;
  double examples_ = 0;

  std::vector<std::int32_t> context_;
  std::vector<std::int32_t> inputStarts_{0};
  std::vector<std::int32_t> inputRows_;
  std::vector<std::int32_t> targetStarts_{0};
  std::vector<std::int32_t> targetRows_;
  std::vector<float> labels_;
  std::vector<float> scores_;
  Tensor means_;
};

class SkipGramDriver : public WordDriver {
 public:
  using WordDriver::WordDriver;
  std::string_view messageType() const override { return WordsMessage(EmbeddingMethod::SkipGram).type(); }

 private:
  void addExamples(std::int32_t word, Words context) override {
    for (const std::int32_t& neighbour : context) addExample({&neighbour, 1}, word);
  }
};

class CbowDriver : public WordDriver {
 public:
  using WordDriver::WordDriver;
  std::string_view messageType() const override { return WordsMessage(EmbeddingMethod::Cbow).type(); }

 private:
  void addExamples(std::int32_t word, Words context) override { addExample(context, word); }
};

}  // namespace

TrainingDrivers makeWordDrivers(const EmbeddingTask& task) {
  TrainingDrivers drivers;
  drivers.push_back(std::make_unique<SkipGramDriver>(task));
  drivers.push_back(std::make_unique<CbowDriver>(task));
  return drivers;
}

}  // namespace gw

#include "app/training_run.h"
#include "core/base/text.h"
#include "core/train/words/embedding_loop.h"

namespace gw {
namespace {

struct EmbedArguments : TrainingArguments {
  std::string text;
  std::string output;
  std::string method{kEmbeddingMethodNames.front()};
  std::string subsampling;
  std::int64_t shards = kNotGiven;
  std::int64_t negatives = kNotGiven;
  EmbeddingSettings settings;
  CorpusOptions corpus;
};

void embed(const EmbedArguments& given, FileGate& gate) {
  gate.reads(given.text, FileRole::TrainingData);
  const LoopOptions options = given.connect(given.shards, gate);
  EmbeddingSettings settings = given.settings;
  settings.method = static_cast<EmbeddingMethod>(indexNamed(kEmbeddingMethodNames, given.method, "method"));
  settings.subsampling = numberOption(given.subsampling, "--subsampling").value_or(settings.subsampling);
  if (given.shards != kNotGiven) settings.shards = given.shards;
  if (!options.transports.empty()) settings.shards = options.transports.front()->size();
  if (settings.usesTree) settings.negatives = 0;
  if (given.negatives != kNotGiven) settings.negatives = given.negatives;
  settings.requireValid();
  const ScheduleSet schedules = given.schedules({});
  if (options.writesFiles()) gate.writes(given.output, FileRole::DerivedModel);
  const auto task = std::make_shared<const EmbeddingTask>(
      std::make_shared<const Corpus>(loadCorpus(given.text, given.corpus)), settings);
  if (options.writesFiles())
    fmt::print(stderr, "{} in the vocabulary\n", formatCount(std::ssize(task->corpus().words), "word"));
  const RunReadings end =
      runToEnd({.words = task, .wordsCheckpoint = given.resume, .schedules = schedules, .options = options},
               given, given.output);
  if (options.writesFiles()) printNote(end.vectors->save(given.output));
  for (const auto& transport : options.transports) transport->finish();
}

}  // namespace

Command embedCommand() {
  const auto given = std::make_shared<EmbedArguments>();
  return {"embed", "Train word vectors on a text",
          given->after(
              {{"TEXT", &given->text, "", "UTF-8, with a sentence or paragraph on each line", true},
               {"-o,--output", &given->output, "OUT",
                "word2vec's text format, or a lookup model if it ends in .onnx", true},
               {"--method", &given->method, "NAME", "skip-gram or cbow (skip-gram)"},
               {"--width", &given->settings.width, "N", "Numbers in each vector (100)"},
               {"--window", &given->settings.window, "N", "Words of context on each side (5)"},
               {"--negatives", &given->negatives, "N",
                "Counter-examples for each word (5; none with the next option)"},
               {"--hierarchical-softmax", &given->settings.usesTree, "",
                "Predict a word by its path in a Huffman tree"},
               {"--subsampling", &given->subsampling, "SHARE",
                "Thin out words more frequent than this; 0 keeps all (1e-3)"},
               {"--min-count", &given->corpus.leastCount, "N", "Leave out rarer words (5)"},
               {"--keep-spelling", &given->corpus.keepsSpelling, "", "Keep capitals and punctuation"},
               {"--epochs", &given->settings.epochs, "N", "Passes over the text (5)"},
               {"--seed", &given->settings.seed, "N", "For everything that is drawn (0)"},
               {"--shards", &given->shards, "N", "Threads that hold some columns of every vector each (1)"},
               {"--frame", &given->settings.frame, "N", "Examples between two meetings of the shards (64)"}}),
          [given](FileGate& gate) { embed(*given, gate); }};
}

}  // namespace gw

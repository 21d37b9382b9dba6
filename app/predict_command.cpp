#include "app/engine_arguments.h"
#include "app/model_argument.h"
#include "app/option_values.h"
#include "core/base/text.h"
#include "core/train/judge/scores.h"
#include "core/train/session/task_assembly.h"
#include "ui/common/image_decoder.h"

namespace gw {
namespace {

struct PredictArguments {
  std::string model;
  std::string data;
  std::string target;
  std::string output;
  EngineArguments engine;
};

void printScores(const Scores& scores) {
  constexpr std::size_t kMostClasses = 100;
  fmt::print("{} on {}\n", scores.summary(), formatCount(scores.count, "target"));
  if (scores.classes.empty() || scores.classes.size() > kMostClasses) return;
  fmt::print("precision  recall      F1  samples  class\n");
  for (const ClassScore& one : scores.classes)
    fmt::print("{:>9} {:>7} {:>7} {:>8}  {}\n", formatScore(one.precision()), formatScore(one.recall()),
               formatScore(one.f1()), formatCount(one.samples), one.name);
}

void predictFile(const PredictArguments& given, FileGate& gate) {
  const DataSource source{dataOption(given.data), given.target};
  gate.reads(source.path, FileRole::TrainingData);
  gate.writes(given.output, FileRole::Export);
  const std::shared_ptr<const Model> model = modelIn(ModelArgument(given.model, gate).last());
  const std::shared_ptr<const Dataset> data = loadForPrediction(*model, source, decodeImage);
  declareReading(gate, *data);
  for (const std::string& note : data->notes) printNote(note);
  const Predictions predictions = predict(*model, data, {}, given.engine.threadCount());
  for (const std::string& note : predictions.notes) printNote(note);
  predictions.save(given.output);
  if (predictions.hasTruths()) printScores(Scores(predictions));
}

}  // namespace

Command predictCommand() {
  const auto given = std::make_shared<PredictArguments>();
  return {
      "predict",
      "Write what a model says about each sample, and score it if there are targets",
      {{"MODEL", &given->model, "", "An ONNX model or a project", true},
       {"--data", &given->data, "DATA",
        "What 'train' reads, with or without targets, or a plain folder of images", true},
       {"-o,--output", &given->output, "OUT.csv", "Where to write a row for each sample", true},
       {"--target", &given->target, "COLUMN", "A table's target, if it has another name than in training"},
       given->engine.threadsArgument()},
      [given](FileGate& gate) { predictFile(*given, gate); }};
}

}  // namespace gw

#include "app/training_run.h"

#include <cmath>
#include <csignal>

#include "core/base/atomic_file.h"
#include "core/base/mapped_file.h"
#include "core/base/text.h"
#include "core/train/loop/divergence.h"

namespace gw {
namespace {

std::string describeScore(double loss, std::optional<double> accuracy) {
  if (std::isnan(loss)) return "no example to learn from";
  return fmt::format("loss {:.4g}{}", loss,
                     accuracy ? fmt::format(", accuracy {:.2f}%", 100 * *accuracy) : "");
}

/// Sums up the steps since its last line.
struct EpochLines {
  TrainingRun run;
  std::string_view samplesNoun;
  Stopwatch sinceLine;
  double steps = 0;
  double loss = 0;
  double accuracy = 0;
  double samples = 0;

  void add(const StepMetrics& metrics) {
    const std::int64_t perEpoch = run.iterationsPerEpoch();
    // A stretch of text may yield no example.
    if (std::isfinite(metrics.loss)) {
      ++steps;
      loss += metrics.loss;
    }
    accuracy += metrics.accuracy.value_or(0);
    samples += static_cast<double>(
        std::min(run.batchSize, run.datasetSize - (metrics.step - 1) % perEpoch * run.batchSize));
    if (metrics.step < run.steps && sinceLine.seconds() <= (metrics.step % perEpoch == 0 ? 0.5 : 30)) return;
    fmt::print(stderr, "epoch {} of {}, step {}: {}{}; {} {}/s\n", metrics.epoch, run.steps / perEpoch,
               formatCount(metrics.step),
               describeScore(loss / steps, metrics.accuracy ? std::optional(accuracy / steps) : std::nullopt),
               metrics.validation
                   ? "; validation " + describeScore(metrics.validation->loss, metrics.validation->accuracy)
                   : "",
               formatCount(std::llround(samples / sinceLine.seconds())), samplesNoun);
    *this = {run, samplesNoun};
  }
};

volatile std::sig_atomic_t caughtSignal = 0;

/// While it lives, the first SIGINT or SIGTERM is only noted.
class SignalCatcher {
 public:
  SignalCatcher() {
    struct sigaction noting{};
    noting.sa_handler = [](int number) { caughtSignal = number; };
    noting.sa_flags = SA_RESETHAND | SA_RESTART;
    sigaction(SIGINT, &noting, &onInterrupt_);
    sigaction(SIGTERM, &noting, &onTerminate_);
  }
  SignalCatcher(const SignalCatcher&) = delete;
  SignalCatcher& operator=(const SignalCatcher&) = delete;
  ~SignalCatcher() {
    sigaction(SIGINT, &onInterrupt_, nullptr);
    sigaction(SIGTERM, &onTerminate_, nullptr);
  }

 private:
  struct sigaction onInterrupt_{};
  struct sigaction onTerminate_{};
};

std::filesystem::path unusedCheckpointBeside(const std::filesystem::path& output, bool isOfWords) {
  const std::filesystem::path usual =
      std::filesystem::path(output).replace_extension(isOfWords ? ".checkpoint.npz" : Checkpoint::kExtension);
  std::filesystem::path path = usual;
  for (int number = 1; exists(path); ++number) path = numberedPath(usual, number);
  return path;
}

std::filesystem::path keepNumberedCopy(const std::filesystem::path& path) {
  int number = 1;
  while (exists(numberedPath(path, number))) ++number;
  explainFailure([&] { return path.string(); },
                 [&] { writeFileAtomically(numberedPath(path, number), MappedFile(path).bytes()); });
  return numberedPath(path, number);
}

}  // namespace

RunReadings runToEnd(const RunStart& start, const TrainingArguments& given,
                     const std::filesystem::path& output) {
  const std::string& checkpoint = given.checkpoint;
  std::error_code absent;
  if (start.options.writesFiles() && std::filesystem::is_regular_file(checkpoint, absent) &&
      !std::filesystem::equivalent(checkpoint, given.resume, absent))
    printNote(fmt::format("the earlier checkpoint is kept as {}", keepNumberedCopy(checkpoint).string()));

  TrainingSession session(start);
  EpochLines lines{start.run(), start.words ? "words" : "samples"};
  // Ranks would have to agree on the step at which to stop, and mpirun does not wait for that.
  std::optional<SignalCatcher> catcher;
  if (start.options.transports.empty()) catcher.emplace();
  std::filesystem::path keptIn;
  try {
    session.train(INT64_MAX, {}, [&](const StepMetrics& step) {
      if (start.options.writesFiles()) lines.add(step);
      if (caughtSignal == 0 || !keptIn.empty()) return;
      keptIn = start.options.checkpointFile.empty() ? unusedCheckpointBeside(output, start.words != nullptr)
                                                    : start.options.checkpointFile;
      session.setCheckpointFile(keptIn);
      session.stop();
    });
  } catch (const Divergence& divergence) {
    const std::shared_ptr<const Checkpoint> lastGood = session.takeReadings()->checkpoint;
    if (start.options.checkpointFile.empty() || !lastGood) throw;
    throw Error(divergence.kind(),
                fmt::format("{}. {} holds step {}; --resume it with a lower rate", divergence.what(),
                            start.options.checkpointFile.string(), formatCount(lastGood->steps)));
  }
  RunReadings end = *session.takeReadings();
  if (session.state() == RunState::Finished) return end;
  fmt::print(stderr, "interrupted after step {}. To go on, repeat the command with --resume {}\n",
             formatCount(end.latest.step), keptIn.string());
  std::signal(caughtSignal, SIG_DFL);
  std::raise(caughtSignal);
  fail("it was interrupted");
}

}  // namespace gw

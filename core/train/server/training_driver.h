#pragma once

#include <chrono>
#include <optional>
#include <string_view>

#include "core/base/progress.h"
#include "core/train/server/clipboard.h"
#include "core/train/server/storage.h"
#include "core/train/server/transport.h"
#include "core/train/settings.h"

namespace gw {

/// Asks for one piece of training. Every worker gets the same message, and does its share.
struct TrainingMessage {
  virtual ~TrainingMessage() = default;
  virtual std::string_view type() const = 0;

  TaskKey key;
  Progress progress;
};

/// What one worker did for one message.
struct WorkerLoad {
  double samples = 0;
  /// Without the time that it waited for the others.
  double seconds = 0;
  /// Since the run started.
  double bytesSent = 0;
};

/// What is summed over the workers. A driver fills in those that it has.
struct Totals {
  double loss = 0;
  /// Rows with a class, or examples of words.
  double examples = 0;
  double rightGuesses = 0;
  /// Of a regression.
  double squaredErrors = 0;
  /// Only to find out together whether any worker's is not finite.
  double gradientLength = 0;
  /// With a row for each true class.
  std::vector<double> confusion;

  void countGuess(std::int64_t truth, std::int64_t guess) {
    ++examples;
    rightGuesses += truth == guess ? 1 : 0;
  }
  std::optional<double> accuracy() const {
    return examples > 0 ? std::optional(rightGuesses / examples) : std::nullopt;
  }
};

struct TrainingResult {
  Totals totals;
  std::vector<WorkerLoad> workers;
  /// For each array that was trained, the length of its update over its own.
  std::vector<double> updateSizes;
};

struct ServerConfiguration {
  /// For each worker.
  int threads = 1;
  UpdateSharing sharing = UpdateSharing::Exact;
};

/// Carries out the messages of one type for one worker.
class TrainingDriver {
 public:
  virtual ~TrainingDriver() = default;

  virtual std::string_view messageType() const = 0;

  /// These must outlive the driver.
  void initialize(const ServerConfiguration& configuration, Transport& transport, Storage& storage,
                  Clipboard& clipboard);

  /// The message is of its type.
  virtual TrainingResult train(const TrainingMessage& message) = 0;

 protected:
  /// Adds to the storage what the driver keeps there.
  virtual void prepare() {}

  const ServerConfiguration& configuration() const { return *configuration_; }
  Transport& transport() const { return *transport_; }
  Storage& storage() const { return *storage_; }

  /// Waits for every worker's part.
  std::vector<double> sumOverWorkers(TaskKey key, const std::vector<double>& part) const;
  TrainingResult resultOverWorkers(TaskKey key, Totals part, double samples, double seconds) const;

 private:
  const ServerConfiguration* configuration_ = nullptr;
  Transport* transport_ = nullptr;
  Storage* storage_ = nullptr;
  Clipboard* clipboard_ = nullptr;
};

}  // namespace gw

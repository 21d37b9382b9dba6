#pragma once

#include <filesystem>
#include <fstream>

#include "core/base/stopwatch.h"
#include "core/train/loop/metrics.h"

namespace gw {

/// Appends a CSV row for each step, so that the file can be followed while the run goes on.
class MetricsWriter {
 public:
  /// A run that resumes keeps the file's rows up to the step that it resumes after.
  MetricsWriter(std::filesystem::path path, std::int64_t workers, std::int64_t stepsDone);

  void write(const StepMetrics& metrics, std::int64_t totalSteps);
  void flush();

 private:
  std::filesystem::path path_;
  std::ofstream file_;
  Stopwatch sinceFlush_;
};

/// Reads such a file as it grows.
class MetricsFollower {
 public:
  explicit MetricsFollower(std::filesystem::path path) : path_(std::move(path)) {}

  /// Takes in the rows that were finished since the last call, or all of them if the file was rewritten.
  /// False if there are none. Errors name the file.
  bool readMore(const Progress& progress = {});

  const RunHistory& history() const { return history_; }
  const StepMetrics& latest() const { return latest_; }
  const std::optional<Evaluation>& validation() const { return validation_; }
  std::int64_t totalSteps() const { return totalSteps_; }

 private:
  void readRows(const std::string& text);

  std::filesystem::path path_;
  std::string header_;
  std::string lastLine_;
  std::streamoff position_ = 0;
  RunHistory history_;
  StepMetrics latest_;
  std::optional<Evaluation> validation_;
  std::int64_t totalSteps_ = 0;
};

/// Judged by its first line.
bool isMetricsFile(const std::filesystem::path& path);

}  // namespace gw

#include "core/train/loop/metrics_file.h"

#include <cmath>
#include <map>

#include "core/base/atomic_file.h"
#include "core/base/table.h"
#include "core/base/text.h"

namespace gw {
namespace {

std::string headerFor(std::int64_t workers) {
  std::string header =
      "step,epoch,loss,accuracy,rate,momentum,weight_decay,samples_per_second,validation_loss,validation_"
      "accuracy,total_steps";
  for (std::int64_t worker = 0; worker < workers; ++worker)
    header += fmt::format(",worker{0}_samples_per_second,worker{0}_bytes_sent", worker);
  return header;
}

/// A line that has no end yet is still being written.
bool readWholeLine(std::istream& file, std::string& line) {
  return std::getline(file, line) && !file.eof();
}

std::string cellOf(std::optional<double> number) {
  return number ? fmt::format("{}", static_cast<float>(*number)) : "";
}

}  // namespace

MetricsWriter::MetricsWriter(std::filesystem::path path, std::int64_t workers, std::int64_t stepsDone)
    : path_(std::move(path)) {
  AtomicFile start(path_);
  std::string kept = headerFor(workers);
  std::ifstream old(path_);
  std::string line;
  const bool continues = readWholeLine(old, line) && line == kept;
  kept += '\n';
  while (continues && readWholeLine(old, line) &&
         parseInteger(line.substr(0, line.find(','))).value_or(INT64_MAX) <= stepsDone)
    kept += line + '\n';
  start.write(kept);
  start.commit();
  file_.open(path_, std::ios::app);
}

void MetricsWriter::write(const StepMetrics& metrics, std::int64_t totalSteps) {
  const std::optional<Evaluation>& validation = metrics.validation;
  file_ << fmt::format("{},{},{},{},{},{},{},{:.1f},{},{},{}", metrics.step, metrics.epoch,
                       cellOf(metrics.loss), cellOf(metrics.accuracy), metrics.rates.rate,
                       metrics.rates.momentum, metrics.rates.decay, metrics.samplesPerSecond,
                       validation ? cellOf(validation->loss) : "",
                       validation ? cellOf(validation->accuracy) : "", totalSteps);
  for (const WorkerLoad& load : metrics.workers)
    file_ << fmt::format(",{:.1f},{:.0f}", load.samples / load.seconds, load.bytesSent);
  file_ << '\n';
  if (sinceFlush_.seconds() > 0.25) flush();
}

void MetricsWriter::flush() {
  if (!file_.flush()) fail("cannot write {}", path_.string());
  sinceFlush_ = {};
}

bool MetricsFollower::readMore(const Progress& progress) {
  constexpr std::size_t kBytesAtOnce = 1U << 20U;
  if (!isMetricsFile(path_)) fail("{} cannot be read as the metrics of a run", path_.string());
  std::ifstream file(path_, std::ios::binary);
  std::string line;
  if (position_ > 0 &&
      (!readWholeLine(file.seekg(position_ - std::ssize(lastLine_) - 1), line) || line != lastLine_)) {
    *this = MetricsFollower(path_);
    return readMore(progress);
  }
  const std::streamoff before = position_;
  std::string rows;
  for (bool hasMore = true; hasMore; progress.throwIfCancelled()) {
    hasMore = readWholeLine(file, line);
    if (hasMore) {
      (position_ == 0 ? header_ : rows) += line + '\n';
      position_ += std::ssize(line) + 1;
      lastLine_ = line;
    }
    if (!rows.empty() && (!hasMore || rows.size() > kBytesAtOnce))
      explainFailure([&] { return path_.string(); }, [&] { readRows(header_ + std::exchange(rows, {})); });
  }
  return position_ > before;
}

void MetricsFollower::readRows(const std::string& text) {
  const Table table(text);
  std::map<std::string, std::size_t> columns;
  for (const std::string& title : table.rows().front().cells)
    columns.emplace(columnKey(title), columns.size());
  for (const Table::Row& row : std::span(table.rows()).subspan(1)) {
    const auto at = [&](const std::string& key) -> std::optional<double> {
      const auto column = columns.find(key);
      if (column == columns.end() || row.cell(column->second).empty()) return std::nullopt;
      return parseNumber(row.cell(column->second)) ? parseNumber(row.cell(column->second))
                                                   : table.numberAt(row, column->second, key);
    };
    if (row.isLabelledAsTotal()) continue;
    latest_ = {std::llround(at("step").value_or(0)),
               std::llround(at("epoch").value_or(0)),
               at("loss").value_or(NAN),
               at("accuracy"),
               {at("rate").value_or(NAN)},
               at("samplespersecond").value_or(NAN)};
    for (int worker = 0; at(fmt::format("worker{}bytessent", worker)); ++worker)
      latest_.workers.push_back({at(fmt::format("worker{}samplespersecond", worker)).value_or(NAN), 1,
                                 *at(fmt::format("worker{}bytessent", worker))});
    if (at("validationloss"))
      validation_ = latest_.validation = Evaluation{*at("validationloss"), at("validationaccuracy")};
    totalSteps_ = std::llround(at("totalsteps").value_or(0));
    history_.add(latest_);
  }
}

bool isMetricsFile(const std::filesystem::path& path) {
  std::string start(64, '\0');
  std::ifstream(path).read(start.data(), std::ssize(start));
  return columnKey(start).starts_with("stepepochlossaccuracyrate");
}

}  // namespace gw

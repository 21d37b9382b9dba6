#include "core/train/server/training_driver.h"

namespace gw {

void TrainingDriver::initialize(const ServerConfiguration& configuration, Transport& transport,
                                Storage& storage, Clipboard& clipboard) {
  configuration_ = &configuration;
  transport_ = &transport;
  storage_ = &storage;
  clipboard_ = &clipboard;
  prepare();
}

std::vector<double> TrainingDriver::sumOverWorkers(TaskKey key, const std::vector<double>& part) const {
  int worker = 0;
  for (const std::string& bytes :
       transport_->exchange({reinterpret_cast<const char*>(part.data()), part.size() * sizeof(double)})) {
    std::vector<double> numbers(bytes.size() / sizeof(double));
    std::copy_n(bytes.data(), numbers.size() * sizeof(double), reinterpret_cast<char*>(numbers.data()));
    clipboard_->pin(key, worker++, std::move(numbers));
  }
  return clipboard_->unpin(key).value();
}

TrainingResult TrainingDriver::resultOverWorkers(TaskKey key, std::vector<double> part, double samples,
                                                 double seconds) const {
  const std::size_t count = part.size();
  // Each worker has places of its own, where the others add zero.
  for (int worker = 0; worker < transport_->size(); ++worker) {
    for (const double figure : {samples, seconds, static_cast<double>(transport_->bytesSent())})
      part.push_back(worker == transport_->rank() ? figure : 0);
  }
  TrainingResult result{sumOverWorkers(key, part)};
  for (std::size_t at = count; at < result.totals.size(); at += 3)
    result.workers.push_back({result.totals[at], result.totals[at + 1], result.totals[at + 2]});
  result.totals.resize(count);
  return result;
}

}  // namespace gw

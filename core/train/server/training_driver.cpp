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

TrainingResult TrainingDriver::resultOverWorkers(TaskKey key, Totals part, double samples,
                                                 double seconds) const {
  // Each worker has a load of its own, where the others add zero.
  TrainingResult result{std::move(part), std::vector<WorkerLoad>(transport_->size())};
  result.workers[transport_->rank()] = {samples, seconds, static_cast<double>(transport_->bytesSent())};
  const auto forEachFigure = [&result](const auto& visit) {
    Totals& totals = result.totals;
    for (double* figure : {&totals.loss, &totals.examples, &totals.rightGuesses, &totals.squaredErrors,
                           &totals.gradientLength})
      visit(*figure);
    for (double& count : totals.confusion) visit(count);
    for (WorkerLoad& load : result.workers) {
      for (double* figure : {&load.samples, &load.seconds, &load.bytesSent}) visit(*figure);
    }
  };
  std::vector<double> figures;
  forEachFigure([&](double figure) { figures.push_back(figure); });
  figures = sumOverWorkers(key, figures);
  auto next = figures.begin();
  forEachFigure([&](double& figure) { figure = *next++; });
  return result;
}

}  // namespace gw

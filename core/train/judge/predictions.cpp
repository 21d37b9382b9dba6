#include "core/train/judge/predictions.h"

#include <numeric>

#include "core/base/atomic_file.h"
#include "core/base/table.h"
#include "core/base/text.h"
#include "core/data/table_survey.h"
#include "core/ops/integer_ports.h"
#include "core/ops/training_domain.h"
#include "core/run/engine.h"
#include "core/tensor/convert.h"
#include "core/train/network/trainable_model.h"
#include "core/train/task/feed.h"
#include "core/train/task/targets.h"

namespace gw {
namespace {

/// Reads a model's outputs as classes or as numbers.
class Forecast {
 public:
  Forecast(const Model& model, ValueId output, Predictions& result)
      : model_(model),
        last_(lastOperationBefore(model, output)),
        use_(dataUseOf(model)),
        data_(*result.data),
        result_(result) {}

  /// The output for a batch. Samples past `count` only filled it up.
  void add(const Tensor& output, std::int64_t batch, std::int64_t count) {
    if (batch > 1 && (output.rank() == 0 || output.shape().front() != batch))
      failUnsupported("for {} samples the model gives {}, whose first axis is not the batch", batch,
                      formatShape(output.shape()));
    const std::int64_t size = output.count() / batch;
    if (size_ == 0)
      settle(output,
             output.rank() > 0 && output.shape().front() == batch ? sampleShapeOf(output) : output.shape());
    if (size != size_) failUnsupported("the size of the model's output differs from sample to sample");
    if (givesLabels_) return addLabels(output, count * size);
    const std::vector<double> scores = toVector<double>(output);
    for (std::int64_t sample = 0; sample < count; ++sample) {
      for (std::int64_t row = 0; row < result_.perSample; ++row) {
        std::vector<double> own(width_);
        for (std::int64_t at = 0; at < width_; ++at)
          own[at] =
              scores[sample * size + (classesComeFirst_ ? at * result_.perSample + row : row * width_ + at)];
        addRow(own);
      }
    }
  }

  void addTruths() {
    const std::int64_t given = data_.targets.count() / data_.size();
    const bool areShares = width_ > 1 && given == size_;
    result_.truths.assign(result_.guesses.size(), NAN);
    if (given != result_.perSample && (!areShares || classesComeFirst_)) {
      if (given > 0)
        result_.notes.emplace_back(
            "The targets do not have the shape of the predictions, and are passed over.");
      return;
    }
    const std::vector<double> targets = toVector<double>(rowsOf(data_.targets, result_.samples));
    for (std::int64_t at = 0; at < std::ssize(result_.truths); ++at) {
      const std::span row = std::span(targets).subspan(areShares ? at * width_ : at, areShares ? width_ : 1);
      result_.truths[at] =
          areShares ? static_cast<double>(std::ranges::max_element(row) - row.begin()) : truthOf(row.front());
    }
  }

 private:
  bool endsIn(std::string_view opType) const { return last_ && model_.node(last_).is(opType); }

  Loss likeliestLoss() const {
    if (!use_.loss.empty()) return lossNamed(use_.loss);
    if (endsIn("Softmax") || endsIn("LogSoftmax")) return Loss::CrossEntropy;
    if (size_ == 1)
      return endsIn("Sigmoid") || !data_.classNames.empty() ? Loss::BinaryCrossEntropy
                                                            : Loss::MeanSquaredError;
    return data_.targets.count() == data_.size() * size_ || endsIn("Sigmoid") ? Loss::MeanSquaredError
                                                                              : Loss::CrossEntropy;
  }

  void settle(const Tensor& output, const Shape& sample) {
    constexpr std::int64_t kMostGuesses = 100'000'000;
    size_ = elementCount(sample);
    if (size_ == 0) failUnsupported("the model's output is empty");
    givesLabels_ = !isFloating(output.type());
    loss_ = likeliestLoss();
    const Shape sizes = squeezed(sample);
    if (loss_ == Loss::CrossEntropy && !givesLabels_ && !sizes.empty()) {
      classesComeFirst_ = use_.loss.empty() ? sizes.size() > 2 : use_.classesComeFirst;
      width_ = classesComeFirst_ ? sizes.front() : sizes.back();
    }
    result_.perSample = size_ / width_;
    if (result_.perSample > kMostGuesses / std::ssize(result_.samples))
      fail("there would be more than {} predictions, the limit", formatCount(kMostGuesses));
    hasProbabilities_ = endsIn("Sigmoid");
    if (!givesLabels_ && (width_ > 1 || loss_ == Loss::BinaryCrossEntropy))
      nameClasses(std::max<std::int64_t>(width_, 2));
  }

  void nameClasses(std::int64_t count) {
    std::vector<std::string> names = namesIn(model_, kClassesKey);
    if (std::ssize(names) > count) names.clear();
    if (names.empty() && std::ssize(data_.classNames) == count) {
      names = data_.classNames;
      result_.notes.emplace_back(
          "The model does not name its classes, so they are taken to be the data's in alphabetical order.");
    }
    hasWordsAsNames_ = !names.empty() && !parseNumber(names.front());
    while (std::ssize(names) < count) names.push_back(std::to_string(names.size()));
    for (std::size_t index = 0; index < names.size(); ++index)
      places_.emplace(categoryKey(names[index]), index);
    result_.classNames = std::move(names);
  }

  double classNamed(const std::string& name) {
    const auto [entry, isNew] = places_.emplace(categoryKey(name), result_.classNames.size());
    if (isNew) result_.classNames.push_back(name);
    return static_cast<double>(entry->second);
  }

  void addLabels(const Tensor& labels, std::int64_t count) {
    const Ints numbers = isNumeric(labels.type()) ? toVector<std::int64_t>(labels) : Ints();
    for (std::int64_t at = 0; at < count; ++at) {
      result_.guesses.push_back(
          classNamed(numbers.empty() ? labels.values<std::string>()[at] : std::to_string(numbers[at])));
      result_.probabilities.push_back(NAN);
    }
  }

  void addRow(const std::vector<double>& scores) {
    const auto best = std::ranges::max_element(scores);
    if (result_.classNames.empty()) return result_.guesses.push_back(*best);
    const double sum = std::accumulate(scores.begin(), scores.end(), 0.0);
    auto guess = static_cast<double>(best - scores.begin());
    double probability = *best;
    if (width_ == 1) {
      if (!hasProbabilities_) probability = 1 / (1 + std::exp(-probability));
      guess = probability > 0.5 ? 1 : 0;
      probability = std::max(probability, 1 - probability);
    } else if (std::ranges::min(scores) < 0 || std::abs(sum - 1) > 1e-3) {
      probability = 1 / std::accumulate(scores.begin(), scores.end(), 0.0, [&](double total, double score) {
                      return total + std::exp(score - *best);
                    });
    }
    result_.guesses.push_back(std::isnan(sum) ? NAN : guess);
    result_.probabilities.push_back(std::isnan(sum) ? NAN : probability);
  }

  double truthOf(double target) {
    const bool isNamed = !data_.classNames.empty();
    if (result_.classNames.empty()) return isNamed ? NAN : target;
    if (std::isnan(target) || target == kIgnoredClass || (isNamed && target < 0)) return NAN;
    if (isNamed) return classNamed(data_.classNames.at(static_cast<std::size_t>(target)));
    if (width_ == 1 && target > 0 && target < 1) target = std::round(target);
    const bool isIndex = !givesLabels_ && (hasWordsAsNames_ || !data_.isTable()) && target >= 0 &&
                         target == std::floor(target) &&
                         target < static_cast<double>(std::max<std::int64_t>(width_, 2));
    return isIndex ? target : classNamed(formatNumber(target));
  }

  const Model& model_;
  NodeId last_;
  DataUse use_;
  const Dataset& data_;
  Predictions& result_;
  Loss loss_ = Loss::MeanSquaredError;
  /// Of a sample's output, and of the scores for one guess.
  std::int64_t size_ = 0;
  std::int64_t width_ = 1;
  bool classesComeFirst_ = false;
  bool givesLabels_ = false;
  bool hasProbabilities_ = false;
  bool hasWordsAsNames_ = false;
  std::unordered_map<std::string, std::size_t> places_;
};

}  // namespace

bool Predictions::hasTruths() const {
  return std::ranges::any_of(truths, [](double truth) { return !std::isnan(truth); });
}

std::string Predictions::textOf(double guess) const {
  if (std::isnan(guess)) return {};
  return classNames.empty() ? fmt::format("{}", static_cast<float>(guess))
                            : classNames.at(static_cast<std::size_t>(guess));
}

std::vector<std::size_t> Predictions::worstFirst(std::size_t truth, std::size_t guess) const {
  std::vector<std::size_t> places;
  for (std::size_t at = 0; at < guesses.size(); ++at) {
    if (truths[at] == static_cast<double>(truth) && guesses[at] == static_cast<double>(guess))
      places.push_back(at);
  }
  std::ranges::stable_sort(places, {}, [&](std::size_t at) {
    return std::isnan(probabilities[at]) ? 0 : probabilities[at] * (truth == guess ? 1 : -1);
  });
  return places;
}

void Predictions::save(const std::filesystem::path& path) const {
  const bool hasIdentifiers = !data->identifiers.empty();
  const bool hasProbabilities = perSample == 1 && !classNames.empty();
  const bool hasActual = perSample == 1 && hasTruths();
  const bool areFiles = static_cast<bool>(data->inputs.front().read);
  std::string text = data->isTable() ? "row" : (areFiles ? "file" : "sample");
  if (hasIdentifiers)
    text += ',' + formatCell(columnKey(data->identifierName) == "row" ? "identifier" : data->identifierName);
  text += ",prediction";
  for (std::int64_t further = 2; further <= perSample; ++further)
    text += fmt::format(",prediction_{}", further);
  text += fmt::format("{}{}\n", hasProbabilities ? ",probability" : "", hasActual ? ",actual" : "");
  AtomicFile file(path);
  for (std::int64_t index = 0; index < std::ssize(samples); ++index) {
    const std::int64_t sample = samples[index];
    text += areFiles ? formatCell(data->nameOf(sample))
                     : std::to_string(data->isTable() ? data->rowNumbers[sample] : sample + 1);
    if (hasIdentifiers) text += ',' + formatCell(data->identifiers[sample]);
    for (const double guess : std::span(guesses).subspan(index * perSample, perSample))
      text += ',' + formatCell(textOf(guess));
    if (hasProbabilities)
      text += std::isnan(probabilities[index]) ? "," : fmt::format(",{:.4f}", probabilities[index]);
    if (hasActual) text += ',' + formatCell(textOf(truths[index]));
    text += '\n';
    if (text.size() > 1U << 20U) file.write(std::exchange(text, {}));
  }
  file.write(text);
  file.commit();
}

std::shared_ptr<const Dataset> loadForPrediction(const Model& model, const DataSource& source,
                                                 const ImageDecoder& decodeImage, const Progress& progress) {
  DataNeeds needs = dataNeedsOf(model);
  needs.isForPrediction = true;
  return std::make_shared<const Dataset>(loadDataset(source, needs, decodeImage, progress));
}

Predictions predict(const Model& model, std::shared_ptr<const Dataset> data, Ints samples, int threads,
                    const Progress& progress, const ImageSettings& images) {
  std::set<std::string> asFloats;
  for (const Port& port : model.graph().outputs) asFloats.insert(model.value(port.value).name);
  for (const Port& port : model.graph().inputs) {
    if (port.declared.element != data->inputs.front().values.type())
      asFloats.insert(model.value(port.value).name);
  }
  const Model usable = withFloatPorts(model, asFloats);
  constexpr std::int64_t kUsualBatch = 32;
  Predictions result{std::move(data), std::move(samples)};
  if (result.samples.empty()) {
    result.samples.resize(result.data->size());
    std::iota(result.samples.begin(), result.samples.end(), 0);
  }
  const std::vector<Port> inputs = usable.requiredInputs();
  if (inputs.empty() || usable.graph().outputs.empty())
    failUnsupported("the model needs an input for data, and an output");
  const std::vector<Feed> feeds = fitFeeds(usable, inputs, *result.data, images, result.notes);
  const std::optional<Dims>& declared = inputs.front().declared.shape;
  const std::int64_t fixed = declared ? declared->front().number().value_or(0) : 0;
  const std::int64_t batch = fixed > 0 ? fixed : kUsualBatch;
  // Training takes the first output of floats.
  const std::vector<Port>& outputs = usable.graph().outputs;
  const auto ofFloats =
      std::ranges::find_if(outputs, [](const Port& port) { return isFloating(port.declared.element); });
  const Port& output =
      ofFloats == outputs.end() || dataUseOf(usable).loss.empty() ? outputs.front() : *ofFloats;
  Engine engine(usable);
  Forecast forecast(usable, output.value, result);
  for (std::int64_t first = 0; first < std::ssize(result.samples); first += batch) {
    const double done = static_cast<double>(first) / static_cast<double>(result.samples.size());
    const std::int64_t count = std::min(batch, std::ssize(result.samples) - first);
    Ints some(result.samples.begin() + first, result.samples.begin() + first + count);
    some.resize(std::max(fixed, count), some.back());
    NamedTensors arrays;
    for (const Feed& feed : feeds) arrays[feed.input] = feed.batchOf(some);
    forecast.add(
        engine.runInPlace(
            arrays, {.threads = threads, .progress = progress.slice(done, done)})[&output - outputs.data()],
        std::ssize(some), count);
  }
  forecast.addTruths();
  return result;
}

}  // namespace gw

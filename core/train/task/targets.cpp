#include "core/train/task/targets.h"

#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/ops/training_domain.h"
#include "core/tensor/convert.h"
#include "core/tensor/strided.h"
#include "core/train/task/feed.h"

namespace gw {
namespace {

class TargetFitter {
 public:
  TargetFitter(const Dataset& data, const PredictionKind& predictions, std::vector<std::string>& notes)
      : data_(data),
        predictions_(predictions),
        notes_(notes),
        given_(squeezed(sampleShapeOf(data.targets))),
        wanted_(squeezed(predictions.shape)),
        numbers_(toVector<double>(data.targets)) {
    if (numbers_.empty()) fail("the targets are empty");
    requireEach([](double number) { return std::isfinite(number); }, "a finite number");
  }

  Loss likeliestLoss() const {
    using enum PredictionKind::Ending;
    if (given_ != wanted_)
      return std::ranges::all_of(numbers_, isWhole) ? Loss::CrossEntropy : Loss::MeanSquaredError;
    if (predictions_.ending == Softmax) return Loss::CrossEntropy;
    if (predictions_.ending == Sigmoid && std::ranges::all_of(numbers_, isProbability))
      return Loss::BinaryCrossEntropy;
    if (!data_.classNames.empty()) return Loss::BinaryCrossEntropy;
    if (data_.hasQuantityAsTarget) return Loss::MeanSquaredError;
    if (std::ranges::any_of(numbers_, [](double number) { return number != 0 && number != 1; }))
      return Loss::MeanSquaredError;
    return wanted_.size() == 1 && isOneHot() ? Loss::CrossEntropy : Loss::BinaryCrossEntropy;
  }

  Targets fit(Loss loss) {
    if (loss == Loss::CrossEntropy) return forCrossEntropy();
    if (loss != Loss::BinaryCrossEntropy && !data_.classNames.empty())
      failUsage("the targets are labels, which take cross-entropy, not {}",
                kLossNames.at(static_cast<std::size_t>(loss)));
    requireSameShapes();
    Targets targets{loss};
    if (loss == Loss::BinaryCrossEntropy) {
      if (predictions_.ending == PredictionKind::Ending::Softmax)
        failUsage("the model ends in a Softmax, which takes cross-entropy");
      if (wanted_.empty() && (!data_.classNames.empty() || !std::ranges::all_of(numbers_, isProbability)))
        nameClasses(targets, 2);
      requireEach(isProbability, "from 0 to 1");
      completeNames(targets, 2);
    }
    targets.values = asArray(ElementType::Float32);
    return targets;
  }

 private:
  static bool isWhole(double number) { return number == std::floor(number); }
  static bool isProbability(double number) { return number >= 0 && number <= 1; }

  std::int64_t perSample() const { return std::ssize(numbers_) / data_.size(); }

  bool isOneHot() const {
    for (auto row = numbers_.begin(); row != numbers_.end(); row += perSample()) {
      if (std::accumulate(row, row + perSample(), 0.0) != 1) return false;
    }
    return true;
  }

  Tensor asArray(ElementType type) const {
    return convert(Tensor::of({data_.size(), perSample()}, numbers_), type);
  }

  template <class Test>
  void requireEach(const Test& test, std::string_view what) const {
    const auto bad = std::ranges::find_if_not(numbers_, test);
    const auto others = std::ssize(numbers_) - std::ranges::count_if(numbers_, test) - 1;
    if (bad != numbers_.end())
      fail("the target of {} is {}, but must be {}{}", data_.nameOf((bad - numbers_.begin()) / perSample()),
           formatNumber(*bad), what,
           others > 0 ? fmt::format(" (and {})", formatCount(others, "more such target")) : "");
  }

  [[noreturn]] void failOnShapes() const {
    const auto describe = [](const Shape& shape) {
      return shape.empty() ? "one number" : formatShape(shape);
    };
    fail("for each sample the model gives {}, but the target is {}", describe(predictions_.shape),
         describe(sampleShapeOf(data_.targets)));
  }

  void requireSameShapes() const {
    if (given_ != wanted_) failOnShapes();
  }

  Targets forCrossEntropy() {
    if (wanted_.empty()) failUsage("the model gives one score, which takes binary-cross-entropy");
    const bool fitsLast = given_ == Shape(wanted_.begin(), wanted_.end() - 1);
    const bool fitsFirst = given_ == Shape(wanted_.begin() + 1, wanted_.end());
    Targets targets{Loss::CrossEntropy};
    // Where both would do, images have their classes first and sequences last.
    targets.classesComeFirst =
        fitsFirst == fitsLast ? predictions_.shape.size() > 2 && wanted_.size() > 2 : fitsFirst;
    targets.width = targets.classesComeFirst ? wanted_.front() : wanted_.back();
    if (fitsFirst || fitsLast) {
      if (given_.empty()) nameClasses(targets, targets.width);
      requireEach([&](double number) { return isClass(number, targets.width) || number == kIgnoredClass; },
                  fmt::format("a class from 0 to {}", targets.width - 1));
      targets.values = asArray(ElementType::Int64);
    } else {
      requireSameShapes();
      requireEach(isProbability, "from 0 to 1");
      targets.values = asArray(ElementType::Float32);
      if (targets.classesComeFirst)
        targets.values = transposed(
            targets.values.reshaped({data_.size(), targets.width, perSample() / targets.width}), {0, 2, 1});
    }
    completeNames(targets, targets.width);
    return targets;
  }

  static bool isClass(double number, std::int64_t count) {
    return isWhole(number) && number >= 0 && number < static_cast<double>(count);
  }

  /// A table's labels may be any whole numbers, such as 1 to 3 for three classes.
  void nameClasses(Targets& targets, std::int64_t count) {
    std::vector<std::string> names = data_.classNames;
    const bool areIndices =
        std::ranges::all_of(numbers_, [&](double number) { return isClass(number, count); });
    if (names.empty() && data_.isTable() && std::ranges::all_of(numbers_, isWhole) &&
        (!areIndices || !predictions_.classNames.empty())) {
      std::map<double, std::size_t> indices;
      for (const double number : numbers_) indices[number];
      for (auto& [number, index] : indices) {
        index = names.size();
        names.push_back(fmt::format("{:.0f}", number));
      }
      if (!areIndices || isCoveredByModel(names)) {
        for (double& number : numbers_) number = static_cast<double>(indices.at(number));
      } else {
        names.clear();
      }
    }
    if (names.empty()) return;
    if (std::ssize(names) > count) {
      fail("the data has {} classes ({}{}), but the model tells only {} apart",
           formatCount(std::ssize(names)),
           join(std::span(names).first(std::min<std::size_t>(names.size(), 12)), ", "),
           names.size() > 12 ? ", …" : "", count);
    }
    if (isCoveredByModel(names) && std::ssize(predictions_.classNames) <= count) {
      for (double& number : numbers_)
        number = static_cast<double>(modelsIndexOf(names.at(static_cast<std::size_t>(number))));
      names = predictions_.classNames;
    }
    if (std::ssize(names) < count)
      notes_.push_back(fmt::format("The data has {} of the model's {} classes.", names.size(), count));
    targets.classNames = std::move(names);
    targets.hasOwnNames = true;
  }

  std::int64_t modelsIndexOf(const std::string& name) const {
    return std::ranges::find(predictions_.classNames, lowerCase(name), lowerCase) -
           predictions_.classNames.begin();
  }

  bool isCoveredByModel(const std::vector<std::string>& names) const {
    return std::ranges::all_of(names, [&](const std::string& name) {
      return modelsIndexOf(name) < std::ssize(predictions_.classNames);
    });
  }

  static void completeNames(Targets& targets, std::int64_t count) {
    while (count <= Targets::kMostNamedClasses && std::ssize(targets.classNames) < count)
      targets.classNames.push_back(std::to_string(targets.classNames.size()));
  }

  const Dataset& data_;
  const PredictionKind& predictions_;
  std::vector<std::string>& notes_;
  Shape given_;
  Shape wanted_;
  std::vector<double> numbers_;
};

}  // namespace

std::int64_t Targets::termsIn(std::span<const std::int64_t> samples) const {
  const std::int64_t count = countPerSample();
  if (values.type() == ElementType::Float32) return std::ssize(samples) * count / width;
  std::int64_t terms = 0;
  for (const std::int64_t sample : samples)
    terms += count -
             std::ranges::count(values.values<std::int64_t>().subspan(sample * count, count), kIgnoredClass);
  return terms;
}

std::int64_t Targets::classAt(std::int64_t sample, std::int64_t row) const {
  const std::int64_t first = sample * countPerSample();
  if (values.type() == ElementType::Int64) return values.values<std::int64_t>()[first + row];
  const std::span<const float> shares = values.values<float>().subspan(first + row * width, width);
  if (loss == Loss::CrossEntropy) return std::ranges::max_element(shares) - shares.begin();
  return loss == Loss::BinaryCrossEntropy ? shares.front() > 0.5F : -1;
}

Targets fitTargets(const Dataset& data, const PredictionKind& predictions, std::optional<Loss> loss,
                   std::vector<std::string>& notes) {
  TargetFitter fitter(data, predictions, notes);
  return fitter.fit(loss ? *loss : fitter.likeliestLoss());
}

std::optional<double> explainedShare(double squaredErrors, std::span<const double> truths,
                                     std::int64_t width) {
  double spread = 0;
  for (std::int64_t column = 0; column < width; ++column) {
    RunningSpread one;
    for (std::int64_t at = column; at < std::ssize(truths); at += width) one.add(truths[at]);
    spread += one.squares;
  }
  return spread > 0 ? std::optional(1 - squaredErrors / spread) : std::nullopt;
}

Shape squeezed(Shape shape) {
  std::erase(shape, 1);
  return shape;
}

}  // namespace gw

#include "core/train/judge/scores.h"

#include <cmath>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/train/task/targets.h"

namespace gw {

Scores::Scores(const Predictions& predictions) {
  const std::int64_t width = std::ssize(predictions.classNames);
  for (const std::string& name : predictions.classNames) classes.push_back({name});
  if (width <= Targets::kMostNamedClasses) confusion.resize(width * width);
  std::int64_t right = 0;
  double squared = 0;
  double absolute = 0;
  for (std::size_t at = 0; at < predictions.truths.size(); ++at) {
    const double truth = predictions.truths[at];
    const double guess = predictions.guesses[at];
    if (std::isnan(truth)) continue;
    ++count;
    squared += (guess - truth) * (guess - truth);
    absolute += std::abs(guess - truth);
    if (width == 0) continue;
    ClassScore& own = classes[static_cast<std::size_t>(truth)];
    ++own.samples;
    if (std::isnan(guess)) continue;
    ++classes[static_cast<std::size_t>(guess)].guessed;
    own.right += guess == truth ? 1 : 0;
    right += guess == truth ? 1 : 0;
    if (!confusion.empty()) ++confusion[std::llround(truth) * width + std::llround(guess)];
  }
  std::erase_if(classes, [](const ClassScore& one) { return one.samples + one.guessed == 0; });
  if (width > 0) accuracy = ClassScore::shareOf(right, count);
  if (width > 0 || count == 0 || std::isnan(squared)) return;
  r2 = explainedShare(squared, predictions.truths, predictions.perSample);
  meanAbsoluteError = absolute / static_cast<double>(count);
}

std::string Scores::summary() const {
  if (!accuracy)
    return fmt::format("R² {}, MAE {}", formatScore(r2),
                       meanAbsoluteError ? formatNumber(roundToDigits(*meanAbsoluteError, 4)) : "–");
  double sum = 0;
  for (const ClassScore& one : classes) sum += *one.f1();
  return fmt::format("accuracy {:.1f}%, macro F1 {}", 100 * *accuracy,
                     formatScore(sum / static_cast<double>(classes.size())));
}

std::string formatScore(std::optional<double> score) {
  return score ? fmt::format("{:.3f}", *score) : "–";
}

}  // namespace gw

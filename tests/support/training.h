#pragma once

#include <string>

#include "core/base/random.h"
#include "core/base/text.h"
#include "core/data/readers.h"
#include "core/graph/builder.h"
#include "core/train/loop/training_loop.h"
#include "core/train/network/model_making.h"
#include "core/train/server/network_drivers.h"
#include "tests/support/models.h"

namespace gw::testing {

inline Tensor randomFloats(const Shape& shape, Random& random, double low = -1, double high = 1) {
  std::vector<float> values(elementCount(shape));
  for (float& value : values) value = static_cast<float>(random.uniform(low, high));
  return Tensor::of(shape, values);
}

/// "float[2,3] name = {...}", with seeded values, for the initializers of a graph in text.
inline std::string weightText(const std::string& name, const Shape& shape, double low = -0.5,
                              double high = 0.5) {
  Random random(std::hash<std::string>()(name));
  const Tensor values = randomFloats(shape, random, low, high);
  return fmt::format(
      "float[{}] {} = {{{}}}", join(shape, ",", [](std::int64_t size) { return std::to_string(size); }), name,
      join(values.values<float>(), ",", [](float value) { return fmt::format("{:.4f}", value); }));
}

/// Random samples, whose class is the largest of their first few numbers.
inline Dataset randomData(std::int64_t count, Shape sample, std::int64_t classes) {
  Random random(7);
  sample.insert(sample.begin(), count);
  const Tensor x = randomFloats(sample, random);
  Ints labels;
  for (std::int64_t index = 0; index < count; ++index) {
    const std::span first = x.values<float>().subspan(index * (x.count() / count), classes);
    labels.push_back(std::ranges::max_element(first) - first.begin());
  }
  return {.title = "random", .inputs = {{"x", x}}, .targets = Tensor::list(labels)};
}

inline std::shared_ptr<const TrainingTask> taskOf(const Model& model, const Dataset& data,
                                                  const TrainingSettings& settings) {
  return std::make_shared<const TrainingTask>(std::make_shared<const Model>(model),
                                              std::make_shared<const Dataset>(data), settings);
}

inline ScheduleSet atRate(double rate) {
  return {.entries = {{"Learning rate", constantSchedule(rate)}}};
}

inline StepMetrics finish(SteeredRun& loop) {
  StepMetrics last;
  while (!loop.isFinished()) last = loop.advance();
  loop.keepCheckpoint();
  return last;
}

inline NamedTensors weightsAfter(const Model& model, const Dataset& data, const TrainingSettings& settings,
                                 double rate = 0.01) {
  TrainingLoop loop(taskOf(model, data, settings), atRate(rate));
  finish(loop);
  return weightsIn(loop.lastGood()->arrays);
}

inline Tensor weightOf(const Model& model, const std::string& name) {
  return model.value(valueNamed(model, name)).weight->tensor;
}

inline double largestGap(const Tensor& a, const Tensor& b) {
  double gap = a.count() == b.count() ? 0 : HUGE_VAL;
  for (std::int64_t index = 0; index < std::min(a.count(), b.count()); ++index) {
    const double here = std::abs(a.values<float>()[index] - b.values<float>()[index]);
    gap = std::isnan(here) ? HUGE_VAL : std::max(gap, here);
  }
  return gap;
}

inline double largestGap(const NamedTensors& a, const NamedTensors& b) {
  double gap = a.size() == b.size() ? 0 : HUGE_VAL;
  for (const auto& [name, tensor] : a) gap = std::max(gap, largestGap(tensor, b.at(name)));
  return gap;
}

/// Each line draws its words from one of four groups, "a0" to "d7".
inline std::string plantedText(int lines) {
  Random random(3);
  std::string text;
  for (int line = 0; line < lines; ++line) {
    const auto group = static_cast<char>('a' + random.integer(0, 3));
    for (int word = 0; word < 10; ++word)
      text += fmt::format("{}{}{}", group, random.integer(0, 7), word < 9 ? ' ' : '\n');
  }
  return text;
}

/// Three kinds of flower that their two sizes tell apart.
inline std::string flowerTable(int rows = 150) {
  Random random(5);
  std::string text = "length,width,kind\n";
  for (int row = 0; row < rows; ++row)
    text += fmt::format("{:.1f},{:.3f},{}\n", 500 + 100 * (row % 3) + 10 * random.normal(), random.uniform(),
                        std::array{"iris", "rose", "tulip"}.at(row % 3));
  return text;
}

/// The plan decides the outcome as much as the spend does. The rows are sorted by outcome, so the ids give it
/// away. Some ages are missing.
inline std::string customerTable(int rows = 300, int firstId = 1) {
  Random random(firstId);
  std::array<std::vector<std::string>, 2> byOutcome;
  for (int row = 0; row < rows; ++row) {
    const std::int64_t plan = random.integer(0, 2);
    const double spend = 50 + 20 * random.normal();
    const bool stays = spend + 25 * static_cast<double>(plan - 1) > 50;
    byOutcome.at(stays ? 1 : 0)
        .push_back(fmt::format(
            "{},{:.2f},{},{}", std::array{"Basic", "Plus", "Pro"}.at(plan), spend,
            row % 10 == 0 ? std::array{"", "NA"}.at(row / 10 % 2) : std::to_string(random.integer(18, 80)),
            stays ? "stays" : "leaves"));
  }
  std::string text = "Customer ID,Plan,Spend,Age,Outcome\n";
  for (const std::vector<std::string>& lines : byOutcome) {
    for (const std::string& line : lines) text += fmt::format("{},{}\n", firstId++, line);
  }
  return text;
}

}  // namespace gw::testing

#include <array>
#include <cmath>
#include <numbers>

#include "core/base/error.h"
#include "core/base/random.h"
#include "core/data/readers.h"

namespace gw {
namespace {

constexpr double kTurn = 2 * std::numbers::pi;

/// `depth` is positive inside it, for a figure that reaches from -1 to 1.
struct Figure {
  const char* name;
  double (*depth)(double x, double y);
};

double inSquare(double x, double y) {
  return 0.85 - std::max(std::abs(x), std::abs(y));
}

double inBars(double x, double y) {
  return std::min(inSquare(x, y), 0.25 - std::min(std::abs(x), std::abs(y)));
}

constexpr std::array<Figure, 10> kFigures{{
    {"disc", [](double x, double y) { return 1 - std::hypot(x, y); }},
    {"ring", [](double x, double y) { return 0.2 - std::abs(std::hypot(x, y) - 0.8); }},
    {"square", inSquare},
    {"frame", [](double x, double y) { return 0.2 - std::abs(inSquare(x, y) - 0.15); }},
    {"triangle", [](double x, double y) { return std::min(0.8 - y, (y + 1) / 2 - std::abs(x)); }},
    {"diamond", [](double x, double y) { return 1.1 - std::abs(x) - std::abs(y); }},
    {"plus", inBars},
    {"cross", [](double x, double y) { return inBars((x + y) * 0.65, (x - y) * 0.65); }},
    {"rows", [](double x, double y) { return std::min(inSquare(x, y), std::cos(y * 9) / 9); }},
    {"columns", [](double x, double y) { return std::min(inSquare(x, y), std::cos(x * 9) / 9); }},
}};

void draw(const Figure& figure, const ImageShape& shape, Random& random, std::uint8_t* pixels) {
  const double radius = random.uniform(0.2, 0.36);
  const double left = random.uniform(0.38, 0.62);
  const double top = random.uniform(0.38, 0.62);
  const double tilt = random.uniform(-0.25, 0.25);
  const std::array<double, 3> colour{random.uniform(0.4, 0.8), random.uniform(0.4, 0.8),
                                     random.uniform(0.4, 0.8)};
  const auto width = static_cast<double>(shape.width);
  for (std::int64_t row = 0; row < shape.height; ++row) {
    for (std::int64_t column = 0; column < shape.width; ++column) {
      const double x = (static_cast<double>(column) / width - left) / radius;
      const double y = (static_cast<double>(row) / static_cast<double>(shape.height) - top) / radius;
      const double cover =
          std::clamp(0.5 + figure.depth(x + tilt * y, y - tilt * x) * radius * width, 0.0, 1.0);
      const std::int64_t pixel = row * shape.width + column;
      for (std::int64_t channel = 0; channel < shape.channels; ++channel) {
        pixels[shape.channelsLast ? pixel * shape.channels + channel
                                  : channel * shape.height * shape.width + pixel] =
            static_cast<std::uint8_t>(255 * (cover * colour.at(channel) + random.uniform(0, 0.2)));
      }
    }
  }
}

Dataset drawings(ImageShape shape, std::int64_t scores) {
  constexpr std::int64_t kMostPixels = 64 << 20;
  shape.height = shape.height > 0 ? shape.height : 32;
  shape.width = shape.width > 0 ? shape.width : 32;
  Shape all = shape.sampleShape();
  const std::int64_t imageSize = elementCount(all);
  if (imageSize > kMostPixels / 40)
    fail("the built-in drawings do not come as large as {}", formatShape(all));
  const std::int64_t count = std::min<std::int64_t>(kMostPixels / imageSize, 4000);
  const std::int64_t classes =
      scores > 0 ? std::clamp<std::int64_t>(scores, 2, kFigures.size()) : kFigures.size();
  all.insert(all.begin(), count);
  Dataset data{.title = "Drawings",
               .inputs = {{"x", Tensor::allocate(ElementType::UInt8, all), 255}},
               .targets = Tensor::allocate(ElementType::Int64, {count})};
  for (std::int64_t index = 0; index < classes; ++index)
    data.classNames.emplace_back(kFigures.at(index).name);
  Random random(1);
  for (std::int64_t sample = 0; sample < count; ++sample) {
    data.targets.writable<std::int64_t>()[sample] = sample % classes;
    draw(kFigures.at(sample % classes), shape, random,
         data.inputs[0].values.writable<std::uint8_t>().data() + sample * imageSize);
  }
  return data;
}

/// Noisy waves, with the clean ones as targets.
Dataset waves(std::int64_t length, std::int64_t width) {
  constexpr std::int64_t kCount = 1000;
  if (elementCount(Shape{length, width}) > 1 << 16)
    fail("the built-in waves do not come as large as {}×{}", length, width);
  Random random(1);
  std::vector<float> clean;
  std::vector<float> noisy;
  for (std::int64_t sample = 0; sample < kCount; ++sample) {
    const double speed = random.uniform(0.2, 0.6);
    const double phase = random.uniform(0, kTurn);
    for (std::int64_t step = 0; step < length; ++step) {
      for (std::int64_t feature = 0; feature < width; ++feature) {
        clean.push_back(static_cast<float>(
            std::sin(phase + speed * static_cast<double>(step) + 0.3 * static_cast<double>(feature))));
        noisy.push_back(clean.back() + static_cast<float>(0.5 * random.normal()));
      }
    }
  }
  return {.title = "Noisy waves",
          .inputs = {{"x", Tensor::of({kCount, length, width}, noisy)}},
          .targets = Tensor::of({kCount, length, width}, clean)};
}

Dataset spirals() {
  constexpr std::int64_t kCount = 3000;
  Random random(1);
  std::vector<float> points;
  Ints arms;
  for (std::int64_t sample = 0; sample < kCount; ++sample) {
    const double radius = random.uniform(0.1, 1);
    arms.push_back(sample % 3);
    const double angle = kTurn * (static_cast<double>(arms.back()) / 3 + radius) + 0.35 * random.normal();
    points.push_back(static_cast<float>(radius * std::cos(angle)));
    points.push_back(static_cast<float>(radius * std::sin(angle)));
  }

  return {.title = "Spirals",
          .inputs = {{"x", Tensor::of({kCount, 2}, points)}},
          .targets = Tensor::list(arms),
          .classNames = {"first arm", "second arm", "third arm"},
          .features = {{"x"}, {"y"}},
          .targetName = "arm"};
}

}  // namespace

Dataset builtInDataset(const DataNeeds& wanted) {
  const Shape& input = wanted.input;
  if (input.size() == 2 && wanted.output.size() == 2)
    return waves(input[0] > 0 ? input[0] : 16, input[1] > 0 ? input[1] : 16);
  if (const std::optional<ImageShape> image = ImageShape::of(input))
    return drawings(*image, wanted.output.empty() ? 0 : wanted.output.back());
  return spirals();
}

}  // namespace gw

#include "ui/train/sample_views.h"

#include <cmath>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/tensor/convert.h"
#include "core/tensor/strided.h"
#include "ui/common/text.h"

namespace gw {

QPixmap thumbnailOf(const Dataset& data, std::int64_t sample) {
  constexpr int kSide = 96;
  const ImageShape shape = *ImageShape::of(sampleShapeOf(data.inputs.front().values));
  Tensor upright;
  try {
    upright = data.inputs.front().rows({&sample, 1}).reshaped(shape.sampleShape());
  } catch (const Error&) {
    return {};  // Training will say why.
  }
  std::vector<float> levels = toVector<float>(shape.channelsLast ? upright : transposed(upright, {1, 2, 0}));
  const auto [low, high] = std::ranges::minmax(levels);
  for (float& level : levels) level = 255 * (level - low) / (high - low);
  const std::vector<std::uint8_t> bytes = toVector<std::uint8_t>(Tensor::list(levels));
  const QImage image(bytes.data(), static_cast<int>(shape.width), static_cast<int>(shape.height),
                     shape.width * shape.channels,
                     shape.channels == 1 ? QImage::Format_Grayscale8 : QImage::Format_RGB888);
  return QPixmap::fromImage(image.copy().scaled(kSide, kSide, Qt::KeepAspectRatio));
}

QStringList cellsOf(const Dataset& data, std::int64_t sample, std::int64_t most) {
  const Dataset::Input& input = data.inputs.front();
  const std::vector<double> values =
      isNumeric(input.values.type()) ? toVector<double>(input.rows({&sample, 1})) : std::vector<double>();
  QStringList cells;
  for (auto next = values.begin(); next != values.end() && cells.size() < most;) {
    const FeatureColumn column = data.isTable() ? data.features[cells.size()] : FeatureColumn();
    if (std::isnan(*next)) {
      cells << "–";
    } else {
      cells << qt(column.categories.empty()
                      ? formatNumber(roundToDigits(*next, 5))
                      : column.categories[std::max_element(next, next + column.width()) - next]);
    }
    next += column.width();
  }
  return cells;
}

QString describeSample(const Dataset& data, std::int64_t sample) {
  constexpr std::int64_t kMostCells = 20;
  QStringList lines{qt(data.nameOf(sample))};
  for (const QString& cell : data.isTable() ? cellsOf(data, sample, kMostCells) : QStringList())
    lines << qt(data.features[lines.size() - 1].name) + ": " + cell;
  return lines.join('\n');
}

}  // namespace gw

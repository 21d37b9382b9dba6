#include "ui/graph/values/feature_maps.h"

#include <cmath>

#include <fmt/format.h>

#include <QPainter>

#include "core/base/text.h"
#include "core/tensor/convert.h"
#include "core/tensor/summary.h"
#include "ui/common/painting.h"
#include "ui/common/text.h"
#include "ui/common/theme.h"

namespace gw {
namespace {

/// Black for zero, warm above it and blue below. What is not finite is green, which nothing else is.
QRgb shadeOf(float value, float peak) {
  if (!std::isfinite(value)) return qRgb(0, 255, 0);
  const float share = peak > 0 ? std::abs(value) / peak : 0;
  const auto level = [share](float power) { return static_cast<int>(255 * std::pow(share, power)); };
  return value < 0 ? qRgb(level(2.5F), level(1.2F), level(0.6F))
                   : qRgb(level(0.6F), level(1.1F), level(2.5F));
}

QImage imageOfPlane(const std::vector<float>& values, std::int64_t first, std::int64_t stride, QSize size) {
  constexpr int kLongestSide = 256;
  QImage image(size.boundedTo({kLongestSide, kLongestSide}), QImage::Format_RGB32);
  const auto at = [&](std::int64_t x, std::int64_t y) {
    return values[first + stride * (y * size.height() / image.height() * size.width() +
                                    x * size.width() / image.width())];
  };
  float peak = 0;
  for (int index = 0; index < image.width() * image.height(); ++index) {
    if (const float value = at(index % image.width(), index / image.width()); std::isfinite(value))
      peak = std::max(peak, std::abs(value));
  }
  for (int y = 0; y < image.height(); ++y) {
    for (int x = 0; x < image.width(); ++x) image.setPixel(x, y, shadeOf(at(x, y), peak));
  }
  return image;
}

}  // namespace

FeatureMaps FeatureMaps::of(const Tensor& tensor) {
  constexpr std::int64_t kMostMaps = 36;
  constexpr std::int64_t kMostValues = std::int64_t{1} << 26U;
  const Shape& shape = tensor.shape();
  if (tensor.rank() < 2 || tensor.count() == 0 || !isNumeric(tensor.type())) return {};
  // Nothing says which axis holds the channels, so it is taken to be the last if the two before it look like
  // a picture.
  const bool hasChannelsLast = tensor.rank() == 4 && shape[2] != shape[3] && shape[2] > 4 &&
                               (shape[1] == shape[2] || (shape[3] <= 4 && shape[1] > 4));
  const std::int64_t height = shape[shape.size() - (hasChannelsLast ? 3 : 2)];
  const std::int64_t width = shape[shape.size() - (hasChannelsLast ? 2 : 1)];
  const std::int64_t all = tensor.count() / (height * width);
  const std::int64_t shown = std::min(hasChannelsLast ? shape[3] : all, kMostMaps);
  const std::int64_t needed = height * width * (hasChannelsLast ? shape[3] : shown);
  if (height == 1 || width == 1 || needed > kMostValues) return {};
  const std::vector<float> values = toVector<float>(pieceOf(tensor, 0, needed));
  FeatureMaps maps;
  for (std::int64_t map = 0; map < shown; ++map)
    maps.images.push_back(imageOfPlane(values, hasChannelsLast ? map : map * height * width,
                                       hasChannelsLast ? shape[3] : 1,
                                       {static_cast<int>(width), static_cast<int>(height)}));
  maps.caption =
      qt(fmt::format("{}{} of {}×{}{}", shown < all ? fmt::format("{} of ", shown) : "",
                     formatCount(all, "map"), height, width, hasChannelsLast ? ", channels last" : ""));
  return maps;
}

void FeatureMapsView::setMaps(FeatureMaps maps) {
  maps_ = std::move(maps);
  setAccessibleDescription(maps_.caption);
  setToolTip(
      tr("Each map has its own scale. Zero is black, values above it are warm and those below it blue.\nNaNs "
         "and infinities are green."));
  update();
}

void FeatureMapsView::paintEvent(QPaintEvent* /*event*/) {
  if (maps_.images.empty()) return;
  QPainter painter(this);
  const QRectF area = QRectF(rect()).adjusted(4, 8, -8, -fontMetrics().height() - 6);
  writeLine(painter, maps_.caption,
            {area.left(), area.bottom() + 2, area.width(), 1.0 * fontMetrics().height()}, Qt::AlignLeft,
            theme().mutedText);
  const int count = static_cast<int>(maps_.images.size());
  const double aspect = std::clamp(1.0 * maps_.images[0].width() / maps_.images[0].height(), 0.25, 4.0);
  const auto widthWith = [&](int columns) {
    return std::min(area.width() / columns, area.height() / std::ceil(1.0 * count / columns) * aspect);
  };
  int columns = 1;
  for (int tried = 2; tried <= count; ++tried)
    columns = widthWith(tried) > widthWith(columns) ? tried : columns;
  const QSizeF cell(widthWith(columns), widthWith(columns) / aspect);
  painter.setRenderHint(QPainter::SmoothPixmapTransform, cell.width() < maps_.images[0].width());
  for (int map = 0; map < count; ++map) {
    const std::div_t place = std::div(map, columns);
    const QPointF corner = area.topLeft() + QPointF(place.rem * cell.width(), place.quot * cell.height());
    painter.drawImage(QRectF(corner, cell - QSizeF(2, 2)).toRect(), maps_.images[map]);
  }
}

}  // namespace gw

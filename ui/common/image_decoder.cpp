#include "ui/common/image_decoder.h"

#include <QImageReader>

#include "core/base/error.h"
#include "ui/common/text.h"

namespace gw {

Tensor decodeImage(const std::filesystem::path& path, const ImageShape& shape) {
  constexpr std::int64_t kLongestSide = 1 << 14;
  QImageReader reader(qt(path.string()));
  reader.setAutoTransform(true);
  reader.setDecideFormatFromContent(true);
  QImage image = reader.read();
  if (image.isNull()) fail("it cannot be read as an image ({})", reader.errorString().toStdString());
  const std::int64_t width = shape.width > 0 ? shape.width : image.width();
  const std::int64_t height = shape.height > 0 ? shape.height : image.height();
  if (std::max(width, height) > kLongestSide) fail("images may be at most {} pixels a side", kLongestSide);
  image = image
              .scaled(static_cast<int>(width), static_cast<int>(height), Qt::IgnoreAspectRatio,
                      Qt::SmoothTransformation)
              .convertToFormat(shape.channels == 1 ? QImage::Format_Grayscale8 : QImage::Format_RGB888);
  Tensor pixels = Tensor::allocate(ElementType::UInt8, {height, width, shape.channels});
  for (int row = 0; row < height; ++row)
    std::copy_n(image.constScanLine(row), width * shape.channels,
                pixels.writable<std::uint8_t>().data() + row * width * shape.channels);
  return pixels;
}

}  // namespace gw

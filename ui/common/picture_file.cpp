#include "ui/common/picture_file.h"

#include <cmath>

#include <QBuffer>
#include <QPainter>
#include <QPdfWriter>
#include <QSvgGenerator>

#include "core/base/atomic_file.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "ui/common/theme.h"

namespace gw {
namespace {

/// `detail` is the scale that decides how much is shown.
void paintArea(QPainter& painter, const PicturePainter& paint, const QRectF& area, double scale,
               double detail) {
  painter.save();
  painter.scale(scale, scale);
  painter.translate(-area.topLeft());
  painter.fillRect(area, theme().canvas);
  paint(painter, area, detail);
  painter.restore();
}

void writeSvg(const QString& title, const QRectF& area, const PicturePainter& paint, QIODevice& device) {
  QSvgGenerator svg;
  svg.setOutputDevice(&device);
  svg.setSize(area.size().toSize());
  svg.setViewBox(QRectF({}, area.size()));
  svg.setResolution(96);
  svg.setTitle(title);
  svg.setDescription("Drawn by Graphwright");
  QPainter painter(&svg);
  paintArea(painter, paint, area, 1, 1);
}

void writePdf(const QRectF& area, const PicturePainter& paint, QIODevice& device, const Progress& progress) {
  constexpr double kLongestPage = 14'400;  // 200 inches, the most that readers accept.
  const double scale = std::min(1.0, kLongestPage / area.width());
  const int pages = static_cast<int>(std::ceil(area.height() * scale / kLongestPage));
  const QSizeF page(area.width(), area.height() / pages);
  QPdfWriter pdf(&device);
  pdf.setCreator("Graphwright");
  pdf.setResolution(72);
  pdf.setPageSize(QPageSize(page * scale, QPageSize::Point, {}, QPageSize::ExactMatch));
  pdf.setPageMargins({});
  QPainter painter(&pdf);
  for (int index = 0; index < pages; ++index) {
    progress.report(1.0 * index / pages);
    if (index > 0) pdf.newPage();
    paintArea(painter, paint, QRectF(area.topLeft() + QPointF(0, index * page.height()), page), scale, 1);
  }
}

double writePng(const QRectF& area, const PicturePainter& paint, QIODevice& device) {
  constexpr double kLongestSide = 32'000;
  constexpr double kMostPixels = 64e6;
  const double scale = std::min({2.0, kLongestSide / std::max(area.width(), area.height()),
                                 std::sqrt(kMostPixels / area.width() / area.height())});
  if (!imageOf(area, scale, paint).save(&device, "PNG")) fail("the picture could not be encoded");
  return scale;
}

}  // namespace

bool isPictureFile(const std::filesystem::path& path) {
  const std::string ending = lowerCase(path.extension().string());
  return ending == ".svg" || ending == ".png" || ending == ".pdf";
}

double savePicture(const std::filesystem::path& path, const QString& title, const QRectF& area,
                   const PicturePainter& paint, const Progress& progress) {
  if (!isPictureFile(path)) failUsage("{} must end in .svg, .png or .pdf", path.string());
  const std::string ending = lowerCase(path.extension().string());
  QBuffer buffer;
  buffer.open(QIODevice::WriteOnly);
  double scale = 1;
  if (ending == ".svg") writeSvg(title, area, paint, buffer);
  if (ending == ".pdf") writePdf(area, paint, buffer, progress);
  if (ending == ".png") scale = writePng(area, paint, buffer);
  progress.throwIfCancelled();
  writeFileAtomically(path, std::string_view(buffer.data().constData(), buffer.data().size()));
  return scale;
}

QImage imageOf(const QRectF& area, double scale, const PicturePainter& paint) {
  QImage image((area.size() * scale).toSize().expandedTo({1, 1}), QImage::Format_RGB32);
  image.fill(theme().canvas);
  QPainter painter(&image);
  paintArea(painter, paint, area, scale, scale);
  return image;
}

}  // namespace gw

#include "ui/graph/canvas/scene_export.h"

#include <cmath>

#include <QBuffer>
#include <QPainter>
#include <QPdfWriter>
#include <QSvgGenerator>

#include "core/base/atomic_file.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "ui/common/theme.h"
#include "ui/graph/canvas/graph_painter.h"

namespace gw {
namespace {

/// With room on the right for the last edge labels.
QRectF areaOf(const Scene& scene) {
  const Size size = scene.drawing->layout.size;
  return QRectF(0, 0, size.width, size.height).adjusted(-24, -24, 72, 24);
}

/// `detail` is the scale that decides how much is shown.
void paintArea(QPainter& painter, const Scene& scene, const QRectF& area, double scale, double detail) {
  painter.save();
  painter.scale(scale, scale);
  painter.translate(-area.topLeft());
  painter.fillRect(area, theme().canvas);
  paintScene(painter, scene, area, detail);
  painter.restore();
}

void writeSvg(const Scene& scene, QIODevice& device) {
  const QRectF area = areaOf(scene);
  QSvgGenerator svg;
  svg.setOutputDevice(&device);
  svg.setSize(area.size().toSize());
  svg.setViewBox(QRectF({}, area.size()));
  svg.setResolution(96);
  svg.setTitle("Graph");
  svg.setDescription("Drawn by Graphwright");
  QPainter painter(&svg);
  paintArea(painter, scene, area, 1, 1);
}

void writePdf(const Scene& scene, QIODevice& device, const Progress& progress) {
  constexpr double kLongestPage = 14'400;  // 200 inches, the most that readers accept.
  const QRectF area = areaOf(scene);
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
    paintArea(painter, scene, QRectF(area.topLeft() + QPointF(0, index * page.height()), page), scale, 1);
  }
}

double writePng(const Scene& scene, QIODevice& device) {
  constexpr double kLongestSide = 32'000;
  constexpr double kMostPixels = 64e6;
  const QRectF area = areaOf(scene);
  const double scale = std::min({2.0, kLongestSide / std::max(area.width(), area.height()),
                                 std::sqrt(kMostPixels / area.width() / area.height())});
  if (!imageOf(scene, area, scale).save(&device, "PNG")) fail("the picture could not be encoded");
  return scale;
}

}  // namespace

bool isPictureFile(const std::filesystem::path& path) {
  const std::string ending = lowerCase(path.extension().string());
  return ending == ".svg" || ending == ".png" || ending == ".pdf";
}

double exportScene(const Scene& scene, const std::filesystem::path& path, const Progress& progress) {
  if (!isPictureFile(path)) failUsage("{} must end in .svg, .png or .pdf", path.string());
  const std::string ending = lowerCase(path.extension().string());
  QBuffer buffer;
  buffer.open(QIODevice::WriteOnly);
  double scale = 1;
  if (ending == ".svg") writeSvg(scene, buffer);
  if (ending == ".pdf") writePdf(scene, buffer, progress);
  if (ending == ".png") scale = writePng(scene, buffer);
  progress.throwIfCancelled();
  writeFileAtomically(path, std::string_view(buffer.data().constData(), buffer.data().size()));
  return scale;
}

QImage imageOf(const Scene& scene, const QRectF& area, double scale) {
  QImage image((area.size() * scale).toSize().expandedTo({1, 1}), QImage::Format_RGB32);
  image.fill(theme().canvas);
  QPainter painter(&image);
  paintArea(painter, scene, area, scale, scale);
  return image;
}

}  // namespace gw

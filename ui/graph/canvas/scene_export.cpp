#include "ui/graph/canvas/scene_export.h"

#include <QImage>

#include "ui/graph/canvas/graph_painter.h"

namespace gw {
namespace {

PicturePainter painterOf(const Scene& scene) {
  return [&scene](QPainter& painter, const QRectF& area, double scale) {
    paintScene(painter, scene, area, scale);
  };
}

}  // namespace

double exportScene(const Scene& scene, const std::filesystem::path& path, const Progress& progress) {
  const Size size = scene.drawing->layout.size;
  // With room on the right for the last edge labels.
  return savePicture(path, "Graph", QRectF(0, 0, size.width, size.height).adjusted(-24, -24, 72, 24),
                     painterOf(scene), progress);
}

QImage imageOf(const Scene& scene, const QRectF& area, double scale) {
  return imageOf(area, scale, painterOf(scene));
}

}  // namespace gw

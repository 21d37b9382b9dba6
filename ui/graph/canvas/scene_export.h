#pragma once

#include "ui/common/picture_file.h"
#include "ui/graph/canvas/scene.h"

namespace gw {

/// The whole scene, as `savePicture` writes it.
double exportScene(const Scene& scene, const std::filesystem::path& path, const Progress& progress = {});

QImage imageOf(const Scene& scene, const QRectF& area, double scale);

}  // namespace gw
